//! Money lost on the prompt cache.

use super::{Cases, Scope};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, number, pause};
use crate::model::{Advice, AgentKind, CacheLifetimes, CacheRebuild, RebuildCause};

fn rebuilds<'a>(scope: &Scope<'a>, cause: RebuildCause) -> impl Iterator<Item = (Chosen<'a>, &'a CacheRebuild)> {
    let all = scope.agents.iter().flat_map(|&by| by.agent.cache_rebuilds.iter().map(move |rebuild| (by, rebuild)));
    all.filter(move |(_, rebuild)| rebuild.cause == cause)
}

fn cases<'a>(scope: &Scope<'a>, cause: RebuildCause) -> Cases<'a> {
    rebuilds(scope, cause).map(|(by, it)| by.case(it.row_id.as_deref(), it.tokens, it.extra_usd)).collect()
}

pub fn tool_change(scope: &Scope) -> Option<Advice> {
    let (fix, cases) = (scope.remedies.load_tools_early?, cases(scope, RebuildCause::Tools));
    let message = format!(
        "Tools were loaded or changed partway through, and the prompt cache was written again: {}.",
        cases.extent()
    );
    Some(cases.advice("tool-change", None, message, fix.to_owned()))
}

/// Whether a longer lifetime would have paid for itself is advice of its own.
pub fn expiry(scope: &Scope) -> Option<Advice> {
    let cases = cases(scope, RebuildCause::Expiry);
    let pauses = || rebuilds(scope, RebuildCause::Expiry).filter_map(|(_, rebuild)| rebuild.pause_ms);
    let length = match [pauses().min()?, pauses().max()?].map(pause) {
        [shortest, longest] if shortest == longest => format!("a pause of {longest}"),
        [shortest, longest] => format!("pauses of {shortest} to {longest}"),
    };
    let message = format!("The prompt cache expired in {length} and was written again: {}.", cases.extent());
    let of_main: f64 = cases.0.iter().filter(|case| case.by.agent.kind == AgentKind::Main).map(|case| case.usd).sum();
    let fix = match 2.0 * of_main >= cases.usd() {
        true => "Compact before a long break, or start a new session after one, so that less is written again.",
        false => {
            "Most of it was for waking agents that had waited. End an agent as soon as its work is done, and start a new one for a later task."
        }
    };
    Some(cases.advice("cache-expiry", None, message, fix.to_owned()))
}

pub fn lifetimes(scope: &Scope) -> impl Iterator<Item = Advice> {
    let best = |is_main| {
        [false, true]
            .into_iter()
            .filter_map(|is_hour| lifetime(scope, is_main, is_hour))
            .max_by(|a, b| a.usd.total_cmp(&b.usd))
    };
    [best(true), best(false)].into_iter().flatten()
}

/// What one lifetime would have saved, net, for main or for all other agents, which have a setting each.
fn lifetime(scope: &Scope, is_main: bool, is_hour: bool) -> Option<Advice> {
    let setting = scope.remedies.cache_lifetime_settings?[usize::from(!is_main)];
    let agents = scope.agents.iter().filter(|by| (by.agent.kind == AgentKind::Main) == is_main);
    let replays: Vec<_> = agents.filter_map(|&by| Some((by, by.agent.profile.as_ref()?.cache_lifetimes?))).collect();
    let saved = |it: &CacheLifetimes| if is_hour { it.one_hour_saves_usd } else { it.five_minutes_saves_usd };
    // Those that already had this lifetime say nothing about changing it. One that had both was switched to five
    // minutes by its program, which no setting prevents.
    let had_an_hour = |by: &Chosen| by.agent.profile.as_ref().is_some_and(|it| it.token_classes.cache_write_1h > 0.0);
    let replays: Vec<_> = replays.into_iter().filter(|(by, _)| had_an_hour(by) != is_hour).collect();
    let sum = |count: fn(&CacheLifetimes) -> u64| replays.iter().map(|(_, it)| count(it)).fold(0, u64::saturating_add);
    let (pauses, long) = (sum(|it| it.pauses), sum(|it| it.long_pauses));
    let cases: Cases =
        replays.iter().map(|(by, it)| by.case(None, by.agent.usage.cache_creation_input_tokens, saved(it))).collect();

    let whose = if is_main { "the main agent" } else { "subagents" };
    let evidence = format!(
        "{} of {}{} lasted from five minutes to an hour",
        if long == 0 { "none".to_owned() } else { number(long) },
        count(pauses, "pause"),
        cases.in_sessions()
    );
    let (message, value) = match is_hour {
        true => (
            format!("A one-hour cache would have cost less for {whose}, though its writes cost more: {evidence}."),
            "1h",
        ),
        false => (format!("One-hour cache writes for {whose} cost more than they saved: {evidence}."), "5m"),
    };
    let fix = format!(
        "Set {setting} to \"{value}\" in the settings. The saving is in API prices, from replaying the real pauses."
    );
    let mut advice = cases.advice("cache-lifetime", Some(setting), message, fix);
    advice.evidence.retain(|place| place.usd > 0.0);
    // One long pause is no habit.
    (advice.usd > 0.0 && (!is_hour || long > 1)).then_some(advice)
}
