//! What a log format implements. Nothing outside a format's own folder knows its files or its fields.
//!
//! A format says which entries of a folder are worth opening, recognises its own files, turns each into facts, links
//! facts into recordings, and turns a file into transcript rows on demand.

mod facts;
mod folder;
mod handout;
mod linked;
mod program;
pub mod rows;

pub use facts::{read_facts, write_fact};
pub use folder::{Entry, Folder, Want, file_name, without_suffix};
pub use handout::Handout;
pub use linked::{FileFacts, LabelFor, Linked, Ties};
pub use program::{Archive, Home, Maker, Program, Remedies, StartPart};

use crate::scan::Records;
use rows::RowMaker;

/// How much of a file [`Format::recognises`] is shown.
pub const START_BYTES: usize = 4096;

pub trait Format: Sync {
    /// Names the format in digests, so it never changes.
    fn id(&self) -> &'static str;

    /// The program that writes it. `None` for a second format of a program, and for sidetrace's own output.
    fn program(&self) -> Option<&'static Program> {
        None
    }

    /// What advice may tell a user of its program to change.
    fn remedies(&self) -> Remedies {
        Remedies::default()
    }

    /// Whether an id has a shape that the program generates, and so cannot spell anything private.
    fn is_generated_id(&self, _id: &str) -> bool {
        false
    }

    /// Whether a folder is this format's alone, so that no other format looks at anything below it.
    fn owns(&self, _folder: &Folder) -> bool {
        false
    }

    /// For each entry: whether to open the file or walk into the folder. A file that no format wants is never opened.
    /// `is_owner` is true in a folder that this format owns, and below one.
    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want>;

    /// Whether it wanted the file at this path as a [`Want::Guess`].
    fn only_guesses(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file that it wanted lies where a user may have sent a run's output, and not among a program's own logs.
    fn may_be_output(&self, _path: &str) -> bool {
        false
    }

    /// Whether an opened file is this format's. Every format is asked, whichever wanted it. `start` is its first
    /// [`START_BYTES`] as text, so it may be empty or end in the middle of a record.
    fn recognises(&self, path: &str, start: &str) -> Recognition;

    /// What `serve` may hand out of a file that it wanted or recognised. `text` is the file, or a long start of it.
    /// A format must say more here if it knows files by name alone, or if one of them can hold secrets.
    fn handout(&self, path: &str, text: &str) -> Handout {
        Handout::whole_if(self.recognises(path, text) == Recognition::ByContent)
    }

    /// Whether its rows join text from several records, so that a match need not lie in the bytes of one.
    fn splits_text(&self) -> bool {
        false
    }

    /// How to read a file that it recognised. `start` is empty where reading resumes, which only lines can.
    fn digester_of(&self, path: &str, start: &str) -> Digester;

    /// Makes recordings of some files, which come in the order of their paths. Any may be missing.
    fn link(&self, files: Vec<FileFacts>) -> Linked;

    /// Whether its groups often turn out to belong together, so that their digests are worth holding for a while.
    fn has_ties(&self) -> bool {
        true
    }

    /// For a file that it wanted. One that it cannot date is read for every question.
    fn dating(&self, _path: &str) -> Dating {
        Dating::Unknown
    }

    /// Makes the rows of a file for some of its [`crate::recording::Source`]s in one pass, and hands each to `emit`.
    /// With no selectors it makes the rows of every record, whoever's they are.
    fn row_maker(&self, _path: &str, _start: &str, _selectors: &[String], _emit: rows::Emit) -> RowMaker {
        RowMaker::None
    }
}

/// How sure a format is that a file is its own. The surest one reads it, and a file that none recognises is no log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recognition {
    No,
    /// It has the name or the place of one, though its start may be damaged or missing.
    ByPath,
    ByContent,
}

pub enum Digester {
    /// JSON lines: streamed, and resumed when the file grows.
    Lines(Box<dyn LineDigester>),
    /// A file that is read whole: its path and text give the facts, or the reason why not.
    Document { max_bytes: usize, digest: fn(&str, &str) -> Result<Vec<u8>, String> },
}

/// Writes facts, never totals. Reading a file in several goes must give facts that, joined, mean the same.
pub trait LineDigester: Records {
    /// The facts written since the last call.
    fn take_facts(&mut self) -> Vec<u8>;
}

/// How the times of a file's records can be told without reading all of it.
pub enum Dating {
    Unknown,
    /// It adds no time to its session.
    Undated,
    /// They are in order, each in a field `timestamp`.
    ByRecords(&'static DatingKeys),
}

/// Each is a key as the program writes it, with its quotes and its colon.
pub struct DatingKeys {
    /// Only the lines that have this are records.
    pub record: &'static str,
    /// A record's time comes at its start, so that the start of a long first line will do.
    pub is_dated_first: bool,
    pub project: &'static str,
    /// Where a file's name may not tell its session.
    pub session: Option<&'static str>,
    /// A word in lower case, without which a file cannot tell at what size a model was compacted.
    pub compaction_word: Option<&'static str>,
}
