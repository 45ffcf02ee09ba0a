//! Groups a session's lanes into logical workers: copies of a file are one, and so are a teammate's turns.

use super::activity::Activity;
use super::holders::Holders;
use super::log::{Carrier, Lane, Log, Who};
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{Fact, Meta};
use crate::model::Timestamp;
use crate::sort;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Worker<'a> {
    /// Empty for main, for an inline agent, and for a dispatch that names none.
    pub ids: Vec<&'a str>,
    /// The key of an inline agent's first record.
    pub inline: Option<u64>,
    pub meta: Meta<'a>,
    pub is_teammate: bool,
    /// Its first own file, even if that is empty.
    pub path: Option<&'a str>,
    /// Known from progress records alone.
    pub is_partial: bool,
    /// The output of a typed command names it.
    pub is_launched: bool,
    /// For a helper: the worker whose conversation it took up.
    pub continues: Option<usize>,
    pub activity: Activity<'a>,
}

type LaneOf<'l, 'a> = (&'l Log<'a>, &'l Lane<'a>);

/// The lanes that bear one id.
struct Group<'l, 'a> {
    who: Who<'a>,
    lanes: Vec<LaneOf<'l, 'a>>,
    meta: Meta<'a>,
}

/// Claude Code names the agents that it starts for itself.
pub fn helper_type(id: &str) -> Option<&'static str> {
    let types =
        [("acompact-", "compaction"), ("aside_question-", "side-question"), ("aprompt_suggestion-", "suggestion")];
    types.into_iter().find(|(prefix, _)| id.starts_with(prefix)).map(|(_, name)| name)
}

impl<'l, 'a> Group<'l, 'a> {
    fn own_lanes(&self) -> impl Iterator<Item = LaneOf<'l, 'a>> {
        self.lanes.iter().copied().filter(|(_, lane)| lane.carrier <= Carrier::SharedFile && !lane.entries.is_empty())
    }

    fn started_at(&self) -> Option<Timestamp> {
        self.own_lanes().next()?.1.entries.iter().find_map(|entry| entry.header.at)
    }

    fn is_helper(&self) -> bool {
        matches!(self.who, Who::Agent(id) if helper_type(id).is_some())
    }

    fn is_teammate(&self) -> bool {
        let first_prompt = |(log, lane): LaneOf| {
            let facts = lane.entries.iter().flat_map(|entry| log.facts_of(entry));
            facts
                .into_iter()
                .find_map(|fact| if let Fact::Prompt(prompt) = fact { Some(prompt.is_from_teammate) } else { None })
        };
        matches!(self.who, Who::Agent(_))
            && !self.is_helper()
            && (self.meta.is_teammate || self.own_lanes().next().and_then(first_prompt) == Some(true))
    }
}

/// Main comes first. The rest are in order of their start, then of their id.
#[inline(never)]
pub fn workers<'a>(holders: &Holders, logs: &[&Log<'a>]) -> Vec<Worker<'a>> {
    let groups = groups(logs);
    let continued = continued(&groups);
    let is_teammate: Vec<_> = groups.iter().map(Group::is_teammate).collect();
    let roots = chain_roots(&continued);

    let (mut workers, mut worker_of_group) = (Vec::<Worker>::new(), Vec::new());
    let mut teammates = FxHashMap::default();
    for (at, group) in groups.iter().enumerate() {
        let root = roots[at];
        let is_turn = is_teammate[at] || is_teammate[root] && !group.is_helper() && group.meta.call.is_empty();
        let Meta { team, name, is_teammate: is_named, .. } = groups[root].meta;
        let teammate = if is_named && !name.is_empty() { (0, team, name) } else { (root, "", "") };
        let index = if is_turn { *teammates.entry(teammate).or_insert(workers.len()) } else { workers.len() };
        if index == workers.len() {
            workers.push(Worker { meta: group.meta, is_teammate: is_turn, ..Worker::default() });
        }
        worker_of_group.push(index);
        add_group(&mut workers[index], group, holders);
    }
    for (at, group) in groups.iter().enumerate().filter(|(_, group)| group.is_helper()) {
        workers[worker_of_group[at]].continues =
            continued[at].filter(|_| group.meta.call.is_empty()).map(|at| worker_of_group[at]);
    }
    workers
}

