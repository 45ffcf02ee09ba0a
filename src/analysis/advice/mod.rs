//! What to change, ranked by what a replay says it saves.
//!
//! Each module finds one kind of cause, and proposes the changes that would end it. A proposal becomes advice only if
//! replaying those changes pays.

mod cache;
mod cases;
mod files;
mod results;
mod start;
mod text;
mod tools;
mod trade_offs;

use super::Prices;
use super::replay::{Change, Replayer, Saving};
use super::selection::{Chosen, Selection};
use crate::model::{Advice, LogFormat, Plan};
use cases::Cases;
use std::collections::BTreeMap;

/// Advice that saves less of the cost than this is not worth a line.
const MIN_SHARE: f64 = 0.01;

/// Nor is advice that saves less than a cent.
const MIN_USD: f64 = 0.01;

/// The agents that advice is sought for.
struct Scope<'r, 'a> {
    agents: &'r [Chosen<'a>],
    replayer: &'r Replayer<'a>,
    min_usd: f64,
}

/// The words of one piece of advice.
struct Wording {
    /// The action.
    title: String,
    /// The evidence.
    message: String,
    /// The setting or the edit.
    fix: String,
}

pub fn advice<'a>(selection: &'a Selection<'a>, prices: &'a Prices) -> (Vec<Advice>, Plan) {
    let replayer = Replayer::new(selection, prices);
    let min_usd = (selection.cost.usd * MIN_SHARE).max(MIN_USD);
    let scope = Scope { agents: &selection.agents, replayer: &replayer, min_usd };

    let mut advice = cache::lifetimes(&scope);
    advice.extend(cache::expiry(&scope, &advice));
    advice.extend(tools::loading(&scope));
    advice.extend(tools::changed_list(&scope));
    advice.extend(files::large_files(&scope));
    advice.extend(files::retyped_files(&scope));
    advice.extend(results::large_results(&scope));
    advice.extend(text::skill_reloads(&scope));
    advice.extend(text::hook_text(&scope));
    advice.extend(start::large_start(&scope));
    advice.extend(trade_offs::subagent_model(&scope, prices));
    advice.extend(trade_offs::earlier_compaction(&scope));
    sort(&mut advice);
    let plan = plan(&mut advice, &replayer);
    (advice, plan)
}

/// By saving. Those that have none follow, by what their cause cost.
fn sort(advice: &mut [Advice]) {
    let rank = |it: &Advice| it.saving_usd.unwrap_or(f64::NEG_INFINITY);
    advice.sort_by(|a, b| rank(b).total_cmp(&rank(a)).then(b.usd.total_cmp(&a.usd)));
}

fn plan(advice: &mut [Advice], replayer: &Replayer) -> Plan {
    let mut pieces: Vec<_> = advice.iter_mut().filter(|it| !it.is_trade_off && !it.changes.is_empty()).collect();
    let changes: Vec<_> = pieces.iter().flat_map(|piece| piece.changes.clone()).collect();
    if pieces.len() > 1 {
        let overlap = "It saves on some of the same requests as the other advice, so the savings do not add up.";
        pieces.iter_mut().for_each(|piece| piece.overlap = Some(overlap.to_owned()));
    }
    let saving = replayer.saving(&parsed(&changes));
    Plan { changes, saving_usd: saving.usd, saving_range_usd: saving.range_usd }
}

/// Advice is replayed from the very text that it shows, so asking for that text gives the same saving.
fn parsed(changes: &[String]) -> Vec<Change> {
    changes.iter().filter_map(|text| Change::parse(text).ok()).collect()
}

impl<'a> Scope<'_, 'a> {
    /// What the changes save, if that is enough and they cannot lose.
    fn saving_if_it_pays(&self, changes: &[String]) -> Option<Saving<'a>> {
        let saving = self.replayer.saving(&parsed(changes));
        (saving.usd >= self.min_usd && saving.range_usd[0] >= 0.0).then_some(saving)
    }

    /// Advice on a cause that these changes would end, if they pay. Where it happened only in sessions that cannot be
    /// replayed, it is given with what it cost.
    fn advise(&self, kind: &str, cases: Cases, changes: Vec<String>, wording: Wording) -> Option<Advice> {
        if changes.is_empty() || cases.0.iter().all(|case| !case.by.agent.can_be_replayed()) {
            return (cases.usd() >= self.min_usd).then(|| cases.advice(kind, wording));
        }
        let saving = self.saving_if_it_pays(&changes)?;
        Some(with_saving(cases.advice(kind, wording), changes, &saving))
    }

    fn by_program(&self) -> impl Iterator<Item = Vec<Chosen<'a>>> {
        by_program(self.agents.iter().copied())
    }
}

fn with_saving(advice: Advice, changes: Vec<String>, saving: &Saving) -> Advice {
    Advice { changes, saving_usd: Some(saving.usd), saving_range_usd: Some(saving.range_usd), ..advice }
}

fn about(subject: Option<&str>) -> impl Fn(Advice) -> Advice {
    move |advice| Advice { subject: subject.map(str::to_owned), ..advice }
}

/// None of the lists is empty.
fn by_program<'a>(agents: impl Iterator<Item = Chosen<'a>>) -> impl Iterator<Item = Vec<Chosen<'a>>> {
    let mut by_format = BTreeMap::<LogFormat, Vec<Chosen>>::new();
    agents.for_each(|by| by_format.entry(by.session.format).or_default().push(by));
    by_format.into_values()
}

/// The fix for each program that has one, with the update that it needs if the logs are all from before its setting.
fn fixes<'a>(agents: impl Iterator<Item = Chosen<'a>>, fix: impl Fn(Chosen<'a>) -> Option<String>) -> String {
    let numbers = |version: &str| Vec::from_iter(version.split('.').map_while(|part| part.parse::<u64>().ok()));
    let of_program = |agents: Vec<Chosen<'a>>| {
        let (remedies, fix) = (agents[0].remedies, fix(agents[0])?);
        let newest = agents.iter().filter_map(|by| by.session.version.as_deref()).max_by_key(|it| numbers(it));
        let is_too_old =
            |needed: &str| newest.is_some_and(|it| !numbers(it).is_empty() && numbers(it) < numbers(needed));
        let mut lacking =
            remedies.first_versions.iter().filter(|(name, needed)| fix.contains(name) && is_too_old(needed));
        Some(match lacking.next().zip(newest) {
            Some(((_, needed), newest)) => format!(
                "{fix} These logs are from {newest}, so update {} to {needed} or later first.",
                remedies.program
            ),
            None => fix,
        })
    };
    let mut fixes: Vec<_> = by_program(agents).filter_map(of_program).collect();
    fixes.dedup();
    fixes.join(" ")
}
