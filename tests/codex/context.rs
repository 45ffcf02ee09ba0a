//! What entered the context, and whose words it was.

use crate::agents::{assert_rows_match_the_report, outline, rows};
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::{AgentProfileRow, Category, Status};

const GOAL: &str = "<codex_internal_context source=\"goal\">\nGo on.\n<objective>\nBake the rye\n</objective>\n</codex_internal_context>";

fn tool_rows(log: Rollout) -> Vec<AgentProfileRow> {
    main_of(log).profile.unwrap().rows.into_iter().filter(|row| row.category == Category::Tool).collect()
}

#[test]
fn a_goal_is_a_turns_prompt() {
    for goal in [GOAL, "<goal_context>\n<untrusted_objective>\nBake the rye\n</untrusted_objective>\n</goal_context>"] {
        let log = Rollout::old(0).begin(&id(1)).message("user", goal).shell("c1", "ls", 0, "rye");
        let died = session([log.clone().end(json!({}))]);
        assert_eq!((died.title.as_deref(), died.agents[0].status), (Some("Bake the rye"), Status::Failed));
        let compacted = log.line("compacted", json!({"message": ""})).answer("Baked.", [500, 0, 5]);
        assert_rows_match_the_report(&files([compacted.clone()]));
        assert!(main_of(compacted).context.unwrap().compactions[0].is_automatic);
    }
}

#[test]
fn what_an_editor_sends_first_is_not_the_title() {
    for start in
        ["# Context from my IDE setup:\n\n## Active file: oven.ts", "\n# Files mentioned by the user:\n\n## rye.png"]
    {
        let prompt = format!("{start}\n\n## My request for Codex:\nBake the rye\n");
        let log = Rollout::new(0).turn(&prompt).answer("Baked.", [500, 0, 5]);
        assert_eq!(outline(&rows(&files([log.clone()]), &id(0), "main"))[1], "Prompt Bake the rye");
        assert_eq!(session([log]).title.as_deref(), Some("Bake the rye"));
    }
}

#[test]
fn a_result_weighs_what_the_model_was_given() {
    let policy = json!({"truncation_policy": {"mode": "tokens", "limit": 10_000}});
    for is_on_the_line in [true, false] {
        let log = Rollout::new(0)
            .turn("Compare")
            .line("turn_context", if is_on_the_line { json!({}) } else { policy.clone() });
        let log = log.call("c1", "read_log", json!({})).call("c2", "read_plan", json!({})).paid([9000, 0, 0]);
        let mut log = log.result("c1", "rye ".repeat(40_000).into());
        if is_on_the_line {
            log.lines.last_mut().unwrap()["metadata"] = json!({"fallback_token_limit_override": 12_000});
        }
        let rows = tool_rows(log.result("c2", "oat ".repeat(8000).into()).answer("Alike.", [29_000, 0, 5]));
        let tokens = |name| rows.iter().find(|row| row.name.as_deref() == Some(name)).unwrap().tokens;
        assert!(tokens("read_log").abs_diff(12_000) < 200 && tokens("read_plan").abs_diff(8000) < 200, "{rows:?}");
    }
}

#[test]
fn a_script_is_known_by_the_tool_inside() {
    for (tool, server) in [("mcp__ledger__list_orders", Some("ledger")), ("web__run", None)] {
        let script = json!(format!("text(await tools.{tool}({{state: 'open'}}))"));
        let log = Rollout::new(0).turn("List").uses("c1", "exec", script, script_output("Script completed", &["rye"]));
        let rows = tool_rows(log.answer("Listed.", [2000, 0, 5]));
        assert_eq!((rows[0].name.as_deref(), rows[0].server.as_deref()), (Some(tool), server));
    }
}

#[test]
fn tools_that_the_log_leaves_out_are_not_put_down_to_the_list_of_skills() {
    let skills = format!("<skills_instructions>{}</skills_instructions>", "rye ".repeat(4000));
    let log = Rollout::new(0).with_meta(json!({"base_instructions": {"text": "oat ".repeat(4000)}}));
    let log = log.message("developer", &skills).turn("Bake").call("c1", "read_log", json!({})).paid([14_000, 0, 0]);
    // The result shows that a token is four characters, so the tools are 6,000 of the first 14,000.
    let log = log.result("c1", "rye ".repeat(4000).into()).answer("Baked.", [18_000, 0, 5]);
    let rows = main_of(log).profile.unwrap().rows;
    let list = rows.iter().find(|row| row.name.as_deref() == Some("skills_instructions")).unwrap();
    assert!(list.tokens.abs_diff(4000) < 100, "{list:?}");
}

#[test]
fn large_results_of_scripts_that_name_no_command_get_no_advice() {
    let printed = "rye ".repeat(9000);
    let run = |log: Rollout, at: u64, script: &str| {
        let id = format!("c{at}");
        let log = log.call(&id, "exec", json!(script)).paid([1000 + 9000 * at, 0, 0]);
        log.result(&id, script_output("Script completed", &[&printed]))
    };
    let advice = |script| {
        let log = run(run(Rollout::new(0).turn("Bake"), 0, script), 1, script).answer("Baked.", [19_000, 0, 5]);
        let advice = support::library(&files([log]), 1 << 20).profile(None, None).advice;
        Vec::from_iter(advice.into_iter().map(|it| it.title))
    };
    assert_eq!(advice("text(await tools.exec_command({cmd: 'git log'}))"), ["Have git print less"]);
    assert_eq!(advice("for (const cmd of all) text(await tools.exec_command({cmd}))"), [""; 0]);
}

#[test]
fn everything_that_is_priced_has_a_row() {
    let log = Rollout::new(0).begin(&id(1)).message("user", "Text that no event calls a prompt").skill("kneading");
    let log = log
        .shell("c1", "ls", 0, "rye")
        .call("c2", "view_image", json!({}))
        .paid([3000, 0, 10])
        .result("c2", "Seen".into());
    let files = files([log.shell("c3", "ls", 0, "rye")]);
    assert_rows_match_the_report(&files);
    let rows = support::report(&files).sessions.remove(0).agents.remove(0).profile.unwrap().rows;
    let named: Vec<_> = rows.iter().filter(|row| row.name.is_some() && row.tokens > 0).collect();
    assert!(named.iter().any(|row| row.name.as_deref() == Some("context")), "{named:#?}");
    assert!(named.iter().all(|row| row.row_id.is_some()), "{named:#?}");
}

#[test]
fn records_that_say_nothing_of_the_work_are_known() {
    let kinds = ["security_risk_score", "retained_context", "realtime_item", "dynamic_tools_updated"];
    let log = kinds.iter().fold(Rollout::new(0).turn("Bake"), |log, kind| log.line(kind, json!({"id": "1"})));
    assert_eq!(report([log.answer("Baked.", [500, 0, 5])]).diagnostics, []);
}
