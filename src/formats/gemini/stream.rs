//! What `gemini --output-format stream-json` prints: the main agent's events, and at the end each model's totals.

use super::tools::Input;
use crate::assemble::link_files;
use crate::assemble::rows::{markdown, plain};
use crate::assemble::values::{error_message, first_record, has_key};
use crate::events::{Event, EventReader, Events, PrintedRuns, Purpose, RequestEvent, RunDetail, Runs, Stamp};
use crate::format::rows::{Emit, RowMaker};
use crate::format::{Digester, FileFacts, Folder, Format, Linked, Recognition, Want};
use crate::model::{LogFormat, Status, Timestamp, Usage};
use crate::recording::{Outcome, RowKey, Size};
use crate::scan::{Damage, Fields, Json, Likeness, Node, Text, hash};

pub struct GeminiStream;

impl Format for GeminiStream {
    fn id(&self) -> &'static str {
        "gemini-stream"
    }

    /// It has no name of its own, and Claude Code's format already wants every `.jsonl`.
    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        vec![Want::No; folder.entries.len()]
    }

    fn recognises(&self, _path: &str, start: &str) -> Recognition {
        let is_init = |first: Node| first.text("type") == "init" && first.get("session_id").is_some();
        if has_key(start, "init") && is_init(first_record(start)) { Recognition::ByContent } else { Recognition::No }
    }

    fn splits_text(&self) -> bool {
        true
    }

    fn digester_of(&self, _path: &str, _start: &str) -> Digester {
        <Self as EventReader>::digester()
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<Runs<Self>>(files)
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        <Self as EventReader>::row_maker(selectors, emit)
    }
}

impl PrintedRuns for GeminiStream {
    const FORMAT: LogFormat = LogFormat::Gemini;
    const HAS_THREAD_TOTALS: bool = false;
    const NOTE: &str = "Gemini CLI's stream has only total tokens, its subagents' among them, and no exit codes. \
        For agents, failed commands and a profile, read the run's chat from ~/.gemini/tmp.";
}

#[derive(Default)]
pub struct Record<'a> {
    raw: &'a [u8],
    kind: Text<'a>,
    time: Text<'a>,
    /// Of the session or of the call.
    id: Text<'a>,
    /// Of the model or of the tool.
    name: Text<'a>,
    /// A message's role, a result's status or an error's severity.
    state: Text<'a>,
    text: Text<'a>,
    error: Text<'a>,
    parameters: &'a [u8],
    stats: &'a [u8],
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.raw = json.object(|json, key| match key {
            b"type" => record.kind = json.text(),
            b"timestamp" => record.time = json.text(),
            b"session_id" | b"tool_id" => record.id = json.word(),
            b"model" | b"tool_name" => record.name = json.text(),
            b"role" | b"status" | b"severity" => record.state = json.text(),
            b"content" | b"output" | b"message" => record.text = json.text(),
            b"error" => record.error = json.member(b"message", Json::text),
            b"parameters" => record.parameters = json.raw(),
            b"stats" => record.stats = json.raw(),
            _ => json.skip(),
        });
        record
    }

    fn likeness(&self) -> Likeness {
        if self.kind.is_empty() || self.time.is_empty() { Likeness::No } else { Likeness::Certain }
    }
}

impl EventReader for GeminiStream {
    type Record<'a> = Record<'a>;
    type Detail<'a> = RunDetail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Events<'w, Self>) {
        let time = Timestamp::parse(record.time.raw());
        let stamp = Stamp::new(time, RowKey(hash(record.raw, events.line())));
        let (id, name, text) = (events.name(record.id), events.name(record.name), events.start(record.text));
        let (chars, error) = (record.text.raw().len() as u64, &error_message(events.name(record.error)));
        let prose = || vec![markdown(record.text.decode())];
        match (record.kind.raw(), record.state.raw()) {
            (b"init", _) => events.add_detail(time, RunDetail::Start { session: id, model: name }),
            (b"message", b"user") => {
                events.add(stamp, Event::Prompt { text, size: Size::text(chars), label: "" }, prose)
            }
            (b"message", _) => events.add_fragment(stamp, Event::Reply { text, chars }, RunDetail::Piece, prose),
            (b"tool_use", _) => {
                let input = Input::new(record.parameters);
                events.add(Stamp::of_call(time, id), Event::Call(Box::new(input.event(id, name, false))), || {
                    input.parts()
                });
            }
            (b"tool_result", status) => {
                let (outcome, error) = match text.strip_prefix("Command exited with code: ") {
                    // Only a command that printed nothing shows its code.
                    Some(code) => (Outcome::Failed, &format!("Exit code {code}")),
                    None if status != b"error" => (Outcome::Done, error),
                    None if error.contains("denied by policy") => (Outcome::NotRun, error),
                    None => (Outcome::Failed, error),
                };
                let result = Event::Result { call: id, name: "", outcome, error, size: Size::text(chars) };
                events.add(Stamp::of_call(time, id), result, || vec![plain(record.text.or(record.error).decode())]);
            }
            (b"error", b"warning") => {
                events.add(stamp, Event::Note { label: "warning" }, || vec![plain(record.text.decode())])
            }
            (b"error", _) => events.add(stamp, Event::Error { message: &error_message(text) }, Vec::new),
            (b"result", status) => {
                read_totals(
                    &Node::from_json(&String::from_utf8_lossy(record.stats)).unwrap_or_default(),
                    stamp,
                    events,
                );
                let status = if status == b"error" { Status::Failed } else { Status::Completed };
                events.add(stamp, Event::End { status, error }, Vec::new);
            }
            _ => events.note(Damage::UnknownRecord),
        }
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.raw
    }
}

/// Early versions give one total for all models.
fn read_totals(stats: &Node, stamp: Stamp, events: &mut Events<GeminiStream>) {
    let mut totals: Vec<_> = stats.each("models").collect();
    if totals.is_empty() && stats.get("input_tokens").is_some() {
        totals.push((String::new(), stats.clone()));
    }
    for (model, total) in &totals {
        let names = ["input_tokens", "cached", "output_tokens", "total_tokens"];
        if names.iter().any(|name| total.is_bad_number(name)) {
            events.note(Damage::BadNumber);
        }
        let [input, cached, answer, all] = names.map(|name| total.count(name));
        // Thoughts are only in the sum of all.
        let output_tokens = all.saturating_sub(input).max(answer);
        let usage = Usage {
            input_tokens: input.saturating_sub(cached),
            cache_read_input_tokens: cached,
            output_tokens,
            ..Usage::default()
        };
        let thinking_tokens = Some(output_tokens - answer);
        let total = RequestEvent { purpose: Purpose::Total, model, usage, thinking_tokens, ..RequestEvent::default() };
        events.add(stamp, Event::Request(Box::new(total)), Vec::new);
    }
}
