//! How an agent ended: by its parent's latest word, then by the tail of its file, then by a hook.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::Status::{self, *};

fn busy() -> Log {
    Log::agent("a1").prompt("Go.").call("t9", "Bash", json!({}))
}

fn background() -> Log {
    Log::main().dispatch("t1", "Go.").launched("t1", "a1").at(30)
}

fn status(files: &[File]) -> Status {
    agent(&session(files), "a1").status
}

#[test]
fn a_background_agent_is_not_done_at_launch() {
    let by_text = Log::main().dispatch("t1", "Go.").result("t1", "Async agent launched successfully.\nagentId: a1");
    let by_flag = Log::main().dispatch("t1", "Go.").outcome("t1", json!({"isAsync": true, "agentId": "a1"}));
    for main in [background(), by_text, by_flag] {
        let agent = session(&files![main, busy()]).agents.remove(1);
        assert_eq!((agent.status, agent.runs[0].ended_at), (Unfinished, None));
    }
}

#[test]
fn a_notification_ends_it_once_whichever_records_carry_it() {
    let carriers: [fn(Log, &str) -> Log; 3] = [
        |log, text| log.record(json!({"type": "queue-operation", "operation": "enqueue", "content": text})),
        |log, text| log.prompt(text).with(json!({"origin": {"kind": "task-notification"}})),
        |log, text| {
            log.attachment(json!({"type": "queued_command", "commandMode": "task-notification", "prompt": text}))
        },
    ];
    for (word, expected) in
        [("completed", Completed), ("failed", Failed), ("killed", Interrupted), ("stopped", Interrupted)]
    {
        for (used, call) in [(0..1, "t1"), (1..2, ""), (2..3, "t1"), (0..3, "t1")] {
            let text = notification("a1", call, word);
            let main = carriers[used].iter().fold(background(), |log, carry| carry(log, &text));
            let agent = session(&files![main, busy()]).agents.remove(1);
            assert_eq!((agent.status, agent.runs.len(), second(agent.ended_at)), (expected, 1, Some(30)));
            assert_eq!(agent.error, (expected != Completed).then(|| format!("Agent {word}")));
        }
    }
}

#[test]
fn a_shell_jobs_notification_or_a_quoted_one_is_not_about_an_agent() {
    let quoted = notification("a1", "t1", "failed");
    let main = background().call("t2", "Bash", json!({})).result("t2", &quoted).prompt(&format!("What is {quoted}?"));
    let session = session(&files![main.prompt(&notification("b7", "t2", "completed")), busy()]);
    assert_eq!((session.agents.len(), session.agents[1].status), (2, Unfinished));
}

#[test]
fn a_foreground_result_gives_the_status_and_the_error() {
    let call = || Log::main().dispatch("t1", "Go.").at(9);
    for (main, expected, error) in [
        (call().completed("t1", "a1"), Completed, None),
        (call().error("t1", "<tool_use_error>Out of credit</tool_use_error>"), Failed, Some("Out of credit")),
        (call().error("t1", "[Request interrupted by user]"), Interrupted, Some("[Request interrupted by user]")),
        (call().error("t1", "Gone").with(json!({"toolCallEnded": "stopped_during_run"})), Interrupted, Some("Gone")),
    ] {
        let agent = session(&files![main, busy()]).agents.remove(1);
        assert_eq!((agent.status, agent.error.as_deref()), (expected, error));
    }
}

#[test]
fn without_a_word_from_the_parent_the_tail_decides() {
    for (log, expected) in [
        (busy().reply("m1", [1; 4]), Completed),
        (busy().call("t8", "SubagentHandback", json!({})).result("t8", "OK"), Completed),
        (busy().api_error("API Error: 529"), Failed),
        (busy().api_error("API Error: 529").reply("m1", [1; 4]), Completed),
        (busy().prompt("[Request interrupted by user]"), Interrupted),
        (busy().result("t9", "OK"), Unfinished),
        (busy().line("m1", text("Next I"), [1; 4], None), Unfinished),
        (busy().reply("m1", [1; 4]).prompt("More."), Unfinished),
    ] {
        assert_eq!(status(&files![background(), log.clone()]), expected, "{}", log.text());
    }
}

#[test]
fn the_latest_run_decides() {
    let resumed = || {
        let failed = background().prompt(&notification("a1", "t1", "failed"));
        failed.call("t2", "SendMessage", json!({"to": "a1"})).outcome("t2", json!({"resumedAgentId": "a1"}))
    };
    let failed = || busy().api_error("API Error: 529");
    assert_eq!(status(&files![resumed(), failed()]), Unfinished);
    assert_eq!(status(&files![resumed().prompt(&notification("a1", "t2", "completed")), failed()]), Completed);
}

#[test]
fn a_resume_that_was_refused_does_not_outweigh_later_news() {
    let main = background().dispatch_with("t2", json!({"resume": "a1"})).error("t2", "Cannot resume: still running");
    assert_eq!(status(&files![main.prompt(&notification("a1", "t1", "completed")), busy()]), Completed);
}

#[test]
fn stopping_a_task_interrupts_it_only_if_the_stop_worked() {
    let stop = || background().call("t2", "TaskStop", json!({"task_id": "a1"}));
    assert_eq!(status(&files![stop().result("t2", "Stopped"), busy()]), Interrupted);
    assert_eq!(status(&files![stop().error("t2", "No such task"), busy()]), Unfinished);
}

#[test]
fn a_dispatch_of_an_unknown_type_failed_and_lacks_no_transcript() {
    let report = report(&files![Log::main().dispatch("t1", "Go.").error("t1", "Agent type 'x' not found")]);
    assert_eq!((report.sessions[0].agents[1].status, report.cost.is_lower_bound), (Failed, false));
    assert_eq!(diagnostics(&report), NOTHING);
}

#[test]
fn a_hook_settles_only_what_the_transcript_leaves_open() {
    let state = |events: &[(&str, i64)]| -> File {
        let line = |&(event, second): &(&str, i64)| {
            let line = json!({"schemaVersion": 1, "hook_event_name": event, "timestamp": time(second),
                "session_id": SESSION, "agent_id": "a1", "agent_type": "reviewer"});
            format!("{line}\n")
        };
        (format!("state/session-{SESSION}.jsonl"), events.iter().map(line).collect::<String>().into_bytes())
    };
    let (start, stop) = ("SubagentStart", "SubagentStop");
    assert_eq!(status(&files![background(), busy(), state(&[(start, 1), (stop, 4)])]), Completed);
    assert_eq!(status(&files![background(), busy(), state(&[(stop, 4), (start, 9)])]), Unfinished);
    assert_eq!(status(&files![background(), busy().at(60).prompt("More."), state(&[(stop, 4)])]), Unfinished);
    assert_eq!(status(&files![background(), busy().api_error("API Error"), state(&[(stop, 9)])]), Failed);
}

#[test]
fn jerrys_file_speaks_only_of_the_agents_of_its_own_session() {
    let lifecycle = |session| -> File {
        let entry = json!({"session_id": session, "agent_type": "Explore", "status": "completed",
            "completed_at": "2026-06-01T09:00:09.123456+00:00"});
        ("subagent-lifecycle.json".to_owned(), json!({"agents": {"a1": entry}}).to_string().into_bytes())
    };
    for (id, expected) in [(SESSION, (Completed, Some("Explore"))), (OTHER, (Unfinished, None))] {
        let agent = session(&files![Log::main().prompt("Hello"), busy(), lifecycle(id)]).agents.remove(1);
        assert_eq!((agent.status, agent.subagent_type.as_deref()), expected);
    }
}
