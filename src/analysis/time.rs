//! What an agent's time went on.

use crate::analysis::AgentDraft;
use crate::model::{AgentKind, MarkKind, TimeSplit, Timestamp, add_counts};
use crate::recording::{Action, Origin, RecordedAgent, WaitingFor};

/// With nothing logged to set a request off, a longer gap before it is not taken for the model's.
const MAX_UNPROMPTED_MS: u64 = 10 * 60 * 1000;

/// Where spans overlap, the first of these counts: tools run while a response still streams, and a batch with an agent
/// in it ends when the agent does.
const PRECEDENCE: [WaitingFor; 5] =
    [WaitingFor::Compaction, WaitingFor::Model, WaitingFor::User, WaitingFor::Agents, WaitingFor::Tools];

struct Span {
    waiting_for: WaitingFor,
    /// Between turns. It counts only where nothing else does.
    is_idle: bool,
    from: i64,
    to: i64,
}

/// Sets `time`, `durationMs` and `workingMs`. Gives the moment at which each request was sent.
pub fn add_time(draft: &mut AgentDraft) -> Vec<Option<Timestamp>> {
    let (mut spans, sent_at) = spans_of_requests(draft);
    let is_dated = !spans.is_empty();
    let recorded = draft.recorded();
    let agent = &mut draft.agent;
    for call in &recorded.calls {
        let waiting_for = match call.action {
            Action::Agent => WaitingFor::Agents,
            Action::AskUser => WaitingFor::User,
            _ => WaitingFor::Tools,
        };
        if let Some((from, length)) = call.started_at.map(Timestamp::millis).zip(call.duration_ms) {
            spans.push(Span { waiting_for, is_idle: false, from, to: from + length as i64 });
        }
    }
    spans.extend(unanswered_requests(recorded));
    spans.extend(recorded.waits.iter().map(|&(waiting_for, from, to)| span(waiting_for, false, from, to)));

    let lengths = agent.runs.iter().filter_map(|run| Some(run.ended_at.or(agent.ended_at)?.since(run.started_at?)));
    agent.duration_ms = lengths.reduce(add_counts);
    let whole = agent.started_at.zip(agent.ended_at).filter(|(from, to)| is_dated && from <= to);
    agent.time = whole.map(|(from, to)| split(&spans, from.millis(), to.millis()));
    let working = |time: TimeSplit| time.model_ms + time.tools_ms + time.agents_ms + time.compacting_ms;
    agent.working_ms = agent.time.map(working).or(agent.duration_ms);
    sent_at
}

fn span(waiting_for: WaitingFor, is_idle: bool, from: Timestamp, to: Timestamp) -> Span {
    Span { waiting_for, is_idle, from: from.millis(), to: to.millis() }
}

/// A request is sent when the last of its inputs is there. Until a prompt or a report, the agent waited for that.
fn spans_of_requests(draft: &AgentDraft) -> (Vec<Span>, Vec<Option<Timestamp>>) {
    let (mut spans, mut sent) = (Vec::new(), Vec::with_capacity(draft.requests.len()));
    let mut inputs = draft.inputs.iter().peekable();
    let (mut answered_at, mut idle_since, mut fed_at) = (None, draft.agent.started_at, None);
    for at in 0..=draft.requests.len() {
        let request = draft.requests.get(at);
        let is_turn = request.is_some_and(|request| request.context_tokens.is_some() && request.usage.requests > 0);
        while let Some((_, input)) = inputs.next_if(|(before, _)| *before <= at) {
            let Some(time) = input.timestamp else { continue };
            let waiting_for = match input.origin {
                Origin::Prompt => Some(WaitingFor::User),
                // A teammate between turns is waiting to be given work, from whomever.
                Origin::Agent(_) if draft.agent.kind == AgentKind::Teammate => Some(WaitingFor::User),
                Origin::Agent(_) => Some(WaitingFor::Agents),
                Origin::JobNotice => Some(WaitingFor::Tools),
                _ => None,
            };
            if let Some(waiting_for) = waiting_for {
                spans.extend(idle_since.map(|from| span(waiting_for, true, from, time)));
                idle_since = idle_since.map(|since| time.max(since));
            }
            if request.is_none_or(|request| Some(time) <= request.timestamp) {
                fed_at = fed_at.max(Some(time));
            }
        }
        let Some(request) = request else { break };
        let Some(logged_at) = request.timestamp.filter(|_| is_turn) else {
            sent.push(request.timestamp);
            continue;
        };
        let unprompted = answered_at.filter(|&time| logged_at.since(time) <= MAX_UNPROMPTED_MS);
        let sent_at = fed_at.take().max(unprompted).map_or(logged_at, |time| time.min(logged_at));
        let ended_at = request.ended_at.map_or(logged_at, |time| time.max(logged_at));
        spans.push(span(WaitingFor::Model, false, sent_at, ended_at));
        (answered_at, idle_since) = (Some(ended_at), Some(ended_at));
        sent.push(Some(sent_at));
    }
    (spans, sent)
}

