//! A record of the kept history of version 1: a line of JSON about its files, then a line with the finished session.

use super::recording_of;
use crate::model::Diagnostic;
use crate::recording::{Key, RecordedFile, Recording};
use crate::scan::document_text;
use serde::Deserialize;

#[derive(Deserialize)]
struct Header {
    version: u32,
    files: Vec<RecordedFile>,
    diagnostics: Vec<Diagnostic>,
    /// In hexadecimal, with spaces between them.
    claims: String,
}

/// Its recording, and the keys of what it owns that other logs may repeat. `None` if it is damaged.
pub fn kept_record(bytes: &[u8]) -> Option<(Recording, Vec<Key>)> {
    let text = document_text(bytes);
    let (header, session) = text.split_once('\n')?;
    let Header { version: 1, files, diagnostics, claims } = serde_json::from_str(header).ok()? else { return None };
    let keys = claims.split(' ').filter_map(|key| u64::from_str_radix(key, 16).ok()).map(Key).collect();
    Some((Recording { files, diagnostics, ..recording_of(serde_json::from_str(session).ok()?) }, keys))
}
