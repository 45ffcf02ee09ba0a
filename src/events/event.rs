//! The events. An empty string stands for what is absent, and a text is only the start of what was said.

use crate::assemble::values::Steps;
use crate::model::{SkillSource, Status, Timestamp, Usage};
use crate::recording::{Action, Key, Outcome, RowKey, Size};
use crate::scan::hash;
use serde::{Deserialize, Serialize};

/// An event as it is kept until its file is linked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fact<'a, Detail> {
    /// From 1, and 0 in a document.
    pub line: u64,
    #[serde(borrow)]
    pub stamp: Stamp<'a>,
    #[serde(borrow)]
    pub event: Event<'a>,
    /// What only its format understands, such as the id of its parent in a tree.
    pub detail: Detail,
}

/// When an event happened, to whom, and what its row is called.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Stamp<'a> {
    pub time: Option<Timestamp>,
    /// Made from the record's content. Of several events with one key, only the first has a row.
    pub row: RowKey,
    /// Only for a file that holds several agents: whose event it is.
    pub agent: &'a str,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub enum Event<'a> {
    /// The record matters only to its format, which says how in the fact's detail.
    #[default]
    Detail,
    /// Something that was paid for. The replies, thoughts and calls that follow it are its output, until something
    /// else enters the context.
    Request(#[serde(borrow)] Box<RequestEvent<'a>>),
    /// A message from the user or the parent. `label` names a sender or a command.
    Prompt {
        text: &'a str,
        size: Size,
        label: &'a str,
    },
    Reply {
        text: &'a str,
        chars: u64,
    },
    Thought {
        chars: u64,
    },
    Call(#[serde(borrow)] Box<CallEvent<'a>>),
    /// `size` is what the model was given. With a `name`, it counts as a call even if the call itself was lost.
    Result {
        call: &'a str,
        name: &'a str,
        outcome: Outcome,
        error: &'a str,
        size: Size,
    },
    /// Any other text that entered the context.
    Added {
        kind: Added<'a>,
        size: Size,
    },
    Compaction(CompactionEvent),
    /// A request failed, and the agent may yet go on.
    Error {
        message: &'a str,
    },
    /// A run has ended.
    End {
        status: Status,
        error: &'a str,
    },
    /// Shown in the transcript, and never sent to the model.
    Note {
        label: &'a str,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RequestEvent<'a> {
    /// The same wherever a copy of the request turns up, so never made from its time or its usage alone.
    pub key: Option<Key>,
    pub purpose: Purpose,
    pub model: &'a str,
    /// The service tier as the log names it, such as `priority`.
    pub tier: &'a str,
    pub usage: Usage,
    /// The size of the context, where that is not all of its input.
    pub context_tokens: Option<u64>,
    /// How much of the output was thinking, if the log says.
    pub thinking_tokens: Option<u64>,
    /// How much of the cache write lasts an hour.
    pub hour_cache_tokens: u64,
    /// The cost as the program logged it.
    pub logged_usd: Option<f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// A step of the conversation, so its input is the size of the context.
    #[default]
    Turn,
    /// It wrote the summary of a compaction.
    Compaction,
    /// Work beside the conversation, such as a title.
    Aside,
    /// A sum over several requests. `usage.requests` is 0 if their number is unknown.
    Total,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CallEvent<'a> {
    pub id: &'a str,
    pub name: &'a str,
    /// A file's path, a command or a query. Give it whole: what is no path is shortened when it is kept.
    pub target: &'a str,
    pub action: Action,
    /// For a command its program, for a dispatch the agent's type, for a skill its name.
    pub subject: &'a str,
    /// The MCP server, where the name is not `mcp__server__tool`.
    pub server: &'a str,
    /// Of the whole input, without what only describes the call. It tells one call from another.
    pub input_hash: u64,
    pub input_chars: u64,
    /// For a command: the skills that it prints. Reading a `SKILL.md` that is the target needs no entry.
    #[serde(borrow)]
    pub skills_read: Vec<&'a str>,
    /// For a call that changes several files: the skills among them.
    pub skills_edited: Vec<&'a str>,
    /// The agent's list of tasks, if the call writes it.
    pub plan: Option<Steps<'a>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Added<'a> {
    /// With the tools. It holds for every later request, until another is given.
    SystemPrompt,
    /// A skill's text, of `chars` characters. `source` is `None` if a call has already counted the use.
    Skill { name: &'a str, source: Option<SkillSource>, args: &'a str, chars: u64 },
    /// By its path.
    InstructionFile(&'a str),
    /// By its path.
    AttachedFile(&'a str),
    /// A report or a message from another agent.
    Report { sender: &'a str, agent_type: &'a str },
    /// By the hook's name.
    Hook(&'a str),
    /// Word that a command which ran in the background has ended.
    JobNotice,
    /// By the program's own word for it, and never a word of the user's.
    Reminder(&'a str),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct CompactionEvent {
    /// What it left in place of the history.
    pub summary: Size,
    pub is_automatic: bool,
    /// `None` stands for the size of the last request.
    pub tokens_before: Option<u64>,
    pub tokens_after: Option<u64>,
}

impl Stamp<'_> {
    pub fn new(time: Option<Timestamp>, row: RowKey) -> Self {
        Stamp { time, row, agent: "" }
    }

    /// For a call or its result, which are one row.
    pub fn of_call(time: Option<Timestamp>, call_id: &str) -> Self {
        Stamp::new(time, RowKey(hash(call_id.as_bytes(), 1)))
    }
}

impl Event<'_> {
    /// The length of what the model wrote, if it wrote this.
    pub fn output_chars(&self) -> Option<u64> {
        match self {
            Event::Thought { chars } | Event::Reply { chars, .. } => Some(*chars),
            Event::Call(call) => Some(call.input_chars),
            _ => None,
        }
    }

    /// The model has yet to read it.
    pub fn is_input(&self) -> bool {
        matches!(self, Event::Prompt { .. } | Event::Result { .. } | Event::Added { .. } | Event::Compaction(_))
    }

    /// A figure or a finding may lead to it, so it has a row even if its body is empty.
    pub fn needs_row(&self) -> bool {
        match self {
            Event::Detail | Event::Request(_) | Event::Note { .. } => false,
            Event::Reply { chars, .. } | Event::Thought { chars } => *chars > 0,
            Event::Added { kind, size } => *size != Size::default() || matches!(kind, Added::Skill { .. }),
            Event::End { status, .. } => *status != Status::Completed,
            _ => true,
        }
    }
}
