//! A command that outlasts its call owns what its polls bring back.

use crate::agents::{assert_rows_match_the_report, errors};
use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::model::{Category, FindingKind};

fn running(process: u64) -> Value {
    format!("Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID {process}\nOutput:\n").into()
}

fn exited(code: i32, output: &str) -> Value {
    format!("Chunk ID: 2\nWall time: 1.0 seconds\nProcess exited with code {code}\nOutput:\n{output}").into()
}

fn started(command: &str) -> Rollout {
    Rollout::new(0).turn("Test the oven").uses("run", "exec_command", json!({"cmd": command}), running(7))
}

fn poll(log: Rollout, id: &str, typed: &str, result: Value) -> Rollout {
    log.uses(id, "write_stdin", json!({"session_id": 7, "chars": typed}), result)
}

/// Also checks that each row fails as its call does.
fn checked(log: Rollout) -> Agent {
    let log = log.answer("Tested.", [9000, 0, 10]);
    assert_rows_match_the_report(&files([log.clone()]));
    main_of(log)
}

#[test]
fn the_failure_is_the_commands_and_not_the_polls() {
    let main = checked(poll(poll(started("make test"), "p1", "", running(7)), "p2", "", exited(2, "burnt")));
    assert_eq!(errors(&main), [Some("Exit code 2 burnt"), None, None]);
    assert!(main.tool_calls.iter().all(|call| call.target.as_deref() == Some("make test")));
}

#[test]
fn a_slow_command_that_fails_again_and_again_is_a_loop() {
    let mut log = Rollout::new(0).turn("Test the oven");
    for attempt in 0..3 {
        log = log.uses(&format!("run{attempt}"), "exec_command", json!({"cmd": "make test"}), running(7));
        log = poll(log, &format!("poll{attempt}"), "", exited(2, "burnt"));
    }
    let findings = session([log]).findings;
    let found = findings.iter().find(|finding| finding.kind == FindingKind::ToolLoop).unwrap();
    assert_eq!(found.row_id.as_deref(), Some("run0"));
    assert_eq!(found.detail.as_deref(), Some("make test: Exit code 2 burnt"));
}

#[test]
fn the_output_is_put_down_to_the_command() {
    let main = checked(poll(started("pytest -v"), "p1", "", exited(0, &"passed\n".repeat(4000))));
    let rows = main.profile.unwrap().rows.into_iter().filter(|row| row.category == Category::Tool);
    let largest = rows.max_by_key(|row| row.tokens).unwrap();
    assert_eq!(largest.target.as_deref(), Some("pytest"));
    assert!(largest.tokens > 5000, "{largest:?}");
}

#[test]
fn a_poll_keeps_its_own_failure_and_a_stop_is_none() {
    let closed = "write_stdin failed: stdin is closed";
    assert_eq!(errors(&checked(poll(started("make test"), "p1", "y", closed.into()))), [None, Some(closed)]);
    assert_eq!(errors(&checked(poll(started("npm run dev"), "p1", "\u{3}", exited(130, "")))), [None, None]);
    let unknown = started("ls").uses("p1", "write_stdin", json!({"session_id": 8}), exited(1, "lost"));
    assert_eq!(errors(&checked(unknown)), [None, Some("Exit code 1 lost")]);
}

#[test]
fn it_is_followed_through_scripts_and_the_waits_for_them() {
    for printed in [r#"{"chunk_id":"1","session_id":7,"output":""}"#, "testing\nSESSION_ID=7"] {
        let script = json!(r#"text(await tools.exec_command({cmd: "make test"}))"#);
        let log =
            Rollout::new(0).turn("Test").uses("run", "exec", script, script_output("Script completed", &[printed]));
        let script = json!(r#"text(await tools.write_stdin({session_id: 7, chars: ""}))"#);
        let log =
            log.uses("p1", "exec", script, "Script running with cell ID 12\nWall time 11.0 seconds\nOutput:\n".into());
        let end = script_output("Script completed", &[r#"{"exit_code":2,"output":"burnt"}"#]);
        let main = checked(log.uses("p2", "wait", json!({"cell_id": "12"}), end));
        assert_eq!(errors(&main), [Some("Exit code 2 burnt"), None, None]);
        assert_eq!(main.tool_calls[2].target.as_deref(), Some("make test"));
    }
}

#[test]
fn an_end_that_is_logged_during_another_call_is_not_that_calls() {
    let end = |code| json!({"type": "CommandExecution", "id": "run", "command": ["bash", "-lc", "make test"], "exit_code": code});
    for (code, expected) in [(2, Some("Exit code 2")), (-1, None)] {
        let log = started("make test").call("other", "exec", json!(r#"await tools.exec_command({cmd: "ls"})"#));
        let log = log.paid([1000, 0, 10]).item(end(code)).result("other", script_output("Script completed", &[]));
        assert_eq!(errors(&checked(log)), [expected, None]);
    }
}
