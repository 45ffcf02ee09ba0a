//! sidetrace's own output as an input: a report saved as JSON, or inside a shared page.

use crate::assemble::values::has_key;
use crate::format::{Digester, Folder, Format, Handout, Recognition, Store, Want, without_suffix};
use crate::model::{Diagnostic, Report, SCHEMA_VERSION};
use crate::recording::{RecordedFile, Recording};
use crate::scan::{Json, Reference};
use crate::upgrade;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MAX_BYTES: usize = 1 << 30;
const EMBEDDED: &str = r#"id="sidetrace-report">"#;

pub struct Saved;

impl Format for Saved {
    fn id(&self) -> &'static str {
        "saved"
    }

    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        let want =
            |name: &str| if folder.is_top() && is_page(name) { Want::InGroup(name.to_owned()) } else { Want::No };
        folder.entries.iter().map(|entry| if entry.is_folder { Want::No } else { want(&entry.name) }).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        if without_suffix(path, ".jsonl").is_none() && is_start_of_report(start) {
            Recognition::ByContent
        } else if is_page(path) {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        let has_report = || text.split_once(EMBEDDED).is_some_and(|(_, rest)| rest.starts_with('{'));
        // A first key such as `sessions` is enough to try reading a file, but any program may write one.
        let is_report = || {
            is_start_of_report(text) && ["schemaVersion", "pricesDate", "linkedBy"].iter().any(|key| has_key(text, key))
        };
        Handout::whole_if(if is_page(path) { has_report() } else { is_report() })
    }

    fn digester_of(&self, _path: &str, _start: &str) -> Digester {
        Digester::Document { max_bytes: MAX_BYTES, digest }
    }

    fn store(&self) -> Box<dyn Store> {
        Box::<Reports>::default()
    }
}

fn is_page(name: &str) -> bool {
    without_suffix(name, ".html").or(without_suffix(name, ".htm")).is_some()
}

/// A tool may have put the keys in any order, or one of its own first.
fn is_start_of_report(start: &str) -> bool {
    let has = |key| has_key(start, key);
    match start.split('"').nth(1) {
        Some("schemaVersion" | "cost" | "sessions" | "diagnostics" | "isIncomplete" | "pricesDate") => true,
        // A log's record can start with these too.
        Some("usage") => has("requests"),
        Some("lines") => has("recovered"),
        Some("type") | None => false,
        Some(_) => has("schemaVersion") && (has("pricesDate") || has("linkedBy")),
    }
}

fn digest(path: &str, text: &str) -> Result<Vec<u8>, String> {
    let embedded =
        || text.split_once(EMBEDDED)?.1.split_once("</script>").map(|(json, _)| json).filter(|json| !json.is_empty());
    let json = if is_page(path) { embedded().ok_or("This page holds no sidetrace report.")? } else { text };
    let mut source = Reference::new(json).ok_or("This saved report is cut short or is not JSON.")?;
    match source.member(b"schemaVersion", Json::count) {
        None | Some(0) => return Err("It has no schemaVersion, so it is not a sidetrace report.".to_owned()),
        Some(version) if version > SCHEMA_VERSION.into() => {
            return Err(format!(
                "It was saved by a newer sidetrace (schema version {version}; this one reads up to {SCHEMA_VERSION}). Update sidetrace to open it."
            ));
        }
        Some(_) => {}
    }
    parse(json.as_bytes()).map_err(|error| format!("This saved report is damaged: {error}."))?;
    Ok(json.as_bytes().to_vec())
}

fn parse(json: &[u8]) -> serde_json::Result<Report> {
    serde_json::from_slice(json)
}

#[derive(Default)]
struct Reports {
    by_path: BTreeMap<String, SavedReport>,
    changed: Vec<String>,
}

struct SavedReport {
    /// Its sessions are sorted by id.
    report: Report,
    notes_by_session: FxHashMap<String, Vec<Diagnostic>>,
}

impl Store for Reports {
    fn put(&mut self, path: &str, facts: Vec<u8>) {
        let Ok(mut report) = parse(&facts) else { return };
        report.sessions.sort_by(|a, b| a.id.cmp(&b.id));
        self.changed.extend(report.sessions.iter().map(|session| session.id.clone()));
        let mut notes_by_session = FxHashMap::<_, Vec<_>>::default();
        for note in &report.diagnostics {
            note.session_id.iter().for_each(|id| notes_by_session.entry(id.clone()).or_default().push(note.clone()));
        }
        self.by_path.insert(path.to_owned(), SavedReport { report, notes_by_session });
    }

    /// A document is never resumed, so nobody needs its facts back.
    fn take(&mut self, path: &str) -> Vec<u8> {
        let sessions = self.by_path.remove(path).into_iter().flat_map(|saved| saved.report.sessions);
        self.changed.extend(sessions.map(|session| session.id));
        Vec::new()
    }

    /// A report is held only as parsed, and a kept library has its sessions in the history.
    fn facts(&self, _path: &str) -> Option<&[u8]> {
        None
    }

    fn take_changed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.changed)
    }

    /// Of a session that was saved twice, the later state.
    fn link(&self, session_id: &str) -> Option<Recording> {
        let copies = self.by_path.iter().filter_map(|(path, saved)| {
            let sessions = &saved.report.sessions;
            let at = sessions.binary_search_by(|session| session.id.as_str().cmp(session_id)).ok()?;
            Some((&sessions[at], path, saved))
        });
        let (session, path, saved) = copies.max_by_key(|(session, ..)| (session.ended_at, session.title.is_some()))?;
        Some(Recording {
            files: vec![RecordedFile::at(path)],
            diagnostics: saved.notes_by_session.get(session_id).cloned().unwrap_or_default(),
            ..upgrade::recording_of(session.clone())
        })
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    fn reports(&self) -> Vec<(&str, &Report)> {
        self.by_path.iter().map(|(path, saved)| (path.as_str(), &saved.report)).collect()
    }
}
