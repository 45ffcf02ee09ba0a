//! How much of a prompt the cache serves. A logged hit or miss stays, unless a change gives a reason for another.

use super::{Guess, Walk};
use crate::analysis::providers::Maker;
use crate::analysis::work::Entry;
use crate::model::RebuildCause;

fn is_after(lifetime_ms: u64, before: Option<&Entry>, entry: &Entry) -> bool {
    let sent = before.and_then(|before| before.sent_at_ms).zip(entry.sent_at_ms);
    sent.is_some_and(|(from, to)| to - from > lifetime_ms as i64)
}

impl Walk<'_, '_, '_> {
    pub(super) fn chosen_lifetime_ms(&self, entry: &Entry) -> Option<u64> {
        let tariff = self.new_tariff(entry).unwrap_or(self.logged_tariff(entry));
        self.setup.lifetime_ms.filter(|_| tariff.lineage.maker == Maker::Anthropic)
    }

    fn lifetime_ms(&self, entry: &Entry) -> u64 {
        let (logged_ms, was) = (u64::from(entry.lifetime_ms), self.logged_tariff(entry).lineage);
        let of_new_model = self.new_tariff(entry).map(|tariff| tariff.lineage).filter(|now| now.maker != was.maker);
        self.chosen_lifetime_ms(entry).or(of_new_model.map(|now| now.cache_lifetime_ms(false))).unwrap_or(logged_ms)
    }

    /// For a request that goes on from the one before. `size` is its new prompt.
    pub(super) fn read_of_next(&mut self, entry: &Entry, size: f64) -> f64 {
        let (logged, logged_ms, lifetime_ms) = (entry.tokens(), u64::from(entry.lifetime_ms), self.lifetime_ms(entry));
        let had_expired = is_after(logged_ms, self.previous, entry);
        let has_expired = is_after(lifetime_ms, self.last_sent, entry);
        // A compaction that is put off is the one kind of start that comes here.
        let is_miss = entry.rebuild.is_some() || entry.role.is_start();
        let is_mended = match entry.rebuild {
            _ if has_expired || entry.has_new_tools => false,
            None => entry.role.is_start(),
            Some(RebuildCause::Expiry) => true,
            Some(RebuildCause::Model) => self.has_new_models(),
            Some(RebuildCause::Tools) => self.setup.tools.is_some(),
            Some(_) => false,
        };
        if is_mended {
            let before = self.previous.map(Entry::tokens).filter(|before| before.written > 0.0);
            return (self.tokens - before.map_or(0.0, |before| before.input)).max(0.0);
        }
        if is_miss && logged.read <= self.logged_head {
            return self.read_of_start(entry);
        }
        if has_expired && (lifetime_ms < logged_ms || !had_expired) {
            return self.shared_tokens()
                * if self.is_kept_by_peers(entry, lifetime_ms) { 1.0 } else { self.outside_share() };
        }
        let of_history = logged.read.min(self.logged_tokens);
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        self.tokens * share(of_history, self.logged_tokens)
            + (size - self.tokens).max(0.0) * share(logged.read - of_history, logged.prompt() - self.logged_tokens)
    }

    /// For a request that has no history in the cache, and finds at most what agents of its type share.
    pub(super) fn read_of_start(&mut self, entry: &Entry) -> f64 {
        let (logged_read, logged_ms) = (entry.tokens().read, u64::from(entry.lifetime_ms));
        let read = if logged_read > 0.0 { self.of_head(logged_read) } else { 0.0 };
        let lifetime_ms = self.lifetime_ms(entry);
        if lifetime_ms == logged_ms && !self.has_new_models() {
            return read;
        }
        let peers = self.setup.replayer.peers_of(self.setup.by);
        let was_warm = peers.is_warm(entry, Some(self.logged_tariff(entry).model()), logged_ms);
        match (was_warm, self.is_kept_by_peers(entry, lifetime_ms)) {
            (true, false) => read * self.outside_share(),
            (false, true) => read.max(self.shared_tokens()),
            // Other sessions kept it, and at the low end some of them change along with these.
            (false, false) if read > 0.0 && lifetime_ms <= logged_ms => {
                let share = self.outside_share();
                if self.guess == Guess::Low { read * share } else { read }
            }
            _ => read,
        }
    }

    fn is_kept_by_peers(&self, entry: &Entry, lifetime_ms: u64) -> bool {
        let model = (!self.has_new_models()).then(|| self.logged_tariff(entry).model());
        self.setup.replayer.peers_of(self.setup.by).is_warm(entry, model, lifetime_ms)
    }

    /// The chance that sessions which are not in the logs have kept the shared part in the cache.
    fn outside_share(&mut self) -> f64 {
        let share = self.setup.replayer.peers_of(self.setup.by).outside_share;
        self.notes.has_unknown_peers |= share > 0.0;
        self.guess.pick([share / 2.0, share, share.ceil()])
    }

    /// The tools and the system prompt, as far as agents of one type share them.
    pub(super) fn shared_tokens(&self) -> f64 {
        let learned = self.setup.replayer.peers_of(self.setup.by).shared_tokens;
        (learned.unwrap_or(self.system_tokens) + self.upfront_tokens).min(self.base)
    }

    /// The new size of the first `tokens` of the context's first request. What a user cuts comes after what is shared.
    fn of_head(&self, tokens: f64) -> f64 {
        let rest = self.logged_head - tokens;
        let is_nearly_all = rest < 0.01 * self.logged_head;
        if is_nearly_all { (self.head - rest).max(0.0) } else { (tokens + self.upfront_tokens).min(self.head) }
    }
}
