//! Exports, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../headless/logs.rs"]
#[allow(dead_code)]
mod headless;
#[path = "../massgen/logs.rs"]
#[allow(dead_code)]
mod massgen;
mod otlp;
mod saved;
#[path = "../support/mod.rs"]
mod support;
mod without_text;

use serde_json::Value;
use sidetrace::model::Report;
use sidetrace::{ExportFormat, ExportOptions, Library};
use std::io::{self, Write};

const FORMATS: [ExportFormat; 5] =
    [ExportFormat::Json, ExportFormat::AgentsCsv, ExportFormat::SkillsCsv, ExportFormat::Trace, ExportFormat::Otlp];

fn export(library: &mut Library, format: ExportFormat, includes_text: bool) -> String {
    let mut out = Vec::new();
    library.export(format, None, ExportOptions::with_text(includes_text), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn two_runs() -> Library {
    let second = massgen::Attempt::new(900, &[("c", 70)]).in_project("");
    support::library(&[massgen::finished_run(), second].concat(), 1 << 20)
}

#[test]
fn json_is_the_report_or_the_chosen_sessions_of_it() {
    let mut library = two_runs();
    let report = library.report();
    let json = export(&mut library, ExportFormat::Json, true);
    let (documented, _) = json.split_once(",\"recordings\":[").unwrap();
    assert_eq!(format!("{documented}}}"), serde_json::to_string(&report).unwrap());

    let (ids, mut out) = ([report.sessions[0].id.clone()], Vec::new());
    library.export(ExportFormat::Json, Some(&ids), ExportOptions::with_text(true), &mut out).unwrap();
    let chosen: Report = serde_json::from_slice(&out).unwrap();
    assert_eq!((&chosen.sessions[..], chosen.usage.input_tokens), (&report.sessions[..1], 70));
}

#[test]
fn the_table_has_a_row_and_the_trace_a_track_for_each_agent() {
    let mut library = two_runs();
    let table = export(&mut library, ExportFormat::AgentsCsv, true);
    let column = table.lines().next().unwrap().split(',').position(|name| name == "input_tokens").unwrap();
    let inputs: Vec<_> = table.lines().skip(1).map(|row| row.split(',').nth(column).unwrap()).collect();
    assert_eq!(inputs, ["0", "70", "0", "5000", "0", "700", "3000"]);

    let trace: Value = export(&mut library, ExportFormat::Trace, true).parse().unwrap();
    let tracks = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "thread_name");
    let places: Vec<_> = tracks.map(|track| format!("{}.{}", track["pid"], track["tid"])).collect();
    assert_eq!(places, ["1.3", "1.4", "2.5", "2.6", "2.7", "2.8", "2.9"]);
}

#[test]
fn the_trace_shows_an_agent_that_has_no_time_and_says_so() {
    let result = r#"{"type":"result","subtype":"success","session_id":"s1","usage":{"output_tokens":7}}"#;
    let mut library = support::library(&[("result.json", result)], 1 << 20);
    let trace: Value = export(&mut library, ExportFormat::Trace, true).parse().unwrap();
    let run = trace["traceEvents"].as_array().unwrap().iter().find(|event| event["cat"] == "run").unwrap();
    assert_eq!((&run["args"]["id"], &run["args"]["is_time_unknown"]), (&"main".into(), &true.into()));
}

#[test]
fn text_is_left_out_unless_it_is_asked_for() {
    let mut library = two_runs();
    for format in FORMATS.into_iter().filter(|format| *format != ExportFormat::SkillsCsv) {
        assert!(export(&mut library, format, true).contains("Study soil."), "{format:?}");
        assert!(!export(&mut library, format, false).contains("soil"), "{format:?}");
    }
}

/// Fails once it has taken some bytes, and notes the largest write.
struct Disk {
    room: usize,
    largest: usize,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.largest = self.largest.max(bytes.len());
        self.room = self.room.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_large_session_goes_out_in_pieces_and_a_failed_write_is_told() {
    let read = serde_json::json!({"path": "skills/maps/SKILL.md"});
    let run = (0..2000).fold(massgen::Attempt::new(0, &[("a", 10)]), |run, at| {
        run.tool(at, "a", &format!("c{at}"), "read_file", read.clone(), "Maps.")
    });
    let mut library = support::library(&run.in_project(""), 1 << 20);
    for format in FORMATS {
        let mut disk = Disk { room: usize::MAX, largest: 0 };
        library.export(format, None, ExportOptions::default(), &mut disk).unwrap();
        // A report is written a session at a time.
        assert!(disk.largest <= 8 << 10 || format == ExportFormat::Json, "{format:?} wrote {} at once", disk.largest);

        let full = Disk { room: usize::MAX - disk.room - 1, largest: 0 };
        let error = library.export(format, None, ExportOptions::default(), full).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull, "{format:?}");
    }
}
