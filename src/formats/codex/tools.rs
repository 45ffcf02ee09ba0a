//! What a call asks for, and whether its result is a failure.

use super::injected::between;
use super::record::{Body, Record};
use crate::assemble::program_of;
use crate::assemble::values::task_status;
use crate::model::TaskStatus;
use crate::recording::{Action, Outcome};
use crate::scan::{Node, Text};

/// How a result begins when the tool itself failed. Nothing else marks it.
const FAILURES: [&str; 14] = [
    "apply_patch verification failed",
    "exec_command failed",
    "write_stdin failed",
    "execution error",
    "failed to parse function arguments",
    "failed in sandbox",
    "unsupported call",
    "unsupported custom tool call",
    "unknown agent_type",
    "collab spawn failed",
    "collab tool failed",
    "tool call error",
    "unable to locate image",
    "Script failed",
];

/// The same for a call that the user or a guardian stopped.
const REFUSALS: [&str; 4] = ["aborted", "exec command rejected", "patch rejected", "user rejected MCP tool call"];

/// Arguments that say what a call is about, best first.
const TARGETS: [&str; 11] =
    ["path", "file_path", "query", "url", "pattern", "task_name", "package", "target", "message", "chars", "id"];

/// A call's input, taken apart.
#[derive(Default)]
pub struct Invocation {
    pub name: String,
    /// Empty for a script and a patch, which are only `source`.
    pub arguments: Node,
    pub source: String,
    pub commands: Vec<String>,
    pub patched_files: Vec<String>,
    pub plan: Option<Vec<(String, TaskStatus)>>,
}

impl Invocation {
    pub fn of(kind: &[u8], body: &Body) -> Self {
        let source = match body.input {
            [b'"', inside @ .., b'"'] => Text::new(inside).decode(),
            object => String::from_utf8_lossy(object),
        };
        let own_name = String::from_utf8_lossy(kind.strip_suffix(b"_call").unwrap_or(kind));
        let name = match (body.namespace.decode(), body.name.decode()) {
            (_, name) if name.is_empty() => own_name.into_owned(),
            (server, name) if server.starts_with("mcp__") => format!("{}__{name}", server.trim_end_matches('_')),
            (namespace, name) if namespace == "skills" => format!("skills.{name}"),
            (_, name) => name.into_owned(),
        };
        let arguments = if kind == b"custom_tool_call" { None } else { Node::from_json(&source) }.unwrap_or_default();
        let mut call = Invocation { name, arguments, source: source.into_owned(), ..Invocation::default() };
        match call.name.as_str() {
            "exec" => call.read_script(),
            "exec_command" | "shell_command" | "shell" | "local_shell" | "container.exec" => {
                let command = call.arguments.get("cmd").or(call.arguments.get("command")).map(command_text);
                call.patched_files = command.as_deref().map(patched_files).unwrap_or_default();
                call.commands.extend(command);
            }
            "apply_patch" => {
                call.patched_files = patched_files(call.arguments.get("input").map_or(&call.source, |it| it.text("")));
            }
            "update_plan" => {
                let steps = call.arguments.items("plan");
                call.plan = Some(
                    steps
                        .map(|it| (it.text("step").to_owned(), task_status(it.text("status")).unwrap_or_default()))
                        .collect(),
                );
            }
            _ => {}
        }
        call
    }

    /// Newer models call every tool from JavaScript. Only what it spells out can be known.
    fn read_script(&mut self) {
        let script = &self.source;
        if script.contains("tools.exec_command") || script.contains("tools.shell_command") {
            self.commands = ["cmd", "command"].iter().flat_map(|key| string_properties(script, key)).collect();
        }
        if script.contains("*** Begin Patch") {
            self.patched_files = patched_files(&script.replace("\\n", "\n"));
        }
        if let Some((_, call)) = script.rsplit_once("tools.update_plan") {
            let statuses = string_properties(call, "status").map(|status| task_status(&status).unwrap_or_default());
            self.plan =
                Some(string_properties(call, "step").zip(statuses).collect()).filter(|it: &Vec<_>| !it.is_empty());
        }
    }

    pub fn target(&self) -> String {
        if let Some(file) = self.patched_files.first() {
            file.clone()
        } else if !self.commands.is_empty() {
            self.commands.join("; ")
        } else if self.name == "exec" {
            self.source.clone()
        } else {
            self.arguments.first_text(&TARGETS).to_owned()
        }
    }

    /// With the program of a command, the type of an agent, or the name of a skill.
    pub fn action(&self) -> (Action, &str) {
        match (self.name.as_str(), self.commands.first()) {
            _ if !self.patched_files.is_empty() => (Action::Edit, ""),
            (_, Some(command)) => (Action::Command, program_of(command)),
            ("spawn_agent", _) => (Action::Agent, self.arguments.text("agent_type")),
            ("wait_agent", _) => (Action::Agent, ""),
            ("wait", _) if self.arguments.get("ids").is_some() => (Action::Agent, ""),
            ("skills.read", _) => (self.skill().map_or(Action::Other, |_| Action::Skill), self.skill().unwrap_or("")),
            ("tool_search", _) => (Action::LoadTools, ""),
            ("request_user_input", _) => (Action::AskUser, ""),
            _ => (Action::Other, ""),
        }
    }

