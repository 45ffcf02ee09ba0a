//! Each kind of advice: when it is given, what it says that the cause cost, and what its change saves.

use crate::*;
use sidetrace::model::Advice;

fn chat(id: &str) -> Chat {
    Chat::new(Log::session(id), 2000)
}

fn kinds(profile: &Profile) -> Vec<&str> {
    profile.advice.iter().map(|advice| advice.kind.as_str()).collect()
}

fn only(chats: impl IntoIterator<Item = Chat>, kind: &str) -> Advice {
    let mut profile = profile(chats);
    assert_eq!(kinds(&profile), [kind]);
    profile.advice.remove(0)
}

#[test]
fn ordinary_work_gets_none() {
    let work = chat(SESSION).read("/a", 900).read("/a", 900).read("/a", 900).read("/big", 20_000);
    assert_eq!(kinds(&profile([work.call("Bash", json!({"command": "make"}), 6000).reply()])), [""; 0]);
}

#[test]
fn a_large_file_read_again_and_again_counts_its_reads_and_those_that_failed() {
    let too_large = "File content (31000 tokens) exceeds maximum allowed tokens (25000).";
    let failing = chat(OTHER).respond(tool_use("t1", "Read", json!({"file_path": "/shop/notes.txt"})));
    let in_part = json!({"file_path": "/shop/notes.txt", "limit": 900});
    let failing = failing.add(30, |log| log.error("t1", too_large)).call("Read", in_part, 10_000).reply();
    let advice = only(
        [chat(SESSION).read("/shop/notes.txt", 20_000).read("/shop/notes.txt", 20_000).reply(), failing],
        "large-file",
    );
    assert_eq!(
        (advice.subject.as_deref(), advice.session_ids.clone()),
        (Some("/shop/notes.txt"), vec![SESSION.into(), OTHER.into()])
    );
    assert_usd(advice.usd, (50_030.0 * 6.25 + 20_030.0 * 0.5) / 1e6);
    assert!(
        advice.message.contains("4 times in 2 sessions") && advice.message.contains("1 read failed as too large"),
        "{}",
        advice.message
    );
    assert_eq!((advice.evidence[0].tokens, advice.evidence[0].label.as_deref()), (20_000, Some("notes.txt")));
    assert_eq!((advice.title.as_str(), advice.changes), ("Cut notes.txt", vec!["file:notes.txt=25%".into()]));
    let [low, high] = advice.saving_range_usd.unwrap();
    assert_usd(low, (30_000.0 * 6.25 + 15_000.0 * 0.5) / 1e6);
    assert_usd(high - low, 7500.0 * 6.25 / 1e6);
}

#[test]
fn several_large_files_are_one_piece_of_advice() {
    let thrice = |chat: Chat, path, tokens| (0..3).fold(chat, |chat, _| chat.read(path, tokens));
    let advice = only([thrice(thrice(chat(SESSION), "/plan.json", 9000), "/notes.txt", 6000).reply()], "large-file");
    assert!(
        advice.message.starts_with("plan.json ($0.22) and notes.txt ($0.12) were read whole 6 times"),
        "{}",
        advice.message
    );
}

#[test]
fn files_of_one_name_are_told_apart_and_a_piece_names_at_most_three() {
    let paths = ["/shop/cart/index.ts", "/shop/till/index.ts", "/shop/a.md", "/shop/b.md"];
    let work = (0..12).fold(chat(SESSION), |chat, at| chat.read(paths[at % 4], 9000 - 1000 * (at as u64 % 4)));
    let advice = profile([work.read("/shop/old/a.md", 10).reply()]).advice;
    let titles: Vec<_> = advice.iter().map(|it| it.title.as_str()).collect();
    assert_eq!(titles, ["Cut cart/index.ts, till/index.ts and shop/a.md", "Cut b.md"]);
    assert_eq!(advice[0].evidence.len(), 3);
}

