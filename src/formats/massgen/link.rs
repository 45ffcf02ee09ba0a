//! Makes a session from its files.
//!
//! `main` is the orchestration and its children are the peers. A subagent hangs under the peer that spawned it, with
//! its own peers below. A subagent that came without its parent is the `main` of a session of its own.

use super::file::File;
use super::index::SessionFiles;
use super::log::{Attempt, Log};
use super::orchestration::{Orchestration, agent_id, excerpt_of};
use super::paths::{base, names};
use super::subagents::{self, Subagent};
use super::usage::request;
use crate::format::file_name;
use crate::model::{AgentKind, Diagnostic, LogFormat, MAIN, Run, Severity, Status, earliest};
use crate::recording::{RecordedFile, Recording};
use crate::scan::{non_empty, preview};

const TITLE_BYTES: usize = 120;

pub fn link(plan: &SessionFiles) -> Recording {
    let logs = || plan.layout.runs.iter().chain(&plan.layout.children);
    let offset = logs().find_map(Log::offset);
    let mut draft = Recording {
        files: plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect(),
        diagnostics: diagnostics(plan, offset.is_some()),
        ..describe(plan)
    };
    let offset = offset.unwrap_or_default();
    let mut main = Orchestration::read(MAIN, &plan.layout.runs.iter().collect::<Vec<_>>(), offset);
    let is_running = main.root().status == Status::Unfinished;
    let mut orchestrations = Vec::new();
    for subagent in subagents::find_all(&plan.layout, &main, offset) {
        if plan.layout.runs.is_empty() && main.root().runs.is_empty() {
            main = subagent_orchestration(MAIN, &subagent, offset, is_running);
            main.root().linked_by = None;
            main.root().is_partial |= subagent.logs.is_empty();
            continue;
        }
        let id = agent_id(MAIN, &format!("/{:x}", subagent.key));
        let mut orchestration = subagent_orchestration(&id, &subagent, offset, is_running);
        orchestration.root().parent_id = Some(main.peer_id(&subagent.peer).unwrap_or(MAIN).to_owned());
        if subagent.logs.is_empty() && has_run(&subagent) {
            orchestration.root().is_partial = true;
            note_missing_logs(plan, &mut draft.diagnostics);
        }
        orchestrations.push(orchestration);
    }

    main.root().kind = AgentKind::Main;
    draft.winner_id = main.winner_id();
    draft.title = main.root().prompt.as_ref().map(|prompt| preview(&prompt.text, TITLE_BYTES));
    for orchestration in [main].into_iter().chain(orchestrations) {
        draft.votes.extend(orchestration.votes());
        draft.agents.extend(orchestration.finish());
    }
    draft.votes.sort_by_key(|vote| vote.timestamp);
    // MassGen logs the branch only as a run begins.
    for request in draft.agents.iter_mut().flat_map(|agent| &mut agent.requests) {
        request.branch = draft.branch.clone().filter(|branch| branch != "HEAD").unwrap_or_default();
    }
    draft
}

fn describe(plan: &SessionFiles) -> Recording {
    let own = if plan.layout.runs.is_empty() { &plan.layout.children } else { &plan.layout.runs };
    let all = || own.iter().flat_map(Log::documents).map(|document| &document.metadata);
    let directory = all().find_map(|metadata| non_empty(&metadata.working_directory));
    let mut skills_offered: Vec<String> = Vec::new();
    for skill in all().flat_map(|metadata| &metadata.skills) {
        if let Err(at) = skills_offered.binary_search(skill) {
            skills_offered.insert(at, skill.clone());
        }
    }
    Recording {
        id: plan.session_id.clone(),
        format: LogFormat::Massgen,
        // A subagent works inside its project's `.massgen`, on a branch that MassGen made for it.
        project: directory.map(|path| path.split("/.massgen/").next().unwrap_or_default().to_owned()),
        branch: all().find_map(|metadata| non_empty(&metadata.branch)).filter(|_| !plan.layout.runs.is_empty()),
        version: all().find_map(|metadata| non_empty(&metadata.version)),
        skills_offered,
        ..Recording::default()
    }
}

