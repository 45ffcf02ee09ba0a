//! Calls and results, and the subagents that extensions put in them.

use super::entry::{Block, Entry};
use super::read::{self, Detail, Events, Place};
use crate::assemble::rows::{field, plain};
use crate::assemble::skill_reads::skills_of_command;
use crate::assemble::{EXCERPT_BYTES, arguments, program_of};
use crate::events::{CallEvent, Event, Purpose};
use crate::model::Status;
use crate::recording::{Action, Outcome};
use crate::scan::{Cursor, Json, Text, hash, preview};
use serde::{Deserialize, Serialize};

/// Subagents inside subagents are read this deep, which keeps the stack small.
const MAX_DEPTH: usize = 8;

/// How the results of calls begin or end that the user stopped, or an extension did not allow.
const NOT_RUN: [&str; 5] =
    ["Command aborted", "Operation aborted", "Skipped due to queued", "Tool execution was blocked", "Blocked by user"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Child<'a> {
    /// The call's id and the child's place in it, as in `toolu_01:0`.
    pub id: &'a str,
    pub call: &'a str,
    /// Empty for the file's own agent.
    pub caller: &'a str,
    pub agent_type: &'a str,
    pub task: &'a str,
    /// Only a result tells the rest.
    pub is_result: bool,
    pub status: Option<Status>,
    pub error: &'a str,
    /// The path of its own session, if it has one.
    pub file: &'a str,
}

pub fn call<'w>(block: &Block<'w>, place: Place, events: &mut Events<'w>) {
    let words = [
        "command",
        "path",
        "pattern",
        "query",
        "url",
        "task",
        "description",
        "offset",
        "limit",
        "agent",
        "subagent_type",
    ];
    let [command, path, pattern, query, url, task, description, offset, limit, agent, agent_type] =
        Cursor::new(block.arguments).words(words);
    let (id, name) = (events.name(block.id), events.name(block.name));
    let asked = if name == "subagent" { asked_for(block.arguments) } else { Vec::new() };
    let target = events.texts.whole(command.or(pattern).or(path).or(query).or(url).or(task).or(description));
    let (action, subject) = match name {
        "read" if offset.or(limit).is_empty() => (Action::Read, ""),
        "read" => (Action::ReadPart, ""),
        "edit" | "write" => (Action::Edit, ""),
        "bash" | "powershell" => (Action::Command, program_of(target)),
        "subagent" | "Agent" => {
            let is_one_type = asked.iter().all(|(other, _)| *other == asked[0].0);
            let only = asked.first().filter(|_| is_one_type).map(|(only, _)| *only).unwrap_or_default();
            (Action::Agent, events.name(agent.or(agent_type).or(only)))
        }
        "tool_search" => (Action::LoadTools, ""),
        "question" | "questionnaire" | "ask_user" => (Action::AskUser, ""),
        _ => (Action::Other, ""),
    };
    let call = CallEvent {
        id,
        name,
        target,
        action,
        subject,
        input_hash: arguments::input_hash(block.arguments, action),
        input_chars: arguments::size_of(block.arguments, &[]).chars,
        skills_read: if action == Action::Command { skills_of_command(target) } else { Vec::new() },
        ..CallEvent::default()
    };
    let body = || arguments::parts(block.arguments, ["oldText", "newText"]);
    events.add(place.of_call(id), Event::Call(Box::new(call)), body);
    for (index, (agent_type, task)) in asked.into_iter().enumerate() {
        let (agent_type, task) = (events.name(agent_type), events.start(task));
        let child =
            Child { id: &format!("{id}:{index}"), call: id, caller: place.agent, agent_type, task, ..Child::default() };
        events.add_detail(place.time, Detail::Child(Box::new(child)));
    }
}

