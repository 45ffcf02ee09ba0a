//! The five ways to load a skill, what only looks like one, and what a skill costs to carry.

use crate::logs::*;
use crate::*;
use serde_json::json;

fn skills_of(log: Log) -> Vec<String> {
    skills(session(&files![log]).agents.last().unwrap())
}

fn local_command(log: Log, content: &str) -> Log {
    log.record(json!({"type": "system", "subtype": "local_command", "content": content}))
}

/// A skill that runs as an agent opens with its text and not with a prompt.
fn forked_run(second: i64) -> Log {
    let log = Log::agent("a1").at(second).prompt(&skill_text("audit", 500)).with(json!({"isMeta": true}));
    log.reply("m1", [100, 20, 0, 0]).with(json!({"attributionSkill": "audit"}))
}

#[test]
fn each_agent_has_its_own_calls_none_one_or_several() {
    let session = session(&files![
        Log::main().prompt("Hello"),
        Log::worker("a1", "Go.").skill("t1", "money"),
        Log::worker("a2", "Go.").skill("t2", "money").skill("t3", "shop:style").skill("t4", "money"),
    ]);
    let all: Vec<_> = session.agents.iter().map(|agent| skills(agent).join(" ")).collect();
    assert_eq!(all, ["", "Invoked:money", "Invoked:money Invoked:shop:style Invoked:money"]);
}

#[test]
fn a_call_has_its_arguments_time_and_size_and_a_failed_one_is_marked() {
    let log = Log::main().at(7).call("t1", "Skill", json!({"skill": "/money", "args": "in \"€\""})).result("t1", "OK");
    let log = log.prompt("Twelve chars").with(json!({"isMeta": true, "sourceToolUseID": "t1"}));
    let main = main_agent(log.call("t2", "Skill", json!({"skill": "gone"})).error("t2", "Unknown skill: gone"));
    assert_eq!(skills(&main), ["Invoked:money", "Invoked:gone!"]);
    let used = &main.skills.unwrap()[0];
    assert_eq!((used.args.as_deref(), used.tool_use_id.as_deref()), (Some("in \"€\""), Some("t1")));
    assert_eq!((second(used.timestamp), used.size_chars), (Some(7), Some(12)));
}

#[test]
fn preloads_are_found_however_late_and_count_once_per_agent() {
    let log = (0..30).fold(Log::agent("a1").preload("money", 900), |log, id| log.reply(&id.to_string(), [1; 4]));
    let log = log.prompt("More.").preload("money", 900).preload("style", 200).with(json!({"isMeta": true}));
    let agent = session(&files![log]).agents.remove(1);
    assert_eq!(skills(&agent), ["Preloaded:money", "Preloaded:style"]);
    assert_eq!(agent.skills.unwrap().iter().map(|it| it.size_chars).collect::<Vec<_>>(), [Some(900), Some(200)]);
}

#[test]
fn a_preload_is_known_by_its_shape_when_it_lacks_the_format_tag() {
    for tags in [
        "<command-message>money</command-message>\n<command-name>money</command-name>",
        "<command-name>money</command-name>",
    ] {
        let log = Log::agent("a1").prompt("Go.").user(json!([text(tags), text("Count in cents.")]));
        assert_eq!(skills_of(log.reply("m1", [1; 4])), ["Preloaded:money"]);
    }
}

#[test]
fn a_typed_skill_counts_once_with_or_without_a_call_that_carries_it_out() {
    assert_eq!(skills_of(Log::main().command("money", "").reply("m1", [1; 4])), ["Typed:money"]);
    assert_eq!(skills_of(Log::main().command("money", "").skill("t1", "money")), ["Typed:money"]);
    assert_eq!(skills_of(Log::main().typed("plan", "").skill("t1", "money")), ["Typed:plan", "Invoked:money"]);
    let used = main_agent(Log::main().typed("shop:money", "in euros")).skills.unwrap().remove(0);
    assert_eq!(
        (used.skill.as_str(), used.args.as_deref(), used.size_chars),
        ("shop:money", Some("in euros"), Some(300))
    );
}

#[test]
fn built_in_commands_and_quoted_tags_are_not_skills() {
    let (tags, output) = ("<command-name>/anything</command-name>", "<local-command-stdout></local-command-stdout>");
    let quoted = Log::main().typed("money", "").records[0]["message"]["content"].as_str().unwrap().to_owned();
    let log = Log::main().prompt(tags).prompt(output).command("cost", "").prompt(output);
    let log = local_command(local_command(log, tags), output);
    let log = log.call("t1", "Bash", json!({})).result("t1", &quoted).prompt(&format!("Explain {quoted}"));
    assert_eq!(skills_of(log.line("m1", text(&quoted), [1; 4], None)), NOTHING);
}

#[test]
fn attribution_listings_and_reattachments_are_never_uses() {
    let log = Log::agent("a1").stamped(json!({"attributionSkill": "money"})).prompt("Go.").reply("m1", [1; 4]);
    let log = log.attachment(json!({"type": "skill_listing", "names": ["money"]}));
    assert_eq!(skills_of(log.attachment(json!({"type": "invoked_skills", "skills": [{"name": "money"}]}))), NOTHING);
}

