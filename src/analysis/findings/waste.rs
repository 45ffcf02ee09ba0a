//! Money that bought nothing, summed over a session's agents.

use super::Found;
use crate::analysis::Prices;
use crate::analysis::skill_names::short_name;
use crate::analysis::wording::{count, dollars, percent, times};
use crate::model::{Agent, FindingKind};
use crate::recording::{Origin, RecordedAgent, Recording};
use rustc_hash::FxHashSet;

/// Waste counts from this much, if it is also this share of the session.
const MIN_USD: f64 = 1.0;
const MIN_SHARE: f64 = 0.15;

/// The agent that wasted the most, and how the message about all of them begins and ends.
struct Waste<'a> {
    agent: &'a Agent,
    usd: f64,
    others: String,
    extra: String,
}

impl<'a> Waste<'a> {
    fn of(agents: &[&'a Agent], session_usd: f64, usd_of: impl Fn(&Agent) -> f64) -> Option<Self> {
        let wasters: Vec<_> = agents.iter().map(|agent| (*agent, usd_of(agent))).filter(|it| it.1 > 0.0).collect();
        let usd: f64 = wasters.iter().map(|(_, usd)| usd).sum();
        let (agent, _) = *wasters.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let others = match wasters.len() as u64 - 1 {
            0 => String::new(),
            others => format!("and {} ", count(others, "other agent")),
        };
        let extra = format!("for an extra {}, {} of the session", dollars(usd), percent(usd / session_usd));
        (usd >= MIN_USD && usd >= MIN_SHARE * session_usd).then_some(Waste { agent, usd, others, extra })
    }
}

pub fn cache_rebuilds(found: &mut Found, agents: &[&Agent], session_usd: f64) {
    let usd_of = |agent: &Agent| agent.cache_rebuilds.iter().map(|rebuild| rebuild.extra_usd).sum();
    let Some(Waste { agent, usd, others, extra }) = Waste::of(agents, session_usd, usd_of) else { return };
    let rebuilds = times(agents.iter().map(|agent| agent.cache_rebuilds.len() as u64).sum());
    let whose = if others.is_empty() { "its" } else { "their" };
    let message = format!("{others}rebuilt {whose} prompt cache {rebuilds}, {extra}");
    let finding = found.add(agent, FindingKind::CacheRebuild, usd, message);
    if let Some(worst) = agent.cache_rebuilds.iter().max_by(|a, b| a.extra_usd.total_cmp(&b.extra_usd)) {
        finding.at(worst.row_id.clone(), worst.timestamp);
    }
}

pub fn skill_reloads(found: &mut Found, agents: &[&Agent], session_usd: f64) {
    let usd_of = |agent: &Agent| agent.skills.iter().flatten().filter_map(|skill| skill.reload_usd).sum();
    let Some(Waste { agent, usd, others, extra }) = Waste::of(agents, session_usd, usd_of) else { return };
    let message = format!("{others}loaded skills again that were still in the context, {extra}");
    let finding = found.add(agent, FindingKind::SkillRepeated, usd, message);
    let reloaded = agent.skills.iter().flatten().filter_map(|skill| Some((skill.reload_usd?, skill)));
    if let Some((_, worst)) = reloaded.max_by(|a, b| a.0.total_cmp(&b.0)) {
        match worst.reloads.first() {
            Some(reload) => finding.at(reload.row_id.clone(), reload.timestamp),
            None => finding.at(worst.row_id.clone(), worst.timestamp),
        };
        finding.detail = Some(worst.skill.clone());
    }
}

/// Whether its profiles can show waste that is worth a finding.
pub fn may_have_waste(recording: &Recording, prices: &Prices) -> bool {
    let rebuilds_usd: f64 = recording.agents.iter().map(|agent| most_rebuilds_usd(agent, prices)).sum();
    let may_reload = recording.agents.iter().any(may_reload);
    if rebuilds_usd < MIN_USD && !may_reload {
        return false;
    }
    let requests = recording.agents.iter().flat_map(|agent| &agent.requests);
    let usd: f64 = requests.map(|request| prices.cost(request).usd).sum();
    usd >= MIN_USD && (may_reload || rebuilds_usd >= MIN_SHARE * usd)
}

/// Whether its profile can show any waste at all.
pub fn agent_may_have_waste(agent: &RecordedAgent, prices: &Prices) -> bool {
    may_reload(agent) || most_rebuilds_usd(agent, prices) > 0.0
}

/// A rebuild costs no more than its share, by the fresh tokens, of the request that made it.
fn most_rebuilds_usd(agent: &RecordedAgent, prices: &Prices) -> f64 {
    // After a rewind, a request may go on from any earlier one.
    let has_rewind = agent.inputs.iter().any(|(_, input)| matches!(input.origin, Origin::Rewind(_)));
    let (mut usd, mut cached) = (0.0, 0u64);
    for request in agent.requests.iter().filter(|request| request.context_tokens.is_some()) {
        let (read, written) = (request.usage.cache_read_input_tokens, request.usage.cache_creation_input_tokens);
        let (lost, fresh) = (cached.saturating_sub(read), request.usage.input_tokens.saturating_add(written));
        if lost > 0 {
            usd += prices.cost(request).usd * (lost as f64 / fresh as f64).min(1.0);
        }
        cached = read.saturating_add(written).max(if has_rewind { cached } else { 0 });
    }
    usd
}

/// Whether some skill was loaded twice, by its uses or by its text.
fn may_reload(agent: &RecordedAgent) -> bool {
    let (mut used, mut loaded) = (FxHashSet::default(), FxHashSet::default());
    let mut origins = agent.inputs.iter().map(|(_, input)| &input.origin);
    agent.skills.iter().flatten().any(|skill| skill.loads > 1 || !used.insert(short_name(&skill.skill)))
        || origins.any(|origin| matches!(origin, Origin::Skill(name) if !loaded.insert(short_name(name))))
}
