//! Whatever part of the logs is dropped, and whatever is missing from it.

use crate::logs::*;
use crate::*;
use serde_json::json;

fn main_log() -> Log {
    Log::main().prompt("Fix the cart").dispatch("t1", "Go.").at(9).completed("t1", "a1")
}

#[test]
fn a_session_without_agents_has_only_main() {
    let report = report(&files![Log::main().prompt("Hello").reply("m1", [1000, 200, 0, 0])]);
    let [main] = &report.sessions[0].agents[..] else { panic!() };
    assert_eq!((main.id.as_str(), &main.parent_id, skills(main).len()), ("main", &None, 0));
    assert_usd(report.cost.usd, 0.002);
    assert_eq!(diagnostics(&report), NOTHING);
}

#[test]
fn every_level_of_the_folder_and_odd_names_give_the_same_agents() {
    let files = files![main_log(), Log::worker("a1", "?"), meta("a1", json!({"toolUseId": "t1"}))];
    let tops = [".claude/projects/shop/", "projects/shop/", "", "my shop #1 (é) 100% 😀.v2/", "subagents/", "a.jsonl/"];
    for top in tops.map(Some).into_iter().chain([None]) {
        let moved =
            |path: &str| top.map_or(path.rsplit('/').next().unwrap().to_owned(), |top| path.replace("shop/", top));
        let session = session(&files.iter().map(|(path, bytes)| (moved(path), bytes.clone())).collect::<Vec<_>>());
        assert_eq!((session.id.as_str(), tree(&session)), (SESSION, vec!["a1<main:Sidecar".to_owned()]), "{top:?}");
    }
}

#[test]
fn settings_credentials_and_history_are_never_opened() {
    let log = format!(".claude/projects/shop/{SESSION}.jsonl");
    let output = format!(".claude/projects/shop/{SESSION}/tool-results/big.jsonl");
    let private = ["settings.json", "settings.local.json", ".credentials.json", "history.jsonl", ".claude.json"];
    let mut paths = vec![log.clone(), output, ".claude/todos/a.jsonl".to_owned()];
    paths.extend(private.iter().flat_map(|name| [format!(".claude/{name}"), name.to_string()]));
    assert_eq!(sidetrace::select(&paths).iter().map(|file| file.path()).collect::<Vec<_>>(), [log]);
}

#[test]
fn agents_without_their_main_are_one_session_that_says_what_else_to_drop() {
    let report = report(&(0..150).map(|id| Log::worker(&format!("a{id}"), "Go.").into()).collect::<Vec<File>>());
    assert_eq!(diagnostics(&report), ["missing-main"]);
    assert!(report.diagnostics[0].message.contains(&format!("{SESSION}.jsonl")));
    let session = only_session(report);
    assert_eq!((session.id.as_str(), session.project.as_deref()), (SESSION, Some("/shop")));
    assert_eq!((session.agents.len(), &session.agents[0].skills, session.usage.requests), (151, &None, 150));
}

#[test]
fn a_missing_or_empty_agent_file_leaves_its_skills_unknown() {
    for (files, kind) in
        [(files![main_log()], "missing-transcript"), (files![main_log(), Log::agent("a1")], "empty-transcript")]
    {
        let report = report(&files);
        let agent = agent(&report.sessions[0], "a1");
        assert_eq!((&agent.skills, &agent.context, agent.cost.is_lower_bound), (&None, &None, true));
        assert_eq!(diagnostics(&report), [kind]);
    }
}

#[test]
fn a_corrupt_line_or_sidecar_costs_only_itself() {
    let mut lines = Log::worker("a1", "Go.").skill("t2", "money").lines();
    lines[1].truncate(80);
    let torn = beside("subagents/agent-a1.meta.json", "{\"agentTy");
    let report = report(&files![main_log(), beside("subagents/agent-a1.jsonl", lines.join("\n")), torn]);
    assert_eq!(diagnostics(&report), ["bad-line:2", "bad-file"]);
    let agent = agent(&report.sessions[0], "a1");
    assert_eq!((skills(agent).len(), agent.usage.requests), (1, 1));
    assert!(agent.cost.is_lower_bound && report.is_incomplete);
}

#[test]
fn a_renamed_file_is_known_by_its_records() {
    let stray = Log::session(OTHER).prompt("The last record of the session before");
    for name in ["export.jsonl", "EXPORT.JSONL", "export.txt", "agent-notes.jsonl"] {
        let main = stray.clone().copying(&main_log(), json!({})).saved_as(name);
        let session = session(&files![main, Log::worker("a1", "?").saved_as("copy of the reviewer.jsonl")]);
        assert_eq!((session.id.as_str(), tree(&session)), (SESSION, vec!["a1<main:Result".to_owned()]), "{name}");
        assert_eq!(session.usage.requests, 2);
    }
}

#[test]
fn logs_stripped_of_ids_and_times_are_still_linked_and_not_taken_for_copies() {
    let call = |name, id, input| json!({"type": "assistant", "message": {"content": [tool_use(id, name, input)]}});
    let progress = |id, agent| json!({"type": "progress", "parentToolUseID": id, "data": {"agentId": agent}});
    let main =
        [call("Task", "t1", json!({})), call("Task", "t2", json!({})), progress("t1", "a1"), progress("t2", "a2")];
    let bare = |path, records: &[_]| records.iter().cloned().fold(Log::main(), Log::bare).saved_as(path);
    let skill = [call("Skill", "t3", json!({"skill": "money"}))];
    let session = session(&files![
        bare("run.jsonl", &main),
        bare("run/subagents/agent-a1.jsonl", &skill),
        bare("run/subagents/agent-a2.jsonl", &skill),
        bare("backup/run/subagents/agent-a2.jsonl", &skill),
    ]);
    assert_eq!(tree(&session), ["a1<main:Progress", "a2<main:Progress"]);
    assert_eq!([1, 2].map(|at| skills(&session.agents[at])), [["Invoked:money"]; 2]);
}

#[test]
fn a_drop_without_messages_has_no_sessions_and_says_so() {
    let bookkeeping = Log::session(OTHER).bare(json!({"type": "file-history-snapshot"}));
    let report = report(&files![Log::main(), bookkeeping]);
    assert_eq!((report.sessions.len(), diagnostics(&report)), (0, vec!["no-logs".to_owned()]));
}

#[test]
fn a_file_that_fails_part_way_keeps_what_was_read_and_marks_the_totals() {
    let log = Log::main().reply("m1", [100, 1, 0, 0]).reply("m2", [200, 1, 0, 0]);
    let (mut library, text) = (sidetrace::Library::default(), log.text());
    let mut reader = sidetrace::Reader::new(&sidetrace::select(&[log.path])[0]);
    reader.feed(&text.as_bytes()[..text.len() - 20]);
    library.add(reader.fail("it vanished"));
    let report = library.report();
    assert_eq!((report.usage.input_tokens, report.is_incomplete, report.cost.is_lower_bound), (100, true, true));
    assert_eq!(report.diagnostics[0].kind, "unreadable-file");
}

#[test]
fn removing_the_original_hands_its_history_to_the_copy() {
    let original = Log::main().reply("m1", [500, 9, 0, 0]);
    let copy = Log::session(OTHER).copying(&original, json!({})).reply("m2", [70, 3, 0, 0]);
    let mut library = support::library(&files![original.clone(), copy.clone()], 100);
    assert_eq!(library.report().sessions.len(), 2);
    library.remove(&original.path);
    assert_eq!(library.report(), report(&files![copy]));
}
