//! A replay against a second log of the same work, written with the change applied.

use crate::*;

const SONNET: &str = "claude-sonnet-5";

fn chat() -> Chat {
    Chat::new(Log::main(), 20_000)
}

fn what_if(chats: impl IntoIterator<Item = Chat>, changes: &[&str]) -> WhatIf {
    try_what_if(&mut library(chats), changes).unwrap()
}

#[track_caller]
fn assert_replays_as<const N: usize>(logged: [Chat; N], changes: &[&str], changed: [Chat; N]) -> WhatIf {
    let result = what_if(logged, changes);
    // Sizes are held in single precision.
    let expected = library(changed).report().cost.usd;
    assert!((result.usd - expected).abs() < 1e-6, "${} is not ${expected}", result.usd);
    assert!(result.saving_usd.abs() > 1e-3, "the two logs cost the same");
    result
}

fn on(model: &'static str, chat: Chat) -> Chat {
    Chat { model, ..chat }
}

/// Pauses of 4, 10 and 70 minutes.
fn with_breaks(chat: Chat, file_tokens: u64) -> Chat {
    let first = chat.read("/shop/notes.md", file_tokens).reply().prompt_at(240).reply().prompt_at(840);
    let second = if first.is_hour { first } else { first.cold() };
    second.read("/shop/cart.js", 900).reply().prompt_at(5040).cold().reply()
}

fn for_an_hour(chat: Chat) -> Chat {
    Chat { is_hour: true, ..chat }
}

#[test]
fn a_lifetime_turns_only_the_pauses_between_five_minutes_and_an_hour() {
    let [short, long] = [chat, || for_an_hour(chat())].map(|chat| move || with_breaks(chat(), 8000));
    let there = assert_replays_as([short()], &["cache=1h"], [long()]);
    let back = assert_replays_as([long()], &["cache=5m"], [short()]);
    assert_usd(there.saving_usd, -back.saving_usd);
    assert_eq!(there.saving_range_usd, [there.saving_usd; 2]);
}

#[test]
fn a_smaller_file_makes_every_later_rebuild_smaller() {
    assert_replays_as([with_breaks(chat(), 8000)], &["file:notes.md=25%"], [with_breaks(chat(), 2000)]);
}

#[test]
fn changes_together_save_less_than_their_sum() {
    let changed = with_breaks(for_an_hour(on(SONNET, chat())), 2000);
    let changes = ["file:shop\\notes.md=25%", "cache=1h", "model=claude-sonnet-5"];
    let result = assert_replays_as([with_breaks(chat(), 8000)], &changes, [changed]);
    let (file, model) = (result.each[0].saving_usd, result.each[2].saving_usd);
    assert!(file > 0.0 && model > 0.0 && result.saving_usd < file + model);
}

#[test]
fn a_session_reads_the_shared_prompt_only_if_another_ran_within_the_lifetime() {
    let session = |id, second, is_hour, shared| {
        Chat { is_hour, ..Chat::new(Log::session(id).at(second), 20_000) }.sharing(shared).read("/a", 900).reply()
    };
    let third = "33333333-3333-4333-8333-333333333333";
    let all = |is_hour, last| {
        [session(SESSION, 0, is_hour, 0), session(OTHER, 100, is_hour, 15_000), session(third, 2000, is_hour, last)]
    };
    assert_replays_as(all(true, 15_000), &["cache=5m"], all(false, 0));
    assert_replays_as(all(false, 0), &["cache=1h"], all(true, 15_000));
}

#[test]
fn one_model_for_main_ends_a_logged_switch_and_its_rebuild() {
    let switched = on(SONNET, chat().read("/a", 9000).reply()).prompt_at(60).cold().reply();
    let throughout = on(SONNET, chat()).read("/a", 9000).reply().prompt_at(60).reply();
    assert_replays_as([switched], &["model=claude-sonnet-5"], [throughout]);
}

#[test]
fn main_and_subagents_change_apart_and_the_range_allows_for_an_inherited_model() {
    let both = |main, agent| [on(main, chat()).reply(), on(agent, Chat::new(Log::agent("a1"), 9000)).reply()];
    assert_replays_as(both(OPUS, OPUS), &["subagent-model=claude-sonnet-5"], both(OPUS, SONNET));
    let result = assert_replays_as(both(OPUS, OPUS), &["model=claude-sonnet-5"], both(SONNET, OPUS));
    assert_usd(result.logged_usd - result.saving_range_usd[1], library(both(SONNET, SONNET)).report().cost.usd);
}

