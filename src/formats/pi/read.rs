//! Turns an entry into events.

use super::entry::{Entry, Spent};
use super::{system, tools};
use crate::assemble::rows::{field, image, markdown, plain};
use crate::assemble::tags::elements;
use crate::assemble::values::error_message;
use crate::events::{self, Added, CompactionEvent, Event, EventReader, Purpose, RequestEvent, Stamp};
use crate::model::{Part, SkillSource, Status, Timestamp, Usage};
use crate::recording::{Key, RowKey, Size};
use crate::scan::{Cursor, Damage, Fields, hash};
use serde::{Deserialize, Serialize};

pub struct Reader;

pub type Events<'w> = events::Events<'w, Reader>;
pub type Fact<'a> = events::Fact<'a, Detail<'a>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Detail<'a> {
    #[default]
    None,
    Header {
        id: &'a str,
        cwd: &'a str,
        has_parent: bool,
    },
    /// Begins an entry. Both are hashes, and 0 for none.
    Entry {
        id: u64,
        parent: u64,
    },
    Title(&'a str),
    Model(&'a str),
    /// What a system message changes. `is_whole` if nothing of the earlier ones stays.
    System {
        parts: Vec<system::Change>,
        is_whole: bool,
    },
    Offered(Vec<&'a str>),
    /// With a request: Pi's own estimate of its cost, and the tool that reports it, if one does.
    Paid {
        estimated_usd: Option<f64>,
        tool: &'a str,
    },
    /// A subagent, as its call asks for it or as the call's result tells of it.
    Child(#[serde(borrow)] Box<tools::Child<'a>>),
}

/// A message, and whose it is.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// Empty for the file's own agent.
    pub agent: &'a str,
    pub key: u64,
    pub time: Option<Timestamp>,
    /// How many results it lies inside.
    pub depth: usize,
}

impl<'a> Place<'a> {
    /// Each row of a message has a number of its own.
    pub fn stamp(self, number: usize) -> Stamp<'a> {
        Stamp { time: self.time, row: RowKey(hash(&(number as u64).to_le_bytes(), self.key)), agent: self.agent }
    }

    pub fn of_call(self, call_id: &str) -> Stamp<'a> {
        Stamp { agent: self.agent, ..Stamp::of_call(self.time, call_id) }
    }
}

impl EventReader for Reader {
    type Record<'a> = Entry<'a>;
    type Detail<'a> = Detail<'a>;

    fn read<'w, 'a: 'w>(entry: &'w Entry<'a>, events: &mut Events<'w>) {
        let time = entry.time();
        if entry.kind.raw() == b"session" {
            let (id, cwd) = (events.name(entry.id), events.name(entry.cwd));
            return events.add_detail(time, Detail::Header { id, cwd, has_parent: !entry.parent_session.is_empty() });
        }
        let [id, parent] = [entry.id, entry.parent_id].map(|id| if id.is_empty() { 0 } else { hash(id.raw(), 0) });
        events.add_detail(time, Detail::Entry { id, parent });
        // An id has only eight digits, and the first format has none.
        let key = if id == 0 { hash(entry.raw, 0) } else { id ^ time.map_or(0, |time| time.millis() as u64) };
        let place = Place { agent: "", key, time, depth: 0 };
        match entry.kind.raw() {
            b"message" => message(entry, place, events),
            b"custom_message" => added(entry, "extension_message", place, events),
            b"compaction" => compaction(entry, place, events),
            b"branch_summary" => {
                paid(entry, Purpose::Compaction, place, events);
                let summary =
                    Event::Added { kind: Added::Reminder("branch_summary"), size: Size::text(entry.text.chars()) };
                events.add(place.stamp(0), summary, || vec![markdown(entry.text.decode())]);
            }
            b"usage" => paid(entry, Purpose::Aside, place, events),
            b"model_change" => events.add_detail(time, Detail::Model(events.name(entry.model))),
            b"session_info" => events.add_detail(time, Detail::Title(events.start(entry.text))),
            b"thinking_level_change" | b"context_edit" | b"label" | b"custom" => {}
            _ => events.note(Damage::UnknownRecord),
        }
    }

    fn source<'a>(entry: &Self::Record<'a>) -> &'a [u8] {
        entry.raw
    }
}

pub fn message<'w>(message: &Entry<'w>, place: Place, events: &mut Events<'w>) {
    match message.role.raw() {
        b"system" => system::read(message.raw, false, place, events),
        b"user" => prompt(message, place, events),
        b"assistant" => response(message, place, events),
        b"toolResult" => tools::result(message, place, events),
        b"bashExecution" => {
            let size = Size::text(message.command.chars() + message.output.chars());
            let event = match message.is_out_of_context {
                true => Event::Note { label: "shell command" },
                false => Event::Added { kind: Added::Reminder("shell_command"), size },
            };
            let body = || vec![field("command", message.command.decode()), plain(message.output.decode())];
            events.add(place.stamp(0), event, body);
        }
        _ => added(message, "extension_message", place, events),
    }
}

fn added(message: &Entry, name: &str, place: Place, events: &mut Events) {
    let event = Event::Added { kind: Added::Reminder(name), size: message.size() };
    events.add(place.stamp(0), event, || parts(message, markdown));
}

