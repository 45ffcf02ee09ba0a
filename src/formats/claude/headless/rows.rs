//! Turns events into transcript rows.

use super::digest::tree;
use super::event::Event;
use super::result::RunResult;
use crate::assemble::rows::{markdown, plain, row};
use crate::format::rows::{Emit, RowDraft};
use crate::formats::claude::read::record::Record;
use crate::formats::claude::rows::record_rows;
use crate::model::{RowKind, Status};
use crate::recording::RowKey;
use crate::scan::{Place, Sink, Tally};
use rustc_hash::FxHashMap;

/// A line for the session, and one for each name that the events have for the agent. Main's is empty.
pub fn selector<'a>(session: &str, names: impl Iterator<Item = &'a String>) -> String {
    names.fold(session.to_owned(), |selector, name| format!("{selector}\n{name}"))
}

pub struct Rows {
    /// The index of a selector, by session and name. Empty to take every event.
    selectors: FxHashMap<(String, String), usize>,
    /// For each selector: the size of the agent's latest request.
    latest_context: FxHashMap<usize, u64>,
    emit: Emit,
}

impl Rows {
    pub fn new(selectors: &[String], emit: Emit) -> Self {
        let keys = selectors.iter().enumerate().flat_map(|(at, selector)| {
            let mut lines = selector.split('\n');
            let session = lines.next().unwrap_or_default();
            lines.map(move |name| ((session.to_owned(), name.to_owned()), at))
        });
        Rows { selectors: keys.collect(), latest_context: FxHashMap::default(), emit }
    }

    fn selector_of(&self, record: &Record) -> Option<usize> {
        let key = (record.session_id.decode().into_owned(), record.agent_id.decode().into_owned());
        if self.selectors.is_empty() { Some(0) } else { self.selectors.get(&key).copied() }
    }

    fn emit(&mut self, event: &Event, place: Place, selector: usize, drafts: Vec<RowDraft>) {
        let (raw, timestamp) = (event.record.raw, event.record.timestamp());
        for draft in drafts {
            (self.emit)(RowDraft { selector, place, raw, timestamp, ..draft });
        }
    }

    /// `may_repeat` if the stream may have had this response already.
    fn emit_record(&mut self, event: &Event, place: Place, record: &Record, may_repeat: bool) {
        let Some(selector) = self.selector_of(record) else { return };
        let context = record.message.usage.as_ref().map(|usage| usage.context_tokens());
        let is_same_response = context.is_some_and(|size| self.latest_context.insert(selector, size) == Some(size));
        if !(may_repeat && is_same_response) || self.selectors.is_empty() {
            let key = record.key(record.uuid_hash(), record.timestamp(), place.line);
            self.emit(event, place, selector, record_rows(record, key));
        }
    }
}

impl Sink for Rows {
    type Record<'a> = Event<'a>;

    fn accept(&mut self, event: &Event, place: Place, _: &mut Tally) {
        event.with_last_response(|record| self.emit_record(event, place, record, true));
        event.with_record(|record| self.emit_record(event, place, record, false));
        if let Some(selector) = self.selector_of(&event.record).filter(|_| event.record.kind() == b"result") {
            let result = tree(&event.record);
            let draft = match RunResult::read(&result) {
                RunResult { status: Status::Completed, .. } => {
                    row(RowKind::Event, "result", markdown(result.text("result")))
                }
                RunResult { text, .. } => row(RowKind::Error, "result", plain(text)),
            };
            self.emit(event, place, selector, vec![RowDraft { key: RowKey(event.id()), ..draft }]);
        }
    }
}
