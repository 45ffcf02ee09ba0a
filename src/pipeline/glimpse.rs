//! What the two ends of a log tell of it, so that a question about a few sessions need not read the others.
#![allow(missing_docs, reason = "only the bindings see it")]

use crate::format::{Dating, DatingKeys};
use crate::formats::FORMATS;
use crate::model::Timestamp;
use memchr::memmem;

/// How much of an end to look at, until it holds a whole record.
const LOOKS: [u64; 5] = [4 << 10, 16 << 10, 32 << 10, 256 << 10, 2 << 20];
const TIME_KEY: &[u8] = br#""timestamp":""#;

/// A copy is written within this long, and a log over a longer time.
const COPYING_MS: f64 = 5000.0;

/// A file, as its host has opened it.
pub trait Glimpsed {
    fn size(&self) -> u64;

    /// When it was created and when last written, in milliseconds since 1970. 0 if unknown.
    fn times(&self) -> (f64, f64);

    fn read(&mut self, offset: u64, length: u64) -> Option<Vec<u8>>;
}

/// As much of each end of a file as a host has read, for one that cannot be asked for more.
pub struct Ends<'a> {
    pub head: &'a [u8],
    pub tail: &'a [u8],
    pub size: u64,
    pub times: (f64, f64),
}

impl Glimpsed for Ends<'_> {
    fn size(&self) -> u64 {
        self.size
    }

    fn times(&self) -> (f64, f64) {
        self.times
    }

    fn read(&mut self, offset: u64, length: u64) -> Option<Vec<u8>> {
        let length = usize::try_from(length).ok()?;
        let end =
            if offset == 0 { self.head.get(..length) } else { self.tail.get(self.tail.len().checked_sub(length)?..) };
        end.map(<[u8]>::to_vec)
    }
}

pub enum Glimpse {
    /// It has to be read to tell anything.
    Unknown,
    /// It adds no time to its session, as a sidecar does not.
    Undated,
    Dated {
        /// In milliseconds since 1970.
        first: f64,
        last: f64,
        project: Option<String>,
        session: Option<String>,
    },
}

/// `format` is the one that wanted the file. It is opened only if that format can tell something from its ends.
pub fn glimpse<F: Glimpsed>(path: &str, format: usize, open: impl FnOnce() -> Option<F>) -> Glimpse {
    match FORMATS.get(format).map(|format| format.dating(path)) {
        Some(Dating::ByRecords(keys)) => open().and_then(|mut file| dated(&mut file, keys)).unwrap_or(Glimpse::Unknown),
        Some(Dating::Undated) => Glimpse::Undated,
        Some(Dating::Unknown) | None => Glimpse::Unknown,
    }
}

fn dated(file: &mut impl Glimpsed, keys: &DatingKeys) -> Option<Glimpse> {
    let size = file.size();
    let head = look(file, false, keys)?;
    let tail = if head.is_whole { None } else { Some(look(file, true, keys)?) };
    let (first, last) = (head.first, tail.as_ref().unwrap_or(&head).last);
    // Its records are out of order, as in logs that were joined by hand.
    if tail.is_some_and(|tail| tail.last < head.last) || size == 0 {
        return None;
    }
    // A file's own time says nothing if it was copied here. If it was written here, nothing in it is later.
    let (created, modified) = file.times();
    let written_until = if created > 0.0 && modified > created + COPYING_MS { modified } else { 0.0 };
    Some(Glimpse::Dated {
        first: first.millis() as f64,
        last: written_until.max(last.millis() as f64),
        project: text_after(&head.bytes, keys.project),
        session: keys.session.and_then(|key| text_after(&head.bytes, key)),
    })
}

struct End {
    bytes: Vec<u8>,
    is_whole: bool,
    first: Timestamp,
    last: Timestamp,
}

/// The least of an end that has a dated record. Notes that a program adds around its records can have any time.
fn look(file: &mut impl Glimpsed, is_tail: bool, keys: &DatingKeys) -> Option<End> {
    let size = file.size();
    let (record, time) = (memmem::Finder::new(keys.record), memmem::Finder::new(TIME_KEY));
    for length in LOOKS.map(|length| length.min(size)) {
        let bytes = file.read(if is_tail { size - length } else { 0 }, length)?;
        let is_whole = length == size;
        let mut lines = lines_of(&bytes).into_iter();
        if is_tail && !is_whole {
            lines.next();
        } else if !is_whole && !keys.is_dated_first {
            lines.next_back();
        }
        let records = lines.filter(|line| record.find(line).is_some());
        let times =
            records.flat_map(|line| time.find_iter(line).filter_map(|at| time_at(&line[at + TIME_KEY.len()..])));
        let times: Vec<_> = times.collect();
        if let Some((&first, &last)) = times.iter().min().zip(times.iter().max()) {
            return Some(End { bytes, is_whole, first, last });
        }
        if is_whole {
            break;
        }
    }
    None
}

/// As `split` gives them, which looks at one byte at a time.
fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    let ends = memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]);
    ends.scan(0, |start, end| Some(&bytes[std::mem::replace(start, end + 1)..end])).collect()
}

fn time_at(bytes: &[u8]) -> Option<Timestamp> {
    Timestamp::parse(&bytes[..memchr::memchr(b'"', bytes)?])
}

/// The string that follows the first `key`, which ends in its colon.
fn text_after(bytes: &[u8], key: &str) -> Option<String> {
    let value = &bytes[memmem::find(bytes, key.as_bytes())? + key.len()..];
    serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
}
