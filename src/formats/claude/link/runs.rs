//! When an agent ran and how it ended, from its own last record and what its parent was told.

use super::agents::LoggedAgent;
use super::dispatches::{Start, StartKind};
use super::draft::Mentions;
use crate::formats::claude::read::facts::{CallEnd, Detail, Fact, Hook, Response, Stop};
use crate::model::{AgentKind, Run, Status, Timestamp};
use crate::scan::non_empty;
use rustc_hash::FxHashMap;

/// A hook's clock is read a moment before or after the transcript's last line is written.
const HOOK_SLACK_MS: u64 = 2000;

/// How the transcript ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LastStep<'a> {
    #[default]
    Open,
    /// On text, in a version that seldom logs why a response stopped.
    Text,
    Ended,
    HandedBack,
    Failed(&'a str),
    Interrupted(&'a str),
}

impl<'a> LastStep<'a> {
    pub fn after(self, fact: &Fact<'a>) -> Self {
        match *fact {
            Fact::Response(Response { stop: Stop::EndTurn, .. }) => Self::Ended,
            Fact::Response(_) if self == Self::HandedBack => self,
            Fact::Response(Response { stop: Stop::Unknown, .. }) => Self::Text,
            Fact::Detail(Detail::EndsOwnWork) => Self::HandedBack,
            Fact::Result(result) if self == Self::HandedBack && result.error.is_empty() => self,
            Fact::Response(_) | Fact::Call { .. } | Fact::Result(_) | Fact::Prompt(_) => Self::Open,
            Fact::TurnEnd if self == Self::Text => Self::Ended,
            Fact::ApiError { text, is_final: true } => Self::Failed(text),
            Fact::TurnLimit => Self::Failed("Stopped at its turn limit."),
            Fact::Interrupt(text) => Self::Interrupted(text),
            _ => self,
        }
    }
}

/// How one run ended, as the parent was told.
#[derive(Clone, Copy)]
struct End<'a> {
    status: Status,
    text: &'a str,
    at: Option<Timestamp>,
    /// Only the wording of its report says that it failed.
    is_suspected: bool,
}

pub fn runs<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions<'a>, kind: AgentKind) -> (Vec<Run>, Status, &'a str) {
    let activity = &agent.activity;
    let run = |call, started_at, ended_at| Run { tool_use_id: non_empty(call), started_at, ended_at };
    let from_calls = !mentions.starts.is_empty() && (kind != AgentKind::Teammate || activity.periods.is_empty());
    let mut runs: Vec<_> = match kind {
        _ if from_calls => mentions.starts.iter().map(|start| run(start.call, start.at, None)).collect(),
        AgentKind::Main => activity.periods.first().map(|_| run("", activity.started_at(), None)).into_iter().collect(),
        _ => activity.periods.iter().map(|&(first, last)| run("", first, last)).collect(),
    };
    if let Some(first) = runs.first_mut().filter(|_| !from_calls) {
        first.tool_use_id = non_empty(mentions.first().map_or(agent.meta.call, |start| start.call));
    }

    let mut ends = vec![None; runs.len().max(1)];
    let mut run_of_call = FxHashMap::<&str, usize>::default();
    if from_calls {
        run_of_call.extend(mentions.starts.iter().map(|start| start.call).zip(0..));
        ends.iter_mut().zip(&mentions.starts).for_each(|(end, start)| *end = end_in_result(start));
    }
    let ends_well = matches!(activity.last_step, LastStep::Ended | LastStep::Text | LastStep::HandedBack);
    for &(notice, at) in &mentions.notices {
        let by_call = run_of_call.get(notice.call).copied().filter(|_| !notice.call.is_empty());
        let by_time = runs.partition_point(|run| at.is_none() || run.started_at <= at).saturating_sub(1);
        let run = by_call.unwrap_or(by_time);
        let end: &mut Option<End> = &mut ends[run];
        // `TaskOutput` repeats the status without the words that told of a failure.
        let was_refused = mentions.starts.get(run).is_some_and(|start| start.outcome().ending == CallEnd::Failed);
        let has_failed = end.is_some_and(|end| end.status == Status::Failed) && !was_refused && !ends_well;
        if has_failed && notice.status == Status::Completed && notice.teammate.is_empty() {
            continue;
        }
        // The same news comes by several routes, and the first has the true time.
        let known = end.filter(|end| end.status == notice.status);
        let text = known.map(|end| end.text).filter(|text| !text.is_empty()).unwrap_or(notice.text);
        *end = Some(End {
            status: notice.status,
            text,
            at: known.and_then(|end| end.at).or(at),
            is_suspected: notice.is_suspected,
        });
    }

    // A resume that was refused ends before the run that it could not join.
    let last_end = ends.last().copied().flatten().map(|last| {
        ends.iter()
            .flatten()
            .fold(last, |latest, end| if latest.at.is_some() && end.at > latest.at { *end } else { latest })
    });
    let (own_status, own_error) = status_of_last_step(agent, mentions, kind);
    let (status, error) = match last_end {
        // The parent is told "completed" whenever an agent stops by itself, even on an error.
        Some(End { status: Status::Completed, .. }) if matches!(own_status, Status::Failed | Status::Interrupted) => {
            (own_status, own_error)
        }
        Some(End { is_suspected: true, .. }) if ends_well => (Status::Completed, ""),
        Some(End { status: Status::Completed, .. }) => (Status::Completed, ""),
        Some(end) if end.status == own_status && (end.text.is_empty() || end.status == Status::Failed) => {
            (own_status, own_error)
        }
        Some(end) => (end.status, end.text),
        None => (own_status, own_error),
    };
    let work_ends: Vec<_> = activity.periods.iter().map(|period| period.1).collect();
    for at in 0..runs.len() {
        let next_start = runs.get(at + 1).and_then(|next| next.started_at);
        let before_next = &work_ends[..work_ends.partition_point(|&end| next_start.is_none() || end <= next_start)];
        let is_open = at + 1 == runs.len() && status == Status::Unfinished;
        let run = &mut runs[at];
        let by_notice = ends[at].and_then(|end| end.at).filter(|_| from_calls);
        let by_activity =
            || before_next.last().copied().flatten().filter(|&end| Some(end) >= run.started_at).or(next_start);
        run.ended_at = by_notice.or(run.ended_at).or_else(by_activity).filter(|_| !is_open);
    }
    (runs, status, error)
}

