//! Writes sessions of a library as a file to save.

use super::derived::{Derived, Shown};
use super::library::Library;
use crate::analysis::model_name;
use crate::export::{self, ExportFormat, ExportOptions};
use crate::model::{Session, Settings};
use crate::recording::Recording;
use std::borrow::Cow;
use std::collections::BTreeSet;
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
        let (mut totals, mut settings) = (self.totals(ids), self.settings_for(ids));
        if !options.includes_text {
            totals = export::summary_without_text(&totals);
            settings = export::without_text::settings(&settings);
        }
        let session = |derived: Arc<Derived>| {
            let session = derived.into_session();
            Cow::Owned(Session { owner: session.owner.or(options.owner.clone()), ..session })
        };
        let with_owner =
            |recording: Recording| Recording { owner: recording.owner.or(options.owner.clone()), ..recording };
        let sessions = self.each_shown(ids, shown).map(session);
        export::export(format, &totals, &settings, sessions, self.recordings(ids, shown).map(with_owner), out)
    }

    /// Without the prices and windows of models that these sessions did not use.
    fn settings_for(&self, ids: Option<&[String]>) -> Settings {
        let chosen = self.chosen(ids);
        let used: BTreeSet<_> = chosen.iter().flat_map(|session| &session.summary().models).collect();
        let used: Vec<_> = used.into_iter().map(|model| model_name(model)).collect();
        // A gateway may add a mode to the name, as in `-thinking`.
        let is_used = |id: &str| used.iter().any(|name| name.starts_with(&model_name(id)));
        let mut settings = self.rules.settings.clone();
        settings.prices.iter_mut().for_each(|prices| prices.retain(|id, _| is_used(id)));
        settings.windows.iter_mut().for_each(|windows| windows.retain(|id, _| is_used(id)));
        settings.prices.take_if(|prices| prices.is_empty());
        settings.windows.take_if(|windows| windows.is_empty());
        settings
    }
}
