//! The facts in tool calls and their results.

use super::facts::{CallEnd, CallResult, Detail, Dispatch, Fact, StatusNotice, TARGET_BYTES, end_status};
use super::message::Block;
use super::record::{Record, ToolUseResult};
use super::user_text::{excerpt, excerpt_of, prompt_hash};
use super::{failures, windows};
use crate::assemble::arguments::input_hash;
use crate::assemble::skill_reads::skills_of_command;
use crate::assemble::values::task_status;
use crate::assemble::{EXCERPT_BYTES, program_of};
use crate::recording::{Action, Outcome};
use crate::scan::{Cursor, Json, Text, Texts, lent_preview};
use std::borrow::Cow;

const ARGS_BYTES: usize = 2000;
const MAX_PATH_BYTES: usize = 4096;

/// An agent's id comes after its report, or near the start of a short notice.
const ID_WITHIN_BYTES: usize = 1500;

/// How the results of calls begin that the user stopped or turned down.
const STOPPED: [&str; 4] = ["[Request interrupted", "The user doesn't want", "User rejected", "Interrupted"];

/// The same for calls that Claude Code cancelled, or did not allow.
const NOT_RUN: [&str; 9] = [
    "Sibling tool call errored",
    "Cancelled",
    "Streaming fallback",
    "Claude requested permissions",
    "Permission to use",
    "Permission for this",
    "This command requires approval",
    "PreToolUse:",
    "Hook PreToolUse",
];

pub fn call<'a>(block: &Block<'a>, input_chars: u64, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let mut input = Cursor::new(block.input);
    let (action, subject) = match block.name.raw() {
        b"Task" | b"Agent" => (Action::Agent, excerpt_of(texts, input.member(b"subagent_type", Json::text))),
        b"Workflow" => (Action::Agent, "workflow"),
        b"Skill" | b"SlashCommand" => (Action::Skill, skill(input, texts).0),
        b"Read" if input.words(["offset", "limit", "pages"]).iter().all(|it| it.is_empty()) => (Action::Read, ""),
        b"Read" => (Action::ReadPart, ""),
        b"Edit" | b"MultiEdit" | b"Write" | b"NotebookEdit" => (Action::Edit, ""),
        b"Bash" | b"PowerShell" => (Action::Command, program_of(texts.start(block.target, ARGS_BYTES))),
        b"ToolSearch" => (Action::LoadTools, ""),
        b"AskUserQuestion" | b"ExitPlanMode" => (Action::AskUser, ""),
        _ => (Action::Other, ""),
    };
    let target = match block.is_target_path {
        true => Cow::Borrowed(texts.start(block.target, MAX_PATH_BYTES)),
        false => lent_preview(texts.start(block.target, TARGET_BYTES + TARGET_BYTES / 4), TARGET_BYTES),
    };
    let (id, name) = (texts.name(block.id), texts.name(block.name));
    emit(Fact::Call {
        id,
        name,
        target: &target,
        action,
        subject,
        input_hash: input_hash(block.input, action),
        input_chars,
    });
    details(block, texts, &mut |detail| emit(Fact::Detail(detail)));
    if action == Action::Command && has(block.target, b"M context)") && has(block.target, b"commit") {
        windows::in_commit(texts.whole(block.target), emit);
    }
}

/// Its name and its arguments. Early versions put both in `command`.
fn skill<'a>(mut input: Cursor<'a>, texts: &'a Texts) -> (&'a str, &'a str) {
    let [skill, args, command] = input.words(["skill", "args", "command"]).map(|text| texts.start(text, ARGS_BYTES));
    let (name, args) =
        if skill.is_empty() { command.split_once(' ').unwrap_or((command, args)) } else { (skill, args) };
    (name.trim().trim_start_matches('/'), args)
}

