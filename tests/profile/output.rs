//! An agent's own output, by thinking, text and calls.

use crate::*;
use sidetrace::model::{AgentProfileRow, Category};

fn thinking(text: &str) -> Value {
    json!({"type": "thinking", "thinking": text, "signature": "invented"})
}

/// One response of several blocks, billed for `output` tokens, to a prompt of this size.
fn respond(log: Log, id: &str, blocks: &[Value], prompt: u64, output: u64) -> Log {
    let line = |log: Log, block: &Value| log.line(id, block.clone(), [prompt, output, 0, 0], Some("end_turn")).by(OPUS);
    blocks.iter().fold(log, line)
}

/// After a plain reply, which shows that four characters are a token.
fn start() -> Log {
    respond(Log::main().prompt("Go."), "m0", &[text(&words(3000))], 1000, 3000).prompt("On.")
}

fn output_rows(log: Log) -> Vec<AgentProfileRow> {
    let agent = support::report(&[File::from(log)]).sessions.remove(0).agents.remove(0);
    let rows = agent.profile.unwrap().rows;
    assert_usd(rows.iter().map(|row| row.usd).sum(), agent.cost.usd);
    rows.into_iter().filter(|row| row.category == Category::Output).collect()
}

fn row<'r>(rows: &'r [AgentProfileRow], name: &str) -> &'r AgentProfileRow {
    rows.iter().find(|row| row.name.as_deref() == Some(name)).unwrap()
}

fn write(tokens: u64) -> Value {
    tool_use("t1", "Write", json!({"file_path": "/shop/prices.json", "content": words(tokens)}))
}

#[test]
fn a_call_pays_for_being_written_and_carried_under_its_tool_and_file() {
    let log = respond(start(), "m1", &[thinking(&words(2000)), write(8000)], 4010, 10_000).result("t1", "OK");
    let rows = output_rows(respond(log, "m2", &[text("Done.")], 14_020, 2));
    let (written, thought) = (row(&rows, "Write"), row(&rows, "thinking"));
    assert_eq!((written.target.as_deref(), written.row_id.as_deref()), (Some("/shop/prices.json"), Some("t1")));
    assert_near(written.tokens, 8000);
    assert_about_usd(written.usd, 8000.0 * (25.0 + 5.0) / 1e6);
    assert_about_usd(thought.usd, 2000.0 * (25.0 + 5.0) / 1e6);
    assert_eq!((written.loads, thought.loads, row(&rows, "text").loads), (1, 1, 2));
}

#[test]
fn thinking_that_is_left_out_or_summarised_gets_what_the_rest_cannot_explain() {
    for shown in ["", "In short, write it."] {
        let rows = output_rows(respond(start(), "m1", &[thinking(shown), write(1000)], 4010, 10_000));
        assert_about_usd(row(&rows, "thinking").usd, 9000.0 * 25.0 / 1e6);
    }
}

#[test]
fn when_a_prompt_drops_earlier_thinking_the_calls_stay_whole() {
    let log = respond(start(), "m1", &[thinking(&words(5000)), write(5000)], 4010, 10_000).result("t1", "OK");
    let log = respond(log, "m2", &[text("Done.")], 14_020, 2).prompt("More.");
    let log = respond(log, "m3", &[text("Done.")], 9040, 2).prompt(&words(20_000));
    let rows = output_rows(respond(log, "m4", &[text("Done.")], 29_050, 2));
    assert_near(row(&rows, "Write").peak_tokens, 5000);
    assert!(row(&rows, "thinking").peak_tokens < 100);
}
