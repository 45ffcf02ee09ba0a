//! Rows for what Claude Code puts into the context by itself. All of it is paid for, so all of it can be opened.

use crate::assemble::rows::{field, plain};
use crate::format::rows::RowDraft;
use crate::formats::claude::read::attachments::{Attachment, NOT_TEXT};
use crate::formats::claude::read::facts::InputKind;
use crate::formats::claude::read::record::Record;
use crate::formats::claude::read::system_prompt;
use crate::model::RowKind;
use crate::recording::RowKey;
use crate::scan::{Cursor, Json, Shape, hash, non_empty};

/// Deeper values are left out, which keeps the stack small.
const MAX_DEPTH: usize = 8;

pub fn attachment(record: &Record) -> Option<RowDraft<'static>> {
    let (kind, names) = match Attachment::of(record)? {
        Attachment::Queued => return None,
        Attachment::One(kind, name) => (kind, name.decode().into_owned()),
        Attachment::List(kind, [list, key]) => {
            let mut names = Vec::new();
            let mut add = |item: &mut Cursor| names.push(item.member(key, Json::text).decode().into_owned());
            Cursor::new(record.attachment.raw).member(list, |items| items.array(&mut add));
            (kind, names.join(", "))
        }
    };
    let (label, target) = match kind {
        InputKind::InstructionFile => ("instructions".to_owned(), non_empty(&names)),
        InputKind::AttachedFile => ("attached file".to_owned(), non_empty(&names)),
        InputKind::Skill => ("skill text".to_owned(), non_empty(&names)),
        InputKind::Hook => (format!("{names} hook").trim_start().to_owned(), None),
        InputKind::Teammate => ("messages".to_owned(), None),
        _ => (reminder_label(&names), None),
    };
    // What the model was given comes first. It may word the attachment's own text otherwise, or leave some out.
    let sent = texts(record.rendered).join("\n\n");
    let sent = sent.trim().trim_start_matches("<system-reminder>").trim_end_matches("</system-reminder>").trim();
    let mut own = texts(record.attachment.raw);
    own.retain(|text| *text != names && !sent.contains(text.trim().lines().next().unwrap_or_default()));
    let mut parts: Vec<_> = [sent, &own.join("\n")].into_iter().filter(|text| !text.is_empty()).map(plain).collect();
    if parts.is_empty() {
        parts.push(plain("The log does not hold its text."));
    }
    // A search looks in the parts, and should find a file by its path.
    parts.extend(target.clone().map(|names| field("name", names)));
    let kind = if kind == InputKind::Skill { RowKind::Skill } else { RowKind::Event };
    Some(RowDraft { kind, label: Some(label), target, parts, ..RowDraft::default() })
}

fn reminder_label(kind: &str) -> String {
    match kind {
        "skill_listing" => "list of skills".to_owned(),
        "agent_listing_delta" => "list of agents".to_owned(),
        "deferred_tools_delta" => "list of deferred tools".to_owned(),
        "mcp_instructions_delta" => "MCP instructions".to_owned(),
        _ => kind.trim_end_matches("_delta").replace('_', " "),
    }
}

/// Its key is that of its text, so that a prompt which is logged again has one row.
pub fn system_prompt(record: &Record) -> RowDraft<'static> {
    let (mut parts, mut key) = (Vec::new(), 0);
    system_prompt::each_part(record, |name, source| {
        key = hash(source, key);
        match name.is_empty() {
            true => parts.insert(0, plain(texts(source).join("\n\n"))),
            false => parts.push(field(name.decode(), String::from_utf8_lossy(source))),
        }
    });
    RowDraft { key: RowKey(key), label: Some("system prompt".to_owned()), parts, ..RowDraft::default() }
}

/// The strings in a value, without pictures and without the members that only describe it.
fn texts(source: &[u8]) -> Vec<String> {
    fn add(json: &mut Cursor, texts: &mut Vec<String>, depth: usize) {
        let is_left_out = |key: &[u8]| {
            let others = ["base64", "source", "hookName", "digests", "cache_control"];
            NOT_TEXT.iter().chain(&others).any(|name| name.as_bytes() == key)
        };
        match json.shape() {
            Shape::String => texts.extend(non_empty(&json.text().decode())),
            Shape::Array if depth < MAX_DEPTH => json.array(|item| add(item, texts, depth + 1)),
            Shape::Object if depth < MAX_DEPTH => {
                json.object(|json, key| if is_left_out(key) { json.skip() } else { add(json, texts, depth + 1) });
            }
            _ => json.skip(),
        }
    }
    let mut texts = Vec::new();
    if !source.is_empty() {
        add(&mut Cursor::new(source), &mut texts, 0);
    }
    texts
}
