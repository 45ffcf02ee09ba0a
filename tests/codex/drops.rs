//! Which files are opened, however the folder is dropped.

use crate::agents::opened;
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::LogFormat;

const LOGS: [&str; 3] =
    ["archived_sessions/rollout-b.jsonl", "session_index.jsonl", "sessions/2026/12/01/rollout-a.jsonl"];

const OTHERS: [&str; 12] = [
    "auth.json",
    ".credentials.json",
    ".env",
    "config.toml",
    "history.jsonl",
    "models_cache.json",
    "state_5.sqlite",
    "shell_snapshots/a.sh",
    "shell_snapshots/a.jsonl",
    "log/session-1.jsonl",
    "worktrees/a/data.jsonl",
    "sessions/2026/12/01/notes.json",
];

#[test]
fn only_rollouts_and_the_index_are_ever_opened() {
    for home in [".codex/", "me/.codex/", "codex backup/", ""] {
        let paths: Vec<_> = LOGS.iter().chain(&OTHERS).map(|path| format!("{home}{path}")).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        assert_eq!(opened(&paths), paths[..3], "{home}");
    }
    assert_eq!(opened(&["auth.json", "rollout-a.jsonl"]), ["rollout-a.jsonl"]);
}

#[test]
fn a_rollout_is_read_from_any_folder_and_under_any_name() {
    let bytes = Rollout::new(0).turn("Bake").answer("Baked.", [10, 0, 1]).file().1;
    for path in
        ["sessions/2026/12/01/rollout-a.jsonl", "01/Rollout-a.JSONL", "rollout-a.jsonl", "logs/bake.jsonl", "bake.txt"]
    {
        let session = &support::report(&[(path, &bytes)]).sessions[0];
        assert_eq!((session.format, session.usage.input_tokens), (LogFormat::Codex, 10), "{path}");
        let about = [&session.project, &session.branch, &session.version].map(|it| it.as_deref().unwrap());
        assert_eq!(about, ["/work/bakery", "rye", "0.177.3"]);
    }
}

#[test]
fn the_latest_name_in_the_index_is_the_title() {
    let names = ["First", "Rye day"].map(|name| format!("{}\n", json!({"id": id(0), "thread_name": name})));
    let mut files = files([Rollout::new(0).turn("Bake")]);
    files.push((".codex/session_index.jsonl".to_owned(), names.concat().into_bytes()));
    let report = support::report(&files);
    assert_eq!((report.sessions[0].title.as_deref(), report.diagnostics.len()), (Some("Rye day"), 0));
}

#[test]
fn a_damaged_first_line_loses_only_itself() {
    let (path, bytes) = Rollout::new(0).turn("Bake").answer("Baked.", [10, 0, 1]).file();
    let report = support::report(&[(path, &bytes[20..])]);
    assert_eq!((report.sessions[0].id.clone(), report.usage.input_tokens), (id(0), 10));
    assert_eq!(support::diagnostics(&report), ["bad-line:1"]);
}

#[test]
fn an_item_of_an_unknown_type_is_named_and_the_spelling_of_a_time_changes_nothing() {
    let files = files([Rollout::new(0).turn("Bake").line("response_item", json!({"type": "hologram"}))]);
    let report = support::report(&files);
    assert_eq!(support::diagnostics(&report), ["unknown-record:6"]);
    let respelled = String::from_utf8_lossy(&files[0].1).replace(".000Z", "+00:00");
    assert_eq!(support::report(&[(&files[0].0, respelled)]).sessions, report.sessions);
}

#[test]
fn the_earliest_rollouts_have_messages_and_calls_but_no_usage() {
    let lines = [
        json!({"id": id(0), "timestamp": "2025-08-01T10:00:00Z", "instructions": null}),
        json!({"record_type": "state"}),
        json!({"type": "message", "role": "user", "content": [{"text": "Bake"}]}),
        json!({"type": "function_call", "name": "shell", "call_id": "c1", "arguments": r#"{"command": ["ls", "-a"]}"#}),
    ];
    let report = support::report(&[("rollout-a.jsonl", lines.map(|line| format!("{line}\n")).concat())]);
    let session = &report.sessions[0];
    assert_eq!(
        (session.title.as_deref(), session.agents[0].tool_calls[0].target.as_deref()),
        (Some("Bake"), Some("ls -a"))
    );
    assert_eq!((session.id.clone(), session.cost.is_lower_bound, report.diagnostics.len()), (id(0), true, 0));
}
