//! Days, skills, agent types and tools across sessions.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::Overview;

fn overview(files: &[File], utc_offset_minutes: i64) -> Overview {
    let report = report(files);
    let mut day_of = |time: Timestamp| {
        let local = json!(Timestamp::from_millis(time.millis() + utc_offset_minutes * 60_000));
        local.as_str().unwrap()[..10].to_owned()
    };
    sidetrace::overview(&report.sessions.iter().collect::<Vec<_>>(), &mut day_of)
}

#[test]
fn cost_falls_on_the_day_it_was_spent_in_the_viewers_zone() {
    let spend = |log: Log, time: &str, tokens| log.reply(time, [tokens, 0, 0, 0]).with(json!({"timestamp": time}));
    let one = spend(spend(Log::main(), "2026-06-01T18:14:59Z", 1000), "2026-06-01T18:15:00Z", 2000);
    let files = files![one, spend(Log::session(OTHER), "2026-06-03T01:00:00+02:00", 4000)];
    let days = |offset| -> Vec<_> {
        overview(&files, offset).days.iter().map(|it| format!("{} {:.3}", it.day, it.usd)).collect()
    };
    assert_eq!(days(0), ["2026-06-01 0.003", "2026-06-02 0.004"]);
    assert_eq!(days(5 * 60 + 45), ["2026-06-01 0.001", "2026-06-02 0.002", "2026-06-03 0.004"]);
}

#[test]
fn skills_add_up_by_agent_type_and_source_and_unused_ones_are_listed() {
    let offer = json!({"type": "skill_listing", "names": ["money", "shop:style", "pdf", "gone"]});
    let other = Log::session(OTHER).attachment(offer.clone()).skill("t3", "money");
    let overview = overview(
        &files![
            Log::main().attachment(offer).skill("t1", "money").dispatch("t2", "Go."),
            Log::worker("a1", "Go.").preload("money", 900).preload("style", 100),
            other.call("t4", "Skill", json!({"skill": "gone"})).error("t4", "Unknown skill"),
        ],
        0,
    );
    let totals: Vec<_> =
        overview.skills.iter().map(|it| (it.skill.as_str(), it.uses, it.failures, it.size_chars)).collect();
    assert_eq!(totals, [("money", 3, 0, Some(900)), ("shop:style", 1, 0, Some(100)), ("gone", 0, 1, None)]);
    let cells: Vec<_> =
        overview.skills[0].cells.iter().map(|it| json!([it.agent_type, it.source, it.uses, it.session_ids])).collect();
    assert_eq!(
        cells,
        [json!(["main", "invoked", 2, [OTHER, SESSION]]), json!(["reviewer", "preloaded", 1, [SESSION]])]
    );
    assert_eq!(
        json!(overview.unused_skills),
        json!([{"skill": "gone", "sessions": 2}, {"skill": "pdf", "sessions": 2}])
    );
    let tools: Vec<_> = overview.tools.iter().map(|it| (it.name.as_str(), it.calls, it.errors)).collect();
    assert_eq!(tools, [("Skill", 3, 1), ("Agent", 1, 0)]);
}

#[test]
fn an_agent_type_has_its_failure_rate_and_medians_over_the_agents_that_ran() {
    let worker = |id, tokens| Log::agent(id).prompt(id).reply(id, [tokens, 0, 0, 0]);
    let main = ["a", "b", "c", "d"].into_iter().fold(Log::main(), |log, id| log.dispatch(&format!("t{id}"), id));
    let overview =
        overview(&files![main.error("td", "No"), worker("a", 1000), worker("b", 90_000), worker("c", 2000)], 0);
    let reviewer = &overview.agent_types[0];
    assert_eq!((reviewer.agent_type.as_str(), reviewer.agents, reviewer.failure_rate), ("reviewer", 4, 0.25));
    assert_eq!((reviewer.median_peak_tokens, reviewer.max_peak_tokens), (Some(2000), Some(90_000)));
    assert_usd(reviewer.median_usd.unwrap(), 0.002);
    assert_usd(overview.cost.usd, 0.093 + 4.0 * 0.000_015);
}

#[test]
fn a_plugins_skill_stays_unused_when_another_of_its_short_name_is_used() {
    let offer = json!({"type": "skill_listing", "names": ["review", "plugin:review"]});
    let overview = overview(&files![Log::main().attachment(offer).skill("t1", "review")], 0);
    assert_eq!(json!(overview.unused_skills), json!([{"skill": "plugin:review", "sessions": 1}]));
}

#[test]
fn a_skill_is_one_row_though_a_session_without_offers_logs_no_prefix() {
    let names = |files: &[File]| -> Vec<_> {
        overview(files, 0).skills.iter().map(|it| format!("{} {}", it.skill, it.uses)).collect()
    };
    let called = || Log::session(OTHER).skill("t1", "shop:style");
    assert_eq!(names(&files![called(), Log::worker("a1", "Go.").preload("style", 100)]), ["shop:style 2"]);
    // A call has to give the whole name, so this one is of another skill.
    assert_eq!(names(&files![called(), Log::main().skill("t2", "style")]), ["shop:style 1", "style 1"]);
}
