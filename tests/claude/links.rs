//! Every layout, and every kind of evidence that ties an agent to its dispatch.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::{AgentKind, Status};

fn dispatching() -> Log {
    Log::main().prompt("Fix the cart").dispatch("t1", "Go.")
}

#[test]
fn task_and_agent_are_dispatches_and_tools_named_like_them_are_not() {
    let names = ["Task", "Agent", "TaskCreate", "TaskOutput", "mcp__x__Agent"];
    let log = names.into_iter().fold(Log::main(), |log, name| log.call(name, name, json!({"prompt": "Go."})));
    let session = session(&files![log]);
    assert_eq!(tree(&session), ["Task<main:Dispatch", "Agent<main:Dispatch"]);
    assert_eq!(session.agents[1].subagent_type.as_deref(), Some("general-purpose"));
}

#[test]
fn any_one_kind_of_evidence_links_an_agent() {
    let worker = || Log::worker("a1", "Reworded.");
    for (link, files) in [
        ("Sidecar", files![dispatching(), worker(), meta("a1", json!({"toolUseId": "t1"}))]),
        ("Result", files![dispatching().completed("t1", "a1"), worker()]),
        ("Progress", files![dispatching().progress("t1", &worker()), worker()]),
        ("ResultText", files![dispatching().result("t1", "agentId: zz said so.\nagentId: a1 (to resume)"), worker()]),
        ("Notification", files![dispatching().prompt(&notification("a1", "t1", "completed")), worker()]),
        ("Prompt", files![dispatching(), Log::worker("a1", "Go.")]),
    ] {
        let session = session(&files);
        assert_eq!(tree(&session), [format!("a1<main:{link}")]);
        assert_eq!((run_calls(&session.agents[1]), session.usage.input_tokens), (vec!["t1"], 110), "{link}");
    }
}

#[test]
fn an_id_wins_over_an_equal_prompt_and_over_an_id_in_a_report() {
    let main = dispatching().dispatch("t2", "Go.").result("t1", "See agentId: a1").completed("t2", "a1");
    let session = session(&files![main, Log::worker("a1", "Go."), Log::worker("a2", "Go.")]);
    assert_eq!([run_calls(agent(&session, "a1")), run_calls(agent(&session, "a2"))], [["t2"], ["t1"]]);
}

#[test]
fn equal_prompts_are_paired_by_time_and_a_call_that_failed_to_start_is_passed_over() {
    let main = Log::main().dispatch("t0", "Go.").error("t0", "Agent type 'x' not found").dispatch("t1", "Go.");
    let worker = |id, second| Log::agent(id).at(second).prompt("Go.");
    let session = session(&files![main.at(20).dispatch("t2", "Go."), worker("a", 21), worker("b", 5)]);
    assert_eq!([run_calls(agent(&session, "b")), run_calls(agent(&session, "a"))], [["t1"], ["t2"]]);
}

#[test]
fn an_agent_shows_what_it_was_asked_and_what_it_did() {
    let worker = Log::agent("a1").prompt("Go.").call("t2", "Read", json!({})).call("t3", "Read", json!({}));
    let worker = worker.call("t4", "Bash", json!({})).reply("m1", [5, 20, 3000, 400]).by("claude-opus-4-7");
    let session = session(&files![dispatching().at(11).completed("t1", "a1"), worker]);
    let agent = agent(&session, "a1");
    assert_eq!((agent.kind, agent.status, agent.duration_ms), (AgentKind::Subagent, Status::Completed, Some(10_000)));
    let words = [&agent.subagent_type, &agent.description, &agent.model].map(|word| word.as_deref().unwrap());
    assert_eq!(words, ["reviewer", "Review the cart", "claude-opus-4-7"]);
    assert_eq!([&agent.prompt, &agent.result].map(|it| it.as_ref().unwrap().text.as_str()), ["Go.", "Done."]);
    assert_eq!(
        agent.tools.iter().map(|it| (it.name.as_str(), it.calls)).collect::<Vec<_>>(),
        [("Read", 2), ("Bash", 1)]
    );
    assert_eq!((counts(&agent.usage), &agent.agent_ids[..]), ([4, 35, 23, 3000, 400], &["a1".to_owned()][..]));
}

