//! What a result states, and the part of it that no response in the stream accounts for.

use crate::assemble::EXCERPT_BYTES;
use crate::model::{Status, Timestamp, Usage, add_counts};
use crate::recording::{RecordedAgent, Request};
use crate::scan::{Node, preview};
use serde::{Deserialize, Serialize};

/// A result only counts subagents, so a damaged one could claim any number.
const MAX_COUNTED_AGENTS: usize = 1000;

/// Input, output, cache reads, cache writes, those of them that last an hour, and web searches.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts([u64; 6]);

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
    main: Option<Counts>,
    is_fast: bool,
    is_regional: bool,
    /// These two hold all agents, and run on from one result of a process to the next.
    models: Vec<ModelTotal>,
    usd: Option<f64>,
    /// It is not the first result of its process.
    is_later: bool,
    /// The type of each subagent where that can be told, and how it ended.
    pub subagents: Vec<(String, Status)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelTotal {
    pub model: String,
    counts: Counts,
    /// 0 if it is not stated.
    pub window_tokens: u64,
}

impl Counts {
    fn of(request: &Request) -> Self {
        let Usage { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, .. } =
            request.usage;
        let (hour, searches) = (request.hour_cache_tokens, request.web_searches);
        Counts([input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, hour, searches])
    }

    fn logged<'d>(agents: impl IntoIterator<Item = &'d RecordedAgent>) -> Self {
        Counts::sum(agents.into_iter().flat_map(|agent| &agent.requests).map(Counts::of))
    }

    fn sum(all: impl IntoIterator<Item = Counts>) -> Self {
        all.into_iter().fold(Counts::default(), |sum, more| sum.zip(more, add_counts))
    }

    fn zip(self, other: Counts, join: fn(u64, u64) -> u64) -> Self {
        Counts(std::array::from_fn(|at| join(self.0[at], other.0[at])))
    }

    fn minus(self, other: Counts) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    /// In tokens. Not every version states the other two counts everywhere.
    fn covers(self, other: Counts) -> bool {
        other.minus(self).0[..4] == [0; 4]
    }

    fn is_zero(self) -> bool {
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
        let model_total = |(model, node): (String, Node)| ModelTotal {
            model: model.split('[').next().unwrap_or_default().to_owned(),
            counts: Counts(MODEL_USAGE_KEYS.map(|key| node.count(key))),
            window_tokens: node.count("contextWindow"),
        };
        RunResult {
            status,
            text: preview(text.unwrap_or_default(), EXCERPT_BYTES),
            main: event.get("usage").map(|usage| Counts(USAGE_KEYS.map(|key| usage.count(key)))),
            is_fast: event.text("usage.speed") == "fast",
            is_regional: event.text("usage.inference_geo") == "us",
            models: event.each("modelUsage").filter(|(model, _)| !model.is_empty()).map(model_total).collect(),
            usd: event.number("total_cost_usd"),
            is_later: event.count("result_index") > 0,
            subagents: event.get("subagent_stats").map(counted_subagents).unwrap_or_default(),
        }
    }

    pub fn usd(&self) -> f64 {
        self.usd.unwrap_or_default()
    }

    /// Whether its totals run on from an earlier result's. After a resume they do in some versions and not in others.
    fn includes(&self, earlier: &RunResult) -> bool {
        let [own, before] = [self, earlier].map(|result| Counts::sum(result.models.iter().map(|it| it.counts)));
        let has_room = own.covers(Counts::sum([before, self.main.unwrap_or_default()]));
        !own.is_zero() && (self.is_later || own == before || has_room)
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

/// What all of a session's results state together.
pub struct Totals<'a> {
    results: Vec<&'a RunResult>,
    /// The results that no later one includes.
    pub finals: Vec<&'a RunResult>,
}

impl<'a> Totals<'a> {
    /// `results` are in the order that they were written.
    pub fn new(results: Vec<&'a RunResult>) -> Self {
        let mut finals = Vec::<&RunResult>::new();
        for &result in &results {
            finals.pop_if(|earlier| result.includes(earlier));
            finals.push(result);
        }
        Totals { results, finals }
    }

    pub fn usd(&self) -> Option<f64> {
        self.finals.iter().filter_map(|result| result.usd).reduce(|a, b| a + b)
    }

