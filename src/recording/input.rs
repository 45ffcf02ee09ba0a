//! What entered an agent's context.

use super::RowKey;
use crate::model::Timestamp;
use serde::{Deserialize, Serialize};

listed! {
    /// Something that entered an agent's context.
    pub struct Input {
        pub origin: Origin,
        pub size: Size,
        pub timestamp: Option<Timestamp>,
        pub row: Option<RowKey>,
    }
}

recorded! {
    /// How much there is of an input. The analysis learns what that is in tokens.
    #[derive(Copy)]
    pub struct Size {
        /// The length of its text, which may be taken as logged, escapes and all.
        pub chars: u64,
        /// Pictures, and other parts whose length says nothing, such as encrypted text.
        pub images: u32,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The system prompt and the tools. It holds for every later request, until another is given.
    SystemPrompt,
    /// A message from the user or the parent, or a typed command.
    #[default]
    Prompt,
    /// The result of the call at this index. `None` if the call is not in the log.
    Result(Option<usize>),
    /// A report or a message from another agent, with its type if that is known.
    Agent(String),
    /// Word that a command which ran in the background has ended.
    JobNotice,
    /// The text of the skill with this name.
    Skill(String),
    /// What the hook with this name added.
    Hook(String),
    /// An instruction file such as `CLAUDE.md`, by its path.
    InstructionFile(String),
    /// A file that the user or the program attached, by its path.
    AttachedFile(String),
    /// Anything else that the program added, by the program's own word for it, such as `skill_listing`.
    Reminder(String),
    /// Marks a compaction: nothing before it is in the context any more.
    Compaction,
    /// What a compaction left in place of the history.
    Summary,
    /// Marks a step back in the history: the next request goes on from the one at this index, or from nothing.
    Rewind(Option<usize>),
}

impl Size {
    pub fn text(chars: u64) -> Self {
        Size { chars, images: 0 }
    }
}
