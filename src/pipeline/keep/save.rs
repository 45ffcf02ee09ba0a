//! What is still to be stored, handed out a batch at a time: the history first, then digests, and last the index.
//!
//! No lock is needed. A record is never changed: a new one gets a name of its own, and only then are those removed that
//! it was made from. So whatever stops or runs alongside, each session has a record, and at worst two.

use super::Keeper;
use super::cache::{self, Index};
use super::record::{self, Record};
use crate::pipeline::library::Library;
use rustc_hash::FxHashSet;
use std::borrow::Cow;

const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Area {
    History,
    Digests,
    Index,
}

/// Takes a name and its bytes, or no bytes for one to remove once the rest of the batch is stored.
type Change<'a> = &'a mut dyn FnMut(Area, &str, Option<&[u8]>);

#[derive(Default)]
pub struct Pending {
    sessions: FxHashSet<String>,
    digests: FxHashSet<String>,
    obsolete_records: Vec<String>,
    obsolete_digests: FxHashSet<String>,
    has_index: bool,
    /// What the latest batch held, in case it fails: sessions with the names of their earlier records, and paths.
    batch_sessions: Vec<(String, Vec<String>)>,
    batch_digests: Vec<String>,
    /// With a count, it makes names that no other process makes.
    unique: String,
    count: u64,
}

impl Pending {
    pub fn new(sessions: FxHashSet<String>, unique: String) -> Self {
        Pending { sessions, unique, ..Pending::default() }
    }

    pub fn store_session(&mut self, id: String) {
        self.sessions.insert(id);
        self.store_index();
    }

    pub fn cache_digest(&mut self, path: String) {
        self.obsolete_digests.remove(&cache::digest_name(&path));
        self.digests.insert(path);
        self.store_index();
    }

    pub fn remove_records(&mut self, names: Vec<String>) {
        self.obsolete_records.extend(names);
        self.store_index();
    }

    pub fn remove_digest(&mut self, name: String) {
        self.obsolete_digests.insert(name);
        self.store_index();
    }

    pub fn store_index(&mut self) {
        self.has_index = true;
    }
}

impl Keeper {
    /// Hands out the next batch, which counts as stored unless [`Keeper::undo_batch`] follows. False if there is none.
    /// The library must be linked.
    pub fn next_batch(&mut self, library: &mut Library, change: Change) -> bool {
        self.pending.batch_sessions.clear();
        self.pending.batch_digests.clear();
        let has_more = self.pending.has_index;
        if !self.pending.sessions.is_empty() {
            for_batch(std::mem::take(&mut self.pending.sessions), |id| self.hand_out_record(library, id, change))
                .for_each(|id| self.pending.store_session(id));
        } else if !self.pending.obsolete_records.is_empty() || !self.pending.obsolete_digests.is_empty() {
            self.pending.obsolete_records.drain(..).for_each(|name| change(Area::History, &name, None));
            self.pending.obsolete_digests.drain().for_each(|name| change(Area::Digests, &name, None));
        } else if !self.pending.digests.is_empty() {
            for_batch(std::mem::take(&mut self.pending.digests), |path| self.hand_out_digest(library, path, change))
                .for_each(|path| self.pending.cache_digest(path));
        } else if std::mem::take(&mut self.pending.has_index) && self.is_current() {
            change(Area::Index, "index", Some(&self.index(library).encode()));
        }
        has_more
    }

    pub fn undo_batch(&mut self) {
        for (id, earlier_names) in std::mem::take(&mut self.pending.batch_sessions) {
            let kept = self.sessions.entry(id.clone()).or_default();
            kept.record_names.extend(earlier_names);
            kept.is_stored = false;
            self.pending.store_session(id);
        }
        self.pending.digests.extend(self.pending.batch_digests.drain(..));
        self.pending.store_index();
    }

    /// Gives the number of bytes that it dealt with.
    fn hand_out_record(&mut self, library: &mut Library, id: String, change: Change) -> usize {
        let Some(linked) = library.sessions.get(&id) else { return 0 };
        let kept = self.sessions.entry(id.clone()).or_default();
        let is_saved = linked.outline.summary.is_saved;
        // Writing it again could only lose what another build knows and this one does not.
        if kept.displaced.take().is_none() && is_saved && kept.is_stored {
            return 0;
        }
        let mut keys = if is_saved { record::decode_claims(&kept.claims) } else { Vec::new() };
        keys.extend(library.stores.iter().flat_map(|store| store.claims(&id)));
        kept.claims = record::encode_claims(keys);
        let bytes = Record::encode(linked, &kept.claims);
        let start = record::name_start(&id, &bytes);
        if kept.is_stored && kept.record_names.iter().all(|name| name.starts_with(&start)) {
            return bytes.len();
        }
        self.pending.count += 1;
        let name = format!("{start}-{}{:x}", self.pending.unique, self.pending.count);
        change(Area::History, &name, Some(&bytes));
        let mut earlier_names = std::mem::replace(&mut kept.record_names, vec![name]);
        kept.is_stored = true;
        let session_part = record::session_part(&id);
        for name in self.damaged.extract_if(.., |name| name.starts_with(&session_part)) {
            library.note("damaged-history", &name, None);
            earlier_names.push(name);
        }
        earlier_names.iter().for_each(|name| change(Area::History, name, None));
        self.pending.batch_sessions.push((id, earlier_names));
        bytes.len()
    }

    fn hand_out_digest(&mut self, library: &Library, path: String, change: Change) -> usize {
        let (Some(head), Some(stamp)) = (library.files.get(&path), self.stamps.get(&path)) else { return 0 };
        let Some(facts) = library.stores[head.format].facts(&path) else { return 0 };
        let bytes = cache::seal(head.clone(), facts.to_vec(), stamp);
        change(Area::Digests, &cache::digest_name(&path), Some(&bytes));
        self.pending.batch_digests.push(path);
        bytes.len()
    }

    fn index<'a>(&'a self, library: &'a Library) -> Index<'a> {
        let files = self.stamps.iter().filter_map(|(path, stamp)| {
            let head = library.files.get(path)?;
            Some((Cow::Borrowed(head), head.format, *stamp))
        });
        let outlines = self.sessions.iter().filter_map(|(id, kept)| {
            Some((kept.record_names.first()?.into(), Cow::Borrowed(&library.sessions.get(id)?.outline)))
        });
        Index {
            settings: serde_json::to_string(&library.settings).unwrap_or_default(),
            files: files.collect(),
            outlines: outlines.collect(),
            store_notes: library.store_notes(),
        }
    }
}

/// Works through some items until the bytes that `work` reports fill a batch. Gives the rest.
fn for_batch(
    items: FxHashSet<String>,
    mut work: impl FnMut(String) -> usize,
) -> std::collections::hash_set::IntoIter<String> {
    let (mut items, mut bytes) = (items.into_iter(), 0);
    while bytes < BATCH_BYTES {
        let Some(item) = items.next() else { break };
        bytes += work(item);
    }
    items
}
