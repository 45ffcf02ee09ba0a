//! An agent's tokens and cost, and an estimate of its context.
//!
//! The total in `status.json` is exact and leaves subagents out. Its rounds fall short when one was discarded, so they
//! only spread the total over time.

use super::status::{AgentStatus, Round, StatusFile, Tokens};
use crate::model::{Timestamp, Usage, WindowSource, add_counts};
use crate::recording::{Key, RecordedAgent, Request, WindowEvidence};
use crate::scan::hash;

/// What an agent had spent when one attempt's status was last written.
pub struct Total<'a> {
    pub status: &'a StatusFile,
    pub agent: &'a AgentStatus,
    /// The name of the `log_*` folder that the status says it was written in.
    pub log_name: &'a str,
    pub model: &'a str,
    pub backend: &'a str,
}

impl Total<'_> {
    /// An agent's counters run on when the same process restarts an attempt or takes another turn. Its list of rounds
    /// runs on with them, and so shows it.
    pub fn includes(&self, earlier: &Total) -> bool {
        let first_round = |total: &Total| total.agent.rounds.first().and_then(|round| round.started_at);
        let Some(first) = first_round(self) else { return false };
        let is_shared = first_round(earlier).map_or(Some(first) < earlier.status.updated_at, |other| other == first);
        is_shared && self.agent.tokens.input >= earlier.agent.tokens.input
    }

    /// A subagent or a later turn that is saved by itself is a session of its own, and must still count once. Parts go by
    /// their place, since the last one grows until its round ends.
    fn key(&self, place: usize) -> Option<Key> {
        let first = self.agent.rounds.first()?;
        let name = format!("{} {} {}", self.log_name, self.agent.id, first.started_at?.millis());
        Some(Key(hash(name.as_bytes(), place as u64)))
    }

    pub fn is_empty(&self) -> bool {
        self.agent.tokens.is_zero()
    }
}

pub fn add_requests(draft: &mut RecordedAgent, total: &Total) {
    let logged = total.agent.tokens;
    let backend = total.backend.to_ascii_lowercase();
    // That backend keeps only the last usage of a call, and each use of a tool is another request.
    draft.has_unlogged_spend |= backend == "copilot" && !draft.calls.is_empty();
    // Anthropic's API counts cached input apart. The others count it in.
    let is_cache_apart = backend == "claude" || logged.cached > logged.input;
    let split = |tokens: Tokens| {
        let fresh = if is_cache_apart { tokens.input } else { tokens.input.saturating_sub(tokens.cached) };
        // Gemini's API counts thinking apart from the output, and bills it alike.
        let thinking = if backend.starts_with("gemini") { tokens.reasoning } else { 0 };
        Tokens { input: fresh, output: add_counts(tokens.output, thinking), ..tokens }
    };
    let (mut left, first) = (split(logged), draft.requests.len());
    let mut call_times: Vec<_> = draft.calls.iter().map(|call| call.started_at).collect();
    call_times.sort();
    let mut push = |tokens: Tokens, timestamp: Option<Timestamp>, context_tokens| {
        // MassGen logs a cost of 0 for a model that it has no price for.
        let logged_usd = (logged.usd > 0.0).then_some(tokens.usd);
        let key = total.key(draft.requests.len() - first);
        draft.requests.push(Request { timestamp, logged_usd, context_tokens, key, ..request(total.model, tokens) });
    };
    for round in total.agent.rounds.iter().filter(|round| !round.tokens.is_zero()) {
        let wanted = split(round.tokens);
        let part = Tokens {
            input: take(&mut left.input, wanted.input),
            cached: take(&mut left.cached, wanted.cached),
            output: take(&mut left.output, wanted.output),
            reasoning: take(&mut left.reasoning, wanted.reasoning),
            usd: wanted.usd.min(left.usd),
        };
        left.usd -= part.usd;
        let calls = (call_times.partition_point(|time| *time <= round.ended_at))
            .saturating_sub(call_times.partition_point(|time| *time < round.started_at));
        push(part, round.ended_at, mean_request(round, wanted.input + wanted.cached, calls as u64));
    }
    if left.input + left.cached + left.output > 0 {
        push(left, total.status.updated_at, None);
    } else if let Some(usd) = draft.requests[first..].last_mut().and_then(|last| last.logged_usd.as_mut()) {
        *usd += left.usd;
    }
    let window = total.agent.rounds.iter().map(|round| round.window).rfind(|window| *window > 0);
    draft.windows.extend(window.map(|tokens| WindowEvidence::new(total.model, tokens, WindowSource::Log)));
}

/// `tokens.input` is without the cached ones.
pub fn request(model: &str, tokens: Tokens) -> Request {
    let Tokens { input: input_tokens, cached: cache_read_input_tokens, output: output_tokens, usd, .. } = tokens;
    let usage = Usage { input_tokens, cache_read_input_tokens, output_tokens, ..Usage::default() };
    Request {
        model: model.to_owned(),
        usage,
        logged_usd: (usd > 0.0).then_some(usd),
        is_total: true,
        thinking_tokens: Some(tokens.reasoning.min(output_tokens)).filter(|&tokens| tokens > 0),
        ..Request::default()
    }
}

fn take(left: &mut u64, wanted: u64) -> u64 {
    let taken = wanted.min(*left);
    *left -= taken;
    taken
}

/// A round's input is the sum of its requests, and each tool call leads to one more. A mean above the window shows
/// that there were requests which the log does not show, and then there is no estimate.
fn mean_request(round: &Round, input: u64, calls_seen: u64) -> Option<u64> {
    let mean = input / (round.tool_calls.max(calls_seen) + 1);
    (mean > 0 && (round.window == 0 || mean <= round.window)).then_some(mean)
}
