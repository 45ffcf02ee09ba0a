//! Links the files of a format that can sort them into sessions by looking at the start of each.

use crate::format::{FileFacts, Linked};
use crate::model::Diagnostic;
use crate::recording::Recording;
use std::rc::Rc;

/// The part of linking that is a format's own.
pub trait Linker: Sized {
    /// Enough of a file to tell which session it belongs to.
    type Header;
    /// Whatever `plan` works out for `link` besides the files.
    type Layout;

    fn header(path: &str, facts: &[u8]) -> Self::Header;

    /// Says what a file has to do with files of other groups, by adding to `ties` or `labels`.
    fn relate(_file: &StoredFile<Self::Header>, _linked: &mut Linked) {}

    /// Sorts the files, which come in the order of their paths, into sessions. Also gives notes on those left over.
    fn plan(files: &[&Rc<StoredFile<Self::Header>>]) -> (Vec<Plan<Self>>, Vec<Diagnostic>);

    fn link(plan: &Plan<Self>) -> Recording;
}

pub struct StoredFile<Header> {
    pub path: String,
    pub facts: Vec<u8>,
    pub header: Header,
}

pub struct Plan<L: Linker> {
    pub session_id: String,
    pub files: Vec<Rc<StoredFile<L::Header>>>,
    pub layout: L::Layout,
}

pub fn link_files<L: Linker>(files: Vec<FileFacts>) -> Linked {
    let with_header = |FileFacts { path, facts }| Rc::new(StoredFile { header: L::header(&path, &facts), path, facts });
    let files: Vec<_> = files.into_iter().map(with_header).collect();
    let (plans, notes) = L::plan(&files.iter().collect::<Vec<_>>());
    let mut linked = Linked { recordings: plans.iter().map(L::link).collect(), notes, ..Linked::default() };
    files.iter().for_each(|file| L::relate(file, &mut linked));
    linked
}
