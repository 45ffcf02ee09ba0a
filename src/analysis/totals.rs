//! Tokens, dollars and calls, added up for each agent, each subtree and the session.

use super::prices::{Prices, shown_name};
use super::{Counted, is_troubled};
use crate::analysis::AgentDraft;
use crate::model::{
    Agent, AgentKind, Category, Cost, ModelUsage, QuarterCost, RequestEntry, Requests, Session, Timestamp, ToolTotal,
    Usage, add_counts, earliest,
};
use crate::recording::{Recording, Request};
use std::cmp::Reverse;

const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;

/// A stated total that is higher by less than this part of itself agrees with ours.
const STATED_TOLERANCE: f64 = 0.001;

/// Gives what each request cost.
pub fn add_own_totals(draft: &mut AgentDraft, prices: &Prices, spend: &mut Vec<QuarterCost>) -> Vec<f64> {
    let recorded = draft.recorded();
    let agent = &mut draft.agent;
    let mut costs_usd = Vec::with_capacity(recorded.requests.len());
    for request in &recorded.requests {
        let cost = &prices.cost(request);
        costs_usd.push(cost.usd);
        agent.usage.add(&request.usage);
        agent.cost.add(cost);
        ModelUsage::add_to(&mut agent.models, shown_name(&request.model), &request.usage, cost);
        let time = request.timestamp.or(agent.started_at).filter(|_| cost.usd > 0.0);
        let quarter = time.and_then(|time| Timestamp::from_millis(time.millis() / QUARTER_HOUR_MS * QUARTER_HOUR_MS));
        match (spend.last_mut(), quarter) {
            (Some(last), Some(quarter)) if last.started_at == quarter => last.usd += cost.usd,
            _ => spend.extend(quarter.map(|started_at| QuarterCost { started_at, usd: cost.usd })),
        }
    }
    agent.cost.is_lower_bound |= agent.is_partial;

    for call in &recorded.calls {
        add_tool(&mut agent.tools, &call.name, [1, call.is_error().into(), call.duration_ms.unwrap_or(0)]);
    }
    sort_tools(&mut agent.tools);
    agent.files = recorded.sources.iter().map(|source| source.path.clone()).collect();
    agent.files.dedup();
    costs_usd
}

/// Needs the agent's totals. Both lists have an entry for each request.
pub fn add_requests(draft: &mut AgentDraft, costs_usd: &[f64], sent_at: &[Option<Timestamp>]) {
    let recorded = draft.recorded();
    let agent = &mut draft.agent;
    agent.requests = Requests::with_capacity(costs_usd.len());
    for ((request, &usd), sent_at) in recorded.requests.iter().zip(costs_usd).zip(sent_at) {
        agent.requests.push(RequestEntry {
            model: agent.models.partition_point(|it| it.model.as_str() < shown_name(&request.model)),
            started_at_ms: sent_at.map(Timestamp::millis),
            duration_ms: request.ended_at.max(request.timestamp).zip(*sent_at).map_or(0, |(end, at)| end.since(at)),
            usage: request.usage,
            usd,
        });
    }
}

/// For a profile of only some requests: the others cost nothing.
pub fn leave_out_uncounted(draft: &mut AgentDraft, counted: &Counted) {
    let Agent { id, requests, cost, .. } = &mut draft.agent;
    for (_, usd) in requests.usd.iter_mut().enumerate().filter(|(index, _)| !counted.has(id, *index)) {
        *usd = 0.0;
    }
    cost.usd = requests.usd.iter().sum();
}

/// A compaction is a request too. Where neither the agent nor a helper logged it, the cost is a lower bound. Its
/// estimate is one read of the context from the cache, and the writing of what was left.
pub fn add_unlogged_compactions(drafts: &mut [AgentDraft], prices: &Prices) {
    let logged = |draft: &AgentDraft| draft.requests.iter().filter(|request| request.is_compaction).count();
    let is_compactor = |draft: &&AgentDraft| draft.agent.kind == AgentKind::Helper && logged(draft) > 0;
    let mut helpers = drafts.iter().filter(is_compactor).count();
    for draft in drafts {
        let not_its_own = draft.compactions.len().saturating_sub(logged(draft));
        let unlogged = not_its_own.saturating_sub(helpers);
        helpers = helpers.saturating_sub(not_its_own);
        let rows = draft.agent.profile.iter().flat_map(|profile| &profile.rows);
        let summary =
            rows.filter(|row| row.category == Category::Summary).map(|row| row.tokens / row.loads.max(1)).max();
        for (after, compaction) in draft.recorded().compactions.iter().take(unlogged) {
            let last = draft.requests[..*after].iter().rfind(|request| request.context_tokens.is_some());
            let estimate = last.and_then(|last| {
                let (rates, tokens) = (prices.rates(last)?, compaction.tokens_before.or(last.context_tokens)?);
                Some((tokens as f64 * rates.cache_read + summary.unwrap_or(0) as f64 * rates.output) / 1e6)
            });
            draft.agent.cost.add(&Cost { is_lower_bound: true, missing_usd: estimate, ..Cost::default() });
        }
    }
}

pub fn add_unlogged_requests(draft: &mut AgentDraft, prices: &Prices) {
    for request in &draft.recorded().unlogged_requests {
        let missing_usd = prices.rates(request).map(|_| prices.cost(request).usd);
        draft.agent.cost.add(&Cost { is_lower_bound: true, missing_usd, ..Cost::default() });
    }
}

