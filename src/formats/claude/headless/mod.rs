//! What `claude -p` prints: a stream of events, one result, or an array of events.
//!
//! Most events are a transcript's records under other keys. So `event` turns them into such records, and `transcripts`
//! has Claude Code's own format link them. `totals` then adds what only the result states.

mod costs;
mod digest;
mod event;
mod link;
mod result;
mod rows;
mod totals;
mod transcripts;

use crate::assemble::link_files;
use crate::assemble::values::has_key;
use crate::format::rows::{Emit, RowMaker};
use crate::format::{Digester, Entry, FileFacts, Folder, Format, Linked, Recognition, Want};
use crate::scan::{Node, Place, Records, Shape, Tally};

/// An array is read whole, and is held about three times over while it is.
const MAX_ARRAY_BYTES: usize = 256 << 20;

pub struct Headless;

impl Format for Headless {
    fn id(&self) -> &'static str {
        "headless"
    }

    /// Claude Code's format already wants every `.jsonl`, and a `.json` that the user names.
    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        let is_output = |name: &str| name == "result.json" || name == "claude-execution-output.json";
        let want = |entry: &Entry| if !entry.is_folder && is_output(&entry.name) { Want::Yes } else { Want::No };
        folder.entries.iter().map(want).collect()
    }

    fn may_be_output(&self, _path: &str) -> bool {
        true
    }

    fn recognises(&self, _path: &str, start: &str) -> Recognition {
        // The first event may be indented over many lines, or follow what the program wrote to stderr.
        let may_be_event = |text: &&str| has_key(text, "session_id") || has_key(text, "duration_api_ms");
        let values = [start].into_iter().chain(start.lines()).filter(may_be_event).filter_map(Node::from_cut_json);
        let mut events =
            values.map(|value| if value.shape() == Shape::Array { value.items("").next() } else { Some(value) });
        if events.any(|event| event.as_ref().is_some_and(is_event)) { Recognition::ByContent } else { Recognition::No }
    }

    fn digester_of(&self, _path: &str, start: &str) -> Digester {
        match is_array(start) {
            true => Digester::Document { max_bytes: MAX_ARRAY_BYTES, digest: digest::array },
            false => Digester::Lines(Box::<digest::EventDigester>::default()),
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<Headless>(files)
    }

    fn row_maker(&self, _path: &str, start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        let mut rows = rows::Rows::new(selectors, emit);
        match is_array(start) {
            true => RowMaker::Document(Box::new(move |text| _ = read_array(text, &mut rows))),
            false => RowMaker::Lines(Box::new(rows)),
        }
    }
}

fn is_event(value: &Node) -> bool {
    let has = |key| value.get(key).is_some();
    let is_of_stream = matches!(value.text("type"), "system" | "assistant" | "user" | "result" | "stream_event");
    // A result's text may push its session's id out of sight.
    is_of_stream && has("session_id") && !has("sessionId") && !has("parentUuid") || has("duration_api_ms")
}

/// Unlike a warning such as `[warn] …` that comes before a stream.
fn is_array(start: &str) -> bool {
    start.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Hands on each whole event, and tells whether the array is whole too.
fn read_array(text: &str, sink: &mut dyn Records) -> bool {
    let (array, is_whole) = match Node::from_json(text) {
        Some(array) => (array, true),
        None => (Node::from_cut_json(text).unwrap_or_default(), false),
    };
    let mut events = array.items("").zip(1..).peekable();
    while let Some((event, line)) = events.next() {
        // The last event of a cut array may have had its brackets closed for it.
        if is_whole || events.peek().is_some() || text.contains(event.source()) {
            let one_line = event.source().replace(['\r', '\n'], " ");
            sink.take_checked(&one_line, Place { line, ..Place::default() }, &mut Tally::default());
        }
    }
    is_whole
}
