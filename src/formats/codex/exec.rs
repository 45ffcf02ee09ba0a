//! What `codex exec --json` prints. It has no times, no prompt and no model, and usage only as a running total.

use super::record::Tokens;
use super::results::Verdict;
use crate::assemble::rows::{field, markdown, plain};
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::assemble::values::{argument_parts, error_message, first_record, has_key};
use crate::assemble::{EXCERPT_BYTES, link_files, program_of};
use crate::events::{
    CallEvent, Event, EventReader, Events, PrintedRuns, Purpose, RequestEvent, RunDetail, Runs, Stamp,
};
use crate::format::rows::{Emit, RowMaker};
use crate::format::{Digester, FileFacts, Folder, Format, Linked, Recognition, Want};
use crate::model::{LogFormat, Status, TaskStatus, Usage};
use crate::recording::{Action, Outcome, RowKey, Size};
use crate::scan::{Damage, Fields, Json, Likeness, Node, Text, hash, preview};

pub struct CodexExec;

impl Format for CodexExec {
    fn id(&self) -> &'static str {
        "codex-exec"
    }

    /// It has no name of its own, and Claude Code's format already wants every `.jsonl`.
    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        vec![Want::No; folder.entries.len()]
    }

    fn recognises(&self, _path: &str, start: &str) -> Recognition {
        let is_output = has_key(start, "thread.started") && first_record(start).text("type") == "thread.started";
        if is_output { Recognition::ByContent } else { Recognition::No }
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

impl PrintedRuns for CodexExec {
    const FORMAT: LogFormat = LogFormat::Codex;
    const HAS_THREAD_TOTALS: bool = true;
    const NOTE: &str = "The output of codex exec has only total tokens, and does not name the model. \
        For prices, times and a profile, read the run's rollout from ~/.codex/sessions.";
}

#[derive(Default)]
pub struct Record<'a> {
    raw: &'a [u8],
    kind: Text<'a>,
    thread_id: Text<'a>,
    message: Text<'a>,
    usage: Option<Tokens>,
    item: &'a [u8],
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.raw = json.object(|json, key| match key {
            b"type" => record.kind = json.text(),
            b"thread_id" => record.thread_id = json.text(),
            b"message" => record.message = json.text(),
            b"error" => record.message = json.member(b"message", Json::text),
            b"usage" => record.usage = Tokens::read(json),
            b"item" => record.item = json.raw(),
            _ => json.skip(),
        });
        record
    }

    fn likeness(&self) -> Likeness {
        let is_event = [&b"thread."[..], b"turn.", b"item."].iter().any(|start| self.kind.raw().starts_with(start));
        if is_event { Likeness::Certain } else { Likeness::No }
    }
}

impl EventReader for CodexExec {
    type Record<'a> = Record<'a>;
    type Detail<'a> = RunDetail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Events<'w, Self>) {
        let stamp = Stamp::new(None, RowKey(hash(record.raw, events.line())));
        let error = &error_message(events.name(record.message));
        match record.kind.raw() {
            b"thread.started" => {
                events.add_detail(None, RunDetail::Start { session: events.name(record.thread_id), model: "" })
            }
            b"turn.completed" => {
                if let Some(tokens) = record.usage {
                    if tokens.has_bad_number {
                        events.note(Damage::BadNumber);
                    }
                    let (usage, thinking_tokens) = (Usage { requests: 0, ..tokens.usage() }, tokens.reasoning);
                    let total = RequestEvent { purpose: Purpose::Total, usage, thinking_tokens, ..Default::default() };
                    events.add(stamp, Event::Request(Box::new(total)), Vec::new);
                }
                events.add(stamp, Event::End { status: Status::Completed, error: "" }, Vec::new);
            }
            b"turn.failed" => events.add(stamp, Event::End { status: Status::Failed, error }, Vec::new),
            b"error" => events.add(stamp, Event::Error { message: error }, Vec::new),
            kind @ (b"item.started" | b"item.updated" | b"item.completed") => {
                let item = Node::from_json(&String::from_utf8_lossy(record.item)).unwrap_or_default();
                read_item(&item, kind == b"item.completed", stamp, events);
            }
            b"turn.started" => {}
            _ => events.note(Damage::UnknownRecord),
        }
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.raw
    }
}

fn read_item(item: &Node, has_ended: bool, stamp: Stamp, events: &mut Events<CodexExec>) {
    let text = item.first_text(&["text", "message"]);
    match item.first_text(&["type", "item_type"]) {
        "agent_message" | "assistant_message" | "plan" if has_ended => {
            let start = &preview(text, 2 * EXCERPT_BYTES);
            events.add(stamp, Event::Reply { text: start, chars: text.len() as u64 }, || vec![markdown(text)]);
        }
        "reasoning" if has_ended => {
            events.add(stamp, Event::Thought { chars: text.len() as u64 }, || vec![markdown(text)])
        }
        "error" => events.add(stamp, Event::Note { label: "warning" }, || vec![plain(text)]),
        // When the turn ends, its list is printed once more.
        "todo_list" if !has_ended => read_call("todo_list", item, true, stamp, events),
        kind @ ("command_execution" | "file_change" | "mcp_tool_call" | "web_search" | "collab_tool_call") => {
            read_call(kind, item, has_ended, stamp, events);
        }
        _ => {}
    }
}

