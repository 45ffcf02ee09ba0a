//! Money that bought nothing, summed over a session's agents.

use super::Found;
use crate::analysis::Prices;
use crate::analysis::wording::{count, dollars, percent, times};
use crate::model::{Agent, FindingKind};
use crate::recording::{RecordedAgent, Recording};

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
    let requests = || recording.agents.iter().flat_map(|agent| &agent.requests);
    let usd: f64 = requests().map(|request| prices.cost(request).usd).sum();
    let may_reload = |agent: &RecordedAgent| agent.skills.iter().flatten().map(|skill| skill.loads).sum::<u64>() > 1;
    // A rebuild costs no more than the request that made it.
    let mut rebuilds_usd = 0.0;
    for agent in &recording.agents {
        let mut cached = 0;
        for request in agent.requests.iter().filter(|request| request.context_tokens.is_some()) {
            if request.usage.cache_read_input_tokens < cached {
                rebuilds_usd += prices.cost(request).usd;
            }
            cached = request.usage.cache_read_input_tokens.saturating_add(request.usage.cache_creation_input_tokens);
        }
    }
    usd >= MIN_USD && (rebuilds_usd >= MIN_USD.max(MIN_SHARE * usd) || recording.agents.iter().any(may_reload))
}
