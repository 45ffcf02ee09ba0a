//! Makes one session out of whichever of its files are there.
//!
//! The steps here and in the analysis are `inline(never)`: as one function they take V8 longer to compile than to run.

use super::agent::{self, Reports};
use super::dispatches::{self, How, Start};
use super::log::{Carrier, Log, Who};
use super::store::Files;
use super::tasks;
use super::workers::{Worker, workers};
use crate::format::draft::{AgentDraft, SessionDraft};
use crate::format::file_name;
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{Detail, EXCERPT_BYTES, Ending, Fact, Word};
use crate::model::{
    Agent, AgentKind, Diagnostic, Link, LogFormat, MAIN, Session, Severity, SkillSource, Status, Timestamp, Workflow,
};
use crate::scan::{non_empty, preview};
use crate::sort;
use rustc_hash::{FxHashMap, FxHashSet};

const TITLE_BYTES: usize = 100;

pub fn session<'a>(files: &'a Files, id: &str) -> Option<SessionDraft<'a>> {
    let held = files.logs(id);
    let logs: Vec<&Log> = held.iter().map(|log| &**log).collect();
    let mut workers = workers(&files.holders, &logs);
    let starts = dispatches::link(&mut workers, &logs);
    let is_known = |worker: &Worker| worker.path.is_some() || !worker.activity.responses.is_empty();
    if !workers.iter().skip(1).any(is_known)
        && workers[0].activity.sources.is_empty()
        && workers[0].activity.inherited.requests == 0
    {
        return None;
    }

    let reports = reports(&workers, &starts, &logs, id);
    let ids = agent_ids(&workers, &reports);
    let mut session = describe(id, &logs, &workers[0]);
    session.tasks = tasks::tasks(&workers, &ids);
    workers.iter().for_each(|worker| session.inherited_usage.add(&worker.activity.inherited));
    let mut diagnostics = Vec::new();
    if let Some(worker) = workers.iter().find(|worker| worker.activity.has_reused_ids) {
        let message =
            "Responses share an id and have no request id, as behind some gateways; their counts told them apart.";
        diagnostics.push(Diagnostic::new("reused-response-id", Severity::Warning, worker.path, message));
    }

    let places = places(&workers, &reports, &logs);
    let forks: FxHashSet<_> =
        starts.iter().filter(|start| matches!(start.how, How::Skill { .. })).map(|start| start.call).collect();
    let typed = typed_commands(&workers[0]);
    // A forked session repeats the progress records of agents that it did not start.
    let is_shown: Vec<_> = (workers.iter().zip(&reports).enumerate())
        .map(|(at, (worker, reports))| at == 0 || is_known(worker) || !reports.starts.is_empty() || !worker.is_partial)
        .collect();
    let (mut agents, mut own_paths) = (Vec::new(), Vec::new());
    for (at, ((worker, reports), place)) in workers.into_iter().zip(&reports).zip(places).enumerate() {
        let Worker { path, is_launched, .. } = worker;
        let mut draft = agent::draft(worker, reports, at == 0, |call| forks.contains(call));
        let agent = &mut draft.agent;
        agent.id = ids[at].clone();
        agent.parent_id = (at > 0).then(|| ids[place.parent].clone());
        agent.linked_by = place.link;
        agent.workflow = place.workflow;
        if let Some(first) = agent.runs.first_mut().filter(|run| run.tool_use_id.is_none()) {
            first.tool_use_id = non_empty(place.call);
        }
        link_typed_fork(agent, &typed);
        agent.linked_by = agent.linked_by.or(is_launched.then_some(Link::Result));
        let teammate = reports.first().and_then(Start::teammate).filter(|_| draft.sources.is_empty());
        agent.own_session_id =
            teammate.and_then(|(team, name)| files.holders.teammate_session(team, name)).map(str::to_owned);
        agent.is_partial &= agent.own_session_id.is_none() && (at > 0 || path.is_none());
        if is_shown[at] {
            agents.push(draft);
            own_paths.push(path);
        }
    }
    // Claude Code 2.0 warms up its agents at the start, and leaves main empty if the user then quits.
    if agents[1..].iter().all(|draft| draft.agent.kind == AgentKind::Helper) {
        agents[0].agent.is_partial &= logs.iter().all(|log| file_name(paths::stem(log.path)) != id);
    }
    diagnostics
        .extend(agents.iter().zip(own_paths).filter_map(|(draft, path)| missing_transcript(draft, path, id, &logs)));
    Some(SessionDraft {
        session,
        agents,
        paths: logs.iter().map(|log| log.path).collect(),
        diagnostics,
        is_final: false,
    })
}

