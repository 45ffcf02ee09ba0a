//! Tells by their content the files that are otherwise known by name.

use super::paths::{self, FileKind};
use super::read::record_types::is_record_type;
use crate::format::{Handout, Recognition};
use crate::scan::Node;

pub fn handout(path: &str, text: &str) -> Handout {
    let keys: &[&str] = match FileKind::of(path) {
        FileKind::Lines if paths::recognise(path, text) == Recognition::ByContent => return Handout::Whole,
        FileKind::Lines => return Handout::by_record(text, is_record),
        FileKind::Meta => &["agentType", "toolUseId", "skillName", "taskKind"],
        FileKind::WorkflowRun => &["workflowName", "workflowProgress"],
        FileKind::Lifecycle => &["agents"],
    };
    Handout::whole_if(Node::from_cut_json(text).is_some_and(|root| keys.iter().any(|key| root.get(key).is_some())))
}

fn is_record(record: &Node) -> bool {
    let (kind, has) = (record.text("type"), |key| record.get(key).is_some());
    let is_of_transcript = is_record_type(kind.as_bytes()) && (has("sessionId") || has("messageId"));
    let is_of_journal = matches!(kind, "launched" | "started" | "result") && has("agentId");
    is_of_transcript || is_of_journal || has("hook_event_name") && has("session_id")
}
