//! What `--output-format stream-json` prints.

use crate::agents::{Files, assert_rows_match_the_report, errors, hits, outline, rows, skills, tokens};
use crate::logs::*;
use crate::support;
use fastrand::Rng;
use serde_json::{Value, json};
use sidetrace::model::Status;

mod properties {
    crate::conformance!(super::invented);
}

const MODEL: &str = "gemini-2.5-flash";

fn run(session: u64, minute: u64, events: &[Value]) -> String {
    let init = json!({"type": "init", "session_id": id(session), "model": MODEL});
    let prompt = json!({"type": "message", "role": "user", "content": "Bake the rye"});
    let stamped = |(at, event): (usize, &Value)| {
        format!("{}\n", with(event.clone(), json!({"timestamp": format!("2026-12-01T00:{minute:02}:{at:02}.000Z")})))
    };
    [init, prompt].iter().chain(events).enumerate().map(stamped).collect()
}

fn says(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": text, "delta": true})
}

/// Input, cached input, the answer and thoughts.
fn stats([input, cached, output, thoughts]: [u64; 4]) -> Value {
    json!({"total_tokens": input + output + thoughts, "input_tokens": input, "output_tokens": output, "cached": cached})
}

fn result(stats: Value) -> Value {
    json!({"type": "result", "status": "success", "stats": stats})
}

fn saved<const N: usize>(texts: [String; N]) -> Files {
    texts.into_iter().enumerate().map(|(at, text)| (format!("ci/run{at}.jsonl"), text.into_bytes())).collect()
}

fn invented(random: &mut Rng) -> Files {
    let mut invent =
        |session| run(session, 0, &[says("Ba"), says("ked 🍞"), result(stats([random.u64(900..9000), 800, 40, 5]))]);
    saved([invent(0), invent(1)])
}

#[test]
fn a_run_has_its_calls_its_reply_and_each_models_totals() {
    let totals = json!({"models": {MODEL: stats([1_000_000, 0, 60_000, 40_000]), "gemini-2.5-flash-lite": stats([1000, 400, 10, 0])}});
    let events = [
        json!({"type": "tool_use", "tool_id": "c1", "tool_name": "activate_skill", "parameters": {"name": "kneading"}}),
        json!({"type": "tool_result", "tool_id": "c1", "status": "success", "output": "Activated."}),
        json!({"type": "tool_use", "tool_id": "c2", "tool_name": "read_file", "parameters": {"file_path": "rye.md"}}),
        json!({"type": "tool_result", "tool_id": "c2", "status": "error", "error": {"type": "file_not_found", "message": "No such file"}}),
        says("The sour"),
        says("dough is baked."),
        result(with(stats([1_001_000, 400, 60_010, 40_000]), totals)),
    ];
    let files = saved([run(0, 0, &events)]);
    assert_rows_match_the_report(&files);
    let expected = ["Prompt Bake the rye", "Tool kneading", "Tool! rye.md", "Text The sourdough is baked."];
    assert_eq!(outline(&rows(&files, &id(0), "main")), expected);
    assert_eq!(hits(&files, &id(0), "main", "sourdough"), 1);

    let session = support::report(&files).sessions.remove(0);
    let main = &session.agents[0];
    assert_eq!(
        (main.status, main.model.as_deref(), tokens(main)),
        (Status::Completed, Some(MODEL), [0, 1_000_600, 100_010, 400, 0])
    );
    assert_eq!((errors(main), skills(main)), (vec![None, Some("No such file")], vec!["Invoked kneading".to_owned()]));
    assert_eq!(main.result.as_ref().unwrap().text, "The sourdough is baked.");
    assert!((session.cost.usd - 0.55).abs() < 0.001 && !session.cost.is_lower_bound, "{:?}", session.cost);
}

#[test]
fn a_total_that_may_hold_long_requests_is_a_lower_bound() {
    let cost = |input| {
        let totals = json!({"models": {"gemini-3.1-pro-preview": stats([input, 0, 0, 0])}});
        support::report(&saved([run(0, 0, &[says("Baked."), result(with(stats([input, 0, 0, 0]), totals))])])).cost
    };
    assert!(!cost(100_000).is_lower_bound);
    let long = cost(1_000_000);
    assert_eq!((long.usd, long.is_lower_bound, long.missing_usd), (2.0, true, Some(2.0)));
}

#[test]
fn a_resumed_run_adds_its_own_totals_and_a_copy_adds_none() {
    let [first, second] = [0, 5].map(|minute| run(0, minute, &[says("Baked."), result(stats([1000, 0, 10, 0]))]));
    let report = support::report(&saved([second, first.clone(), first]));
    assert_eq!((report.sessions.len(), report.usage.input_tokens), (1, 2000));
}

#[test]
fn a_run_that_failed_or_was_killed_says_so() {
    let failed = json!({"type": "result", "status": "error", "error": {"type": "Error", "message": "Quota exceeded"}});
    for (last, status, error) in
        [(failed, Status::Failed, Some("Quota exceeded")), (says("Ba"), Status::Unfinished, None)]
    {
        let files = saved([run(0, 0, &[last])]);
        assert_rows_match_the_report(&files);
        let session = support::report(&files).sessions.remove(0);
        assert_eq!((session.agents[0].status, session.agents[0].error.as_deref()), (status, error));
        assert!(session.cost.is_lower_bound);
    }
}

#[test]
fn the_chat_of_the_same_run_is_read_instead() {
    let mut files = saved([run(0, 0, &[result(stats([1000, 0, 10, 0]))])]);
    files.push(Chat::main(0).prompt("Bake").reply("Baked.", [1000, 0, 10, 0]).file());
    let report = support::report(&files);
    assert_eq!((report.sessions.len(), report.usage.requests, report.usage.input_tokens), (1, 1, 1000));
}

#[test]
fn a_count_that_is_not_a_number_costs_only_itself() {
    let text = run(0, 0, &[says("Baked."), result(stats([1000, 400, 40, 0]))]).replace(":400", ":NaN");
    let report = support::report(&saved([text]));
    assert_eq!(tokens(&report.sessions[0].agents[0]), [0, 1000, 40, 0, 0]);
    assert!(support::diagnostics(&report).contains(&"bad-number:4".to_owned()));
}
