//! Missing, empty and half-written files, hostile YAML, and secrets.

use crate::logs::*;
use crate::{agent, diagnostic_kinds, report, session, tree};
use serde_json::json;

fn changed(files: &Files, path: &str, change: impl Fn(&str) -> String) -> Files {
    assert!(files.iter().any(|file| file.0 == path), "{path}");
    files.iter().map(|(at, text)| (at.clone(), if at == path { change(text) } else { text.clone() })).collect()
}

fn with_metadata(yaml: &str) -> Files {
    changed(&finished_run(), &format!("{ATTEMPT}/execution_metadata.yaml"), |_| yaml.to_owned())
}

#[test]
fn a_lost_file_of_the_run_costs_only_what_it_held() {
    for (name, tokens, has_model, calls) in
        [("status.json", 700, true, 1), ("execution_metadata.yaml", 8700, false, 1), ("events.jsonl", 8700, true, 0)]
    {
        let (run, path) = (finished_run(), format!("{ATTEMPT}/{name}"));
        let garbage = changed(&run, &path, |_| "<html>\n".to_owned());
        for files in [without(&run, &path), changed(&run, &path, |_| String::new()), garbage] {
            let report = report(&files);
            let (session, a) = (&report.sessions[0], agent(&report.sessions[0], "a"));
            assert_eq!(
                (report.usage.input_tokens, a.model.is_some(), a.tool_calls.len()),
                (tokens, has_model, calls),
                "{name}"
            );
            assert_eq!((session.winner_id.as_ref(), session.agents.len()), (Some(&a.id), 5), "{name}");
            assert_eq!(agent(session, "a/soil/inner").usage.input_tokens, 700);
            assert!(report.cost.is_lower_bound || name != "status.json");
            assert!(report.diagnostics.iter().any(|diagnostic| diagnostic.path.as_ref() == Some(&path)), "{name}");
        }
    }
}

#[test]
fn a_damaged_copy_gives_way_to_a_whole_one() {
    let run = finished_run();
    for name in ["status.json", "events.jsonl", "execution_metadata.yaml"] {
        let path = format!("{SUBAGENT_LOGS}/soil/full_logs/{name}");
        let halved = changed(&run, &path, |text| text[..text.len() / 2].to_owned());
        let beheaded = changed(&run, &path, |text| text[20..].to_owned());
        for files in [without(&run, &path), halved, beheaded] {
            let session = session(&files);
            let inner = agent(&session, "a/soil/inner");
            assert_eq!(tree(&session), tree(&crate::session(&run)), "{name}");
            assert_eq!(
                (inner.tool_calls.len(), inner.model.as_deref(), inner.is_partial),
                (1, Some("model-inner"), false)
            );
        }
    }
}

