//! Streams a file through its format's row maker, whether that takes lines or a whole document.

use super::TranscriptFile;
use crate::format::START_BYTES;
use crate::format::rows::{Role, RowDraft, RowMaker};
use crate::formats::FORMATS;
use crate::recording::RowFilter;
use crate::scan::{Lines, Place, Position, document_text};
use std::cell::RefCell;
use std::rc::Rc;

/// Makes something of a file's drafts.
pub trait Collector: Default + 'static {
    fn add(&mut self, draft: RowDraft);
}

pub struct Drafts<C> {
    file: TranscriptFile,
    collector: Rc<RefCell<C>>,
    /// `None` until the file's start has come.
    maker: Option<RowMaker>,
    lines: Lines,
    /// The file's start, or all of a document.
    held: Vec<u8>,
}

impl<C: Collector> Drafts<C> {
    pub fn new(file: TranscriptFile, collector: C) -> Self {
        let collector = Rc::new(RefCell::new(collector));
        Drafts { file, collector, maker: None, lines: Lines::new(Position::default()), held: Vec::new() }
    }

    /// For a file of lines that is fed from a place on.
    pub fn starting_at(mut self, place: Place) -> Self {
        self.lines = Lines::new(Position::at(place));
        self.begin();
        self
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        match &mut self.maker {
            Some(RowMaker::Lines(records)) => self.lines.feed(chunk, &mut **records),
            Some(RowMaker::Document(_)) => self.held.extend_from_slice(chunk),
            Some(RowMaker::None) => {}
            None => {
                let (wanted, rest) = chunk.split_at(chunk.len().min(START_BYTES - self.held.len()));
                self.held.extend_from_slice(wanted);
                if self.held.len() == START_BYTES {
                    self.begin();
                    self.feed(rest);
                }
            }
        }
    }

    fn begin(&mut self) {
        let (start, collector) = (std::mem::take(&mut self.held), Rc::clone(&self.collector));
        let filters = std::mem::take(&mut self.file.filters);
        let emit = Box::new(move |mut draft: RowDraft| {
            if let Some(filter) = filters.get(draft.selector) {
                if is_skipped(&draft, filter) {
                    return;
                }
                draft.is_error ^= is_misjudged(&draft, filter);
            }
            collector.borrow_mut().add(draft);
        });
        let TranscriptFile { path, format, selectors, .. } = &self.file;
        self.maker = Some(FORMATS[*format].row_maker(path, &document_text(&start), selectors, emit));
        self.feed(&start);
    }

    /// The collector, and whether the places of its drafts are offsets into the file.
    pub fn finish(mut self) -> (C, bool) {
        if self.maker.is_none() {
            self.begin();
        }
        let has_offsets = matches!(self.maker, Some(RowMaker::Lines(_))) && !self.lines.is_converted();
        match self.maker {
            Some(RowMaker::Lines(mut records)) => _ = self.lines.finish(&mut *records),
            Some(RowMaker::Document(make_rows)) => make_rows(&document_text(&self.held)),
            _ => {}
        }
        (self.collector.take(), has_offsets)
    }
}

fn is_skipped(draft: &RowDraft, filter: &RowFilter) -> bool {
    u32::try_from(draft.place.line).is_ok_and(|line| filter.skipped_lines.iter().any(|lines| lines.contains(&line)))
        || !filter.skipped_rows.is_empty() && filter.skipped_rows.binary_search(&draft.key.id()).is_ok()
}

fn is_misjudged(draft: &RowDraft, filter: &RowFilter) -> bool {
    let call = draft.tool_use_id.as_ref().filter(|_| draft.role == Role::Result);
    call.is_some_and(|id| filter.misjudged_calls.binary_search(id).is_ok())
}
