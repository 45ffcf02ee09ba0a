//! What Claude Code adds to a context by itself: its rows, its names, and what is missing.

use crate::logs::*;
use crate::*;
use serde_json::json;

const LEDGER: &str = "---\nname: zebra-payroll\ndescription: Who is paid what\n---\nSee the ledger.";

fn hook(log: Log, text: &str) -> Log {
    log.attachment(json!({"type": "hook_additional_context", "hookName": "SessionStart", "content": [text]}))
}

#[test]
fn whatever_is_priced_has_a_row_that_a_search_finds() {
    let reminder =
        text("<system-reminder>PostToolUse:Read hook additional context: Mind the quince.</system-reminder>");
    let log = (hook(Log::main(), "Wash the plums."))
        .attachment(json!({"type": "skill_listing", "content": "- pruning: Cut the damsons"}))
        .attachment(
            json!({"type": "instructions", "files": [{"path": "/shop/CLAUDE.md", "content": "Stack the pears."}]}),
        )
        .attachment(
            json!({"type": "file", "filename": "/shop/figs.csv", "content": {"file": {"content": "medlars,3"}}}),
        )
        .attachment(json!({"type": "date"}))
        .with(json!({"rendered": [{"content": "It is cherry season."}]}))
        .attachment(json!({"type": "hook_system_message", "content": "Only the terminal saw the gooseberry."}))
        .prompt("Go.")
        .line("m1", tool_use("t1", "Read", json!({"file_path": "/a"})), [1000, 5, 0, 0], Some("tool_use"))
        .user(json!([{"type": "tool_result", "tool_use_id": "t1", "content": "Read."}, reminder]))
        .reply("m2", [1100, 5, 0, 0])
        .bare(json!({"type": "api-request-shape", "shape": {"system": [text("You sell apricots.")]}}));
    let files = files![log];
    conformance::rows::assert_links_resolve(&files);
    for word in ["plums", "damsons", "pears", "figs.csv", "medlars", "cherry", "quince", "apricots"] {
        assert_eq!(agents::hits(&files, SESSION, "main", word), 1, "{word}");
    }
    assert_eq!(agents::hits(&files, SESSION, "main", "gooseberry"), 0);
}

#[test]
fn a_prompt_that_reads_like_a_hook_names_none() {
    for prompt in ["zebra-payroll hook stopped working", "zebra hook feedback: slow", "Stop:zebra hook success: yes"] {
        let profile = main_agent(Log::main().prompt(prompt).reply("m1", [100, 1, 0, 0])).profile.unwrap();
        assert!(!format!("{:?}", profile.rows).contains("zebra"), "{prompt}");
    }
}

#[test]
fn front_matter_is_no_skill_if_the_listing_lacks_it_and_the_hook_does_not_call_it_one() {
    let used = |text: &str, offered: &str| {
        let log = hook(Log::main(), text).attachment(json!({"type": "skill_listing", "names": [offered]}));
        skills(&main_agent(log.prompt("Go.").reply("m1", [100, 1, 0, 0])))
    };
    assert_eq!(used(LEDGER, "pruning"), NOTHING);
    assert_eq!(used(LEDGER, "farm:zebra-payroll"), ["Injected:zebra-payroll"]);
    assert_eq!(used(&format!("Your zebra-payroll skill:\n{LEDGER}"), "pruning"), ["Injected:zebra-payroll"]);
}

#[test]
fn a_missing_transcript_leaves_no_estimate_of_what_is_missing() {
    let log = Log::main().prompt("Go.").line("m1", text(&"word ".repeat(400)), [1000, 1, 0, 0], None);
    assert!(report(&files![log.clone()]).cost.missing_usd > Some(0.0));
    let report = report(&files![log.dispatch("t1", "Go.").completed("t1", "a1")]);
    assert!(report.cost.is_lower_bound);
    assert_eq!((report.cost.missing_usd, report.sessions[0].cost.missing_usd), (None, None));
}

#[test]
fn output_is_split_into_thinking_and_calls() {
    let (tokens, content) = ([1000, 900, 0, 0], json!({"file_path": "/shop/a.txt", "content": "word ".repeat(200)}));
    let log = (Log::main().prompt("Go.").line("m1", json!({"type": "thinking", "thinking": ""}), tokens, None))
        .line("m1", tool_use("t1", "Write", content), tokens, Some("tool_use"))
        .with_usage(json!({"output_tokens_details": {"thinking_tokens": 600}}));
    let rows = main_agent(log).profile.unwrap().rows;
    let usd = |name| rows.iter().find(|row| row.name.as_deref() == Some(name)).unwrap().usd;
    assert_usd(usd("thinking"), 0.003);
    assert_usd(usd("Write"), 0.0015);
}