fn details<'a>(block: &Block<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Detail)) {
    let mut input = Cursor::new(block.input);
    match block.name.raw() {
        b"Task" | b"Agent" => emit(Detail::Dispatch(dispatch(input, texts))),
        b"Skill" | b"SlashCommand" => match skill(input, texts) {
            ("", _) => {}
            (name, args) => emit(Detail::Skill { name, args }),
        },
        b"Bash" if has(block.target, b"SKILL.md") || has(block.target, b"openskills") => {
            skills_of_command(texts.whole(block.target)).into_iter().for_each(|skill| emit(Detail::ReadsSkill(skill)));
        }
        b"Workflow" => emit(Detail::StartsWorkflow),
        b"TaskOutput" | b"AgentOutputTool" => {
            let [task, agent] = input.words(["task_id", "agentId"]);
            emit(Detail::AwaitsTask(texts.name(task.or(agent))));
        }
        b"SubagentHandback" => emit(Detail::EndsOwnWork),
        b"SendMessage" | b"Teammate" if approves_shutdown(block.input) => emit(Detail::EndsOwnWork),
        b"SendMessage" => emit(Detail::Message { to: texts.name(input.member(b"to", Json::text)) }),
        b"TaskStop" => emit(Detail::StopsTask(texts.name(input.member(b"task_id", Json::word)))),
        b"TodoWrite" => {
            emit(Detail::TodoList);
            input.member(b"todos", |todos| {
                todos.array(|todo| {
                    let [content, status] = todo.words(["content", "status"]);
                    let status = task_status(&status.decode()).unwrap_or_default();
                    emit(Detail::Todo { subject: excerpt_of(texts, content), status });
                });
            });
        }
        b"TaskCreate" => emit(Detail::CreatesTask { subject: excerpt_of(texts, block.target) }),
        b"TaskUpdate" => {
            let [id, subject, owner, status] = input.words(["taskId", "subject", "owner", "status"]);
            let (id, subject, owner) = (texts.name(id), excerpt_of(texts, subject), texts.name(owner));
            let is_deleted = status.raw() == b"deleted";
            emit(Detail::UpdatesTask { id, subject, owner, status: task_status(&status.decode()), is_deleted });
        }
        _ => {}
    }
}

/// The answer is the whole input or, in later versions, its `message`, as an object or as JSON in a string.
fn approves_shutdown(input: &[u8]) -> bool {
    let approves = |source: &[u8]| {
        let [kind, approve, operation] = Cursor::new(source).words(["type", "approve", "operation"]);
        kind.raw() == b"shutdown_response" && approve.raw() == b"true" || operation.raw() == b"approveShutdown"
    };
    let message = Cursor::new(input).member(b"message", Json::raw);
    approves(input) || approves(message) || approves(Cursor::new(message).text().decode().as_bytes())
}

fn dispatch<'a>(mut input: Cursor<'a>, texts: &'a Texts) -> Dispatch<'a> {
    let [prompt, names @ ..] =
        input.words(["prompt", "subagent_type", "description", "name", "team_name", "model", "resume"]);
    let [subagent_type, description, name, team, model, resume] = names.map(|text| texts.start(text, EXCERPT_BYTES));
    let prompt = texts.whole(prompt);
    Dispatch {
        subagent_type,
        description,
        prompt: excerpt(prompt),
        prompt_hash: prompt_hash(prompt),
        name,
        team,
        model,
        resume,
    }
}

fn has(text: Text, part: &[u8]) -> bool {
    position(text.raw(), part).is_some()
}

/// `memmem` spends longer preparing than these short searches take.
fn position(text: &[u8], part: &[u8]) -> Option<usize> {
    memchr::memchr_iter(part[0], text).find(|&at| text[at..].starts_with(part))
}

/// Inside an agent's file there is seldom a `toolUseResult`, so every fact here has a second source in the text.
pub fn result<'a>(record: &Record<'a>, block: &Block<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    // One `toolUseResult` cannot describe two results.
    let is_alone = record.message.blocks.iter().filter(|block| block.is_result()).nth(1).is_none();
    let fields = if is_alone { &record.result_fields } else { &ToolUseResult::default() };
    let error = if block.is_error { error_text(texts.start(block.text, 2 * EXCERPT_BYTES)) } else { "" };
    let resumed = fields.resumed_agent_id.or(resumed_in_text(block.text));
    let [task_id, job_id, job_status] = match fields.task {
        [] => Default::default(),
        task => Cursor::new(task).words(["id", "task_id", "status"]),
    };
    let task_in_text = block.text.raw().strip_prefix(b"Task #").map(id_at_start).unwrap_or_default();
    let ending = ending(record, fields, block, error, resumed);
    let made = match ending {
        CallEnd::Teammate => teammate_id(record, block, texts),
        _ => texts.name(fields.run_id.or(task_id).or(task_in_text)),
    };
    // A reference to a tool is counted among a result's parts that are no text, but it is far smaller than a picture.
    let mut loaded_tools = Vec::new();
    if block.other_parts.images > 0 {
        let name_of = |part: &mut Cursor<'a>| part.member(b"tool_name", Json::text);
        Cursor::new(block.raw).member(b"content", |parts| parts.array(|part| loaded_tools.push(name_of(part))));
        loaded_tools.retain(|name| !name.is_empty());
    }
    let mut size = block.size();
    size.images = size.images.saturating_sub(loaded_tools.len() as u32);
    emit(Fact::Result(CallResult {
        call: texts.name(block.id),
        ending,
        outcome: call_outcome(record, ending, error),
        size,
        error,
        suspected_error: if ending == CallEnd::Done { suspected_error(fields, block, texts) } else { "" },
        agent: texts.name(fields.agent_id.or(resumed)),
        agent_in_text: if fields.agent_id.is_empty() { texts.name(agent_in_text(block.last_text)) } else { "" },
        made,
        model: texts.name(fields.model),
        output_tokens: fields.output_tokens.unwrap_or(0),
    }));
    loaded_tools.into_iter().for_each(|name| emit(Fact::LoadedTool(texts.name(name))));
    if !fields.run_id.is_empty() {
        emit(Fact::WorkflowRun { id: texts.name(fields.run_id), name: texts.name(fields.workflow_name) });
    }
    // `TaskOutput` asks how a background job is doing.
    if let Some(status) = end_status(job_status.raw()).filter(|_| !job_id.is_empty()) {
        emit(Fact::StatusNotice(StatusNotice { agent: texts.name(job_id), status, ..StatusNotice::default() }));
    }
}

