//! Who is charged what.

use crate::logs::*;
use crate::support::{self, agent, diagnostics};
use crate::{only_session, outline, report, session};
use serde_json::json;

#[test]
fn main_and_the_session_are_exact_and_the_rest_of_a_subagent_is_unattributed() {
    let session = session(&with_one_agent());
    assert_eq!(outline(&session), ["main Completed 2100 90", "a1 Completed 500 43", "unattributed Completed 0 27"]);
    let bounds: Vec<_> = session.agents.iter().map(|agent| agent.cost.is_lower_bound).collect();
    assert_eq!(
        (bounds, session.cost.is_lower_bound, session.cost.missing_usd),
        (vec![false, true, false], false, None)
    );
    assert!((session.cost.usd - 0.0085).abs() < 1e-12, "{:?}", session.cost);
    assert_eq!((session.usage.requests, session.logged_cost_usd), (4, Some(0.0026)));
    let context = agent(&session, "a1").context.as_ref().unwrap();
    assert_eq!((context.peak_tokens, context.window_tokens), (300, Some(500_000)));
    for agent in &session.agents[..2] {
        let profiled: f64 = agent.profile.as_ref().unwrap().usd.values().sum();
        assert!((profiled - agent.cost.usd).abs() < 1e-12, "{}", agent.id);
    }
}

#[test]
fn a_forwarded_last_response_counts_once_with_its_final_output() {
    let stream =
        (Stream::new().dispatch("1", [1000, 2, 0, 0]).agent("1").response("last", text("Ground."), [300, 1, 0, 0]))
            .main()
            .returned("1", [300, 40, 0, 0])
            .result([1000, 20, 0, 0], &[(SONNET, [1000, 20, 0, 0]), (HAIKU, [300, 40, 0, 0])]);
    let session = session(&stream);
    assert_eq!(outline(&session), ["main Completed 1000 20", "a1 Completed 300 40"]);
    assert!(!session.agents[1].cost.is_lower_bound);
    assert_eq!(diagnostics(&report(&stream)), ["missing-main-output"]);
}

#[test]
fn partial_messages_give_each_response_its_output() {
    let partial = |stream: Stream, event| stream.event(json!({"type": "stream_event", "event": event}));
    let started = partial(Stream::new(), json!({"type": "message_start", "message": {"id": "m1"}}));
    let answered = started.response("m1", text("Hi."), [1000, 1, 0, 0]);
    let stream = partial(answered, json!({"type": "message_delta", "usage": {"output_tokens": 82}}))
        .result([1000, 82, 0, 0], &[(SONNET, [1000, 82, 0, 0])]);
    assert_eq!(session(&stream).agents[0].requests.output_tokens, [82]);
    assert_eq!(diagnostics(&report(&stream)), [""; 0]);
}

#[test]
fn main_is_the_sum_of_the_results_and_the_session_is_the_last() {
    let all = [(SONNET, [2100, 90, 0, 0])];
    for first in [[(SONNET, [1000, 30, 0, 0])], all] {
        let stream = (Stream::new().response("m1", text("Wait."), [1000, 1, 0, 0]).result([1000, 30, 0, 0], &first))
            .response("m2", text("Done."), [1100, 1, 0, 0])
            .result([1100, 60, 0, 0], &all);
        assert_eq!(outline(&session(&stream)), ["main Completed 2100 90"]);
    }
}

#[test]
fn a_resumed_run_counts_once_whether_or_not_its_total_runs_on() {
    let first = with_one_agent();
    let (own, run_on) = ([(SONNET, [5000, 10, 0, 0])], [(SONNET, [7100, 100, 0, 0]), (HAIKU, [500, 70, 0, 0])]);
    for totals in [&own[..], &run_on] {
        let second =
            Stream::of(SESSION, 100).response("m3", text("More."), [5000, 1, 0, 0]).result([5000, 10, 0, 0], totals);
        let session = only_session(support::report(&[("b.jsonl", first.lines()), ("a.jsonl", second.lines())]));
        assert_eq!(
            outline(&session),
            ["main Completed 7100 100", "a1 Completed 500 43", "unattributed Completed 0 27"]
        );
        assert!((session.logged_cost_usd.unwrap() - 0.0076).abs() < 1e-12);
    }
}

#[test]
fn a_model_that_the_result_spells_otherwise_counts_once() {
    for stated in ["claude-sonnet-4-5[1m]", "us.anthropic.claude-sonnet-4-5-v1:0", "house-model"] {
        let stream = Stream::new()
            .response("m1", text("Hi."), [1000, 1, 0, 0])
            .result([1000, 9, 0, 0], &[(stated, [1000, 9, 0, 0])]);
        assert_eq!(outline(&session(&stream)), ["main Completed 1000 9"], "{stated}");
    }
}

#[test]
fn a_total_is_never_priced_as_one_long_request() {
    let tokens = [1_000_000, 0, 0, 0];
    assert_eq!(session(&Stream::new().result(tokens, &[(SONNET, tokens)])).cost.usd, 3.0);
}

#[test]
fn without_a_result_nothing_is_exact_or_finished() {
    let mut stream = with_one_agent();
    stream.events.pop();
    let report = report(&stream);
    assert_eq!(outline(&report.sessions[0]), ["main Unfinished 2100 3", "a1 Completed 500 43"]);
    assert!(report.cost.is_lower_bound);
    assert_eq!(diagnostics(&report)[0], "missing-result");
}

#[test]
fn a_result_that_states_less_than_was_logged_makes_nothing_exact() {
    let crash = json!({"subtype": "error_during_execution", "is_error": true});
    let stream = Stream::new().response("m1", text("Hi."), [1000, 1, 0, 0]).result([0; 4], &[]).with(crash);
    let session = session(&stream);
    assert_eq!(outline(&session), ["main Failed 1000 1"]);
    assert!(session.cost.is_lower_bound && session.agents[0].cost.is_lower_bound);
}

#[test]
fn a_count_of_a_result_that_is_not_a_number_costs_only_itself() {
    let stream = (Stream::new().response("m1", text("Hi."), [1000, 1, 0, 0]))
        .result([1000, 82, 777, 0], &[(SONNET, [1000, 82, 777, 0])]);
    let report = support::report(&[("run.jsonl", stream.lines().replace(":777", ":NaN"))]);
    assert_eq!(diagnostics(&report), ["bad-number:3", "missing-main-output"]);
    let session = only_session(report);
    assert_eq!(outline(&session), ["main Completed 1000 82"]);
    assert!(session.cost.is_lower_bound);
}
