//! Turns a record into events.

use super::record::{Record, usage};
use super::tools;
use super::totals::{self, Total};
use crate::assemble::EXCERPT_BYTES;
use crate::assemble::rows::{field, markdown, plain};
use crate::assemble::tags::{SKILL_LISTING, elements, listed_skills};
use crate::events::{self, Added, CompactionEvent, Event, EventReader, Purpose, RequestEvent, Stamp};
use crate::format::write_fact;
use crate::model::{SkillSource, Status, Usage};
use crate::recording::{Key, RowKey, Size};
use crate::scan::{Cursor, Damage, Json, Node, Text, hash, preview};
use serde::{Deserialize, Serialize};

/// The families of events. One of a known family that is not read here holds nothing that was paid for.
const FAMILIES: &str = "session assistant user system tool subagent skill model hook permission abort command \
    elicitation external_tool exit_plan_mode auto_mode_switch pending_messages mcp sampling user_input capabilities";

pub struct Reader;

pub type Events<'w> = events::Events<'w, Reader>;
pub type Fact<'a> = events::Fact<'a, Detail<'a>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Detail<'a> {
    #[default]
    None,
    /// A process begins. Only the first has an id and a version.
    Start {
        id: &'a str,
        version: &'a str,
    },
    Directory {
        cwd: &'a str,
        branch: &'a str,
    },
    /// All before it was copied from another session.
    Forked,
    /// Events were deleted here, with their usage.
    Rewound,
    Title(&'a str),
    Model(&'a str),
    Offered(Vec<&'a str>),
    /// With a request.
    Recorded {
        duration_ms: u64,
        window_tokens: u64,
        tool_tokens: u64,
    },
    /// The model answered, whether or not its usage is logged.
    Answered,
    /// What a process had spent when it ended.
    Totals(#[serde(borrow)] Vec<Total<'a>>),
    Subagent {
        call: &'a str,
        agent_type: &'a str,
        name: &'a str,
        parent: &'a str,
    },
    SubagentEnded {
        status: Status,
        error: &'a str,
    },
    /// With a call that writes to this agent or waits for it.
    About(&'a str),
    /// With a call, when it begins to run.
    Running,
    CompactionBegan,
    /// The user is asked for permission, or has answered.
    Permission {
        is_asked: bool,
    },
}

impl EventReader for Reader {
    type Record<'a> = Record<'a>;
    type Detail<'a> = Detail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Events<'w>) {
        let key = hash(if record.id.is_empty() { record.raw } else { record.id.raw() }, 0);
        let stamp = Stamp { time: record.time, row: RowKey(key), agent: events.name(record.agent) };
        match record.kind.raw() {
            b"system.message" => system_prompt(record, stamp, events),
            b"user.message" => prompt(record, stamp, events),
            b"assistant.message" => response(record, stamp, events),
            b"session.usage_record" => request(record, stamp, events),
            b"tool.execution_start" => tools::call(record.data, Some(Detail::Running), stamp, events),
            b"tool.execution_complete" => tools::result(record, stamp, events),
            b"tool.user_requested" => tools::users_command(record, stamp, events),
            b"skill.invoked" | b"skill.invoked_ref" => skill(record, stamp, events),
            b"system.notification" => notification(record, stamp, events),
            b"hook.end" => hook(record, stamp, events),
            b"session.compaction_complete" => compaction(record, stamp, events),
            b"session.error" => {
                let [message] = record.words(["message"]);
                let end = Event::End { status: Status::Failed, error: events.start(message) };
                events.add(stamp, end, || vec![plain(message.decode())]);
            }
            b"abort" => events.add(stamp, Event::End { status: Status::Interrupted, error: "" }, Vec::new),
            b"session.info" | b"session.warning" => {
                let [kind, message] = record.words(["infoType", "message"]);
                let detail = match kind.raw() {
                    b"fork" if message.raw().starts_with(b"Forked from") => Detail::Forked,
                    b"rewind" => Detail::Rewound,
                    _ => Detail::None,
                };
                events.add_with(stamp, Event::Note { label: events.name(kind) }, detail, || {
                    vec![plain(message.decode())]
                });
            }
            _ => bookkeeping(record, stamp, events),
        }
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.raw
    }
}

fn note(stamp: Stamp, detail: Detail, events: &mut Events) {
    events.add_with(stamp, Event::Detail, detail, Vec::new);
}

/// For a further row of the same record.
fn piece(stamp: Stamp, number: u64) -> Stamp {
    Stamp { row: RowKey(stamp.row.0.wrapping_add(number)), ..stamp }
}

fn size_of(text: &str) -> Size {
    Size::text(text.chars().count() as u64)
}

/// Records that only linking needs.
fn bookkeeping<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let texts = events.texts;
    let directory = |source: &'w [u8]| {
        let [cwd, branch] = Cursor::new(source).words(["cwd", "branch"]).map(|text| texts.name(text));
        Detail::Directory { cwd, branch }
    };
    let detail = match record.kind.raw() {
        b"session.start" | b"session.resume" => {
            let [id, version, model] =
                record.words(["sessionId", "copilotVersion", "selectedModel"]).map(|it| texts.name(it));
            note(stamp, Detail::Start { id, version }, events);
            note(stamp, Detail::Model(model), events);
            directory(record.member("context"))
        }
        b"session.context_changed" => directory(record.data),
        b"session.model_change" | b"session.auto_mode_resolved" | b"subagent.configured" => {
            let [new, chosen, model] = record.words(["newModel", "chosenModel", "model"]);
            Detail::Model(texts.name(new.or(chosen).or(model)))
        }
        b"session.title_changed" => Detail::Title(events.start(record.words(["title"])[0])),
        b"session.compaction_start" => Detail::CompactionBegan,
        b"session.shutdown" => Detail::Totals(totals::read(record, events)),
        b"subagent.started" => {
            let names = ["toolCallId", "agentName", "agentDisplayName", "parentId", "model"];
            let [call, agent_type, name, parent, model] = record.words(names).map(|text| texts.name(text));
            note(stamp, Detail::Subagent { call, agent_type, name, parent }, events);
            Detail::Model(model)
        }
        kind @ (b"subagent.completed" | b"subagent.failed") => {
            let [is_cancelled, error] = record.words(["cancelled", "error"]);
            let status = match is_cancelled.raw() {
                _ if kind == b"subagent.failed" => Status::Failed,
                b"true" => Status::Interrupted,
                _ => Status::Completed,
            };
            Detail::SubagentEnded { status, error: events.start(error) }
        }
        b"permission.requested" => Detail::Permission { is_asked: true },
        b"permission.completed" => Detail::Permission { is_asked: false },
        kind => {
            let family = kind.split(|byte| *byte == b'.').next().unwrap_or_default();
            if FAMILIES.split(' ').all(|known| known.as_bytes() != family) {
                events.note(Damage::UnknownRecord);
            }
            return;
        }
    };
    note(stamp, detail, events);
}

/// It is logged whole, time and again. Each part has the key of its text, and so has one row.
fn system_prompt<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let text = events.texts.whole(record.words(["content"])[0]);
    let keyed = |text: &str| Stamp { row: RowKey(hash(text.as_bytes(), 0)), ..stamp };
    let (files, listings) = (elements(text, "custom_instruction"), elements(text, "available_skills"));
    let apart: u64 = files.iter().chain(&listings).map(|part| size_of(part.whole).chars).sum();
    let size = Size::text(size_of(text).chars.saturating_sub(apart));
    events.add(keyed(text), Event::Added { kind: Added::SystemPrompt, size }, || vec![plain(text)]);
    for file in files {
        let event = Event::Added { kind: Added::InstructionFile(file.attribute("path")), size: size_of(file.whole) };
        events.add(keyed(file.whole), event, || vec![markdown(file.inside.trim())]);
    }
    for list in listings {
        let event = Event::Added { kind: Added::Reminder(SKILL_LISTING.name), size: size_of(list.whole) };
        events.add_with(keyed(list.whole), event, Detail::Offered(listed_skills(list.inside)), || {
            vec![plain(list.inside)]
        });
    }
}

/// `content` is what was typed. What was sent adds the time, notices and the text of skills, which have events of
/// their own.
fn prompt<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let [typed, sent, source] = record.words(["content", "transformedContent", "source"]);
    if source.raw().starts_with(b"skill") {
        return;
    }
    let sent = events.texts.whole(sent.or(typed));
    let skills: u64 = elements(sent, "skill-context").iter().map(|skill| size_of(skill.inside).chars).sum();
    let mut size = Size::text(size_of(sent).chars.saturating_sub(skills));
    Cursor::new(record.member("attachments")).array(|attachment| {
        size.images += u32::from(attachment.member(b"mimeType", Json::text).raw().starts_with(b"image/"));
    });
    let event = match source.raw() {
        b"system" | b"autopilot" => Event::Added { kind: Added::Reminder(events.name(source)), size },
        _ => Event::Prompt { text: events.start(typed), size, label: "" },
    };
    events.add(stamp, event, || {
        let typed = typed.decode();
        let added = sent.replacen(&*typed, "", 1);
        let is_only_the_time =
            elements(&added, "current_datetime").first().is_some_and(|time| time.whole == added.trim());
        let added = Some(added.trim()).filter(|added| !added.is_empty() && !is_only_the_time);
        [markdown(&*typed)].into_iter().chain(added.map(|added| field("sent with it", added))).collect()
    });
}

