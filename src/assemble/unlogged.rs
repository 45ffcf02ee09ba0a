//! Requests that were made and left no usage, as when the user interrupts one.

use crate::model::Usage;
use crate::recording::{RecordedAgent, Request};

/// For an agent without a logged request: a system prompt with tools, and a long answer.
const FIRST_INPUT_TOKENS: u64 = 20_000;
const FIRST_OUTPUT_TOKENS: u64 = 2000;

/// Each is taken to be like the agent's largest. Call it once the agent has its requests and its model.
pub fn add_unlogged_requests(agent: &mut RecordedAgent, count: usize) {
    let like = match agent.requests.iter().max_by_key(|request| request.usage.prompt_tokens()) {
        Some(largest) => Request { key: None, row: None, logged_usd: None, ..largest.clone() },
        None => Request {
            model: agent.model.clone().unwrap_or_default(),
            timestamp: agent.started_at,
            usage: Usage {
                requests: 1,
                input_tokens: FIRST_INPUT_TOKENS,
                output_tokens: FIRST_OUTPUT_TOKENS,
                ..Usage::default()
            },
            ..Request::default()
        },
    };
    agent.unlogged_requests.extend(std::iter::repeat_n(like, count));
}
