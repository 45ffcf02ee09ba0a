//! Spend by request: each belongs to its own day, model and branch, not to its session's.

mod charges;
mod filter;
mod pull_requests;

pub use charges::{Charge, charges};
pub use filter::{Filter, cut};
pub use pull_requests::PullRequests;

use crate::model::{Cost, SpendGroup, SpendGroups, SpendKey, Timestamp, Usage};
use crate::recording::Recording;
use jiff::ToSpan;
use jiff::civil::Date;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// No time zone's midnight cuts a quarter of an hour.
const QUARTER_HOUR_MS: i64 = 15 * 60 * 1000;

/// A request's value for a key that needs no time zone.
pub fn value_of<'a>(
    key: SpendKey,
    recording: &'a Recording,
    charge: &Charge<'a>,
    pull_requests: &PullRequests,
) -> Option<Cow<'a, str>> {
    match key {
        SpendKey::Project => recording.project.as_deref().map(Cow::Borrowed),
        SpendKey::Branch => charge.branch().map(Cow::Borrowed),
        SpendKey::Pr => pull_requests.of(recording, charge).map(|pull| pull.label().into()),
        SpendKey::Model => charge.model.map(Cow::Borrowed),
        SpendKey::Program => serde_json::to_value(recording.format).ok()?.as_str().map(|id| id.to_owned().into()),
        SpendKey::AgentType => Some(charge.agent_type().into()),
        SpendKey::Owner => recording.owner.as_deref().map(Cow::Borrowed),
        SpendKey::Day | SpendKey::Week | SpendKey::Month | SpendKey::Unrecognised => None,
    }
}

/// Adds up requests by some keys.
pub struct Grouping<'a> {
    keys: &'a [SpendKey],
    pull_requests: &'a PullRequests,
    /// Names the day of an instant, such as `2026-03-01`, and so decides the time zone.
    day_of: &'a mut dyn FnMut(Timestamp) -> String,
    /// By the quarter of an hour, since asking for a day is slow in JavaScript.
    days: FxHashMap<i64, String>,
    /// Each with the number of the last session that added to it.
    groups: FxHashMap<Vec<Option<String>>, (SpendGroup, usize)>,
    sessions: usize,
    usage: Usage,
    cost: Cost,
}

impl<'a> Grouping<'a> {
    pub fn new(
        keys: &'a [SpendKey],
        pull_requests: &'a PullRequests,
        day_of: &'a mut dyn FnMut(Timestamp) -> String,
    ) -> Self {
        let (days, groups, usage, cost) = Default::default();
        Grouping { keys, pull_requests, day_of, days, groups, sessions: 0, usage, cost }
    }

    /// Takes each session once.
    pub fn add(&mut self, recording: &Recording, charges: &[Charge]) {
        self.sessions += 1;
        for charge in charges {
            let values = self.keys.iter().map(|&key| self.value(key, recording, charge)).collect();
            let (group, last_session) = self.groups.entry(values).or_default();
            group.usage.add(&charge.usage);
            group.cost.add(&charge.cost);
            if !charge.is_empty() && *last_session != self.sessions {
                *last_session = self.sessions;
                group.sessions += 1;
            }
            self.usage.add(&charge.usage);
            self.cost.add(&charge.cost);
        }
    }

    /// Dates run forwards. Other values of the first key come costliest first, and so do the rows within a value.
    pub fn finish(self) -> SpendGroups {
        let groups = self.groups.into_iter().map(|(values, (group, _))| SpendGroup { values, ..group });
        let mut groups: Vec<_> = groups.filter(|group| group.sessions > 0).collect();
        // The sums below must not depend on the order of a hash table.
        groups.sort_by(|a, b| a.values.cmp(&b.values));
        let mut usd_of_first = FxHashMap::<Option<String>, f64>::default();
        let first_of = |group: &SpendGroup| group.values.first().cloned().flatten();
        if !self.keys.first().is_some_and(|&key| is_period(key)) {
            groups.iter().for_each(|group| *usd_of_first.entry(first_of(group)).or_default() += group.cost.usd);
        }
        let is_then_dated = self.keys.get(1).is_some_and(|&key| is_period(key));
        groups.sort_by_cached_key(|group| {
            let first = first_of(group);
            let first_usd = usd_of_first.get(&first).copied().unwrap_or(0.0);
            (descending(first_usd), first, descending(if is_then_dated { 0.0 } else { group.cost.usd }))
        });
        SpendGroups { groups, usage: self.usage, cost: self.cost }
    }

    fn value(&mut self, key: SpendKey, recording: &Recording, charge: &Charge) -> Option<String> {
        if !is_period(key) {
            return value_of(key, recording, charge, self.pull_requests).map(Cow::into_owned);
        }
        let time = charge.time?;
        let day = self.days.entry(time.millis() / QUARTER_HOUR_MS).or_insert_with(|| (self.day_of)(time));
        match key {
            SpendKey::Week => monday_of(day),
            SpendKey::Month => day.rsplit_once('-').map(|(month, _)| month.to_owned()),
            _ => Some(day.clone()),
        }
    }
}

fn is_period(key: SpendKey) -> bool {
    matches!(key, SpendKey::Day | SpendKey::Week | SpendKey::Month)
}

/// Amounts are never negative, so their bits are in their order.
fn descending(usd: f64) -> std::cmp::Reverse<u64> {
    std::cmp::Reverse(usd.to_bits())
}

fn monday_of(day: &str) -> Option<String> {
    let day: Date = day.parse().ok()?;
    Some(day.checked_sub(day.weekday().to_monday_zero_offset().days()).ok()?.to_string())
}
