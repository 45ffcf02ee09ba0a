//! The sessions of a library. Each may have come several times: from logs, from a kept history and from reports.
//!
//! Bringing one up to date has three steps: its copies are joined (`join`), it is set aside if it is only a part of
//! another session (`contained`), and what other sessions own is taken out of it (`owners`).

mod contained;
mod join;
mod marks;
mod owners;
mod settle;
mod windows;

pub use marks::Surroundings;

use super::derived::DerivedCache;
use super::listed::Listed;
use super::packed::{Label, Packed};
use super::rules::Rules;
use crate::analysis::CompactionPoint;
use crate::format::LabelFor;
use crate::model::SessionSummary;
use crate::recording::{Recording, Settlement};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Shelf {
    /// An entry keeps its place for good, so that the indexes can name it by that.
    entries: Vec<Entry>,
    by_id: FxHashMap<String, usize>,
    labels: FxHashMap<LabelFor, String>,
    owners: owners::Owners,
    by_file: contained::FileIndex,
    /// Entries from a kept library's index, which the two indexes lack until something changes.
    unindexed: Vec<usize>,
    due: Due,
    /// The ids of the sessions that have changed, come or gone since a host last asked.
    pub changed: Vec<String>,
}

/// The entries that wait for each step.
#[derive(Default)]
struct Due {
    /// Their kept copies come before all logs, which may hold what is left of them.
    restore: BTreeSet<usize>,
    join: BTreeSet<usize>,
    count: BTreeSet<usize>,
    settle: BTreeSet<usize>,
    windows: windows::WindowsDue,
    keep: BTreeSet<usize>,
    /// A step needs their recordings, and a kept library has read only its index.
    history: BTreeSet<usize>,
}

#[derive(Default)]
struct Entry {
    id: String,
    /// From a kept library: one, or one for each of the processes that wrote it at once.
    kept: Vec<Arc<Packed>>,
    /// From the files that are open, each with the id of its link.
    fresh: Vec<(u32, Arc<Packed>)>,
    /// What its latest link worked out. It holds unless a later step changes the session.
    proposed: Option<Box<Settled>>,
    joined: Option<Arc<Packed>>,
    /// The same, unless it is a part of another session.
    counted: Option<Arc<Packed>>,
    /// Those that its neighbours have for it.
    points: Vec<CompactionPoint>,
    settled: Option<Box<Settled>>,
}

/// A session as it is shown.
pub struct Settled {
    pub packed: Arc<Packed>,
    pub settlement: Settlement,
    pub points: Vec<CompactionPoint>,
    pub rules_id: u64,
    pub listed: Listed,
    pub cache: DerivedCache,
}

impl Settled {
    pub fn new(packed: Arc<Packed>, listed: Listed, rules_id: u64) -> Self {
        let (settlement, points, cache) = Default::default();
        Settled { packed, settlement, points, rules_id, listed, cache }
    }

    pub fn summary(&self) -> &SessionSummary {
        &self.listed.summary
    }

    /// `None` while a kept library has only its index.
    pub fn recording(&self) -> Option<Recording> {
        settled_recording(&self.packed, &self.settlement)
    }
}

pub fn settled_recording(packed: &Packed, settlement: &Settlement) -> Option<Recording> {
    let mut recording = packed.recording()?;
    // An upgraded session has been counted already, and its figures are fixed.
    if !settlement.is_empty() && recording.saved.is_none() {
        recording.settle(settlement);
    }
    Some(recording)
}

impl Shelf {
    pub fn get(&self, id: &str) -> Option<&Settled> {
        self.entries[*self.by_id.get(id)?].settled.as_deref()
    }

    pub fn all(&self) -> impl Iterator<Item = &Settled> {
        self.entries.iter().filter_map(|entry| entry.settled.as_deref())
    }

    fn place(&mut self, id: &str) -> usize {
        if let Some(&at) = self.by_id.get(id) {
            return at;
        }
        self.by_id.insert(id.to_owned(), self.entries.len());
        self.entries.push(Entry { id: id.to_owned(), ..Entry::default() });
        self.entries.len() - 1
    }

    pub fn add_fresh(&mut self, link: u32, proposed: Settled) {
        let at = self.place(&proposed.packed.outline.id);
        self.entries[at].fresh.push((link, Arc::clone(&proposed.packed)));
        self.entries[at].proposed = Some(Box::new(proposed));
        self.due.join.insert(at);
    }

    pub fn remove_fresh(&mut self, link: u32, id: &str) {
        let at = self.place(id);
        self.entries[at].fresh.retain(|(other, _)| *other != link);
        self.due.join.insert(at);
    }

    pub fn add_kept(&mut self, packed: Arc<Packed>) {
        let at = self.place(&packed.outline.id);
        self.entries[at].kept.push(packed);
        self.due.restore.insert(at);
        self.due.join.insert(at);
    }

    /// A session from a kept library's index, for which no step is due.
    pub fn add_indexed(&mut self, settled: Settled) {
        let at = self.place(&settled.packed.outline.id);
        let entry = &mut self.entries[at];
        entry.kept.push(Arc::clone(&settled.packed));
        (entry.joined, entry.counted) = (Some(Arc::clone(&settled.packed)), Some(Arc::clone(&settled.packed)));
        entry.points.clone_from(&settled.points);
        entry.settled = Some(Box::new(settled));
        self.unindexed.push(at);
    }

    /// Takes back a session that the index had and the history has not. True if no other record has it.
    pub fn remove_kept(&mut self, packed: &Arc<Packed>) -> bool {
        let at = self.place(&packed.outline.id);
        self.entries[at].kept.retain(|other| !Arc::ptr_eq(other, packed));
        self.due.join.insert(at);
        self.entries[at].kept.is_empty()
    }

