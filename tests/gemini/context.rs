//! Text that has the user's role, and that the user did not write.

use crate::agents::assert_rows_match_the_report;
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::Category;

#[test]
fn a_hooks_text_is_no_prompt() {
    let hook = format!("<hook_context>{}</hook_context>", "Mind the oven. ".repeat(400));
    let chats = [
        Chat::main(0).prompt(&hook).prompt("Bake the rye"),
        Chat::main(0).message("user", json!({"content": [{"text": "Bake the rye"}, {"text": hook}]})),
        Chat::main(0).prompt(&format!("{hook}\n\nBake the rye")),
    ];
    for chat in chats {
        let file = chat.reply("Baked.", [9000, 0, 10, 0]).file();
        assert_rows_match_the_report(&vec![file.clone()]);
        let session = session([file]);
        assert_eq!(session.title.as_deref(), Some("Bake the rye"));
        let rows = &session.agents[0].profile.as_ref().unwrap().rows;
        assert!(
            rows.iter().any(|row| row.name.as_deref() == Some("hook") && row.tokens > 1000 && row.row_id.is_some())
        );
        assert!(rows.iter().all(|row| row.category != Category::Prompt || row.tokens < 50), "{rows:#?}");
    }
}

#[test]
fn the_programs_own_retries_are_no_wait_for_the_user() {
    for nudge in [
        "System: Please continue.",
        "[System: You previously returned an empty response with no text or thoughts.]",
        "System: Potential loop detected. Details: the same call again.",
    ] {
        let chat = Chat::main(0).prompt("Bake").reply("", [1000, 0, 0, 0]).at(30).prompt(nudge);
        let time = main_of(chat.reply("Baked.", [1100, 0, 10, 0])).time.unwrap();
        assert_eq!(time.user_ms, 1000, "{nudge}");
    }
}

#[test]
fn neither_an_editors_context_nor_an_attached_file_is_the_title() {
    let parts = ["Bake @rye.md", "\n--- Content from referenced files ---", "\nContent from @rye.md:\n", "Knead."];
    let chat = Chat::main(0).prompt("Here is the user's editor context as a JSON object. {}");
    let chat = chat.message("user", json!({"content": parts.map(|text| json!({"text": text}))}));
    assert_eq!(session([chat.reply("Baked.", [900, 0, 9, 0]).file()]).title.as_deref(), Some("Bake @rye.md"));
}
