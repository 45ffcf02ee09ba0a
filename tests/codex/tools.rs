//! Calls, skills and plans, whether a tool is called directly or from a script.

use crate::agents::{assert_rows_match_the_report, errors, hits, outline, rows, skills};
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::TaskStatus;

const PATCH: &str = "*** Begin Patch\n*** Update File: skills/ovens/SKILL.md\n@@\n-a\n+b\n*** End Patch";

fn ran(command: &str, code: i32) -> serde_json::Value {
    json!({"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", command], "exit_code": code, "aggregated_output": "burnt"})
}

#[test]
fn failure_is_judged_from_the_result() {
    let log = Rollout::new(0)
        .turn("Bake")
        .shell("c1", "cat log", 0, "Process exited with code 1")
        .shell("c2", "make", 2, "no oven");
    let log = log
        .uses(
            "c3",
            "shell_command",
            json!({"command": "make"}),
            "Exit code: 1\nWall time: 0 seconds\nOutput:\ncold".into(),
        )
        .uses(
            "c4",
            "shell",
            json!({"command": ["bash", "-lc", "make"]}),
            json!({"output": "raw", "metadata": {"exit_code": 3}}),
        )
        .uses("c5", "apply_patch", PATCH.into(), "apply_patch verification failed: no such line".into())
        .uses("c6", "exec", "throw 1".into(), script_output("Script failed", &["Script error:\nError: broken"]))
        .uses(
            "c7",
            "exec",
            "text(r)".into(),
            script_output("Script completed", &[r#"{"exit_code":4,"output":"flat"}"#]),
        )
        .call("c8", "exec", "await tools.exec_command({cmd: 'make rye'})".into())
        .item(ran("make rye", 5))
        .result("c8", script_output("Script completed", &[]))
        .call("c9", "mcp__pantry__count", json!({}))
        .event(json!({"type": "mcp_tool_call_end", "call_id": "c9", "result": {"Err": "no pantry"}}))
        .result("c9", "no pantry".into());
    assert_rows_match_the_report(&files([log.clone()]));
    let main = main_of(log);
    let expected = [
        "Exit code 2 no oven",
        "Exit code 1 cold",
        "Exit code 3 raw",
        "apply_patch verification failed: no such line",
        "Error: broken",
        "Exit code 4 flat",
        "Exit code 5 burnt",
        "no pantry",
    ];
    assert_eq!(errors(&main), [None].into_iter().chain(expected.map(Some)).collect::<Vec<_>>());
    let targets = [3, 4, 7].map(|at| main.tool_calls[at].target.as_deref().unwrap());
    assert_eq!(targets, ["make", "skills/ovens/SKILL.md", "make rye"]);
}

#[test]
fn of_two_calls_at_once_only_the_one_that_failed_is_an_error() {
    let script = |command| format!("tools.exec_command({{cmd: '{command}'}})").into();
    let log = Rollout::new(0).turn("Bake").call("c1", "exec", script("ls")).call("c2", "exec", script("make"));
    let done = script_output("Script completed", &[]);
    let log = log.item(ran("ls", 0)).item(ran("make", 1)).result("c1", done.clone()).result("c2", done);
    assert_rows_match_the_report(&files([log.clone()]));
    assert_eq!(errors(&main_of(log)), [None, Some("Exit code 1 burnt")]);
}

#[test]
fn each_skill_that_a_script_reads_counts_once_and_by_its_own_exit_code() {
    let script = r#"await tools.exec_command({"cmd": "cat a/rye/SKILL.md"}); await tools.exec_command({cmd: `cat a/lost/SKILL.md`})"#;
    let call = Rollout::new(0).turn("Bake").call("c1", "exec", script.into());
    let with_items = call.clone().item(ran("cat a/rye/SKILL.md", 0)).item(ran("cat a/lost/SKILL.md", 1));
    let printed = script_output("Script completed", &[r#"{"exit_code":0}"#, r#"{"exit_code":1}"#]);
    for log in [with_items.result("c1", script_output("Script completed", &[])), call.result("c1", printed)] {
        assert_eq!(skills(&main_of(log)), ["Read rye", "Read lost failed"]);
    }
}

#[test]
fn skills_are_typed_read_or_invoked_and_others_are_only_on_offer() {
    let listing = "<skills_instructions>\n- Use them: well\n- shop:rye: Dark: sour (file: r1/rye/SKILL.md)\n- ovens: (file: r1/ovens/SKILL.md)";
    let log = Rollout::old(0).message("developer", listing).turn("Use $kneading").skill("kneading");
    let log = log
        .shell("c1", "sed -n 1,99p skills/rye/SKILL.md", 0, "Sour.")
        .shell("c2", "find skills -name SKILL.md", 0, "")
        .shell("c3", "cat skills/ovens/SKILL.md", 0, "Hot.")
        .uses("c4", "apply_patch", PATCH.into(), "Done".into())
        .line(
            "response_item",
            json!({"type": "function_call", "namespace": "skills", "name": "read", "call_id": "c5",
            "arguments": r#"{"package": "skill://shop/glaze"}"#}),
        );
    let session = session([log]);
    assert_eq!(skills(&session.agents[0]), ["Typed kneading", "Read rye", "Invoked glaze"]);
    assert_eq!(session.skills_offered, ["ovens", "shop:rye"]);
}

#[test]
fn the_last_plan_gives_the_tasks() {
    let direct =
        json!({"plan": [{"step": "Mix", "status": "completed"}, {"step": "Bake 'it'", "status": "in_progress"}]});
    let script = r#"tools.update_plan({plan: [{step: "Mix", status: 'completed'}, {"status": "in_progress", step: 'Bake \'it\''}]})"#;
    for (name, input) in [("update_plan", direct), ("exec", script.into())] {
        let log = Rollout::new(0).turn("Bake").call("c1", "update_plan", json!({"plan": [{"step": "Think"}]}));
        let tasks = session([log.call("c2", name, input)]).tasks;
        let tasks: Vec<_> = tasks.iter().map(|task| (task.subject.as_str(), task.status)).collect();
        assert_eq!(tasks, [("Mix", TaskStatus::Completed), ("Bake 'it'", TaskStatus::InProgress)]);
    }
}

#[test]
fn a_transcript_shows_each_message_once() {
    for is_new in [false, true] {
        let log = Rollout::start(0, is_new).message("user", "<environment_context>bash</environment_context>");
        let thought = json!({"type": "reasoning", "summary": [{"text": "Flour first."}], "encrypted_content": "gAAAA"});
        let log = log.turn("<task>Bake the rye</task>").line("response_item", thought).shell("c1", "ls", 1, "no rye");
        let files = files([log.event(json!({"type": "agent_message", "message": "Done."})).answer("Done.", [1, 0, 1])]);
        let expected = [
            "Event You are a coding agent.",
            "Event <environment_context>bash</environment_context>",
            "Prompt <task>Bake the rye</task>",
            "Thinking Flour first.",
            "Tool! ls",
            "Text Done.",
        ];
        assert_eq!(outline(&rows(&files, &id(0), "main")), expected);
        assert_eq!(hits(&files, &id(0), "main", "RYE"), 2);
    }
}
