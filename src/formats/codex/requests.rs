//! Finds each response's usage, once. It is logged after the response, in two forms, and often repeated.

use super::detail::{Detail, Fact, TokenCount};
use super::limits::Gauge;
use super::session::Rollout;
use crate::assemble::values::is_uuid;
use crate::events::{Added, Event, Purpose, RequestEvent};
use crate::model::{Timestamp, Usage, WindowSource};
use crate::recording::{Key, LimitReading, WindowEvidence};
use crate::scan::hash;
use rustc_hash::FxHashSet;

/// Reads a thread's files in order.
#[derive(Default)]
pub struct Ledger<'a> {
    pub windows: Vec<WindowEvidence>,
    pub readings: Vec<LimitReading>,
    /// Of copied history.
    pub inherited: Usage,
    /// How many responses have no usage.
    pub unpaid: usize,
    /// The one that the thread was last set to.
    pub model: &'a str,
    tier: &'a str,
    window: Option<u64>,
    /// The thread that the copied history began in, or else this one.
    origin: &'a str,
    turn: &'a str,
    /// The turn has usage records, which its counts only repeat.
    has_records: bool,
    recorded: FxHashSet<Key>,
    running_totals: FxHashSet<u64>,
    gauge: Gauge<'a>,
    /// How many of its own requests have been found, and how many of those a token count has followed.
    paid: usize,
    gauged: usize,
}

pub struct Response<'a> {
    /// The index of its first fact.
    pub start: usize,
    /// `None` if its usage was never logged.
    pub request: Option<RequestEvent<'a>>,
}

impl<'a> Ledger<'a> {
    /// The responses of the thread's own work in a file.
    pub fn read(&mut self, thread: &'a str, rollout: &Rollout<'a>) -> Vec<Response<'a>> {
        let mut responses: Vec<Response> = Vec::new();
        let (mut is_in_review, mut has_new_input) = (false, true);
        (self.origin, self.has_records) = (thread, false);
        // After an undo, the new file takes up the running total from an earlier point.
        self.running_totals.clear();
        for (at, Fact { stamp, event, detail, .. }) in rollout.facts.iter().enumerate() {
            let is_own = at >= rollout.own_start;
            let mut paid = None;
            match (event, detail) {
                (Event::Request(request), &Detail::Thread(owner)) => {
                    self.has_records = true;
                    let is_new = request.key.is_none_or(|key| !self.recorded.contains(&key));
                    if is_new && (!is_own || owner.is_empty() || owner == thread) {
                        self.recorded.extend(request.key);
                        paid = Some((**request).clone());
                    }
                }
                // A file that goes on from another begins by repeating that one's last count.
                (_, Detail::TokenCount(count)) => {
                    paid = self.count(count).filter(|_| !rollout.has_base || !responses.is_empty())
                }
                (Event::Compaction(compaction), &Detail::WrittenBy(key)) if is_own => {
                    // A summary in plain text was written by an ordinary response.
                    let wrote_it =
                        |it: &&mut RequestEvent| compaction.summary.chars > 0 || key.is_some() && key == it.key;
                    if let Some(request) = responses.last_mut().and_then(|last| last.request.as_mut()).filter(wrote_it)
                    {
                        request.purpose = Purpose::Compaction;
                    }
                    has_new_input = true;
                }
                (Event::End { .. }, _) => (is_in_review, has_new_input) = (false, true),
                (_, Detail::ReviewStart) => is_in_review = true,
                (Event::Added { kind: Added::SystemPrompt, .. }, _) | (Event::Detail, _) => self.follow(detail),
                (_, Detail::Hosted { .. }) => {}
                _ => has_new_input |= event.is_input(),
            }
            if is_own {
                let is_output = event.output_chars().is_some() && !is_in_review;
                let is_last_paid = responses.last().is_none_or(|last| last.request.is_some());
                if is_output && has_new_input || paid.is_some() && is_last_paid {
                    responses.push(Response { start: at, request: None });
                    has_new_input = false;
                }
                if let (Some(request), Some(last)) = (paid, responses.last_mut()) {
                    last.request = Some(self.pay(request));
                }
            } else if let Some(request) = paid {
                self.inherited.add(&request.usage);
            }
            if let Detail::TokenCount(count) = detail {
                self.read_limits(count, stamp.time, is_own);
            }
        }
        self.unpaid += responses.iter().filter(|response| response.request.is_none()).count();
        responses
    }

    fn follow(&mut self, detail: &Detail<'a>) {
        match *detail {
            Detail::Meta(ref meta) if !meta.id.is_empty() => self.origin = meta.id,
            Detail::Settings { model, tier, .. } => {
                self.model = if model.is_empty() { self.model } else { model };
                self.tier = tier.unwrap_or(self.tier);
            }
            Detail::TurnStart(turn) => {
                (self.turn, self.window, self.has_records) = (turn.id, turn.window.or(self.window), false)
            }
            _ => {}
        }
    }

    /// The request that a count is the only word of. Any earlier count may be repeated, not only the last.
    fn count(&mut self, count: &TokenCount) -> Option<RequestEvent<'a>> {
        let running_total = count.running_total?;
        self.window = count.window.or(self.window);
        if !self.running_totals.insert(running_total) || self.has_records || count.usage.prompt_tokens() == 0 {
            return None;
        }
        // It has no id, but a copy keeps its turn and its place in the running total.
        let within = if is_uuid(self.turn) { self.turn } else { self.origin };
        let (key, usage) = (Some(Key(hash(within.as_bytes(), running_total))), count.usage);
        Some(RequestEvent { key, usage, thinking_tokens: count.thinking_tokens, ..RequestEvent::default() })
    }

    fn pay(&mut self, request: RequestEvent<'a>) -> RequestEvent<'a> {
        let model = if request.model.is_empty() { self.model } else { request.model };
        let is_new = |tokens: &u64| {
            self.windows.last().is_none_or(|last| (last.model.as_str(), last.tokens) != (model, *tokens))
        };
        if let Some(tokens) = self.window.filter(|tokens| *tokens > 0 && is_new(tokens)) {
            self.windows.push(WindowEvidence::new(model, tokens, WindowSource::Log));
        }
        self.paid += 1;
        RequestEvent { model, tier: self.tier, ..request }
    }

    /// A reading is that of the requests whose usage its count carries or follows.
    fn read_limits(&mut self, count: &TokenCount<'a>, time: Option<Timestamp>, is_own: bool) {
        let requests = std::mem::replace(&mut self.gauged, self.paid)..self.paid;
        for reading in self.gauge.read(count.limits, time).filter(|_| is_own) {
            if requests.is_empty() {
                self.readings.push(reading);
            } else {
                self.readings.extend(requests.clone().map(|at| LimitReading { request: Some(at), ..reading.clone() }));
            }
        }
    }
}
