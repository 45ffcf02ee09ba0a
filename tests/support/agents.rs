//! Short views of an agent and of its transcript, for comparing with a list.

use crate::support;
use sidetrace::model::{Agent, Row};
use sidetrace::transcript::{RowReader, Search, TranscriptFile};

pub type Files = Vec<(String, Vec<u8>)>;

/// Requests, input, output, cache reads and cache writes.
pub fn tokens(agent: &Agent) -> [u64; 5] {
    let it = agent.usage;
    [it.requests, it.input_tokens, it.output_tokens, it.cache_read_input_tokens, it.cache_creation_input_tokens]
}

pub fn skills(agent: &Agent) -> Vec<String> {
    let uses = agent.skills.iter().flatten();
    uses.map(|it| format!("{:?} {}{}", it.source, it.skill, if it.ok { "" } else { " failed" })).collect()
}

pub fn errors(agent: &Agent) -> Vec<Option<&str>> {
    agent.tool_calls.iter().map(|call| call.is_error.then(|| call.error.as_deref().unwrap_or_default())).collect()
}

/// The paths that would be opened.
pub fn opened(paths: &[&str]) -> Vec<String> {
    let mut opened: Vec<_> = sidetrace::select(paths).iter().map(|file| file.path().to_owned()).collect();
    opened.sort();
    opened
}

fn read<T>(files: &Files, session: &str, agent: &str, take: impl Fn(&TranscriptFile, &[u8]) -> Vec<T>) -> Vec<T> {
    let mut library = support::library(files, 1 << 20);
    library.report();
    let bytes = |file: &TranscriptFile| &files.iter().find(|(path, _)| path == file.path()).unwrap().1;
    library.transcript_files(session, Some(agent)).unwrap().iter().flat_map(|file| take(file, bytes(file))).collect()
}

pub fn rows(files: &Files, session: &str, agent: &str) -> Vec<Row> {
    read(files, session, agent, |file, bytes| {
        let mut reader = RowReader::new(file);
        reader.feed(bytes);
        reader.finish().rows
    })
}

pub fn outline(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| format!("{:?}{} {}", row.kind, if row.is_error { "!" } else { "" }, row.preview)).collect()
}

pub fn hits(files: &Files, session: &str, agent: &str, text: &str) -> usize {
    let search = |file: &TranscriptFile, bytes: &[u8]| {
        let mut search = Search::new(file, text);
        search.feed(bytes);
        search.finish()
    };
    read(files, session, agent, search).len()
}

/// Every link from a report into a transcript must arrive, and a call must fail in both or in neither.
pub fn assert_rows_match_the_report(files: &Files) {
    for session in support::report(files).sessions {
        for agent in &session.agents {
            let rows = rows(files, &session.id, &agent.id);
            let find = |id: &str| rows.iter().find(|row| row.id == id || row.tool_use_id.as_deref() == Some(id));
            let mut values = vec![serde_json::to_value(agent).unwrap()];
            while let Some(value) = values.pop() {
                if let Some(id) = value["rowId"].as_str() {
                    assert!(find(id).is_some(), "no row for {value}");
                }
                values.extend(value.as_object().into_iter().flat_map(|object| object.values().cloned()));
                values.extend(value.as_array().into_iter().flatten().cloned());
            }
            for call in &agent.tool_calls {
                assert_eq!(find(&call.id).map(|row| row.is_error), Some(call.is_error), "{call:?}");
            }
        }
    }
}
