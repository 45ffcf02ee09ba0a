//! Makes one session out of whichever of its files are there.

use super::agents::{LoggedAgent, group_agents};
use super::dispatches::{self, Start, StartKind};
use super::draft::{self, Mentions, Relatives};
use super::log::{AgentKey, Location, Log};
use super::owners::{Owners, teammate_key};
use super::pull_requests::pull_requests;
use super::tasks;
use crate::assemble::EXCERPT_BYTES;
use crate::format::file_name;
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{CallEnd, Detail, Fact, StatusNotice};
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity, SkillSource, Status, Timestamp, Workflow};
use crate::recording::{RecordedAgent, RecordedFile, Recording};
use crate::scan::{non_empty, preview};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const TITLE_BYTES: usize = 100;

/// `logs` are its files with their sidecars, the fullest first.
pub fn session(logs: &[&Log], id: &str) -> Option<Recording> {
    let mut agents = group_agents(&Owners::of(logs), logs);
    let starts = dispatches::link(&mut agents, logs);
    let is_known = |agent: &LoggedAgent| agent.path.is_some() || agent.activity.responses.count() > 0;
    if !agents.iter().skip(1).any(is_known) && agents[0].activity.sources.is_empty() {
        return None;
    }

    let mentions = mentions(&agents, &starts, logs, id);
    let ids = agent_ids(&agents, &mentions);
    let mut session = describe(id, logs, &agents[0]);
    session.pull_requests = pull_requests(logs);
    session.tasks = tasks::tasks(&agents, &ids);
    let mut diagnostics = Vec::new();
    if let Some(agent) = agents.iter().find(|agent| agent.activity.responses.has_reused_ids) {
        let message =
            "Responses share an id and have no request id, as behind some gateways; their counts told them apart.";
        diagnostics.push(Diagnostic::new("reused-response-id", Severity::Warning, agent.path, message));
    }

    let places = places(&agents, &mentions, logs);
    let relatives = relatives(&agents, &mentions);
    let typed = typed_commands(&agents[0]);
    // Progress records may only repeat another agent's responses.
    let is_shown = |(agent, mentions): (&LoggedAgent, &Mentions)| {
        is_known(agent) || !mentions.starts.is_empty() || !agent.is_partial
    };
    let is_shown: Vec<_> = agents.iter().zip(&mentions).map(is_shown).collect();
    let (mut drafts, mut own_paths) = (Vec::new(), Vec::new());
    for (at, ((agent, mentions), place)) in agents.into_iter().zip(&mentions).zip(places).enumerate() {
        let LoggedAgent { path, is_launched, .. } = agent;
        let mut agent = draft::draft(agent, mentions, at == 0, &relatives);
        agent.id = ids[at].clone();
        agent.parent_id = (at > 0).then(|| ids[place.parent].clone());
        agent.linked_by = place.link;
        agent.workflow = place.workflow;
        if let Some(first) = agent.runs.first_mut().filter(|run| run.tool_use_id.is_none()) {
            first.tool_use_id = non_empty(place.call);
        }
        link_typed_fork(&mut agent, &typed);
        agent.linked_by = agent.linked_by.or(is_launched.then_some(Link::Result));
        let teammate = mentions.first().and_then(Start::teammate).filter(|_| agent.sources.is_empty());
        agent.teammate_key = teammate.filter(|(team, _)| !team.is_empty()).map(|(team, name)| teammate_key(team, name));
        agent.is_partial &= at > 0 || path.is_none();
        if at == 0 || is_shown[at] {
            drafts.push(agent);
            own_paths.push(path);
        }
    }
    // Claude Code 2.0 warms up its agents at the start, and leaves main empty if the user then quits.
    if drafts[1..].iter().all(|draft| draft.kind == AgentKind::Helper) {
        drafts[0].is_partial &= logs.iter().all(|log| file_name(paths::stem(log.path)) != id);
    }
    diagnostics
        .extend(drafts.iter().zip(own_paths).filter_map(|(draft, path)| missing_transcript(draft, path, id, logs)));
    Some(Recording {
        agents: drafts,
        files: logs.iter().map(|log| RecordedFile::at(log.path)).collect(),
        diagnostics,
        ..session
    })
}