/// An agent that died has the last message of its transcript passed on as its report, and that message has no tokens.
fn suspected_error<'a>(fields: &ToolUseResult, block: &Block<'a>, texts: &'a Texts) -> &'a str {
    let is_short = block.text.raw().len() <= failures::MAX_BYTES;
    if !is_short && fields.agent_id.is_empty() || !failures::may_be_failure(block.text.raw()) {
        return "";
    }
    let report = excerpt(texts.quiet_name(block.text));
    let is_error = if fields.total_tokens.unwrap_or(0) == 0 { failures::is_error } else { failures::is_usage_limit };
    if is_short && is_error(report) || failures::is_turn_limit(report) { report } else { "" }
}

fn call_outcome(record: &Record, ending: CallEnd, error: &str) -> Outcome {
    match ending {
        CallEnd::Stopped => Outcome::NotRun,
        CallEnd::Failed if record.was_denied || NOT_RUN.iter().any(|start| error.starts_with(start)) => Outcome::NotRun,
        CallEnd::Failed if error.contains("exceeds maximum allowed") => Outcome::TooLarge,
        CallEnd::Failed => Outcome::Failed,
        _ => Outcome::Done,
    }
}

fn ending(record: &Record, fields: &ToolUseResult, block: &Block, error: &str, resumed: Text) -> CallEnd {
    let starts = |start: &[u8]| block.text.raw().starts_with(start);
    match fields.status.raw() {
        _ if block.is_error && (record.was_stopped || STOPPED.iter().any(|start| error.starts_with(start))) => {
            CallEnd::Stopped
        }
        _ if block.is_error => CallEnd::Failed,
        _ if !resumed.is_empty() => CallEnd::Resumed,
        b"teammate_spawned" => CallEnd::Teammate,
        b"async_launched" | b"remote_launched" => CallEnd::Launched,
        _ if fields.is_background => CallEnd::Launched,
        b"" if starts(b"Async agent launched") => CallEnd::Launched,
        b"" if starts(b"Spawned successfully") => CallEnd::Teammate,
        // Before `resumedAgentId`, only the wording told a resume from a message to a running agent.
        b"" if starts(br#"{\"success\":true"#) && has(block.text, b"resumed") => CallEnd::Resumed,
        _ => CallEnd::Done,
    }
}

/// `name@team`. A session with one team need not name it in the call.
fn teammate_id<'a>(record: &Record<'a>, block: &Block<'a>, texts: &'a Texts) -> &'a str {
    let field = Cursor::new(record.raw).member(b"toolUseResult", |json| json.member(b"agent_id", Json::text));
    let in_text = texts.name(block.text).lines().find_map(|line| line.strip_prefix("agent_id: "));
    in_text.unwrap_or(texts.name(field))
}

fn error_text(text: &str) -> &str {
    excerpt(text.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>"))
}

fn id_at_start(text: &[u8]) -> Text<'_> {
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')).count();
    Text::new(&text[..length])
}

fn resumed_in_text(text: Text) -> Text {
    const KEY: &[u8] = br#"resumedAgentId\":\""#;
    let json = Some(text.raw()).filter(|raw| raw.starts_with(br#"{\"success"#)).unwrap_or_default();
    position(json, KEY).map(|at| id_at_start(&json[at + KEY.len()..])).unwrap_or_default()
}

/// The last `agentId: …`, since the agent's own report may quote others.
fn agent_in_text(text: Text) -> Text {
    let end = text.end(ID_WITHIN_BYTES).raw();
    let is_label = |&at: &usize| end[..at].ends_with(b"agent") && end[at..].starts_with(b"Id: ");
    memchr::memrchr_iter(b'I', end).find(is_label).map(|at| id_at_start(&end[at + 4..])).unwrap_or_default()
}
