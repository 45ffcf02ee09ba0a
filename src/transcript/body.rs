//! All of one row, read again from its file.

use super::drafts::{Collector, Drafts};
use super::{RowPlace, TranscriptFile};
use crate::format::rows::{Role, RowDraft};
use crate::model::{Part, RowBody};
use std::ops::Range;

/// Streams a part of a file into the body of one row.
pub struct BodyReader {
    drafts: Drafts<Body>,
    range: Range<u64>,
}

impl BodyReader {
    /// `place` is from this file's [`super::Listing`].
    pub fn new(file: &TranscriptFile, place: &RowPlace) -> Self {
        // Whose a record is may depend on earlier ones, which are not read. So the drafts of all are asked for.
        let file = TranscriptFile { selectors: Vec::new(), filters: Vec::new(), ..file.clone() };
        let drafts = Drafts::new(file, Body { missing: place.ids.iter().rev().cloned().collect(), ..Body::default() });
        match place.span {
            Some(span) => {
                BodyReader { drafts: drafts.starting_at(span), range: span.offset..span.offset + span.length }
            }
            None => BodyReader { drafts, range: 0..u64::MAX },
        }
    }

    /// The bytes to feed. It may end beyond the file.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.drafts.feed(chunk);
    }

    /// `None` if the file no longer holds the row's records there.
    pub fn finish(self) -> Option<RowBody> {
        let (Body { body, missing }, _) = self.drafts.finish();
        missing.is_empty().then_some(body)
    }
}

#[derive(Default)]
struct Body {
    body: RowBody,
    /// The ids of the drafts still to come, the next one last.
    missing: Vec<String>,
}

impl Collector for Body {
    fn add(&mut self, draft: RowDraft) {
        if self.missing.pop_if(|id| *id == draft.id()).is_none() {
            return;
        }
        let body = &mut self.body;
        body.raw.push(String::from_utf8_lossy(draft.raw).into_owned());
        match (draft.role, body.parts.last_mut(), draft.parts.as_slice()) {
            (Role::Result, ..) => body.result.extend(draft.parts),
            (Role::Fragment, Some(Part::Markdown { text }), [Part::Markdown { text: more }]) => text.push_str(more),
            _ => body.parts.extend(draft.parts),
        }
    }
}
