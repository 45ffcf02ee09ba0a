//! Agents, skills, tools and files.

use crate::agents::{errors, hits, opened, skills};
use crate::{outline, session, start, support};
use serde_json::json;

#[test]
fn a_subagent_hangs_under_its_caller_and_its_first_end_counts() {
    let nested = start().dispatch("1").dispatch("2").paid([200, 1, 0]).reply().ended(false);
    let log = nested.by("a1").ended(true).by("a2").ended(true);
    let session = session(&log);
    assert_eq!(outline(&session), ["main Unfinished 0 0", "a1 Interrupted 0 0", "a2 Completed 1 200"]);
    assert_eq!(session.agents[2].parent_id.as_deref(), Some("a1"));
}

#[test]
fn a_rewind_makes_the_cost_a_lower_bound() {
    let answered = || start().paid([200, 1, 0]).reply();
    assert!(!session(&answered()).cost.is_lower_bound);
    let rewound = answered().event("session.info", json!({"infoType": "rewind", "message": "Rewound."}));
    assert!(session(&rewound).cost.is_lower_bound);
}

#[test]
fn writing_to_an_agent_begins_another_run() {
    let first = start().dispatch("1").reply().ended(false).result("1", "Started.");
    let log = first.call("2", "write_agent", json!({"agent_id": "a1"})).by("a1").prompt("Once more.").reply();
    let agent = session(&log).agents.remove(1);
    let runs: Vec<_> = agent.runs.iter().map(|run| (run.tool_use_id.as_deref(), run.ended_at.is_some())).collect();
    assert_eq!(runs, [(Some("1"), true), (Some("2"), true)]);
}

#[test]
fn a_skill_counts_by_its_trigger_and_a_command_fails_by_its_exit_code() {
    let loaded = |name: &str, trigger: &str| json!({"name": name, "trigger": trigger, "content": "Shake it."});
    let log = (start().call("1", "skill", json!({"skill": "sieve"})).result("1", "Loaded."))
        .event("skill.invoked", loaded("sieve", "agent-invoked"))
        .call("2", "bash", json!({"command": "ls nowhere"}))
        .result("2", "No such file <exited with exit code 2>")
        .event("skill.invoked", loaded("weigh", "user-invoked"))
        .prompt("/weigh ten sacks");
    let main = session(&log).agents.remove(0);
    assert_eq!(skills(&main), ["Invoked sieve", "Typed weigh"]);
    assert!(errors(&main)[1].is_some_and(|error| error.starts_with("Exit code 2 No such file")));
    let uses = main.skills.unwrap();
    assert_eq!((uses[0].size_chars, uses[1].args.as_deref()), (Some(9), Some("ten sacks")));
}

#[test]
fn a_system_prompt_that_is_logged_again_loads_its_instructions_once() {
    let log = start().paid([1000, 5, 0]).reply().prompt("More.").system().paid([1010, 5, 0]).reply();
    let session = session(&log);
    let rows = &session.agents[0].profile.as_ref().unwrap().rows;
    let loads: u64 =
        rows.iter().filter(|row| row.name.as_deref() == Some("instruction-file")).map(|row| row.loads).sum();
    assert_eq!((loads, session.skills_offered.as_slice()), (1, ["sieve".to_owned()].as_slice()));
    assert_eq!(hits(&vec![log.file()], "mill", "main", "help in a mill"), 1);
}

#[test]
fn the_title_is_the_workspaces_and_nothing_else_is_opened() {
    let workspace = (".copilot/session-state/mill/workspace.yaml".to_owned(), b"id: mill\nname: Rye day\n".to_vec());
    assert_eq!(support::report(&[start().file(), workspace]).sessions[0].title.as_deref(), Some("Rye day"));

    let others =
        ["config.json", "providers.json", "mcp-config.json", "mcp-secrets/a.jsonl", "logs/a.jsonl", "session-store.db"];
    let log = "session-state/mill/events.jsonl";
    for home in [".copilot/", "moved/", ""] {
        let all = others
            .iter()
            .chain(&[log, "session-state/mill/files/a.jsonl"])
            .map(|path| format!("{home}{path}"))
            .collect::<Vec<_>>();
        assert_eq!(opened(&all.iter().map(String::as_str).collect::<Vec<_>>()), [format!("{home}{log}")]);
    }
}
