//! Turns each message of a stored session, or of an export, into events.

use super::detail::{Detail, Fact, SessionInfo};
use super::record::{Message, Part, Record};
use super::tools::{self, Input};
use crate::assemble::rows::{image, markdown, plain};
use crate::events::{Added, CompactionEvent, Event, EventReader, EventSink, Events, Purpose, RequestEvent, Stamp};
use crate::format::{LineDigester, write_fact};
use crate::model::{self, SkillSource, Status, Timestamp, Usage, add_counts};
use crate::recording::{Action, Key, Outcome, RowKey, Size};
use crate::scan::{Damage, Node, Place, Reference, Sink, Tally, Text, hash};
use memchr::memmem;

/// Version 1 pastes a typed skill into the prompt, and only this line of it tells which skill that is.
const SKILL_FOLDER: &str = "Base directory for this skill: ";

pub struct MessageReader;

type Out<'w> = Events<'w, MessageReader>;

impl EventReader for MessageReader {
    type Record<'a> = Record<'a>;
    type Detail<'a> = Detail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Out<'w>) {
        if let Some(session) = &record.session {
            let info = SessionInfo {
                id: events.name(session.id),
                parent_id: events.name(session.parent_id),
                title: events.start(session.title),
                directory: events.name(session.directory),
                version: events.name(session.version),
                agent: events.name(session.agent),
                created_at: session.times.start,
            };
            events.add_detail(None, Detail::Session(info));
        } else if record.messages.is_empty() && !record.is_end {
            events.note(Damage::UnknownRecord);
        }
        for message in &record.messages {
            if message.tokens.has_bad_number() {
                events.note(Damage::BadNumber);
            }
            events.source = message.raw;
            read_message(message, events);
        }
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.raw
    }
}

/// Hands `sink` what is whole of an export, and tells what is wrong with it. `None` if it is not JSON.
pub fn read_export(text: &str, sink: &mut EventSink<MessageReader>) -> Option<Vec<Detail<'static>>> {
    // What the command printed to stderr may come first.
    let json = &text[text.find('{')?..];
    let whole = Reference::new(json);
    let start = whole.is_none().then(|| Node::from_cut_json(json)).flatten();
    let record = Record::of_export(&mut whole.or_else(|| Reference::new(start.as_ref()?.source()))?);
    sink.accept(&record, Place::default(), &mut Tally::default());
    let mut faults = Vec::new();
    if whole.is_none() {
        faults.push(Detail::Cut);
    }
    if record.messages.iter().any(|message| message.tokens.has_bad_number()) {
        faults.push(Detail::BadNumber);
    }
    Some(faults)
}

pub fn digest_export(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let mut sink = EventSink::of_facts();
    let faults = read_export(text, &mut sink).ok_or("It is not valid JSON.")?;
    let mut facts = sink.take_facts();
    for detail in faults {
        write_fact(&mut facts, &Fact { line: 0, stamp: Stamp::default(), event: Event::Detail, detail });
    }
    Ok(facts)
}

/// Names a row of a message. Its parts have no ids in version 2, so they go by their places.
fn stamp(message: &Message, time: Option<Timestamp>, piece: &str, at: usize) -> Stamp<'static> {
    Stamp::new(time, RowKey(hash(piece.as_bytes(), hash(message.id.raw(), at as u64))))
}

