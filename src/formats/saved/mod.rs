//! sidetrace's own output as an input: a report saved as JSON, or inside a shared page.

use crate::format::draft::SessionDraft;
use crate::format::{Digester, Folder, Format, Recognition, Store, Want, without_suffix};
use crate::model::{Diagnostic, Report, SCHEMA_VERSION};
use crate::scan::{Json, Reference};
use std::collections::BTreeMap;

const MAX_BYTES: usize = 1 << 30;
const EMBEDDED: &str = r#"id="sidetrace-report">"#;

pub struct Saved;

fn is_page(name: &str) -> bool {
    without_suffix(name, ".html").or(without_suffix(name, ".htm")).is_some()
}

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
        // `cost` comes first once a tool has sorted the keys.
        if without_suffix(path, ".jsonl").is_none() && matches!(start.split('"').nth(1), Some("schemaVersion" | "cost")) {
            Recognition::ByContent
        } else if is_page(path) {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn digester_of(&self, _path: &str, _start: &str) -> Digester {
        Digester::Document { max_bytes: MAX_BYTES, digest }
    }

    fn store(&self) -> Box<dyn Store> {
        Box::<Reports>::default()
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
    by_path: BTreeMap<String, Report>,
    changed: Vec<String>,
}

impl Store for Reports {
    fn put(&mut self, path: &str, facts: Vec<u8>) {
        if let Ok(mut report) = parse(&facts) {
            report.sessions.sort_by(|a, b| a.id.cmp(&b.id));
            self.changed.extend(report.sessions.iter().map(|session| session.id.clone()));
            self.by_path.insert(path.to_owned(), report);
        }
    }

    /// A document is never resumed, so nobody needs its facts back.
    fn take(&mut self, path: &str) -> Vec<u8> {
        self.changed
            .extend(self.by_path.remove(path).into_iter().flat_map(|report| report.sessions).map(|session| session.id));
        Vec::new()
    }

    fn take_changed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.changed)
    }

    /// Of a session that was saved twice, the later state.
    fn link(&self, session_id: &str) -> Option<SessionDraft<'_>> {
        let copies = self.by_path.values().filter_map(|report| {
            report.sessions.get(report.sessions.binary_search_by(|session| session.id.as_str().cmp(session_id)).ok()?)
        });
        let session = copies.max_by_key(|session| (session.ended_at, session.title.is_some()))?.clone();
        Some(SessionDraft { session, is_final: true, ..SessionDraft::default() })
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        self.by_path.values().flat_map(|report| report.diagnostics.iter().cloned()).collect()
    }

    fn amend(&self, report: &mut Report) {
        for saved in self.by_path.values() {
            report.lines.add(&saved.lines);
            report.cost.is_lower_bound |= saved.cost.is_lower_bound;
            report.is_incomplete |= saved.is_incomplete;
            report.prices_date.clone_from(&saved.prices_date);
        }
    }
}
