//! Advice and replays on Codex's logs, whose cache and settings are not Claude Code's.

#[allow(dead_code)]
#[path = "../codex/logs.rs"]
mod rollouts;

use crate::{Library, assert_usd, json, support, try_what_if, words};
use rollouts::Rollout;

fn library(rollouts: impl IntoIterator<Item = Rollout>) -> Library {
    support::library(&Vec::from_iter(rollouts.into_iter().map(|rollout| rollout.file())), 1 << 20)
}

/// Runs `rg` through this tool, which gives 8,000 tokens, and then answers twice.
fn searching(second: u64, tool: &str) -> Rollout {
    let input = if tool == "shell_command" { json!({"command": "rg rye"}) } else { json!({"cmd": "rg rye"}) };
    let search = Rollout::new(second).turn("Find the rye.").call("c1", tool, input).paid([10_000, 0, 0]);
    let answered = search.result("c1", words(8000).into()).answer("", [18_000, 10_000, 0]);
    answered.turn("Thanks.").answer("", [18_000, 18_000, 0])
}

#[test]
fn the_programs_own_prompt_is_not_the_users_to_cut_however_little_of_it_was_cached() {
    let session = |second| Rollout::new(second).turn("Bake.").answer("Baked.", [14_000, 4000, 10]);
    assert_eq!(library([100, 200, 300].map(session)).profile(None, None).advice, []);
}

#[test]
fn a_command_is_advised_once_whichever_tool_ran_it_and_with_its_own_programs_setting() {
    let advice = library([searching(100, "exec_command"), searching(200, "shell_command")]).profile(None, None).advice;
    assert_eq!(Vec::from_iter(advice.iter().map(|it| it.title.as_str())), ["Have rg print less"]);
    assert!(advice[0].fix.contains("tool_output_token_limit") && advice[0].session_ids.len() == 2);
}

#[test]
fn a_cut_keeps_the_logged_hits_and_pays_no_write_price() {
    let result = try_what_if(&mut library([searching(100, "exec_command")]), &["tool:rg=25%"]).unwrap();
    // gpt-5.5 costs $5 fresh and $0.50 read.
    assert_usd((result.saving_usd * 1e3).round() / 1e3, 6000.0 * (5.0 + 0.5) / 1e6);
}

#[test]
fn the_lifetime_of_its_cache_cannot_be_chosen() {
    let message = try_what_if(&mut library([searching(100, "exec_command")]), &["cache=1h"]).unwrap_err();
    assert!(message.contains("only for Claude models") && message.contains("logs of Codex CLI"), "{message}");
}