fn end_in_result<'a>(start: &Start<'a>) -> Option<End<'a>> {
    let (result, at) = start.result?;
    let (status, text) = match result.ending {
        CallEnd::Done if matches!(start.kind, StartKind::Message { .. }) => return None,
        CallEnd::Done if result.suspected_error.is_empty() => (Status::Completed, ""),
        CallEnd::Done => (Status::Failed, result.suspected_error),
        CallEnd::Failed => (Status::Failed, result.error),
        CallEnd::Stopped => (Status::Interrupted, result.error),
        _ => return None,
    };
    Some(End { status, text, at, is_suspected: !result.suspected_error.is_empty() })
}

fn status_of_last_step<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions, kind: AgentKind) -> (Status, &'a str) {
    let ended_at = agent.activity.ended_at();
    // Its file has not caught up with a resume yet.
    if mentions.starts.len() > 1
        && ended_at.is_some()
        && mentions.starts.last().is_some_and(|start| start.at > ended_at)
    {
        return (Status::Unfinished, "");
    }
    match agent.activity.last_step {
        LastStep::Text if matches!(kind, AgentKind::Main | AgentKind::Helper) => (Status::Completed, ""),
        last_step => status_with_hooks(last_step, ended_at, &mentions.hooks),
    }
}

/// No stop hook fires for an agent that fails, so a hook only settles what the transcript leaves open.
pub fn status_with_hooks<'a>(
    last_step: LastStep<'a>,
    ended_at: Option<Timestamp>,
    hooks: &[Hook],
) -> (Status, &'a str) {
    let has_stopped = hooks.iter().max_by_key(|hook| hook.at).is_some_and(|hook| {
        let is_latest =
            hook.at.map_or(last_step == LastStep::Text, |at| ended_at.is_none_or(|end| end.since(at) <= HOOK_SLACK_MS));
        hook.is_stop && is_latest
    });
    match last_step {
        LastStep::Ended | LastStep::HandedBack => (Status::Completed, ""),
        LastStep::Failed(text) => (Status::Failed, text),
        LastStep::Interrupted(text) => (Status::Interrupted, text),
        LastStep::Open | LastStep::Text => (if has_stopped { Status::Completed } else { Status::Unfinished }, ""),
    }
}