fn read_message<'w, 'a: 'w>(message: &'w Message<'a>, events: &mut Out<'w>) {
    let time = message.times.start;
    events.add_detail(time, Detail::Message { agent: events.name(message.agent), model: events.name(message.model) });
    let (own, size) = (stamp(message, time, "message", 0), Size::text(message.text.chars()));
    let as_logged = || vec![plain(message.text.decode())];
    match message.kind.raw() {
        b"user" => prompt(message, events),
        b"assistant" if message.is_summary => compaction(message, events),
        b"assistant" => response(message, events),
        b"compaction" => compaction(message, events),
        b"skill" => typed_skill(own, events.name(message.name), "", message.text, events),
        b"synthetic" if !message.sender[0].is_empty() => {
            let agent_type = events.name(message.sender[1]);
            events.add(own, Event::Added { kind: Added::Report { sender: agent_type, agent_type }, size }, as_logged);
        }
        b"synthetic" => events.add(own, Event::Added { kind: Added::Reminder("synthetic"), size }, as_logged),
        b"system" => events.add(own, Event::Added { kind: Added::Reminder("system"), size }, as_logged),
        b"shell" => {
            let body = || vec![plain(message.name.decode()), plain(message.text.decode())];
            events.add(own, Event::Added { kind: Added::Reminder("shell"), size }, body);
        }
        b"idle" => {
            let status = match message.status.raw() {
                b"succeeded" => Status::Completed,
                b"failed" => Status::Failed,
                b"interrupted" => Status::Interrupted,
                _ => return,
            };
            events.add_detail(time, Detail::Idle { status, error: events.start(message.error.text()) });
        }
        b"" => events.note(Damage::UnknownRecord),
        // A later version may add a kind of message that is paid for.
        _ => _ = request(message, Purpose::Aside, time, events),
    }
}

fn prompt<'w, 'a: 'w>(message: &'w Message<'a>, events: &mut Out<'w>) {
    let time = message.times.start;
    if let Some(part) = message.parts.iter().find(|part| part.is("compaction")) {
        return events.add_detail(time, Detail::CompactionAsked { is_automatic: part.is_automatic });
    }
    let sent = || message.parts.iter().filter(|part| !part.is_ignored);
    let typed =
        || sent().filter(|part| !part.is_synthetic && (part.is("text") || part.is("subtask") || is_picture(part)));
    let text = typed().map(|part| part.text).fold(message.text, Text::or);
    let mut size = size_of(typed());
    size.chars += message.text.chars();
    let own = stamp(message, time, "message", 0);

    if let Some((name, args)) = pasted_skill(text, events) {
        let command = format!("/{name} {args}");
        let size = Size { chars: size.chars.saturating_sub(text.chars()) + args.len() as u64, ..size };
        events.add(own, Event::Prompt { text: command.trim_end(), size, label: "" }, || vec![markdown(&command)]);
        typed_skill(stamp(message, time, "skill", 0), name, args, text, events);
    } else if size != Size::default() {
        let label = events.name(typed().find(|part| part.is("subtask")).map(|part| part.name).unwrap_or_default());
        let body = || {
            let own_text = Some(message.text).filter(|text| !text.is_empty()).map(|text| markdown(text.decode()));
            own_text.into_iter().chain(body_of(typed(), markdown)).collect()
        };
        events.add(own, Event::Prompt { text: events.start(text), size, label }, body);
    }
    for (at, &[name, text]) in message.skills.iter().enumerate() {
        typed_skill(stamp(message, time, "skill", at), events.name(name), "", text, events);
    }

    // Version 1 puts the content of an attached file into parts of this kind.
    let added = || sent().filter(|part| part.is_synthetic && part.is("text"));
    if added().next().is_some() {
        let mut files = sent().filter(|part| part.is("file") && !is_picture(part));
        let kind = match (files.next(), files.next()) {
            (Some(file), None) => Added::AttachedFile(events.name(file.name)),
            (Some(_), Some(_)) => Added::Reminder("attached_files"),
            _ => Added::Reminder("synthetic"),
        };
        let event = Event::Added { kind, size: size_of(added()) };
        events.add(stamp(message, time, "added", 0), event, || body_of(added(), plain).collect());
    }
}

/// The skill's name, and what was typed after it.
fn pasted_skill<'w, 'a: 'w>(text: Text<'a>, events: &Out<'w>) -> Option<(&'w str, &'w str)> {
    let at = memmem::rfind(text.raw(), SKILL_FOLDER.as_bytes()).filter(|&at| text.raw()[..at].ends_with(b"\\n"))?;
    let rest = events.texts.name(Text::new(&text.raw()[at + SKILL_FOLDER.len()..]));
    let mut lines = rest.splitn(3, '\n');
    let name = lines.next()?.trim_end_matches(['\r', '/', '\\']).rsplit(['/', '\\']).next()?;
    lines.next().filter(|line| line.starts_with("Relative paths"))?;
    Some((name, lines.next().unwrap_or_default().trim()))
}

