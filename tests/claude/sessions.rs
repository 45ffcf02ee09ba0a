//! What a session says of itself: title, project, tools, errors and tasks.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::MarkKind;

#[test]
fn a_title_is_the_users_then_the_models_then_a_summary_then_the_first_prompt() {
    let title = |log: &Log| session(&files![log.clone()]).title.unwrap();
    let log = Log::main().bare(json!({"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"}));
    let log = log.prompt("<system-reminder>Hush</system-reminder>").prompt("Fix\n  the cart");
    assert_eq!(title(&log), "Fix the cart");
    let log = log.clone().bare(json!({"type": "summary", "summary": "Summary", "leafUuid": log.last_uuid()}));
    assert_eq!(title(&log), "Summary");
    let generated = json!({"type": "ai-title", "aiTitle": "Generated"});
    assert_eq!(title(&log.clone().bare(generated.clone())), "Generated");
    assert_eq!(title(&log.bare(json!({"type": "custom-title", "customTitle": "Mine"})).bare(generated)), "Mine");
    assert_eq!(title(&Log::main().typed("plan", "gifts").prompt("Later")), "/plan gifts");
}

#[test]
fn a_long_title_is_cut_between_characters() {
    let title = session(&files![Log::main().prompt(&"😀".repeat(500))]).title.unwrap();
    assert_eq!(title, "😀".repeat(25) + "…");
}

#[test]
fn the_project_is_the_first_cwd_and_never_the_folders_name() {
    let log = Log::main().stamped(json!({"cwd": r"C:\my shop\web-app", "gitBranch": "gifts"})).prompt("Hello");
    let log = log.stamped(json!({"cwd": "/tmp", "gitBranch": "other", "version": "9.0.0"})).prompt("Again");
    let session = session(&files![log.saved_as(&format!("C--my-shop-web-app/{SESSION}.jsonl"))]);
    assert_eq!(
        [session.project, session.branch, session.version].map(Option::unwrap),
        [r"C:\my shop\web-app", "gifts", "2.1.200"]
    );
}

#[test]
fn tool_calls_have_their_duration_and_error_and_api_errors_are_marked() {
    let log =
        Log::main().call("t1", "Bash", json!({"description": "Build", "command": "make"})).at(4).error("t1", "Exit 2");
    let log =
        log.record(json!({"type": "system", "subtype": "api_error", "error": {"error": {"message": "Overloaded"}}}));
    let main = main_agent(log.call("t2", "Bash", json!({})).at(0).result("t2", "The clock went back").call(
        "t3",
        "Read",
        json!({}),
    ));
    let calls: Vec<_> =
        main.tool_calls.iter().map(|it| (it.target.as_deref(), it.duration_ms, it.error.as_deref())).collect();
    assert_eq!(calls, [(Some("make"), Some(4000), Some("Exit 2")), (None, Some(0), None), (None, None, None)]);
    assert_eq!(json!(main.tools[0]), json!({"name": "Bash", "calls": 2, "errors": 1, "durationMs": 4000}));
    let marks: Vec<_> = main.marks.iter().map(|mark| (mark.kind, mark.text.as_deref())).collect();
    assert_eq!(marks, [(MarkKind::ApiError, Some("Overloaded"))]);
}

#[test]
fn a_session_lasts_until_its_last_command_has_answered() {
    let log = Log::main().at(5).prompt("<command-name>/compact</command-name>").at(45);
    let session = session(&files![log.prompt("<local-command-stdout>Compacted</local-command-stdout>")]);
    assert_eq!([session.started_at, session.ended_at].map(second), [Some(5), Some(45)]);
}

