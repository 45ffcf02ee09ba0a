//! What must hold for the logs of any format, tried on seeded random drops.
//!
//! A format's tests include this file beside `support`, and name a function that invents a drop:
//! `conformance!(invented_drop);`

mod kept;
pub mod rows;

use crate::support::{self, report};
use fastrand::Rng;
use sidetrace::model::{Agent, Category, Report, Session, Severity, Usage};
use sidetrace::{ExportFormat, ExportOptions, Library, Reader, select};
use std::collections::BTreeMap;

/// Paths from the dropped folder's own name down, with the bytes of each file.
pub type Files = Vec<(String, Vec<u8>)>;
pub type Invent = fn(&mut Rng) -> Files;

/// Declares each property as a test of the drops that a function invents.
#[macro_export]
macro_rules! conformance {
    ($invent:path) => {
        $crate::conformance!($invent;
            chunk_boundaries_and_file_order_change_nothing,
            the_parts_add_up,
            every_row_id_in_a_report_resolves,
            windows_line_ends_and_byte_order_marks_change_nothing,
            following_files_as_they_grow_gives_what_a_fresh_parse_does,
            a_file_cut_at_any_byte_keeps_its_whole_lines,
            a_file_that_is_removed_leaves_nothing_behind,
            deleting_logs_changes_no_total_of_a_kept_library,
            a_kept_library_without_logs_or_cache_equals_a_fresh_reading_under_new_settings,
            reports_of_parts_of_a_drop_add_up_to_the_whole,
            a_summary_is_that_of_its_session,
        );
    };
    ($invent:path; $($test:ident,)*) => {
        $(#[test]
        fn $test() {
            $crate::conformance::$test($invent);
        })*
    };
}

fn for_each_drop(invent: Invent, seeds: u64, check: impl Fn(Files, Report, &mut Rng)) {
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let files = invent(&mut random);
        let report = report(&files);
        check(files, report, &mut random);
    }
}

/// Names the first place at which two reports differ, since they are too long to read.
#[track_caller]
pub fn assert_same<T: serde::Serialize + PartialEq>(got: &T, expected: &T) {
    if got != expected {
        let [got, expected] = [got, expected].map(|value| serde_json::to_string_pretty(value).unwrap());
        let differs = got.lines().zip(expected.lines()).enumerate().find(|(_, (got, expected))| got != expected);
        panic!("line, got and expected: {differs:?}");
    }
}

fn is_lines(path: &str) -> bool {
    path.ends_with(".jsonl")
}

pub fn chunk_boundaries_and_file_order_change_nothing(invent: Invent) {
    for_each_drop(invent, 60, |mut files, expected, random| {
        for chunk_bytes in [random.usize(1..20), random.usize(20..3000)] {
            random.shuffle(&mut files);
            assert_same(&support::library(&files, chunk_bytes).report(), &expected);
        }
    });
}

pub fn windows_line_ends_and_byte_order_marks_change_nothing(invent: Invent) {
    for_each_drop(invent, 20, |mut files, expected, random| {
        for (_, bytes) in &mut files {
            let text = String::from_utf8(bytes.clone()).unwrap().replace('\n', "\r\n");
            *bytes = match random.u32(..3) {
                0 => text.into_bytes(),
                1 => format!("\u{feff}{text}").into_bytes(),
                _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            };
        }
        assert_same(&report(&files).sessions, &expected.sessions);
    });
}

fn counts(usage: &Usage) -> [u64; 5] {
    let Usage { requests, input_tokens, output_tokens, .. } = *usage;
    [requests, input_tokens, output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
}

#[track_caller]
fn assert_usd(usd: f64, expected: f64) {
    assert!((usd - expected).abs() < 1e-9, "${usd} is not ${expected}");
}

#[track_caller]
fn assert_sum<'a>(parts: impl Iterator<Item = (&'a Usage, f64)>, usage: &Usage, usd: f64) {
    let add = |(sum, sum_usd): ([u64; 5], f64), (part, usd)| {
        (std::array::from_fn(|at| sum[at] + counts(part)[at]), sum_usd + usd)
    };
    let (sum, sum_usd) = parts.fold(([0; 5], 0.0), add);
    assert_eq!(sum, counts(usage));
    assert_usd(sum_usd, usd);
}

