//! Turns each line, or a whole older chat, into facts.

use super::facts::{CallEnd, CallFact, Fact, Kind, MessageFact};
use super::record::{Message, Record, ToolCall};
use super::tools::{self, Verdict};
use crate::assemble::EXCERPT_BYTES;
use crate::assemble::skill_reads::skills_of_command;
use crate::assemble::values::{error_message, task_status};
use crate::format::{LineDigester, write_fact};
use crate::model::Timestamp;
use crate::recording::{Action, Size};
use crate::scan::{Damage, Fields, Likeness, Node, Place, Sink, Tally, Text, Texts, hash, preview};

/// Enough of a prompt to find a task in it, after the start of the template that wraps it.
const PROMPT_BYTES: usize = 1024;

const PADDING: &str = "[The previous response was interrupted";

#[derive(Default)]
pub struct FactWriter {
    facts: Vec<u8>,
    texts: Texts,
}

impl Sink for FactWriter {
    type Record<'a> = Record<'a>;

    fn accept(&mut self, record: &Record, place: Place, tally: &mut Tally) {
        if record.likeness() == Likeness::No && record.all_messages().next().is_none() {
            tally.note(Damage::UnknownRecord, place.line);
        }
        if record.all_messages().any(Message::has_bad_number) {
            tally.note(Damage::BadNumber, place.line);
        }
        self.write(record);
        if self.texts.reset() {
            tally.note(Damage::BadText, place.line);
        }
    }
}

impl LineDigester for FactWriter {
    fn take_facts(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.facts)
    }
}

pub fn document(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let facts = Record::of_document(text, |record, is_cut| {
        let mut writer = FactWriter::default();
        writer.write(record);
        if record.all_messages().any(Message::has_bad_number) {
            write_fact(&mut writer.facts, &Fact::BadNumber);
        }
        if is_cut {
            write_fact(&mut writer.facts, &Fact::Cut);
        }
        writer.facts
    });
    facts.ok_or_else(|| "It is not valid JSON.".to_owned())
}

pub fn project_root(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let mut facts = Vec::new();
    write_fact(&mut facts, &Fact::Project(text.lines().next().unwrap_or_default().trim()));
    Ok(facts)
}

pub fn kind_of(message: &Message) -> Kind {
    let text = message.content.first_text();
    let head = text.decode_start(PADDING.len()).0;
    let begins = |start: &str| head.starts_with(start);
    let is_untyped = message.typed.texts.is_empty();
    match message.kind.raw() {
        b"user" if message.content.texts.is_empty() && !message.content.outputs.is_empty() => Kind::Results,
        b"user" if begins("<session_context>") => Kind::SessionContext,
        // The model writes it, and may put its notes or a code fence first.
        b"user" if is_untyped && (begins("<state_snapshot") || begins("<scratchpad>")) => Kind::Snapshot,
        b"user" if is_untyped && memchr::memmem::find(text.end(64).raw(), b"/state_snapshot").is_some() => {
            Kind::Snapshot
        }
        b"user" if !message.content.outputs.is_empty() => Kind::Results,
        b"user" => Kind::Prompt,
        b"gemini" if begins(PADDING) && message.calls.is_empty() && message.usage().is_none() => Kind::Padding,
        b"gemini" => Kind::Response,
        _ if message.usage().is_some() => Kind::Response,
        b"error" => Kind::Error,
        _ if begins("Request cancelled") => Kind::Cancelled,
        _ if begins("Context compressed") => Kind::Compressed,
        _ => Kind::Note,
    }
}

/// A call with what its fact borrows.
struct ReadCall {
    arguments: Node,
    target: String,
    todos: Option<Vec<Node>>,
    verdict: Option<Verdict>,
}

impl FactWriter {
    fn write(&mut self, record: &Record) {
        let FactWriter { facts, texts } = self;
        if record.is_header() {
            let is_subagent = (!record.kind.is_empty()).then(|| record.kind.raw() == b"subagent");
            let (session, started_at) = (texts.name(record.session_id), Timestamp::parse(record.started_at.raw()));
            write_fact(facts, &Fact::Header { session, started_at, is_subagent });
        }
        if !record.summary.is_empty() {
            write_fact(facts, &Fact::Summary(texts.start(record.summary, 2 * EXCERPT_BYTES)));
        }
        if !record.directory.is_empty() {
            write_fact(facts, &Fact::Project(texts.name(record.directory)));
        }
        for message in record.all_messages() {
            write_message(facts, texts, message, record.is_change);
        }
        if record.rewrites_history {
            write_fact(facts, &Fact::Rewritten);
        }
    }
}

