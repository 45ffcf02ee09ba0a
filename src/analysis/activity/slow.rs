//! The commands and tools that agents waited longest for.

use super::{Counted, Located, cause};
use crate::model::{Agent, SlowCall, SlowProgram, Slowest};
use crate::recording::{Action, Outcome, RecordedAgent, RecordedCall};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MAX_LISTED: usize = 10;

/// Less is not slow.
const MIN_MS: u64 = 1000;

/// Logs do not tell a wait for permission from the run that follows it. These programs take no time of their own.
const INSTANT: [&str; 13] =
    ["cat", "cd", "chmod", "echo", "head", "ls", "mkdir", "mv", "nl", "pwd", "sed", "touch", "wc"];

/// By default agent programs stop a command before this, or leave it to run in the background.
const LONGEST_COMMAND_MS: u64 = 11 * 60 * 1000;

/// That limit can be raised for a slow test or build, whose other runs are then slow too.
const MAX_TIMES_USUAL: u64 = 10;

/// One agent's. Its calls do not yet say whose they are.
#[derive(Clone, Default)]
pub struct Waits {
    working_ms: Option<u64>,
    programs: Vec<SlowProgram>,
    calls: Vec<SlowCall>,
}

impl Waits {
    pub fn of(recorded: &RecordedAgent, agent: &Agent, counted: Counted) -> Self {
        let mut waits = waits_for_calls(&recorded.calls);
        let quick = waits.iter().filter(|&&(_, ms)| ms <= LONGEST_COMMAND_MS);
        let mut longest_usual_ms = FxHashMap::<&str, u64>::default();
        for &(call, ms) in quick {
            let longest = longest_usual_ms.entry(&call.subject).or_default();
            *longest = ms.max(*longest);
        }
        waits.retain(|&(call, ms)| {
            counted.has_call(call) && is_own_time(call, ms, longest_usual_ms.get(call.subject.as_str()).copied())
        });
        waits.sort_by_key(|(_, ms)| Reverse(*ms));

        let mut programs = BTreeMap::<&str, SlowProgram>::new();
        for &(call, ms) in &waits {
            let name = if call.subject.is_empty() { &call.name } else { &call.subject };
            let slept_ms = if name == "sleep" { 0 } else { opening_sleep_ms(call).min(ms) };
            let slept = Some(("sleep", slept_ms)).filter(|_| slept_ms > 0);
            for (name, ms) in slept.into_iter().chain([(name.as_str(), ms - slept_ms)]) {
                let program =
                    programs.entry(name).or_insert_with(|| SlowProgram { name: name.to_owned(), ..Default::default() });
                program.calls += 1;
                program.duration_ms = program.duration_ms.saturating_add(ms);
                if program.calls == 1 || ms > program.longest.duration_ms {
                    program.longest = slow_call(call, ms);
                }
            }
        }
        let own_ms = agent.time.map_or(0, |time| time.model_ms + time.tools_ms + time.compacting_ms);
        Waits {
            working_ms: counted.is_all().then_some(own_ms),
            programs: programs.into_values().collect(),
            calls: waits
                .iter()
                .take(MAX_LISTED)
                .filter(|it| it.1 >= MIN_MS)
                .map(|&(call, ms)| slow_call(call, ms))
                .collect(),
        }
    }
}

/// Whether the call itself took this long, and not the user, who had to allow it, or an agent. `usual_ms` is the
/// longest of its program's runs that are within the limit.
fn is_own_time(call: &RecordedCall, ms: u64, usual_ms: Option<u64>) -> bool {
    let command = call.target.as_deref().unwrap_or_default();
    match call.action {
        _ if call.outcome == Some(Outcome::NotRun) => false,
        Action::Command if is_instant(call) => false,
        Action::Command => {
            let is_slow_check =
                || cause::is_check(command) && usual_ms.is_none_or(|usual| ms / MAX_TIMES_USUAL <= usual);
            ms <= LONGEST_COMMAND_MS || command.contains("sleep ") || is_slow_check()
        }
        Action::Other => true,
        _ => false,
    }
}

