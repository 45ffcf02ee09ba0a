//! The profile of some sessions or of one agent.

use super::Prices;
use super::activity::{Located, add_activity};
use super::advice::advice;
use super::replay::{Replayer, change_for, models_on_offer};
use super::work::{AgentWork, CallResult, SessionWork, Source};
use crate::format::Remedies;
use crate::model::{
    AgentProfileRow, AgentTypeCost, Category, Cost, Profile, ProfilePlace, ProfileRow, Timestamp, WhatIf, add_counts,
};
use rustc_hash::FxHashMap;

pub const MAX_PLACES: usize = 10;

/// A row counts as an estimate if over one in this many of its tokens are.
const ESTIMATE_DIVISOR: u64 = 10;

/// What a profile or a replay is of.
pub struct Selection<'a> {
    pub sessions: Vec<&'a SessionWork>,
    pub agents: Vec<Chosen<'a>>,
    pub cost: Cost,
}

/// One of the chosen agents.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub session: &'a SessionWork,
    pub agent: &'a AgentWork,
    /// What a user of its program can change.
    pub remedies: &'a Remedies,
}

/// Something that an agent spent.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub by: Chosen<'a>,
    pub row_id: Option<&'a str>,
    pub timestamp: Option<Timestamp>,
    /// What tells it from the other cases of its agent.
    pub label: Option<&'a str>,
    pub tokens: u64,
    pub usd: f64,
}

impl<'a> Selection<'a> {
    /// With an `agent_id`, only the agents of that id.
    pub fn new(sessions: impl IntoIterator<Item = &'a SessionWork>, agent_id: Option<&str>) -> Self {
        let mut selection = Selection { sessions: Vec::from_iter(sessions), agents: Vec::new(), cost: Cost::default() };
        let is_chosen = |by: &Chosen| by.agent.is_counted && agent_id.is_none_or(|id| by.agent.id == id);
        selection.agents = selection.everyone().filter(is_chosen).collect();
        match agent_id {
            Some(_) => selection.agents.iter().for_each(|by| selection.cost.add(&by.agent.cost)),
            None => selection.sessions.iter().for_each(|session| selection.cost.add(&session.cost)),
        }
        selection
    }

    /// All agents of its sessions, chosen or not.
    pub fn everyone(&self) -> impl Iterator<Item = Chosen<'a>> {
        self.sessions.iter().flat_map(|&session| {
            session.agents.iter().map(move |agent| Chosen { session, agent, remedies: &session.remedies })
        })
    }

    pub fn profile(&self, prices: &Prices) -> Profile {
        let mut profile = Profile {
            cost: self.cost.clone(),
            rows: rows(&self.agents),
            agent_types: agent_types(&self.agents),
            unprofiled_sessions: self.sessions.iter().filter(|session| session.is_unprofiled).count() as u64,
            models: models_on_offer(self, prices),
            ..Profile::default()
        };
        self.agents.iter().for_each(|by| profile.token_classes.add(&by.agent.token_classes));
        (profile.advice, profile.plan) = advice(self, prices);
        let located = |by: &Chosen<'a>| Located {
            session_id: &by.session.id,
            agent_id: &by.agent.id,
            activity: &by.agent.activity,
        };
        add_activity(&mut profile, &Vec::from_iter(self.agents.iter().map(located)));
        profile
    }

    /// `lists_each` also replays each change alone. The error is a sentence for the user.
    pub fn what_if(&self, changes: &[String], lists_each: bool, prices: &Prices) -> Result<WhatIf, String> {
        Replayer::new(self, prices).what_if(changes, lists_each)
    }
}

