//! Replays the calls that keep task lists.

use super::agents::LoggedAgent;
use crate::assemble::EXCERPT_BYTES;
use crate::formats::claude::read::facts::{CallEnd, Detail};
use crate::model::Task;
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;

/// `TodoWrite` replaces its agent's own list. `TaskCreate` and `TaskUpdate` share one list across the session.
pub fn tasks(agents: &[LoggedAgent], agent_ids: &[String]) -> Vec<Task> {
    let mut calls: Vec<_> = (agents.iter().enumerate())
        .flat_map(|(at, agent)| agent.activity.calls.iter().map(move |call| (at, call)))
        .filter(|(_, call)| call.result.is_none_or(|(result, _)| result.ending == CallEnd::Done))
        .collect();
    calls.sort_by_key(|(_, call)| call.at);

    let mut todos: Vec<Vec<Task>> = vec![Vec::new(); agents.len()];
    let (mut shared, mut by_id) = (Vec::<Option<Task>>::new(), FxHashMap::default());
    for (agent, call) in calls {
        let task = |subject: &str| Task {
            agent_id: agent_ids[agent].clone(),
            subject: preview(subject, EXCERPT_BYTES),
            updated_at: call.at,
            ..Task::default()
        };
        for detail in &call.details {
            match *detail {
                Detail::TodoList => todos[agent].clear(),
                Detail::Todo { subject, status } => todos[agent].push(Task { status, ..task(subject) }),
                Detail::CreatesTask { subject } => {
                    by_id.extend(call.result.map(|(result, _)| (result.made, shared.len())));
                    shared.push(Some(task(subject)));
                }
                Detail::UpdatesTask { id, subject, owner, status, is_deleted } => {
                    // The list outlives a session, so a task may have been created in an earlier one.
                    let at = *by_id.entry(id).or_insert_with(|| {
                        shared.push(Some(task(&format!("Task {id}"))));
                        shared.len() - 1
                    });
                    shared[at] = shared[at].take().filter(|_| !is_deleted).map(|old| Task {
                        subject: if subject.is_empty() { old.subject } else { preview(subject, EXCERPT_BYTES) },
                        status: status.unwrap_or(old.status),
                        owner: non_empty(owner).or(old.owner),
                        updated_at: call.at,
                        agent_id: old.agent_id,
                    });
                }
                _ => {}
            }
        }
    }
    shared.into_iter().flatten().chain(todos.into_iter().flatten()).collect()
}