fn assert_adds_up(report: &Report) {
    assert_sum(report.sessions.iter().map(|it| (&it.usage, it.cost.usd)), &report.usage, report.cost.usd);
    for session in &report.sessions {
        let agents = &session.agents;
        assert_sum(agents.iter().map(|it| (&it.usage, it.cost.usd)), &session.usage, session.cost.usd);
        assert_sum(session.models.iter().map(|it| (&it.usage, it.cost.usd)), &session.usage, session.cost.usd);
        for agent in agents {
            let children = agents.iter().filter(|child| child.parent_id.as_ref() == Some(&agent.id));
            let subtrees = children.map(|it| (&it.subtree_usage, it.subtree_cost.usd));
            assert_sum(subtrees.chain([(&agent.usage, agent.cost.usd)]), &agent.subtree_usage, agent.subtree_cost.usd);
            assert_profile_adds_up(agent);
            let carried: f64 = agent.skills.iter().flatten().filter_map(|it| it.carry_usd).sum();
            assert!((0.0..=agent.cost.usd + 1e-12).contains(&carried), "${carried} of ${}", agent.cost.usd);
        }
    }
}

fn assert_profile_adds_up(agent: &Agent) {
    assert_usd(agent.requests.usd.iter().sum(), agent.cost.usd);
    if let (Some(time), Some(from), Some(to)) = (agent.time, agent.started_at, agent.ended_at) {
        let parts = [time.model_ms, time.tools_ms, time.agents_ms, time.user_ms, time.compacting_ms, time.other_ms];
        assert_eq!(parts.iter().sum::<u64>() as i64, to.millis() - from.millis());
    }
    assert_eq!(agent.profile.is_some(), agent.context.is_some());
    let (Some(profile), Some(context)) = (&agent.profile, &agent.context) else { return };
    assert_eq!(profile.peak_tokens.values().sum::<u64>(), context.peak_tokens);
    for (at, sample) in context.series.iter().enumerate() {
        assert_eq!(profile.stack.values().map(|tokens| tokens[at]).sum::<u64>(), sample.tokens);
    }
    assert_usd(profile.usd.values().sum(), agent.cost.usd);
    assert_usd(profile.rows.iter().map(|row| row.usd).sum(), agent.cost.usd);
    assert!(profile.rows.iter().all(|row| row.usd >= 0.0));
    let rebuilds = profile.usd.get(&Category::Rebuild).copied().unwrap_or(0.0);
    assert_usd(agent.cache_rebuilds.iter().map(|rebuild| rebuild.extra_usd).sum(), rebuilds);
}

pub fn the_parts_add_up(invent: Invent) {
    for_each_drop(invent, 60, |files, report, _| {
        assert!(report.usage.output_tokens > 0 || report.lines.read > 0, "nothing of the drop was read");
        assert_adds_up(&report);
        let profile = support::library(&files, 1 << 20).profile(None, None);
        let classes = serde_json::to_value(profile.token_classes).unwrap();
        assert_usd(classes.as_object().unwrap().values().map(|usd| usd.as_f64().unwrap()).sum(), report.cost.usd);
        assert_usd(profile.rows.iter().map(|row| row.usd).sum(), report.cost.usd);
        assert_usd(profile.agent_types.iter().map(|it| it.usd).sum(), report.cost.usd);
        for session in &report.sessions {
            assert_usd(session.spend.iter().map(|it| it.usd).sum(), session.cost.usd);
        }
    });
}

pub fn every_row_id_in_a_report_resolves(invent: Invent) {
    for_each_drop(invent, 30, |files, _, _| rows::assert_links_resolve(&files));
}

