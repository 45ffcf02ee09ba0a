//! What a log format implements. Nothing outside a format's own folder knows its files or its fields.
//!
//! A format says which entries of a folder are worth opening, recognises its own files, turns each into facts, links
//! facts into recordings, and turns a file into transcript rows on demand.

mod facts;
mod folder;
mod handout;
mod program;
pub mod rows;

pub use facts::{read_facts, write_fact};
pub use folder::{Entry, Folder, Want, file_name, without_suffix};
pub use handout::Handout;
pub use program::{Archive, Home, Maker, Program, Remedies, StartPart};

use crate::model::{Diagnostic, Report};
use crate::recording::Recording;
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

    fn store(&self) -> Box<dyn Store>;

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

/// Holds the facts of every file of one format. What it gives must not depend on the order in which they came.
/// `assemble::FileStore` is one that serves most formats.
pub trait Store {
    /// Adds a file. One that has changed is taken out first.
    fn put(&mut self, path: &str, facts: Vec<u8>);

    /// Removes a file and gives its facts back.
    fn take(&mut self, path: &str) -> Vec<u8>;

    /// A file's facts as they were put. Without them, a kept library reads the file again each time.
    fn facts(&self, path: &str) -> Option<&[u8]>;

    /// Keys of what a session owns that another's files may repeat. A kept library stores them for good, so how they
    /// are made must never change.
    fn claims(&self, _session_id: &str) -> Vec<u64> {
        Vec::new()
    }

    /// A session whose files are gone owns these keys, so that no other session counts what they name.
    fn reserve(&mut self, _session_id: &str, _keys: &[u64]) {}

    /// The sessions that may have changed since the last call.
    fn take_changed(&mut self) -> Vec<String>;

    /// Whether so little has changed, for what `take_changed` costs, that it had better wait for the files that are
    /// still to come.
    fn wants_to_wait(&self) -> bool {
        false
    }

    /// `None` if there is no such session any more.
    fn link(&self, session_id: &str) -> Option<Recording>;

    /// Notes about files that belong to no session.
    fn diagnostics(&self) -> Vec<Diagnostic>;

    /// The reports that its files hold whole, each with its path, for what they say besides their sessions.
    fn reports(&self) -> Vec<(&str, &Report)> {
        Vec::new()
    }
}
