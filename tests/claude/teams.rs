//! A teammate is one agent, however its turns were filed.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::{AgentKind, Status};

fn spawn(log: Log, call: &str, name: &str) -> Log {
    log.dispatch_with(call, json!({"name": name, "team_name": "crew", "prompt": format!("You are {name}.")}))
        .outcome(call, json!({"status": "teammate_spawned", "agent_id": format!("{name}@crew")}))
}

fn message(from: &str, text: &str) -> String {
    format!("<teammate-message teammate_id=\"{from}\" summary=\"a > b\">\n{text}\n</teammate-message>")
}

fn turn(id: &str, after: Option<&Log>, second: i64, text: &str) -> Log {
    let log = Log::agent(id).at(second).prompt(&message("team-lead", text));
    log.with(json!({"parentUuid": after.map(Log::last_uuid)})).reply(id, [100, 20, 0, 0])
}

#[test]
fn a_file_for_each_turn_folds_into_one_teammate() {
    let (first, other) = (turn("c", None, 5, "You are ann."), turn("d", None, 6, "You are bob."));
    let second = turn("b", Some(&first), 50, "Next.");
    let third = turn("a", Some(&second), 90, "You are bob.").skill("t3", "money");
    let session = session(&files![third, other, second, first, spawn(spawn(Log::main(), "t1", "ann"), "t2", "bob")]);
    assert_eq!(tree(&session), ["c<main:Prompt", "d<main:Prompt"]);
    let ann = &session.agents[1];
    assert_eq!((ann.kind, ann.name.as_deref()), (AgentKind::Teammate, Some("ann")));
    assert_eq!(ann.agent_ids, ["c", "b", "a"]);
    assert_eq!((run_calls(ann), counts(&ann.usage)), (vec!["t1", "", ""], [4, 310, 61, 0, 0]));
    assert_eq!(skills(ann), ["Invoked:money"]);
}

#[test]
fn a_prompt_is_found_inside_its_wrapper_on_one_line_too() {
    let wrapped = "<teammate-message teammate_id=\"lead\">Mind the <b>\ntags.</teammate-message>";
    let main = Log::main().dispatch("t1", "Mind the <b>\ntags.");
    assert_eq!(tree(&session(&files![main, Log::worker("a1", wrapped)])), ["a1<main:Prompt"]);
}

#[test]
fn newer_teammates_are_linked_by_team_and_name() {
    let named = |id, name| meta(id, json!({"taskKind": "in_process_teammate", "name": name, "teamName": "crew"}));
    let main = spawn(spawn(Log::main(), "t1", "ann"), "t2", "bob");
    let session =
        session(&files![main, Log::worker("a1", "?"), named("a1", "bob"), Log::worker("a2", "?"), named("a2", "ann")]);
    assert_eq!(tree(&session), ["a1<main:Name", "a2<main:Name"]);
    assert_eq!((run_calls(agent(&session, "a1")), agent(&session, "a1").kind), (vec!["t2"], AgentKind::Teammate));
}

#[test]
fn a_teammate_that_ran_as_a_session_is_pointed_to_and_counted_there() {
    let own = |id| Log::session(id).stamped(json!({"teamName": "crew", "agentName": "ann"})).reply(id, [100, 20, 0, 0]);
    let lead = || spawn(Log::main(), "t1", "ann");
    let one = report(&files![lead(), own(OTHER)]);
    let ann = &session_named(&one, SESSION).agents[1];
    assert_eq!((ann.kind, ann.own_session_id.as_deref(), ann.usage.requests), (AgentKind::Teammate, Some(OTHER), 0));
    assert_eq!((counts(&one.usage), one.cost.is_lower_bound), ([2, 110, 21, 0, 0], false));

    let ambiguous = report(&files![lead(), own(OTHER), own("third")]);
    assert_eq!(session_named(&ambiguous, SESSION).agents[1].own_session_id, None);
}

#[test]
fn a_team_that_only_the_result_names_still_leads_to_the_teammates_session() {
    let lead = Log::main().dispatch_with("t1", json!({"name": "ann"}));
    let lead = lead.result("t1", "Spawned successfully.\nagent_id: ann@crew\nname: ann");
    let own = Log::session(OTHER).stamped(json!({"teamName": "crew", "agentName": "ann"})).reply("m1", [100, 20, 0, 0]);
    let report = report(&files![lead, own]);
    assert_eq!(session_named(&report, SESSION).agents[1].own_session_id.as_deref(), Some(OTHER));
}

#[test]
fn a_teammate_is_done_when_it_reports_idle_and_unfinished_once_woken_again() {
    let idle = message("ann", r#"{"type":"idle_notification","from":"ann"}"#);
    let main = || spawn(Log::main(), "t1", "ann").at(20).prompt(&idle);
    let first = turn("a", None, 5, "You are ann.").call("t2", "Bash", json!({})).result("t2", "OK");
    let second = turn("b", Some(&first), 50, "Next.").call("t3", "Bash", json!({}));
    assert_eq!(session(&files![main(), first.clone()]).agents[1].status, Status::Completed);
    assert_eq!(session(&files![main(), first, second]).agents[1].status, Status::Unfinished);
}
