//! Turns events into facts. Most lines are fragments of text, of which only the times are kept.

use super::event::Event;
use super::local_time::LocalTime;
use super::subagent_info::SubagentInfo;
use super::tools::{self, SubagentTool, ToolResult};
use super::{EXCERPT_BYTES, LINE_BYTES, PATH_BYTES, excerpt};
use crate::assemble::arguments::size_of;
use crate::format::{LineDigester, write_fact};
use crate::model::Status;
use crate::recording::{Action, RowKey};
use crate::scan::{Damage, Place, Sink, Tally, hash, preview};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum EventKind {
    /// The agent was at work.
    #[default]
    Activity,
    /// A turn or an attempt begins.
    Begin,
    FirstRound,
    Call,
    Result,
    Answer,
    Vote,
    /// Where a task is split among the peers, one of them declares its part done or blocked.
    Stop,
    Restart,
    Error,
    /// The winner begins to present.
    Presenting,
    Winner,
    FinalAnswer,
    /// The final answer stands.
    End,
    Timeout,
    /// MassGen starts a subagent by itself.
    Launch,
    /// Such a subagent ends.
    Return,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Fact {
    pub kind: EventKind,
    pub key: RowKey,
    pub time: Option<LocalTime>,
    pub agent: String,
    /// A call's id, or the agent that was chosen.
    pub id: String,
    pub tool_name: String,
    pub action: Action,
    /// Of a call's arguments.
    pub input_hash: u64,
    /// A call's target, a result's error, an answer or a reason.
    pub text: String,
    pub is_error: bool,
    /// The length of a call's arguments, or of a result.
    pub chars: u64,
    pub skills: Vec<String>,
    pub subagents: Vec<SubagentInfo>,
}

#[derive(Default)]
pub struct EventDigester {
    facts: Vec<u8>,
    /// The latest activity of each agent that has done nothing else since the last fact.
    held: Vec<Fact>,
}

impl Sink for EventDigester {
    type Record<'a> = Event<'a>;

    fn accept(&mut self, event: &Event, place: Place, tally: &mut Tally) {
        if event.event_type.is_empty() {
            return tally.note(Damage::UnknownRecord, place.line);
        }
        let (kind, time, agent) = (kind_of(event), event.time(), event.agent.decode());
        if kind == EventKind::Activity
            && let Some(held) = self.held.iter_mut().find(|held| held.agent == agent)
            && held.time.is_some()
            && held.time <= time
        {
            held.time = time;
            return;
        }
        let mut fact = Fact { kind, key: event.key(), time, agent: agent.into_owned(), ..Fact::default() };
        if kind != EventKind::Activity || self.held.len() > 16 {
            self.release();
        }
        add_details(&mut fact, event);
        write_fact(&mut self.facts, &fact);
        if kind == EventKind::Activity {
            self.held.push(fact);
        }
    }
}

impl EventDigester {
    fn release(&mut self) {
        for fact in self.held.drain(..) {
            write_fact(&mut self.facts, &fact);
        }
    }
}

impl LineDigester for EventDigester {
    fn take_facts(&mut self) -> Vec<u8> {
        self.release();
        std::mem::take(&mut self.facts)
    }
}

fn kind_of(event: &Event) -> EventKind {
    match event.event_type.raw() {
        b"system_status" if event.text.raw().starts_with(b"Initializing coordination") => EventKind::Begin,
        b"round_start" if event.round == Some(0) => EventKind::FirstRound,
        b"tool_start" => EventKind::Call,
        b"tool_complete" => EventKind::Result,
        b"answer_submitted" => EventKind::Answer,
        b"vote" => EventKind::Vote,
        b"agent_stopped" => EventKind::Stop,
        b"agent_restart" | b"restart_banner" => EventKind::Restart,
        b"error" => EventKind::Error,
        b"final_presentation_start" => EventKind::Presenting,
        b"winner_selected" => EventKind::Winner,
        b"final_answer" => EventKind::FinalAnswer,
        b"answer_locked" | b"final_presentation_end" => EventKind::End,
        b"orchestrator_timeout" => EventKind::Timeout,
        b"pre_collab_started" => EventKind::Launch,
        b"pre_collab_completed" => EventKind::Return,
        _ => EventKind::Activity,
    }
}

fn add_details(fact: &mut Fact, event: &Event) {
    match fact.kind {
        EventKind::Activity | EventKind::Begin | EventKind::FirstRound => {}
        EventKind::Call => add_call(fact, event),
        EventKind::Result => add_result(fact, event),
        EventKind::Answer | EventKind::FinalAnswer => {
            fact.text = excerpt(&event.text.decode_start(2 * EXCERPT_BYTES).0)
        }
        EventKind::Stop => (fact.text, fact.is_error) = (excerpt(&event.text.decode()), event.is_error),
        EventKind::Launch | EventKind::Return => fact.subagents.push(SubagentInfo::read(&event.data())),
        _ => (fact.id, fact.text) = (event.target.decode().into_owned(), event.text.preview(LINE_BYTES)),
    }
}

fn add_call(fact: &mut Fact, event: &Event) {
    (fact.id, fact.tool_name) = (event.tool_id.decode().into_owned(), event.tool_name.decode().into_owned());
    let args = tools::arguments(event);
    (fact.action, fact.input_hash) = (tools::action(&fact.tool_name, &args), hash(args.source().as_bytes(), 0));
    fact.chars = size_of(args.source().as_bytes(), &[]).chars;
    let is_path = matches!(fact.action, Action::Read | Action::ReadPart | Action::Edit) || args.get("path").is_some();
    fact.text =
        preview(&tools::target(&args), if is_path && fact.action != Action::Command { PATH_BYTES } else { LINE_BYTES });
    fact.skills = tools::skills(fact.action, &args);
    match SubagentTool::of(&fact.tool_name) {
        Some(SubagentTool::Spawn) => fact.subagents.extend(args.items("tasks").map(|task| SubagentInfo::read(&task))),
        Some(SubagentTool::Continue) => fact.subagents.push(SubagentInfo::read(&args)),
        _ => {}
    }
}

fn add_result(fact: &mut Fact, event: &Event) {
    (fact.id, fact.tool_name) = (event.tool_id.decode().into_owned(), event.tool_name.decode().into_owned());
    let result = ToolResult::of(event);
    fact.is_error = result.is_error;
    fact.chars = result.json.get("stdout").map_or(result.text.as_str(), tools::text_of).chars().count() as u64;
    if result.is_error {
        fact.text = preview(&result.error(), LINE_BYTES);
    }
    match SubagentTool::of(&fact.tool_name) {
        Some(SubagentTool::Spawn | SubagentTool::Continue) => fact.subagents = SubagentInfo::read_all(&result.json),
        // The error is the tool's, not the subagent's.
        Some(_) if result.is_error && result.json.get("token_usage").is_none() => {}
        Some(SubagentTool::Cancel) => {
            fact.subagents.push(SubagentInfo { status: Status::Interrupted, ..SubagentInfo::read(&result.json) })
        }
        Some(SubagentTool::Other) => fact.subagents = SubagentInfo::read_all(&result.json),
        None => {}
    }
}
