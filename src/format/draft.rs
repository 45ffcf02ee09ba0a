//! What a format's link step hands to the analysis: the facts of a session, before any sum, price or judgement.

use crate::model::{Agent, Compaction, Diagnostic, Session, Timestamp, Usage, WindowSource};
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct SessionDraft<'a> {
    /// With what only the format knows: id, title, project, tasks, votes and so on.
    pub session: Session,
    /// In any order, with `main` among them. A parent that is missing or makes a cycle is replaced by `main`.
    pub agents: Vec<AgentDraft<'a>>,
    /// Every file it was made from, so that damage to one is shown on the session.
    pub paths: Vec<&'a str>,
    pub diagnostics: Vec<Diagnostic>,
    /// `session` comes from a saved report and is to be shown as it is.
    pub is_final: bool,
}

#[derive(Default)]
pub struct AgentDraft<'a> {
    /// With its identity, status, runs, times, skills, calls and marks. The analysis fills in the rest.
    pub agent: Agent,
    /// In the order they were made.
    pub requests: Vec<Request<'a>>,
    /// Each with the number of requests before it.
    pub compactions: Vec<(usize, Compaction)>,
    pub windows: Vec<WindowEvidence<'a>>,
    /// In the order that their rows are shown.
    pub sources: Vec<Source>,
}

/// Something that was paid for.
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// Empty if unknown.
    pub model: &'a str,
    pub timestamp: Option<Timestamp>,
    /// `requests` is 0 for a part of another request, and for a total over an unknown number of them.
    pub usage: Usage,
    /// How much of the cache write lasts an hour.
    pub hour_cache_tokens: u64,
    pub web_searches: u64,
    pub is_fast: bool,
    /// Served from a region that costs extra.
    pub is_regional: bool,
    /// The cost as the program logged it. It is used unless the user has set a price.
    pub logged_usd: Option<f64>,
    /// Its output count is known to be too low.
    pub is_unfinished: bool,
    /// The size of the agent's context, if this request shows it. An estimate where `usage.requests` is 0.
    pub context_tokens: Option<u64>,
    pub row: Option<RowKey>,
}

/// A window size that the logs state for a model.
#[derive(Clone, Copy, Debug)]
pub struct WindowEvidence<'a> {
    /// Empty if it holds for whichever model the agent used.
    pub model: &'a str,
    pub tokens: u64,
    pub source: WindowSource,
}

/// A file that holds an agent's transcript, or a part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    /// Tells the format's row maker which of the file's records are this agent's.
    pub selector: String,
}

/// Names a record by its content, so that the name survives CRLF, a repair or a second copy of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowKey(pub u64);

impl RowKey {
    /// The id of the record's first row.
    pub fn id(self) -> String {
        format!("{:x}", self.0)
    }
}
