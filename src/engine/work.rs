//! The sessions of a selection, in the small form that a profile and a replay take.

use super::selection::{Selected, Selection};
use crate::analysis::SessionWork;
use crate::pipeline::work::WorkKey;
use crate::scan::hash;
use std::slice;
use std::sync::Arc;

impl Selection<'_> {
    /// Newest first. The library holds on to them, so asking again costs little.
    pub(super) fn work(&self, ids: Option<&[String]>, has_text: bool) -> Vec<Arc<SessionWork>> {
        let filter = Some(hash(&serde_json::to_vec(self.wanted).unwrap_or_default(), 0));
        let work_of = |id: &String, is_whole: bool| {
            if is_whole {
                return self.library.whole_work(id, has_text);
            }
            self.library.held_work(id, WorkKey { has_text, filter }, || {
                let selected = self.each(Some(slice::from_ref(id)), has_text).next()?;
                match selected.counted.is_all() {
                    true => self.library.whole_work(id, has_text),
                    false => Some(Arc::new(self.part_of(&selected))),
                }
            })
        };
        let candidates = self.candidates(ids);
        let whole: Vec<_> = candidates.iter().filter(|(_, is_whole)| *is_whole).map(|(it, _)| it.id.clone()).collect();
        self.library.prepare_work(Some(&whole), has_text);
        candidates.into_iter().filter_map(|(summary, is_whole)| work_of(&summary.id, is_whole)).collect()
    }

    fn part_of(&self, selected: &Selected) -> SessionWork {
        let (recording, figures) = (&selected.derived.recording, selected.figures());
        if recording.saved.is_some() {
            return self.library.work_of_figures(figures.into_owned());
        }
        let mut work = self.library.work_of(recording, &selected.counted);
        work.take_costs_from(&figures);
        work
    }
}
