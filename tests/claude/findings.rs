//! Each kind of finding fires from its threshold on, and a healthy run has none.

use crate::logs::*;
use crate::*;
use serde_json::json;

fn found(files: &[File]) -> Vec<String> {
    session(files).findings.iter().map(|it| format!("{:?}: {} {}", it.kind, it.agent_id, it.message)).collect()
}

fn bash(log: Log, command: &str, is_error: bool) -> Log {
    let id = format!("t{}", log.records.len());
    let log = log.call(&id, "Bash", json!({"command": command}));
    if is_error { log.error(&id, "Exit code 1") } else { log.result(&id, "OK") }
}

#[test]
fn a_healthy_run_has_none() {
    let main =
        Log::main().typed("plan", "").reply("m1", [5, 900_000, 0, 100_000]).reply("m2", [5, 50, 100_000, 59_000]);
    let main =
        bash(bash(bash(main, "test", true), "test", true), "test", false).dispatch("d1", "Go.").completed("d1", "a1");
    let worker = Log::worker("a1", "Go.").skill("s1", "money").skill("s2", "money");
    let helper = Log::agent("a2").prompt("Warmup").api_error("API Error: 500");
    assert_eq!(found(&files![main.prompt("[Request interrupted by user]"), worker, helper]), NOTHING);
}

#[test]
fn failures_come_first_and_lead_to_their_row() {
    let files = files![
        Log::main().reply("m1", [182_000, 1, 0, 0]).dispatch("t1", "Never.").error("t1", "Agent type 'x' not found"),
        Log::worker("a1", "Go.").prompt("[Request interrupted by user]"),
        Log::worker("a2", "Go.").api_error("API Error: 529 Overloaded"),
    ];
    let expected = [
        "Failed: a2 failed on an API error",
        "Failed: t1 failed to start",
        "Interrupted: a1 was interrupted",
        "ContextFull: main reached 91% of its context; 100% of its peak was its starting prompt",
    ];
    assert_eq!(found(&files), expected);
    let session = session(&files);
    let first = &session.findings[0];
    assert_eq!(first.detail.as_deref(), Some("API Error: 529 Overloaded"));
    assert!(first.row_id.is_some() && first.row_id == agent(&session, "a2").marks[0].row_id);
    let unstarted = &session.findings[1];
    assert_eq!((unstarted.row_id.as_deref(), unstarted.row_agent_id.as_deref()), (Some("t1"), Some("main")));
    assert_eq!(session.agents[0].troubled_descendants, 3);
}

#[test]
fn a_full_context_says_whether_its_window_is_assumed() {
    let files = files![Log::main().reply("m1", [160_000, 1, 0, 0])];
    for (settings, is_assumed) in [(json!({}), true), (json!({"windowTokens": 200_000}), false)] {
        assert_eq!(support::report_with(&files, settings).sessions[0].findings[0].is_window_assumed, is_assumed);
    }
}

fn severities(files: &[File]) -> Vec<String> {
    session(files).findings.iter().map(|it| format!("{:?} {:?}", it.severity, it.kind)).collect()
}

/// Reads a file that fills its context to this many tokens.
fn filled(log: Log, tokens: u64) -> Log {
    let log = log.prompt("Go.").line(
        "m1",
        tool_use("t1", "Read", json!({"file_path": "/shop/big.csv"})),
        [9000, 30, 0, 0],
        Some("tool_use"),
    );
    log.result("t1", &"a,b\n".repeat(tokens as usize)).reply("m2", [tokens, 5, 0, 0])
}

#[test]
fn mains_filling_and_compaction_are_one_note() {
    let log = Log::main().reply("m1", [90_000, 1, 0, 0]).compaction("manual", 90_000, None);
    assert_eq!(found(&files![log]), ["Compacted: main was compacted once, on request"]);
    let full = filled(Log::main(), 180_000);
    assert_eq!(severities(&files![full.clone()]), ["Info ContextFull"]);
    let compacted = files![full.compaction("manual", 90_000, None).compaction("auto", 180_000, None)];
    assert_eq!(severities(&compacted), ["Info Compacted"]);
    let message = "Compacted: main was compacted twice; 94% of its peak was results of Read for one file";
    assert_eq!(found(&compacted), [message]);
}

#[test]
fn a_subagent_that_ran_out_of_context_is_a_warning_that_leads_to_its_peak() {
    let agent = |tokens| filled(Log::agent("a1"), tokens);
    assert_eq!(severities(&files![agent(162_000)]), ["Info ContextFull"]);
    assert_eq!(severities(&files![agent(180_000)]), ["Warning ContextFull"]);
    let session = session(&files![agent(162_000).compaction("auto", 167_000, None).reply("m3", [9000, 5, 0, 0])]);
    let (finding, context) = (&session.findings[0], session.agents[1].context.as_ref().unwrap());
    assert_eq!(finding.message, "ran out of context; 94% of its peak was results of Read for one file");
    assert_eq!(finding.detail.as_deref(), Some("/shop/big.csv"));
    assert_eq!(finding.timestamp, context.series[1].timestamp);
    assert!(finding.row_id.is_some() && finding.row_id == context.windows[0].peak_row_id);
}

