//! Events, YAML and folder names hold the time on the machine's own clock, and do not say in which zone.

use crate::model::Timestamp;
use serde::{Deserialize, Serialize};

/// Milliseconds since 1970, as if the clock showed UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LocalTime(pub i64);

impl LocalTime {
    pub const MAX: LocalTime = LocalTime(i64::MAX);

    pub fn parse(text: &[u8]) -> Option<Self> {
        Timestamp::parse(text).map(|time| LocalTime(time.millis()))
    }

    /// The time in `log_20260301_090000_123456` or `session_20260301_090000`, to the second.
    pub fn in_name(name: &str, prefix: &str) -> Option<Self> {
        let digits = name.strip_prefix(prefix)?.as_bytes();
        let &[y0, y1, y2, y3, m0, m1, d0, d1, b'_', h0, h1, n0, n1, s0, s1, ref rest @ ..] = digits else {
            return None;
        };
        let time = [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, b'T', h0, h1, b':', n0, n1, b':', s0, s1];
        Self::parse(&time).filter(|_| rest.iter().all(|byte| byte.is_ascii_digit() || *byte == b'_'))
    }

    pub fn plus(self, millis: i64) -> Self {
        LocalTime(self.0.saturating_add(millis))
    }

    /// For a clock that is `offset` milliseconds ahead of UTC.
    pub fn to_utc(self, offset: i64) -> Option<Timestamp> {
        Timestamp::from_millis(self.0 - offset)
    }
}
