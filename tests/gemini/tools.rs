//! Calls, skills and tasks.

use crate::agents::{errors, hits, skills};
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::TaskStatus;

#[test]
fn failure_is_judged_from_the_result() {
    let shell = |id, output| call(id, "run_shell_command", json!({"command": "make"}), "success", output);
    let chat = Chat::main(0).prompt("Bake").calls(&[
        shell("c1", "Output: baked\nProcess Group PGID: 7"),
        shell("c2", "Command: make\nOutput: baked\nExit Code: 0\nSignal: (none)"),
        shell("c3", "<untrusted_context>\nOutput: burnt\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"),
        call("c4", "read_file", json!({"file_path": "rye.txt"}), "error", "File not found"),
    ]);
    assert_eq!(errors(&main_of(chat.clone())), [None, None, Some("Exit code 2 burnt"), Some("File not found")]);
    for file in [chat.file(), chat.document()] {
        assert_eq!(hits(&vec![file], &id(0), "main", "BAKED"), 2);
    }
}

#[test]
fn a_typed_skill_is_one_use_and_no_call_of_the_models() {
    let types = |chat: Chat, skill: &str| {
        chat.message(
            "gemini",
            json!({"content": [{"functionCall": {"name": "activate_skill", "args": {"name": skill}}}]}),
        )
        .message("user", json!({"content": activation("typed", skill)["result"]}))
        .message(
            "user",
            json!({"content": [{"text": "for rye"}], "displayContent": [{"text": format!("/{skill} for rye")}]}),
        )
    };
    let chat = types(Chat::main(0), "ovens").calls(&[activation("activate_skill-1-a", "kneading")]);
    let chat = types(chat.reply("Done.", [9, 0, 1, 0]).attach(&[activation("activate_skill-2-b", "glaze")]), "glaze");
    let command = json!({"content": [{"text": "Review it"}], "displayContent": [{"text": "/review"}]});
    let main = main_of(chat.reply("Done.", [9, 0, 1, 0]).message("user", command));
    assert_eq!(skills(&main), ["Typed ovens", "Invoked kneading", "Typed glaze"]);
    assert_eq!((main.tool_calls.len(), main.skills.unwrap()[2].args.as_deref()), (1, Some("for rye")));
}

#[test]
fn a_skill_can_be_read_and_can_fail() {
    let read = call("c1", "read_file", json!({"file_path": "skills/ovens/SKILL.md"}), "success", "Preheat.");
    let unknown = call("c2", "activate_skill", json!({"name": "lost"}), "error", "No such skill");
    assert_eq!(skills(&main_of(Chat::main(0).calls(&[read, unknown]))), ["Read ovens", "Invoked lost failed"]);
}

#[test]
fn the_last_list_of_todos_gives_the_tasks() {
    let todos = |id, status| {
        let todos = json!([{"description": "Mix", "status": status}, {"description": "Nap", "status": "cancelled"}]);
        [call(id, "write_todos", json!({"todos": todos}), "success", "Updated")]
    };
    let tasks = session([Chat::main(0).calls(&todos("c1", "pending")).calls(&todos("c2", "completed")).file()]).tasks;
    let tasks: Vec<_> = tasks.iter().map(|task| (task.subject.as_str(), task.status)).collect();
    assert_eq!(tasks, [("Mix", TaskStatus::Completed)]);
}