    pub fn models(&self) -> impl Iterator<Item = &'a ModelTotal> {
        self.finals.iter().flat_map(|result| &result.models)
    }

    fn main(&self) -> Counts {
        Counts::sum(self.results.iter().filter_map(|result| result.main))
    }

    /// A process that crashed writes a result with less than it logged, often with zeros.
    pub fn states_main(&self, main: &RecordedAgent) -> bool {
        self.results.iter().all(|result| result.main.is_some()) && self.main().covers(Counts::logged([main]))
    }

    pub fn states_session(&self, agents: &[RecordedAgent]) -> bool {
        self.finals.iter().all(|result| !result.models.is_empty() || result.usd == Some(0.0))
            && Counts::sum(self.models().map(|total| total.counts)).covers(Counts::logged(agents))
    }

    /// What the results state beyond the requests of `agents`: main's part, and the rest. Main is the first of them.
    pub fn remainders(&self, agents: &[RecordedAgent], main_model: &str, end: Option<Timestamp>) -> [Vec<Request>; 2] {
        let mut left = Unclaimed(self.models().map(|total| (total.model.as_str(), total.counts)).collect());
        let requests = || agents.iter().flat_map(|agent| &agent.requests);
        for request in requests() {
            left.claim(&request.model, Counts::of(request));
        }
        let missing = self.main().minus(Counts::logged(&agents[..1]));
        // A result by itself does not say which model is main's.
        let fits = left.0.iter().filter(|(_, counts)| counts.covers(missing)).min_by_key(|(_, it)| it.minus(missing).0);
        let main_model = fits.filter(|_| main_model.is_empty()).map_or(main_model, |(model, _)| model);
        let of_main = left.claim(main_model, missing);

        let to_request = |(model, Counts(counts)): (&str, Counts)| {
            let [input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens, hour, searches] =
                counts;
            let like = requests().rfind(|request| is_same_model(model, &request.model));
            let last = self.results.last().filter(|_| is_same_model(model, main_model));
            Request {
                model: like.map_or(model, |request| &request.model).to_owned(),
                timestamp: end,
                usage: Usage {
                    requests: 0,
                    input_tokens,
                    output_tokens,
                    cache_read_input_tokens,
                    cache_creation_input_tokens,
                },
                hour_cache_tokens: hour.min(cache_creation_input_tokens),
                web_searches: searches,
                is_fast: last.map(|result| result.is_fast).or(like.map(|request| request.is_fast)) == Some(true),
                is_regional: self.results.iter().any(|result| result.is_regional),
                // The oldest results name no model, so only their own cost is known.
                logged_usd: self.usd().filter(|_| model.is_empty() && requests().next().is_none()),
                is_total: true,
                ..Request::default()
            }
        };
        [of_main, left.0]
            .map(|parts| parts.into_iter().filter(|(_, counts)| !counts.is_zero()).map(to_request).collect())
    }
}

/// A result names a model as it was asked for, which on a cloud may be with a prefix and a suffix.
pub fn is_same_model(stated: &str, logged: &str) -> bool {
    stated == logged || !logged.is_empty() && !stated.is_empty() && (stated.contains(logged) || logged.contains(stated))
}

/// What is left of each model's total.
struct Unclaimed<'a>(Vec<(&'a str, Counts)>);

impl<'a> Unclaimed<'a> {
    /// Takes from the model's own total first and then from the others, so that a model under two names counts once.
    /// Gives the parts that it took. What no total held is added to the first.
    fn claim(&mut self, model: &'a str, mut wanted: Counts) -> Vec<(&'a str, Counts)> {
        let mut totals: Vec<_> = self.0.iter_mut().collect();
        totals.sort_by_key(|(stated, _)| (*stated != model, !is_same_model(stated, model)));
        let mut parts = Vec::new();
        for (stated, left) in totals {
            let taken = wanted.zip(*left, u64::min);
            (wanted, *left) = (wanted.minus(taken), left.minus(taken));
            parts.push((*stated, taken));
        }
        match parts.first_mut() {
            Some((_, first)) => *first = Counts::sum([*first, wanted]),
            None => parts.push((model, wanted)),
        }
        parts
    }
}
