//! A damaged file gives what the clean one does, with a diagnostic, and every line is accounted for.

use crate::logs::*;
use crate::*;
use serde_json::{Value, json};
use sidetrace::{Reader, select};

fn clean() -> Log {
    Log::main()
        .prompt("Fix the café's cart\u{2028}now 😀")
        .dispatch("t1", "Go.")
        .progress("t1", &Log::agent("a1").reply("m1", [100, 20, 0, 0]))
        .completed("t1", "a1")
        .reply("m2", [1000, 30, 5000, 200])
}

fn read(bytes: impl Into<Vec<u8>>) -> Report {
    report(&files![(Log::main().path, bytes.into()), Log::worker("a1", "Go.")])
}

/// Read, recovered, blank, reported and pending, without the two lines of the agent's file.
fn line_counts(report: &Report) -> [u64; 5] {
    let lines = report.lines;
    [lines.read - 2, lines.recovered, lines.blank, lines.reported, lines.pending]
}

#[track_caller]
fn assert_as_clean(bytes: impl Into<Vec<u8>>, expected: &[&str], lines: [u64; 5]) {
    let report = read(bytes);
    assert_eq!(report.sessions, read(clean().text()).sessions);
    assert_eq!(diagnostics(&report), expected);
    assert_eq!((line_counts(&report), report.is_incomplete), (lines, expected.iter().any(|it| it.starts_with("cut"))));
}

/// The clean file with these five texts after its five records.
fn joined(gaps: [&str; 5]) -> String {
    clean().lines().into_iter().zip(gaps).map(|(line, gap)| line + gap).collect()
}

#[test]
fn the_clean_file_is_split_on_newlines_only() {
    let report = read(clean().text());
    assert_eq!((counts(&report.usage), line_counts(&report)), ([3, 1110, 51, 5000, 200], [5, 0, 0, 0, 0]));
    assert_eq!(report.sessions[0].title.as_deref(), Some("Fix the café's cart\u{2028}now 😀"));
}

#[test]
fn marks_line_endings_blanks_and_comments_change_nothing() {
    assert_as_clean(format!("\u{feff}{}", clean().text()), &["byte-order-mark:1"], [5, 0, 0, 0, 0]);
    assert_as_clean(joined(["\n", "\n\u{feff}", "\n", "\n", "\n"]), &["byte-order-mark:3"], [4, 1, 0, 0, 0]);
    assert_as_clean(joined(["\r\n"; 5]), &[], [5, 0, 0, 0, 0]);
    assert_as_clean(joined(["\n", "\n", "\n", "\n", ""]), &[], [5, 0, 0, 0, 0]);
    assert_as_clean(
        joined(["\n\n", "\n \t\r\n", "\n# note\n", "\n// note\n", "\n"]),
        &["comment-line:6"],
        [5, 0, 4, 0, 0],
    );
}

#[test]
fn utf_16_is_read_in_either_order_with_or_without_its_mark() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        for mark in ["\u{feff}", ""] {
            let bytes: Vec<_> = (mark.to_owned() + &joined(["\r\n"; 5])).encode_utf16().flat_map(unit).collect();
            assert_as_clean(bytes, &["utf-16:1"], [5, 0, 0, 0, 0]);
        }
    }
}

#[test]
fn pretty_printed_records_are_joined() {
    let text: String = clean().records.iter().map(|record| format!("{record:#}\n")).collect();
    assert_as_clean(text.clone(), &["multi-line-record:1"], [0, text.lines().count() as u64, 0, 0, 0]);
}

#[test]
fn runs_of_nul_are_removed_wherever_they_are() {
    let nuls = "\0".repeat(9000);
    let [before, after, instead] = [format!("\n{nuls}"), format!("{nuls}\n"), format!("\n{nuls}\n")];
    assert_as_clean(joined([&before, "\n", &after, &instead, &before]), &["nul-bytes:2"], [3, 2, 2, 0, 0]);
    assert_as_clean(clean().text().replace("msg_m2", "msg\0\0_m2"), &["nul-bytes:5"], [4, 1, 0, 0, 0]);
}

#[test]
fn records_that_share_a_line_are_all_read() {
    assert_as_clean(joined(["", " ", "\n", "", "\n"]), &["glued-records:1"], [0, 2, 0, 0, 0]);
}

