//! Responses whose lines disagree: a gateway's estimates, and a fallback to another model.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};

/// An estimated input on the first line, and the real split on the last.
fn estimated(log: Log, id: &str, request_id: Value) -> Log {
    let ids = json!({"requestId": request_id});
    let first = log.prompt("Go.").line(id, text("…"), [900, 0, 0, 0], None).with(ids.clone());
    first.reply(id, [100, 20, 700, 0]).with(ids)
}

#[test]
fn the_line_with_the_stop_reason_has_the_final_input() {
    for request_id in [json!("req_1"), Value::Null] {
        let report = report(&files![estimated(Log::main(), "m1", request_id)]);
        assert_eq!(counts(&report.usage), [1, 100, 20, 700, 0]);
        assert_eq!(report.sessions[0].agents[0].context.as_ref().unwrap().peak_tokens, 800);
        assert_eq!((diagnostics(&report), report.cost.is_lower_bound), (Vec::new(), false));
    }
}

#[test]
fn a_last_line_without_input_keeps_that_of_the_first() {
    let log = Log::main().line("m1", text("…"), [900, 0, 50, 0], None).reply("m1", [0, 20, 0, 0]);
    assert_eq!(counts(&main_agent(log).usage), [1, 900, 20, 50, 0]);
}

#[test]
fn a_prompt_between_two_lines_with_a_reused_id_parts_them() {
    let cut_off = Log::main().line("same", text("…"), [500, 3, 0, 0], None).without("requestId");
    assert_eq!(counts(&main_agent(estimated(cut_off, "same", Value::Null)).usage), [2, 600, 23, 700, 0]);
}

#[test]
fn an_attempt_that_wrote_output_before_the_fallback_is_paid_at_its_own_price() {
    let pass = |kind, model, tokens| {
        let mut pass = usage(tokens);
        merge(&mut pass, json!({"type": kind, "model": model}));
        pass
    };
    // Opus 4.5 costs $5 in and $25 out.
    for (output, expected, usd) in [(100, [1, 3000, 300, 0, 0], 0.002 + 0.0125), (0, [1, 1000, 200, 0, 0], 0.002)] {
        let attempt = pass("message", "claude-opus-4-5", [2000, output, 0, 0]);
        let iterations = json!({"iterations": [attempt, pass("fallback_message", HAIKU, [1000, 200, 0, 0])]});
        let first = Log::main().line("m1", text("…"), [2000, 1, 0, 0], None).by("claude-opus-4-5");
        let main = main_agent(first.reply("m1", [1000, 200, 0, 0]).with_usage(iterations));
        assert_eq!((counts(&main.usage), main.context.unwrap().peak_tokens), (expected, 1000));
        assert_usd(main.cost.usd, usd);
    }
}
