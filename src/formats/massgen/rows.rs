//! Turns events into transcript rows.
//!
//! A peer's transcript has its own events. That of a run or a subagent has the orchestration's events, with every
//! peer's answers, votes and stops.

use super::event::{CallIds, Event};
use super::tools::{self, ToolResult};
use crate::assemble::rows::{call_row, field, markdown, plain, result_row, row};
use crate::format::rows::{Emit, Role, RowDraft};
use crate::model::{Part, RowKind};
use crate::scan::{Node, Place, Sink, Tally};
use rustc_hash::FxHashMap;

/// Picks an agent's events from a file whose clock is `offset` milliseconds ahead of UTC.
/// The empty agent is the orchestration.
pub fn selector(offset: i64, call_suffix: &str, agent: &str) -> String {
    format!("{offset} {call_suffix} {agent}")
}

pub struct Rows {
    by_agent: FxHashMap<String, Transcript>,
    /// Takes every event, where there is no selector.
    everyone: Option<Transcript>,
    emit: Emit,
}

#[derive(Default)]
struct Transcript {
    selector: usize,
    offset: i64,
    calls: CallIds,
    last_kind: Option<RowKind>,
}

impl Rows {
    pub fn new(selectors: &[String], emit: Emit) -> Self {
        let read = |(selector, text): (usize, &String)| {
            let (offset, rest) = text.split_once(' ')?;
            let (suffix, agent) = rest.split_once(' ')?;
            let (offset, calls) = (offset.parse().ok()?, CallIds::with_suffix(suffix.to_owned()));
            Some((agent.to_owned(), Transcript { selector, offset, calls, last_kind: None }))
        };
        let by_agent = selectors.iter().enumerate().filter_map(read).collect();
        Rows { by_agent, everyone: selectors.is_empty().then(Transcript::default), emit }
    }
}

impl Sink for Rows {
    type Record<'a> = Event<'a>;

    fn accept(&mut self, event: &Event, place: Place, _: &mut Tally) {
        let (agent, takes_all) = (event.agent.decode(), self.everyone.is_some());
        let orchestration = (!agent.is_empty() && !takes_all && is_about_run(event)).then_some("");
        for name in [&*agent].into_iter().chain(orchestration) {
            let Some(transcript) = self.everyone.as_mut().or(self.by_agent.get_mut(name)) else { continue };
            let Some(draft) = draft(event, &agent, &mut transcript.calls) else { continue };
            // White space may go on from a row, but makes none.
            let is_continued = takes_all || transcript.last_kind == Some(draft.kind);
            if draft.role == Role::Fragment && !is_continued && event.text.decode().trim().is_empty() {
                continue;
            }
            transcript.last_kind = Some(draft.kind);
            let (selector, timestamp) = (transcript.selector, event.time().and_then(|it| it.to_utc(transcript.offset)));
            (self.emit)(RowDraft { selector, key: event.key(), place, raw: event.raw, timestamp, ..draft });
        }
    }
}

fn is_about_run(event: &Event) -> bool {
    matches!(
        event.event_type.raw(),
        b"answer_submitted"
            | b"vote"
            | b"agent_stopped"
            | b"final_presentation_start"
            | b"winner_selected"
            | b"final_answer"
            | b"orchestrator_timeout"
            | b"restart_banner"
            | b"pre_collab_started"
            | b"pre_collab_completed"
    )
}

fn draft(event: &Event, agent: &str, calls: &mut CallIds) -> Option<RowDraft<'static>> {
    let (text, tool) = (event.text.decode(), event.tool_name.decode());
    let prose = |kind, label: &str| row(kind, label, markdown(&*text));
    let note = |label, text: &str| row(RowKind::Event, label, plain(text));
    Some(match event.event_type.raw() {
        b"text" | b"thinking" if text.is_empty() => return None,
        b"text" => RowDraft { role: Role::Fragment, ..prose(RowKind::Text, "") },
        b"thinking" => RowDraft { role: Role::Fragment, ..prose(RowKind::Thinking, "") },
        b"tool_start" => {
            let args = tools::arguments(event);
            call_row(&calls.start(&event.tool_id.decode()), &tool, &tools::target(&args), fields(&args))
        }
        b"tool_complete" => {
            let result = ToolResult::of(event);
            let parts =
                if result.json.get("stdout").is_some() { fields(&result.json) } else { vec![plain(result.text)] };
            result_row(&calls.latest(&event.tool_id.decode()), &tool, result.is_error, parts)
        }
        b"answer_submitted" => prose(RowKind::Answer, &format!("{agent} answers")),
        b"final_answer" => prose(RowKind::Answer, "final answer"),
        b"vote" => prose(RowKind::Vote, &format!("{agent} votes for {}", event.target.decode())),
        b"agent_stopped" => {
            let label = format!("{agent} is {}", if event.is_error { "blocked" } else { "done" });
            RowDraft { is_error: event.is_error, ..prose(RowKind::Answer, &label) }
        }
        b"final_presentation_start" | b"winner_selected" => note("winner", &format!("{agent} won.")),
        b"round_start" => note("round", "A round began."),
        b"agent_restart" => note("restart", if text.is_empty() { "It was restarted." } else { &text }),
        b"status" | b"system_status" => note("status", &text),
        b"error" | b"orchestrator_timeout" => prose(RowKind::Error, ""),
        // Each of these repeats another event, or has nothing to show.
        b"final_presentation_chunk" | b"presentation_start" | b"timeline_entry" | b"stream_chunk" => return None,
        b"final_presentation_end" | b"answer_locked" | b"" => return None,
        _ => {
            let label = Some(event.event_type.decode().replace('_', " "));
            RowDraft { label, parts: fields(&event.data()), ..RowDraft::default() }
        }
    })
}

/// One part for each member that has a value.
fn fields(node: &Node) -> Vec<Part> {
    let members = node.each("").filter(|(_, value)| !tools::text_of(value).is_empty());
    let own = Some(node.text("")).filter(|text| !text.is_empty());
    members.map(|(key, value)| field(key, tools::text_of(&value))).chain(own.map(plain)).collect()
}