/// Hands each agent what was logged about it anywhere in the session.
fn mentions<'a>(
    agents: &[LoggedAgent<'a>],
    starts: &[Start<'a>],
    logs: &[&Log<'a>],
    session: &str,
) -> Vec<Mentions<'a>> {
    let mut mentions: Vec<_> = agents.iter().map(|_| Mentions::default()).collect();
    let by_id = by_id(agents);
    let (mut by_call, mut by_name) = (FxHashMap::default(), FxHashMap::<&str, Vec<_>>::default());
    for (start, agent) in starts.iter().filter_map(|start| Some((start, start.link?.0))) {
        mentions[agent].starts.push(*start);
        by_call.insert(start.call, agent);
        if let Some(dispatch) = start.dispatch().filter(|_| start.is_teammate()) {
            by_name.entry(dispatch.name).or_default().push((start.at, agent));
        }
    }
    by_call.remove("");
    by_name.remove("");

    let mut notices: Vec<_> = agents.iter().flat_map(|agent| &agent.activity.notices).copied().collect();
    for call in agents.iter().flat_map(|agent| &agent.activity.calls) {
        if let (Some(&Detail::StopsTask(agent)), Some((result, at))) = (call.details.first(), call.result)
            && result.ending == CallEnd::Done
        {
            notices.push((StatusNotice { agent, status: Status::Interrupted, ..StatusNotice::default() }, at));
        }
    }
    for fact in logs.iter().filter(|log| log.sections.is_empty()).flat_map(|log| &log.facts) {
        match *fact {
            Fact::StatusNotice(notice) => notices.push((notice, None)),
            Fact::Hook(hook) if hook.session == session => {
                let agent = if hook.agent.is_empty() { Some(&0) } else { by_id.get(hook.agent) };
                agent.into_iter().for_each(|&agent| mentions[agent].hooks.push(hook));
            }
            _ => {}
        }
    }
    notices.sort_by_key(|(_, at)| *at);
    for (notice, at) in notices {
        // A name can be given again after its bearer has shut down.
        let named =
            || by_name.get(notice.teammate)?.iter().rfind(|(spawned, _)| *spawned <= at).map(|(_, agent)| agent);
        if let Some(&agent) = by_id.get(notice.agent).or(by_call.get(notice.call)).or_else(named) {
            mentions[agent].notices.push((notice, at));
        }
    }
    mentions
}

fn relatives<'a>(agents: &[LoggedAgent<'a>], mentions: &[Mentions<'a>]) -> Relatives<'a> {
    let mut relatives = Relatives::default();
    for (agent, mentions) in agents.iter().zip(mentions).skip(1) {
        let (name, subagent_type) = (draft::name(agent, mentions), draft::subagent_type(agent, mentions));
        relatives.types.extend(agent.ids.iter().chain([&name]).map(|key| (*key, subagent_type)));
        let starts = mentions.starts.iter().filter(|start| !matches!(start.kind, StartKind::Message { .. }));
        relatives.started_types.extend(starts.map(|start| (start.call, subagent_type)));
    }
    relatives.types.remove("");
    relatives.started_types.remove("");
    relatives
}

fn by_id<'a>(agents: &[LoggedAgent<'a>]) -> FxHashMap<&'a str, usize> {
    agents.iter().enumerate().flat_map(|(at, agent)| agent.ids.iter().map(move |id| (*id, at))).collect()
}

/// The log's own id, else the call's, so that an id lasts while a session grows.
fn agent_ids(agents: &[LoggedAgent], mentions: &[Mentions]) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let id_of = |(at, (agent, mentions)): (usize, (&LoggedAgent, &Mentions))| {
        let call = mentions.first().and_then(|start| non_empty(start.call));
        let own = if at == 0 { Some(MAIN) } else { agent.ids.first().copied() };
        let mut id =
            own.map(str::to_owned).or(call).unwrap_or_else(|| format!("{:x}", agent.inline.unwrap_or(at as u64)));
        while !taken.insert(id.clone()) {
            id = format!("{id}-{at}");
        }
        id
    };
    agents.iter().zip(mentions).enumerate().map(id_of).collect()
}

/// Where an agent hangs in the tree.
#[derive(Default)]
struct Place<'a> {
    parent: usize,
    link: Option<Link>,
    workflow: Option<Workflow>,
    /// The call that started its workflow.
    call: &'a str,
}

fn places<'a>(agents: &[LoggedAgent<'a>], mentions: &[Mentions], logs: &[&Log]) -> Vec<Place<'a>> {
    let by_id = by_id(agents);
    let mut launches = FxHashMap::default();
    for (at, agent) in agents.iter().enumerate() {
        let calls = agent.activity.calls.iter().filter(|call| matches!(call.details[..], [Detail::StartsWorkflow]));
        launches.extend(calls.filter_map(|call| Some((call.result?.0.made, (at, call.id)))));
    }
    let names: FxHashMap<_, _> = (logs.iter().flat_map(|log| &log.facts))
        .filter_map(|fact| match *fact {
            Fact::WorkflowRun { id, name } if !name.is_empty() => Some((id, name)),
            _ => None,
        })
        .collect();

    let place_of = |(agent, mentions): (&LoggedAgent<'a>, &Mentions)| {
        let run = agent.path.and_then(paths::workflow_run);
        let workflow = run.map(|id| Workflow {
            run_id: id.to_owned(),
            name: names.get(id).copied().and_then(non_empty),
            phase: non_empty(agent.meta.phase),
        });
        let by_call = |start: &Start| (start.caller, start.link.map(|(_, link)| link), "");
        let (parent, link, call) = (mentions.first().filter(|start| !start.is_resume()).map(by_call))
            .or_else(|| by_id.get(agent.meta.parent).map(|&parent| (parent, Some(Link::Sidecar), "")))
            .or_else(|| launches.get(run?).map(|&(parent, call)| (parent, Some(Link::Folder), call)))
            .or_else(|| mentions.first().map(by_call))
            .unwrap_or((agent.continues.unwrap_or(0), None, ""));
        Place { parent, link, workflow, call }
    };
    agents.iter().zip(mentions).map(place_of).collect()
}

