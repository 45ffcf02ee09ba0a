//! The work on one file, which any thread can do.

use crate::formats::LogFile;
use crate::pipeline::reader::{Digest, Reader, Resume};
use crate::scan::Damage;
use crate::transcript::{BodyReader, RowPlace, RowReader, Search, TranscriptFile};
use serde::Deserialize;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

const WHOLE_FILE: Range<u64> = 0..u64::MAX;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Work {
    /// Gives a digest, for a linking.
    Digest { path: String, format: usize, resume: Option<Resume> },
    /// Takes no bytes, and gives a digest that says that the file is an archive.
    Archive { path: String, format: usize },
    /// Gives the JSON of a `Listing`.
    Rows { file: TranscriptFile },
    /// Gives the JSON of a `RowBody`, or null if the row is no longer there.
    Body { file: TranscriptFile, place: RowPlace },
    /// Gives the JSON of a list of `SearchHit`.
    Search { file: TranscriptFile, text: String, has_prefilter: bool },
}

/// Takes the bytes of one file that lie in its `range`.
pub struct Task {
    reader: AnyReader,
    /// It starts at the next byte that is needed, and may end beyond the file.
    pub range: Range<u64>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each thread")]
enum AnyReader {
    Digest(Reader),
    Rows(RowReader),
    Body(BodyReader),
    Search(Search),
}

impl Work {
    /// Reading goes on where it stopped only if the file has just been appended to.
    pub fn check_resume(&mut self, file: &mut (impl Read + Seek)) {
        let Work::Digest { resume, .. } = self else { return };
        let mut is_unchanged = |sample: &crate::scan::LineSample| {
            let mut bytes = vec![0; sample.length as usize];
            file.seek(SeekFrom::Start(sample.offset)).is_ok()
                && file.read_exact(&mut bytes).is_ok()
                && sample.matches(&bytes)
        };
        resume.take_if(|resume| !resume.position.samples.iter().all(&mut is_unchanged));
    }
}

impl Task {
    pub fn new(work: Work) -> Task {
        let log = |path, format| LogFile { path, format, group: String::new() };
        let (reader, range) = match work {
            Work::Digest { path, format, resume: None } => {
                (AnyReader::Digest(Reader::new(&log(path, format))), WHOLE_FILE)
            }
            Work::Digest { path, format, resume: Some(resume) } => {
                (AnyReader::Digest(Reader::resume(&log(path, format), resume)), resume.offset()..u64::MAX)
            }
            Work::Archive { path, format } => {
                let mut reader = Reader::new(&log(path, format));
                reader.pass_over(Damage::Archive);
                (AnyReader::Digest(reader), 0..0)
            }
            Work::Rows { file } => (AnyReader::Rows(RowReader::new(&file)), WHOLE_FILE),
            Work::Body { file, place } => {
                let reader = BodyReader::new(&file, &place);
                let range = reader.range();
                (AnyReader::Body(reader), range)
            }
            Work::Search { file, text, has_prefilter } => {
                let start = if has_prefilter { Search::with_prefilter } else { Search::new };
                (AnyReader::Search(start(&file, &text)), WHOLE_FILE)
            }
        };
        Task { reader, range }
    }

    pub fn from_json(work: &str) -> Result<Task, String> {
        serde_json::from_str(work).map(Task::new).map_err(|error| error.to_string())
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        self.range.start += chunk.len() as u64;
        match &mut self.reader {
            AnyReader::Digest(reader) => reader.feed(chunk),
            AnyReader::Rows(reader) => reader.feed(chunk),
            AnyReader::Body(reader) => reader.feed(chunk),
            AnyReader::Search(search) => search.feed(chunk),
        }
    }

    /// Feeds what it needs of a file's first `size` bytes, through `buffer`, for as long as `goes_on` after each chunk.
    pub fn feed_from(
        &mut self,
        file: &mut (impl Read + Seek),
        size: u64,
        buffer: &mut [u8],
        goes_on: impl Fn(usize) -> bool,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.range.start))?;
        while self.range.start < self.range.end.min(size) {
            let wanted = (self.range.end.min(size) - self.range.start).min(buffer.len() as u64);
            let count = file.read(&mut buffer[..wanted as usize])?;
            if count == 0 {
                return Err(io::Error::other("it shrank while it was being read"));
            }
            self.feed(&buffer[..count]);
            if !goes_on(count) {
                return Err(io::Error::other("closed"));
            }
        }
        Ok(())
    }

    /// With a reason, a digest notes that the rest of the file could not be read.
    pub fn finish(self, failure: Option<&str>) -> Vec<u8> {
        let json = match (self.reader, failure) {
            (AnyReader::Digest(reader), None) => return reader.finish().encode(),
            (AnyReader::Digest(reader), Some(reason)) => return reader.fail(reason).encode(),
            (AnyReader::Rows(reader), _) => serde_json::to_vec(&reader.finish()),
            (AnyReader::Body(reader), _) => serde_json::to_vec(&reader.finish()),
            (AnyReader::Search(search), _) => serde_json::to_vec(&search.finish()),
        };
        json.expect("rows are plain data, written to memory")
    }

    /// For a linking on the same thread. `None` for any other work.
    pub fn into_digest(self) -> Option<Digest> {
        if let AnyReader::Digest(reader) = self.reader { Some(reader.finish()) } else { None }
    }
}
