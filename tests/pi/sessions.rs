//! One agent: its tree, its copies, its tools and its files.

use crate::agents::{errors, hits, opened, skills, tokens};
use crate::logs::*;
use crate::{report, session};
use serde_json::json;
use sidetrace::model::{Category, Status};

fn start() -> Log {
    Log::new("mill", 0).system().prompt("Grind the rye.")
}

#[test]
fn an_abandoned_branch_is_paid_for_and_leaves_the_context() {
    let trunk = start().call("c1", "bash", json!({"command": "ls"}), [1000, 10, 0, 0]).result("c1", &"a ".repeat(1000));
    let trunk = trunk.reply([1510, 10, 0, 0]);
    let branch = (trunk.clone().prompt("Read it.").call("c2", "read", json!({"path": "sacks.csv"}), [1540, 10, 0, 0]))
        .result("c2", &"b ".repeat(16_000))
        .reply([9550, 10, 0, 0]);
    let main = session(&[&branch.back_to(&trunk.leaf).prompt("Skip it.").reply([1540, 10, 0, 0])]).agents.remove(0);
    assert_eq!(tokens(&main), [5, 15_140, 50, 0, 0]);
    let profile = main.profile.unwrap();
    assert_eq!(profile.stack[&Category::Tool], [0, 500, 500, 8500, 500]);
    let file = profile.rows.iter().find(|row| row.category == Category::Tool && row.tokens == 8000).unwrap();
    assert!((file.usd - 0.008).abs() < 1e-9, "one request held it, and it cost {}", file.usd);
}

#[test]
fn a_fork_counts_only_what_came_after_its_copy() {
    let original = start().reply([1000, 10, 0, 0]);
    let fork = original.fork("fork").prompt("Now the wheat.").reply([1100, 20, 0, 0]);
    assert_eq!(report(&[&original, &fork]).usage.input_tokens, 2100);
    let alone = session(&[&fork]);
    assert_eq!((alone.usage.input_tokens, alone.inherited_usage.input_tokens), (1100, 1000));
    assert_eq!(alone.title.as_deref(), Some("Now the wheat."));
}

#[test]
fn a_summary_is_priced_by_the_model_of_its_own_branch_and_is_no_context() {
    let trunk = start().reply([1000, 0, 0, 0]);
    let other =
        trunk.clone().prompt("Think harder.").reply([2000, 0, 0, 0]).with("/message/model", json!("claude-opus-5"));
    let warming = json!({"type": "usage", "kind": "cache_warm", "model": HAIKU, "usage": usage([0, 0, 90_000, 0])});
    let main = session(&[&other.back_to(&trunk.leaf).compaction([50_000, 0, 0, 0]).entry(warming)]).agents.remove(0);
    assert!((main.cost.usd - (0.001 + 0.01 + 0.05 + 0.009)).abs() < 1e-9, "{:?}", main.cost);
    assert_eq!((main.usage.requests, main.context.unwrap().peak_tokens, main.cost.is_lower_bound), (4, 2000, false));
}

#[test]
fn a_compaction_is_automatic_in_the_middle_of_a_turn_or_at_the_end_of_the_window() {
    let is_automatic = |log: Log, tokens_before: u64| {
        let log = log.compaction([1; 4]).with("/tokensBefore", json!(tokens_before));
        session(&[&log]).agents.remove(0).context.unwrap().compactions[0].is_automatic
    };
    let answered = || start().reply([1000, 1, 0, 0]);
    assert!(!is_automatic(answered(), 9000));
    assert!(is_automatic(answered(), 190_000));
    assert!(is_automatic(answered().prompt("More.").error("400 prompt is too long"), 9000));
    assert!(is_automatic(start().call("c1", "bash", json!({}), [1000, 1, 0, 0]).result("c1", "OK"), 9000));
}

#[test]
fn the_logged_cost_counts_only_if_it_was_billed_or_the_model_has_no_price() {
    let cost = |model: &str, cost| {
        let log = start().reply([1000, 0, 0, 0]).with("/message/model", json!(model));
        report(&[&log.with("/message/usage/cost", cost)]).cost
    };
    assert_eq!(cost(HAIKU, json!({"total": 0.5})).usd, 0.001);
    assert_eq!(cost(HAIKU, json!({"total": 0.5, "totalFromProvider": true})).usd, 0.5);
    assert_eq!(cost("house-model", json!({"total": 0.5})).usd, 0.5);
    assert_eq!(cost("house-model", json!({"total": 0})).unpriced_models, ["house-model"]);
}

#[test]
fn the_last_response_gives_the_status() {
    let refusal = r#"400 {"error":{"message":"Too long."}}"#;
    for (log, status, error) in [
        (start().error(refusal), Status::Failed, Some("400 Too long.")),
        (start().error(refusal).reply([1; 4]), Status::Completed, None),
        (start().response(json!([text("Once")]), [1; 4], "aborted"), Status::Interrupted, None),
        (start().reply([1; 4]).prompt("More."), Status::Unfinished, None),
    ] {
        let main = session(&[&log]).agents.remove(0);
        assert_eq!((main.status, main.error.as_deref()), (status, error));
    }
}

#[test]
fn skills_are_read_or_typed_and_a_failed_command_keeps_its_code() {
    let typed = "<skill name=\"weigh\" location=\"/skills/weigh/SKILL.md\">\nUse the scale.\n</skill>\n\nten sacks";
    let log = (start().call("c1", "read", json!({"path": "skills/sieve/SKILL.md"}), [1; 4]).result("c1", "Shake it."))
        .call("c2", "bash", json!({"command": "ls nowhere"}), [1; 4])
        .result("c2", "No such file\n\nCommand exited with code 2")
        .with("/message/isError", json!(true))
        .prompt(typed)
        .reply([1; 4]);
    let session = session(&[&log]);
    assert_eq!(skills(&session.agents[0]), ["Read sieve", "Typed weigh"]);
    assert_eq!(errors(&session.agents[0]), [None, Some("Exit code 2 No such file")]);
    assert_eq!(session.skills_offered, ["sieve", "weigh"]);
    for text in ["Oil the gears", "help in a mill", "Use the scale", "ten sacks"] {
        assert_eq!(hits(&vec![log.file()], "mill", "main", text), 1, "{text}");
    }
}

#[test]
fn nothing_outside_the_sessions_is_opened() {
    let log = format!("sessions/--srv--/{}.jsonl", stem("mill"));
    let others =
        ["auth.json", "models.json", "mcp.json", "mcp-auth.json", "sessions/--srv--/subagent-artifacts/a.jsonl"];
    for home in [".pi/agent/", "agent/", "moved/", ""] {
        let paths: Vec<_> = others.iter().copied().chain([log.as_str()]).map(|path| format!("{home}{path}")).collect();
        assert_eq!(opened(&paths.iter().map(String::as_str).collect::<Vec<_>>()), [format!("{home}{log}")]);
    }
}
