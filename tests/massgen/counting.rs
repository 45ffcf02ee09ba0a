//! Tokens, cost and context.

use crate::logs::*;
use crate::{agent, session};
use serde_json::json;

#[test]
fn a_subagent_is_counted_once_and_not_in_its_parent() {
    let session = session(&finished_run());
    assert_eq!((session.usage.input_tokens, session.usage.output_tokens, session.usage.requests), (8700, 300, 0));
    assert!((session.cost.usd - 0.0087).abs() < 1e-12 && !session.cost.is_lower_bound, "{:?}", session.cost);
}

#[test]
fn the_total_counts_whether_the_rounds_fall_short_of_it_or_exceed_it() {
    for input in [400, 4000] {
        let rounds = json!([round(0, 5, "answer", input, 0), round(6, 9, "vote", input, 0)]);
        let session = session(&Attempt::new(0, &[("a", 5000)]).with("a", "round_history", rounds).files(ATTEMPT));
        assert_eq!((session.usage.input_tokens, session.usage.output_tokens), (5000, 100));
        assert!((session.cost.usd - 0.005).abs() < 1e-12, "{:?}", session.cost);
    }
}

#[test]
fn cached_tokens_are_part_of_the_input_except_on_the_claude_backend() {
    for (backend, fresh) in [("openai", 600), ("claude_code", 600), ("claude", 1000)] {
        let tokens = json!({"input_tokens": 1000, "cached_input_tokens": 400});
        let mut run = Attempt::new(0, &[("a", 0)]).with("a", "token_usage", tokens);
        run.metadata = run.metadata.replace("openai", backend);
        let usage = session(&run.files(ATTEMPT)).usage;
        assert_eq!((usage.input_tokens, usage.cache_read_input_tokens), (fresh, 400), "{backend}");
    }
}

#[test]
fn a_cost_of_zero_for_an_unknown_model_is_not_free() {
    let tokens = json!({"input_tokens": 1000, "estimated_cost": 0.0});
    let cost = session(&Attempt::new(0, &[("a", 0)]).with("a", "token_usage", tokens).files(ATTEMPT)).cost;
    assert_eq!((cost.is_lower_bound, cost.unpriced_models), (true, vec!["model-a".to_owned()]));
}

#[test]
fn a_finished_peer_without_tokens_is_not_free() {
    let run = Attempt::new(0, &[("a", 0)]).with("a", "token_usage", json!(null)).won_by(9, "a");
    assert!(session(&run.files(ATTEMPT)).cost.is_lower_bound);
}

#[test]
fn counters_that_run_on_into_the_next_attempt_are_not_added_twice() {
    let (early, late) = (round(0, 5, "answer", 1000, 0), round(100, 105, "answer", 1500, 0));
    let first = Attempt::new(0, &[("a", 1000)]).with("a", "round_history", json!([early])).won_by(9, "a");
    for (input, rounds) in [(2500, json!([early, late])), (1500, json!([late]))] {
        let mut second = Attempt::new(100, &[("a", input)]).with("a", "round_history", rounds).won_by(109, "a");
        second.metadata = "query: Plan a mill.\nmassgen_version: 0.1.97\n".to_owned();
        let session = session(&[first.files(ATTEMPT), second.files(&format!("{LOG}/turn_1/attempt_2"))].concat());
        let a = agent(&session, "a");
        assert_eq!((a.usage.input_tokens, a.runs.len(), a.models.len()), (2500, 2, 1));
    }
}

#[test]
fn context_is_an_estimate_of_the_mean_request_and_never_the_logged_percentage() {
    let rounds =
        json!([round(0, 5, "answer", 90_000, 2), round(6, 9, "vote", 20_000, 0), round(10, 12, "vote", 400_000, 0)]);
    let session = session(&Attempt::new(0, &[("a", 510_000)]).with("a", "round_history", rounds).files(ATTEMPT));
    let context = agent(&session, "a").context.as_ref().unwrap();
    assert_eq!((context.peak_tokens, context.last_tokens, context.window_tokens), (30_000, 20_000, Some(100_000)));
    assert!(context.is_estimate);
}

#[test]
fn thinking_is_added_to_the_output_on_gemini_backends_only() {
    for (backend, output) in [("gemini", 340), ("gemini_cli", 340), ("Gemini", 340), ("openai", 40), ("claude", 40)] {
        let tokens = json!({"input_tokens": 1000, "output_tokens": 40, "reasoning_tokens": 300});
        let mut first = round(0, 5, "answer", 600, 0);
        first["reasoning_tokens"] = json!(100);
        let mut run =
            Attempt::new(0, &[("a", 0)]).with("a", "token_usage", tokens).with("a", "round_history", json!([first]));
        run.metadata = run.metadata.replace("openai", backend);
        assert_eq!(session(&run.files(ATTEMPT)).usage.output_tokens, output, "{backend}");
    }
}
