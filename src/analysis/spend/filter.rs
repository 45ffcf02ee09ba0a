//! Which requests count under a range, a value or a window.

use super::{Charge, PullRequests, value_of};
use crate::analysis::limits::Membership;
use crate::model::{Cost, QuarterCost, RequestFilter, Session, SessionSummary, Timestamp, Usage};
use crate::recording::Recording;

/// A side request, such as a compaction's, may be logged a little outside its session's first and last activity.
const SLACK_MS: i64 = 24 * 60 * 60 * 1000;

pub struct Filter<'a> {
    pub wanted: &'a RequestFilter,
    pub pull_requests: &'a PullRequests,
}

impl Filter<'_> {
    /// Whether all of a session counts, or none of it, if its summary tells that. It saves opening the recording.
    pub fn verdict(&self, summary: &SessionSummary) -> Option<bool> {
        let RequestFilter { since_ms, before_ms, windows, .. } = self.wanted;
        if *self.wanted == RequestFilter::default() {
            return Some(true);
        }
        if windows.first().is_some_and(|window| !window.may_hold(summary)) {
            return Some(false);
        }
        let (first, last) = (summary.started_at?.millis() - SLACK_MS, summary.ended_at?.millis() + SLACK_MS);
        if since_ms.is_some_and(|since| last < since) || before_ms.is_some_and(|before| first >= before) {
            return Some(false);
        }
        (self.is_only_range() && self.is_in_range(first) && self.is_in_range(last)).then_some(true)
    }

    /// Those of `charges` that count. `None` if the session has no part in the selection.
    pub fn apply<'c>(
        &self,
        recording: &Recording,
        session: &Session,
        mut charges: Vec<Charge<'c>>,
    ) -> Option<Vec<Charge<'c>>> {
        let RequestFilter { values, windows, .. } = self.wanted;
        let membership = (!windows.is_empty()).then(|| Membership::new(windows, recording, session));
        charges.retain(|charge| {
            self.holds(charge.time)
                && values.iter().all(|(key, value)| {
                    value_of(*key, recording, charge, self.pull_requests).as_deref() == value.as_deref()
                })
                && membership.as_ref().is_none_or(|membership| membership.windows_of(charge).contains(&0))
        });
        // A session that failed before its first request, or after its last, still happened on its day.
        let was_active = self.is_only_range() && (self.holds(session.started_at) || self.holds(session.ended_at));
        (was_active || charges.iter().any(|charge| !charge.is_empty())).then_some(charges)
    }

    fn is_only_range(&self) -> bool {
        self.wanted.values.is_empty() && self.wanted.windows.is_empty()
    }

    /// What has no time is in no range.
    fn holds(&self, time: Option<Timestamp>) -> bool {
        let has_range = self.wanted.since_ms.is_some() || self.wanted.before_ms.is_some();
        time.map_or(!has_range, |time| self.is_in_range(time.millis()))
    }

    fn is_in_range(&self, millis: i64) -> bool {
        self.wanted.since_ms.is_none_or(|since| millis >= since) && self.wanted.before_ms.is_none_or(|end| millis < end)
    }
}

/// A session with the figures of only these charges, its agents that made them, and the skills that entered with
/// them. It has no profile, since that of the whole cannot be split.
pub fn cut(whole: &Session, charges: &[Charge]) -> Session {
    let mut part = Session { usage: Usage::default(), cost: Cost::default(), spend: Vec::new(), ..whole.clone() };
    let mut agents = std::mem::take(&mut part.agents);
    for own in charges.chunk_by(|a, b| a.agent_index == b.agent_index) {
        let mut agent = std::mem::take(&mut agents[own[0].agent_index]);
        (agent.usage, agent.cost, agent.profile) = (Usage::default(), Cost::default(), None);
        agent.cache_rebuilds.clear();
        for charge in own {
            agent.usage.add(&charge.usage);
            agent.cost.add(&charge.cost);
            let time = charge.time.filter(|_| charge.cost.usd > 0.0);
            part.spend.extend(time.map(|started_at| QuarterCost { started_at, usd: charge.cost.usd }));
        }
        let sent = &agent.requests.started_at_ms;
        let counts = |time: Option<Timestamp>| {
            let next = sent.partition_point(|&at| at < time.map(Timestamp::millis)).min(sent.len().saturating_sub(1));
            own.binary_search_by_key(&next, |charge| charge.index).is_ok()
        };
        if let Some(skills) = &mut agent.skills {
            skills.retain(|skill| counts(skill.timestamp));
        }
        part.usage.add(&agent.usage);
        part.cost.add(&agent.cost);
        part.agents.push(agent);
    }
    part
}
