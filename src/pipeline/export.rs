//! Writes sessions of a library as a file to save.

use super::derived::{Derived, Shown, Source};
use super::library::Library;
use super::rules::Rules;
use crate::analysis::model_name;
use crate::export::{self, ExportFormat, ExportOptions};
use crate::model::{Session, Settings};
use crate::recording::stored::Stored;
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
        mut out: &mut dyn Write,
    ) -> io::Result<()> {
        let shown = if options.includes_text { Shown::WithText } else { Shown::Shared };
        let owned = |derived: Arc<Derived>| with_owner(derived.into_session(), options);
        let sessions = self.each_shown(ids, shown).map(owned).map(Cow::Owned);
        match format {
            ExportFormat::Json => self.write_report(ids, shown, options, out),
            ExportFormat::AgentsCsv => export::agents_csv(sessions, &mut out),
            ExportFormat::SkillsCsv => export::skills_csv(sessions, &mut out),
            ExportFormat::Trace => export::trace(sessions, &mut out),
            ExportFormat::Otlp => export::otlp(sessions, &mut out),
        }?;
        out.flush()
    }

    fn write_report(
        &self,
        ids: Option<&[String]>,
        shown: Shown,
        options: &ExportOptions,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut totals, mut settings) = (self.totals(ids), self.settings_for(ids));
        if !options.includes_text {
            totals = export::summary_without_text(&totals);
            settings = export::without_text::settings(&settings);
        }
        let sources: Vec<_> = self.whole(ids).into_iter().map(|settled| self.source(settled)).collect();
        let session =
            |source: Source, rules: &Rules| export::json(&with_owner(source.derive(shown, rules).session, options));
        let recording = |source: Source, _: &Rules| {
            let mut recording = source.recording(shown);
            recording.owner = recording.owner.or(options.owner.clone());
            export::json(&Stored::of(&recording))
        };
        self.rules.stream(&sources, session, |sessions| {
            let write =
                |recordings: &mut dyn Iterator<Item = _>| export::report(&totals, &settings, sessions, recordings, out);
            self.rules.stream(&sources, recording, write)
        })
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

fn with_owner(session: Session, options: &ExportOptions) -> Session {
    Session { owner: session.owner.or(options.owner.clone()), ..session }
}
