//! Failures that repeat, and the slowest calls and programs.

use crate::*;

fn numbered(number: u64) -> Chat {
    Chat::new(Log::session(&format!("{number:08}-1111-4111-8111-111111111111")), 20_000)
}

fn fail(chat: Chat, tool: &str, input: Value, error: &str) -> Chat {
    let id = chat.next_id();
    chat.respond(tool_use(&id, tool, input)).add(20, |log| log.error(&id, error))
}

fn run(chat: Chat, command: &str, error: &str) -> Chat {
    fail(chat, "Bash", json!({"command": command}), error).reply()
}

#[test]
fn a_failure_is_grouped_across_sessions_without_its_paths_and_numbers() {
    let error = |number| format!("Exit code 1\nError: no token in /home/dev/{number}/.ship after {number} tries");
    let profile = profile((1..=3).map(|number| run(numbered(number), "./ship", &error(number))));
    let [failure] = &profile.failures[..] else { panic!("{:#?}", profile.failures) };
    assert_eq!((&*failure.tool, &*failure.error), ("Bash", "Error: no token in … after … tries"));
    assert_eq!((failure.calls, failure.session_ids.len(), failure.duration_ms), (3, 3, 6000));
    // Writing the call, caching it and its error, and reading the context once more.
    assert_usd(failure.usd, 3.0 * (100.0 * 25.0 + 120.0 * 6.25 + 20_000.0 * 0.5) / 1e6);

    let advice = profile.advice.last().unwrap();
    assert_eq!((&*advice.kind, advice.usd, &advice.evidence), ("repeated-failure", failure.usd, &failure.places));
    assert!(advice.message.contains("3 times in 3 of 3 sessions") && advice.message.contains("./ship"));
}

#[test]
fn failing_tests_are_work_but_a_test_command_that_cannot_start_is_not() {
    let errors = |error: &str| -> Vec<_> {
        let profile = profile((1..=3).map(|number| run(numbered(number), "wrap bun test", error)));
        profile.failures.into_iter().map(|failure| failure.error).collect()
    };
    assert!(errors("Exit code 1\nError: 2 tests failed").is_empty());
    assert_eq!(errors("Exit code 2\nerror: unknown command 'bun'\n\nUsage: wrap"), ["error: unknown command 'bun'"]);
}

#[test]
fn a_slip_with_a_file_is_listed_but_is_no_advice_and_a_refusal_is_neither() {
    let chat = |number| {
        let chat = fail(numbered(number), "Edit", json!({"file_path": "/shop/a.ts"}), "No such text. Text: a");
        run(chat, "rm -r dist", "The user doesn't want to proceed with this tool use.")
    };
    let profile = profile((1..=3).map(chat));
    assert_eq!(profile.failures.iter().map(|it| &*it.error).collect::<Vec<_>>(), ["No such text"]);
    assert!(profile.advice.iter().all(|advice| advice.kind != "repeated-failure"));
}

fn slowest(log: Log) -> sidetrace::model::Slowest {
    support::library(&[File::from(log)], 1 << 20).profile(None, None).slowest
}

#[test]
fn a_sleep_before_a_command_is_not_that_commands_time() {
    let bash = |log: Log, id, command: &str| log.call(id, "Bash", json!({"command": command}));
    let log = bash(Log::main().prompt("Go."), "t1", "sleep 120 && gh run list").at(126).result("t1", "OK");
    let log = bash(log, "t2", "cargo test").at(157).result("t2", "OK");
    let slowest = slowest(bash(log, "t3", "sleep 60").at(218).result("t3", "OK").reply("m1", [10, 1, 0, 0]));
    let programs: Vec<_> = slowest.programs.iter().map(|it| (&*it.name, it.calls, it.duration_ms / 1000)).collect();
    assert_eq!(programs, [("sleep", 2, 180), ("cargo", 1, 30), ("gh", 1, 5)]);
    assert_eq!(slowest.calls.iter().map(|call| &*call.row_id).collect::<Vec<_>>(), ["t1", "t3", "t2"]);
    assert_eq!(slowest.working_ms, Some(219_000));
}

#[test]
fn a_call_that_waited_behind_another_or_for_permission_is_not_slow() {
    let log = Log::main().prompt("Go.").call("t1", "Bash", json!({"command": "make"}));
    let log = log.call("t2", "Bash", json!({"command": "ls"})).at(301).result("t1", "OK").at(301).result("t2", "OK");
    let log = log.call("t3", "Edit", json!({"file_path": "/shop/a.ts"})).at(900).result("t3", "OK");
    let log = log.call("t4", "Bash", json!({"command": "cat a.ts"})).at(1000).result("t4", "OK");
    let log = log.call("t5", "Bash", json!({"command": "git diff"})).at(9000).result("t5", "OK");
    let log = log.call("t6", "Bash", json!({"command": "make test"})).at(19_000).result("t6", "OK");
    assert_eq!(
        slowest(log).programs.iter().map(|it| (&*it.name, it.duration_ms)).collect::<Vec<_>>(),
        [("make", 300_000)]
    );
}

#[test]
fn a_script_that_fails_with_an_exit_code_is_judged_like_a_command() {
    let errors = |error: &str| -> Vec<_> {
        let profile = profile((1..=3).map(|number| fail(numbered(number), "exec", json!({}), error).reply()));
        profile.failures.into_iter().map(|failure| failure.error).collect()
    };
    assert!(errors("Exit code 1").is_empty());
    assert_eq!(errors("Exit code 127\nzsh: command not found: rg"), ["command not found: rg"]);
}