#[test]
fn a_file_that_is_written_whole_again_and_again_has_a_cost_and_no_saving() {
    let write = |chat: Chat, _| {
        let (id, Chat { cached, pending, .. }) = (chat.next_id(), &chat);
        let call = tool_use(&id, "Write", json!({"file_path": "/shop/prices.ts", "content": words(3000)}));
        let log = chat.log.clone().line(&id, call, [0, 3000, *cached, *pending], Some("tool_use")).by(OPUS);
        Chat { log: log.result(&id, "Done."), cached: cached + pending, pending: 3010, ..chat }
    };
    let advice = only([(0..3).fold(chat(SESSION), write).reply()], "retyped-file");
    assert_eq!((advice.title.as_str(), advice.saving_usd), ("Stop retyping prices.ts", None));
    assert_usd(advice.usd, 3000.0 * (3.0 * 25.0 + 3.0 * 6.25 + 3.0 * 0.5) / 1e6);
}

#[test]
fn large_results_count_only_the_large_ones() {
    let log = |chat: Chat, tokens| chat.call("Bash", json!({"command": "git log"}), tokens);
    let advice = only([log(log(log(chat(SESSION), 300), 7000), 7000).reply()], "large-results");
    assert_eq!((advice.subject.as_deref(), advice.evidence.len()), (Some("git"), 2));
    assert_usd(advice.usd, 7000.0 * (2.0 * 6.25 + 0.5) / 1e6);
    // The change is for the small result too, so it cuts less than half.
    assert_eq!(advice.changes, ["tool:git=51%"]);
}

#[test]
fn rebuilds_after_a_search_are_met_with_one_search_at_the_start() {
    let work = chat(SESSION).read("/a", 40_000).search(&["orders", "labels"]).cold().reply();
    let advice = only([work], "tool-change");
    assert_usd(advice.usd, 42_100.0 * 5.75 / 1e6);
    assert_eq!(advice.changes, ["tools=first"]);
    assert!(advice.fix.contains("CLAUDE.md") && advice.fix.contains("load labels and orders"), "{}", advice.fix);
}

#[test]
fn a_changed_list_of_tools_is_no_reason_to_stop_deferring_them() {
    let work = cache::with_tools(chat(SESSION), "Read").read("/a", 40_000).reply();
    let advice = only([cache::with_tools(work, "stock").prompt_at(60).cold().reply()], "tool-change");
    assert!(advice.changes.is_empty() && advice.fix.contains("Leave tools deferred"), "{}", advice.fix);
}

fn waiter(id: &str, pause: i64) -> Chat {
    (1..=3).fold(Chat::new(Log::agent(id), 50_000).reply(), |chat, turn| chat.prompt_at(turn * pause).cold().reply())
}

