//! Each session's part in a profile or a replay, worked out once and held until the session changes.

use super::derived::Shown;
use super::library::Library;
use super::rules::Rules;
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
        &self.rules.prices
    }

    pub(super) fn chosen_work(&self, ids: Option<&[String]>) -> Vec<Arc<SessionWork>> {
        self.whole(ids).into_iter().filter_map(|settled| self.whole_work(&settled.summary().id, true)).collect()
    }

    /// Works out ahead, side by side, what [`Library::whole_work`] is about to be asked for.
    pub(crate) fn prepare_work(&self, ids: Option<&[String]>, has_text: bool) {
        let key = WorkKey { has_text, filter: None };
        let mut due = self.whole(ids);
        due.retain(|settled| settled.cache.work.0[0].borrow().as_ref().is_none_or(|(held, _)| *held != key));
        let sources = due.iter().map(|settled| self.source(settled)).collect();
        let made = self
            .rules
            .map(sources, |source, rules| work_of(&source.recording(Shown::with_text(has_text)), &Counted::ALL, rules));
        for (settled, work) in due.into_iter().zip(made) {
            settled.cache.work.0[0].replace(Some((key, Some(Arc::new(work)))));
        }
    }

    /// Of all of a session's requests.
    pub(crate) fn whole_work(&self, id: &str, has_text: bool) -> Option<Arc<SessionWork>> {
        self.held_work(id, WorkKey { has_text, filter: None }, || {
            let recording = self.recordings(Some(&[id.to_owned()]), Shown::with_text(has_text)).next()?;
            Some(Arc::new(self.work_of(&recording, &Counted::ALL)))
        })
    }

    /// What was made for this key, or else what `make` gives.
    pub(crate) fn held_work(
        &self,
        id: &str,
        key: WorkKey,
        make: impl FnOnce() -> Option<Arc<SessionWork>>,
    ) -> Option<Arc<SessionWork>> {
        let settled = self.shelf.get(id).filter(|settled| settled.packed.has_body())?;
        let slot = &settled.cache.work.0[usize::from(key.filter.is_some())];
        if let Some((_, work)) = slot.borrow().as_ref().filter(|(held, _)| *held == key) {
            return work.clone();
        }
        let work = make();
        slot.replace(Some((key, work.clone())));
        work
    }

    pub(crate) fn work_of(&self, recording: &Recording, counted: &Counted) -> SessionWork {
        work_of(recording, counted, &self.rules)
    }

    /// Of a session that has figures but no requests to replay.
    pub(crate) fn work_of_figures(&self, session: Session) -> SessionWork {
        let remedies = formats::remedies(session.format);
        SessionWork::of_figures(session, remedies, &self.rules.prices)
    }
}

fn work_of(recording: &Recording, counted: &Counted, rules: &Rules) -> SessionWork {
    SessionWork::of(recording, counted, formats::remedies(recording.format), &rules.settings, &rules.prices)
}
