//! Reads what releases without recordings stored. Nothing else knows about their formats.

use crate::analysis::add_canonical_names;
use crate::model::{Agent, AgentKind, MAIN, Session};
use crate::recording::{Placed, Recording, TreeNode, depth_first};

/// A session from a report or a kept history of version 1.
pub fn recording_of(session: Session) -> Recording {
    Recording {
        id: session.id.clone(),
        format: session.format,
        title: session.title.clone(),
        project: session.project.clone(),
        branch: session.branch.clone(),
        version: session.version.clone(),
        saved: Some(Box::new(reopen(session))),
        ..Recording::default()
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
