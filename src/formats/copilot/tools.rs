//! Calls and results.

use super::read::{Detail, Events};
use super::record::Record;
use crate::assemble::rows::{field, plain};
use crate::assemble::skill_reads::skills_of_command;
use crate::assemble::values::Steps;
use crate::assemble::{EXCERPT_BYTES, arguments, program_of};
use crate::events::{Added, CallEvent, Event, Stamp};
use crate::model::TaskStatus;
use crate::recording::{Action, Outcome, Size};
use crate::scan::{Cursor, Json, Text, hash, preview};

/// A call is logged with the message that asks for it, and again when it runs.
pub fn call<'w>(source: &'w [u8], detail: Option<Detail>, stamp: Stamp, events: &mut Events<'w>) {
    let [id, name, tool, server] =
        Cursor::new(source).words(["toolCallId", "name", "toolName", "mcpServerName"]).map(|it| events.name(it));
    let name = if name.is_empty() { tool } else { name };
    let input = Cursor::new(source).member(b"arguments", Json::raw);
    let names =
        ["command", "pattern", "path", "skill", "url", "query", "description", "agent_type", "agent_id", "todos"];
    let [command, pattern, path, skill, url, query, description, agent_type, agent_id, todos] =
        Cursor::new(input).words(names);
    let is_range = || Cursor::new(input).member(b"view_range", Json::raw).starts_with(b"[");
    let mut target = events.texts.whole(command.or(pattern).or(path).or(skill).or(url).or(query).or(description));
    // `apply_patch` takes one text, and no object.
    let patch = events.texts.whole(Cursor::new(input).text());
    let (action, subject) = match name {
        "view" if is_range() => (Action::ReadPart, ""),
        "view" => (Action::Read, ""),
        "create" | "edit" => (Action::Edit, ""),
        "apply_patch" => {
            target =
                patch.lines().find_map(|line| line.strip_prefix("*** ")?.split_once(" File: ")).map_or("", |it| it.1);
            (Action::Edit, "")
        }
        "bash" | "powershell" => (Action::Command, program_of(target)),
        "task" | "read_agent" => (Action::Agent, events.name(agent_type)),
        "skill" if !skill.is_empty() => (Action::Skill, events.name(skill)),
        "ask_user" | "exit_plan_mode" => (Action::AskUser, ""),
        _ if name.starts_with("tool_search") => (Action::LoadTools, ""),
        _ => (Action::Other, ""),
    };
    let call = CallEvent {
        id,
        name,
        target,
        action,
        subject,
        server,
        input_hash: arguments::input_hash(input, action).wrapping_add(hash(patch.as_bytes(), 0)),
        input_chars: arguments::size_of(input, &[]).chars,
        skills_read: if action == Action::Command { skills_of_command(target) } else { Vec::new() },
        plan: (name == "update_todo").then(|| checklist(events.texts.whole(todos))),
        ..CallEvent::default()
    };
    let detail =
        detail.unwrap_or(if agent_id.is_empty() { Detail::None } else { Detail::About(events.name(agent_id)) });
    let body = || if patch.is_empty() { arguments::parts(input, ["old_str", "new_str"]) } else { vec![plain(patch)] };
    events.add_with(of_call(stamp, id), Event::Call(Box::new(call)), detail, body);
}

fn of_call<'a>(stamp: Stamp<'a>, id: &str) -> Stamp<'a> {
    Stamp { agent: stamp.agent, ..Stamp::of_call(stamp.time, id) }
}

/// The items of a Markdown list with boxes.
fn checklist(text: &str) -> Steps<'_> {
    let items = text.lines().filter_map(|line| line.trim().strip_prefix("- [")?.split_once("] "));
    items.map(|(mark, step)| (step, if mark == " " { TaskStatus::Pending } else { TaskStatus::Completed })).collect()
}

pub fn result<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let [id, success, is_users] = record.words(["toolCallId", "success", "isUserRequested"]);
    let [message, code] = Cursor::new(record.member("error")).words(["message", "code"]);
    // `detailedContent` is only for the terminal.
    let text = Cursor::new(record.member("result")).member(b"content", Json::text).or(message);
    let (size, body) = (Size::text(text.chars()), || vec![plain(text.decode())]);
    if is_users.raw() == b"true" {
        return events.add(stamp, Event::Added { kind: Added::Reminder("shell_command"), size }, body);
    }
    let exit_code = Cursor::new(record.member("shellExecution")).member(b"exitCode", Json::word).or(exit_code_in(text));
    let (outcome, error) = match (success.raw(), exit_code.raw()) {
        (b"false", _) if matches!(code.raw(), b"denied" | b"rejected" | b"cancelled") => {
            (Outcome::NotRun, events.start(text).into())
        }
        (b"false", _) if text.raw().starts_with(b"File too large") => (Outcome::TooLarge, events.start(text).into()),
        (b"false", _) => (Outcome::Failed, events.start(text).into()),
        (_, b"" | b"0") => (Outcome::Done, String::new()),
        _ => (
            Outcome::Failed,
            format!("Exit code {}\n{}", exit_code.decode(), preview(events.start(text), EXCERPT_BYTES)),
        ),
    };
    let call = events.name(id);
    events.add(of_call(stamp, call), Event::Result { call, name: "", outcome, error: &error, size }, body);
}

/// Early versions give it only at the end of the output: `<exited with exit code 2>`.
fn exit_code_in(text: Text<'_>) -> Text<'_> {
    const LABEL: &[u8] = b" with exit code ";
    let end = text.end(32).raw().strip_suffix(b">").unwrap_or_default();
    memchr::memmem::rfind(end, LABEL).map(|at| Text::new(&end[at + LABEL.len()..])).unwrap_or_default()
}

/// What the user ran with `!` is no call of the agent's. Its output follows in a result.
pub fn users_command(record: &Record, stamp: Stamp, events: &mut Events) {
    let command = Cursor::new(record.member("arguments")).member(b"command", Json::text);
    events.add(stamp, Event::Note { label: "shell command" }, || vec![field("command", command.decode())]);
}
