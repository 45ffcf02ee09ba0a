//! Subagents, in each way that an extension keeps them.

use crate::agents::hits;
use crate::logs::*;
use crate::session;
use serde_json::json;
use sidetrace::model::Session;

fn parent() -> Log {
    Log::new("mill", 0).prompt("Grind the rye.")
}

fn child() -> Log {
    Log::new("child", 2).prompt("Task: Grind the barley.").reply([500, 50, 0, 0])
}

fn outline(session: &Session) -> Vec<String> {
    let agents = session.agents.iter();
    agents.map(|it| format!("{} {:?} {}", it.id, it.status, it.usage.input_tokens)).collect()
}

#[test]
fn a_child_counts_once_wherever_its_messages_are() {
    let in_folder = child().saved_as(format!("{FOLDER}/{}/r1/run-0/session.jsonl", stem("mill")));
    let (messages, total) = (child().messages(), usage([500, 50, 0, 0]));
    for (item, file) in [
        (json!({"messages": messages, "usage": total}), None),
        (json!({"usage": total}), None),
        (json!({"messages": messages}), Some(in_folder.clone())),
        (json!({"sessionFile": format!("/home/kim/{}", in_folder.path), "usage": total}), Some(in_folder.clone())),
        (json!({"messages": messages}), Some(child())),
        (json!({"sessionFile": child().path, "usage": total}), Some(child())),
    ] {
        let parent = parent().subagent("c1", item.clone()).with("/message/usage", total.clone());
        let session = session(&[&parent].into_iter().chain(&file).collect::<Vec<_>>());
        assert_eq!(outline(&session), ["main Unfinished 100", "c1:0 Completed 500"], "{item}");
        assert_eq!(session.agents[1].subagent_type.as_deref(), Some("miller"));
    }
}

#[test]
fn a_child_inside_a_result_has_a_transcript_of_its_own() {
    let files = vec![parent().subagent("c1", json!({"messages": child().messages()})).file()];
    assert_eq!(["main", "c1:0"].map(|agent| hits(&files, "mill", agent, "barley")), [0, 1]);
}

#[test]
fn a_child_that_no_result_names_belongs_to_the_session_of_its_folder() {
    let child = child().saved_as(format!("{FOLDER}/{}/r1/run-0/session.jsonl", stem("mill")));
    assert_eq!(outline(&session(&[&parent(), &child])), ["main Unfinished 0", "child Completed 500"]);
    let alone = session(&[&child]);
    assert_eq!((alone.id.as_str(), alone.cost.is_lower_bound), ("mill", true));
}

#[test]
fn a_kill_before_the_result_leaves_a_lower_bound_and_an_unknown_type_leaves_no_agent() {
    let killed =
        session(&[&parent().call("c1", "subagent", json!({"agent": "miller", "task": "Grind."}), [100, 1, 0, 0])]);
    assert_eq!(outline(&killed), ["main Unfinished 100", "c1:0 Unfinished 0"]);
    assert!(killed.cost.is_lower_bound);
    let unknown = session(&[&parent().subagent("c1", json!({"agentSource": "unknown", "status": "failed"}))]);
    assert_eq!((unknown.agents.len(), unknown.cost.is_lower_bound), (1, false));
}
