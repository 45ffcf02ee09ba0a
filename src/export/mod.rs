//! Files to save. Those without text are made of recordings that have passed `without_text`, so what it leaves out
//! reaches none of them.

mod csv;
pub mod names;
mod otlp;
mod report;
pub mod tables;
mod trace;
pub mod without_text;

pub use names::Ids;
pub use names::name as name_without_text;
pub use without_text::{recording as recording_without_text, summary as summary_without_text};

use crate::model::{Report, Session, Settings};
use crate::recording::Recording;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

/// A kind of file that sessions can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ExportFormat {
    /// The report, which opens again like a log.
    Json,
    /// A row per agent.
    AgentsCsv,
    /// A row per use of a skill.
    SkillsCsv,
    /// A Chrome trace, for Perfetto.
    Trace,
    /// OpenTelemetry traces as OTLP/JSON, in lines that can each be posted to a collector.
    Otlp,
}

/// What an export holds. By default, only structure, names and numbers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Also prompts, results, paths, commands and errors.
    pub includes_text: bool,
    /// Whose sessions they are. A report gives this label to each session that has none yet.
    pub owner: Option<String>,
}

impl ExportOptions {
    /// With or without the text of the logs.
    pub fn with_text(includes_text: bool) -> Self {
        ExportOptions { includes_text, owner: None }
    }
}

/// Makes many small writes, and never holds the whole file.
///
/// `totals` is the report without its sessions. Only a report holds the `settings`, and the sessions' `recordings`.
pub fn export<'a>(
    format: ExportFormat,
    totals: &Report,
    settings: &Settings,
    sessions: impl Sessions<'a>,
    recordings: impl Iterator<Item = Recording>,
    mut out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        ExportFormat::Json => report::report(totals, settings, sessions, recordings, out),
        ExportFormat::AgentsCsv => csv::agents(sessions, &mut out),
        ExportFormat::SkillsCsv => csv::skills(sessions, &mut out),
        ExportFormat::Trace => trace::trace(sessions, &mut out),
        ExportFormat::Otlp => otlp::traces(sessions, &mut out),
    }?;
    out.flush()
}

/// The sessions of an export, made one at a time.
pub trait Sessions<'a>: ExactSizeIterator<Item = Cow<'a, Session>> {}
impl<'a, T: ExactSizeIterator<Item = Cow<'a, Session>>> Sessions<'a> for T {}

/// Through the same type of writer as a report, since serde compiles the whole model again for each type.
pub fn write_session(session: &Session, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer(&mut out, session)?;
    out.into_inner()?;
    Ok(())
}

/// The JSON name of a variant, such as `claude-code`.
fn json_name(variant: &impl Serialize) -> String {
    serde_json::to_string(variant).unwrap_or_default().trim_matches('"').to_owned()
}
