//! Makes a session of its threads, and ties each agent to the calls that started it.

use super::agent;
use super::detail::{Detail, Fact, Meta};
use super::history::own_start;
use super::threads::{Layout, ThreadFiles};
use crate::assemble::{AgentBuilder, excerpt};
use crate::events::{CallEvent, Event};
use crate::format::read_facts;
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity, Status, Timestamp};
use crate::recording::{RecordedAgent, RecordedFile, Recording};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const DESCRIPTION_BYTES: usize = 80;

pub struct Thread<'a> {
    pub id: &'a str,
    parent: &'a str,
    pub meta: Meta<'a>,
    pub rollouts: Vec<Rollout<'a>>,
}

pub struct Rollout<'a> {
    pub path: &'a str,
    pub facts: Vec<Fact<'a>>,
    pub own_start: usize,
    pub has_base: bool,
    /// As the file began. A later switch is not logged.
    pub branch: &'a str,
}

/// What other threads logged about an agent, in time order.
#[derive(Default)]
pub struct Mentions<'t, 'a> {
    /// With the thread that made it.
    spawn: Option<(&'a str, &'t CallEvent<'a>)>,
    /// The calls that started it or gave it more to do.
    pub calls: Vec<(Option<Timestamp>, &'a str)>,
    pub ends: Vec<(Option<Timestamp>, Status, &'a str)>,
}

/// The type of each agent, by its id and by its path.
pub type AgentTypes<'a> = FxHashMap<&'a str, &'a str>;

pub fn link<'a>(root: &'a str, layout: &'a Layout) -> Recording {
    let threads: Vec<_> = layout.threads.iter().map(Thread::read).collect();
    let names = threads.iter().flat_map(|thread| [thread.id, thread.meta.agent_path].map(|name| (name, thread)));
    let by_name: FxHashMap<_, _> = names.filter(|(name, _)| !name.is_empty()).collect();
    let types: AgentTypes = by_name.iter().map(|(name, thread)| (*name, thread.meta.role)).collect();
    let mut mentions = mentions(&threads, &by_name);
    let agent_id = |thread: &str| if thread == root { MAIN } else { thread }.to_owned();

    let first = by_name.get(root).copied().or(threads.first()).map(|thread| &thread.meta);
    let [project, branch, version] = first.map_or([""; 3], |it| [it.project, it.branch, it.version]).map(non_empty);
    let (id, format, title) = (root.to_owned(), LogFormat::Codex, layout.title.clone());
    let mut draft = Recording {
        id,
        format,
        has_logged_title: title.is_some(),
        title,
        project,
        branch,
        version,
        ..Recording::default()
    };
    for thread in &threads {
        let mentions = mentions.remove(thread.id).unwrap_or_default();
        let mut agent = RecordedAgent { id: agent_id(thread.id), kind: AgentKind::Main, ..RecordedAgent::default() };
        if thread.id != root {
            agent = RecordedAgent { parent_id: Some(agent_id(thread.parent)), ..thread.subagent(&mentions) };
        }
        let mut built = agent::build(agent, thread, &mentions, &types, &mut draft);
        let prompt = built.prompt.as_ref().map(|prompt| preview(&prompt.text, DESCRIPTION_BYTES));
        match built.kind {
            AgentKind::Main => draft.title = draft.title.take().or(prompt),
            AgentKind::Subagent => built.description = built.description.take().or(prompt),
            _ => {}
        }
        draft.agents.push(built);
    }

    let mut missing: Vec<_> = mentions.iter().filter_map(|(id, it)| Some((*id, it, it.spawn?))).collect();
    missing.sort_by_key(|(id, ..)| *id);
    draft.agents.extend(missing.iter().map(|(id, it, (parent, call))| missing_agent(id, agent_id(parent), call, it)));
    if !by_name.contains_key(root) {
        let main =
            RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, is_partial: true, ..RecordedAgent::default() };
        draft.agents.push(AgentBuilder::new(main).finish());
    }
    let count = draft.agents.iter().filter(|it| it.is_partial).count() as u64;
    if count > 0 {
        let message = "A thread's rollout is missing. It may be under another day, or in archived_sessions.";
        draft
            .diagnostics
            .push(Diagnostic { count, ..Diagnostic::new("missing-transcript", Severity::Warning, None, message) });
    }

    let facts = threads.iter().flat_map(|thread| &thread.rollouts).flat_map(|rollout| &rollout.facts);
    let offered =
        facts.filter_map(|fact| if let Detail::SkillsOffered(names) = &fact.detail { Some(names) } else { None });
    draft.skills_offered = BTreeSet::from_iter(offered.flatten()).into_iter().map(|&it| it.to_owned()).collect();
    let files = layout.threads.iter().flat_map(|thread| thread.files.iter().chain(&thread.spare_files));
    draft.files = files.map(|file| RecordedFile::at(&file.path)).collect();
    draft
}

impl<'a> Thread<'a> {
    fn read(files: &'a ThreadFiles) -> Self {
        let mut first_meta = None;
        let rollouts = files.files.iter().map(|file| {
            let facts: Vec<Fact> = read_facts(&file.facts).collect();
            // Only the first describes this file. Any other came with copied history.
            let meta = facts.iter().find_map(|fact| match &fact.detail {
                Detail::Meta(meta) => Some(**meta),
                _ => None,
            });
            let meta = Meta { forked_from: &file.header.forked_from, ..meta.unwrap_or_default() };
            let (own_start, has_base) = (own_start(&facts, &meta, &files.ancestors), meta.has_base);
            first_meta.get_or_insert(meta);
            Rollout { path: &file.path, facts, own_start, has_base, branch: meta.branch }
        });
        let rollouts = rollouts.collect();
        Thread { id: &files.id, parent: &files.parent, meta: first_meta.unwrap_or_default(), rollouts }
    }

