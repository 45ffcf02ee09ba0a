//! What `codex exec --json` prints.

use crate::agents::{Files, assert_rows_match_the_report, errors, hits, outline, rows, skills, tokens};
use crate::logs::*;
use crate::support;
use fastrand::Rng;
use serde_json::{Value, json};
use sidetrace::model::{LogFormat, Status, TaskStatus};

mod properties {
    crate::conformance!(super::invented);
}

fn command(number: u64, script: &str, code: i32, output: &str) -> Vec<Value> {
    let item = |code: Option<i32>, status, output| {
        json!({"id": format!("item_{number}"), "type": "command_execution", "command": format!("/bin/bash -lc '{script}'"),
            "aggregated_output": output, "exit_code": code, "status": status})
    };
    let ended = item(Some(code), if code == 0 { "completed" } else { "failed" }, output);
    vec![json!({"type": "item.started", "item": item(None, "in_progress", "")}), done(ended)]
}

fn done(item: Value) -> Value {
    json!({"type": "item.completed", "item": item})
}

/// With the thread's running total of input, cached input and output.
fn answer(text: &str, [input, cached, output]: [u64; 3]) -> Vec<Value> {
    let usage = json!({"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output});
    vec![
        done(json!({"id": "item_99", "type": "agent_message", "text": text})),
        json!({"type": "turn.completed", "usage": usage}),
    ]
}

fn run(thread: u64, events: &[Vec<Value>]) -> String {
    let start = [json!({"type": "thread.started", "thread_id": id(thread)}), json!({"type": "turn.started"})];
    start.iter().chain(events.iter().flatten()).map(|event| format!("{event}\n")).collect()
}

fn saved<const N: usize>(texts: [String; N]) -> Files {
    texts.into_iter().enumerate().map(|(at, text)| (format!("ci/run{at}.jsonl"), text.into_bytes())).collect()
}

fn invented(random: &mut Rng) -> Files {
    let mut invent = |thread| {
        let mut events: Vec<_> =
            (0..random.u64(..4)).map(|at| command(at, "make 🍞", random.i32(0..2), "loaf")).collect();
        events.push(answer("Baked.", [random.u64(1000..9000), random.u64(..1000), 40]));
        run(thread, &events)
    };
    saved([invent(0), invent(1)])
}

#[test]
fn a_run_has_its_calls_skills_tasks_and_totals() {
    let plan = json!({"id": "item_2", "type": "todo_list", "items": [{"text": "Mix", "completed": true}]});
    let items = vec![
        json!({"type": "item.started", "item": plan}),
        done(
            json!({"id": "item_3", "type": "file_change", "changes": [{"path": "oven.ts", "kind": "update"}], "status": "completed"}),
        ),
        done(
            json!({"id": "item_4", "type": "mcp_tool_call", "server": "mill", "tool": "order", "arguments": {"kg": 5},
            "result": null, "error": {"message": "No rye"}, "status": "failed"}),
        ),
        done(plan),
    ];
    let commands =
        [command(0, "cat skills/ovens/SKILL.md", 0, "Preheat."), command(1, "make test", 2, "burnt")].concat();
    let files = saved([run(0, &[commands, items, answer("Baked.", [9000, 6000, 70])])]);
    assert_rows_match_the_report(&files);
    let expected =
        ["Tool cat skills/ovens/SKILL.md", "Tool! make test", "Tool Mix", "Tool oven.ts", "Tool! 5", "Text Baked."];
    assert_eq!(outline(&rows(&files, &id(0), "main")), expected);
    assert_eq!(hits(&files, &id(0), "main", "burnt"), 1);

    let report = support::report(&files);
    let (session, main) = (&report.sessions[0], &report.sessions[0].agents[0]);
    assert_eq!(
        (session.format, main.status, tokens(main)),
        (LogFormat::Codex, Status::Completed, [0, 3000, 70, 6000, 0])
    );
    assert_eq!(errors(main), [None, Some("Exit code 2 burnt"), None, None, Some("No rye")]);
    assert_eq!((skills(main), session.tasks[0].status), (vec!["Read ovens".to_owned()], TaskStatus::Completed));
    assert_eq!(session.cost.unpriced_models, ["unknown"]);
}

#[test]
fn a_resumed_or_copied_run_counts_once() {
    let first = run(0, &[command(0, "ls", 0, "rye"), answer("Listed.", [5000, 0, 50])]);
    let second = run(0, &[command(0, "make", 0, "loaf"), answer("Made.", [12_000, 5000, 80])]);
    let other = run(1, &[answer("Other.", [100, 0, 1])]);
    let apart = saved([second.clone(), first.clone(), first.clone(), other.clone()]);
    for files in [apart, saved([first + &other + &second])] {
        assert_eq!(outline(&rows(&files, &id(0), "main")), ["Tool ls", "Text Listed.", "Tool make", "Text Made."]);
        let usage = support::report(&files).usage;
        assert_eq!([usage.input_tokens, usage.cache_read_input_tokens, usage.output_tokens], [7100, 5000, 81]);
    }
}

#[test]
fn a_run_that_failed_or_was_killed_says_so() {
    let failed = vec![json!({"type": "turn.failed", "error": {"message": "Quota exceeded"}})];
    let killed = command(0, "make", 0, "")[..1].to_vec();
    for (events, status, error) in
        [(failed, Status::Failed, Some("Quota exceeded")), (killed, Status::Unfinished, None)]
    {
        let files = saved([run(0, &[events])]);
        assert_rows_match_the_report(&files);
        let session = support::report(&files).sessions.remove(0);
        assert_eq!((session.agents[0].status, session.agents[0].error.as_deref()), (status, error));
        assert!(session.cost.is_lower_bound);
    }
}

#[test]
fn its_subagents_are_known_by_their_calls() {
    let call = |number, tool, state| {
        vec![done(
            json!({"id": format!("item_{number}"), "type": "collab_tool_call", "tool": tool, "prompt": "Proof it",
            "receiver_thread_ids": [id(5)], "agents_states": {id(5): state}, "status": "completed"}),
        )]
    };
    let spawn = call(0, "spawn_agent", json!({"status": "running"}));
    let wait = call(1, "wait", json!({"status": "errored", "message": "Too cold"}));
    let session = support::report(&saved([run(0, &[spawn, wait, answer("Failed.", [900, 0, 9])])])).sessions.remove(0);
    let agent = support::agent(&session, &id(5));
    assert_eq!((agent.status, agent.error.as_deref(), agent.is_partial), (Status::Failed, Some("Too cold"), true));
    assert!(session.cost.is_lower_bound);
}

#[test]
fn the_rollout_of_the_same_run_is_read_instead() {
    let mut files = saved([run(0, &[answer("Baked.", [5000, 0, 50])])]);
    files.push(Rollout::new(0).turn("Bake").answer("Baked.", [5000, 0, 50]).file());
    let report = support::report(&files);
    assert_eq!((report.sessions.len(), report.usage.requests, report.usage.input_tokens), (1, 1, 5000));
}
