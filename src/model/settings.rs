//! What a user can override.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Overrides for prices and context windows. Model ids may carry a date or a provider's prefix, or leave them out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Prices by model id, in place of the built-in ones.
    pub prices: Option<BTreeMap<String, Price>>,
    /// The context window of every model that `windows` does not name.
    pub window_tokens: Option<u64>,
    /// Context windows by model id.
    pub windows: Option<BTreeMap<String, u64>>,
    /// The percentages at which the low, warning, critical and emergency tiers begin.
    pub tiers: Option<[f64; 4]>,
    /// For the status line and the hook: how many tokens before the window's end Claude Code compacts. 33,000 if left out.
    pub compaction_reserve_tokens: Option<u64>,
}

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Price {
    /// Fresh input.
    pub input: f64,
    /// Output.
    pub output: f64,
    /// A tenth of `input` if left out.
    pub cache_read: Option<f64>,
    /// 1.25 times `input` if left out.
    pub cache_write_5m: Option<f64>,
    /// Twice `input` if left out.
    pub cache_write_1h: Option<f64>,
}

impl Settings {
    pub(crate) fn tier_starts(&self) -> [f64; 4] {
        self.tiers.unwrap_or([55.0, 70.0, 80.0, 88.0])
    }

    pub(crate) fn compaction_reserve(&self) -> u64 {
        self.compaction_reserve_tokens.unwrap_or(33_000)
    }

    /// Names the key of the first value that makes no sense.
    pub(crate) fn check(&self) -> Result<(), String> {
        for (model, price) in self.prices.iter().flatten() {
            let rates = [
                ("input", Some(price.input)),
                ("output", Some(price.output)),
                ("cacheRead", price.cache_read),
                ("cacheWrite5m", price.cache_write_5m),
                ("cacheWrite1h", price.cache_write_1h),
            ];
            if let Some((key, _)) = rates.iter().find(|(_, rate)| rate.is_some_and(|rate| !(0.0..=1e9).contains(&rate)))
            {
                return Err(format!(
                    "prices.{model}.{key}: the price of {model} must be dollars per million tokens, 0 or more"
                ));
            }
        }
        let empty_window = self.windows.iter().flatten().find(|(_, tokens)| **tokens == 0);
        let key = empty_window.map(|(model, _)| format!("windows.{model}"));
        if let Some(key) = key.or((self.window_tokens == Some(0)).then(|| "windowTokens".to_owned())) {
            return Err(format!("{key}: a context window must be more than 0 tokens"));
        }
        let tiers = self.tier_starts();
        if !tiers.is_sorted() || tiers[0] <= 0.0 || tiers[3] > 100.0 {
            return Err("tiers must be four rising percentages, such as 55, 70, 80, 88".to_owned());
        }
        Ok(())
    }
}
