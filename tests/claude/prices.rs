//! Each response is priced by its own model, date, size and speed.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::model::Cost;

fn response(model: &str, tokens: [u64; 4]) -> Log {
    Log::main().reply("m1", tokens).by(model)
}

fn cost(log: Log) -> Cost {
    report(&files![log]).cost
}

fn usd_with(log: Log, prices: Value) -> f64 {
    support::report_with(&files![log], json!({"prices": prices})).cost.usd
}

#[test]
fn each_model_has_its_own_four_rates() {
    for (model, rates) in [
        ("claude-opus-5", [5.0, 25.0, 0.5, 6.25]),
        ("claude-opus-5-5", [4.0, 20.0, 0.2, 5.0]),
        ("claude-opus-5-6", [4.0, 20.0, 0.2, 5.0]),
        ("claude-opus-4-1-20250805", [15.0, 75.0, 1.5, 18.75]),
        ("claude-opus-4-20250514", [15.0, 75.0, 1.5, 18.75]),
        ("claude-sonnet-4-20250514", [3.0, 15.0, 0.3, 3.75]),
        ("claude-sonnet-5", [2.0, 10.0, 0.2, 2.5]),
        ("claude-sonnet-5-6", [2.0, 10.0, 0.1, 2.5]),
        ("claude-fable-5-1", [10.0, 50.0, 0.25, 12.5]),
        ("claude-mythos-preview", [25.0, 125.0, 2.5, 31.25]),
        ("us.anthropic.claude-mythos-preview", [27.5, 137.5, 2.75, 34.375]),
        ("claude-3-5-haiku-20241022", [0.8, 4.0, 0.08, 1.0]),
        ("claude-opus-4-6[1m]", [5.0, 25.0, 0.5, 6.25]),
        ("global.anthropic.claude-opus-4-5-20251101-v1:0", [5.0, 25.0, 0.5, 6.25]),
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", [5.5, 27.5, 0.55, 6.875]),
        ("eu.anthropic.claude-opus-4-1-20250805-v1:0", [15.0, 75.0, 1.5, 18.75]),
        ("apac.anthropic.claude-3-5-sonnet-20241022-v2:0", [3.0, 15.0, 0.3, 3.75]),
        ("claude-haiku-4-5@20251001", [1.0, 5.0, 0.1, 1.25]),
        ("anthropic/claude-sonnet-4.5", [3.0, 15.0, 0.3, 3.75]),
        // A maker that lists no rate for a cache write charges it as input.
        ("gpt-5.1-codex-max", [1.25, 10.0, 0.125, 1.25]),
        ("gpt-5.1-codex-mini", [0.25, 2.0, 0.025, 0.25]),
        ("gpt-6.3-astra", [8.0, 40.0, 0.4, 10.0]),
        ("gpt-4o-2024-05-13", [5.0, 15.0, 5.0, 5.0]),
        ("gpt-4o-2024-11-20", [2.5, 10.0, 1.25, 2.5]),
        ("gemini-3.1-pro-preview", [2.0, 12.0, 0.2, 2.0]),
        ("x-ai/grok-code-fast-1", [0.2, 1.5, 0.02, 0.2]),
        ("kimi-k2", [0.57, 2.3, 0.57, 0.57]),
        ("moonshotai/Kimi-K2-Thinking", [0.6, 2.5, 0.15, 0.6]),
        ("glm-4.7", [0.6, 2.2, 0.11, 0.6]),
        ("MiniMax-M2.5", [0.3, 1.2, 0.03, 0.375]),
        ("devstral-2512", [0.4, 2.0, 0.04, 0.4]),
    ] {
        for (kind, rate) in rates.into_iter().enumerate() {
            let usd = cost(response(model, std::array::from_fn(|at| if at == kind { 10_000 } else { 0 }))).usd;
            assert!((usd * 100.0 - rate).abs() < 1e-9, "{model}: ${} for ${rate}", usd * 100.0);
        }
    }
}

