//! What must hold for any bytes: the fast decoder agrees with serde_json, and the line reader ignores where its input
//! is cut. The tests below and the fuzz target both call [`check`].

use crate::formats::claude::Record;
use crate::scan::{Cursor, Fields, Json, MAX_DEPTH, Reference, Shape, hash, without_needless_escapes};
use crate::{Digest, Library, Reader, select};
use serde_json::Value;
use std::cell::RefCell;

/// Panics if the decoders differ on a line of `bytes`, or if reading them depends on how they are cut.
pub fn check(bytes: &[u8]) {
    bytes.split(|&byte| byte == b'\n').filter_map(|line| str::from_utf8(line).ok()).for_each(check_decoders);
    LIBRARY.with_borrow_mut(|library| check_reader(bytes, library));
}

thread_local! {
    /// Shared, so that the price table is read once. Each check replaces its only file.
    static LIBRARY: RefCell<Library> = RefCell::default();
}

fn check_decoders(line: &str) {
    let mut cursor = Cursor::new(line.as_bytes());
    let record = Record::decode(&mut cursor);
    let Some(reference) = Reference::new(line) else { return };
    // The two reasons for which the fast decoder may leave a valid line to the other: an escaped key, and depth.
    let may_give_up = line.contains('\\') || line.matches(['{', '[']).count() > MAX_DEPTH;
    match cursor.finish() {
        Ok(length) => assert_eq!((length, record), (line.len(), Record::decode(&mut { reference })), "{line}"),
        Err(stop) => assert!(may_give_up, "{stop:?} on {line}"),
    }

    // `Value` gives a meaning of its own to keys with this prefix.
    let Some(expected) = serde_json::from_str::<Value>(line).ok().filter(|_| !line.contains("$serde_json")) else {
        return;
    };
    assert_eq!(walk(&mut { reference }), expected, "{line}");
    let respelled = without_needless_escapes(line);
    assert_eq!(serde_json::from_str::<Value>(&respelled).ok().as_ref(), Some(&expected), "{line}");
    let mut cursor = Cursor::new(line.as_bytes());
    let value = walk(&mut cursor);
    match cursor.finish() {
        Ok(_) => assert_eq!(value, expected, "{line}"),
        Err(stop) => assert!(has_escaped_key(line), "{stop:?} on {line}"),
    }
}

/// For a line that is valid JSON.
fn has_escaped_key(line: &str) -> bool {
    let (mut bytes, mut in_string, mut has_escape) = (line.bytes(), false, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => has_escape = bytes.next().is_some(),
            b'"' => (in_string, has_escape) = (!in_string, in_string && has_escape),
            b':' if !in_string && has_escape => return true,
            _ => {}
        }
    }
    false
}

/// Builds every value, where a format would skip most.
fn walk<'a, J: Json<'a>>(json: &mut J) -> Value {
    match json.shape() {
        Shape::Object => {
            let mut members = serde_json::Map::new();
            json.object(|json, key| _ = members.insert(String::from_utf8_lossy(key).into_owned(), walk(json)));
            members.into()
        }
        Shape::Array => {
            let mut items = Vec::new();
            json.array(|json| items.push(walk(json)));
            items.into()
        }
        Shape::String => {
            let text = json.text();
            let (whole, wanted) = (text.decode(), text.raw().len() / 2);
            let (start, was_repaired) = text.decode_start(wanted);
            assert!(whole.starts_with(&*start) && start.len() >= wanted.min(whole.len()) && !was_repaired, "{whole}");
            assert_eq!(text.chars(), whole.chars().count() as u64, "{whole}");
            whole.into()
        }
        Shape::Scalar => serde_json::from_slice(json.raw()).unwrap_or_default(),
    }
}

