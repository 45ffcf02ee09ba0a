//! How full each agent's context got, and against which window.

use super::prices::{Prices, model_name};
use crate::format::draft::{AgentDraft, Request, WindowEvidence};
use crate::model::{Compaction, Context, Fill, Sample, Settings, Tier, WindowSource};
use rustc_hash::FxHashMap;

/// The size that triggers a compaction is an estimate that takes in the turn not yet sent, so it can pass the window.
const COMPACTION_OVERSHOOT: f64 = 1.25;

pub fn fill(tokens: u64, window: u64, settings: &Settings) -> Fill {
    let percent = tokens as f64 * 100.0 / window as f64;
    let tiers = [Tier::Nominal, Tier::Low, Tier::Warning, Tier::Critical, Tier::Emergency];
    let tier = tiers[settings.tier_starts().iter().filter(|&&start| percent >= start).count()];
    Fill { percent: (percent * 100.0).round() / 100.0, tier }
}

/// `None` if nothing tells, and `Some(None)` after a compaction that logged no size.
pub fn last_context(requests: &[Request], compactions: &[(usize, Compaction)]) -> Option<Option<u64>> {
    let last = requests.iter().rposition(|request| request.context_tokens.is_some());
    match compactions.last() {
        Some((after, compaction)) if last.is_none_or(|last| last < *after) => Some(compaction.tokens_after),
        _ => last.map(|last| requests[last].context_tokens),
    }
}

/// The user's setting, else the best evidence that the largest request does not disprove, else the table.
pub fn window_of(
    model: &str,
    peak: u64,
    evidence: &[WindowEvidence],
    settings: &Settings,
    prices: &Prices,
) -> Option<(u64, WindowSource)> {
    let is_same = |other: &str| other == model || model_name(other) == model_name(model);
    let by_model = settings.windows.iter().flatten().find(|(id, _)| is_same(id)).map(|(_, tokens)| *tokens);
    if let Some(tokens) = by_model.or(settings.window_tokens) {
        return Some((tokens, WindowSource::Setting));
    }
    let stated = evidence.iter().rev().filter(|it| it.tokens >= peak && (it.model.is_empty() || is_same(it.model)));
    if let Some(it) = stated.min_by_key(|it| it.source) {
        return Some((it.tokens, it.source));
    }
    let usual = prices.window(model)?;
    let larger = prices.smallest_window(model, peak).filter(|_| peak > usual);
    Some(larger.map_or((usual, WindowSource::ModelTable), |tokens| (tokens, WindowSource::LargerRequest)))
}

fn peak<'r, 'a>(draft: &'r AgentDraft<'a>) -> Option<&'r Request<'a>> {
    draft
        .requests
        .iter()
        .filter(|request| request.context_tokens.is_some())
        .max_by_key(|request| request.context_tokens)
}

/// The window of the model that made the agent's largest request, as far as the agent's own records tell.
fn own_window(draft: &AgentDraft, settings: &Settings, prices: &Prices) -> Option<(u64, WindowSource)> {
    let peak = peak(draft)?;
    let peak_tokens = peak.context_tokens?;
    let (tokens, source) = window_of(peak.model, peak_tokens, &draft.windows, settings, prices)?;
    let by_same_model = |after: usize| draft.requests[..after].last().is_none_or(|request| request.model == peak.model);
    let automatic = draft.compactions.iter().filter(|(after, it)| it.is_automatic && by_same_model(*after));
    let compacted_at = automatic.filter_map(|(_, it)| it.tokens_before).max().filter(|_| source.is_assumed());
    let corrected = compacted_at.and_then(|size| {
        prices.smallest_window(peak.model, peak_tokens.max((size as f64 / COMPACTION_OVERSHOOT) as u64))
    });
    Some(corrected.map_or((tokens, source), |tokens| (tokens, WindowSource::Compaction)))
}

pub fn add_contexts(drafts: &mut [AgentDraft], settings: &Settings, prices: &Prices) {
    let own: Vec<_> = drafts.iter().map(|draft| own_window(draft, settings, prices)).collect();
    // The plan and the settings that decide a model's window hold for the whole session.
    let mut corrections = FxHashMap::default();
    for (draft, window) in drafts.iter().zip(&own) {
        if let (Some(peak), Some(window @ (_, WindowSource::Compaction | WindowSource::LargerRequest))) =
            (peak(draft), *window)
        {
            corrections.entry(peak.model).or_insert(window);
        }
    }
    for (draft, window) in drafts.iter_mut().zip(own) {
        let Some(peak) = peak(draft) else { continue };
        let peak_tokens = peak.context_tokens.unwrap_or(0);
        let is_from_table = window.is_some_and(|(_, source)| source == WindowSource::ModelTable);
        let window = corrections
            .get(peak.model)
            .copied()
            .filter(|(tokens, _)| is_from_table && *tokens >= peak_tokens)
            .or(window);
        let last = last_context(&draft.requests, &draft.compactions).flatten();
        let fill_of = |tokens: Option<u64>| Some(fill(tokens?, window?.0, settings));
        let sample = |request: &Request| Some(Sample { timestamp: request.timestamp, tokens: request.context_tokens? });
        draft.agent.context = Some(Context {
            last_tokens: last.unwrap_or(0),
            is_last_unknown: last.is_none(),
            peak_tokens,
            window_tokens: window.map(|(tokens, _)| tokens),
            window_source: window.map(|(_, source)| source),
            is_window_assumed: window.is_some_and(|(_, source)| source.is_assumed()),
            is_estimate: peak.usage.requests == 0,
            last_fill: fill_of(last),
            peak_fill: fill_of(Some(peak_tokens)),
            series: draft.requests.iter().filter_map(sample).collect(),
            compactions: draft.compactions.iter().map(|(_, compaction)| compaction.clone()).collect(),
        });
    }
}
