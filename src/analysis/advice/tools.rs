//! Money lost on loading tools, and on changing them.

use super::{Cases, Scope, Wording, fixes, with_saving};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, list, number, times};
use crate::model::{Advice, CacheRebuild, RebuildCause};
use std::collections::BTreeMap;

/// A tool is one of the usual ones if this share of the agents that searched loaded it.
const USUAL_SHARE: f64 = 0.5;

const MAX_NAMED: usize = 12;

/// Whether the request that wrote the cache again had another list of tools. If not, it followed a search.
fn has_new_list(by: Chosen, rebuild: &CacheRebuild) -> bool {
    rebuild.timestamp.is_some_and(|time| by.agent.tool_changes.contains(&time))
}

/// Fewer searches, by whichever way is surer to save more.
pub fn loading(scope: &Scope) -> Option<Advice> {
    let agents: Vec<_> = scope.agents.iter().copied().filter(|by| by.agent.searches > 0).collect();
    let can_load_all = agents.iter().all(|by| by.remedies.load_tools_early.is_some());
    let ways = ["tools=first", "tools=upfront"].into_iter().take(if can_load_all { 2 } else { 1 });
    let ways = ways.filter(|_| !agents.is_empty()).map(|change| vec![change.to_owned()]);
    let paying = ways.filter_map(|changes| Some((scope.saving_if_it_pays(&changes)?, changes)));
    let (saving, changes) = paying.max_by(|a, b| a.0.range_usd[0].total_cmp(&b.0.range_usd[0]))?;

    let rebuilds = Cases::of_rebuilds(&agents, |by, it| it.cause == RebuildCause::Tools && !has_new_list(by, it));
    let searches = agents.iter().map(|by| by.agent.searches).sum();
    let mut message = format!("{} searched for tools {}", count(agents.len() as u64, "agent"), times(searches));
    message += &match rebuilds.len() {
        0 => ", and each search sent the whole context again.".to_owned(),
        lost => format!(", and {} of the searches had the prompt cache written again.", number(lost)),
    };
    let (title, fix) = match changes[0].as_str() {
        "tools=first" => (
            "Load the usual tools with one search at the start",
            fixes(agents.iter().copied(), |by| Some(search_first(by, &agents))),
        ),
        _ => (
            "Load all tools from the start",
            fixes(agents.iter().copied(), |by| by.remedies.load_tools_early.map(str::to_owned)),
        ),
    };
    // The evidence is the rebuilds if they are most of it, and otherwise the agents that searched.
    let cases = if 2.0 * rebuilds.usd() >= saving.usd { rebuilds } else { Cases::of_saving(&saving) };
    let advice = cases.advice("tool-change", Wording { title: title.to_owned(), message, fix });
    Some(with_saving(advice, changes, &saving))
}

fn search_first(by: Chosen, agents: &[Chosen]) -> String {
    let mut loads = BTreeMap::<&str, usize>::new();
    let names = agents.iter().flat_map(|by| &by.agent.loaded_tools).filter(|name| !name.is_empty());
    names.for_each(|name| *loads.entry(name).or_default() += 1);
    let mut usual = Vec::from_iter(loads);
    usual.sort_by_key(|(_, loads)| std::cmp::Reverse(*loads));
    let most = usual.first().map_or(0, |(_, loads)| *loads);
    usual.retain(|(_, loads)| *loads as f64 >= USUAL_SHARE * most as f64);
    let names: Vec<_> = usual.into_iter().take(MAX_NAMED).map(|(name, _)| name).collect();
    let tools = if names.is_empty() { "the tools that you will need".to_owned() } else { list(&names) };
    let file = by.remedies.instruction_file.unwrap_or("your instructions");
    format!("Add to {file}: \"Before anything else, load {tools} with one search.\" Leave the rest deferred.")
}

pub fn changed_list(scope: &Scope) -> Option<Advice> {
    // Without requests to replay, a search cannot be told from a change of the list.
    let cases = Cases::of_rebuilds(scope.agents, |by, rebuild| {
        rebuild.cause == RebuildCause::Tools && (has_new_list(by, rebuild) || !by.agent.can_be_replayed())
    });
    let fix = fixes(cases.agents(), |by| {
        let deferred = " Leave tools deferred: loading a deferred tool keeps the cache.";
        let deferred = if by.remedies.load_tools_early.is_some() { deferred } else { "" };
        Some(format!("Connect and disconnect MCP servers between sessions, not during one.{deferred}"))
    });
    let wording = Wording {
        title: "Keep the same tools for a whole session".to_owned(),
        message: format!(
            "The tools changed partway through, and the prompt cache was written again: {}.",
            cases.extent()
        ),
        fix,
    };
    scope.advise("tool-change", cases, Vec::new(), wording)
}
