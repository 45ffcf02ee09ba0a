//! Makes a recording that comes from a file as sound as one that a format has just linked.

use super::{Origin, RecordedAgent, Recording};
use crate::model::MAX_COUNT;

/// No bill is larger, and sums of such amounts stay finite.
const MAX_USD: f64 = 1e12;

impl Recording {
    /// Its agents become one tree, every index points into its list, and every count is one that a log could give.
    /// A sound recording stays as it is.
    pub fn check(&mut self) {
        self.arrange();
        // Without its stored session, an upgraded recording still has every request.
        let places = self.agents.iter().map(|agent| (&agent.id, &agent.parent_id));
        if self.saved.as_ref().is_some_and(|saved| !saved.agents.iter().map(|it| (&it.id, &it.parent_id)).eq(places)) {
            self.saved = None;
        }
        self.logged_cost_usd = self.logged_cost_usd.map(dollars);
        self.agents.iter_mut().for_each(RecordedAgent::check);
    }
}

impl RecordedAgent {
    fn check(&mut self) {
        let (request_count, call_count) = (self.requests.len(), self.calls.len());
        for request in &mut self.requests {
            request.logged_usd = request.logged_usd.map(dollars);
            request.estimated_usd = request.estimated_usd.map(dollars);
            request.hour_cache_tokens = request.hour_cache_tokens.min(request.usage.cache_creation_input_tokens);
            limit([&mut request.web_searches, &mut request.output_chars, &mut request.thinking_chars]);
            limit(request.context_tokens.iter_mut().chain(&mut request.thinking_tokens));
        }
        for call in &mut self.calls {
            call.request = call.request.filter(|&at| at < request_count);
            limit([&mut call.input_chars, &mut call.result_chars].into_iter().chain(&mut call.duration_ms));
        }
        for (after, input) in &mut self.inputs {
            *after = request_count.min(*after);
            if let Origin::Result(call) = &mut input.origin {
                *call = call.filter(|&at| at < call_count);
            }
        }
        for (after, compaction) in &mut self.compactions {
            *after = request_count.min(*after);
            limit(compaction.tokens_before.iter_mut().chain(&mut compaction.tokens_after));
        }
        for after in &mut self.tool_changes {
            *after = request_count.min(*after);
        }
        self.replied_in = self.replied_in.filter(|&at| at < request_count);
        self.inputs.sort_by_key(|(after, _)| *after);
        self.compactions.sort_by_key(|(after, _)| *after);
        self.tool_changes.sort_unstable();

        for skill in self.skills.iter_mut().flatten() {
            limit([&mut skill.loads].into_iter().chain(&mut skill.size_chars));
        }
        self.windows.retain(|window| (1..=MAX_COUNT).contains(&window.tokens));
        for reading in &mut self.limits {
            reading.request = reading.request.filter(|&at| at < request_count);
            reading.minutes = reading.minutes.min(u32::MAX.into());
        }
    }
}

fn limit<'a>(counts: impl IntoIterator<Item = &'a mut u64>) {
    for count in counts {
        *count = MAX_COUNT.min(*count);
    }
}

fn dollars(usd: f64) -> f64 {
    usd.clamp(0.0, MAX_USD)
}
