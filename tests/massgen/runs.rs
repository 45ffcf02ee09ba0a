//! Turns, attempts, votes, tools and skills.

use crate::logs::*;
use crate::{agent, diagnostic_kinds, report, session, tree};
use serde_json::json;
use sidetrace::model::{MarkKind, Status};

#[test]
fn votes_marks_and_the_winner_are_on_one_axis_in_utc() {
    let session = session(&finished_run());
    let (a, b) = (agent(&session, "a"), agent(&session, "b"));
    let [vote] = &session.votes[..] else { panic!("{:?}", session.votes) };
    assert_eq!((&vote.voter_id, &vote.target_id, vote.reason.as_deref()), (&b.id, &a.id, Some("It has water.")));
    assert_eq!(vote.timestamp.unwrap().to_string(), "2026-03-01T04:30:50.000Z");
    assert_eq!(session.winner_id.as_ref(), Some(&a.id));
    assert_eq!(a.marks.iter().map(|mark| mark.kind).collect::<Vec<_>>(), [MarkKind::Answer, MarkKind::Winner]);
    assert_eq!(b.marks.iter().map(|mark| mark.kind).collect::<Vec<_>>(), [MarkKind::Restart, MarkKind::Vote]);
    assert_eq!((a.model.as_deref(), a.subagent_type.as_deref()), (Some("model-a"), Some("openai")));
    assert_eq!(session.agents[0].result.as_ref().unwrap().text, "Build it by the river.");
    assert_eq!((session.title.as_deref(), session.version.as_deref()), (Some("Plan a mill."), Some("0.1.97")));
}

#[test]
fn a_resumed_session_is_one_even_if_its_id_is_a_second_late() {
    let first = Attempt::new(0, &[("a", 1000), ("b", 10)]).won_by(20, "a");
    let mut second = Attempt::new(600, &[("a", 2000), ("b", 20)]).won_by(620, "b");
    second.metadata = second.metadata.replace("session_id: null", "session_id: session_20260301_100001");
    let turn_two = second.files(&format!(".massgen/massgen_logs/{}/turn_2/attempt_1", log_name(600)));
    let files =
        [first.in_project(""), without(&second.in_project(""), "status"), without(&turn_two, "events")].concat();
    let session = session(&files);
    assert_eq!(tree(&session), ["main Completed 0", "a Completed 3000", "b Completed 30"]);
    assert_eq!(session.winner_id.as_ref(), Some(&agent(&session, "b").id));
    let starts: Vec<_> = agent(&session, "a").runs.iter().map(|run| run.started_at.unwrap().to_string()).collect();
    assert_eq!(starts, ["2026-03-01T04:30:00.000Z", "2026-03-01T04:40:00.000Z"]);
    assert_eq!(diagnostic_kinds(&files), [""; 0]);

    let unrelated = [first.in_project(""), Attempt::new(600, &[("a", 2000)]).in_project("")].concat();
    assert_eq!(report(&unrelated).sessions.len(), 2);
}

#[test]
fn a_new_turn_in_the_same_file_is_unfinished_and_has_no_winner_yet() {
    let mut run = Attempt::new(0, &[("a", 1000)]).won_by(20, "a");
    let status = run.status.clone();
    run = run.begin(500).event(501, "round_start", "a", json!({}));
    run.status = status;
    let session = session(&run.files(ATTEMPT));
    assert_eq!(tree(&session), ["main Unfinished 0", "a Unfinished 1000"]);
    assert_eq!((&session.winner_id, agent(&session, "a").runs.len()), (&None, 2));
}

#[test]
fn a_log_with_only_a_status_has_peers_votes_and_a_winner() {
    let mut run = Attempt::new(0, &[("a", 1000), ("b", 500)])
        .with("b", "vote_cast", json!({"voted_for_agent": "a", "reason_preview": "Clear."}))
        .with("b", "round_history", json!([round(0, 15, "vote", 500, 0)]))
        .won_by(20, "a");
    run.status["finish_reason"].take();
    for folder in [ATTEMPT, LOG] {
        let files = without(&without(&run.files(folder), "events"), "yaml");
        let session = session(&files);
        assert_eq!(tree(&session), ["main Completed 0", "a Completed 1000", "b Completed 500"]);
        assert_eq!(session.votes[0].timestamp.unwrap().to_string(), "2026-03-01T04:30:15.000Z");
        assert_eq!(session.winner_id.as_ref(), Some(&session.votes[0].target_id));
        assert_eq!(agent(&session, "a").skills, None);
        assert_eq!(diagnostic_kinds(&files), ["missing-file", "missing-file"]);
    }
}

