//! Agents, statuses, and what the flags left out.

use crate::logs::*;
use crate::support::{agent, diagnostics};
use crate::{outline, report, session};
use serde_json::json;
use sidetrace::model::{MarkKind, Status};

#[test]
fn a_subagents_work_is_its_own_with_or_without_its_id_and_the_task_events() {
    let whole = with_one_agent();
    let mut old = whole.clone().without("agent_id");
    old.events.retain(|event| event["subtype"] != "task_started");
    for stream in [whole, old] {
        let session = session(&stream);
        let (main, miller) = (&session.agents[0], agent(&session, "a1"));
        assert_eq!((main.tool_calls.len(), main.skills.as_deref(), &main.prompt), (1, Some(&[][..]), &None));
        assert_eq!((&*miller.tool_calls[0].name, &*miller.skills.as_ref().unwrap()[0].skill), ("Skill", "maps"));
        assert_eq!(
            (miller.subagent_type.as_deref(), &*miller.result.as_ref().unwrap().text),
            (Some("miller"), "Ground.")
        );
        assert_eq!((session.id.as_str(), session.project.as_deref()), (SESSION, Some("/srv/mill")));
        assert_eq!((&session.skills_offered, &miller.files), (&vec!["maps".to_owned()], &vec!["run.jsonl".to_owned()]));
    }
}

#[test]
fn an_agent_that_no_event_names_is_known_by_its_call() {
    let mut stream = Stream::new().dispatch("1", [1000, 2, 0, 0]).agent("1").response("m", text("Hm."), [200, 1, 0, 0]);
    stream.events.retain(|event| event["subtype"] != "task_started");
    let session = session(&stream.without("agent_id"));
    assert_eq!(outline(&session), ["main Unfinished 1000 2", "1 Unfinished 200 1"]);
    assert_eq!(session.agents[1].agent_ids, [""; 0]);
}

#[test]
fn a_nested_agent_without_messages_has_unknown_skills_and_names_the_flag() {
    let stream = (Stream::new().dispatch("1", [1000, 2, 0, 0]).agent("1").dispatch("2", [200, 1, 0, 0]))
        .returned("2", [70, 7, 0, 0])
        .main()
        .returned("1", [300, 40, 0, 0])
        .result([1000, 20, 0, 0], &[(SONNET, [1000, 20, 0, 0]), (HAIKU, [900, 90, 0, 0])]);
    let report = report(&stream);
    let nested = agent(&report.sessions[0], "a2");
    assert_eq!((nested.parent_id.as_deref(), &nested.skills, nested.cost.is_lower_bound), (Some("a1"), &None, true));
    assert_eq!(diagnostics(&report), ["missing-main-output", "missing-subagent-messages", "missing-subagent-output"]);
    assert!(report.diagnostics[1].message.contains("--forward-subagent-text"));
    assert!(!report.is_incomplete && !report.cost.is_lower_bound);
}

#[test]
fn a_notification_ends_an_agent_and_a_slow_command_is_none() {
    let stream = (Stream::new().dispatch("1", [10, 1, 0, 0]).dispatch("2", [20, 1, 0, 0]))
        .call("3", "Bash", json!({"command": "sleep 9"}), [30, 1, 0, 0])
        .event(json!({"type": "system", "subtype": "task_started", "task_type": "local_bash", "task_id": "a3",
            "tool_use_id": "3"}))
        .notification("1", "failed")
        .notification("2", "stopped")
        .notification("3", "failed");
    let session = session(&stream);
    assert_eq!(outline(&session), ["main Unfinished 60 3", "a1 Failed 0 0", "a2 Interrupted 0 0"]);
    assert_eq!((session.agents[1].error.as_deref(), &session.agents[2].error), (Some("The stone broke."), &None));
}

#[test]
fn the_result_says_how_the_run_ended() {
    for (fields, status, error) in [
        (json!({"is_error": true, "result": "API Error: 400"}), Status::Failed, "API Error: 400"),
        (json!({"subtype": "error_max_turns", "result": null}), Status::Failed, "error max turns"),
        (
            json!({"subtype": "error_max_budget_usd", "result": null, "errors": ["Over $1."]}),
            Status::Failed,
            "Over $1.",
        ),
        (
            json!({"is_error": true, "result": "", "terminal_reason": "aborted_tools"}),
            Status::Interrupted,
            "aborted tools",
        ),
    ] {
        let session = session(&with_one_agent().with(fields));
        assert_eq!((session.agents[0].status, session.agents[0].error.as_deref()), (status, Some(error)));
        assert_eq!(session.findings.len(), usize::from(status == Status::Failed));
    }
}

#[test]
fn compactions_and_retries_are_kept() {
    let stream = (Stream::new().response("m1", text("Hi."), [150_000, 1, 0, 0]))
        .event(json!({"type": "system", "subtype": "api_retry", "error_status": 529, "error": "overloaded"}))
        .event(json!({"type": "system", "subtype": "compact_boundary",
            "compact_metadata": {"trigger": "auto", "pre_tokens": 151_000}}))
        .event(json!({"type": "rate_limit_event"}));
    let main = &session(&stream).agents[0];
    let compaction = &main.context.as_ref().unwrap().compactions[0];
    assert_eq!((compaction.is_automatic, compaction.tokens_before), (true, Some(151_000)));
    assert_eq!((main.marks[0].kind, main.marks[0].text.as_deref()), (MarkKind::ApiError, Some("529 overloaded")));
}
