//! A transcript: light rows for a list, and bodies that are read when one is opened.

use super::Timestamp;

model! {
    /// One entry of a transcript.
    pub struct Row {
        /// Unique in the transcript.
        pub id: String,
        /// What it is.
        pub kind: RowKind,
        /// When.
        pub timestamp: Option<Timestamp>,
        /// A tool's name, or a word for an event.
        pub label: Option<String>,
        /// The start of its text, or a tool's target.
        pub preview: String,
        /// For a tool row: the call.
        pub tool_use_id: Option<String>,
        /// For a tool row: the time until its result. Null if there is none.
        pub duration_ms: Option<u64>,
        /// It is, or it met, an error.
        pub is_error: bool,
    }

    /// What a row is.
    pub enum RowKind {
        /// A message to the agent.
        Prompt,
        /// What the agent said.
        Text,
        /// What the agent thought.
        Thinking,
        /// A tool call with its result.
        Tool,
        /// A skill's text, or the command that loaded it.
        Skill,
        /// The history was replaced by a summary.
        Compaction,
        /// A request failed.
        Error,
        /// An answer put to the vote.
        Answer,
        /// A vote and its reason.
        Vote,
        /// Anything else that the program told the agent or noted about it.
        #[default]
        Event,
    }

    /// All of a row.
    pub struct RowBody {
        /// The message, or a tool's input.
        pub parts: Vec<Part>,
        /// A tool's result.
        pub result: Vec<Part>,
        /// The lines of the log that it comes from.
        pub raw: Vec<String>,
    }

    /// A row that holds the text searched for.
    pub struct SearchHit {
        /// The session.
        pub session_id: String,
        /// Whose transcript.
        pub agent_id: String,
        /// The row.
        pub row_id: String,
        /// The row's kind.
        pub kind: RowKind,
        /// For a tool row: the tool's name.
        pub tool: Option<String>,
        /// The row's time.
        pub timestamp: Option<Timestamp>,
        /// Some text before the match.
        pub before: String,
        /// The match, as written.
        pub text: String,
        /// Some text after it.
        pub after: String,
    }
}

/// A piece of a row's body.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Part {
    /// Prose.
    Markdown {
        /// The source.
        text: String,
    },
    /// Text to show as it is.
    Plain {
        /// The name of the tool's argument.
        label: Option<String>,
        /// The text.
        text: String,
    },
    /// A change to a file.
    Edit {
        /// The text that was replaced.
        before: String,
        /// What replaced it.
        after: String,
    },
    /// A picture embedded in the log.
    Image {
        /// PNG, JPEG, GIF or WebP.
        media_type: String,
        /// The file.
        base64: String,
    },
}
