//! Holds the files, and sorts them into sessions again after any has changed.

use super::file::File;
use super::index::Index;
use super::link::{damage, link};
use super::paths::FileKind;
use crate::draft::SessionDraft;
use crate::format::Store;
use crate::model::Diagnostic;
use crate::scan::hash;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Files {
    files: BTreeMap<String, Rc<File>>,
    index: OnceCell<Index>,
    puts: u64,
    /// The sessions as they were last given out, each with a hash of its files' versions.
    announced: Vec<(String, u64)>,
    is_announced: bool,
}

impl Files {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.files.values().collect()))
    }

    fn touch(&mut self) {
        self.index.take();
        self.is_announced = false;
    }
}

impl Store for Files {
    fn put(&mut self, path: &str, facts: Vec<u8>) {
        let Some(kind) = FileKind::of(path) else { return };
        self.touch();
        self.puts += 1;
        self.files.insert(path.to_owned(), Rc::new(File::new(path, kind, facts, self.puts)));
    }

    fn take(&mut self, path: &str) -> Vec<u8> {
        // This drops the index's hold on the file, too.
        self.touch();
        self.files.remove(path).and_then(Rc::into_inner).map(|file| file.facts).unwrap_or_default()
    }

    fn take_changed(&mut self) -> Vec<String> {
        if std::mem::replace(&mut self.is_announced, true) {
            return Vec::new();
        }
        let before = std::mem::take(&mut self.announced);
        let index = self.index();
        let version = |files: &[Rc<File>]| files.iter().fold(0, |seed, file| hash(&file.version.to_le_bytes(), seed));
        let now: Vec<_> = index.sessions.iter().map(|plan| (plan.id.clone(), version(&plan.files))).collect();
        let mut is_changed = vec![true; now.len()];
        let mut changed = Vec::new();
        for (id, version) in before {
            match index.position(&id) {
                Some(at) => is_changed[at] = now[at].1 != version,
                None => changed.push(id),
            }
        }
        changed.extend(now.iter().zip(is_changed).filter(|(_, is_changed)| *is_changed).map(|((id, _), _)| id.clone()));
        self.announced = now;
        changed
    }

    fn link(&self, session_id: &str) -> Option<SessionDraft<'_>> {
        let index = self.index();
        Some(link(&index.sessions[index.position(session_id)?]))
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.index().strays.iter().filter_map(|file| damage(file)).collect()
    }
}
