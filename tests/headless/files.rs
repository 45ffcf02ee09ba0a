//! The three output formats, as they are saved and dropped.

use crate::logs::*;
use crate::support::{diagnostics, report};
use crate::{only_session, outline, session};
use serde_json::json;

#[test]
fn a_stream_and_an_array_read_alike_however_they_are_saved() {
    let stream = with_one_agent();
    let (array, expected) = (json!(stream.events), outline(&session(&stream)));
    for (path, text) in [
        ("out.json", array.to_string()),
        ("artifact/claude-execution-output.json", format!("{array:#}")),
        ("stdin.jsonl", array.to_string()),
        ("out.json", stream.lines()),
        ("out.log", format!("[warn] No stdin data received.\n{}", stream.lines())),
    ] {
        assert_eq!(outline(&only_session(report(&[(path, text)]))), expected, "{path}");
    }
}

#[test]
fn a_result_alone_gives_totals_and_counts_its_subagents() {
    let stats = json!({"spawned": 2, "completed": 1, "failed": 1, "by_type": {"miller": 2}});
    let stream = with_one_agent().with(json!({"subagent_stats": stats, "result": "Flour. ".repeat(900)}));
    let result = stream.without("written_at").events.pop().unwrap();
    for text in [result.to_string(), format!("{result:#}\n")] {
        let report = report(&[("result.json", text)]);
        assert_eq!((diagnostics(&report)[0].as_str(), report.is_incomplete), ("result-only", false));
        let session = only_session(report);
        assert_eq!(
            outline(&session),
            ["main Completed 2100 90", "1 Failed 0 0", "2 Completed 0 0", "unattributed Completed 500 70"]
        );
        let main = &session.agents[0];
        assert_eq!((main.model.as_deref(), &main.skills, session.cost.is_lower_bound), (Some(SONNET), &None, false));
        assert_eq!(session.agents[1].subagent_type.as_deref(), Some("miller"));
    }
}

#[test]
fn a_cut_array_keeps_its_whole_events() {
    let text = json!(with_one_agent().events).to_string();
    let report = report(&[("out.json", &text[..text.rfind("outputTokens").unwrap()])]);
    assert!(report.is_incomplete && report.cost.is_lower_bound);
    assert_eq!(outline(&only_session(report)), ["main Unfinished 2100 3", "a1 Completed 500 43"]);
}

#[test]
fn copies_count_once_even_if_one_is_cut() {
    let (stream, mut cut) = (with_one_agent(), with_one_agent());
    cut.events.truncate(5);
    let files = [("a.jsonl", cut.lines()), ("b.jsonl", stream.lines()), ("c.json", json!(stream.events).to_string())];
    let copied = only_session(report(&files));
    assert_eq!((outline(&copied), copied.cost), (outline(&session(&stream)), session(&stream).cost));
}

#[test]
fn runs_appended_to_one_file_are_sessions_of_their_own() {
    let other = Stream::of("other", 100)
        .response("m9", text("Hi."), [7, 1, 0, 0])
        .result([7, 5, 0, 0], &[(SONNET, [7, 5, 0, 0])]);
    let report = report(&[("all.jsonl", with_one_agent().lines() + &other.lines())]);
    let inputs: Vec<_> =
        report.sessions.iter().map(|session| (session.id.as_str(), session.usage.input_tokens)).collect();
    assert_eq!(inputs, [("other", 7), (SESSION, 2600)]);
}

/// Claude Desktop's Cowork keeps such a copy beside each transcript.
#[test]
fn the_transcripts_of_the_same_run_go_first() {
    let message = json!({"id": "m1", "model": SONNET, "stop_reason": "end_turn", "usage": usage([1000, 500, 0, 0])});
    let transcript = json!({"type": "assistant", "sessionId": SESSION, "parentUuid": null, "message": message});
    let mut audit = Stream::new().user(text("Go.")).with(json!({"session_id": "local"})).response(
        "m1",
        text("Hi."),
        [1000, 2, 0, 0],
    );
    audit.events.remove(0);
    for stream in [audit, with_one_agent()] {
        let files = [
            ("all/audit.jsonl".to_owned(), stream.lines()),
            (format!("all/{SESSION}.jsonl"), format!("{transcript}\n")),
        ];
        assert_eq!(outline(&only_session(report(&files))), ["main Completed 1000 500"]);
    }
}
