//! Charges each request to all that it held, in a time that does not depend on how much that is.
//!
//! Each category keeps one running price. A load owes its size times what that price rose by while it was held.

use super::growth::Change;
use crate::model::Category;

/// The categories that take room in a context.
pub const CARRIED: [Category; 9] = [
    Category::Start,
    Category::Prompt,
    Category::Output,
    Category::Tool,
    Category::Agent,
    Category::Skill,
    Category::Instruction,
    Category::Summary,
    Category::Unexplained,
];

/// Thinking is output, but has a pool of its own after the categories', because it can be dropped alone.
const THINKING: usize = CARRIED.len();

/// A pool that has shrunk or grown by more than this is counted afresh, before rounding can show.
const MAX_SCALE: f64 = 1e4;

/// Something that entered the context once.
#[derive(Default)]
pub struct Load {
    pub usd: f64,
    /// What the largest request held of it.
    pub peak_tokens: f64,
}

/// The loads of one category that the context holds. A unit is `scale` tokens, so that all shrink in one step.
struct Pool {
    /// Each with its index among the loads, its units, and the running price when it entered.
    held: Vec<(usize, f64, f64)>,
    units: f64,
    scale: f64,
    usd_per_unit: f64,
}

#[derive(Default)]
pub struct Ledger {
    /// In the order that they entered. Their dollars are whole only after `clear`.
    pub loads: Vec<Load>,
    pools: [Pool; THINKING + 1],
}

impl Default for Pool {
    fn default() -> Self {
        Pool { held: Vec::new(), units: 0.0, scale: 1.0, usd_per_unit: 0.0 }
    }
}

impl Pool {
    fn tokens(&self) -> f64 {
        self.units * self.scale
    }

    fn hold(&mut self, load: usize, tokens: f64) {
        self.held.push((load, tokens / self.scale, self.usd_per_unit));
        self.units += tokens / self.scale;
    }

    fn multiply(&mut self, factor: f64, loads: &mut [Load]) {
        self.scale *= factor;
        if !(1.0 / MAX_SCALE..=MAX_SCALE).contains(&self.scale) {
            let old = std::mem::take(self);
            for (load, units, price) in old.held {
                loads[load].usd += units * (old.usd_per_unit - price);
                if units * old.scale > 1e-6 {
                    self.hold(load, units * old.scale);
                }
            }
        }
    }
}

fn place(category: Category) -> usize {
    CARRIED.iter().position(|it| *it == category).unwrap_or(CARRIED.len() - 1)
}

impl Ledger {
    pub fn tokens(&self) -> f64 {
        self.pools.iter().map(Pool::tokens).sum()
    }

    pub fn tokens_of(&self, category: Category) -> f64 {
        let thinking = if category == Category::Output { self.pools[THINKING].tokens() } else { 0.0 };
        self.pools[place(category)].tokens() + thinking
    }

    /// `usd` is what its first request paid for it.
    pub fn load(&mut self, category: Category, is_thinking: bool, tokens: f64, usd: f64) {
        self.pools[if is_thinking { THINKING } else { place(category) }].hold(self.loads.len(), tokens);
        self.loads.push(Load { usd, ..Load::default() });
    }

    /// Shares what a request paid for all that is held.
    pub fn carry(&mut self, usd: f64) {
        let tokens = self.tokens();
        if tokens > 0.0 {
            self.pools.iter_mut().for_each(|pool| pool.usd_per_unit += usd / tokens * pool.scale);
        }
    }

    pub fn resize(&mut self, change: Change) {
        let history = self.tokens() - self.tokens_of(Category::Start);
        let thinking = self.pools[THINKING].tokens();
        let (pools, by) = match change {
            Change::None => return,
            Change::LessOutput(tokens) if tokens <= thinking => (&mut self.pools[THINKING..], -tokens),
            Change::LessOutput(tokens) => {
                self.pools[THINKING].multiply(0.0, &mut self.loads);
                (&mut self.pools[place(Category::Output)..][..1], thinking - tokens)
            }
            Change::LessHistory(tokens) if tokens <= history => (&mut self.pools[1..], -tokens),
            Change::LessHistory(tokens) => (&mut self.pools[..], -tokens),
            Change::Recounted(tokens) => (&mut self.pools[..], tokens),
        };
        let before: f64 = pools.iter().map(Pool::tokens).sum();
        let factor = if before > 0.0 { (1.0 + by / before).max(0.0) } else { 0.0 };
        pools.iter_mut().for_each(|pool| pool.multiply(factor, &mut self.loads));
    }

    /// Takes out all that entered after the first `count` loads.
    pub fn keep_first(&mut self, count: usize) {
        for pool in &mut self.pools {
            while let Some((load, units, price)) = pool.held.pop_if(|(load, ..)| *load >= count) {
                self.loads[load].usd += units * (pool.usd_per_unit - price);
                pool.units = if pool.held.is_empty() { 0.0 } else { (pool.units - units).max(0.0) };
            }
        }
    }

    pub fn clear(&mut self) {
        self.pools.iter_mut().for_each(|pool| pool.multiply(0.0, &mut self.loads));
    }

    pub fn note_peak(&mut self) {
        for pool in &self.pools {
            pool.held.iter().for_each(|&(load, units, _)| self.loads[load].peak_tokens = units * pool.scale);
        }
    }

    /// What is held of each category, rounded so that it adds up to `total`.
    pub fn whole_tokens(&self, total: u64) -> [u64; CARRIED.len()] {
        let (all, mut sum, mut given) = (self.tokens(), 0.0, 0);
        let mut tokens = CARRIED.map(|category| {
            sum += self.tokens_of(category);
            let so_far = ((sum / all * total as f64).round() as u64).clamp(given, total);
            so_far - std::mem::replace(&mut given, so_far)
        });
        tokens[place(Category::Unexplained)] += total - given;
        tokens
    }
}
