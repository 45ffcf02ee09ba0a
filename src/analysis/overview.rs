//! Days, skills, agent types and tools across sessions, added up one session at a time.

use super::agent_type;
use super::skill_names::{full_names, may_lack_prefix, short_name};
use super::totals::{add_tool, median, sort_tools};
use crate::model::*;
use std::collections::BTreeMap;

/// Adds up some sessions. `day_of` names the day that an instant falls on, such as `2026-03-01`, and so decides the
/// time zone.
pub fn overview(sessions: &[&Session], day_of: &mut dyn FnMut(Timestamp) -> String) -> Overview {
    let mut sum = OverviewSum::default();
    sessions.iter().for_each(|session| sum.add(session));
    sum.finish(day_of)
}

/// An overview in the making. It borrows nothing from the sessions that it was given.
#[derive(Default)]
pub struct OverviewSum {
    /// With the sums that need no finishing.
    overview: Overview,
    usd_by_quarter_hour: BTreeMap<Timestamp, f64>,
    skills: BTreeMap<String, SkillSum>,
    agent_types: BTreeMap<String, TypeSum>,
    /// How many sessions offered each.
    skills_offered: BTreeMap<String, u64>,
    types_offered: BTreeMap<String, u64>,
}

#[derive(Default)]
struct SkillSum {
    total: SkillTotal,
    /// Some use shows that the name is whole.
    is_name_whole: bool,
}

/// With each agent's figures, for the medians.
#[derive(Default)]
struct TypeSum {
    total: AgentTypeTotal,
    usd: Vec<f64>,
    peak_tokens: Vec<f64>,
    duration_ms: Vec<f64>,
}

impl OverviewSum {
    pub fn add(&mut self, session: &Session) {
        self.overview.usage.add(&session.usage);
        self.overview.cost.add(&session.cost);
        for spend in &session.spend {
            *self.usd_by_quarter_hour.entry(spend.started_at).or_default() += spend.usd;
        }
        session.skills_offered.iter().for_each(|skill| *entry(&mut self.skills_offered, skill) += 1);
        session.agent_types_offered.iter().for_each(|name| *entry(&mut self.types_offered, name) += 1);
        for agent in &session.agents {
            for tool in &agent.tools {
                add_tool(&mut self.overview.tools, &tool.name, [tool.calls, tool.errors, tool.duration_ms]);
            }
            for skill in agent.skills.iter().flatten() {
                entry(&mut self.skills, &skill.canonical_name).add(session, agent, skill);
            }
            entry(&mut self.agent_types, agent_type(agent)).add(session, agent);
        }
    }

    pub fn finish(self, day_of: &mut dyn FnMut(Timestamp) -> String) -> Overview {
        let (unused_skills, unused_agent_types) = (self.unused_skills(), self.unused_agent_types());
        let mut overview = Overview { unused_skills, unused_agent_types, ..self.overview };
        sort_tools(&mut overview.tools);
        overview.days = days(&Vec::from_iter(self.usd_by_quarter_hour), day_of);
        overview.skills = skill_totals(&self.skills);
        overview.agent_types = self.agent_types.into_iter().map(|(name, sum)| sum.finish(name)).collect();
        overview.agent_types.sort_by(|a, b| b.cost.usd.total_cmp(&a.cost.usd));
        overview
    }

    fn unused_skills(&self) -> Vec<UnusedSkill> {
        let used = |name: &str| self.skills.get(name).filter(|sum| sum.total.uses > 0);
        // A preload or a read may be of an offer whose prefix it dropped, unless another skill has that name.
        let may_be_used = |offer: &str| {
            let short = short_name(offer);
            used(short).is_some_and(|sum| !sum.is_name_whole) && !self.skills_offered.contains_key(short)
        };
        let unused = most_offered_first(&self.skills_offered, |offer| used(offer).is_some() || may_be_used(offer));
        unused.into_iter().map(|(skill, sessions)| UnusedSkill { skill, sessions }).collect()
    }

    fn unused_agent_types(&self) -> Vec<UnusedAgentType> {
        let unused = most_offered_first(&self.types_offered, |offer| self.agent_types.contains_key(offer));
        unused.into_iter().map(|(agent_type, sessions)| UnusedAgentType { agent_type, sessions }).collect()
    }
}

/// Copies the name only when it is new.
fn entry<'m, T: Default>(map: &'m mut BTreeMap<String, T>, name: &str) -> &'m mut T {
    if !map.contains_key(name) {
        map.insert(name.to_owned(), T::default());
    }
    map.get_mut(name).expect("it was just inserted")
}

fn most_offered_first(offers: &BTreeMap<String, u64>, is_used: impl Fn(&str) -> bool) -> Vec<(String, u64)> {
    let unused = offers.iter().filter(|(offer, _)| !is_used(offer));
    let mut unused: Vec<_> = unused.map(|(offer, &sessions)| (offer.clone(), sessions)).collect();
    unused.sort_by_key(|(_, sessions)| std::cmp::Reverse(*sessions));
    unused
}

