//! One request's cost, split by the kind of token and by what its prompt held.

use crate::analysis::Prices;
use crate::model::TokenClasses;
use crate::recording::Request;

pub struct Bill {
    pub classes: TokenClasses,
    read_tokens: f64,
    /// Written to the cache, or not cached at all.
    fresh_tokens: f64,
    /// What a read token costs, even if this request read none.
    list_read_rate: f64,
}

/// The dollars of a prompt. Rates are by the token.
pub struct Charge {
    pub read_rate: f64,
    pub fresh_rate: f64,
    /// How many of the new tokens a cache served. The rest were fresh.
    pub new_read_tokens: f64,
    pub held_usd: f64,
    pub rebuild_usd: f64,
    /// Paid for tokens that are neither new nor held.
    pub unplaced_usd: f64,
}

fn rate(usd: f64, tokens: f64) -> f64 {
    if tokens > 0.0 { usd / tokens } else { 0.0 }
}

impl Bill {
    /// `usd` is the request's cost, which is not the table's where the program logged its own.
    pub fn of(request: &Request, usd: f64, prices: &Prices) -> Self {
        let (rates, usage) = (prices.rates(request).unwrap_or_default(), &request.usage);
        let short_write = usage.cache_creation_input_tokens.saturating_sub(request.hour_cache_tokens);
        let parts = [
            usage.input_tokens as f64 * rates.input,
            usage.output_tokens as f64 * rates.output,
            usage.cache_read_input_tokens as f64 * rates.cache_read,
            short_write as f64 * rates.cache_write_5m,
            request.hour_cache_tokens as f64 * rates.cache_write_1h,
        ]
        .map(|millionths| millionths / 1e6);
        let listed: f64 = parts.iter().sum();
        let factor = if request.logged_usd.is_some() || listed > usd { rate(usd, listed) } else { 1.0 };
        let [input, output, cache_read, cache_write_5m, cache_write_1h] = parts.map(|part| part * factor);
        let other = Some(usd - listed * factor).filter(|&rest| rest > 1e-12 * usd).unwrap_or(0.0);
        Bill {
            classes: TokenClasses { input, output, cache_read, cache_write_5m, cache_write_1h, other },
            read_tokens: usage.cache_read_input_tokens as f64,
            fresh_tokens: usage.input_tokens as f64 + usage.cache_creation_input_tokens as f64,
            list_read_rate: rates.cache_read / 1e6 * factor,
        }
    }

    /// New tokens are fresh as far as the request has fresh ones. Tokens that were written again pay as if they had
    /// been read, and the difference is the rebuild's.
    pub fn charge(&self, held_tokens: f64, new_tokens: f64, rewritten_tokens: u64) -> Charge {
        let TokenClasses { input, cache_read, cache_write_5m, cache_write_1h, .. } = self.classes;
        let fresh_usd = input + cache_write_5m + cache_write_1h;
        let fresh_rate = rate(fresh_usd, self.fresh_tokens);
        let new_fresh_tokens = new_tokens.min(self.fresh_tokens);
        let new_read_tokens = new_tokens - new_fresh_tokens;
        let read_rate = rate(cache_read, self.read_tokens.max(new_read_tokens));
        let new_usd = new_fresh_tokens * fresh_rate + new_read_tokens * read_rate;
        let rewritten = (rewritten_tokens as f64).min(self.fresh_tokens - new_fresh_tokens);
        let rebuild_usd = rewritten * (fresh_rate - self.list_read_rate).max(0.0);
        let rest = Some(fresh_usd + cache_read - new_usd - rebuild_usd).filter(|&rest| rest > 1e-15).unwrap_or(0.0);
        let (held_usd, unplaced_usd) = if held_tokens > 0.0 { (rest, 0.0) } else { (0.0, rest) };
        Charge { read_rate, fresh_rate, new_read_tokens, held_usd, rebuild_usd, unplaced_usd }
    }
}
