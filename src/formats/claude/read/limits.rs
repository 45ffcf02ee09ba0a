//! What Claude Code says of usage limits: refusals in a transcript, and readings in a headless stream.

use crate::model::Timestamp;
use crate::recording::{LimitReading, LocalReset};
use crate::scan::{Cursor, Json, Node};

const FIVE_HOURS: u64 = 5 * 60;
const WEEK: u64 = 7 * 24 * 60;
const FAMILIES: [&str; 2] = ["opus", "sonnet"];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The refusal that an error record with this text is, if it is one. An overloaded service and a budget in dollars
/// are no usage limits.
pub fn refusal(record: &[u8], text: &str) -> Option<LimitReading> {
    let quota = Cursor::new(record).member(b"quotaLimits", Json::raw);
    match Node::from_json(&String::from_utf8_lossy(quota)).filter(|quota| !quota.text("rateLimitType").is_empty()) {
        Some(quota) if quota.text("status") == "rejected" => rejection(&quota),
        _ => in_sentence(text),
    }
}

/// What a stream's `rate_limit_event` says.
pub fn in_event(event: &Node) -> Vec<LimitReading> {
    let Some(info) = event.at("rate_limit_info") else { return Vec::new() };
    let reading = |kind: &str, window: &Node| {
        // Rounded, so that 0.57 is not a hair under 57%.
        let percent = (window.number("utilization")? * 1e4).round() / 100.0;
        Some(LimitReading { percent: Some(percent), resets_at: Some(reset_of(window)?), ..of_type(kind)? })
    };
    let windows = info.each("unifiedWindows").filter_map(|(kind, window)| reading(&kind, &window));
    let refusal = Some(info).filter(|info| info.text("status") == "rejected").and_then(rejection);
    windows.chain(reading(info.text("rateLimitType"), info)).chain(refusal).collect()
}

fn rejection(info: &Node) -> Option<LimitReading> {
    Some(LimitReading { is_refusal: true, resets_at: reset_of(info), ..of_type(info.text("rateLimitType"))? })
}

fn reset_of(window: &Node) -> Option<Timestamp> {
    from_seconds(window.number("resetsAt")?)
}

fn from_seconds(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_millis((seconds * 1000.0) as i64)
}

fn of_type(kind: &str) -> Option<LimitReading> {
    let (minutes, suffix) = match kind.strip_prefix("five_hour") {
        Some(suffix) => (FIVE_HOURS, suffix),
        None => (WEEK, kind.strip_prefix("seven_day")?),
    };
    Some(named(suffix.trim_start_matches('_'), minutes))
}

fn named(limit: &str, minutes: u64) -> LimitReading {
    let is_of_model_family = FAMILIES.contains(&limit);
    LimitReading { limit: limit.to_owned(), minutes, is_of_model_family, ..LimitReading::default() }
}

/// `Claude AI usage limit reached|1751986800`, or `You've hit your weekly limit · resets Aug 3, 7am (Europe/Oslo)`.
fn in_sentence(text: &str) -> Option<LimitReading> {
    let lowercase = text.to_ascii_lowercase();
    let (name, rest) = lowercase.split_once("limit").filter(|_| super::failures::is_usage_limit(text))?;
    if ["spend", "monthly", "extra usage"].iter().any(|word| name.contains(word)) {
        return None;
    }
    let mut reading = match FAMILIES.iter().find(|family| name.contains(*family)) {
        Some(family) => named(family, WEEK),
        None if name.contains("weekly") => named("", WEEK),
        None if name.contains("session") || name.contains("5-hour") => named("", FIVE_HOURS),
        None => named("", 0),
    };
    reading.is_refusal = true;
    reading.resets_at = rest.split_once('|').and_then(|(_, seconds)| from_seconds(seconds.trim().parse().ok()?));
    reading.local_reset = local_reset(text);
    Some(reading)
}

/// Reads what follows `resets`: `3pm (UTC)`, `2:30pm (UTC)` or `Aug 3, 7am (UTC)`. Without a zone it tells nothing.
fn local_reset(text: &str) -> Option<LocalReset> {
    let (when, rest) = text.split_once("reset")?.1.split_once('(')?;
    let when = when.to_ascii_lowercase().replace(" am", "am").replace(" pm", "pm");
    let words: Vec<_> = when.split([' ', ',']).filter(|word| !word.is_empty()).collect();

    let clock = words.last()?;
    let (digits, half) = clock.strip_suffix("am").map(|it| (it, 0)).or(clock.strip_suffix("pm").map(|it| (it, 12)))?;
    let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
    let hour = hour.parse::<u16>().ok().filter(|hour| (1..=12).contains(hour))?;
    let minute = minute.parse::<u16>().ok().filter(|minute| *minute < 60)?;

    let month_and_day = words.windows(2).find_map(|pair| {
        let month = MONTHS.iter().position(|month| pair[0].starts_with(month))?;
        Some((month as u8 + 1, pair[1].parse().ok()?))
    });
    let zone = rest.split_once(')')?.0.to_owned();
    Some(LocalReset { zone, month_and_day, minute_of_day: (hour % 12 + half) * 60 + minute })
}
