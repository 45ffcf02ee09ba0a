//! An estimate of what a skill cost to carry: its text is a part of every later prompt, until a compaction.

use super::Prices;
use crate::draft::{AgentDraft, Request};
use crate::model::SkillUse;

/// The usual figure for English. No log gives a skill's size in tokens.
const CHARS_PER_TOKEN: f64 = 4.0;

#[inline(never)]
pub fn add_carry(draft: &mut AgentDraft, prices: &Prices) {
    let mut waiting: Vec<&mut SkillUse> =
        draft.agent.skills.iter_mut().flatten().filter(|it| it.size_chars.is_some()).collect();
    waiting.reverse();
    let mut held: Vec<&mut SkillUse> = Vec::new();
    let mut compactions = draft.compactions.iter().peekable();
    for (at, request) in draft.requests.iter().enumerate().filter(|(_, request)| request.context_tokens.is_some()) {
        while let Some((_, compaction)) = compactions.next_if(|(after, _)| *after <= at) {
            held.clear();
            while waiting.pop_if(|skill| skill.timestamp < compaction.timestamp).is_some() {}
        }
        let cached = held.len();
        // A call's time is that of the response that made it, which was sent before the text was loaded.
        let is_loaded = |skill: &SkillUse| {
            skill.timestamp < request.timestamp || skill.tool_use_id.is_none() && skill.timestamp == request.timestamp
        };
        held.extend(std::iter::from_fn(|| waiting.pop_if(|skill| is_loaded(skill))));
        if !held.is_empty() {
            charge(&mut held, cached, request, prices);
        }
    }
}

/// The first `cached` skills were in the previous prompt too. Shares are scaled so as never to pass the request's cost.
fn charge(held: &mut [&mut SkillUse], cached: usize, request: &Request, prices: &Prices) {
    let Some(rates) = prices.rates(request) else { return };
    let usage = &request.usage;
    let tokens = |skill: &SkillUse| skill.size_chars.unwrap_or(0) as f64 / CHARS_PER_TOKEN;
    let read_usd = usage.cache_read_input_tokens as f64 * rates.cache_read / 1e6;
    let fresh_usd = usage.input_tokens as f64 * rates.input / 1e6 + rates.cache_write_usd(request);
    let (read, fresh) = held.split_at_mut(if usage.cache_read_input_tokens > 0 { cached } else { 0 });
    let fresh_tokens = usage.input_tokens + usage.cache_creation_input_tokens;
    for (skills, usd, of_tokens) in [(read, read_usd, usage.cache_read_input_tokens), (fresh, fresh_usd, fresh_tokens)]
    {
        let whole = skills.iter().map(|skill| tokens(skill)).sum::<f64>().max(of_tokens as f64).max(1.0);
        for skill in skills {
            skill.carry_usd = Some(skill.carry_usd.unwrap_or(0.0) + usd * tokens(skill) / whole);
        }
    }
}
