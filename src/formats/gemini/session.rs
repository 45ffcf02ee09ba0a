//! Makes a session of its chats, and ties each subagent to its dispatch.

use super::agent;
use super::chat::{Call, Chat};
use super::detail::Kind;
use super::files::Layout;
use super::unlogged;
use crate::assemble::{AgentBuilder, excerpt};
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity, Status, Timestamp};
use crate::recording::{Action, Outcome, RecordedAgent, RecordedFile, Recording};
use crate::scan::{Damage, non_empty, preview};
use rustc_hash::FxHashMap;

const DESCRIPTION_BYTES: usize = 80;

/// A call that may have started a subagent, with the time of the response that made it.
#[derive(Clone, Copy)]
struct Dispatch<'c, 'a> {
    call: &'c Call<'a>,
    time: Option<Timestamp>,
}

pub fn link(id: &str, layout: &Layout) -> Recording {
    let main = Chat::read(&layout.mains);
    let mut subagents: Vec<_> = layout.subagents.iter().map(|(id, files)| (id.as_str(), Chat::read(files))).collect();
    subagents.sort_by_key(|(_, chat)| chat.started_at);
    let mut projects = layout.chats().map(|file| &file.header.project);
    let project = projects.find_map(|project| non_empty(project));
    let mut draft = Recording {
        files: layout.chats().map(|file| RecordedFile::at(&file.path)).collect(),
        id: id.to_owned(),
        format: LogFormat::Gemini,
        project,
        inherited_usage: main.inherited,
        ..Recording::default()
    };

    let calls = main.messages.iter().flat_map(|it| it.calls.iter().map(|call| Dispatch { call, time: it.stamp.time }));
    let (named, mut unnamed): (Vec<_>, Vec<_>) = calls
        .filter(|it| {
            it.call.event.action == Action::Agent || it.call.event.action == Action::Other && !it.call.task.0.is_empty()
        })
        .partition(|it| !it.call.agent_id.is_empty());
    let mut by_agent: FxHashMap<_, _> = named.iter().map(|it| (it.call.agent_id, *it)).collect();
    for (id, chat) in &subagents {
        let found = by_agent.remove(id).map(|it| (it, Link::Result)).or_else(|| take_likeliest(&mut unnamed, chat));
        let linked_by = found.map(|(_, link)| link).or((!layout.mains.is_empty()).then_some(Link::Folder));
        let mut reporter = agent::report(RecordedAgent { linked_by, ..subagent(id) }, chat);
        end(&mut reporter.builder, found.map(|(dispatch, _)| dispatch), chat.summary);
        draft.agents.push(reporter.finish(&mut draft.tasks));
    }
    let unmatched = named.iter().filter(|it| by_agent.remove(it.call.agent_id).is_some()).chain(&unnamed);
    // An unknown type of agent never ran, and one that is cancelled or waiting may not have.
    let has_run =
        |it: &&Dispatch| it.call.end.is_some_and(|end| end.agent_status.is_some() && end.outcome != Outcome::NotRun);
    draft.agents.extend(unmatched.filter(has_run).map(|&dispatch| missing_agent(dispatch)));

    let is_partial = layout.mains.is_empty();
    let root = RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, is_partial, ..RecordedAgent::default() };
    let mut root = agent::report(root, &main).finish(&mut draft.tasks);
    unlogged::add_to_main(&mut root);
    let prompt = root.prompt.as_ref().map_or("", |prompt| &prompt.text);
    draft.title = [main.summary, prompt].into_iter().find_map(|text| non_empty(&preview(text, DESCRIPTION_BYTES)));
    draft.agents.push(root);
    draft.agents.iter_mut().for_each(unlogged::add_to_any);

    let count = draft.agents.iter().filter(|it| it.is_partial).count() as u64;
    if count > 0 {
        let message = "An agent's chat file is missing. Gemini CLI deletes chats after 30 days by default.";
        draft
            .diagnostics
            .push(Diagnostic { count, ..Diagnostic::new("missing-transcript", Severity::Warning, None, message) });
    }
    for chat in subagents.iter().map(|(_, chat)| chat).chain([&main]) {
        let message = "The file is cut short or damaged; the messages before that place were read.";
        let cut = |path: &&str| Diagnostic::new("cut-record", Severity::Error, Some(path), message);
        draft.diagnostics.extend(chat.cut_files.iter().map(cut));
        draft.diagnostics.extend(chat.miscounted_files.iter().map(|path| Damage::BadNumber.diagnostic(path)));
    }
    draft
}

