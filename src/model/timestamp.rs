//! Instants, kept as milliseconds and written as ISO 8601 in UTC.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use time::{Date, Month};

const DAY_MS: i64 = 86_400_000;
const EPOCH_JULIAN_DAY: i64 = 2_440_588;
const LAST_MS: i64 = 253_402_300_799_999;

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
        let ([y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, _, h0, h1, b':', n0, n1, b':', s0, s1], mut rest) =
            text.split_first_chunk().map(|(head, rest)| (*head, rest))?
        else {
            return None;
        };
        let month = Month::try_from(two_digits(m0, m1)? as u8).ok()?;
        let year = two_digits(y0, y1)? * 100 + two_digits(y2, y3)?;
        let date = Date::from_calendar_date(year as i32, month, two_digits(d0, d1)? as u8).ok()?;
        let seconds = two_digits(h0, h1)? * 3600 + two_digits(n0, n1)? * 60 + two_digits(s0, s1)?;
        let mut millis = (i64::from(date.to_julian_day()) - EPOCH_JULIAN_DAY) * DAY_MS + seconds * 1000;
        if let [b'.', fraction @ ..] = rest {
            let digits = fraction.iter().take_while(|byte| byte.is_ascii_digit()).count();
            millis +=
                fraction[..digits].iter().zip([100, 10, 1]).map(|(d, unit)| i64::from(d - b'0') * unit).sum::<i64>();
            rest = &fraction[digits..];
        }
        let offset_minutes = match *rest {
            [] | [b'Z' | b'z'] => 0,
            [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] | [sign @ (b'+' | b'-'), h0, h1, m0, m1] => {
                (two_digits(h0, h1)? * 60 + two_digits(m0, m1)?) * if sign == b'-' { -1 } else { 1 }
            }
            _ => return None,
        };
        Self::from_millis(millis - offset_minutes * 60_000)
    }

    /// Written by hand because a large report holds hundreds of thousands, and `write!` dominated its profile.
    fn iso(self) -> [u8; 24] {
        let date = Date::from_julian_day((self.0 / DAY_MS + EPOCH_JULIAN_DAY) as i32).unwrap_or(Date::MAX);
        let (year, month, day) = date.to_calendar_date();
        let millis = (self.0 % DAY_MS) as u32;
        let pair = |value: u32| [b'0' + (value / 10) as u8, b'0' + (value % 10) as u8];
        let ([y0, y1], [y2, y3]) = (pair(year as u32 / 100), pair(year as u32 % 100));
        let ([m0, m1], [d0, d1]) = (pair(month as u32), pair(day.into()));
        let ([h0, h1], [n0, n1]) = (pair(millis / 3_600_000), pair(millis / 60_000 % 60));
        let ([s0, s1], [_, f0], [f1, f2]) = (pair(millis / 1000 % 60), pair(millis / 100 % 10), pair(millis % 100));
        [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, b'T', h0, h1, b':', n0, n1, b':', s0, s1, b'.', f0, f1, f2, b'Z']
    }
}

fn two_digits(tens: u8, ones: u8) -> Option<i64> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| i64::from((tens - b'0') * 10 + (ones - b'0')))
}

/// The earlier of two times that may be unknown.
pub(crate) fn earliest(a: Option<Timestamp>, b: Option<Timestamp>) -> Option<Timestamp> {
    a.into_iter().chain(b).min()
}

impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(str::from_utf8(&self.iso()).unwrap_or_default())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(crate::scan::ascii(&self.iso()).unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let time = Self::parse(String::deserialize(input)?.as_bytes());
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
            ("0001-01-01T00:00:00Z", None),
            ("yesterday", None),
        ] {
            assert_eq!(Timestamp::parse(text.as_bytes()).map(|time| time.to_string()).as_deref(), expected, "{text}");
        }
    }
}
