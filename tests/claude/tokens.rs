//! Each response is counted once, wherever it was copied to.

use crate::logs::*;
use crate::*;
use serde_json::json;

#[test]
fn a_response_on_several_lines_counts_once_and_keeps_all_its_calls() {
    let tokens = [7, 90, 1000, 200];
    let main = main_agent(
        Log::main()
            .line("m1", text("Looking."), tokens, None)
            .line("m1", tool_use("t1", "Read", json!({})), tokens, None)
            .result("t1", "cart")
            .line("m1", tool_use("t2", "Grep", json!({})), tokens, Some("tool_use")),
    );
    assert_eq!(counts(&main.usage), [1, 7, 90, 1000, 200]);
    assert_eq!(main.tool_calls.iter().map(|call| &call.name).collect::<Vec<_>>(), ["Read", "Grep"]);
    assert!(!main.cost.is_lower_bound);
}

#[test]
fn output_that_grows_from_line_to_line_counts_at_its_largest() {
    for outputs in [[1, 40, 300], [300, 40, 1]] {
        let log =
            outputs.into_iter().fold(Log::main(), |log, output| log.line("m1", text("…"), [5, output, 0, 0], None));
        assert_eq!(counts(&main_agent(log).usage), [1, 5, 300, 0, 0]);
    }
}

#[test]
fn output_that_was_never_finalised_makes_the_cost_a_lower_bound() {
    let agent_log = Log::agent("a1").prompt("Go.").line("m1", text("Fine."), [1000, 1, 0, 0], None);
    let report = report(&files![Log::main().dispatch("t1", "Go.").completed("t1", "a1"), agent_log]);
    let [main, agent] = &report.sessions[0].agents[..] else { panic!() };
    assert_eq!(counts(&agent.usage), [1, 1000, 1, 0, 0]);
    assert!(agent.cost.is_lower_bound && main.subtree_cost.is_lower_bound && report.cost.is_lower_bound);
    assert!(!main.cost.is_lower_bound);
}

#[test]
fn in_versions_that_omit_the_stop_reason_only_an_impossible_count_is_a_lower_bound() {
    let is_lower_bound = |output| {
        let old = Log::main().stamped(json!({"version": "2.1.9"}));
        main_agent(old.line("m1", text(&"word ".repeat(200)), [10, output, 0, 0], None)).cost.is_lower_bound
    };
    assert_eq!([is_lower_bound(2), is_lower_bound(250)], [true, false]);
}

#[test]
fn without_request_ids_the_lines_of_a_response_still_count_once() {
    let log = Log::main().line("m1", text("a"), [50, 1, 0, 0], None).without("requestId");
    let report = report(&files![log.reply("m1", [50, 9, 0, 0]).with(json!({"requestId": ""}))]);
    assert_eq!(counts(&report.usage), [1, 50, 9, 0, 0]);
    assert_eq!(diagnostics(&report), NOTHING);
}

#[test]
fn a_gateway_that_reuses_one_message_id_does_not_collapse_its_responses() {
    let responses = [[100, 5, 0, 0], [100, 5, 0, 0], [200, 6, 0, 0], [200, 7, 30, 0]];
    let log = responses.into_iter().fold(Log::main(), |log, tokens| log.reply("same", tokens).without("requestId"));
    let report = report(&files![log]);
    assert_eq!(counts(&report.usage), [3, 500, 18, 30, 0]);
    assert_eq!(diagnostics(&report), ["reused-response-id"]);
}

#[test]
fn a_side_question_pays_for_its_own_reply_and_not_for_the_history_it_replays() {
    let main = Log::main().at(10).prompt("Fix the cart").skill("t1", "money").reply("m1", [1000, 50, 0, 0]);
    let fields = json!({"isSidechain": true, "agentId": "aside_question-1", "requestId": "req_again"});
    let aside = Log::agent("aside_question-1").copying(&main, fields).at(20).prompt("Why?").reply("m2", [30, 4, 0, 0]);
    let session = session(&files![aside, main]);
    let [main, aside] = &session.agents[..] else { panic!() };
    assert_eq!((counts(&main.usage), counts(&aside.usage)), ([2, 1010, 51, 0, 0], [1, 30, 4, 0, 0]));
    assert_eq!((skills(aside).len(), aside.prompt.as_ref().unwrap().text.as_str()), (0, "Why?"));
}

