//! What is kept of a chat. An empty string stands for what is absent.

use crate::assemble::values::Steps;
use crate::model::{Status, Timestamp, Usage};
use crate::recording::{Action, Outcome, RowKey, Size};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Fact<'a> {
    Header {
        session: &'a str,
        started_at: Option<Timestamp>,
        is_subagent: Option<bool>,
    },
    /// The title of a main chat, or the result of a subagent.
    Summary(&'a str),
    Project(&'a str),
    /// A later one with the same key replaces it.
    Message(#[serde(borrow)] Box<MessageFact<'a>>),
    /// The history has been replaced or edited.
    Rewritten,
    /// The document is damaged from here on.
    Cut,
    /// One of a document's token counts is not a number.
    BadNumber,
}

#[derive(Serialize, Deserialize)]
pub struct MessageFact<'a> {
    pub key: RowKey,
    pub time: Option<Timestamp>,
    pub kind: Kind,
    /// It is part of a history that was written again, where results may be shortened.
    pub is_rewritten: bool,
    pub text: &'a str,
    pub size: Size,
    /// For a prompt: of its last text, which for a subagent is its task.
    pub task_hash: u64,
    /// For a prompt, the `/name` that was typed. For a response, the skill that a part of it activates.
    pub skill: &'a str,
    pub model: &'a str,
    /// With the size of the context.
    pub usage: Option<(Usage, u64)>,
    #[serde(borrow)]
    pub calls: Vec<CallFact<'a>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Prompt,
    /// What the program says of the workspace when a chat opens.
    SessionContext,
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

#[derive(Serialize, Deserialize)]
pub struct CallFact<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub server: &'a str,
    pub target: &'a str,
    pub action: Action,
    pub subject: &'a str,
    pub input_hash: u64,
    pub input_chars: u64,
    pub read_skills: Vec<&'a str>,
    pub todos: Option<Steps<'a>>,
    /// The start and the hash of the argument that would be a subagent's task.
    pub task: (&'a str, u64),
    pub agent_id: &'a str,
    #[serde(borrow)]
    pub end: Option<CallEnd<'a>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CallEnd<'a> {
    pub time: Option<Timestamp>,
    pub outcome: Outcome,
    pub size: Size,
    /// Its error, or what a subagent reported.
    pub text: &'a str,
    /// For a dispatch whose agent ran.
    pub agent_status: Option<Status>,
}