    fn own_facts(&self) -> impl Iterator<Item = &Fact<'a>> {
        self.rollouts.iter().flat_map(|rollout| &rollout.facts[rollout.own_start..])
    }

    fn subagent(&self, mentions: &Mentions) -> RecordedAgent {
        let Meta { is_spawned, helper, nickname, role, agent_path, .. } = self.meta;
        let asked_for = mentions.spawn.map_or("", |(_, call)| call.subject);
        RecordedAgent {
            id: self.id.to_owned(),
            linked_by: Some(if mentions.spawn.is_some() { Link::Result } else { Link::Sidecar }),
            kind: if is_spawned || helper.is_empty() { AgentKind::Subagent } else { AgentKind::Helper },
            agent_ids: vec![self.id.to_owned()],
            name: non_empty(nickname),
            subagent_type: [helper, role, asked_for].into_iter().find_map(non_empty),
            description: agent_path.rsplit('/').next().and_then(non_empty),
            ..RecordedAgent::default()
        }
    }
}

/// By the agent's thread. For an agent whose file is missing, that may be its path instead.
fn mentions<'t, 'a>(
    threads: &'t [Thread<'a>],
    by_name: &FxHashMap<&'a str, &Thread<'a>>,
) -> FxHashMap<&'a str, Mentions<'t, 'a>> {
    let mut mentions = FxHashMap::<_, Mentions>::default();
    for thread in threads {
        let (mut calls, mut dispatched, mut aliases) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for Fact { stamp, event, detail, .. } in thread.own_facts() {
            if let Event::Call(call) = event {
                calls.insert(call.id, (stamp.time, &**call));
            }
            let id_of = |name| aliases.get(name).copied().or(by_name.get(name).map(|it| it.id)).unwrap_or(name);
            match *detail {
                Detail::Dispatch { call, agent, is_spawn } => {
                    let Some(&(time, call)) = calls.get(call) else { continue };
                    // One call names its agent twice: by its thread, and then by its path.
                    if let Some(&id) = dispatched.get(call.id) {
                        aliases.insert(agent, id);
                    } else if !is_spawn || call.name == "spawn_agent" {
                        let id = id_of(agent);
                        dispatched.insert(call.id, id);
                        let mentions = mentions.entry(id).or_default();
                        mentions.calls.push((time, call.id));
                        mentions.spawn = mentions.spawn.or(is_spawn.then_some((thread.id, call)));
                    }
                }
                Detail::AgentEnd { agent, status, text } => {
                    mentions.entry(id_of(agent)).or_default().ends.push((stamp.time, status, text));
                }
                _ => {}
            }
        }
    }
    for Mentions { calls, ends, .. } in mentions.values_mut() {
        calls.sort_by_key(|(time, _)| *time);
        ends.sort_by_key(|(time, ..)| *time);
    }
    mentions
}

fn missing_agent(id: &str, parent: String, spawn: &CallEvent, mentions: &Mentions) -> RecordedAgent {
    let mut builder = AgentBuilder::new(RecordedAgent {
        id: id.to_owned(),
        parent_id: Some(parent),
        linked_by: Some(Link::Dispatch),
        agent_ids: vec![id.to_owned()],
        subagent_type: non_empty(spawn.subject),
        description: non_empty(&preview(spawn.target, DESCRIPTION_BYTES)),
        is_partial: true,
        ..RecordedAgent::default()
    });
    let mut ends = mentions.ends.iter().peekable();
    for &(started_at, call) in &mentions.calls {
        builder.begin_run(call, started_at);
        while ends.next_if(|(time, ..)| *time < started_at).is_some() {}
        if let Some(&&(time, status, text)) = ends.peek() {
            builder.end_run(status, if status == Status::Failed { text } else { "" }, time);
            builder.draft.result = (status == Status::Completed).then(|| excerpt(text, None));
        }
    }
    builder.finish()
}