fn days(spend: &[(Timestamp, f64)], day_of: &mut dyn FnMut(Timestamp) -> String) -> Vec<DayCost> {
    let (mut days, mut rest) = (Vec::new(), spend);
    while let Some(&(first, _)) = rest.first() {
        // Asking for a day is slow in JavaScript, so search for where each one ends.
        let day = day_of(first);
        let within_reach = rest.partition_point(|(time, _)| time.since(first) < 26 * 3_600_000);
        let length = 1 + rest[1..within_reach].partition_point(|(time, _)| day_of(*time) == day);
        days.push(DayCost { day, usd: rest[..length].iter().map(|(_, usd)| usd).sum() });
        rest = &rest[length..];
    }
    days
}

/// Sessions are added one after the other, so a repeat is always the last entry.
fn note_session(ids: &mut Vec<String>, session: &Session) {
    if ids.last() != Some(&session.id) {
        ids.push(session.id.clone());
    }
}

fn cell<'t>(total: &'t mut SkillTotal, agent_type: &str, source: SkillSource) -> &'t mut SkillCell {
    let found = total.cells.binary_search_by(|cell| (cell.agent_type.as_str(), cell.source).cmp(&(agent_type, source)));
    let at = found.unwrap_or_else(|at| {
        total.cells.insert(at, SkillCell { agent_type: agent_type.to_owned(), source, ..SkillCell::default() });
        at
    });
    &mut total.cells[at]
}

impl SkillSum {
    fn add(&mut self, session: &Session, agent: &Agent, skill: &SkillUse) {
        let total = &mut self.total;
        if !skill.ok {
            total.failures += 1;
            return;
        }
        self.is_name_whole |= !may_lack_prefix(skill, &session.skills_offered);
        total.uses += 1;
        total.size_chars = total.size_chars.max(skill.size_chars);
        let cell = cell(total, agent_type(agent), skill.source);
        cell.uses += 1;
        cell.reloads = add_counts(cell.reloads, skill.loads.saturating_sub(1));
        cell.carry_usd += skill.carry_usd.unwrap_or(0.0);
        cell.work = SkillWork::sum(cell.work, skill.work);
        note_session(&mut cell.session_ids, session);
    }
}

/// One for each skill, whether or not its sessions logged it with its plugin's prefix.
fn skill_totals(sums: &BTreeMap<String, SkillSum>) -> Vec<SkillTotal> {
    let used = sums.iter().filter(|(_, sum)| sum.total.uses > 0);
    let full = full_names(used.map(|(name, sum)| (name.as_str(), !sum.is_name_whole)));
    let mut by_name = BTreeMap::<&str, SkillTotal>::new();
    for (name, SkillSum { total: part, .. }) in sums {
        let total = by_name.entry(full.get(name.as_str()).copied().unwrap_or(name)).or_default();
        total.uses += part.uses;
        total.failures += part.failures;
        total.size_chars = total.size_chars.max(part.size_chars);
        for other in &part.cells {
            total.reloads = add_counts(total.reloads, other.reloads);
            total.carry_usd += other.carry_usd;
            total.work = SkillWork::sum(total.work, other.work);
            let cell = cell(total, &other.agent_type, other.source);
            cell.uses += other.uses;
            cell.reloads = add_counts(cell.reloads, other.reloads);
            cell.carry_usd += other.carry_usd;
            cell.work = SkillWork::sum(cell.work, other.work);
            let new_ids = other.session_ids.iter().filter(|id| !cell.session_ids.contains(id));
            cell.session_ids.extend(new_ids.cloned().collect::<Vec<_>>());
        }
    }
    let named = by_name.into_iter().map(|(name, total)| SkillTotal { skill: name.to_owned(), ..total });
    let mut totals: Vec<_> = named.collect();
    totals.sort_by_key(|total| std::cmp::Reverse(total.uses));
    totals
}

impl TypeSum {
    fn add(&mut self, session: &Session, agent: &Agent) {
        let total = &mut self.total;
        let peak_tokens = agent.context.as_ref().map(|context| context.peak_tokens);
        total.agents += 1;
        total.runs += agent.runs.len() as u64;
        total.failed += u64::from(agent.status == Status::Failed);
        total.interrupted += u64::from(agent.status == Status::Interrupted);
        total.usage.add(&agent.usage);
        total.cost.add(&agent.cost);
        if peak_tokens > total.max_peak_tokens {
            total.max_peak_tokens = peak_tokens;
            total.fullest = FullestAgent::of(&session.id, agent, agent_type(agent));
        }
        note_session(&mut total.session_ids, session);

        let is_priced = !agent.models.is_empty() && agent.cost.unpriced_models.is_empty();
        let duration_ms = if agent.kind == AgentKind::Main { agent.working_ms } else { agent.duration_ms };
        self.usd.extend(is_priced.then_some(agent.cost.usd));
        self.peak_tokens.extend(peak_tokens.map(|tokens| tokens as f64));
        self.duration_ms.extend(duration_ms.map(|millis| millis as f64));
    }

    fn finish(self, agent_type: String) -> AgentTypeTotal {
        AgentTypeTotal {
            agent_type,
            failure_rate: self.total.failed as f64 / self.total.agents as f64,
            median_usd: median(self.usd.into_iter()),
            median_peak_tokens: median(self.peak_tokens.into_iter()).map(|tokens| tokens as u64),
            median_duration_ms: median(self.duration_ms.into_iter()).map(|millis| millis as u64),
            ..self.total
        }
    }
}
