//! Attachments: what Claude Code adds to the context by itself. Facts and rows both go by [`Attachment::of`].

use super::facts::{Fact, Input, InputKind};
use super::front_matter;
use super::record::Record;
use super::user_text::{self, UserText};
use crate::assemble::arguments::size_of;
use crate::recording::Size;
use crate::scan::{Cursor, Json, Shape, Text, Texts};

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
pub const NOT_TEXT: [&str; 13] = [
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

/// What an attachment that the model was given is.
pub enum Attachment<'a> {
    /// A list of files or of skills: its key, and the key of each item's name.
    List(InputKind, [&'static [u8]; 2]),
    /// A message that came in the middle of a turn.
    Queued,
    /// With the hook's name, the file's path or the kind of reminder.
    One(InputKind, Text<'a>),
}

impl<'a> Attachment<'a> {
    /// `None` for one that only the terminal showed.
    pub fn of(record: &Record<'a>) -> Option<Self> {
        let name = |keys: [&str; 2]| {
            let [first, second] = Cursor::new(record.attachment.raw).words(keys);
            first.or(second)
        };
        was_sent(record).then(|| match record.attachment.kind.raw() {
            b"instructions" => Self::List(InputKind::InstructionFile, [b"files", b"path"]),
            b"invoked_skills" => Self::List(InputKind::Skill, [b"skills", b"name"]),
            b"queued_command" => Self::Queued,
            b"nested_memory" => Self::One(InputKind::InstructionFile, name(["path", "displayPath"])),
            b"file" | b"directory" | b"edited_text_file" | b"selected_lines_in_ide" => {
                Self::One(InputKind::AttachedFile, name(["filename", "path"]))
            }
            b"plan_file_reference" => Self::One(InputKind::AttachedFile, name(["planFilePath", "path"])),
            b"teammate_mailbox" => Self::One(InputKind::Teammate, Text::default()),
            kind if kind.starts_with(b"hook_") || kind == b"async_hook_response" => {
                Self::One(InputKind::Hook, name(["hookName", "hookEvent"]))
            }
            _ => Self::One(InputKind::Reminder, record.attachment.kind),
        })
    }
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

pub fn inputs<'a>(record: &Record<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let Some(attachment) = Attachment::of(record) else { return };
    let source = Cursor::new(record.attachment.raw);
    let size = size_of(if record.rendered.is_empty() { record.attachment.raw } else { record.rendered }, &NOT_TEXT);
    match attachment {
        Attachment::List(kind, keys) => share(size, source, keys, kind, texts, emit),
        Attachment::Queued => {
            let prompt = user_text::queued_prompt(record);
            user_text::input(UserText::of(record, prompt), prompt, size, texts, emit);
        }
        Attachment::One(InputKind::Hook, name) => {
            front_matter::hook_text(texts.name(name), &added_by_hook(source), size, emit);
        }
        Attachment::One(kind, name) => emit(Fact::Input(Input { kind, name: texts.name(name), size })),
    }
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
