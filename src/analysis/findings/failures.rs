//! Agents, calls and skills that failed.

use super::Found;
use crate::analysis::AgentDraft;
use crate::analysis::activity::is_pending;
use crate::analysis::is_troubled;
use crate::analysis::wording::times;
use crate::model::{AgentKind, FindingKind, MarkKind, Status};
use crate::recording::{Action, Outcome, RecordedCall};
use crate::scan::non_empty;
use rustc_hash::{FxHashMap, FxHashSet};

/// Failures of one call that make a loop.
const REPEATS: u64 = 3;

pub fn ending(found: &mut Found, draft: &AgentDraft) {
    let agent = &draft.agent;
    // Main is interrupted whenever its user presses Escape and leaves. A peer is when its parent ends, which has a
    // finding of its own.
    let is_routine = matches!(agent.kind, AgentKind::Main | AgentKind::Peer) && agent.status == Status::Interrupted;
    if !is_troubled(agent) || is_routine {
        return;
    }
    let last_call = draft.calls.last();
    let cause = if agent.status == Status::Failed { MarkKind::ApiError } else { MarkKind::Interrupt };
    let mark = agent
        .marks
        .last()
        .filter(|mark| mark.kind == cause && last_call.is_none_or(|call| call.started_at <= mark.timestamp));
    let has_run = !agent.files.is_empty() || agent.is_partial || agent.subtree_usage.prompt_tokens() > 0;
    let (kind, message) = match agent.status {
        Status::Failed if mark.is_some() => (FindingKind::Failed, "failed on an API error"),
        Status::Failed if !has_run => (FindingKind::Failed, "failed to start"),
        Status::Failed => (FindingKind::Failed, "failed"),
        _ => (FindingKind::Interrupted, "was interrupted"),
    };
    let row = mark.and_then(|mark| mark.row_id.clone()).or(last_call.map(|call| call.id.clone()));
    let has_row = row.is_some() && !agent.files.is_empty();
    let finding = found.add(agent, kind, agent.subtree_cost.usd, message.to_owned()).at(row, agent.ended_at);
    finding.detail.clone_from(&agent.error);
    // With no row of its own, the call that started it is all there is to show.
    if let Some(call) = agent.runs.last().and_then(|run| run.tool_use_id.clone()).filter(|_| !has_row) {
        (finding.row_id, finding.row_agent_id) = (Some(call), agent.parent_id.clone());
    }
}

/// The longest run of failures of one call. Its success ends a run, and so does an edit, after which trying the same
/// command again is ordinary work. So is asking again after something that is still pending.
pub fn tool_loop(found: &mut Found, draft: &AgentDraft) {
    let agent = &draft.agent;
    if agent.tools.iter().all(|tool| tool.errors < REPEATS) {
        return;
    }
    let (mut runs, mut worst) = (FxHashMap::default(), None);
    for call in &draft.calls {
        // Where the input is not known, only the error tells one call from another.
        let key = (
            &call.name,
            call.input_hash,
            &call.target,
            call.error.as_ref().filter(|_| call.input_hash == 0 && call.target.is_none()),
        );
        match call.outcome {
            None | Some(Outcome::NotRun) => {}
            Some(Outcome::Done) if call.action == Action::Edit => runs = FxHashMap::default(),
            Some(Outcome::Done) => _ = runs.remove(&key),
            Some(Outcome::Failed) if call.action == Action::Command && is_waiting(call) => {}
            Some(Outcome::Failed | Outcome::TooLarge) => {
                let (count, first) = runs.entry(key).or_insert((0, call));
                *count += 1;
                if worst.is_none_or(|(most, _)| *count > most) {
                    worst = Some((*count, *first));
                }
            }
        }
    }
    if let Some((count, first)) = worst.filter(|(count, _)| *count >= REPEATS) {
        let message = format!("made the same failing {} call {}", first.name, times(count));
        let parts: Vec<_> = [&first.target, &first.error].into_iter().flatten().map(String::as_str).collect();
        let finding = found.add(agent, FindingKind::ToolLoop, count as f64, message);
        finding.at(Some(first.id.clone()), first.started_at).detail = non_empty(&parts.join(": "));
    }
}

fn is_waiting(call: &RecordedCall) -> bool {
    is_pending(call.target.as_deref().unwrap_or_default(), call.error.as_deref().unwrap_or_default())
}

pub fn skills(found: &mut Found, draft: &AgentDraft) {
    let agent = &draft.agent;
    let failed: Vec<_> = agent.skills.iter().flatten().filter(|skill| !skill.ok).collect();
    if failed.is_empty() {
        return;
    }
    let calls: FxHashMap<_, _> = draft.calls.iter().map(|call| (&call.id, call)).collect();
    let mut named = FxHashSet::default();
    for skill in failed {
        let call = skill.tool_use_id.as_ref().and_then(|id| calls.get(id));
        if call.is_none_or(|call| call.outcome != Some(Outcome::NotRun)) && named.insert(&skill.canonical_name) {
            let finding =
                found.add(agent, FindingKind::SkillFailed, 0.0, format!("could not load the skill {}", skill.skill));
            finding.at(skill.row_id.clone(), skill.timestamp).detail = call.and_then(|call| call.error.clone());
        }
    }
}