#[test]
fn task_lists_are_shown_in_their_last_state() {
    let todos = |subject, status| json!({"todos": [{"content": subject, "status": status}]});
    let main = Log::main()
        .call("t1", "TaskCreate", json!({"subject": "Wrap"}))
        .outcome("t1", json!({"task": {"id": "1"}}))
        .call("t2", "TaskCreate", json!({"subject": "Drop"}))
        .result("t2", "Task #2 created successfully")
        .call("t3", "TodoWrite", todos("Old", "pending"))
        .call("t4", "TodoWrite", todos("Ship", "in_progress"));
    let worker = Log::agent("a1")
        .at(20)
        .call("t5", "TaskUpdate", json!({"taskId": 1, "status": "completed", "owner": "ann"}))
        .call("t6", "TaskUpdate", json!({"taskId": "2", "status": "deleted"}))
        .call("t7", "TaskUpdate", json!({"taskId": "1", "status": "pending"}))
        .error("t7", "Refused");
    let tasks = session(&files![main, worker]).tasks;
    let tasks: Vec<_> = tasks.iter().map(|it| format!("{} {:?} {:?}", it.subject, it.status, it.owner)).collect();
    assert_eq!(tasks, [r#"Wrap Completed Some("ann")"#, "Ship InProgress None"]);
}

#[test]
fn a_path_is_kept_whole_and_a_command_is_cut() {
    let path = format!("/shop/{}two  spaces.ts", "deep/".repeat(60));
    let log = Log::main().call("t1", "Read", json!({"file_path": path}));
    let calls = main_agent(log.call("t2", "Bash", json!({"command": format!("cat {path}")}))).tool_calls;
    assert_eq!(calls[0].target, Some(path));
    assert!(calls[1].target.as_ref().is_some_and(|command| command.ends_with('…') && command.len() < 110));
}

#[test]
fn the_model_command_and_a_commits_trailer_tell_of_a_larger_window() {
    let output = |text: &str| Log::main().prompt(&format!("<local-command-stdout>{text}</local-command-stdout>"));
    let commit = |command: &str| Log::main().call("t1", "Bash", json!({"command": command}));
    let trailer = "Co-Authored-By: Claude Opus 4.6 (1M context) <noreply@example.com>";
    for (log, window) in [
        (output("Set model to \u{1b}[1mOpus 4.6 (1M context) (default)\u{1b}[22m"), 1_000_000),
        (output("Kept model as Default (Opus 4.6 with 1M context)"), 1_000_000),
        (output("Set model to \u{1b}[1mopus[1m] (claude-opus-4-6[1m])\u{1b}[22m"), 1_000_000),
        (commit(&format!("git commit -m 'Round\n\n{trailer}'")), 1_000_000),
        (
            output("Set model to Opus 4.6 (1M context)")
                .copying(&output("Set model to Opus 4.6"), json!({"uuid": "later"})),
            200_000,
        ),
        (output("Set model to Sonnet 4.6 (1M context)"), 200_000),
        (output("Set model to \u{1b}[1mOpus 4.6\u{1b}[22m"), 200_000),
        (commit(&format!("grep '{trailer}' notes")), 200_000),
    ] {
        let main = main_agent(log.clone().reply("m1", [150_000, 1, 0, 0]).by("claude-opus-4-6"));
        assert_eq!(main.context.unwrap().window_tokens, Some(window), "{}", log.text());
    }
}

#[test]
fn bookkeeping_records_are_known_and_another_programs_file_is_no_damage() {
    let kinds = ["relocated", "agent-setting", "agent-color", "tag", "content-replacement"];
    let log = kinds.iter().fold(Log::main().reply("m1", [1; 4]), |log, kind| log.bare(json!({"type": kind})));
    assert_eq!(diagnostics(&report(&files![log.clone()])), NOTHING);
    for stray in ["started\n", "{\"sessionId\":\"s\",\"type\":\"start\",\"message\":\"Hi\"}\nstopped\n{\"cut"] {
        let report = report(&files![log.clone(), ("shop/plugin/events.jsonl".to_owned(), stray.into())]);
        assert_eq!((report.sessions.len(), report.is_incomplete, report.cost.is_lower_bound), (1, false, false));
    }
}