#[test]
fn another_tokenizer_widens_the_range() {
    let result = what_if([on("claude-opus-4-6", chat()).reply()], &["model=claude-sonnet-5"]);
    assert_usd(result.logged_usd - result.saving_range_usd[0], 1.35 * result.usd);
    assert_eq!(result.saving_range_usd[1], result.saving_usd);
}

#[test]
fn a_request_that_shrinks_leaves_the_long_context_tier() {
    let work = |tokens| on("claude-sonnet-4-5", Chat::new(Log::main(), 190_000)).read("/a", tokens).reply();
    assert_replays_as([work(20_000)], &["file:a=25%"], [work(5000)]);
}

#[test]
fn each_kind_of_source_can_be_cut() {
    let hook = |tokens| json!({"type": "hook_additional_context", "hookName": "Stop", "content": [words(tokens)]});
    let work = |[start, git, stock, hooked]: [u64; 4]| {
        let chat = Chat::new(Log::main(), start).call("Bash", json!({"command": "git log"}), git);
        let chat = chat.call("mcp__stock__orders", json!({}), stock).reply();
        [chat.add(hooked, |log| log.attachment(hook(hooked))).reply().prompt_at(60).reply()]
    };
    let logged = [20_000, 4000, 4000, 4000];
    assert_replays_as(work(logged), &["tool:git=25%"], work([20_000, 1000, 4000, 4000]));
    assert_replays_as(work(logged), &["tool:stock=50%"], work([20_000, 4000, 2000, 4000]));
    assert_replays_as(work(logged), &["hook:Stop=25%"], work([20_000, 4000, 4000, 1000]));
    assert_replays_as(work(logged), &["tool:git=25%", "tool:Bash=50%"], work([20_000, 1000, 4000, 4000]));
    // The first prompt is no part of the start.
    let saving = what_if(work(logged), &["start=80%"]).saving_usd;
    assert_about_usd(saving, 4000.0 * (6.25 + 4.0 * 0.5) / 1e6);
}

#[test]
fn less_thinking_is_neither_written_nor_carried() {
    let work = |thinking: u64| {
        let block = json!({"type": "thinking", "thinking": words(thinking)});
        let log = chat().log.line("m1", block, [0, thinking, 0, 20_000], Some("end_turn")).by(OPUS);
        [Chat { log, cached: 20_000, pending: thinking, ..chat() }.prompt_at(60).reply()]
    };
    assert_replays_as(work(4000), &["thinking=50%"], work(2000));
}

#[test]
fn tools_from_the_start_are_carried_by_every_request_and_those_never_loaded_give_a_range() {
    let deferred = json!({"type": "deferred_tools_delta", "addedNames": ["a", "b", "c", "d"]});
    let logged = chat().edit(|log| log.attachment(deferred)).read("/a", 9000).search(&["a", "b"]).cold().reply();
    let result = what_if([logged], &["tools=upfront"]);
    let [likely, low] =
        [2000, 3000].map(|tools| library([Chat::new(Log::main(), 20_000 + tools).read("/a", 9000).reply()]));
    for (usd, mut changed) in [(result.usd, likely), (result.logged_usd - result.saving_range_usd[0], low)] {
        // The list of deferred tools goes too, and it is a few tokens.
        assert!((usd - changed.report().cost.usd).abs() < 0.0003, "{usd}");
    }
}

#[test]
fn one_search_at_the_start_loses_the_cache_only_while_it_is_small() {
    let logged = chat().read("/a", 50_000).search(&["a"]).cold().read("/b", 900).search(&["b"]).reply();
    let changed = chat().search(&["a", "b"]).cold().read("/a", 50_000).read("/b", 900).reply();
    assert_replays_as([logged], &["tools=first"], [changed]);
}

fn reads(chat: Chat, count: u64, tokens: u64) -> Chat {
    (0..count).fold(chat, |chat, _| chat.read("/a", tokens))
}

/// As Claude Code does it: the summary is written from the cache, and is kept with the last step.
fn compacted(chat: Chat, left_tokens: u64) -> Chat {
    let before = chat.cached + chat.pending;
    Chat { cached: 19_000, pending: 1000 + left_tokens, ..chat.edit(|log| log.compaction("auto", before, None)) }
}

