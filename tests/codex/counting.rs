//! Each response counts once, in the thread that paid for it.

use crate::agents::{outline, rows, skills, tokens};
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::{Status, WindowSource};

fn original(is_new: bool) -> Rollout {
    Rollout::start(0, is_new).turn("Plan the bake").skill("kneading").answer("Planned.", [5000, 0, 50])
}

#[test]
fn usage_counts_once_however_often_it_is_logged() {
    for is_new in [false, true] {
        let main = main_of(original(is_new).turn("Go on").repeat_count().answer("Done.", [6000, 4000, 70]));
        assert_eq!((tokens(&main), main.cost.is_lower_bound), ([2, 7000, 120, 4000, 0], false));
        assert!((main.cost.usd - (0.035 + 0.0036 + 0.002)).abs() < 1e-9, "{}", main.cost.usd);
        let context = main.context.unwrap();
        assert_eq!((context.peak_tokens, context.window_tokens), (6000, Some(258_400)));
        assert_eq!(context.window_source, Some(WindowSource::Log));
    }
}

#[test]
fn cache_writes_are_part_of_the_logged_input() {
    let usage =
        json!({"input_tokens": 900, "cached_input_tokens": 500, "cache_write_input_tokens": 300, "output_tokens": 7});
    let log = Rollout::new(0).turn("Go").usage_record("r1", usage.clone()).usage_record("r1", usage);
    assert_eq!(tokens(&main_of(log)), [1, 100, 7, 500, 300]);
}

#[test]
fn the_priority_tier_costs_more_while_it_is_set() {
    let tier = |tier| json!({"type": "thread_settings_applied", "thread_settings": {"service_tier": tier}});
    let log = Rollout::new(0).event(tier("priority")).turn("Hurry").answer("Done.", [1000, 0, 0]);
    let main = main_of(log.event(tier("default")).turn("Relax").answer("Done.", [1000, 0, 0]));
    assert!((main.cost.usd - (2.5 + 1.0) * 0.005).abs() < 1e-9, "{}", main.cost.usd);
}

#[test]
fn copied_history_is_left_out_whether_or_not_the_original_is_there() {
    for is_new in [false, true] {
        let fork = Rollout::start(100, is_new).copying(&original(is_new)).turn("Try spelt");
        let fork = fork.repeat_count().answer("Tried.", [7000, 0, 9]);
        let unmarked = fork.clone().with_meta(json!({"forked_from_id": null}));
        for files in [files([fork.clone(), original(is_new)]), files([fork.clone()]), files([unmarked])] {
            let session = support::report(&files).sessions.remove(0);
            assert_eq!((tokens(&session.agents[0]), session.inherited_usage.input_tokens), ([1, 7000, 9, 0, 0], 5000));
            assert_eq!((session.title.as_deref(), skills(&session.agents[0]).len()), (Some("Try spelt"), 0));
            assert_eq!(
                outline(&rows(&files, &id(100), "main")),
                ["Event You are a coding agent.", "Prompt Try spelt", "Text Tried."]
            );
        }
    }
}

#[test]
fn migration_and_other_turn_ids_do_not_move_the_boundary() {
    let parent = Rollout::old(0).begin("zz").prompt("Plan").answer("Planned.", [5000, 0, 50]);
    let child = Rollout::old(100)
        .child_of(0, "baker")
        .copying(&parent)
        .begin("00")
        .prompt("Bake")
        .answer("Baked.", [700, 0, 9]);
    let mut child = child.with_meta(json!({"subagent_history_start_ordinal": 99, "session_id": id(100)}));
    child.lines.remove(1);
    assert_eq!(tokens(&session([parent, child]).agents[1]), [1, 700, 9, 0, 0]);
}

#[test]
fn without_turns_the_counts_that_the_original_has_are_the_copied_ones() {
    let exchange =
        |log: Rollout, text, input| log.prompt(text).repeat_count().message("assistant", "Yes.").paid([input, 0, 5]);
    let first = exchange(exchange(Rollout::old(0), "One", 100), "Two", 200);
    let report = report([exchange(Rollout::old(100).copying(&first), "Three", 400), first]);
    let fork = &report.sessions[0].agents[0];
    assert_eq!((report.usage.input_tokens, tokens(fork)), (700, [1, 400, 5, 0, 0]));
    assert_eq!((fork.prompt.as_ref().unwrap().text.as_str(), fork.status), ("Three", Status::Completed));
}

#[test]
fn a_running_total_that_goes_on_from_another_file_is_no_spend() {
    let fork = Rollout::new(100).continuing(&original(true)).with_meta(json!({"forked_from_id": id(0)}));
    let main = main_of(fork.turn("Try spelt").repeat_count().end(json!({"error": {"message": "Overloaded"}})));
    assert_eq!((tokens(&main), main.status), ([0; 5], Status::Failed));
}

