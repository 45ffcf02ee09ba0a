//! Figures across sessions.

use super::{Cost, SkillSource, SkillWork, ToolTotal, Usage};

model! {
    /// What a set of sessions adds up to.
    pub struct Overview {
        /// Their tokens.
        pub usage: Usage,
        /// Their cost.
        pub cost: Cost,
        /// Oldest first, without the days on which nothing was spent.
        pub days: Vec<DayCost>,
        /// Most used first.
        pub skills: Vec<SkillTotal>,
        /// On offer in some session and used in none, most often offered first.
        pub unused_skills: Vec<UnusedSkill>,
        /// Most costly first.
        pub agent_types: Vec<AgentTypeTotal>,
        /// On offer in some session and started in none, most often offered first.
        pub unused_agent_types: Vec<UnusedAgentType>,
        /// Most used first.
        pub tools: Vec<ToolTotal>,
    }

    /// What one day cost.
    pub struct DayCost {
        /// `2026-03-01`, in the time zone that was asked for.
        pub day: String,
        /// US dollars.
        pub usd: f64,
    }

    /// Every use of one skill.
    pub struct SkillTotal {
        /// Its name.
        pub skill: String,
        /// Uses that worked. A preload is one for each agent.
        pub uses: u64,
        /// How often a resume or a hook loaded its text again for one of those uses.
        pub reloads: u64,
        /// Loads that failed.
        pub failures: u64,
        /// The largest text that was loaded.
        pub size_chars: Option<u64>,
        /// An estimate of what its text cost in later requests.
        pub carry_usd: f64,
        /// What its uses set off. Null if it was only preloaded or injected.
        pub work: Option<SkillWork>,
        /// `uses` by agent type and source.
        pub cells: Vec<SkillCell>,
    }

    /// The uses of one skill by one type of agent, loaded in one way.
    pub struct SkillCell {
        /// The agent's type, else its kind.
        pub agent_type: String,
        /// How it was loaded.
        pub source: SkillSource,
        /// How often.
        pub uses: u64,
        /// How often its text was loaded again for those uses.
        pub reloads: u64,
        /// What their text cost.
        pub carry_usd: f64,
        /// What they set off.
        pub work: Option<SkillWork>,
        /// Where.
        pub session_ids: Vec<String>,
    }

    /// A skill that was on offer and never used.
    pub struct UnusedSkill {
        /// Its name.
        pub skill: String,
        /// How many sessions offered it.
        pub sessions: u64,
    }

    /// A type of agent that was on offer and never started.
    pub struct UnusedAgentType {
        /// Its name.
        pub agent_type: String,
        /// How many sessions offered it.
        pub sessions: u64,
    }

    /// Every agent of one type.
    pub struct AgentTypeTotal {
        /// The agent's type, else its kind.
        pub agent_type: String,
        /// How many agents.
        pub agents: u64,
        /// Their dispatches and resumes.
        pub runs: u64,
        /// How many agents failed.
        pub failed: u64,
        /// How many were interrupted.
        pub interrupted: u64,
        /// `failed` as a share of `agents`, from 0 to 1.
        pub failure_rate: f64,
        /// Their own tokens.
        pub usage: Usage,
        /// Their own cost.
        pub cost: Cost,
        /// Over the agents whose usage is known.
        pub median_usd: Option<f64>,
        /// Over the agents whose context is known.
        pub median_peak_tokens: Option<u64>,
        /// The fullest of them.
        pub max_peak_tokens: Option<u64>,
        /// The agent that reached it.
        pub fullest: Option<super::FullestAgent>,
        /// Over the agents whose time is known.
        pub median_duration_ms: Option<u64>,
        /// Where they ran.
        pub session_ids: Vec<String>,
    }
}
