//! The places where one cause cost money.

use super::Wording;
use crate::analysis::replay::Saving;
use crate::analysis::selection::{Case, Chosen, MAX_PLACES, sort_by_cost};
use crate::analysis::wording::{count, times, tokens};
use crate::model::{Advice, CacheRebuild, ProfilePlace};
use rustc_hash::FxHashMap;

/// A longer list of one agent's cases shows nothing new.
const MAX_PLACES_OF_AGENT: usize = 3;

#[derive(Default)]
pub struct Cases<'a>(pub Vec<Case<'a>>);

impl<'a> FromIterator<Case<'a>> for Cases<'a> {
    fn from_iter<I: IntoIterator<Item = Case<'a>>>(cases: I) -> Self {
        Cases(Vec::from_iter(cases))
    }
}

impl<'a> Cases<'a> {
    /// One for each agent that saves something, with what it saves.
    pub fn of_saving(saving: &Saving<'a>) -> Self {
        saving.by_agent.iter().filter(|(_, usd)| *usd > 0.0).map(|&(by, usd)| by.case(None, 0, usd)).collect()
    }

    pub fn of_rebuilds(agents: &[Chosen<'a>], is_wanted: impl Fn(Chosen, &CacheRebuild) -> bool) -> Self {
        let rebuilds = agents.iter().flat_map(|&by| by.agent.rebuilds.iter().map(move |rebuild| (by, rebuild)));
        let case = |(by, it): (Chosen<'a>, &'a CacheRebuild)| Case {
            timestamp: it.timestamp,
            ..by.case(it.row_id.as_deref(), it.tokens, it.extra_usd)
        };
        rebuilds.filter(|(by, rebuild)| is_wanted(*by, rebuild)).map(case).collect()
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn usd(&self) -> f64 {
        self.0.iter().map(|case| case.usd).sum()
    }

    pub fn tokens(&self) -> u64 {
        self.0.iter().fold(0, |sum, case| sum.saturating_add(case.tokens))
    }

    pub fn agents(&self) -> impl Iterator<Item = Chosen<'a>> {
        self.0.iter().map(|case| case.by)
    }

    /// Most costly first.
    fn session_ids(&self) -> Vec<&'a str> {
        let mut by_id = FxHashMap::<&str, f64>::default();
        self.0.iter().for_each(|case| *by_id.entry(&case.by.session.id).or_default() += case.usd);
        let mut sessions: Vec<_> = by_id.into_iter().collect();
        sessions.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        sessions.into_iter().map(|(id, _)| id).collect()
    }

    /// ` in 12 sessions`, or nothing for one.
    pub fn in_sessions(&self) -> String {
        match self.session_ids().len() {
            ..=1 => String::new(),
            sessions => format!(" in {}", count(sessions as u64, "session")),
        }
    }

    /// `9 times in 3 sessions, 80,000 tokens in all`.
    pub fn extent(&self) -> String {
        let in_all = if self.len() > 1 { " in all" } else { "" };
        format!("{}{}, {}{in_all}", times(self.len()), self.in_sessions(), tokens(self.tokens()))
    }

    pub fn advice(self, kind: &str, Wording { title, message, fix }: Wording) -> Advice {
        Advice {
            kind: kind.to_owned(),
            usd: self.usd(),
            session_ids: self.session_ids().into_iter().map(str::to_owned).collect(),
            title,
            message,
            fix,
            evidence: self.evidence(),
            ..Advice::default()
        }
    }

    fn evidence(mut self) -> Vec<ProfilePlace> {
        sort_by_cost(&mut self.0);
        let mut listed = FxHashMap::<_, usize>::default();
        let is_new = |case: &&Case<'a>| {
            let count = listed.entry((&case.by.session.id, &case.by.agent.id)).or_default();
            *count += 1;
            *count <= MAX_PLACES_OF_AGENT
        };
        self.0.iter().filter(is_new).take(MAX_PLACES).map(Case::place).collect()
    }
}
