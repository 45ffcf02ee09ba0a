//! Text that is put into the context unasked: the starting prompt, hooks' text, and skills loaded again.

use super::{Cases, Scope, median};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, dollars, file_name, list, times, tokens};
use crate::model::{Advice, AgentKind, Category, RowSubject, SkillSource};
use std::collections::BTreeMap;

/// What a project adds to the program's own prompt is large from this size on.
const LARGE_START_TOKENS: u64 = 5000;

/// How many names a message lists.
const MAX_NAMES: usize = 3;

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

fn costliest(by_name: BTreeMap<&str, f64>) -> Vec<&str> {
    let mut names: Vec<_> = by_name.into_iter().collect();
    names.sort_by(|a, b| b.1.total_cmp(&a.1));
    names.into_iter().map(|(name, _)| name).collect()
}

fn short_list(names: &[&str]) -> String {
    let more = (names.len() > MAX_NAMES).then(|| format!("{} more", names.len() - MAX_NAMES));
    list(&names.iter().copied().take(MAX_NAMES).chain(more.as_deref()).collect::<Vec<_>>())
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

struct Start<'a> {
    by: Chosen<'a>,
    tokens: u64,
    cached_tokens: u64,
    usd: f64,
}

/// The program's own prompt and tools are not the user's to cut. Sessions share those in the cache, so what a first
/// request finds there measures them. Where none did, only the parts that the log names count.
pub fn large_start(scope: &Scope) -> Option<Advice> {
    let start_of = |&by| {
        let Chosen { agent, .. } = by;
        let profile = agent.profile.as_ref().filter(|_| agent.kind == AgentKind::Main)?;
        let (tokens, usd) = (*profile.stack.get(&Category::Start)?.first()?, *profile.usd.get(&Category::Start)?);
        (tokens > 0).then_some(Start { by, tokens, usd, cached_tokens: profile.cached_start_tokens? })
    };
    let starts: Vec<_> = scope.agents.iter().filter_map(start_of).collect();
    let named = |start: &Start<'_>| -> Vec<_> {
        start.by.rows().iter().filter(|row| row.category == Category::Start && row.name.is_some()).cloned().collect()
    };
    let shared =
        median(starts.iter().filter(|it| (1..it.tokens).contains(&it.cached_tokens)).map(|it| it.cached_tokens));
    let own_tokens = |start: &Start| match shared {
        Some(shared) => start.tokens.saturating_sub(shared),
        None => {
            named(start).iter().map(|row| row.tokens / row.loads.max(1)).fold(0, u64::saturating_add).min(start.tokens)
        }
    };
    let usual_own = median(starts.iter().map(own_tokens)).filter(|&tokens| tokens >= LARGE_START_TOKENS)?;
    let usual = median(starts.iter().map(|start| start.tokens))?;
    let cases: Cases = (starts.iter().map(|start| (start, own_tokens(start))))
        .filter(|(_, own)| *own > 0)
        .map(|(start, own)| start.by.case(None, own, start.usd * own as f64 / start.tokens as f64))
        .collect();

    let parts: Vec<_> = starts.iter().flat_map(named).collect();
    let mut by_part = BTreeMap::<&str, f64>::new();
    for row in &parts {
        *by_part.entry(row.target.as_deref().map(file_name).or(row.name.as_deref())?).or_default() += row.usd;
    }
    by_part.retain(|_, usd| *usd >= cases.usd() / 10.0);
    let largest = match costliest(by_part).as_slice() {
        [] => String::new(),
        names => format!(" The largest parts that the logs name: {}.", short_list(names)),
    };
    let opening = match starts.len() {
        1 => format!("The session began with {} before any work", tokens(usual)),
        many => format!("{many} sessions began with about {} before any work", tokens(usual)),
    };
    let beyond =
        if shared.is_some() { "beyond the prompt that sessions share" } else { "in listings, hooks and instructions" };
    let message =
        format!("{opening}, {} of them {beyond}, and every request carried those.{largest}", tokens(usual_own));
    let per_thousand = dollars(starts.iter().map(|start| start.usd * 1000.0 / start.tokens as f64).sum());
    let instructions = scope.remedies.instruction_file.unwrap_or("the instruction files");
    let fix = format!(
        "Shorten {instructions}, and turn off skills, agents and MCP servers that you do not use. Each 1,000 tokens fewer would have saved {per_thousand}."
    );
    Some(cases.advice("large-start", None, message, fix))
}
