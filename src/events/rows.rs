//! The transcript row of each event.

use super::{Added, Event};
use crate::assemble::rows::{call_row, plain, result_row};
use crate::format::file_name;
use crate::format::rows::RowDraft;
use crate::model::{Part, RowKind, Status};
use crate::recording::Outcome;
use crate::scan::non_empty;

/// `None` for an event that has nothing to show.
pub fn row(event: &Event, mut parts: Vec<Part>) -> Option<RowDraft<'static>> {
    if parts.is_empty() && !event.needs_row() {
        return None;
    }
    let (kind, label) = match *event {
        Event::Detail | Event::Request(_) => return None,
        Event::Call(ref call) => return Some(call_row(call.id, call.name, call.target, parts)),
        Event::Result { call, name, outcome, .. } => {
            // It may have the key of its call.
            return Some(RowDraft { index: 1, ..result_row(call, name, outcome != Outcome::Done, parts) });
        }
        Event::Prompt { label, .. } => (RowKind::Prompt, label),
        Event::Reply { .. } => (RowKind::Text, ""),
        Event::Thought { .. } => (RowKind::Thinking, ""),
        Event::Added { kind: Added::Skill { name, .. }, .. } => (RowKind::Skill, name),
        Event::Added { kind, .. } => (RowKind::Event, label_of(kind)),
        Event::Compaction(_) => (RowKind::Compaction, ""),
        Event::Error { .. } | Event::End { status: Status::Failed, .. } => (RowKind::Error, ""),
        Event::End { status: Status::Interrupted, .. } => (RowKind::Event, "interrupted"),
        Event::End { .. } => (RowKind::Event, ""),
        Event::Note { label } => (RowKind::Event, label),
    };
    if parts.is_empty() {
        parts.push(plain(in_place_of_body(event)));
    }
    Some(RowDraft { kind, label: non_empty(label), is_error: kind == RowKind::Error, parts, ..RowDraft::default() })
}

fn label_of(kind: Added<'_>) -> &str {
    match kind {
        Added::SystemPrompt => "system prompt",
        Added::InstructionFile(path) | Added::AttachedFile(path) => file_name(path),
        Added::Report { sender: "", .. } => "agent",
        Added::Hook("") => "hook",
        Added::JobNotice => "background job",
        Added::Skill { name, .. } | Added::Report { sender: name, .. } | Added::Hook(name) | Added::Reminder(name) => {
            name
        }
    }
}

fn in_place_of_body<'a>(event: &Event<'a>) -> &'a str {
    match *event {
        Event::End { status: Status::Interrupted, .. } => "The turn was interrupted.",
        Event::Error { message: error } | Event::End { error, .. } if !error.is_empty() => error,
        _ => "The log does not hold its text.",
    }
}
