//! What a call asks for.

use super::detail::{Command, Job, Poll};
use super::record::Body;
use super::results::number_after;
use crate::assemble::program_of;
use crate::assemble::rows::plain;
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::assemble::values::{argument_parts, task_status};
use crate::events::CallEvent;
use crate::model::{Part, TaskStatus};
use crate::recording::Action;
use crate::scan::{Cursor, Json, Node, Text, hash};
use std::borrow::Cow;
use std::cell::OnceCell;

/// Arguments that say what a call is about, best first.
const TARGETS: [&str; 11] =
    ["path", "file_path", "query", "url", "pattern", "task_name", "package", "target", "message", "chars", "id"];

/// A call's input, taken apart.
#[derive(Default)]
pub struct Invocation<'a> {
    pub name: Cow<'a, str>,
    /// JSON, but for a script and a patch.
    source: Cow<'a, str>,
    is_json: bool,
    arguments: OnceCell<Node>,
    /// Of the folder that a command runs in.
    folder_hash: u64,
    pub commands: Vec<String>,
    pub poll: Option<Poll>,
    patched_files: Vec<String>,
    plan: Option<Vec<(String, TaskStatus)>>,
    /// The tool that a script is about, if it runs no command and changes no file.
    inner_tool: String,
}

impl<'a> Invocation<'a> {
    pub fn of(kind: &'a [u8], body: &Body<'a>) -> Self {
        let source = match body.input {
            [b'"', inside @ .., b'"'] => Text::new(inside).decode(),
            object => String::from_utf8_lossy(object),
        };
        let name = match (body.namespace.decode(), body.name.decode()) {
            (_, name) if name.is_empty() => String::from_utf8_lossy(kind.strip_suffix(b"_call").unwrap_or(kind)),
            (server, name) if server.starts_with("mcp__") => format!("{}__{name}", server.trim_end_matches('_')).into(),
            (namespace, name) if namespace == "skills" => format!("skills.{name}").into(),
            (_, name) => name,
        };
        let mut call = Invocation { name, source, is_json: kind != b"custom_tool_call", ..Invocation::default() };
        match &*call.name {
            "exec" => call.read_script(),
            "exec_command" | "shell_command" | "shell" | "local_shell" | "container.exec" => call.read_command(),
            "write_stdin" => {
                call.poll = call.poll(Job::Process, "session_id", call.arguments().text("chars").contains('\u{3}'));
            }
            "wait" => call.poll = call.poll(Job::Script, "cell_id", call.arguments().text("terminate") == "true"),
            "apply_patch" => {
                call.patched_files =
                    patched_files(call.arguments().get("input").map_or(&call.source, |it| it.text("")));
            }
            "update_plan" => {
                let step = |it: Node| (it.text("step").to_owned(), task_status(it.text("status")).unwrap_or_default());
                call.plan = Some(call.arguments().items("plan").map(step).collect());
            }
            _ => {}
        }
        call
    }

    /// Empty for a script and a patch.
    pub fn arguments(&self) -> &Node {
        self.arguments.get_or_init(|| self.is_json.then(|| Node::from_json(&self.source)).flatten().unwrap_or_default())
    }

    fn poll(&self, job: fn(u64) -> Job, id: &str, is_stop: bool) -> Option<Poll> {
        Some(Poll { job: job(self.arguments().text(id).parse().ok()?), is_stop })
    }

    /// Most calls are commands, and most of those one line of JSON with a string, which needs no tree.
    fn read_command(&mut self) {
        let mut json = Cursor::new(self.source.as_bytes());
        let [cmd, command, folder] = json.words(["cmd", "command", "workdir"]);
        let (command, folder) = if json.finish().is_ok() && !cmd.or(command).is_empty() {
            (Some(cmd.or(command).decode().into_owned()), folder.decode())
        } else {
            let arguments = self.arguments();
            (arguments.get("cmd").or(arguments.get("command")).map(command_text), arguments.text("workdir").into())
        };
        self.folder_hash = hash(folder.as_bytes(), 0);
        self.patched_files = command.as_deref().map(patched_files).unwrap_or_default();
        self.commands.extend(command);
    }

    /// Newer models call every tool from JavaScript. Only what it spells out can be known.
    fn read_script(&mut self) {
        let script = &*self.source;
        let tools: Vec<_> = script.match_indices("tools.").filter_map(|(at, _)| called_tool(&script[at..])).collect();
        if tools.iter().any(|tool| is_shell(tool)) {
            self.commands = ["cmd", "command"].iter().flat_map(|key| string_properties(script, key)).collect();
        } else if tools.contains(&"write_stdin") {
            let process = number_after(script, "session_id:").or_else(|| number_after(script, "\"session_id\":"));
            let is_stop = script.contains("\\u0003") || script.contains("\\x03");
            self.poll = process.map(|id| Poll { job: Job::Process(id), is_stop });
        }
        if script.contains("*** Begin Patch") {
            self.patched_files = patched_files(&script.replace("\\n", "\n"));
        }
        if let Some((_, call)) =
            tools.contains(&"update_plan").then(|| script.rsplit_once("tools.update_plan")).flatten()
        {
            let statuses = string_properties(call, "status").map(|status| task_status(&status).unwrap_or_default());
            self.plan =
                Some(string_properties(call, "step").zip(statuses).collect()).filter(|it: &Vec<_>| !it.is_empty());
        }
        // A plan gives back nothing, so any other tool beside it is what the result is from.
        if self.commands.is_empty() && self.patched_files.is_empty() {
            let tool = tools.iter().find(|tool| **tool != "update_plan").or(tools.first());
            self.inner_tool = tool.copied().unwrap_or_default().to_owned();
        }
    }

