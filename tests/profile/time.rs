//! What an agent's time went on.

use crate::*;

/// Model, tools, agents, user, compacting and other.
fn seconds(log: Log) -> ([u64; 6], u64) {
    let main = support::report(&[File::from(log)]).sessions.remove(0).agents.remove(0);
    let time = main.time.unwrap();
    let parts = [time.model_ms, time.tools_ms, time.agents_ms, time.user_ms, time.compacting_ms, time.other_ms];
    (parts.map(|ms| ms / 1000), main.working_ms.unwrap() / 1000)
}

#[test]
fn a_wait_for_the_user_is_no_working_time() {
    let log = Log::main().prompt("Go.").at(5).call("t1", "Bash", json!({})).at(35).result("t1", "OK");
    let log = log.at(40).reply("m1", [10, 1, 0, 0]).at(12_040).prompt("Back.").at(12_050).reply("m2", [20, 1, 0, 0]);
    assert_eq!(seconds(log), ([20, 30, 0, 12_000, 0, 0], 50));
}

#[test]
fn a_question_waits_for_the_user_and_a_dispatch_or_a_report_for_an_agent() {
    let log = Log::main().prompt("Go.").call("t1", "AskUserQuestion", json!({})).at(101).result("t1", "Yes");
    let log = log.dispatch("t2", "Look.").at(152).completed("t2", "a1").dispatch("t3", "Later.").launched("t3", "a2");
    let log = log.reply("m1", [10, 1, 0, 0]).at(355).prompt(&notification("a2", "t3", "completed"));
    assert_eq!(seconds(log.reply("m2", [20, 1, 0, 0])), ([5, 0, 251, 100, 0, 0], 256));
}

#[test]
fn a_compaction_has_the_time_that_it_logged() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary",
        "compactMetadata": {"trigger": "manual", "durationMs": 40_000}});
    let log = Log::main().prompt("Go.").reply("m1", [10, 1, 0, 0]).at(51).record(boundary).at(61).prompt("On.");
    assert_eq!(seconds(log.reply("m2", [10, 1, 0, 0])), ([2, 0, 0, 20, 40, 0], 42));
}

#[test]
fn a_teammate_that_waits_for_a_message_is_not_working() {
    let message = |from: &str| format!("<teammate-message teammate_id=\"{from}\">Go.</teammate-message>");
    let log = Log::agent("a1").at(0).prompt(&message("team-lead")).reply("m1", [10, 1, 0, 0]);
    let log = log.at(601).prompt(&message("bob")).reply("m2", [20, 1, 0, 0]);
    let teammate = support::report(&[File::from(log)]).sessions.remove(0).agents.remove(1);
    assert_eq!((teammate.working_ms, teammate.time.unwrap().user_ms), (Some(2000), 600_000));
}

#[test]
fn the_model_has_the_time_of_a_request_that_hung_until_an_error_or_an_interrupt() {
    let waiting = || Log::main().prompt("Go.").at(5).call("t1", "Bash", json!({})).at(10).result("t1", "OK").at(1210);
    assert_eq!(seconds(waiting().api_error("Request timed out")), ([1205, 5, 0, 0, 0, 0], 1210));
    let interrupted = waiting().prompt("[Request interrupted by user]").at(1300).prompt("On.");
    assert_eq!(seconds(interrupted.reply("m1", [10, 1, 0, 0])), ([1206, 5, 0, 90, 0, 0], 1211));
}
