//! Each session's part in a profile or a replay, worked out once and held until the session changes.

use super::library::Library;
use crate::analysis::{Counted, Prices, SessionWork};
use crate::formats;
use crate::model::Session;
use crate::recording::Recording;
use std::cell::RefCell;
use std::sync::Arc;

/// Which of a session's requests are meant, and how they are shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WorkKey {
    pub has_text: bool,
    /// A hash of the filter of requests, unless all count.
    pub filter: Option<u64>,
}

/// The whole session, and its part under the latest filter, which may be none.
#[derive(Default)]
pub(crate) struct WorkCache([RefCell<Option<Held>>; 2]);

type Held = (WorkKey, Option<Arc<SessionWork>>);

impl Library {
    pub(crate) fn prices(&self) -> &Prices {
        &self.prices
    }

    pub(super) fn chosen_work(&self, ids: Option<&[String]>) -> Vec<Arc<SessionWork>> {
        self.chosen(ids).into_iter().filter_map(|linked| self.whole_work(&linked.outline.summary.id, true)).collect()
    }

    /// Of all of a session's requests.
    pub(crate) fn whole_work(&self, id: &str, has_text: bool) -> Option<Arc<SessionWork>> {
        self.held_work(id, WorkKey { has_text, filter: None }, || {
            let derived = self.each(Some(&[id.to_owned()]), has_text).next()?;
            Some(Arc::new(self.work_of(&derived.recording, &Counted::ALL)))
        })
    }

    /// What was made for this key, or else what `make` gives.
    pub(crate) fn held_work(
        &self,
        id: &str,
        key: WorkKey,
        make: impl FnOnce() -> Option<Arc<SessionWork>>,
    ) -> Option<Arc<SessionWork>> {
        let linked = self.sessions.get(id).filter(|linked| linked.is_whole())?;
        let slot = &linked.work.0[usize::from(key.filter.is_some())];
        if let Some((_, work)) = slot.borrow().as_ref().filter(|(held, _)| *held == key) {
            return work.clone();
        }
        let work = make();
        slot.replace(Some((key, work.clone())));
        work
    }

    pub(crate) fn work_of(&self, recording: &Recording, counted: &Counted) -> SessionWork {
        SessionWork::of(recording, counted, formats::remedies(recording.format), &self.settings, &self.prices)
    }

    /// Of a session that has figures but no requests to replay.
    pub(crate) fn work_of_figures(&self, session: Session) -> SessionWork {
        let remedies = formats::remedies(session.format);
        SessionWork::of_figures(session, remedies, &self.prices)
    }
}