    pub fn target(&self) -> Cow<'_, str> {
        match (self.patched_files.first(), self.commands.as_slice()) {
            (Some(only), _) | (None, [only]) => only.into(),
            (None, []) if self.name == "exec" => (&*self.source).into(),
            (None, []) => self.arguments().first_text(&TARGETS).into(),
            (None, commands) => commands.join("; ").into(),
        }
    }

    pub fn event<'e>(&'e self, id: &'e str, target: &'e str, input_chars: u64) -> CallEvent<'e> {
        let (action, subject) = self.action();
        // A command is the same call however long it may wait and whatever reason is given for it.
        let input = self.commands.first().filter(|_| self.name != "exec").map_or(&*self.source, String::as_str);
        let server = self.inner_tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
        CallEvent {
            id,
            name: &self.name,
            target,
            action,
            subject,
            server: server.map_or("", |(server, _)| server),
            input_hash: hash(input.as_bytes(), self.folder_hash),
            input_chars,
            // Each command of a script fails or succeeds alone, so linking reports the skills that it prints.
            skills_read: Vec::new(),
            skills_edited: self.patched_files.iter().filter_map(|path| skill_of_path(path)).collect(),
            plan: self.plan.as_ref().map(|plan| plan.iter().map(|(step, status)| (step.as_str(), *status)).collect()),
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let parts = argument_parts(self.arguments());
        if parts.is_empty() { vec![plain(&*self.source)] } else { parts }
    }

    /// With the program of a command, the type of an agent, the name of a skill, or the tool inside a script.
    fn action(&self) -> (Action, &str) {
        match (&*self.name, self.commands.first()) {
            _ if !self.patched_files.is_empty() => (Action::Edit, ""),
            (_, Some(command)) => (Action::Command, program_of(command)),
            // The script works its commands out.
            _ if is_shell(&self.inner_tool) => (Action::Command, ""),
            ("spawn_agent", _) => (Action::Agent, self.arguments().text("agent_type")),
            ("wait_agent", _) => (Action::Agent, ""),
            ("wait", _) if self.arguments().get("ids").is_some() => (Action::Agent, ""),
            ("skills.read", _) => (self.skill().map_or(Action::Other, |_| Action::Skill), self.skill().unwrap_or("")),
            ("tool_search", _) => (Action::LoadTools, ""),
            ("request_user_input", _) => (Action::AskUser, ""),
            _ => (Action::Other, &self.inner_tool),
        }
    }

    /// A package's other resources are no load of it.
    fn skill(&self) -> Option<&str> {
        let resource = self.arguments().text("resource");
        let name = self.arguments().text("package").trim_end_matches('/').rsplit('/').next();
        name.filter(|name| !name.is_empty() && (resource.is_empty() || resource.ends_with("SKILL.md")))
    }
}

pub fn command(text: &str) -> Command<'_> {
    let may_read_skill = text.contains("SKILL.md") || text.contains("openskills");
    Command {
        hash: hash(text.as_bytes(), 0),
        skills: if may_read_skill { skills_of_command(text) } else { Vec::new() },
    }
}

/// Of the tools that a script can call.
fn is_shell(tool: &str) -> bool {
    matches!(tool, "exec_command" | "shell_command")
}

/// The name in `tools.name(`.
fn called_tool(call: &str) -> Option<&str> {
    let rest = call.strip_prefix("tools.")?;
    let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    // The commonest are also passed around uncalled. Any other word must be called, or it may be a file's name.
    (after.starts_with('(') || is_shell(name)).then_some(name)
}

/// A string, or a list such as `["bash", "-lc", "ls"]`.
pub fn command_text(command: &Node) -> String {
    let words: Vec<_> = command.items("").map(|word| word.text("").to_owned()).collect();
    match words.as_slice() {
        [] => command.text("").to_owned(),
        [_, .., flag, script] if matches!(flag.as_str(), "-lc" | "-c" | "-Command" | "/c") => script.clone(),
        _ => words.join(" "),
    }
}

fn patched_files(patch: &str) -> Vec<String> {
    if !patch.contains("*** ") {
        return Vec::new();
    }
    let headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
    headers.map(|(_, path)| path.trim().to_owned()).collect()
}

/// The values of `key: "…"` in JavaScript, in any of its quotes.
fn string_properties<'s>(script: &'s str, key: &'s str) -> impl Iterator<Item = String> + 's {
    script.match_indices(key).filter_map(move |(at, _)| {
        let is_key = script[..at].trim_end_matches(['"', '\'']).trim_end().ends_with(['{', ',']);
        let value = script[at + key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?.trim_start();
        let quote = value.chars().next().filter(|quote| is_key && matches!(quote, '"' | '\'' | '`'))?;
        let (mut text, mut rest) = (String::new(), value[1..].chars());
        loop {
            text.push(match rest.next()? {
                character if character == quote => return Some(text),
                '\\' => match rest.next()? {
                    'n' => '\n',
                    't' => '\t',
                    escaped => escaped,
                },
                character => character,
            });
        }
    })
}