fn read_call(kind: &str, item: &Node, has_ended: bool, stamp: Stamp, events: &mut Events<CodexExec>) {
    // Every run counts its items from 0.
    let id = &format!("{}-{:08x}", item.text("id"), stamp.row.0 as u32);
    let listed: Vec<_> = item.items("changes").chain(item.items("items")).collect();
    let mcp_name = format!("mcp__{}__{}", item.text("server"), item.text("tool"));
    let (command, arguments) =
        (without_shell(item.text("command")), item.get("arguments").cloned().unwrap_or_default());
    let mut call = CallEvent { id, ..CallEvent::default() };
    match kind {
        "command_execution" => {
            (call.name, call.target, call.action) = ("exec_command", command, Action::Command);
            (call.subject, call.skills_read) = (program_of(command), skills_of_command(command));
        }
        "file_change" => {
            (call.name, call.action) = ("apply_patch", Action::Edit);
            call.target = listed.first().map_or("", |change| change.text("path"));
            call.skills_edited = listed.iter().filter_map(|change| skill_of_path(change.text("path"))).collect();
        }
        "mcp_tool_call" => call.name = &mcp_name,
        "web_search" => (call.name, call.target) = ("web_search", item.text("query")),
        "todo_list" => {
            let status = |step: &Node| {
                if step.text("completed") == "true" { TaskStatus::Completed } else { TaskStatus::Pending }
            };
            call.name = "update_plan";
            call.plan = Some(listed.iter().map(|step| (step.text("text"), status(step))).collect());
        }
        _ => (call.name, call.target, call.action) = (item.text("tool"), item.text("prompt"), Action::Agent),
    }
    call.input_hash = hash(arguments.source().as_bytes(), hash(call.target.as_bytes(), 0));
    let (target, stamp) = (call.target, Stamp::of_call(None, id));
    let detail = if has_ended { RunDetail::Ended(item.text("id")) } else { RunDetail::Begun(item.text("id")) };
    events.add_with(stamp, Event::Call(Box::new(call)), detail, || match kind {
        "mcp_tool_call" => argument_parts(&arguments),
        "file_change" => listed.iter().map(|change| field(change.text("kind"), change.text("path"))).collect(),
        "todo_list" => listed.iter().map(|step| plain(step.text("text"))).collect(),
        _ => vec![plain(target)],
    });
    if has_ended {
        read_result(item, id, stamp, events);
    }
}

fn read_result(item: &Node, call: &str, stamp: Stamp, events: &mut Events<CodexExec>) {
    let content: Vec<_> = item.items("result.content").collect();
    let texts =
        content.iter().map(|part| part.text("text")).chain([item.first_text(&["aggregated_output", "error.message"])]);
    let output = texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n");
    let mut verdict = Verdict::default();
    verdict.exits(item.text("exit_code").parse().unwrap_or(0), || output.clone());
    let (outcome, error) = match item.text("status") {
        "declined" => (Outcome::NotRun, &output),
        "failed" if verdict.outcome == Outcome::Done => (Outcome::Failed, &output),
        _ => (verdict.outcome, &verdict.error),
    };
    let result = Event::Result { call, name: "", outcome, error, size: Size::text(output.len() as u64) };
    events.add(stamp, result, || vec![plain(&*output)]);

    for agent in item.items("receiver_thread_ids").filter(|_| item.text("tool") == "spawn_agent") {
        events.add_detail(None, RunDetail::Spawn { agent: agent.text(""), call, task: item.text("prompt") });
    }
    for (agent, state) in item.each("agents_states") {
        let status = match state.text("status") {
            "completed" => Status::Completed,
            "errored" => Status::Failed,
            "shutdown" | "interrupted" => Status::Interrupted,
            _ => continue,
        };
        events.add_detail(None, RunDetail::AgentEnd { agent: &agent, status, text: state.text("message") });
    }
}

/// `ls -l` for `/bin/bash -lc 'ls -l'`.
fn without_shell(command: &str) -> &str {
    let [shell, "-lc" | "-c" | "-Command", script] = command.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        return command;
    };
    if !["sh", "sh.exe", "shell", "shell.exe"].iter().any(|end| shell.trim_end_matches(['"', '\'']).ends_with(end)) {
        return command;
    }
    ['\'', '"'].iter().find_map(|&quote| script.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(script)
}
