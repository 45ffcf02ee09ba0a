//! Transcript rows. A selector is the first line of a thread's own work, then the ids of the calls that failed, which
//! their results alone do not always show.

use super::facts::Injected;
use super::injected;
use super::record::{Body, Piece, Record};
use super::tools::{self, Invocation};
use crate::assemble::rows::{call_row, field, image, markdown, plain, result_row, row};
use crate::assemble::values::{argument_parts, error_message};
use crate::format::rows::{Emit, RowDraft};
use crate::model::{Part, RowKind};
use crate::scan::{Node, Place, Sink, Tally};
use rustc_hash::FxHashSet;

pub struct RowWriter {
    selectors: Vec<(u64, FxHashSet<String>)>,
    emit: Emit,
    /// A review's prompt is mirrored in the thread that asked for it.
    is_in_review: bool,
}

impl RowWriter {
    pub fn new(selectors: &[String], emit: Emit) -> Self {
        let read = |selector: &String| {
            let mut words = selector.split(' ');
            (words.next().and_then(|line| line.parse().ok()).unwrap_or(0), words.map(str::to_owned).collect())
        };
        let mut selectors: Vec<_> = selectors.iter().map(read).collect();
        selectors.resize_with(selectors.len().max(1), Default::default);
        RowWriter { selectors, emit, is_in_review: false }
    }

    /// Each with the piece of the record that names it.
    fn rows(&mut self, record: &Record, line: u64) -> Vec<(usize, RowDraft<'static>)> {
        let body = &record.body;
        let only = match record.kinds() {
            (b"response_item", b"message") if body.role.raw() != b"assistant" => return injected_rows(record),
            (b"response_item", b"message") => with_parts(RowKind::Text, prose(body)),
            (b"response_item", b"reasoning") => with_parts(RowKind::Thinking, prose(body)),
            (b"response_item", b"agent_message") | (b"inter_agent_communication", _) => Some(mail(body)),
            (b"response_item", kind) if kind.ends_with(b"_call") => {
                let (id, call) = (tools::call_id(record, line), Invocation::of(kind, body));
                let result = tools::is_hosted(kind).then(|| (1, result_row(&id, "", false, Vec::new())));
                let parts = Some(argument_parts(&call.arguments)).filter(|parts| !parts.is_empty());
                let parts = parts.unwrap_or_else(|| vec![plain(&call.source)]);
                let call = call_row(&id, &call.name, &call.target(), parts);
                return [(0, call)].into_iter().chain(result).collect();
            }
            (b"response_item", kind) if kind.ends_with(b"_output") => {
                let parts = body.pieces.iter().filter_map(|piece| part(piece, printed)).collect();
                Some(result_row(&body.call_id.decode(), "", false, parts))
            }
            (b"compacted", _) if body.message.is_empty() => {
                Some(row(RowKind::Compaction, "", plain("The summary is encrypted.")))
            }
            (b"compacted", _) => Some(row(RowKind::Compaction, "", markdown(body.message.decode()))),
            (b"event_msg", _) => self.event(record.item.as_deref().unwrap_or(body)),
            _ => None,
        };
        only.into_iter().map(|row| (0, row)).collect()
    }

    fn event(&mut self, body: &Body) -> Option<RowDraft<'static>> {
        match body.kind() {
            b"user_message" | b"UserMessage" if !self.is_in_review => with_parts(RowKind::Prompt, prose(body)),
            b"entered_review_mode" | b"EnteredReviewMode" => {
                self.is_in_review = true;
                Some(row(RowKind::Prompt, "review", markdown(body.message.decode())))
            }
            b"task_complete" | b"turn_complete" => {
                self.is_in_review = false;
                match error_message(body.rare("error").first_text(&["message", "", "codex_error_info"])) {
                    error if !error.is_empty() => Some(row(RowKind::Error, "", plain(error))),
                    _ => body
                        .message
                        .is_empty()
                        .then(|| row(RowKind::Event, "", plain("The turn ended without a message."))),
                }
            }
            b"turn_aborted" => {
                self.is_in_review = false;
                Some(row(RowKind::Event, "interrupted", plain("The turn was interrupted.")))
            }
            b"error" => Some(row(RowKind::Error, "", plain(error_message(&body.message.decode())))),
            b"thread_rolled_back" => Some(row(RowKind::Event, "undo", plain("The latest turns were undone."))),
            _ => None,
        }
    }
}

