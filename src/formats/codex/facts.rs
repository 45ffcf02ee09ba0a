//! What is kept of a rollout. An empty string stands for what is absent.

use crate::assemble::values::Steps;
use crate::model::{Status, Timestamp, Usage};
use crate::recording::{Action, Outcome, RowKey, Size};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Fact<'a> {
    pub line: u64,
    pub time: Option<Timestamp>,
    #[serde(borrow)]
    pub event: Event<'a>,
}

#[derive(Serialize, Deserialize)]
pub enum Event<'a> {
    Meta(#[serde(borrow)] Box<Meta<'a>>),
    /// In the index, or in the thread's own file.
    Title {
        thread: &'a str,
        title: &'a str,
    },
    Model {
        model: &'a str,
        is_fast: Option<bool>,
    },
    SkillsOffered(Vec<&'a str>),
    TurnStart {
        id: &'a str,
        ordinal: Option<u64>,
        window: Option<u64>,
    },
    TurnEnd {
        status: Status,
        error: &'a str,
        has_answer: bool,
        row: RowKey,
    },
    ApiError {
        message: &'a str,
        row: RowKey,
    },
    /// From here to the end of the turn, a review's records are mirrored.
    ReviewStart {
        subject: &'a str,
        row: RowKey,
    },

    /// One response's usage.
    UsageRecord {
        response: u64,
        thread: &'a str,
        model: &'a str,
        usage: Usage,
    },
    /// The latest response's usage, which is often repeated, and a fingerprint of the running total.
    TokenCount {
        usage: Usage,
        running_total: u64,
        size_estimate: u64,
        window: Option<u64>,
    },
    Compaction {
        response: Option<u64>,
        summary: Size,
        row: RowKey,
    },

    /// It follows the [`Injected::Unknown`] that put it into the context. `reviewed` is the thread that a guardian checks.
    Prompt {
        text: &'a str,
        reviewed: &'a str,
        row: RowKey,
    },
    Text {
        kind: Injected<'a>,
        size: Size,
        row: RowKey,
    },
    ToolDefinitions {
        chars: u64,
    },
    /// A task, an answer or any other message between agents.
    Mail {
        sender: &'a str,
        is_task: bool,
        text: &'a str,
        size: Size,
        row: RowKey,
    },

    Thought {
        chars: u64,
    },
    Reply {
        text: &'a str,
        chars: u64,
        row: RowKey,
    },
    Call(#[serde(borrow)] Box<CallFact<'a>>),
    /// A command, a patch or an MCP call has ended. Within a script, `id` is not the call's.
    Step {
        id: &'a str,
        command: Command<'a>,
        outcome: Outcome,
        error: &'a str,
    },
    /// `commands_ok` has an entry for each exit code that a script printed.
    Result {
        call: &'a str,
        outcome: Outcome,
        error: &'a str,
        size: Size,
        commands_ok: Vec<bool>,
    },

    /// A call started an agent or gave it more to do. `agent` is a thread's id or an agent's path.
    Dispatch {
        call: &'a str,
        agent: &'a str,
        is_spawn: bool,
    },
    /// What this thread was told of an agent's end.
    AgentEnd {
        agent: &'a str,
        status: Status,
        text: &'a str,
    },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Meta<'a> {
    pub id: &'a str,
    pub created_at: Option<Timestamp>,
    /// Missing in old files, and the thread's own id in migrated ones.
    pub root: &'a str,
    pub parent: &'a str,
    pub forked_from: &'a str,
    /// It goes on from another file, of which it copies nothing.
    pub has_base: bool,
    /// Migration sets it past the last line.
    pub first_own_ordinal: Option<u64>,
    pub is_spawned: bool,
    /// What the program started it for: `review`, `guardian` and so on.
    pub helper: &'a str,
    pub nickname: &'a str,
    pub role: &'a str,
    pub agent_path: &'a str,
    pub project: &'a str,
    pub branch: &'a str,
    pub version: &'a str,
    pub instruction_chars: u64,
}

/// A piece of a message that has the role of the user or the developer.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Injected<'a> {
    /// Has the user's role and no known tag. It is a prompt if an event says so.
    Unknown,
    Skill {
        name: &'a str,
        chars: u64,
    },
    /// An `AGENTS.md`, by its folder.
    Instructions(&'a str),
    /// The report of an agent, by its id if it has one.
    Report(&'a str),
    Hook,
    /// By its tag.
    Reminder(&'a str),
}

#[derive(Default, Serialize, Deserialize)]
pub struct CallFact<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub target: &'a str,
    pub action: Action,
    pub subject: &'a str,
    pub input_hash: u64,
    pub chars: u64,
    /// The provider ran it within the response, so no result follows.
    pub is_hosted: bool,
    pub is_web_search: bool,
    #[serde(borrow)]
    pub commands: Vec<Command<'a>>,
    pub edited_skills: Vec<&'a str>,
    pub plan: Option<Steps<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Command<'a> {
    pub hash: u64,
    /// Those whose file it prints.
    #[serde(borrow)]
    pub skills: Vec<&'a str>,
}

impl Event<'_> {
    /// The model wrote it.
    pub fn output_chars(&self) -> Option<u64> {
        match self {
            Event::Thought { chars } | Event::Reply { chars, .. } => Some(*chars),
            Event::Call(call) => Some(call.chars),
            _ => None,
        }
    }

    /// The model has yet to read it.
    pub fn is_input(&self) -> bool {
        matches!(self, Event::Prompt { .. } | Event::Text { .. } | Event::Mail { .. } | Event::Result { .. })
    }
}
