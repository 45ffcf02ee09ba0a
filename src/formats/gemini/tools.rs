//! What a call asks for, and how it ended.

use super::record::ToolCall;
use crate::assemble::rows::plain;
use crate::assemble::skill_reads::skills_of_command;
use crate::assemble::values::{Steps, argument_parts, task_status};
use crate::assemble::{EXCERPT_BYTES, program_of};
use crate::events::CallEvent;
use crate::model::{Part, Status};
use crate::recording::{Action, Outcome};
use crate::scan::{Node, hash};
use std::cell::OnceCell;

/// Arguments that say what a call is about, best first.
const TARGETS: [&str; 11] = [
    "command",
    "file_path",
    "absolute_path",
    "pattern",
    "dir_path",
    "path",
    "query",
    "prompt",
    "objective",
    "name",
    "title",
];

/// Arguments under which an agent takes its task.
const TASKS: [&str; 6] = ["prompt", "query", "objective", "request", "question", "task"];

/// Enough of a result to judge it by.
const HEAD_BYTES: usize = 640;

/// A call's arguments.
pub struct Input {
    arguments: Node,
    chars: u64,
    todos: OnceCell<Vec<Node>>,
}

impl Input {
    pub fn new(source: &[u8]) -> Self {
        let arguments = Node::from_json(&String::from_utf8_lossy(source)).unwrap_or_default();
        Input { arguments, chars: source.len() as u64, todos: OnceCell::new() }
    }

    pub fn event<'e>(&'e self, id: &'e str, name: &'e str, is_agent_tool: bool) -> CallEvent<'e> {
        let (action, subject) = self.action(name, is_agent_tool);
        let members = self.arguments.members().filter(|(key, _)| *key != "description");
        let hashes = members.map(|(key, value)| hash(value.source().as_bytes(), hash(key.as_bytes(), 0)));
        let command = if action == Action::Command { self.arguments.text("command") } else { "" };
        CallEvent {
            id,
            name,
            target: self.arguments.first_text(&TARGETS),
            action,
            subject,
            server: server(name),
            input_hash: hashes.fold(1, u64::wrapping_add),
            input_chars: self.chars,
            skills_read: skills_of_command(command),
            skills_edited: Vec::new(),
            plan: (name == "write_todos").then(|| self.plan()),
        }
    }

    /// With the program of a command, the type of an agent, or the name of a skill.
    fn action<'e>(&'e self, name: &'e str, is_agent_tool: bool) -> (Action, &'e str) {
        let arguments = &self.arguments;
        let is_part =
            || ["start_line", "end_line", "offset", "limit"].iter().any(|key| !arguments.text(key).is_empty());
        match name {
            "read_file" if is_part() => (Action::ReadPart, ""),
            "read_file" => (Action::Read, ""),
            "write_file" | "replace" | "edit" => (Action::Edit, ""),
            "run_shell_command" => (Action::Command, program_of(arguments.text("command"))),
            "activate_skill" => (Action::Skill, arguments.text("name")),
            "ask_user" => (Action::AskUser, ""),
            "invoke_agent" | "delegate_to_agent" => (Action::Agent, arguments.text("agent_name")),
            _ if is_agent_tool => (Action::Agent, name),
            _ => (Action::Other, ""),
        }
    }

    fn plan(&self) -> Steps<'_> {
        let todos = self.todos.get_or_init(|| self.arguments.items("todos").collect());
        let kept = todos.iter().filter(|todo| todo.text("status") != "cancelled");
        kept.map(|todo| (todo.text("description"), task_status(todo.text("status")).unwrap_or_default())).collect()
    }

    /// The start and the hash of what would be a subagent's task. For `complete_task`, of the result that it is given.
    pub fn task(&self, name: &str) -> (&str, u64) {
        let task = self.arguments.first_text(if name == "complete_task" { &["result"] } else { &TASKS }).trim();
        (task.char_indices().nth(EXCERPT_BYTES).map_or(task, |(at, _)| &task[..at]), task_hash(task))
    }

    pub fn parts(&self) -> Vec<Part> {
        let arguments = &self.arguments;
        match (arguments.get("old_string"), arguments.get("new_string")) {
            (Some(before), Some(after)) => {
                let edit = Part::Edit { before: before.text("").to_owned(), after: after.text("").to_owned() };
                vec![plain(arguments.first_text(&TARGETS)), edit]
            }
            _ => argument_parts(arguments),
        }
    }
}