fn write_message<'a>(facts: &mut Vec<u8>, texts: &'a Texts, message: &Message<'a>, is_rewritten: bool) {
    let (kind, content) = (kind_of(message), &message.content);
    let last_text = content.texts.last().copied().unwrap_or_default();
    let (text, skill, task_hash) = match kind {
        Kind::Prompt => {
            let typed = texts.start(message.typed.first_text(), PROMPT_BYTES);
            let command = typed.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
            let text = if typed.is_empty() { texts.start(last_text, PROMPT_BYTES) } else { typed };
            (text, command.unwrap_or_default(), task_hash(texts.whole(last_text)))
        }
        Kind::SessionContext => {
            let list = texts.start(last_text, PROMPT_BYTES).split_once("Workspace Directories:").map(|(_, rest)| rest);
            let first = list.and_then(|list| list.lines().nth(1)?.trim().strip_prefix("- "));
            first.into_iter().for_each(|directory| write_fact(facts, &Fact::Project(directory)));
            ("", "", 0)
        }
        Kind::Results | Kind::Snapshot => ("", "", 0),
        _ => (texts.start(content.first_text(), 2 * EXCERPT_BYTES), texts.name(content.activated_skill), 0),
    };
    let error = (kind == Kind::Error).then(|| error_message(text));
    let thought_chars: usize = message.thoughts.iter().flatten().map(|text| text.raw().len()).sum();
    let read_calls: Vec<_> = message.calls.iter().map(ReadCall::new).collect();
    let fact = MessageFact {
        key: message.key(),
        time: message.time(),
        kind,
        is_rewritten,
        text: error.as_deref().unwrap_or(text),
        size: Size { chars: content.size().chars + thought_chars as u64, ..content.size() },
        task_hash,
        skill,
        model: texts.name(message.model),
        usage: message.usage(),
        calls: message.calls.iter().zip(&read_calls).map(|(call, read)| read.fact(call, texts)).collect(),
    };
    write_fact(facts, &Fact::Message(Box::new(fact)));
}

fn task_hash(task: &str) -> u64 {
    hash(task.trim().as_bytes(), 0)
}

impl ReadCall {
    fn new(call: &ToolCall) -> Self {
        let arguments = call.arguments();
        let (target, is_path) = (tools::target(&arguments), arguments.get("file_path").is_some());
        let target = if is_path { target.to_owned() } else { preview(target, EXCERPT_BYTES) };
        let todos = (call.name == Text::new(b"write_todos")).then(|| arguments.items("todos").collect());
        let shorten = |it: Verdict| Verdict { text: preview(&error_message(&it.text), EXCERPT_BYTES), ..it };
        ReadCall { verdict: tools::verdict(call).map(shorten), arguments, target, todos }
    }

    fn fact<'f>(&'f self, call: &ToolCall<'f>, texts: &'f Texts) -> CallFact<'f> {
        let (name, arguments) = (texts.name(call.name), &self.arguments);
        let (action, subject) = tools::action(name, arguments, call);
        // A result is what `complete_task` is given, and matches it to its dispatch.
        let task = if name == "complete_task" { arguments.text("result") } else { arguments.first_text(&tools::TASKS) };
        let task_start =
            task.trim().char_indices().nth(EXCERPT_BYTES).map_or(task.trim(), |(at, _)| &task.trim()[..at]);
        let members = arguments.members().filter(|(key, _)| *key != "description");
        let hashes = members.map(|(key, value)| hash(value.source().as_bytes(), hash(key.as_bytes(), 0)));
        let todos = self.todos.as_ref().map(|todos| {
            let kept = todos.iter().filter(|todo| todo.text("status") != "cancelled");
            kept.map(|todo| (todo.text("description"), task_status(todo.text("status")).unwrap_or_default())).collect()
        });
        CallFact {
            id: texts.name(call.id),
            name,
            server: tools::server(name),
            target: &self.target,
            action,
            subject,
            input_hash: hashes.fold(1, u64::wrapping_add),
            input_chars: call.arguments.len() as u64,
            read_skills: if action == Action::Command { skills_of_command(arguments.text("command")) } else { vec![] },
            todos,
            task: (task_start, task_hash(task)),
            agent_id: texts.name(call.agent_id),
            end: self.verdict.as_ref().map(|Verdict { outcome, text, agent_status }| CallEnd {
                time: Timestamp::parse(call.time.raw()),
                outcome: *outcome,
                size: call.result.size(),
                text,
                agent_status: *agent_status,
            }),
        }
    }
}