/// A request that ends in an error, or is given up on, logs no response. The model still had the time from its input.
fn unanswered_requests(agent: &RecordedAgent) -> Vec<Span> {
    let ends = agent.marks.iter().filter(|mark| matches!(mark.kind, MarkKind::ApiError | MarkKind::Interrupt));
    let ends: Vec<_> = ends.filter_map(|mark| mark.timestamp).collect();
    if ends.is_empty() {
        return Vec::new();
    }
    let sets_off =
        |origin: &Origin| matches!(origin, Origin::Prompt | Origin::Result(_) | Origin::Agent(_) | Origin::JobNotice);
    let inputs = agent.inputs.iter().filter(|(_, input)| sets_off(&input.origin));
    // Each with whether it leaves the model to answer.
    let mut events: Vec<_> = inputs.filter_map(|(_, input)| Some((input.timestamp?, true))).collect();
    events.extend(agent.requests.iter().filter_map(|request| Some((request.ended_at.or(request.timestamp)?, false))));
    // A call without a result yet is what was being waited for.
    events.extend(agent.calls.iter().filter_map(|call| Some((call.started_at?, false))));
    events.sort_unstable();
    let wait_until = |end: Timestamp| {
        let (from, is_input) = *events[..events.partition_point(|(time, _)| *time < end)].last()?;
        is_input.then(|| span(WaitingFor::Model, true, from, end))
    };
    ends.into_iter().filter_map(wait_until).collect()
}

fn split(spans: &[Span], from: i64, to: i64) -> TimeSplit {
    let mut edges = Vec::with_capacity(2 * spans.len() + 1);
    for span in spans.iter().filter(|span| span.from < span.to) {
        let place = PRECEDENCE.iter().position(|it| *it == span.waiting_for).unwrap_or(0);
        let rank = place + if span.is_idle { PRECEDENCE.len() } else { 0 };
        edges.extend([(span.from.clamp(from, to), rank, 1), (span.to.clamp(from, to), rank, -1)]);
    }
    edges.push((to, 0, 0));
    edges.sort_by_key(|(time, ..)| *time);

    let (mut time, mut open, mut last) = (TimeSplit::default(), [0; 2 * PRECEDENCE.len()], from);
    for (now, rank, change) in edges {
        *match open.iter().position(|&count| count > 0).map(|rank| PRECEDENCE[rank % PRECEDENCE.len()]) {
            Some(WaitingFor::Model) => &mut time.model_ms,
            Some(WaitingFor::Tools) => &mut time.tools_ms,
            Some(WaitingFor::Agents) => &mut time.agents_ms,
            Some(WaitingFor::User) => &mut time.user_ms,
            Some(WaitingFor::Compaction) => &mut time.compacting_ms,
            None => &mut time.other_ms,
        } += (now - last) as u64;
        open[rank] += change;
        last = now;
    }
    time
}