impl Sink for RowWriter {
    type Record<'a> = Record<'a>;

    fn accept(&mut self, record: &Record, place: Place, _tally: &mut Tally) {
        if self.selectors.iter().all(|(first_line, _)| place.line < *first_line) {
            return;
        }
        for (piece, row) in self.rows(record, place.line) {
            let (key, timestamp) = (record.key(piece, place.line), record.time());
            for (selector, (_, failed)) in self.selectors.iter().enumerate().filter(|(_, it)| place.line >= it.0) {
                let is_error = row.is_error || row.tool_use_id.as_ref().is_some_and(|id| failed.contains(id));
                (self.emit)(RowDraft { selector, key, place, raw: record.raw, timestamp, is_error, ..row.clone() });
            }
        }
    }
}

fn injected_rows(record: &Record) -> Vec<(usize, RowDraft<'static>)> {
    let row_of = |piece: &Piece| {
        let text = piece.text.decode();
        let (kind, label) = match injected::classify(&text, piece.text, record.body.role.raw() == b"user") {
            // An event repeats it if it is a prompt.
            Injected::Unknown if record.has_payload => return None,
            Injected::Unknown => (RowKind::Prompt, ""),
            Injected::Skill { name, .. } => (RowKind::Skill, name),
            Injected::Instructions(_) => (RowKind::Event, "AGENTS.md"),
            Injected::Report(_) => (RowKind::Event, "agent"),
            Injected::Hook => (RowKind::Event, "hook"),
            Injected::Reminder(tag) => (RowKind::Event, tag),
        };
        Some(row(kind, label, plain(&*text)))
    };
    record.body.pieces.iter().enumerate().filter_map(|(at, piece)| Some((at, row_of(piece)?))).collect()
}

fn mail(body: &Body) -> RowDraft<'static> {
    let text = body.first_text().decode();
    let (kind, text) = injected::mail(body, &text);
    let text = if text.is_empty() { plain("The message is encrypted.") } else { markdown(text) };
    row(if kind == "NEW_TASK" { RowKind::Prompt } else { RowKind::Event }, &body.author.decode(), text)
}

fn with_parts(kind: RowKind, parts: Vec<Part>) -> Option<RowDraft<'static>> {
    (!parts.is_empty()).then(|| RowDraft { kind, parts, ..RowDraft::default() })
}

fn prose(body: &Body) -> Vec<Part> {
    let message = Piece { text: body.message, ..Piece::default() };
    [&message].into_iter().chain(&body.pieces).filter_map(|piece| part(piece, |text| markdown(text))).collect()
}

fn part(piece: &Piece, of_text: fn(&str) -> Part) -> Option<Part> {
    if !piece.text.is_empty() {
        return Some(of_text(&piece.text.decode()));
    }
    let url = piece.image.decode();
    let (media_type, base64) = url.strip_prefix("data:")?.split_once(";base64,")?;
    image(media_type, base64)
}

/// A command's output is often wrapped in JSON, where its lines cannot be read.
fn printed(text: &str) -> Part {
    let json = text.starts_with('{').then(|| Node::from_json(text)).flatten().unwrap_or_default();
    match (json.get("output"), json.first_text(&["exit_code", "metadata.exit_code"])) {
        (Some(output), code) if !code.is_empty() => field(format!("exit code {code}"), output.text("")),
        _ => plain(text),
    }
}
