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

/// An agent that spent this many cents, on output alone.
fn spender(id: &str, agent_type: &str, cents: u64) -> Vec<File> {
    files![Log::agent(id).prompt("Go.").reply(id, [0, cents * 2000, 0, 0]), meta(id, json!({"agentType": agent_type}))]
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
        "ContextFull: main reached 91% of its context",
    ];
    assert_eq!(found(&files), expected);
    let session = session(&files);
    let first = &session.findings[0];
    assert_eq!(first.detail.as_deref(), Some("API Error: 529 Overloaded"));
    assert!(first.row_id.is_some() && first.row_id == agent(&session, "a2").marks[0].row_id);
    assert_eq!(session.agents[0].troubled_descendants, 3);
}

#[test]
fn a_full_context_says_whether_its_window_is_assumed() {
    let files = files![Log::main().reply("m1", [160_000, 1, 0, 0])];
    for (settings, is_assumed) in [(json!({}), true), (json!({"windowTokens": 200_000}), false)] {
        assert_eq!(support::report_with(&files, settings).sessions[0].findings[0].is_window_assumed, is_assumed);
    }
}

#[test]
fn compactions_are_one_finding() {
    let log = Log::main().reply("m1", [90_000, 1, 0, 0]).compaction("manual", 90_000, None);
    assert_eq!(found(&files![log.clone()]), ["Compacted: main was compacted once, on request"]);
    assert_eq!(found(&files![log.compaction("auto", 170_000, None)]), ["Compacted: main was compacted twice"]);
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
fn a_skill_that_failed_or_was_loaded_three_times_is_named() {
    let log = Log::main().skill("t1", "money").skill("t2", "money").skill("t3", "money");
    let files = files![log.call("t4", "Skill", json!({"skill": "gone"})).error("t4", "Unknown skill")];
    let expected =
        ["SkillFailed: main could not load the skill gone", "SkillRepeated: main loaded the skill money 3 times"];
    assert_eq!(found(&files), expected);
    assert_eq!(session(&files).findings[0].detail.as_deref(), Some("Unknown skill"));
}

#[test]
fn a_cache_rebuild_counts_if_it_is_costly_and_no_compaction_explains_it() {
    let write = |log: Log, id, tokens| log.reply(id, [0, 0, 0, tokens]).by("claude-opus-5");
    let first = |tokens| write(Log::main(), "m1", tokens);
    // 80,000 tokens written at $6.25 that could have been read at $0.50.
    let expected = ["CacheRebuild: main rebuilt its prompt cache once, for an extra $0.46"];
    assert_eq!(found(&files![write(first(80_000), "m2", 81_000)]), expected);
    assert_eq!(found(&files![write(first(40_000), "m2", 41_000)]), NOTHING);
    let compacted = write(first(80_000).compaction("manual", 80_000, None), "m2", 70_000);
    assert_eq!(found(&files![compacted.clone()]).len(), 1);
    assert_eq!(found(&files![write(compacted, "m3", 70_000)]).len(), 2);
}

#[test]
fn one_agent_or_one_type_taking_most_of_the_cost_is_named() {
    let run = |cents: [u64; 3], last_type| {
        found(
            &[spender("a", "coder", cents[0]), spender("b", "coder", cents[1]), spender("c", last_type, cents[2])]
                .concat(),
        )
    };
    assert_eq!(run([20, 140, 40], "tester"), ["CostShare: b took 70% of the cost"]);
    assert_eq!(run([90, 70, 40], "tester"), ["CostShare: a and 1 more of its type took 80% of the cost"]);
    assert_eq!(run([90, 70, 40], "coder"), NOTHING);
    assert_eq!(run([2, 14, 4], "tester"), NOTHING);
}
