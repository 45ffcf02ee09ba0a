//! Requests that a usage limit refused.

use super::Found;
use crate::analysis::AgentDraft;
use crate::model::FindingKind;
use crate::recording::{LimitReading, RowKey};

const FIVE_HOURS: u64 = 5 * 60;
const WEEK: u64 = 7 * 24 * 60;

/// A limit stops every agent, and again at each try, so only its first refusal is a finding.
pub fn refusals(found: &mut Found, drafts: &[&AgentDraft]) {
    let readings = drafts.iter().flat_map(|draft| draft.limits.iter().map(|reading| (&draft.agent, reading)));
    let mut refusals: Vec<_> = readings.filter(|(_, reading)| reading.is_refusal).collect();
    refusals.sort_by_key(|(_, refusal)| refusal.timestamp);
    let mut told: Vec<&LimitReading> = Vec::new();
    for (agent, refusal) in refusals {
        if told.iter().any(|first| is_repeat(first, refusal)) {
            continue;
        }
        told.push(refusal);
        let limit = match refusal.minutes {
            FIVE_HOURS => "the five-hour",
            WEEK => "a weekly",
            _ => "a",
        };
        let message = format!("was refused by {limit} usage limit");
        found.add(agent, FindingKind::UsageLimit, 0.0, message).at(refusal.row.map(RowKey::id), refusal.timestamp);
    }
}

fn is_repeat(first: &LimitReading, later: &LimitReading) -> bool {
    let is_same_length = first.minutes == later.minutes || first.minutes == 0 || later.minutes == 0;
    let lasts = match (first.resets_at, first.timestamp, later.timestamp) {
        (Some(reset), _, Some(now)) => now < reset,
        (None, Some(then), Some(now)) => now.since(then) / 60_000 < first.minutes.max(FIVE_HOURS),
        _ => true,
    };
    first.limit == later.limit && is_same_length && lasts
}
