//! Text that the program, and not the user, puts into the context.

use super::facts::Injected;
use super::record::Body;
use crate::model::Status;
use crate::scan::{Node, Text};

/// Enough of a text to tell what it is.
pub const START_BYTES: usize = 512;

/// Tags of what comes with the user's role. A prompt may begin with any other.
const USER_TAGS: [&str; 7] = [
    "environment_context",
    "turn_aborted",
    "user_shell_command",
    "recommended_plugins",
    "goal_context",
    "codex_internal_context",
    "system_reminder",
];

pub fn classify<'t>(start: &'t str, text: Text, is_user: bool) -> Injected<'t> {
    let tag = start.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next());
    if let Some(rest) = start.strip_prefix("# AGENTS.md instructions") {
        return Injected::Instructions(rest.strip_prefix(" for ").and_then(|rest| rest.lines().next()).unwrap_or(""));
    }
    match tag {
        Some("skill") if start.contains("</name>") => {
            Injected::Skill { name: between(start, "<name>", "</name>").trim(), chars: text.chars() }
        }
        Some("user_instructions") => Injected::Instructions(""),
        Some("subagent_notification") => Injected::Report(between(start, ":\"", "\"")),
        Some("user_action") => Injected::Report(""),
        Some("hook_prompt") => Injected::Hook,
        Some(tag) if !is_user || USER_TAGS.contains(&tag) => Injected::Reminder(tag),
        _ if is_user => Injected::Unknown,
        _ => Injected::Reminder("developer"),
    }
}

/// Empty if `before` is missing, and up to the end if `after` is.
pub fn between<'t>(text: &'t str, before: &str, after: &str) -> &'t str {
    let rest = text.split_once(before).map_or("", |(_, rest)| rest);
    rest.split_once(after).map_or(rest, |(inside, _)| inside)
}

/// From lines such as `- name: description (file: path)`.
pub fn skills_offered(listing: &str) -> Vec<&str> {
    let entries = listing.lines().filter_map(|line| line.strip_prefix("- ")).filter(|line| line.contains("(file: "));
    entries.filter_map(|entry| Some(entry.split_once(": ")?.0)).collect()
}

/// An agent's state as its parent is told it: `"shutdown"`, `{"completed": text}` or `{"errored": text}`.
pub fn agent_end(state: &Node) -> Option<(Status, &str)> {
    let (word, text) = state.members().next().map_or((state.text(""), ""), |(word, text)| (word, text.text("")));
    match word {
        // Old versions also say this, without a text, of an agent that failed.
        "completed" if !text.is_empty() => Some((Status::Completed, text)),
        "errored" => Some((Status::Failed, text)),
        "shutdown" | "interrupted" => Some((Status::Interrupted, "")),
        _ => None,
    }
}

/// A message between agents: its type, such as `NEW_TASK`, and what follows its header.
pub fn mail<'t>(body: &Body, text: &'t str) -> (&'t str, &'t str) {
    match text.strip_prefix("Message Type: ") {
        Some(rest) => (between(rest, "", "\n"), rest.split_once("Payload:\n").map_or("", |(_, payload)| payload)),
        None => (if body.rare("trigger_turn").text("") == "true" { "NEW_TASK" } else { "MESSAGE" }, text),
    }
}
