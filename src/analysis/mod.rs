//! Sums, prices and judgements. Sees only drafts and the model, never a log.

mod carry;
mod context;
mod findings;
mod overview;
mod prices;
mod tree;

pub use context::{fill, last_context, window_of};
pub use overview::overview;
pub use prices::{Prices, model_name};

use crate::format::draft::{AgentDraft, SessionDraft, Source};
use crate::model::{
    Agent, Cost, ModelUsage, Session, Settings, Spend, Status, Timestamp, ToolTotal, add_counts, earliest,
};

const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;

/// The finished session, and the sources of each of its agents.
pub fn analyse(draft: SessionDraft, settings: &Settings, prices: &Prices) -> (Session, Vec<Vec<Source>>) {
    let SessionDraft { mut session, mut agents, is_final, .. } = draft;
    if is_final {
        let still = |agent| AgentDraft { agent: Agent { is_live: false, ..agent }, ..AgentDraft::default() };
        agents = session.agents.drain(..).map(still).collect();
    }
    let (mut drafts, parents) = tree::arrange(agents);
    if !is_final {
        context::add_contexts(&mut drafts, settings, prices);
        for draft in &mut drafts {
            add_own_totals(draft, prices, &mut session.spend);
            carry::add_carry(draft, prices);
            add_to_session(&mut session, &draft.agent);
        }
        add_subtree_totals(&mut drafts, &parents);
        session.spend.sort_by_key(|spend| spend.started_at);
        session.spend.dedup_by(|later, first| {
            first.usd += if later.started_at == first.started_at { later.usd } else { 0.0 };
            later.started_at == first.started_at
        });
        session.findings = findings::findings(&drafts, session.cost.usd, prices);
    }
    let sources;
    (session.agents, sources) = drafts.into_iter().map(|draft| (draft.agent, draft.sources)).unzip();
    (session, sources)
}

fn add_own_totals(draft: &mut AgentDraft, prices: &Prices, spend: &mut Vec<Spend>) {
    let agent = &mut draft.agent;
    for request in &draft.requests {
        let cost = prices.cost(request);
        agent.usage.add(&request.usage);
        agent.cost.add(&cost);
        ModelUsage::add_to(&mut agent.models, prices::shown_name(request.model), &request.usage, &cost);
        let time = request.timestamp.or(agent.started_at).filter(|_| cost.usd > 0.0);
        let quarter = time.and_then(|time| Timestamp::from_millis(time.millis() / QUARTER_HOUR_MS * QUARTER_HOUR_MS));
        match (spend.last_mut(), quarter) {
            (Some(last), Some(quarter)) if last.started_at == quarter => last.usd += cost.usd,
            _ => spend.extend(quarter.map(|started_at| Spend { started_at, usd: cost.usd })),
        }
    }
    agent.cost.is_lower_bound |= agent.is_partial;
    (agent.subtree_usage, agent.subtree_cost) = (agent.usage, agent.cost.clone());

    for call in &agent.tool_calls {
        let (errors, duration_ms) = (call.is_error.into(), call.duration_ms.unwrap_or(0));
        add_tool(&mut agent.tools, &call.name, [1, errors, duration_ms]);
    }
    sort_tools(&mut agent.tools);

    let lengths = agent.runs.iter().filter_map(|run| Some(run.ended_at.or(agent.ended_at)?.since(run.started_at?)));
    agent.duration_ms = lengths.reduce(add_counts);
    agent.files = draft.sources.iter().map(|source| source.path.clone()).collect();
    agent.files.dedup();
}

/// Adds calls, errors and time to a list that is kept sorted by name.
fn add_tool(tools: &mut Vec<ToolTotal>, name: &str, [calls, errors, duration_ms]: [u64; 3]) {
    let at = tools.binary_search_by(|tool| tool.name.as_str().cmp(name)).unwrap_or_else(|at| {
        tools.insert(at, ToolTotal { name: name.to_owned(), ..ToolTotal::default() });
        at
    });
    let tool = &mut tools[at];
    tool.calls = add_counts(tool.calls, calls);
    tool.errors = add_counts(tool.errors, errors);
    tool.duration_ms = add_counts(tool.duration_ms, duration_ms);
}

fn sort_tools(tools: &mut [ToolTotal]) {
    tools.sort_by_key(|tool| std::cmp::Reverse(tool.calls));
}

fn add_to_session(session: &mut Session, agent: &Agent) {
    session.usage.add(&agent.usage);
    session.cost.add(&agent.cost);
    for part in &agent.models {
        ModelUsage::add_to(&mut session.models, &part.model, &part.usage, &part.cost);
    }
    session.started_at = earliest(session.started_at, agent.started_at);
    session.ended_at = session.ended_at.max(agent.ended_at);
}

/// Children come after their parents, so going backwards finishes each subtree before it is added.
fn add_subtree_totals(drafts: &mut [AgentDraft], parents: &[usize]) {
    for at in (1..drafts.len()).rev() {
        let (before, rest) = drafts.split_at_mut(at);
        let (parent, child) = (&mut before[parents[at]].agent, &rest[0].agent);
        parent.subtree_usage.add(&child.subtree_usage);
        Cost::add(&mut parent.subtree_cost, &child.subtree_cost);
        parent.troubled_descendants += child.troubled_descendants + u64::from(is_troubled(child));
    }
}

/// A helper's fate is the program's own business.
fn is_troubled(agent: &Agent) -> bool {
    matches!(agent.status, Status::Failed | Status::Interrupted) && agent.kind != crate::model::AgentKind::Helper
}

/// What an agent is grouped under: its type, else its kind.
pub fn agent_type(agent: &Agent) -> &str {
    use crate::model::AgentKind::*;
    agent.subagent_type.as_deref().unwrap_or(match agent.kind {
        Main => "main",
        Subagent => "subagent",
        Teammate => "teammate",
        Helper => "helper",
        Peer => "peer",
    })
}
