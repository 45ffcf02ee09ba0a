//! The ways to load a skill, and what only looks like one.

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

fn hook(log: Log, texts: &[&str]) -> Log {
    log.attachment(json!({"type": "hook_additional_context", "hookName": "SessionStart", "content": texts}))
}

const MONEY: &str = "---\nname: money\ndescription: How to round\n---\n\nRound half up.";

#[test]
fn a_hook_that_adds_a_skills_text_injects_it() {
    let style = "Follow this:\r\n---\r\ndescription: >\r\n  Tabs\r\nname: \"style\"\r\n---\r\nUse tabs.";
    let plain_output = json!({"type": "hook_success", "hookEvent": "SessionStart", "content": MONEY});
    let reminder = format!("<system-reminder>\nSessionStart hook additional context: {MONEY}</system-reminder>");
    for (log, expected) in [
        (hook(Log::main(), &[MONEY, style]), &["Injected:money", "Injected:style"][..]),
        (Log::main().attachment(plain_output), &["Injected:money"]),
        (Log::main().prompt(&reminder).with(json!({"isMeta": true})), &["Injected:money"]),
    ] {
        assert_eq!(skills(&main_agent(log.prompt("Go.").reply("m1", [1; 4]))), expected);
    }
}

#[test]
fn other_front_matter_and_text_that_the_model_never_saw_are_no_skills() {
    let definition = "---\nname: reviewer\ndescription: Reviews\ntools: Read\n---\n";
    let log = hook(Log::main(), &[definition, "---\nThe name: field is optional.\ndescription: none\n---\n"])
        .attachment(json!({"type": "hook_success", "hookEvent": "PostToolUse", "content": MONEY}))
        .attachment(json!({"type": "hook_system_message", "content": MONEY}));
    assert_eq!(skills(&main_agent(log.prompt(MONEY).reply("m1", [1; 4]))), NOTHING);
}

#[test]
fn a_skill_that_is_loaded_again_unasked_is_one_use_with_several_loads() {
    let turn = |log: Log, id| log.prompt("Go.").reply(id, [1; 4]);
    let injected = turn(hook(turn(hook(Log::main(), &[MONEY]), "m1"), &[MONEY]), "m2");
    let preloaded = turn(turn(Log::agent("a1").preload("money", 400), "m3").preload("money", 400), "m4");
    for agent in session(&files![injected, preloaded]).agents {
        let skills = agent.skills.unwrap();
        assert_eq!(skills.iter().map(|skill| (skill.loads, skill.reloads.len())).collect::<Vec<_>>(), [(2, 1)]);
        assert!(skills[0].reloads[0].timestamp > skills[0].timestamp);
    }
}

#[test]
fn calling_a_typed_skill_is_a_second_use_only_if_it_loads_again_or_in_a_later_turn() {
    let call = |log: Log| log.call("t1", "Skill", json!({"skill": "shop:money"})).result("t1", "Launching skill");
    let note = |log: Log| {
        let note = log.prompt("Skill /money is already loaded above; instructions unchanged.");
        note.with(json!({"isMeta": true, "sourceToolUseID": "t1"}))
    };
    let typed = || Log::main().typed("money", "");
    for (log, uses) in [
        (note(call(typed())), 1),
        (call(typed().call("t0", "Bash", json!({})).result("t0", "OK")), 1),
        (typed().skill("t1", "money"), 2),
        (note(call(typed().reply("m1", [1; 4]).prompt("Again."))), 2),
    ] {
        assert_eq!(skills(&main_agent(log.clone())).len(), uses, "{}", log.text());
    }
}