#[test]
fn a_called_skill_that_forks_is_listed_on_its_agent_and_not_on_the_caller() {
    let call = || Log::main().call("t1", "Skill", json!({"skill": "audit", "args": "cart"}));
    let answered = call().at(9).outcome("t1", json!({"status": "forked", "commandName": "audit", "agentId": "a1"}));
    for (main, link) in [(answered, "a1<main:Result"), (call(), "a1<main:Name")] {
        let session = session(&files![main, forked_run(2)]);
        assert_eq!(tree(&session), [link]);
        assert_eq!([0, 1].map(|at| skills(&session.agents[at]).join(" ")), ["", "Forked:audit"]);
        let used = &session.agents[1].skills.as_ref().unwrap()[0];
        assert_eq!((used.args.as_deref(), used.size_chars), (Some("cart"), Some(500)));
    }
}

#[test]
fn a_typed_skill_that_forks_is_not_credited_to_an_earlier_call_that_failed() {
    let refused = Log::main().call("t1", "Skill", json!({"skill": "audit"})).error("t1", "Only the user can run it");
    let session = session(&files![refused.at(20).prompt("/audit cart"), forked_run(21)]);
    assert_eq!([0, 1].map(|at| skills(&session.agents[at]).join(" ")), ["Invoked:audit!", "Forked:audit"]);
    assert_eq!((tree(&session), run_calls(&session.agents[1])), (vec!["a1<main:Name".to_owned()], vec![""]));
    assert_eq!(session.agents[1].skills.as_ref().unwrap()[0].args.as_deref(), Some("cart"));
}

#[test]
fn a_forked_skill_is_named_by_its_launch_record_or_its_sidecar() {
    let launch = r#"<forked-skill-launch>{"agentId":"a1","skillName":"audit"}</forked-skill-launch>"#;
    let launched = session(&files![local_command(Log::main().command("audit", ""), launch), Log::worker("a1", "Go.")]);
    assert_eq!([0, 1].map(|at| skills(&launched.agents[at]).join(" ")), ["", "Forked:audit"]);
    assert_eq!(tree(&launched), ["a1<main:Result"]);

    let sidecar = beside("subagents/agent-a1.forked-skill.json", json!({"skillName": "audit"}));
    let filed = session(&files![Log::worker("a1", "Go."), sidecar, meta("a1", json!({"agentType": "Explore"}))])
        .agents
        .remove(1);
    assert_eq!((skills(&filed).join(" ").as_str(), filed.subagent_type.as_deref()), ("Forked:audit", Some("Explore")));
}

#[test]
fn reading_a_skill_is_a_use_unless_it_is_read_to_be_edited() {
    let path = |name: &str| json!({"file_path": format!("/shop/.claude/skills/{name}/SKILL.md")});
    let log =
        Log::main().call("t1", "Read", path("money")).call("t2", "Read", path("gone")).error("t2", "No such file");
    let log = log.call("t3", "Read", path("draft")).call("t4", "Edit", path("draft"));
    let log = log.call("t5", "Bash", json!({"command": "npx openskills read pdf"}));
    assert_eq!(skills_of(log), ["Read:money", "Read:gone!", "Read:pdf"]);
}

#[test]
fn skills_on_offer_come_from_the_names_or_the_text_of_a_listing() {
    let main = Log::main().prompt("Hello").attachment(json!({"type": "skill_listing", "names": ["style", "money"]}));
    let listing =
        json!({"type": "skill_listing", "content": "- money: Count: in cents\n- shop:pdf: Read them\n- bare"});
    let session = session(&files![main, Log::worker("a1", "Go.").attachment(listing)]);
    assert_eq!(session.skills_offered, ["bare", "money", "shop:pdf", "style"]);
}

fn carried(log: Log) -> (Vec<f64>, f64) {
    let agent = session(&files![log]).agents.remove(1);
    (agent.skills.unwrap().iter().map(|it| it.carry_usd.unwrap_or(0.0)).collect(), agent.cost.usd)
}

#[test]
fn a_skill_is_written_once_and_read_by_each_later_request_until_a_compaction() {
    let log = Log::agent("a1").reply("m0", [0, 0, 0, 500]).preload("money", 4000).reply("m1", [0, 9, 500, 8000]);
    let log = log.preload("style", 2000).reply("m2", [0, 9, 8500, 600]).reply("m3", [0, 9, 9100, 50]);
    let (usd, _) = carried(log.compaction("auto", 9150, None).reply("m4", [0, 9, 2000, 2000]));
    assert_usd(usd[0], 1000.0 * (1.25 + 0.1 + 0.1) / 1e6);
    assert_usd(usd[1], 500.0 * (1.25 + 0.1) / 1e6);
}

#[test]
fn the_shares_of_several_skills_never_add_up_to_more_than_was_spent() {
    let log = ["a", "b", "c"].into_iter().fold(Log::agent("a1"), |log, name| log.preload(name, 40_000));
    let (usd, total) =
        carried(log.reply("m1", [100, 0, 0, 200]).reply("m2", [600, 0, 0, 0]).reply("m3", [0, 0, 500, 0]));
    assert_usd(total, 0.001);
    usd.into_iter().for_each(|share| assert_usd(share, 0.001 / 3.0));
}
