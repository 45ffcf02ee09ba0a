//! What a log format implements. Nothing outside a format's own folder knows its files or its fields.
//!
//! A format is asked which entries of a folder it wants, turns each wanted file into a digest of facts, links digests
//! into drafts of sessions, and turns a file into transcript rows on demand.

pub mod draft;

use crate::format::draft::SessionDraft;
use crate::model::{Diagnostic, Report};
use crate::scan::Records;
use crate::transcript::RowDraft;
use serde::{Deserialize, Serialize};

pub trait Format: Sync {
    /// Whether a folder is this format's alone, so that no other format looks at anything below it.
    fn owns(&self, _folder: &Folder) -> bool {
        false
    }

    /// For each entry: whether to open the file or walk into the folder. Files that are not wanted are never opened.
    /// `is_owner` is true in a folder that this format owns, and below one.
    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want>;

    /// Whether a file that another format wanted is this one's after all, going by its first bytes.
    fn claims(&self, _path: &str, _start: &[u8]) -> bool {
        false
    }

    /// How to read a wanted file.
    fn digester(&self, path: &str) -> Digester;

    fn store(&self) -> Box<dyn Store>;

    /// Makes the rows of one [`crate::format::draft::Source`], and hands each to `emit`.
    fn rows(&self, selector: &str, emit: Emit) -> Box<dyn Records>;
}

pub type Emit = Box<dyn FnMut(RowDraft<'_>)>;

/// A listing. The top of a drop is a folder too, with an empty path.
pub struct Folder<'a> {
    /// With `/` between its parts, from the dropped folder's own name down.
    pub path: &'a str,
    pub entries: &'a [Entry],
}

/// A name in a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
}

impl Folder<'_> {
    pub fn name(&self) -> &str {
        file_name(self.path)
    }

    /// The user named these entries one by one.
    pub fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    No,
    Yes,
    /// With the entries of this folder that give the same name, and all below them, it makes up a session.
    /// Such groups are read newest first and shown only when whole.
    InGroup(String),
}

pub enum Digester {
    /// JSON lines: streamed, and resumed when the file grows.
    Lines(Box<dyn LineDigester>),
    /// A small file that is read whole: its path and text give the facts, or the reason why not.
    Document { max_bytes: usize, digest: fn(&str, &str) -> Result<Vec<u8>, String> },
}

/// Writes facts, never totals. Reading a file in several goes must give facts that, joined, mean the same.
pub trait LineDigester: Records {
    /// The facts written since the last call.
    fn take_facts(&mut self) -> Vec<u8>;
}

/// Holds the facts of every file of one format. What it gives must not depend on the order in which they came.
pub trait Store {
    /// Adds a file. One that has changed is taken out first.
    fn put(&mut self, path: &str, facts: Vec<u8>);

    /// Removes a file and gives its facts back.
    fn take(&mut self, path: &str) -> Vec<u8>;

    /// The sessions that may have changed since the last call.
    fn take_changed(&mut self) -> Vec<String>;

    /// Whether so little has changed, for what `take_changed` costs, that it had better wait for the files that are
    /// still to come.
    fn wants_to_wait(&self) -> bool {
        false
    }

    /// `None` if there is no such session any more.
    fn link(&self, session_id: &str) -> Option<SessionDraft<'_>>;

    /// Notes about files that belong to no session.
    fn diagnostics(&self) -> Vec<Diagnostic>;

    /// For a format whose files say more about the report than their sessions do.
    fn amend(&self, _report: &mut Report) {}
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `name` without `suffix`, in any case.
pub fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

/// Appends one fact to a digest, for a format that has no layout of its own.
pub fn write_fact(facts: &mut Vec<u8>, fact: &impl Serialize) {
    // Writing to memory cannot fail.
    facts.extend(postcard::to_allocvec(fact).unwrap_or_default());
}

/// The facts of a digest, borrowing their text from it.
pub fn read_facts<'a, T: Deserialize<'a>>(facts: &'a [u8]) -> impl Iterator<Item = T> {
    let mut source = postcard::Deserializer::from_bytes(facts);
    std::iter::from_fn(move || T::deserialize(&mut source).ok())
}
