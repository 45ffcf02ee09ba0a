//! OpenCode: its exports, and its stored sessions as `js/input/opencode` presents them, one file of JSON lines each.
//! See docs/opencode.md.

mod agent;
mod detail;
mod read;
mod record;
mod session;
mod tools;

use crate::assemble::link_files;
use crate::assemble::values::{first_record, has_key};
use crate::events::{EventReader, EventSink};
use crate::format::rows::{Emit, RowMaker};
use crate::format::{
    Digester, Entry, FileFacts, Folder, Format, Home, Linked, Program, Recognition, Remedies, Want, file_name,
    without_suffix,
};
use crate::scan::MAX_LINE_BYTES;
use read::MessageReader;

pub struct Opencode;

static PROGRAM: Program = Program {
    id: "opencode",
    name: "OpenCode",
    folder: ".local/share/opencode",
    logs: "opencode.db",
    home: Some(Home { variable: "XDG_DATA_HOME", is_parent: true, sandbox_folder: None }),
    resume_command: Some("opencode --session {id}"),
    archive: None,
};

/// The first key of a stored session.
const SESSION_KEY: &str = "opencodeSession";

/// They hold keys, and are not opened even when they are dropped one by one.
const PRIVATE: [&str; 2] = ["auth.json", "mcp-auth.json"];

impl Format for Opencode {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        Remedies { instruction_file: Some("AGENTS.md"), ..Remedies::default() }
    }

    fn is_generated_id(&self, id: &str) -> bool {
        is_session_id(id)
    }

    /// Its folder also holds copies of projects, in `snapshot` and `worktree`.
    fn owns(&self, folder: &Folder) -> bool {
        let has_store = folder.entries.iter().any(is_store);
        has_store
            && (folder.name() == "opencode" || folder.has("snapshot") || folder.has(PRIVATE[0]))
            && !folder.is_top()
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        let is_home = is_owner && self.owns(folder);
        let want = |entry: &Entry| match entry.name.as_str() {
            name if PRIVATE.iter().any(|private| name.eq_ignore_ascii_case(private)) => Want::Never,
            _ if is_home && is_store(entry) => Want::Yes,
            name if entry.is_folder && name.starts_with("ses_") => Want::InGroup(name.to_owned()),
            // An export does not say by its name whose subagent it is.
            name if !entry.is_folder && is_export_name(name) => Want::InGroup("ses_".to_owned()),
            name if !entry.is_folder && name.ends_with(".jsonl") && is_owner && !is_home => Want::Yes,
            _ => Want::No,
        };
        folder.entries.iter().map(want).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        if is_stored(start) || is_export(start) {
            Recognition::ByContent
        } else if is_export_name(file_name(path)) && start.trim().is_empty() {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn digester_of(&self, path: &str, start: &str) -> Digester {
        if is_lines(path, start) {
            MessageReader::digester()
        } else {
            Digester::Document { max_bytes: MAX_LINE_BYTES, digest: read::digest_export }
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<session::Sessions>(files)
    }

    fn row_maker(&self, path: &str, start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        if is_lines(path, start) {
            return MessageReader::row_maker(selectors, emit);
        }
        let mut sink = EventSink::of_rows(selectors, emit);
        RowMaker::Document(Box::new(move |text| _ = read::read_export(text, &mut sink)))
    }
}

/// A database is presented as a folder.
fn is_store(Entry { name, is_folder }: &Entry) -> bool {
    *is_folder && (name == "storage" || name.starts_with("opencode") && without_suffix(name, ".db").is_some())
}

fn is_session_id(id: &str) -> bool {
    let (time, random) = id.strip_prefix("ses_").and_then(|rest| rest.split_at_checked(12)).unwrap_or_default();
    time.bytes().all(|byte| byte.is_ascii_hexdigit())
        && random.len() == 14
        && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_export_name(name: &str) -> bool {
    name.starts_with("ses_") && without_suffix(name, ".json").is_some()
}

fn is_stored(start: &str) -> bool {
    has_key(start, SESSION_KEY) && first_record(start).get(SESSION_KEY).is_some()
}

fn is_export(start: &str) -> bool {
    has_key(start, "info") && first_record(start).text("info.id").starts_with("ses_")
}

/// `start` is empty where reading resumes.
fn is_lines(path: &str, start: &str) -> bool {
    is_stored(start) || start.is_empty() && path.ends_with(".jsonl")
}