fn is_instant(call: &RecordedCall) -> bool {
    // A command is named after its first step, which says nothing of any others.
    let has_more_steps =
        call.target.as_deref().is_some_and(|command| command.contains([';', '&']) || command.contains("<<"));
    INSTANT.contains(&call.subject.as_str()) && !has_more_steps
}

/// Calls of one response are often run in turn, and each is logged as lasting from the response. So a call has only
/// the time since the one that ended before it.
fn waits_for_calls(calls: &[RecordedCall]) -> Vec<(&RecordedCall, u64)> {
    let span = |call: &RecordedCall| {
        let from = call.started_at?.millis();
        Some((from.saturating_add_unsigned(call.duration_ms?), from))
    };
    let mut spans: Vec<_> = calls.iter().filter_map(|call| Some((span(call)?, call))).collect();
    // Of those that end together, a command is the likeliest to have held up the rest.
    spans.sort_by_key(|&((to, from), call)| (to, call.action != Action::Command, from));
    let mut last_end = i64::MIN;
    let mut waits = Vec::with_capacity(spans.len());
    for ((to, from), call) in spans {
        waits.push((call, to.abs_diff(from.max(last_end))));
        last_end = to;
    }
    waits
}

/// The 90 seconds of `sleep 90 && gh run list`, which are not those of `gh`.
fn opening_sleep_ms(call: &RecordedCall) -> u64 {
    let command = call.target.as_deref().filter(|_| call.action == Action::Command).unwrap_or_default();
    let mut steps = command.split([';', '&']).map(str::trim).filter(|step| !step.is_empty());
    let first = steps.find(|step| !step.starts_with("cd ") && !step.starts_with("echo "));
    let Some(length) = first.and_then(|step| step.strip_prefix("sleep ")?.split_whitespace().next()) else { return 0 };
    let (number, unit_ms) = match length.strip_suffix('m') {
        Some(minutes) => (minutes, 60_000.0),
        None => (length.trim_end_matches('s'), 1000.0),
    };
    number.parse::<f64>().map_or(0, |number| (number * unit_ms) as u64)
}

fn slow_call(call: &RecordedCall, duration_ms: u64) -> SlowCall {
    let (tool, target, row_id) = (call.name.clone(), call.target.clone(), call.id.clone());
    SlowCall { tool, target, duration_ms, row_id, ..SlowCall::default() }
}

pub fn slowest(agents: &[Located]) -> Slowest {
    let placed = |agent: &Located, call: &SlowCall| SlowCall {
        session_id: agent.session_id.to_owned(),
        agent_id: agent.agent_id.to_owned(),
        ..call.clone()
    };
    let mut by_name = BTreeMap::<&str, SlowProgram>::new();
    let mut calls = Vec::new();
    for agent in agents {
        calls.extend(agent.activity.waits.calls.iter().map(|call| (agent, call)));
        for own in &agent.activity.waits.programs {
            let total = by_name.entry(&own.name).or_default();
            if total.calls == 0 || own.longest.duration_ms > total.longest.duration_ms {
                total.name.clone_from(&own.name);
                total.longest = placed(agent, &own.longest);
            }
            total.calls += own.calls;
            total.duration_ms = total.duration_ms.saturating_add(own.duration_ms);
        }
    }
    let mut programs: Vec<_> = by_name.into_values().filter(|program| program.duration_ms >= MIN_MS).collect();
    programs.sort_by_key(|program| Reverse(program.duration_ms));
    programs.truncate(MAX_LISTED);
    calls.sort_by_key(|(_, call)| Reverse(call.duration_ms));
    let mut listed = FxHashSet::default();
    calls.retain(|&(_, call)| call.target.is_none() || listed.insert((&call.tool, &call.target)));
    let working_ms = agents.iter().try_fold(0, |sum, agent| Some(agent.activity.waits.working_ms?.saturating_add(sum)));
    Slowest {
        working_ms: working_ms.filter(|&ms| ms > 0),
        programs,
        calls: calls.into_iter().take(MAX_LISTED).map(|(agent, call)| placed(agent, call)).collect(),
    }
}