#[test]
fn a_forked_or_backgrounded_session_is_not_billed_for_its_history() {
    let original =
        Log::main().typed("money", "").dispatch("t1", "Go.").completed("t1", "a1").reply("m1", [500, 9, 0, 0]);
    for marks in [
        json!({}),
        json!({"sessionId": OTHER, "sessionKind": "bg"}),
        json!({"sessionId": OTHER, "requestSessionId": SESSION}),
        json!({"sessionId": OTHER, "forkedFrom": {"sessionId": SESSION}}),
        json!({"sessionId": OTHER}),
    ] {
        let copy = Log::session(OTHER).copying(&original, marks.clone()).at(60).prompt("On").reply("m2", [70, 3, 0, 0]);
        let report = report(&files![copy, original.clone(), Log::worker("a1", "Go.")]);
        let (first, copy) = (session_named(&report, SESSION), session_named(&report, OTHER));
        assert_eq!(counts(&first.usage), [3, 610, 30, 0, 0], "{marks}");
        assert_eq!(counts(&copy.usage), [1, 70, 3, 0, 0], "{marks}");
        assert_eq!(counts(&copy.inherited_usage), [2, 510, 10, 0, 0], "{marks}");
        assert_eq!((copy.agents.len(), skills(&copy.agents[0]).len()), (1, 0), "{marks}");
        assert_eq!(second(copy.started_at), Some(60), "{marks}");
    }
}

#[test]
fn a_forked_session_starts_when_it_was_forked_even_after_a_built_in_command() {
    let original = Log::main()
        .prompt("<command-name>/model</command-name>")
        .prompt("<local-command-stdout>Set</local-command-stdout>")
        .reply("m1", [500, 9, 0, 0]);
    let copy = Log::session(OTHER).copying(&original, json!({})).at(60).prompt("On").reply("m2", [70, 3, 0, 0]);
    assert_eq!(second(session_named(&report(&files![copy, original]), OTHER).started_at), Some(60));
}

#[test]
fn history_counts_in_the_copy_when_the_original_is_not_there() {
    let original = Log::main().reply("m1", [500, 9, 0, 0]);
    let copy = Log::session(OTHER).copying(&original, json!({})).reply("m2", [70, 3, 0, 0]);
    assert_eq!(counts(&session(&files![copy]).usage), [2, 570, 12, 0, 0]);
}

#[test]
fn records_replayed_after_a_compaction_change_nothing() {
    let early = Log::main().typed("notes", "").skill("t1", "money").dispatch("t2", "Go.").reply("m1", [9000, 5, 0, 0]);
    let early = early.compaction("manual", 9000, Some(100));
    let log = early.clone().prompt("On").reply("m2", [400, 5, 0, 0]);
    let replayed = session(&files![log.clone().copying(&early, json!({}))]);
    let context = replayed.agents[0].context.as_ref().unwrap();
    assert_eq!((context.last_tokens, context.compactions.len(), replayed.agents.len()), (400, 1, 2));
    assert_eq!(replayed, session(&files![log]));
}

