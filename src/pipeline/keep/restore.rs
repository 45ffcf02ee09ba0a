//! Opens a kept library: first the index, which will do for a list, then the history.

use super::index::{Index, IndexedSession};
use super::record::{self, Record, RecordError};
use super::{History, Keeper, Records};
use crate::pipeline::library::Library;
use crate::pipeline::packed::Packed;
use crate::pipeline::shelf::Settled;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::sync::Arc;

/// A record as a listing shows it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ListedRecord {
    pub name: String,
    pub size: usize,
}

impl Keeper {
    /// An index that is damaged or from another build is passed over, and so is any if files have been opened already.
    pub fn restore_index(&mut self, library: &mut Library, bytes: &[u8]) {
        let Some(index) = Index::decode(bytes).filter(|_| library.groups.is_empty()) else { return };
        self.pending.has_index = false;
        library.groups.restore(index.groups);
        let mut has_other_rules = false;
        for session in index.sessions {
            let IndexedSession { record_name, record_bytes, outline, settlement, points, rules_id, listed } = session;
            let packed = Arc::new(Packed::of(outline.into_owned(), None));
            let records =
                Records { names: vec![record_name.to_string()], stored: Some((Arc::clone(&packed), record_bytes)) };
            self.records.insert(packed.outline.id.clone(), records);
            self.awaited.insert(record_name.into_owned(), Arc::clone(&packed));

            let mut settled = Settled::new(packed, listed.into_owned(), rules_id);
            (settled.settlement, settled.points) = (settlement.into_owned(), points.into_owned());
            (settled.listed.summary.is_live, settled.listed.summary.has_transcripts) = (false, false);
            self.pending.note_indexed(settled.summary());
            library.shelf.add_indexed(settled);
            has_other_rules |= rules_id != library.rules.id;
        }
        if has_other_rules {
            library.shelf.note_new_rules();
            self.pending.has_index = true;
        }
        (library.has_new_labels, library.needs_review) = (true, true);
    }

    /// Takes a listing in place of the records. None of them must have been written after the index.
    pub fn list_history(&mut self, listing: &[ListedRecord]) {
        let sizes: FxHashMap<_, _> = listing.iter().map(|record| (&record.name, record.size)).collect();
        let is_there = |it: &Records| it.stored.as_ref().is_some_and(|(_, size)| sizes.get(&it.names[0]) == Some(size));
        if sizes.len() == self.records.len() && self.records.values().all(is_there) {
            self.history = History::Listed;
        }
    }

    /// Gives the record's version if that is too new to be read.
    pub fn restore_record(&mut self, library: &mut Library, name: String, bytes: Vec<u8>) -> Result<(), u32> {
        let is_intact = |packed: &Arc<Packed>| name.starts_with(&record::name_start(&packed.outline.id, &bytes));
        if self.awaited.get(&name).is_some_and(is_intact) {
            let Some(packed) = self.awaited.remove(&name) else { return Ok(()) };
            packed.set_record(bytes);
            library.shelf.changed.push(packed.outline.id.clone());
            return Ok(());
        }
        self.pending.has_index = true;
        match record::decode(&bytes) {
            Ok(Record { recording, is_report }) => {
                let packed = Arc::new(Packed::new(&recording, is_report));
                let records = self.records.entry(recording.id.clone()).or_default();
                let is_alone = records.names.is_empty() && is_intact(&packed);
                records.stored = is_alone.then(|| (Arc::clone(&packed), bytes.len()));
                records.names.push(name);
                library.shelf.add_kept(packed);
            }
            Err(RecordError::Newer(version)) => return Err(version),
            Err(RecordError::Damaged) => {
                let message = "This record of the kept library is damaged, so its session is missing. Add the session's \
                               logs or a saved report of it, or delete the record.";
                library.note("damaged-history", &name, Some(message.to_owned()));
                self.damaged.push(name);
            }
        }
        Ok(())
    }

    /// Takes away the sessions that the index has and the history has not.
    pub fn finish_history(&mut self, library: &mut Library) {
        let mut has_lost = !self.damaged.is_empty() && !self.awaited.is_empty();
        for (name, packed) in std::mem::take(&mut self.awaited) {
            let records = self.records.entry(packed.outline.id.clone()).or_default();
            // One that was changed but can still be read is there twice.
            has_lost |= records.names.iter().filter(|other| **other == name).count() > 1;
            if let Some(at) = records.names.iter().position(|other| *other == name) {
                records.names.remove(at);
            }
            records.stored = None;
            has_lost |= library.shelf.remove_kept(&packed);
            self.pending.has_index = true;
        }
        if has_lost {
            library.groups.forget_readings();
        }
        self.history = History::Read;
        library.shelf.note_history();
        library.needs_review = true;
    }

    /// The index is to be written again though nothing has changed, so that it is newer than the records.
    pub fn renew_index(&mut self) {
        self.pending.has_index = true;
    }
}
