//! Opens a kept library: the index, then the history, then the digests. A list needs only the first,
//! and only linking needs the last.

use super::cache::{self, Index, Stamp};
use super::merge::{self, Choice};
use super::record::{self, Record, RecordError};
use super::{Keeper, Kept};
use crate::pipeline::library::Library;
use crate::pipeline::linked::Linked;
use crate::pipeline::reader::Head;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Restoring {
    /// So far the settings, the history and the cache are as the index has them, so nothing need be linked again.
    is_current: bool,
    /// The sessions that are shown from the index alone, by the names of their records.
    awaited: FxHashMap<String, String>,
    /// The history has those records and no others.
    is_listed: bool,
    /// The paths in the index whose digests have not come yet.
    digests: FxHashSet<String>,
}

impl Keeper {
    /// Gives the sessions their outlines. An index that is damaged, or from another build, is passed over.
    pub fn restore_index(&mut self, library: &mut Library, bytes: Vec<u8>) {
        let index = Index::decode(bytes).filter(|_| library.files.is_empty());
        let (Some(restoring), Some(index)) = (&mut self.restoring, index) else { return };
        restoring.is_current = serde_json::to_string(&library.settings).is_ok_and(|json| json == index.settings);
        for (head, format, stamp) in index.files {
            let path = head.path.clone();
            self.stamps.insert(path.clone(), stamp);
            restoring.digests.insert(path.clone());
            library.closed.insert(path.clone());
            library.files.insert(path, Head { format, ..head.into_owned() });
        }
        for (name, outline) in index.outlines {
            let (name, mut outline) = (name.into_owned(), outline.into_owned());
            (outline.summary.is_live, outline.summary.has_transcripts) = (false, false);
            let id = outline.summary.id.clone();
            restoring.awaited.insert(name.clone(), id.clone());
            self.sessions.insert(id.clone(), Kept::stored_as(name, String::new()));
            library.sessions.insert(id, Linked::from_json(outline, Vec::new()));
        }
        library.kept_store_notes = Some(index.store_notes);
    }

    /// Takes the names of the records in place of the records, which will do for a list if they are the index's.
    pub fn list_history(&mut self, names: &[String]) {
        let Some(Restoring { awaited, is_listed, .. }) = &mut self.restoring else { return };
        *is_listed = names.len() == awaited.len() && names.iter().all(|name| awaited.contains_key(name));
    }

    /// Gives the session's id, or the record's version if that is too new to be read.
    pub fn restore_record(
        &mut self,
        library: &mut Library,
        name: String,
        bytes: Vec<u8>,
    ) -> Result<Option<String>, u32> {
        let Some(restoring) = &mut self.restoring else { return Ok(None) };
        let is_intact = |id: &&String| name.starts_with(&record::name_start(id, &bytes));
        let shown = restoring.awaited.get(&name).filter(is_intact).and_then(|id| library.sessions.get(id));
        let outline = shown.filter(|shown| !shown.is_whole()).map(|shown| shown.outline.clone());
        let is_indexed = outline.is_some();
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

    /// Takes away the sessions that the index has and the history has not, and gives their ids.
    pub fn finish_history(&mut self, library: &mut Library) -> Vec<String> {
        let Some(restoring) = &mut self.restoring else { return Vec::new() };
        let missing: Vec<_> = library.sessions.extract_if(|_, linked| !linked.is_whole()).map(|(id, _)| id).collect();
        missing.iter().for_each(|id| _ = self.sessions.remove(id));
        restoring.is_current &= missing.is_empty();
        restoring.is_listed = true;
        missing
    }

    fn add_record(&mut self, library: &mut Library, name: String, linked: Linked, claims: String) -> String {
        let id = linked.outline.summary.id.clone();
        let is_shown = library.sessions.get(&id).is_some_and(Linked::is_whole);
        let Some(kept) = self.sessions.get_mut(&id).filter(|_| is_shown) else {
            let mut kept = Kept::stored_as(name, claims);
            if is_shown {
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
        self.restoring.as_ref().is_none_or(|restoring| restoring.is_current && restoring.is_listed)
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
        let Some(Restoring { digests: missing, .. }) = self.restoring.take() else { return };
        library.kept_store_notes = None;
        for (id, kept) in &self.sessions {
            let copy = kept.displaced.as_ref().or(library.sessions.get(id));
            copy.into_iter().for_each(|copy| self.recorded.add(&copy.outline));
        }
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
