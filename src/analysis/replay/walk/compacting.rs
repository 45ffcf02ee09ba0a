//! Compactions that come earlier, later or not at all.

use super::Walk;
use crate::analysis::replay::Guess;
use crate::analysis::work::{Entry, Role, Tokens};

/// A compaction that would leave more than this share of the context is not made: it would be due again at once.
const MAX_LEFT_SHARE: f64 = 0.9;

/// Programs compact by an estimate of the size, so a context that keeps this share of it is compacted as logged.
const SAME_SIZE_SHARE: f64 = 0.97;

/// At the low end, the agent fetches this share of what a compaction took away again.
const READ_AGAIN_SHARE: f64 = 0.25;

impl Walk<'_, '_, '_> {
    /// If the context is no longer large enough for the compaction that was logged before `entry`, takes it away and
    /// makes one due at that size. `pending_tokens` were about to enter.
    pub(super) fn puts_off_compaction(&mut self, entry: &Entry, pending_tokens: f64) -> bool {
        // The logged threshold lies between the last request and the one that it prevented.
        let window = self.setup.by.agent.window_tokens.map_or(f64::INFINITY, |tokens| tokens as f64);
        let limit = self.setup.compact_at.filter(|&tokens| tokens < window).unwrap_or(self.logged_tokens);
        // What a later compaction costs depends on how soon the session ends after it, which is chance. So one end of
        // the range leaves it in place.
        let may_stay = self.guess == Guess::High || self.tokens > SAME_SIZE_SHARE * self.logged_tokens;
        let stays = may_stay && self.setup.compact_at.is_none();
        if entry.role != Role::ForcedRestart || stays || self.tokens + pending_tokens > limit {
            return false;
        }
        if let Some(last) = self.previous.filter(|_| self.summaries.is_empty()) {
            // Its request is not among the agent's, but an added one is paid for, so this one must count too.
            let output = self.setup.replayer.habits_of(self.setup.by).summary_tokens;
            let tokens = Tokens { read: self.logged_tokens, output, ..Tokens::default() };
            self.save(entry, self.logged_tariff(last).usd(&tokens));
            self.notes.unlogged_compactions += u64::from(entry.is_counted);
        }
        std::mem::take(&mut self.summaries).into_iter().for_each(|summary| self.take_away(summary));
        self.limit = Some(limit);
        self.left_tokens = Some(entry.tokens().prompt() - self.logged_base()).filter(|&tokens| tokens > 0.0);
        self.notes.removed_compactions += u64::from(entry.is_counted);
        self.notes.has_later_compactions |= self.setup.compact_at.is_none();
        true
    }

    fn logged_base(&self) -> f64 {
        self.requests.steps().next().map_or(0.0, |first| first.tokens().prompt())
    }

    /// The logged requests for a summary stay, and read the context as it is now.
    pub(super) fn keep_summaries(&mut self) {
        let share = if self.logged_tokens > 0.0 { self.tokens / self.logged_tokens } else { 1.0 };
        for summary in std::mem::take(&mut self.summaries) {
            self.replace(summary, summary.tokens().with_prompt_times(share));
        }
    }

    /// If a prompt of `size` is over the limit, pays for a compaction and gives the size that it leaves. The request
    /// would have found `read` in the cache, and `step_tokens` of it are new.
    pub(super) fn compact(&mut self, entry: &Entry, size: f64, read: f64, step_tokens: f64) -> Option<f64> {
        if size <= self.limit? {
            return None;
        }
        let habits = self.setup.replayer.habits_of(self.setup.by);
        // The last step is kept, however large.
        let least = habits.summary_tokens + step_tokens;
        let above_base = match self.left_tokens {
            Some(logged) if self.setup.compact_at.is_none() => logged.max(step_tokens),
            _ => {
                let usual = habits.left_tokens.max(least);
                self.guess.pick([usual + READ_AGAIN_SHARE * (size - self.base - usual).max(0.0), usual, least])
            }
        };
        let left = self.base + above_base;
        if left > MAX_LEFT_SHARE * size {
            return None;
        }
        let tokens = self.split(entry, self.tokens, read.min(self.tokens), 0.0, habits.summary_tokens);
        // Nothing reads what this request caches, and programs do not pay for an hour of it.
        let usd = self.usd(entry, Tokens { hour_share: 0.0, ..tokens });
        self.save(entry, -usd);
        (self.head, self.cut_output, self.unsent_read) = (self.base, 0.0, None);
        self.forgotten.lose_all();
        self.notes.added_compactions += u64::from(entry.is_counted);
        self.notes.has_earlier_compactions |= self.setup.compact_at.is_some();
        Some(left)
    }
}