impl<'a> Dispatch<'_, 'a> {
    fn agent_type(self) -> &'a str {
        if self.call.event.action == Action::Agent { self.call.event.subject } else { self.call.event.name }
    }
}

fn subagent(id: &str) -> RecordedAgent {
    RecordedAgent {
        id: id.to_owned(),
        parent_id: Some(MAIN.to_owned()),
        agent_ids: vec![id.to_owned()],
        ..RecordedAgent::default()
    }
}

/// For a dispatch that names no agent: by its task, which a template may wrap, then by its report and its time.
fn take_likeliest<'c, 'a>(dispatches: &mut Vec<Dispatch<'c, 'a>>, chat: &Chat) -> Option<(Dispatch<'c, 'a>, Link)> {
    let prompt = chat.messages.iter().find(|message| message.about.kind == Kind::Prompt);
    let report = preview(chat.summary, DESCRIPTION_BYTES);
    let likeness = |&Dispatch { call, time }: &Dispatch| {
        let is_same = prompt.is_some_and(|prompt| prompt.about.task_hash == call.task.1);
        let is_inside = prompt.is_some_and(|prompt| !call.task.0.is_empty() && prompt.text().contains(call.task.0));
        let is_during = time <= chat.started_at && call.end.is_none_or(|end| chat.started_at <= end.time);
        let is_dispatch = call.event.action == Action::Agent && call.end.is_none_or(|end| end.agent_status.is_some());
        let is_possible = if is_dispatch { is_same || is_inside || is_during } else { is_same && is_during };
        let has_report =
            || !report.is_empty() && call.end.is_some_and(|end| preview(end.text, DESCRIPTION_BYTES) == report);
        is_possible.then(|| (is_same, is_inside, is_during, has_report()))
    };
    let candidates = dispatches.iter().enumerate().rev().filter_map(|(at, it)| Some((at, likeness(it)?)));
    let (at, (is_same, is_inside, ..)) = candidates.max_by_key(|(_, likeness)| *likeness)?;
    Some((dispatches.remove(at), if is_same || is_inside { Link::Prompt } else { Link::Folder }))
}

/// A subagent's own file holds no error, so its dispatch says how it ended.
fn end(builder: &mut AgentBuilder, dispatch: Option<Dispatch>, summary: &str) {
    let agent = &mut builder.draft;
    let task = dispatch.map(|it| it.call.task.0).or(agent.prompt.as_ref().map(|prompt| prompt.text.as_str()));
    agent.description = task.and_then(|task| non_empty(&preview(task, DESCRIPTION_BYTES)));
    if agent.result.is_none() && !summary.is_empty() {
        agent.result = Some(excerpt(summary, None));
    }
    let Some(dispatch) = dispatch else { return };
    agent.subagent_type = non_empty(dispatch.agent_type());
    agent.runs.iter_mut().for_each(|run| run.tool_use_id = non_empty(dispatch.call.event.id));
    // Every call of a batch gets the time at which the last one ended, so the agent's own records time it better.
    let is_over = agent.status == Status::Completed;
    match dispatch.call.end.and_then(|end| Some((end.agent_status?, end))) {
        Some((Status::Failed, end)) => builder.end_run(Status::Failed, end.text, None),
        Some((Status::Interrupted, end)) if !is_over => builder.end_run(Status::Interrupted, "", end.time),
        Some((Status::Completed, _)) => builder.end_run(Status::Completed, "", None),
        _ => {}
    }
}

fn missing_agent(dispatch: Dispatch) -> RecordedAgent {
    let (id, agent_id, call_end) = (dispatch.call.event.id, dispatch.call.agent_id, dispatch.call.end);
    let known =
        if agent_id.is_empty() { RecordedAgent { agent_ids: Vec::new(), ..subagent(id) } } else { subagent(agent_id) };
    let mut builder = AgentBuilder::new(RecordedAgent { linked_by: Some(Link::Dispatch), is_partial: true, ..known });
    builder.begin_run(id, dispatch.time);
    builder.was_active(call_end.and_then(|end| end.time));
    end(&mut builder, Some(dispatch), call_end.filter(|end| end.outcome == Outcome::Done).map_or("", |end| end.text));
    builder.finish()
}
