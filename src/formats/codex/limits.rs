//! How full the account's usage limits are, which Codex logs with each response.

use crate::model::Timestamp;
use crate::recording::LimitReading;
use crate::scan::{Json, Text};
use serde::{Deserialize, Serialize};

/// The id of the limit that all models share.
const GENERAL: &str = "codex";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits<'a> {
    id: &'a str,
    /// Either may be the week.
    windows: [Option<Window>; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Window {
    percent: f64,
    minutes: u64,
    reset: Reset,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Reset {
    At(Timestamp),
    InSeconds(u64),
}

impl<'a> Limits<'a> {
    pub fn read(json: &mut impl Json<'a>) -> Self {
        let mut limits = Limits::default();
        json.object(|json, key| match key {
            b"limit_id" => limits.id = str::from_utf8(json.text().raw()).unwrap_or_default(),
            b"primary" => limits.windows[0] = Window::read(json),
            b"secondary" => limits.windows[1] = Window::read(json),
            _ => json.skip(),
        });
        limits
    }
}

impl Window {
    fn read<'a>(json: &mut impl Json<'a>) -> Option<Self> {
        let [percent, minutes, at, after] =
            json.words(["used_percent", "window_minutes", "resets_at", "resets_in_seconds"]);
        // Versions of autumn 2025 round down.
        let minutes = match minutes.count()? {
            299 => 300,
            10_079 => 10_080,
            minutes => minutes,
        };
        let reset = if at.is_empty() { Reset::InSeconds(after.count()?) } else { Reset::At(moment(at)?) };
        Some(Window { percent: percent.number()?, minutes, reset })
    }
}

fn moment(text: Text) -> Option<Timestamp> {
    match text.count() {
        Some(seconds) => after_seconds(Timestamp::default(), seconds),
        None => Timestamp::parse(text.raw()),
    }
}

fn after_seconds(start: Timestamp, seconds: u64) -> Option<Timestamp> {
    Timestamp::from_millis(start.millis().checked_add(i64::try_from(seconds).ok()?.checked_mul(1000)?)?)
}

/// Follows the limits of one thread.
#[derive(Default)]
pub struct Gauge<'a> {
    last: Limits<'a>,
    /// When `last` was first logged. Codex repeats a reading as it was, and a relative reset still counts from then.
    read_at: Option<Timestamp>,
}

impl<'a> Gauge<'a> {
    /// A reading for each window that has yet to be reset.
    pub fn read(
        &mut self,
        limits: Limits<'a>,
        timestamp: Option<Timestamp>,
    ) -> impl Iterator<Item = LimitReading> + use<'a> {
        if limits != self.last {
            (self.last, self.read_at) = (limits, timestamp);
        }
        let read_at = self.read_at;
        limits.windows.into_iter().flatten().filter_map(move |window| {
            let resets_at = match window.reset {
                Reset::At(moment) => moment,
                Reset::InSeconds(seconds) => after_seconds(read_at?, seconds)?,
            };
            (timestamp <= Some(resets_at)).then(|| LimitReading {
                timestamp,
                limit: if limits.id == GENERAL { "" } else { limits.id }.to_owned(),
                minutes: window.minutes,
                resets_at: Some(resets_at),
                percent: Some(window.percent),
                ..LimitReading::default()
            })
        })
    }
}
