//! What agents did that the cost of a source does not show: failures that repeat, slow calls, and skills' work.

use super::ProfilePlace;

model! {
    /// Calls of one tool that failed in the same way. A failing test or build is work, and is not among them.
    pub struct RepeatedFailure {
        /// The tool.
        pub tool: String,
        /// What the error says, with `…` for each path, id and number.
        pub error: String,
        /// What the costliest of the calls worked on.
        pub target: Option<String>,
        /// How many failed.
        pub calls: u64,
        /// Where, most costly first.
        pub session_ids: Vec<String>,
        /// The sum of the calls' `failureUsd`.
        pub usd: f64,
        /// The time in the calls, and in the requests that wrote them.
        pub duration_ms: u64,
        /// The ten costliest.
        pub places: Vec<ProfilePlace>,
    }

    /// The commands and tools that agents waited for. Where an agent's calls overlap, each moment counts once.
    pub struct Slowest {
        /// The agents' working time, without their waits for each other. Null for a part of their requests.
        pub working_ms: Option<u64>,
        /// The ten with the most time.
        pub programs: Vec<SlowProgram>,
        /// The ten longest, with a command that was run again only once.
        pub calls: Vec<SlowCall>,
    }

    /// All runs of one program, or all calls of a tool that is no shell.
    pub struct SlowProgram {
        /// The program, else the tool.
        pub name: String,
        /// How often it ran.
        pub calls: u64,
        /// How long in all.
        pub duration_ms: u64,
        /// Its longest run.
        pub longest: SlowCall,
    }

    /// One call that took long.
    pub struct SlowCall {
        /// The tool.
        pub tool: String,
        /// The start of its command or query.
        pub target: Option<String>,
        /// How long it was waited for.
        pub duration_ms: u64,
        /// The session.
        pub session_id: String,
        /// The agent.
        pub agent_id: String,
        /// The call's id.
        pub row_id: String,
    }

    /// What followed the use of a skill, to the end of that turn. Two skills of one turn both count what they share.
    #[derive(Copy)]
    pub struct SkillWork {
        /// Those of the agent that used it, and of the agents that it started.
        pub requests: u64,
        /// How many agents were started or resumed.
        pub agents: u64,
        /// What the requests cost. Null if one has no price.
        pub usd: Option<f64>,
    }

    /// What a skill's text cost, beside the work that it set off.
    pub struct SkillCost {
        /// Its name.
        pub skill: String,
        /// How often it was used.
        pub uses: u64,
        /// What its text cost in all requests that held it.
        pub carry_usd: f64,
        /// Null if it was only preloaded or injected.
        pub work: Option<SkillWork>,
    }
}

impl SkillWork {
    pub(crate) fn sum(one: Option<SkillWork>, other: Option<SkillWork>) -> Option<SkillWork> {
        let Some((one, other)) = one.zip(other) else { return one.or(other) };
        Some(SkillWork {
            requests: super::add_counts(one.requests, other.requests),
            agents: super::add_counts(one.agents, other.agents),
            usd: one.usd.zip(other.usd).map(|(one, other)| one + other),
        })
    }
}
