//! Each kind of advice: when it is given, and what it says that the cause cost.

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
        (advice.subject.as_deref(), advice.session_ids),
        (Some("/shop/notes.txt"), vec![SESSION.into(), OTHER.into()])
    );
    assert_usd(advice.usd, (50_030.0 * 6.25 + 20_030.0 * 0.5) / 1e6);
    assert!(
        advice.message.contains("4 times in 2 sessions") && advice.message.contains("1 read failed as too large"),
        "{}",
        advice.message
    );
    assert_eq!(advice.evidence[0].tokens, 20_000);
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
fn large_results_count_only_the_large_ones() {
    let log = |chat: Chat, tokens| chat.call("Bash", json!({"command": "git log"}), tokens);
    let advice = only([log(log(log(chat(SESSION), 300), 7000), 7000).reply()], "large-results");
    assert_eq!((advice.subject.as_deref(), advice.evidence.len()), (Some("git"), 2));
    assert_usd(advice.usd, 7000.0 * (2.0 * 6.25 + 0.5) / 1e6);
}

#[test]
fn rebuilds_after_loading_tools_name_the_setting() {
    let work = chat(SESSION).read("/a", 40_000).call("ToolSearch", json!({}), 100).cold().reply();
    let advice = only([work], "tool-change");
    assert_usd(advice.usd, 42_100.0 * 5.75 / 1e6);
    assert!(advice.fix.contains("ENABLE_TOOL_SEARCH"));
}

#[test]
fn expiry_is_summed_over_agents_and_says_that_it_overlaps_with_a_longer_lifetime() {
    let waiter = |id| {
        (1..=3).fold(Chat::new(Log::agent(id), 50_000).reply(), |chat, turn| chat.prompt_at(turn * 600).cold().reply())
    };
    let profile = profile([waiter("a1"), waiter("a2")]);
    assert_eq!(kinds(&profile), ["cache-expiry", "cache-lifetime"]);
    let rewritten = 2.0 * (50_000.0 + 50_110.0 + 50_220.0);
    assert_usd(profile.advice[0].usd, rewritten * 5.75 / 1e6);
    assert_usd(profile.advice[1].usd, (rewritten * 5.75 - 2.0 * 50_330.0 * 3.75) / 1e6);
    assert!(profile.advice.iter().all(|it| it.overlap.is_some()));
    assert!(profile.advice[1].fix.contains(r#"subagentPromptCacheTtl to "1h""#));
}

#[test]
fn five_minutes_are_advised_only_if_the_real_pauses_make_them_cheaper() {
    let work = |pause| Chat { is_hour: true, ..chat(SESSION) }.read("/a", 40_000).reply().prompt_at(pause).reply();
    let advice = only([work(60)], "cache-lifetime");
    assert_usd(advice.usd, 42_210.0 * (10.0 - 6.25) / 1e6);
    assert!(advice.fix.contains(r#"promptCacheTtl to "5m""#));
    assert_eq!(kinds(&profile([work(900)])), [""; 0]);
}

#[test]
fn a_preload_that_comes_again_costs_its_later_loads() {
    let load = |chat: Chat| chat.add(4000, |log| log.preload("money", 16_000)).reply();
    let advice = only([load(load(Chat::new(Log::agent("a1"), 1000).reply()))], "skill-reload");
    assert_eq!(advice.subject.as_deref(), Some("money"));
    assert_about_usd(advice.usd, 4000.0 * 6.25 / 1e6);
}

#[test]
fn a_hooks_text_is_charged_to_the_hook() {
    let hook = json!({"type": "hook_additional_context", "hookName": "PostToolUse:Edit", "content": [words(3000)]});
    let advice = only([chat(SESSION).reply().add(3000, |log| log.attachment(hook)).reply()], "hook-text");
    assert_eq!(advice.subject.as_deref(), Some("PostToolUse:Edit"));
    assert_usd(advice.usd, 3000.0 * 6.25 / 1e6);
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
