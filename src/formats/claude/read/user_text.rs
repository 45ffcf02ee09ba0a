//! What the text of a `user` record is. Most of it was not written by a user.
//!
//! Tags count only at the start of a text, since a prompt or a tool's output may quote them.

use super::facts::{Fact, Input, InputKind, Prompt};
use super::message::Block;
use super::notices::{notifications, teammate_messages, teammate_notices};
use super::record::Record;
use super::{front_matter, hook_events, windows};
use crate::assemble::EXCERPT_BYTES;
use crate::recording::{RowKey, Size};
use crate::scan::{Cursor, Json, Shape, Text, Texts, hash};

const BASE_DIRECTORY: &str = "Base directory for this skill: ";
/// Lines that newer versions put before what they pass on.
const TEAMMATE_BANNER: &str = "Another Claude session sent a";
const NOTIFICATION_BANNER: &str = "[SYSTEM NOTIFICATION";
const ARGS_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserText {
    Prompt,
    Teammate,
    Notification,
    Command,
    CommandOutput,
    Interrupt,
    AddedText,
    Summary,
    /// Reminders, editor state and shell escapes.
    Reminder,
}

impl UserText {
    pub fn of(record: &Record, text: Text) -> Self {
        let start = text.decode_start(64).0;
        let starts = |tags: &[&str]| tags.iter().any(|tag| start.trim_ascii_start().starts_with(tag));
        let unwrapped = without_reminder_tag(&start);
        let wraps = |banner: &str, tag: &str| {
            unwrapped.starts_with(tag)
                || unwrapped.starts_with(banner) && memchr::memmem::find(text.raw(), &tag.as_bytes()[1..]).is_some()
        };
        match () {
            _ if record.is_compact_summary => Self::Summary,
            _ if starts(&["<command-message>", "<command-name>"]) => Self::Command,
            _ if starts(&["<local-command-stdout>", "<local-command-stderr>", "<forked-skill-launch>"]) => {
                Self::CommandOutput
            }
            _ if wraps(NOTIFICATION_BANNER, "<task-notification") || record.origin.raw() == b"task-notification" => {
                Self::Notification
            }
            _ if wraps(TEAMMATE_BANNER, "<teammate-message") => Self::Teammate,
            _ if starts(&["[Request interrupted"]) => Self::Interrupt,
            _ if starts(&["<system-reminder>", "<local-command-caveat>", "Caveat: The", "<ide_", "<bash-"]) => {
                Self::Reminder
            }
            _ if starts(&[BASE_DIRECTORY]) || record.is_meta && record.origin.raw() != b"coordinator" => {
                Self::AddedText
            }
            _ => Self::Prompt,
        }
    }
}

/// What follows the tag that opens a reminder, or all of another text.
pub fn without_reminder_tag(text: &str) -> &str {
    let text = text.trim_start();
    text.strip_prefix("<system-reminder>").map_or(text, without_reminder_tag)
}

/// The text between `<name>` and `</name>`.
pub fn tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let find = |text: &'a str, opening: &str| {
        memchr::memchr_iter(b'<', text.as_bytes()).find_map(|at| {
            Some((&text[..at], text[at..].strip_prefix(opening)?.strip_prefix(name)?.strip_prefix('>')?))
        })
    };
    let (_, rest) = find(text, "<")?;
    Some(find(rest, "</").map_or(rest, |(inside, _)| inside).trim())
}

pub fn cut(text: &str, bytes: usize) -> &str {
    &text[..(bytes..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())]
}

/// Enough of a text for a preview of it to know whether there was more.
pub fn excerpt(text: &str) -> &str {
    cut(text.trim_ascii_start(), EXCERPT_BYTES + EXCERPT_BYTES / 4)
}

pub fn excerpt_of<'a>(texts: &'a Texts, text: Text<'a>) -> &'a str {
    excerpt(texts.start(text, EXCERPT_BYTES + EXCERPT_BYTES / 2))
}

pub fn prompt_hash(prompt: &str) -> u64 {
    hash(prompt.trim().as_bytes(), 0)
}

/// The text of a `queued_command`, which is a list of blocks if it has a picture.
pub fn queued_prompt<'a>(record: &Record<'a>) -> Text<'a> {
    Cursor::new(record.attachment.raw).member(b"prompt", |prompt| {
        if prompt.shape() == Shape::String {
            return prompt.text();
        }
        let mut first = Text::default();
        prompt.array(|block| first = first.or(block.member(b"text", Json::text)));
        first
    })
}

/// What a text is in the context.
pub fn input<'a>(kind: UserText, text: Text<'a>, size: Size, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let start = texts.start(text, 512);
    let (kind, name) = match (kind, hook_events::named_in(start, kind == UserText::Prompt)) {
        (UserText::Summary, _) => (InputKind::Summary, ""),
        (_, Some(hook)) => return front_matter::hook_text(hook, texts.whole(text), size, emit),
        (UserText::Notification, _) => (InputKind::Notification, tag(texts.whole(text), "task-id").unwrap_or_default()),
        (UserText::Teammate, _) => {
            (InputKind::Teammate, teammate_messages(start).first().map_or("", |(sender, _)| sender))
        }
        (UserText::AddedText, _) => (InputKind::AddedText, ""),
        (UserText::CommandOutput, _) => (InputKind::Reminder, "command_output"),
        (UserText::Reminder, _) if !start.starts_with("<bash-") => (InputKind::Reminder, "system_reminder"),
        (UserText::Interrupt, _) => (InputKind::Reminder, "interruption"),
        _ => (InputKind::Prompt, ""),
    };
    emit(Fact::Input(Input { kind, name: excerpt(name), size }));
}

