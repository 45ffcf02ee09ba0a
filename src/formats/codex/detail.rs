//! What linking needs to know of a rollout besides the shared events. An empty string stands for what is absent.

use super::limits::Limits;
use crate::model::{Status, Timestamp, Usage};
use crate::recording::{Key, Outcome};
use serde::{Deserialize, Serialize};

pub type Fact<'a> = crate::events::Fact<'a, Detail<'a>>;

#[derive(Default, Serialize, Deserialize)]
pub enum Detail<'a> {
    #[default]
    None,
    /// With the base instructions.
    Meta(#[serde(borrow)] Box<Meta<'a>>),
    /// In the index, or in the thread's own file.
    Title {
        thread: &'a str,
        title: &'a str,
    },
    /// `result_limit` is how many characters of a result the model is given.
    Settings {
        model: &'a str,
        tier: Option<&'a str>,
        result_limit: Option<u64>,
    },
    SkillsOffered(Vec<&'a str>),
    ToolsChanged,
    TurnStart(#[serde(borrow)] TurnStart<'a>),
    /// With an end or an error. `is_refusal` says that a usage limit was reached.
    Ending {
        has_answer: bool,
        is_refusal: bool,
    },

    /// With a request: the thread that made it.
    Thread(&'a str),
    TokenCount(#[serde(borrow)] Box<TokenCount<'a>>),
    /// With a compaction: the key of the request that wrote it.
    WrittenBy(Option<Key>),

    /// With text that has the user's role and no known tag. It is a prompt if an [`Detail::Echo`] says so.
    Untagged,
    /// With a prompt that only repeats untagged text. `reviewed` is the thread that a guardian checks.
    Echo {
        reviewed: &'a str,
    },
    /// With a prompt. From here to the end of the turn, a review's records are mirrored.
    ReviewStart,
    /// With the text that sets off a turn towards this objective.
    Goal(&'a str),
    /// With a report: the id or the path of its agent.
    Sender(&'a str),

    Call(#[serde(borrow)] CallDetail<'a>),
    /// A command, a patch or an MCP call has ended. Within a script, `id` is not the call's.
    Step {
        id: &'a str,
        command: Command<'a>,
        outcome: Outcome,
        error: &'a str,
    },
    Result(ResultDetail),
    /// With the result of a call that the provider ran within the response.
    Hosted {
        is_web_search: bool,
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

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TurnStart<'a> {
    pub id: &'a str,
    pub ordinal: Option<u64>,
    /// In seconds. Unlike the line's time, a copy keeps it.
    pub started_at: Option<u64>,
    pub window: Option<u64>,
}

/// The latest response's usage, which is often repeated, and how full the usage limits are.
#[derive(Serialize, Deserialize)]
pub struct TokenCount<'a> {
    /// Empty where the event holds only limits.
    pub usage: Usage,
    pub thinking_tokens: Option<u64>,
    /// A fingerprint of the thread's running total.
    pub running_total: Option<u64>,
    /// After a compaction: the size of what is left.
    pub size_estimate: u64,
    pub window: Option<u64>,
    #[serde(borrow)]
    pub limits: Limits<'a>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct CallDetail<'a> {
    #[serde(borrow)]
    pub commands: Vec<Command<'a>>,
    pub poll: Option<Poll>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Command<'a> {
    pub hash: u64,
    /// Those whose file it prints.
    #[serde(borrow)]
    pub skills: Vec<&'a str>,
}

/// A command or a script that outlasted the call which started it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Job {
    Process(u64),
    Script(u64),
}

/// A call that asks how a job is getting on, types into it or stops it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Poll {
    pub job: Job,
    pub is_stop: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ResultDetail {
    /// An entry for each exit code that a script printed.
    pub commands_ok: Vec<bool>,
    pub running: Vec<Job>,
    /// How many of its characters the model was given, if the line says.
    pub limit: Option<u64>,
}
