//! The work that a skill sets off, and its one row and count.

use crate::*;
use sidetrace::model::{Category, SkillUse};

/// $1 at Haiku's price.
const DOLLAR: [u64; 4] = [10, 199_998, 0, 0];

fn uses(files: &[File]) -> Vec<SkillUse> {
    let agents = support::report(files).sessions.remove(0).agents;
    agents.into_iter().flat_map(|agent| agent.skills.unwrap_or_default()).collect()
}

fn work(skill: &SkillUse) -> Option<(u64, u64, u64)> {
    skill.work.map(|work| (work.requests, work.agents, work.usd.unwrap().round() as u64))
}

#[test]
fn a_skill_sets_off_the_rest_of_its_turn_with_the_agents_started_in_it() {
    let main = Log::main().prompt("Hello.").reply("m1", DOLLAR).typed("ship", "").reply("m2", DOLLAR);
    let main = main.at(10).dispatch("t1", "Test.").at(20).completed("t1", "a1").reply("m3", DOLLAR);
    let main = main.prompt("Next.").at(30).dispatch("t2", "Other.").at(40).completed("t2", "a2").reply("m4", DOLLAR);
    let agent = |id: &str, second, prompt| Log::agent(id).at(second).prompt(prompt).reply(id, DOLLAR).into();
    let uses = uses(&[main.into(), agent("a1", 11, "Test."), agent("a2", 31, "Other.")]);
    assert_eq!(work(&uses[0]), Some((4, 1, 3)));
}

#[test]
fn a_skill_used_again_in_its_own_work_adds_none_and_a_preload_sets_off_nothing() {
    let main =
        Log::main().prompt("Go.").skill("t1", "ship").reply("m1", DOLLAR).skill("t2", "ship").reply("m2", DOLLAR);
    let other = Log::agent("a1").at(-100).prompt("Earlier.").preload("style", 100).reply("m3", DOLLAR);
    let uses = uses(&[main.into(), other.into()]);
    assert_eq!(uses.iter().map(work).collect::<Vec<_>>(), [Some((3, 0, 2)), Some((0, 0, 0)), None]);
}

#[test]
fn work_on_a_model_with_no_price_has_no_dollars() {
    let main = Log::main().typed("ship", "").reply("m1", DOLLAR).by("house-model");
    let work = uses(&[main.into()])[0].work.unwrap();
    assert_eq!((work.requests, work.usd), (1, None));
}

#[test]
fn a_skill_has_one_row_that_counts_its_uses_whatever_its_prefix_and_its_reloads() {
    let called = Chat::new(Log::session(OTHER), 1000).add(100, |log| log.typed("shop:style", "")).reply();
    let preload = |chat: Chat| chat.add(1000, |log| log.preload("style", 4000)).reply();
    let profile = profile([called, preload(preload(Chat::new(Log::agent("a1"), 1000)))]);
    let rows: Vec<_> = profile.rows.iter().filter(|row| row.category == Category::Skill).collect();
    assert_eq!(rows.iter().map(|row| (row.name.as_deref(), row.loads)).collect::<Vec<_>>(), [(Some("shop:style"), 2)]);
    let [skill] = &profile.skills[..] else { panic!("{:#?}", profile.skills) };
    assert_eq!((&*skill.skill, skill.uses, skill.carry_usd), ("shop:style", 2, rows[0].usd));
}

#[test]
fn a_skill_read_in_pages_is_one_use_and_read_again_from_the_top_is_a_reload() {
    let read = |lines: &[&str]| {
        let page = |chat: Chat, lines| {
            chat.call("Bash", json!({"command": format!("sed -n '{lines}p' skills/rye/SKILL.md")}), 1000)
        };
        let agent = lines.iter().fold(Chat::new(Log::main(), 1000), page).reply().agent();
        let uses = agent.skills.unwrap().into_iter();
        uses.map(|it| (it.size_chars.unwrap(), it.reload_usd.map(|usd| usd == it.carry_usd.unwrap())))
            .collect::<Vec<_>>()
    };
    assert_eq!(read(&["1,40", "41,80"]), [(8000, None)]);
    assert_eq!(read(&["1,40", "41,80", "1,50", "51,80"]), [(8000, None), (8000, Some(true))]);
}

#[test]
fn a_fork_that_is_full_at_once_is_not_told_to_shorten_its_prompt() {
    let fork = Log::agent("a1").record(json!({"type": "fork-context-ref"})).prompt("Go.");
    let files = [fork.reply("m1", [190_000, 1, 0, 0]).into()];
    let message = &support::report(&files).sessions[0].findings[0].message;
    assert!(message.ends_with("of its peak was the history that it inherited"), "{message}");
}
