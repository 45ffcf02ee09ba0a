//! Runs invented files through the crate's public API.
#![allow(dead_code)]

use sidetrace::model::{Agent, Report, Session, Settings};
use sidetrace::{Library, Reader, select};

/// Reads the wanted ones of `files` in their order, in chunks of the given size.
pub fn library(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], chunk_bytes: usize) -> Library {
    let wanted = select(&files.iter().map(|(path, _)| path.as_ref()).collect::<Vec<_>>());
    let wanted: std::collections::HashMap<_, _> = wanted.iter().map(|file| (file.path(), file)).collect();
    let mut library = Library::default();
    for (path, bytes) in files {
        if let Some(file) = wanted.get(path.as_ref()) {
            let mut reader = Reader::new(file);
            bytes.as_ref().chunks(chunk_bytes).for_each(|chunk| reader.feed(chunk));
            library.add(reader.finish());
        }
    }
    library
}

pub fn report(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Report {
    library(files, 1 << 20).report()
}

pub fn report_with(files: &[(impl AsRef<str>, impl AsRef<[u8]>)], settings: serde_json::Value) -> Report {
    let mut library = library(files, 1 << 20);
    library.configure(serde_json::from_value::<Settings>(settings).unwrap()).unwrap();
    library.report()
}

pub fn agent<'a>(session: &'a Session, id: &str) -> &'a Agent {
    let ids: Vec<_> = session.agents.iter().map(|agent| &agent.id).collect();
    session.agents.iter().find(|agent| agent.id == id).unwrap_or_else(|| panic!("no agent {id} among {ids:?}"))
}

/// `kind:line` of each diagnostic, or just the kind.
pub fn diagnostics(report: &Report) -> Vec<String> {
    report
        .diagnostics
        .iter()
        .map(|note| note.line.map_or(note.kind.clone(), |line| format!("{}:{line}", note.kind)))
        .collect()
}
