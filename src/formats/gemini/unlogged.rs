//! The requests that Gemini CLI makes on the side, and never logs. Their sizes are guesses on the high side.

use crate::model::{Timestamp, Usage};
use crate::recording::{Origin, RecordedAgent, Request};

/// What the program uses by default for routing and summaries, and for its other side work.
const SMALL_MODEL: &str = "gemini-3.1-flash-lite";
const FAST_MODEL: &str = "gemini-3-flash-preview";

/// A short instruction with the last few messages, and a short answer.
const INPUT_TOKENS: u64 = 4000;
const OUTPUT_TOKENS: u64 = 1000;

/// A long run is checked for loops about this often, by sending its last turns.
const REQUESTS_PER_LOOP_CHECK: usize = 30;
const LOOP_CHECK_TOKENS: u64 = 40_000;

/// Compression sends all but the newest part of the history.
const COMPRESSED_PERCENT: u64 = 70;

/// Each prompt is routed to a model, and the session gets a summary.
pub fn add_to_main(main: &mut RecordedAgent) {
    let prompts = main.inputs.iter().filter(|(_, input)| input.origin == Origin::Prompt);
    let times = prompts.map(|(_, input)| input.timestamp).chain([main.ended_at]);
    main.unlogged_requests.extend(times.map(|time| request(SMALL_MODEL, INPUT_TOKENS, time)));
}

pub fn add_to_any(agent: &mut RecordedAgent) {
    for call in &agent.calls {
        let is_search = call.name == "google_web_search";
        if is_search || call.name == "web_fetch" {
            let lookup = request(FAST_MODEL, INPUT_TOKENS, agent.ended_at);
            agent.unlogged_requests.push(Request { web_searches: is_search.into(), ..lookup });
        }
    }
    for checked in agent.requests.iter().step_by(REQUESTS_PER_LOOP_CHECK).skip(1) {
        agent.unlogged_requests.push(request(FAST_MODEL, LOOP_CHECK_TOKENS, checked.timestamp));
    }
    // It takes two requests. The second finds the history cached, as the analysis assumes of any compaction.
    for (after, compaction) in &agent.compactions {
        let Some(last) = agent.requests[..*after].last() else { continue };
        let tokens = compaction.tokens_before.unwrap_or(0) / 100 * COMPRESSED_PERCENT;
        agent.unlogged_requests.push(request(&last.model, tokens, compaction.timestamp));
    }
}

fn request(model: &str, input_tokens: u64, timestamp: Option<Timestamp>) -> Request {
    let usage = Usage { requests: 1, input_tokens, output_tokens: OUTPUT_TOKENS, ..Usage::default() };
    Request { model: model.to_owned(), timestamp, usage, ..Request::default() }
}
