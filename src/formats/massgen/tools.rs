//! What a tool call was about, and whether it worked.

use super::event::{Event, tree};
use super::python::text_of_blocks;
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::recording::Action;
use crate::scan::{Node, Shape};

/// How a tool's own error message begins.
const ERROR_STARTS: [&str; 9] = [
    "Error:",
    "Error executing",
    "Error calling",
    "MCP error",
    "Access denied",
    "Permission denied",
    "Input validation error",
    "Traceback (most recent call last)",
    "<tool_use_error>",
];

/// The tools that deal with subagents.
#[derive(Clone, Copy, PartialEq)]
pub enum SubagentTool {
    Spawn,
    Continue,
    Cancel,
    Other,
}

impl SubagentTool {
    /// The server's part of the name differs between versions and between agents.
    pub fn of(tool_name: &str) -> Option<Self> {
        let ends = [
            ("spawn_subagents", Self::Spawn),
            ("continue_subagent", Self::Continue),
            ("cancel_subagent", Self::Cancel),
            ("list_subagents", Self::Other),
            ("check_subagent_status", Self::Other),
            ("get_subagent_result", Self::Other),
        ];
        ends.into_iter().find(|(end, _)| tool_name.ends_with(end)).map(|(_, tool)| tool)
    }
}

/// A call's arguments, which some backends log as JSON inside a string.
pub fn arguments(event: &Event) -> Node {
    let node = tree(event.args);
    Node::from_json(node.text("")).unwrap_or(node)
}

/// A string's content, or any other value as JSON.
pub fn text_of(node: &Node) -> &str {
    if matches!(node.shape(), Shape::Object | Shape::Array) { node.source() } else { node.text("") }
}

/// The command, path or query of a call.
pub fn target(args: &Node) -> String {
    let named = args.first_text(&["command", "path", "file_path", "pattern", "query", "url", "subagent_id"]);
    let items = args.items("command").chain(args.items("paths")).chain(args.items("tasks"));
    let listed: Vec<_> = items.map(|item| item.first_text(&["", "subagent_id", "task"]).to_owned()).collect();
    let any = || args.members().map(|(_, value)| value.text("")).find(|text| !text.is_empty());
    match (named, listed.is_empty()) {
        ("", true) => any().unwrap_or(args.text("")).to_owned(),
        ("", false) => listed.join(" "),
        _ => named.to_owned(),
    }
}

fn reads_a_file(tool_name: &str) -> bool {
    ["read_text_file", "read_file", "read_multiple_files"].iter().any(|end| tool_name.ends_with(end))
        || tool_name == "Read"
}

pub fn action(tool_name: &str, args: &Node) -> Action {
    let has = |keys: &[&str]| keys.iter().any(|key| args.get(key).is_some());
    let edits = ["write_file", "edit_file", "Write", "Edit"].iter().any(|end| tool_name.ends_with(end));
    match SubagentTool::of(tool_name) {
        Some(SubagentTool::Spawn | SubagentTool::Continue) => Action::Agent,
        _ if reads_a_file(tool_name) && has(&["head", "tail", "offset", "limit"]) => Action::ReadPart,
        _ if reads_a_file(tool_name) => Action::Read,
        _ if has(&["command"]) => Action::Command,
        _ if edits && has(&["path", "file_path"]) => Action::Edit,
        _ => Action::Other,
    }
}

/// The skills that a call sets out to read.
pub fn skills(action: Action, args: &Node) -> Vec<String> {
    if matches!(action, Action::Read | Action::ReadPart) {
        let listed = args.items("paths").map(|path| path.text("").to_owned());
        let paths = listed.chain([args.first_text(&["path", "file_path"]).to_owned()]);
        paths.filter_map(|path| skill_of_path(&path).map(str::to_owned)).collect()
    } else if action == Action::Command {
        // Codex names its shell by path: `/bin/bash -lc '…'`.
        let command = target(args);
        let script = command.split_once("sh -lc ").map_or(command.as_str(), |(_, script)| script);
        skills_of_command(script).into_iter().map(str::to_owned).collect()
    } else {
        Vec::new()
    }
}

/// A call's result.
pub struct ToolResult {
    pub text: String,
    /// Empty unless the text is JSON.
    pub json: Node,
    pub is_error: bool,
}

impl ToolResult {
    /// The logged flag says "success" for a missing file and for a failed spawn, so the result itself is judged.
    pub fn of(event: &Event) -> ToolResult {
        let tool_name = event.tool_name.decode();
        let logged = tree(event.result);
        let text = text_of_blocks(text_of(&logged)).unwrap_or_else(|| text_of(&logged).to_owned());
        let start = text.trim_start();
        // What a file holds says nothing about the call that read it.
        let is_json = start.starts_with('{') && !reads_a_file(&tool_name);
        let json = is_json.then(|| Node::from_json(start)).flatten().unwrap_or_default();
        let is_error = event.is_error
            || ERROR_STARTS.iter().any(|error| start.starts_with(error))
            || starts_with_errno(start)
            || json.text("success") == "false"
            || json.text("isError") == "true"
            || !matches!(json.text("exit_code"), "" | "0")
            || json.get("success").is_none() && !matches!(json.get("error").map_or("", text_of), "" | "false");
        ToolResult { text, json, is_error }
    }

    pub fn error(&self) -> String {
        let own = ["error", "stderr"].iter().filter_map(|key| self.json.get(key)).map(|it| text_of(it).to_owned());
        let of_subagents = self.json.items("results").map(|result| result.text("error").to_owned());
        own.chain(of_subagents).find(|error| !error.is_empty()).unwrap_or_else(|| self.text.clone())
    }
}

/// `ENOENT: no such file or directory`.
fn starts_with_errno(text: &str) -> bool {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let is_code = ["ENO", "EACCES", "EPERM", "EISDIR", "EEXIST"].iter().any(|code| text.starts_with(code));
    is_code && text[capitals..].starts_with(": ")
}
