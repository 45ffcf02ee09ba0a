//! Money lost on the prompt cache's lifetime.

use super::{Cases, Scope, Wording, about, fixes, with_saving};
use crate::analysis::providers::{FIVE_MINUTES_MS, HOUR_MS};
use crate::analysis::replay::{Whose, is_for};
use crate::analysis::selection::Chosen;
use crate::analysis::wording::{count, number, pause};
use crate::model::{Advice, AgentKind, CacheRebuild, RebuildCause};

/// One expiry is worth advice if it cost this many times the least that advice may be about.
const ONCE_IS_ENOUGH: f64 = 5.0;

/// Main and the other agents have a setting each.
pub fn lifetimes(scope: &Scope) -> Vec<Advice> {
    let best = |whose| {
        let paying = [false, true].into_iter().filter_map(|is_hour| lifetime(scope, whose, is_hour));
        paying.max_by(|a, b| a.usd.total_cmp(&b.usd))
    };
    [Whose::Main, Whose::Subagents].into_iter().filter_map(best).collect()
}

fn lifetime(scope: &Scope, whose: Whose, is_hour: bool) -> Option<Advice> {
    let (value, lifetime_ms) = if is_hour { ("1h", HOUR_MS) } else { ("5m", FIVE_MINUTES_MS) };
    let setting_of = |by: Chosen| Some(by.remedies.cache_lifetime_settings?[usize::from(whose != Whose::Main)]);
    // Agents that already had this lifetime say nothing about changing it.
    let had_other = |by: &Chosen| by.agent.requests.steps().any(|entry| u64::from(entry.lifetime_ms) != lifetime_ms);
    let agents = scope.agents.iter().copied().filter(|&by| is_for(whose, by.agent) && setting_of(by).is_some());
    let agents: Vec<_> = agents.filter(had_other).collect();
    let setting = setting_of(*agents.first()?)?;

    let (mut pauses, mut long) = (0, 0);
    for pause_ms in agents.iter().flat_map(|by| by.agent.requests.pauses_ms()) {
        pauses += 1;
        long += u64::from(pause_ms > FIVE_MINUTES_MS && pause_ms <= HOUR_MS);
    }
    let in_time = |rebuild: &CacheRebuild| rebuild.cause == RebuildCause::Expiry && rebuild.pause_ms <= Some(HOUR_MS);
    let expiries = Cases::of_rebuilds(&agents, |_, rebuild| in_time(rebuild));
    // One long pause is no habit, however many agents waited through it.
    if is_hour && !has_pauses_apart(agents.iter().flat_map(|by| &by.agent.rebuilds).filter(|it| in_time(it))) {
        return None;
    }
    let changes = vec![format!("{}cache={value}", if whose == Whose::Main { "" } else { "subagent-" })];
    let saving = scope.saving_if_it_pays(&changes)?;
    let of_whom = if whose == Whose::Main { "" } else { " for subagents" };
    let evidence = format!(
        "{} of {} between requests lasted from five minutes to an hour",
        if long == 0 { "none".to_owned() } else { number(long) },
        count(pauses, "pause")
    );
    let (name, message) = match is_hour {
        true => (
            "one-hour",
            format!(
                "The cache expired in pauses that an hour would have bridged, and was written again: {}. That cost more than one-hour writes would.",
                expiries.extent()
            ),
        ),
        false => ("five-minute", format!("One-hour cache writes cost more than they saved: {evidence}.")),
    };
    let fix =
        fixes(agents.into_iter(), |by| Some(format!("Set \"{}\": \"{value}\" in settings.json.", setting_of(by)?)));
    let wording = Wording { title: format!("Use the {name} cache{of_whom}"), message, fix };
    let advice = Advice { usd: saving.usd, ..Cases::of_saving(&saving).advice("cache-lifetime", wording) };
    Some(about(Some(setting))(with_saving(advice, changes, &saving)))
}

/// Whether the pause before one of these began after another had ended.
fn has_pauses_apart<'a>(rebuilds: impl Iterator<Item = &'a CacheRebuild>) -> bool {
    let pauses = Vec::from_iter(rebuilds.filter_map(|it| Some((it.timestamp?.millis(), it.pause_ms? as i64))));
    pauses.iter().map(|(end, length)| end - length).max() > pauses.iter().map(|(end, _)| *end).min()
}

/// `lifetimes` is the advice on the cache's lifetime, which may prevent the same expiries.
pub fn expiry(scope: &Scope, lifetimes: &[Advice]) -> Option<Advice> {
    let is_expiry = |rebuild: &CacheRebuild| rebuild.cause == RebuildCause::Expiry;
    let cases = Cases::of_rebuilds(scope.agents, |_, rebuild| is_expiry(rebuild));
    let longer = lifetimes.iter().filter(|advice| advice.changes.iter().any(|change| change.ends_with("=1h")));
    let saved_usd: f64 = longer.map(|advice| advice.usd).sum();
    let is_chance = cases.len() == 1 && cases.usd() < ONCE_IS_ENOUGH * scope.min_usd;
    if is_chance || 2.0 * saved_usd > cases.usd() {
        return None;
    }
    let rebuilds = scope.agents.iter().flat_map(|by| &by.agent.rebuilds).filter(|rebuild| is_expiry(rebuild));
    let pauses = rebuilds.filter_map(|rebuild| rebuild.pause_ms);
    let length = match [pauses.clone().min()?, pauses.max()?].map(pause) {
        [_, only] if cases.len() == 1 => format!("a pause of {only}"),
        [shortest, longest] if shortest == longest => format!("pauses of {longest}"),
        [shortest, longest] => format!("pauses of {shortest} to {longest}"),
    };
    let message = format!("The prompt cache expired in {length} and was written again: {}.", cases.extent());
    let of_main: f64 = cases.0.iter().filter(|case| case.by.agent.kind == AgentKind::Main).map(|case| case.usd).sum();
    let (title, fix) = match 2.0 * of_main >= cases.usd() {
        true => (
            "Compact before a long break",
            "Compact while the cache is still warm, or start a new session after the break, so that less is written again.",
        ),
        false => (
            "End agents in place of leaving them to wait",
            "End an agent as soon as its work is done, and start a new one for a later task.",
        ),
    };
    let wording = Wording { title: title.to_owned(), message, fix: fix.to_owned() };
    let overlap = (saved_usd > 0.0).then(|| "The one-hour cache would prevent some of these.".to_owned());
    Some(Advice { overlap, ..scope.advise("cache-expiry", cases, Vec::new(), wording)? })
}
