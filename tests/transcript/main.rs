//! Transcripts and search through the crate's public API.

use serde_json::{Value, json};
use sidetrace::model::{Part, RowBody, RowKind, SearchHit};
use sidetrace::transcript::{BodyReader, Listing, RowPlace, RowReader, Search, TranscriptFile};
use sidetrace::{Library, Reader, select};

const PATH: &str = "shop/s1.jsonl";

fn record(number: usize, kind: &str, content: Value) -> Value {
    json!({
        "type": kind,
        "sessionId": "s1",
        "uuid": format!("u{number}"),
        "timestamp": format!("2026-03-01T09:00:{:02}Z", number % 60),
        "message": { "id": format!("m{number}"), "content": content, "usage": { "output_tokens": 1 } },
    })
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// A prompt, a call whose result comes after a reply, and that reply.
fn log(result: &str) -> String {
    lines(&[
        record(1, "user", json!("Fix the cart")),
        record(
            2,
            "assistant",
            json!([{ "type": "tool_use", "id": "t1", "name": "Bash", "input": { "command": "make" } }]),
        ),
        record(3, "assistant", json!([{ "type": "text", "text": "Waiting." }])),
        record(5, "user", json!([{ "type": "tool_result", "tool_use_id": "t1", "content": result, "is_error": true }])),
    ])
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn library(bytes: &[u8]) -> Library {
    let (mut library, mut reader) = (Library::default(), Reader::new(&select(&[PATH])[0]));
    reader.feed(bytes);
    library.add(reader.finish());
    library.report();
    library
}

fn only_file(bytes: &[u8]) -> TranscriptFile {
    let [file] = library(bytes).transcript_files("s1", None).unwrap().try_into().unwrap();
    file
}

fn listing(file: &TranscriptFile, bytes: &[u8], chunk_bytes: usize) -> Listing {
    let mut reader = RowReader::new(file);
    bytes.chunks(chunk_bytes).for_each(|chunk| reader.feed(chunk));
    reader.finish()
}

fn body(file: &TranscriptFile, place: &RowPlace, bytes: &[u8]) -> Option<RowBody> {
    let mut reader = BodyReader::new(file, place);
    let range = reader.range();
    reader.feed(&bytes[range.start as usize..range.end.min(bytes.len() as u64) as usize]);
    reader.finish()
}

fn hits(mut search: Search, bytes: &[u8], chunk_bytes: usize) -> Vec<SearchHit> {
    bytes.chunks(chunk_bytes).for_each(|chunk| search.feed(chunk));
    search.finish()
}

#[test]
fn rows_and_bodies_are_the_same_in_any_encoding_and_any_chunks() {
    let text = log("No rule for café 😀");
    for bytes in [text.clone().into_bytes(), format!("\u{feff}{text}").replace('\n', "\r\n").into(), utf_16(&text)] {
        let file = only_file(&bytes);
        for chunk_bytes in [1, 7, usize::MAX] {
            let Listing { rows, places, .. } = listing(&file, &bytes, chunk_bytes);
            let shown: Vec<_> = rows.iter().map(|row| (row.preview.as_str(), row.duration_ms, row.is_error)).collect();
            assert_eq!(shown, [("Fix the cart", None, false), ("make", Some(3000), true), ("Waiting.", None, false)]);

            let call = body(&file, &places[1], &bytes).unwrap();
            assert_eq!(call.result, [Part::Plain { label: None, text: "No rule for café 😀".to_owned() }]);
            assert_eq!(call.raw.len(), 2);
            assert_eq!(
                body(&file, &places[0], &bytes).unwrap().parts,
                [Part::Markdown { text: "Fix the cart".into() }]
            );
        }
    }
}

#[test]
fn a_body_reads_only_its_own_lines_and_is_refused_once_they_have_changed() {
    let text = log("Failed");
    let file = only_file(text.as_bytes());
    let place = &listing(&file, text.as_bytes(), usize::MAX).places[2];
    let range = BodyReader::new(&file, place).range();
    assert_eq!(text[range.start as usize..range.end as usize].trim_end(), text.lines().nth(2).unwrap());
    assert_eq!(body(&file, place, text.replace("\"u3\"", "\"u4\"").as_bytes()), None);
}

#[test]
fn an_unknown_session_or_agent_has_no_files() {
    let library = library(log("").as_bytes());
    assert_eq!(library.transcript_files("s1", Some("main")).unwrap()[0].path(), PATH);
    assert!(library.transcript_files("s2", None).is_none() && library.transcript_files("s1", Some("nobody")).is_none());
}

#[test]
fn a_hit_in_a_result_names_its_call() {
    let text = log("Error: the THROTTLE is stuck");
    let file = only_file(text.as_bytes());
    let [hit] = hits(Search::new(&file, "throttle"), text.as_bytes(), 100).try_into().unwrap();
    let row = &listing(&file, text.as_bytes(), 100).rows[1];
    assert_eq!((&*hit.session_id, &*hit.agent_id, &hit.row_id), ("s1", "main", &row.id));
    assert_eq!((hit.kind, hit.tool.as_deref(), hit.timestamp), (RowKind::Tool, Some("Bash"), row.timestamp));
    assert_eq!([hit.before, hit.text, hit.after], ["Error: the ", "THROTTLE", " is stuck"]);
}

#[test]
fn the_prefilter_loses_no_match_however_the_text_is_spelled_or_cut() {
    let plain = log("Say \"Throttle\"\nat a/b in ÉTÉ, 節流 and 😀 = {}");
    let escape = |is_escaped: fn(char) -> bool| -> String {
        let spell = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect();
        plain.chars().map(|c| if is_escaped(c) { spell(c) } else { c.to_string() }).collect()
    };
    let spellings = [
        plain.clone().into_bytes(),
        escape(|c| !c.is_ascii()).into(),
        plain.replace("Throttle", "\\u0054hro\\u0074tle").replace("a/b", "a\\/b").into(),
        utf_16(&plain),
    ];
    for bytes in spellings {
        let file = only_file(&bytes);
        for query in ["throttle", "say \"THROTTLE\"\nat", "a/b", "été", "節流", "😀", "= {}"] {
            for chunk_bytes in [1, 5, usize::MAX] {
                let found = hits(Search::with_prefilter(&file, query), &bytes, chunk_bytes);
                assert_eq!(found.len(), 1, "{query} in chunks of {chunk_bytes}");
            }
        }
        assert_eq!(hits(Search::with_prefilter(&file, "sessionId"), &bytes, 5), []);
    }
}

#[test]
fn all_the_inline_agents_of_a_file_are_searched_in_one_pass() {
    let mut records = vec![record(0, "user", json!("Go"))];
    for agent in 1..=300 {
        let mut reply =
            record(agent, "assistant", json!([{ "type": "text", "text": format!("Shelf a{agent} is full") }]));
        (reply["isSidechain"], reply["agentId"]) = (json!(true), json!(format!("a{agent}")));
        records.push(reply);
    }
    let text = lines(&records);
    let found = hits(Search::with_prefilter(&only_file(text.as_bytes()), "shelf "), text.as_bytes(), 4096);
    assert_eq!(found.len(), 300);
    assert!(found.iter().all(|hit| hit.after == format!("{} is full", hit.agent_id)));
}
