//! Who started whom, and how each ended.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::model::{Link, Status};

fn main_with(calls: &[Value]) -> Chat {
    Chat::main(0).prompt("Bake").at(98).calls(calls)
}

fn unfinished(status: &str) -> Value {
    call("c100", "invoke_agent", json!({"agent_name": "baker", "prompt": "Proof"}), status, "Cancelled")
}

#[test]
fn the_dispatch_tells_how_a_subagent_ended_though_it_says_success() {
    let refused = call(
        "c100",
        "invoke_agent",
        json!({"agent_name": "baker"}),
        "success",
        r#"Subagent 'baker' failed. Error: {"error":{"message":"No oven."}}"#,
    );
    let refused = with(refused, json!({"agentId": id(100), "resultDisplay": {"agentName": "baker", "state": "error"}}));
    for (dispatch, status, error) in [
        (dispatch(100, "Proof", "GOAL"), Status::Completed, None),
        (dispatch(100, "Proof", "MAX_TURNS"), Status::Failed, Some("Ended by MAX_TURNS.")),
        (dispatch(100, "Proof", "TIMEOUT"), Status::Failed, Some("Ended by TIMEOUT.")),
        (dispatch(100, "Proof", "ABORTED"), Status::Interrupted, None),
        (refused, Status::Failed, Some("No oven.")),
        (unfinished("cancelled"), Status::Interrupted, None),
        (unfinished("scheduled"), Status::Unfinished, None),
    ] {
        let session =
            session([main_with(&[dispatch]).file(), Chat::subagent(100, "Proof").reply("Hm.", [9, 0, 1, 0]).file()]);
        let [main, baker] = &session.agents[..] else { panic!("{:?}", session.agents) };
        assert_eq!(
            (baker.status, baker.error.as_deref(), baker.subagent_type.as_deref()),
            (status, error, Some("baker"))
        );
        assert_eq!(baker.runs[0].tool_use_id.as_deref(), Some("c100"));
        assert_eq!(main.tool_calls[0].is_error, matches!(status, Status::Failed | Status::Interrupted));
        // Its own chat shows nothing amiss, so the finding leads to the call that does.
        let places: Vec<_> =
            session.findings.iter().map(|it| (it.row_agent_id.as_deref(), it.row_id.as_deref())).collect();
        assert_eq!(places, [(Some("main"), Some("c100"))][..usize::from(main.tool_calls[0].is_error)]);
    }
}

#[test]
fn a_dispatch_without_an_id_is_matched_by_its_task_even_inside_a_template() {
    let named_tool = |name: &str, task| {
        let output = format!("Subagent '{name}' finished.\nTermination Reason: GOAL\nResult:\nDone.");
        call(name, name, json!({"query": task}), "success", &output)
    };
    let main = main_with(&[named_tool("baker", "Proof"), named_tool("taster", "Taste the crust")]);
    let (taster, baker) =
        (Chat::subagent(100, "Your task:\n<objective>Taste the crust</objective>"), Chat::subagent(101, "Proof"));
    let session = session([main.document(), taster.document(), baker.document()]);
    let links: Vec<_> =
        session.agents[1..].iter().map(|it| (it.subagent_type.as_deref().unwrap(), it.linked_by)).collect();
    assert_eq!(links, [("taster", Some(Link::Prompt)), ("baker", Some(Link::Prompt))]);
}

#[test]
fn a_subagent_finds_its_main_outside_its_folder() {
    let (main, child) = (main_with(&[dispatch(100, "Proof", "GOAL")]), Chat::subagent(100, "Proof").complete());
    let loose = session([("main.jsonl".to_owned(), main.file().1), ("child.jsonl".to_owned(), child.file().1)]);
    assert_eq!((loose.agents[1].id.clone(), loose.agents[1].is_partial), (id(100), false));

    // Before 0.37 it has its main's id, and before 0.31 no kind either.
    for kind in [json!("subagent"), Value::Null] {
        let mut child = child.clone().with_header(json!({"sessionId": id(0), "kind": kind}));
        child.path = format!("{CHATS}/session-2026-12-01T00-01-00000000");
        let session = session([main_with(&[unfinished("scheduled")]).document(), child.document()]);
        assert_eq!((session.agents.len(), session.agents[1].usage.requests), (2, 1));
    }
}

#[test]
fn either_file_may_be_missing() {
    let alone = session([Chat::subagent(100, "Proof").complete().file()]);
    let [main, baker] = &alone.agents[..] else { panic!() };
    assert_eq!((alone.id.clone(), main.is_partial, baker.status), (id(0), true, Status::Completed));
    assert_eq!(baker.result.as_ref().unwrap().text, "Proofed.");

    let unknown =
        call("c1", "invoke_agent", json!({"agent_name": "painter"}), "error", "Subagent 'painter' not found.");
    let session = session([main_with(&[unknown, dispatch(100, "Proof", "MAX_TURNS")]).file()]);
    let [_, baker] = &session.agents[..] else { panic!("{:?}", session.agents) };
    assert_eq!((baker.is_partial, baker.status, baker.skills.is_none()), (true, Status::Failed, true));
}

#[test]
fn main_ends_with_its_last_turn() {
    let asked = || Chat::main(0).prompt("Bake");
    let padded = asked().note("gemini", "[The previous response was interrupted before it completed.]");
    let failed =
        main_of(asked().note("error", r#"[API Error: {"error":{"message":"No oven."}}]"#).note("info", "Press F12"));
    assert_eq!((failed.status, failed.error.as_deref()), (Status::Failed, Some("No oven.")));
    assert_eq!(main_of(asked().note("info", "Request cancelled.")).status, Status::Interrupted);
    assert_eq!(main_of(padded).status, Status::Unfinished);
    assert_eq!(
        main_of(asked().reply("Baked.", [9, 0, 1, 0]).note("error", "Unknown command")).status,
        Status::Completed
    );
}
