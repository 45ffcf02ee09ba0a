//! Who started whom, and how each ended.

use crate::agents::{errors, skills};
use crate::logs::*;
use crate::support::agent;
use crate::*;
use serde_json::json;
use sidetrace::model::{AgentKind, Link, Status};

fn child(second: u64, is_new: bool) -> Rollout {
    Rollout::start(second, is_new).child_of(0, "baker").turn("Proof the dough.")
}

#[test]
fn agents_nest_and_each_further_task_is_a_run() {
    for is_new in [false, true] {
        let main = Rollout::start(0, is_new).turn("Bake").spawn("c1", "baker", 100).at(300);
        let main = match is_new {
            true => main.call("c2", "followup_task", json!({"target": "baker_job"})).activity("c2", "interacted", 100),
            false => main.call("c2", "send_input", json!({"target": id(100), "message": "Again"})),
        };
        let baker = child(100, is_new).skill("kneading").spawn("c3", "taster", 200).answer("Proofed.", [10, 0, 1]);
        let baker = baker.at(400).turn("Again").answer("Twice.", [10, 0, 1]).abort();
        let taster = Rollout::start(200, is_new).child_of(100, "taster").turn("Taste").abort();
        let session = session([taster, baker, main]);
        let [_, baker, taster] = &session.agents[..] else { panic!("{:?}", session.agents) };
        let calls: Vec<_> = baker.runs.iter().map(|run| run.tool_use_id.as_deref().unwrap()).collect();
        assert_eq!((calls, baker.status, baker.linked_by), (vec!["c1", "c2"], Status::Completed, Some(Link::Result)));
        assert_eq!((baker.name.as_deref(), baker.subagent_type.as_deref()), (Some("Rye"), Some("baker")));
        assert_eq!(skills(baker), ["Preloaded kneading"]);
        assert_eq!((taster.parent_id.clone(), taster.status), (Some(id(100)), Status::Interrupted));
    }
}

#[test]
fn a_failure_has_its_message_from_the_agent_or_from_its_parent() {
    let error = json!({"error": {"message": "The oven is off."}}).to_string();
    let main = |is_new| Rollout::start(0, is_new).turn("Bake").spawn("c1", "baker", 100).at(200);
    let waited = main(false).uses("c2", "wait_agent", json!({}), json!({"status": {id(100): {"errored": error}}}));
    for (main, child, expected) in [
        (main(true), child(100, true).end(json!({"error": {"message": error}})), "The oven is off."),
        (waited, child(100, false).end(json!({})), "The oven is off."),
        (
            main(false),
            child(100, false).end(json!({})),
            "The turn ended without an answer. This version of Codex logs no reason.",
        ),
    ] {
        let baker = &session([main, child]).agents[1];
        assert_eq!((baker.status, baker.error.as_deref()), (Status::Failed, Some(expected)));
    }
    assert_eq!(session([main(true), child(100, true)]).agents[1].status, Status::Unfinished);
}

#[test]
fn an_unknown_role_is_a_failed_call_and_a_lost_file_is_a_partial_agent() {
    let main = Rollout::old(0).turn("Bake").uses("c0", "spawn_agent", json!({}), "unknown agent_type 'x'".into());
    let notice = json!({"agent_path": id(100), "status": {"completed": "Proofed."}});
    let main = main
        .spawn("c1", "baker", 100)
        .message("user", &format!("<subagent_notification>\n{notice}\n</subagent_notification>"));
    let report = report([main]);
    let [main, baker] = &report.sessions[0].agents[..] else { panic!() };
    assert_eq!(errors(main), [Some("unknown agent_type 'x'"), None]);
    assert_eq!((baker.is_partial, baker.status, baker.skills.is_none()), (true, Status::Completed, true));
    assert_eq!(
        (support::diagnostics(&report), report.cost.is_lower_bound),
        (vec!["missing-transcript".to_owned()], true)
    );
}

#[test]
fn agents_find_their_session_without_the_files_above_them() {
    let grandchild = Rollout::new(300).child_of(200, "taster").with_meta(json!({"session_id": id(0)})).turn("Taste");
    let session = session([child(100, true), grandchild]);
    assert_eq!((session.id.clone(), session.agents.len(), session.agents[0].is_partial), (id(0), 3, true));
}

#[test]
fn parents_that_go_in_a_circle_lose_no_spend() {
    let thread = |second, parent| Rollout::new(second).child_of(parent, "baker").turn("Go").answer("Done.", [10, 0, 1]);
    assert_eq!(report([thread(0, 100), thread(100, 0), thread(200, 200)]).usage.input_tokens, 30);
}

#[test]
fn old_reviews_and_guardians_are_found_by_their_turn_and_their_prompt() {
    let main = Rollout::old(0).event(json!({"type": "entered_review_mode", "user_facing_hint": "Check it"}));
    let main = main.begin(&id(101)).event(json!({"type": "user_message", "message": "Check it"}));
    let main = main.message("assistant", "Fine.").end(json!({}));
    let review = Rollout::old(100).with_meta(json!({"source": {"subagent": "review"}})).turn("Check it");
    let guardian = Rollout::old(200).with_meta(json!({"source": {"subagent": {"other": "guardian"}}}));
    let guardian = guardian.turn(&format!("History.\nReviewed Codex session id: {}\nAllow?", id(0)));
    let session = session([main, review.answer("Fine.", [10, 0, 1]), guardian.answer("Allow.", [10, 0, 1])]);
    for (second, helper) in [(100, "review"), (200, "guardian")] {
        let it = agent(&session, &id(second));
        assert_eq!((it.kind, it.subagent_type.as_deref()), (AgentKind::Helper, Some(helper)));
    }
    assert_eq!((session.agents[0].status, session.cost.is_lower_bound), (Status::Completed, false));
}