fn check_reader(bytes: &[u8], library: &mut Library) {
    // Under this name any bytes are taken for a log.
    let file = &select(&["5e551040-0000-4000-8000-000000000001.jsonl"])[0];
    let read = |mut reader: Reader, bytes: &[u8], chunk_bytes: usize| {
        bytes.chunks(chunk_bytes).for_each(|chunk| reader.feed(chunk));
        reader.finish()
    };
    let outcome = |Digest { head, facts }: Digest| {
        (facts, head.settled_bytes, head.settled, head.unsettled, head.resume.map(|position| position.offset))
    };
    let (whole, seed) = (read(Reader::new(file), bytes, usize::MAX), hash(bytes, 0) as u32 as usize);
    for chunk_bytes in [1, 2 + seed % 97] {
        let in_chunks = read(Reader::new(file), bytes, chunk_bytes);
        assert_eq!(outcome(in_chunks), outcome(whole.clone()), "in chunks of {chunk_bytes}");
    }

    let format = whole.head.format;
    library.add(whole);
    let report = library.report();
    if format != file.format {
        return;
    }
    if !report.diagnostics.iter().any(|note| note.kind == "utf-16") {
        let (lines, text) = (report.lines, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        let counted = lines.read + lines.recovered + lines.blank + lines.reported + lines.pending;
        assert_eq!(counted, text.split_inclusive(|&byte| byte == b'\n').count() as u64);
    }
    library.add(read(Reader::new(file), &bytes[..seed % (bytes.len() + 1)], usize::MAX));
    if let Some(resume) = library.resume(file).filter(|resume| resume.format == format) {
        library.add(read(Reader::resume(file, resume), &bytes[resume.offset() as usize..], usize::MAX));
        assert_eq!(library.report(), report, "resumed at {}", resume.offset());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;
    #[cfg(target_arch = "wasm32")]
    use wasm_bindgen_test::wasm_bindgen_test as test;

    const KEYS: &str = "type message content text id name input usage input_tokens output_tokens cache_creation \
        iterations model data agentId toolUseResult status task attachment timestamp uuid sessionId isSidechain \
        is_error origin kind stop_reason command forkedFrom unread é";
    const SCALARS: &str = "null true false 0 -0 7 -3 1.5 1e3 2E-2 1772355600 9007199254740993 18446744073709551616";
    const WORDS: &str = "user assistant progress system tool_use tool_result text Agent Skill 12 2026-03-01T09:00:00Z";
    /// What a string is made of, as it is spelled in JSON.
    const PIECES: &str =
        r#"a 0123456789abcde \" \\ \\\" \\\\ \n \/ \u0041 \u00e9 \ud83d\ude00 é 😀 { } [ ] : , \t\b\f\r"#;
    const DAMAGE: [&[u8]; 14] =
        [b"\"", b"\\", b"{", b"}", b"[", b"]", b",", b":", b"\n", b"\0\0", b"\xff", b"\\ud83d", b"\n{\n ", b"\n}\n"];

    const TRANSCRIPT: &str = concat!(
        r#"{"type":"user","sessionId":"s","uuid":"1","message":{"content":"<command-message>a</command-message>"#,
        r#"<command-name>/a</command-name>"},"timestamp":"2026-03-01T09:00:00Z"}"#,
        "\n",
        r#"{"message":{"id":"m","model":"claude-haiku-4-5","content":[{"type":"tool_use","id":"t","name":"Agent","#,
        r#""input":{"prompt":"say \"é\"\\"}}],"usage":{"input_tokens":5}},"type":"assistant","sessionId":"s"}"#,
        "\n",
        r#"{"type":"progress","sessionId":"s","parentToolUseID":"t","data":{"agentId":"a","message":{"#,
        r#""type":"assistant","message":{"id":"n","usage":{"output_tokens":9}}}}}"#,
        "\n",
        r#"{"type":"user","sessionId":"s","message":{"content":[{"type":"tool_result","tool_use_id":"t","#,
        r#""content":[{"text":"agentId: a"}]}]},"toolUseResult":{"status":"completed"}}"#,
        "\n",
    );

    fn one_of(list: &'static str, random: &mut Rng) -> &'static str {
        random.choice(list.split(' ').collect::<Vec<_>>()).unwrap()
    }

    fn value(depth: u32, random: &mut Rng) -> String {
        let space = ["", "", "", " ", "\t\r "][random.usize(..5)];
        let text = match random.u32(if depth == 0 { 4..5 } else { 0..if depth < 5 { 7 } else { 3 } }) {
            0 => one_of(SCALARS, random).to_owned(),
            1 => format!("\"{}\"", one_of(WORDS, random)),
            2 => format!("\"{}\"", (0..random.u32(..24)).map(|_| one_of(PIECES, random)).collect::<String>()),
            3 => format!("[{}]", (0..random.u32(..3)).map(|_| value(depth + 1, random)).collect::<Vec<_>>().join(",")),
            _ => {
                let members: Vec<_> = (0..random.u32(..if depth == 0 { 9 } else { 4 }))
                    .map(|_| {
                        let key = one_of(if random.u32(..60) == 0 { PIECES } else { KEYS }, random);
                        format!("{space}\"{key}\"{space}:{}", value(depth + 1, random))
                    })
                    .collect();
                format!("{{{}{space}}}", members.join(","))
            }
        };
        format!("{space}{text}{space}")
    }

    fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
        let start = random.usize(..=bytes.len());
        let end = (start + random.usize(..40)).min(bytes.len());
        match random.u32(..4) {
            0 => _ = bytes.drain(start..end),
            1 => _ = bytes.splice(start..start, bytes[start..end].to_vec()),
            2 => _ = bytes.splice(start..end, TRANSCRIPT.bytes().take(random.usize(..500))),
            _ => _ = bytes.splice(start..start, DAMAGE[random.usize(..DAMAGE.len())].iter().copied()),
        }
    }

    #[test]
    fn decoders_agree_on_generated_lines() {
        let mut random = Rng::with_seed(1);
        for _ in 0..3000 {
            let line = value(0, &mut random);
            assert!(serde_json::from_str::<Value>(&line).is_ok(), "the generator wrote {line}");
            check_decoders(&line);
        }
    }

    #[test]
    fn a_string_ends_at_the_same_quote_wherever_its_escapes_fall_in_a_vector() {
        for before in 0..140 {
            for escapes in [r#"\""#, r"\\", r#"\\\""#, r"\\\\", r#"\n\"\""#, r"\ud83d"] {
                for after in [0, 1, 14, 15, 16, 17, 63, 64] {
                    let text = format!("\\t{}{escapes}{}", "a".repeat(before), "b".repeat(after));
                    let line = format!(r#"{{"unread":["{text}"],"cwd":"{text}","type":"user","pad":"{:20}"}}"#, "");
                    let mut cursor = Cursor::new(line.as_bytes());
                    assert_eq!(Record::decode(&mut cursor).kind(), b"user", "{line}");
                    check_decoders(&line);
                }
            }
        }
    }

    #[test]
    fn whatever_follows_a_backslash_a_string_ends_alike_in_a_vector_and_after_the_last() {
        for byte in 0..=u8::MAX {
            let finish = |padding: usize| {
                let line = [br#"{"cwd":"a\"#.as_slice(), &[byte], b"\"}\n", &vec![b' '; padding]].concat();
                let mut cursor = Cursor::new(&line);
                Record::decode(&mut cursor);
                cursor.finish()
            };
            assert_eq!(finish(0), finish(200), "{byte}");
            assert!(byte != b'\n' || finish(200).is_err(), "a line that is cut inside an escape ran on into the next");
        }
    }

    #[test]
    fn damaged_input_is_read_the_same_however_it_is_cut() {
        let mut random = Rng::with_seed(2);
        for round in 0..600 {
            let generated = (0..3).map(|_| value(0, &mut random) + "\n").collect::<String>();
            let text = if round % 3 == 0 { &generated } else { TRANSCRIPT };
            let mut bytes = match round % 20 {
                1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                2 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                _ => text.as_bytes().to_vec(),
            };
            (0..random.u32(..5)).for_each(|_| mutate(&mut bytes, &mut random));
            check(&bytes);
        }
    }
}
