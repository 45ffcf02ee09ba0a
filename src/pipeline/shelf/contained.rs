//! Finds sessions that are only a part of another. A subagent's log looks like a session of its own when it is read
//! before its parent's, or after that was deleted.

use super::Shelf;
use crate::pipeline::packed::Packed;
use crate::recording::RecordedFile;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The entries that have each file, by [`RecordedFile::identity`].
#[derive(Default)]
pub struct FileIndex(FxHashMap<u64, SmallVec<[u32; 2]>>);

/// A copy's files, by their identity.
struct Files<'a>(FxHashMap<u64, &'a RecordedFile>);

impl FileIndex {
    /// Adds the entry to `due`, with all that have a file in common with it.
    pub fn replace(&mut self, at: usize, earlier: Option<&Packed>, now: Option<&Packed>, due: &mut BTreeSet<usize>) {
        due.insert(at);
        for identity in earlier.into_iter().flat_map(identities) {
            self.0.entry(identity).or_default().retain(|other| *other as usize != at);
            due.extend(self.others(identity, at));
        }
        for identity in now.into_iter().flat_map(identities) {
            due.extend(self.others(identity, at));
            self.0.entry(identity).or_default().push(at as u32);
        }
    }

    fn others(&self, identity: u64, at: usize) -> impl Iterator<Item = usize> {
        self.0.get(&identity).into_iter().flatten().map(|&other| other as usize).filter(move |&other| other != at)
    }
}

fn identities(packed: &Packed) -> impl Iterator<Item = u64> {
    packed.outline.files.iter().filter_map(RecordedFile::identity)
}

impl<'a> Files<'a> {
    fn of(packed: &'a Packed) -> Self {
        let mut files = FxHashMap::<u64, &RecordedFile>::default();
        for file in &packed.outline.files {
            if let Some(known) = file.identity().map(|identity| files.entry(identity).or_insert(file)) {
                *known = std::cmp::max_by_key(*known, file, |it| it.extent());
            }
        }
        Files(files)
    }

    /// With at least as much in it.
    fn has(&self, file: &RecordedFile) -> bool {
        file.identity().and_then(|identity| self.0.get(&identity)).is_some_and(|own| own.extent() >= file.extent())
    }

    /// Whether it has the transcripts of a copy, or all of its documents if it has none. A sidecar may have changed.
    fn holds(&self, part: &Packed) -> bool {
        let mut files = telling_files(part).peekable();
        files.peek().is_some() && files.all(|file| self.has(file))
    }
}

fn telling_files(packed: &Packed) -> impl Iterator<Item = &RecordedFile> {
    let files = || packed.outline.files.iter().filter(|file| file.identity().is_some());
    let has_transcripts = files().any(|file| file.lines.read > 0);
    files().filter(move |file| file.lines.read > 0 || !has_transcripts)
}

impl Shelf {
    pub(super) fn is_contained(&self, at: usize) -> bool {
        let Some(packed) = &self.entries[at].joined else { return false };
        let Some(identity) = telling_files(packed).find_map(RecordedFile::identity) else { return false };
        let mut others = self.by_file.others(identity, at).filter_map(|other| self.entries[other].joined.as_ref());
        others.any(|other| other.outline.files.len() > packed.outline.files.len() && Files::of(other).holds(packed))
    }

    /// Whether all that some logs add to a kept session is what is left of others, whose own logs are partly gone.
    pub(super) fn adds_only_leftovers(&self, at: usize, logs: &Packed) -> bool {
        let own = self.entries[at].kept.first().map(|kept| Files::of(kept));
        let is_added =
            |file: &&RecordedFile| file.identity().is_some() && !own.as_ref().is_some_and(|own| own.has(file));
        let is_leftover = |file: &RecordedFile| {
            let others = file.identity().into_iter().flat_map(|identity| self.by_file.others(identity, at));
            let mut kept = others.flat_map(|other| &self.entries[other].kept);
            kept.any(|other| Files::of(other).has(file) && !Files::of(logs).holds(other))
        };
        let mut added = logs.outline.files.iter().filter(is_added).peekable();
        !logs.outline.is_report && added.peek().is_some() && added.all(is_leftover)
    }
}