#[test]
fn a_longer_lifetime_is_in_the_plan_and_a_cheaper_model_is_only_offered() {
    let profile = profile([waiter("a1", 600), waiter("a2", 600)]);
    assert_eq!(kinds(&profile), ["subagent-model", "cache-lifetime"]);
    let [model, lifetime] = &profile.advice[..] else { unreachable!() };
    let rewritten = 2.0 * (50_000.0 + 50_110.0 + 50_220.0);
    assert_usd(lifetime.saving_usd.unwrap(), (rewritten * 5.75 - 2.0 * 50_330.0 * 3.75) / 1e6);
    assert!(lifetime.fix.contains(r#""subagentPromptCacheTtl": "1h""#), "{}", lifetime.fix);
    assert!(model.is_trade_off && model.fix.contains("CLAUDE_CODE_SUBAGENT_MODEL"));
    assert_eq!((&profile.plan.changes, Some(profile.plan.saving_usd)), (&lifetime.changes, lifetime.saving_usd));
}

#[test]
fn one_pause_that_many_agents_waited_through_is_no_reason_for_a_longer_lifetime() {
    let once = |id| Chat::new(Log::agent(id), 50_000).reply().prompt_at(600).cold().reply();
    assert_eq!(kinds(&profile(["a1", "a2", "a3"].map(once))), ["subagent-model", "cache-expiry"]);
}

#[test]
fn a_slash_commands_output_is_dropped_whole() {
    let output = format!("<local-command-stdout>{}</local-command-stdout>", words(20_000));
    let work = chat(SESSION).add(20_000, |log| log.prompt(&output)).reply().prompt_at(9).reply();
    let advice = only([work], "large-start");
    assert_eq!(advice.title, "Drop the output of a slash command");
    assert_eq!(advice.changes, ["reminder:command_output=0%"]);
}

#[test]
fn expiry_that_no_lifetime_prevents_follows_the_advice_that_has_a_saving() {
    let profile = profile([waiter("a1", 5000)]);
    assert_eq!(kinds(&profile), ["subagent-model", "cache-expiry"]);
    assert_eq!(profile.advice[1].saving_usd, None);
    assert_usd(profile.advice[1].usd, (50_000.0 + 50_110.0 + 50_220.0) * 5.75 / 1e6);
}

#[test]
fn a_setting_that_the_logs_version_lacks_comes_with_the_update() {
    for (version, says_update) in [("2.1.39", true), ("2.1.243", false)] {
        let log = Log::main().stamped(json!({"version": version}));
        let advice =
            only([Chat { is_hour: true, ..Chat::new(log, 2000) }.read("/a", 40_000).reply()], "cache-lifetime");
        assert_eq!(advice.fix.contains("update Claude Code to 2.1.243"), says_update, "{}", advice.fix);
    }
}

#[test]
fn earlier_compaction_is_offered_for_a_long_context() {
    let work = (0..150).fold(chat(SESSION), |chat, at| chat.read(&format!("/{at}"), 1200));
    let profile = profile([work.reply()]);
    assert_eq!(kinds(&profile), ["late-compaction"]);
    assert!(profile.advice[0].fix.contains(r#""autoCompactWindow": 183000"#), "{}", profile.advice[0].fix);
    assert!(profile.advice[0].is_trade_off && profile.plan.changes.is_empty());
}

#[test]
fn five_minutes_are_advised_only_if_the_real_pauses_make_them_cheaper() {
    let work = |pause| Chat { is_hour: true, ..chat(SESSION) }.read("/a", 40_000).reply().prompt_at(pause).reply();
    let advice = only([work(60)], "cache-lifetime");
    assert_usd(advice.usd, 42_210.0 * (10.0 - 6.25) / 1e6);
    assert!(advice.fix.contains(r#""promptCacheTtl": "5m""#));
    assert_eq!(kinds(&profile([work(900)])), [""; 0]);
}

#[test]
fn a_preload_that_comes_again_costs_its_later_loads() {
    let load = |chat: Chat| chat.add(4000, |log| log.preload("money", 16_000)).reply();
    let advice = profile([load(load(Chat::new(Log::agent("a1"), 1000).reply()))]).advice.pop().unwrap();
    assert_eq!(advice.kind, "skill-reload");
    assert_eq!(advice.subject.as_deref(), Some("money"));
    assert_about_usd(advice.usd, 4000.0 * 6.25 / 1e6);
}

#[test]
fn a_hooks_text_is_charged_to_the_hook() {
    let hook = json!({"type": "hook_additional_context", "hookName": "PostToolUse:Edit", "content": [words(3000)]});
    let advice = only([chat(SESSION).reply().add(3000, |log| log.attachment(hook)).reply()], "hook-text");
    assert_eq!(advice.subject.as_deref(), Some("PostToolUse:Edit"));
    assert_usd(advice.usd, 3000.0 * 6.25 / 1e6);
    assert_usd(advice.saving_usd.unwrap(), 0.75 * advice.usd);
}

#[test]
fn a_large_start_counts_only_what_sessions_do_not_share() {
    let work = |own| Chat { cached: 20_000, pending: own, ..chat(SESSION) }.reply().prompt_at(9).reply();
    let advice = only([work(15_000)], "large-start");
    assert!(advice.message.contains("35,000 tokens") && advice.message.contains("15,000 tokens"), "{}", advice.message);
    assert_eq!(kinds(&profile([work(1000)])), [""; 0]);
}

#[test]
fn nothing_under_a_hundredth_of_the_selection_is_advised() {
    let small = || chat(SESSION).call("Grep", json!({}), 12_000).reply();
    let costly = chat(OTHER).edit(|log| log.reply("m1", [10, 400_000, 0, 0]).by(OPUS));
    assert_eq!(kinds(&profile([small()])), ["large-results"]);
    assert_eq!(kinds(&profile([small(), costly])), [""; 0]);
}
