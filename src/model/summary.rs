//! What a list of sessions shows and filters by.

use super::{Agent, Amount, Cost, Fill, LogFormat, SkillSource, Timestamp, Usage};

model! {
    /// A session without its agents' details. It is small, and there as soon as the session is.
    pub struct SessionSummary {
        /// The session's id.
        pub id: String,
        /// The program that wrote it.
        pub format: LogFormat,
        /// The logged title, else the start of the first prompt.
        pub title: Option<String>,
        /// The working directory.
        pub project: Option<String>,
        /// The git branch at the start.
        pub branch: Option<String>,
        /// The first activity of any agent.
        pub started_at: Option<Timestamp>,
        /// The last activity of any agent.
        pub ended_at: Option<Timestamp>,
        /// The sum over the agents.
        pub usage: Usage,
        /// The sum over the agents.
        pub cost: Cost,
        /// The main agent's model.
        pub model: Option<String>,
        /// Every model that served a request, sorted.
        pub models: Vec<String>,
        /// The start of what the main agent said last.
        pub result: Option<String>,
        /// How many agents it has, `main` included.
        pub agents: u64,
        /// Each agent's type, else its kind: sorted, and each once.
        pub agent_types: Vec<String>,
        /// The agents' names and descriptions: sorted, and each once.
        pub agent_labels: Vec<String>,
        /// The agent with the highest peak fill or, where no window is known, with the largest context.
        pub fullest: Option<FullestAgent>,
        /// The loads of skills, sorted by skill.
        pub skills: Vec<SkillCount>,
        /// How many skills were on offer. 0 where the logs do not record that.
        pub skills_offered: u64,
        /// How many of its findings are errors.
        pub errors: u64,
        /// How many of its findings are warnings.
        pub warnings: u64,
        /// While watching: one of its agents is running.
        pub is_live: bool,
        /// It comes from a kept library, and its logs are gone.
        pub is_kept_only: bool,
        /// It comes from a kept library, and the folder of its logs has not been opened, so they may still be there.
        pub is_not_opened: bool,
        /// It comes from a saved report, or from what a release without recordings kept.
        pub is_saved: bool,
        /// Some of its logs are open, so that it can be read and searched.
        pub has_transcripts: bool,
        /// The label of the report that it came in.
        pub owner: Option<String>,
        /// Those that its log links it to, as in `acme/shop#12`.
        pub pull_requests: Vec<String>,
        /// Its log states a window of a usage limit.
        pub has_limits: bool,
        /// Where only some of its requests count, `usage` and `cost` are theirs, and this is of all. Otherwise null.
        pub whole: Option<Amount>,
    }

    /// The agent whose context was fullest among some.
    pub struct FullestAgent {
        /// Its session.
        pub session_id: String,
        /// Its id.
        pub agent_id: String,
        /// Its type, else its kind.
        pub agent_type: String,
        /// Its largest request.
        pub peak_tokens: u64,
        /// `peakTokens` against the window. Null if that is unknown.
        pub peak_fill: Option<Fill>,
        /// The size is an estimate, or the window is assumed.
        pub is_rough: bool,
    }

    /// The loads of one skill by one type of agent that went the same way.
    pub struct SkillCount {
        /// Its canonical name.
        pub skill: String,
        /// The agent's type, else its kind.
        pub agent_type: String,
        /// How it was loaded.
        pub source: SkillSource,
        /// False for loads that failed.
        pub ok: bool,
        /// How many.
        pub uses: u64,
    }
}

impl FullestAgent {
    /// `None` if no request of the agent is known.
    pub(crate) fn of(session_id: &str, agent: &Agent, agent_type: &str) -> Option<Self> {
        let context = agent.context.as_ref()?;
        Some(FullestAgent {
            session_id: session_id.to_owned(),
            agent_id: agent.id.clone(),
            agent_type: agent_type.to_owned(),
            peak_tokens: context.peak_tokens,
            peak_fill: context.peak_fill,
            is_rough: context.is_estimate || (context.peak_fill.is_some() && context.is_window_assumed),
        })
    }
}
