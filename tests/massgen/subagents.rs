//! Whose a subagent is, which of its copies is read, and how it ended.

use crate::logs::*;
use crate::{agent, diagnostic_kinds, report, session, tree};
use serde_json::json;
use sidetrace::model::Status;

fn run() -> Attempt {
    Attempt::new(0, &[("a", 1)])
}

fn subagent_lines(files: &Files) -> Vec<String> {
    tree(&session(files)).into_iter().filter(|line| line.contains('/')).collect()
}

#[test]
fn a_subagent_is_tied_to_its_call_and_read_from_full_logs() {
    let session = session(&finished_run());
    let soil = agent(&session, "a/soil");
    assert_eq!(soil.runs[0].tool_use_id.as_ref(), Some(&agent(&session, "a").tool_calls[0].id));
    assert_eq!((soil.description.as_deref(), soil.duration_ms), (Some("Study soil."), Some(30_000)));
    assert_eq!(soil.result.as_ref().unwrap().text, "From soil.");
    let inner = agent(&session, "a/soil/inner");
    assert_eq!(inner.files, [format!("{SUBAGENT_LOGS}/soil/full_logs/events.jsonl")]);
    assert_eq!((inner.model.as_deref(), inner.tool_calls.len()), (Some("model-inner"), 1));
}

#[test]
fn its_status_is_what_its_parent_was_told() {
    use Status::*;
    for (told, expected) in [
        ("completed", Completed),
        ("error", Failed),
        ("timeout", Failed),
        ("partial", Failed),
        ("completed_but_timeout", Failed),
        ("cancelled", Interrupted),
    ] {
        let files = [
            run().spawn(10, "a", "soil", told).files(ATTEMPT),
            Attempt::child(12, "a", "soil", 700).in_full_logs("soil"),
        ];
        assert_eq!(agent(&session(&files.concat()), "a/soil").status, expected, "{told}");
    }
}

#[test]
fn a_time_out_is_one_finding_with_or_without_events() {
    let slow = Attempt::new(12, &[("inner", 700)]).in_full_logs("soil");
    for child in [without(&slow, "events"), slow] {
        let session = session(&[run().spawn(10, "a", "soil", "timeout").files(ATTEMPT), child].concat());
        assert_eq!(agent(&session, "a/soil/inner").status, Status::Interrupted);
        assert_eq!(session.findings.iter().map(|finding| &*finding.message).collect::<Vec<_>>(), ["failed"]);
    }
}

#[test]
fn a_running_one_is_found_in_the_workspace_and_is_unfinished_until_the_call_returns() {
    let files = [
        run().open_spawn(10, "a", "soil").files(ATTEMPT),
        conversation("soil", 10, "Study soil."),
        Attempt::child(100, "a", "soil", 700).in_workspace(&workspace("a", "soil")),
    ];
    assert_eq!(subagent_lines(&files.concat()), ["a/soil Unfinished 0", "a/soil/inner Unfinished 700"]);
    assert_eq!(diagnostic_kinds(&files.concat()), [""; 0]);
}

#[test]
fn an_open_call_without_ids_is_matched_by_task() {
    let call = run().call(10, "a", "c", "spawn_subagents", json!({"tasks": [{"task": "Wind."}, {"task": "Rain."}]}));
    let files =
        [call.files(ATTEMPT), conversation("subagent_10", 10, "Rain."), conversation("subagent_9", 10, "Wind.")];
    let session = session(&files.concat());
    assert_eq!(session.agents.len(), 4);
    assert_eq!(agent(&session, "a/subagent_9").description.as_deref(), Some("Wind."));
    assert_eq!(agent(&session, "a/subagent_10").runs[0].tool_use_id.as_deref(), Some("c"));
}

#[test]
fn a_background_one_ends_in_a_later_listing_or_in_its_own_folder() {
    let started = json!({"success": true, "subagents": [{"subagent_id": "subagent_0", "status": "running"}]});
    let tasks = json!({"tasks": [{"task": "Wind.", "subagent_type": "researcher"}], "background": true});
    let spawned = run().tool(10, "a", "c", "spawn_subagents", tasks, started);
    let child = [
        Attempt::child(12, "a", "subagent_0", 700).in_full_logs("subagent_0"),
        conversation("subagent_0", 10, "Wind."),
    ];
    let listing = json!({"subagents": [{"subagent_id": "subagent_0", "status": "partial", "result": returned("a", "subagent_0", "partial")}]});
    let cancelled = json!({"success": true, "subagent_id": "subagent_0"});
    let ended = json!({"subagent_id": "subagent_0", "timestamp": local(40), "error": "Subagent cancelled"});
    for (parent, note, expected) in [
        (spawned.clone(), vec![], Status::Unfinished),
        (spawned.clone().tool(50, "a", "l", "list_subagents", json!({}), listing), vec![], Status::Failed),
        (spawned.clone().tool(50, "a", "x", "cancel_subagent", json!({}), cancelled), vec![], Status::Interrupted),
        (spawned, file(&format!("{SUBAGENT_LOGS}/subagent_0/subprocess_logs.json"), ended), Status::Failed),
    ] {
        let session = session(&[parent.files(ATTEMPT), child.concat(), note].concat());
        let found = agent(&session, "a/subagent_0");
        assert_eq!((found.status, found.subagent_type.as_deref()), (expected, Some("researcher")));
        assert_eq!(session.usage.input_tokens, 701);
    }
}

