//! Writes sessions of a library as a file to save.

use super::derived::{Derived, Shown};
use super::library::Library;
use crate::export::{self, ExportFormat, ExportOptions};
use crate::model::Session;
use crate::recording::Recording;
use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

impl Library {
    pub(crate) fn write_export(
        &self,
        format: ExportFormat,
        ids: Option<&[String]>,
        options: &ExportOptions,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let shown = if options.includes_text { Shown::WithText } else { Shown::Shared };
        let mut totals = self.totals(ids);
        if !options.includes_text {
            totals = export::summary_without_text(&totals);
        }
        let session = |derived: Arc<Derived>| {
            let session = derived.into_session();
            Cow::Owned(Session { owner: session.owner.or(options.owner.clone()), ..session })
        };
        let with_owner =
            |recording: Recording| Recording { owner: recording.owner.or(options.owner.clone()), ..recording };
        let sessions = self.each_shown(ids, shown).map(session);
        export::export(format, &totals, sessions, self.recordings(ids, shown).map(with_owner), out)
    }
}
