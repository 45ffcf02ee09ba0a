//! What linking needs to know of a chat besides the shared events. An empty string stands for what is absent.

use crate::model::{Status, Timestamp};
use crate::recording::Size;
use serde::{Deserialize, Serialize};

pub type Fact<'a> = crate::events::Fact<'a, Detail<'a>>;

#[derive(Default, Serialize, Deserialize)]
pub enum Detail<'a> {
    #[default]
    None,
    Header {
        session: &'a str,
        started_at: Option<Timestamp>,
        is_subagent: Option<bool>,
    },
    /// The title of a main chat, or the result of a subagent.
    Summary(&'a str),
    Project(&'a str),
    /// The events from here to the next are those of one message. A later one with the same row replaces it.
    Message(#[serde(borrow)] About<'a>),
    /// With a call. `task` is the start and the hash of the argument that would be a subagent's task.
    Call {
        task: (&'a str, u64),
        agent_id: &'a str,
    },
    /// With the result of a dispatch whose agent ran.
    Report {
        status: Status,
        text: &'a str,
    },
    /// The history has been replaced or edited.
    Rewritten,
    /// The document is damaged from here on.
    Cut,
    /// One of a document's token counts is not a number.
    BadNumber,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct About<'a> {
    pub kind: Kind,
    /// It is part of a history that was written again, where results may be shortened.
    pub is_rewritten: bool,
    pub size: Size,
    /// For a prompt: of its last text, which for a subagent is its task.
    pub task_hash: u64,
    /// For a prompt, the `/name` that was typed. For a response, the skill that a part of it activates.
    pub skill: &'a str,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Prompt,
    /// Has the user's role, but the program or a hook wrote it.
    Added,
    /// The same for what makes the model answer again.
    Nudge,
    /// Has the user's role, and only repeats the results of calls.
    Results,
    /// What a compression left. The turns that it kept follow, under new ids.
    Snapshot,
    Response,
    /// Stands in for a response where the history needs one.
    Padding,
    Error,
    Cancelled,
    /// Follows an automatic compression.
    Compressed,
    /// Any other note. An empty one follows `/compress`.
    Note,
}
