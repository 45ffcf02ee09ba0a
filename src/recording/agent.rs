//! One agent of a recording.

use super::{Copied, Input, Key, RecordedCall, Request, RowKey, columns};
use crate::model::{
    AgentKind, Compaction, Excerpt, Link, Mark, Run, SkillReload, SkillSource, Status, Timestamp, WindowSource,
    Workflow,
};
use serde::{Deserialize, Serialize};
use std::ops::Range;

recorded! {
    /// Made by `assemble::AgentBuilder`. A field that [`crate::model::Agent`] has too means the same there.
    pub struct RecordedAgent {
        pub id: String,
        pub parent_id: Option<String>,
        pub linked_by: Option<Link>,
        pub kind: AgentKind,
        pub agent_ids: Vec<String>,
        pub name: Option<String>,
        pub subagent_type: Option<String>,
        pub description: Option<String>,
        pub model: Option<String>,
        pub workflow: Option<Workflow>,
        pub own_session_id: Option<String>,
        pub status: Status,
        pub error: Option<String>,
        pub runs: Vec<Run>,
        pub started_at: Option<Timestamp>,
        pub ended_at: Option<Timestamp>,
        pub prompt: Option<Excerpt>,
        pub result: Option<Excerpt>,
        pub skills: Option<Vec<RecordedSkill>>,
        pub marks: Vec<Mark>,
        pub is_partial: bool,
        /// It is known to have spent more than its requests show, and there is no telling how much.
        pub has_unlogged_spend: bool,
        /// Its first request holds a history that its own records do not, as a fork's does.
        pub inherits_history: bool,
        /// The log states the agent's total, so it is exact even where a request's is not.
        pub is_total_exact: bool,
        /// In the order they were made.
        #[serde(with = "columns")]
        pub requests: Vec<Request>,
        /// In the order they were made.
        #[serde(with = "columns")]
        pub calls: Vec<RecordedCall>,
        /// What entered its context besides its own output, each with the number of requests before it.
        #[serde(with = "columns::numbered")]
        pub inputs: Vec<(usize, Input)>,
        /// Each with the number of requests before it.
        pub compactions: Vec<(usize, Compaction)>,
        /// For each change to the tools on offer, the number of requests before it.
        pub tool_changes: Vec<usize>,
        /// Waits that the log states. Those that requests, calls and prompts show are not among them.
        pub waits: Vec<(WaitingFor, Timestamp, Timestamp)>,
        pub windows: Vec<WindowEvidence>,
        /// In the order they were logged.
        #[serde(with = "columns")]
        pub limits: Vec<LimitReading>,
        /// In the order that their rows are shown.
        pub sources: Vec<Source>,
        /// Requests that it is known to have made and that are not logged, at an estimated size. They count in no total.
        #[serde(with = "columns")]
        pub unlogged_requests: Vec<Request>,
        /// How many tools were named to it without their definitions. 0 if unknown.
        pub deferred_tools: u32,
        /// What it was told that a fork would copy, in the order it came.
        pub messages: Vec<Message>,
        /// The index of the request that said `result`.
        pub replied_in: Option<usize>,
        /// For a teammate whose transcript is not in this session.
        pub teammate_key: Option<Key>,
    }

    /// A prompt, a command or a notice. Its key tells whether it is a copy, and its row what came with it.
    pub struct Message {
        pub key: Key,
        pub row: RowKey,
        pub copied: Copied,
        pub timestamp: Option<Timestamp>,
        /// The start of a prompt to `main`, which becomes the first if those before it are copies.
        pub prompt: Option<String>,
    }

    /// One use of a skill. Its fields mean what they do in [`crate::model::SkillUse`].
    pub struct RecordedSkill {
        pub skill: String,
        pub source: SkillSource,
        pub loads: u64,
        pub ok: bool,
        pub args: Option<String>,
        pub timestamp: Option<Timestamp>,
        pub tool_use_id: Option<String>,
        pub row_id: Option<String>,
        pub size_chars: Option<u64>,
        pub reloads: Vec<SkillReload>,
    }

    /// A window size that the logs state for a model.
    pub struct WindowEvidence {
        /// Empty if it holds for whichever model the agent used.
        pub model: String,
        pub tokens: u64,
        pub source: WindowSource,
    }

    /// A time as the clocks of some place show it. Only the host knows time zones, so it is kept as it was said.
    pub struct LocalReset {
        /// Such as `Europe/Oslo`.
        pub zone: String,
        /// Both from 1. Without them, it is the next such time.
        pub month_and_day: Option<(u8, u8)>,
        pub minute_of_day: u16,
    }

    /// A file that holds an agent's transcript, or a part of it.
    pub struct Source {
        pub path: String,
        /// Tells the format's row maker which of the file's records are this agent's.
        pub selector: String,
        pub filter: RowFilter,
    }

    /// What linking found out about a file's rows, which no record says by itself.
    #[cfg_attr(test, derive(ts_rs::TS))]
    pub struct RowFilter {
        pub skipped_lines: Vec<Range<u32>>,
        /// The ids of their records, sorted.
        pub skipped_rows: Vec<String>,
        /// The ids of calls that failed though their results look well, or the reverse, sorted.
        pub misjudged_calls: Vec<String>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaitingFor {
    Model,
    Tools,
    Agents,
    User,
    Compaction,
}

listed! {
    /// What the log says of a usage limit at one moment.
    pub struct LimitReading {
        pub timestamp: Option<Timestamp>,
        /// The provider's name for the limit, where it has several of one length. Else empty.
        pub limit: String,
        /// The length of its window. 0 if unknown.
        pub minutes: u64,
        pub resets_at: Option<Timestamp>,
        /// How full it was, from 0 to 100.
        pub percent: Option<f64>,
        /// A request was refused because of it.
        pub is_refusal: bool,
        pub row: Option<RowKey>,
        /// The index of the request that it came with.
        pub request: Option<usize>,
        /// The limit holds only for the models that have `limit` in their name.
        pub is_of_model_family: bool,
        /// In place of `resets_at`, where the log has only a sentence.
        pub local_reset: Option<LocalReset>,
    }
}

impl LimitReading {
    /// A reading of 0% does not: the reset of an idle limit slides with the clock.
    pub fn may_state_window(&self) -> bool {
        let has_reset = self.resets_at.is_some() || self.local_reset.is_some();
        has_reset && (self.is_refusal || self.percent.is_some_and(|percent| percent > 0.0))
    }
}

impl WindowEvidence {
    pub fn new(model: &str, tokens: u64, source: WindowSource) -> Self {
        WindowEvidence { model: model.to_owned(), tokens, source }
    }
}
