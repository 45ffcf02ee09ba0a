//! How full a context got, and where its window comes from.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::model::{Context, Tier, WindowSource as Source};

fn request(model: &str, tokens: u64) -> Log {
    Log::main().reply("m1", [tokens, 5, 0, 0]).by(model)
}

fn context_with(files: &[File], settings: Value) -> Context {
    only_session(support::report_with(files, settings)).agents.pop().unwrap().context.unwrap()
}

fn context(log: Log) -> Context {
    context_with(&files![log], json!({}))
}

#[test]
fn fill_is_all_input_of_one_request_without_its_output() {
    let log = Log::main().reply("m1", [10, 999, 0, 20_000]).reply("m2", [10, 999, 20_000, 29_990]);
    let context = context(log.reply("m3", [5, 999, 29_995, 0]));
    let series: Vec<_> = context.series.iter().map(|it| (second(it.timestamp).unwrap(), it.tokens)).collect();
    assert_eq!(series, [(0, 20_010), (1, 50_000), (2, 30_000)]);
    assert_eq!((context.last_tokens, context.peak_tokens), (30_000, 50_000));
    assert_eq!([context.last_fill, context.peak_fill].map(|fill| fill.unwrap().percent), [15.0, 25.0]);
}

#[test]
fn a_million_token_window_is_not_shown_as_an_overfull_small_one() {
    let opus = |tokens| request("claude-opus-4-6", tokens);
    let identity = json!({"type": "model", "identity": {"modelId": "claude-opus-4-6[1m]"}});
    let printed = "<local-command-stdout>## Context Usage\n**Model:** claude-opus-4-6\n**Tokens:** 100k / 1m (10%)";
    for (log, window, source, percent) in [
        (opus(100_000), 200_000, Source::ModelTable, 50.0),
        (opus(580_000), 1_000_000, Source::LargerRequest, 58.0),
        (opus(100_000).attachment(identity), 1_000_000, Source::Log, 10.0),
        (opus(100_000).with(json!({"requestedModel": "claude-opus-4-6[1m]"})), 1_000_000, Source::Log, 10.0),
        (opus(100_000).prompt(printed), 1_000_000, Source::Log, 10.0),
        (opus(100_000).with(json!({"requestedModel": "claude-sonnet-4-6[1m]"})), 200_000, Source::ModelTable, 50.0),
        (request("claude-opus-5-6", 100_000), 1_000_000, Source::ModelTable, 10.0),
    ] {
        let context = context(log);
        assert_eq!((context.window_tokens, context.window_source), (Some(window), Some(source)));
        assert_eq!((context.peak_fill.unwrap().percent, context.is_window_assumed), (percent, source != Source::Log));
    }
}

#[test]
fn the_users_window_comes_first_then_a_hooks_and_a_wrong_one_is_not_clamped() {
    let hook = json!({"hook_event_name": "SubagentStop", "session_id": SESSION, "agent_id": "a1",
        "model": HAIKU, "context_window": {"context_window_size": 500}});
    let files = files![Log::worker("a1", "Go."), ("hooks.jsonl".to_owned(), hook.to_string().into_bytes())];
    for (settings, source, percent) in [
        (json!({}), Source::Hook, 20.0),
        (json!({"windowTokens": 40}), Source::Setting, 250.0),
        (json!({"windowTokens": 40, "windows": {"claude-haiku-4-5": 1000}}), Source::Setting, 10.0),
    ] {
        let context = context_with(&files, settings);
        assert_eq!((context.window_source, context.peak_fill.unwrap().percent), (Some(source), percent));
    }
}

#[test]
fn an_agent_has_the_window_of_its_own_model() {
    let main = request("claude-opus-5-6", 10).dispatch("t1", "Go.");
    let window = |files: &[File]| context_with(files, json!({})).window_tokens;
    assert_eq!(window(&files![main.clone(), Log::worker("a1", "Go.")]), Some(200_000));
    let resolved = main.outcome("t1", json!({"agentId": "a1", "resolvedModel": "claude-sonnet-4-6[1m]"}));
    assert_eq!(window(&files![resolved, Log::worker("a1", "Go.").by("claude-sonnet-4-6")]), Some(1_000_000));
}

#[test]
fn an_automatic_compaction_corrects_an_assumed_window_for_the_whole_session() {
    let window = |main: Log| {
        let context = context_with(&files![main, Log::worker("a1", "Go.").by("claude-opus-4-7")], json!({}));
        (context.window_tokens.unwrap(), context.window_source.unwrap())
    };
    let opus = || request("claude-opus-4-7", 160_000);
    assert_eq!(window(opus().compaction("auto", 168_000, None)), (200_000, Source::Compaction));
    assert_eq!(window(opus().compaction("manual", 168_000, None)), (1_000_000, Source::ModelTable));
    let stated = opus().with(json!({"requestedModel": "claude-opus-4-7[1m]"})).compaction("auto", 168_000, None);
    assert_eq!(context(stated).window_tokens, Some(1_000_000));
}

#[test]
fn an_unknown_model_has_tokens_and_no_percentage() {
    let context = context(request("house-model", 150_000));
    assert_eq!((context.peak_tokens, context.window_tokens, context.peak_fill), (150_000, None, None));
}