#[test]
fn a_share_of_the_peak_is_that_of_what_the_finding_names() {
    let finding = |sizes: &[u64]| {
        let (mut log, mut tokens) = (Log::agent("a1").prompt("Go."), 9000);
        for (at, size) in sizes.iter().enumerate() {
            let (id, path) = (format!("t{at}"), json!({"file_path": format!("/shop/{at}.csv")}));
            log = log.line(&id, tool_use(&id, "Read", path), [tokens, 0, 0, 0], Some("tool_use"));
            log = log.result(&id, &"a,b\n".repeat(*size as usize));
            tokens += size;
        }
        let finding = session(&files![log.reply("last", [tokens, 5, 0, 0])]).findings.remove(0);
        (finding.message.split_once("; ").unwrap().1.to_owned(), finding.detail)
    };
    assert_eq!(finding(&[57_000; 3]), ("95% of its peak was results of Read".to_owned(), None));
    let (message, file) = finding(&[40_000, 100_000, 31_000]);
    assert_eq!((&*message, file.as_deref()), ("55% of its peak was results of Read for one file", Some("/shop/1.csv")));
}

#[test]
fn asking_after_a_check_that_is_pending_is_no_loop() {
    let thrice = |command: &str, error: &str| {
        let fail = |log: Log, id| log.call(id, "Bash", json!({"command": command})).error(id, error);
        found(&files![["t1", "t2", "t3"].into_iter().fold(Log::main(), fail)]).len()
    };
    assert_eq!(thrice("gh pr checks 12", "Exit code 8\nlint\tpass\t20s"), 0);
    assert_eq!(thrice("./ci-status", "Exit code 2\nbuild: in progress"), 0);
    assert_eq!(thrice("sleep 20 && curl -f localhost:3000", "Exit code 7"), 0);
    assert_eq!(thrice("gh pr checks 12", "Exit code 1\nlint\tfail\t20s"), 1);
    assert_eq!(thrice("npm test", "Exit code 1\n4 passing\n1 pending\n2 failing"), 1);
}

#[test]
fn a_loop_is_one_call_failing_three_times_with_no_success_between() {
    let run = |calls: &[(&str, bool)]| {
        found(&files![calls.iter().fold(Log::main(), |log, &(command, is_error)| bash(log, command, is_error))])
    };
    let (fails, works) = (("make", true), ("make", false));
    assert_eq!(run(&[fails, ("ls", false), fails, fails]), ["ToolLoop: main made the same failing Bash call 3 times"]);
    assert_eq!(run(&[fails, fails, works, fails, fails]), NOTHING);
    assert_eq!(run(&[fails, ("lint", true), ("test", true)]), NOTHING);
}

#[test]
fn calls_that_differ_or_never_ran_or_follow_an_edit_are_no_loop() {
    let thrice =
        |step: &dyn Fn(Log, &str) -> Log| found(&files![["t1", "t2", "t3"].into_iter().fold(Log::main(), step)]);
    let read = |log: Log, id: &str, input| log.call(id, "Read", input);
    assert_eq!(thrice(&|log, id| read(log, id, json!({"file_path": "/a"})).error(id, "No such file")).len(), 1);
    assert_eq!(
        thrice(&|log, id| read(log, id, json!({"file_path": "/a", "pages": id})).error(id, "No such file")),
        NOTHING
    );
    for error in ["<tool_use_error>Sibling tool call errored</tool_use_error>", "The user doesn't want to proceed."] {
        assert_eq!(thrice(&|log, id| read(log, id, json!({"file_path": "/a"})).error(id, error)), NOTHING);
    }
    let edit = |log: Log, id: &str| log.call(id, "Edit", json!({"file_path": "/a"})).result(id, "OK");
    assert_eq!(thrice(&|log, id| bash(edit(log, &format!("edit-{id}")), "make", true)), NOTHING);
}

#[test]
fn a_skill_that_failed_is_named_and_one_that_was_loaded_three_times_is_not() {
    let log = Log::main().skill("t1", "money").skill("t2", "money").skill("t3", "money");
    let files = files![log.call("t4", "Skill", json!({"skill": "gone"})).error("t4", "Unknown skill")];
    assert_eq!(found(&files), ["SkillFailed: main could not load the skill gone"]);
    assert_eq!(session(&files).findings[0].detail.as_deref(), Some("Unknown skill"));
}

#[test]
fn rebuilds_count_from_a_dollar_and_15_percent_of_the_session_over_all_its_agents() {
    let write = |log: Log, id: &str, tokens| log.reply(id, [0, 0, 0, tokens]).by("claude-opus-5");
    let twice = |log: Log, id: &str| write(write(log, id, 100_000), &format!("{id}-again"), 100_000);
    // 100,000 tokens written at $6.25 that could have been read at $0.50, by each of two.
    let both = files![twice(Log::main(), "m1"), twice(Log::agent("a1"), "m2")];
    let expected =
        "CacheRebuild: a1 and 1 other agent rebuilt their prompt cache twice, for an extra $1.15, 46% of the session";
    assert_eq!(found(&both), [expected]);
    assert_eq!(found(&both[..1]), NOTHING);
    assert_eq!(found(&[both, files![Log::agent("a2").reply("m3", [0, 1_200_000, 0, 0])]].concat()), NOTHING);
    let compacted = write(write(Log::main(), "m1", 400_000).compaction("manual", 400_000, None), "m2", 300_000);
    assert_eq!(found(&files![compacted.clone()]).len(), 1);
    assert_eq!(found(&files![write(compacted, "m3", 300_000)]).len(), 2);
}

#[test]
fn costly_reloads_of_a_skill_are_waste() {
    let load = |log: Log, turn: u64| {
        log.preload("money", 60_000).reply(&format!("m{turn}"), [0, 0, turn * 20_000, 20_000]).by("claude-opus-5")
    };
    assert_eq!(severities(&files![(0..10).fold(Log::agent("a1"), load)]), ["Warning SkillRepeated"]);
}
