//! Refuses a change that does not apply to the chosen logs, and says what would.

use super::change::{Change, Shrunk, Whose};
use super::models::models_on_offer;
use super::names::{is_about, names_of};
use super::near::nearest;
use super::setup::{can_choose_lifetime, can_run, has_deferred_tools, is_for, takes_model_of};
use crate::analysis::Prices;
use crate::analysis::providers::Lineage;
use crate::analysis::selection::{Chosen, Selection};
use crate::analysis::wording::{either, list};
use crate::recording::Request;
use rustc_hash::FxHashMap;

const MAX_LISTED: usize = 5;

/// The error is a sentence for the user.
pub fn read(texts: &[String], selection: &Selection, prices: &Prices) -> Result<Vec<Change>, String> {
    let changes = texts.iter().map(|text| Change::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let has_requests = selection.agents.iter().any(|by| by.agent.can_be_replayed());
    for (at, (text, change)) in texts.iter().zip(&changes).enumerate() {
        if let Some(earlier) = changes[..at].iter().position(|earlier| earlier.contradicts(change)) {
            return Err(format!("Give {} or {text}, not both.", texts[earlier]));
        }
        if let Change::Model { model, .. } = change {
            check_model(model, selection, prices)?;
        }
        // With nothing to replay, all counts as logged, and the assumptions say why.
        if has_requests && !selection.agents.iter().any(|&by| applies_to(change, by)) {
            return Err(format!("{text} changes nothing here: {}", why_not(change, selection, prices)));
        }
    }
    Ok(changes)
}

pub fn applies_to(change: &Change, by: Chosen) -> bool {
    let agent = by.agent;
    match change {
        Change::Shrink { what, name, .. } => agent.sources.iter().any(|source| is_about(source, *what, name)),
        _ if !agent.can_be_replayed() => false,
        Change::Cache { whose, .. } => is_for(*whose, agent) && can_choose_lifetime(by),
        Change::Model { whose, model } => takes_model_of(*whose, by) && can_run(by, Lineage::of(model).maker),
        Change::CompactAt { .. } => true,
        Change::Tools(_) => has_deferred_tools(agent),
    }
}

pub fn program_names<'a, 'b: 'a>(agents: impl Iterator<Item = &'a Chosen<'b>>) -> Vec<&'static str> {
    let mut names: Vec<_> = agents.map(|by| by.remedies.program).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn check_model(model: &str, selection: &Selection, prices: &Prices) -> Result<(), String> {
    if prices.rates(&Request { model: model.to_owned(), ..Request::default() }).is_some() {
        return Ok(());
    }
    let offered = models_on_offer(selection, prices);
    let mut near = nearest(model, offered.iter().map(String::as_str));
    if near.is_empty() {
        near = nearest(model, prices.model_ids());
    }
    if near.is_empty() {
        near.extend(offered.iter().map(String::as_str).take(MAX_LISTED));
    }
    let others = if near.is_empty() { String::new() } else { format!(", or try {}", either(&near)) };
    Err(format!("No price is known for the model \"{model}\". Give it one in the settings{others}."))
}

fn why_not(change: &Change, selection: &Selection, prices: &Prices) -> String {
    let programs = list(&program_names(selection.agents.iter()));
    let has_none =
        |whose: Whose| !selection.agents.iter().any(|by| is_for(whose, by.agent) && by.agent.can_be_replayed());
    match *change {
        Change::Cache { whose: Whose::Subagents, .. } if has_none(Whose::Subagents) => {
            "these logs hold no subagent's requests. cache= is for the main agent.".to_owned()
        }
        Change::Model { whose: Whose::Subagents, .. } if has_none(Whose::Subagents) => {
            "these logs hold no subagent's requests. model= is for the main agent.".to_owned()
        }
        Change::Cache { whose: Whose::Main, .. } | Change::Model { whose: Whose::Main, .. }
            if has_none(Whose::Main) =>
        {
            "these logs hold no requests of a main agent. subagent-cache= and subagent-model= are for the others."
                .to_owned()
        }
        Change::Cache { .. } => format!(
            "the cache's lifetime can be chosen only for Claude models in Claude Code, and these are logs of {programs}. \
             Try model=, compact-at= or tool:."
        ),
        Change::Model { ref model, whose } if selection.agents.iter().any(|&by| takes_model_of(whose, by)) => {
            let offered = models_on_offer(selection, prices);
            let maker = Lineage::of(model).maker.name();
            format!(
                "{programs} cannot run a model of {maker}. Try {}.",
                either(&offered[..offered.len().min(MAX_LISTED)])
            )
        }
        Change::Model { .. } => "these subagents are forks, which keep main's model. Try model=.".to_owned(),
        Change::Tools(_) | Change::CompactAt { .. } => format!("these logs of {programs} show no deferred tools."),
        Change::Shrink { what, ref name, .. } => no_such_source(what, name, selection),
    }
}

fn no_such_source(what: Shrunk, name: &str, selection: &Selection) -> String {
    if name.is_empty() {
        return format!("these logs show no {}.", if what == Shrunk::Start { "starting prompt" } else { what.word() });
    }
    let mut usd_by_name = FxHashMap::<&str, f64>::default();
    for source in selection.agents.iter().flat_map(|by| &by.agent.sources) {
        names_of(source, what)
            .into_iter()
            .flatten()
            .for_each(|name| *usd_by_name.entry(name).or_default() += source.row.usd);
    }
    let mut names = Vec::from_iter(usd_by_name);
    names.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    let mut names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
    let near = nearest(name, names.iter().copied());
    names.truncate(MAX_LISTED);

    let word = what.word();
    let missing = match what {
        Shrunk::File => format!("no file named \"{name}\" was read"),
        _ => format!("these logs have no {word} named \"{name}\""),
    };
    match (near.is_empty(), names.is_empty()) {
        (false, _) => format!("{missing}. Did you mean {}?", either(&near)),
        (true, false) => format!("{missing}. The costliest: {}.", list(&names)),
        (true, true) => format!("{missing}, nor any other {word}."),
    }
}