#[test]
fn an_advisor_is_added_at_its_own_price_and_message_iterations_are_not() {
    let iterations = json!({"iterations": [
        {"type": "message", "input_tokens": 400, "output_tokens": 10},
        {"type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 2000, "output_tokens": 100},
        {"type": "message", "input_tokens": 600, "output_tokens": 30}]});
    let line = |log: Log| log.reply("m1", [1000, 40, 0, 0]).with_usage(iterations.clone());
    let main = main_agent(line(line(Log::main())));
    assert_eq!(counts(&main.usage), [1, 3000, 140, 0, 0]);
    assert_eq!(main.models.iter().map(|part| &part.model).collect::<Vec<_>>(), [HAIKU, "claude-opus-4-7"]);
    assert_usd(main.models[0].cost.usd, 0.001 + 0.0002);
    assert_usd(main.models[1].cost.usd, 0.01 + 0.0025);
    assert_eq!(main.model.as_deref(), Some(HAIKU));
}

#[test]
fn calls_that_log_no_usage_are_not_guessed_and_the_programs_own_total_stands_beside_ours() {
    let session = session(&files![
        Log::main()
            .reply("m1", [1_000, 0, 0, 0])
            .bare(json!({"type": "cost-state", "totalCostUSD": 0.001}))
            .record(json!({"type": "system", "subtype": "away_summary", "content": "You were fixing the cart."}))
            .bare(json!({"type": "cost-state", "totalCostUSD": 0.25}))
    ]);
    assert_usd(session.cost.usd, 0.001);
    assert_eq!((session.usage.requests, session.logged_cost_usd), (1, Some(0.25)));
}

#[test]
fn a_compaction_call_is_charged_to_its_owner_from_the_side_file() {
    let call = |log: Log, run, id: &str, input| {
        log.attachment(json!({"type": "model_call", "sent": {"model": HAIKU, "from": {"runs": [run]}}}))
            .attachment(json!({"type": "model_call", "came": {"requestId": id, "usage": usage([input, 50, 0, 0])}}))
    };
    let side = call(call(Log::agent("model-calls"), json!({}), "r1", 7000), json!({"agentId": "a1"}), "r2", 9000);
    let side = beside("subagents/model-calls/calls.jsonl.record", side.text());
    let session = session(&files![Log::main().dispatch("t1", "Go."), Log::worker("a1", "Go."), side]);
    let [main, agent] = &session.agents[..] else { panic!("{:?}", tree(&session)) };
    assert_eq!((counts(&main.usage), counts(&agent.usage)), ([2, 7010, 51, 0, 0], [2, 9100, 70, 0, 0]));
    assert_usd(agent.cost.usd, 0.0091 + 0.00035);
    assert_eq!(agent.context.as_ref().unwrap().peak_tokens, 100);
}

#[test]
fn a_synthetic_message_is_no_request_model_or_context_sample() {
    let main = main_agent(Log::main().reply("m1", [800, 5, 0, 0]).reply("m2", [0; 4]).by("<synthetic>"));
    assert_eq!((main.usage.requests, main.models.len(), main.model.as_deref()), (1, 1, Some(HAIKU)));
    assert_eq!(main.context.map(|context| (context.last_tokens, context.series.len())), Some((800, 1)));
}

#[test]
fn the_total_in_a_dispatchs_result_is_never_spend() {
    let agent_with_final_output = |output| {
        let outcome =
            json!({"status": "completed", "agentId": "a1", "totalTokens": 320, "usage": usage([300, output, 0, 0])});
        let main = Log::main().dispatch("t1", "Go.").at(9).outcome("t1", outcome);
        session(&files![main, Log::worker("a1", "Go.").reply("m2", [300, 20, 0, 0])]).agents.remove(1)
    };
    for (output, is_lower_bound) in [(20, false), (700, true)] {
        let agent = agent_with_final_output(output);
        assert_eq!((counts(&agent.usage), agent.cost.is_lower_bound), ([2, 400, 40, 0, 0], is_lower_bound));
        assert_eq!(agent.context.unwrap().last_tokens, 300);
    }
}

#[test]
fn progress_records_add_nothing_to_an_agent_that_has_its_file() {
    let worker = Log::worker("a1", "Go.").skill("t2", "money");
    let main = Log::main().dispatch("t1", "Go.").progress("t1", &worker).progress("t1", &worker);
    let session = session(&files![main, worker]);
    assert_eq!(counts(&session.usage), [3, 120, 22, 0, 0]);
    assert_eq!((skills(&session.agents[0]).len(), skills(&session.agents[1]).len()), (0, 1));
    assert_eq!(run_calls(&session.agents[1]), ["t1"]);
}

#[test]
fn a_transcript_quoted_in_a_tools_output_is_not_counted() {
    let quoted = Log::worker("a9", "Go.");
    let main = Log::main().call("t1", "Bash", json!({})).result("t1", &quoted.text());
    let main = main.with(json!({"toolUseResult": quoted.records[1]}));
    let session =
        session(&files![main.bare(json!({"type": "api-request-blob", "message": quoted.records[1]["message"]}))]);
    assert_eq!((counts(&session.usage), session.agents.len()), ([1, 10, 1, 0, 0], 1));
}