    /// A package's other resources are no load of it.
    fn skill(&self) -> Option<&str> {
        let resource = self.arguments.text("resource");
        let name = self.arguments.text("package").trim_end_matches('/').rsplit('/').next();
        name.filter(|name| !name.is_empty() && (resource.is_empty() || resource.ends_with("SKILL.md")))
    }
}

/// The provider runs these within a response, so no result follows.
pub fn is_hosted(kind: &[u8]) -> bool {
    matches!(kind, b"web_search_call" | b"image_generation_call")
}

/// A hosted call may have no id.
pub fn call_id(record: &Record, line: u64) -> String {
    let id = record.body.call_id.or(record.body.id);
    if id.is_empty() { record.key(0, line).id() } else { id.decode().into_owned() }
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

/// What a result says of its call.
#[derive(Default)]
pub struct Verdict {
    pub outcome: Outcome,
    pub error: String,
    /// For each exit code that a script printed.
    pub commands_ok: Vec<bool>,
}

/// How much of a result holds its header and the start of an error.
const HEAD_BYTES: usize = 640;

pub fn verdict(result: &Body) -> Verdict {
    let first = result.first_text();
    let head = first.decode_start(HEAD_BYTES).0;
    let (header, output) = head.split_once("Output:\n").unwrap_or((&head, ""));
    let mut verdict = Verdict::default();
    if header.starts_with("Script ") {
        for piece in result.pieces.iter().skip(1) {
            let text = piece.text.decode_start(HEAD_BYTES).0;
            if let Some(error) = text.strip_prefix("Script error:") {
                verdict.error = error.to_owned();
            } else if let Some(code) = text.starts_with('{').then(|| exit_code(&text, "\"exit_code\":")).flatten() {
                verdict.commands_ok.push(code == 0);
                verdict.exits(code, &Text::new(between(&text, "\"output\":\"", "\"}").as_bytes()).decode());
            }
        }
    } else if header.starts_with("{\"output\":") || header.starts_with("{\"metadata\":") {
        let json = Node::from_json(&first.decode()).unwrap_or_default();
        verdict.exits(json.text("metadata.exit_code").parse().unwrap_or(0), json.text("output"));
    } else if header.starts_with("Exit code: ") || header.starts_with("Chunk ID: ") || header.starts_with("Command: ") {
        let code = exit_code(header, "Exit code: ").or(exit_code(header, "Process exited with code "));
        verdict.exits(code.unwrap_or(0), output);
    }
    let begins = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
    let is_refused = begins(&REFUSALS) || header.starts_with("Wall time: ") && header.contains("\naborted by user");
    if is_refused || begins(&FAILURES) {
        if verdict.error.is_empty() {
            verdict.error = head.to_string();
        }
        let is_refused = is_refused || verdict.error.contains("Rejected(");
        verdict.outcome = if is_refused { Outcome::NotRun } else { Outcome::Failed };
    }
    verdict
}

impl Verdict {
    fn exits(&mut self, code: i64, output: &str) {
        if code != 0 && self.outcome == Outcome::Done {
            (self.outcome, self.error) = (Outcome::Failed, format!("Exit code {code}\n{output}"));
        }
    }
}

fn exit_code(text: &str, before: &str) -> Option<i64> {
    text.split_once(before)?.1.trim_start().split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse().ok()
}

pub fn is_step(kind: &[u8]) -> bool {
    let is_item = matches!(kind, b"CommandExecution" | b"FileChange" | b"McpToolCall");
    is_item || matches!(kind, b"exec_command_end" | b"patch_apply_end" | b"mcp_tool_call_end")
}

/// How a command, a patch or an MCP call ended, by the item or the event that follows it.
pub fn step_verdict(step: &Body) -> Verdict {
    let mut verdict = Verdict::default();
    let (result, error, stderr) = (step.rare("result"), step.rare("error"), step.rare("stderr"));
    let output = step.message.decode_start(HEAD_BYTES).0;
    verdict.exits(step.rare("exit_code").text("").parse().unwrap_or(0), &output);
    let is_failure = step.status.raw() == b"failed"
        || step.rare("success").text("") == "false"
        || result.get("Err").is_some()
        || result.first_text(&["Ok.isError", "isError"]) == "true";
    if step.status.raw() == b"declined" {
        verdict.outcome = Outcome::NotRun;
    } else if is_failure && verdict.outcome == Outcome::Done {
        let content = result.items("Ok.content").chain(result.items("content")).next().unwrap_or_default();
        let texts = [error.text("message"), result.text("Err"), content.text("text"), stderr.text(""), &output];
        verdict.error = texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default().to_owned();
        verdict.outcome = Outcome::Failed;
    }
    verdict
}