#[test]
fn a_file_without_a_dispatch_is_shown_and_counted() {
    let sidecar = meta("a1", json!({"agentType": "Explore", "description": "Look around"}));
    let session = session(&files![Log::main().prompt("Hello"), Log::worker("a1", "Go."), sidecar]);
    assert_eq!((tree(&session), session.usage.input_tokens), (vec!["a1<main:Unlinked".to_owned()], 100));
    assert_eq!(session.agents[1].subagent_type.as_deref(), Some("Explore"));
}

#[test]
fn inline_agents_that_interleave_are_told_apart_by_their_parents() {
    let one = Log::inline("x").prompt("One.").reply("x1", [100, 1, 0, 0]).reply("x2", [200, 2, 0, 0]);
    let two = Log::inline("y").prompt("Two.").reply("y1", [4000, 4, 0, 0]).skill("t3", "money");
    let mut main = Log::main().dispatch("t2", "Two.").dispatch("t1", "One.");
    main.records.extend((0..5).flat_map(|at| [one.records.get(at), two.records.get(at)]).flatten().cloned());
    let session = session(&files![main.at(9).outcome("t1", json!({"totalTokens": 202}))]);
    assert_eq!(tree(&session), ["t2<main:Prompt", "t1<main:Prompt"]);
    let inputs: Vec<_> = session.agents.iter().map(|agent| (agent.usage.input_tokens, agent.agent_ids.len())).collect();
    assert_eq!(inputs, [(20, 0), (4010, 0), (300, 0)]);
    assert_eq!(skills(agent(&session, "t2")), ["Invoked:money"]);
    assert_eq!(agent(&session, "t1").status, Status::Completed);
}

#[test]
fn agent_files_beside_the_mains_go_to_the_session_that_their_records_name() {
    let flat = |id: &str, session| {
        let log = Log::agent(id).stamped(json!({"sessionId": session})).prompt("Go.").reply(id, [100, 1, 0, 0]);
        log.saved_as(&format!("shop/agent-{id}.jsonl"))
    };
    let other = Log::session(OTHER).dispatch("t2", "Go.");
    let report = report(&files![dispatching(), other, flat("a1", OTHER), flat("a2", SESSION)]);
    assert_eq!(report.sessions.len(), 2);
    assert_eq!(tree(session_named(&report, SESSION)), ["a2<main:Prompt"]);
    assert_eq!(tree(session_named(&report, OTHER)), ["a1<main:Prompt"]);
}

#[test]
fn nested_agents_in_one_flat_folder_hang_under_the_agent_that_started_them() {
    let session = session(&files![
        dispatching().completed("t1", "z"),
        Log::worker("z", "Go.").dispatch("t2", "Deeper.").error("t2", "[Request interrupted by user for tool use]"),
        Log::worker("y", "?").dispatch("t3", "Deepest.").result("t3", "Fine.\nagentId: x"),
        meta("y", json!({"toolUseId": "t2", "parentAgentId": "z"})),
        Log::worker("x", "?"),
        Log::agent("w").at(30).prompt("Its dispatch was never written."),
        meta("w", json!({"toolUseId": "t4", "parentAgentId": "z"})),
    ]);
    assert_eq!(tree(&session), ["z<main:Result", "y<z:Sidecar", "x<y:ResultText", "w<z:Sidecar"]);
    let inputs: Vec<_> =
        session.agents.iter().map(|it| (it.usage.input_tokens, it.subtree_usage.input_tokens)).collect();
    assert_eq!(inputs, [(10, 330), (110, 320), (110, 210), (100, 100), (0, 0)]);
    assert_eq!(session.agents.iter().map(|agent| agent.troubled_descendants).collect::<Vec<_>>(), [1, 1, 0, 0, 0]);
}

