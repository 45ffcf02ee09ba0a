//! The built-in prices and windows.
//!
//! `scripts/prices.py` writes `generated.json`. `added.json` holds what that source lacks. Both are read strictly: an
//! unknown key or a missing rate is an error, which every test that prices a request meets.

use super::model_name;
use crate::format::draft::Request;
use crate::model::Timestamp;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::read(include_str!("generated.json"), include_str!("added.json")).expect("the built-in prices are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(rename = "source")]
    _source: String,
    pub date: String,
    /// By `model_name`.
    pub models: FxHashMap<String, Model>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Model {
    /// Where an entry of `added.json` comes from.
    #[serde(rename = "source")]
    _source: String,
    pub window: Option<u64>,
    /// Sizes that a plan or a setting can choose instead.
    pub other_windows: Vec<u64>,
    pub searches_per_thousand: Option<f64>,
    /// Oldest first.
    periods: Vec<Period>,
    pub fast: Option<Rates>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Period {
    from: Option<Timestamp>,
    rates: Rates,
    long: Option<LongContext>,
}

/// For a prompt above this size, these rates apply to the whole request.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LongContext {
    above: u64,
    rates: Rates,
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
}

impl Table {
    fn read(generated: &str, added: &str) -> serde_json::Result<Self> {
        let mut table: Table = serde_json::from_str(generated)?;
        table.models = table.models.into_iter().map(|(id, model)| (model_name(&id), model)).collect();
        for (id, model) in serde_json::from_str::<BTreeMap<String, Model>>(added)? {
            table.models.entry(model_name(&id)).or_default().amend(model);
        }
        Ok(table)
    }
}

impl Model {
    /// Replaces only the fields that `added` has.
    fn amend(&mut self, added: Model) {
        self.window = added.window.or(self.window);
        self.other_windows.extend(added.other_windows);
        self.searches_per_thousand = added.searches_per_thousand.or(self.searches_per_thousand);
        self.fast = added.fast.or(self.fast);
        if !added.periods.is_empty() {
            self.periods = added.periods;
        }
    }

    pub fn rates(&self, request: &Request) -> Option<Rates> {
        // A request without a time is priced as of today.
        let period = self.periods.iter().rfind(|it| request.timestamp.is_none() || it.from <= request.timestamp)?;
        let prompt_tokens = request.context_tokens.unwrap_or(request.usage.prompt_tokens());
        let long = period.long.as_ref().filter(|long| prompt_tokens > long.above).map(|long| long.rates);
        Some(self.fast.filter(|_| request.is_fast).or(long).unwrap_or(period.rates))
    }

    /// How many times the usual price fast mode costs.
    pub fn fast_factor(&self) -> Option<f64> {
        Some(self.fast?.input / self.periods.last()?.rates.input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_in_a_table_is_an_error_and_never_a_price_of_zero() {
        let added = include_str!("added.json");
        let read = |added: &str| Table::read(include_str!("generated.json"), added).map(|_| ());
        read(added).unwrap();
        for (right, wrong) in [
            (r#""cacheRead""#, r#""cachedRead""#),
            (r#""output": 20, "#, ""),
            (r#""input": 4"#, r#""input": "4""#),
            (r#""window""#, r#""windows""#),
        ] {
            assert!(read(&added.replacen(right, wrong, 1)).is_err(), "{right} as {wrong}");
        }
    }
}
