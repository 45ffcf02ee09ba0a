//! Finds each response's usage, once. It is logged after the response, in two forms, and often repeated.

use super::facts::{Event, Fact};
use crate::model::{Usage, WindowSource};
use crate::recording::{Request, WindowEvidence};
use rustc_hash::FxHashSet;

/// Reads a thread's files in order.
#[derive(Default)]
pub struct Ledger<'a> {
    pub windows: Vec<WindowEvidence>,
    /// Of copied history.
    pub inherited: Usage,
    /// A response or a compaction has no usage.
    pub is_short: bool,
    model: &'a str,
    is_fast: bool,
    window: Option<u64>,
    responses: FxHashSet<u64>,
    running_total: Option<u64>,
}

/// A response, with the index of its first fact.
pub type Response = (usize, Request);

impl<'a> Ledger<'a> {
    /// The responses from `own_start` on. `has_base` says that the running total goes on from another file's.
    pub fn read(&mut self, thread: &str, facts: &[Fact<'a>], own_start: usize, has_base: bool) -> Vec<Response> {
        let mut responses: Vec<Response> = Vec::new();
        let (mut has_records, mut is_in_review, mut has_new_input, mut last_record) = (false, false, true, None);
        for (at, Fact { time, event, .. }) in facts.iter().enumerate() {
            let mut paid = None;
            match *event {
                Event::Model { model, is_fast } => {
                    self.model = if model.is_empty() { self.model } else { model };
                    self.is_fast = is_fast.unwrap_or(self.is_fast);
                }
                Event::TurnStart { window, .. } => (self.window, has_records) = (window.or(self.window), false),
                Event::ReviewStart { .. } => is_in_review = true,
                Event::TurnEnd { .. } => (is_in_review, has_new_input) = (false, true),
                Event::UsageRecord { response, thread: owner, model, usage } => {
                    has_records = true;
                    if (at < own_start || owner.is_empty() || owner == thread) && self.responses.insert(response) {
                        (paid, last_record) = (Some((usage, model)), Some(response));
                    }
                }
                Event::TokenCount { usage, running_total, window, .. } => {
                    self.window = window.or(self.window);
                    let is_new = self.running_total.replace(running_total) != Some(running_total);
                    let is_from_base = has_base && responses.is_empty();
                    paid =
                        (is_new && !has_records && !is_from_base && usage.prompt_tokens() > 0).then_some((usage, ""));
                }
                Event::Compaction { response, summary, .. } if at >= own_start => {
                    // A summary in plain text was written by an ordinary response.
                    let is_logged = response.is_some() && response == last_record || summary.chars > 0;
                    match responses.last_mut().filter(|_| is_logged) {
                        Some((_, request)) => (request.is_compaction, request.context_tokens) = (true, None),
                        None => self.is_short = true,
                    }
                    has_new_input = true;
                }
                _ => has_new_input |= event.is_input(),
            }
            if at < own_start {
                paid.iter().for_each(|(usage, _)| self.inherited.add(usage));
                continue;
            }
            let output_chars = event.output_chars().filter(|_| !is_in_review);
            let is_last_paid = responses.last().is_none_or(|(_, request)| request.usage.requests > 0);
            if output_chars.is_some() && has_new_input || paid.is_some() && is_last_paid {
                responses.push((at, Request { timestamp: *time, ..Request::default() }));
                has_new_input = false;
            }
            let Some((_, request)) = responses.last_mut() else { continue };
            if let Some(chars) = output_chars {
                (request.output_chars, request.ended_at) = (request.output_chars + chars, *time);
                request.web_searches += u64::from(matches!(event, Event::Call(call) if call.is_web_search));
                if let Event::Reply { row, .. } = *event {
                    request.row.get_or_insert(row);
                }
            }
            if let Some((usage, model)) = paid {
                self.pay(request, usage, model);
            }
        }
        self.is_short |= responses.iter().any(|(_, request)| request.usage.requests == 0);
        responses.retain(|(_, request)| request.usage.requests > 0);
        responses
    }

    fn pay(&mut self, request: &mut Request, usage: Usage, model: &'a str) {
        let model = if model.is_empty() { self.model } else { model };
        (request.model, request.usage, request.is_fast) = (model.to_owned(), usage, self.is_fast);
        request.context_tokens = Some(usage.prompt_tokens());
        let is_new = |tokens: &u64| {
            self.windows.last().is_none_or(|last| (last.model.as_str(), last.tokens) != (model, *tokens))
        };
        if let Some(tokens) = self.window.filter(|tokens| *tokens > 0 && is_new(tokens)) {
            self.windows.push(WindowEvidence::new(model, tokens, WindowSource::Log));
        }
    }

    /// The model that the thread was last set to.
    pub fn model(&self) -> &'a str {
        self.model
    }
}
