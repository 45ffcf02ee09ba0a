//! MassGen: several agents that answer and vote, and whose subagents are MassGen runs themselves.
//!
//! `walk` picks the files. `digest` and `documents` turn each into facts. `index` sorts the files into sessions and
//! picks one of each log's many copies. `link` makes a session's agents, with `orchestration` and `subagents`.

mod digest;
mod documents;
mod event;
mod file;
mod index;
mod link;
mod local_time;
mod log;
mod metadata;
mod orchestration;
mod parents;
mod paths;
mod python;
mod rows;
mod status;
mod subagent_info;
mod subagents;
mod ties;
mod tools;
mod usage;
mod walk;

use crate::assemble::values::has_key;
use crate::assemble::{Linker, Plan, link_files};
use crate::format::rows::{Emit, RowMaker};
use crate::format::{Digester, FileFacts, Folder, Format, Handout, Linked, Program, Recognition, Want, file_name};
use crate::model::Diagnostic;
use crate::recording::Recording;
use crate::scan::Node;
use paths::FileKind;
use std::rc::Rc;

/// A status file lists every round and tool, and reaches a few megabytes in a long run.
const MAX_DOCUMENT_BYTES: usize = 32 << 20;

/// How much is kept of a reason, an error, a command or a query.
const LINE_BYTES: usize = 240;

/// How much is kept of a task or an answer. A task is in no transcript, so this is all that can be shown of it.
const EXCERPT_BYTES: usize = 1200;

/// The longest path that Linux allows, so a path is kept whole.
const PATH_BYTES: usize = 4096;

pub struct Massgen;

static PROGRAM: Program = Program {
    id: "massgen",
    name: "MassGen",
    folder: ".massgen",
    logs: "massgen_logs",
    home: None,
    // It resumes by a `session_*` id, which the first log of a session does not state.
    resume_command: None,
    archive: None,
};

impl Format for Massgen {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn is_generated_id(&self, id: &str) -> bool {
        let stamp = id.strip_prefix("log_").or(id.strip_prefix("session_"));
        stamp.is_some_and(|stamp| stamp.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'_')))
    }

    fn owns(&self, folder: &Folder) -> bool {
        walk::owns(folder)
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        walk::wants(folder, is_owner)
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        let has_event =
            || [start].into_iter().chain(start.lines()).filter_map(Node::from_cut_json).any(|first| is_event(&first));
        match FileKind::of(path) {
            Some(FileKind::Events) if has_key(start, "event_type") && has_event() => Recognition::ByContent,
            // Other programs write an `events.jsonl` too.
            Some(FileKind::Events) if file_name(path) != "events.jsonl" || !paths::is_in_log(path) => Recognition::No,
            Some(_) => Recognition::ByPath,
            None => Recognition::No,
        }
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        match FileKind::of(path) {
            Some(FileKind::Metadata) => Handout::Extract(metadata::extract(text).into_bytes()),
            Some(FileKind::Events) => Handout::by_record(text, is_event),
            Some(kind) => Handout::whole_if(documents::is_own(kind, text)),
            None => Handout::Nothing,
        }
    }

    fn digester_of(&self, path: &str, _start: &str) -> Digester {
        match FileKind::of(path) {
            Some(FileKind::Events) => Digester::Lines(Box::<digest::EventDigester>::default()),
            _ => Digester::Document { max_bytes: MAX_DOCUMENT_BYTES, digest: documents::digest },
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        let mut linked = link_files::<Massgen>(files);
        ties::add(&mut linked);
        linked
    }

    fn splits_text(&self) -> bool {
        true
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        RowMaker::Lines(Box::new(rows::Rows::new(selectors, emit)))
    }
}

impl Linker for Massgen {
    type Header = file::Header;
    type Layout = index::SessionLogs;

    fn header(path: &str, facts: &[u8]) -> file::Header {
        file::Header::new(path, facts)
    }

    fn relate(file: &file::File, linked: &mut Linked) {
        ties::add_file(file, &mut linked.ties);
    }

    fn plan(files: &[&Rc<file::File>]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let (sessions, strays) = index::sort_into_sessions(files);
        (sessions, strays.iter().filter_map(|file| link::damage(file)).collect())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        link::link(plan)
    }
}

fn is_event(line: &Node) -> bool {
    line.get("timestamp").and(line.get("event_type")).is_some()
}

/// The start of a message, with its line breaks.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    match (EXCERPT_BYTES..text.len()).find(|&at| text.is_char_boundary(at)) {
        Some(end) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Fills in a text that is not yet known.
fn fill(text: &mut String, other: &str) {
    if text.is_empty() {
        text.push_str(other);
    }
}
