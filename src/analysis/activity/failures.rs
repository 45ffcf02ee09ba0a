//! Calls that fail in the same way again and again.

use super::{Counted, Located, cause};
use crate::analysis::selection::MAX_PLACES;
use crate::analysis::wording::{count, number, times};
use crate::model::{Advice, Agent, ProfilePlace, RepeatedFailure};
use crate::recording::{Action, Outcome, RecordedAgent};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Within one session, a failure repeats from this many on.
const MIN_CALLS: u64 = 3;
const MAX_LISTED: usize = 20;
const MAX_ADVISED: usize = 3;

/// A failure is worth advice if it cost this share of the selection. One call costs little, so it also is if it met
/// this many sessions, and this share of them.
const MIN_COST_SHARE: f64 = 0.01;
const MIN_SESSIONS: usize = 3;
const MIN_SESSION_SHARE: f64 = 0.05;

#[derive(Clone)]
pub struct Failure {
    tool: String,
    action: Action,
    cause: String,
    target: Option<String>,
    call_id: String,
    tokens: u64,
    usd: f64,
    duration_ms: u64,
}

pub fn of(recorded: &RecordedAgent, agent: &Agent, counted: Counted) -> Vec<Failure> {
    let mut calls_of_request = FxHashMap::<_, u64>::default();
    for call in &recorded.calls {
        *calls_of_request.entry(call.request).or_default() += 1;
    }
    let mut failures = Vec::new();
    for (call, shown) in recorded.calls.iter().zip(&agent.tool_calls).filter(|(call, _)| counted.has_call(call)) {
        if call.outcome != Some(Outcome::Failed) {
            continue;
        }
        let writing_ms = call.request.and_then(|at| agent.requests.duration_ms.get(at)).copied().unwrap_or(0);
        failures.extend(cause::of_call(call).map(|cause| Failure {
            tool: call.name.clone(),
            action: call.action,
            cause,
            target: call.target.clone(),
            call_id: call.id.clone(),
            tokens: shown.result_tokens.unwrap_or(0),
            usd: shown.failure_usd.unwrap_or(0.0),
            duration_ms: call.duration_ms.unwrap_or(0).saturating_add(writing_ms / calls_of_request[&call.request]),
        }));
    }
    failures
}

/// Those in the most sessions first, and the advice on them.
pub fn repeated(agents: &[Located], total_usd: f64) -> (Vec<RepeatedFailure>, Vec<Advice>) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for agent in agents {
        for failure in &agent.activity.failures {
            groups.entry((&failure.tool, &failure.cause)).or_default().push((agent, failure));
        }
    }
    let mut all: Vec<_> = groups.into_values().map(|cases| (cases[0].1.action, add_up(cases))).collect();
    all.retain(|(_, failure)| failure.session_ids.len() > 1 || failure.calls >= MIN_CALLS);
    all.sort_by(|(_, a), (_, b)| b.session_ids.len().cmp(&a.session_ids.len()).then(b.usd.total_cmp(&a.usd)));

    let sessions = agents.iter().map(|agent| agent.session_id).collect::<FxHashSet<_>>().len();
    let is_worth_advice = |failure: &RepeatedFailure| {
        let met = failure.session_ids.len();
        let is_costly = met > 1 && total_usd > 0.0 && failure.usd >= MIN_COST_SHARE * total_usd;
        is_costly || met >= MIN_SESSIONS && met as f64 >= MIN_SESSION_SHARE * sessions as f64
    };
    let worthy = all.iter().filter(|(_, failure)| is_worth_advice(failure));
    let mut advice: Vec<_> =
        worthy.filter_map(|(action, failure)| advise(*action, failure, sessions)).take(MAX_ADVISED).collect();
    advice.sort_by(|a, b| b.usd.total_cmp(&a.usd));
    (all.into_iter().take(MAX_LISTED).map(|(_, failure)| failure).collect(), advice)
}

fn add_up(mut cases: Vec<(&Located, &Failure)>) -> RepeatedFailure {
    cases.sort_by(|(_, a), (_, b)| b.usd.total_cmp(&a.usd));
    let mut by_session = BTreeMap::<&str, f64>::new();
    for (agent, failure) in &cases {
        *by_session.entry(agent.session_id).or_default() += failure.usd;
    }
    let mut sessions: Vec<_> = by_session.into_iter().collect();
    sessions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let place = |(agent, failure): &(&Located, &Failure)| ProfilePlace {
        session_id: agent.session_id.to_owned(),
        agent_id: agent.agent_id.to_owned(),
        row_id: Some(failure.call_id.clone()),
        tokens: failure.tokens,
        usd: failure.usd,
        ..ProfilePlace::default()
    };
    let (_, costliest) = cases[0];
    RepeatedFailure {
        tool: costliest.tool.clone(),
        error: costliest.cause.clone(),
        target: costliest.target.clone(),
        calls: cases.len() as u64,
        session_ids: sessions.into_iter().map(|(id, _)| id.to_owned()).collect(),
        usd: cases.iter().map(|(_, failure)| failure.usd).sum(),
        duration_ms: cases.iter().map(|(_, failure)| failure.duration_ms).fold(0, u64::saturating_add),
        places: cases.iter().take(MAX_PLACES).map(place).collect(),
    }
}

/// `None` for a slip of the model's with a file, such as an edit whose text is not there, which no instruction ends.
fn advise(action: Action, failure: &RepeatedFailure, sessions: usize) -> Option<Advice> {
    let RepeatedFailure { tool, error, target, .. } = failure;
    let fix = match action {
        Action::Read | Action::ReadPart | Action::Edit => return None,
        Action::Command => {
            "Say in the project's instruction file which command to run instead, or correct the line there that asks \
             for this one. If it is the right command, make it work."
        }
        Action::Skill => "Add the skill, or take its name out of the prompt or the instruction file that asks for it.",
        _ => "Repair what the error names, or say in the project's instruction file what to do instead of this call.",
    };
    let example = target.as_ref().filter(|_| action == Action::Command).map(|command| format!(", as in `{command}`"));
    let met = format!("{} of {}", number(failure.session_ids.len() as u64), count(sessions as u64, "session"));
    Some(Advice {
        kind: "repeated-failure".to_owned(),
        title: format!("End the repeated failure \"{error}\""),
        subject: Some(error.clone()),
        usd: failure.usd,
        session_ids: failure.session_ids.clone(),
        message: format!(
            "{tool} failed {} in {met} with \"{error}\"{}.",
            times(failure.calls),
            example.unwrap_or_default()
        ),
        fix: fix.to_owned(),
        evidence: failure.places.clone(),
        ..Advice::default()
    })
}
