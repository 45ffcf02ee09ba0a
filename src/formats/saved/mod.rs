//! sidetrace's own output as an input: a report saved as JSON, or inside a shared page.

mod folders;
mod read;

pub use read::SavedReport;

use crate::assemble::values::has_key;
use crate::format::{
    Digester, FileFacts, Folder, Format, Handout, Linked, Recognition, Want, read_facts, without_suffix, write_fact,
};

const MAX_BYTES: usize = 1 << 30;
const EMBEDDED: &str = r#"id="sidetrace-report">"#;
const PAGE_TITLE: &str = ">sidetrace</title>";

pub struct Saved;

impl Format for Saved {
    fn id(&self) -> &'static str {
        "saved"
    }

    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        folders::wants(folder)
    }

    fn only_guesses(&self, path: &str) -> bool {
        path.contains('/')
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        let has_own_key = ["schemaVersion", "pricesDate", "linkedBy"].iter().any(|key| has_key(start, key));
        let is_report = is_start_of_report(start) && (has_own_key || !self.only_guesses(path));
        if without_suffix(path, ".jsonl").is_none() && is_report || is_page(path) && start.contains(PAGE_TITLE) {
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

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        let mut linked = Linked::default();
        for saved in files.iter().filter_map(|file| read_facts::<SavedReport>(&file.facts).next()) {
            linked.recordings.extend(saved.recordings);
            linked.reports.push(saved.report);
        }
        linked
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
    let mut facts = Vec::new();
    write_fact(&mut facts, &SavedReport::read(json)?);
    Ok(facts)
}
