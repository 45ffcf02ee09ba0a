//! From readings and refusals to the windows that they tell of.

use super::Stated;
use crate::model::{LimitPeriod, LimitWindow, LogFormat, Timestamp, earliest};
use crate::recording::{LimitReading, LocalReset, Recording};
use crate::scan::hash;
use jiff::tz::Offset;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The resets that one window's readings state differ by seconds.
pub const JITTER_MS: i64 = 120_000;

const FIVE_HOURS: u64 = 5 * 60;
const WEEK: u64 = 7 * 24 * 60;

/// How many minutes the clocks of a named time zone are ahead of UTC at an instant. `None` for an unknown zone.
pub type ZoneOffset<'a> = dyn FnMut(&str, Timestamp) -> Option<i64> + 'a;

/// Whose limit, and which.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Limit {
    format: LogFormat,
    owner: Option<String>,
    name: String,
    minutes: u64,
}

struct Reading {
    resets_at: Timestamp,
    timestamp: Option<Timestamp>,
    percent: Option<f64>,
    is_refusal: bool,
    is_of_model_family: bool,
    /// An index into `Readings::session_ids`.
    session: usize,
}

/// A refusal that does not say which limit it was for.
struct BareRefusal {
    format: LogFormat,
    owner: Option<String>,
    timestamp: Timestamp,
    session: usize,
}

/// Gathers what all sessions say of limits.
#[derive(Default)]
pub struct Readings {
    by_limit: BTreeMap<Limit, Vec<Reading>>,
    bare_refusals: Vec<BareRefusal>,
    session_ids: Vec<String>,
    /// The programs that log a reading with each response.
    read_by_request: FxHashSet<LogFormat>,
}

impl Readings {
    pub fn add(&mut self, recording: &Recording, zone_offset: &mut ZoneOffset) {
        let (format, session) = (recording.format, self.session_ids.len());
        self.session_ids.push(recording.id.clone());
        for logged in recording.agents.iter().flat_map(|agent| &agent.limits) {
            let &LimitReading { timestamp, percent, is_refusal, is_of_model_family, .. } = logged;
            if logged.request.is_some() {
                self.read_by_request.insert(format);
            }
            let owner = recording.owner.clone();
            let stated = || next_reset(logged.local_reset.as_ref()?, timestamp?, zone_offset);
            match (logged.resets_at.or_else(stated), timestamp) {
                (Some(resets_at), _) if logged.may_state_window() => {
                    let limit = Limit { format, owner, name: logged.limit.clone(), minutes: length(logged, resets_at) };
                    let reading = Reading { resets_at, timestamp, percent, is_refusal, is_of_model_family, session };
                    self.by_limit.entry(limit).or_default().push(reading);
                }
                (None, Some(timestamp)) if is_refusal => {
                    self.bare_refusals.push(BareRefusal { format, owner, timestamp, session });
                }
                _ => {}
            }
        }
    }

    /// By their beginning.
    pub(super) fn into_windows(mut self) -> Vec<Stated> {
        let mut windows = Vec::new();
        for (limit, mut readings) in std::mem::take(&mut self.by_limit) {
            readings.sort_by_key(|reading| reading.resets_at);
            let groups = readings.chunk_by(|a, b| b.resets_at.millis() - a.resets_at.millis() <= JITTER_MS);
            windows.extend(groups.map(|readings| self.window(&limit, readings)));
        }
        for BareRefusal { format, owner, timestamp, session } in &self.bare_refusals {
            // Of two that are full, the one that ends later is what keeps the user out.
            let full = windows.iter_mut().filter(|Stated { window, .. }| {
                let period = &window.period;
                period.format == *format
                    && period.owner == *owner
                    && period.spans(*timestamp)
                    && window.reached_at.is_some_and(|at| at.millis() <= timestamp.millis() + JITTER_MS)
            });
            if let Some(stated) = full.max_by_key(|stated| stated.window.period.resets_at) {
                stated.add_refusal(Some(*timestamp), &self.session_ids[*session]);
            }
        }
        windows.sort_by_key(|Stated { window, .. }| (window.started_at, window.period.resets_at));
        windows
    }