pub fn following_files_as_they_grow_gives_what_a_fresh_parse_does(invent: Invent) {
    for_each_drop(invent, 30, |mut whole, _, random| {
        for (_, bytes) in whole.iter_mut().filter(|(path, _)| is_lines(path)) {
            let text = String::from_utf8(bytes.clone()).unwrap();
            let indented = |line: &str| format!("{:#}\n", line.parse::<serde_json::Value>().unwrap()).into_bytes();
            *bytes = match random.u32(..8) {
                0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                1 => text.lines().flat_map(indented).collect(),
                2 => text.replacen('\n', "", 1).replacen('\n', "\n{\"cut\0\n", 1).into_bytes(),
                _ => text.into_bytes(),
            };
        }
        let wanted = select(&whole.iter().map(|(path, _)| path).collect::<Vec<_>>());
        let (mut library, mut written) = (Library::default(), BTreeMap::<&str, &[u8]>::new());
        for step in 0..8 * wanted.len() {
            let file = &wanted[random.usize(..wanted.len())];
            let (path, bytes) = whole.iter().find(|(path, _)| path == file.path()).unwrap();
            let length = written.get(path.as_str()).map_or(0, |so_far| so_far.len()) + random.usize(..=bytes.len() / 2);
            let so_far = &bytes[..length.min(bytes.len())];
            written.insert(path, so_far);
            let resume = library.resume(file);
            let mut reader = resume.map_or_else(|| Reader::new(file), |resume| Reader::resume(file, resume));
            reader.feed(&so_far[resume.map_or(0, |resume| resume.offset() as usize)..]);
            library.add(reader.finish());
            if step % 5 == 0 {
                let mut fresh = Library::default();
                for file in &wanted {
                    written.get(file.path()).into_iter().for_each(|bytes| add(&mut fresh, file, bytes));
                }
                assert_same(&library.report(), &fresh.report());
            }
        }
    });
}

fn add(library: &mut Library, file: &sidetrace::LogFile, bytes: &[u8]) {
    let mut reader = Reader::new(file);
    reader.feed(bytes);
    library.add(reader.finish());
}

/// Every byte of one line and a sample of the rest, since each cut is a parse of its own.
pub fn a_file_cut_at_any_byte_keeps_its_whole_lines(invent: Invent) {
    for_each_drop(invent, 3, |files, _, random| {
        let wanted = select(&files.iter().map(|(path, _)| path).collect::<Vec<_>>());
        let file = wanted.iter().find(|file| is_lines(file.path())).unwrap_or(&wanted[0]);
        let bytes = &files.iter().find(|(path, _)| path == file.path()).unwrap().1;
        let mut library = support::library(&files, 1 << 20);
        let mut cut_at = |length: usize| {
            add(&mut library, file, &bytes[..length]);
            library.report()
        };
        let lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let (thorough, mut start) = (random.usize(..lines.len()), 0);
        for (at, line) in lines.into_iter().enumerate() {
            let earlier = cut_at(start);
            for cut in (start + 1..start + line.len() - 1).step_by(if at == thorough { 1 } else { 97 }) {
                let report = cut_at(cut);
                assert_adds_up(&report);
                if is_lines(file.path()) {
                    assert_eq!(report.usage, earlier.usage, "cut at {cut}");
                }
            }
            start += line.len();
        }
    });
}

pub fn a_file_that_is_removed_leaves_nothing_behind(invent: Invent) {
    for_each_drop(invent, 20, |files, _, random| {
        let mut wanted = select(&files.iter().map(|(path, _)| path).collect::<Vec<_>>());
        let mut library = support::library(&files, 1 << 20);
        library.report();
        library.remove(wanted.swap_remove(random.usize(..wanted.len())).path());
        let mut fresh = Library::default();
        for file in &wanted {
            add(&mut fresh, file, &files.iter().find(|(path, _)| path == file.path()).unwrap().1);
        }
        assert_same(&library.report(), &fresh.report());
    });
}

pub fn deleting_logs_changes_no_total_of_a_kept_library(invent: Invent) {
    let totals = |report: &Report| -> BTreeMap<_, _> {
        let of_session = |it: &Session| (counts(&it.usage), format!("{:.9}", it.cost.usd), it.agents.len());
        report.sessions.iter().map(|session| (session.id.clone(), of_session(session))).collect()
    };
    for_each_drop(invent, 30, |mut files, expected, random| {
        let mut storage = kept::Storage::default();
        assert_same(&storage.update(&files), &expected);
        random.shuffle(&mut files);
        while !files.is_empty() {
            files.truncate(random.usize(files.len() / 2..files.len()));
            if random.bool() {
                storage.lose_cache();
            }
            assert_same(&totals(&storage.update(&files)), &totals(&expected));
        }
    });
}

