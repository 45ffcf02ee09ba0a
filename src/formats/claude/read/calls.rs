//! The facts in tool calls and their results.

use super::facts::{
    CallEnd, CallResult, Detail, Dispatch, EXCERPT_BYTES, Fact, StatusNotice, TARGET_BYTES, end_status,
};
use super::record::{Block, Record, ToolUseResult};
use super::user_text::{excerpt, excerpt_of, prompt_hash};
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::model::TaskStatus;
use crate::scan::{Cursor, Json, Text, Texts};

const ARGS_BYTES: usize = 2000;

/// An agent's id comes after its report, or near the start of a short notice.
const ID_WITHIN_BYTES: usize = 1500;

pub fn call<'a>(block: &Block<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let target = texts.start(block.target, TARGET_BYTES + TARGET_BYTES / 4);
    emit(Fact::Call { id: texts.name(block.id), name: texts.name(block.name), target });
    let mut emit = |detail: Detail| emit(Fact::Detail(detail));
    let mut input = Cursor::new(block.input);
    let skill_file = || block.target.raw().ends_with(b".md").then(|| skill_of_path(texts.name(block.target))).flatten();
    match block.name.raw() {
        b"Task" | b"Agent" => emit(Detail::Dispatch(dispatch(input, texts))),
        b"Skill" | b"SlashCommand" => {
            // Early versions put the name, and any arguments, in `command`.
            let [skill, args, command] =
                input.words(["skill", "args", "command"]).map(|text| texts.start(text, ARGS_BYTES));
            let (name, args) =
                if skill.is_empty() { command.split_once(' ').unwrap_or((command, args)) } else { (skill, args) };
            if !name.is_empty() {
                emit(Detail::Skill { name: name.trim().trim_start_matches('/'), args });
            }
        }
        b"Read" => skill_file().into_iter().for_each(|skill| emit(Detail::ReadsSkill(skill))),
        b"Edit" | b"MultiEdit" | b"Write" => skill_file().into_iter().for_each(|skill| emit(Detail::EditsSkill(skill))),
        b"Bash" if has(block.target, b"SKILL.md") || has(block.target, b"openskills") => {
            skills_of_command(texts.whole(block.target)).into_iter().for_each(|skill| emit(Detail::ReadsSkill(skill)));
        }
        b"SendMessage" => emit(Detail::Message { to: texts.name(input.member(b"to", Json::text)) }),
        b"TaskStop" => emit(Detail::StopsTask(texts.name(input.member(b"task_id", Json::word)))),
        b"TodoWrite" => {
            emit(Detail::TodoList);
            input.member(b"todos", |todos| {
                todos.array(|todo| {
                    let [content, status] = todo.words(["content", "status"]);
                    let status = task_status(status).unwrap_or_default();
                    emit(Detail::Todo { subject: excerpt_of(texts, content), status });
                });
            });
        }
        b"TaskCreate" => emit(Detail::CreatesTask { subject: excerpt_of(texts, block.target) }),
        b"TaskUpdate" => {
            let [id, subject, owner, status] = input.words(["taskId", "subject", "owner", "status"]);
            let (id, subject, owner) = (texts.name(id), excerpt_of(texts, subject), texts.name(owner));
            let is_deleted = status.raw() == b"deleted";
            emit(Detail::UpdatesTask { id, subject, owner, status: task_status(status), is_deleted });
        }
        _ => {}
    }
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

fn task_status(status: Text) -> Option<TaskStatus> {
    match status.raw() {
        b"pending" => Some(TaskStatus::Pending),
        b"in_progress" => Some(TaskStatus::InProgress),
        b"completed" => Some(TaskStatus::Completed),
        _ => None,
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
    let outcome = if is_alone { &record.outcome } else { &ToolUseResult::default() };
    let error = if block.is_error { error_text(texts.start(block.text, 2 * EXCERPT_BYTES)) } else { "" };
    let resumed = outcome.resumed_agent_id.or(resumed_in_text(block.text));
    let [task_id, job_id, job_status] = match outcome.task {
        [] => Default::default(),
        task => Cursor::new(task).words(["id", "task_id", "status"]),
    };
    let task_in_text = block.text.raw().strip_prefix(b"Task #").map(id_at_start).unwrap_or_default();
    let ending = ending(record, outcome, block, error, resumed);
    let made = match ending {
        CallEnd::Teammate => teammate_id(record, block, texts),
        _ => texts.name(outcome.run_id.or(task_id).or(task_in_text)),
    };
    emit(Fact::Result(CallResult {
        call: texts.name(block.id),
        ending,
        error,
        agent: texts.name(outcome.agent_id.or(resumed)),
        agent_in_text: if outcome.agent_id.is_empty() { texts.name(agent_in_text(block.last_text)) } else { "" },
        made,
        model: texts.name(outcome.model),
        output_tokens: outcome.output_tokens.unwrap_or(0),
    }));
    if !outcome.run_id.is_empty() {
        emit(Fact::WorkflowRun { id: texts.name(outcome.run_id), name: texts.name(outcome.workflow_name) });
    }
    // `TaskOutput` asks how a background job is doing.
    if let Some(status) = end_status(job_status.raw()).filter(|_| !job_id.is_empty()) {
        emit(Fact::StatusNotice(StatusNotice { agent: texts.name(job_id), status, ..StatusNotice::default() }));
    }
}

fn ending(record: &Record, outcome: &ToolUseResult, block: &Block, error: &str, resumed: Text) -> CallEnd {
    const STOPPED: [&str; 4] = ["[Request interrupted", "The user doesn't want", "User rejected", "Interrupted"];
    let starts = |start: &[u8]| block.text.raw().starts_with(start);
    match outcome.status.raw() {
        _ if block.is_error && (record.was_stopped || STOPPED.iter().any(|start| error.starts_with(start))) => {
            CallEnd::Stopped
        }
        _ if block.is_error => CallEnd::Failed,
        _ if !resumed.is_empty() => CallEnd::Resumed,
        b"teammate_spawned" => CallEnd::Teammate,
        b"async_launched" | b"remote_launched" => CallEnd::Launched,
        _ if outcome.is_background => CallEnd::Launched,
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
