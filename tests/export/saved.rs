//! What releases stored, and reports that carry recordings.

use crate::{export, support};
use serde_json::{Value, json};
use sidetrace::model::{Report, Session};
use sidetrace::{ExportFormat, Library};
use std::fs;
use std::path::{Path, PathBuf};

type Files = Vec<(String, Vec<u8>)>;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/saved").join(path)
}

fn saved(path: &str) -> Files {
    vec![(path.rsplit('/').next().unwrap().to_owned(), fs::read(fixture(path)).unwrap())]
}

fn files_below(folder: &Path, name: &str) -> Files {
    let files = |entry: fs::DirEntry| {
        let name = format!("{name}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            files_below(&entry.path(), &name)
        } else {
            vec![(name, fs::read(entry.path()).unwrap())]
        }
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(files).collect()
}

/// Those that the fixtures of 9e29f3c were made of.
fn logs() -> Files {
    [files_below(&fixture("9e29f3c/logs"), "logs"), files_below(&fixture("../massgen"), "massgen")].concat()
}

fn library(files: &Files) -> Library {
    support::library(files, 1 << 20)
}

fn as_report(json: impl Into<Vec<u8>>) -> Files {
    vec![("report.json".to_owned(), json.into())]
}

/// The report as it is in the file.
fn stored(path: &str) -> Value {
    let text = fs::read_to_string(fixture(path)).unwrap();
    let json = &text[text.find("{\"schemaVersion\"").unwrap()..];
    serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap()
}

#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| assert_holds(&now[key], it, &format!("{place}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, it)| assert_holds(&now[at], it, &format!("{place}[{at}]")));
        }
        Value::Number(number) => assert_eq!(now.as_f64(), number.as_f64(), "{place}"),
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn session<'a>(report: &'a Report, id_end: &str) -> &'a Session {
    report.sessions.iter().find(|session| session.id.ends_with(id_end)).unwrap()
}

#[track_caller]
fn assert_usd(usd: f64, expected: f64) {
    assert!((usd - expected).abs() < 1e-9, "${usd} is not ${expected}");
}

#[test]
fn reports_and_pages_of_version_1_open_with_every_figure() {
    for path in [
        "report-v1.json",
        "page-v1.html",
        "9e29f3c/report.json",
        "9e29f3c/report-no-text.json",
        "9e29f3c/page.html",
        "9e29f3c/page-no-text.html",
    ] {
        let opened = support::report(&saved(path));
        let mut then = stored(path);
        // It was summed over only the sessions that have an estimate, and is now null unless all do.
        then["cost"].as_object_mut().unwrap().remove("missingUsd");
        assert_holds(&json!(opened), &then, path);
        // Saved again, it has recordings, and still every figure.
        let again = support::report(&as_report(export(&mut library(&saved(path)), ExportFormat::Json, true)));
        assert_eq!(again.sessions, opened.sessions, "{path}");
    }
}

#[test]
fn an_old_report_at_new_prices_costs_what_its_logs_do() {
    let settings = json!({"prices": {
        "claude-opus-4-6": {"input": 1, "output": 2},
        "claude-haiku-4-5": {"input": 3, "output": 7},
        "house-model": {"input": 2, "output": 8},
        "gpt-5.5": {"input": 1, "output": 1},
        "gpt-4o": {"input": 9, "output": 9},
    }});
    let fresh = support::report_with(&logs(), settings.clone());
    let upgraded = support::report_with(&saved("9e29f3c/report.json"), settings);
    assert_eq!(upgraded.sessions.len(), 7);
    for old in &upgraded.sessions {
        let new = session(&fresh, &old.id);
        assert_usd(old.cost.usd, new.cost.usd);
        assert_eq!(
            (old.cost.is_lower_bound, &old.cost.unpriced_models),
            (new.cost.is_lower_bound, &vec![]),
            "{}",
            old.id
        );
        assert_usd(old.spend.iter().map(|quarter| quarter.usd).sum(), old.cost.usd);
        assert_usd(old.models.iter().map(|part| part.cost.usd).sum(), old.cost.usd);
        for agent in &old.agents {
            assert_usd(agent.requests.usd.iter().sum(), agent.cost.usd);
            if let Some(profile) = &agent.profile {
                assert_usd(profile.rows.iter().map(|row| row.usd).sum(), agent.cost.usd);
            }
        }
    }
}

