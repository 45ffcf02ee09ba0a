//! What in a session deserves a look. An error or a warning means that something went wrong, and a healthy run has none.

mod context;
mod failures;
mod limits;
mod waste;

pub use waste::{agent_may_have_waste, may_have_waste};

use crate::analysis::AgentDraft;
use crate::model::{Agent, AgentKind, Finding, FindingKind, Session, Severity, Timestamp};

/// Each with a weight that ranks it among those of its kind.
#[derive(Default)]
struct Found(Vec<(Finding, f64)>);

impl Found {
    fn add(&mut self, agent: &Agent, kind: FindingKind, weight: f64, message: String) -> &mut Finding {
        let severity = if kind == FindingKind::Failed { Severity::Error } else { Severity::Warning };
        let at = self.0.len();
        self.0.push((Finding { kind, severity, agent_id: agent.id.clone(), message, ..Finding::default() }, weight));
        &mut self.0[at].0
    }

    fn ranked(mut self) -> Vec<Finding> {
        self.0.sort_by(|(a, a_weight), (b, b_weight)| rank(a).cmp(&rank(b)).then(b_weight.total_cmp(a_weight)));
        self.0.into_iter().map(|(finding, _)| finding).collect()
    }
}

fn rank(finding: &Finding) -> (Severity, FindingKind) {
    (finding.severity, finding.kind)
}

impl Finding {
    fn at(&mut self, row_id: Option<String>, timestamp: Option<Timestamp>) -> &mut Self {
        (self.row_id, self.timestamp) = (row_id, timestamp);
        self
    }
}

pub fn findings(drafts: &[AgentDraft], session_usd: f64) -> Vec<Finding> {
    let mut found = Found::default();
    let drafts: Vec<_> = drafts.iter().filter(|draft| draft.agent.kind != AgentKind::Helper).collect();
    for draft in &drafts {
        failures::ending(&mut found, draft);
        failures::tool_loop(&mut found, draft);
        failures::skills(&mut found, draft);
        context::context(&mut found, &draft.agent);
    }
    limits::refusals(&mut found, &drafts);
    let agents: Vec<_> = drafts.iter().map(|draft| &draft.agent).collect();
    waste::cache_rebuilds(&mut found, &agents, session_usd);
    waste::skill_reloads(&mut found, &agents, session_usd);
    found.ranked()
}

/// For a session whose windows have changed.
pub fn renew_context_findings(session: &mut Session) {
    let mut found = Found::default();
    for agent in session.agents.iter().filter(|agent| agent.kind != AgentKind::Helper) {
        context::context(&mut found, agent);
    }
    session.findings.retain(|finding| !matches!(finding.kind, FindingKind::ContextFull | FindingKind::Compacted));
    session.findings.extend(found.ranked());
    session.findings.sort_by_key(rank);
}

/// For a session whose costs have changed.
pub fn renew_waste_findings(session: &mut Session) {
    let mut found = Found::default();
    let agents: Vec<_> = session.agents.iter().filter(|agent| agent.kind != AgentKind::Helper).collect();
    waste::cache_rebuilds(&mut found, &agents, session.cost.usd);
    waste::skill_reloads(&mut found, &agents, session.cost.usd);
    let is_about_cost =
        |kind| matches!(kind, FindingKind::CacheRebuild | FindingKind::CostShare | FindingKind::SkillRepeated);
    session.findings.retain(|finding| !is_about_cost(finding.kind));
    session.findings.extend(found.ranked());
    session.findings.sort_by_key(rank);
}
