//! What must hold for any drop, tried on seeded random ones.

use crate::generated::{self, ESCAPES, respell};
use crate::logs::*;
use crate::*;
use fastrand::Rng;
use serde_json::{Value, json};
use sidetrace::{Library, Reader, select};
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

/// Names the first place at which two reports differ, since they are too long to read.
#[track_caller]
fn assert_same(got: impl serde::Serialize, expected: impl serde::Serialize) {
    let [got, expected] = [json!(got), json!(expected)].map(|value| format!("{value:#}"));
    for (line, (got, expected)) in got.lines().zip(expected.lines()).enumerate() {
        assert_eq!(got, expected, "on line {line} of the JSON");
    }
}

#[test]
fn chunk_boundaries_and_file_order_change_nothing() {
    for_each_drop(|logs, expected, random| {
        let mut files = files_of(&logs);
        for chunk_bytes in [random.usize(1..20), random.usize(20..3000)] {
            random.shuffle(&mut files);
            assert_same(support::library(&files, chunk_bytes).report(), &expected);
        }
    });
}

#[test]
fn key_order_spacing_and_escaping_change_nothing() {
    for_each_drop(|logs, expected, random| {
        let escapes = random.choice(ESCAPES).unwrap();
        let mut text = |log: &Log| log.records.iter().map(|it| respell(it, escapes, random) + "\n").collect::<String>();
        assert_same(report(&logs.iter().map(|log| (log.path.clone(), text(log))).collect::<Vec<_>>()), expected);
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
        assert_same(report(&files_of(&logs)).sessions, expected.sessions);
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
        assert_same(report(&files_of(&[copies, logs].concat())).sessions, expected.sessions);
    });
}

#[test]
fn agents_sum_to_sessions_and_sessions_to_the_report() {
    fn assert_sum<'a>(parts: impl Iterator<Item = (&'a Usage, f64)>, usage: &Usage, usd: f64) {
        let add = |(sum, sum_usd): ([u64; 5], f64), (part, usd)| {
            (std::array::from_fn(|at| sum[at] + counts(part)[at]), sum_usd + usd)
        };
        let (sum, sum_usd) = parts.fold(([0; 5], 0.0), add);
        assert_eq!(sum, counts(usage));
        assert_usd(sum_usd, usd);
    }
    for_each_drop(|_, report, _| {
        assert_sum(report.sessions.iter().map(|it| (&it.usage, it.cost.usd)), &report.usage, report.cost.usd);
        for Session { agents, models, spend, usage, cost, .. } in &report.sessions {
            assert_sum(agents.iter().map(|it| (&it.usage, it.cost.usd)), usage, cost.usd);
            assert_sum(models.iter().map(|it| (&it.usage, it.cost.usd)), usage, cost.usd);
            assert_usd(spend.iter().map(|it| it.usd).sum(), cost.usd);
            for agent in agents {
                let children = agents.iter().filter(|child| child.parent_id.as_ref() == Some(&agent.id));
                let parts =
                    children.map(|it| (&it.subtree_usage, it.subtree_cost.usd)).chain([(&agent.usage, agent.cost.usd)]);
                assert_sum(parts, &agent.subtree_usage, agent.subtree_cost.usd);
                let carried: f64 = agent.skills.iter().flatten().filter_map(|it| it.carry_usd).sum();
                assert!((0.0..=agent.cost.usd + 1e-12).contains(&carried), "${carried} of ${}", agent.cost.usd);
            }
        }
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

#[test]
fn following_files_as_they_grow_gives_what_a_fresh_parse_does() {
    for_each_drop(|logs, _, random| {
        let mut whole = files_of(&logs);
        for (_, bytes) in whole.iter_mut().filter(|(path, _)| path.ends_with(".jsonl")) {
            let text = String::from_utf8(bytes.clone()).unwrap();
            *bytes = match random.u32(..8) {
                0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                1 => text.lines().flat_map(|it| format!("{:#}\n", it.parse::<Value>().unwrap()).into_bytes()).collect(),
                2 => text.replacen('\n', "", 1).replacen('\n', "\n{\"cut\0\n", 1).into_bytes(),
                _ => text.into_bytes(),
            };
        }
        let (mut library, mut written) = (Library::default(), HashMap::<&str, &[u8]>::new());
        for step in 0..8 * whole.len() {
            let (path, bytes) = &whole[random.usize(..whole.len())];
            let length = written.get(path.as_str()).map_or(0, |so_far| so_far.len()) + random.usize(..bytes.len() / 2);
            let (file, so_far) = (&select(&[path])[0], &bytes[..length.min(bytes.len())]);
            written.insert(path, so_far);
            let resume = library.resume(file);
            let mut reader = resume.map_or_else(|| Reader::new(file), |resume| Reader::resume(file, resume));
            reader.feed(&so_far[resume.map_or(0, |resume| resume.offset() as usize)..]);
            library.add(reader.finish());
            if step % 5 == 0 {
                assert_same(library.report(), report(&Vec::from_iter(written.clone())));
            }
        }
    });
}
