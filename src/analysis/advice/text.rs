//! Text that is put into the context unasked: hooks' text, and skills loaded again.

use super::{Cases, Scope, Wording, about};
use crate::analysis::replay::Shrunk;
use crate::analysis::selection::Case;
use crate::analysis::wording::{count, short_list, times, tokens};
use crate::model::{Advice, RowSubject, SkillSource};
use std::collections::BTreeMap;

#[derive(Default)]
struct Reloads<'a> {
    cases: Cases<'a>,
    usd_by_name: BTreeMap<&'a str, f64>,
    loads: u64,
}

pub fn skill_reloads(scope: &Scope) -> Vec<Advice> {
    // By whether they are preloads, since the fixes differ.
    let mut groups = BTreeMap::<bool, Reloads>::new();
    for &by in scope.agents {
        for skill in &by.agent.reloaded_skills {
            let (name, usd) = (skill.canonical_name.as_str(), skill.reload_usd.unwrap_or(0.0));
            let group = groups.entry(skill.source == SkillSource::Preloaded).or_default();
            let (row_id, timestamp) = match skill.reloads.first() {
                Some(reload) => (&reload.row_id, reload.timestamp),
                None => (&skill.row_id, skill.timestamp),
            };
            group.cases.0.push(Case { label: Some(name), timestamp, ..by.case(row_id.as_deref(), 0, usd) });
            *group.usd_by_name.entry(name).or_default() += usd;
            group.loads = group.loads.saturating_add(skill.loads.saturating_sub(1).max(1));
        }
    }
    groups.into_iter().filter_map(|(is_preload, reloads)| on_reloads(is_preload, reloads, scope)).collect()
}

fn on_reloads(is_preload: bool, Reloads { cases, usd_by_name, loads }: Reloads, scope: &Scope) -> Option<Advice> {
    let mut names = Vec::from_iter(usd_by_name);
    names.sort_by(|a, b| b.1.total_cmp(&a.1));
    let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
    let extent = format!("({}): {}{}", short_list(&names), count(loads, "more load"), cases.in_sessions());
    let (title, message, fix) = match is_preload {
        true => (
            "Start new agents in place of resuming them",
            format!("Resumed agents were given their preloaded skills again {extent}."),
            "Start a new agent for a new task, or take these skills off the agent's preload list so that it loads them once, when it needs them.",
        ),
        false => (
            "Load each skill once",
            format!("Skills were loaded again while still in the context {extent}."),
            "Load a skill once a session and refer to it afterwards, or start a new session for each use.",
        ),
    };
    let wording = Wording { title: title.to_owned(), message, fix: fix.to_owned() };
    scope.advise("skill-reload", cases, Vec::new(), wording).map(about(names.first().copied()))
}

pub fn hook_text(scope: &Scope) -> Vec<Advice> {
    // By name, and by whether that is a skill's.
    let mut by_name = BTreeMap::<(&str, bool), (Cases, u64)>::new();
    for &by in scope.agents {
        for source in by.agent.sources.iter().filter(|it| it.is_injected || it.row.subject == RowSubject::Hook) {
            let Some(name) = source.row.name.as_deref().filter(|_| !source.is_empty()) else { continue };
            let (cases, loads) = by_name.entry((name, source.is_injected)).or_default();
            cases.0.push(by.case_of(&source.row));
            *loads = loads.saturating_add(source.row.loads);
        }
    }
    let costly = by_name.into_iter().filter(|(_, (cases, _))| cases.usd() >= scope.min_usd);
    costly
        .filter_map(|((name, is_skill), (cases, loads))| on_hook(name, is_skill, cases, loads.max(1), scope))
        .collect()
}

fn on_hook(name: &str, is_skill: bool, cases: Cases, loads: u64, scope: &Scope) -> Option<Advice> {
    let how_much =
        format!("{}{}, about {} each time", times(loads), cases.in_sessions(), tokens(cases.tokens() / loads));
    let (what, title, message, fix) = match is_skill {
        true => (
            Shrunk::Skill,
            format!("Have the hook put in less of the skill {name}"),
            format!("A hook put the skill {name} into the context {how_much}."),
            "Have the hook only name the skill, so that the model loads it when it is needed.",
        ),
        false => (
            Shrunk::Hook,
            format!("Have the hook {name} print less"),
            format!("The hook {name} added text to the context {how_much}."),
            "Have the hook print only what the model must act on, and nothing when all is well.",
        ),
    };
    let wording = Wording { title, message, fix: fix.to_owned() };
    scope.advise("hook-text", cases, vec![format!("{}=25%", what.key(name))], wording).map(about(Some(name)))
}
