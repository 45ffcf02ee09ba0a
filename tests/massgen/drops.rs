//! Which files are opened, and what each kind of drop gives.

use crate::logs::*;
use crate::{agent, diagnostic_kinds, report, session, tree};
use serde_json::json;

const WHOLE: [&str; 5] =
    ["main Completed 0", "a Completed 5000", "a/soil Completed 0", "a/soil/inner Completed 700", "b Completed 3000"];

fn under(folder: &str, files: &Files) -> Files {
    files.iter().map(|(path, text)| (format!("{folder}/{path}"), text.clone())).collect()
}

fn renamed(files: &Files, from: &str, to: &str) -> Files {
    files.iter().map(|(path, text)| (path.replacen(from, to, 1), text.clone())).collect()
}

#[test]
fn every_folder_above_the_attempt_gives_the_whole_run() {
    let run = finished_run();
    for files in [
        run.clone(),
        under("mill", &run),
        under("workspaces/subagents/workspace", &run),
        renamed(&run, ".massgen", "saved logs"),
        dropped(&run, ".massgen/massgen_logs"),
        dropped(&run, LOG),
        renamed(&dropped(&run, LOG), "log_20260301_100000_000001", "monday"),
        dropped(&run, &format!("{LOG}/turn_1")),
        dropped(&run, ATTEMPT),
    ] {
        let session = session(&files);
        assert_eq!(tree(&session), WHOLE, "{}", files[0].0);
        assert_eq!(session.id, "log_20260301_100000_000001");
        assert_eq!(diagnostic_kinds(&files), [""; 0], "{}", files[0].0);
    }
}

#[test]
fn a_run_that_is_dropped_twice_counts_once() {
    let run = finished_run();
    assert_eq!(tree(&session(&[under("2", &run), dropped(&run, LOG), run].concat())), WHOLE);
}

#[test]
fn subagent_logs_inside_the_attempt_are_read() {
    let files = renamed(&without(&finished_run(), "/workspace/"), SUBAGENT_LOGS, &format!("{ATTEMPT}/subagents"));
    assert_eq!(tree(&session(&dropped(&files, LOG))), WHOLE);
}

#[test]
fn a_lone_subagent_is_a_session_that_bears_its_name() {
    let run = finished_run();
    for folder in [
        format!("{SUBAGENT_LOGS}/soil"),
        format!("{SUBAGENT_LOGS}/soil/full_logs"),
        ".massgen/subagent_logs".to_owned(),
        format!("{ATTEMPT}/final/a/workspace/subagents"),
    ] {
        let files = dropped(&without(&run, "conversation.json"), &folder);
        let session = session(&files);
        assert_eq!(tree(&session), ["soil Completed 0", "inner Completed 700"], "{folder}");
        assert_eq!(session.winner_id.as_ref(), Some(&agent(&session, "inner").id));
        assert_eq!(session.project.as_deref(), Some("/srv/mill"));
        assert_eq!(diagnostic_kinds(&files), ["missing-parent"]);
    }
}

#[test]
fn the_folder_of_a_running_subagent_gives_its_task_and_names_the_folder_to_drop() {
    let report = report(&dropped(&conversation("soil", 10, "Study soil."), &format!("{SUBAGENT_LOGS}/soil")));
    assert_eq!(tree(&report.sessions[0]), ["soil Unfinished 0"]);
    assert_eq!((report.sessions[0].title.as_deref(), report.cost.is_lower_bound), (Some("Study soil."), true));
    assert!(report.diagnostics[0].message.contains("drop the project's whole .massgen folder"));
}

#[test]
fn children_outside_the_drop_keep_their_reported_tokens_and_name_the_folder_to_drop() {
    let files = dropped(&without(&finished_run(), "/workspace/"), LOG);
    let report = report(&files);
    let soil = agent(&report.sessions[0], "a/soil");
    assert_eq!((soil.usage.input_tokens, soil.cost.usd, soil.is_partial, &soil.skills), (700, 0.5, true, &None));
    assert_eq!(report.diagnostics.len(), 1);
    assert!(report.diagnostics[0].message.contains("Drop the project's whole .massgen folder"));
}

#[test]
fn what_agents_built_and_their_configurations_are_not_opened() {
    let (own, child) = (".massgen/workspaces/of_a", workspace("a", "soil"));
    let log =
        format!("{child}/workspace/.massgen/massgen_logs/log_20260301_100012_000001/turn_1/attempt_1/events.jsonl");
    let paths = [
        format!("{own}/node_modules/x/subagents/y/conversation.json"),
        format!("{own}/.git/subagents/y/conversation.json"),
        format!("{own}/app/events.jsonl"),
        format!("{own}/app/status.json"),
        format!("{own}/events.jsonl"),
        format!("{own}/status.json"),
        format!("{own}/data.jsonl"),
        format!("{own}/.massgen/subagent_mcp/a_agent_configs.json"),
        format!("{child}/workspace/subagent_config_soil.yaml"),
        format!("{ATTEMPT}/metrics_summary.json"),
        "site/status.json".to_owned(),
        "site/app.js".to_owned(),
        log.clone(),
    ];
    assert_eq!(sidetrace::select(&paths).iter().map(|file| file.path()).collect::<Vec<_>>(), [log]);
}

#[test]
fn claude_code_logs_beside_a_run_are_read_too() {
    let prompt = json!({"type": "user", "uuid": "u1", "sessionId": "s1", "timestamp": "2026-03-01T09:00:00Z",
        "message": {"role": "user", "content": "Hello"}});
    let files = [finished_run(), file("projects/mill/s1.jsonl", format!("{prompt}\n"))].concat();
    let ids: Vec<_> = report(&under("home", &files)).sessions.into_iter().map(|session| session.id).collect();
    assert_eq!(ids, ["s1", "log_20260301_100000_000001"]);
}

#[test]
fn events_are_known_by_their_content_under_any_name() {
    let events = |start| Attempt::new(start, &[("a", 1)]).won_by(start + 9, "a").events;
    let files = [file("saved/monday.jsonl", events(0)), file("saved/tuesday.jsonl", events(900))].concat();
    let trees: Vec<_> = report(&files).sessions.iter().map(tree).collect();
    assert_eq!(trees, [["main Completed 0", "a Completed 0"]; 2]);
    assert!(diagnostic_kinds(&files).contains(&"unknown-time-zone".to_owned()));
}
