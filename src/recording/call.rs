//! Calls of tools.

use crate::model::Timestamp;
use serde::{Deserialize, Serialize};

listed! {
    /// One call. A field that [`crate::model::ToolCall`] has too means the same there.
    pub struct RecordedCall {
        pub id: String,
        pub name: String,
        pub target: Option<String>,
        pub started_at: Option<Timestamp>,
        pub duration_ms: Option<u64>,
        /// `None` until it is answered.
        pub outcome: Option<Outcome>,
        pub error: Option<String>,
        pub action: Action,
        /// The program of a command, the type of a dispatched agent, or the skill that it loaded.
        pub subject: String,
        /// The MCP server that has the tool.
        pub server: String,
        /// Of its whole input. 0 if unknown.
        pub input_hash: u64,
        /// The length of its whole input, which is a part of its request's `output_chars`. 0 if unknown.
        pub input_chars: u64,
        pub result_chars: u64,
        /// The skill whose text its result is.
        pub read_skill: String,
        /// The index of the request that made it.
        pub request: Option<usize>,
        /// The deferred tools that it made available.
        pub loaded_tools: Vec<String>,
    }
}

impl RecordedCall {
    pub fn is_error(&self) -> bool {
        self.outcome.is_some_and(|outcome| outcome != Outcome::Done)
    }
}

/// What a tool does, whatever its program calls it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    #[default]
    Other,
    /// Reads the whole file that is its target.
    Read,
    /// Reads some lines of it.
    ReadPart,
    /// Writes or changes it.
    Edit,
    /// Runs a shell command.
    Command,
    /// Starts an agent or waits for one, and gives back its report.
    Agent,
    /// Loads a skill.
    Skill,
    /// Loads more tools.
    LoadTools,
    /// Waits for the user's answer.
    AskUser,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Done,
    Failed,
    /// Failed because the file is too large to be read at once.
    TooLarge,
    /// Refused by the user, cancelled or interrupted, so it says nothing about the call.
    NotRun,
}
