//! Groups a session's sections into logical agents: copies of a file are one, and so are a teammate's turns.

use super::activity::Activity;
use super::log::{AgentKey, Location, Log, SectionOf};
use super::owners::Owners;
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{Fact, Meta};
use crate::model::Timestamp;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct LoggedAgent<'a> {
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
    /// For a helper: the agent whose conversation it took up.
    pub continues: Option<usize>,
    pub activity: Activity<'a>,
}

/// The sections that bear one id.
struct Group<'l, 'a> {
    agent_key: AgentKey<'a>,
    sections: Vec<SectionOf<'l, 'a>>,
    meta: Meta<'a>,
}

/// Claude Code names the agents that it starts for itself.
pub fn helper_type(id: &str) -> Option<&'static str> {
    let types =
        [("acompact-", "compaction"), ("aside_question-", "side-question"), ("aprompt_suggestion-", "suggestion")];
    types.into_iter().find(|(prefix, _)| id.starts_with(prefix)).map(|(_, name)| name)
}

impl<'l, 'a> Group<'l, 'a> {
    fn own_sections(&self) -> impl Iterator<Item = SectionOf<'l, 'a>> {
        self.sections
            .iter()
            .copied()
            .filter(|(_, section)| section.location <= Location::SharedFile && !section.entries.is_empty())
    }

    fn started_at(&self) -> Option<Timestamp> {
        self.own_sections().next()?.1.entries.iter().find_map(|entry| entry.header.at)
    }

    fn is_helper(&self) -> bool {
        matches!(self.agent_key, AgentKey::Agent(id) if helper_type(id).is_some())
    }

    fn is_teammate(&self) -> bool {
        let first_prompt = |(log, section): SectionOf| {
            let facts = section.entries.iter().flat_map(|entry| log.facts_of(entry));
            facts
                .into_iter()
                .find_map(|fact| if let Fact::Prompt(prompt) = fact { Some(prompt.is_from_teammate) } else { None })
        };
        matches!(self.agent_key, AgentKey::Agent(_))
            && !self.is_helper()
            && (self.meta.is_teammate || self.own_sections().next().and_then(first_prompt) == Some(true))
    }
}

/// Main comes first. The rest are in order of their start, then of their id.
pub fn group_agents<'a>(owners: &Owners, logs: &[&Log<'a>]) -> Vec<LoggedAgent<'a>> {
    let groups = groups(logs);
    let continued = continued(&groups);
    let is_teammate: Vec<_> = groups.iter().map(Group::is_teammate).collect();
    let roots = chain_roots(&continued);

    let (mut agents, mut agent_of_group) = (Vec::<LoggedAgent>::new(), Vec::new());
    let mut teammates = FxHashMap::default();
    for (at, group) in groups.iter().enumerate() {
        let root = roots[at];
        let is_turn = is_teammate[at] || is_teammate[root] && !group.is_helper() && group.meta.call.is_empty();
        let Meta { team, name, is_teammate: is_named, .. } = groups[root].meta;
        let teammate = if is_named && !name.is_empty() { (0, team, name) } else { (root, "", "") };
        let index = if is_turn { *teammates.entry(teammate).or_insert(agents.len()) } else { agents.len() };
        if index == agents.len() {
            agents.push(LoggedAgent { meta: group.meta, is_teammate: is_turn, ..LoggedAgent::default() });
        }
        agent_of_group.push(index);
        add_group(&mut agents[index], group, owners);
    }
    for (at, group) in groups.iter().enumerate().filter(|(_, group)| group.is_helper()) {
        agents[agent_of_group[at]].continues =
            continued[at].filter(|_| group.meta.call.is_empty()).map(|at| agent_of_group[at]);
    }
    agents
}

fn add_group<'a>(agent: &mut LoggedAgent<'a>, group: &Group<'_, 'a>, owners: &Owners) {
    match group.agent_key {
        AgentKey::Agent(id) => agent.ids.push(id),
        AgentKey::Inline(key) => agent.inline = Some(key),
        AgentKey::Main => {}
    }
    let has_transcript = group.own_sections().next().is_some();
    // Progress records repeat only some of an agent's responses.
    let mut sections = group.sections.clone();
    sections.retain(|(_, section)| section.location != Location::Progress || !has_transcript);
    for (log, section) in &sections {
        match section.location {
            Location::Progress => agent.is_partial = true,
            Location::OwnFile | Location::SharedFile => agent.path = agent.path.or(Some(log.path)),
            Location::SideFile => {}
        }
    }
    agent.activity.add_sections(owners, &sections);
}

fn groups<'l, 'a>(logs: &[&'l Log<'a>]) -> Vec<Group<'l, 'a>> {
    let mut groups = vec![Group { agent_key: AgentKey::Main, sections: Vec::new(), meta: Meta::default() }];
    let mut places = FxHashMap::from_iter([(AgentKey::Main, 0)]);
    let mut group_of = |groups: &mut Vec<Group<'l, 'a>>, agent_key| {
        *places.entry(agent_key).or_insert_with(|| {
            groups.push(Group { agent_key, sections: Vec::new(), meta: Meta::default() });
            groups.len() - 1
        })
    };
    for &log in logs {
        for section in &log.sections {
            let at = group_of(&mut groups, section.agent_key);
            groups[at].sections.push((log, section));
        }
        if let ([Fact::Meta(meta)], Some(id)) = (log.facts.as_slice(), paths::agent_id(log.path)) {
            let at = group_of(&mut groups, AgentKey::Agent(id));
            let known = &mut groups[at].meta;
            // A forked skill has two sidecars: the usual one, and one that names the skill.
            let skill = if meta.skill.is_empty() { known.skill } else { meta.skill };
            *known = Meta { skill, ..if known.subagent_type.is_empty() { *meta } else { *known } };
        }
    }
    groups.iter_mut().for_each(|group| group.sections.sort_by_key(|(_, section)| section.location));
    groups.sort_by_key(|group| (group.agent_key != AgentKey::Main, group.started_at(), group.agent_key));
    groups
}

/// For each group, the other agent's that its first record takes up. Up to 2.1.39 each turn of a teammate is a new file.
fn continued(groups: &[Group]) -> Vec<Option<usize>> {
    let first_parent =
        |group: &Group| group.own_sections().next().map_or(0, |(_, section)| section.entries[0].header.parent);
    let mut homes: FxHashMap<u64, Option<usize>> =
        groups.iter().skip(1).map(first_parent).filter(|&parent| parent != 0).map(|parent| (parent, None)).collect();
    if !homes.is_empty() {
        for (at, group) in groups.iter().enumerate().skip(1) {
            for entry in group.own_sections().flat_map(|(_, section)| &section.entries) {
                homes.entry(entry.header.uuid).and_modify(|home| *home = home.or(Some(at)));
            }
        }
    }
    let home = |(at, group)| homes.get(&first_parent(group)).copied().flatten().filter(|&other| at > 0 && other != at);
    groups.iter().enumerate().map(home).collect()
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
