//! Turns each line of a chat, or a whole older chat, into events.

use super::detail::{About, Detail, Fact, Kind};
use super::record::{Content, Message, Record, ToolCall};
use super::tools::{self, Input, Verdict};
use crate::assemble::EXCERPT_BYTES;
use crate::assemble::rows::{image, markdown, plain};
use crate::assemble::values::error_message;
use crate::events::{Added, CompactionEvent, Event, EventReader, EventSink, Events, RequestEvent, Stamp};
use crate::format::{LineDigester, write_fact};
use crate::model::{Part, Status, Timestamp};
use crate::recording::{Key, Outcome, RowKey, Size};
use crate::scan::{Damage, Fields, Likeness, Place, Sink, Tally, Text, hash, preview};
use memchr::memmem;

/// Enough of a prompt to find a task in it, after the start of the template that wraps it.
const PROMPT_BYTES: usize = 1024;

const PADDING: &str = "[The previous response was interrupted";

/// How the messages begin that the program sends in the user's name, each with a word for it.
const ADDED: [(&str, Kind, &str); 6] = [
    ("<session_context>", Kind::Added, "session_context"),
    ("Here is the user's editor context as a JSON object", Kind::Added, "editor_context"),
    ("Here is a summary of changes in the user's editor context", Kind::Added, "editor_context"),
    ("System: Please continue.", Kind::Nudge, "retry"),
    ("[System: You previously ", Kind::Nudge, "retry"),
    ("System: Potential loop detected.", Kind::Nudge, "loop_warning"),
];

/// Enough of a message to tell what it is.
const HEAD_BYTES: usize = 64;

pub struct ChatReader;

type Out<'w> = Events<'w, ChatReader>;

impl EventReader for ChatReader {
    type Record<'a> = Record<'a>;
    type Detail<'a> = Detail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Out<'w>) {
        if record.likeness() == Likeness::No && record.all_messages().next().is_none() {
            events.note(Damage::UnknownRecord);
        }
        if record.all_messages().any(Message::has_bad_number) {
            events.note(Damage::BadNumber);
        }
        if record.is_header() {
            let is_subagent = (!record.kind.is_empty()).then(|| record.kind.raw() == b"subagent");
            let (session, started_at) = (events.name(record.session_id), Timestamp::parse(record.started_at.raw()));
            events.add_detail(None, Detail::Header { session, started_at, is_subagent });
        }
        if !record.summary.is_empty() {
            events.add_detail(None, Detail::Summary(events.start(record.summary)));
        }
        if !record.directory.is_empty() {
            events.add_detail(None, Detail::Project(events.name(record.directory)));
        }
        for message in record.all_messages() {
            events.source = message.raw;
            read_message(message, record.is_change, events);
        }
        if record.rewrites_history {
            events.add_detail(None, Detail::Rewritten);
        }
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.message.raw
    }
}

pub fn document(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let facts = Record::of_document(text, |record, is_cut| {
        let mut sink = EventSink::<ChatReader>::of_facts();
        sink.accept(record, Place::default(), &mut Tally::default());
        let mut facts = sink.take_facts();
        if record.all_messages().any(Message::has_bad_number) {
            write_detail(&mut facts, Detail::BadNumber);
        }
        if is_cut {
            write_detail(&mut facts, Detail::Cut);
        }
        facts
    });
    facts.ok_or_else(|| "It is not valid JSON.".to_owned())
}

pub fn project_root(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let mut facts = Vec::new();
    write_detail(&mut facts, Detail::Project(text.lines().next().unwrap_or_default().trim()));
    Ok(facts)
}

fn write_detail(facts: &mut Vec<u8>, detail: Detail) {
    write_fact(facts, &Fact { line: 0, stamp: Stamp::default(), event: Event::Detail, detail });
}

/// With the program's word for what it added.
fn kind_of(message: &Message, content: &Content) -> (Kind, &'static str) {
    let text = content.first_text();
    let head = text.decode_start(HEAD_BYTES).0;
    let begins = |start: &str| head.starts_with(start);
    let is_untyped = message.typed.texts.is_empty();
    let is_user = message.kind.raw() == b"user";
    if let Some(&(_, kind, word)) =
        ADDED.iter().find(|(start, ..)| is_user && content.outputs.is_empty() && begins(start))
    {
        return (kind, word);
    }
    let kind = match message.kind.raw() {
        b"user" if !content.outputs.is_empty() => Kind::Results,
        b"user" if content.texts.is_empty() && content.files.is_empty() && !content.hooks.is_empty() => Kind::Added,
        // The model writes it, and may put its notes or a code fence first.
        b"user" if is_untyped && (begins("<state_snapshot") || begins("<scratchpad>")) => Kind::Snapshot,
        b"user" if is_untyped && memmem::find(text.end(64).raw(), b"/state_snapshot").is_some() => Kind::Snapshot,
        b"user" => Kind::Prompt,
        b"gemini" if begins(PADDING) && message.calls.is_empty() && message.usage().is_none() => Kind::Padding,
        b"gemini" => Kind::Response,
        _ if message.usage().is_some() => Kind::Response,
        b"error" => Kind::Error,
        _ if begins("Request cancelled") => Kind::Cancelled,
        _ if begins("Context compressed") => Kind::Compressed,
        _ => Kind::Note,
    };
    (kind, "")
}

