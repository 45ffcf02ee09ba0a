//! Files to save. All are written from the model, so what `redact` leaves out reaches none of them.

mod csv;
mod names;
mod otlp;
mod redact;
mod trace;

#[cfg(target_arch = "wasm32")]
pub use names::name as name_without_text;
pub use redact::session_with_ids as session_without_text_with_ids;
pub use redact::{session as session_without_text, summary as summary_without_text};

use crate::model::{Report, Session};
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
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Also prompts, results, paths, commands and errors.
    pub includes_text: bool,
}

impl ExportOptions {
    /// With or without the text of the logs.
    pub fn with_text(includes_text: bool) -> Self {
        ExportOptions { includes_text }
    }
}

/// Makes many small writes, and never holds the whole file.
///
/// `summary` is the report without its sessions, which are borrowed so that a large report is not copied first.
pub fn export(
    format: ExportFormat,
    summary: &Report,
    sessions: &[&Session],
    options: ExportOptions,
    mut out: impl Write,
) -> io::Result<()> {
    let sessions = sessions.iter().map(|&session| match options.includes_text {
        true => Cow::Borrowed(session),
        false => Cow::Owned(session_without_text(session)),
    });
    match format {
        ExportFormat::Json if options.includes_text => report(summary, sessions, &mut out),
        ExportFormat::Json => report(&summary_without_text(summary), sessions, &mut out),
        ExportFormat::AgentsCsv => csv::agents(sessions, &mut out),
        ExportFormat::SkillsCsv => csv::skills(sessions, &mut out),
        ExportFormat::Trace => trace::trace(sessions, &mut out),
        ExportFormat::Otlp => otlp::traces(sessions, &mut out),
    }?;
    out.flush()
}

/// The sessions of an export. Those without text are made one at a time.
trait Sessions<'a>: ExactSizeIterator<Item = Cow<'a, Session>> {}
impl<'a, T: ExactSizeIterator<Item = Cow<'a, Session>>> Sessions<'a> for T {}

fn report<'a>(summary: &Report, sessions: impl Sessions<'a>, out: &mut impl Write) -> io::Result<()> {
    let mut head = serde_json::to_vec(summary)?;
    // Only a number comes before `sessions`, so the first bracket opens it.
    let tail = head.split_off(memchr::memchr(b'[', &head).map_or(0, |at| at + 1));
    out.write_all(&head)?;
    for (at, session) in sessions.enumerate() {
        out.write_all(if at > 0 { b"," } else { b"" })?;
        write_session(&session, out)?;
    }
    out.write_all(&tail)
}

/// The one writer of a session's JSON, since serde compiles the whole model again for each type of output.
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