pub fn task_hash(task: &str) -> u64 {
    hash(task.trim().as_bytes(), 0)
}

/// In some versions each agent is a tool of its own, which only its result shows.
pub fn is_agent_tool(call: &ToolCall) -> bool {
    let result = call.result.first_text();
    !call.agent_name.is_empty()
        || result.raw().starts_with(b"Subagent ") && is_report(&result.decode_start(HEAD_BYTES).0)
}

/// The server of `mcp_<server>_<tool>`, or of the older `<server>__<tool>`.
fn server(name: &str) -> &str {
    let split = name.strip_prefix("mcp_").map_or(name.split_once("__"), |rest| rest.split_once('_'));
    split.map_or("", |(server, _)| server)
}

fn is_report(result: &str) -> bool {
    result.starts_with("Subagent '") && (result.contains("Termination Reason: ") || result.contains("' failed."))
}

pub struct Verdict {
    pub outcome: Outcome,
    /// Its error, or what a subagent reported.
    pub text: String,
    /// For a dispatch whose agent ran.
    pub agent_status: Option<Status>,
}

/// `None` while the call is waiting or running. A failed command and a failed subagent both say `success`.
pub fn verdict(call: &ToolCall) -> Option<Verdict> {
    let output = call.result.first_text().or(call.shown);
    let head = output.decode_start(HEAD_BYTES).0;
    let head = head.trim_start_matches("<untrusted_context>\n");
    let after = |mark| head.split_once(mark).map(|(_, rest)| rest);
    let is_agent = !call.agent_name.is_empty() || !call.agent_id.is_empty() || is_report(head);
    let (outcome, text) = match call.status.raw() {
        b"cancelled" => (Outcome::NotRun, head.to_owned()),
        b"error" if head.starts_with("File size exceeds") => (Outcome::TooLarge, head.to_owned()),
        b"error" if head.contains("denied by policy") => (Outcome::NotRun, head.to_owned()),
        b"error" => (Outcome::Failed, head.to_owned()),
        b"success" if is_agent => {
            let stated = after("Termination Reason: ").and_then(|rest| rest.lines().next());
            let outcome = match (call.agent_state.raw(), stated.map_or(call.end_reason.raw(), str::as_bytes)) {
                (b"cancelled", _) | (_, b"ABORTED") => Outcome::NotRun,
                (b"error", _) => Outcome::Failed,
                (_, b"GOAL") => Outcome::Done,
                (_, b"") if !head.contains("' failed.") => Outcome::Done,
                _ => Outcome::Failed,
            };
            (outcome, after("Result:\n").or(after("Error: ")).unwrap_or(head).to_owned())
        }
        b"success" if !call.result.error.is_empty() => (Outcome::Failed, head.to_owned()),
        b"success" if call.name.raw() == b"run_shell_command" => {
            // The code follows the output, as the log's source spells it.
            let end = String::from_utf8_lossy(output.end(HEAD_BYTES).raw());
            let code = end.rsplit_once("\\nExit Code: ").and_then(|(_, rest)| rest.split('\\').next()?.parse().ok());
            match code.unwrap_or(0_i64) {
                _ if head.starts_with("Command was cancelled by user") => (Outcome::NotRun, head.to_owned()),
                _ if head.starts_with("Command was automatically cancelled") => (Outcome::Failed, head.to_owned()),
                0 => (Outcome::Done, String::new()),
                code => {
                    let printed = after("Output: ").unwrap_or(head).split("\nExit Code: ").next().unwrap_or_default();
                    (Outcome::Failed, format!("Exit code {code}\n{printed}"))
                }
            }
        }
        b"success" => (Outcome::Done, String::new()),
        _ => return None,
    };
    let agent_status = match outcome {
        Outcome::Done => is_agent.then_some(Status::Completed),
        Outcome::NotRun => (is_agent || call.status.raw() == b"cancelled").then_some(Status::Interrupted),
        _ => is_agent.then_some(Status::Failed),
    };
    Some(Verdict { outcome, text, agent_status })
}