#[test]
fn text_that_is_not_unicode_is_replaced_and_its_record_kept() {
    let text = clean().text().replace("\"OK\"", r#""\udcb2\ud83d""#);
    assert_as_clean(text.replace("agent_progress", r"\udcb2"), &[], [5, 0, 0, 0, 0]);
    let (head, tail) = text.split_once("Done.").map(|(head, tail)| (head, tail.rsplit_once("Done.").unwrap())).unwrap();
    for bad in [&br"\ud83d"[..], br"\udcb2", b"\xff", b"\xf0\x9f"] {
        let report = read([head.as_bytes(), b"Done.", tail.0.as_bytes(), b"a", bad, b"z", tail.1.as_bytes()].concat());
        assert_eq!(report.sessions[0].agents[0].result.as_ref().unwrap().text, "a\u{fffd}z");
        assert_eq!((report.usage.input_tokens, diagnostics(&report)), (1110, vec!["bad-text:5".to_owned()]));
    }
}

#[test]
fn unknown_records_and_fields_are_passed_over() {
    let unknown = json!({"type": "from-the-future", "message": clean().reply("m3", [9; 4]).records[5]["message"]});
    assert_as_clean(clean().bare(unknown).text(), &["unknown-record:6"], [6, 0, 0, 0, 0]);
    let deep = format!("\"unread\":{}{},\"uuid\"", "[{\"a\":".repeat(400) + "0", "}]".repeat(400));
    assert_as_clean(clean().text().replace("\"uuid\"", &deep), &[], [5, 0, 0, 0, 0]);
    let numeric: serde_json::Map<_, _> = (0..3000).map(|key| (key.to_string(), json!("x"))).collect();
    assert_as_clean(
        clean().record(json!({"type": "assistant", "message": numeric})).without("timestamp").text(),
        &[],
        [6, 0, 0, 0, 0],
    );
}

#[test]
fn a_null_or_mistyped_field_loses_only_itself() {
    let fields = ["/uuid", "/parentUuid", "/timestamp", "/cwd", "/version", "/sessionId", "/requestId", "/isSidechain"];
    let in_message = ["/message/id", "/message/model", "/message/content", "/message/stop_reason", "/message/role"];
    for field in fields.into_iter().chain(in_message).chain(["/type", "/message/usage/output_tokens"]) {
        for wrong in [Value::Null, json!(-1), json!([[]]), json!({"a": {}})] {
            let mut log = clean();
            *log.records[4].pointer_mut(field).unwrap() = wrong.clone();
            let output = if field.ends_with("output_tokens") { 21 } else { 51 };
            assert_eq!(counts(&read(log.text()).usage), [3, 1110, output, 5000, 200], "{field} = {wrong}");
        }
    }
    let odd =
        json!({"iterations": [{"type": "message", "model": null}], "cache_creation": null, "input_tokens": "1000"});
    assert_as_clean(clean().with_usage(odd).text(), &[], [5, 0, 0, 0, 0]);
    assert_eq!(diagnostics(&read(clean().with_usage(json!({"input_tokens": "many"})).text())), ["bad-number:5"]);
}

#[test]
fn a_line_that_is_no_record_is_reported_by_file_and_line() {
    let report = read(joined(["\nnot json\n", "\n[1]\n", "\n{\"type\":\n", "\n{\n", "\n"]));
    assert_eq!((report.usage.input_tokens, line_counts(&report)), (1110, [5, 0, 0, 4, 0]));
    let [note] = &report.diagnostics[..] else { panic!("{:?}", report.diagnostics) };
    assert_eq!((note.kind.as_str(), note.count, &note.lines[..]), ("bad-line", 4, &[2, 4, 6, 8][..]));
    assert_eq!((note.path.clone(), note.session_id.as_deref()), (Some(Log::main().path), Some(SESSION)));
    assert!(report.is_incomplete && report.cost.is_lower_bound);
}

/// Reads one file again and again beside the agent's, since making a library for each cut takes most of the time.
fn rereader(path: String) -> impl FnMut(&[&[u8]]) -> Report {
    let (mut library, file) = (support::library(&files![Log::worker("a1", "Go.")], 1000), select(&[path]).remove(0));
    move |chunks| {
        let mut reader = Reader::new(&file);
        chunks.iter().for_each(|chunk| reader.feed(chunk));
        library.add(reader.finish());
        library.report()
    }
}

#[test]
fn a_file_cut_at_any_byte_keeps_its_earlier_records_and_its_last_line_is_pending() {
    let mut read = rereader(Log::main().path);
    let (text, mut start) = (clean().text(), 0);
    for (at, line) in clean().lines().into_iter().enumerate() {
        let earlier = read(&[&text.as_bytes()[..start]]).sessions;
        for cut in start + 1..start + line.len() {
            let report = read(&[&text.as_bytes()[..cut]]);
            assert_eq!((&report.sessions, line_counts(&report)), (&earlier, [at as u64, 0, 0, 0, 1]), "cut at {cut}");
            assert!(!report.is_incomplete && diagnostics(&report).contains(&format!("pending-line:{}", at + 1)));
        }
        start += line.len() + 1;
    }
}

/// A progress record that holds a response of 7,000,000 tokens, with every field that a record of its own has.
fn holder_of_a_record() -> Vec<u8> {
    let nested = Log::agent("a2").reply("m9", [7_000_000, 0, 0, 0]).records.remove(0);
    let data = json!({"agentId": "a2", "message": nested, "normalizedMessages": [nested, nested], "z": "{\"é\\"});
    Log::main().record(json!({"type": "progress", "data": data})).lines().remove(0).into_bytes()
}

#[test]
fn a_record_cut_at_any_byte_gives_up_the_whole_one_after_it_and_nothing_nested() {
    let (lines, expected) = (clean().lines(), read(clean().text()).usage);
    let mut read = rereader(Log::main().path);
    let before = lines[..4].join("\n") + "\n";
    for record in [holder_of_a_record(), lines[1].clone().into_bytes()] {
        for cut in 1..record.len() {
            let report = read(&[before.as_bytes(), &record[..cut], lines[4].as_bytes(), b"\n"]);
            assert_eq!((report.usage, diagnostics(&report)), (expected, vec!["cut-record:5".to_owned()]), "{cut}");
            assert!(report.sessions[0].cost.is_lower_bound, "the cut one may have been a response");
            assert_eq!((line_counts(&report), report.is_incomplete), ([4, 1, 0, 0, 0], true));
        }
    }
}

#[test]
fn a_record_cut_at_any_byte_with_nothing_after_it_gives_up_nothing_nested() {
    let mut read = rereader(Log::main().path);
    let (record, before) = (holder_of_a_record(), Log::main().reply("m1", [10, 0, 0, 0]).text());
    for cut in 2..record.len() {
        for end in [&b"\n"[..], b"\0\0\n"] {
            let report = read(&[before.as_bytes(), &record[..cut], end]);
            assert_eq!((report.usage.input_tokens, line_counts(&report)), (110, [1, 0, 0, 1, 0]), "cut at {cut}");
        }
    }
}

#[test]
fn in_an_agents_file_too_the_record_after_a_cut_one_is_read() {
    let mut read = rereader(Log::agent("a1").path);
    let lines = Log::agent("a1").call("t1", "Bash", json!({"args": [1, 2]})).reply("m1", [100, 20, 0, 0]).lines();
    for cut in 1..lines[0].len() {
        let report = read(&[&lines[0].as_bytes()[..cut], lines[1].as_bytes(), b"\n"]);
        assert_eq!(counts(&report.usage), [1, 100, 20, 0, 0], "cut at {cut}");
    }
}

#[test]
fn a_count_that_python_wrote_as_not_a_number_costs_only_itself() {
    for word in ["NaN", "Infinity", "-Infinity"] {
        let report = read(clean().text().replace("\"input_tokens\":1000", &format!("\"input_tokens\":{word}")));
        assert_eq!(
            (counts(&report.usage), diagnostics(&report)),
            ([3, 110, 51, 5000, 200], vec!["bad-number:5".to_owned()])
        );
        assert!(report.sessions[0].cost.is_lower_bound);
    }
}

#[test]
fn an_array_of_records_is_named_as_the_cause() {
    let report = read(format!("[{}]", clean().lines().join(",")));
    assert_eq!(diagnostics(&report)[0], "json-array:1");
}

#[test]
fn a_repair_is_reported_alike_wherever_reading_resumed() {
    let line = b"{\"type\":\"user\",\"sessionId\":\"s\xff\",\"cwd\":\"/\xff\",\"message\":{\"content\":\"Go\"}}\n";
    let (file, mut library) = (&select(&["a.jsonl"])[0], sidetrace::Library::default());
    for is_resumed in [false, true] {
        assert_eq!(library.resume(file).is_some(), is_resumed);
        let mut reader = library.resume(file).map_or_else(|| Reader::new(file), |resume| Reader::resume(file, resume));
        reader.feed(&line.repeat(100));
        library.add(reader.finish());
    }
    conformance::assert_same(&library.report(), &report(&[("a.jsonl", line.repeat(200))]));
}
