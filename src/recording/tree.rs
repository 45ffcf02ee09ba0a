//! Turns any set of parent links into one tree under `main`, without recursion.

use super::{RecordedAgent, Recording};
use crate::model::{AgentKind, MAIN, Timestamp};
use rustc_hash::FxHashMap;

/// What places an agent in the tree.
pub struct TreeNode<'a> {
    pub id: &'a str,
    pub parent_id: Option<&'a str>,
    pub started_at: Option<Timestamp>,
}

pub struct Placed<T> {
    pub agent: T,
    /// Its parent is missing or makes a cycle, so it hangs under `main`.
    pub is_orphan: bool,
}

/// The agents depth first, siblings by their start. `main` must be among them.
pub fn depth_first<T>(mut agents: Vec<T>, node: fn(&T) -> TreeNode<'_>) -> Vec<Placed<T>> {
    agents.sort_by_key(|agent| {
        let TreeNode { id, started_at, .. } = node(agent);
        (id != MAIN, started_at.is_none(), started_at)
    });
    let places: FxHashMap<_, _> = agents.iter().enumerate().rev().map(|(at, agent)| (node(agent).id, at)).collect();
    let mut parents: Vec<_> = agents.iter().map(|agent| places.get(node(agent).parent_id?).copied()).collect();
    break_cycles(&mut parents);

    let mut children = vec![Vec::new(); agents.len()];
    for at in (1..agents.len()).rev() {
        children[parents[at].unwrap_or(0)].push(at);
    }
    let mut unplaced: Vec<_> = agents.into_iter().map(Some).collect();
    let mut ordered = Vec::with_capacity(unplaced.len());
    let mut stack = vec![0];
    while let Some(at) = stack.pop() {
        stack.extend(&children[at]);
        ordered.extend(unplaced[at].take().map(|agent| Placed { agent, is_orphan: at > 0 && parents[at].is_none() }));
    }
    ordered
}

impl Recording {
    /// Makes one tree of the agents, and puts them in its order.
    pub fn arrange(&mut self) {
        let mut agents = std::mem::take(&mut self.agents);
        if agents.iter().all(|agent| agent.id != MAIN) {
            agents.push(RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, ..RecordedAgent::default() });
        }
        for Placed { mut agent, is_orphan } in depth_first(agents, RecordedAgent::node) {
            if is_orphan {
                agent.parent_id = Some(MAIN.to_owned());
                agent.linked_by = None;
            }
            self.agents.push(agent);
        }
        self.agents[0].parent_id = None;
    }

    /// For each agent of an arranged recording, the index of its parent, which comes before it. Main's is its own.
    pub fn parents(&self) -> Vec<usize> {
        let mut earlier = FxHashMap::default();
        let mut parents = Vec::with_capacity(self.agents.len());
        for (at, agent) in self.agents.iter().enumerate() {
            parents.push(agent.parent_id.as_ref().and_then(|id| earlier.get(id)).copied().unwrap_or(0));
            earlier.entry(&agent.id).or_insert(at);
        }
        parents
    }
}

impl RecordedAgent {
    fn node(&self) -> TreeNode<'_> {
        TreeNode { id: &self.id, parent_id: self.parent_id.as_deref(), started_at: self.started_at }
    }
}

/// Cuts each loop where a walk from its earliest member comes back on itself.
fn break_cycles(parents: &mut [Option<usize>]) {
    parents[0] = None;
    let mut reached_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        let mut at = start;
        while reached_from[at].is_none() {
            reached_from[at] = Some(start);
            let Some(parent) = parents[at] else { break };
            if reached_from[parent] == Some(start) {
                parents[parent] = None;
            }
            at = parent;
        }
    }
}