pub fn parts(message: &Entry, of_text: fn(String) -> Part) -> Vec<Part> {
    let blocks = message.content.iter().filter(|block| !block.text.is_empty());
    blocks
        .filter_map(|block| match block.is_picture() {
            true => image(&block.media_type.decode(), block.text.decode()),
            false => Some(of_text(block.text.decode().into_owned())),
        })
        .collect()
}

/// `/skill:name args` is logged as the skill's text in a tag, and then the arguments.
fn prompt<'w>(message: &Entry<'w>, place: Place, events: &mut Events<'w>) {
    let (start, size) = (events.start(message.first_text()), message.size());
    let text = if start.starts_with("<skill name=\"") { events.texts.whole(message.first_text()) } else { "" };
    let found = elements(text, "skill");
    let Some(skill) = found.first().filter(|skill| !skill.attribute("location").is_empty()) else {
        return events.add(place.stamp(0), Event::Prompt { text: start, size, label: "" }, || parts(message, markdown));
    };
    let (name, args, chars) =
        (skill.attribute("name"), text[skill.whole.len()..].trim(), skill.whole.chars().count() as u64);
    let typed = format!("/skill:{name} {args}");
    let size = Size { chars: size.chars.saturating_sub(chars), ..size };
    events.add(place.stamp(0), Event::Prompt { text: typed.trim_end(), size, label: "" }, || {
        vec![markdown(typed.trim_end())]
    });
    let kind = Added::Skill { name, source: Some(SkillSource::Typed), args, chars };
    events.add(place.stamp(1), Event::Added { kind, size: Size::text(chars) }, || vec![markdown(skill.inside.trim())]);
}

fn response<'w>(message: &Entry<'w>, place: Place, events: &mut Events<'w>) {
    events.add_detail(place.time, Detail::Model(events.name(message.model)));
    paid(message, Purpose::Turn, place, events);
    for (number, block) in message.content.iter().enumerate() {
        let (stamp, chars) = (place.stamp(number + 1), block.text.chars());
        let body = || Vec::from_iter((chars > 0).then(|| markdown(block.text.decode())));
        match block.kind.raw() {
            b"text" if chars > 0 => events.add(stamp, Event::Reply { text: events.start(block.text), chars }, body),
            b"thinking" => events.add(stamp, Event::Thought { chars }, body),
            b"toolCall" => tools::call(block, place, events),
            _ => {}
        }
    }
    let status = match message.stop_reason.raw() {
        b"stop" | b"length" => Status::Completed,
        b"error" => Status::Failed,
        b"aborted" => Status::Interrupted,
        _ => return,
    };
    let error = if status == Status::Failed { reason(events.texts.whole(message.error)) } else { String::new() };
    let body = || Vec::from_iter((status == Status::Failed).then(|| plain(message.error.decode())));
    events.add(place.stamp(0), Event::End { status, error: &error }, body);
}

/// `400 {"error":{"message":"Too long"}}` as `400 Too long`.
pub fn reason(error: &str) -> String {
    let (code, json) = error.split_at(error.find('{').unwrap_or(0));
    format!("{code}{}", error_message(json))
}

fn compaction<'w>(entry: &Entry<'w>, place: Place, events: &mut Events<'w>) {
    paid(entry, Purpose::Compaction, place, events);
    let (summary, tokens_before) = (Size::text(entry.text.chars()), entry.tokens_before);
    let event = Event::Compaction(CompactionEvent { summary, tokens_before, ..CompactionEvent::default() });
    events.add(place.stamp(0), event, || vec![markdown(entry.text.decode())]);
    if entry.system_message.starts_with(b"{") {
        system::read(entry.system_message, true, Place { key: !place.key, ..place }, events);
    }
}

/// Counts of zero say that no request was served.
pub fn paid<'w>(entry: &Entry<'w>, purpose: Purpose, place: Place, events: &mut Events<'w>) {
    let Some(Spent { usage, hour_cache_tokens, thinking_tokens, usd, is_billed, has_bad_number }) = entry.usage else {
        return;
    };
    if has_bad_number {
        events.note(Damage::BadNumber);
    }
    if usage == Usage::default() {
        return;
    }
    // A subagent's message keeps its response's id and its own time in every copy, but has no entry there.
    let key = match entry.began_at.filter(|_| purpose == Purpose::Turn) {
        Some(time) => hash(entry.response_id.raw(), time.millis() as u64 ^ usage.prompt_tokens().rotate_left(42)),
        None => place.key,
    };
    let request = RequestEvent {
        key: Some(Key(key)),
        purpose,
        model: events.name(entry.model),
        usage: Usage { requests: u64::from(purpose != Purpose::Total), ..usage },
        thinking_tokens,
        hour_cache_tokens: hour_cache_tokens.min(usage.cache_creation_input_tokens),
        logged_usd: usd.filter(|_| is_billed),
        ..RequestEvent::default()
    };
    let detail = Detail::Paid { estimated_usd: usd, tool: events.name(entry.tool_name) };
    events.add_with(place.stamp(0), Event::Request(Box::new(request)), detail, Vec::new);
}

pub fn nested(source: &[u8]) -> Entry<'_> {
    Entry::decode(&mut Cursor::new(source))
}
