//! Holds the files, and sorts them into sessions again when asked what has changed.

use super::file::File;
use super::index::{Index, SessionFiles};
use super::link::{damage, link};
use super::paths::FileKind;
use crate::format::Store;
use crate::format::draft::SessionDraft;
use crate::model::Diagnostic;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Sorting takes time for every file. While loading it waits until one in this many is new, which keeps the sum linear.
const BATCH_DIVISOR: usize = 4;

#[derive(Default)]
pub struct Files {
    files: BTreeMap<String, Rc<File>>,
    /// As of the last `take_changed`.
    index: Index,
    /// How many files were added or removed since then.
    changes: usize,
}

impl Store for Files {
    fn put(&mut self, path: &str, facts: Vec<u8>) {
        let Some(kind) = FileKind::of(path) else { return };
        self.changes += 1;
        self.files.insert(path.to_owned(), Rc::new(File::new(path, kind, facts)));
    }

    fn take(&mut self, path: &str) -> Vec<u8> {
        self.changes += 1;
        self.files.remove(path).map(|file| file.facts.clone()).unwrap_or_default()
    }

    fn take_changed(&mut self) -> Vec<String> {
        if std::mem::take(&mut self.changes) == 0 {
            return Vec::new();
        }
        let before = std::mem::replace(&mut self.index, Index::new(self.files.values().collect()));
        let is_same = |files: &SessionFiles, old: &SessionFiles| files.all.iter().map(Rc::as_ptr).eq(old.all.iter().map(Rc::as_ptr));
        let is_changed = |files: &&SessionFiles| before.sessions.get(&files.id).is_none_or(|old| !is_same(files, old));
        let gone = before.sessions.values().filter(|files| !self.index.sessions.contains_key(&files.id));
        self.index.sessions.values().filter(is_changed).chain(gone).map(|files| files.id.clone()).collect()
    }

    fn wants_to_wait(&self) -> bool {
        self.changes < self.files.len() / BATCH_DIVISOR
    }

    fn link(&self, session_id: &str) -> Option<SessionDraft<'_>> {
        self.index.sessions.get(session_id).map(link)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.index.strays.iter().filter_map(|file| damage(file)).collect()
    }
}
