//! Reads what releases without recordings stored. Nothing else knows about their formats.

mod kept;
mod reprice;
mod requests;
mod without_text;

pub use kept::kept_record;
pub use without_text::without_text;

use crate::analysis::{Prices, add_canonical_names};
use crate::model::{Agent, AgentKind, LogFormat, MAIN, Session, SkillUse, ToolCall};
use crate::recording::{Outcome, Placed, RecordedAgent, RecordedCall, RecordedSkill, Recording, TreeNode, depth_first};

/// A session from a report or a kept history of version 1.
///
/// What entered each context was not stored, so the session itself stays in `saved`. Beside it the recording has all that
/// can be told again: the agents, in the same order, with their requests, calls and skills.
pub fn recording_of(session: Session) -> Recording {
    let session = reopen(session);
    let (list, logs_costs) = (Prices::default(), session.format == LogFormat::Massgen);
    Recording {
        id: session.id.clone(),
        format: session.format,
        title: session.title.clone(),
        project: session.project.clone(),
        branch: session.branch.clone(),
        version: session.version.clone(),
        owner: session.owner.clone(),
        agents: session.agents.iter().map(|agent| recorded_agent(agent, logs_costs, &list)).collect(),
        inherited_usage: session.inherited_usage,
        logged_cost_usd: session.logged_cost_usd,
        is_total_exact: !session.cost.is_lower_bound && session.agents.iter().any(|agent| agent.cost.is_lower_bound),
        skills_offered: session.skills_offered.clone(),
        tasks: session.tasks.clone(),
        votes: session.votes.clone(),
        winner_id: session.winner_id.clone(),
        saved: Some(Box::new(session)),
        ..Recording::default()
    }
}

/// The session of an upgraded recording at these prices. `None` for any other recording.
pub fn session_of(recording: &Recording, prices: &Prices) -> Option<Session> {
    let stored = Session { owner: recording.owner.clone(), ..recording.saved.as_deref()?.clone() };
    Some(reprice::reprice(stored, recording, prices))
}

fn recorded_agent(agent: &Agent, logs_costs: bool, list: &Prices) -> RecordedAgent {
    let is_only_unpriced = !agent.cost.unpriced_models.is_empty()
        && !agent.is_partial
        && agent.models.iter().all(|part| !part.cost.is_lower_bound || !part.cost.unpriced_models.is_empty());
    RecordedAgent {
        id: agent.id.clone(),
        parent_id: agent.parent_id.clone(),
        linked_by: agent.linked_by,
        kind: agent.kind,
        agent_ids: agent.agent_ids.clone(),
        name: agent.name.clone(),
        subagent_type: agent.subagent_type.clone(),
        description: agent.description.clone(),
        model: agent.model.clone(),
        workflow: agent.workflow.clone(),
        own_session_id: agent.own_session_id.clone(),
        status: agent.status,
        error: agent.error.clone(),
        runs: agent.runs.clone(),
        started_at: agent.started_at,
        ended_at: agent.ended_at,
        prompt: agent.prompt.clone(),
        result: agent.result.clone(),
        skills: agent.skills.as_ref().map(|skills| skills.iter().map(recorded_skill).collect()),
        marks: agent.marks.clone(),
        is_partial: agent.is_partial,
        has_unlogged_spend: agent.cost.is_lower_bound && agent.cost.missing_usd.is_none() && !is_only_unpriced,
        requests: requests::requests_of(agent, logs_costs, list),
        calls: agent.tool_calls.iter().map(recorded_call).collect(),
        ..RecordedAgent::default()
    }
}

fn recorded_skill(skill: &SkillUse) -> RecordedSkill {
    RecordedSkill {
        skill: skill.skill.clone(),
        source: skill.source,
        loads: skill.loads,
        ok: skill.ok,
        timestamp: skill.timestamp,
        tool_use_id: skill.tool_use_id.clone(),
        size_chars: skill.size_chars,
        ..RecordedSkill::default()
    }
}

fn recorded_call(call: &ToolCall) -> RecordedCall {
    RecordedCall {
        id: call.id.clone(),
        name: call.name.clone(),
        target: call.target.clone(),
        started_at: call.started_at,
        duration_ms: call.duration_ms,
        outcome: if call.is_error { Some(Outcome::Failed) } else { call.duration_ms.map(|_| Outcome::Done) },
        error: call.error.clone(),
        ..RecordedCall::default()
    }
}

/// A session that was saved, made safe to show: its agents are one tree, and none is running.
///
/// Also fills in what an earlier release did not save, where the rest of the session tells it.
pub fn reopen(mut session: Session) -> Session {
    for agent in &mut session.agents {
        agent.is_live = false;
        agent.working_ms = agent.working_ms.or(agent.duration_ms);
        agent.skills.iter_mut().flatten().for_each(|skill| skill.loads = skill.loads.max(1));
    }
    // With several turns, the last winner says nothing of the earlier votes.
    if session.agents.first().is_some_and(|main| main.runs.len() <= 1) {
        for vote in session.votes.iter_mut().filter(|vote| vote.turn == 0) {
            vote.is_winning = session.winner_id.as_ref() == Some(&vote.target_id);
        }
    }
    let mut agents = std::mem::take(&mut session.agents);
    if agents.iter().all(|agent| agent.id != MAIN) {
        agents.push(Agent { id: MAIN.to_owned(), kind: AgentKind::Main, ..Agent::default() });
    }
    for Placed { mut agent, is_orphan } in depth_first(agents, node) {
        if is_orphan {
            agent.parent_id = Some(MAIN.to_owned());
            agent.linked_by = None;
        }
        session.agents.push(agent);
    }
    session.agents[0].parent_id = None;
    add_canonical_names(session.agents.iter_mut(), &session.skills_offered);
    session
}

fn node(agent: &Agent) -> TreeNode<'_> {
    TreeNode { id: &agent.id, parent_id: agent.parent_id.as_deref(), started_at: agent.started_at }
}
