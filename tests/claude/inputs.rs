//! Which records entered the context, and under what name the profile lists them.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};

/// `Category name target` for each source that `add` puts between two requests, less the agent's own output.
fn sources(add: impl FnOnce(Log) -> Log) -> Vec<String> {
    let log = add(Log::main().reply("m1", [5, 1, 0, 0])).reply("m2", [400, 1, 0, 0]);
    let rows = main_agent(log).profile.unwrap().rows.into_iter().filter(|row| row.tokens > 0);
    let rows = rows.filter(|row| row.category != sidetrace::model::Category::Output);
    let words = rows.map(|row| [Some(format!("{:?}", row.category)), row.name, row.target]);
    let mut sources: Vec<_> = words.map(|words| words.into_iter().flatten().collect::<Vec<_>>().join(" ")).collect();
    sources.retain(|source| !["Start", "Unexplained"].contains(&source.as_str()));
    sources.sort();
    sources
}

fn words() -> String {
    "pear ".repeat(100)
}

fn attached(attachment: Value) -> Vec<String> {
    sources(|log| log.attachment(attachment))
}

#[test]
fn without_rendered_an_attachments_type_tells_whether_it_was_sent() {
    let hook = |kind, event| json!({"type": kind, "hookName": event, "hookEvent": event, "content": words()});
    assert_eq!(attached(hook("hook_additional_context", "PostToolUse")), ["Instruction PostToolUse"]);
    assert_eq!(attached(hook("hook_success", "UserPromptSubmit")), ["Instruction UserPromptSubmit"]);
    assert_eq!(attached(hook("hook_success", "PostToolUse")), NOTHING);
    assert_eq!(attached(hook("hook_system_message", "SessionStart")), NOTHING);
    assert_eq!(attached(json!({"type": "hook_success", "hookEvent": "SessionStart", "stdout": words()})), NOTHING);
    assert_eq!(attached(json!({"type": "task_reminder", "content": words()})), ["Instruction task_reminder"]);
    assert_eq!(attached(json!({"type": "queued_command", "prompt": words()})), ["Prompt"]);
    let memory = json!({"type": "nested_memory", "path": "/shop/CLAUDE.md", "content": {"content": words()}});
    assert_eq!(attached(memory), ["Instruction instruction-file /shop/CLAUDE.md"]);
    let skills = json!([{"name": "money", "content": words()}, {"name": "style", "content": words()}]);
    assert_eq!(attached(json!({"type": "invoked_skills", "skills": skills})), ["Skill money", "Skill style"]);
}

#[test]
fn in_later_versions_only_what_is_rendered_was_sent() {
    let late =
        |log: Log| log.stamped(json!({"version": "2.1.358"})).attachment(json!({"type": "date", "text": words()}));
    assert_eq!(sources(late), NOTHING);
    assert_eq!(sources(|log| late(log).with(json!({"rendered": [{"content": words()}]}))), ["Instruction date"]);
}

#[test]
fn hook_text_in_a_user_record_is_the_hooks() {
    let reminder =
        format!("<system-reminder>\nPostToolUse:Edit hook additional context: {}</system-reminder>", words());
    assert_eq!(sources(|log| log.prompt(&reminder).with(json!({"isMeta": true}))), ["Instruction PostToolUse:Edit"]);
    assert_eq!(sources(|log| log.prompt(&format!("Stop hook feedback:\n{}", words()))), ["Instruction Stop"]);
}

#[test]
fn a_result_is_as_large_as_what_the_model_was_given() {
    let calls = [tool_use("t1", "Bash", json!({"command": "cd shop && git log"})), tool_use("t2", "Grep", json!({}))];
    let log = calls.into_iter().fold(Log::main(), |log, call| log.line("m1", call, [10, 1, 0, 0], Some("tool_use")));
    let log = log.result("t1", &words()).with(json!({"toolUseResult": {"stdout": words().repeat(50)}}));
    let parts = json!([text(&words()[..250]), text(&words()[250..])]);
    let log = log.user(json!([{"type": "tool_result", "tool_use_id": "t2", "content": parts}]));
    let calls = main_agent(log.reply("m2", [311, 1, 0, 0])).tool_calls;
    assert_eq!([calls[0].result_tokens, calls[1].result_tokens], [Some(150); 2]);
}

#[test]
fn an_agents_report_is_listed_under_its_type_however_it_arrives() {
    let launch = |log: Log| log.dispatch_with("t1", json!({"subagent_type": "tester"})).launched("t1", "a1");
    let told = notification("a1", "t1", "completed").replace("Agent completed", &words());
    let routes: [&dyn Fn(Log) -> Log; 3] =
        [&|log| log.prompt(&told), &|log| log.attachment(json!({"type": "queued_command", "prompt": told})), &|log| {
            log.call("t2", "TaskOutput", json!({"task_id": "a1"})).result("t2", &words())
        }];
    for route in routes {
        assert_eq!(sources(|log| route(launch(log))), ["Agent tester"]);
    }
}
