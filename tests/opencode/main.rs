//! OpenCode's sessions, through the public API. Its database is tested with the package, which reads it.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/agents.rs"]
#[allow(dead_code)]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod logs;
#[path = "../support/mod.rs"]
mod support;

use fastrand::Rng;
use logs::{Chat, id};
use serde_json::json;
use sidetrace::model::{Agent, FindingKind, Link, Session, SkillSource, Status};

conformance!(invented_drop);

fn invented_drop(random: &mut Rng) -> conformance::Files {
    let is_version_2 = random.bool();
    let work = |mut chat: Chat, random: &mut Rng| {
        for _ in 0..random.usize(..3) {
            chat = match random.u32(..3) {
                0 => chat.call("skill", json!({"name": "knots"}), "Over and under.", json!({})),
                1 => chat.call("read", json!({"filePath": "nets.csv"}), &"🐟".repeat(random.usize(1..90)), json!({})),
                _ => chat.call("bash", json!({"command": "make"}), "No twine.", json!({"exit": random.u32(..2)})),
            };
        }
        chat
    };
    let (mut main, mut files) = (work(Chat::new(0, is_version_2).prompt("Mend the nets"), random), Vec::new());
    for number in 1..random.u64(1..4) {
        main = main.dispatch(number, "mender");
        let child = Chat::new(number, is_version_2).child_of(0, "mender").prompt("Mend one");
        let child = work(child, random).reply("Mended.", [5000, 40, 10, 0, 0]);
        files.push(if random.bool() { child.stored() } else { child.export() });
    }
    if random.bool() {
        main = main.compact(random.bool());
    }
    files.push(main.reply("All mended.", [random.u64(1..9000), 40, random.u64(..500), 4000, 0]).stored());
    files
}

#[test]
fn every_link_into_a_transcript_arrives() {
    (0..40).for_each(|seed| agents::assert_rows_match_the_report(&invented_drop(&mut Rng::with_seed(seed))));
}

/// Runs a check on each version, stored and exported.
fn in_every_layout(chats: impl Fn(bool) -> Vec<Chat>, check: impl Fn(&[Session])) {
    for is_version_2 in [false, true] {
        for file in [Chat::stored, Chat::export] {
            check(&support::report(&chats(is_version_2).iter().map(file).collect::<Vec<_>>()).sessions);
        }
    }
}

fn main_of(chat: Chat) -> Agent {
    support::report(&[chat.stored()]).sessions.remove(0).agents.remove(0)
}

#[test]
fn subagents_hang_under_their_parents_with_their_calls() {
    let chats = |version| {
        let child = |number, parent, agent| Chat::new(number, version).child_of(parent, agent).prompt("Mend");
        let failure = json!({"name": "APIError", "data": {"message": "Overloaded"}});
        vec![
            Chat::new(0, version).prompt("Go").dispatch(1, "mender").dispatch(3, "lost"),
            child(1, 0, "mender").dispatch(2, "knotter").reply("Mended.", [10, 1, 0, 0, 0]),
            child(2, 1, "knotter").response("", [0; 5], vec![]).with(|fields, _| fields["error"] = failure),
        ]
    };
    in_every_layout(chats, |sessions| {
        let facts = |number| {
            let agent = support::agent(&sessions[0], &id(number));
            assert!(agent.runs[0].tool_use_id.is_some());
            (agent.parent_id.clone().unwrap(), agent.linked_by.unwrap(), agent.status, agent.error.as_deref())
        };
        assert_eq!(facts(1), ("main".to_owned(), Link::Result, Status::Completed, None));
        assert_eq!(facts(2), (id(1), Link::Result, Status::Failed, Some("Overloaded")));
        assert_eq!(facts(3), ("main".to_owned(), Link::Dispatch, Status::Completed, None));
        assert!(sessions[0].cost.is_lower_bound && sessions[0].agents[0].status == Status::Unfinished);
    });
}

#[test]
fn a_fork_does_not_count_or_show_what_it_copied() {
    let chats = |version| {
        let original = Chat::new(0, version).prompt("Go").call("skill", json!({"id": "knots"}), "Knots.", json!({}));
        vec![original.fork(9).prompt("Try again").reply("Done.", [7, 1, 0, 0, 0]), original]
    };
    in_every_layout(chats, |sessions| {
        let [fork, original] = sessions else { panic!("two sessions") };
        assert_eq!((fork.usage.input_tokens, fork.inherited_usage), (7, original.usage));
        let main = &fork.agents[0];
        assert_eq!((main.tool_calls.len(), &*main.prompt.as_ref().unwrap().text), (0, "Try again"));
    });
}

