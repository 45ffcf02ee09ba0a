//! What the output that a log leaves uncounted would have cost.

use super::growth;
use super::sizes::{Sizes, is_output_short};
use super::steps::Step;
use crate::analysis::{AgentDraft, Counted, Prices};
use crate::recording::Request;

pub fn has_unfinished(draft: &AgentDraft, counted: &Counted) -> bool {
    draft.requests.iter().enumerate().any(|(at, request)| request.is_unfinished && counted.has(&draft.id, at))
}

/// A response's size is measured by the request that follows it. Where none does, its text has to tell.
pub fn output_usd(draft: &AgentDraft, steps: &[Step], sizes: &Sizes, counted: &Counted, prices: &Prices) -> f64 {
    let is_short = |&(index, request): &(usize, &Request)| is_output_short(request) && counted.has(&draft.id, index);
    let usd = |request: &Request, tokens: f64| {
        let missing = (tokens - request.usage.output_tokens as f64).max(0.0);
        missing * prices.rates(request).map_or(0.0, |rates| rates.output) / 1e6
    };
    let is_estimate = draft.agent.context.as_ref().is_some_and(|context| context.is_estimate);
    let mut sum = 0.0;
    for step in steps.iter().filter(|_| !is_estimate) {
        let Some((_, previous)) = step.previous.filter(is_short) else { continue };
        let tokens =
            if step.is_start { sizes.output_tokens(previous) } else { growth::output_tokens(step, previous, sizes) };
        sum += usd(previous, tokens);
    }
    let last = steps.last().map(|step| (step.index, step.request)).filter(is_short);
    sum + last.map_or(0.0, |(_, request)| usd(request, sizes.output_tokens(request)))
}
