//! The requests behind a stored cost.
//!
//! Version 1 stored each request's tokens and dollars, or before that only each model's. It did not store what else
//! sets a price: the cache's lifetime, fast mode, the region and web searches. Those are found again by trying which
//! of them give the stored dollars at list prices, or else at the price that the user must have typed. Where none do,
//! the request is taken for an ordinary one, unless its dollars came from the log.

use crate::analysis::Prices;
use crate::model::{Agent, Price, Settings, Timestamp, TokenClasses, Usage};
use crate::recording::Request;
use crate::recording::Tier::{Fast, Standard};
use std::cell::LazyCell;

/// The most web searches that one request is tried with.
const MAX_SEARCHES: u64 = 30;

/// How many requests a typed price is looked for in.
const SAMPLE_REQUESTS: usize = 12;

/// An hour in the cache costs this many times what five minutes do.
const HOUR_FACTOR: f64 = 2.0 / 1.25;

/// `logs_costs` is true where the program states dollars itself.
pub fn requests_of(agent: &Agent, logs_costs: bool, list: &Prices) -> Vec<Request> {
    let classes = agent.profile.as_ref().map(|profile| profile.token_classes);
    let mut searches_usd = classes.filter(|_| !logs_costs).map_or(0.0, |classes| classes.other);
    let (mut requests, mut unexplained) = (Vec::new(), Vec::new());
    let stored = stored_requests(agent);
    let typed = LazyCell::new(|| if logs_costs { None } else { typed_prices(&stored, classes, list) });
    for (request, usd) in stored.iter().cloned() {
        let cheapest = list.cost(&request);
        let at = |prices: &Prices| explained(&request, usd, classes, prices);
        if let Some(found) = at(list).or_else(|| at(typed.as_ref()?)) {
            searches_usd -= found.web_searches as f64 * search_usd(&found, list);
            requests.push(found);
            continue;
        }
        // A total may mix fast and long requests with others, so only one below the list price is surely the user's.
        let may_be_listed = !has_entries(agent) && cheapest.unpriced_models.is_empty() && usd > cheapest.usd;
        if usd > 0.0 && (logs_costs || may_be_listed || request.model.is_empty()) {
            requests.push(Request { logged_usd: Some(usd), ..request });
        } else {
            let hour_cache_tokens = (request.usage.cache_creation_input_tokens as f64 * hour_share(classes)) as u64;
            unexplained.push(requests.len());
            requests.push(Request { hour_cache_tokens, ..request });
        }
    }
    // The user's prices leave that of a search as it is.
    if let Some(&at) = unexplained.iter().find(|&&at| search_usd(&requests[at], list) > 0.0) {
        requests[at].web_searches = (searches_usd / search_usd(&requests[at], list)).round() as u64;
    }
    requests
}

/// The user's own price for one of the agent's models. Two ordinary requests give its rates for input and output, and
/// it is believed if it gives the cost of others too.
fn typed_prices(stored: &[(Request, f64)], classes: Option<TokenClasses>, list: &Prices) -> Option<Prices> {
    let is_unexplained =
        |(request, usd): &&(Request, f64)| *usd > 0.0 && explained(request, *usd, classes, list).is_none();
    let sample: Vec<_> = stored.iter().filter(is_unexplained).take(SAMPLE_REQUESTS).collect();
    let write_factor = 1.25 + 0.75 * hour_share(classes);
    // What the rate for input and that for output are multiplied by, and the millionths of a dollar that they make.
    let equation = |(request, usd): &(Request, f64)| {
        let usage = &request.usage;
        let cached =
            0.1 * usage.cache_read_input_tokens as f64 + write_factor * usage.cache_creation_input_tokens as f64;
        (usage.input_tokens as f64 + cached, usage.output_tokens as f64, usd * 1e6)
    };
    let solve = |pair: &[&(Request, f64)]| {
        let ((input_1, output_1, cost_1), (input_2, output_2, cost_2)) = (equation(pair[0]), equation(pair[1]));
        let rate = |numerator: f64| (numerator / (input_1 * output_2 - input_2 * output_1) * 1e6).round() / 1e6;
        let input = rate(cost_1 * output_2 - cost_2 * output_1);
        let output = rate(input_1 * cost_2 - input_2 * cost_1);
        let prices = [(pair[0].0.model.clone(), Price { input, output, ..Price::default() })];
        let settings = Settings { prices: Some(prices.into()), ..Settings::default() };
        settings.check().ok()?;
        let prices = Prices::new(&settings);
        let fits = sample.iter().filter(|(request, usd)| explained(request, *usd, classes, &prices).is_some()).count();
        (fits > pair.len()).then_some((fits, prices))
    };
    sample.windows(2).filter_map(solve).max_by_key(|(fits, _)| *fits).map(|(_, prices)| prices)
}

