//! Joins drafts into rows: a call with its result, and text that was logged in fragments.

use super::TranscriptFile;
use super::drafts::{Collector, Drafts};
use crate::format::rows::{Role, RowDraft};
use crate::model::{Part, Row};
use crate::recording::RowKey;
use crate::scan::{Place, preview};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

const PREVIEW_BYTES: usize = 240;

/// Streams a file into the rows of its transcript.
pub struct RowReader(Drafts<Vec<Rows>>);

/// The rows in one file.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Listing {
    /// In order. Two files of one agent may overlap, and then give rows with equal ids.
    pub rows: Vec<Row>,
    /// For each row.
    pub places: Vec<RowPlace>,
}

/// Where a [`super::BodyReader`] finds a row again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RowPlace {
    /// Those of its drafts, by which they are known to be the same.
    pub(super) ids: Vec<String>,
    /// From its first record to its last. `None` if the file can only be read whole.
    pub(super) span: Option<Place>,
}

impl RowReader {
    /// To read a file from its start.
    pub fn new(file: &TranscriptFile) -> Self {
        RowReader(Drafts::new(file.clone(), file.selectors.iter().map(|_| Rows::default()).collect()))
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.0.feed(chunk);
    }

    /// After the last chunk.
    pub fn finish(self) -> Listing {
        let (selections, has_offsets) = self.0.finish();
        let entries = selections.into_iter().flat_map(|selection| selection.entries);
        let (rows, places) =
            entries.map(|(row, place)| (row, RowPlace { span: place.span.filter(|_| has_offsets), ..place })).unzip();
        Listing { rows, places }
    }
}

impl Collector for Vec<Rows> {
    fn add(&mut self, draft: RowDraft) {
        self[draft.selector].add(&draft);
    }
}

/// The rows of one selector.
#[derive(Default)]
pub struct Rows {
    entries: Vec<(Row, RowPlace)>,
    seen: FxHashSet<(RowKey, usize)>,
    calls: FxHashMap<String, usize>,
    /// The end of the last row's text, if that comes in fragments.
    joined: String,
}

impl Rows {
    /// The index of the row that the draft begins or adds to. `None` for a replay.
    pub fn add(&mut self, draft: &RowDraft) -> Option<usize> {
        if !self.seen.insert((draft.key, draft.index)) {
            return None;
        }
        let call = draft.tool_use_id.as_ref().and_then(|id| self.calls.get(id)).copied();
        let at = match (draft.role, call) {
            (Role::Row, Some(_)) => return None,
            (Role::Result, Some(at)) => {
                let row = &mut self.entries[at].0;
                row.is_error = draft.is_error;
                row.duration_ms = Some(draft.timestamp.zip(row.timestamp).map_or(0, |(end, start)| end.since(start)));
                at
            }
            (Role::Fragment, _) if self.entries.last().is_some_and(|(row, _)| row.kind == draft.kind) => {
                self.add_fragment(first_text(draft))
            }
            _ => self.add_row(draft),
        };
        let RowPlace { ids, span } = &mut self.entries[at].1;
        ids.push(draft.id());
        let span = span.get_or_insert(draft.place);
        span.length = (draft.place.offset + draft.place.length).saturating_sub(span.offset);
        Some(at)
    }

    fn add_row(&mut self, draft: &RowDraft) -> usize {
        let at = self.entries.len();
        self.calls.extend(draft.tool_use_id.clone().map(|id| (id, at)));
        self.joined = if draft.role == Role::Fragment { first_text(draft).to_owned() } else { String::new() };
        let row = Row {
            id: draft.id(),
            kind: draft.kind,
            timestamp: draft.timestamp,
            label: draft.label.clone(),
            preview: preview(draft.target.as_deref().unwrap_or(first_text(draft)), PREVIEW_BYTES),
            tool_use_id: draft.tool_use_id.clone(),
            duration_ms: None,
            is_error: draft.is_error,
        };
        self.entries.push((row, RowPlace { ids: Vec::new(), span: None }));
        at
    }

    fn add_fragment(&mut self, text: &str) -> usize {
        let at = self.entries.len() - 1;
        let row = &mut self.entries[at].0;
        self.joined.push_str(text);
        if row.preview.ends_with('…') {
            let unneeded = self.joined.len().saturating_sub(text.len() + PREVIEW_BYTES);
            self.joined.drain(..boundary(&self.joined, unneeded));
        } else {
            row.preview = preview(&self.joined, PREVIEW_BYTES);
        }
        at
    }

    pub fn row(&self, at: usize) -> &Row {
        &self.entries[at].0
    }

    /// The latest fragment with some of the text before it, so that a match may span fragments.
    pub fn joined_text(&self) -> &str {
        &self.joined
    }
}

pub fn texts(parts: &[Part]) -> impl Iterator<Item = &str> {
    let of_part = |part| match part {
        &Part::Markdown { ref text } | &Part::Plain { ref text, .. } => [Some(text.as_str()), None],
        Part::Edit { before, after } => [Some(before.as_str()), Some(after.as_str())],
        Part::Image { .. } => [None, None],
    };
    parts.iter().flat_map(of_part).flatten()
}

fn first_text<'a>(draft: &'a RowDraft) -> &'a str {
    texts(&draft.parts).next().unwrap_or_default()
}

/// The first start of a character at or after an index.
pub fn boundary(text: &str, at: usize) -> usize {
    (at..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}
