//! What must hold for any drop, tried on seeded random ones.

use crate::conformance::assert_same;
use crate::generated::{self, ESCAPES, respell};
use crate::logs::*;
use crate::*;
use fastrand::Rng;
use serde_json::Value;
use std::collections::HashMap;

fn files_of(logs: &[Log]) -> Vec<File> {
    logs.iter().cloned().map(File::from).collect()
}

fn for_each_drop(check: impl Fn(Vec<Log>, Report, &mut Rng)) {
    for seed in 0..60 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let logs = generated::logs(&mut random);
        let report = report(&files_of(&logs));
        check(logs, report, &mut random);
    }
}

fn invented_drop(random: &mut Rng) -> Vec<File> {
    std::iter::repeat_with(|| files_of(&generated::logs(random))).find(|files| !files.is_empty()).unwrap()
}

conformance!(invented_drop);

#[test]
fn key_order_spacing_and_escaping_change_nothing() {
    for_each_drop(|logs, expected, random| {
        let escapes = random.choice(ESCAPES).unwrap();
        let mut text = |log: &Log| log.records.iter().map(|it| respell(it, escapes, random) + "\n").collect::<String>();
        assert_same(&report(&logs.iter().map(|log| (log.path.clone(), text(log))).collect::<Vec<_>>()), &expected);
    });
}

#[test]
fn replayed_records_change_nothing() {
    for_each_drop(|mut logs, expected, random| {
        for log in logs.iter_mut().filter(|log| log.path.ends_with(".jsonl")) {
            for _ in 0..random.u32(..4) {
                let at = random.usize(1..=log.records.len());
                let replay = log.records[random.usize(..at)..at].to_vec();
                log.records.splice(at..at, replay);
            }
        }
        assert_same(&report(&files_of(&logs)).sessions, &expected.sessions);
    });
}

#[test]
fn a_second_or_an_older_copy_of_the_folder_changes_nothing() {
    for_each_drop(|logs, expected, random| {
        let mut copies = logs.clone();
        for copy in &mut copies {
            copy.path.insert_str(0, "the backup/");
            // Of two sessions with one unmarked history, the one that ends first is taken for the original.
            if !copy.path.contains(OTHER) {
                copy.records.truncate(random.usize(1..=2 * copy.records.len()));
            }
        }
        assert_same(&report(&files_of(&[copies, logs].concat())).sessions, &expected.sessions);
    });
}

#[test]
fn a_plain_counter_over_whole_json_values_agrees() {
    const FIELDS: [&str; 4] =
        ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    for_each_drop(|logs, report, _| {
        let mut responses = HashMap::<&Value, [u64; 4]>::new();
        let mut calls = std::collections::BTreeSet::new();
        for message in
            logs.iter().flat_map(|log| &log.records).filter(|it| it["type"] == "assistant").map(|it| &it["message"])
        {
            calls.extend(message["content"][0]["id"].as_str());
            if message["model"] != "<synthetic>" {
                let most = responses.entry(&message["id"]).or_default();
                *most = std::array::from_fn(|at| most[at].max(message["usage"][FIELDS[at]].as_u64().unwrap()));
            }
        }
        let sum = |at: usize| responses.values().map(|tokens| tokens[at]).sum();
        assert_eq!(counts(&report.usage), [responses.len() as u64, sum(0), sum(1), sum(2), sum(3)]);
        let agents = report.sessions.iter().flat_map(|session| &session.agents);
        let mut listed: Vec<_> = agents.flat_map(|agent| &agent.tool_calls).map(|call| call.id.as_str()).collect();
        listed.sort();
        assert_eq!(listed, Vec::from_iter(calls));
    });
}