pub fn has_entries(agent: &Agent) -> bool {
    agent.requests.entries().next().is_some()
}

/// As far as they were stored, each with its dollars.
pub fn stored_requests(agent: &Agent) -> Vec<(Request, f64)> {
    let request = |model: &str, usage: Usage| {
        let mut capped = Usage::default();
        capped.add(&usage);
        Request {
            model: if model == "unknown" { String::new() } else { model.to_owned() },
            usage: capped,
            ..Request::default()
        }
    };
    if !has_entries(agent) {
        let total = |it: Request| Request { timestamp: agent.started_at, is_total: true, ..it };
        return agent.models.iter().map(|part| (total(request(&part.model, part.usage)), part.cost.usd)).collect();
    }
    // An entry may be a part of a request or a sum of several, so each model's count is dealt out among its entries.
    let mut left: Vec<_> = agent.models.iter().map(|part| (part.usage.requests, 0)).collect();
    let entries = || agent.requests.entries().filter(|entry| entry.model < agent.models.len());
    for entry in entries() {
        left[entry.model].1 += 1;
    }
    let mut requests = Vec::new();
    for entry in entries() {
        let (count_left, entries_left) = &mut left[entry.model];
        *entries_left -= 1;
        let count = if *entries_left == 0 { *count_left } else { 1.min(*count_left) };
        *count_left -= count;
        let ended_at = entry.started_at_ms.map(|start| start.saturating_add_unsigned(entry.duration_ms));
        let timestamp = ended_at.and_then(Timestamp::from_millis).or(agent.started_at);
        let usage = Usage { requests: count, ..entry.usage };
        requests.push((Request { timestamp, ..request(&agent.models[entry.model].model, usage) }, entry.usd));
    }
    requests
}

/// The plainest form of the request that costs `usd`.
fn explained(request: &Request, usd: f64, classes: Option<TokenClasses>, list: &Prices) -> Option<Request> {
    list.rates(request)?;
    let max_searches = if classes.is_none_or(|classes| classes.other > 0.0) { MAX_SEARCHES } else { 0 };
    for web_searches in 0..=max_searches {
        for (tier, is_regional) in [(Standard, false), (Fast, false), (Standard, true), (Fast, true)] {
            for is_total in [request.is_total, !request.is_total] {
                let tried = Request { web_searches, tier, is_regional, is_total, ..request.clone() };
                if let Some(hour_cache_tokens) = hour_tokens_for(&tried, usd, classes, list) {
                    return Some(Request { hour_cache_tokens, ..tried });
                }
            }
        }
    }
    None
}

/// How much of its cache write must have lasted an hour for the request to cost `usd`.
fn hour_tokens_for(request: &Request, usd: f64, classes: Option<TokenClasses>, list: &Prices) -> Option<u64> {
    let rates = list.rates(request)?;
    let extra_usd = usd - list.cost(request).usd;
    if is_same_usd(usd, usd - extra_usd) {
        return Some(0);
    }
    let usd_per_token = (rates.cache_write_1h - rates.cache_write_5m) / 1e6;
    let tokens = (extra_usd / usd_per_token).round();
    let written = request.usage.cache_creation_input_tokens as f64;
    let agrees =
        |classes: TokenClasses| classes.cache_write_1h > 0.0 && (tokens == written || classes.cache_write_5m > 0.0);
    let is_possible = (1.0..=written).contains(&tokens) && classes.is_none_or(agrees);
    (is_possible && is_same_usd(usd, usd - extra_usd + tokens * usd_per_token)).then_some(tokens as u64)
}

fn hour_share(classes: Option<TokenClasses>) -> f64 {
    let Some(classes) = classes.filter(|classes| classes.cache_write_1h > 0.0) else { return 0.0 };
    (classes.cache_write_1h / (classes.cache_write_1h + classes.cache_write_5m * HOUR_FACTOR)).clamp(0.0, 1.0)
}

fn search_usd(request: &Request, list: &Prices) -> f64 {
    let search =
        Request { model: request.model.clone(), timestamp: request.timestamp, web_searches: 1, ..Request::default() };
    list.cost(&search).usd
}

/// But for the order in which their parts were added.
pub fn is_same_usd(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-11 * a.abs().max(b.abs())
}
