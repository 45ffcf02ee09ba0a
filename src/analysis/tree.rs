//! Turns any set of parent links into one tree under `main`, without recursion.

use crate::format::draft::AgentDraft;
use crate::model::{Agent, AgentKind, MAIN};
use rustc_hash::FxHashMap;

/// The agents depth first, siblings by their start, with the index of each one's parent.
pub fn arrange(mut drafts: Vec<AgentDraft>) -> (Vec<AgentDraft>, Vec<usize>) {
    if drafts.iter().all(|draft| draft.agent.id != MAIN) {
        let agent = Agent { id: MAIN.to_owned(), kind: AgentKind::Main, ..Agent::default() };
        drafts.push(AgentDraft { agent, ..AgentDraft::default() });
    }
    drafts.sort_by_key(|AgentDraft { agent, .. }| (agent.id != MAIN, agent.started_at.is_none(), agent.started_at));

    let places: FxHashMap<_, _> =
        drafts.iter().enumerate().rev().map(|(at, draft)| (draft.agent.id.as_str(), at)).collect();
    let mut parents: Vec<_> =
        drafts.iter().map(|draft| draft.agent.parent_id.as_deref().and_then(|id| places.get(id)).copied()).collect();
    break_cycles(&mut parents);

    let mut children = vec![Vec::new(); drafts.len()];
    for at in (1..drafts.len()).rev() {
        children[parents[at].unwrap_or(0)].push(at);
        if parents[at].is_none() {
            (drafts[at].agent.parent_id, drafts[at].agent.linked_by) = (Some(MAIN.to_owned()), None);
        }
    }
    drafts[0].agent.parent_id = None;

    let mut unplaced: Vec<_> = drafts.into_iter().map(Some).collect();
    let (mut ordered, mut ordered_parents, mut stack) = (Vec::with_capacity(unplaced.len()), Vec::new(), vec![(0, 0)]);
    while let Some((at, parent)) = stack.pop() {
        stack.extend(children[at].iter().map(|&child| (child, ordered.len())));
        ordered.extend(unplaced[at].take());
        ordered_parents.push(parent);
    }
    (ordered, ordered_parents)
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
