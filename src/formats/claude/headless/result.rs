//! What one result states.

use crate::assemble::EXCERPT_BYTES;
use crate::model::{Status, Usage, add_counts};
use crate::recording::{RecordedAgent, Request};
use crate::scan::{Node, preview};
use serde::{Deserialize, Serialize};

/// A result only counts subagents, so a damaged one could claim any number.
const MAX_COUNTED_AGENTS: usize = 1000;

/// Input, output, cache reads, cache writes, those of them that last an hour, and web searches.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts(pub [u64; 6]);

const USAGE_KEYS: [&str; 6] = [
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cache_creation.ephemeral_1h_input_tokens",
    "server_tool_use.web_search_requests",
];

const MODEL_USAGE_KEYS: [&str; 6] = [
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
    "cacheCreationEphemeral1hInputTokens",
    "webSearchRequests",
];

#[derive(Serialize, Deserialize)]
pub struct RunResult {
    pub status: Status,
    /// The last answer, or why there is none.
    pub text: String,
    /// Main's alone, since the result before.
    pub main: Option<Counts>,
    pub was_served_fast: bool,
    pub is_fast_mode_on: bool,
    pub is_regional: bool,
    /// These two hold all agents, and run on from one result to the next, even into a resumed or a forked session.
    pub models: Vec<ModelTotal>,
    pub usd: Option<f64>,
    /// The part of `models` that is new since the result before, in versions that state it.
    new: Option<Vec<ModelTotal>>,
    /// It says that the model was never called.
    pub did_nothing: bool,
    /// It is not the first result of its process.
    pub is_later: bool,
    /// The type of each subagent where that can be told, and how it ended.
    pub subagents: Vec<(String, Status)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelTotal {
    pub model: String,
    pub counts: Counts,
    /// It says how many of its cache writes last an hour.
    pub splits_cache_writes: bool,
    pub usd: Option<f64>,
    pub basis: Basis,
    /// 0 if it is not stated.
    pub window_tokens: u64,
}

/// The rates behind a stated cost.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    List,
    /// The organisation's own.
    Managed,
    /// Those of the default model, because Claude Code has none for this one.
    Guess,
}

impl ModelTotal {
    /// One for each model. A model that ran with two windows is listed twice, and those are added up.
    fn read_all(models: &Node) -> Vec<Self> {
        let read = |(model, node): (String, Node)| ModelTotal {
            model: model.split('[').next().unwrap_or_default().to_owned(),
            counts: Counts(MODEL_USAGE_KEYS.map(|key| node.count(key))),
            splits_cache_writes: node.get("cacheCreationEphemeral1hInputTokens").is_some(),
            usd: node.number("costUSD"),
            basis: match node.text("costBasis") {
                "managed" => Basis::Managed,
                "unknown" => Basis::Guess,
                _ => Basis::List,
            },
            window_tokens: node.count("contextWindow"),
        };
        let mut all = Vec::new();
        models.each("").filter(|(model, _)| !model.is_empty()).for_each(|entry| read(entry).add_to(&mut all));
        all
    }

    pub fn add_to(self, all: &mut Vec<ModelTotal>) {
        let Some(known) = all.iter_mut().find(|known| known.model == self.model) else { return all.push(self) };
        known.counts = Counts::sum([known.counts, self.counts]);
        known.splits_cache_writes &= self.splits_cache_writes;
        known.usd = known.usd.zip(self.usd).map(|(a, b)| a + b);
        known.window_tokens = known.window_tokens.max(self.window_tokens);
    }

    /// Less what `others` have of the same model.
    pub fn minus(&self, others: &[ModelTotal]) -> ModelTotal {
        let Some(other) = others.iter().find(|other| other.model == self.model) else { return self.clone() };
        let usd = self.usd.zip(other.usd).map(|(usd, other)| (usd - other).max(0.0));
        ModelTotal { counts: self.counts.minus(other.counts), usd, ..self.clone() }
    }
}

impl Counts {
    pub fn of(request: &Request) -> Self {
        let Usage { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, .. } =
            request.usage;
        let (hour, searches) = (request.hour_cache_tokens, request.web_searches);
        Counts([input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, hour, searches])
    }

    pub fn logged<'d>(agents: impl IntoIterator<Item = &'d RecordedAgent>) -> Self {
        Counts::sum(agents.into_iter().flat_map(|agent| &agent.requests).map(Counts::of))
    }

    pub fn of_models(models: &[ModelTotal]) -> Self {
        Counts::sum(models.iter().map(|total| total.counts))
    }

    pub fn usage(self) -> Usage {
        let [input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, ..] = self.0;
        Usage { requests: 0, input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens }
    }

    pub fn sum(all: impl IntoIterator<Item = Counts>) -> Self {
        all.into_iter().fold(Counts::default(), |sum, more| sum.zip(more, add_counts))
    }

    pub fn zip(self, other: Counts, join: fn(u64, u64) -> u64) -> Self {
        Counts(std::array::from_fn(|at| join(self.0[at], other.0[at])))
    }

    pub fn minus(self, other: Counts) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    /// In tokens. Not every version states the other two counts everywhere.
    pub fn covers(self, other: Counts) -> bool {
        other.minus(self).0[..4] == [0; 4]
    }

    pub fn is_zero(self) -> bool {
        self == Counts::default()
    }
}