fn typed_skill(stamp: Stamp, name: &str, args: &str, text: Text, events: &mut Out) {
    let chars = text.chars();
    let kind = Added::Skill { name, source: Some(SkillSource::Typed), args, chars };
    events.add(stamp, Event::Added { kind, size: Size::text(chars) }, || vec![markdown(text.decode())]);
}

fn compaction<'w, 'a: 'w>(message: &'w Message<'a>, events: &mut Out<'w>) {
    let time = message.times.end.or(message.times.start);
    request(message, Purpose::Compaction, time, events);
    let own = stamp(message, time, "message", 0);
    if !message.error.text().is_empty() {
        return events.add(own, Event::Error { message: events.start(message.error.text()) }, Vec::new);
    }
    let texts = || message.parts.iter().filter(|part| part.is("text"));
    let is_done = if message.is_version_1 { !message.finish.is_empty() } else { message.status.raw() != b"running" };
    if is_done {
        let summary = Size::text(size_of(texts()).chars + message.text.chars());
        let event = CompactionEvent { summary, is_automatic: message.reason.raw() == b"auto", ..Default::default() };
        let body = || match message.is_version_1 {
            true => body_of(texts(), markdown).collect(),
            false => vec![markdown(message.text.decode())],
        };
        events.add(own, Event::Compaction(event), body);
    }
}

/// False if the message has no tokens.
fn request<'w, 'a: 'w>(
    message: &'w Message<'a>,
    purpose: Purpose,
    time: Option<Timestamp>,
    events: &mut Out<'w>,
) -> bool {
    let tokens = &message.tokens;
    let logged = [tokens.input, tokens.output, tokens.reasoning, tokens.cache_read, tokens.cache_write];
    let counts = logged.map(|text| text.count().unwrap_or(0));
    let [input, output, reasoning, cache_read, cache_write] = counts;
    if counts == [0; 5] {
        return false;
    }
    // Early releases counted reasoning inside the output too, for every provider but Google.
    let is_reasoning_inside = match tokens.total.count() {
        Some(total) => total == input + output + cache_read + cache_write,
        None => message.is_version_1 && reasoning <= output && !message.provider.raw().starts_with(b"google"),
    };
    let usage = Usage {
        requests: 1,
        input_tokens: input,
        output_tokens: if is_reasoning_inside { output } else { add_counts(output, reasoning) },
        cache_read_input_tokens: cache_read,
        cache_creation_input_tokens: cache_write,
    };
    // A fork gives its copies new ids, and leaves their times and their tokens.
    let created = message.times.start.unwrap_or_default().millis() as u64;
    let key = counts.iter().fold(hash(message.model.raw(), created), |key, count| hash(&count.to_le_bytes(), key));
    let event = RequestEvent {
        key: Some(Key(key)),
        purpose,
        model: events.name(message.model),
        usage,
        thinking_tokens: Some(reasoning).filter(|&count| count > 0),
        logged_usd: message.usd.filter(|&usd| usd > 0.0),
        ..RequestEvent::default()
    };
    events.add(stamp(message, time, "message", 0), Event::Request(Box::new(event)), Vec::new);
    true
}