#[test]
fn a_gateways_spelling_has_the_price_and_the_window_of_the_model() {
    let seen = |model| {
        let report = report(&files![response(model, [1000, 100, 10_000, 2000])]);
        assert_eq!(report.cost.unpriced_models, [""; 0], "{model}");
        (report.cost.usd, report.sessions[0].agents[0].context.as_ref().unwrap().window_tokens)
    };
    for (spelling, model) in [
        ("anthropic/claude-4.6-opus-20260205", "claude-opus-4-6"),
        ("claude-4-sonnet", "claude-sonnet-4-20250514"),
        ("claude-haiku-3.5", "claude-3-5-haiku-20241022"),
        ("Claude-Opus-5.0", "claude-opus-5"),
        ("claude-opus-5-thinking", "claude-opus-5"),
        ("claude-4.5-opus-high-thinking", "claude-opus-4-5"),
        ("claude-sonnet-4-5-20250929-thinking", "claude-sonnet-4-5"),
        ("claude-3-7-sonnet-thinking-20250219", "claude-3-7-sonnet-latest"),
        ("anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet-latest"),
        ("openai/gpt-5.1-2025-11-13", "gpt-5.1"),
        ("gpt-5.3-codex(xhigh)", "gpt-5.3-codex"),
        ("gpt-5-4-high", "gpt-5.4"),
        ("gpt-daybreak-blue-latest", "gpt-5.6-sol"),
        ("daybreak-red-latest", "gpt-5.6-cyber"),
        ("xai/grok-4.20-beta-0309-non-reasoning", "grok-4.20"),
        ("models/gemini-3.1-pro-preview-customtools", "gemini-3.1-pro-preview"),
        ("gemini-2.5-pro-preview-05-06", "gemini-2.5-pro"),
    ] {
        assert_eq!(seen(spelling), seen(model), "{spelling}");
    }
}

#[test]
fn a_cloud_id_has_the_window_that_claude_code_gives_it_there() {
    for (model, window) in [
        ("claude-opus-5", 1_000_000),
        ("us.anthropic.claude-opus-5", 200_000),
        ("claude-opus-4-8@default", 200_000),
        ("azure_ai/claude-opus-4-8", 200_000),
        ("us.anthropic.claude-opus-5[1m]", 1_000_000),
        ("us.anthropic.claude-opus-5-5", 1_000_000),
    ] {
        let report = report(&files![response(model, [1000, 0, 0, 0])]);
        assert_eq!(report.sessions[0].agents[0].context.as_ref().unwrap().window_tokens, Some(window), "{model}");
    }
}

#[test]
fn a_request_is_never_given_the_window_of_another_model() {
    let report = report(&files![response("glm-4.7", [250_000, 0, 0, 0])]);
    assert_eq!(report.sessions[0].agents[0].context.as_ref().unwrap().window_tokens, Some(200_000));
}

#[test]
fn an_unknown_model_is_unpriced_and_never_guessed_from_a_prefix() {
    for model in
        ["claude-opus-5-9", "claude-opus", "claude-haiku-4-5-turbo", "gpt-5.1-nano", "glm-4.7:free", "house-model"]
    {
        let report = report(&files![response(model, [1000, 10, 0, 0]).reply("m2", [2000, 0, 0, 0])]);
        assert_usd(report.cost.usd, 0.002);
        assert_eq!((report.cost.unpriced_models, report.cost.is_lower_bound), (vec![model.to_owned()], true));
        assert_eq!(report.usage.input_tokens, 3000);
    }
}

#[test]
fn cache_writes_are_priced_by_how_long_they_last() {
    for (flat, minutes, hour, tokens, usd) in [
        (30_000, 10_000, 20_000, 30_000, 0.0125 + 0.04),
        (30_000, 0, 10_000, 30_000, 0.025 + 0.02),
        (0, 10_000, 20_000, 30_000, 0.0125 + 0.04),
    ] {
        let split = json!({"ephemeral_5m_input_tokens": minutes, "ephemeral_1h_input_tokens": hour});
        let report = report(&files![response(HAIKU, [0, 0, 0, flat]).with_usage(json!({"cache_creation": split}))]);
        assert_eq!(report.usage.cache_creation_input_tokens, tokens);
        assert_usd(report.cost.usd, usd);
    }
}

#[test]
fn fast_mode_multiplies_only_its_own_request_by_its_models_factor() {
    let fast = |model| response(model, [1000, 1000, 10_000, 0]).with_usage(json!({"speed": "fast"}));
    assert_usd(cost(fast("claude-opus-4-6")).usd, 6.0 * 0.035);
    assert_usd(cost(fast("claude-opus-5").reply("m2", [1000, 0, 0, 0]).by("claude-opus-5")).usd, 2.0 * 0.035 + 0.005);
    assert!(cost(fast(HAIKU)).is_lower_bound, "its fast price is not known");
}

#[test]
fn a_tier_in_a_gateways_id_counts_only_for_a_model_that_has_it() {
    let usd = |model| cost(response(model, [10_000, 2000, 0, 0])).usd;
    assert_usd(usd("anthropic/claude-opus-5-fast"), 0.2);
    assert_usd(usd("anthropic/claude-opus-4.6-fast:nitro"), 0.6);
    assert_usd(usd("openai/gpt-6-astra:flex"), 0.1);
    assert_usd(usd("gpt-6-astra-ultrafast"), 1.2);
    assert_eq!(cost(response("grok-4.20-fast", [1; 4])).unpriced_models, ["grok-4.20-fast"]);

    let fast = || response("claude-opus-5-fast", [1000, 0, 0, 0]).with_usage(json!({"speed": "fast"}));
    assert_usd(cost(fast()).usd, 0.01);
    assert_usd(usd_with(fast(), json!({"claude-opus-5": {"input": 1, "output": 2}})), 0.002);
    assert_usd(usd_with(fast(), json!({"claude-opus-5-fast": {"input": 3, "output": 2}})), 0.003);
}