#[test]
fn workflow_agents_are_joined_to_their_run_and_the_journal_is_no_agent() {
    let in_run = |name: &str, content: String| beside(&format!("subagents/workflows/wf_1/{name}"), content);
    let run =
        json!({"workflowName": "audit", "workflowProgress": [{"agentId": "a2", "state": "error", "error": "No"}]});
    let report = report(&files![
        Log::main().call("t1", "Workflow", json!({})).outcome("t1", json!({"runId": "wf_1", "taskId": "w1"})),
        in_run("agent-a1.jsonl", Log::worker("a1", "Scan.").call("t2", "Bash", json!({})).text()),
        in_run("agent-a1.meta.json", json!({"agentType": "workflow-subagent", "workflowPhase": "Scan"}).to_string()),
        in_run("agent-a2.jsonl", Log::worker("a2", "Fix.").text()),
        in_run(
            "journal.jsonl",
            r#"{"type":"started","agentId":"a1"}{"type":"result","agentId":"a1"}"#.replace("}{", "}\n{")
        ),
        beside("workflows/wf_1.json", run),
    ]);
    assert_eq!(diagnostics(&report), NOTHING);
    let session = only_session(report);
    assert_eq!(tree(&session), ["a1<main:Folder", "a2<main:Folder"]);
    let [_, first, second] = &session.agents[..] else { panic!() };
    assert_eq!(json!(first.workflow), json!({"runId": "wf_1", "name": "audit", "phase": "Scan"}));
    assert_eq!((first.status, run_calls(first)), (Status::Completed, vec!["t1"]));
    assert_eq!((second.status, second.error.as_deref()), (Status::Failed, Some("No")));
}

#[test]
fn a_resumed_agent_is_one_agent_with_several_runs() {
    let first = || dispatching().at(6).completed("t1", "a1").at(100);
    let by_resume = first().dispatch_with("t2", json!({"resume": "a1"})).at(103).completed("t2", "a1");
    let by_message =
        first().call("t2", "SendMessage", json!({"to": "a1"})).outcome("t2", json!({"resumedAgentId": "a1"}));
    for main in [by_resume, by_message.at(103).prompt(&notification("a1", "t2", "completed"))] {
        let session =
            session(&files![main, Log::worker("a1", "Go.").at(101).prompt("More.").reply("m2", [300, 5, 0, 0])]);
        assert_eq!(tree(&session), ["a1<main:Result"]);
        let agent = &session.agents[1];
        assert_eq!((run_calls(agent), counts(&agent.usage)), (vec!["t1", "t2"], [2, 400, 25, 0, 0]));
        assert_eq!((agent.status, agent.duration_ms), (Status::Completed, Some(5000 + 3000)));
    }
}

