//! Every message that was ever written counts, and counts once.

use crate::agents::{outline, rows, skills, tokens};
use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::model::Status;

fn original() -> Chat {
    Chat::main(0)
        .prompt("Plan the bake")
        .calls(&[activation("c1", "kneading")])
        .reply("Planned.", [5000, 4000, 50, 200])
}

#[test]
fn input_includes_the_cache_and_output_leaves_out_thoughts() {
    for file in [original().file(), original().document()] {
        let main = &session([file]).agents[0];
        assert_eq!((tokens(main), main.status), ([2, 2000, 260, 4000, 0], Status::Completed));
        assert!((main.cost.usd - (0.004 + 0.003_12 + 0.0008)).abs() < 1e-9 && main.cost.is_lower_bound);
        let context = main.context.as_ref().unwrap();
        assert_eq!(
            (context.peak_tokens, context.window_tokens, context.is_window_assumed),
            (5000, Some(1_048_576), true)
        );
    }
}

#[test]
fn rewound_and_rewritten_messages_stay_counted_once() {
    let history = json!({"$set": {"messages": original().messages()}});
    let chat = original().line(json!({"$rewindTo": original().lines[1]["id"]})).line(history.clone());
    assert_eq!(main_of(chat), main_of(original()));
    assert_eq!(tokens(&main_of(Chat::main(0).line(history))), [2, 2000, 260, 4000, 0]);
}

#[test]
fn the_files_of_a_resumed_session_are_merged() {
    let stub =
        Chat::main(500).with_header(json!({"sessionId": id(0)})).prompt("<session_context>Today</session_context>");
    let resumed = original().at(600).prompt("Go on").reply("Done.", [100, 0, 1, 0]);
    let files = vec![stub.file(), original().document(), resumed.file()];
    let report = support::report(&files);
    assert_eq!((report.sessions.len(), tokens(&report.sessions[0].agents[0])), (1, [3, 2100, 261, 4000, 0]));
    let rows = outline(&rows(&files, &id(0), "main"));
    assert_eq!(rows[..5], ["Prompt Plan the bake", "Tool kneading", "Text Planned.", "Prompt Go on", "Text Done."]);
    assert_eq!(report.sessions[0].agents[0].status, Status::Completed);
}

#[test]
fn imported_history_belongs_to_the_session_that_it_came_from() {
    let fork = original().messages().into_iter().fold(Chat::main(500), Chat::line);
    let files = vec![fork.prompt("Try spelt").reply("Tried.", [700, 0, 9, 0]).file(), original().file()];
    let fork = &support::report(&files).sessions[0];
    assert_eq!((tokens(&fork.agents[0]), fork.inherited_usage.requests), ([1, 700, 9, 0, 0], 2));
    assert_eq!((fork.title.as_deref(), skills(&fork.agents[0]).len()), (Some("Try spelt"), 0));
    assert_eq!(outline(&rows(&files, &id(500), "main")), ["Prompt Try spelt", "Text Tried."]);
}

#[test]
fn a_compression_is_one_row_and_the_turns_that_it_kept_are_not_repeated() {
    for is_one_line in [false, true] {
        let chat = original().compress(is_one_line, "Context compressed from 53% to 1%.").prompt("Go on");
        let chat = chat.reply("Done.", [900, 0, 1, 0]).compress(is_one_line, "");
        let compactions = main_of(chat.clone()).context.unwrap().compactions;
        let seen: Vec<_> = compactions.iter().map(|it| (it.is_automatic, it.tokens_before)).collect();
        assert_eq!(seen, [(true, Some(5000)), (false, Some(900))]);
        let rows = rows(&vec![chat.file()], &id(0), "main");
        let kinds: Vec<_> = rows[3..].iter().map(|row| format!("{:?}", row.kind)).collect();
        assert_eq!(kinds, ["Compaction", "Event", "Prompt", "Text", "Compaction"]);
    }
}

#[test]
fn what_the_program_never_logs_is_estimated() {
    let missing = |chat: Chat| main_of(chat).cost.missing_usd.unwrap();
    // 4,000 tokens in and 1,000 out on the small model, for the routing of a prompt and for the summary.
    let side_request = 0.001 + 0.0015;
    assert!((missing(original()) - 2.0 * side_request).abs() < 1e-9);
    assert!((missing(original().prompt("Go on").reply("Yes.", [5100, 0, 5, 0])) - 3.0 * side_request).abs() < 1e-9);

    let search = call("c2", "google_web_search", json!({ "query": "rye" }), "success", "Found.");
    assert!(missing(original().calls(&[search])) > 3.0 * side_request);
    // Compressing sends most of the context again.
    let full = main_of(original().reply("Read.", [500_000, 0, 5, 0]).compress(false, "")).cost;
    assert!(full.missing_usd.is_some_and(|usd| usd > full.usd / 2.0 && usd < full.usd), "{full:?}");
}
