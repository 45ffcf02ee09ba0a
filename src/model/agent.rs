//! An agent and what it did.

use super::{AgentProfile, CacheRebuild, Context, Cost, ModelUsage, Requests, SkillWork, TimeSplit, Timestamp, Usage};

/// The id of every session's root agent.
pub(crate) const MAIN: &str = "main";

model! {
    /// One logical worker, however often it was resumed.
    pub struct Agent {
        /// Unique in the session. The root is `main`, present even if its file is not.
        pub id: String,
        /// Null for `main` only. An agent with no known dispatch hangs under `main` with a null `linkedBy`.
        pub parent_id: Option<String>,
        /// The evidence that ties it to its dispatch.
        pub linked_by: Option<Link>,
        /// Its role.
        pub kind: AgentKind,
        /// The log's own ids: several for a teammate, none for an inline agent.
        pub agent_ids: Vec<String>,
        /// The name it was given.
        pub name: Option<String>,
        /// The definition it ran under. For a helper: `warm-up`, `compaction`, `side-question`, `suggestion`
        /// or `unattributed`.
        pub subagent_type: Option<String>,
        /// What it was asked to do, in a few words.
        pub description: Option<String>,
        /// The model of its latest response, else the one it was given.
        pub model: Option<String>,
        /// The workflow run that started it.
        pub workflow: Option<Workflow>,
        /// For a teammate that ran as a session of its own: that session, which holds its usage.
        pub own_session_id: Option<String>,
        /// How it ended.
        pub status: Status,
        /// Why it failed or stopped.
        pub error: Option<String>,
        /// While watching: it is unfinished and its file is growing.
        pub is_live: bool,
        /// How many agents below it failed or were interrupted.
        pub troubled_descendants: u64,
        /// The dispatch and each resume.
        pub runs: Vec<Run>,
        /// Its first activity.
        pub started_at: Option<Timestamp>,
        /// Its last activity.
        pub ended_at: Option<Timestamp>,
        /// The time in its runs, without the waits between them.
        pub duration_ms: Option<u64>,
        /// Its time without the waits for the user. `durationMs` where `time` is null.
        pub working_ms: Option<u64>,
        /// What its time went on. Null if the log does not date its requests.
        pub time: Option<TimeSplit>,
        /// The start of what it was told.
        pub prompt: Option<Excerpt>,
        /// The start of what it said last.
        pub result: Option<Excerpt>,
        /// Null: there is no transcript to tell from. Empty: it used none.
        pub skills: Option<Vec<SkillUse>>,
        /// Its own, without its children.
        pub usage: Usage,
        /// Its own, without its children.
        pub cost: Cost,
        /// With everything below it.
        pub subtree_usage: Usage,
        /// With everything below it.
        pub subtree_cost: Cost,
        /// `usage` and `cost` by model.
        pub models: Vec<ModelUsage>,
        /// Null if no request of its own is known.
        pub context: Option<Context>,
        /// What its context and its cost went on. Null where `context` is, and in a report saved without profiles.
        pub profile: Option<AgentProfile>,
        /// Each time that it paid to write its prompt cache again, a compaction apart.
        pub cache_rebuilds: Vec<CacheRebuild>,
        /// `usage` and `cost` by request.
        pub requests: Requests,
        /// `toolCalls` by name, most used first.
        pub tools: Vec<ToolTotal>,
        /// In the order they were made.
        pub tool_calls: Vec<ToolCall>,
        /// Other moments for its timeline, API errors among them.
        pub marks: Vec<Mark>,
        /// Where its transcript is. Empty if it has none.
        pub files: Vec<String>,
        /// It is known only from what others logged about it, so its figures may be too low.
        pub is_partial: bool,
    }

    /// An agent's role.
    pub enum AgentKind {
        /// The root of a session.
        Main,
        /// Started by another agent for a task.
        #[default]
        Subagent,
        /// A named, long-lived member of a team.
        Teammate,
        /// Started by the program itself: a warm-up, a compaction, a side question.
        Helper,
        /// One of several agents that answer and vote.
        Peer,
    }

    /// How an agent ended.
    pub enum Status {
        /// It finished.
        Completed,
        /// It met an error or timed out.
        Failed,
        /// It was killed or stopped.
        Interrupted,
        /// The logs show no end: it is running or was abandoned.
        #[default]
        Unfinished,
    }

    /// What ties an agent to its parent, strongest first.
    pub enum Link {
        /// A file beside its transcript names the call or the parent.
        #[default]
        Sidecar,
        /// A field of the call or of its result names the agent.
        Result,
        /// A progress record names both.
        Progress,
        /// The text of the call's result names the agent.
        ResultText,
        /// A notification names both.
        Notification,
        /// Its first message equals the call's prompt.
        Prompt,
        /// It has the name of the teammate or the skill that was started.
        Name,
        /// It lies in the folder of a workflow run or of its parent.
        Folder,
        /// Only the call is known.
        Dispatch,
    }

    /// One stretch of work.
    pub struct Run {
        /// The call that began it.
        pub tool_use_id: Option<String>,
        /// When it began.
        pub started_at: Option<Timestamp>,
        /// When it ended. Null while unfinished.
        pub ended_at: Option<Timestamp>,
    }

    /// A scripted run of several agents.
    pub struct Workflow {
        /// The run's id.
        pub run_id: String,
        /// The script's name.
        pub name: Option<String>,
        /// The phase this agent ran in.
        pub phase: Option<String>,
    }

    /// The start of a message.
    pub struct Excerpt {
        /// Ends in `…` if it was cut.
        pub text: String,
        /// The transcript row with all of it.
        pub row_id: Option<String>,
    }

    /// One load of a skill.
    pub struct SkillUse {
        /// As logged, without a leading slash.
        pub skill: String,
        /// The name on offer, where `skill` is short for exactly one. Otherwise `skill`.
        pub canonical_name: String,
        /// How it was loaded.
        pub source: SkillSource,
        /// How often its text was loaded. A preload stays one use, however often a resume loads it again.
        pub loads: u64,
        /// The loads after the first. Empty in a report that was saved without them.
        pub reloads: Vec<SkillReload>,
        /// False if the call or the read failed.
        pub ok: bool,
        /// What was passed to it.
        pub args: Option<String>,
        /// When.
        pub timestamp: Option<Timestamp>,
        /// The call that loaded it.
        pub tool_use_id: Option<String>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
        /// The length of the text that was loaded.
        pub size_chars: Option<u64>,
        /// What that text cost in all requests that held it.
        pub carry_usd: Option<f64>,
        /// The part of `carryUsd` for loads made while an earlier one was still in the context.
        pub reload_usd: Option<f64>,
        /// What it set off, less what an earlier use of the skill already counts. Null for a preload or an injection.
        pub work: Option<SkillWork>,
    }

    /// The text of a preloaded or injected skill, given to the same agent again.
    pub struct SkillReload {
        /// When.
        pub timestamp: Option<Timestamp>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
    }

    /// How a skill was loaded.
    pub enum SkillSource {
        /// The model called it.
        #[default]
        Invoked,
        /// The agent's definition lists it. Counted once per agent.
        Preloaded,
        /// The user typed `/name`.
        Typed,
        /// The skill ran as this agent.
        Forked,
        /// Inferred from reading its `SKILL.md`.
        Read,
        /// A hook put its text into the context.
        Injected,
    }

    /// One call of a tool.
    pub struct ToolCall {
        /// The call's id, which also finds its transcript row.
        pub id: String,
        /// The tool.
        pub name: String,
        /// Its path, or the start of its command or query.
        pub target: Option<String>,
        /// When it was made.
        pub started_at: Option<Timestamp>,
        /// Until its result. Null if there is none.
        pub duration_ms: Option<u64>,
        /// Whether it failed.
        pub is_error: bool,
        /// The start of the error.
        pub error: Option<String>,
        /// What its result added to the context. Null if there is none, or the log has no requests to tell from.
        pub result_tokens: Option<u64>,
        /// `resultTokens` is a share of a step, or comes from the text's length. Otherwise it is measured.
        pub is_estimate: bool,
        /// What its result cost in all requests that held it. Null if that is unknown.
        pub carry_usd: Option<f64>,
        /// For a call that failed, an estimate of all that it cost: writing it, carrying it and its result, and its share
        /// of the request that read the context again to be told so.
        pub failure_usd: Option<f64>,
        /// The index of its row in the agent's `profile.rows`.
        pub profile_row: Option<usize>,
    }

    /// All calls of one tool.
    pub struct ToolTotal {
        /// The tool.
        pub name: String,
        /// How often it was called.
        pub calls: u64,
        /// How many of those failed.
        pub errors: u64,
        /// The time in those that have a result.
        pub duration_ms: u64,
    }

    /// A moment on an agent's timeline.
    pub struct Mark {
        /// What happened.
        pub kind: MarkKind,
        /// When.
        pub timestamp: Option<Timestamp>,
        /// The start of its text.
        pub text: Option<String>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
    }

    /// What a mark stands for.
    pub enum MarkKind {
        /// A request failed. It may have been retried.
        #[default]
        ApiError,
        /// It was interrupted.
        Interrupt,
        /// It submitted an answer.
        Answer,
        /// It voted.
        Vote,
        /// It was restarted.
        Restart,
        /// Its answer won.
        Winner,
        /// It declared its part of the task done, or blocked.
        Stop,
    }
}
