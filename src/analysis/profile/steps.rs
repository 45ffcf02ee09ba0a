//! An agent's requests, each with what entered the context since the one before.

use crate::recording::{Input, Origin, RecordedAgent, Request};

pub struct Step<'d> {
    /// Among all of the agent's requests.
    pub index: usize,
    pub request: &'d Request,
    /// The size of its prompt.
    pub tokens: u64,
    pub previous: Option<(usize, &'d Request)>,
    pub inputs: Vec<&'d Input>,
    /// Inputs that a compaction took away before any request held them.
    pub compacted: Vec<&'d Input>,
    /// It is the first request, or the first after a compaction.
    pub is_start: bool,
    /// It goes on from an earlier request than the last. That one is `previous`, if the context still held it.
    pub is_rewind: bool,
    pub has_new_tools: bool,
    /// The latest write to the cache before it was for an hour.
    pub is_cached_for_an_hour: bool,
    /// The length of the system prompt and the tools, now and in the request before. 0 if the log does not say.
    pub system_chars: u64,
    pub earlier_system_chars: u64,
}

/// Also gives the inputs that came after the last request.
pub fn steps(draft: &RecordedAgent) -> (Vec<Step<'_>>, Vec<&Input>) {
    let mut steps = Vec::<Step>::with_capacity(draft.requests.len());
    // The requests whose messages the context holds.
    let mut held = Vec::new();
    let (mut inputs, mut tool_changes) = (draft.inputs.iter().peekable(), draft.tool_changes.iter().peekable());
    for (index, request) in draft.requests.iter().enumerate() {
        let Some(tokens) = request.context_tokens else { continue };
        let system_chars = steps.last().map_or(0, |last| last.system_chars);
        let mut step = Step {
            index,
            request,
            tokens,
            previous: steps.last().map(|last| (last.index, last.request)),
            inputs: Vec::new(),
            compacted: Vec::new(),
            is_start: steps.is_empty(),
            is_rewind: false,
            has_new_tools: std::iter::from_fn(|| tool_changes.next_if(|before| **before <= index)).count() > 0,
            is_cached_for_an_hour: steps.last().is_some_and(|last| {
                match last.request.usage.cache_creation_input_tokens {
                    0 => last.is_cached_for_an_hour,
                    _ => last.request.hour_cache_tokens > 0,
                }
            }),
            system_chars,
            earlier_system_chars: system_chars,
        };
        while let Some((_, input)) = inputs.next_if(|(before, _)| *before <= index) {
            match input.origin {
                Origin::Compaction => {
                    step.is_start = true;
                    step.compacted.append(&mut step.inputs);
                }
                Origin::Rewind(target) => {
                    let kept = held.iter().rposition(|&earlier| Some(earlier) == target).map_or(0, |at| at + 1);
                    held.truncate(kept);
                    step.previous = held.last().map(|&earlier| (earlier, &draft.requests[earlier])).or(step.previous);
                    (step.is_rewind, step.is_start) = (true, kept == 0);
                    step.compacted.append(&mut step.inputs);
                }
                Origin::SystemPrompt => step.system_chars = input.size.chars,
                _ if has_content(input) => step.inputs.push(input),
                _ => {}
            }
        }
        if step.is_start {
            held.clear();
        }
        held.push(index);
        steps.push(step);
    }
    (steps, inputs.map(|(_, input)| input).filter(|input| has_content(input)).collect())
}

/// Even an empty result takes some room.
fn has_content(input: &Input) -> bool {
    match input.origin {
        Origin::Result(Some(_)) => true,
        Origin::Compaction | Origin::Rewind(_) | Origin::SystemPrompt => false,
        _ => input.size != Default::default(),
    }
}

impl Step<'_> {
    pub fn has_new_model(&self) -> bool {
        self.previous.is_some_and(|(_, previous)| previous.model != self.request.model)
    }
}
