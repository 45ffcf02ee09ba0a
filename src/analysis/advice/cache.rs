//! Money lost on the prompt cache.

use super::{Cases, Scope, median};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, number, pause, times, tokens};
use crate::model::{Advice, AgentKind, CacheLifetimes, CacheRebuild, RebuildCause};

fn rebuilds<'s, 'a>(scope: &'s Scope<'a>, cause: RebuildCause) -> impl Iterator<Item = (Chosen<'a>, &'a CacheRebuild)> {
    let all = scope.agents.iter().flat_map(|&by| by.agent.cache_rebuilds.iter().map(move |rebuild| (by, rebuild)));
    all.filter(move |(_, rebuild)| rebuild.cause == cause)
}

fn cases<'a>(scope: &Scope<'a>, cause: RebuildCause) -> Cases<'a> {
    rebuilds(scope, cause).map(|(by, it)| by.case(it.row_id.as_deref(), it.tokens, it.extra_usd)).collect()
}

pub fn tool_change(scope: &Scope) -> Option<Advice> {
    let (fix, cases) = (scope.remedies.load_tools_early?, cases(scope, RebuildCause::Tools));
    let message = format!(
        "Tools were loaded or changed partway through, and the prompt cache was then written again: {}{}, {} in all.",
        times(cases.len()),
        cases.in_sessions(),
        tokens(cases.tokens())
    );
    Some(cases.advice("tool-change", None, message, fix.to_owned()))
}

pub fn expiry(scope: &Scope) -> Option<Advice> {
    let cases = cases(scope, RebuildCause::Expiry);
    let usual = median(rebuilds(scope, RebuildCause::Expiry).filter_map(|(_, rebuild)| rebuild.pause_ms))?;
    let message = format!(
        "The prompt cache expired during a pause and was written again: {}{}, {} in all, after a {}pause of {}.",
        times(cases.len()),
        cases.in_sessions(),
        tokens(cases.tokens()),
        if cases.len() > 1 { "median " } else { "" },
        pause(usual)
    );
    let of_main: f64 = cases.0.iter().filter(|case| case.by.agent.kind == AgentKind::Main).map(|case| case.usd).sum();
    let is_main = 2.0 * of_main >= cases.usd();
    let an_hour = lifetime(scope, is_main, true).filter(|advice| advice.usd >= scope.min_usd);
    let fix = match an_hour.and_then(|advice| advice.subject) {
        Some(setting) => format!("Set {setting} to \"1h\", so that the cache outlasts most of these pauses."),
        None if is_main => {
            "Compact before a long break, or start a new session after one, so that less is written again.".to_owned()
        }
        None => "Give a waiting agent its next task within five minutes, or start a new one in place of waking it."
            .to_owned(),
    };
    Some(cases.advice("cache-expiry", None, message, fix))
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
    // Those that already had this lifetime say nothing about changing it.
    let replays: Vec<_> = replays.into_iter().filter(|(_, replay)| saved(replay).abs() > 1e-9).collect();
    let sum = |count: fn(&CacheLifetimes) -> u64| replays.iter().map(|(_, it)| count(it)).fold(0, u64::saturating_add);
    let (pauses, long) = (sum(|it| it.pauses), sum(|it| it.long_pauses));
    let cases: Cases =
        replays.iter().map(|(by, it)| by.case(None, by.agent.usage.cache_creation_input_tokens, saved(it))).collect();

    let whose = if is_main { "the main agent" } else { "subagents" };
    let evidence = format!(
        "{} of {}{} lasted from five minutes to an hour",
        number(long),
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
    (advice.usd > 0.0).then_some(advice)
}
