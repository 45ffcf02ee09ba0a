//! Passes the points of compaction that some sessions show on to the other sessions of their project.

use super::library::Library;
use super::linked::Linked;
use crate::analysis::apply_compaction_points;
use rustc_hash::{FxHashMap, FxHashSet};

/// What has to be looked at again.
#[derive(Default)]
pub struct WindowsDue {
    sessions: FxHashSet<String>,
    projects: FxHashSet<String>,
}

impl WindowsDue {
    /// For a session before it is linked again, and after.
    pub fn note(&mut self, linked: Option<&Linked>) {
        let Some(Linked { outline, .. }) = linked else { return };
        self.sessions.insert(outline.summary.id.clone());
        self.projects.extend(outline.clues.project().filter(|_| outline.clues.has_points()).map(str::to_owned));
    }
}

impl Library {
    /// Gives the sessions that changed. One that was saved stays as it is.
    pub(super) fn share_compaction_points(&mut self) -> Vec<String> {
        let due = std::mem::take(&mut self.windows_due);
        if due.sessions.is_empty() {
            return Vec::new();
        }
        let outlines = || self.sessions.values().map(|linked| &linked.outline);
        let mut with_points = FxHashMap::<_, Vec<_>>::default();
        for outline in outlines().filter(|outline| outline.clues.has_points()) {
            with_points.entry(outline.clues.project()).or_default().push(&outline.clues);
        }
        let mut changes = Vec::new();
        for outline in outlines().filter(|outline| !outline.summary.is_saved) {
            let (id, project) = (&outline.summary.id, outline.clues.project());
            if due.sessions.contains(id) || project.is_some_and(|project| due.projects.contains(project)) {
                let points = outline.clues.answers(with_points.get(&project).into_iter().flatten().copied());
                changes.extend((points != outline.points).then(|| (id.clone(), points)));
            }
        }
        let apply = |(id, points): (String, Vec<_>)| {
            let mut linked = self.sessions.remove(&id)?;
            let recording = linked.recording.take();
            let (mut session, mut outline) = linked.into_parts();
            apply_compaction_points(&mut session, &points, &self.settings, &self.prices);
            outline.points = points;
            let mut linked = Linked::new(session, outline);
            linked.recording = recording;
            self.sessions.insert(id.clone(), linked);
            Some(id)
        };
        changes.into_iter().filter_map(apply).collect()
    }
}
