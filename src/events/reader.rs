//! Runs a format's one reading of a record, to keep its facts or to show its rows.

use super::{CallEvent, Event, Fact, Stamp, rows};
use crate::assemble::EXCERPT_BYTES;
use crate::format::rows::{Emit, Role, RowDraft, RowMaker};
use crate::format::{Digester, LineDigester, write_fact};
use crate::model::{Part, Timestamp};
use crate::recording::Action;
use crate::scan::{Damage, Fields, Place, Sink, Tally, Text, Texts, preview};
use serde::Serialize;
use std::marker::PhantomData;

/// A format's reading of its records.
pub trait EventReader: Sized + 'static {
    /// The wanted fields of a record.
    type Record<'a>: Fields<'a>;
    /// What linking needs to know of an event besides what is shared.
    type Detail<'a>: Serialize + Default;

    /// It sees no other record, so that reading can begin at any line.
    fn read<'w, 'a: 'w>(record: &'w Self::Record<'a>, events: &mut Events<'w, Self>);

    /// The record as it is in the file, to show beside a row.
    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8];

    /// For [`crate::format::Format::digester_of`], if the file is JSON lines.
    fn digester() -> Digester {
        Digester::Lines(Box::new(EventSink::<Self>::of_facts()))
    }

    /// For [`crate::format::Format::row_maker`], if the file is JSON lines.
    fn row_maker(selectors: &[String], emit: Emit) -> RowMaker {
        RowMaker::Lines(Box::new(EventSink::<Self>::of_rows(selectors, emit)))
    }
}

/// Takes the events of one record.
pub struct Events<'w, R> {
    /// Holds decoded text until the record is done with.
    pub texts: &'w Texts,
    /// What is shown as the source of the rows from here on. Set it where a record holds several messages.
    pub source: &'w [u8],
    place: Place,
    output: &'w mut Output,
    tally: &'w mut Tally,
    reader: PhantomData<R>,
}

enum Output {
    Facts(Vec<u8>),
    /// A selector names an agent of the file. With none, every event is wanted.
    Rows {
        selectors: Vec<String>,
        emit: Emit,
    },
}

impl<'w, R: EventReader> Events<'w, R> {
    /// `body` is called only for a transcript or a search, so that is where to decode whole texts.
    pub fn add(&mut self, stamp: Stamp, event: Event, body: impl FnOnce() -> Vec<Part>) {
        self.add_with(stamp, event, R::Detail::default(), body);
    }

    pub fn add_with(&mut self, stamp: Stamp, event: Event, detail: R::Detail<'_>, body: impl FnOnce() -> Vec<Part>) {
        match self.output {
            Output::Facts(_) => self.keep(stamp, event, detail),
            Output::Rows { .. } => self.show(stamp, &event, body(), false),
        }
    }

    /// For text that is logged in pieces. Its row is joined to the one before, if that is of the same kind.
    pub fn add_fragment(
        &mut self,
        stamp: Stamp,
        event: Event,
        detail: R::Detail<'_>,
        body: impl FnOnce() -> Vec<Part>,
    ) {
        match self.output {
            Output::Facts(_) => self.keep(stamp, event, detail),
            Output::Rows { .. } => self.show(stamp, &event, body(), true),
        }
    }

    /// For a record that matters only to linking.
    pub fn add_detail(&mut self, time: Option<Timestamp>, detail: R::Detail<'_>) {
        self.keep(Stamp { time, ..Stamp::default() }, Event::Detail, detail);
    }

    /// Reports the record's line as damaged.
    pub fn note(&mut self, damage: Damage) {
        self.tally.note(damage, self.place.line);
    }

    /// From 1, and 0 in a document.
    pub fn line(&self) -> u64 {
        self.place.line
    }

    /// An id or a name.
    pub fn name<'a: 'w>(&self, text: Text<'a>) -> &'w str {
        self.texts.name(text)
    }

    /// Enough of a message for an excerpt, once its white space is folded.
    pub fn start<'a: 'w>(&self, text: Text<'a>) -> &'w str {
        self.texts.start(text, 2 * EXCERPT_BYTES)
    }

    fn keep(&mut self, stamp: Stamp, event: Event, detail: R::Detail<'_>) {
        let Output::Facts(facts) = self.output else { return };
        let short;
        let mut event = event;
        match &mut event {
            Event::Call(call) if !has_path(call) => {
                short = preview(call.target, EXCERPT_BYTES);
                call.target = &short;
            }
            Event::Result { error, .. } | Event::End { error, .. } if !error.is_empty() => {
                short = preview(error, EXCERPT_BYTES);
                *error = &short;
            }
            _ => {}
        }
        write_fact(facts, &Fact { line: self.place.line, stamp, event, detail });
    }

    fn show(&mut self, stamp: Stamp, event: &Event, parts: Vec<Part>, is_fragment: bool) {
        let Output::Rows { selectors, emit } = self.output else { return };
        let Some(row) = rows::row(event, parts) else { return };
        let role = if is_fragment { Role::Fragment } else { row.role };
        let row = RowDraft { role, key: stamp.row, timestamp: stamp.time, place: self.place, raw: self.source, ..row };
        let mut wanted = (0..selectors.len()).filter(|&at| selectors[at] == stamp.agent);
        let Some(first) = wanted.next().or(selectors.is_empty().then_some(0)) else { return };
        wanted.for_each(|selector| emit(RowDraft { selector, ..row.clone() }));
        emit(RowDraft { selector: first, ..row });
    }
}

fn has_path(call: &CallEvent) -> bool {
    matches!(call.action, Action::Read | Action::ReadPart | Action::Edit)
}

/// Takes the records of one file. A format whose files are not JSON lines calls [`Sink::accept`] itself.
pub struct EventSink<R> {
    texts: Texts,
    output: Output,
    reader: PhantomData<R>,
}

impl<R> EventSink<R> {
    pub fn of_facts() -> Self {
        EventSink { texts: Texts::default(), output: Output::Facts(Vec::new()), reader: PhantomData }
    }

    pub fn of_rows(selectors: &[String], emit: Emit) -> Self {
        EventSink { output: Output::Rows { selectors: selectors.to_vec(), emit }, ..EventSink::of_facts() }
    }
}

impl<R: EventReader> Sink for EventSink<R> {
    type Record<'a> = R::Record<'a>;

    fn accept(&mut self, record: &Self::Record<'_>, place: Place, tally: &mut Tally) {
        let EventSink { texts, output, reader } = self;
        R::read(record, &mut Events { texts, source: R::source(record), place, output, tally, reader: *reader });
        if texts.reset() {
            tally.note(Damage::BadText, place.line);
        }
    }
}

impl<R: EventReader> LineDigester for EventSink<R> {
    fn take_facts(&mut self) -> Vec<u8> {
        match &mut self.output {
            Output::Facts(facts) => std::mem::take(facts),
            Output::Rows { .. } => Vec::new(),
        }
    }
}
