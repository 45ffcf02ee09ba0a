//! Requests that wrote the prompt cache again, and what the other lifetime would have cost.

use super::steps::Step;
use crate::analysis::AgentDraft;
use crate::analysis::Prices;
use crate::model::{CacheLifetimes, CacheRebuild, RebuildCause};
use crate::recording::{Action, Origin, RowKey};

const FIVE_MINUTES_MS: u64 = 5 * 60 * 1000;
const HOUR_MS: u64 = 60 * 60 * 1000;

/// Writing the last message or two again is routine. From this size on it counts, or from half of what was cached.
const MIN_REWRITTEN_TOKENS: u64 = 2000;

/// `None` unless the request read clearly less than the one before had cached. Leaves `extra_usd` to the caller.
pub fn rebuild(step: &Step, draft: &AgentDraft, held_tokens: f64, pause_ms: Option<u64>) -> Option<CacheRebuild> {
    let (_, previous) = step.previous.filter(|_| !step.is_start)?;
    let cached = previous.usage.cache_read_input_tokens + previous.usage.cache_creation_input_tokens;
    let cached = cached.min(held_tokens.round() as u64);
    let tokens = cached.checked_sub(step.request.usage.cache_read_input_tokens)?;
    if tokens < MIN_REWRITTEN_TOKENS && 2 * tokens <= cached {
        return None;
    }
    let follows = |action| {
        step.inputs.iter().any(|it| matches!(it.origin, Origin::Result(Some(at)) if draft.calls[at].action == action))
    };
    let lifetime_ms = if step.is_cached_for_an_hour { HOUR_MS } else { FIVE_MINUTES_MS };
    let cause = match () {
        _ if step.has_new_model() => RebuildCause::Model,
        _ if step.has_new_tools => RebuildCause::Tools,
        _ if pause_ms > Some(lifetime_ms) => RebuildCause::Expiry,
        _ if follows(Action::LoadTools) => RebuildCause::Tools,
        _ if follows(Action::Skill) => RebuildCause::Skill,
        _ => RebuildCause::Unknown,
    };
    let (timestamp, row_id) = (step.request.timestamp, step.request.row.map(RowKey::id));
    Some(CacheRebuild { cause, tokens, pause_ms, timestamp, row_id, ..CacheRebuild::default() })
}

/// Prices an agent's cache traffic under each lifetime. They differ in the price of a write, and in what survives a
/// pause of five minutes to an hour.
#[derive(Default)]
pub struct Replay {
    lifetimes: CacheLifetimes,
    has_writes: bool,
}

impl Replay {
    pub fn add(&mut self, step: &Step, prices: &Prices, pause_ms: Option<u64>, rebuild: Option<&CacheRebuild>) {
        let request = step.request;
        let Some(rates) = prices.rates(request).filter(|rates| rates.cache_write_1h > rates.cache_write_5m) else {
            return;
        };
        let (read, written) = (request.usage.cache_read_input_tokens, request.usage.cache_creation_input_tokens);
        let usd = |read: u64, written: u64, write_rate: f64| {
            (read as f64 * rates.cache_read + written as f64 * write_rate) / 1e6
        };
        let paid = usd(read, 0, 0.0) + rates.cache_write_usd(request);

        let is_long = pause_ms.is_some_and(|pause| (FIVE_MINUTES_MS + 1..=HOUR_MS).contains(&pause));
        let lost = if is_long && step.is_cached_for_an_hour { read } else { 0 };
        let expired = rebuild.filter(|rebuild| is_long && rebuild.cause == RebuildCause::Expiry);
        let kept = expired.map_or(0, |rebuild| rebuild.tokens.min(written));
        self.lifetimes.five_minutes_saves_usd += paid - usd(read - lost, written + lost, rates.cache_write_5m);
        self.lifetimes.one_hour_saves_usd += paid - usd(read + kept, written - kept, rates.cache_write_1h);
        self.lifetimes.pauses += u64::from(pause_ms.is_some());
        self.lifetimes.long_pauses += u64::from(is_long);
        self.has_writes |= written > 0;
    }

    pub fn finish(self) -> Option<CacheLifetimes> {
        self.has_writes.then_some(self.lifetimes)
    }
}
