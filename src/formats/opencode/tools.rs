//! OpenCode's tools: what each call does, and how it ended.

use super::detail::Dispatch;
use super::record::Part;
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::assemble::values::{argument_parts, task_status};
use crate::assemble::{EXCERPT_BYTES, program_of};
use crate::events::CallEvent;
use crate::model;
use crate::recording::{Action, Outcome};
use crate::scan::{Node, hash};

/// The arguments that say most about a call, in the order that they are looked for.
const TARGETS: [&str; 9] = ["command", "filePath", "pattern", "path", "url", "query", "description", "name", "id"];

const PATCH_HEADINGS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

/// How version 1 words a call that the user or a rule refused, or that was stopped.
const NOT_RUN: [&str; 5] = [
    "The user rejected permission",
    "The user has specified a rule",
    "The user dismissed this question",
    "Tool execution aborted",
    "Cancelled",
];

pub struct Input {
    arguments: Node,
    /// A list's items are parsed when they are asked for, so those of a plan are held here.
    steps: Option<Vec<Node>>,
    chars: u64,
}

impl Input {
    pub fn new(tool: &str, source: &[u8]) -> Self {
        let arguments = Node::from_json(&String::from_utf8_lossy(source)).unwrap_or_default();
        let steps = (tool == "todowrite").then(|| arguments.items("todos").collect());
        // As it would be without the indentation of an export.
        let chars = source.split(|&byte| byte == b'\n').map(|line| line.trim_ascii().len() as u64).sum();
        Input { arguments, steps, chars }
    }

    pub fn event<'a>(&'a self, id: &'a str, name: &'a str) -> CallEvent<'a> {
        let arguments = &self.arguments;
        let target = arguments.first_text(&TARGETS);
        let call =
            CallEvent { id, name, target, input_hash: self.hash(), input_chars: self.chars, ..Default::default() };
        match name {
            "read" if arguments.count("offset") > 1 || arguments.count("limit") > 0 => {
                CallEvent { action: Action::ReadPart, ..call }
            }
            "read" => CallEvent { action: Action::Read, ..call },
            "write" | "edit" | "multiedit" => CallEvent { action: Action::Edit, ..call },
            "apply_patch" | "patch" => {
                let lines = arguments.text("patchText").lines();
                let paths: Vec<_> =
                    lines.filter_map(|line| PATCH_HEADINGS.iter().find_map(|it| line.strip_prefix(it))).collect();
                let skills_edited = paths.iter().filter_map(|path| skill_of_path(path)).collect();
                CallEvent { action: Action::Edit, target: paths.first().copied().unwrap_or(""), skills_edited, ..call }
            }
            "bash" | "shell" => CallEvent {
                action: Action::Command,
                subject: program_of(target),
                skills_read: skills_of_command(target),
                ..call
            },
            "task" | "subagent" => CallEvent {
                action: Action::Agent,
                target: arguments.text("description"),
                subject: arguments.first_text(&["subagent_type", "agent"]),
                ..call
            },
            "skill" => CallEvent { action: Action::Skill, subject: arguments.first_text(&["name", "id"]), ..call },
            "question" => CallEvent { action: Action::AskUser, ..call },
            _ => {
                let step = |step: &'a Node| Some((step.text("content"), task_status(step.text("status"))?));
                CallEvent { plan: self.steps.as_ref().map(|steps| steps.iter().filter_map(step).collect()), ..call }
            }
        }
    }

    /// A command's description is worded anew each time that it is run.
    fn hash(&self) -> u64 {
        let is_command = self.arguments.get("command").is_some();
        let kept = self.arguments.members().filter(|(name, _)| !is_command || *name != "description");
        kept.fold(1, |so_far, (name, value)| hash(value.source().as_bytes(), hash(name.as_bytes(), so_far)))
    }

    /// `child_id` is the one in the call's metadata.
    pub fn dispatch<'a>(&'a self, child_id: &'a str) -> Dispatch<'a> {
        let resumed = self.arguments.first_text(&["task_id", "sessionID", "session_id"]);
        Dispatch {
            child_id: if child_id.is_empty() { resumed } else { child_id },
            description: self.arguments.text("description"),
            is_resume: !resumed.is_empty() && (child_id.is_empty() || child_id == resumed),
            is_background: self.arguments.get("background").is_some_and(|flag| flag.source() == "true"),
        }
    }

    pub fn parts(&self) -> Vec<model::Part> {
        argument_parts(&self.arguments)
    }
}

/// With its error. `None` while it is running.
pub fn ending(call: &Part) -> Option<(Outcome, String)> {
    let start = |part: &Part| part.text.decode_start(2 * EXCERPT_BYTES).0.into_owned();
    match call.status.raw() {
        // A command that fails is `completed` too.
        b"completed" if call.exit_code.is_empty() || call.exit_code.raw() == b"0" => {
            Some((Outcome::Done, String::new()))
        }
        b"completed" => {
            let output = call.output.first().map(start).unwrap_or_default();
            Some((Outcome::Failed, format!("Exit code {} {output}", call.exit_code.decode())))
        }
        b"error" => {
            let error = call.error.text().decode_start(2 * EXCERPT_BYTES).0;
            let was_stopped = call.error.is_abort()
                || call.error.kind.raw().starts_with(b"permission")
                || NOT_RUN.iter().any(|start| error.trim_start_matches("Error: ").starts_with(start));
            Some((if was_stopped { Outcome::NotRun } else { Outcome::Failed }, error.into_owned()))
        }
        _ => None,
    }
}
