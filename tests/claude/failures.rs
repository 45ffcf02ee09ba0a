//! Ends that the parent is not told of, or not truly.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::model::Status::{self, *};

const TURN_LIMIT: &str = "Agent \"Sum up\" stopped at its 2-turn limit (partial result)";

fn busy() -> Log {
    Log::agent("a1").prompt("Go.").call("t9", "Bash", json!({})).result("t9", "OK")
}

fn told_completed(summary: &str, report: &str) -> Log {
    Log::main().dispatch("t1", "Go.").launched("t1", "a1").at(30).prompt(&format!(
        "<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n<summary>{summary}</summary>\n\
         <result>{report}</result>\n</task-notification>"
    ))
}

fn given_report(report: &str, tokens: u64) -> Log {
    let fields = json!({"toolUseResult": {"status": "completed", "agentId": "a1", "totalTokens": tokens}});
    Log::main().dispatch("t1", "Go.").at(30).result("t1", report).with(fields)
}

fn end(files: &[File]) -> (Status, String) {
    let agent = session(files).agents.remove(1);
    (agent.status, agent.error.unwrap_or_default())
}

#[test]
fn its_own_last_record_outranks_a_parent_that_was_told_completed() {
    let limit = "You've hit your weekly limit · resets Monday";
    for (own, status, error) in [
        (busy().api_error("API Error: 529"), Failed, "API Error: 529"),
        (busy().api_error(limit).without("isApiErrorMessage"), Failed, limit),
        (busy().attachment(json!({"type": "max_turns_reached", "maxTurns": 2})), Failed, "Stopped at its turn limit."),
        (busy().prompt("[Request interrupted by user]"), Interrupted, "[Request interrupted by user]"),
        (busy().api_error("API Error: 529").reply("m1", [1; 4]), Completed, ""),
        (busy().api_error("No response requested.").without("isApiErrorMessage"), Completed, ""),
    ] {
        for main in [told_completed("Done", "Fine."), given_report("Fine.", 900)] {
            assert_eq!(end(&files![main, own.clone()]), (status, error.to_owned()));
        }
    }
}

#[test]
fn a_summary_or_a_report_that_is_only_an_error_is_a_failure_even_without_the_file() {
    for error in ["API Error: 500", "Prompt is too long", "Claude AI usage limit reached|1780304400", TURN_LIMIT] {
        for main in [told_completed(error, ""), given_report(error, 0)] {
            assert_eq!(end(&files![main]), (Failed, error.to_owned()));
        }
    }
    assert_eq!(end(&files![told_completed("Done", "API Error: 500")]).0, Failed);
    assert_eq!(end(&files![given_report("You've hit your limit · resets 4pm", 9000)]).0, Failed);
}

#[test]
fn a_report_about_an_error_is_no_failure() {
    let report = "API Error: 500 is thrown by the cart.";
    let answered = || busy().line("m1", text(report), [1; 4], Some("end_turn"));
    assert_eq!(end(&files![given_report(report, 9000)]).0, Completed);
    assert_eq!(end(&files![given_report(report, 0), answered()]).0, Completed);
    assert_eq!(end(&files![told_completed("Done", report), answered()]).0, Completed);
    assert_eq!(end(&files![told_completed("Agent \"Why it stopped at its 2-turn limit\" finished", "")]).0, Completed);
}

#[test]
fn asking_for_its_output_does_not_undo_a_turn_limit() {
    let asked = told_completed(TURN_LIMIT, "").call("t2", "TaskOutput", json!({"task_id": "a1"}));
    let main = asked.outcome("t2", json!({"task": {"task_id": "a1", "status": "completed"}}));
    assert_eq!(end(&files![main, busy()]).0, Failed);
}

#[test]
fn a_workflow_tells_of_agents_that_failed_or_were_cut_off() {
    let in_run = || busy().saved_as(&format!("shop/{SESSION}/subagents/workflows/wf_1/agent-a1.jsonl"));
    let failed = json!({"type": "failed", "agentId": "a1", "error": "Stalled"});
    let files = files![Log::main().prompt("Go."), in_run(), beside("subagents/workflows/wf_1/journal.jsonl", failed)];
    assert_eq!(end(&files), (Failed, "Stalled".to_owned()));
    assert_eq!(diagnostics(&report(&files)), NOTHING);

    for (status, expected) in [("killed", Interrupted), ("running", Unfinished)] {
        let run = json!({"status": status, "workflowProgress": [{"agentId": "a1", "state": "progress"}]});
        assert_eq!(end(&files![Log::main().prompt("Go."), in_run(), beside("workflows/wf_1.json", run)]).0, expected);
    }
}

fn lead() -> Log {
    let spawn = Log::main().dispatch_with("t1", json!({"name": "ada", "team_name": "shop"}));
    spawn.outcome("t1", json!({"status": "teammate_spawned", "agent_id": "ada@shop"})).at(30)
}

fn teammate() -> Log {
    Log::agent("a1").prompt("<teammate-message teammate_id=\"team-lead\">\nGo.\n</teammate-message>")
}

#[test]
fn an_idle_notice_counts_behind_a_banner_and_not_in_a_question() {
    let idle = "<teammate-message teammate_id=\"ada\">\n{\"type\":\"idle_notification\"}\n</teammate-message>";
    let bannered = format!("Another Claude session sent a message:\n{idle}");
    for (main, expected) in [
        (lead().prompt(&bannered), Completed),
        (lead().attachment(json!({"type": "queued_command", "prompt": [text(&bannered)]})), Completed),
        (lead().prompt(&format!("What does this mean:\n{idle}")), Unfinished),
    ] {
        assert_eq!(end(&files![main, teammate().call("t9", "Bash", json!({}))]).0, expected);
    }
}

#[test]
fn a_teammate_that_agreed_to_shut_down_is_completed() {
    let answer = |approve: bool| json!({"type": "shutdown_response", "approve": approve});
    let sent = |input: Value| teammate().call("t9", "SendMessage", input);
    for (own, expected) in [
        (sent(answer(true)).result("t9", "OK"), Completed),
        (sent(json!({"to": "team-lead", "message": answer(true)})).result("t9", "OK"), Completed),
        (sent(json!({"message": answer(true).to_string()})).result("t9", "OK"), Completed),
        (sent(answer(true)).result("t9", "OK").line("m1", text("Bye."), [1; 4], None), Completed),
        (sent(answer(true)).error("t9", "No such request"), Unfinished),
        (sent(answer(false)).result("t9", "OK"), Unfinished),
    ] {
        assert_eq!(end(&files![lead(), own.clone()]).0, expected, "{}", own.text());
    }
}
