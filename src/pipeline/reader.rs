//! One file in, one digest out. This is the part that runs in parallel.

use crate::format::{Digester, LineDigester};
use crate::formats::{FORMATS, LogFile};
use crate::scan::{Lines, Position, Tally};
use serde::{Deserialize, Serialize};

/// Enough of a file for a format to recognise it by.
const START_BYTES: usize = 64;

/// Streams one file into a [`Digest`]. Any bytes give a digest, cut into chunks anywhere.
pub struct Reader {
    file: LogFile,
    is_continued: bool,
    state: State,
}

enum State {
    /// Gathering the first bytes.
    Starting(Vec<u8>),
    Lines(Box<Lines>, Box<dyn LineDigester>),
    /// `None` once the document has passed its limit.
    Document(Option<Vec<u8>>, usize, fn(&str, &str) -> Result<Vec<u8>, String>),
}

/// Where to go on reading a file that has grown.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Resume {
    pub(crate) position: Position,
    /// The one that read the file so far, which may have claimed it from the one that wanted it.
    pub(crate) format: usize,
}

impl Resume {
    /// The first byte to feed.
    pub fn offset(&self) -> u64 {
        self.position.offset
    }
}

/// The facts of one file, or of what was appended to it, for a [`crate::Library`].
#[derive(Clone, Debug)]
pub struct Digest {
    pub(crate) head: Head,
    pub(crate) facts: Vec<u8>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Head {
    pub path: String,
    pub format: usize,
    pub is_continued: bool,
    /// `None` for a file that can only be read whole.
    pub resume: Option<Position>,
    /// How much of the facts comes from whole lines. The rest is from an unfinished last line, and is read again.
    pub settled_bytes: usize,
    pub settled: Tally,
    pub unsettled: Tally,
    /// Why the file, or the rest of it, was not read: a diagnostic's kind and its message.
    pub failure: Option<(String, String)>,
}

impl Reader {
    /// To read a file from its start.
    pub fn new(file: &LogFile) -> Self {
        Reader { file: file.clone(), is_continued: false, state: State::Starting(Vec::new()) }
    }

    /// To read what a file has gained. Feed it from [`Resume::offset`] on.
    pub fn resume(file: &LogFile, resume: Resume) -> Self {
        let file = LogFile { format: resume.format, ..file.clone() };
        Reader { state: State::begin(&file, resume.position), file, is_continued: true }
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, chunk: &[u8]) {
        match &mut self.state {
            State::Starting(start) => {
                let (wanted, rest) = chunk.split_at(chunk.len().min(START_BYTES - start.len()));
                start.extend_from_slice(wanted);
                if start.len() == START_BYTES {
                    self.begin();
                    self.feed(rest);
                }
            }
            State::Lines(lines, digester) => lines.feed(chunk, &mut **digester),
            State::Document(bytes, max_bytes, _) => match bytes {
                Some(bytes) if bytes.len() + chunk.len() <= *max_bytes => bytes.extend_from_slice(chunk),
                _ => *bytes = None,
            },
        }
    }

    fn begin(&mut self) {
        let State::Starting(start) = &mut self.state else { return };
        let start = std::mem::take(start);
        let claimant = FORMATS.iter().position(|format| format.claims(&self.file.path, &start));
        self.file.format = claimant.unwrap_or(self.file.format);
        self.state = State::begin(&self.file, Position::default());
        self.feed(&start);
    }

    /// After the last chunk.
    pub fn finish(mut self) -> Digest {
        self.begin();
        let LogFile { path, format } = self.file;
        let mut head = Head { path, format, is_continued: self.is_continued, ..Head::default() };
        let facts = match self.state {
            State::Lines(mut lines, mut digester) => {
                let (position, settled) = lines.settle();
                let mut facts = digester.take_facts();
                (head.resume, head.settled, head.settled_bytes) = (position, settled, facts.len());
                head.unsettled = lines.finish(&mut *digester);
                facts.extend(digester.take_facts());
                Ok(facts)
            }
            State::Document(Some(bytes), _, digest) => digest(&head.path, &crate::scan::document_text(&bytes)),
            State::Document(None, max_bytes, _) => Err(format!("It is larger than {} MiB.", max_bytes >> 20)),
            State::Starting(_) => Ok(Vec::new()),
        };
        let facts = facts.unwrap_or_else(|reason| {
            head.failure = Some(("bad-file".to_owned(), format!("The file was not read. {reason}")));
            Vec::new()
        });
        Digest { head, facts }
    }

    /// When the file cannot be read any further. What was fed so far is kept.
    pub fn fail(self, reason: &str) -> Digest {
        let mut digest = self.finish();
        digest.head.failure = Some(("unreadable-file".to_owned(), format!("The file could not be read: {reason}")));
        digest
    }
}

impl State {
    fn begin(file: &LogFile, position: Position) -> Self {
        match FORMATS[file.format].digester(&file.path) {
            Digester::Lines(digester) => State::Lines(Box::new(Lines::new(position)), digester),
            Digester::Document { max_bytes, digest } => State::Document(Some(Vec::new()), max_bytes, digest),
        }
    }
}

/// The form in which a digest passes from a worker to the library.
#[cfg(target_arch = "wasm32")]
impl Digest {
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        // The head goes last, so that the facts need not be moved.
        let Digest { head, facts: mut bytes } = self;
        let facts_length = bytes.len() as u32;
        crate::format::write_fact(&mut bytes, &head);
        bytes.extend(facts_length.to_le_bytes());
        bytes
    }

    pub(crate) fn from_bytes(mut bytes: Vec<u8>) -> Option<Self> {
        let facts_length = u32::from_le_bytes(*bytes.last_chunk()?) as usize;
        let head = crate::format::read_facts(bytes.get(facts_length..)?).next()?;
        bytes.truncate(facts_length);
        Some(Digest { head, facts: bytes })
    }
}
