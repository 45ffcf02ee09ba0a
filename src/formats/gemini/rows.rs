//! Transcript rows. A selector lists the messages to leave out: those that are imported, copied or in an earlier file.

use super::digest::kind_of;
use super::facts::Kind;
use super::record::{Content, Message, Record, ToolCall};
use super::tools;
use crate::assemble::rows::{call_row, image, markdown, plain, result_row, row};
use crate::assemble::values::argument_parts;
use crate::format::rows::{Emit, RowDraft};
use crate::model::{Part, RowKind, Timestamp};
use crate::recording::{Outcome, RowKey};
use crate::scan::{Place, Sink, Tally, Text, hash};
use rustc_hash::FxHashSet;

pub struct RowWriter {
    left_out: Vec<FxHashSet<RowKey>>,
    emit: Emit,
}

impl RowWriter {
    pub fn new(selectors: &[String], emit: Emit) -> Self {
        let keys = |list: &String| {
            list.split(['-', ' ']).filter_map(|key| u64::from_str_radix(key, 16).ok()).map(RowKey).collect()
        };
        let mut left_out: Vec<_> = selectors.iter().map(keys).collect();
        left_out.resize_with(left_out.len().max(1), Default::default);
        RowWriter { left_out, emit }
    }

    pub fn document(&mut self, text: &str) {
        Record::of_document(text, |record, _| self.accept(record, Place::default(), &mut Tally::default()));
    }
}

impl Sink for RowWriter {
    type Record<'a> = Record<'a>;

    /// A message is written again as it grows. Each piece keeps its key, so only its first draft counts.
    fn accept(&mut self, record: &Record, place: Place, _tally: &mut Tally) {
        for message in record.all_messages() {
            let key = message.key();
            for (selector, _) in self.left_out.iter().enumerate().filter(|(_, keys)| !keys.contains(&key)) {
                for row in rows(message) {
                    (self.emit)(RowDraft { selector, place, raw: message.raw, ..row });
                }
            }
        }
    }
}

fn rows(message: &Message) -> Vec<RowDraft<'static>> {
    let (key, timestamp) = (message.key(), message.time());
    let thought = |[subject, description]: &[Text; 2]| match (subject.decode(), description.decode()) {
        (subject, description) if subject.is_empty() => markdown(description),
        (subject, description) => markdown(format!("**{subject}** {description}")),
    };
    let thoughts = message.thoughts.iter().map(thought).collect();
    let said = |of_text| parts(&message.content, of_text);
    let (kind, label, parts) = match kind_of(message) {
        Kind::Prompt => (RowKind::Prompt, "", [parts(&message.typed, markdown), said(markdown)].concat()),
        Kind::Response => (RowKind::Text, "", said(markdown)),
        Kind::SessionContext => (RowKind::Event, "session_context", said(plain)),
        Kind::Snapshot => (RowKind::Compaction, "", said(plain)),
        Kind::Error => (RowKind::Error, "", said(plain)),
        Kind::Cancelled | Kind::Compressed | Kind::Note => (RowKind::Event, "", said(plain)),
        Kind::Results | Kind::Padding => return Vec::new(),
    };
    let own = [
        RowDraft { index: 1, kind: RowKind::Thinking, parts: thoughts, ..RowDraft::default() },
        RowDraft { parts, ..row(kind, label, plain("")) },
    ];
    let own = own.into_iter().filter(|row| !row.parts.is_empty()).map(|row| RowDraft { key, timestamp, ..row });
    own.chain(message.calls.iter().flat_map(|call| call_rows(call, timestamp))).collect()
}

fn call_rows(call: &ToolCall, timestamp: Option<Timestamp>) -> impl Iterator<Item = RowDraft<'static>> + use<> {
    let (id, name, input) = (call.id.decode(), call.name.decode(), call.arguments());
    let key = RowKey(hash(call.id.raw(), 1));
    let shown = match (input.get("old_string"), input.get("new_string")) {
        (Some(before), Some(after)) => {
            let edit = Part::Edit { before: before.text("").to_owned(), after: after.text("").to_owned() };
            vec![plain(tools::target(&input)), edit]
        }
        _ => argument_parts(&input),
    };
    let result = tools::verdict(call).map(|verdict| {
        let mut parts = parts(&call.result, plain);
        parts.extend((parts.is_empty() && !call.shown.is_empty()).then(|| plain(call.shown.decode())));
        let row = result_row(&id, &name, verdict.outcome != Outcome::Done, parts);
        RowDraft { key, index: 1, timestamp: Timestamp::parse(call.time.raw()), ..row }
    });
    [RowDraft { key, timestamp, ..call_row(&id, &name, tools::target(&input), shown) }].into_iter().chain(result)
}

fn parts(content: &Content, of_text: fn(String) -> Part) -> Vec<Part> {
    let texts = content.outputs.iter().chain(&content.texts).map(|text| of_text(text.decode().into_owned()));
    texts
        .chain(content.files.iter().filter_map(|[media_type, data]| image(&media_type.decode(), data.decode())))
        .collect()
}