impl<'a> Chosen<'a> {
    pub fn case(self, row_id: Option<&'a str>, tokens: u64, usd: f64) -> Case<'a> {
        Case { by: self, row_id, timestamp: None, label: None, tokens, usd }
    }

    pub fn case_of(self, row: &'a AgentProfileRow) -> Case<'a> {
        self.case(row.row_id.as_deref(), row.tokens, row.usd)
    }

    pub fn case_of_result(self, result: &'a CallResult) -> Case<'a> {
        Case { timestamp: result.timestamp, ..self.case(Some(&result.call_id), result.tokens, result.usd) }
    }
}

impl Case<'_> {
    pub fn place(&self) -> ProfilePlace {
        ProfilePlace {
            session_id: self.by.session.id.clone(),
            agent_id: self.by.agent.id.clone(),
            row_id: self.row_id.map(str::to_owned),
            timestamp: self.timestamp,
            label: self.label.map(str::to_owned),
            tokens: self.tokens,
            usd: self.usd,
        }
    }
}

pub fn sort_by_cost(cases: &mut [Case]) {
    cases.sort_by(|a, b| b.usd.total_cmp(&a.usd).then(b.tokens.cmp(&a.tokens)));
}

#[derive(Default)]
struct Sum<'a> {
    row: ProfileRow,
    estimated_tokens: u64,
    /// Among them the costliest so far.
    cases: Vec<Case<'a>>,
}

impl<'a> Sum<'a> {
    fn add(&mut self, by: Chosen<'a>, source: &'a Source) {
        let row = &source.row;
        self.row.loads = add_counts(self.row.loads, row.loads);
        self.row.tokens = add_counts(self.row.tokens, row.tokens);
        self.row.usd += row.usd;
        self.estimated_tokens = add_counts(self.estimated_tokens, row.estimated_tokens);
        if self.row.change.is_none() && by.agent.can_be_replayed() {
            self.row.change = change_for(source);
        }
        // A skill's row leads to its text, which is not its call's result.
        if row.category == Category::Tool && !source.results.is_empty() {
            self.cases.extend(source.results.iter().map(|result| by.case_of_result(result)));
        } else {
            self.cases.push(by.case_of(row));
        }
        if self.cases.len() > 4 * MAX_PLACES {
            self.keep_costliest();
        }
    }

    fn keep_costliest(&mut self) {
        sort_by_cost(&mut self.cases);
        self.cases.truncate(MAX_PLACES);
    }

    fn finish(mut self) -> ProfileRow {
        self.keep_costliest();
        ProfileRow {
            is_estimate: self.estimated_tokens > self.row.tokens / ESTIMATE_DIVISOR,
            places: self.cases.iter().map(Case::place).collect(),
            ..self.row
        }
    }
}

fn rows(chosen: &[Chosen]) -> Vec<ProfileRow> {
    let (mut sums, mut indexes) = (Vec::<Sum>::new(), FxHashMap::default());
    for &by in chosen {
        for source in by.agent.sources.iter().filter(|source| !source.is_empty()) {
            let row = &source.row;
            let at = *indexes.entry((row.category, &row.name, &row.target)).or_insert(sums.len());
            if at == sums.len() {
                let AgentProfileRow { category, name, target, subject, server, .. } = row.clone();
                let row = ProfileRow { category, name, target, subject, server, ..ProfileRow::default() };
                sums.push(Sum { row, ..Sum::default() });
            }
            sums[at].add(by, source);
        }
    }
    sums.retain(|sum| sum.row.tokens > 0 || sum.row.usd > 0.0);
    sums.sort_by(|a, b| b.row.usd.total_cmp(&a.row.usd).then(b.row.tokens.cmp(&a.row.tokens)));
    sums.into_iter().map(Sum::finish).collect()
}

fn agent_types(chosen: &[Chosen]) -> Vec<AgentTypeCost> {
    let mut by_type = FxHashMap::<&str, AgentTypeCost>::default();
    for Chosen { agent, .. } in chosen {
        let total = by_type.entry(&agent.agent_type).or_default();
        total.agents += 1;
        total.usd += agent.cost.usd;
    }
    let named = by_type.into_iter().map(|(name, total)| AgentTypeCost { agent_type: name.to_owned(), ..total });
    let mut totals: Vec<_> = named.collect();
    totals.sort_by(|a, b| b.usd.total_cmp(&a.usd).then_with(|| a.agent_type.cmp(&b.agent_type)));
    totals
}
