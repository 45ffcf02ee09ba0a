//! The profile of some sessions or of one agent. It is made from the model alone, so a saved report has one too.

use super::advice::advice;
use super::agent_type;
use crate::format::Remedies;
use crate::model::{
    Agent, AgentProfileRow, AgentTypeCost, Category, LogFormat, Profile, ProfilePlace, ProfileRow, Session, add_counts,
};
use rustc_hash::FxHashMap;

pub const MAX_PLACES: usize = 10;

/// A row counts as an estimate if over one in this many of its tokens are.
const ESTIMATE_DIVISOR: u64 = 10;

/// One of the chosen agents.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub session: &'a Session,
    pub agent: &'a Agent,
}

/// Something that an agent spent.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub by: Chosen<'a>,
    pub row_id: Option<&'a str>,
    pub tokens: u64,
    pub usd: f64,
}

impl<'a> Chosen<'a> {
    pub fn rows(self) -> &'a [AgentProfileRow] {
        self.agent.profile.as_ref().map_or(&[], |profile| &profile.rows)
    }

    pub fn case(self, row_id: Option<&'a str>, tokens: u64, usd: f64) -> Case<'a> {
        Case { by: self, row_id, tokens, usd }
    }

    pub fn case_of(self, row: &'a AgentProfileRow) -> Case<'a> {
        self.case(row.row_id.as_deref(), row.tokens, row.usd)
    }
}

/// The costliest few.
pub fn places(mut cases: Vec<Case>) -> Vec<ProfilePlace> {
    cases.sort_by(|a, b| b.usd.total_cmp(&a.usd).then(b.tokens.cmp(&a.tokens)));
    let place = |case: &Case| ProfilePlace {
        session_id: case.by.session.id.clone(),
        agent_id: case.by.agent.id.clone(),
        row_id: case.row_id.map(str::to_owned),
        tokens: case.tokens,
        usd: case.usd,
    };
    cases.iter().take(MAX_PLACES).map(place).collect()
}

/// With an `agent_id`, only the agents of that id. `remedies` tells what a user of each program can change.
pub fn profile(sessions: &[&Session], agent_id: Option<&str>, remedies: fn(LogFormat) -> Remedies) -> Profile {
    let agents = sessions.iter().flat_map(|session| session.agents.iter().map(|agent| Chosen { session, agent }));
    let chosen: Vec<_> = agents.filter(|it| agent_id.is_none_or(|id| it.agent.id == id)).collect();
    let lacks_profile = |agent: &Agent| agent.context.is_some() && agent.profile.is_none();
    let mut profile = Profile {
        rows: rows(&chosen),
        agent_types: agent_types(&chosen),
        unprofiled_sessions: sessions.iter().filter(|session| session.agents.iter().any(lacks_profile)).count() as u64,
        ..Profile::default()
    };
    for Chosen { agent, .. } in &chosen {
        match &agent.profile {
            Some(own) => profile.token_classes.add(&own.token_classes),
            None => profile.token_classes.other += agent.cost.usd,
        }
    }
    match agent_id {
        Some(_) => chosen.iter().for_each(|it| profile.cost.add(&it.agent.cost)),
        None => sessions.iter().for_each(|session| profile.cost.add(&session.cost)),
    }
    profile.advice = advice(&chosen, profile.cost.usd, remedies);
    profile
}

#[derive(Default)]
struct Sum<'a> {
    row: ProfileRow,
    estimated_tokens: u64,
    cases: Vec<Case<'a>>,
}

fn rows(chosen: &[Chosen]) -> Vec<ProfileRow> {
    let unexplained = AgentProfileRow::default();
    let (mut sums, mut indexes) = (Vec::<Sum>::new(), FxHashMap::default());
    let mut sum_of = |sums: &mut Vec<Sum>, row| index_of(&mut indexes, sums, row);
    for &by in chosen {
        if by.agent.profile.is_none() && by.agent.cost.usd > 0.0 {
            let at = sum_of(&mut sums, &unexplained);
            sums[at].row.usd += by.agent.cost.usd;
            sums[at].cases.push(by.case(None, 0, by.agent.cost.usd));
        }
        let own: Vec<_> = by.rows().iter().map(|row| sum_of(&mut sums, row)).collect();
        // A skill's row leads to its text, which is not its call's result.
        let mut has_calls = vec![false; own.len()];
        for call in &by.agent.tool_calls {
            let is_of_calls = |&at: &usize| by.rows().get(at).is_some_and(|row| row.category == Category::Tool);
            let Some(at) = call.profile_row.filter(is_of_calls) else { continue };
            has_calls[at] = true;
            let (tokens, usd) = (call.result_tokens.unwrap_or(0), call.carry_usd.unwrap_or(0.0));
            sums[own[at]].cases.push(by.case(Some(&call.id), tokens, usd));
        }
        for ((row, at), has_calls) in by.rows().iter().zip(own).zip(has_calls) {
            let sum = &mut sums[at];
            sum.row.loads = add_counts(sum.row.loads, row.loads);
            sum.row.tokens = add_counts(sum.row.tokens, row.tokens);
            sum.row.usd += row.usd;
            sum.estimated_tokens = add_counts(sum.estimated_tokens, row.estimated_tokens);
            sum.cases.extend((!has_calls).then(|| by.case_of(row)));
        }
    }
    sums.retain(|sum| sum.row.tokens > 0 || sum.row.usd > 0.0);
    sums.sort_by(|a, b| b.row.usd.total_cmp(&a.row.usd).then(b.row.tokens.cmp(&a.row.tokens)));
    let finish = |Sum { row, estimated_tokens, cases }| ProfileRow {
        is_estimate: estimated_tokens > row.tokens / ESTIMATE_DIVISOR,
        places: places(cases),
        ..row
    };
    sums.into_iter().map(finish).collect()
}

type RowKey<'a> = (Category, Option<&'a str>, Option<&'a str>);

fn index_of<'a>(indexes: &mut FxHashMap<RowKey<'a>, usize>, sums: &mut Vec<Sum>, row: &'a AgentProfileRow) -> usize {
    *indexes.entry((row.category, row.name.as_deref(), row.target.as_deref())).or_insert_with(|| {
        let AgentProfileRow { category, name, target, subject, server, .. } = row.clone();
        sums.push(Sum {
            row: ProfileRow { category, name, target, subject, server, ..ProfileRow::default() },
            ..Sum::default()
        });
        sums.len() - 1
    })
}

fn agent_types(chosen: &[Chosen]) -> Vec<AgentTypeCost> {
    let mut by_type = FxHashMap::<&str, AgentTypeCost>::default();
    for Chosen { agent, .. } in chosen {
        let total = by_type.entry(agent_type(agent)).or_default();
        total.agents += 1;
        total.usd += agent.cost.usd;
    }
    let named = by_type.into_iter().map(|(name, total)| AgentTypeCost { agent_type: name.to_owned(), ..total });
    let mut totals: Vec<_> = named.collect();
    totals.sort_by(|a, b| b.usd.total_cmp(&a.usd).then_with(|| a.agent_type.cmp(&b.agent_type)));
    totals
}
