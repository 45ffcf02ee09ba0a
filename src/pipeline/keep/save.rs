//! What is still to be stored, handed out a batch at a time: the history first, and last the index.
//!
//! No lock is needed. A record is never changed: a new one gets a name of its own, and only then are those removed that
//! it was made from. So whatever stops or runs alongside, each session has a record, and at worst two.

use super::index::{Index, IndexedSession};
use super::{Keeper, Records, record};
use crate::model::SessionSummary;
use crate::pipeline::library::Library;
use crate::pipeline::packed::Packed;
use crate::pipeline::shelf::Settled;
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

const BATCH_BYTES: usize = 4 << 20;

/// Without bytes, the item is to be removed once the rest of its batch is stored.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "KeptChange"))]
#[serde(rename_all = "camelCase")]
pub struct Change {
    #[cfg_attr(test, ts(type = "'history' | 'index'"))]
    pub area: &'static str,
    pub name: String,
    pub is_removal: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Pending {
    sessions: BTreeMap<String, Arc<Packed>>,
    /// Sessions that another has all of. Their records go once that one's is stored.
    absorbed: FxHashSet<String>,
    pub has_index: bool,
    /// The sessions whose logs the index says are gone.
    gone: FxHashSet<String>,
    /// What the latest batch held, in case it fails: each copy with the names of its earlier records.
    batch: Vec<(Arc<Packed>, Vec<String>)>,
    /// With a count, it makes names that no other process makes.
    unique: String,
    count: u64,
}

impl Change {
    fn write(area: &'static str, name: String, bytes: Vec<u8>) -> Self {
        Change { area, name, is_removal: false, bytes }
    }

    fn remove_record(name: String) -> Self {
        Change { area: "history", name, is_removal: true, bytes: Vec::new() }
    }
}

impl Pending {
    pub fn new(unique: String) -> Self {
        Pending { unique, ..Pending::default() }
    }

    pub fn add(&mut self, id: String, packed: Option<Arc<Packed>>) {
        self.has_index = true;
        self.sessions.remove(&id);
        self.absorbed.remove(&id);
        match packed {
            Some(packed) => _ = self.sessions.insert(id, packed),
            None => _ = self.absorbed.insert(id),
        }
    }

    pub fn note_indexed(&mut self, summary: &SessionSummary) {
        if summary.is_kept_only {
            self.gone.insert(summary.id.clone());
        }
    }
}

impl Keeper {
    /// The next batch, which counts as stored unless [`Keeper::undo_batch`] follows. `None` if there is nothing left.
    pub fn next_batch(&mut self, library: &mut Library) -> Option<Vec<Change>> {
        self.pending.batch.clear();
        let mut changes = Vec::new();
        if !self.pending.sessions.is_empty() {
            let mut bytes = 0;
            while let Some((_, packed)) = (bytes < BATCH_BYTES).then(|| self.pending.sessions.pop_first()).flatten() {
                bytes += self.hand_out_record(library, packed, &mut changes);
            }
            return Some(changes);
        }
        let absorbed = self.pending.absorbed.drain().filter_map(|id| self.records.remove(&id));
        changes.extend(absorbed.flat_map(|records| records.names).map(Change::remove_record));
        if changes.is_empty() {
            changes.push(Change::write("index", "index".to_owned(), self.due_index(library)?));
        }
        Some(changes)
    }

    pub fn undo_batch(&mut self) {
        for (packed, earlier_names) in std::mem::take(&mut self.pending.batch) {
            let records = self.records.entry(packed.outline.id.clone()).or_default();
            records.names.extend(earlier_names);
            records.stored = None;
            self.pending.sessions.entry(packed.outline.id.clone()).or_insert(packed);
        }
        self.pending.has_index = true;
    }

    /// Gives the number of bytes that it dealt with.
    fn hand_out_record(&mut self, library: &mut Library, packed: Arc<Packed>, changes: &mut Vec<Change>) -> usize {
        let id = &packed.outline.id;
        let records = self.records.entry(id.clone()).or_default();
        // Writing it again could only lose what another build knows and this one does not.
        if records.stored.as_ref().is_some_and(|(stored, _)| Arc::ptr_eq(stored, &packed)) {
            return 0;
        }
        let Some(recording) = packed.recording() else { return 0 };
        let bytes = record::encode(&recording, packed.outline.is_report);
        let (start, size) = (record::name_start(id, &bytes), bytes.len());
        let was_stored = records.stored.replace((Arc::clone(&packed), size)).is_some();
        if was_stored && records.names.iter().all(|name| name.starts_with(&start)) {
            return size;
        }

        self.pending.count += 1;
        let name = format!("{start}-{}{:x}", self.pending.unique, self.pending.count);
        let mut earlier_names = std::mem::replace(&mut records.names, vec![name.clone()]);
        changes.push(Change::write("history", name, bytes));
        let session_part = record::session_part(id);
        for name in self.damaged.extract_if(.., |name| name.starts_with(&session_part)) {
            library.note("damaged-history", &name, None);
            earlier_names.push(name);
        }
        changes.extend(earlier_names.iter().cloned().map(Change::remove_record));
        self.pending.batch.push((packed, earlier_names));
        size
    }

    /// `None` if the stored one still holds, or if the library is not as its records have it.
    fn due_index(&mut self, library: &Library) -> Option<Vec<u8>> {
        if library.is_loading || !library.groups.is_kept() || self.needs_history(library) {
            return None;
        }
        let gone = library.shelf.all().map(Settled::summary).filter(|summary| summary.is_kept_only);
        let gone: FxHashSet<_> = gone.map(|summary| summary.id.clone()).collect();
        if !self.pending.has_index && gone == self.pending.gone {
            return None;
        }
        let sessions = library.shelf.all().map(|settled| indexed(settled, self.records.get(&settled.summary().id)?));
        let index = Index { groups: library.groups.index(), sessions: sessions.collect::<Option<_>>()? };
        let bytes = index.encode();
        (self.pending.has_index, self.pending.gone) = (false, gone);
        Some(bytes)
    }
}

fn indexed<'a>(settled: &'a Settled, records: &'a Records) -> Option<IndexedSession<'a>> {
    let (_, record_bytes) = records.stored.as_ref().filter(|(stored, _)| Arc::ptr_eq(stored, &settled.packed))?;
    Some(IndexedSession {
        record_name: Cow::Borrowed(records.names.first()?),
        record_bytes: *record_bytes,
        outline: Cow::Borrowed(&settled.packed.outline),
        settlement: Cow::Borrowed(&settled.settlement),
        points: Cow::Borrowed(&settled.points),
        rules_id: settled.rules_id,
        listed: Cow::Borrowed(&settled.listed),
    })
}