    pub fn set_labels(&mut self, labels: FxHashMap<LabelFor, String>) {
        self.labels = labels;
        for (at, entry) in self.entries.iter().enumerate() {
            if entry.joined.as_ref().is_some_and(|packed| self.given_label(packed) != packed.outline.label) {
                self.due.join.insert(at);
            }
        }
    }

    /// What the files that are there now say of it.
    fn given_label(&self, packed: &Packed) -> Label {
        let outline = &packed.outline;
        if self.labels.is_empty() || outline.is_report || outline.is_upgraded {
            return Label::default();
        }
        let path = outline.files.first().map_or("", |file| &file.path);
        let mut folders = path.match_indices('/').rev().map(|(at, _)| LabelFor::Project(path[..=at].to_owned()));
        let project = folders.find_map(|folder| self.labels.get(&folder)).cloned();
        Label { title: self.labels.get(&LabelFor::Title(outline.id.clone())).cloned(), project }
    }

    /// A kept copy has its label for good, even when the file that gave it is gone.
    fn label_of(&self, packed: &Packed) -> Label {
        let (given, own) = (self.given_label(packed), &packed.outline.label);
        Label { title: given.title.or(own.title.clone()), project: given.project.or(own.project.clone()) }
    }

    pub fn note_new_rules(&mut self) {
        self.due.settle.extend(0..self.entries.len());
    }

    pub fn lacks_history(&self) -> bool {
        !self.due.history.is_empty()
    }

    pub fn note_history(&mut self) {
        let waiting = std::mem::take(&mut self.due.history);
        self.due.join.extend(&waiting);
        self.due.settle.extend(waiting);
    }

    /// Takes the steps that are due, while `goes_on`. True if none is left.
    pub fn refresh(&mut self, rules: &Rules, is_loading: bool, goes_on: &mut dyn FnMut() -> bool) -> bool {
        loop {
            let has_worked =
                self.index_one() || self.settle_some(rules) || !is_loading && self.share_compaction_points();
            if !has_worked {
                return true;
            }
            if !goes_on() {
                return false;
            }
        }
    }

    /// Takes the steps before settling, and shows those of the newly linked sessions that need no more work.
    pub fn take_in(&mut self, rules: &Rules) {
        let linked = self.due.join.clone();
        while self.index_one() {}
        for at in linked {
            if self.due.settle.remove(&at) && self.settle_at_once(at, rules).is_some() {
                self.due.settle.insert(at);
            }
        }
    }

    /// Takes one of the steps before settling. False if none is due.
    fn index_one(&mut self) -> bool {
        if let Some(at) = self.due.restore.pop_first() {
            let fresh = std::mem::take(&mut self.entries[at].fresh);
            self.join(at);
            self.entries[at].fresh = fresh;
        } else if let Some(at) = self.due.join.pop_first() {
            self.join(at);
        } else if let Some(at) = self.due.count.pop_first() {
            self.count(at);
        } else {
            return false;
        }
        true
    }

    fn join(&mut self, at: usize) {
        if !self.entries[at].fresh.is_empty() {
            self.complete_indexes();
        }
        let entry = &self.entries[at];
        let fresh = entry.fresh.iter().map(|(_, packed)| packed).filter(|packed| !self.adds_only_leftovers(at, packed));
        let Ok(mut joined) = join::join_all(&entry.kept, fresh) else {
            self.due.history.insert(at);
            return;
        };
        if let Some(packed) = joined.as_mut().filter(|packed| self.label_of(packed) != packed.outline.label) {
            let Some(labelled) = packed.with_label(self.label_of(packed)) else {
                self.due.history.insert(at);
                return;
            };
            *packed = Arc::new(labelled);
        }
        self.due.keep.insert(at);
        if !is_same(&joined, &self.entries[at].joined) {
            self.complete_indexes();
            let earlier = std::mem::replace(&mut self.entries[at].joined, joined);
            self.by_file.replace(at, earlier.as_deref(), self.entries[at].joined.as_deref(), &mut self.due.count);
        }
    }

    fn count(&mut self, at: usize) {
        let counted = self.entries[at].joined.clone().filter(|_| !self.is_contained(at));
        if is_same(&counted, &self.entries[at].counted) {
            return;
        }
        if let Some(earlier) = std::mem::replace(&mut self.entries[at].counted, counted) {
            self.owners.release(at, &earlier.outline.claims, &self.entries, &mut self.due.settle);
        }
        self.owners.claim(at, &self.entries, &mut self.due.settle);
        self.due.settle.insert(at);
        self.due.keep.insert(at);
    }

    fn complete_indexes(&mut self) {
        let unindexed = std::mem::take(&mut self.unindexed);
        let claims = unindexed.iter().filter_map(|&at| self.entries[at].counted.as_ref());
        self.owners.reserve(claims.map(|packed| packed.outline.claims.keys.len()).sum());
        for at in unindexed {
            self.by_file.replace(at, None, self.entries[at].joined.as_deref(), &mut BTreeSet::new());
            self.owners.claim(at, &self.entries, &mut BTreeSet::new());
        }
    }

    /// From now on each session has what it has now, whatever becomes of its files. Gives the sessions for which that
    /// is news, each with the copy to store, or with none if another session has all of it.
    pub fn keep_all(&mut self) -> Vec<(String, Option<Arc<Packed>>)> {
        let keep = |at: usize| {
            let entry = &mut self.entries[at];
            entry.kept = entry.joined.iter().cloned().collect();
            entry.fresh.clear();
            (entry.id.clone(), entry.counted.clone())
        };
        std::mem::take(&mut self.due.keep).into_iter().map(keep).collect()
    }
}

fn is_same(a: &Option<Arc<Packed>>, b: &Option<Arc<Packed>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}
