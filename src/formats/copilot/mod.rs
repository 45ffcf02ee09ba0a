//! GitHub Copilot CLI: one `events.jsonl` holds a session and all its subagents. See docs/copilot.md.

mod agents;
mod read;
mod record;
mod session;
mod tools;
mod totals;

use crate::assemble::link_files;
use crate::assemble::tags::SKILL_LISTING;
use crate::assemble::values::{first_record, has_key};
use crate::events::EventReader;
use crate::format::rows::{Emit, RowMaker};
use crate::format::{
    Digester, Entry, FileFacts, Folder, Format, Handout, Home, Linked, Program, Recognition, Remedies, Want, file_name,
    without_suffix,
};
use crate::scan::Node;

pub struct Copilot;

static PROGRAM: Program = Program {
    id: "copilot",
    name: "Copilot CLI",
    folder: ".copilot",
    logs: SESSIONS,
    home: Some(Home { variable: "COPILOT_HOME", is_parent: false, sandbox_folder: None }),
    resume_command: Some("copilot --resume {id}"),
    archive: None,
};

const SESSIONS: &str = "session-state";
const EVENTS: &str = "events.jsonl";
/// Beside the events, it holds the session's title.
const WORKSPACE: &str = "workspace.yaml";

/// They can hold keys, and are not opened even when they are dropped one by one.
const PRIVATE: [&str; 5] = ["config.json", "providers.json", "mcp-config.json", "mcp-oauth-config", "mcp-secrets"];

impl Format for Copilot {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        Remedies {
            instruction_file: Some("copilot-instructions.md"),
            write_tool: Some("create"),
            start_parts: &[SKILL_LISTING],
            ..Remedies::default()
        }
    }

    fn owns(&self, folder: &Folder) -> bool {
        !folder.is_top() && (is_home(folder) || folder.name() == SESSIONS || is_session(folder))
    }

    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        let (is_home, is_list) = (is_home(folder), folder.name() == SESSIONS);
        let is_session = is_session(folder) || folder.path.rsplit('/').nth(1) == Some(SESSIONS);
        let want = |entry @ Entry { name, is_folder }: &Entry| match &*entry.lower_name() {
            lower if PRIVATE.contains(&lower) => Want::Never,
            "logs" if is_home => Want::Never,
            SESSIONS if *is_folder => Want::Yes,
            // Early versions kept a session in one file, with no folder.
            _ if is_list && (*is_folder || without_suffix(name, ".jsonl").is_some()) => Want::InGroup(name.clone()),
            EVENTS | WORKSPACE if is_session && folder.has(EVENTS) => Want::InGroup(EVENTS.to_owned()),
            _ => Want::No,
        };
        folder.entries.iter().map(want).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        let is_event = || is_event(&first_record(start));
        let is_in_place = path.rsplit('/').skip(1).take(2).any(|folder| folder == SESSIONS);
        if has_key(start, "copilotVersion") && is_event() {
            Recognition::ByContent
        } else if is_workspace(path)
            || is_in_place && file_name(path) == EVENTS
            || has_key(start, "parentId") && is_event()
        {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        if !is_workspace(path) {
            return Handout::by_record(text, |record| is_event(record) && record.get("parentId").is_some());
        }
        let extract = serde_json::json!({ "name": read::title(text) });
        Handout::Extract(extract.to_string().into_bytes())
    }

    fn digester_of(&self, path: &str, _start: &str) -> Digester {
        match is_workspace(path) {
            true => Digester::Document { max_bytes: 1 << 20, digest: read::workspace },
            false => read::Reader::digester(),
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<Copilot>(files)
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        read::Reader::row_maker(selectors, emit)
    }
}

fn is_event(record: &Node) -> bool {
    record.text("type").contains('.') && record.get("data").is_some()
}

/// Whatever it has been renamed to.
fn is_home(folder: &Folder) -> bool {
    folder.name().eq_ignore_ascii_case(PROGRAM.folder) || folder.has(SESSIONS) && folder.has("config.json")
}

fn is_session(folder: &Folder) -> bool {
    folder.has(EVENTS) && folder.has(WORKSPACE)
}

fn is_workspace(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case(WORKSPACE)
}