#[test]
fn a_half_written_status_gives_the_agents_that_are_whole() {
    let path = format!("{ATTEMPT}/status.json");
    let text = r#"{"meta": {"start_time": 1772339400}, "agents": {"a": {"token_usage": {"input_tokens": 5000}},
        "b": {"token_usage": {"input_tokens": 30"#;
    let files = changed(&finished_run(), &path, |_| text.to_owned());
    let session = session(&files);
    assert_eq!((agent(&session, "a").usage.input_tokens, agent(&session, "b").usage.input_tokens), (5000, 0));
    assert!(session.cost.is_lower_bound);
    assert_eq!(diagnostic_kinds(&files), ["bad-file"]);
}

#[test]
fn no_cut_of_any_file_adds_tokens_splits_the_session_or_leaks_the_key() {
    let run = without(&finished_run(), "/final/");
    for (path, text) in &run {
        for end in (0..text.len()).step_by(41) {
            let report = report(&changed(&run, path, |text| text[..end].to_owned()));
            assert!(report.sessions.len() == 1 && report.usage.input_tokens <= 8700, "{path} at {end}");
            assert!(!serde_json::to_string(&report).unwrap().contains(&KEY[..8]), "{path} at {end}");
        }
    }
}

#[test]
fn fields_of_the_wrong_type_lose_only_themselves() {
    let mut run = Attempt::new(0, &[("a", 1000), ("b", 1)])
        .with("b", "token_usage", json!({"input_tokens": -5, "output_tokens": 1e300, "estimated_cost": "free"}))
        .with("a", "round_history", json!([7, {"start_time": 1e18, "end_time": [], "input_tokens": 10}]))
        .event(3, "tool_start", "a", json!([1]))
        .event(4, "made_up_later", "a", json!(null))
        .tool(5, "a", "c", "spawn_subagents", json!({"tasks": "all"}), json!({"results": 3}));
    run.status["results"] = json!("none");
    assert_eq!(tree(&session(&run.files(ATTEMPT))), ["main Unfinished 0", "a Unfinished 1000", "b Unfinished 0"]);
}

#[test]
fn files_of_another_program_make_no_session() {
    let files =
        [file("job/events.jsonl", "{\"event\":\"start\"}\n"), file("job/status.json", "{\"ok\":true}")].concat();
    assert_eq!(report(&files).sessions, []);
    assert!(diagnostic_kinds(&files).contains(&"bad-file".to_owned()));
}

#[test]
fn yaml_may_have_anchors_tags_and_long_scalars() {
    let yaml = format!(
        "query: 'Plan\n\n  a mill.\n\n  '\nconfig_path: !!python/object/apply:pathlib.PosixPath\n- a\nconfig:\n  agents:\n  \
         - backend: &id001 !custom\n      api_key: {KEY}\n      model: shared\n    id: a\n  - backend: *id001\n    id: b\n  \
         orchestrator:\n    coordination:\n      massgen_skills: &id002\n      - maps\n      enabled_skill_names: *id002\n\
         git:\n  branch: trunk\nmassgen_version: 0.1.97\n"
    );
    let session = session(&with_metadata(&yaml));
    assert_eq!(agent(&session, "b").model.as_deref(), Some("shared"));
    assert_eq!((session.branch.as_deref(), session.skills_offered), (Some("trunk"), vec!["maps".to_owned()]));
    assert_eq!(diagnostic_kinds(&with_metadata(&yaml)), [""; 0]);
}

#[test]
fn aliases_are_never_expanded_and_nesting_is_bounded() {
    let doubling: String = (1..20_000).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
    let nested = format!("deep:\n{}x\n", "- ".repeat(20_000));
    let config = "config:\n  agents:\n  - {id: a, backend: {model: safe, extra: *k60}}\nmassgen_version: 0.1.97\n";
    let session = session(&with_metadata(&format!("k0: &k0 [x]\n{doubling}{config}{nested}")));
    assert_eq!(agent(&session, "a").model.as_deref(), Some("safe"));
}

#[test]
fn a_yaml_error_does_not_quote_the_file() {
    for damage in
        [format!("key: *{KEY}"), format!("key: !{KEY}!x y"), format!("key: \"{KEY}\\q\""), format!("{KEY}: [")]
    {
        let files = with_metadata(&format!("query: Plan.\ncli_args:\n  failure_error: {KEY}\n{damage}\n"));
        assert_eq!(diagnostic_kinds(&files), ["bad-file"]);
        assert!(!serde_json::to_string(&report(&files)).unwrap().contains(KEY), "{damage}");
    }
}

#[test]
fn a_long_flat_list_in_a_status_holds_nothing_and_loses_nothing() {
    let flat = |item| json!(vec![item; 20_000]);
    let mut run = Attempt::new(0, &[("a", 1000)]).with("a", "round_history", flat(json!({})));
    run.status["tools"] = flat(json!(0));
    assert_eq!(tree(&session(&run.files(ATTEMPT))), ["main Unfinished 0", "a Unfinished 1000"]);
}