fn response<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let names = ["content", "reasoningText", "model", "chunkIndex", "chunkCount"];
    let [text, thought, model, chunk, chunks] = record.words(names);
    let chunk = chunk.count().unwrap_or(0);
    if chunk == 0 {
        note(stamp, Detail::Model(events.name(model)), events);
        note(stamp, Detail::Answered, events);
    }
    if !thought.is_empty() {
        events.add(piece(stamp, 1), Event::Thought { chars: thought.chars() }, || vec![markdown(thought.decode())]);
    }
    if !text.is_empty() {
        let reply = Event::Reply { text: events.start(text), chars: text.chars() };
        events.add(stamp, reply, || vec![markdown(text.decode())]);
    }
    let mut calls = Vec::new();
    Cursor::new(record.member("toolRequests")).array(|call| calls.push(call.raw()));
    calls.iter().for_each(|call| tools::call(call, None, stamp, events));
    if calls.is_empty() && chunk + 1 >= chunks.count().unwrap_or(0) {
        events.add(stamp, Event::End { status: Status::Completed, error: "" }, Vec::new);
    }
}

fn paid<'w>(source: &'w [u8], purpose: Purpose, stamp: Stamp, events: &mut Events<'w>) -> Option<Event<'w>> {
    let [model, thinking, count, input] =
        Cursor::new(source).words(["model", "reasoningTokens", "requestCount", "inputTokens"]);
    let Some(usage) = usage(source, count.count().unwrap_or(1)) else {
        events.note(Damage::BadNumber);
        return None;
    };
    let request = RequestEvent {
        // A fork keeps the ids of the events that it copies.
        key: Some(Key(stamp.row.0)),
        purpose,
        model: events.name(model),
        usage,
        context_tokens: input.count(),
        thinking_tokens: thinking.count(),
        ..RequestEvent::default()
    };
    (Usage { requests: 0, ..usage } != Usage::default()).then(|| Event::Request(Box::new(request)))
}

