//! A library that outlasts its logs. This decides what to store and what it means; JavaScript does the IO.
//!
//! The history has a `record` for each session, which every later release opens. The `cache` has the digest of every
//! file ever seen and an index, for this build alone. While the cache is whole, a deleted file simply stays in the
//! library. Where it is not, `merge` keeps a session from losing anything to a poorer copy of itself.
#![doc(hidden)]

mod cache;
mod merge;
mod record;
mod restore;
mod save;

pub use cache::Stamp;
pub use save::Area;

use super::library::Library;
use super::linked::{Linked, Outline};
use super::reader::Digest;
use crate::format::file_name;
use merge::Choice;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Keeper {
    sessions: FxHashMap<String, Kept>,
    /// The files whose digests are in the cache, or are to go there.
    stamps: FxHashMap<String, Stamp>,
    restoring: Option<restore::Restoring>,
    pending: save::Pending,
    /// Records that could not be read.
    damaged: Vec<String>,
    /// Sessions that lack files which may yet come.
    postponed: FxHashSet<String>,
    /// The files of the sessions that were restored.
    recorded: merge::Recorded,
    /// Sessions that their files no longer make, though all are there. They may have become a part of another.
    dissolved: Vec<String>,
    /// Files that may be kept ones under a new path.
    arrived: Vec<String>,
    /// An input has been listed, so a file that is not open is gone.
    has_input: bool,
    needs_review: bool,
}

/// A session that has a record.
#[derive(Default)]
struct Kept {
    /// More than one if two processes each wrote their own.
    record_names: Vec<String>,
    /// The one record is known to be stored, and to hold the kept copy.
    is_stored: bool,
    claims: String,
    has_reserved: bool,
    /// The kept copy, while the library shows another that is not stored yet.
    displaced: Option<Linked>,
}

