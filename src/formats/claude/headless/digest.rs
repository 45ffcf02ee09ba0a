//! Turns events into facts.

use super::event::Event;
use super::result::RunResult;
use crate::assemble::EXCERPT_BYTES;
use crate::format::{LineDigester, write_fact};
use crate::formats::claude::read::facts::end_status;
use crate::formats::claude::read::limits;
use crate::formats::claude::read::lines::FactWriter;
use crate::formats::claude::read::record::{Record, id_hash};
use crate::formats::claude::read::user_text::tag;
use crate::model::{Status, Timestamp};
use crate::recording::LimitReading;
use crate::scan::{Cursor, Damage, Fields, Json, Likeness, Node, Place, Sink, Tally, preview};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Fact {
    pub session: String,
    pub event_id: u64,
    pub timestamp: Option<Timestamp>,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// A process begins, or main wakes up.
    Init(Init),
    /// One record, as Claude Code's format digests it. `author` is as [`Event::record`] names the agent.
    Record {
        author: String,
        role: Role,
        facts: Vec<u8>,
    },
    /// A call started an agent.
    Started(Started),
    /// A task ended. It may be a slow command, and no agent.
    Ended {
        task: String,
        call: String,
        status: Status,
        reason: String,
    },
    /// The hashed id of the response whose `FinalOutput` comes next.
    ResponseStart(u64),
    FinalOutput(u64),
    Result(RunResult),
    /// A slash command failed, with this error.
    CommandError(String),
    /// The file is an array that is cut short.
    IsCut,
    Limits(Vec<LimitReading>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Response,
    /// A response as the result of the agent's dispatch has it.
    LastResponse,
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct Init {
    pub directory: String,
    pub version: String,
    pub model: String,
    pub skills: Vec<String>,
    pub agent_types: Vec<String>,
}

/// Each text but the first two may be empty.
#[derive(Default, Serialize, Deserialize)]
pub struct Started {
    pub agent: String,
    pub call: String,
    pub parent: String,
    pub subagent_type: String,
    pub description: String,
}

#[derive(Default)]
pub struct EventDigester {
    facts: Vec<u8>,
}

pub fn array(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let mut digester = EventDigester::default();
    if !super::read_array(text, &mut digester) {
        let cut = Fact { session: String::new(), event_id: 0, timestamp: None, content: Content::IsCut };
        write_fact(&mut digester.facts, &cut);
    }
    Ok(digester.facts)
}

impl Sink for EventDigester {
    type Record<'a> = Event<'a>;

    fn accept(&mut self, event: &Event, place: Place, tally: &mut Tally) {
        let record = &event.record;
        if event.likeness() == Likeness::No {
            // The messages by which an SDK controls the process belong to no session.
            if !record.kind.raw().starts_with(b"control_") && record.kind.raw() != b"keep_alive" {
                tally.note(Damage::UnknownRecord, place.line);
            }
            return;
        }
        let mut write = |content| {
            let (session, event_id) = (record.session_id.decode().into_owned(), event.id());
            write_fact(&mut self.facts, &Fact { session, event_id, timestamp: record.timestamp(), content });
        };
        let own = (record.agent_id != event.parent_call && !event.parent_call.is_empty())
            .then_some((event.parent_call, record.agent_id));
        for (call, agent) in own.into_iter().chain(event.dispatch()) {
            write(Content::Started(Started {
                agent: agent.decode().into(),
                call: call.decode().into(),
                ..Started::default()
            }));
        }
        let mut digest = |record: &Record, role| {
            let mut writer = FactWriter::default();
            writer.accept(record, place, tally);
            Content::Record { author: record.agent_id.decode().into(), role, facts: writer.take_facts() }
        };
        let role = if record.kind() == b"assistant" { Role::Response } else { Role::Other };
        event.with_last_response(|record| write(digest(record, Role::LastResponse)));
        event.with_record(|record| write(digest(record, role)));
        command_error(record).into_iter().for_each(&mut write);
        if record.kind() == b"stream_event" {
            partial_message(record).into_iter().for_each(write);
        } else if record.kind() == b"rate_limit_event" {
            write(Content::Limits(limits::in_event(&tree(record))));
        } else if matches!(record.kind(), b"system" | b"result") {
            let event = tree(record);
            if RunResult::has_bad_count(&event) {
                tally.note(Damage::BadNumber, place.line);
            }
            about_the_run(&event).into_iter().for_each(write);
        }
    }
}

impl LineDigester for EventDigester {
    fn take_facts(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.facts)
    }
}

pub fn tree(record: &Record) -> Node {
    Node::from_json(&String::from_utf8_lossy(record.raw)).unwrap_or_default()
}

fn command_error(record: &Record) -> Option<Content> {
    let text = record.message.blocks.first().map_or(record.content, |block| block.text);
    let is_error = record.agent_id.is_empty() && text.decode_start(32).0.starts_with("<local-command-stderr>");
    let text = is_error.then(|| text.decode())?;
    Some(Content::CommandError(preview(tag(&text, "local-command-stderr")?, EXCERPT_BYTES)))
}

/// What `--include-partial-messages` adds. There is an event for every few characters, so no tree is made of it.
fn partial_message(record: &Record) -> Option<Content> {
    let event = Cursor::new(record.raw).member(b"event", Json::raw);
    let source = || Cursor::new(event);
    match source().member(b"type", Json::text).raw() {
        _ if !record.agent_id.is_empty() => None,
        b"message_start" => {
            Some(Content::ResponseStart(id_hash(source().member(b"message", |json| json.member(b"id", Json::word)))))
        }
        b"message_delta" => {
            source().member(b"usage", |json| json.member(b"output_tokens", Json::count)).map(Content::FinalOutput)
        }
        _ => None,
    }
}

fn about_the_run(event: &Node) -> Option<Content> {
    let text = |path| event.text(path).to_owned();
    let is_agent = ["agent", "teammate"].iter().any(|end| event.text("task_type").ends_with(end));
    Some(match event.text("subtype") {
        _ if event.text("type") == "result" => Content::Result(RunResult::read(event)),
        "init" => Content::Init(Init {
            directory: text("cwd"),
            version: text("claude_code_version"),
            model: text("model"),
            skills: event.items("skills").map(|skill| skill.text("").to_owned()).collect(),
            agent_types: event.items("agents").map(|name| name.text("").to_owned()).collect(),
        }),
        "task_started" if is_agent => Content::Started(Started {
            agent: text("task_id"),
            call: text("tool_use_id"),
            parent: text("parent_task_id"),
            subagent_type: text("subagent_type"),
            description: preview(event.text("description"), EXCERPT_BYTES),
        }),
        "task_notification" => {
            let status = end_status(event.text("status").as_bytes())?;
            // The summary of a task that did not fail is its report, or its description.
            let reason = if status == Status::Failed { event.first_text(&["failure.message", "summary"]) } else { "" };
            let reason = preview(reason, EXCERPT_BYTES);
            Content::Ended { task: text("task_id"), call: text("tool_use_id"), status, reason }
        }
        _ => return None,
    })
}
