//! What to change, ranked in dollars. Every figure is one that the profile measured.

mod cache;
mod results;
mod start;
mod text;

use super::selection::{Case, Chosen, places};
use super::wording::{count, times, tokens};
use crate::format::Remedies;
use crate::model::{Advice, LogFormat};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Advice on less of the cost than this is not worth a line.
const MIN_SHARE: f64 = 0.01;

/// Nor is advice on less than a cent.
const MIN_USD: f64 = 0.01;

/// The agents that advice is sought for.
struct Scope<'a> {
    agents: Vec<Chosen<'a>>,
    remedies: Remedies,
    min_usd: f64,
}

/// The cases of one cause.
#[derive(Default)]
struct Cases<'a>(Vec<Case<'a>>);

pub fn advice(chosen: &[Chosen], total_usd: f64, remedies: fn(LogFormat) -> Remedies) -> Vec<Advice> {
    let min_usd = (total_usd * MIN_SHARE).max(MIN_USD);
    let mut by_format = BTreeMap::<LogFormat, Vec<Chosen>>::new();
    chosen.iter().for_each(|it| by_format.entry(it.session.format).or_default().push(*it));
    let all = Scope { agents: chosen.to_vec(), remedies: Remedies::default(), min_usd };

    let mut advice = Vec::from_iter(results::large_files(&all));
    for (format, agents) in by_format {
        let scope = Scope { agents, remedies: remedies(format), min_usd };
        advice.extend(results::large_results(&scope));
        advice.extend(text::skill_reloads(&scope).into_iter().chain(text::hook_text(&scope)));
        advice.extend(start::large_start(&scope));
        advice.extend(cache::tool_change(&scope).into_iter().chain(cache::expiry(&scope)));
        advice.extend(cache::lifetimes(&scope));
    }
    advice.retain(|advice| advice.usd >= min_usd);
    advice.sort_by(|a, b| b.usd.total_cmp(&a.usd));
    let overlaps: Vec<_> = advice.iter().map(|one| overlap(one, &advice)).collect();
    advice.iter_mut().zip(overlaps).for_each(|(advice, overlap)| advice.overlap = overlap);
    advice
}

/// A lifetime prices the very writes that other advice would avoid, and a hook's text can be part of the start.
fn overlap(one: &Advice, all: &[Advice]) -> Option<String> {
    let is_given = |kind: &str| all.iter().any(|other| other.kind == kind);
    let other = match one.kind.as_str() {
        "cache-lifetime" if all.iter().any(|other| other.kind != one.kind) => "the other advice here",
        "cache-expiry" if is_given("cache-lifetime") => "the advice on the cache's lifetime",
        "hook-text" if is_given("large-start") => "the advice on the starting prompt",
        "large-start" if is_given("hook-text") => "the advice on hooks",
        _ => return None,
    };
    Some(format!("It counts some of the same dollars as {other}, so the savings do not add up."))
}

impl<'a> FromIterator<Case<'a>> for Cases<'a> {
    fn from_iter<I: IntoIterator<Item = Case<'a>>>(cases: I) -> Self {
        Cases(Vec::from_iter(cases))
    }
}

impl Cases<'_> {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn usd(&self) -> f64 {
        self.0.iter().map(|case| case.usd).sum()
    }

    fn tokens(&self) -> u64 {
        self.0.iter().fold(0, |sum, case| sum.saturating_add(case.tokens))
    }

    /// Most costly first.
    fn session_ids(&self) -> Vec<String> {
        let mut by_id = FxHashMap::<&str, f64>::default();
        self.0.iter().for_each(|case| *by_id.entry(&case.by.session.id).or_default() += case.usd);
        let mut sessions: Vec<_> = by_id.into_iter().collect();
        sessions.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        sessions.into_iter().map(|(id, _)| id.to_owned()).collect()
    }

    /// ` in 12 sessions`, or nothing for one.
    fn in_sessions(&self) -> String {
        match self.session_ids().len() {
            ..=1 => String::new(),
            sessions => format!(" in {}", count(sessions as u64, "session")),
        }
    }

    /// `9 times in 3 sessions, 80,000 tokens in all`.
    fn extent(&self) -> String {
        let in_all = if self.len() > 1 { " in all" } else { "" };
        format!("{}{}, {}{in_all}", times(self.len()), self.in_sessions(), tokens(self.tokens()))
    }

    fn advice(self, kind: &str, subject: Option<&str>, message: String, fix: String) -> Advice {
        let (kind, subject) = (kind.to_owned(), subject.map(str::to_owned));
        let (usd, session_ids) = (self.usd(), self.session_ids());
        Advice { kind, subject, usd, session_ids, message, fix, overlap: None, evidence: places(self.0) }
    }
}

fn costliest(by_name: BTreeMap<&str, f64>) -> Vec<&str> {
    let mut names: Vec<_> = by_name.into_iter().collect();
    names.sort_by(|a, b| b.1.total_cmp(&a.1));
    names.into_iter().map(|(name, _)| name).collect()
}
