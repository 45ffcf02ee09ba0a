//! Which files are opened, however the folder is dropped.

use crate::agents::opened;
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::LogFormat;

const LOGS: [&str; 4] = [
    "tmp/bakery/.project_root",
    "tmp/bakery/chats/00000000-0000-4000-8000-000000000000/a1b2c3.json",
    "tmp/bakery/chats/session-2026-12-01T00-00-a.json",
    "tmp/bakery/chats/session-2026-12-01T00-00-a.jsonl",
];

const OTHERS: [&str; 15] = [
    "oauth_creds.json",
    "mcp-oauth-tokens.json",
    "gemini-credentials.json",
    ".env",
    "settings.json",
    "projects.json",
    "cli-browser-profile/Default/state.jsonl",
    "history/bakery/.project_root",
    "tmp/bakery/shell_history",
    "tmp/bakery/logs.json",
    "tmp/bakery/checkpoint-rye.json",
    "tmp/bakery/logs/session-1.jsonl",
    "tmp/bakery/tool-outputs/a.jsonl",
    "tmp/bakery/chats/session-2026-12-01T00-00-a.jsonl.tmp-77",
    "tmp/bakery/chats/session-2026-12-01T00-00-a.jsonl.unreadable-1",
];

#[test]
fn only_chats_and_the_project_root_are_ever_opened() {
    let places =
        [("", ".gemini/"), ("", "me/.gemini/"), ("", "gemini backup/"), ("", ""), ("tmp/", "tmp/"), ("tmp/", "")];
    for (below, as_dropped) in places {
        let paths = LOGS.iter().chain(&OTHERS).filter_map(|path| path.strip_prefix(below));
        let paths: Vec<_> = paths.map(|path| format!("{as_dropped}{path}")).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        assert_eq!(opened(&paths), paths[..4], "{below} as {as_dropped}");
    }
    assert_eq!(opened(&["oauth_creds.json", "mcp-oauth-tokens.json", "gemini-credentials.json"]), [""; 0]);
}

#[test]
fn a_chat_is_read_from_any_folder_and_under_any_name() {
    let chat = Chat::main(0).prompt("Bake").reply("Baked.", [10, 0, 1, 0]);
    for (path, bytes) in [
        ("chats/session-2026-a.jsonl", chat.file().1),
        ("logs/session-2026-a.json", chat.document().1),
        ("logs/bake.jsonl", chat.file().1),
        ("bake.json", chat.document().1),
    ] {
        let report = support::report(&[(path, bytes)]);
        assert_eq!((report.sessions[0].format, report.usage.input_tokens), (LogFormat::Gemini, 10), "{path}");
        assert_eq!(support::diagnostics(&report), [""; 0]);
    }
}

#[test]
fn a_pasted_chat_is_read_past_its_fence_and_with_its_numbers_as_text() {
    let chat = Chat::main(0).message("Gemini", json!({"tokens": {"input": "10", "output": "1"}}));
    let pasted = [b"```jsonl\n", &chat.file().1[..], b"```\n"].concat();
    assert_eq!(session([("bake.txt".to_owned(), pasted)]).usage.input_tokens, 10);
}

#[test]
fn the_project_and_the_title_come_from_where_they_are_logged() {
    let context = "<session_context>\n- **Workspace Directories:**\n  - /work/guess\n</session_context>";
    let chat = Chat::main(0).prompt(context).prompt("Bake").line(json!({"$set": {"summary": "Rye day"}}));
    assert_eq!(session([chat.file()]).project.as_deref(), Some("/work/guess"));
    let session = session([chat.file(), (".gemini/tmp/bakery/.project_root".to_owned(), b"/work/bakery\n".to_vec())]);
    assert_eq!((session.project.as_deref(), session.title.as_deref()), (Some("/work/bakery"), Some("Rye day")));
}

#[test]
fn a_document_that_is_cut_short_keeps_its_whole_messages_and_says_so() {
    let (path, bytes) = Chat::main(0).prompt("Bake").reply("Baked.", [10, 0, 1, 0]).prompt("More").document();
    let report = support::report(&[(path, &bytes[..bytes.len() - 30])]);
    assert_eq!((report.usage.input_tokens, report.is_incomplete), (10, true));
    assert_eq!(support::diagnostics(&report), ["cut-record"]);
}

#[test]
fn a_count_in_a_document_that_is_no_number_is_left_out_and_named() {
    let (path, bytes) = Chat::main(0).prompt("Bake").reply("Baked.", [4321, 0, 7, 0]).document();
    let text = String::from_utf8(bytes).unwrap().replace("4321", r#""n/a""#);
    let report = support::report(&[(path, text.as_bytes())]);
    assert_eq!((report.usage.input_tokens, report.usage.output_tokens), (0, 7));
    assert_eq!(support::diagnostics(&report), ["bad-number"]);
}
