//! Which folders are MassGen's, and which of their entries lead to a log.
//!
//! Workspaces hold whatever the agents built, so the walk keeps to the few names that lead to a subagent.

use super::paths::{FileKind, is_log_name, is_turn_or_attempt, names, number};
use crate::format::{Entry, Folder, Want};

pub fn owns(folder: &Folder) -> bool {
    let name = folder.name();
    // What the user picked one by one may be of any format.
    !folder.is_top()
        && (matches!(name, ".massgen" | "massgen_logs" | "subagent_logs" | "full_logs")
            || folder.has("massgen_logs") && folder.entries.iter().all(is_part_of_base)
            || is_log_name(name) && folder.entries.iter().any(|entry| is_turn_or_attempt(&entry.name))
            || is_attempt(folder)
            || is_subagent(folder))
}

fn is_part_of_base(entry: &Entry) -> bool {
    let parts = ["massgen_logs", "subagent_logs", "workspaces", "temp_workspaces", "snapshots", "sessions"];
    parts.contains(&entry.name.as_str()) || !entry.is_folder && entry.name.starts_with('.')
}

/// Other programs write an `events.jsonl` or a `status.json` too, so one of them alone is not enough.
fn is_attempt(folder: &Folder) -> bool {
    let has_sign = is_log_name(folder.name())
        || is_turn_or_attempt(folder.name())
        || ["execution_metadata.yaml", "massgen.log", "agent_outputs"].iter().any(|name| folder.has(name));
    let (has_events, has_status) = (folder.has("events.jsonl"), folder.has("status.json"));
    has_events && has_status || has_sign && (has_events || has_status)
}

fn is_subagent(folder: &Folder) -> bool {
    let has_logs = ["subprocess_logs.json", "live_logs", "workspace"].iter().any(|name| folder.has(name));
    // Until a subagent ends, a browser sees nothing in its folder but the conversation.
    let is_dropped_bare = folder.entries.len() == 1 && !folder.is_top() && !folder.path.contains('/');
    let is_in_place = names(folder.path).nth(1) == Some("subagents");
    folder.has("full_logs")
        || folder.has("conversation.json") && (has_logs || is_in_place || is_dropped_bare)
        || folder.has("_metadata.json") && folder.has("workspace")
}

pub fn wants(folder: &Folder, is_owner: bool) -> Vec<Want> {
    let (name, above) = (folder.name(), names(folder.path).nth(1).unwrap_or_default());
    let is_in_workspace = |depth: usize| {
        let mut names = names(folder.path).skip(depth);
        names.next() == Some("workspace") || names.next() == Some("workspaces")
    };
    let is_base = name == ".massgen" || folder.has("massgen_logs") && name != "workspace";
    let is_of_subagent = above == "subagents" || is_subagent(folder);
    let is_of_attempt = is_attempt(folder) || is_turn_or_attempt(name) || is_log_name(name);
    // Only their content says which entries of these belong together, so each is a group of its own.
    let is_list = is_owner && matches!(name, "massgen_logs" | "subagent_logs" | "workspaces");
    let has_attempts = folder.entries.iter().any(|entry| number(&entry.name, "attempt_").is_some());

    let wants_folder = |entry: &str| match entry {
        ".massgen" | "massgen_logs" | "subagent_logs" => true,
        _ if !is_owner => is_log_name(entry) || is_turn_or_attempt(entry),
        // Snapshots and saved sessions hold only further copies.
        _ if is_base => entry == "workspaces",
        _ if name == "subagents" => true,
        _ if is_of_subagent => matches!(entry, "full_logs" | "live_logs" | "workspace"),
        "subagents" => true,
        // The subagents that MassGen starts by itself work in a hidden folder of an agent's workspace.
        _ if is_in_workspace(0) => entry.starts_with('.'),
        _ if is_in_workspace(1) && name.starts_with('.') => false,
        // A turn's `final` repeats that of its last attempt.
        "final" => !has_attempts,
        _ => entry != "agent_outputs",
    };
    let wants_file = |entry: &str| match FileKind::of(entry) {
        None => false,
        Some(FileKind::Events) if entry != "events.jsonl" => false,
        Some(FileKind::Registry) => is_owner && name == "subagents",
        Some(kind) if folder.is_top() => kind.is_of_attempt() || is_of_subagent,
        Some(kind) if kind.is_of_attempt() => {
            is_owner && !is_in_workspace(0) && (is_of_attempt || matches!(name, "full_logs" | "live_logs"))
        }
        Some(_) => is_owner && is_of_subagent,
    };
    let want = |entry: &Entry| match entry.is_folder {
        true if wants_folder(&entry.name) && is_list => Want::InGroup(entry.name.clone()),
        true if wants_folder(&entry.name) => Want::Yes,
        false if wants_file(&entry.name) => Want::Yes,
        _ => Want::No,
    };
    folder.entries.iter().map(want).collect()
}
