//! What linking needs to know of an event besides what all formats share.

use crate::model::{Status, Timestamp};
use serde::{Deserialize, Serialize};

pub type Fact<'a> = crate::events::Fact<'a, Detail<'a>>;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Detail<'a> {
    #[default]
    None,
    Session(#[serde(borrow)] SessionInfo<'a>),
    /// The events up to the next one of these are of one message. Its stamp has the time that it was created.
    Message {
        agent: &'a str,
        model: &'a str,
    },
    Dispatch(Dispatch<'a>),
    /// In version 1 only the message that asks for a compaction says who asked.
    CompactionAsked {
        is_automatic: bool,
    },
    /// A response began, and its usage was never written.
    UsageLost,
    /// How version 2 says that a run ended.
    Idle {
        status: Status,
        error: &'a str,
    },
    /// An export that ends early.
    Cut,
    /// An export with a count that is no number.
    BadNumber,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SessionInfo<'a> {
    pub id: &'a str,
    pub parent_id: &'a str,
    pub title: &'a str,
    pub directory: &'a str,
    pub version: &'a str,
    pub agent: &'a str,
    pub created_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Dispatch<'a> {
    /// Empty while version 2 is still waiting for it.
    pub child_id: &'a str,
    pub description: &'a str,
    pub is_resume: bool,
    pub is_background: bool,
}