#[test]
fn an_advisor_turn_does_not_double_the_fill() {
    let pass = |kind, read| json!({"type": kind, "input_tokens": 5, "cache_read_input_tokens": read});
    let iterations = [pass("message", 60_000), pass("message", 61_000), pass("advisor_message", 90_000)];
    let log = Log::main().reply("m1", [10, 0, 121_000, 0]).with_usage(json!({"iterations": iterations}));
    assert_eq!(context(log).peak_tokens, 61_005);
}

#[test]
fn after_a_compaction_the_fill_is_later_usage_else_the_logged_size_else_unknown() {
    let compacted = |after| request(HAIKU, 150_000).compaction("manual", 150_000, after);
    for (log, last) in [
        (compacted(Some(9000)).reply("m2", [12_000, 1, 0, 0]), Some(12_000)),
        (compacted(Some(9000)), Some(9000)),
        (compacted(None), None),
    ] {
        let context = context(log);
        assert_eq!((context.last_tokens, context.is_last_unknown), (last.unwrap_or(0), last.is_none()));
        assert_eq!((context.last_fill.is_some(), context.peak_tokens), (last.is_some(), 150_000));
    }
}

#[test]
fn tiers_begin_at_their_thresholds_which_the_user_can_move() {
    let tier = |tokens, settings| context_with(&files![request(HAIKU, tokens)], settings).peak_fill.unwrap().tier;
    let tiers = [Tier::Nominal, Tier::Low, Tier::Warning, Tier::Critical, Tier::Emergency];
    for (start, pair) in [110_000, 140_000, 160_000, 176_000].into_iter().zip(tiers.windows(2)) {
        assert_eq!([tier(start - 1, json!({})), tier(start, json!({}))], pair);
    }
    assert_eq!(tier(60_000, json!({"tiers": [10, 20, 30, 40]})), Tier::Critical);
}

#[test]
fn each_request_is_held_against_its_own_models_window() {
    let log = request("claude-opus-5-6", 300_000).reply("m2", [180_000, 5, 0, 0]);
    let context = context(log.clone());
    assert_eq!([context.peak_fill, context.last_fill].map(|fill| fill.unwrap().percent), [30.0, 90.0]);
    assert!(session(&files![log]).findings[0].message.starts_with("reached 90% of its context"));
}

#[test]
fn a_point_of_compaction_is_assumed_for_the_same_project_and_model_within_a_week() {
    let in_project = |log: Log, project: &str| log.stamped(json!({"cwd": project}));
    let compacted = in_project(Log::main(), "/shop").reply("m1", [160_000, 5, 0, 0]).by("claude-opus-4-7");
    let compacted = File::from(compacted.compaction("auto", 168_000, None));
    let other = |project, day: i64, model, tokens| {
        let log = in_project(Log::session(OTHER), project).at(day * 86_400).reply("m2", [tokens, 5, 0, 0]).by(model);
        let session = session_named(&report(&[compacted.clone(), log.into()]), OTHER).clone();
        let context = session.agents[0].context.clone().unwrap();
        (context.window_source.unwrap(), context.compacts_at_tokens, session.findings.len())
    };
    assert_eq!(other("/shop", 6, "claude-opus-4-7", 164_000), (Source::SharedCompaction, Some(168_000), 1));
    for (project, day, model, tokens) in [
        ("/shop", 8, "claude-opus-4-7", 164_000),
        ("/garden", 1, "claude-opus-4-7", 164_000),
        ("/shop", 1, "claude-opus-5", 164_000),
        ("/shop", 1, "claude-opus-4-7", 400_000),
    ] {
        assert_eq!(other(project, day, model, tokens), (Source::ModelTable, None, 0));
    }
}

#[test]
fn a_summary_follows_its_neighbours_points_of_compaction_as_they_go() {
    const MODEL: &str = "claude-opus-4-7";
    let in_shop = |log: Log, day: i64| log.stamped(json!({"cwd": "/shop"})).at(day * 86_400);
    let neighbour = |id, day, tokens: u64| {
        let log = in_shop(Log::session(id), day).reply(id, [tokens, 5, 0, 0]).by(MODEL);
        File::from(log.compaction("auto", tokens, None))
    };
    let (near, far) = (neighbour(OTHER, 1, 168_000), neighbour("22222222-2222-4222-8222-222222222222", 3, 900_000));
    let main = in_shop(Log::main(), 0).dispatch("t1", "Look").completed("t1", "a1");
    let subagent = in_shop(Log::agent("a1"), 0).prompt("Look").reply("m1", [180_000, 5, 0, 0]).by(MODEL);
    let mut library = support::library(&[main.into(), subagent.into(), near.clone(), far.clone()], 1 << 20);
    for (neighbour, expected) in [(None, (90.0, 1)), (Some(near), (18.0, 0)), (Some(far), (18.0, 0))] {
        neighbour.inspect(|(path, _)| library.remove(path));
        let summary = library.summaries().into_iter().find(|summary| summary.id == SESSION).unwrap();
        assert_eq!((summary.fullest.unwrap().peak_fill.unwrap().percent, summary.warnings), expected);
    }
}
