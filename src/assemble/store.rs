//! A store for a format that can sort its files into sessions by looking at all of them.

use crate::format::Store;
use crate::model::Diagnostic;
use crate::recording::Recording;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Sorting takes time for every file. While loading it waits until one in this many is new, which keeps the sum linear.
const BATCH_DIVISOR: usize = 2;

/// The part of a store that is a format's own.
pub trait Linker: Sized {
    /// What is kept decoded of each file: enough to tell which session it belongs to.
    type Header;
    /// Whatever `plan` works out for `link` besides the files.
    type Layout;

    fn header(path: &str, facts: &[u8]) -> Self::Header;

    /// Sorts all files, which come in the order of their paths, into sessions. Also gives notes on those left over.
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
    /// Every file that `link` looks at, another session's too. The session is linked again when this list changes.
    pub files: Vec<Rc<StoredFile<L::Header>>>,
    pub layout: L::Layout,
}

pub struct FileStore<L: Linker> {
    files: BTreeMap<String, Rc<StoredFile<L::Header>>>,
    /// As of the last `take_changed`.
    plans: BTreeMap<String, Plan<L>>,
    notes: Vec<Diagnostic>,
    /// How many files were added or removed since then.
    changes: usize,
}

impl<L: Linker> Default for FileStore<L> {
    fn default() -> Self {
        FileStore { files: BTreeMap::new(), plans: BTreeMap::new(), notes: Vec::new(), changes: 0 }
    }
}

impl<L: Linker> Store for FileStore<L> {
    fn put(&mut self, path: &str, facts: Vec<u8>) {
        self.changes += 1;
        let header = L::header(path, &facts);
        self.files.insert(path.to_owned(), Rc::new(StoredFile { path: path.to_owned(), facts, header }));
    }

    fn take(&mut self, path: &str) -> Vec<u8> {
        self.changes += 1;
        self.files.remove(path).map(|file| file.facts.clone()).unwrap_or_default()
    }

    fn facts(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(|file| file.facts.as_slice())
    }

    fn take_changed(&mut self) -> Vec<String> {
        if std::mem::take(&mut self.changes) == 0 {
            return Vec::new();
        }
        let plans;
        (plans, self.notes) = L::plan(&self.files.values().collect::<Vec<_>>());
        let plans = plans.into_iter().map(|plan| (plan.session_id.clone(), plan)).collect();
        let mut before = std::mem::replace(&mut self.plans, plans);
        let is_same = |a: &Plan<L>, b: &Plan<L>| a.files.iter().map(Rc::as_ptr).eq(b.files.iter().map(Rc::as_ptr));
        let changed = self.plans.iter().filter(|(id, plan)| before.remove(*id).is_none_or(|old| !is_same(plan, &old)));
        let changed: Vec<_> = changed.map(|(id, _)| id.clone()).collect();
        changed.into_iter().chain(before.into_keys()).collect()
    }

    fn wants_to_wait(&self) -> bool {
        self.changes < self.files.len() / BATCH_DIVISOR
    }

    fn link(&self, session_id: &str) -> Option<Recording> {
        self.plans.get(session_id).map(L::link)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.notes.clone()
    }
}
