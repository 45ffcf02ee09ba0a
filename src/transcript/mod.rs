//! Transcripts, made by reading a file again: rows for a list, one row's body, or the rows that match a search.

use crate::format::draft::RowKey;
pub(crate) use crate::format::rows::{Role, RowDraft};
use crate::formats::FORMATS;
use crate::model::{Part, Row, RowBody, SearchHit};
use crate::scan::{Lines, Place, Position, Records, preview};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::rc::Rc;

const PREVIEW_BYTES: usize = 240;
const SNIPPET_BYTES: usize = 60;

/// Where to find one draft of a row again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub place: Place,
    /// The draft's id, by which it is known to be the same.
    id: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Listing {
    pub rows: Vec<Row>,
    /// For each row.
    pub pieces: Vec<Vec<Piece>>,
    pub hits: Vec<SearchHit>,
}

#[derive(Default)]
struct Collector {
    listing: Listing,
    /// In lower case.
    query: Option<String>,
    seen: FxHashSet<(RowKey, usize)>,
    calls: FxHashMap<String, usize>,
    matched: FxHashSet<usize>,
    /// The end of the last row's text, so that a match may span fragments.
    run: String,
}

impl Collector {
    fn add(&mut self, draft: RowDraft) {
        if !self.seen.insert((draft.key, draft.index)) {
            return;
        }
        let Listing { rows, pieces, .. } = &mut self.listing;
        let call = draft.tool_use_id.as_ref().and_then(|id| self.calls.get(id)).copied();
        let first_text = texts(&draft.parts).next().unwrap_or_default();
        let at = match (draft.role, call) {
            (Role::Row, Some(_)) => return,
            (Role::Result, Some(at)) => {
                let row = &mut rows[at];
                row.is_error = draft.is_error;
                row.duration_ms = Some(draft.timestamp.zip(row.timestamp).map_or(0, |(end, start)| end.since(start)));
                at
            }
            (Role::Fragment, _) if rows.last().is_some_and(|row| row.kind == draft.kind) => {
                let at = rows.len() - 1;
                self.run.push_str(first_text);
                if !rows[at].preview.ends_with('…') {
                    rows[at].preview = preview(&self.run, PREVIEW_BYTES);
                } else {
                    let keep = first_text.len() + PREVIEW_BYTES;
                    self.run.drain(..boundary(&self.run, self.run.len().saturating_sub(keep)));
                }
                at
            }
            _ => {
                self.calls.extend(draft.tool_use_id.clone().map(|id| (id, rows.len())));
                self.run = if draft.role == Role::Fragment { first_text.to_owned() } else { String::new() };
                pieces.push(Vec::new());
                rows.push(Row {
                    id: draft.id(),
                    kind: draft.kind,
                    timestamp: draft.timestamp,
                    label: draft.label.clone(),
                    preview: preview(draft.target.as_deref().unwrap_or(first_text), PREVIEW_BYTES),
                    tool_use_id: draft.tool_use_id.clone(),
                    duration_ms: None,
                    is_error: draft.is_error,
                });
                rows.len() - 1
            }
        };
        pieces[at].push(Piece { place: draft.place, id: draft.id() });
        self.search(at, &draft);
    }

    fn search(&mut self, at: usize, draft: &RowDraft) {
        let Some(query) = self.query.as_deref().filter(|_| !self.matched.contains(&at)) else { return };
        let run = (draft.role == Role::Fragment).then_some(self.run.as_str());
        let mut haystacks = run.into_iter().chain(texts(&draft.parts)).chain(draft.label.as_deref());
        if let Some(hit) = haystacks.find_map(|text| find(text, query)) {
            let row = &self.listing.rows[at];
            self.listing.hits.push(SearchHit { row_id: row.id.clone(), kind: row.kind, ..hit });
            self.matched.insert(at);
        }
    }
}

fn texts(parts: &[Part]) -> impl Iterator<Item = &str> {
    let of_part = |part| match part {
        &Part::Markdown { ref text } | &Part::Plain { ref text, .. } => [Some(text.as_str()), None],
        Part::Edit { before, after } => [Some(before.as_str()), Some(after.as_str())],
        Part::Image { .. } => [None, None],
    };
    parts.iter().flat_map(of_part).flatten()
}

fn boundary(text: &str, at: usize) -> usize {
    (at..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}

/// Lower case that keeps every character's length, so that an index into it is one into the original.
fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

fn find(text: &str, query: &str) -> Option<SearchHit> {
    let start = fold_case(text).find(query)?;
    let end = start + query.len();
    let one_line = |text: &str| text.replace(['\n', '\r', '\t'], " ");
    Some(SearchHit {
        before: one_line(&text[boundary(text, start.saturating_sub(SNIPPET_BYTES))..start]),
        text: one_line(&text[start..end]),
        after: one_line(&text[end..boundary(text, end + SNIPPET_BYTES)]),
        ..SearchHit::default()
    })
}

/// Streams one source of a transcript.
pub struct RowReader {
    lines: Lines,
    maker: Box<dyn Records>,
    collector: Rc<RefCell<Collector>>,
}

impl RowReader {
    pub fn new(format: usize, selector: &str, query: Option<&str>) -> Self {
        let collector = Rc::new(RefCell::new(Collector { query: query.map(fold_case), ..Collector::default() }));
        let target = Rc::clone(&collector);
        let maker = FORMATS[format].rows(selector, Box::new(move |draft| target.borrow_mut().add(draft)));
        RowReader { lines: Lines::new(Position::default()), maker, collector }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        self.lines.feed(chunk, &mut *self.maker);
    }

    pub fn finish(mut self) -> Listing {
        self.lines.finish(&mut *self.maker);
        let Collector { listing, query, .. } = self.collector.take();
        if query.is_some() { Listing { hits: listing.hits, ..Listing::default() } } else { listing }
    }
}

/// Adds one piece to a row's body, given the bytes now at its place. False if they are no longer that record.
///
/// The empty selector asks a format for the rows of every record, whoever's they are.
pub fn add_piece(body: &mut RowBody, format: usize, piece: &Piece, bytes: &[u8]) -> bool {
    let found = Rc::new(RefCell::new(None));
    let (target, id) = (Rc::clone(&found), piece.id.clone());
    let keep = move |draft: RowDraft| {
        if draft.id() == id {
            *target.borrow_mut() = Some((draft.role, draft.parts, String::from_utf8_lossy(draft.raw).into_owned()));
        }
    };
    let mut maker = FORMATS[format].rows("", Box::new(keep));
    let mut lines = Lines::new(Position::at(piece.place));
    lines.feed(bytes, &mut *maker);
    lines.finish(&mut *maker);

    let Some((role, parts, raw)) = found.take() else { return false };
    body.raw.push(raw);
    match (role, body.parts.last_mut(), parts.as_slice()) {
        (Role::Result, ..) => body.result.extend(parts),
        (Role::Fragment, Some(Part::Markdown { text }), [Part::Markdown { text: more }]) => text.push_str(more),
        _ => body.parts.extend(parts),
    }
    true
}
