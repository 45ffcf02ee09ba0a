//! What a result says of its cost, and of how its run went.

use crate::logs::*;
use crate::{outline, report, session};
use serde_json::{Value, json};
use sidetrace::model::{Cost, Status};

const TOKENS: [u64; 4] = [100_000, 10_000, 0, 0];

/// A run on one model, with fields added to that model's total and to the result.
fn cost(model: &str, tokens: [u64; 4], of_model: Value, of_result: Value) -> Cost {
    let mut stream = Stream::new().result(tokens, &[(model, tokens)]).with(of_result);
    let total = stream.events.last_mut().unwrap()["modelUsage"][model].as_object_mut().unwrap();
    total.extend(of_model.as_object().unwrap().clone());
    session(&stream).cost
}

#[track_caller]
fn assert_exact(cost: Cost, usd: f64) {
    assert!((cost.usd - usd).abs() < 1e-6 && !cost.is_lower_bound, "{cost:?} is not ${usd}");
}

#[test]
fn a_stated_cost_counts_if_it_is_higher_managed_or_the_only_one() {
    let stated = |model, usd: f64, basis| {
        cost(model, TOKENS, json!({"costUSD": usd, "costBasis": basis}), json!({"total_cost_usd": usd}))
    };
    assert_exact(stated(SONNET, 9.5, "list"), 9.5);
    assert_exact(stated(SONNET, 0.2, "list"), 0.45);
    assert_exact(stated(SONNET, 0.2, "managed"), 0.2);
    assert_exact(stated(SONNET, 9.5, "unknown"), 0.45);
    assert_exact(stated("house-model", 0.7, "list"), 0.7);
    assert_eq!(stated("house-model", 0.7, "unknown").unpriced_models, ["house-model"]);
    assert_exact(cost(SONNET, TOKENS, json!({}), json!({"total_cost_usd": 9.5})), 9.5);
}

#[test]
fn fast_mode_is_priced_unless_the_stated_cost_denies_it() {
    let on = || json!({"fast_mode_state": "on"});
    assert_exact(cost("claude-opus-5", TOKENS, json!({}), on()), 1.5);
    assert_exact(cost("claude-opus-5", TOKENS, json!({"costUSD": 1.1}), on()), 1.1);
    assert_exact(cost("claude-opus-5", TOKENS, json!({"costUSD": 0.75}), on()), 0.75);
    assert!(cost(HAIKU, TOKENS, json!({}), on()).is_lower_bound, "its fast price is not known");
}

#[test]
fn the_stated_cost_shows_cache_writes_that_last_an_hour() {
    assert_exact(cost(SONNET, [0, 0, 0, 100_000], json!({"costUSD": 0.6}), json!({})), 0.6);
}

#[test]
fn a_fork_does_not_count_what_its_totals_carry_over() {
    let own = json!({SONNET: {"inputTokens": 1000, "outputTokens": 10}});
    let stream = Stream::new().result([1000, 10, 0, 0], &[(SONNET, [8000, 80, 0, 0])]);
    let session = session(&stream.with(json!({"model_usage_since_last_result": own})));
    assert_eq!(outline(&session), ["main Completed 1000 10"]);
    assert_eq!(session.inherited_usage.input_tokens, 7000);
}

#[test]
fn totals_that_begin_again_after_clear_are_added() {
    let (first, second) = ([5000, 50, 0, 0], [1000, 10, 0, 0]);
    let stream = Stream::new().result(first, &[(SONNET, first), (HAIKU, first)]).result(second, &[(SONNET, second)]);
    assert_eq!(report(&stream.with(json!({"result_index": 1}))).usage.input_tokens, 11_000);
}

#[test]
fn a_run_that_never_called_the_model_failed_unless_its_command_answered() {
    let end = |stream: Stream, text: &str| {
        let main = session(&stream.result([0; 4], &[]).with(json!({"num_turns": 0, "result": text}))).agents.remove(0);
        (main.status, main.error.unwrap_or_default())
    };
    let denied = Stream::new().user(text("<local-command-stderr>It needs approval.</local-command-stderr>"));
    assert_eq!(end(denied, ""), (Status::Failed, "It needs approval.".to_owned()));
    assert_eq!(end(Stream::new(), "Unknown skill: weigh").0, Status::Failed);
    assert_eq!(end(Stream::new(), "").0, Status::Failed);
    assert_eq!(end(Stream::new(), "You have used 3% of your limit.").0, Status::Completed);
}
