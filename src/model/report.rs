//! A report, its sessions, and what went wrong in them or in reading them.

use super::{Agent, Cost, ModelUsage, QuarterCost, Timestamp, Usage, add_counts};

/// The version of the report's JSON. It rises only with a change that an older reader would misread.
pub const SCHEMA_VERSION: u32 = 1;

model! {
    /// Everything found in one drop.
    pub struct Report {
        /// The version of this JSON.
        #[cfg_attr(test, ts(type = "1"))]
        pub schema_version: u32,
        /// Newest first.
        pub sessions: Vec<Session>,
        /// The sum over the sessions.
        pub usage: Usage,
        /// The sum over the sessions.
        pub cost: Cost,
        /// What was repaired, skipped or missing.
        pub diagnostics: Vec<Diagnostic>,
        /// A file or a line could not be read, so totals may be too low.
        pub is_incomplete: bool,
        /// What became of every line.
        pub lines: LineCounts,
        /// The day the built-in prices were generated.
        pub prices_date: String,
    }

    /// One run of an agent program.
    pub struct Session {
        /// Unique in the report.
        pub id: String,
        /// The program that wrote it.
        pub format: LogFormat,
        /// The logged title, else the start of the first prompt.
        pub title: Option<String>,
        /// The working directory.
        pub project: Option<String>,
        /// The git branch at the start.
        pub branch: Option<String>,
        /// The program's version at the start.
        pub version: Option<String>,
        /// The first activity of any agent.
        pub started_at: Option<Timestamp>,
        /// The last activity of any agent.
        pub ended_at: Option<Timestamp>,
        /// Flat and depth first, so parents come before their children and `main` is first.
        pub agents: Vec<Agent>,
        /// The sum over the agents.
        pub usage: Usage,
        /// The sum over the agents.
        pub cost: Cost,
        /// `usage` and `cost` by model.
        pub models: Vec<ModelUsage>,
        /// `cost` over time.
        pub spend: Vec<QuarterCost>,
        /// History copied from another session. It is counted there and is no part of `usage`.
        pub inherited_usage: Usage,
        /// The program's own total, where it logged one. A forked session's includes what it inherited.
        pub logged_cost_usd: Option<f64>,
        /// Skills that the model was told it could use.
        pub skills_offered: Vec<String>,
        /// The types of agent that it could start. Empty where the logs do not record that.
        pub agent_types_offered: Vec<String>,
        /// The task lists in their last state.
        pub tasks: Vec<Task>,
        /// Most important first. Empty for a healthy run.
        pub findings: Vec<Finding>,
        /// Who voted for whom, in time order.
        pub votes: Vec<Vote>,
        /// The agent whose answer won the vote.
        pub winner_id: Option<String>,
        /// It comes from a kept library and its logs are gone, so it has no transcripts.
        pub is_kept_only: bool,
        /// The label of the report that it came in.
        pub owner: Option<String>,
        /// Those that its log links it to, as in `acme/shop#12`.
        pub pull_requests: Vec<String>,
        /// Its log states a window of a usage limit.
        pub has_limits: bool,
    }

    /// A program whose logs can be read.
    pub enum LogFormat {
        /// Claude Code.
        #[default]
        ClaudeCode,
        /// MassGen.
        Massgen,
        /// Codex CLI.
        Codex,
        /// Gemini CLI.
        Gemini,
        /// OpenCode.
        Opencode,
        /// Copilot CLI.
        Copilot,
        /// Pi.
        Pi,
    }

    /// An item of a task list.
    pub struct Task {
        /// The agent that keeps the list, or that created the item.
        pub agent_id: String,
        /// What is to be done.
        pub subject: String,
        /// How far it got.
        pub status: TaskStatus,
        /// Who it was given to.
        pub owner: Option<String>,
        /// When it last changed.
        pub updated_at: Option<Timestamp>,
    }

    /// How far a task got.
    pub enum TaskStatus {
        /// Not started.
        #[default]
        Pending,
        /// Started.
        InProgress,
        /// Done.
        Completed,
    }

    /// One agent's vote for another's answer, or for its own.
    pub struct Vote {
        /// The agent that voted.
        pub voter_id: String,
        /// The agent it voted for.
        pub target_id: String,
        /// The start of its reason.
        pub reason: Option<String>,
        /// The turn that it was cast in, from 1. 0 if unknown.
        pub turn: u64,
        /// It was for the winner of that turn.
        pub is_winning: bool,
        /// When.
        pub timestamp: Option<Timestamp>,
    }

    /// Something in a session that deserves a look.
    pub struct Finding {
        /// What kind of thing.
        pub kind: FindingKind,
        /// How much it matters.
        pub severity: Severity,
        /// Who it is about.
        pub agent_id: String,
        /// Reads on from the agent's name: "reached 91% of its context". Holds no text from a conversation.
        pub message: String,
        /// Text from the log, such as the error.
        pub detail: Option<String>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
        /// Whose transcript has that row, if not this agent's own.
        pub row_agent_id: Option<String>,
        /// When it happened.
        pub timestamp: Option<Timestamp>,
        /// It rests on a context window that the logs do not state.
        pub is_window_assumed: bool,
    }

    /// The kinds of finding, most important first.
    pub enum FindingKind {
        /// An agent failed.
        #[default]
        Failed,
        /// An agent was stopped.
        Interrupted,
        /// An agent reached the critical tier, or ran out of context.
        ContextFull,
        /// The same tool call failed several times.
        ToolLoop,
        /// A skill could not be loaded.
        SkillFailed,
        /// An agent's context was compacted.
        Compacted,
        /// The prompt cache was lost and paid for again.
        CacheRebuild,
        /// One agent, or one type of agent, took most of the cost. Only in older saved reports.
        CostShare,
        /// Skills were loaded again while still in the context, at a high cost.
        SkillRepeated,
        /// A usage limit refused a request.
        UsageLimit,
    }

    /// How much a finding or a diagnostic matters.
    pub enum Severity {
        /// Something failed, or could not be read.
        Error,
        /// Something is at risk, missing or was repaired.
        Warning,
        /// Worth knowing.
        #[default]
        Info,
    }

    /// A note about the input.
    pub struct Diagnostic {
        /// A stable name, such as `bad-line`.
        pub kind: String,
        /// `error` means that data was lost.
        pub severity: Severity,
        /// The session it affects.
        pub session_id: Option<String>,
        /// The file, from the dropped folder's own name down.
        pub path: Option<String>,
        /// The first line it was seen on, from 1.
        pub line: Option<u64>,
        /// The first 20 lines it was seen on.
        pub lines: Vec<u64>,
        /// How often it was seen.
        pub count: u64,
        /// The cause, and what to do about it.
        pub message: String,
    }

    /// Every line of every log is in exactly one of these.
    #[derive(Copy)]
    pub struct LineCounts {
        /// Read as they were.
        pub read: u64,
        /// Read after a repair.
        pub recovered: u64,
        /// Empty, or a comment.
        pub blank: u64,
        /// Not read, and named in a diagnostic.
        pub reported: u64,
        /// Still being written.
        pub pending: u64,
    }
}

impl LogFormat {
    /// From a program's id.
    pub(crate) fn from_id(id: &str) -> Self {
        serde_json::from_value(id.into()).unwrap_or_default()
    }
}

impl Diagnostic {
    pub(crate) fn new(kind: &str, severity: Severity, path: Option<&str>, message: impl Into<String>) -> Self {
        let (kind, path, message) = (kind.to_owned(), path.map(str::to_owned), message.into());
        Diagnostic { kind, severity, path, message, count: 1, ..Diagnostic::default() }
    }
}

impl LineCounts {
    pub(crate) fn add(&mut self, other: &LineCounts) {
        self.read = add_counts(self.read, other.read);
        self.recovered = add_counts(self.recovered, other.recovered);
        self.blank = add_counts(self.blank, other.blank);
        self.reported = add_counts(self.reported, other.reported);
        self.pending = add_counts(self.pending, other.pending);
    }
}