#[test]
fn a_failed_launch_appears_and_a_refused_call_does_not() {
    let tasks = || json!({"tasks": [{"task": "Study soil.", "subagent_id": "soil"}]});
    let failed =
        json!({"success": false, "results": [{"subagent_id": "soil", "status": "error", "error": "No bridge."}]});
    let files = run()
        .tool(5, "a", "c1", "spawn_subagents", tasks(), json!({"success": false, "error": "No CONTEXT.md."}))
        .tool(10, "a", "c2", "spawn_subagents", tasks(), failed)
        .files(ATTEMPT);
    assert_eq!(subagent_lines(&files), ["a/soil Failed 0"]);
    assert_eq!(agent(&session(&files), "a/soil").error.as_deref(), Some("No bridge."));
    assert_eq!(diagnostic_kinds(&files), [""; 0]);
}

#[test]
fn an_id_that_is_used_again_is_another_subagent() {
    let parent = (Attempt::new(0, &[("a", 1), ("b", 1)]).spawn(10, "a", "x", "completed"))
        .spawn(11, "b", "x", "completed")
        .spawn(100, "a", "x", "completed");
    let last = Attempt::child(102, "a", "x", 30);
    let files = [
        parent.files(ATTEMPT),
        Attempt::child(14, "a", "x", 10).in_workspace(&workspace("a", "x")),
        Attempt::child(13, "b", "x", 20).in_workspace(&workspace("b", "x")),
        last.in_workspace(&workspace("a", "x")),
        last.in_full_logs("x"),
    ];
    let inner: Vec<_> = subagent_lines(&files.concat()).into_iter().filter(|line| line.contains("inner")).collect();
    assert_eq!(inner, ["a/x/inner Completed 10", "a/x/inner Completed 30", "b/x/inner Completed 20"]);
}

#[test]
fn a_continuation_is_another_run_unless_it_was_refused() {
    let ask = || json!({"subagent_id": "soil", "message": "More."});
    let refused = json!({"success": false, "subagent_id": "soil", "status": "error", "execution_time_seconds": 0.0});
    let parent = (run().spawn(10, "a", "soil", "completed").tool(50, "a", "no", "continue_subagent", ask(), refused))
        .call(100, "a", "yes", "continue_subagent", ask())
        .result(130, "a", "yes", "continue_subagent", returned("a", "soil", "completed"));
    let files = [
        parent.files(ATTEMPT),
        Attempt::child(12, "a", "soil", 700).in_workspace(&workspace("a", "soil")),
        Attempt::child(102, "a", "soil", 50).in_full_logs("soil"),
    ];
    assert_eq!(subagent_lines(&files.concat()), ["a/soil Completed 0", "a/soil/inner Completed 750"]);
    let session = session(&files.concat());
    let calls: Vec<_> = agent(&session, "a/soil").runs.iter().map(|run| run.tool_use_id.as_deref()).collect();
    assert_eq!(calls, [Some("spawn10"), Some("yes")]);
}

#[test]
fn those_that_massgen_starts_hang_under_main() {
    let parent = run()
        .event(2, "pre_collab_started", "a", json!({"subagent_id": "persona_generation", "task": "Invent personas."}))
        .event(30, "pre_collab_completed", "a", json!({"subagent_id": "persona_generation", "status": "completed"}))
        .won_by(200, "a");
    let files = [
        parent.files(ATTEMPT),
        Attempt::child(5, "nobody", "persona_generation", 40).in_full_logs("persona_generation"),
        Attempt::child(60, "nobody", "round_eval_r1", 50).in_full_logs("round_eval_r1"),
    ];
    let session = session(&files.concat());
    assert_eq!(agent(&session, "persona_generation/inner").usage.input_tokens, 40);
    assert!(agent(&session, "persona_generation").linked_by.is_some());
    let unannounced = agent(&session, "round_eval_r1");
    assert_eq!((unannounced.status, unannounced.linked_by), (Status::Completed, None));
}

#[test]
fn runs_that_share_a_project_keep_their_own_subagents() {
    let later = Attempt::new(900, &[("a", 1)]).open_spawn(910, "a", "soil");
    let files = [
        finished_run(),
        later.in_project(""),
        Attempt::child(912, "a", "soil", 90).in_workspace(&workspace("a", "soil")),
    ];
    let totals: Vec<_> = report(&files.concat()).sessions.iter().map(|session| session.usage.input_tokens).collect();
    assert_eq!(totals, [91, 8700]);
}

#[test]
fn without_events_the_parent_and_the_end_come_from_the_workspace() {
    let copy = format!("{ATTEMPT}/final/a/workspace/subagents");
    let registry = json!({"subagents": [{"subagent_id": "soil", "status": "timeout", "source_agent": "a"}]});
    let files = [
        without(&run().won_by(60, "a").files(ATTEMPT), "events"),
        file(&format!("{copy}/soil/_metadata.json"), json!({"subagent_id": "soil", "parent_agent_id": "a"})),
        file(&format!("{copy}/_registry.json"), registry),
        Attempt::child(12, "other", "soil", 700).in_workspace(&format!("{copy}/soil")),
    ];
    assert_eq!(subagent_lines(&files.concat())[0], "a/soil Failed 0");
}
