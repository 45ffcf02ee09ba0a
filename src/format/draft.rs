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
    /// The log states the session's total, so it is exact even where an agent's is not.
    pub is_total_exact: bool,
}

/// Made by `assemble::AgentBuilder`.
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
    /// One for each of `agent.tool_calls`.
    pub calls: Vec<CallDraft>,
    /// What entered its context besides its own output, each with the number of requests before it.
    pub inputs: Vec<(usize, Input)>,
    /// For each change to the tools on offer, the number of requests before it.
    pub tool_changes: Vec<usize>,
    /// Waits that the log states. Those that requests, calls and prompts show are not among them.
    pub waits: Vec<(WaitingFor, Timestamp, Timestamp)>,
    /// Its first request holds a history that its own records do not, as a fork's does.
    pub inherits_history: bool,
    /// The log states the agent's total, so it is exact even where a request's is not.
    pub is_total_exact: bool,
}

/// Something that was paid for.
#[derive(Clone, Debug, Default)]
pub struct Request<'a> {
    /// Empty if unknown.
    pub model: &'a str,
    /// When the response was first logged, and when last if that is later.
    pub timestamp: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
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
    /// The length of the output that the log shows: text, thinking and calls.
    pub output_chars: u64,
    /// It is a sum over several requests, so its size says nothing of a long context.
    pub is_total: bool,
    /// It wrote the summary of a compaction.
    pub is_compaction: bool,
    pub row: Option<RowKey>,
}

/// What the analysis needs to know of a call beyond what is shown of it.
#[derive(Clone, Debug, Default)]
pub struct CallDraft {
    pub action: Action,
    /// The program of a command, the type of a dispatched agent, or the skill that it loaded.
    pub subject: String,
    /// The MCP server that has the tool.
    pub server: String,
    /// Of its whole input. 0 if unknown.
    pub input_hash: u64,
    /// `None` until it is answered.
    pub outcome: Option<Outcome>,
    pub result_chars: u64,
    /// The skill whose text its result is.
    pub read_skill: String,
}

/// What a tool does, whatever its program calls it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
pub enum Outcome {
    #[default]
    Done,
    Failed,
    /// Failed because the file is too large to be read at once.
    TooLarge,
    /// Refused by the user, cancelled or interrupted, so it says nothing about the call.
    NotRun,
}

/// Something that entered an agent's context.
#[derive(Clone, Debug)]
pub struct Input {
    pub origin: Origin,
    pub size: Size,
    pub timestamp: Option<Timestamp>,
    pub row: Option<RowKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The system prompt and the tools. It holds for every later request, until another is given.
    SystemPrompt,
    /// A message from the user or the parent, or a typed command.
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
}

/// How much there is of an input. The analysis learns what that is in tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    /// The length of its text, which may be taken as logged, escapes and all.
    pub chars: u64,
    /// Pictures, and other parts whose length says nothing, such as encrypted text.
    pub images: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaitingFor {
    Model,
    Tools,
    Agents,
    User,
    Compaction,
}

impl Size {
    pub fn text(chars: u64) -> Self {
        Size { chars, images: 0 }
    }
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
#[cfg_attr(test, derive(ts_rs::TS))]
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
