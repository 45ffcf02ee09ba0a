//! Where a record is in its file, and where reading can go on.

use super::hash;
use serde::{Deserialize, Serialize};

const SAMPLE_BYTES: usize = 1024;

/// The line or lines of a record. Offsets count the bytes of the file's text, as UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Place {
    /// From 1.
    pub line: u64,
    pub offset: u64,
    pub length: u64,
}

/// The start of the first line that is not yet read for good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Position {
    pub offset: u64,
    /// How many lines lie before it.
    pub lines: u64,
    /// From the first line and from the latest one. If either has changed, the file was rewritten.
    pub samples: [LineSample; 2],
}

impl Position {
    /// To read one place again.
    pub fn at(place: Place) -> Self {
        Position { offset: place.offset, lines: place.line.saturating_sub(1), ..Position::default() }
    }

    /// Remembers the line that was just passed.
    pub(super) fn sample(&mut self, line: &[u8]) {
        let end = &line[line.len().saturating_sub(SAMPLE_BYTES)..];
        self.samples[1] = LineSample::of(end, self.offset - end.len() as u64);
        if self.samples[0].length == 0 {
            self.samples[0] = self.samples[1];
        }
    }
}

/// A few bytes of a file, remembered by their hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LineSample {
    pub offset: u64,
    pub length: u32,
    /// Half a hash, so that it passes through JavaScript as a number.
    hash: u32,
}

impl LineSample {
    fn of(bytes: &[u8], offset: u64) -> Self {
        LineSample { offset, length: bytes.len() as u32, hash: hash(bytes, 0) as u32 }
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        self.length == 0 || *self == Self::of(bytes, self.offset)
    }
}
