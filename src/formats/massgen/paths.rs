//! What the names in a path say. The paths are those of the drop, or those that the logs hold.

use super::local_time::LocalTime;
use crate::format::file_name;

/// The files that are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Events,
    Status,
    Metadata,
    Conversation,
    /// Where a subagent's own log was, and how its process ended.
    Subprocess,
    /// Who made a subagent's workspace.
    Sidecar,
    /// The state of all of one agent's subagents.
    Registry,
}

impl FileKind {
    pub fn of(path: &str) -> Option<Self> {
        Some(match file_name(path) {
            "events.jsonl" => Self::Events,
            "status.json" => Self::Status,
            "execution_metadata.yaml" => Self::Metadata,
            "conversation.json" => Self::Conversation,
            "subprocess_logs.json" => Self::Subprocess,
            "_metadata.json" => Self::Sidecar,
            "_registry.json" | "_spawn_status.json" => Self::Registry,
            // Under another name, events are known by their content.
            name if name.ends_with(".jsonl") => Self::Events,
            _ => return None,
        })
    }

    /// A run writes it about itself. The rest are written by a parent about its subagents.
    pub fn is_of_attempt(self) -> bool {
        matches!(self, Self::Events | Self::Status | Self::Metadata)
    }
}

/// The folder of the attempt that a file belongs to. Events that were renamed stand alone.
pub fn attempt_folder(path: &str) -> &str {
    if path.ends_with(".jsonl") && file_name(path) != "events.jsonl" { path } else { parent(path) }
}

/// The names in a path, last first.
pub fn names(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// A path and each folder above it, nearest first, down to the empty one.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// The 2 of `turn_2`.
pub fn number(name: &str, prefix: &str) -> Option<u32> {
    name.strip_prefix(prefix)?.parse().ok()
}

pub fn is_turn_or_attempt(name: &str) -> bool {
    number(name, "turn_").or(number(name, "attempt_")).is_some()
}

pub fn is_log_name(name: &str) -> bool {
    LocalTime::in_name(name, "log_").is_some()
}

/// Whether a file lies in a folder that has a name of MassGen's.
pub fn is_in_log(path: &str) -> bool {
    let folder = file_name(parent(path));
    is_log_name(folder) || is_turn_or_attempt(folder) || matches!(folder, "full_logs" | "live_logs")
}

/// The folder that holds an attempt's turns: its `log_*` folder, unless that was renamed or left out.
pub fn log_folder(attempt_folder: &str) -> &str {
    ancestors(attempt_folder).find(|folder| !is_turn_or_attempt(file_name(folder))).unwrap_or_default()
}

/// The log's name, if the path has it, and the numbers of the turn and the attempt.
pub fn locate(attempt_folder: &str) -> (Option<&str>, (u32, u32)) {
    let find = |prefix| names(attempt_folder).take(2).find_map(|name| number(name, prefix)).unwrap_or(1);
    let log = names(attempt_folder).find(|name| !is_turn_or_attempt(name)).filter(|name| is_log_name(name));
    (log, (find("turn_"), find("attempt_")))
}

/// What holds the `subagents` folder in a path: the parent's workspace, or the `sa_*` folder of its run.
/// Empty where that is a copy, whose name says nothing.
pub fn home(path: &str) -> &str {
    let name = names(path).skip_while(|name| *name != "subagents").nth(1);
    name.filter(|name| *name != "workspace" && !is_turn_or_attempt(name)).unwrap_or_default()
}

/// The `.massgen` folder that a path lies in, whatever it is called now.
pub fn base(path: &str) -> &str {
    let is_part = |folder: &&str| matches!(file_name(folder), "massgen_logs" | "subagent_logs" | "workspaces");
    let mut parts = ancestors(path).filter(is_part);
    // Any folder above the project may be called `workspaces` too.
    let in_dot_folder = ancestors(path).filter(|folder| file_name(folder) == ".massgen").last();
    in_dot_folder.or_else(|| parts.next().map(parent)).unwrap_or_default()
}
