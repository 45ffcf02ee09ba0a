//! What was paid for.

use super::{Copied, Key, RowKey};
use crate::model::{Timestamp, Usage};
use serde::{Deserialize, Serialize};

listed! {
    /// One request, a part of one, or a total that the log does not break down.
    pub struct Request {
        /// Empty if unknown.
        pub model: String,
        /// When the response was first logged, and when last if that is later.
        pub timestamp: Option<Timestamp>,
        pub ended_at: Option<Timestamp>,
        /// `requests` is 0 for a part of another request, and for a total over an unknown number of them.
        pub usage: Usage,
        /// How much of the cache write lasts an hour.
        pub hour_cache_tokens: u64,
        pub web_searches: u64,
        pub tier: Tier,
        /// Served from a region that costs extra.
        pub is_regional: bool,
        /// The cost as the program logged it. It is used unless the user has set a price.
        pub logged_usd: Option<f64>,
        /// Its output count is known to be too low.
        pub is_unfinished: bool,
        /// The size of the agent's context, if this request shows it. An estimate where `usage.requests` is 0.
        pub context_tokens: Option<u64>,
        /// The length of the output that the log shows: text, thinking and calls.
        pub output_chars: u64,
        /// It is a sum over several requests, so its size says nothing of a long context.
        pub is_total: bool,
        /// It wrote the summary of a compaction.
        pub is_compaction: bool,
        pub row: Option<RowKey>,
        /// The same in every session that holds a copy of it. `None` for one that no other session can repeat.
        pub key: Option<Key>,
        pub copied: Copied,
        /// The git branch that it was made on. Empty if the log does not say.
        pub branch: String,
        /// The part of `output_chars` that is thinking.
        pub thinking_chars: u64,
        /// The part of the output that was thinking, if the log counts it.
        pub thinking_tokens: Option<u64>,
        /// The program's own estimate of the cost. It is used only if the model has no price.
        pub estimated_usd: Option<f64>,
    }
}

/// How quickly a request was to be served, which changes every rate by one factor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    #[default]
    Standard,
    Fast,
    Ultrafast,
    Flex,
    /// One that this build does not know.
    Other,
}

impl Tier {
    /// From a provider's word for it.
    pub fn named(word: &str) -> Self {
        match word {
            "" | "standard" | "default" | "auto" => Tier::Standard,
            "fast" | "priority" => Tier::Fast,
            "ultrafast" => Tier::Ultrafast,
            "flex" => Tier::Flex,
            _ => Tier::Other,
        }
    }
}
