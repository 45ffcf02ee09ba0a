//! Tokens and money.

use super::Timestamp;

/// Counters stop here, the largest integer that JavaScript holds exactly.
pub(crate) const MAX_COUNT: u64 = (1 << 53) - 1;

pub(crate) fn add_counts(a: u64, b: u64) -> u64 {
    a.saturating_add(b).min(MAX_COUNT)
}

model! {
    /// Tokens as the responses logged them, each response once.
    #[derive(Copy)]
    pub struct Usage {
        /// 0 where a format does not record requests.
        pub requests: u64,
        /// Without the cached ones.
        pub input_tokens: u64,
        /// Thinking included.
        pub output_tokens: u64,
        /// Input served from the prompt cache.
        pub cache_read_input_tokens: u64,
        /// Input written to the prompt cache.
        pub cache_creation_input_tokens: u64,
    }

    /// An estimate at API prices, not a bill.
    pub struct Cost {
        /// US dollars.
        pub usd: f64,
        /// Some spend is known to be missing from `usd`.
        pub is_lower_bound: bool,
        /// An estimate of what unfinalised output and unlogged compactions cost beyond `usd`. Null if there is none.
        pub missing_usd: Option<f64>,
        /// Models whose tokens are counted but have no price.
        pub unpriced_models: Vec<String>,
    }

    /// The part of some usage that one model served.
    pub struct ModelUsage {
        /// As logged.
        pub model: String,
        /// Its tokens.
        pub usage: Usage,
        /// Their cost.
        pub cost: Cost,
    }

    /// What was spent in a quarter of an hour, a step that no time zone's midnight cuts.
    pub struct QuarterCost {
        /// When the quarter begins.
        pub started_at: Timestamp,
        /// US dollars.
        pub usd: f64,
    }
}

impl Usage {
    pub(crate) fn add(&mut self, other: &Usage) {
        self.requests = add_counts(self.requests, other.requests);
        self.input_tokens = add_counts(self.input_tokens, other.input_tokens);
        self.output_tokens = add_counts(self.output_tokens, other.output_tokens);
        self.cache_read_input_tokens = add_counts(self.cache_read_input_tokens, other.cache_read_input_tokens);
        self.cache_creation_input_tokens =
            add_counts(self.cache_creation_input_tokens, other.cache_creation_input_tokens);
    }

    /// Input of every kind: fresh, read from the cache and written to it.
    pub(crate) fn prompt_tokens(&self) -> u64 {
        add_counts(add_counts(self.input_tokens, self.cache_read_input_tokens), self.cache_creation_input_tokens)
    }
}

impl Cost {
    pub(crate) fn add(&mut self, other: &Cost) {
        self.usd += other.usd;
        // An estimate of one part would pass for that of the whole.
        let has_no_estimate = [&*self, other].iter().any(|cost| cost.is_lower_bound && cost.missing_usd.is_none());
        let estimates = self.missing_usd.into_iter().chain(other.missing_usd);
        self.missing_usd = estimates.reduce(|a, b| a + b).filter(|_| !has_no_estimate);
        self.is_lower_bound |= other.is_lower_bound;
        for model in &other.unpriced_models {
            if let Err(at) = self.unpriced_models.binary_search(model) {
                self.unpriced_models.insert(at, model.clone());
            }
        }
    }
}

impl ModelUsage {
    /// Adds to a list that is kept sorted by model.
    pub(crate) fn add_to(list: &mut Vec<ModelUsage>, model: &str, usage: &Usage, cost: &Cost) {
        let at = list.binary_search_by(|entry| entry.model.as_str().cmp(model)).unwrap_or_else(|at| {
            list.insert(at, ModelUsage { model: model.to_owned(), ..ModelUsage::default() });
            at
        });
        list[at].usage.add(usage);
        list[at].cost.add(cost);
    }
}