/// Hands each worker what was logged about it anywhere in the session.
#[inline(never)]
fn reports<'a>(workers: &[Worker<'a>], starts: &[Start<'a>], logs: &[&Log<'a>], session: &str) -> Vec<Reports<'a>> {
    let mut reports: Vec<_> = workers.iter().map(|_| Reports::default()).collect();
    let by_id = by_id(workers);
    let (mut by_call, mut by_name) = (FxHashMap::default(), FxHashMap::<&str, Vec<_>>::default());
    for (start, worker) in starts.iter().filter_map(|start| Some((start, start.link?.0))) {
        reports[worker].starts.push(*start);
        by_call.insert(start.call, worker);
        if let Some(dispatch) = start.dispatch().filter(|_| start.is_teammate()) {
            by_name.entry(dispatch.name).or_default().push((start.at, worker));
        }
    }
    by_call.remove("");
    by_name.remove("");

    let mut words: Vec<_> = workers.iter().flat_map(|worker| &worker.activity.words).copied().collect();
    for call in workers.iter().flat_map(|worker| &worker.activity.calls) {
        if let (Some(&Detail::StopsTask(agent)), Some((result, at))) = (call.details.first(), call.result)
            && result.ending == Ending::Done
        {
            words.push((Word { agent, status: Status::Interrupted, ..Word::default() }, at));
        }
    }
    for fact in logs.iter().filter(|log| log.lanes.is_empty()).flat_map(|log| &log.facts) {
        match *fact {
            Fact::Word(word) => words.push((word, None)),
            Fact::Hook(hook) if hook.session == session => {
                let worker = if hook.agent.is_empty() { Some(&0) } else { by_id.get(hook.agent) };
                worker.into_iter().for_each(|&worker| reports[worker].hooks.push(hook));
            }
            _ => {}
        }
    }
    sort::by_key(&mut words, |(_, at)| *at);
    for (word, at) in words {
        // A name can be given again after its bearer has shut down.
        let named =
            || by_name.get(word.teammate)?.iter().rfind(|(spawned, _)| *spawned <= at).map(|(_, worker)| worker);
        if let Some(&worker) = by_id.get(word.agent).or(by_call.get(word.call)).or_else(named) {
            reports[worker].words.push((word, at));
        }
    }
    reports
}

fn by_id<'a>(workers: &[Worker<'a>]) -> FxHashMap<&'a str, usize> {
    workers.iter().enumerate().flat_map(|(at, worker)| worker.ids.iter().map(move |id| (*id, at))).collect()
}

/// The log's own id, else the call's, so that an id lasts while a session grows.
#[inline(never)]
fn agent_ids(workers: &[Worker], reports: &[Reports]) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let id_of = |(at, (worker, reports)): (usize, (&Worker, &Reports))| {
        let call = reports.first().and_then(|start| non_empty(start.call));
        let own = if at == 0 { Some(MAIN) } else { worker.ids.first().copied() };
        let mut id =
            own.map(str::to_owned).or(call).unwrap_or_else(|| format!("{:x}", worker.inline.unwrap_or(at as u64)));
        while !taken.insert(id.clone()) {
            id = format!("{id}-{at}");
        }
        id
    };
    workers.iter().zip(reports).enumerate().map(id_of).collect()
}

/// Where a worker hangs in the tree.
#[derive(Default)]
struct Place<'a> {
    parent: usize,
    link: Option<Link>,
    workflow: Option<Workflow>,
    /// The call that started its workflow.
    call: &'a str,
}

#[inline(never)]
fn places<'a>(workers: &[Worker<'a>], reports: &[Reports], logs: &[&Log]) -> Vec<Place<'a>> {
    let by_id = by_id(workers);
    let mut launches = FxHashMap::default();
    for (at, worker) in workers.iter().enumerate() {
        let calls = worker.activity.calls.iter().filter(|call| call.name == "Workflow");
        launches.extend(calls.filter_map(|call| Some((call.result?.0.made, (at, call.id)))));
    }
    let names: FxHashMap<_, _> = (logs.iter().flat_map(|log| &log.facts))
        .filter_map(|fact| match *fact {
            Fact::WorkflowRun { id, name } if !name.is_empty() => Some((id, name)),
            _ => None,
        })
        .collect();

    let place_of = |(worker, reports): (&Worker<'a>, &Reports)| {
        let run = worker.path.and_then(paths::workflow_run);
        let workflow = run.map(|id| Workflow {
            run_id: id.to_owned(),
            name: names.get(id).copied().and_then(non_empty),
            phase: non_empty(worker.meta.phase),
        });
        let by_call = |start: &Start| (start.caller, start.link.map(|(_, link)| link), "");
        let (parent, link, call) = (reports.first().filter(|start| !start.is_resume()).map(by_call))
            .or_else(|| by_id.get(worker.meta.parent).map(|&parent| (parent, Some(Link::Sidecar), "")))
            .or_else(|| launches.get(run?).map(|&(parent, call)| (parent, Some(Link::Folder), call)))
            .or_else(|| reports.first().map(by_call))
            .unwrap_or((worker.continues.unwrap_or(0), None, ""));
        Place { parent, link, workflow, call }
    };
    workers.iter().zip(reports).map(place_of).collect()
}

/// `/name args` as the user typed it. That is all that main logs of a skill that forks.
fn typed_commands<'a>(main: &Worker<'a>) -> Vec<(&'a str, &'a str, Option<Timestamp>)> {
    let commands =
        main.activity.prompts.iter().filter_map(|(prompt, _, at)| Some((prompt.text.strip_prefix('/')?, *at)));
    commands.map(|(text, at)| text.split_once(' ').map_or((text, "", at), |(name, args)| (name, args, at))).collect()
}

