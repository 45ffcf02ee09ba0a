//! What entered the context besides results and messages: attachments, the system prompt and the tools.

use super::facts::{Fact, Input, InputKind};
use super::front_matter;
use super::record::Record;
use super::user_text::{self, UserText};
use crate::recording::Size;
use crate::scan::{Cursor, Json, Shape, Texts, hash};

/// From this version on, an attachment was sent to the model exactly if its record has `rendered`.
const LOGS_RENDERED: [u32; 3] = [2, 1, 358];

/// Attachments of earlier versions that only the terminal shows.
const NEVER_SENT: [&str; 14] = [
    "already_read_file",
    "command_permissions",
    "deferred_tools_record",
    "dynamic_skill",
    "hook_cancelled",
    "hook_error_during_execution",
    "hook_non_blocking_error",
    "hook_permission_decision",
    "hook_system_message",
    "max_turns_reached",
    "model_call",
    "prompt_snapshot",
    "session_context",
    "structured_output",
];

/// Members of an attachment that describe or repeat its text.
const NOT_TEXT: [&str; 13] = [
    "type",
    "addedNames",
    "addedTypes",
    "command",
    "commandMode",
    "displayPath",
    "hookEvent",
    "names",
    "origin",
    "stderr",
    "stdout",
    "timestamp",
    "toolUseID",
];

/// Deeper values count by their source, which keeps the stack small.
const MAX_DEPTH: usize = 8;

/// The text in a value, whatever its spacing and escapes, less the members of it that are `left_out`.
pub fn size_of(source: &[u8], left_out: &[&str]) -> Size {
    fn add(json: &mut Cursor, size: &mut Size, left_out: &[&str], depth: usize) {
        match json.shape() {
            Shape::String => size.chars += json.text().chars(),
            Shape::Array if depth < MAX_DEPTH => json.array(|item| add(item, size, left_out, depth + 1)),
            Shape::Object if depth < MAX_DEPTH => {
                json.object(|json, key| match key {
                    _ if left_out.iter().any(|name| name.as_bytes() == key) => json.skip(),
                    b"source" | b"base64" if json.shape() == Shape::Object || key == b"base64" => {
                        size.images += 1;
                        json.skip();
                    }
                    _ => add(json, size, left_out, depth + 1),
                });
            }
            _ => size.chars += json.raw().iter().filter(|byte| byte.is_ascii_alphanumeric()).count() as u64,
        }
    }
    let mut size = Size::default();
    if !source.is_empty() {
        add(&mut Cursor::new(source), &mut size, left_out, 0);
    }
    size
}

fn was_sent(record: &Record) -> bool {
    let member = |name| Cursor::new(record.attachment.raw).member(name, Json::text).raw();
    match record.attachment.kind.raw() {
        _ if !record.rendered.is_empty() => true,
        _ if record.is_at_least(LOGS_RENDERED) => false,
        // JSON output is logged here too, but enters as `hook_additional_context`.
        b"hook_success" => {
            matches!(member(b"hookEvent"), b"SessionStart" | b"UserPromptSubmit") && !member(b"content").is_empty()
        }
        b"async_hook_response" => {
            let response = Cursor::new(record.attachment.raw).member(b"response", Json::raw);
            [&b"additionalContext"[..], b"systemMessage"]
                .iter()
                .any(|key| memchr::memmem::find(response, key).is_some())
        }
        kind => NEVER_SENT.iter().all(|name| name.as_bytes() != kind),
    }
}

pub fn attachment<'a>(record: &Record<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    if !was_sent(record) {
        return;
    }
    let source = || Cursor::new(record.attachment.raw);
    let size = size_of(if record.rendered.is_empty() { record.attachment.raw } else { record.rendered }, &NOT_TEXT);
    let name = |names| source().words(names).map(|text| texts.name(text)).into_iter().find(|name| !name.is_empty());
    let (kind, name) = match record.attachment.kind.raw() {
        b"instructions" => return share(size, source(), [b"files", b"path"], InputKind::InstructionFile, texts, emit),
        b"invoked_skills" => return share(size, source(), [b"skills", b"name"], InputKind::Skill, texts, emit),
        b"nested_memory" => (InputKind::InstructionFile, name(["path", "displayPath"])),
        b"file" | b"directory" | b"edited_text_file" | b"selected_lines_in_ide" => {
            (InputKind::AttachedFile, name(["filename", "path"]))
        }
        b"plan_file_reference" => (InputKind::AttachedFile, name(["planFilePath", "path"])),
        b"teammate_mailbox" => (InputKind::Teammate, None),
        b"queued_command" => {
            let prompt = user_text::queued_prompt(record);
            return user_text::input(UserText::of(record, prompt), prompt, size, texts, emit);
        }
        kind if kind.starts_with(b"hook_") || kind == b"async_hook_response" => {
            let hook = name(["hookName", "hookEvent"]).unwrap_or_default();
            return front_matter::hook_text(hook, &added_by_hook(source()), size, emit);
        }
        _ => (InputKind::Reminder, Some(texts.name(record.attachment.kind))),
    };
    emit(Fact::Input(Input { kind, name: name.unwrap_or_default(), size }));
}

/// `content` is one text, or one for each hook that ran.
fn added_by_hook(mut attachment: Cursor) -> String {
    attachment.member(b"content", |content| {
        if content.shape() == Shape::String {
            return content.text().decode().into_owned();
        }
        let mut texts = Vec::new();
        content.array(|item| texts.push(item.text().decode()));
        texts.join("\n")
    })
}

/// Shares one attachment among the items of its list, by the length of each.
fn share<'a>(
    size: Size,
    mut attachment: Cursor<'a>,
    [list, label]: [&[u8]; 2],
    kind: InputKind,
    texts: &'a Texts,
    emit: &mut dyn FnMut(Fact),
) {
    let mut items = Vec::new();
    attachment.member(list, |list| list.array(|item| items.push(item.raw())));
    let lengths: Vec<_> = items.iter().map(|item| size_of(item, &[]).chars as f64).collect();
    let scale = size.chars as f64 / lengths.iter().sum::<f64>().max(1.0);
    for (item, length) in items.into_iter().zip(lengths) {
        let name = texts.name(Cursor::new(item).member(label, Json::text));
        emit(Fact::Input(Input { kind, name, size: Size::text((length * scale).round() as u64) }));
    }
}

/// An `api-request-shape`. A deferred tool is named in the request but is no part of the prompt.
pub fn system_prompt(record: &Record) -> Fact<'static> {
    let shape = Cursor::new(record.raw).member(b"shape", Json::raw);
    let (mut chars, mut tools_hash) = (0, 0);
    Cursor::new(shape).object(|json, key| match key {
        b"system" => chars += size_of(json.raw(), &[]).chars,
        b"tools" => json.array(|tool| {
            let source = tool.raw();
            let [name, is_deferred] = Cursor::new(source).words(["name", "defer_loading"]);
            if is_deferred.raw() != b"true" {
                let length = size_of(source, &["cache_control", "defer_loading"]).chars;
                chars += length;
                tools_hash = hash(name.raw(), tools_hash ^ length);
            }
        }),
        _ => json.skip(),
    });
    Fact::SystemPrompt { chars, tools_hash }
}