    /// `readings` are not empty, and in the order of their resets.
    fn window(&self, limit: &Limit, readings: &[Reading]) -> Stated {
        let period = LimitPeriod {
            format: limit.format,
            owner: limit.owner.clone(),
            limit: Some(limit.name.clone()).filter(|name| !name.is_empty()),
            minutes: limit.minutes,
            resets_at: readings[readings.len() - 1].resets_at,
            earliest_reset_at: readings[0].resets_at,
            is_of_model_family: readings.iter().any(|reading| reading.is_of_model_family),
            is_read_by_request: self.read_by_request.contains(&limit.format),
        };
        let full = || readings.iter().filter(|it| it.is_refusal || it.percent.is_some_and(|percent| percent >= 100.0));
        let first_logged = readings.iter().min_by_key(|reading| reading.timestamp).unwrap_or(&readings[0]);
        let window = LimitWindow {
            id: id_of(limit, first_logged.resets_at),
            started_at: period.started_at(),
            period,
            peak_percent: readings.iter().filter_map(|reading| reading.percent).reduce(f64::max),
            is_reached: full().next().is_some(),
            reached_at: full().fold(None, |first, reading| earliest(first, reading.timestamp)),
            ..LimitWindow::default()
        };
        let mut stated = Stated { window, refusals: None };
        for reading in readings.iter().filter(|reading| reading.is_refusal) {
            stated.add_refusal(reading.timestamp, &self.session_ids[reading.session]);
        }
        stated
    }
}

impl Stated {
    fn add_refusal(&mut self, time: Option<Timestamp>, session_id: &str) {
        if let Some(time) = time {
            self.refusals = Some(self.refusals.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        }
        let ids = &mut self.window.refused_session_ids;
        if let Err(at) = ids.binary_search_by(|id| id.as_str().cmp(session_id)) {
            ids.insert(at, session_id.to_owned());
        }
    }
}

fn id_of(limit: &Limit, first_reset: Timestamp) -> String {
    let name = serde_json::json!([limit.format, limit.owner, limit.name, limit.minutes]).to_string();
    format!("{:08x}", hash(name.as_bytes(), first_reset.millis() as u64) as u32)
}

/// A limit that is not named is taken to be the shortest that can end so late.
fn length(reading: &LimitReading, resets_at: Timestamp) -> u64 {
    let is_far = reading.timestamp.is_some_and(|time| resets_at.since(time) > FIVE_HOURS * 60_000);
    match reading.minutes {
        0 if is_far => WEEK,
        0 => FIVE_HOURS,
        minutes => minutes,
    }
}

/// The first moment after `now` at which the zone's clocks show that time, on that date if one is given.
fn next_reset(reset: &LocalReset, now: Timestamp, zone_offset: &mut ZoneOffset) -> Option<Timestamp> {
    let yesterday = Offset::UTC.to_datetime(now.instant()).date().yesterday().ok();
    let days = std::iter::successors(yesterday, |day| day.tomorrow().ok()).take(368);
    let mut offset_ms = |millis| Some(zone_offset(&reset.zone, Timestamp::from_millis(millis)?)? * 60_000);
    for day in days.filter(|day| reset.month_and_day.is_none_or(|date| date == (day.month() as u8, day.day() as u8))) {
        let midnight = Offset::UTC.to_timestamp(day.into()).ok()?;
        let on_the_clock = midnight.as_millisecond() + i64::from(reset.minute_of_day) * 60_000;
        // The offset may change between the first guess and the moment itself.
        let guess = on_the_clock - offset_ms(on_the_clock)?;
        let moment = on_the_clock - offset_ms(guess)?;
        if moment > now.millis() {
            return Timestamp::from_millis(moment);
        }
    }
    None
}
