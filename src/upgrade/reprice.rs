//! A stored session at today's prices. What filled its context was not stored, so each agent's profile keeps its shares.

use super::requests::{has_entries, is_same_usd, stored_requests};
use crate::analysis::{Prices, renew_waste_findings};
use crate::model::{
    Agent, AgentProfileRow, Category, Cost, ModelUsage, QuarterCost, Session, Severity, Timestamp, TokenClasses,
};
use crate::recording::{RecordedAgent, RecordedFile, Recording};
use std::collections::BTreeMap;

const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;

/// Where no price has changed, it is the stored session to the last digit.
pub fn reprice(mut session: Session, recording: &Recording, prices: &Prices) -> Session {
    if session.agents.len() != recording.agents.len() {
        return session;
    }
    let has_damage = recording.files.iter().any(RecordedFile::has_lost_records)
        || recording.diagnostics.iter().any(|note| note.severity == Severity::Error);
    let mut has_changed = false;
    for (agent, recorded) in session.agents.iter_mut().zip(&recording.agents) {
        has_changed |= reprice_agent(agent, recorded, has_damage, prices);
    }
    if has_changed {
        let usd_before = session.cost.usd;
        add_up(&mut session, recording);
        session.spend = if session.agents.iter().any(has_entries) || usd_before == 0.0 {
            spend_by_request(recording, prices)
        } else {
            let scaled = |it: &QuarterCost| QuarterCost { usd: it.usd * session.cost.usd / usd_before, ..it.clone() };
            session.spend.iter().map(scaled).collect()
        };
        renew_waste_findings(&mut session);
    }
    session
}

/// False if its cost stays as it was.
fn reprice_agent(agent: &mut Agent, recorded: &RecordedAgent, has_damage: bool, prices: &Prices) -> bool {
    let stored = stored_requests(agent);
    let costs: Vec<_> = recorded.requests.iter().map(|request| prices.cost(request)).collect();
    let was_unpriced = |cost: &Cost| cost.unpriced_models.iter().all(|it| agent.cost.unpriced_models.contains(it));
    let is_same = |((_, usd), cost): (&(_, f64), &Cost)| is_same_usd(*usd, cost.usd) && was_unpriced(cost);
    let is_still_unpriced = |model| costs.iter().any(|cost| cost.unpriced_models.contains(model));
    if stored.len() != costs.len()
        || stored.iter().zip(&costs).all(is_same) && agent.cost.unpriced_models.iter().all(is_still_unpriced)
    {
        return false;
    }

    let before = std::mem::take(&mut agent.cost);
    for part in &mut agent.models {
        let is_lower_bound = part.cost.is_lower_bound && part.cost.unpriced_models.is_empty();
        part.cost = Cost::default();
        let is_its = |model: &str| model == part.model || model.is_empty() && part.model == "unknown";
        for (_, cost) in recorded.requests.iter().zip(&costs).filter(|(request, _)| is_its(&request.model)) {
            part.cost.add(cost);
        }
        part.cost.is_lower_bound |= is_lower_bound;
        agent.cost.add(&part.cost);
    }
    let factor = if before.usd > 0.0 { agent.cost.usd / before.usd } else { 0.0 };
    agent.cost.is_lower_bound |=
        recorded.has_unlogged_spend || before.missing_usd.is_some() || before.is_lower_bound && has_damage;
    agent.cost.missing_usd = before.missing_usd.map(|usd| usd * factor);
    if has_entries(agent) {
        agent.requests.usd = costs.iter().map(|cost| cost.usd).collect();
    }
    scale_profile(agent, factor);
    if let Some(profile) = &mut agent.profile {
        profile.token_classes = token_classes(recorded, &costs, prices);
        if before.usd == 0.0 && agent.cost.usd > 0.0 {
            profile.usd = [(Category::Unexplained, agent.cost.usd)].into();
            profile.rows.push(AgentProfileRow { usd: agent.cost.usd, ..AgentProfileRow::default() });
        }
    }
    true
}

fn scale_profile(agent: &mut Agent, factor: f64) {
    let mut amounts = Vec::new();
    if let Some(profile) = &mut agent.profile {
        amounts.extend(profile.usd.values_mut());
        amounts.extend(profile.rows.iter_mut().map(|row| &mut row.usd));
        if let Some(lifetimes) = &mut profile.cache_lifetimes {
            amounts.extend([&mut lifetimes.five_minutes_saves_usd, &mut lifetimes.one_hour_saves_usd]);
        }
    }
    amounts.extend(agent.cache_rebuilds.iter_mut().map(|rebuild| &mut rebuild.extra_usd));
    amounts.extend(agent.tool_calls.iter_mut().filter_map(|call| call.carry_usd.as_mut()));
    for skill in agent.skills.iter_mut().flatten() {
        amounts.extend(skill.carry_usd.iter_mut().chain(&mut skill.reload_usd));
    }
    for usd in amounts {
        *usd *= factor;
    }
}

fn token_classes(agent: &RecordedAgent, costs: &[Cost], prices: &Prices) -> TokenClasses {
    let mut sum = TokenClasses::default();
    for (request, cost) in agent.requests.iter().zip(costs) {
        let mut own = TokenClasses::default();
        if let Some(rates) = prices.rates(request).filter(|_| request.logged_usd != Some(cost.usd)) {
            let usd = |tokens: u64, rate: f64| tokens as f64 * rate / 1e6;
            own.input = usd(request.usage.input_tokens, rates.input);
            own.output = usd(request.usage.output_tokens, rates.output);
            own.cache_read = usd(request.usage.cache_read_input_tokens, rates.cache_read);
            own.cache_write_1h = usd(request.hour_cache_tokens, rates.cache_write_1h);
            own.cache_write_5m = rates.cache_write_usd(request) - own.cache_write_1h;
        }
        let for_tokens = own.input + own.output + own.cache_read + own.cache_write_5m + own.cache_write_1h;
        if !is_same_usd(cost.usd, for_tokens) {
            own.other = cost.usd - for_tokens;
        }
        sum.add(&own);
    }
    sum
}

fn add_up(session: &mut Session, recording: &Recording) {
    session.models.clear();
    for agent in &mut session.agents {
        agent.subtree_cost = agent.cost.clone();
        for part in &agent.models {
            ModelUsage::add_to(&mut session.models, &part.model, &part.usage, &part.cost);
        }
    }
    // Children come after their parents, so going backwards finishes each subtree before it is added.
    for (child, parent) in recording.parents().into_iter().enumerate().skip(1).rev() {
        let below = session.agents[child].subtree_cost.clone();
        session.agents[parent].subtree_cost.add(&below);
    }
    let main = &mut session.agents[0].subtree_cost;
    if recording.is_total_exact {
        (main.is_lower_bound, main.missing_usd) = (!main.unpriced_models.is_empty(), None);
    }
    session.cost = main.clone();
}

fn spend_by_request(recording: &Recording, prices: &Prices) -> Vec<QuarterCost> {
    let mut quarters = BTreeMap::<_, f64>::new();
    for request in recording.agents.iter().flat_map(|agent| &agent.requests) {
        let start = |time: Timestamp| Timestamp::from_millis(time.millis() / QUARTER_HOUR_MS * QUARTER_HOUR_MS);
        if let Some(quarter) = request.timestamp.and_then(start) {
            *quarters.entry(quarter).or_default() += prices.cost(request).usd;
        }
    }
    quarters
        .into_iter()
        .filter(|(_, usd)| *usd > 0.0)
        .map(|(started_at, usd)| QuarterCost { started_at, usd })
        .collect()
}
