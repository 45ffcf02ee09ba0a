//! How full each agent's context got, and against which window.

use super::prices::{Prices, model_name, shown_name};
use crate::analysis::AgentDraft;
use crate::model::{Compaction, Context, Fill, ModelWindow, Sample, Settings, Tier, WindowSource};
use crate::recording::{Request, RowKey, WindowEvidence, stand_in};
use rustc_hash::FxHashMap;

/// The size that triggers a compaction is an estimate that takes in the turn not yet sent, so it can pass the window.
pub const COMPACTION_OVERSHOOT: f64 = 1.25;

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
    let is_same =
        |other: &str| other == model || model_name(other) == model_name(model) || stand_in(&model_name(other)) == model;
    let by_model = settings.windows.iter().flatten().find(|(id, _)| is_same(id)).map(|(_, tokens)| *tokens);
    if let Some(tokens) = by_model.or(settings.window_tokens) {
        return Some((tokens, WindowSource::Setting));
    }
    let stated = evidence.iter().rev().filter(|it| it.tokens >= peak && (it.model.is_empty() || is_same(&it.model)));
    if let Some(it) = stated.min_by_key(|it| it.source) {
        return Some((it.tokens, it.source));
    }
    let usual = prices.window(model)?;
    let larger = prices.smallest_window(model, peak).filter(|_| peak > usual);
    Some(larger.map_or((usual, WindowSource::ModelTable), |tokens| (tokens, WindowSource::LargerRequest)))
}

/// How an agent used one model.
#[derive(Default)]
struct ModelUse {
    last_request: usize,
    peak_row: Option<RowKey>,
    window: ModelWindow,
}

/// The window of each model that the agent used, as far as its own records tell. The latest used comes last.
fn own_windows(draft: &AgentDraft, settings: &Settings, prices: &Prices) -> Vec<ModelWindow> {
    let mut by_model = FxHashMap::<&str, ModelUse>::default();
    let mut compactions = draft.compactions.iter().peekable();
    let sized =
        draft.requests.iter().enumerate().filter_map(|(at, it)| Some((at, it.model.as_str(), it.context_tokens?)));
    let mut sized = sized.peekable();
    while let Some((at, model, tokens)) = sized.next() {
        let ModelUse { last_request, peak_row, window } = by_model.entry(model).or_default();
        *last_request = at;
        if tokens > window.peak_tokens {
            (window.peak_tokens, *peak_row) = (tokens, draft.requests[at].row);
        }
        let next = sized.peek().map_or(usize::MAX, |(at, ..)| *at);
        while let Some((_, compaction)) = compactions.next_if(|(after, _)| *after <= next) {
            let size = compaction.tokens_before.filter(|_| compaction.is_automatic);
            window.compacts_at_tokens = window.compacts_at_tokens.max(size);
        }
    }
    let mut windows: Vec<_> = by_model.into_iter().collect();
    windows.sort_by_key(|(_, used)| used.last_request);
    let with_size = |(model, ModelUse { peak_row, window, .. }): (&str, ModelUse)| {
        let known = window_of(model, window.peak_tokens, &draft.windows, settings, prices);
        let compacted_at = window.compacts_at_tokens.filter(|_| known.is_some_and(|(_, source)| source.is_assumed()));
        let holding = |size| prices.smallest_window(model, window.peak_tokens.max(size));
        let corrected = compacted_at.and_then(|size| holding((size as f64 / COMPACTION_OVERSHOOT) as u64));
        let (window_tokens, window_source) = corrected.map(|it| (it, WindowSource::Compaction)).or(known).unzip();
        let (model, peak_row_id) = (shown_name(model).to_owned(), peak_row.map(RowKey::id));
        ModelWindow { model, peak_row_id, window_tokens, window_source, ..window }
    };
    windows.into_iter().map(with_size).collect()
}

pub fn add_contexts(drafts: &mut [AgentDraft], settings: &Settings, prices: &Prices) {
    let own: Vec<_> = drafts.iter().map(|draft| own_windows(draft, settings, prices)).collect();
    // The plan and the settings that decide a model's window hold for the whole session.
    let mut corrections = FxHashMap::default();
    for window in own.iter().flatten() {
        if matches!(window.window_source, Some(WindowSource::Compaction | WindowSource::LargerRequest)) {
            corrections.entry(window.model.clone()).or_insert(window.clone());
        }
    }
    for (draft, mut windows) in drafts.iter_mut().zip(own).filter(|(_, windows)| !windows.is_empty()) {
        for window in windows.iter_mut().filter(|window| window.window_source == Some(WindowSource::ModelTable)) {
            if let Some(other) =
                corrections.get(&window.model).filter(|it| it.window_tokens >= Some(window.peak_tokens))
            {
                let (peak_tokens, peak_row_id) = (window.peak_tokens, window.peak_row_id.take());
                *window = ModelWindow { peak_tokens, peak_row_id, ..other.clone() };
            }
        }
        let last = last_context(&draft.requests, &draft.compactions).flatten();
        let sample = |request: &Request| Some(Sample { timestamp: request.timestamp, tokens: request.context_tokens? });
        let peak = draft.requests.iter().max_by_key(|request| request.context_tokens);
        let mut context = Context {
            last_tokens: last.unwrap_or(0),
            is_last_unknown: last.is_none(),
            windows,
            is_estimate: peak.is_some_and(|peak| peak.usage.requests == 0),
            series: draft.requests.iter().filter_map(sample).collect(),
            compactions: draft.compactions.iter().map(|(_, compaction)| compaction.clone()).collect(),
            ..Context::default()
        };
        add_fills(&mut context, settings);
        draft.agent.context = Some(context);
    }
}

/// Works out all that follows from `context.windows`.
pub fn add_fills(context: &mut Context, settings: &Settings) {
    for window in &mut context.windows {
        window.peak_fill = window.window_tokens.map(|tokens| fill(window.peak_tokens, tokens, settings));
    }
    let last_window = context.windows.last().and_then(|window| window.window_tokens);
    context.last_fill =
        last_window.filter(|_| !context.is_last_unknown).map(|tokens| fill(context.last_tokens, tokens, settings));
    if let Some(peak) = context.windows.iter().max_by_key(|window| window.peak_tokens) {
        (context.peak_tokens, context.peak_fill) = (peak.peak_tokens, peak.peak_fill);
        (context.window_tokens, context.window_source) = (peak.window_tokens, peak.window_source);
        context.is_window_assumed = peak.window_source.is_some_and(WindowSource::is_assumed);
        context.compacts_at_tokens = peak.compacts_at_tokens;
    }
}