#[test]
fn a_price_that_was_typed_once_does_not_stay() {
    let (fresh, upgraded) = (support::report(&logs()), support::report(&saved("9e29f3c/report-at-trial-price.json")));
    assert_usd(session(&upgraded, "0002").cost.usd, session(&fresh, "0002").cost.usd);
    assert_eq!(session(&upgraded, "0001").cost.unpriced_models, ["house-model"]);
    // It has a request in fast mode, a regional one, and web searches.
    assert_usd(session(&upgraded, "0001").cost.usd, session(&fresh, "0001").cost.usd);
}

#[test]
fn a_report_without_single_requests_is_repriced_by_model() {
    let before = support::report(&saved("report-v1.json"));
    let part = &before.sessions[0].models[0];
    let free =
        support::report_with(&saved("report-v1.json"), json!({"prices": {&part.model: {"input": 0, "output": 0}}}));
    assert!(part.cost.usd > 0.0);
    assert_usd(free.sessions[0].cost.usd, before.sessions[0].cost.usd - part.cost.usd);
}

#[test]
fn a_report_opens_as_its_logs_do_under_any_settings() {
    let trial: Value = serde_json::from_slice(&fs::read(fixture("9e29f3c/trial-price.json")).unwrap()).unwrap();
    let report = as_report(export(&mut library(&logs()), ExportFormat::Json, true));
    for settings in [json!({}), trial] {
        let [opened, fresh] = [&report, &logs()].map(|files| support::report_with(files, settings.clone()));
        assert_eq!((opened.sessions, opened.diagnostics), (fresh.sessions, fresh.diagnostics));
    }
}

#[test]
fn a_report_without_text_has_the_same_figures_and_can_still_be_grouped() {
    let json = export(&mut library(&logs()), ExportFormat::Json, false);
    let (bare, whole) = (support::report(&as_report(json.clone())), support::report(&logs()));
    assert_eq!(bare.sessions, serde_json::from_str::<Report>(&json).unwrap().sessions);
    assert_eq!(bare.sessions.len(), whole.sessions.len());
    for (one, its_whole) in bare.sessions.iter().zip(&whole.sessions) {
        let figures = |session: &Session| {
            let profiles = session.agents.iter().map(|it| (it.time, it.profile.as_ref().map(|it| it.usd.clone())));
            let findings = session.findings.iter().map(|it| it.kind);
            (session.cost.clone(), profiles.collect::<Vec<_>>(), findings.collect::<Vec<_>>())
        };
        assert_eq!(figures(one), figures(its_whole));
        assert_eq!(one.project.as_ref().map(|it| it.starts_with("project-")), its_whole.project.as_ref().map(|_| true));
        for (other, other_whole) in bare.sessions.iter().zip(&whole.sessions) {
            assert_eq!(one.project == other.project, its_whole.project == other_whole.project);
            assert_eq!(one.branch == other.branch, its_whole.branch == other_whole.branch);
        }
    }
}

fn each_leaf(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|it| each_leaf(it, visit)),
        Value::Array(items) => items.iter_mut().for_each(|it| each_leaf(it, visit)),
        leaf => visit(leaf),
    }
}

/// Every string of a recording that may be any text is made a private one, whatever field it is in.
#[test]
fn no_text_of_a_recording_passes_the_allow_list() {
    let mut report: Value = export(&mut library(&logs()), ExportFormat::Json, true).parse().unwrap();
    let mut texts = std::collections::BTreeSet::new();
    each_leaf(&mut report["recordings"], &mut |leaf| texts.extend(leaf.as_str().map(str::to_owned)));
    let is_word_or_time = |text: &str| !text.contains([' ', '/']);
    each_leaf(&mut report["recordings"], &mut |leaf| {
        if let Some(text) = leaf.as_str().filter(|text| !is_word_or_time(text)) {
            *leaf = json!(format!("{text} PRIVATE"));
        }
    });
    let mut marked = library(&as_report(report.to_string()));
    assert!(export(&mut marked, ExportFormat::Json, true).matches("PRIVATE").count() > 50);
    let shared = export(&mut marked, ExportFormat::Json, false);
    assert!(!shared.contains("PRIVATE"));
    assert_eq!(texts.iter().find(|text| !is_word_or_time(text) && shared.contains(&json!(text).to_string())), None);
}