/// A subagent's own log, under what its parent says of it.
fn subagent_orchestration<'a>(
    id: &str,
    subagent: &Subagent<'a>,
    offset: i64,
    is_parent_running: bool,
) -> Orchestration<'a> {
    let mut orchestration = Orchestration::read(id, &subagent.logs, offset);
    if !orchestration.has_tokens() {
        for run in subagent.runs.iter().filter(|run| !run.tokens.is_zero()) {
            let mut reported = request(orchestration.model(), run.tokens);
            reported.timestamp = run.ended_at;
            orchestration.charge_root(reported);
        }
    }
    let model = non_empty(orchestration.model());
    let agent = orchestration.root();
    let name = non_empty(&subagent.name).or_else(|| subagent.logs.first().and_then(|log| stated_name(log)));
    (agent.kind, agent.linked_by, agent.model) = (AgentKind::Subagent, subagent.link, model);
    (agent.agent_ids, agent.name) = (name.iter().cloned().collect(), name);
    agent.subagent_type = non_empty(&subagent.subagent_type);
    agent.prompt = excerpt_of(&subagent.task, None).or(agent.prompt.take());
    agent.description = agent.prompt.as_ref().map(|prompt| preview(&prompt.text, TITLE_BYTES));
    agent.result = agent.result.take().or(excerpt_of(&subagent.answer, None));

    if let Some(last) = subagent.runs.last() {
        if last.status != Status::Unfinished {
            agent.status = last.status;
            agent.error = non_empty(&last.error).or(agent.error.take()).filter(|_| last.status != Status::Completed);
        } else if agent.status == Status::Completed
            && is_parent_running
            && (last.is_awaited || subagent.has_conversation)
        {
            // It has answered, but its process has not returned and can still run out of time.
            agent.status = Status::Unfinished;
        }
    }
    let own_end = agent.ended_at;
    let to_run = |run: &subagents::SubagentRun| Run {
        // MassGen's own launches have no row to point to.
        tool_use_id: run.call_id.clone().filter(|_| !subagent.peer.is_empty()),
        started_at: run.started_at.or(agent.started_at),
        ended_at: run.ended_at.filter(|end| Some(*end) > run.started_at).or(own_end).or(run.ended_at),
    };
    agent.runs = subagent.runs.iter().map(to_run).collect();
    for run in &agent.runs {
        agent.started_at = earliest(agent.started_at, run.started_at);
        agent.ended_at = agent.ended_at.max(run.started_at).max(run.ended_at);
    }
    orchestration
}

/// The name of a subagent whose folder is not in the drop. It works in `subagents/<name>/workspace`.
fn stated_name(log: &Log) -> Option<String> {
    let directory = log.text(|document| &document.metadata.working_directory);
    names(directory).nth(1).filter(|_| names(directory).nth(2) == Some("subagents")).map(str::to_owned)
}

/// It has logs somewhere: it neither failed to start nor is still starting.
fn has_run(subagent: &Subagent) -> bool {
    let first = &subagent.runs[0];
    let is_out_of_sight = first.status == Status::Unfinished && !subagent.has_conversation;
    !first.tokens.is_zero() || first.status == Status::Completed || is_out_of_sight
}

fn note_missing_logs(plan: &SessionFiles, diagnostics: &mut Vec<Diagnostic>) {
    const KIND: &str = "missing-subagent-logs";
    if let Some(known) = diagnostics.last_mut().filter(|known| known.kind == KIND) {
        known.count += 1;
        return;
    }
    let path =
        plan.layout.runs.iter().flat_map(|log| &log.attempts).find_map(Attempt::events).map(|file| file.path.as_str());
    let message = if path.is_some_and(|path| file_name(base(path)) == ".massgen") {
        "A subagent's logs are not in the .massgen folder: they were removed, or are not written yet."
    } else {
        "A subagent's logs lie outside what was dropped. Drop the project's whole .massgen folder."
    };
    diagnostics.push(Diagnostic::new(KIND, Severity::Warning, path, message));
}

fn diagnostics(plan: &SessionFiles, has_time_zone: bool) -> Vec<Diagnostic> {
    let mut out = Vec::new();
    for log in plan.layout.runs.iter().chain(&plan.layout.children) {
        for file in &log.files {
            let is_used = log.attempts.iter().flat_map(Attempt::files).any(|used| used.path == file.path);
            out.extend(damage(file).map(|lost| match is_used {
                true => lost,
                false => {
                    Diagnostic { severity: Severity::Info, message: lost.message + " Another copy was used.", ..lost }
                }
            }));
        }
        log.missing_files(&mut out);
    }
    // What these hold is also in the parent's events or in the subagent's own log.
    out.extend(
        plan.layout
            .parent_files
            .iter()
            .filter_map(|file| damage(file))
            .map(|lost| Diagnostic { severity: Severity::Warning, ..lost }),
    );
    let path = plan.files.first().map(|file| file.path.as_str());
    if plan.layout.runs.is_empty() {
        let message = "This subagent is shown without the run that started it. To see both, drop the project's whole \
            .massgen folder.";
        out.push(Diagnostic::new("missing-parent", Severity::Info, path, message));
    }
    if !has_time_zone {
        let message = "MassGen logs local times, and no status.json shows their time zone. They were read as UTC.";
        out.push(Diagnostic::new("unknown-time-zone", Severity::Info, path, message));
    }
    out
}

/// Why some or all of a file could not be read.
pub fn damage(file: &File) -> Option<Diagnostic> {
    let problem = non_empty(&file.document().problem)?;
    Some(Diagnostic::new("bad-file", Severity::Error, Some(&file.path), problem))
}
