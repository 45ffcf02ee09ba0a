//! A recording: what happened in one session, linked and unpriced. It is the one thing that is stored, and everything
//! that a user sees is worked out from recordings and settings.
//!
//! It holds no price, window, finding or advice. Kept histories and saved reports carry it, so a field is only ever
//! added, at the end of its struct, with a default that means "unknown".

/// Declares parts of a recording.
macro_rules! recorded {
    ($($(#[$meta:meta])* pub struct $name:ident { $($body:tt)* })*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(rename_all = "camelCase", default)]
            pub struct $name { $($body)* }
        )*
    };
}

/// Declares a part of which an agent has very many. A list of them is stored with [`columns`].
macro_rules! listed {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }) => {
        recorded! { $(#[$meta])* pub struct $name { $($(#[$doc])* pub $field: $type,)* } }

        impl super::columns::Listed for $name {
            fn write_columns<M: serde::ser::SerializeMap>(items: &[&Self], out: &mut M) -> Result<usize, M::Error> {
                use super::columns::write_column;
                Ok(0 $(.max(write_column(stringify!($field), items, |item| &item.$field, out)?))*)
            }

            fn read_column<'de, M: serde::de::MapAccess<'de>>(
                name: &str,
                items: &mut Vec<Self>,
                input: &mut M,
            ) -> Result<bool, M::Error> {
                match name {
                    $(stringify!($field) => super::columns::read_column(items, |item| &mut item.$field, input)?,)*
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}

mod agent;
mod call;
mod check;
mod columns;
mod copies;
mod input;
mod join;
mod keys;
mod request;
mod stand_ins;
pub mod stored;
mod tree;

pub use agent::*;
pub use call::*;
pub use copies::Settlement;
pub use input::*;
pub use keys::*;
pub use request::*;
pub use stand_ins::*;
pub use tree::*;

use crate::model::{Diagnostic, LineCounts, LogFormat, Session, Task, Timestamp, Usage, Vote};

recorded! {
    /// One run of an agent program.
    pub struct Recording {
        pub id: String,
        pub format: LogFormat,
        /// The logged title, else the start of the first prompt.
        pub title: Option<String>,
        /// The working directory.
        pub project: Option<String>,
        /// The git branch at the start.
        pub branch: Option<String>,
        /// The program's version at the start.
        pub version: Option<String>,
        /// Whose session it is, as they typed it when they saved a report.
        pub owner: Option<String>,
        /// A format gives them in any order. After [`Recording::arrange`] they are in the order of a session's.
        pub agents: Vec<RecordedAgent>,
        /// History that was copied from another session, and is not among the agents' requests.
        pub inherited_usage: Usage,
        /// The program's own total.
        pub logged_cost_usd: Option<f64>,
        /// The log states the session's total, so it is exact even where an agent's is not.
        pub is_total_exact: bool,
        pub skills_offered: Vec<String>,
        pub agent_types_offered: Vec<String>,
        pub tasks: Vec<Task>,
        pub votes: Vec<Vote>,
        pub winner_id: Option<String>,
        pub pull_requests: Vec<PullRequest>,
        /// Every file that it was made from. A format gives only their paths, with [`RecordedFile::at`].
        pub files: Vec<RecordedFile>,
        /// What its format missed. Damage is in `files`.
        pub diagnostics: Vec<Diagnostic>,
        /// All that a release without recordings stored of it. Only `upgrade` looks inside.
        pub saved: Option<Box<Session>>,
        /// It has passed the allow-list, so its targets and errors are stand-ins.
        pub is_without_text: bool,
        /// `title` is not the start of the first prompt.
        pub has_logged_title: bool,
        /// For a teammate that ran as a session of its own.
        pub teammate_key: Option<Key>,
        /// What a release without recordings counted for it, whose requests have no keys.
        pub owned_keys: Vec<Key>,
    }

    /// A pull request that the log links the session to.
    pub struct PullRequest {
        /// Such as `owner/name`. Empty if unknown.
        pub repository: String,
        pub number: u64,
        /// The branch that it was made on. Empty if unknown.
        pub branch: String,
        pub timestamp: Option<Timestamp>,
        /// The branch is known to be its own, so other sessions on that branch worked for it too.
        pub owns_branch: bool,
    }

    /// What became of one file.
    pub struct RecordedFile {
        pub path: String,
        /// A hash of its first line, or of a document's text, to tell it from another file in its place. 0 if empty.
        pub fingerprint: u32,
        pub lines: LineCounts,
        /// It could not be read, or not to its end.
        pub is_failed: bool,
        pub diagnostics: Vec<Diagnostic>,
        /// It holds other sessions too.
        pub is_shared: bool,
    }
}

impl RecordedFile {
    pub fn at(path: &str) -> Self {
        RecordedFile { path: path.to_owned(), ..RecordedFile::default() }
    }

    pub fn has_lost_records(&self) -> bool {
        // Such a line counts as read or recovered, but a part of it is gone.
        let is_partly_lost = |note: &Diagnostic| matches!(note.kind.as_str(), "cut-record" | "bad-number");
        self.is_failed || self.lines.reported > 0 || self.diagnostics.iter().any(is_partly_lost)
    }
}