#[test]
fn a_run_ends_as_its_events_and_its_status_agree() {
    let start = || Attempt::new(0, &[("a", 1), ("b", 1)]);
    let saying = |mut run: Attempt, reason: &str| {
        run.status["finish_reason"] = json!(reason);
        run
    };
    let broken = |run: Attempt, peer| run.with(peer, "error", json!({"message": "Rate limit."}));
    let mut stopped = start();
    stopped.metadata = stopped.metadata.replace("cli_args:\n", "cli_args:\n  failure_stage: keyboard_interrupt\n");
    use Status::*;
    for (run, expected) in [
        (saying(start().event(9, "final_presentation_start", "a", json!({})), "completed"), [Unfinished; 3]),
        (saying(start().event(9, "vote", "a", json!({"target_id": "a"})), "timeout"), [Failed, Completed, Interrupted]),
        (start().event(9, "orchestrator_timeout", "", json!({})).won_by(10, "a"), [Failed, Interrupted, Interrupted]),
        (saying(broken(start(), "b"), "error"), [Unfinished, Unfinished, Failed]),
        (saying(broken(broken(start(), "a"), "b"), "error"), [Failed; 3]),
        (broken(start(), "b").won_by(9, "a"), [Completed, Completed, Failed]),
        (stopped, [Interrupted; 3]),
    ] {
        let session = session(&run.files(ATTEMPT));
        assert_eq!([&session.agents[0], agent(&session, "a"), agent(&session, "b")].map(|one| one.status), expected);
    }
}

