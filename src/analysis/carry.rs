//! An estimate of what a skill cost to carry: its text is a part of every later prompt, until a compaction.

use super::Prices;
use crate::format::draft::{AgentDraft, Request};
use crate::model::SkillUse;

/// The usual figure for English. No log gives a skill's size in tokens.
const CHARS_PER_TOKEN: f64 = 4.0;

/// The skills in an agent's prompt. One running price serves them all, so a request takes no longer for holding many.
#[derive(Default)]
struct Held<'s> {
    /// Each with the part of `usd_per_token` that it does not owe.
    skills: Vec<(&'s mut SkillUse, f64)>,
    tokens: f64,
    /// What a token has cost that was held from the start.
    usd_per_token: f64,
}

fn tokens(skill: &SkillUse) -> f64 {
    skill.size_chars.unwrap_or(0) as f64 / CHARS_PER_TOKEN
}

pub fn add_carry(draft: &mut AgentDraft, prices: &Prices) {
    let mut waiting: Vec<&mut SkillUse> =
        draft.agent.skills.iter_mut().flatten().filter(|it| it.size_chars.is_some()).collect();
    waiting.reverse();
    let mut held = Held::default();
    let mut compactions = draft.compactions.iter().peekable();
    for (at, request) in draft.requests.iter().enumerate().filter(|(_, request)| request.context_tokens.is_some()) {
        while let Some((_, compaction)) = compactions.next_if(|(after, _)| *after <= at) {
            std::mem::take(&mut held).settle();
            while waiting.pop_if(|skill| skill.timestamp < compaction.timestamp).is_some() {}
        }
        let cached = held.skills.len();
        // A call's time is that of the response that made it, which was sent before the text was loaded.
        let is_loaded = |skill: &SkillUse| {
            skill.timestamp < request.timestamp || skill.tool_use_id.is_none() && skill.timestamp == request.timestamp
        };
        while let Some(skill) = waiting.pop_if(|skill| is_loaded(skill)) {
            held.skills.push((skill, 0.0));
        }
        if !held.skills.is_empty() {
            held.charge(cached, request, prices);
        }
    }
    held.settle();
}

impl Held<'_> {
    /// The first `cached` skills were in the previous prompt too. Shares never add up to more than the request's cost.
    fn charge(&mut self, cached: usize, request: &Request, prices: &Prices) {
        let (rates, usage) = (prices.rates(request).unwrap_or_default(), &request.usage);
        let new_tokens: f64 = self.skills[cached..].iter().map(|(skill, _)| tokens(skill)).sum();
        let per_token = |usd: f64, of_request: u64, of_skills: f64| usd / of_skills.max(of_request as f64).max(1.0);

        let read = usage.cache_read_input_tokens;
        let fresh_usd = usage.input_tokens as f64 * rates.input / 1e6 + rates.cache_write_usd(request);
        let fresh_skills = new_tokens + if read == 0 { self.tokens } else { 0.0 };
        let fresh_rate = per_token(fresh_usd, usage.input_tokens + usage.cache_creation_input_tokens, fresh_skills);
        let read_rate = per_token(read as f64 * rates.cache_read / 1e6, read, self.tokens);

        self.usd_per_token += if read == 0 { fresh_rate } else { read_rate };
        self.tokens += new_tokens;
        self.skills[cached..].iter_mut().for_each(|(_, unowed)| *unowed = self.usd_per_token - fresh_rate);
    }

    fn settle(self) {
        for (skill, unowed) in self.skills {
            skill.carry_usd = Some(tokens(skill) * (self.usd_per_token - unowed)).filter(|&usd| usd > 0.0);
        }
    }
}
