//! Which windows a request is in.

use super::readings::JITTER_MS;
use crate::analysis::spend::Charge;
use crate::model::{LimitPeriod, Session, SessionSummary, Timestamp};
use crate::recording::{LimitReading, Recording};
use rustc_hash::FxHashMap;

/// A request that names its window may lie a little outside it, and outside its session's first and last activity.
const SLACK_MS: i64 = 24 * 60 * 60 * 1000;

impl LimitPeriod {
    pub(super) fn started_at(&self) -> Timestamp {
        let length_ms = i64::try_from(self.minutes).unwrap_or(i64::MAX).saturating_mul(60_000);
        Timestamp::from_millis(self.resets_at.millis() - length_ms).unwrap_or_default()
    }

    pub(super) fn spans(&self, time: Timestamp) -> bool {
        (self.started_at()..self.resets_at).contains(&time)
    }

    pub(super) fn is_same_limit(&self, other: &LimitPeriod) -> bool {
        (self.format, self.minutes, &self.limit, &self.owner)
            == (other.format, other.minutes, &other.limit, &other.owner)
    }

    /// False only if the session is sure to have no request in it.
    pub(crate) fn may_hold(&self, summary: &SessionSummary) -> bool {
        self.format == summary.format
            && self.owner == summary.owner
            && self.is_near(summary.started_at, summary.ended_at)
    }

    fn is_near(&self, first: Option<Timestamp>, last: Option<Timestamp>) -> bool {
        first.is_none_or(|first| first.millis() - SLACK_MS < self.resets_at.millis())
            && last.is_none_or(|last| last.millis() + SLACK_MS >= self.started_at().millis())
    }

    fn is_named_by(&self, reading: &LimitReading) -> bool {
        let resets = self.earliest_reset_at.millis() - JITTER_MS..=self.resets_at.millis() + JITTER_MS;
        self.minutes == reading.minutes
            && self.limit.as_deref().unwrap_or_default() == reading.limit
            && reading.resets_at.is_some_and(|reset| resets.contains(&reset.millis()))
    }

    fn covers(&self, model: Option<&str>) -> bool {
        let family = self.limit.as_deref().filter(|_| self.is_of_model_family);
        family.is_none_or(|family| model.is_some_and(|model| model.to_ascii_lowercase().contains(family)))
    }
}

/// Places the requests of one session.
pub struct Membership<'a> {
    recording: &'a Recording,
    /// Those that it may have drawn on, each with its index among all. Of two that overlap the later reset wins, so
    /// that one is first.
    near: Vec<(usize, &'a LimitPeriod)>,
    /// By the index of the agent and of the request.
    own_readings: FxHashMap<(usize, usize), Vec<&'a LimitReading>>,
    /// A headless stream may log no times. Its requests were made before the first reset that it states.
    time_of_undated: Option<Timestamp>,
}

impl<'a> Membership<'a> {
    pub fn new(periods: &'a [LimitPeriod], recording: &'a Recording, session: &Session) -> Self {
        let mut near: Vec<_> = periods.iter().enumerate().collect();
        near.retain(|(_, period)| {
            period.format == recording.format
                && period.owner == recording.owner
                && period.is_near(session.started_at, session.ended_at)
        });
        near.sort_by_key(|(_, period)| std::cmp::Reverse(period.resets_at));

        let mut own_readings = FxHashMap::<_, Vec<_>>::default();
        for (agent_index, agent) in recording.agents.iter().enumerate() {
            for reading in &agent.limits {
                if let Some(request) = reading.request {
                    own_readings.entry((agent_index, request)).or_default().push(reading);
                }
            }
        }
        let resets = recording.agents.iter().flat_map(|agent| &agent.limits).filter_map(|reading| reading.resets_at);
        let time_of_undated = resets.min().and_then(|reset| Timestamp::from_millis(reset.millis() - JITTER_MS));
        Membership { recording, near, own_readings, time_of_undated }
    }

    /// Indexes into the periods that it was made with.
    pub fn windows_of(&self, charge: &Charge) -> Vec<usize> {
        let mut found: Vec<(usize, &LimitPeriod)> = Vec::new();
        for reading in self.own_readings.get(&(charge.agent_index, charge.index)).into_iter().flatten() {
            if !found.iter().any(|(_, period)| period.minutes == reading.minutes) {
                found.extend(self.near.iter().find(|(_, period)| period.is_named_by(reading)));
            }
        }
        let agent = self.recording.agents.get(charge.agent_index);
        let has_readings = agent.is_some_and(|agent| agent.limits.iter().any(|reading| !reading.is_refusal));
        let time = charge.time.or(self.time_of_undated);
        for &(at, period) in self.near.iter().filter(|(_, period)| time.is_some_and(|time| period.spans(time))) {
            let belongs = if period.is_read_by_request {
                // Where every response states its limits, an agent that has none was paid for in some other way.
                has_readings && period.limit.is_none() && !found.iter().any(|(_, it)| it.minutes == period.minutes)
            } else {
                period.covers(charge.model) && !found.iter().any(|(_, it)| it.is_same_limit(period))
            };
            if belongs {
                found.push((at, period));
            }
        }
        found.into_iter().map(|(at, _)| at).collect()
    }
}