#[test]
fn an_added_compaction_pays_for_its_summary_and_leaves_the_last_step() {
    let shared = || chat().sharing(19_000);
    let result = what_if([reads(shared(), 8, 9900).reply()], &["compact-at=75k"]);
    let changed = reads(compacted(reads(shared(), 6, 9900), 14_000), 2, 9900).reply();
    let summary_usd = (70_000.0 * 0.5 + 4000.0 * 25.0) / 1e6;
    assert!((result.usd - summary_usd - library([changed]).report().cost.usd).abs() < 1e-6, "{result:?}");
    assert!(result.saving_range_usd[0] < result.saving_usd);
}

#[test]
fn a_compaction_that_a_smaller_context_does_not_need_goes_and_is_credited() {
    let logged = reads(compacted(reads(chat(), 8, 9900), 8000), 2, 900).reply();
    let result = what_if([logged], &["file:a=10%"]);
    assert!(result.assumptions.iter().any(|it| it.contains("0 compactions in place of 1")), "{result:?}");
    // The result that the compaction took away shrinks with the rest.
    let changed = reads(reads(chat(), 8, 990), 2, 90).reply();
    let summary_usd = (90_000.0 * 0.5 + 4000.0 * 25.0) / 1e6;
    assert_about_usd(result.usd + summary_usd, library([changed]).report().cost.usd);
}

#[test]
fn the_range_of_a_cut_that_puts_off_a_compaction_reaches_to_leaving_it_in_place() {
    let work = |tokens| {
        let full = Chat::new(Log::main(), 100_000).read("/big", tokens).reply();
        [reads(compacted(full, 8000), 60, 90).reply()]
    };
    let result = what_if(work(20_000), &["file:big=50%"]);
    assert!(result.saving_usd < 0.0, "{result:?}");
    assert_about_usd(result.saving_range_usd[1], result.logged_usd - library(work(10_000)).report().cost.usd);
}

#[test]
fn a_slight_cut_leaves_a_compaction_where_it_was() {
    let work = |tokens| [compacted(Chat::new(Log::main(), 150_000).read("/a", tokens).reply(), 8000).reply()];
    assert_replays_as(work(2000), &["file:a=25%"], work(500));
}

#[test]
fn a_change_that_cannot_be_replayed_is_refused_with_what_is_near() {
    let mut library = library([with_breaks(chat(), 8000).call("Bash", json!({"command": "git log"}), 90).reply()]);
    for (changes, said) in [
        (&["file:note.md=25%"][..], "Did you mean /shop/notes.md?"),
        (&["file:otes.md=25%"], "Did you mean /shop/notes.md?"),
        (&["tool:npm=25%"], "The costliest: Read, Bash and git."),
        (&["skill:money=25%"], "nor any other skill"),
        (&["file:notes.md=25"], "from 0% to 100%, as in file:notes.md=25%"),
        (&["start=120%"], "from 0% to 100%"),
        (&["cahce=1h"], "Try cache=5m."),
        (&["cache=2h"], "cache=5m or cache=1h"),
        (&["cache=5m", "cache=1h"], "Give cache=5m or cache=1h, not both."),
        (&["compact-at=120"], "as in compact-at=120k"),
        (&["model=sonnet"], "or try claude-sonnet-"),
        (&["model=gpt-5.2"], "Claude Code cannot run a model of OpenAI"),
        (&["subagent-cache=1h"], "no subagent's requests"),
        (&["tools=upfront"], "no deferred tools"),
    ] {
        let message = try_what_if(&mut library, changes).unwrap_err();
        assert!(message.contains(said), "{changes:?}: {message}");
    }
}

#[test]
fn a_change_may_be_typed_loosely() {
    let mut library = library([reads(chat(), 8, 9900).reply()]);
    for [plain, loose] in
        [["cache=1h", " Cache = 1H "], ["compact-at=60k", "compact-at=60,000"], ["file:a=12.5%", "file:./a=12,5 %"]]
    {
        let [plain, loose] = [plain, loose].map(|change| try_what_if(&mut library, &[change]).unwrap().saving_usd);
        assert!(plain == loose && plain != 0.0);
    }
}

#[test]
fn a_session_from_a_report_without_requests_counts_as_logged_and_says_so() {
    let report = include_str!("../fixtures/saved/9e29f3c/report.json");
    let result = try_what_if(&mut support::library(&[("report.json", report)], 1 << 20), &["cache=1h"]).unwrap();
    assert!(result.usd == result.logged_usd && result.usd > 0.0);
    assert!(result.assumptions.iter().any(|it| it.contains("counts as logged")), "{result:?}");
}
