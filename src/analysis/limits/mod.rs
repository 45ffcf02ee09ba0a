//! The windows of usage limits that the logs state, and the requests in each. docs/limits.md has the rules.

mod membership;
mod readings;

pub use membership::Membership;
pub use readings::{Readings, ZoneOffset};

use super::spend::Charge;
use crate::model::{LimitPeriod, LimitWindow, Session, SessionSummary, Timestamp, earliest};
use crate::recording::Recording;

/// A window as its readings tell it.
struct Stated {
    window: LimitWindow,
    /// The first and the last.
    refusals: Option<(Timestamp, Timestamp)>,
}

/// Adds up the requests of each window.
pub struct Windows {
    stated: Vec<Stated>,
    periods: Vec<LimitPeriod>,
    /// For each window, its sessions with what they spent in it.
    sessions: Vec<Vec<(String, f64)>>,
    /// For each window, the first request that was served after its refusals.
    served_again_at: Vec<Option<Timestamp>>,
}

impl Windows {
    pub fn new(readings: Readings) -> Self {
        let stated = readings.into_windows();
        let periods: Vec<_> = stated.iter().map(|it| it.window.period.clone()).collect();
        Windows {
            stated,
            sessions: vec![Vec::new(); periods.len()],
            served_again_at: vec![None; periods.len()],
            periods,
        }
    }

    pub fn may_hold(&self, summary: &SessionSummary) -> bool {
        self.periods.iter().any(|period| period.may_hold(summary))
    }

    /// Takes each session once.
    pub fn add(&mut self, recording: &Recording, session: &Session, charges: &[Charge]) {
        let membership = Membership::new(&self.periods, recording, session);
        for charge in charges.iter().filter(|charge| !charge.is_empty()) {
            for at in membership.windows_of(charge) {
                let Stated { window, refusals } = &mut self.stated[at];
                window.usage.add(&charge.usage);
                window.cost.add(&charge.cost);
                match self.sessions[at].last_mut() {
                    Some((id, usd)) if *id == session.id => *usd += charge.cost.usd,
                    _ => self.sessions[at].push((session.id.clone(), charge.cost.usd)),
                }
                // A response that was under way when another request was refused is still logged, so go by the sending.
                if refusals.is_some_and(|(_, last)| charge.sent_at() > Some(last)) {
                    self.served_again_at[at] = earliest(self.served_again_at[at], charge.sent_at());
                }
            }
        }
    }

    /// Oldest first.
    pub fn finish(self) -> Vec<LimitWindow> {
        let Windows { stated, periods, sessions, served_again_at } = self;
        let finish =
            |Stated { mut window, refusals }, mut sessions: Vec<(String, f64)>, served_again_at: Option<Timestamp>| {
                sessions.sort_by(|(a, a_usd), (b, b_usd)| b_usd.total_cmp(a_usd).then_with(|| a.cmp(b)));
                window.session_ids = sessions.into_iter().map(|(id, _)| id).collect();
                window.requests = window.usage.requests;
                if let Some((first, last)) = refusals.filter(|_| window.is_reached) {
                    // A provider may reset a limit early, which shows as the next window beginning before this one ends.
                    let later = periods.iter().filter(|other| other.is_same_limit(&window.period));
                    let reset_early = later.map(LimitPeriod::started_at).filter(|&start| start > last);
                    let end = reset_early.chain(served_again_at).fold(window.period.resets_at, Timestamp::min);
                    window.locked_out_ms = Some(end.since(first));
                }
                window
            };
        stated
            .into_iter()
            .zip(sessions)
            .zip(served_again_at)
            .map(|((stated, sessions), served_again_at)| finish(stated, sessions, served_again_at))
            .collect()
    }
}