fn request<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let source = record.member("usage");
    let [kind, numbers @ ..] =
        Cursor::new(source).words(["interactionType", "duration", "maxPromptTokens", "toolTokenCount"]);
    let purpose = match kind.raw() {
        b"" | b"conversation-agent" | b"conversation-subagent" | b"conversation-user" => Purpose::Turn,
        // The compaction's own event has it.
        b"conversation-compaction" => return,
        _ => Purpose::Aside,
    };
    let [duration_ms, window_tokens, tool_tokens] = numbers.map(|number| number.number().unwrap_or(0.0) as u64);
    if let Some(request) = paid(source, purpose, stamp, events) {
        events.add_with(stamp, request, Detail::Recorded { duration_ms, window_tokens, tool_tokens }, Vec::new);
    }
}

fn compaction<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    if let Some(request) = paid(record.member("compactionTokensUsed"), Purpose::Compaction, stamp, events) {
        events.add(stamp, request, Vec::new);
    }
    let names = ["success", "error", "summaryContent", "trigger", "preCompactionTokens", "postCompactionTokens"];
    let [success, error, summary, trigger, before, after] = record.words(names);
    if success.raw() == b"false" {
        let message = format!("The compaction failed. {}", events.start(error));
        return events.add(stamp, Event::Error { message: message.trim_end() }, Vec::new);
    }
    let event = CompactionEvent {
        summary: Size::text(summary.chars()),
        is_automatic: !matches!(trigger.raw(), b"manual" | b""),
        tokens_before: before.count(),
        tokens_after: after.count(),
    };
    events.add(stamp, Event::Compaction(event), || {
        Vec::from_iter((!summary.is_empty()).then(|| markdown(summary.decode())))
    });
}

/// A repeat is logged with the length of its text alone.
fn skill<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let [name, trigger, text, length] = record.words(["name", "trigger", "content", "contentLength"]);
    let source = match trigger.raw() {
        b"user-invoked" => Some(SkillSource::Typed),
        b"context-load" => Some(SkillSource::Preloaded),
        // Its call has counted it.
        _ => None,
    };
    let chars = length.count().unwrap_or(text.chars());
    let kind = Added::Skill { name: events.name(name), source, args: "", chars };
    let body = || Vec::from_iter((!text.is_empty()).then(|| markdown(text.decode())));
    events.add(stamp, Event::Added { kind, size: Size::text(chars) }, body);
}

fn notification<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let [text] = record.words(["content"]);
    let [kind, sender, agent_type] =
        Cursor::new(record.member("kind")).words(["type", "displayName", "agentType"]).map(|it| events.name(it));
    let kind = match kind {
        _ if kind.starts_with("agent_") => Added::Report { sender, agent_type },
        _ if kind.starts_with("shell_") => Added::JobNotice,
        _ => Added::Reminder("notification"),
    };
    events.add(stamp, Event::Added { kind, size: Size::text(text.chars()) }, || vec![plain(text.decode())]);
}

fn hook<'w>(record: &Record<'w>, stamp: Stamp, events: &mut Events<'w>) {
    let text: Text = Cursor::new(record.member("output")).member(b"additionalContext", Json::text);
    if !text.is_empty() {
        let kind = Added::Hook(events.name(record.words(["hookType"])[0]));
        events.add(stamp, Event::Added { kind, size: Size::text(text.chars()) }, || vec![plain(text.decode())]);
    }
}

/// All that is read of `workspace.yaml`.
pub fn title(workspace: &str) -> String {
    preview(Node::from_yaml(workspace).0.first_text(&["name", "summary"]), EXCERPT_BYTES)
}

pub fn workspace(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let title = title(text);
    let mut facts = Vec::new();
    write_fact(
        &mut facts,
        &Fact { line: 0, stamp: Stamp::default(), event: Event::Detail, detail: Detail::Title(&title) },
    );
    Ok(facts)
}
