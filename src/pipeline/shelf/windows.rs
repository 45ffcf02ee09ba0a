//! Passes the points of compaction that some sessions show on to the other sessions of their project.

use super::{Settled, Shelf};
use rustc_hash::{FxHashMap, FxHashSet};

/// What has to be looked at again.
#[derive(Default)]
pub struct WindowsDue {
    entries: FxHashSet<usize>,
    projects: FxHashSet<String>,
}

impl WindowsDue {
    pub fn note(&mut self, at: usize, before: Option<&Settled>, after: Option<&Settled>) {
        let [before, after] = [before, after].map(|settled| settled.map(|it| &it.listed.clues));
        if before != after {
            self.entries.insert(at);
            let telling = [before, after].into_iter().flatten().filter(|clues| clues.has_points());
            self.projects.extend(telling.filter_map(|clues| clues.project()).map(str::to_owned));
        }
    }
}

impl Shelf {
    /// True if that changes some session. One that an earlier release stored keeps its windows.
    pub(super) fn share_compaction_points(&mut self) -> bool {
        let due = std::mem::take(&mut self.due.windows);
        if due.entries.is_empty() {
            return false;
        }
        let mut with_points = FxHashMap::<_, Vec<_>>::default();
        for clues in self.all().map(|settled| &settled.listed.clues).filter(|clues| clues.has_points()) {
            with_points.entry(clues.project()).or_default().push(clues);
        }
        let mut changes = Vec::new();
        for (at, entry) in self.entries.iter().enumerate() {
            let Some(settled) = entry.settled.as_ref().filter(|it| !it.packed.outline.is_upgraded) else { continue };
            let clues = &settled.listed.clues;
            if due.entries.contains(&at) || clues.project().is_some_and(|project| due.projects.contains(project)) {
                let points = clues.answers(with_points.get(&clues.project()).into_iter().flatten().copied());
                if points != entry.points {
                    changes.push((at, points));
                }
            }
        }
        let has_changes = !changes.is_empty();
        for (at, points) in changes {
            self.entries[at].points = points;
            self.due.settle.insert(at);
        }
        has_changes
    }
}