fn response<'w, 'a: 'w>(message: &'w Message<'a>, events: &mut Out<'w>) {
    let calls = || message.parts.iter().enumerate().filter(|(_, part)| part.is("tool"));
    let is_output = |part: &&Part| part.is("tool") || part.is("text") || part.is("reasoning");
    // A message is created when its request is sent, and completed only when its tools have ended too.
    let ended_at = message.times.middle.or(message.times.end.filter(|_| calls().next().is_none()));
    let began_at = message.parts.iter().filter(is_output).filter_map(|part| part.times.start).min();
    let mut time = began_at.or(ended_at).or(message.times.start);
    let has_failed = !message.error.text().is_empty();
    let is_cut_short = has_failed || message.finish.is_empty();
    if !request(message, Purpose::Turn, time, events) && is_cut_short && message.parts.iter().any(|it| is_output(&it)) {
        events.add_detail(time, Detail::UsageLost);
    }

    for (at, part) in message.parts.iter().enumerate() {
        let chars = part.text.chars();
        let body = || body_of([part].into_iter(), markdown).collect();
        if part.is("tool") {
            time = part.times.middle.or(part.times.start).or(time);
            call(message, part, time, events);
        } else if part.is("reasoning") {
            time = part.times.end.or(part.times.start).or(time);
            events.add(stamp(message, time, "part", at), Event::Thought { chars }, body);
        } else if part.is("text") && chars > 0 {
            time = part.times.end.or(ended_at.filter(|_| at + 1 == message.parts.len())).or(time);
            events.add(stamp(message, time, "part", at), Event::Reply { text: events.start(part.text), chars }, body);
        }
    }
    for (_, part) in calls() {
        result(message, part, events);
    }

    let (status, error) = match message.finish.raw() {
        _ if message.error.is_abort() => (Status::Interrupted, ""),
        _ if has_failed => (Status::Failed, events.start(message.error.text())),
        b"" | b"tool-calls" | b"unknown" => return,
        _ => (Status::Completed, ""),
    };
    let body = || if status == Status::Failed { vec![plain(message.error.text().decode())] } else { Vec::new() };
    events.add(stamp(message, message.times.end.or(time), "end", 0), Event::End { status, error }, body);
}

/// Some providers number the calls of each response anew, as `call_0` or `functions.read:0`.
fn call_id(message: &Message, part: &Part) -> String {
    let id = part.call_id.decode_start(256).0;
    let last_word = id.rsplit(['_', ':', '-']).next().unwrap_or_default();
    let is_numbered = last_word.len() <= 4 && last_word.bytes().all(|byte| byte.is_ascii_digit());
    if is_numbered { format!("{}:{id}", message.id.decode_start(256).0) } else { id.into_owned() }
}

fn call<'w, 'a: 'w>(message: &Message, part: &Part<'a>, time: Option<Timestamp>, events: &mut Out<'w>) {
    let (id, name) = (call_id(message, part), events.name(part.name));
    let input = Input::new(name, part.input);
    let event = input.event(&id, name);
    let is_dispatch = event.action == Action::Agent;
    let detail = if is_dispatch { Detail::Dispatch(input.dispatch(events.name(part.child_id))) } else { Detail::None };
    events.add_with(Stamp::of_call(time, &id), Event::Call(Box::new(event)), detail, || input.parts());
}

fn result<'w, 'a: 'w>(message: &Message, part: &Part<'a>, events: &mut Out<'w>) {
    let Some((outcome, error)) = tools::ending(part) else { return };
    let id = call_id(message, part);
    let mut size = size_of(part.output.iter());
    size.chars += part.error.text().chars();
    let event = Event::Result { call: &id, name: events.name(part.name), outcome, error: &error, size };
    events.add(Stamp::of_call(part.times.end.or(message.times.end), &id), event, || {
        let failure =
            (outcome != Outcome::Done && !part.error.text().is_empty()).then(|| plain(part.error.text().decode()));
        body_of(part.output.iter(), plain).chain(failure).collect()
    });
}

fn is_picture(part: &Part) -> bool {
    part.media_type.raw().starts_with(b"image") || part.media_type.raw().ends_with(b"pdf")
}

fn size_of<'p, 'a: 'p>(parts: impl Iterator<Item = &'p Part<'a>>) -> Size {
    let add = |size: Size, part: &Part| Size {
        chars: size.chars + part.text.chars(),
        images: size.images + u32::from(is_picture(part)),
    };
    parts.fold(Size::default(), add)
}

fn body_of<'p, 'a: 'p>(
    parts: impl Iterator<Item = &'p Part<'a>>,
    of_text: fn(String) -> model::Part,
) -> impl Iterator<Item = model::Part> {
    parts.filter_map(move |part| {
        if !is_picture(part) {
            return (!part.text.is_empty()).then(|| of_text(part.text.decode().into_owned()));
        }
        let data = part.data.decode();
        let base64 = data.split_once(";base64,").map_or(&*data, |(_, base64)| base64);
        image(&part.media_type.decode(), base64).filter(|_| !base64.contains(':'))
    })
}