impl RunResult {
    pub fn read(event: &Node) -> Self {
        let (subtype, reason) = (event.text("subtype"), event.text("terminal_reason"));
        // An API error still has the subtype `success`, and a turn limit was not always flagged.
        let status = match event.text("is_error") == "true" || subtype.starts_with("error") {
            _ if reason.starts_with("aborted") => Status::Interrupted,
            true => Status::Failed,
            false => Status::Completed,
        };
        let errors = event.items("errors").map(|error| error.text("").to_owned()).collect::<Vec<_>>().join(" ");
        let cause = if subtype == "success" { reason } else { subtype };
        let cause = if status == Status::Completed { String::new() } else { cause.replace('_', " ") };
        let text = [event.text("result"), &errors, &cause].into_iter().find(|text| !text.is_empty());
        RunResult {
            status,
            text: preview(text.unwrap_or_default(), EXCERPT_BYTES),
            main: event.get("usage").map(|usage| Counts(USAGE_KEYS.map(|key| usage.count(key)))),
            was_served_fast: event.text("usage.speed") == "fast",
            is_fast_mode_on: matches!(event.text("fast_mode_state"), "on" | "cooldown"),
            is_regional: event.text("usage.inference_geo") == "us",
            models: event.get("modelUsage").map(ModelTotal::read_all).unwrap_or_default(),
            new: event.get("model_usage_since_last_result").map(ModelTotal::read_all),
            usd: event.number("total_cost_usd").or(event.number("cost_usd")),
            did_nothing: event.number("num_turns") == Some(0.0),
            is_later: event.count("result_index") > 0,
            subagents: event.get("subagent_stats").map(counted_subagents).unwrap_or_default(),
        }
    }

    pub fn has_bad_count(event: &Node) -> bool {
        let has_bad = |node: &Node, keys: [&str; 6]| keys.iter().any(|key| node.is_bad_number(key));
        event.get("usage").is_some_and(|usage| has_bad(usage, USAGE_KEYS))
            || event.items("modelUsage").any(|total| has_bad(&total, MODEL_USAGE_KEYS))
    }

    pub fn usd(&self) -> f64 {
        self.usd.unwrap_or_default()
    }

    /// What its totals held before it, if it says. A crash may leave the new part empty, and then it does not.
    pub fn earlier(&self) -> Option<Vec<ModelTotal>> {
        let new = self.new.as_ref().filter(|new| Counts::of_models(new).covers(self.main.unwrap_or_default()))?;
        Some(self.models.iter().map(|total| total.minus(new)).collect())
    }

    /// Whether its totals run on from another result's. They do not after `/clear`, nor after a resume in some versions.
    pub fn includes(&self, other: &RunResult) -> bool {
        let [own, before] = [self, other].map(|result| Counts::of_models(&result.models));
        let runs_on = match self.earlier() {
            Some(earlier) => Counts::of_models(&earlier).covers(before),
            None if self.is_later => own.covers(before),
            None => own.covers(Counts::sum([before, self.main.unwrap_or_default()])),
        };
        !own.is_zero() && (own == before || runs_on)
    }
}

fn counted_subagents(stats: &Node) -> Vec<(String, Status)> {
    let count = |count: u64| count.min(MAX_COUNTED_AGENTS as u64) as usize;
    let killed = stats.items("killed").map(|by| by.count("")).fold(0, add_counts);
    let ends = [
        (Status::Failed, stats.count("failed")),
        (Status::Interrupted, killed),
        (Status::Completed, stats.count("completed")),
    ];
    let mut statuses: Vec<_> = ends.into_iter().flat_map(|(status, times)| vec![status; count(times)]).collect();
    statuses.resize(count(stats.count("spawned")), Status::Unfinished);
    let by_type = stats.each("by_type").flat_map(|(name, times)| vec![name; count(times.count(""))]);
    let mut types: Vec<_> = by_type.take(statuses.len()).collect();
    // The counts do not say which type met which end.
    if types.iter().any(|name| *name != types[0]) && statuses.iter().any(|status| *status != statuses[0]) {
        types.clear();
    }
    types.resize(statuses.len(), String::new());
    types.into_iter().zip(statuses).collect()
}
