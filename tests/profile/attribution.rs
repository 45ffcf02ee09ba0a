//! What a request's growth is put down to, and what each source then pays.

use crate::*;
use sidetrace::model::Category;

fn chat() -> Chat {
    Chat::new(Log::main(), 10_000)
}

fn peak(agent: &Agent, category: Category) -> u64 {
    agent.profile.as_ref().unwrap().peak_tokens.get(&category).copied().unwrap_or(0)
}

#[test]
fn a_result_alone_in_its_step_is_measured_and_pays_its_write_and_each_later_read() {
    let agent = chat().read("/shop/cart.ts", 8000).call("Bash", json!({"command": "ls"}), 40).reply().agent();
    let call = &agent.tool_calls[0];
    assert_eq!((call.result_tokens, call.is_estimate), (Some(8000), false));
    assert_usd(call.carry_usd.unwrap(), 8000.0 * (6.25 + 0.5) / 1e6);
    assert_eq!([Category::Tool, Category::Output].map(|it| peak(&agent, it)), [8040, 200]);
    let output = agent.profile.unwrap().usd[&Category::Output];
    assert_usd(output, (300.0 * 25.0 + 200.0 * 6.25 + 100.0 * 0.5) / 1e6);
}

#[test]
fn results_that_share_a_step_are_estimates_that_add_up_to_it() {
    let chat = chat().respond(tool_use("t1", "Read", json!({"file_path": "/a"})));
    let first = chat.log.records.last().unwrap().clone();
    let second = json!({"uuid": "second-line", "message": {"content": [tool_use("t2", "Grep", json!({}))]}});
    let chat = chat.add(8000, |log| log.bare(first).with(second).result("t1", &words(6000)).result("t2", &words(2000)));
    let calls = chat.reply().agent().tool_calls;
    assert!(calls.iter().all(|call| call.is_estimate));
    assert_near(calls[0].result_tokens.unwrap(), 6000);
    assert_eq!(calls[0].result_tokens.unwrap() + calls[1].result_tokens.unwrap(), 8000);
}

#[test]
fn the_size_of_a_token_is_learned_from_the_session() {
    for chars_per_token in [2, 5] {
        let result = |id: &'static str| move |log: Log| log.result(id, &"x".repeat(4000 * chars_per_token));
        let chat = chat().respond(tool_use("t1", "Grep", json!({}))).add(4000, result("t1"));
        // No request follows the second, so only its length tells.
        let calls = chat.respond(tool_use("t2", "Grep", json!({}))).edit(result("t2")).agent().tool_calls;
        assert_near(calls[1].result_tokens.unwrap(), 4000);
        assert_eq!((calls[1].is_estimate, calls[1].carry_usd), (true, Some(0.0)));
    }
}

#[test]
fn output_that_was_never_finalised_is_not_put_on_the_next_result_and_its_cost_is_estimated_apart() {
    let write = tool_use("t1", "Write", json!({"file_path": "/a", "content": words(9000)}));
    let unfinished = json!({"message": {"stop_reason": null, "usage": {"output_tokens": 1}}});
    let chat =
        chat().read("/b", 5000).respond(write).add(8900 + 20, |log| log.with(unfinished).result("t1", "Written."));
    let agent = chat.reply().agent();
    assert!(agent.tool_calls[1].is_estimate && agent.tool_calls[1].result_tokens < Some(50));
    assert!(agent.cost.is_lower_bound);
    assert_eq!(agent.usage.output_tokens, 201);
    assert_near((agent.cost.missing_usd.unwrap() / 25.0 * 1e6) as u64, 9000);
}

#[test]
fn growth_that_no_logged_text_can_hold_is_unexplained() {
    let agent = chat().read("/a", 4000).read("/b", 100).add(30_000, |log| log).reply().agent();
    assert_near(peak(&agent, Category::Unexplained), 30_000);
    assert!(agent.tool_calls[1].is_estimate && agent.tool_calls[1].result_tokens < Some(150));
}

