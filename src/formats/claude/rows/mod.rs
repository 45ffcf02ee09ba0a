//! Turns records into transcript rows.

mod context;

use super::link::log::{AgentKey, Chains, Location, Section};
use super::read::lines::retry_reason;
use super::read::message::Block;
use super::read::notices::teammate_messages;
use super::read::record::Record;
use super::read::user_text::{UserText, block_key, chief_block, queued_prompt, tag};
use crate::assemble::arguments;
use crate::assemble::rows::{self, call_row, plain, result_row, row};
use crate::format::rows::{Emit, Role, RowDraft};
use crate::model::{Part, RowKind};
use crate::recording::RowKey;
use crate::scan::{Cursor, Json, Place, Shape, Sink, Tally, Text, non_empty};
use rustc_hash::FxHashMap;

/// Says which records of its file a section has.
pub fn selector(section: &Section) -> String {
    match (section.location, section.agent_key) {
        (Location::OwnFile, _) => "file:".to_owned(),
        (Location::Progress, AgentKey::Agent(id)) => format!("progress:{id}"),
        (_, AgentKey::Agent(id)) => format!("agent:{id}"),
        (_, AgentKey::Inline(key)) => format!("inline:{key}"),
        (_, AgentKey::Main) => "main:".to_owned(),
    }
}

pub struct Rows {
    /// The index of each selector.
    selectors: FxHashMap<String, usize>,
    chains: Chains,
    emit: Emit,
}

impl Rows {
    pub fn new(selectors: &[String], emit: Emit) -> Self {
        Rows { selectors: selectors.iter().cloned().zip(0..).collect(), chains: Chains::default(), emit }
    }

    /// The selector of the agent that wrote a record into a shared file.
    fn author(&mut self, record: &Record, line: u64) -> String {
        if !record.agent_id.is_empty() {
            format!("agent:{}", record.agent_id.decode())
        } else if record.is_sidechain == Some(true) {
            let uuid = record.uuid_hash();
            format!(
                "inline:{}",
                self.chains.root(record.key(uuid, record.timestamp(), line).0, uuid, record.parent_hash())
            )
        } else {
            "main:".to_owned()
        }
    }

    fn emit_rows(&mut self, selector: usize, outer: &Record, record: &Record, place: Place) {
        let own_time = record.timestamp();
        let key = record.key(record.uuid_hash(), own_time, place.line);
        let timestamp = own_time.or_else(|| outer.timestamp());
        for draft in record_rows(record, key) {
            (self.emit)(RowDraft { selector, place, raw: outer.raw, timestamp, ..draft });
        }
    }
}

impl Sink for Rows {
    type Record<'a> = Record<'a>;

    fn accept(&mut self, outer: &Record, place: Place, _tally: &mut Tally) {
        let nested = outer.progress.as_deref().filter(|_| !outer.progress_agent_id.is_empty());
        if self.selectors.is_empty() {
            return self.emit_rows(0, outer, nested.unwrap_or(outer), place);
        }
        let via = nested.map(|nested| (format!("progress:{}", outer.progress_agent_id.decode()), nested));
        for (selector, record) in
            [("file:".to_owned(), outer), (self.author(outer, place.line), outer)].into_iter().chain(via)
        {
            if let Some(&selector) = self.selectors.get(&selector) {
                self.emit_rows(selector, outer, record, place);
            }
        }
    }
}

/// Each has its key and its index. Leaves it to the caller to say where they are from.
pub fn record_rows(record: &Record, key: RowKey) -> Vec<RowDraft<'static>> {
    let rows = match record.kind() {
        b"user" => return user_rows(record, key),
        b"assistant" => {
            let rows: Vec<_> = record.message.blocks.iter().filter_map(|block| block_row(record, block)).collect();
            // It was paid for, so a figure may lead to it.
            let is_bare = rows.first().is_none_or(|first| first.role == Role::Result) && record.message.usage.is_some();
            let bare = is_bare.then(|| row(RowKind::Event, "response", plain("It holds no text and no call.")));
            bare.into_iter().chain(rows).collect()
        }
        b"system" => Vec::from_iter(system_row(record)),
        b"attachment" if record.attachment.kind.raw() == b"queued_command" => {
            vec![user_row(record, queued_prompt(record))]
        }
        b"attachment" => Vec::from_iter(context::attachment(record)),
        b"api-request-shape" => return vec![context::system_prompt(record)],
        _ => Vec::new(),
    };
    rows.into_iter().enumerate().map(|(index, row)| RowDraft { key, index, ..row }).collect()
}

