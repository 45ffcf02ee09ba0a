//! Where a record is in its file, and where reading can go on.

use super::hash;
use serde::{Deserialize, Serialize};

const WITNESS_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding and the length of its byte order mark. Without a mark, the NUL half of `{` gives UTF-16 away.
    pub fn detect(start: &[u8]) -> (Encoding, usize) {
        match start {
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            [0xff, 0xfe, ..] => (Self::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Self::Utf16Be, 2),
            [b'{', 0, 1..=255, 0, ..] => (Self::Utf16Le, 0),
            [0, b'{', 0, ..] => (Self::Utf16Be, 0),
            _ => (Self::Utf8, 0),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        let unit = match self {
            Self::Utf8 => return String::from_utf8_lossy(bytes).into_owned(),
            Self::Utf16Le => u16::from_le_bytes,
            Self::Utf16Be => u16::from_be_bytes,
        };
        char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).map(|c| c.unwrap_or('\u{fffd}')).collect()
    }

    /// The length of the first line with its newline. `bytes` must start on a whole code unit.
    pub fn line_length(self, bytes: &[u8]) -> Option<usize> {
        let newline = match self {
            Self::Utf8 => return memchr::memchr(b'\n', bytes).map(|at| at + 1),
            Self::Utf16Le => [b'\n', 0],
            Self::Utf16Be => [0, b'\n'],
        };
        bytes.as_chunks().0.iter().position(|unit| *unit == newline).map(|at| 2 * at + 2)
    }
}

/// The line or lines of a record, in the file's own bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// From 1.
    pub line: u64,
    pub offset: u64,
    pub length: u64,
    pub encoding: Encoding,
}

/// The start of the first line that is not yet read for good.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// How many lines lie before it.
    pub lines: u64,
    /// `None` until enough bytes have come to tell.
    pub encoding: Option<Encoding>,
    /// From the first line and from the latest one. If either has changed, the file was rewritten.
    pub witnesses: [Witness; 2],
}

impl Position {
    /// To read one place again.
    pub fn at(place: Place) -> Self {
        let lines = place.line.saturating_sub(1);
        Position { offset: place.offset, lines, encoding: Some(place.encoding), ..Position::default() }
    }

    /// Remembers the line that was just passed.
    pub(super) fn witness(&mut self, line: &[u8]) {
        let end = &line[line.len().saturating_sub(WITNESS_BYTES)..];
        self.witnesses[1] = Witness::of(end, self.offset - end.len() as u64);
        if self.witnesses[0].length == 0 {
            self.witnesses[0] = self.witnesses[1];
        }
    }
}

/// A few bytes of a file, remembered by their hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    pub offset: u64,
    pub length: u32,
    /// Half a hash, so that it passes through JavaScript as a number.
    hash: u32,
}

impl Witness {
    fn of(bytes: &[u8], offset: u64) -> Self {
        Witness { offset, length: bytes.len() as u32, hash: hash(bytes, 0) as u32 }
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        self.length == 0 || *self == Self::of(bytes, self.offset)
    }
}
