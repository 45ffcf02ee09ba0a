//! Each limit at one below, at and above, and sizes at which quadratic time or recursion would show.

use crate::logs::*;
use crate::*;
use serde_json::json;
use sidetrace::{Library, Reader, select};

const MAX_LINE_BYTES: usize = 256 << 20;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A response of 100 tokens, split where a value for one more field goes, with a line of 1 token after it.
fn around_a_value() -> (String, String) {
    let text = Log::main().reply("m1", [100, 0, 0, 0]).with(json!({"z": "@"})).reply("m2", [1, 0, 0, 0]).text();
    text.split_once("\"@\"").map(|(before, after)| (before.to_owned(), after.to_owned())).unwrap()
}

fn assert_first_line(report: &Report, is_read: bool, kind: &str) {
    assert_eq!((report.usage.input_tokens, report.is_incomplete), (if is_read { 101 } else { 1 }, !is_read));
    assert_eq!(diagnostics(report), Vec::from_iter((!is_read).then(|| format!("{kind}:1"))));
}

#[test]
fn a_line_over_256_mib_is_skipped_with_a_notice() {
    // Spaces, because the vector routines that skip a string are slow in a debug build.
    let ((before, after), filler) = (around_a_value(), vec![b' '; 1 << 20]);
    for length in [MAX_LINE_BYTES - 1, MAX_LINE_BYTES, MAX_LINE_BYTES + 1, MAX_LINE_BYTES + 5_000_000] {
        let (mut library, mut reader) = (Library::default(), Reader::new(&select(&[Log::main().path])[0]));
        let padding = length - before.len() - "0}".len();
        reader.feed(before.as_bytes());
        (0..padding).step_by(filler.len()).for_each(|done| reader.feed(&filler[..filler.len().min(padding - done)]));
        reader.feed(format!("0{after}").as_bytes());
        library.add(reader.finish());
        assert_first_line(&library.report(), length <= MAX_LINE_BYTES, "line-too-long");
    }
}

#[test]
fn a_line_nested_over_1024_deep_is_skipped_with_a_notice() {
    let (before, after) = around_a_value();
    for depth in [1023, 1024, 1025, 1_000_000] {
        let text = format!("{before}{}{}{after}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        assert_first_line(&report(&[(Log::main().path, text)]), depth <= 1024, "line-too-deep");
    }
}

#[test]
fn every_count_stops_where_javascript_stops_being_exact() {
    for (logged, expected) in [(MAX_SAFE_INTEGER - 1, MAX_SAFE_INTEGER - 1), (MAX_SAFE_INTEGER + 1, MAX_SAFE_INTEGER)] {
        assert_eq!(main_agent(Log::main().reply("m1", [logged, 0, 0, 0])).usage.input_tokens, expected);
    }
    let huge =
        |log: Log, id: &str| log.preload(id, 100).reply(id, [u64::MAX; 4]).compaction("auto", u64::MAX, Some(u64::MAX));
    let windowed = Log::worker("a2", "Go.").with(json!({"requestedModel": "haiku[99999999999999m]"}));
    let report = report(&files![huge(huge(Log::main(), "m1"), "m2"), huge(Log::agent("a1"), "m3"), windowed]);
    assert_eq!(counts(&report.usage), [4, MAX_SAFE_INTEGER, MAX_SAFE_INTEGER, MAX_SAFE_INTEGER, MAX_SAFE_INTEGER]);
    assert!(report.cost.usd.is_finite());
    let mut values = vec![json!(report)];
    while let Some(value) = values.pop() {
        assert!(value.as_u64().is_none_or(|count| count <= MAX_SAFE_INTEGER), "{value}");
        values.extend(
            value
                .as_object()
                .into_iter()
                .flat_map(|it| it.values())
                .chain(value.as_array().into_iter().flatten())
                .cloned(),
        );
    }
}

#[test]
fn a_session_of_5000_agents_with_one_prompt_is_paired_in_order() {
    let main = (0..5000).fold(Log::main(), |log, id| log.dispatch(&format!("t{id}"), "Go."));
    let worker =
        |id: i64| Log::agent(&format!("a{id}")).at(id + 1).prompt("Go.").reply(&id.to_string(), [100, 0, 0, 0]);
    let session = session(&(0..5000).map(worker).chain([main]).map(File::from).collect::<Vec<_>>());
    assert_eq!((session.agents.len(), session.usage.input_tokens), (5001, 550_000));
    assert!(session.agents[1..].iter().all(|agent| run_calls(agent) == [agent.id.replace('a', "t")]));
}

#[test]
fn agents_1000_deep_need_no_stack() {
    let link = |log: Log, id: u32| {
        log.dispatch(&format!("t{id}"), "On.").result(&format!("t{id}"), &format!("agentId: a{id}"))
    };
    let chain = (1..1000).map(|id| link(Log::agent(&format!("a{id}")), id + 1));
    let files: Vec<File> = chain.chain([link(Log::main(), 1), Log::worker("a1000", "On.")]).map(File::from).collect();
    let session =
        std::thread::Builder::new().stack_size(256 << 10).spawn(move || session(&files)).unwrap().join().unwrap();
    assert!(session.agents.windows(2).all(|pair| pair[1].parent_id.as_ref() == Some(&pair[0].id)));
    assert_eq!((session.agents.len(), session.agents[0].subtree_usage.input_tokens), (1001, 10_100));
}

#[test]
fn an_agent_with_thousands_of_runs_skills_and_compactions_keeps_them_all() {
    let (mut main, mut worker) = (Log::main().dispatch("t", "Go.").launched("t", "a1"), Log::worker("a1", "Go."));
    for run in 1..=2000 {
        let (call, second) = (format!("t{run}"), run * 100);
        main = main
            .at(second)
            .call(&call, "SendMessage", json!({"to": "a1"}))
            .outcome(&call, json!({"resumedAgentId": "a1"}));
        main = main.at(second + 10).prompt(&notification("a1", &call, "completed"));
        worker = worker.at(second + 1).prompt("More.").compaction("manual", 10, None).skill(&format!("s{run}"), &call);
    }
    let agent = session(&files![main, worker]).agents.remove(1);
    assert_eq!((agent.runs.len(), skills(&agent).len(), agent.context.unwrap().compactions.len()), (2001, 2000, 2000));
    assert_eq!(agent.duration_ms, Some(3000 + 2000 * 10_000));
}
