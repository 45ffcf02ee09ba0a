//! Which files are logs, and what their paths say.

use super::read::record_types::is_record_type;
use crate::assemble::values::{has_key, is_uuid};
use crate::format::{Entry, Folder, Recognition, START_BYTES, Want, file_name, without_suffix};

/// Files in Claude Code's home that hold secrets or typed history.
const PRIVATE: [&str; 5] = ["history", "settings", "credentials", "claude", "stats-cache"];

/// Those of them that no other format may take for its own.
const SECRET: [&str; 5] =
    ["history.jsonl", "settings.json", "settings.local.json", ".credentials.json", ".claude.json"];

/// Beside `projects`, any of these marks a folder as Claude Code's home, whatever it has been renamed to.
const HOME_MARKS: [&str; 5] = ["settings.json", "history.jsonl", ".credentials.json", "shell-snapshots", "statsig"];

/// Endings under which a transcript that the user names may have been saved.
const RENAMED: [&str; 6] = [".ndjson", ".json", ".txt", ".log", ".bak", ".old"];

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    /// A transcript, a workflow's journal, the side file of compaction calls, or hook payloads.
    Lines,
    /// What is known about an agent before it writes anything.
    Meta,
    WorkflowRun,
    /// The list of finished agents that Jerry keeps.
    Lifecycle,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path);
        if sidecar_stem(name).is_some() {
            Self::Meta
        } else if name.starts_with("wf_") && without_suffix(name, ".json").is_some() {
            Self::WorkflowRun
        } else if name.eq_ignore_ascii_case("subagent-lifecycle.json") {
            Self::Lifecycle
        } else {
            Self::Lines
        }
    }
}

pub fn wants(folder: &Folder) -> Vec<Want> {
    let is_home =
        folder.name() == ".claude" || folder.has("projects") && HOME_MARKS.iter().any(|name| folder.has(name));
    let want = |entry: &Entry| {
        let name = entry.name.as_str();
        if SECRET.iter().any(|secret| name.eq_ignore_ascii_case(secret)) {
            return Want::Never;
        }
        if is_home {
            return if entry.is_folder && name.eq_ignore_ascii_case("projects") { Want::Yes } else { Want::No };
        }
        let is_wanted = if entry.is_folder { name != "tool-results" } else { is_log(name, folder.is_top()) };
        let stem = if entry.is_folder { name } else { stem(name) };
        match is_wanted {
            false => Want::No,
            true if is_uuid(stem) || !entry.is_folder => Want::InGroup(stem.to_owned()),
            true => Want::Yes,
        }
    };
    folder.entries.iter().map(want).collect()
}

/// A transcript is known by its content under any name, and by its name however it begins.
pub fn recognise(path: &str, start: &str) -> Recognition {
    if ["parentUuid", "isSidechain", "leafUuid"].iter().any(|key| has_key(start, key)) {
        return Recognition::ByContent;
    }
    let is_named = FileKind::of(path) != FileKind::Lines
        || is_uuid(file_name(stem(path)))
        || agent_id(path).is_some()
        || is_in_subagents(path)
        || workflow_run(path).is_some();
    let types = start.split("\"type\"").skip(1).filter_map(|rest| rest.split('"').nth(1));
    let has_record = has_key(start, "hook_event_name") || types.into_iter().any(|kind| is_record_type(kind.as_bytes()));
    let content = start.trim_matches(|c: char| c == '\0' || c.is_whitespace());
    let is_undecided = content.is_empty() || start.len() >= START_BYTES / 2 && !content.contains('\n');
    if is_named || has_record || is_undecided { Recognition::ByPath } else { Recognition::No }
}

fn is_log(name: &str, is_named_by_user: bool) -> bool {
    let has = |suffix: &str| without_suffix(name, suffix).is_some();
    let first_word = name.trim_start_matches('.').split(['.', ' ']).next().unwrap_or(name);
    if PRIVATE.iter().any(|private| first_word.eq_ignore_ascii_case(private))
        && (!has(".jsonl") || first_word.eq_ignore_ascii_case("history"))
    {
        return false;
    }
    has(".jsonl")
        || has(".jsonl.record")
        || FileKind::of(name) != FileKind::Lines
        || is_named_by_user && !name.starts_with('.') && RENAMED.iter().any(|suffix| has(suffix))
}

fn sidecar_stem(name: &str) -> Option<&str> {
    [".meta.json", ".forked-skill.json"].iter().find_map(|suffix| without_suffix(name, suffix))
}

/// A path without its ending, which a transcript shares with its sidecars.
pub fn stem(path: &str) -> &str {
    let name_at = path.len() - file_name(path).len();
    sidecar_stem(path).unwrap_or_else(|| path.rfind('.').filter(|&dot| dot > name_at).map_or(path, |dot| &path[..dot]))
}

pub fn agent_id(path: &str) -> Option<&str> {
    let (prefix, id) = file_name(stem(path)).split_at_checked("agent-".len())?;
    (prefix.eq_ignore_ascii_case("agent-") && !id.is_empty()).then_some(id)
}

/// The name of the folder that holds this file's `subagents` or `workflows`.
pub fn session_folder(path: &str) -> Option<&str> {
    let above = |name: &'static str| path.rsplit('/').skip(1).skip_while(move |part| *part != name).nth(1);
    above("subagents").or_else(|| above("workflows"))
}

/// A project's folder is its path with dashes, such as `-home-kim-shop` or `C--Users-kim-shop`.
pub fn is_in_home(path: &str) -> bool {
    let is_own = |folder: &str| folder == ".claude" || folder.starts_with('-') || folder.get(1..3) == Some("--");
    path.rsplit('/').skip(1).any(is_own)
}

pub fn is_in_subagents(path: &str) -> bool {
    path.split('/').any(|part| part == "subagents")
}

/// A workflow's list of how its agents ended.
pub fn is_journal(path: &str) -> bool {
    file_name(path) == "journal.jsonl" && workflow_run(path).is_some()
}

/// The workflow run whose folder holds this file.
pub fn workflow_run(path: &str) -> Option<&str> {
    let mut folders = path.rsplit('/').skip(1);
    let folder = folders.next()?;
    (folder.starts_with("wf_") || folders.next() == Some("workflows") && folders.next() == Some("subagents"))
        .then_some(folder)
}
