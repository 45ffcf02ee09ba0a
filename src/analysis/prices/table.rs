//! The built-in prices and windows.
//!
//! `scripts/prices.py` writes `generated.json`. `added.json` holds what that source lacks. Both are read strictly: an
//! unknown key or a missing rate is an error, which every test that prices a request meets.

use super::name::{dated_name, model_name};
use crate::model::Timestamp;
use crate::recording::{Request, Tier};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::read(include_str!("generated.json"), include_str!("added.json")).expect("the built-in prices are valid")
});

#[derive(Default)]
pub struct Table {
    pub date: String,
    models: Vec<Model>,
    /// Of `models`, as their makers write them.
    ids: Vec<String>,
    /// By `dated_name` and `model_name`, of ids and of aliases.
    by_name: FxHashMap<String, usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Generated {
    #[serde(rename = "source")]
    _source: String,
    date: String,
    models: BTreeMap<String, Model>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Model {
    /// Where an entry of `added.json` comes from.
    #[serde(rename = "source")]
    _source: String,
    /// Other ids of the same price.
    aliases: Vec<String>,
    pub window: Option<u64>,
    /// What Claude Code gives it on Bedrock, Vertex and Foundry, where that differs.
    pub cloud_window: Option<u64>,
    /// Sizes that a plan or a setting can choose instead.
    pub other_windows: Vec<u64>,
    pub searches_per_thousand: Option<f64>,
    /// Oldest first.
    periods: Vec<Period>,
    /// Those of one tier oldest first.
    tiers: Vec<TierFactor>,
}

/// How many times the usual rates a tier costs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TierFactor {
    tier: Tier,
    from: Option<Timestamp>,
    factor: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Period {
    from: Option<Timestamp>,
    rates: Rates,
    long: Option<LongContext>,
    #[serde(default)]
    peaks: Vec<Peak>,
}

/// A time of day that costs more.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Peak {
    utc_minutes: (i64, i64),
    rates: Rates,
}

/// For a prompt above this size, these rates apply to the whole request.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LongContext {
    above: u64,
    rates: Rates,
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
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
        let Generated { date, models, .. } = serde_json::from_str(generated)?;
        let mut table = Table { date, ..Table::default() };
        models.into_iter().for_each(|(id, model)| table.insert(&id, model));
        for (id, model) in serde_json::from_str::<BTreeMap<String, Model>>(added)? {
            match table.by_name.get(&model_name(&id)) {
                Some(&at) => {
                    table.by_name.extend(model.aliases.iter().map(|alias| (dated_name(alias), at)));
                    table.models[at].amend(model);
                }
                None => table.insert(&id, model),
            }
        }
        Ok(table)
    }

    fn insert(&mut self, id: &str, model: Model) {
        let at = self.models.len();
        self.by_name.insert(dated_name(id), at);
        self.by_name.entry(model_name(id)).or_insert(at);
        self.by_name.extend(model.aliases.iter().map(|alias| (dated_name(alias), at)));
        self.ids.push(id.to_owned());
        self.models.push(model);
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(String::as_str)
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.models.get(*self.by_name.get(name)?)
    }
}

impl Model {
    /// Replaces only the fields that `added` has.
    fn amend(&mut self, added: Model) {
        self.window = added.window.or(self.window);
        self.cloud_window = added.cloud_window.or(self.cloud_window);
        self.other_windows.extend(added.other_windows);
        self.searches_per_thousand = added.searches_per_thousand.or(self.searches_per_thousand);
        self.tiers.extend(added.tiers);
        if !added.periods.is_empty() {
            self.periods = added.periods;
        }
    }

    /// `None` if the model has no price for that tier. Without a time, a change that is only announced does not count.
    pub fn factor(&self, tier: Tier, time: Option<Timestamp>) -> Option<f64> {
        self.tiers.iter().rfind(|it| it.tier == tier && it.from <= time).map(|it| it.factor)
    }

    fn period(&self, request: &Request) -> Option<&Period> {
        self.periods.iter().rfind(|it| request.timestamp.is_none() || it.from <= request.timestamp)
    }

    /// The size above which a prompt of the request's time costs more.
    pub fn long_context_tokens(&self, request: &Request) -> Option<u64> {
        Some(self.period(request)?.long.as_ref()?.above)
    }

    /// The rates for the request's time and size. Without a time they are the latest, off-peak.
    pub fn rates(&self, request: &Request) -> Option<Rates> {
        let period = self.period(request)?;
        let prompt_tokens = request.context_tokens.unwrap_or(request.usage.prompt_tokens());
        let long =
            period.long.as_ref().filter(|long| prompt_tokens > long.above && !request.is_total).map(|long| long.rates);
        // Only DeepSeek has peak hours, and not at weekends. The first day of 1970 was a Thursday.
        let is_weekday = |time: &Timestamp| (time.millis() / 86_400_000 + 3) % 7 < 5;
        let peak = request.timestamp.filter(is_weekday).and_then(|time| {
            let minute = time.millis() / 60_000 % (24 * 60);
            period.peaks.iter().find(|peak| (peak.utc_minutes.0..peak.utc_minutes.1).contains(&minute))
        });
        Some(long.or(peak.map(|peak| peak.rates)).unwrap_or(period.rates))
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
            (r#""output": 50, "#, ""),
            (r#""input": 10"#, r#""input": "10""#),
            (r#""tier": "fast""#, r#""tier": "quick""#),
            (r#""window""#, r#""windows""#),
        ] {
            assert!(read(&added.replacen(right, wrong, 1)).is_err(), "{right} as {wrong}");
        }
    }

    #[test]
    fn no_id_of_the_table_is_taken_for_another_model() {
        let Generated { models, .. } = serde_json::from_str(include_str!("generated.json")).unwrap();
        assert!(models.len() > 100);
        for (at, (id, model)) in models.iter().enumerate() {
            for name in model.aliases.iter().chain([id]) {
                assert_eq!(TABLE.by_name[&dated_name(name)], at, "{name}");
            }
        }
    }
}