#[test]
fn a_session_that_a_script_took_out_is_gone_and_one_without_its_recording_stays() {
    let mut report: Value = export(&mut library(&logs()), ExportFormat::Json, true).parse().unwrap();
    let whole = support::report(&as_report(report.to_string()));
    report["sessions"].as_array_mut().unwrap().remove(0);
    report["recordings"][1]["version"] = json!(3);
    report["recordings"][2] = json!("damaged");
    let opened = support::report(&as_report(report.to_string()));
    let figures = |sessions: &[Session]| -> Vec<_> {
        sessions.iter().map(|it| (it.id.clone(), it.usage, it.cost.clone())).collect()
    };
    assert_eq!(figures(&opened.sessions), figures(&whole.sessions[1..]));
}

#[test]
fn a_recording_that_was_edited_at_random_never_panics() {
    let reports = [logs(), saved("9e29f3c/report.json")];
    let reports = reports.map(|files| export(&mut library(&files), ExportFormat::Json, true).parse::<Value>().unwrap());
    for seed in 0..40 {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let mut report = reports[seed as usize % 2].clone();
        each_leaf(&mut report["recordings"], &mut |leaf| {
            if leaf.is_u64() && *leaf != 2 && random.u32(..20) == 0 {
                let edits = [0, 1, 7, 200, u64::from(u32::MAX), (1 << 53) - 1];
                *leaf = json!(edits[random.usize(..edits.len() - 2 * usize::from(leaf.as_u64() <= Some(1)))]);
            } else if *leaf == "main" && random.u32(..20) == 0 {
                *leaf = json!("elsewhere");
            }
        });
        let mut edited = library(&as_report(report.to_string()));
        assert_eq!(edited.report().sessions.len(), 7);
        edited.profile(None, None);
        export(&mut edited, ExportFormat::Json, false);
    }
}

#[test]
fn a_folder_of_reports_is_read_and_no_file_of_secrets_is_opened_for_it() {
    let opened =
        |paths: &[&str]| -> Vec<_> { sidetrace::select(paths).iter().map(|it| it.path().to_owned()).collect() };
    let team = ["team/ada.json", "team/README.md", "team/kim/week 10.json", "team/lee.html", "team/api-key.json"];
    assert_eq!(opened(&team), ["team/ada.json", "team/lee.html", "team/kim/week 10.json"]);
    for others in [
        &["shop/package.json", "shop/data.json"][..],
        &["shop/main.py", "shop/data.json"],
        &["home/.config/data.json"],
        &["backup/todos/1.json", "backup/secrets/db.json", "backup/credentials.json"],
    ] {
        assert_eq!(opened(others), [""; 0]);
    }

    let report = fs::read(fixture("9e29f3c/report.json")).unwrap();
    let beside = [
        ("team/ada.json", &report[..]),
        ("team/kim.json", &report),
        ("team/list.json", b"[1]"),
        ("team/a.html", b"<p>"),
    ];
    let (together, alone) = (support::report(&beside), support::report(&saved("9e29f3c/report.json")));
    assert_eq!((together.usage, together.diagnostics), (alone.usage, alone.diagnostics));
}

#[test]
fn a_cell_holds_no_control_character() {
    let mut report = stored("report-v1.json");
    report["sessions"][0]["agents"][1]["description"] = json!("a\u{1b}[2J\u{0}b\u{9b}c\rd\te");
    let table = export(&mut library(&as_report(report.to_string())), ExportFormat::AgentsCsv, true);
    assert!(table.contains(",\"a\u{fffd}[2J\u{fffd}b\u{fffd}c\nd\te\","));
}

#[test]
fn reports_of_version_2_open_from_their_recordings() {
    for path in ["recordings-v2/report.json", "recordings-v2/report-no-text.json"] {
        let mut report = stored(path);
        let figures = |session: &Value| {
            let agent = |it: &Value| json!([it["id"], it["usage"], it["context"]["series"], it["tools"], it["time"]]);
            json!([
                session["id"],
                session["project"],
                session["agents"].as_array().unwrap().iter().map(agent).collect::<Vec<_>>()
            ])
        };
        let all = |report: &Value| report["sessions"].as_array().unwrap().iter().map(figures).collect::<Vec<_>>();
        let expected = all(&report);
        // With only their ids left, the sessions have no figures to fall back on.
        for session in report["sessions"].as_array_mut().unwrap() {
            *session = json!({"id": session["id"]});
        }
        assert_eq!(all(&json!(support::report(&as_report(report.to_string())))), expected, "{path}");
    }
}
