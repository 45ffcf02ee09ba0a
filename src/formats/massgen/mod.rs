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
mod log;
mod metadata;
mod parents;
mod paths;
mod rows;
mod status;
mod store;
mod subagents;
mod orchestration;
mod local_time;
mod subagent_info;
mod tools;
mod usage;
mod walk;

use crate::format::{Digester, Emit, Folder, Format, Store, Want};
use crate::scan::{Node, Records, Shape};
use paths::FileKind;

/// A status file lists every round and tool, and reaches a few megabytes in a long run.
const MAX_DOCUMENT_BYTES: usize = 32 << 20;

/// How much is kept of a reason, an error or a tool's target.
const LINE_BYTES: usize = 240;

/// How much is kept of a task or an answer. A task is in no transcript, so this is all that can be shown of it.
const EXCERPT_BYTES: usize = 1200;

pub struct Massgen;

impl Format for Massgen {
    fn owns(&self, folder: &Folder) -> bool {
        walk::owns(folder)
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        walk::wants(folder, is_owner)
    }

    fn claims(&self, path: &str, start: &[u8]) -> bool {
        // The time comes first in an event, and its type second.
        let is_event =
            start.starts_with(br#"{"timestamp":"#) && memchr::memmem::find(start, br#""event_type""#).is_some();
        is_event && FileKind::of(path) == Some(FileKind::Events)
    }

    fn digester(&self, path: &str) -> Digester {
        match FileKind::of(path) {
            Some(FileKind::Events) => Digester::Lines(Box::<digest::EventDigester>::default()),
            _ => Digester::Document { max_bytes: MAX_DOCUMENT_BYTES, digest: documents::digest },
        }
    }

    fn store(&self) -> Box<dyn Store> {
        Box::<store::Files>::default()
    }

    fn rows(&self, selector: &str, emit: Emit) -> Box<dyn Records> {
        Box::new(rows::RowMaker::new(selector, emit))
    }
}

/// The start of a message, with its line breaks.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    match (EXCERPT_BYTES..text.len()).find(|&at| text.is_char_boundary(at)) {
        Some(end) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Any other item of a list holds nothing, and a damaged file may have millions of them.
fn is_object(node: &Node) -> bool {
    node.shape() == Shape::Object
}

/// Fills in a text that is not yet known.
fn fill(text: &mut String, other: &str) {
    if text.is_empty() {
        text.push_str(other);
    }
}
