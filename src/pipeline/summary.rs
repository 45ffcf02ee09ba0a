//! The summary of a session.

use crate::analysis::agent_type;
use crate::model::{FullestAgent, Session, SessionSummary, Severity, SkillCount};
use crate::scan::preview;
use std::collections::{BTreeMap, BTreeSet};

const RESULT_BYTES: usize = 120;

/// `earlier` has what only the library knows: whether it is saved, and whether its logs are open.
pub fn summarise(session: &Session, earlier: &SessionSummary) -> SessionSummary {
    let (agents, main) = (&session.agents, session.agents.first());
    let labels = agents.iter().flat_map(|agent| [&agent.name, &agent.description]).flatten();
    SessionSummary {
        id: session.id.clone(),
        format: session.format,
        title: session.title.clone(),
        project: session.project.clone(),
        branch: session.branch.clone(),
        started_at: session.started_at,
        ended_at: session.ended_at,
        usage: session.usage,
        cost: session.cost.clone(),
        model: main.and_then(|main| main.model.clone()),
        models: distinct(session.models.iter().map(|part| part.model.as_str())),
        result: main.and_then(|main| main.result.as_ref()).map(|result| preview(&result.text, RESULT_BYTES)),
        agents: agents.len() as u64,
        agent_types: distinct(agents.iter().map(agent_type)),
        agent_labels: distinct(labels.map(String::as_str)),
        fullest: fullest_agent(session),
        skills: skill_counts(session),
        skills_offered: session.skills_offered.len() as u64,
        errors: count_findings(session, Severity::Error),
        warnings: count_findings(session, Severity::Warning),
        is_live: agents.iter().any(|agent| agent.is_live),
        is_kept_only: session.is_kept_only,
        is_saved: earlier.is_saved,
        is_not_opened: earlier.is_not_opened,
        has_transcripts: earlier.has_transcripts,
        owner: session.owner.clone(),
        pull_requests: session.pull_requests.clone(),
        has_limits: session.has_limits,
        whole: None,
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

pub fn count_findings(session: &Session, severity: Severity) -> u64 {
    session.findings.iter().filter(|finding| finding.severity == severity).count() as u64
}

pub fn fullest_agent(session: &Session) -> Option<FullestAgent> {
    let percent = |agent: &FullestAgent| agent.peak_fill.map_or(-1.0, |fill| fill.percent);
    let agents = session.agents.iter().filter_map(|agent| FullestAgent::of(&session.id, agent, agent_type(agent)));
    agents.max_by(|a, b| percent(a).total_cmp(&percent(b)).then(a.peak_tokens.cmp(&b.peak_tokens)))
}

fn skill_counts(session: &Session) -> Vec<SkillCount> {
    let mut counts = BTreeMap::new();
    for agent in &session.agents {
        for skill in agent.skills.iter().flatten() {
            *counts.entry((&skill.canonical_name, agent_type(agent), skill.source, skill.ok)).or_default() += 1;
        }
    }
    (counts.into_iter())
        .map(|((skill, agent_type, source, ok), uses)| SkillCount {
            skill: skill.clone(),
            agent_type: agent_type.to_owned(),
            source,
            ok,
            uses,
        })
        .collect()
}