/// Every block that is no result is an input of its own, and so has a key of its own.
fn user_rows(record: &Record, key: RowKey) -> Vec<RowDraft<'static>> {
    let chief = chief_block(record);
    let of_block = |(at, block): (usize, &Block)| {
        let unshown = || row(RowKind::Event, &block.kind.decode(), plain("It cannot be shown here."));
        let row = block_row(record, block).unwrap_or_else(unshown);
        match chief {
            None => RowDraft { key, index: at, ..row },
            Some(chief) => RowDraft { key: block_key(key, if at == chief { 0 } else { at + 1 }), ..row },
        }
    };
    record.message.blocks.iter().enumerate().map(of_block).collect()
}

fn markdown(text: Text) -> Part {
    rows::markdown(text.decode())
}

fn block_row(record: &Record, block: &Block) -> Option<RowDraft<'static>> {
    let (id, name) = (block.id.decode(), block.name.decode());
    Some(match block.kind.raw() {
        _ if block.is_call() => {
            call_row(&id, &name, &block.target.decode(), arguments::parts(block.input, ["old_string", "new_string"]))
        }
        _ if block.is_result() => {
            result_row(&id, &name, block.is_error, Cursor::new(block.raw).member(b"content", result_parts))
        }
        _ if block.is_thinking() => row(RowKind::Thinking, "", markdown(block.text)),
        b"image" => RowDraft { target: Some("Image".to_owned()), ..row(RowKind::Prompt, "", image(block.raw)?) },
        b"text" if record.kind() == b"user" => user_row(record, block.text),
        b"text"
            if record.is_api_error || record.message.is_synthetic() && block.text.raw().starts_with(b"API Error") =>
        {
            row(RowKind::Error, "", plain(block.text.decode()))
        }
        b"text" => row(RowKind::Text, "", markdown(block.text)),
        _ => return None,
    })
}

fn user_row(record: &Record, source: Text) -> RowDraft<'static> {
    let text = source.decode();
    let inside = |name| tag(&text, name).unwrap_or_default();
    let event = |label, shown: &str| RowDraft { target: non_empty(shown), ..row(RowKind::Event, label, plain(&*text)) };
    match UserText::of(record, source) {
        UserText::Prompt => row(RowKind::Prompt, "", markdown(source)),
        UserText::Teammate => {
            let messages = teammate_messages(&text);
            // Messages of the protocol, such as "I am idle", are JSON.
            let part = |(_, message): &(&str, &str)| match message.starts_with('{') {
                true => plain(*message),
                false => rows::markdown(*message),
            };
            let mut senders: Vec<_> = messages.iter().map(|(sender, _)| *sender).collect();
            senders.dedup();
            RowDraft {
                parts: messages.iter().map(part).collect(),
                ..row(RowKind::Prompt, &senders.join(", "), plain(""))
            }
        }
        UserText::Command => {
            let command = format!("/{} {}", inside("command-name").trim_start_matches('/'), inside("command-args"));
            let kind = if text.trim_start().starts_with("<command-message>") { RowKind::Skill } else { RowKind::Event };
            row(
                kind,
                if inside("skill-format").is_empty() { "command" } else { "preloaded" },
                plain(command.trim_end()),
            )
        }
        UserText::AddedText if text.starts_with("Base directory") || !record.source_tool_use_id.is_empty() => {
            row(RowKind::Skill, "skill text", markdown(source))
        }
        UserText::AddedText => row(RowKind::Event, "added text", markdown(source)),
        UserText::Summary => row(RowKind::Event, "summary", markdown(source)),
        UserText::Notification => event("notification", inside("summary")),
        UserText::CommandOutput => event("output", inside("local-command-stdout")),
        UserText::Interrupt => RowDraft { is_error: true, ..event("interrupted", "") },
        UserText::Reminder => event("note", inside("system-reminder")),
    }
}

fn system_row(record: &Record) -> Option<RowDraft<'static>> {
    Some(match record.subtype.raw() {
        b"compact_boundary" => row(RowKind::Compaction, "", plain("Conversation compacted")),
        b"api_error" => row(RowKind::Error, "retried", plain(retry_reason(record).decode())),
        b"local_command" => user_row(record, record.content),
        _ if record.content.is_empty() => return None,
        _ => row(RowKind::Event, &record.subtype.decode().replace('_', " "), plain(record.content.decode())),
    })
}

fn result_parts(content: &mut Cursor) -> Vec<Part> {
    let mut parts = Vec::new();
    match content.shape() {
        Shape::String => parts.push(plain(content.text().decode())),
        Shape::Array => content.array(|item| {
            let source = item.raw();
            let [kind, text] = Cursor::new(source).words(["type", "text"]);
            let known = if kind.raw() == b"text" { Some(plain(text.decode())) } else { image(source) };
            parts.push(known.unwrap_or_else(|| plain(String::from_utf8_lossy(source))));
        }),
        _ => parts.push(plain(String::from_utf8_lossy(content.raw()))),
    }
    parts
}

fn image(block: &[u8]) -> Option<Part> {
    let [media_type, data] =
        Cursor::new(block).member(b"source", |source| source.words(["media_type", "data"])).map(Text::decode);
    rows::image(&media_type, data)
}
