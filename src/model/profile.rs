//! What the context, the money and the time went on, and what to change.

use super::{Cost, Plan, RepeatedFailure, SkillCost, Slowest, Timestamp};
use std::collections::BTreeMap;

model! {
    /// What some sessions, or one agent, spent on.
    pub struct Profile {
        /// That of what was chosen. `rows` add up to it, and so do `tokenClasses` and `agentTypes`.
        pub cost: Cost,
        /// Most costly first.
        pub rows: Vec<ProfileRow>,
        /// By `savingUsd`, none under 1% of `cost`. Those without a change to replay follow, by `usd`.
        pub advice: Vec<Advice>,
        /// What the advice saves together.
        pub plan: Plan,
        /// Priced models that are worth trying in `model=` and `subagent-model=`.
        pub models: Vec<String>,
        /// Dollars by the kind of token.
        pub token_classes: TokenClasses,
        /// Most costly first.
        pub agent_types: Vec<AgentTypeCost>,
        /// Up to twenty failures that came in two sessions or three times, those in the most sessions first.
        pub failures: Vec<RepeatedFailure>,
        /// The commands and tools that took the most time.
        pub slowest: Slowest,
        /// Each skill that was used, most costly first.
        pub skills: Vec<SkillCost>,
        /// How many of the sessions were saved without a profile. Their cost is `unexplained`.
        pub unprofiled_sessions: u64,
    }

    /// What fills a context or is paid for.
    pub enum Category {
        /// The system prompt, the tools, and what else the program puts in a first request.
        Start,
        /// The user's or the parent's messages.
        Prompt,
        /// The agent's own text, thinking and calls: writing them, and carrying them.
        Output,
        /// Results of tools.
        Tool,
        /// Reports and messages from other agents.
        Agent,
        /// The text of skills.
        Skill,
        /// Instruction files, hook text and reminders that came later.
        Instruction,
        /// What a compaction left, and the request that wrote it.
        Summary,
        /// The extra paid to write a cache again. It has no tokens.
        Rebuild,
        /// What the logs cannot place.
        #[default]
        Unexplained,
    }

    /// What a row's `name` and `target` stand for.
    pub enum RowSubject {
        /// The target is a file that a tool read or changed, or that was attached.
        File,
        /// The target is the program of a shell command.
        Command,
        /// The name is a hook's.
        Hook,
        /// The target is a file of instructions.
        InstructionFile,
        /// The category says all.
        #[default]
        Other,
    }

    /// One source of context and cost, over all that was chosen.
    pub struct ProfileRow {
        /// What kind of source.
        pub category: Category,
        /// The tool, skill, hook or agent type. For a rebuild, its cause. For output, `thinking`, `text` or the tool called.
        pub name: Option<String>,
        /// The file, or the command's program.
        pub target: Option<String>,
        /// What those two stand for.
        pub subject: RowSubject,
        /// The MCP server that has the tool.
        pub server: Option<String>,
        /// How often it entered a context. For a skill, its uses.
        pub loads: u64,
        /// What those loads added.
        pub tokens: u64,
        /// What they cost in all requests that held them.
        pub usd: f64,
        /// Over a tenth of `tokens` is estimated.
        pub is_estimate: bool,
        /// What stands before the `=` of the change that shrinks it, such as `tool:git`. Null if there is none.
        pub change: Option<String>,
        /// The ten costliest of its calls, or of the agents that had it.
        pub places: Vec<ProfilePlace>,
    }

    /// Where something was spent.
    pub struct ProfilePlace {
        /// The session.
        pub session_id: String,
        /// The agent.
        pub agent_id: String,
        /// The transcript row, or the call's id.
        pub row_id: Option<String>,
        /// When, if it was at one moment.
        pub timestamp: Option<Timestamp>,
        /// The file, skill or part that it is about, where a piece of advice is about several.
        pub label: Option<String>,
        /// The tokens that it concerns.
        pub tokens: u64,
        /// US dollars.
        pub usd: f64,
    }

    /// One thing to change.
    pub struct Advice {
        /// Begins with `large-file`, `large-results`, `tool-change`, `cache-expiry`, `cache-lifetime`, `skill-reload`,
        /// `hook-text`, `large-start`, `repeated-failure`, `retyped-file`, `subagent-model` or `late-compaction`.
        pub kind: String,
        /// The action, in a few words. The values are in `changes`.
        pub title: String,
        /// What to replay for it, as `whatIf` takes them. Empty if there is nothing.
        pub changes: Vec<String>,
        /// What those changes save, net. Null if there are none.
        pub saving_usd: Option<f64>,
        /// The least and the most of that.
        pub saving_range_usd: Option<[f64; 2]>,
        /// It may cost quality, so it is offered but is no part of the plan.
        pub is_trade_off: bool,
        /// The file, tool, skill, hook or setting that it is about.
        pub subject: Option<String>,
        /// What the cause cost.
        pub usd: f64,
        /// Where it happened, most costly first.
        pub session_ids: Vec<String>,
        /// What happened, with its counts.
        pub message: String,
        /// What to do.
        pub fix: String,
        /// A sentence on which other advice counts some of the same dollars.
        pub overlap: Option<String>,
        /// The ten costliest cases, with at most three of one agent.
        pub evidence: Vec<ProfilePlace>,
    }

    /// US dollars by the kind of token.
    #[derive(Copy)]
    pub struct TokenClasses {
        /// Fresh input.
        pub input: f64,
        /// Output.
        pub output: f64,
        /// Input served from the prompt cache.
        pub cache_read: f64,
        /// Input cached for five minutes, or for an unstated time.
        pub cache_write_5m: f64,
        /// Input cached for an hour.
        pub cache_write_1h: f64,
        /// Web searches, and cost that is known only as a total.
        pub other: f64,
    }

    /// What the agents of one type cost.
    pub struct AgentTypeCost {
        /// The agent's type, else its kind.
        pub agent_type: String,
        /// How many.
        pub agents: u64,
        /// US dollars.
        pub usd: f64,
    }

    /// What one agent's context and cost went on.
    pub struct AgentProfile {
        /// Adds up to `context.peakTokens`.
        pub peak_tokens: BTreeMap<Category, u64>,
        /// Adds up to `cost.usd`.
        pub usd: BTreeMap<Category, f64>,
        /// Each of `context.series` by category.
        pub stack: BTreeMap<Category, Vec<u64>>,
        /// In the order that they first entered. They add up to `cost.usd`.
        pub rows: Vec<AgentProfileRow>,
        /// `cost.usd` by the kind of token.
        pub token_classes: TokenClasses,
        /// The part of its first request's `start` that other sessions had already cached. Null for a fork.
        pub cached_start_tokens: Option<u64>,
        /// Only in a session that an earlier release saved. `whatIf` replays the lifetimes now.
        pub cache_lifetimes: Option<CacheLifetimes>,
    }

    /// One source of an agent's context and cost. Its fields are those of a `ProfileRow`, and a few more.
    pub struct AgentProfileRow {
        /// What kind of source.
        pub category: Category,
        /// The tool, skill, hook or agent type.
        pub name: Option<String>,
        /// The file, or the command's program.
        pub target: Option<String>,
        /// In output without text: stands for `target`, and is the same wherever that is.
        pub target_id: Option<String>,
        /// What those two stand for.
        pub subject: RowSubject,
        /// The MCP server that has the tool.
        pub server: Option<String>,
        /// How often it entered the context.
        pub loads: u64,
        /// What those loads added.
        pub tokens: u64,
        /// The part of `tokens` that is estimated.
        pub estimated_tokens: u64,
        /// What the largest request held of it.
        pub peak_tokens: u64,
        /// What it cost in all requests that held it.
        pub usd: f64,
        /// The transcript row of its largest load, or that call's id.
        pub row_id: Option<String>,
        /// For a file: how often all of it was read.
        pub whole_reads: u64,
        /// For a file: how often a read failed because it is too large.
        pub too_large_reads: u64,
    }

    /// An agent's requests replayed, with their real pauses, under each lifetime of the prompt cache.
    #[derive(Copy)]
    pub struct CacheLifetimes {
        /// What five minutes would have saved. Negative if it would have cost more.
        pub five_minutes_saves_usd: f64,
        /// What an hour would have saved.
        pub one_hour_saves_usd: f64,
        /// The pauses between its requests.
        pub pauses: u64,
        /// Those of five minutes to an hour, in which the two differ.
        pub long_pauses: u64,
    }

    /// A request that wrote again what the one before had cached.
    pub struct CacheRebuild {
        /// Why.
        pub cause: RebuildCause,
        /// What it cost beyond reading the cache.
        pub extra_usd: f64,
        /// How much was written again.
        pub tokens: u64,
        /// Since the request before.
        pub pause_ms: Option<u64>,
        /// When.
        pub timestamp: Option<Timestamp>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
    }

    /// Why a cache was lost.
    pub enum RebuildCause {
        /// The pause was longer than its lifetime.
        Expiry,
        /// The tools on offer changed.
        Tools,
        /// The model changed.
        Model,
        /// A skill had just been called.
        Skill,
        /// The log shows no reason.
        #[default]
        Unknown,
    }

    /// What an agent's time went on, from its first activity to its last.
    #[derive(Copy)]
    pub struct TimeSplit {
        /// Waiting for the model, retries included.
        pub model_ms: u64,
        /// Running tools, with any wait for permission.
        pub tools_ms: u64,
        /// Waiting for other agents.
        pub agents_ms: u64,
        /// Waiting for the user or, for another agent, to be given work.
        pub user_ms: u64,
        /// Compacting.
        pub compacting_ms: u64,
        /// What the log does not explain.
        pub other_ms: u64,
    }
}

impl AgentProfileRow {
    /// Tells targets apart, with or without text.
    pub(crate) fn target_key(&self) -> Option<&str> {
        self.target.as_deref().or(self.target_id.as_deref())
    }
}

impl TokenClasses {
    pub(crate) fn add(&mut self, other: &TokenClasses) {
        self.input += other.input;
        self.output += other.output;
        self.cache_read += other.cache_read;
        self.cache_write_5m += other.cache_write_5m;
        self.cache_write_1h += other.cache_write_1h;
        self.other += other.other;
    }
}
