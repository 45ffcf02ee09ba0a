//! Instants, kept as milliseconds and written as ISO 8601 in UTC.

use jiff::fmt::temporal::{DateTimePrinter, Pieces};
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;

const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
/// Two days before the end of the year 9999, so that it is a date in every time zone.
const LAST_MS: i64 = 253_402_127_999_999;

/// An instant between the years 1970 and 9999.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct Timestamp(i64);

impl Timestamp {
    /// From milliseconds since 1970, if in range.
    pub fn from_millis(millis: i64) -> Option<Self> {
        (0..=LAST_MS).contains(&millis).then_some(Self(millis))
    }

    /// Milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    /// Milliseconds from `earlier` to this, or 0 if the clock went backwards.
    pub(crate) fn since(self, earlier: Timestamp) -> u64 {
        (self.0 - earlier.0).max(0) as u64
    }

    /// Reads `2026-03-01T09:00:00.250+01:00`. The fraction is optional, and a missing offset means UTC.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        Self::from_millis(offset.to_timestamp(pieces.date().to_datetime(pieces.time()?)).ok()?.as_millisecond())
    }

    pub(crate) fn instant(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or_default()
    }
}

/// The earlier of two times that may be unknown.
pub(crate) fn earliest(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}

impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        PRINTER.print_timestamp(&self.instant(), jiff::fmt::StdFmtWrite(out)).map_err(|_| fmt::Error)
    }
}

/// As text in JSON, and as a number in a digest.
impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_i64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let time = if input.is_human_readable() {
            Self::parse(String::deserialize(input)?.as_bytes())
        } else {
            Self::from_millis(i64::deserialize(input)?)
        };
        time.ok_or_else(|| de::Error::custom("expected an ISO 8601 time"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_and_writes_utc() {
        for (text, expected) in [
            ("2026-03-01T09:00:01.250Z", Some("2026-03-01T09:00:01.250Z")),
            ("2024-02-29T23:59:59", Some("2024-02-29T23:59:59.000Z")),
            ("2026-03-01 09:00:00.123456+00:00", Some("2026-03-01T09:00:00.123Z")),
            ("2026-01-01T01:00:00.5+05:30", Some("2025-12-31T19:30:00.500Z")),
            ("2026-01-01T20:00:00-0800", Some("2026-01-02T04:00:00.000Z")),
            ("2026-02-30T00:00:00Z", None),
            ("2026-03-01T99:00:00Z", None),
            ("2026-03-01T09:61:00Z", None),
            ("2026-03-01T09:00:00Z and more", None),
            ("0001-01-01T00:00:00Z", None),
            ("yesterday", None),
        ] {
            assert_eq!(Timestamp::parse(text.as_bytes()).map(|time| time.to_string()).as_deref(), expected, "{text}");
        }
    }
}
