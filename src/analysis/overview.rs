//! Days, skills, agent types and tools across sessions.

use super::agent_type;
use super::totals::{add_tool, median, sort_tools};
use crate::model::*;
use rustc_hash::FxHashMap;

/// Adds up some sessions. `day_of` names the day that an instant falls on, such as `2026-03-01`, and so decides the
/// time zone.
pub fn overview(sessions: &[&Session], day_of: &mut dyn FnMut(Timestamp) -> String) -> Overview {
    let mut overview = Overview::default();
    let agents = || sessions.iter().flat_map(|session| session.agents.iter().map(move |agent| (*session, agent)));
    for session in sessions {
        overview.usage.add(&session.usage);
        overview.cost.add(&session.cost);
    }
    for tool in agents().flat_map(|(_, agent)| &agent.tools) {
        add_tool(&mut overview.tools, &tool.name, [tool.calls, tool.errors, tool.duration_ms]);
    }
    sort_tools(&mut overview.tools);
    overview.days = days(sessions, day_of);

    let uses =
        agents().flat_map(|(session, agent)| agent.skills.iter().flatten().map(move |skill| (session, agent, skill)));
    overview.skills = grouped(uses, |(.., skill)| name_of(skill)).iter().map(|uses| skill_total(uses)).collect();
    overview.skills.sort_by(|a, b| b.uses.cmp(&a.uses).then_with(|| a.skill.cmp(&b.skill)));
    overview.unused_skills = unused_skills(sessions, &overview.skills);

    overview.agent_types =
        grouped(agents(), |(_, agent)| agent_type(agent)).iter().map(|agents| type_total(agents)).collect();
    overview
        .agent_types
        .sort_by(|a, b| b.cost.usd.total_cmp(&a.cost.usd).then_with(|| a.agent_type.cmp(&b.agent_type)));
    overview
}

/// A caller's own session, read from an older report, has no canonical names.
fn name_of(skill: &SkillUse) -> &str {
    if skill.canonical_name.is_empty() { &skill.skill } else { &skill.canonical_name }
}

/// Groups in the order of their first member.
fn grouped<'a, T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> &'a str) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for item in items {
        let at = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(item);
    }
    groups
}

fn days(sessions: &[&Session], day_of: &mut dyn FnMut(Timestamp) -> String) -> Vec<DayCost> {
    let mut spend: Vec<_> = sessions.iter().flat_map(|session| &session.spend).collect();
    spend.sort_by_key(|spend| spend.started_at);
    let (mut days, mut rest) = (Vec::new(), spend.as_slice());
    while let Some(first) = rest.first() {
        // Asking for a day is slow in JavaScript, so search for where each one ends.
        let day = day_of(first.started_at);
        let within_reach = rest.partition_point(|spend| spend.started_at.since(first.started_at) < 26 * 3_600_000);
        let length = 1 + rest[1..within_reach].partition_point(|spend| day_of(spend.started_at) == day);
        days.push(DayCost { day, usd: rest[..length].iter().map(|spend| spend.usd).sum() });
        rest = &rest[length..];
    }
    days
}

/// Sessions are walked one after the other, so a repeat is always the last entry.
fn note_session(ids: &mut Vec<String>, session: &Session) {
    if ids.last() != Some(&session.id) {
        ids.push(session.id.clone());
    }
}

fn skill_total(uses: &[(&Session, &Agent, &SkillUse)]) -> SkillTotal {
    let mut total = SkillTotal { skill: name_of(uses[0].2).to_owned(), ..SkillTotal::default() };
    for &(session, agent, skill) in uses {
        if !skill.ok {
            total.failures += 1;
            continue;
        }
        total.uses += 1;
        total.size_chars = total.size_chars.max(skill.size_chars);
        total.carry_usd += skill.carry_usd.unwrap_or(0.0);
        let (agent_type, source) = (agent_type(agent), skill.source);
        let found =
            total.cells.binary_search_by(|cell| (cell.agent_type.as_str(), cell.source).cmp(&(agent_type, source)));
        let at = found.unwrap_or_else(|at| {
            total.cells.insert(at, SkillCell { agent_type: agent_type.to_owned(), source, ..SkillCell::default() });
            at
        });
        total.cells[at].uses += 1;
        note_session(&mut total.cells[at].session_ids, session);
    }
    total
}

fn unused_skills(sessions: &[&Session], skills: &[SkillTotal]) -> Vec<UnusedSkill> {
    // A preload or a read drops the plugin's prefix that the offer has.
    let is_used = |offer: &str| {
        let bare = offer.rsplit(':').next().unwrap_or(offer);
        skills.iter().any(|total| total.uses > 0 && (total.skill == offer || total.skill == bare))
    };
    let offers = grouped(sessions.iter().flat_map(|session| &session.skills_offered), |skill| skill.as_str());
    let unused = offers.iter().filter(|offers| !is_used(offers[0]));
    let mut unused: Vec<_> =
        unused.map(|offers| UnusedSkill { skill: offers[0].clone(), sessions: offers.len() as u64 }).collect();
    unused.sort_by(|a, b| b.sessions.cmp(&a.sessions).then_with(|| a.skill.cmp(&b.skill)));
    unused
}

fn type_total(agents: &[(&Session, &Agent)]) -> AgentTypeTotal {
    let mut total = AgentTypeTotal { agent_type: agent_type(agents[0].1).to_owned(), ..AgentTypeTotal::default() };
    for &(session, agent) in agents {
        total.agents += 1;
        total.runs += agent.runs.len() as u64;
        total.failed += u64::from(agent.status == Status::Failed);
        total.interrupted += u64::from(agent.status == Status::Interrupted);
        total.usage.add(&agent.usage);
        total.cost.add(&agent.cost);
        total.max_peak_tokens = total.max_peak_tokens.max(agent.context.as_ref().map(|context| context.peak_tokens));
        note_session(&mut total.session_ids, session);
    }
    let median = |value: fn(&Agent) -> Option<f64>| median(agents.iter().filter_map(|(_, agent)| value(agent)));
    total.failure_rate = total.failed as f64 / total.agents as f64;
    total.median_usd =
        median(|agent| (!agent.models.is_empty() && agent.cost.unpriced_models.is_empty()).then_some(agent.cost.usd));
    total.median_peak_tokens =
        median(|agent| Some(agent.context.as_ref()?.peak_tokens as f64)).map(|tokens| tokens as u64);
    total.median_duration_ms =
        median(|agent| Some(if agent.kind == AgentKind::Main { agent.working_ms } else { agent.duration_ms }? as f64))
            .map(|millis| millis as u64);
    total
}
