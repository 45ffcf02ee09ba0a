//! Turns events into transcript rows.
//!
//! A peer's transcript has its own events. That of a run or a subagent has the orchestration's events, with every
//! peer's answers and votes.

use super::event::{CallIds, Event};
use super::tools::{self, ToolResult};
use crate::scan::Node;
use crate::format::Emit;
use crate::model::{Part, RowKind};
use crate::scan::{Json, Likeness, Place, Sink, Tally};
use crate::transcript::{Role, RowDraft};

/// Picks an agent's events from a file whose clock is `offset` milliseconds ahead of UTC.
/// The empty agent is the orchestration.
pub fn selector(offset: i64, call_suffix: &str, agent: &str) -> String {
    format!("{offset} {call_suffix} {agent}")
}

pub struct RowMaker {
    /// `None` takes every event.
    agent: Option<String>,
    offset: i64,
    calls: CallIds,
    last_kind: Option<RowKind>,
    emit: Emit,
}

impl RowMaker {
    pub fn new(selector: &str, emit: Emit) -> Self {
        let mut words = selector.splitn(3, ' ');
        let offset = words.next().and_then(|offset| offset.parse().ok()).unwrap_or_default();
        let mut calls = CallIds::default();
        calls.suffix = words.next().unwrap_or_default().to_owned();
        RowMaker { agent: words.next().map(str::to_owned), offset, calls, last_kind: None, emit }
    }

    fn is_selected(&self, event: &Event, agent: &str) -> bool {
        let is_about_run = matches!(
            event.event_type.raw(),
            b"answer_submitted"
                | b"vote"
                | b"final_presentation_start"
                | b"winner_selected"
                | b"final_answer"
                | b"orchestrator_timeout"
                | b"restart_banner"
                | b"pre_collab_started"
                | b"pre_collab_completed"
        );
        self.agent.as_deref().is_none_or(|wanted| wanted == agent || wanted.is_empty() && is_about_run)
    }

    fn draft<'a>(&mut self, event: &Event, agent: &str) -> Option<RowDraft<'a>> {
        let text = event.text.decode();
        let prose = |kind, label: Option<String>, text: &str| RowDraft {
            kind,
            label,
            parts: vec![Part::Markdown { text: text.to_owned() }],
            ..RowDraft::default()
        };
        let note = |label: &str, text: &str| prose(RowKind::Event, Some(label.to_owned()), text);
        Some(match event.event_type.raw() {
            name @ (b"text" | b"thinking") => {
                let kind = if name == b"text" { RowKind::Text } else { RowKind::Thinking };
                // White space may go on from a row, but makes none.
                let is_continued = self.last_kind == Some(kind) || self.agent.is_none();
                if text.is_empty() || text.trim().is_empty() && !is_continued {
                    return None;
                }
                RowDraft { role: Role::Fragment, ..prose(kind, None, &text) }
            }
            b"tool_start" => RowDraft {
                target: Some(tools::target(&tools::arguments(event))),
                tool_use_id: Some(self.calls.start(&event.tool_id.decode())),
                ..tool_row(event, fields(&tools::arguments(event)))
            },
            b"tool_complete" => {
                let result = ToolResult::of(event);
                let is_command = result.json.get("stdout").is_some();
                let parts = if is_command { fields(&result.json) } else { vec![plain(None, &result.text)] };
                let tool_use_id = Some(self.calls.latest(&event.tool_id.decode()));
                RowDraft { role: Role::Result, tool_use_id, is_error: result.is_error, ..tool_row(event, parts) }
            }
            b"answer_submitted" => prose(RowKind::Answer, Some(format!("{agent} answers")), &text),
            b"final_answer" => prose(RowKind::Answer, Some("final answer".to_owned()), &text),
            b"vote" => prose(RowKind::Vote, Some(format!("{agent} votes for {}", event.target.decode())), &text),
            b"final_presentation_start" | b"winner_selected" => note("winner", &format!("`{agent}` won.")),
            b"round_start" => note("round", "A round began."),
            b"agent_restart" => note("restart", if text.is_empty() { "It was restarted." } else { &text }),
            b"status" | b"system_status" => note("status", &text),
            b"error" | b"orchestrator_timeout" => RowDraft { is_error: true, ..prose(RowKind::Error, None, &text) },
            // Each of these repeats another event, or has nothing to show.
            b"final_presentation_chunk" | b"presentation_start" | b"timeline_entry" | b"stream_chunk" => return None,
            b"final_presentation_end" | b"answer_locked" | b"" => return None,
            _ => {
                let label = Some(event.event_type.decode().replace('_', " "));
                RowDraft { label, parts: fields(&event.data()), ..RowDraft::default() }
            }
        })
    }
}

impl Sink for RowMaker {
    type Record<'a> = Event<'a>;

    fn decode<'a>(json: &mut impl Json<'a>) -> Event<'a> {
        Event::decode(json)
    }

    fn likeness(event: &Event) -> Likeness {
        event.likeness()
    }

    fn accept(&mut self, event: &Event, place: Place, _: &mut Tally) {
        let agent = event.agent.decode();
        if self.is_selected(event, &agent)
            && let Some(draft) = self.draft(event, &agent)
        {
            self.last_kind = Some(draft.kind);
            let timestamp = event.time().and_then(|time| time.to_utc(self.offset));
            (self.emit)(RowDraft { key: event.key(), place, raw: event.raw, timestamp, ..draft });
        }
    }
}

fn tool_row<'a>(event: &Event, parts: Vec<Part>) -> RowDraft<'a> {
    RowDraft { kind: RowKind::Tool, label: Some(event.tool_name.decode().into_owned()), parts, ..RowDraft::default() }
}

fn plain(label: Option<&str>, text: &str) -> Part {
    Part::Plain { label: label.map(str::to_owned), text: text.to_owned() }
}

/// One part for each member that has a value.
fn fields(node: &Node) -> Vec<Part> {
    let members = node.each("").map(|(key, value)| plain(Some(&key), tools::text_of(&value)));
    let parts = members.chain([plain(None, node.text(""))]);
    parts.filter(|part| !matches!(part, Part::Plain { text, .. } if text.is_empty())).collect()
}
