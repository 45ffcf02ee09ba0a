//! Opens a kept library: the index, then the history, then the digests. A list needs only the first.

use super::cache::{self, Index, Stamp};
use super::merge::{self, Choice};
use super::record::{self, Record, RecordError};
use super::{Keeper, Kept};
use crate::pipeline::library::Library;
use crate::pipeline::linked::{Linked, Outline};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Restoring {
    /// So far the settings, the history and the cache are as the index has them, so nothing need be linked again.
    is_current: bool,
    /// What the index has, less what has been found since.
    outlines: FxHashMap<String, Outline>,
    digests: FxHashSet<String>,
    /// The sessions shown are the index's outlines, without their records.
    is_outline_only: bool,
}

impl Keeper {
    /// An index that is damaged, or from another build, is passed over.
    pub fn restore_index(&mut self, library: &mut Library, bytes: Vec<u8>) {
        let index = Index::decode(bytes).filter(|_| library.files.is_empty());
        let (Some(restoring), Some(index)) = (&mut self.restoring, index) else { return };
        restoring.is_current = serde_json::to_string(&library.settings).is_ok_and(|json| json == index.settings);
        for (head, format, stamp) in index.files {
            let path = head.path.clone();
            self.stamps.insert(path.clone(), stamp);
            restoring.digests.insert(path.clone());
            library.closed.insert(path.clone());
            library.files.insert(path, crate::pipeline::reader::Head { format, ..head.into_owned() });
        }
        for (name, outline) in index.outlines {
            let mut outline = outline.into_owned();
            (outline.summary.is_live, outline.summary.has_transcripts) = (false, false);
            restoring.outlines.insert(name.into_owned(), outline);
        }
        library.kept_store_notes = Some(index.store_notes);
    }

    /// Shows the index's outlines, if the history has these records and no others. Only a list can be made of them.
    pub fn restore_outlines(&mut self, library: &mut Library, names: &[String]) -> bool {
        let Some(restoring) = self.restoring.as_mut().filter(|it| it.is_current) else { return false };
        restoring.is_outline_only =
            names.len() == restoring.outlines.len() && names.iter().all(|name| restoring.outlines.contains_key(name));
        if restoring.is_outline_only {
            for (name, outline) in restoring.outlines.drain() {
                let (id, kept) = (outline.summary.id.clone(), Kept::stored_as(name, String::new()));
                library.sessions.insert(id.clone(), Linked::from_json(outline, Vec::new()));
                self.sessions.insert(id, kept);
            }
        }
        restoring.is_outline_only
    }

    /// Gives the session's id, or the record's version if that is too new to be read.
    pub fn restore_record(
        &mut self,
        library: &mut Library,
        name: String,
        bytes: Vec<u8>,
    ) -> Result<Option<String>, u32> {
        let Some(restoring) = &mut self.restoring else { return Ok(None) };
        if std::mem::take(&mut restoring.is_outline_only) {
            for (id, mut kept) in self.sessions.drain() {
                let outline = library.sessions.remove(&id).map(|linked| linked.outline);
                restoring.outlines.extend(kept.record_names.pop().zip(outline));
            }
        }
        let is_intact = |outline: &Outline| name.starts_with(&record::name_start(&outline.summary.id, &bytes));
        let is_indexed = restoring.outlines.get(&name).is_some_and(is_intact);
        let outline = is_indexed.then(|| restoring.outlines.remove(&name)).flatten();
        match Record::decode(bytes).and_then(|record| record.open(outline)) {
            Ok((linked, claims)) => {
                restoring.is_current &= is_indexed;
                Ok(Some(self.add_record(library, name, linked, claims)))
            }
            Err(RecordError::Newer(version)) => Err(version),
            Err(RecordError::Damaged) => {
                let message = "This record of the kept library is damaged, so its session is missing. Add the session's \
                               logs or a saved report of it, or delete the record.";
                library.note("damaged-history", &name, Some(message.to_owned()));
                self.damaged.push(name);
                Ok(None)
            }
        }
    }

    fn add_record(&mut self, library: &mut Library, name: String, linked: Linked, claims: String) -> String {
        let id = linked.outline.summary.id.clone();
        let Some(kept) = self.sessions.get_mut(&id) else {
            let mut kept = Kept::stored_as(name, claims);
            if library.sessions.contains_key(&id) {
                kept.displaced = Some(linked);
            } else {
                library.sessions.insert(id.clone(), linked);
            }
            self.sessions.insert(id.clone(), kept);
            return id;
        };
        // Two processes have each written the session.
        kept.record_names.push(name);
        kept.is_stored = false;
        kept.claims = format!("{} {claims}", kept.claims);
        if let Some(copy) = kept.displaced.as_mut().or(library.sessions.get_mut(&id)) {
            match merge::choose(copy, &linked) {
                Choice::Kept => {}
                Choice::Fresh => *copy = linked,
                Choice::Both(both) => *copy = *both,
            }
        }
        id
    }

    /// Whether the sessions shown are what the digests would give, so that they need not be restored for that.
    pub fn is_current(&self) -> bool {
        self.restoring.as_ref().is_none_or(|restoring| restoring.is_current && restoring.outlines.is_empty())
    }

    pub fn restore_digest(&mut self, library: &mut Library, name: String, bytes: Vec<u8>) {
        let Some(restoring) = &mut self.restoring else { return };
        let Some((digest, stamp)) = cache::unseal::<Stamp>(bytes) else { return self.pending.remove_digest(name) };
        let path = digest.head.path.clone();
        if !library.is_open(&path) {
            restoring.digests.remove(&path);
            restoring.is_current &= self.stamps.insert(path.clone(), stamp) == Some(stamp);
            library.add(digest);
            library.closed.insert(path);
        }
    }

    pub fn finish_restoring(&mut self, library: &mut Library) {
        let is_current = self.is_current();
        let Some(Restoring { digests: missing, is_outline_only, .. }) = self.restoring.take() else { return };
        if is_outline_only {
            // Every record has gone since the history was listed.
            library.stale.extend(library.sessions.drain().map(|(id, _)| id));
            self.sessions.clear();
        }
        library.kept_store_notes = None;
        for path in &missing {
            library.remove(path);
            self.stamps.remove(path);
        }
        if !is_current || !missing.is_empty() {
            library.stale.extend(library.sessions.keys().cloned());
            return self.pending.store_index();
        }
        let is_saved = |library: &Library, id| library.sessions.get(id).is_some_and(|it| it.outline.summary.is_saved);
        for (id, kept) in &mut self.sessions {
            if is_saved(library, id) {
                kept.reserve(library, id);
            }
        }
        library.stores.iter_mut().for_each(|store| drop(store.take_changed()));
    }
}

impl Kept {
    fn stored_as(name: String, claims: String) -> Self {
        Kept { record_names: vec![name], is_stored: true, claims, ..Kept::default() }
    }
}