/// A total gets the ordinary rates. Where some of its requests were probably long, the rest is what all would add.
pub fn add_long_totals(draft: &mut AgentDraft, prices: &Prices) {
    for total in draft.recorded().requests.iter().filter(|request| request.is_total) {
        // A context grows, so the last request is about twice the mean.
        let sum = total.usage.prompt_tokens();
        let largest = sum.min(sum.saturating_mul(2) / total.usage.requests.max(1));
        let as_long = Request { is_total: false, context_tokens: Some(largest), ..total.clone() };
        let extra = prices.cost(&as_long).usd - prices.cost(total).usd;
        if extra > 0.0 {
            draft.agent.cost.add(&Cost { is_lower_bound: true, missing_usd: Some(extra), ..Cost::default() });
        }
    }
}

/// The program's own total also covers side calls that leave no record, such as a title's. They are put down to main.
pub fn add_stated_excess(drafts: &mut [AgentDraft], recording: &Recording, prices: &Prices) {
    // A fork's total holds what it inherited.
    let is_comparable = !recording.is_total_exact && recording.inherited_usage == Usage::default();
    let Some(stated_usd) = recording.logged_cost_usd.filter(|_| is_comparable) else { return };
    let cost_at = |prices: &Prices| {
        let mut sum = Cost::default();
        for request in recording.agents.iter().flat_map(|agent| &agent.requests) {
            sum.add(&prices.cost(request));
        }
        sum
    };
    // The program knows nothing of the user's prices, so only the table's can show a gap.
    let own = cost_at(prices);
    let listed = if prices.has_own() { cost_at(&Prices::default()) } else { own.clone() };
    let is_explained = !listed.unpriced_models.is_empty() || drafts.iter().any(|draft| draft.is_partial);
    if is_explained || stated_usd - listed.usd <= STATED_TOLERANCE * stated_usd {
        return;
    }
    let own_rate = if listed.usd > 0.0 { own.usd / listed.usd } else { 1.0 };
    let estimated_usd: f64 = drafts.iter().filter_map(|draft| draft.agent.cost.missing_usd).sum();
    let rest = (stated_usd - listed.usd) * own_rate - estimated_usd;
    if let Some(main) = drafts.first_mut().filter(|_| rest > 0.0) {
        main.agent.cost.add(&Cost { is_lower_bound: true, missing_usd: Some(rest), ..Cost::default() });
    }
}

pub fn add_session_totals(session: &mut Session, drafts: &mut [AgentDraft], parents: &[usize], is_total_exact: bool) {
    for draft in drafts.iter_mut() {
        let is_own_total_exact = draft.is_total_exact;
        let has_unknown_gap = draft.is_partial || draft.has_unlogged_spend;
        let agent = &mut draft.agent;
        // With an exact total, what an agent lacks is counted elsewhere in the session.
        agent.cost.missing_usd = agent.cost.missing_usd.filter(|_| !is_total_exact && !has_unknown_gap);
        if is_own_total_exact {
            make_exact(&mut agent.cost);
            agent.models.iter_mut().for_each(|part| make_exact(&mut part.cost));
        }
        (agent.subtree_usage, agent.subtree_cost) = (agent.usage, agent.cost.clone());
        session.usage.add(&agent.usage);
        session.cost.add(&agent.cost);
        for part in &agent.models {
            ModelUsage::add_to(&mut session.models, &part.model, &part.usage, &part.cost);
        }
        session.started_at = earliest(session.started_at, agent.started_at);
        session.ended_at = session.ended_at.max(agent.ended_at);
    }
    add_subtree_totals(drafts, parents);
    if is_total_exact {
        let parts = session.models.iter_mut().map(|part| &mut part.cost);
        parts.chain([&mut session.cost, &mut drafts[0].agent.subtree_cost]).for_each(make_exact);
    }
    session.spend.sort_by_key(|spend| spend.started_at);
    session.spend.dedup_by(|later, first| {
        first.usd += if later.started_at == first.started_at { later.usd } else { 0.0 };
        later.started_at == first.started_at
    });
}

/// Every token is counted, so only a missing price can leave the cost short.
fn make_exact(cost: &mut Cost) {
    (cost.is_lower_bound, cost.missing_usd) = (!cost.unpriced_models.is_empty(), None);
}

/// Children come after their parents, so going backwards finishes each subtree before it is added.
fn add_subtree_totals(drafts: &mut [AgentDraft], parents: &[usize]) {
    for at in (1..drafts.len()).rev() {
        let (before, rest) = drafts.split_at_mut(at);
        let (parent, child) = (&mut before[parents[at]].agent, &rest[0].agent);
        parent.subtree_usage.add(&child.subtree_usage);
        parent.subtree_cost.add(&child.subtree_cost);
        parent.troubled_descendants += child.troubled_descendants + u64::from(is_troubled(child));
    }
}

/// Adds calls, errors and time to a list that is kept sorted by name.
pub fn add_tool(tools: &mut Vec<ToolTotal>, name: &str, [calls, errors, duration_ms]: [u64; 3]) {
    let at = tools.binary_search_by(|tool| tool.name.as_str().cmp(name)).unwrap_or_else(|at| {
        tools.insert(at, ToolTotal { name: name.to_owned(), ..ToolTotal::default() });
        at
    });
    let tool = &mut tools[at];
    tool.calls = add_counts(tool.calls, calls);
    tool.errors = add_counts(tool.errors, errors);
    tool.duration_ms = add_counts(tool.duration_ms, duration_ms);
}

pub fn sort_tools(tools: &mut [ToolTotal]) {
    tools.sort_by_key(|tool| Reverse(tool.calls));
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}
