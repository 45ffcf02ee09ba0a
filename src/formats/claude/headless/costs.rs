//! Squares the requests with what the results say that they cost.
//!
//! A result knows things that its token counts do not show: fast mode, how long a cache entry lasts, an organisation's
//! own rates, and models that the table lacks. Where the table's price differs, the result's figure is shared among
//! the requests as their logged cost.

use super::result::{Basis, ModelTotal};
use super::totals::{Totals, is_same_model};
use crate::analysis::Prices;
use crate::recording::{RecordedAgent, Request, Tier};

/// Figures that differ by less than this part of the larger agree.
const TOLERANCE: f64 = 0.001;

/// `is_whole` if the results cover every request. Tells whether one of their figures replaced the table's.
pub fn settle(agents: &mut [RecordedAgent], totals: &Totals, is_whole: bool) -> bool {
    let prices = Prices::default();
    let main_model = agents[0].requests.last().map(|request| request.model.clone()).unwrap_or_default();
    let mut groups: Vec<(Option<&ModelTotal>, Vec<&mut Request>)> =
        totals.models.iter().map(Some).chain([None]).map(|total| (total, Vec::new())).collect();
    for request in agents.iter_mut().flat_map(|agent| &mut agent.requests) {
        let models = || totals.models.iter().map(|total| total.model.as_str());
        let exact = models().position(|model| model == request.model);
        let similar = || models().position(|model| is_same_model(model, &request.model));
        let only = Some(0).filter(|_| totals.models.len() == 1);
        groups[exact.or_else(similar).or(only).unwrap_or(totals.models.len())].1.push(request);
    }

    let (mut is_replaced, mut not_guessed) = (false, Vec::new());
    for (total, mut requests) in groups {
        let basis = total.map_or(Basis::List, |total| total.basis);
        let stated = total.and_then(|total| total.usd).filter(|_| basis != Basis::Guess);
        let is_dearer = stated.map(|usd| is_over(usd, usd_of(&requests, &prices)));
        // Fast mode can be on and yet cool down, so the setting alone counts only if the cost does not deny it.
        let is_fast = totals.was_served_fast() || totals.was_fast_mode_on() && is_dearer != Some(false);
        let is_mains = requests.iter().any(|request| request.model == main_model);
        let is_assumed = is_fast && is_mains && requests.iter().all(|request| request.tier == Tier::Standard);
        if is_assumed {
            requests.iter_mut().for_each(|request| request.tier = Tier::Fast);
        }
        if let Some(usd) = stated {
            if total.is_some_and(|total| !total.splits_cache_writes) {
                find_hour_writes(&mut requests, usd, &prices);
            }
            let may_be_less = is_whole && (basis == Basis::Managed || is_assumed && is_dearer == Some(true));
            is_replaced |= share(&mut requests, usd, may_be_less, &prices);
        }
        if basis != Basis::Guess {
            not_guessed.extend(requests);
        }
    }
    // Not every version states a cost for each model.
    if let Some(usd) = totals.priced_usd() {
        is_replaced |= share(&mut not_guessed, usd, false, &prices);
        if not_guessed.is_empty() && is_over(usd, 0.0) && agents.iter().all(|agent| agent.requests.is_empty()) {
            let timestamp = agents[0].ended_at;
            agents[0].requests.push(Request { logged_usd: Some(usd), is_total: true, timestamp, ..Request::default() });
        }
    }
    is_replaced
}

/// Even with every token counted, the cost is then a lower bound.
pub fn lacks_a_rate(agent: &RecordedAgent) -> bool {
    let prices = Prices::default();
    agent.requests.iter().any(|request| prices.lacks_a_rate(request))
}

fn is_over(usd: f64, other: f64) -> bool {
    usd - other > TOLERANCE * usd
}

fn usd_of(requests: &[&mut Request], prices: &Prices) -> f64 {
    requests.iter().map(|request| prices.cost(request).usd).sum()
}

/// A total that does not say how long its cache writes last was priced at five minutes. The rest of the stated cost
/// shows how many of them last an hour, if that can account for it.
fn find_hour_writes(requests: &mut [&mut Request], stated_usd: f64, prices: &Prices) {
    let short = |request: &Request| request.usage.cache_creation_input_tokens - request.hour_cache_tokens;
    let premium = |request: &Request| {
        let rates = prices.rates(request).filter(|_| request.is_total).unwrap_or_default();
        short(request) as f64 * (rates.cache_write_1h - rates.cache_write_5m) / 1e6
    };
    let (usd, most) = (usd_of(requests, prices), requests.iter().map(|request| premium(request)).sum::<f64>());
    if is_over(stated_usd, usd) && !is_over(stated_usd, usd + most) && most > 0.0 {
        let part = ((stated_usd - usd) / most).min(1.0);
        for request in requests.iter_mut().filter(|request| request.is_total) {
            request.hour_cache_tokens += (short(request) as f64 * part).round() as u64;
        }
    }
}

/// Makes the requests add up to the stated cost. What the table cannot price takes the whole difference.
fn share(requests: &mut [&mut Request], stated_usd: f64, may_be_less: bool, prices: &Prices) -> bool {
    let costs: Vec<_> = requests.iter().map(|request| prices.cost(request)).collect();
    let usd: f64 = costs.iter().map(|cost| cost.usd).sum();
    if !(is_over(stated_usd, usd) || may_be_less && is_over(usd, stated_usd)) {
        return false;
    }
    let has_unpriced = stated_usd > usd && costs.iter().any(|cost| !cost.unpriced_models.is_empty());
    let weights: Vec<_> = (requests.iter().zip(&costs))
        .map(|(request, cost)| match has_unpriced {
            true if cost.unpriced_models.is_empty() => 0.0,
            true => usual_weight(request),
            false => cost.usd,
        })
        .collect();
    let all: f64 = weights.iter().sum();
    for ((request, cost), weight) in requests.iter_mut().zip(costs).zip(weights).filter(|(_, weight)| *weight > 0.0) {
        request.logged_usd = Some((cost.usd + (stated_usd - usd) * weight / all).max(0.0));
    }
    all > 0.0
}

/// Its tokens in the proportions that most models' rates have.
fn usual_weight(Request { usage, .. }: &Request) -> f64 {
    usage.input_tokens as f64
        + 5.0 * usage.output_tokens as f64
        + 0.1 * usage.cache_read_input_tokens as f64
        + 1.25 * usage.cache_creation_input_tokens as f64
}