pub fn a_kept_library_without_logs_or_cache_equals_a_fresh_reading_under_new_settings(invent: Invent) {
    for_each_drop(invent, 20, |files, report, random| {
        let mut storage = kept::Storage::default();
        storage.update(&files);
        storage.lose_cache();
        let models = report.sessions.iter().flat_map(|session| &session.models);
        let price = |_| serde_json::json!({ "input": random.u32(1..50), "output": random.u32(1..500) });
        let prices: BTreeMap<_, _> = models.clone().map(|it| &it.model).zip(models.map(price)).collect();
        let settings = serde_json::json!({ "prices": prices, "windowTokens": random.u32(1000..100_000) });
        let mut fresh = support::library(&files, 1 << 20);
        fresh.configure(serde_json::from_value(settings.clone()).unwrap()).unwrap();
        assert_same(&storage.update_with(&Vec::new(), settings).sessions, &fresh.report().sessions);
    });
}

/// Each report is saved from the logs of some sessions alone, so a fork's may count the history that it copied.
pub fn reports_of_parts_of_a_drop_add_up_to_the_whole(invent: Invent) {
    for_each_drop(invent, 30, |files, whole, random| {
        let includes_text = random.bool();
        let save = |files: &Files, ids: Option<&[String]>, includes_text| {
            let mut bytes = Vec::new();
            let mut library = support::library(files, 1 << 20);
            library.export(ExportFormat::Json, ids, ExportOptions::with_text(includes_text), &mut bytes).unwrap();
            bytes
        };
        let saved: serde_json::Value = serde_json::from_slice(&save(&files, None, true)).unwrap();
        let mut reports = Files::new();
        for recording in saved["recordings"].as_array().unwrap().iter().map(|stored| &stored["recording"]) {
            let is_own = |path: &str| recording["files"].as_array().unwrap().iter().any(|file| file["path"] == path);
            let own = files.iter().filter(|(path, _)| is_own(path)).cloned().collect();
            let ids = [recording["id"].as_str().unwrap().to_owned()];
            reports.push((format!("{}.json", reports.len()), save(&own, Some(&ids), includes_text)));
        }
        if random.bool() {
            reports.push(("all.json".to_owned(), save(&files, None, includes_text)));
        }
        random.shuffle(&mut reports);
        let merged = report(&reports);
        assert_eq!((merged.sessions.len(), counts(&merged.usage)), (whole.sessions.len(), counts(&whole.usage)));
        assert_usd(merged.cost.usd, whole.cost.usd);
        if includes_text {
            let agents = |report: &Report| -> BTreeMap<_, _> {
                let of_agent = |agent: &Agent| (agent.id.clone(), agent.usage, agent.tool_calls.len());
                report
                    .sessions
                    .iter()
                    .map(|it| (it.id.clone(), it.agents.iter().map(of_agent).collect::<Vec<_>>()))
                    .collect()
            };
            assert_same(&agents(&merged), &agents(&whole));
        }
    });
}

/// A summary is made without profiles where they cannot change it.
pub fn a_summary_is_that_of_its_session(invent: Invent) {
    for_each_drop(invent, 30, |files, _, random| {
        let mut library = support::library(&files, 1 << 20);
        // Waste is a finding only from a dollar on.
        let models: Vec<_> = library.summaries().into_iter().flat_map(|summary| summary.models).collect();
        let price = serde_json::json!({ "input": 10_u32.pow(random.u32(..5)), "output": 1 });
        let prices: BTreeMap<_, _> = models.iter().map(|model| (model, &price)).collect();
        library.configure(serde_json::from_value(serde_json::json!({ "prices": prices })).unwrap()).unwrap();
        for (summary, session) in library.summaries().iter().zip(library.report().sessions) {
            let found = |severity| session.findings.iter().filter(|it| it.severity == severity).count() as u64;
            assert_eq!((summary.errors, summary.warnings), (found(Severity::Error), found(Severity::Warning)));
            assert_eq!((&summary.cost, summary.usage), (&session.cost, session.usage));
        }
    });
}