#[test]
fn a_tool_is_judged_by_its_result() {
    for (tool, result, error) in [
        ("read_text_file", "ENOENT: no such file", Some("ENOENT: no such file")),
        ("write_file", "Error: Access denied", Some("Error: Access denied")),
        ("execute_command", r#"{"success":false,"exit_code":2,"stdout":"","stderr":"No rule"}"#, Some("No rule")),
        ("execute_command", r#"{"success":true,"exit_code":0,"stdout":"Error: 0","stderr":"note"}"#, None),
        ("read_text_file", r#"{"success":false}"#, None),
        ("read_text_file", "Error handling is described below.", None),
    ] {
        let session =
            session(&Attempt::new(0, &[("a", 1)]).tool(5, "a", "c", tool, json!({"path": "x"}), result).files(ATTEMPT));
        let call = &agent(&session, "a").tool_calls[0];
        assert_eq!(
            (call.is_error, call.error.as_deref(), call.duration_ms),
            (error.is_some(), error, Some(1000)),
            "{result}"
        );
    }
}

#[test]
fn calls_that_share_an_id_stay_apart() {
    let attempt = |at| {
        (Attempt::new(at, &[("a", 1)]).tool(at + 1, "a", "c", "ls", json!({}), "Error: no")).tool(
            at + 3,
            "a",
            "c",
            "ls",
            json!({}),
            "ok",
        )
    };
    let session = session(&[attempt(0).files(ATTEMPT), attempt(50).files(&format!("{LOG}/turn_1/attempt_2"))].concat());
    let calls: Vec<_> = agent(&session, "a").tool_calls.iter().map(|call| (call.id.as_str(), call.is_error)).collect();
    assert_eq!(calls, [("c", true), ("c#2", false), ("c@2", true), ("c#2@2", false)]);
}

#[test]
fn skills_are_inferred_from_reads() {
    let run = Attempt::new(0, &[("a", 1)])
        .tool(
            1,
            "a",
            "1",
            "execute_command",
            json!({"command": "openskills read pdf"}),
            r#"{"exit_code":0,"stdout":"12345"}"#,
        )
        .tool(3, "a", "2", "read_text_file", json!({"path": ".agent/skills/gone/SKILL.md"}), "ENOENT: no such file")
        .tool(
            5,
            "a",
            "3",
            "codex_shell",
            json!({"command": ["/bin/bash", "-lc", "cat skills/maps/SKILL.md"]}),
            "# Maps",
        )
        .tool(7, "a", "4", "read_file", json!(r#"{"file_path": "skills/sql/SKILL.md"}"#), "# SQL")
        .tool(9, "a", "5", "write_file", json!({"path": "skills/new/SKILL.md"}), "Written.")
        .call(11, "a", "6", "read_text_file", json!({"path": "skills/open/SKILL.md"}));
    let session = session(&run.files(ATTEMPT));
    let skills = agent(&session, "a").skills.iter().flatten();
    let found: Vec<_> = skills.map(|read| (read.skill.as_str(), read.ok, read.size_chars)).collect();
    assert_eq!(
        found,
        [
            ("pdf", true, Some(5)),
            ("gone", false, None),
            ("maps", true, Some(6)),
            ("sql", true, Some(5)),
            ("open", true, None)
        ]
    );
}

#[test]
fn a_vote_wins_or_loses_in_its_own_turn() {
    let votes = |run: Attempt, at| {
        run.event(at, "vote", "a", json!({"target_id": "a"})).event(at + 1, "vote", "b", json!({"target_id": "b"}))
    };
    let first = votes(Attempt::new(0, &[("a", 10), ("b", 10)]), 5).won_by(20, "a");
    let given_up = votes(first.begin(100), 105).won_by(120, "a");
    let retried = votes(Attempt::new(200, &[("a", 10), ("b", 10)]), 205).won_by(220, "b");
    let mut open = votes(retried.begin(300), 305);
    (open.status["finish_reason"], open.status["results"]) = (json!("in_progress"), json!({}));
    let session = session(&[given_up.files(ATTEMPT), open.files(&format!("{LOG}/turn_1/attempt_2"))].concat());
    let votes: Vec<_> = session.votes.iter().map(|vote| (vote.turn, vote.is_winning)).collect();
    assert_eq!(votes, [(1, true), (1, false), (2, false), (2, true), (2, false), (2, true), (3, false), (3, false)]);
}

#[test]
fn a_peer_that_stopped_is_done_or_blocked_until_it_is_restarted() {
    let stop = |run: Attempt, peer, status| {
        run.event(5, "agent_stopped", peer, json!({"summary": "Walls are up.", "status": status}))
    };
    let run = Attempt::new(0, &[("a", 10), ("b", 10), ("c", 10)]);
    let run = stop(stop(stop(run, "a", "complete"), "b", "blocked"), "c", "complete")
        .event(6, "agent_restart", "c", json!({}))
        .event(9, "orchestrator_timeout", "", json!({}));
    let session = session(&run.files(ATTEMPT));
    assert_eq!(tree(&session), ["main Failed 0", "a Completed 10", "b Interrupted 10", "c Interrupted 10"]);
    let (a, b) = (agent(&session, "a"), agent(&session, "b"));
    assert_eq!((a.marks[0].kind, a.result.as_ref().unwrap().text.as_str()), (MarkKind::Stop, "Walls are up."));
    assert_eq!(b.error.as_deref(), Some("It is blocked. Walls are up."));
}

#[test]
fn a_result_that_python_printed_is_judged_by_its_text() {
    for (printed, error) in [
        (r#"[{'type': 'text', 'text': '{"success": false, "error": "It\'s\\ngone"}'}]"#, Some("It's gone")),
        (
            r#"[{'type': 'text', 'text': "Error: can't open caf\xe9"}, {'type': 'image'}]"#,
            Some("Error: can't open café"),
        ),
        (r#"[{'text': 'ENOENT: no such fi"#, Some("ENOENT: no such fi")),
        (r#"[{'type': 'text', 'text': '{"success": true}'}]"#, None),
        (r#"[{'type': 'text', 'text': "It said 'text': 'Error: none'"}]"#, None),
    ] {
        let run = Attempt::new(0, &[("a", 10)]).tool(1, "a", "c", "look", json!({}), printed);
        let session = session(&run.files(ATTEMPT));
        let call = &agent(&session, "a").tool_calls[0];
        assert_eq!((call.is_error, call.error.as_deref()), (error.is_some(), error), "{printed}");
    }
}

#[test]
fn a_path_is_kept_whole_and_a_command_is_cut() {
    let path = format!("/srv/{}wheel.md", "mill/".repeat(80));
    let run = Attempt::new(0, &[("a", 10)]).tool(1, "a", "c1", "read_file", json!({"path": path}), "Oak.").tool(
        3,
        "a",
        "c2",
        "execute_command",
        json!({"command": format!("wc {path}")}),
        "1",
    );
    let session = session(&run.files(ATTEMPT));
    let targets: Vec<_> = agent(&session, "a").tool_calls.iter().map(|call| call.target.as_deref().unwrap()).collect();
    assert!(targets[0] == path && targets[1].ends_with('…'), "{targets:?}");
}
