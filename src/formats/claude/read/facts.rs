//! What a digest holds: keyed facts in file order. An empty string stands for an absent field.

use super::usage::Tokens;
use crate::model::{MAX_COUNT, Status, TaskStatus, Timestamp};
use crate::recording::{Action, Copied, LimitReading, Outcome, RowKey, Size};
use serde::{Deserialize, Serialize};

/// How much is kept of a command or a query. A path is kept whole.
pub const TARGET_BYTES: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fact<'a> {
    /// Whose records follow. Written only when it changes.
    Author {
        session: &'a str,
        agent: &'a str,
        is_sidechain: Option<bool>,
    },
    /// Begins a record. The facts up to the next one belong to it.
    Record(Header<'a>),

    Response(Response<'a>),
    /// Spend inside a response that its own counts leave out, such as an advisor's.
    Extra {
        model: &'a str,
        tokens: Tokens,
        is_compaction: bool,
    },
    ReplyText(&'a str),
    ApiError {
        text: &'a str,
        is_final: bool,
    },
    Call {
        id: &'a str,
        name: &'a str,
        target: &'a str,
        action: Action,
        /// A command's program, a dispatch's type or a skill's name.
        subject: &'a str,
        #[serde(with = "postcard::fixint::le")]
        input_hash: u64,
        input_chars: u64,
    },
    /// More about the call before it.
    Detail(Detail<'a>),
    Result(CallResult<'a>),
    /// A tool that the result before it made available.
    LoadedTool(&'a str),
    Prompt(Prompt<'a>),
    /// Text that entered the context and is no result. It follows the facts that say what the text means.
    Input(Input<'a>),
    /// The inputs that follow are from this block of several, as [`super::user_text::block_key`] numbers them.
    Block(usize),
    /// The system prompt and the tools of the requests that follow.
    SystemPrompt {
        chars: u64,
        tools_hash: u64,
    },
    Interrupt(&'a str),
    /// `/name`. What follows tells a skill from a built-in command.
    Command {
        name: &'a str,
        args: &'a str,
        is_prompt: bool,
        call: &'a str,
    },
    CommandOutput,
    Preload {
        skill: &'a str,
        chars: u64,
    },
    /// A part of the hook's text that follows reads like a skill.
    InjectedSkill {
        skill: &'a str,
        chars: u64,
        /// The text before it calls it a skill.
        is_introduced: bool,
    },
    /// A `Skill` call loaded nothing, because the text is in the context already.
    SkillAlreadyLoaded,
    /// Text put in for the model, such as a skill's. `folder` is the skill's, where the text names it.
    AddedText {
        call: &'a str,
        folder: &'a str,
        chars: u64,
    },
    Compaction {
        is_automatic: bool,
        before: Option<u64>,
        after: Option<u64>,
        duration_ms: Option<u64>,
    },
    TurnEnd,
    TurnLimit,
    Window {
        model: &'a str,
        tokens: u64,
    },
    /// The user chose the model without a larger window, so earlier evidence no longer holds.
    UsualWindow {
        model: &'a str,
    },
    /// A response that was made under a skill and under no agent definition.
    UnderSkill(&'a str),
    /// A request outside any transcript, made on behalf of `owner`. Its response comes in a later record.
    SideCall {
        owner: &'a str,
        model: &'a str,
    },
    StatusNotice(StatusNotice<'a>),
    ForkedSkill {
        agent: &'a str,
        skill: &'a str,
    },

    Origin(Origin<'a>),
    /// The records before this were copied from the agent's parent.
    Fork,
    Title {
        rank: u8,
        text: &'a str,
        leaf: u64,
    },
    Offered(&'a str),
    AgentTypeOffered(&'a str),
    /// A tool whose definition is left out until it is searched for, by the hash of its name.
    DeferredTool(u64),
    LoggedCost(f64),
    Meta(Meta<'a>),
    WorkflowRun {
        id: &'a str,
        name: &'a str,
    },
    Hook(Hook<'a>),
    /// The git branch of the records that follow. Written only when it changes.
    Branch(&'a str),
    PullRequest {
        repository: &'a str,
        number: u64,
        is_created: bool,
        at: Option<Timestamp>,
    },
    /// A usage limit refused a request.
    Refusal(Box<LimitReading>),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Header<'a> {
    pub key: RowKey,
    /// Hashes; 0 for none.
    #[serde(with = "postcard::fixint::le")]
    pub uuid: u64,
    pub parent: u64,
    pub at: Option<Timestamp>,
    pub copy: Copied,
    /// The session that first made this record's request, hashed. 0 if it does not say.
    pub first_session: u64,
    /// For a record nested in a progress record: the agent, and the call that started it.
    #[serde(borrow)]
    pub via: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Response<'a> {
    #[serde(with = "postcard::fixint::le")]
    pub id: u64,
    pub has_request_id: bool,
    pub model: &'a str,
    pub tokens: Option<Tokens>,
    pub context_tokens: u64,
    pub web_searches: u64,
    pub is_fast: bool,
    pub is_regional: bool,
    pub is_compaction: bool,
    pub stop: Stop,
    /// The length of what this line holds of the output.
    pub output_bytes: u64,
    pub output_chars: u64,
    pub thinking_chars: u64,
    pub thinking_tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stop {
    /// Null in a version that usually leaves it so, or absent.
    #[default]
    Unknown,
    /// Null in a version that fills it in once the response is whole.
    Pending,
    Other,
    EndTurn,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Detail<'a> {
    Dispatch(Dispatch<'a>),
    Skill {
        name: &'a str,
        args: &'a str,
    },
    ReadsSkill(&'a str),
    Message {
        to: &'a str,
    },
    StopsTask(&'a str),
    /// Asks for the output of a background job, which may be an agent.
    AwaitsTask(&'a str),
    StartsWorkflow,
    /// Hands its report back, or agrees to shut down.
    EndsOwnWork,
    /// A new to-do list, whose items follow.
    TodoList,
    Todo {
        subject: &'a str,
        status: TaskStatus,
    },
    CreatesTask {
        subject: &'a str,
    },
    UpdatesTask {
        id: &'a str,
        subject: &'a str,
        owner: &'a str,
        status: Option<TaskStatus>,
        is_deleted: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Dispatch<'a> {
    pub subagent_type: &'a str,
    pub description: &'a str,
    pub prompt: &'a str,
    pub prompt_hash: u64,
    pub name: &'a str,
    pub team: &'a str,
    pub model: &'a str,
    pub resume: &'a str,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CallResult<'a> {
    pub call: &'a str,
    pub ending: CallEnd,
    pub outcome: Outcome,
    pub size: Size,
    /// The start of an error.
    pub error: &'a str,
    /// The start of a report that reads like an error, though the result says that all went well.
    pub suspected_error: &'a str,
    /// What it names: an agent by a field, an agent in its text, or the task, workflow run or teammate it made.
    pub agent: &'a str,
    pub agent_in_text: &'a str,
    pub made: &'a str,
    pub model: &'a str,
    /// The final output count of the agent's last response.
    pub output_tokens: u64,
}

impl<'a> CallResult<'a> {
    /// The team and the name of the teammate that it spawned.
    pub fn teammate(&self) -> Option<(&'a str, &'a str)> {
        let (name, team) = Some(self.made).filter(|_| self.ending == CallEnd::Teammate)?.split_once('@')?;
        Some((team, name))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CallEnd {
    #[default]
    Done,
    Failed,
    Stopped,
    /// Only says that the work has begun.
    Launched,
    Resumed,
    Teammate,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Prompt<'a> {
    pub text: &'a str,
    /// Of the whole text, to match with a dispatch's. 0 outside agents.
    pub hash: u64,
    pub is_from_teammate: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Input<'a> {
    pub kind: InputKind,
    /// The hook, the skill, the file's path, the kind of reminder, or the id or name of the sender.
    pub name: &'a str,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputKind {
    Prompt,
    /// A skill's text if the records around it say so.
    AddedText,
    Skill,
    Notification,
    Teammate,
    Hook,
    InstructionFile,
    AttachedFile,
    Reminder,
    Summary,
}

/// News of how an agent ended. It names the agent, its call, or both.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StatusNotice<'a> {
    pub agent: &'a str,
    pub call: &'a str,
    pub teammate: &'a str,
    pub status: Status,
    pub text: &'a str,
    /// Only the wording of the agent's report says that it failed.
    pub is_suspected: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Origin<'a> {
    pub cwd: &'a str,
    pub branch: &'a str,
    pub version: &'a str,
    pub team: &'a str,
    pub teammate: &'a str,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Meta<'a> {
    pub subagent_type: &'a str,
    pub description: &'a str,
    pub call: &'a str,
    pub parent: &'a str,
    pub name: &'a str,
    pub team: &'a str,
    pub model: &'a str,
    pub phase: &'a str,
    pub skill: &'a str,
    pub is_teammate: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Hook<'a> {
    pub session: &'a str,
    /// Empty for the main agent.
    pub agent: &'a str,
    pub subagent_type: &'a str,
    pub transcript_path: &'a str,
    pub is_stop: bool,
    pub at: Option<Timestamp>,
    pub model: &'a str,
    pub window_tokens: Option<u64>,
}

/// The status that a notification, a task or a workflow reports, if it is an end.
pub fn end_status(word: &[u8]) -> Option<Status> {
    match word {
        b"completed" | b"done" => Some(Status::Completed),
        b"failed" | b"error" | b"timeout" | b"timed_out" => Some(Status::Failed),
        b"killed" | b"stopped" | b"cancelled" | b"aborted" => Some(Status::Interrupted),
        _ => None,
    }
}

/// `200k` or `1m`, as a number.
pub fn parse_size(size: &str) -> Option<u64> {
    let (digits, unit) = size.split_at_checked(size.len().checked_sub(1)?)?;
    let unit = match unit {
        "k" | "K" => 1e3,
        "m" | "M" => 1e6,
        _ => return None,
    };
    Some((crate::scan::Text::new(digits.as_bytes()).number()? * unit) as u64)
        .filter(|tokens| (1..=MAX_COUNT).contains(tokens))
}

/// The window that a model's name asks for, as in `claude-opus-4-6[1m]`. For an alias the model is left empty.
pub fn window_in_name(name: &str) -> Option<(&str, u64)> {
    let (model, size) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((if model.contains('-') { model } else { "" }, parse_size(size)?))
}