#[test]
fn a_compaction_is_paid_for_and_is_no_size_of_the_context() {
    let chats = |version| vec![Chat::new(0, version).prompt("Go").reply("Done.", [500, 1, 0, 0, 0]).compact(true)];
    in_every_layout(chats, |sessions| {
        let (main, cost) = (&sessions[0].agents[0], &sessions[0].cost);
        let context = main.context.as_ref().unwrap();
        assert_eq!((main.usage.input_tokens, context.peak_tokens, main.status), (3500, 500, Status::Completed));
        assert!(context.compactions[0].is_automatic && !cost.is_lower_bound);
    });
}

#[test]
fn reasoning_counts_once_however_a_release_logged_it() {
    let output = |version, total: Option<u64>, provider: &str| {
        let chat = Chat::new(0, version).prompt("Go").reply("Done.", [100, 50, 30, 0, 0]);
        main_of(
            chat.with(|fields, _| (fields["tokens"]["total"], fields["providerID"]) = (json!(total), json!(provider))),
        )
        .usage
        .output_tokens
    };
    assert_eq!([output(false, Some(180), "openai"), output(false, Some(150), "openai")], [80, 50]);
    assert_eq!(
        [output(false, None, "google"), output(false, None, "openai"), output(true, None, "openai")],
        [80, 50, 80]
    );
}

#[test]
fn its_own_cost_serves_only_for_a_model_without_a_price() {
    let chat = Chat::new(0, false).prompt("Go").reply("Done.", [1000, 0, 0, 0, 0]);
    assert_eq!(main_of(chat.clone()).cost.usd, 0.005);
    assert_eq!(main_of(chat.with(|fields, _| fields["modelID"] = json!("harbour-1"))).cost.usd, 0.5);
}

#[test]
fn a_response_whose_usage_was_never_written_makes_a_lower_bound() {
    let running = json!({"type": "tool", "callID": "call_slow", "tool": "bash", "state": {"status": "running"}});
    let main = main_of(Chat::new(0, false).prompt("Go").response("", [0; 5], vec![running]));
    assert_eq!((main.usage.requests, main.cost.is_lower_bound, main.status), (0, true, Status::Unfinished));
}

#[test]
fn a_typed_skill_is_known_in_both_versions() {
    let pasted =
        "Over and under.\n\nBase directory for this skill: /skills/knots\nRelative paths are below it.\n\nthe big net";
    let listed =
        Chat::new(0, true).prompt("Go").with(|fields, _| fields["skills"] = json!([{"id": "knots", "text": "Over."}]));
    for (chat, args) in [(Chat::new(0, false).prompt(pasted), Some("the big net")), (listed, None)] {
        let skill = main_of(chat).skills.unwrap().remove(0);
        assert_eq!((&*skill.skill, skill.source, skill.args.as_deref()), ("knots", SkillSource::Typed, args));
    }
}

#[test]
fn a_command_that_exits_with_an_error_failed_though_its_calls_share_an_id() {
    let fail = |chat: Chat, _| {
        let failed = chat.call("bash", json!({"command": "mend"}), "No twine.", json!({"exit": 2}));
        failed.with(|_, parts| parts[0]["callID"] = json!("call_0"))
    };
    let session = support::report(&[(0..3).fold(Chat::new(0, false).prompt("Go"), fail).stored()]).sessions.remove(0);
    assert_eq!(session.agents[0].tool_calls[2].error.as_deref(), Some("Exit code 2 No twine."));
    assert_eq!(session.findings[0].kind, FindingKind::ToolLoop);
}

#[test]
fn a_session_that_is_both_stored_and_exported_counts_once() {
    let early = Chat::new(0, true).prompt("Go").reply("One.", [10, 1, 0, 0, 0]);
    let late = early.clone().prompt("More").reply("Two.", [20, 1, 0, 0, 0]);
    assert_eq!(support::report(&[early.export(), late.stored()]).usage.input_tokens, 30);
}

#[test]
fn a_cut_export_keeps_its_whole_messages_and_says_so() {
    let chat = Chat::new(0, true).prompt("Go").reply("One.", [10, 1, 0, 0, 0]).reply("Two.", [20, 1, 0, 0, 0]);
    let (path, mut bytes) = chat.export();
    bytes.truncate(String::from_utf8_lossy(&bytes).find("Two.").unwrap());
    let report = support::report(&[(path, bytes)]);
    assert_eq!((report.usage.input_tokens, support::diagnostics(&report)), (10, vec!["cut-record".to_owned()]));
}

#[test]
fn nothing_but_sessions_is_opened_in_its_folder() {
    let (stored, _) = Chat::new(0, false).stored();
    let others =
        ["opencode/auth.json", "opencode/mcp-auth.json", "opencode/log/a.jsonl", "opencode/snapshot/x/b.jsonl"];
    let opened = sidetrace::select(&[&others[..], &[&stored]].concat());
    assert_eq!(opened.iter().map(|file| file.path()).collect::<Vec<_>>(), [&stored]);
    assert_eq!(sidetrace::select(&["auth.json"]), []);
}
