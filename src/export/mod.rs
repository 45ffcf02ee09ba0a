//! Files to save. Those without text are made of recordings that have passed `without_text`, so what it leaves out
//! reaches none of them.

mod csv;
pub mod names;
mod otlp;
mod report;
pub mod tables;
mod trace;
pub mod without_text;

pub use csv::{agents as agents_csv, skills as skills_csv};
pub use names::Ids;
pub use names::name as name_without_text;
pub use otlp::traces as otlp;
pub use report::report;
pub use trace::trace;
pub use without_text::{recording as recording_without_text, summary as summary_without_text};

use crate::model::Session;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::borrow::Cow;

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

/// The sessions of an export, made one at a time.
pub trait Sessions<'a>: ExactSizeIterator<Item = Cow<'a, Session>> {}
impl<'a, T: ExactSizeIterator<Item = Cow<'a, Session>>> Sessions<'a> for T {}

/// Every session and recording goes through this, since serde compiles the whole model again for each type of writer.
pub fn json(value: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("the model is plain data, written to memory")
}

/// The JSON name of a variant, such as `claude-code`.
fn json_name(variant: &impl Serialize) -> String {
    serde_json::to_string(variant).unwrap_or_default().trim_matches('"').to_owned()
}
