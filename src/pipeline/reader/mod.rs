//! One file in, one digest out. This is the part that runs in parallel.

mod digest;
#[cfg(any(test, feature = "fuzzing"))]
pub mod equivalence;

pub(crate) use digest::{BUILD, Head};
pub use digest::{Digest, DigestError};

use crate::format::{Digester, LineDigester, Recognition, START_BYTES};
use crate::formats::{FORMATS, LogFile, is_crashed_run, recognise};
use crate::scan::{Damage, Lines, Position, document_text, hash};
use serde::{Deserialize, Serialize};

/// Streams one file into a [`Digest`]. Any bytes give a digest, cut into chunks anywhere.
pub struct Reader {
    head: Head,
    state: State,
}

enum State {
    /// Gathering the first bytes, by which the formats recognise their files.
    Starting(Vec<u8>),
    Lines {
        lines: Box<Lines>,
        digester: Box<dyn LineDigester>,
        /// Nothing that is appended can make the file another format's.
        is_certain: bool,
    },
    Document {
        /// `None` once they have passed the limit.
        bytes: Option<Vec<u8>>,
        max_bytes: usize,
        digest: fn(&str, &str) -> Result<Vec<u8>, String>,
    },
    PassedOver,
}

/// Where to go on reading a file that has grown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Resume {
    pub(crate) position: Position,
    /// The one that recognised the file, which need not be the one that wanted it.
    pub(crate) format: usize,
}

impl Resume {
    /// The first byte to feed.
    pub fn offset(&self) -> u64 {
        self.position.offset
    }
}

impl Reader {
    /// To read a file from its start.
    pub fn new(file: &LogFile) -> Self {
        let head = Head::of(file);
        Reader { head, state: State::Starting(Vec::new()) }
    }

    /// To read what a file has gained. Feed it from [`Resume::offset`] on.
    pub fn resume(file: &LogFile, resume: Resume) -> Self {
        let head = Head { format: resume.format, is_continued: true, ..Head::of(file) };
        let digester = FORMATS[head.format].digester_of(&head.path, "");
        Reader { head, state: State::new(digester, resume.position, true) }
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, chunk: &[u8]) {
        match &mut self.state {
            // In one piece, so that its first lines need not be gathered.
            State::Starting(start) if start.is_empty() && chunk.len() >= START_BYTES => {
                self.recognise(&chunk[..START_BYTES]);
                self.feed(chunk);
            }
            State::Starting(start) => {
                let (wanted, rest) = chunk.split_at(chunk.len().min(START_BYTES - start.len()));
                start.extend_from_slice(wanted);
                if start.len() == START_BYTES {
                    self.begin();
                    self.feed(rest);
                }
            }
            State::Lines { lines, digester, .. } => lines.feed(chunk, &mut **digester),
            State::Document { bytes, max_bytes, .. } => match bytes {
                Some(bytes) if bytes.len() + chunk.len() <= *max_bytes => bytes.extend_from_slice(chunk),
                _ => *bytes = None,
            },
            State::PassedOver => {}
        }
    }

    fn begin(&mut self) {
        let State::Starting(start) = &mut self.state else { return };
        let start = std::mem::take(start);
        self.recognise(&start);
        self.feed(&start);
    }

    /// Leaves the state of starting.
    fn recognise(&mut self, start: &[u8]) {
        let (path, text) = (&self.head.path, document_text(start));
        match recognise(path, &text, self.head.format) {
            Some((index, recognition)) => {
                let is_certain = start.len() == START_BYTES || recognition == Recognition::ByContent;
                self.state = State::new(FORMATS[index].digester_of(path, &text), Position::default(), is_certain);
                self.head.format = index;
                self.head.fingerprint = fingerprint(text.trim().lines().next().unwrap_or_default());
            }
            None if text.trim().is_empty() || FORMATS[self.head.format].only_guesses(path) => {
                self.state = State::PassedOver
            }
            None => self.pass_over(Damage::NotALog),
        }
    }

    /// Leaves the file unread, with a note that says why.
    pub(crate) fn pass_over(&mut self, reason: Damage) {
        self.head.settled.note_file(reason);
        self.state = State::PassedOver;
    }

    /// After the last chunk.
    pub fn finish(mut self) -> Digest {
        if let State::Starting(all) = &self.state
            && is_crashed_run(&self.head.path, &document_text(all), self.head.format)
        {
            self.pass_over(Damage::CrashedRun);
        }
        self.begin();
        let mut head = self.head;
        let facts = match self.state {
            State::Lines { mut lines, mut digester, is_certain } => {
                let (position, settled) = lines.settle();
                let mut facts = digester.take_facts();
                (head.resume, head.settled, head.settled_bytes) =
                    (position.filter(|_| is_certain), settled, facts.len());
                head.unsettled = lines.finish(&mut *digester);
                facts.extend(digester.take_facts());
                Ok(facts)
            }
            State::Document { bytes: Some(bytes), digest, .. } => {
                let text = document_text(&bytes);
                head.fingerprint = fingerprint(text.trim());
                digest(&head.path, &text)
            }
            State::Document { max_bytes, .. } => Err(format!("It is larger than {} MiB.", max_bytes >> 20)),
            State::Starting(_) | State::PassedOver => Ok(Vec::new()),
        };
        let facts = facts.unwrap_or_else(|reason| {
            head.failure = Some(("bad-file".to_owned(), format!("The file was not read. {reason}")));
            Vec::new()
        });
        Digest { head, facts }
    }

    /// When the file cannot be read any further. What was fed so far is kept.
    pub fn fail(mut self, reason: &str) -> Digest {
        // What little was fed is not all that it holds, and so is no sign of a crashed run.
        self.begin();
        let mut digest = self.finish();
        digest.head.failure = Some(("unreadable-file".to_owned(), format!("The file could not be read: {reason}")));
        digest
    }
}

/// 0 for nothing.
fn fingerprint(text: &str) -> u32 {
    if text.is_empty() { 0 } else { (hash(text.as_bytes(), 0) as u32).max(1) }
}

impl State {
    fn new(digester: Digester, position: Position, is_certain: bool) -> Self {
        match digester {
            Digester::Lines(digester) => State::Lines { lines: Box::new(Lines::new(position)), digester, is_certain },
            Digester::Document { max_bytes, digest } => State::Document { bytes: Some(Vec::new()), max_bytes, digest },
        }
    }
}
