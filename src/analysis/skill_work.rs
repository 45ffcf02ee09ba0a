//! The work that a skill sets off: the requests from its use to the end of that turn, and the agents that they start.

use super::{AgentDraft, Prices};
use crate::model::{AgentKind, SkillSource, SkillUse, SkillWork, Timestamp};
use crate::recording::Origin;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// One agent's requests, set out for finding those of a turn.
struct Timeline {
    /// False if the log has only totals, which cannot be cut at a turn.
    has_turns: bool,
    /// When each was sent, in milliseconds, made to rise.
    sent_at: Vec<i64>,
    /// For each prompt, the number of requests before it.
    prompts: Vec<usize>,
    /// The runs of the agents that it started, in time order.
    child_runs: Vec<ChildRun>,
}

struct ChildRun {
    agent: usize,
    /// To the start of that agent's next run.
    time: Range<i64>,
}

/// Needs each agent's totals.
pub fn add_skill_work(drafts: &mut [AgentDraft], parents: &[usize], prices: &Prices) {
    if !drafts.iter().any(|draft| draft.agent.skills.iter().flatten().any(sets_work_off)) {
        return;
    }
    let timelines = timelines(drafts, parents);
    // A skill that is used again within its own work adds none, so each request counts once for each skill.
    let mut counted = FxHashMap::<(&str, usize), Vec<Range<usize>>>::default();
    let mut found = Vec::new();
    for (agent, draft) in drafts.iter().enumerate() {
        for (index, skill) in draft.agent.skills.iter().flatten().enumerate().filter(|(_, it)| sets_work_off(it)) {
            let Some(turn) = timelines[agent].turn_of(skill) else { continue };
            let mut work = SkillWork { requests: 0, agents: 0, usd: Some(0.0) };
            let mut due = vec![(agent, turn, skill.source == SkillSource::Forked)];
            while let Some((at, time, is_started)) = due.pop() {
                let requests = timelines[at].requests_in(&time);
                let earlier = counted.entry((&skill.canonical_name, at)).or_default();
                if requests.is_empty() || earlier.iter().rev().any(|range| range.contains(&requests.start)) {
                    continue;
                }
                earlier.push(requests.clone());
                work.agents += u64::from(is_started);
                add_requests(&mut work, &drafts[at], requests, prices);
                due.extend(timelines[at].runs_in(&time).iter().map(|run| (run.agent, run.time.clone(), true)));
            }
            found.push((agent, index, work));
        }
    }
    for (agent, index, work) in found {
        if let Some(skills) = &mut drafts[agent].agent.skills {
            skills[index].work = Some(work);
        }
    }
}

/// A skill that is in the context whatever the task is did not cause the task.
fn sets_work_off(skill: &SkillUse) -> bool {
    skill.ok && !matches!(skill.source, SkillSource::Preloaded | SkillSource::Injected)
}

fn add_requests(work: &mut SkillWork, draft: &AgentDraft, requests: Range<usize>, prices: &Prices) {
    let has_unpriced = !draft.agent.cost.unpriced_models.is_empty();
    for at in requests {
        let request = &draft.requests[at];
        let is_priced = !has_unpriced || prices.cost(request).unpriced_models.is_empty();
        work.requests = work.requests.saturating_add(request.usage.requests);
        work.usd = work.usd.filter(|_| is_priced).map(|usd| usd + draft.agent.requests.usd[at]);
    }
}

fn timelines(drafts: &[AgentDraft], parents: &[usize]) -> Vec<Timeline> {
    let mut all: Vec<_> = drafts.iter().map(Timeline::of).collect();
    for (agent, draft) in drafts.iter().enumerate().skip(1).filter(|(_, it)| it.kind != AgentKind::Helper) {
        let starts: Vec<_> = draft.runs.iter().filter_map(|run| run.started_at).map(Timestamp::millis).collect();
        let ends = starts.iter().skip(1).copied().chain([i64::MAX]);
        let runs = starts.iter().zip(ends).map(|(&start, end)| ChildRun { agent, time: start..end });
        all[parents[agent]].child_runs.extend(runs);
    }
    for timeline in &mut all {
        timeline.child_runs.sort_by_key(|run| run.time.start);
    }
    all
}

impl Timeline {
    fn of(draft: &AgentDraft) -> Self {
        let mut latest = i64::MIN;
        let rising = |sent_at: &Option<i64>| {
            latest = latest.max(sent_at.unwrap_or(latest));
            latest
        };
        let is_prompt = |origin: &Origin| match origin {
            Origin::Prompt => true,
            // A teammate is given its work by other agents.
            Origin::Agent(_) => draft.kind == AgentKind::Teammate,
            _ => false,
        };
        let has_turns = draft.agent.context.as_ref().is_some_and(|context| !context.is_estimate);
        let sent_at = draft.agent.requests.started_at_ms.iter().map(rising).collect();
        let prompts = draft.inputs.iter().filter(|(_, input)| is_prompt(&input.origin)).map(|(before, _)| *before);
        Timeline { has_turns, sent_at, prompts: prompts.collect(), child_runs: Vec::new() }
    }

    /// `None` if the log does not date the use or the requests.
    fn turn_of(&self, skill: &SkillUse) -> Option<Range<i64>> {
        self.sent_at.last().filter(|&&last| self.has_turns && last > i64::MIN)?;
        let from = skill.timestamp?.millis();
        let first = self.sent_at.partition_point(|&sent_at| sent_at < from);
        let next_prompt = self.prompts.get(self.prompts.partition_point(|&before| before <= first));
        Some(from..next_prompt.and_then(|&before| self.sent_at.get(before)).copied().unwrap_or(i64::MAX))
    }

    fn requests_in(&self, time: &Range<i64>) -> Range<usize> {
        if !self.has_turns {
            return 0..self.sent_at.len();
        }
        let first_from = |moment: i64| self.sent_at.partition_point(|&sent_at| sent_at < moment);
        first_from(time.start)..first_from(time.end)
    }

    fn runs_in(&self, time: &Range<i64>) -> &[ChildRun] {
        let first_from = |moment: i64| self.child_runs.partition_point(|run| run.time.start < moment);
        self.child_runs.get(first_from(time.start)..first_from(time.end)).unwrap_or_default()
    }
}
