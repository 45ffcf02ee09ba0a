//! Records that are not written in the order, or in the file, in which they happened.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::Status::Completed;

fn series(agent: &Agent) -> Vec<u64> {
    agent.context.as_ref().unwrap().series.iter().map(|sample| sample.tokens).collect()
}

#[test]
fn a_result_that_is_logged_before_its_call_still_answers_it() {
    let mut log = Log::main().call("t1", "Read", json!({})).error("t1", "Gone");
    log.records.swap(0, 1);
    let call = main_agent(log).tool_calls.remove(0);
    assert_eq!((call.is_error, call.duration_ms), (true, Some(1000)));
}

#[test]
fn so_do_the_results_of_a_skill_and_of_a_dispatch() {
    let in_order = Log::main().prompt("Go.").skill("t1", "money").dispatch("t2", "Sum up.").completed("t2", "a1");
    let mut early = in_order.clone();
    early.records[1..4].rotate_left(1);
    early.records.swap(4, 5);
    let session = session(&files![early]);
    assert_eq!(session.agents[0].skills.as_ref().unwrap()[0].size_chars, Some(400));
    assert_eq!((tree(&session), session.agents[1].status), (vec!["a1<main:Result".to_owned()], Completed));
    assert_eq!(session, crate::session(&files![in_order]));
}

#[test]
fn the_pieces_of_one_transcript_are_joined_by_time() {
    let step = |log: Log, id, input| log.line(id, tool_use(id, "Bash", json!({})), [input, 1, 0, 0], Some("tool_use"));
    let whole = step(step(Log::agent("a1").prompt("Go."), "t1", 100).result("t1", "OK"), "t2", 200);
    let mut outer = whole.result("t2", "OK").reply("m3", [300, 1, 0, 0]);
    let mut middle = outer.clone().saved_as(&outer.path.replace("shop/", "shop-worktree/"));
    middle.records = outer.records.drain(2..4).collect();
    let agent = session(&files![Log::main().prompt("Hello"), outer, middle]).agents.remove(1);
    assert_eq!((series(&agent), agent.status, agent.runs.len()), (vec![100, 200, 300], Completed, 1));
    assert!(agent.tool_calls.iter().all(|call| call.duration_ms == Some(1000)));
}

#[test]
fn a_transcript_that_was_set_aside_comes_before_the_current_one() {
    let old =
        Log::main().prompt("Old").reply("m1", [900, 1, 0, 0]).saved_as(&format!("shop/{SESSION}.orphaned-1.jsonl"));
    let new = Log::main().at(500).prompt("New").reply("m2", [100, 1, 0, 0]);
    assert_eq!(series(&session(&files![old, new]).agents[0]), [900, 100]);
}

#[test]
fn an_agent_that_goes_on_in_a_copy_of_its_session_is_shown_once() {
    let original = Log::main().dispatch("t1", "Go.").progress("t1", &Log::worker("a1", "Go."));
    for mark in [json!({"sessionId": OTHER}), json!({})] {
        let copy = Log::session(OTHER).copying(&original, mark).at(50).completed("t1", "a1").reply("m1", [1; 4]);
        let report = report(&files![original.clone(), copy]);
        assert_eq!(session_named(&report, SESSION).agents.len(), 1);
        let agent = agent(session_named(&report, OTHER), "a1");
        assert_eq!((agent.usage.requests, agent.status), (1, Completed));
        assert_eq!(agent.subagent_type.as_deref(), Some("reviewer"));
    }
}

#[test]
fn an_agent_that_ended_before_the_copy_stays_in_the_original() {
    let original = Log::main().dispatch("t1", "Go.").progress("t1", &Log::worker("a1", "Go.")).completed("t1", "a1");
    let copy = Log::session(OTHER).copying(&original, json!({"sessionId": OTHER})).at(50).reply("m1", [1; 4]);
    let report = report(&files![original, copy]);
    assert_eq!(agent(session_named(&report, SESSION), "a1").usage.requests, 1);
    assert_eq!(session_named(&report, OTHER).agents.len(), 1);
}