#[test]
fn a_long_context_premium_covers_the_whole_request_and_only_where_it_applies() {
    let usd = |model, read| cost(response(model, [100_000, 1000, read, 0])).usd;
    assert_usd(usd("claude-sonnet-4-5", 100_000), 0.3 + 0.015 + 0.03);
    assert_usd(usd("claude-sonnet-4-5", 100_001), 0.6 + 0.0225 + 0.060_000_6);
    assert_usd(usd("claude-sonnet-4-20250514", 100_001), 0.6 + 0.0225 + 0.060_000_6);
    assert_usd(usd("gpt-5.4", 172_000), 0.25 + 0.015 + 0.043);
    assert_usd(usd("gpt-5.4", 200_000), 0.5 + 0.0225 + 0.1);
    assert_usd(usd("gemini-3.1-pro-preview", 200_000), 0.4 + 0.018 + 0.08);
    assert_usd(usd("claude-opus-4-7", 200_000), 0.5 + 0.025 + 0.1);
    assert_usd(usd("claude-haiku-5-5", 0), 0.01 + 0.0005);
    assert_usd(usd("claude-haiku-5-5", 1000), 5.0 * (0.01 + 0.0005 + 0.000_01));
}

#[test]
fn a_price_that_changed_goes_by_the_date_of_the_response() {
    let usd = |time| cost(response("claude-opus-4-6", [300_000, 0, 0, 0]).with(json!({"timestamp": time}))).usd;
    assert_usd(usd("2026-03-12T23:59:59.999Z"), 3.0);
    assert_usd(usd("2026-03-13T00:00:00.000Z"), 1.5);
}

#[test]
fn peak_hours_go_by_the_time_of_day() {
    let usd = |time| cost(response("deepseek-v4-pro", [100_000, 0, 0, 0]).with(json!({"timestamp": time}))).usd;
    assert_usd(usd("2026-10-01T03:59:59Z"), 0.132);
    assert_usd(usd("2026-10-01T04:00:00Z"), 0.066);
    assert_usd(usd("2026-10-03T03:00:00Z"), 0.066);
    assert_usd(usd("2026-07-01T03:00:00Z"), 0.0435);
}

#[test]
fn web_searches_and_us_inference_cost_extra() {
    let opus = |extra| cost(response("claude-opus-4-7", [10_000, 0, 0, 0]).with_usage(extra)).usd;
    assert_usd(opus(json!({"server_tool_use": {"web_search_requests": 3}})), 0.05 + 0.03);
    assert_usd(opus(json!({"inference_geo": "us"})), 0.055);
    assert_usd(opus(json!({"inference_geo": "global"})), 0.05);
}

#[test]
fn the_users_prices_replace_the_table_and_fill_its_gaps() {
    let price = json!({"input": 2, "output": 7});
    let tokens = [1000, 1000, 10_000, 4000];
    assert_usd(usd_with(response(HAIKU, tokens), json!({"claude-haiku-4-5": price})), 0.002 + 0.007 + 0.002 + 0.01);
    assert_usd(usd_with(response("house-model", tokens), json!({"house-model": price})), 0.021);
    for spelling in ["claude-4.5-haiku-thinking", "us.anthropic.claude-haiku-4-5-20251001-v1:0"] {
        assert_usd(usd_with(response(spelling, tokens), json!({"claude-haiku-4-5": price})), 0.021);
    }
    assert_usd(usd_with(response(HAIKU, [1000, 0, 0, 0]), json!({"house-model": price})), 0.001);
}

#[test]
fn fast_mode_multiplies_the_users_price_too() {
    let fast = response("claude-opus-5", [1000, 1000, 0, 0]).with_usage(json!({"speed": "fast"}));
    assert_usd(usd_with(fast, json!({"claude-opus-5": {"input": 1, "output": 2}})), 2.0 * 0.003);
}

#[test]
fn new_settings_reprice_what_was_read_and_senseless_ones_are_refused() {
    let mut library = support::library(&files![response(HAIKU, [1000, 0, 0, 0])], 100);
    assert_usd(library.report().cost.usd, 0.001);
    let mut configure = |settings| library.configure(serde_json::from_value(settings).unwrap()).is_ok();
    assert!(configure(json!({"prices": {HAIKU: {"input": 3, "output": 0}}})));
    assert!(!configure(json!({"prices": {HAIKU: {"input": -1, "output": 0}}})));
    assert!(!configure(json!({"windowTokens": 0})));
    assert!(!configure(json!({"tiers": [70, 55, 80, 88]})));
    assert_usd(library.report().cost.usd, 0.003);
}