/// The block that a user's record is about, and whose row bears its key. Reminders and results may come before it.
pub fn chief_block(record: &Record) -> Option<usize> {
    let blocks = &record.message.blocks;
    let is_said = |block: &Block| block.is_text() && UserText::of(record, block.text) != UserText::Reminder;
    let said = if blocks.len() > 1 { blocks.iter().position(is_said) } else { None };
    said.or_else(|| blocks.iter().position(|block| !block.is_result()))
}

/// The key of a row for another block than the chief one. Number 0 is the chief one.
pub fn block_key(record: RowKey, number: usize) -> RowKey {
    RowKey(record.0.wrapping_add(number as u64))
}

pub fn facts<'a>(record: &Record<'a>, is_agent: bool, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    meaning(record, is_agent, texts, emit);
    let (mut follows_command, chief) = (false, chief_block(record));
    for (at, block) in record.message.blocks.iter().enumerate().filter(|(_, block)| !block.is_result()) {
        if record.message.blocks.len() > 1 {
            emit(Fact::Block(if Some(at) == chief { 0 } else { at + 1 }));
        }
        let kind = if follows_command { UserText::AddedText } else { UserText::of(record, block.text) };
        follows_command = kind == UserText::Command;
        input(kind, block.text, block.size(), texts, emit);
    }
}

fn meaning<'a>(record: &Record<'a>, is_agent: bool, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let blocks = || record.message.blocks.iter().filter(|block| block.is_text()).map(|block| block.text);
    let classified = blocks().map(|text| (text, UserText::of(record, text))).enumerate();
    let Some((at, (text, kind))) = classified.into_iter().find(|(_, (_, kind))| *kind != UserText::Reminder) else {
        return;
    };
    let call = texts.name(record.source_tool_use_id);
    match kind {
        UserText::Prompt if is_agent => {
            let text = texts.whole(text);
            emit(Fact::Prompt(Prompt { text: excerpt(text), hash: prompt_hash(text), is_from_teammate: false }));
        }
        UserText::Prompt => emit(Fact::Prompt(Prompt { text: excerpt_of(texts, text), ..Prompt::default() })),
        UserText::Teammate => {
            let first = teammate_messages(texts.whole(text)).first().map_or("", |(_, inside)| inside);
            emit(Fact::Prompt(Prompt { text: excerpt(first), hash: prompt_hash(first), is_from_teammate: true }));
            blocks().for_each(|text| teammate_notices(texts.whole(text), emit));
        }
        UserText::Notification => blocks().for_each(|text| notifications(texts.whole(text), emit)),
        UserText::Command => {
            let next = blocks().nth(at + 1).map(|text| body(text, call, texts));
            command(texts.whole(text), next, call, is_agent, emit);
        }
        UserText::CommandOutput => command_output(texts.whole(text), texts, emit),
        UserText::Interrupt => emit(Fact::Interrupt(excerpt_of(texts, text))),
        UserText::AddedText if is_already_loaded(texts.start(text, EXCERPT_BYTES)) => emit(Fact::SkillAlreadyLoaded),
        UserText::AddedText => emit(body(text, call, texts)),
        UserText::Summary | UserText::Reminder => {}
    }
}

fn is_already_loaded(text: &str) -> bool {
    text.strip_prefix("Skill /")
        .and_then(|rest| rest.split_once(' '))
        .is_some_and(|(_, rest)| rest.starts_with("is already loaded"))
}

fn body<'a>(source: Text<'a>, call: &'a str, texts: &'a Texts) -> Fact<'a> {
    let text = texts.start(source, 512);
    let path = text.strip_prefix(BASE_DIRECTORY).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let folder = path.trim().trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default();
    Fact::AddedText { call, folder: cut(folder, EXCERPT_BYTES), chars: source.chars() }
}

pub fn command(text: &str, next_block: Option<Fact>, call: &str, is_agent: bool, emit: &mut dyn FnMut(Fact)) {
    let Some(name) = tag(text, "command-name").map(|name| cut(name.trim_start_matches('/'), EXCERPT_BYTES)) else {
        return;
    };
    // The arguments are the user's own text and may hold any tag.
    let (head, _) = text.split_once("<command-args>").unwrap_or((text, ""));
    // Nobody types into an agent, so there a bare name with its text in the same record is a preload too.
    let is_injected = is_agent && call.is_empty() && next_block.is_some() && !head.contains("<command-name>/");
    if is_injected || tag(head, "skill-format") == Some("true") {
        let chars = if let Some(Fact::AddedText { chars, .. }) = next_block { chars } else { 0 };
        return emit(Fact::Preload { skill: name, chars });
    }
    let args = cut(tag(text, "command-args").unwrap_or_default(), ARGS_BYTES);
    emit(Fact::Command { name, args, is_prompt: text.trim_start().starts_with("<command-message>"), call });
    if let Some(body @ Fact::AddedText { folder, .. }) = next_block
        && !folder.is_empty()
    {
        emit(body);
    }
}

pub fn command_output(text: &str, texts: &Texts, emit: &mut dyn FnMut(Fact)) {
    emit(Fact::CommandOutput);
    if let Some(launch) = tag(text, "forked-skill-launch") {
        let [agent, skill] = Cursor::new(launch.as_bytes()).words(["agentId", "skillName"]);
        emit(Fact::ForkedSkill { agent: texts.name(agent), skill: texts.name(skill) });
    }
    windows::in_command_output(tag(text, "local-command-stdout").unwrap_or(text), emit);
}