/// `/name args` as the user typed it. That is all that main logs of a skill that forks.
fn typed_commands<'a>(main: &LoggedAgent<'a>) -> Vec<(&'a str, &'a str, Option<Timestamp>)> {
    let commands =
        main.activity.prompts.iter().filter_map(|(prompt, _, at)| Some((prompt.text.strip_prefix('/')?, *at)));
    commands.map(|(text, at)| text.split_once(' ').map_or((text, "", at), |(name, args)| (name, args, at))).collect()
}

fn link_typed_fork(agent: &mut RecordedAgent, typed: &[(&str, &str, Option<Timestamp>)]) {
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

fn describe(id: &str, logs: &[&Log], main: &LoggedAgent) -> Recording {
    let is_main = |log: &&Log| {
        log.sections
            .iter()
            .any(|section| (section.agent_key, section.location) == (AgentKey::Main, Location::SharedFile))
    };
    let main_log = logs.iter().copied().find(is_main);
    let began = |log: &Log| log.sections.iter().flat_map(|section| &section.entries).find_map(|entry| entry.header.at);
    let has_origin = |log: &&Log| !log.origin.cwd.is_empty();
    let first_log = || logs.iter().copied().filter(has_origin).min_by_key(|log| (began(log), log.path));
    let origin = main_log.filter(has_origin).or_else(first_log).or(main_log).map(|log| log.origin).unwrap_or_default();
    let mut session = Recording {
        id: id.to_owned(),
        format: LogFormat::ClaudeCode,
        project: non_empty(origin.cwd),
        branch: non_empty(origin.branch),
        version: non_empty(origin.version),
        ..Recording::default()
    };

    let mut title = (0, "");
    if let Some(log) = main_log {
        // A file may open with the summaries of other sessions.
        let mut uuids = FxHashSet::<u64>::default();
        let mut is_own = |leaf| {
            if leaf != 0 && uuids.is_empty() {
                uuids.extend(log.sections.iter().flat_map(|section| &section.entries).map(|entry| entry.header.uuid));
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
    let mut teammates = logs.iter().copied().filter(is_main).map(|log| log.origin).filter(|it| !it.teammate.is_empty());
    session.teammate_key = teammates.next().map(|origin| teammate_key(origin.team, origin.teammate));
    session.has_logged_title = !title.1.is_empty();
    session.title =
        non_empty(&preview(title.1, EXCERPT_BYTES)).or_else(|| opening(main).map(|text| preview(&text, TITLE_BYTES)));

    let (mut skills, mut agent_types) = (BTreeSet::new(), BTreeSet::new());
    for fact in logs.iter().flat_map(|log| &log.facts) {
        match *fact {
            Fact::Offered(skill) => _ = skills.insert(skill),
            Fact::AgentTypeOffered(agent_type) => _ = agent_types.insert(agent_type),
            _ => {}
        }
    }
    session.skills_offered = skills.into_iter().filter_map(non_empty).collect();
    session.agent_types_offered = agent_types.into_iter().filter_map(non_empty).collect();
    session
}

/// The first thing that the user typed.
fn opening(main: &LoggedAgent) -> Option<String> {
    let prompt = main.activity.prompts.first().map(|(prompt, _, at)| (*at, prompt.text.to_owned()));
    let typed = main
        .activity
        .loads
        .without_calls()
        .filter(|skill| skill.source == SkillSource::Typed)
        .min_by_key(|skill| skill.timestamp);
    let command =
        typed.map(|skill| (skill.timestamp, format!("/{} {}", skill.skill, skill.args.as_deref().unwrap_or_default())));
    command.into_iter().chain(prompt).min_by_key(|(at, _)| *at).map(|(_, text)| text)
}

fn missing_transcript(draft: &RecordedAgent, path: Option<&str>, session: &str, logs: &[&Log]) -> Option<Diagnostic> {
    let agent = Some(draft).filter(|agent| agent.is_partial)?;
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
