//! Sessions, worked out from recordings when they are asked for.

use super::library::Library;
use super::linked::Linked;
use crate::analysis;
use crate::export::{Ids, recording_without_text};
use crate::model::Session;
use crate::recording::Recording;
use std::sync::Arc;

/// A recording, with its copies settled, and the session that it gives under the library's settings.
///
/// Their agents are in the same order.
pub(crate) struct Derived {
    pub recording: Recording,
    pub session: Session,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    WithText,
    /// As a shared page would have it, but under the real ids.
    WithoutText,
    Shared,
}

impl Library {
    /// Some sessions or all, newest first. Each is made as it is reached, so hold on to no more of them than you need.
    pub(crate) fn each(&self, ids: Option<&[String]>, has_text: bool) -> impl ExactSizeIterator<Item = Arc<Derived>> {
        self.each_shown(ids, if has_text { Shown::WithText } else { Shown::WithoutText })
    }

    pub(crate) fn each_shown(
        &self,
        ids: Option<&[String]>,
        shown: Shown,
    ) -> impl ExactSizeIterator<Item = Arc<Derived>> {
        self.whole(ids).into_iter().map(move |linked| {
            let recording = recording_of(linked, shown);
            if shown == Shown::WithText {
                return Arc::new(Derived { recording, session: linked.session().clone() });
            }
            let mut session = analysis::analyse(&recording, &self.settings, &self.prices);
            if !linked.outline.points.is_empty() {
                analysis::apply_compaction_points(&mut session, &linked.outline.points, &self.settings, &self.prices);
            }
            if shown == Shown::WithoutText {
                session.is_kept_only = linked.session().is_kept_only;
                for (agent, with_text) in session.agents.iter_mut().zip(&linked.session().agents) {
                    agent.is_live = with_text.is_live;
                }
            }
            Arc::new(Derived { recording, session })
        })
    }

    /// The recordings alone, which spares the analysis.
    pub(crate) fn recordings(&self, ids: Option<&[String]>, shown: Shown) -> impl Iterator<Item = Recording> {
        self.whole(ids).into_iter().map(move |linked| recording_of(linked, shown))
    }

    fn whole(&self, ids: Option<&[String]>) -> Vec<&Linked> {
        self.chosen(ids).into_iter().filter(|linked| linked.is_whole()).collect()
    }
}

fn recording_of(linked: &Linked, shown: Shown) -> Recording {
    let recording = linked.recording.clone().unwrap_or_else(|| crate::upgrade::recording_of(linked.session().clone()));
    match shown {
        Shown::WithText => recording,
        Shown::WithoutText => recording_without_text(&recording, Ids::Real),
        Shown::Shared => recording_without_text(&recording, Ids::Hidden),
    }
}
