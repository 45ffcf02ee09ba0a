//! Sessions, worked out from recordings when they are asked for.

use super::library::Library;
use crate::export;
use crate::model::Session;
use crate::recording::Recording;
use std::sync::Arc;

/// A recording, with its copies settled, and the session that it gives under the library's settings.
///
/// Their agents are in the same order, unless the recording is only `saved`. Then it has none of its own.
pub(crate) struct Derived {
    pub recording: Recording,
    pub session: Session,
}

impl Library {
    /// Some sessions or all, newest first. Each is made as it is reached, so hold on to no more of them than you need.
    pub(crate) fn each(&self, ids: Option<&[String]>, has_text: bool) -> impl ExactSizeIterator<Item = Arc<Derived>> {
        let chosen: Vec<_> = self.chosen(ids).into_iter().filter(|linked| linked.is_whole()).collect();
        chosen.into_iter().map(move |linked| {
            let session = linked.session();
            let recording = linked.recording.clone().unwrap_or_else(|| crate::upgrade::recording_of(session.clone()));
            let session = if has_text { session.clone() } else { export::session_without_text_with_ids(session) };
            Arc::new(Derived { recording, session })
        })
    }
}