/// The type and the task of each subagent that a call starts at once. A chain starts only its first.
fn asked_for(arguments: &[u8]) -> Vec<(Text<'_>, Text<'_>)> {
    let mut asked = vec![Cursor::new(arguments).words(["agent", "task"])];
    Cursor::new(arguments).member(b"tasks", |tasks| tasks.array(|task| asked.push(task.words(["agent", "task"]))));
    let mut chain = Vec::new();
    Cursor::new(arguments).member(b"chain", |steps| steps.array(|step| chain.push(step.words(["agent", "task"]))));
    let all = asked.into_iter().chain(chain.into_iter().take(1));
    all.filter(|[agent, task]| !agent.is_empty() && !task.is_empty()).map(|[agent, task]| (agent, task)).collect()
}

pub fn result<'w>(message: &Entry<'w>, place: Place, events: &mut Events<'w>) {
    let (call, name) = (events.name(message.call_id), events.name(message.tool_name));
    let mut children = Vec::new();
    if message.details.starts_with(b"{") && place.depth < MAX_DEPTH {
        Cursor::new(message.details).member(b"results", |results| results.array(|item| children.push(item.raw())));
        children.retain(|item| Cursor::new(item).words(["agent", "task"]).iter().all(|it| !it.is_empty()));
    }
    for (index, item) in children.iter().enumerate() {
        child(item, &format!("{call}:{index}"), call, place, events);
    }
    // With children, it is the sum of theirs.
    if children.is_empty() {
        read::paid(message, Purpose::Total, place, events);
    }

    let text = if message.is_error { events.texts.whole(message.first_text()).trim() } else { "" };
    let outcome = match message.is_error {
        false => Outcome::Done,
        true if NOT_RUN.iter().any(|it| text.starts_with(it) || text.ends_with(it)) => Outcome::NotRun,
        true => Outcome::Failed,
    };
    // A command's exit code comes after all its output.
    let error = match text.rsplit_once("Command exited with code ") {
        Some((output, code)) => format!("Exit code {code}\n{}", preview(output, EXCERPT_BYTES)),
        None => text.to_owned(),
    };
    let body = || {
        let mut parts = read::parts(message, plain);
        if message.nested_calls.starts_with(b"{") {
            parts.push(field("calls", String::from_utf8_lossy(message.nested_calls)));
        }
        parts
    };
    events.add(place.of_call(call), Event::Result { call, name, outcome, error: &error, size: message.size() }, body);
}

/// One item of a result's `details.results`.
fn child<'w>(item: &'w [u8], id: &str, call: &str, caller: Place, events: &mut Events<'w>) {
    let words =
        ["agent", "agentSource", "task", "status", "errorMessage", "error", "sessionFile", "exitCode", "interrupted"];
    let [agent_type, source, task, status, message, error, file, exit_code, is_interrupted] =
        Cursor::new(item).words(words);
    if source.raw() == b"unknown" {
        return;
    }
    // The exit code is 0 even after an error of the API, so without a status the child's last message decides.
    let status = match status.raw() {
        b"completed" => Some(Status::Completed),
        b"failed" => Some(Status::Failed),
        b"aborted" => Some(Status::Interrupted),
        _ if is_interrupted.raw() == b"true" => Some(Status::Interrupted),
        _ if exit_code.count() > Some(0) => Some(Status::Failed),
        _ => None,
    };
    let child = Child {
        id,
        call,
        caller: caller.agent,
        agent_type: events.name(agent_type),
        task: events.start(task),
        is_result: true,
        status,
        error: &preview(&read::reason(events.texts.whole(message.or(error))), EXCERPT_BYTES),
        file: events.name(file),
    };
    events.add_detail(caller.time, Detail::Child(Box::new(child)));

    let place = Place { agent: id, key: hash(id.as_bytes(), caller.key), time: caller.time, depth: caller.depth + 1 };
    let mut messages = Vec::new();
    Cursor::new(item).member(b"messages", |list| list.array(|message| messages.push(message.raw())));
    let outer_source = events.source;
    for (number, source) in messages.iter().enumerate() {
        let message = read::nested(source);
        events.source = source;
        read::message(&message, Place { key: place.stamp(number).row.0, time: message.time(), ..place }, events);
    }
    events.source = outer_source;
    if messages.is_empty() {
        read::paid(&read::nested(item), Purpose::Total, place, events);
    }
}
