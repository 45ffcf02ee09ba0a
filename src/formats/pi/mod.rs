//! Pi: one file for each session, whose entries make a tree. See docs/pi.md.

mod agent;
mod entry;
mod read;
mod session;
mod system;
mod tools;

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

pub struct Pi;

static PROGRAM: Program = Program {
    id: "pi",
    name: "Pi",
    folder: ".pi/agent",
    logs: "sessions",
    home: Some(Home { variable: "PI_CODING_AGENT_DIR", is_parent: false, sandbox_folder: None }),
    resume_command: Some("pi --session {id}"),
    archive: None,
};

/// They can hold keys, and are not opened even when they are dropped one by one.
const PRIVATE: [&str; 4] = ["auth.json", "models.json", "mcp.json", "mcp-auth.json"];

/// Where an extension keeps second copies of its subagents' messages.
const COPIES: &str = "subagent-artifacts";

impl Format for Pi {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        let compact_at = |tokens: u64, window: Option<u64>| {
            let reserve =
                window.map_or(format!("the model's window less {tokens}"), |it| it.saturating_sub(tokens).to_string());
            format!("Set compaction.reserveTokens to {reserve} in Pi's settings.json.")
        };
        Remedies {
            instruction_file: Some("AGENTS.md"),
            write_tool: Some("write"),
            compact_at: Some(compact_at),
            start_parts: &[SKILL_LISTING],
            ..Remedies::default()
        }
    }

    fn owns(&self, folder: &Folder) -> bool {
        !folder.is_top() && is_home(folder)
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        let is_home = is_home(folder) && !folder.is_top();
        let want = |entry @ Entry { name, is_folder }: &Entry| {
            let (lower, stem) = (entry.lower_name(), without_suffix(name, ".jsonl").unwrap_or(name));
            match &*lower {
                lower if lower == COPIES || PRIVATE.contains(&lower) => Want::Never,
                "agent" | "sessions" if is_home && *is_folder => Want::Yes,
                _ if is_home => Want::No,
                // A session's file, and the folder of its subagents beside it.
                _ if id_in_name(stem).is_some() && (*is_folder || stem != name) => Want::InGroup(stem.to_owned()),
                _ if is_owner && (*is_folder || stem != name) => Want::Yes,
                _ => Want::No,
            }
        };
        folder.entries.iter().map(want).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        if has_key(start, "cwd") && has_key(start, "session") && is_header(&first_record(start)) {
            Recognition::ByContent
        } else if id_in_name(file_name(path)).is_some() {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn handout(&self, _path: &str, text: &str) -> Handout {
        let is_entry =
            |it: &Node| it.text("type") == "message" && it.get("parentId").is_some() && it.at("message.role").is_some();
        Handout::by_record(text, |record| is_header(record) || is_entry(record))
    }

    fn digester_of(&self, _path: &str, _start: &str) -> Digester {
        read::Reader::digester()
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<Pi>(files)
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        read::Reader::row_maker(selectors, emit)
    }
}

fn is_header(record: &Node) -> bool {
    record.text("type") == "session" && record.get("id").is_some() && record.get("cwd").is_some()
}

/// `.pi`, or the `agent` folder in it, whatever that has been renamed to.
fn is_home(folder: &Folder) -> bool {
    let is_marked = folder.name() == "agent" || folder.has("models.json");
    // Codex's home has a `sessions` too.
    folder.name().eq_ignore_ascii_case(".pi") || is_marked && folder.has("sessions") && !folder.has("config.toml")
}

/// The id in a name such as `2026-12-29T11-16-15-552Z_<id>.jsonl`.
fn id_in_name(name: &str) -> Option<&str> {
    let (time, id) = without_suffix(name, ".jsonl").unwrap_or(name).split_at_checked(23)?;
    let id = id.strip_prefix("Z_")?;
    let is_time = time.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'T'));
    (is_time && !id.is_empty()).then_some(id)
}