#[inline(never)]
fn link_typed_fork(agent: &mut Agent, typed: &[(&str, &str, Option<Timestamp>)]) {
    let skill = agent.skills.iter_mut().flatten().find(|skill| skill.source == SkillSource::Forked);
    let Some(skill) = skill.filter(|_| agent.linked_by.is_none()) else { return };
    // The command is logged with the time it was typed or with that of its output, so take the nearest.
    let distance = |at: Option<Timestamp>| at.zip(agent.started_at).map(|(a, b)| a.millis().abs_diff(b.millis()));
    if let Some((_, args, _)) =
        typed.iter().filter(|(name, ..)| *name == skill.skill).min_by_key(|(.., at)| distance(*at))
    {
        skill.args = non_empty(args.trim());
        agent.linked_by = Some(Link::Name);
    }
}

#[inline(never)]
fn describe(id: &str, logs: &[&Log], main: &Worker) -> Session {
    let is_main =
        |log: &&Log| log.lanes.iter().any(|lane| (lane.who, lane.carrier) == (Who::Main, Carrier::SharedFile));
    let main_log = logs.iter().copied().find(is_main);
    let began = |log: &Log| log.lanes.iter().flat_map(|lane| &lane.entries).find_map(|entry| entry.header.at);
    let has_origin = |log: &&Log| !log.origin.cwd.is_empty();
    let first_log = || logs.iter().copied().filter(has_origin).min_by_key(|log| (began(log), log.path));
    let origin = main_log.filter(has_origin).or_else(first_log).or(main_log).map(|log| log.origin).unwrap_or_default();
    let mut session = Session {
        id: id.to_owned(),
        format: LogFormat::ClaudeCode,
        project: non_empty(origin.cwd),
        branch: non_empty(origin.branch),
        version: non_empty(origin.version),
        ..Session::default()
    };

    let mut title = (0, "");
    if let Some(log) = main_log {
        // A file may open with the summaries of other sessions.
        let mut uuids = FxHashSet::<u64>::default();
        let mut is_own = |leaf| {
            if leaf != 0 && uuids.is_empty() {
                uuids.extend(log.lanes.iter().flat_map(|lane| &lane.entries).map(|entry| entry.header.uuid));
            }
            leaf == 0 || uuids.contains(&leaf)
        };
        for fact in &log.facts {
            match *fact {
                Fact::Title { rank, text, leaf } if rank >= title.0 && !text.is_empty() && is_own(leaf) => {
                    title = (rank, text)
                }
                Fact::LoggedCost(usd) => session.logged_cost_usd = Some(usd),
                _ => {}
            }
        }
    }
    session.title =
        non_empty(&preview(title.1, EXCERPT_BYTES)).or_else(|| opening(main).map(|text| preview(&text, TITLE_BYTES)));

    let offered: FxHashSet<_> = (logs.iter().flat_map(|log| &log.facts))
        .filter_map(|fact| if let Fact::Offered(skill) = *fact { Some(skill) } else { None })
        .collect();
    session.skills_offered = offered.into_iter().filter_map(non_empty).collect();
    sort::by(&mut session.skills_offered, Ord::cmp);
    session
}

/// The first thing that the user typed.
fn opening(main: &Worker) -> Option<String> {
    let prompt = main.activity.prompts.first().map(|(prompt, _, at)| (*at, prompt.text.to_owned()));
    let typed = main.activity.loads.finish(&[], |_| false).into_iter().find(|skill| skill.source == SkillSource::Typed);
    let command = typed.map(|skill| (skill.timestamp, format!("/{} {}", skill.skill, skill.args.unwrap_or_default())));
    command.into_iter().chain(prompt).min_by_key(|(at, _)| *at).map(|(_, text)| text)
}

#[inline(never)]
fn missing_transcript(draft: &AgentDraft, path: Option<&str>, session: &str, logs: &[&Log]) -> Option<Diagnostic> {
    let agent = Some(&draft.agent).filter(|agent| agent.is_partial)?;
    let (kind, message) = match (agent.kind, path) {
        (AgentKind::Main, _)
            if logs
                .iter()
                .all(|log| !paths::is_in_subagents(log.path) && paths::session_folder(log.path).is_none()) =>
        {
            ("missing-main", format!("The main transcript, {session}.jsonl, is empty or was left out."))
        }
        (AgentKind::Main, _) => (
            "missing-main",
            format!(
                "The main transcript is missing. Add {session}.jsonl, which lies beside the session's folder, or use the project's folder."
            ),
        ),
        (_, Some(_)) => ("empty-transcript", "The agent's file holds no message.".to_owned()),
        (_, None) => (
            "missing-transcript",
            format!(
                "An agent's transcript is missing, so its usage is not fully counted. It would be in the folder {session}."
            ),
        ),
    };
    Some(Diagnostic::new(kind, Severity::Warning, path, message))
}