#[test]
fn undone_turns_were_paid_for_and_an_archived_copy_was_not() {
    let mut second = Rollout::new(100).continuing(&original(true)).with_meta(json!({"id": id(0)}));
    second.id = id(0);
    let mut archived = original(true);
    archived.path = archived.path.replace("sessions/2026/12/01", "archived_sessions");
    archived.lines.truncate(7);
    let session = session([archived, second.turn("Again").answer("Redone.", [300, 0, 3]), original(true)]);
    assert_eq!((tokens(&session.agents[0]), session.agents[0].files.len()), ([2, 5300, 53, 0, 0], 2));
}

#[test]
fn a_compaction_is_spend_where_it_is_logged_and_makes_the_cost_a_lower_bound_where_not() {
    let after = json!({"type": "token_count", "info": {"last_token_usage": {"input_tokens": 0, "total_tokens": 800}}});
    let new = original(true).begin(&id(50)).usage_record("summary", json!({"input_tokens": 5100, "output_tokens": 40}));
    let new = main_of(new.line("compacted", json!({"compaction_response_id": "summary"})).event(after).end(json!({})));
    assert_eq!((tokens(&new), new.cost.is_lower_bound, new.status), ([2, 10_100, 90, 0, 0], false, Status::Completed));
    assert_eq!(new.time.unwrap().compacting_ms, 3000);
    let context = new.context.unwrap();
    let it = &context.compactions[0];
    assert_eq!(
        (it.is_automatic, it.tokens_before, it.tokens_after, context.peak_tokens),
        (false, Some(5000), Some(800), 5000)
    );

    let old =
        main_of(original(false).turn("Go on").line("compacted", json!({"message": ""})).answer("Done.", [900, 0, 1]));
    assert!(old.cost.is_lower_bound && old.context.unwrap().compactions[0].is_automatic);
}

#[test]
fn a_response_without_usage_makes_the_cost_a_lower_bound() {
    let begun = || original(true).turn("Go on");
    for cost in [begun().message("assistant", "First I"), begun().abort()].map(|rollout| main_of(rollout).cost) {
        // One more request, like the one that is logged.
        assert!(cost.is_lower_bound && cost.missing_usd == Some(cost.usd), "{cost:?}");
    }
}

#[test]
fn a_session_imported_from_another_program_counts_only_what_codex_added() {
    let imported = Rollout::old(0).begin("external-import-turn-1").prompt("Old").answer("Old.", [9000, 0, 90]);
    let alone = report([imported.clone()]);
    assert_eq!(
        (alone.sessions.len(), support::diagnostics(&alone)),
        (0, ["no-logs", "imported-session"].map(String::from).into())
    );
    assert_eq!(tokens(&main_of(imported.turn("New").answer("New.", [100, 0, 1]))), [1, 100, 1, 0, 0]);
}

#[test]
fn an_earlier_count_that_comes_again_is_no_request() {
    let first = Rollout::old(0).turn("Count").shell("c1", "ls", 0, "rye");
    let earlier = first.lines.iter().rfind(|line| line["payload"]["type"] == "token_count").unwrap()["payload"].clone();
    let log = first.shell("c2", "pwd", 0, "/work").event(earlier).repeat_count().answer("Counted.", [1200, 0, 10]);
    assert_eq!(tokens(&main_of(log)), [3, 3200, 30, 0, 0]);
}

#[test]
fn a_copied_turn_with_a_random_id_is_left_out_without_its_original() {
    let random = "cfeaa155-1a28-47b3-a4e4-e25a15fc899e";
    // 2026-12-01T00:00:01Z, long before the fork.
    for started_at in [json!(1_796_083_201), json!(null)] {
        let start = json!({"type": "task_started", "turn_id": random, "started_at": started_at});
        let original = Rollout::old(0).event(start).prompt("Plan").answer("Planned.", [5000, 0, 50]);
        let fork = Rollout::old(100).copying(&original).turn("Try spelt").answer("Tried.", [6000, 0, 60]);
        assert_eq!(tokens(&main_of(fork)), [1, 6000, 60, 0, 0]);
    }
}

#[test]
fn a_forks_own_turn_with_a_random_id_counts() {
    let fork =
        Rollout::old(100).copying(&original(false)).begin("00eaa155-1a28-47b3-a4e4-e25a15fc899e").prompt("Try spelt");
    let fork = fork.answer("Tried.", [6000, 0, 60]).turn("Try oats").answer("Tried.", [7000, 0, 70]);
    assert_eq!(tokens(&main_of(fork)), [2, 13_000, 130, 0, 0]);
}
