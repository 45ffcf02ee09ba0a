//! Text that the program, and not the user, puts into the context.

use super::record::Body;
use crate::model::Status;
use crate::scan::{Node, Text, Texts};
use memchr::memmem;

/// Enough of a text to tell what it is.
pub const START_BYTES: usize = 512;

/// Tags of what comes with the user's role. A prompt may begin with any other.
const USER_TAGS: [&str; 6] = [
    "environment_context",
    "turn_aborted",
    "user_shell_command",
    "recommended_plugins",
    "codex_internal_context",
    "system_reminder",
];

/// A piece of a message that has the role of the user or the developer.
#[derive(Clone, Copy)]
pub enum Injected<'a> {
    /// Has the user's role and no known tag.
    Untagged,
    /// By its name.
    Skill(&'a str),
    /// An `AGENTS.md`, by its folder.
    Instructions(&'a str),
    /// The report of an agent, by its id if it has one.
    Report(&'a str),
    Hook,
    /// What sets off a turn of `/goal`, by its tag.
    Goal(&'a str),
    /// By its tag.
    Reminder(&'a str),
}

pub fn classify(start: &str, is_user: bool) -> Injected<'_> {
    let tag = start.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next());
    if let Some(rest) = start.strip_prefix("# AGENTS.md instructions") {
        return Injected::Instructions(rest.strip_prefix(" for ").and_then(|rest| rest.lines().next()).unwrap_or(""));
    }
    match tag {
        Some("skill") if start.contains("</name>") => Injected::Skill(between(start, "<name>", "</name>").trim()),
        Some("user_instructions") => Injected::Instructions(""),
        Some("subagent_notification") => Injected::Report(between(start, ":\"", "\"")),
        Some("user_action") => Injected::Report(""),
        Some("hook_prompt") => Injected::Hook,
        Some(tag @ "goal_context") => Injected::Goal(tag),
        Some(tag @ "codex_internal_context") if between(start, "source=\"", "\"") == "goal" => Injected::Goal(tag),
        Some(tag) if !is_user || USER_TAGS.contains(&tag) => Injected::Reminder(tag),
        _ if is_user => Injected::Untagged,
        _ => Injected::Reminder("developer"),
    }
}

/// Empty if `before` is missing, and up to the end if `after` is.
pub fn between<'t>(text: &'t str, before: &str, after: &str) -> &'t str {
    let rest = text.split_once(before).map_or("", |(_, rest)| rest);
    rest.split_once(after).map_or(rest, |(inside, _)| inside)
}

/// From lines such as `- name: description (file: path)`.
pub fn skills_offered<'t>(listing: Text<'t>, texts: &'t Texts) -> Vec<&'t str> {
    // Most instruction files list none, and are not worth decoding.
    if after(listing, "(file: ").is_none() {
        return Vec::new();
    }
    let entries =
        texts.whole(listing).lines().filter_map(|line| line.strip_prefix("- ")).filter(|line| line.contains("(file: "));
    entries.filter_map(|entry| Some(entry.split_once(": ")?.0)).collect()
}

/// What follows a mark, which is looked for as JSON spells it.
fn after<'t>(text: Text<'t>, mark: &str) -> Option<Text<'t>> {
    Some(Text::new(&text.raw()[memmem::find(text.raw(), mark.as_bytes())? + mark.len()..]))
}

/// What the user typed, without the open files and the like that an editor or the app puts before it.
pub fn request(prompt: Text<'_>) -> Text<'_> {
    let marks = ["## My request for Codex:", "\\n## My request:"];
    let typed = marks.iter().find_map(|mark| after(prompt, mark));
    typed.filter(|typed| !typed.is_empty()).unwrap_or(prompt)
}

/// Of a goal.
pub fn objective(context: Text<'_>) -> Text<'_> {
    let rest = after(context, "objective>").unwrap_or_default().raw();
    let ends = ["</objective>", "</untrusted_objective>"].map(|tag| memmem::find(rest, tag.as_bytes()));
    Text::new(&rest[..ends.into_iter().flatten().next().unwrap_or(0)])
}

/// An old guardian names the thread that it checks only in its prompt.
pub fn reviewed_thread(text: Text<'_>) -> Option<&str> {
    const BEFORE: &[u8] = b"Reviewed Codex session id: ";
    let rest = &text.raw()[memmem::rfind(text.raw(), BEFORE)? + BEFORE.len()..];
    str::from_utf8(rest.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'-').next()?).ok()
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