fn read_message<'w, 'a: 'w>(message: &'w Message<'a>, is_rewritten: bool, events: &mut Out<'w>) {
    let (content, stamp) = (&message.content, Stamp::new(message.time(), message.key()));
    let ((kind, word), size) = (kind_of(message, content), content.size());
    let mut about = About { kind, is_rewritten, size, task_hash: 0, skill: events.name(content.activated_skill) };
    let mut prompt = "";
    if kind == Kind::Prompt {
        let (typed, sent) = (events.texts.start(message.typed.first_text(), PROMPT_BYTES), content.request());
        about.skill = typed.strip_prefix('/').and_then(|rest| rest.split_whitespace().next()).unwrap_or_default();
        about.task_hash = tools::task_hash(events.texts.whole(sent));
        prompt = if typed.is_empty() { events.texts.start(sent, PROMPT_BYTES) } else { typed };
    }
    events.add_with(stamp, Event::Detail, Detail::Message(about), Vec::new);

    let as_logged = || parts(content, plain);
    match kind {
        Kind::Prompt => {
            let body = || [parts(&message.typed, markdown), parts(content, markdown)].concat();
            events.add(stamp, Event::Prompt { text: prompt, size, label: "" }, body);
        }
        Kind::Added | Kind::Nudge if !word.is_empty() => {
            events.add(stamp, Event::Added { kind: Added::Reminder(word), size }, as_logged);
            if word == "session_context" {
                read_workspace(content, events);
            }
        }
        Kind::Response => response(message, stamp, events),
        Kind::Snapshot => {
            events.add(
                stamp,
                Event::Compaction(CompactionEvent { summary: size, ..CompactionEvent::default() }),
                as_logged,
            );
        }
        Kind::Error => {
            events.add(stamp, Event::Error { message: &error_message(events.start(content.first_text())) }, as_logged)
        }
        Kind::Cancelled => events.add(stamp, Event::End { status: Status::Interrupted, error: "" }, as_logged),
        Kind::Compressed | Kind::Note => events.add(stamp, Event::Note { label: "" }, as_logged),
        Kind::Added | Kind::Nudge | Kind::Results | Kind::Padding => {}
    }
    if matches!(kind, Kind::Prompt | Kind::Added) && !content.hooks.is_empty() {
        let size = Size::text(content.hooks.iter().map(|text| text.raw().len() as u64).sum());
        let body = || content.hooks.iter().map(|text| plain(text.decode())).collect();
        events.add(piece(stamp, "hook"), Event::Added { kind: Added::Hook(""), size }, body);
    }
}

/// Names a further row of a message.
fn piece<'a>(message: Stamp<'a>, name: &str) -> Stamp<'a> {
    Stamp { row: RowKey(hash(name.as_bytes(), message.row.0)), ..message }
}

fn read_workspace<'w, 'a: 'w>(context: &Content<'a>, events: &mut Out<'w>) {
    let text = events.texts.start(context.texts.last().copied().unwrap_or_default(), PROMPT_BYTES);
    let list = text.split_once("Workspace Directories:").map(|(_, rest)| rest);
    if let Some(first) = list.and_then(|list| list.lines().nth(1)?.trim().strip_prefix("- ")) {
        events.add_detail(None, Detail::Project(first));
    }
}

fn response<'w, 'a: 'w>(message: &'w Message<'a>, stamp: Stamp, events: &mut Out<'w>) {
    if let Some((usage, context_tokens)) = message.usage() {
        let request = RequestEvent {
            // An imported copy keeps both its id and its time.
            key: Some(Key(hash(message.id.raw(), stamp.time.unwrap_or_default().millis() as u64))),
            model: events.name(message.model),
            usage,
            context_tokens: Some(context_tokens),
            thinking_tokens: message.thinking_tokens(),
            ..RequestEvent::default()
        };
        events.add(stamp, Event::Request(Box::new(request)), Vec::new);
    }
    if !message.thoughts.is_empty() {
        let chars = message.thoughts.iter().flatten().map(|text| text.raw().len() as u64).sum();
        let part = |[subject, description]: &[Text; 2]| match (subject.decode(), description.decode()) {
            (subject, description) if subject.is_empty() => markdown(description),
            (subject, description) => markdown(format!("**{subject}** {description}")),
        };
        events.add(piece(stamp, "thoughts"), Event::Thought { chars }, || message.thoughts.iter().map(part).collect());
    }
    let content = &message.content;
    if content.size() != Size::default() {
        let reply = Event::Reply { text: events.start(content.first_text()), chars: content.size().chars };
        events.add(stamp, reply, || parts(content, markdown));
    }
    message.calls.iter().for_each(|call| read_call(call, stamp.time, events));
}

fn read_call<'w, 'a: 'w>(call: &ToolCall<'a>, time: Option<Timestamp>, events: &mut Out<'w>) {
    let (id, name, input) = (events.name(call.id), events.name(call.name), Input::new(call.arguments));
    let event = Event::Call(Box::new(input.event(id, name, tools::is_agent_tool(call))));
    let detail = Detail::Call { task: input.task(name), agent_id: events.name(call.agent_id) };
    events.add_with(Stamp::of_call(time, id), event, detail, || input.parts());

    let Some(Verdict { outcome, text, agent_status }) = tools::verdict(call) else { return };
    let text = &preview(&error_message(&text), EXCERPT_BYTES);
    let error = if outcome == Outcome::Done { "" } else { text };
    let event = Event::Result { call: id, name, outcome, error, size: call.result.size() };
    let detail = agent_status.map_or(Detail::None, |status| Detail::Report { status, text });
    events.add_with(Stamp::of_call(Timestamp::parse(call.time.raw()), id), event, detail, || {
        let parts = parts(&call.result, plain);
        if parts.is_empty() && !call.shown.is_empty() { vec![plain(call.shown.decode())] } else { parts }
    });
}

fn parts(content: &Content, of_text: fn(String) -> Part) -> Vec<Part> {
    let texts = content.outputs.iter().chain(&content.texts).map(|text| of_text(text.decode().into_owned()));
    let images = content.files.iter().filter_map(|[media_type, data]| image(&media_type.decode(), data.decode()));
    texts.chain(images).collect()
}
