//! Rebuilds of the prompt cache, and their causes.

use crate::*;
use sidetrace::model::{Category, RebuildCause as Cause};

fn chat() -> Chat {
    with_tools(Chat::new(Log::main(), 80_000), "Read").reply()
}

pub fn with_tools(chat: Chat, tool: &str) -> Chat {
    let shape = json!({"type": "api-request-shape", "sessionId": SESSION, "shape": {"tools": [{"name": tool}]}});
    chat.edit(|log| log.bare(shape))
}

#[test]
fn a_rebuild_costs_the_write_less_the_read_and_its_sources_pay_no_more_for_it() {
    let [warm, cold] = [chat().prompt_at(60), chat().prompt_at(900).cold()].map(|chat| chat.reply().agent());
    assert!(warm.cache_rebuilds.is_empty());
    assert_usd(cold.cache_rebuilds[0].extra_usd, 80_000.0 * (6.25 - 0.5) / 1e6);
    assert_usd(cold.cache_rebuilds[0].extra_usd, cold.cost.usd - warm.cost.usd);
    assert_usd(cold.profile.unwrap().usd[&Category::Start], warm.profile.unwrap().usd[&Category::Start]);
}

#[test]
fn each_rebuild_has_its_cause() {
    let for_an_hour = || Chat { is_hour: true, ..Chat::new(Log::main(), 80_000) }.reply();
    for (chat, model, cause) in [
        (chat().prompt_at(900), OPUS, Cause::Expiry),
        (chat().prompt_at(900), HAIKU, Cause::Model),
        (chat().call("ToolSearch", json!({"query": "stock"}), 300), OPUS, Cause::Tools),
        (chat().call("Skill", json!({"skill": "money"}), 10), OPUS, Cause::Skill),
        (chat().call("ToolSearch", json!({}), 300).prompt_at(900), OPUS, Cause::Expiry),
        (with_tools(chat(), "stock").prompt_at(60), OPUS, Cause::Tools),
        (with_tools(chat(), "stock").prompt_at(900), OPUS, Cause::Expiry),
        (chat().prompt_at(60), OPUS, Cause::Unknown),
        (for_an_hour().prompt_at(900), OPUS, Cause::Unknown),
        (for_an_hour().prompt_at(4000), OPUS, Cause::Expiry),
    ] {
        let agent = chat.cold().reply().edit(|log| log.by(model)).agent();
        assert_eq!(agent.cache_rebuilds.iter().map(|it| it.cause).collect::<Vec<_>>(), [cause]);
    }
}

#[test]
fn a_miss_is_put_down_to_expiry_only_after_the_lifetime_of_its_models_maker() {
    for (model, minutes, cause) in [
        ("gpt-5.2", 12, Cause::Expiry),
        ("gpt-6-astra", 12, Cause::Unknown),
        ("gpt-6-astra", 40, Cause::Expiry),
        ("gemini-2.5-pro", 90, Cause::Unknown),
        ("gemini-2.5-pro", 25 * 60, Cause::Expiry),
    ] {
        let agent =
            Chat { model, ..Chat::new(Log::main(), 80_000) }.reply().prompt_at(minutes * 60).cold().reply().agent();
        assert_eq!(agent.cache_rebuilds[0].cause, cause, "{model} after {minutes} minutes");
    }
}