impl Keeper {
    /// Nothing is linked until [`Keeper::finish_restoring`].
    pub fn new(library: &Library, unique: String) -> Self {
        let pending = save::Pending::new(library.sessions.keys().cloned().collect(), unique);
        Keeper { restoring: Some(restore::Restoring::default()), pending, ..Keeper::default() }
    }

    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        self.stamps.get(path).copied()
    }

    /// Without a stamp, as after a failed read, the digest does not replace the one in the cache.
    pub fn add(&mut self, library: &mut Library, digest: Digest, stamp: Option<Stamp>) {
        let path = digest.head.path.clone();
        if !library.files.contains_key(&path) {
            self.arrived.push(path.clone());
        }
        library.add(digest);
        self.note_read(library, path, stamp);
    }

    /// For a file that the library has read.
    pub fn note_read(&mut self, library: &Library, path: String, stamp: Option<Stamp>) {
        let has_facts = library.files.get(&path).and_then(|head| library.stores[head.format].facts(&path)).is_some();
        match stamp.filter(|_| has_facts) {
            Some(stamp) => {
                self.stamps.insert(path.clone(), stamp);
                self.pending.cache_digest(path);
            }
            None => _ = self.stamps.remove(&path),
        }
        self.needs_review = true;
    }

    /// A file that is not open stays in the library, but cannot be read again.
    pub fn set_open(&mut self, library: &mut Library, path: &str, is_open: bool) {
        if is_open {
            library.closed.remove(path);
        } else if library.files.contains_key(path) {
            library.closed.insert(path.to_owned());
        }
        self.needs_review = true;
    }

    pub fn remove(&mut self, library: &mut Library, path: &str) {
        library.remove(path);
        self.stamps.remove(path);
        self.pending.remove_digest(cache::digest_name(path));
    }

    pub fn note_input(&mut self) {
        (self.has_input, self.needs_review) = (true, true);
    }

    /// As [`Library::link`].
    pub fn link(&mut self, library: &mut Library, goes_on: &mut dyn FnMut(&str) -> bool) -> bool {
        if self.restoring.is_none() {
            if !library.is_loading {
                library.stale.extend(self.postponed.drain());
                self.remove_moved(library);
            }
            let mut changed = Vec::new();
            let is_linked = library.link(&mut |library, id, fresh| self.put(library, id, fresh), &mut |id| {
                changed.push(id.to_owned());
                goes_on(id)
            });
            self.needs_review |= !changed.is_empty();
            changed.into_iter().for_each(|id| self.pending.store_session(id));
            if !is_linked || self.remove_absorbed(library, goes_on) {
                return false;
            }
        }
        if !library.is_loading && std::mem::take(&mut self.needs_review) {
            self.review(library).iter().for_each(|id| _ = goes_on(id));
        }
        true
    }

    /// Shows a newly linked session, its kept copy, or what both have.
    fn put(&mut self, library: &mut Library, id: &str, fresh: Option<Linked>) {
        let shown = library.sessions.remove(id);
        let was_kept_only = shown.as_ref().is_some_and(|shown| shown.outline.summary.is_kept_only);
        let kept = self.sessions.get_mut(id).and_then(|kept| Some((kept.displaced.take().or(shown)?, kept)));
        let Some((mut copy, kept)) = kept else {
            // What is left of a partly deleted session can look like another, such as a subagent's run by itself.
            return library.put_session(id, fresh.filter(|fresh| !self.recorded.has_all_of(&fresh.outline)));
        };

        let is_covered = fresh.as_ref().is_some_and(|fresh| merge::covers(&fresh.outline, &copy.outline));
        if library.is_loading && !is_covered {
            self.postponed.insert(id.to_owned());
            return library.put_session(id, Some(copy));
        }
        let choice = match &fresh {
            // A format with claims settles that by itself.
            Some(fresh) if !kept.claims.is_empty() || !merge::counts_inherited(fresh, &copy) => {
                merge::choose(&copy, fresh)
            }
            _ => Choice::Kept,
        };
        let is_there = |(path, fingerprint, lines): merge::FileVersion| {
            library.file_totals(&path).is_some_and(|now| now.fingerprint == fingerprint && now.lines.read >= lines)
        };
        if fresh.is_none() && merge::versions(&copy.outline).all(is_there) {
            self.dissolved.push(id.to_owned());
        } else if !matches!(choice, Choice::Fresh) {
            kept.reserve(library, id);
        }
        let sources = fresh.as_ref().map(|fresh| fresh.outline.sources.clone()).unwrap_or_default();
        let mut shown = match (choice, fresh) {
            (Choice::Fresh, Some(fresh)) => {
                kept.displaced = Some(copy);
                fresh
            }
            (Choice::Both(both), _) => {
                kept.displaced = Some(copy);
                *both
            }
            _ => {
                copy.outline.summary.is_saved = true;
                copy
            }
        };
        shown.outline.sources = sources;
        shown.set_kept_only(was_kept_only);
        library.put_session(id, Some(shown));
    }

    /// Drops the sessions whose files another now counts, as when a subagent's log was seen before its parent's.
    /// True if there may be more to link.
    fn remove_absorbed(&mut self, library: &mut Library, on_change: &mut dyn FnMut(&str) -> bool) -> bool {
        if self.dissolved.is_empty() {
            return false;
        }
        let current = library.sessions.values().filter(|linked| !linked.outline.summary.is_saved);
        let counted: FxHashSet<_> = current.flat_map(Linked::paths).map(str::to_owned).collect();
        for id in std::mem::take(&mut self.dissolved) {
            let copy = library.sessions.get(&id).filter(|linked| linked.outline.summary.is_saved);
            let (Some(copy), Some(kept)) = (copy, self.sessions.get_mut(&id)) else { continue };
            if copy.paths().next().is_some() && copy.paths().all(|path| counted.contains(path)) {
                self.pending.remove_records(std::mem::take(&mut kept.record_names));
                self.sessions.remove(&id);
                library.sessions.remove(&id);
                on_change(&id);
            } else {
                kept.reserve(library, &id);
            }
        }
        true
    }

    /// Brings the marks on the sessions in line with the files that are open. Gives the sessions that changed.
    fn review(&mut self, library: &mut Library) -> Vec<String> {
        let marks = |linked: &Linked| {
            let Outline { summary, files, sources, .. } = &linked.outline;
            let has_transcripts = library.has_transcripts(linked);
            // A file that is still open may be one that sessions share, or hold another session by now.
            let had_transcripts = sources.values().flatten().next().is_some()
                || summary.is_saved && files.iter().any(|file| file.lines.read > 0);
            let is_gone =
                if had_transcripts { !has_transcripts } else { !linked.paths().any(|it| library.is_open(it)) };
            let marks = (has_transcripts, if self.has_input { is_gone } else { summary.is_kept_only });
            (marks != (summary.has_transcripts, summary.is_kept_only)).then(|| (summary.id.clone(), marks))
        };
        let changed: Vec<_> = library.sessions.values().filter_map(marks).collect();
        for (id, (has_transcripts, is_kept_only)) in &changed {
            let Some(linked) = library.sessions.get_mut(id) else { continue };
            if linked.outline.summary.is_kept_only != *is_kept_only {
                self.pending.store_index();
            }
            linked.outline.summary.has_transcripts = *has_transcripts;
            linked.set_kept_only(*is_kept_only);
        }
        changed.into_iter().map(|(id, _)| id).collect()
    }

    /// Forgets files that have come again under another top folder, which would otherwise be there twice for good.
    fn remove_moved(&mut self, library: &mut Library) {
        let arrived = std::mem::take(&mut self.arrived);
        let mut closed = FxHashMap::<_, Vec<_>>::default();
        for path in library.closed.iter().filter(|_| !arrived.is_empty()) {
            closed.entry(file_name(path)).or_default().push(path);
        }
        let earlier =
            |path| closed.get(file_name(path)).into_iter().flatten().find(|old| has_moved(library, old, path));
        let moved: Vec<_> = arrived.iter().filter_map(|path| earlier(path)).map(|old| (*old).clone()).collect();
        moved.iter().for_each(|path| self.remove(library, path));
    }
}

/// The path is not enough, since two runs of one program can lay out their folders alike.
fn has_moved(library: &Library, old_path: &str, new_path: &str) -> bool {
    let (Some(old), Some(new)) = (library.files.get(old_path), library.files.get(new_path)) else { return false };
    let facts = |path, format: usize| library.stores[format].facts(path);
    merge::is_same_place(old_path, new_path)
        && library.is_open(new_path)
        && match (old.resume, new.resume) {
            (Some(old), Some(new)) => old.samples[0] == new.samples[0] && new.offset >= old.offset,
            _ => facts(old_path, old.format) == facts(new_path, new.format),
        }
}

impl Kept {
    /// Keeps other sessions from counting what this one owns, now that its files no longer say so.
    fn reserve(&mut self, library: &mut Library, id: &str) {
        if !std::mem::replace(&mut self.has_reserved, true) {
            let keys = record::decode_claims(&self.claims);
            library.stores.iter_mut().for_each(|store| store.reserve(id, &keys));
        }
    }
}
