//! Text that is put into the context unasked: hooks' text, and skills loaded again.

use super::{Cases, Scope, costliest};
use crate::analysis::wording::{count, short_list, times, tokens};
use crate::model::{Advice, Category, RowSubject, SkillSource};
use std::collections::BTreeMap;

pub fn skill_reloads(scope: &Scope) -> Vec<Advice> {
    // By whether they are preloads, since the fixes differ.
    let mut groups = BTreeMap::<bool, (Cases, BTreeMap<&str, f64>, u64)>::new();
    for &by in &scope.agents {
        for (skill, usd) in by.agent.skills.iter().flatten().filter_map(|skill| Some((skill, skill.reload_usd?))) {
            let (cases, by_name, loads) = groups.entry(skill.source == SkillSource::Preloaded).or_default();
            let row = by
                .rows()
                .iter()
                .find(|row| row.category == Category::Skill && row.name.as_ref() == Some(&skill.canonical_name));
            let reloads = skill.loads.saturating_sub(1).max(1);
            cases.0.push(by.case(
                skill.row_id.as_deref(),
                row.map_or(0, |row| row.tokens / row.loads.max(1)).saturating_mul(reloads),
                usd,
            ));
            *by_name.entry(&skill.canonical_name).or_default() += usd;
            *loads = loads.saturating_add(reloads);
        }
    }
    let advise = |(is_preload, (cases, by_name, loads)): (bool, (Cases, _, u64))| {
        let names = costliest(by_name);
        let (sessions, size) = (cases.in_sessions(), tokens(cases.tokens()));
        let (message, fix) = match is_preload {
            true => (
                format!(
                    "Resumed agents were given their preloaded skills again ({}): {}{sessions}, {size} in all.",
                    short_list(&names),
                    count(loads, "more load")
                ),
                "Start a new agent for a new task in place of resuming one, or take these skills off the agent's preload list so that it loads them once, when it needs them.",
            ),
            false => (
                format!(
                    "Skills were loaded again while still in the context ({}): {}{sessions}, {size} in all.",
                    short_list(&names),
                    count(loads, "more load")
                ),
                "Load a skill once a session and refer to it afterwards, or start a new session for each use.",
            ),
        };
        cases.advice("skill-reload", names.first().copied(), message, fix.to_owned())
    };
    groups.into_iter().map(advise).collect()
}

pub fn hook_text(scope: &Scope) -> Vec<Advice> {
    // By name, and by whether that is a skill's.
    let mut by_name = BTreeMap::<(&str, bool), (Cases, u64)>::new();
    for &by in &scope.agents {
        let is_injected = |name: &str| {
            let mut uses = by.agent.skills.iter().flatten().filter(|skill| skill.canonical_name == name).peekable();
            uses.peek().is_some() && uses.all(|skill| skill.source == SkillSource::Injected)
        };
        for (row, name) in by.rows().iter().filter_map(|row| Some((row, row.name.as_deref()?))) {
            let is_skill = row.category == Category::Skill && is_injected(name);
            if is_skill || row.subject == RowSubject::Hook {
                let (cases, loads) = by_name.entry((name, is_skill)).or_default();
                cases.0.push(by.case_of(row));
                *loads = loads.saturating_add(row.loads);
            }
        }
    }
    let advise = |((name, is_skill), (cases, loads)): ((&str, bool), (Cases, u64))| {
        let how_much = format!(
            "{}{}, about {} each time",
            times(loads),
            cases.in_sessions(),
            tokens(cases.tokens() / loads.max(1))
        );
        let (message, fix) = match is_skill {
            true => (
                format!("A hook put the skill {name} into the context {how_much}."),
                "Have the hook only name the skill, so that the model loads it when it is needed.",
            ),
            false => (
                format!("The hook {name} added text to the context {how_much}."),
                "Have the hook print only what the model must act on, and nothing when all is well.",
            ),
        };
        cases.advice("hook-text", Some(name), message, fix.to_owned())
    };
    by_name.into_iter().map(advise).collect()
}