#[test]
fn a_message_to_a_running_agent_is_not_a_run() {
    let main = dispatching().launched("t1", "a1").call("t2", "SendMessage", json!({"to": "a1"}));
    let main = main.result("t2", r#"{"success":true,"message":"Message queued"}"#);
    assert_eq!(run_calls(&session(&files![main, Log::worker("a1", "Go.")]).agents[1]), ["t1"]);
}

#[test]
fn a_fork_leaves_out_the_prompt_time_skills_and_spend_that_it_inherited() {
    let history = Log::main().prompt("Fix the cart").skill("t0", "money").reply("m1", [5000, 9, 0, 0]);
    let main =
        history.clone().at(50).dispatch_with("t1", json!({"subagent_type": "fork"})).at(60).completed("t1", "a1");
    let marks = json!({"agentId": "a1", "isSidechain": true, "forkedFrom": {"sessionId": SESSION}});
    let fork = Log::agent("a1").copying(&history, marks).at(51).prompt("Go.").reply("m2", [70, 3, 0, 0]);
    for (files, start) in [(files![main, fork.clone()], 50), (files![fork], 51)] {
        let fork = session(&files).agents.remove(1);
        assert_eq!((counts(&fork.usage), second(fork.started_at)), ([1, 70, 3, 0, 0], Some(start)));
        assert_eq!((skills(&fork).len(), fork.prompt.unwrap().text.as_str()), (0, "Go."));
    }
}

#[test]
fn a_fork_that_repeats_its_own_dispatch_is_not_its_own_parent() {
    let call = tool_use("t1", "Agent", json!({"subagent_type": "fork", "prompt": "Go."}));
    let main = Log::main().line("m1", call.clone(), [900, 530, 0, 0], Some("tool_use")).launched("t1", "a1");
    let fork = Log::agent("a1").bare(json!({"type": "fork-context-ref", "agentId": "a1", "parentSessionId": SESSION}));
    let fork = fork.line("m1", call, [900, 6, 0, 0], None).result("t1", "Fork started").reply("m2", [70, 3, 0, 0]);
    let session = session(&files![fork, main]);
    assert_eq!(tree(&session), ["a1<main:Result"]);
    assert_eq!([0, 1].map(|at| counts(&session.agents[at].usage)), [[1, 900, 530, 0, 0], [1, 70, 3, 0, 0]]);
    assert!(!session.cost.is_lower_bound);
}

#[test]
fn agents_that_the_program_starts_for_itself_are_helpers_and_still_cost() {
    let lone_reply = Log::agent("a2").reply("m1", [100, 20, 0, 0]).saved_as("shop/agent-a2.jsonl");
    for (log, helper_type) in [
        (Log::worker("a1", "Warmup"), "warm-up"),
        (lone_reply, "warm-up"),
        (Log::worker("acompact-9f", "Summarise."), "compaction"),
        (Log::worker("aside_question-9f", "Why?"), "side-question"),
        (Log::worker("aprompt_suggestion-9f", "Suggest."), "suggestion"),
    ] {
        let helper = session(&files![Log::main().prompt("Hello"), log]).agents.remove(1);
        assert_eq!((helper.kind, helper.subagent_type.as_deref()), (AgentKind::Helper, Some(helper_type)));
        assert_usd(helper.cost.usd, 0.0002);
    }
}

#[test]
fn an_agent_known_only_from_progress_records_appears_with_what_they_tell() {
    let worker = Log::agent("a1").prompt("Go.").skill("t2", "money");
    let report = report(&files![dispatching().progress("t1", &worker).progress("t1", &worker)]);
    assert_eq!(diagnostics(&report), ["missing-transcript"]);
    let agent = agent(&report.sessions[0], "a1");
    assert_eq!((counts(&agent.usage), skills(agent)), ([1, 10, 1, 0, 0], vec!["Invoked:money".to_owned()]));
    assert!(agent.is_partial && agent.cost.is_lower_bound);
}

#[test]
fn no_claim_about_parents_makes_a_cycle_or_a_second_main() {
    let starts = |id: &str, other: &str| Log::worker(id, "Go.").dispatch(id, "On.").completed(id, other);
    let child_of = |id: &str, parent: &str| meta(id, json!({"parentAgentId": parent}));
    for files in [
        files![starts("a", "a")],
        files![starts("a", "b"), starts("b", "c"), starts("c", "a")],
        files![Log::worker("a", "Go."), child_of("a", "a")],
        files![Log::worker("a", "Go."), Log::worker("b", "Go."), child_of("a", "b"), child_of("b", "a")],
        files![starts("a", "main"), starts("main", "a")],
    ] {
        let (session, mut seen) = (session(&files), vec!["main".to_owned()]);
        for agent in &session.agents[1..] {
            assert!(
                seen.contains(agent.parent_id.as_ref().unwrap()) && !seen.contains(&agent.id),
                "{:?}",
                tree(&session)
            );
            seen.push(agent.id.clone());
        }
        let transcripts = files.iter().filter(|(path, _)| path.ends_with(".jsonl")).count() as u64;
        assert_eq!(session.agents[0].subtree_usage.output_tokens / 20, transcripts);
    }
}

#[test]
fn totals_do_not_depend_on_the_chain_of_records() {
    let looped = json!({"uuid": "same", "parentUuid": "same", "logicalParentUuid": "gone"});
    let log = (1..=3).fold(Log::main(), |log, id| log.reply(&id.to_string(), [id, 0, 0, 0]).with(looped.clone()));
    assert_eq!(counts(&main_agent(log).usage), [3, 6, 0, 0, 0]);
}