fn add_group<'a>(worker: &mut Worker<'a>, group: &Group<'_, 'a>, holders: &Holders) {
    match group.who {
        Who::Agent(id) => worker.ids.push(id),
        Who::Inline(key) => worker.inline = Some(key),
        Who::Main => {}
    }
    let has_transcript = group.own_lanes().next().is_some();
    for &(log, lane) in &group.lanes {
        match lane.carrier {
            // They repeat only some of an agent's responses.
            Carrier::Progress if has_transcript => continue,
            Carrier::Progress => worker.is_partial = true,
            Carrier::OwnFile | Carrier::SharedFile => worker.path = worker.path.or(Some(log.path)),
            Carrier::SideFile => {}
        }
        worker.activity.add_lane(holders, log, lane);
    }
}

#[inline(never)]
fn groups<'l, 'a>(logs: &[&'l Log<'a>]) -> Vec<Group<'l, 'a>> {
    let mut groups = vec![Group { who: Who::Main, lanes: Vec::new(), meta: Meta::default() }];
    let mut places = FxHashMap::from_iter([(Who::Main, 0)]);
    let mut group_of = |groups: &mut Vec<Group<'l, 'a>>, who| {
        *places.entry(who).or_insert_with(|| {
            groups.push(Group { who, lanes: Vec::new(), meta: Meta::default() });
            groups.len() - 1
        })
    };
    for &log in logs {
        for lane in &log.lanes {
            let at = group_of(&mut groups, lane.who);
            groups[at].lanes.push((log, lane));
        }
        if let ([Fact::Meta(meta)], Some(id)) = (log.facts.as_slice(), paths::agent_id(log.path)) {
            let at = group_of(&mut groups, Who::Agent(id));
            let known = &mut groups[at].meta;
            // A forked skill has two sidecars: the usual one, and one that names the skill.
            let skill = if meta.skill.is_empty() { known.skill } else { meta.skill };
            *known = Meta { skill, ..if known.subagent_type.is_empty() { *meta } else { *known } };
        }
    }
    groups.iter_mut().for_each(|group| sort::by_key(&mut group.lanes, |(_, lane)| lane.carrier));
    sort::by_key(&mut groups, |group| (group.who != Who::Main, group.started_at(), group.who));
    groups
}

/// For each group, the other agent's that its first record takes up. Up to 2.1.39 each turn of a teammate is a new file.
#[inline(never)]
fn continued(groups: &[Group]) -> Vec<Option<usize>> {
    let first_parent = |group: &Group| group.own_lanes().next().map_or(0, |(_, lane)| lane.entries[0].header.parent);
    let mut holders: FxHashMap<u64, Option<usize>> =
        groups.iter().skip(1).map(first_parent).filter(|&parent| parent != 0).map(|parent| (parent, None)).collect();
    if !holders.is_empty() {
        for (at, group) in groups.iter().enumerate().skip(1) {
            for entry in group.own_lanes().flat_map(|(_, lane)| &lane.entries) {
                holders.entry(entry.header.uuid).and_modify(|holder| *holder = holder.or(Some(at)));
            }
        }
    }
    let holder =
        |(at, group)| holders.get(&first_parent(group)).copied().flatten().filter(|&other| at > 0 && other != at);
    groups.iter().enumerate().map(holder).collect()
}

/// The first link of each chain. A loop ends where it was entered.
fn chain_roots(previous: &[Option<usize>]) -> Vec<usize> {
    let mut roots: Vec<Option<usize>> = vec![None; previous.len()];
    for start in 0..previous.len() {
        let (mut walked, mut at) = (Vec::new(), start);
        while roots[at].is_none() {
            roots[at] = Some(at);
            walked.push(at);
            at = previous[at].unwrap_or(at);
        }
        let root = roots[at];
        walked.into_iter().for_each(|link| roots[link] = root);
    }
    roots.into_iter().flatten().collect()
}
