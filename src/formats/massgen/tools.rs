//! What a tool call was about, and whether it worked.

use super::event::Event;
use super::tree::Node;
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};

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
pub fn arguments(event: &Event, depth: usize) -> Node {
    let node = Node::from_json(&String::from_utf8_lossy(event.args), depth).unwrap_or_default();
    Node::from_json(&node.text, depth).unwrap_or(node)
}

/// The command, path or query of a call.
pub fn target(args: &Node) -> String {
    let named = args.first_text(&["command", "path", "file_path", "pattern", "query", "url", "subagent_id"]);
    let words = args.each("command").chain(args.each("paths")).map(|(_, word)| word.text.as_str());
    let tasks = args.each("tasks").map(|(_, task)| task.first_text(&["subagent_id", "task"]));
    let any = || args.members().map(|(_, value)| value.text.as_str()).find(|text| !text.is_empty());
    let listed: Vec<_> = words.chain(tasks).collect();
    match (named, listed.is_empty()) {
        ("", true) => any().unwrap_or(&args.text).to_owned(),
        ("", false) => listed.join(" "),
        _ => named.to_owned(),
    }
}

fn reads_a_file(tool_name: &str) -> bool {
    ["read_text_file", "read_file", "read_multiple_files"].iter().any(|end| tool_name.ends_with(end))
        || tool_name == "Read"
}

/// The skills that a call sets out to read.
pub fn skills(tool_name: &str, args: &Node) -> Vec<String> {
    if reads_a_file(tool_name) {
        let listed = args.each("paths").map(|(_, path)| path.text.as_str());
        let paths = listed.chain([args.first_text(&["path", "file_path"])]);
        paths.filter_map(skill_of_path).map(str::to_owned).collect()
    } else if args.get("command").is_some() {
        // Codex names its shell by path: `/bin/bash -lc '…'`.
        let command = target(args);
        let script = command.split_once("sh -lc ").map_or(command.as_str(), |(_, script)| script);
        skills_of_command(script).into_iter().map(str::to_owned).collect()
    } else {
        Vec::new()
    }
}

/// A call's result.
pub struct Outcome {
    pub text: String,
    /// Empty unless the text is JSON.
    pub json: Node,
    pub is_error: bool,
}

impl Outcome {
    /// The logged flag says "success" for a missing file and for a failed spawn, so the result itself is judged.
    pub fn of(event: &Event) -> Outcome {
        let tool_name = event.tool_name.decode();
        let text = Node::from_json(&String::from_utf8_lossy(event.result), 0).unwrap_or_default().text;
        let start = text.trim_start();
        let depth = if SubagentTool::of(&tool_name).is_some() { 5 } else { 1 };
        // What a file holds says nothing about the call that read it.
        let is_json = start.starts_with('{') && !reads_a_file(&tool_name);
        let json = is_json.then(|| Node::from_json(start, depth)).flatten().unwrap_or_default();
        let is_error = event.is_error
            || ERROR_STARTS.iter().any(|error| start.starts_with(error))
            || starts_with_errno(start)
            || json.text("success") == "false"
            || json.text("isError") == "true"
            || !matches!(json.text("exit_code"), "" | "0")
            || json.get("success").is_none() && !matches!(json.text("error"), "" | "false");
        Outcome { text, json, is_error }
    }

    pub fn error(&self) -> &str {
        let of_subagents = self.json.each("results").map(|(_, result)| result.text("error"));
        let mut errors = [self.json.first_text(&["error", "stderr"])].into_iter().chain(of_subagents);
        errors.find(|error| !error.is_empty()).unwrap_or(&self.text)
    }
}

/// `ENOENT: no such file or directory`.
fn starts_with_errno(text: &str) -> bool {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let is_code = ["ENO", "EACCES", "EPERM", "EISDIR", "EEXIST"].iter().any(|code| text.starts_with(code));
    is_code && text[capitals..].starts_with(": ")
}