#[test]
fn an_image_takes_what_its_step_measures() {
    let image =
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A".repeat(90_000)}});
    let result = json!([{"type": "tool_result", "tool_use_id": "t1", "content": [image]}]);
    let agent = chat().respond(tool_use("t1", "Read", json!({}))).add(1234, |log| log.user(result)).reply().agent();
    assert_eq!((agent.tool_calls[0].result_tokens, agent.tool_calls[0].is_estimate), (Some(1234), false));
}

#[test]
fn a_compaction_ends_the_carrying_and_one_that_is_not_logged_makes_the_cost_a_lower_bound() {
    let before = chat().read("/a", 50_000).reply().edit(|log| log.compaction("auto", 60_200, None));
    let agent = Chat { cached: 0, pending: 12_000, ..before }.reply().prompt_at(60).reply().agent();
    assert_usd(agent.tool_calls[0].carry_usd.unwrap(), 50_000.0 * 6.25 / 1e6);
    assert_near(agent.profile.unwrap().stack[&Category::Summary][2], 2000);
    assert!(agent.cache_rebuilds.is_empty() && agent.cost.is_lower_bound);
    assert_near((agent.cost.missing_usd.unwrap() * 1e6) as u64, 60_200 / 2 + 1000 * 25);
}

#[test]
fn what_a_model_switch_drops_is_taken_from_earlier_output() {
    let chat =
        (0..10).fold(chat().read("/a", 5000), |chat, _| chat.call("Grep", json!({}), 50)).reply().prompt_at(99).cold();
    let agent = Chat { pending: chat.pending - 700, ..chat }.reply().edit(|log| log.by(HAIKU)).agent();
    let stack = agent.profile.unwrap().stack;
    assert_eq!(stack[&Category::Tool].last(), Some(&5500));
    assert_near(*stack[&Category::Output].last().unwrap(), 500);
}

#[test]
fn every_load_of_a_preload_is_charged_and_those_after_the_first_are_reloads() {
    let load = |chat: Chat| chat.add(2000, |log| log.preload("money", 8000)).reply();
    let agent = load(load(Chat::new(Log::agent("a1"), 1000).reply())).agent();
    let skill = &agent.skills.unwrap()[0];
    assert_eq!(skill.loads, 2);
    assert_about_usd(skill.carry_usd.unwrap(), 2000.0 * (6.25 + 0.5 + 6.25) / 1e6);
    assert_about_usd(skill.reload_usd.unwrap(), 2000.0 * 6.25 / 1e6);
}

#[test]
fn rows_are_by_file_program_and_server_over_all_sessions_and_lead_to_their_calls() {
    let work = |id| {
        let chat = Chat::new(Log::session(id), 1000).read("/shop/a.md", 3000);
        chat.call("Bash", json!({"command": "cd shop && git log"}), 2000)
            .call("mcp__stock__list", json!({}), 1000)
            .reply()
    };
    let profile = profile([work(SESSION), work(OTHER)]);
    let tools = profile.rows.iter().filter(|row| row.category == Category::Tool);
    let found: Vec<_> =
        tools.map(|row| json!([row.name, row.target, row.server, row.loads, row.tokens, row.places.len()])).collect();
    let expected = [
        json!(["Read", "/shop/a.md", null, 2, 6000, 2]),
        json!(["Bash", "git", null, 2, 4000, 2]),
        json!(["mcp__stock__list", null, "stock", 2, 2000, 2]),
    ];
    assert_eq!(found, expected);
    assert_usd(profile.rows.iter().map(|row| row.usd).sum(), profile.cost.usd);
    assert_usd(profile.token_classes.output, 800.0 * 25.0 / 1e6);
}

#[test]
fn an_unpriced_model_has_tokens_and_no_dollars() {
    let by_house = |log: Log| log.by("house-model");
    let chat =
        chat().respond(tool_use("t1", "Grep", json!({}))).edit(by_house).add(900, |log| log.result("t1", &words(900)));
    let call = chat.reply().edit(by_house).agent().tool_calls.remove(0);
    assert_eq!((call.result_tokens, call.carry_usd), (Some(900), None));
}
