//! How a session is stored in the history. Every later release reads this, so it changes only with its version.
//!
//! A record is two lines of JSON: a [`Header`], then the recording.

use crate::recording::{Recording, stored};
use crate::upgrade;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    version: u32,
    /// It came from a saved report, not from logs.
    #[serde(default)]
    is_report: bool,
}

pub struct Record {
    pub recording: Recording,
    pub is_report: bool,
}

pub enum RecordError {
    Newer(u32),
    Damaged,
}

pub fn encode(recording: &Recording, is_report: bool) -> Vec<u8> {
    // Writing to memory cannot fail.
    let mut bytes = serde_json::to_vec(&Header { version: stored::VERSION, is_report }).unwrap_or_default();
    bytes.push(b'\n');
    bytes.extend(crate::export::json(&stored::Stored::of(recording)).get().as_bytes());
    bytes.push(b'\n');
    bytes
}

pub fn decode(bytes: &[u8]) -> Result<Record, RecordError> {
    let text = crate::scan::document_text(bytes);
    let (header, recording) = text.split_once('\n').ok_or(RecordError::Damaged)?;
    let Header { version, is_report } = serde_json::from_str(header).or(Err(RecordError::Damaged))?;
    let recording = match version {
        stored::VERSION => stored::read(recording.as_bytes()).ok(),
        _ if version > stored::VERSION => return Err(RecordError::Newer(version)),
        _ => upgrade::kept_record(bytes).map(|(recording, owned_keys)| Recording { owned_keys, ..recording }),
    };
    Ok(Record { recording: recording.ok_or(RecordError::Damaged)?, is_report })
}

/// A record's name starts with the hashes of its session's id and of its bytes. The rest makes it unique.
pub fn name_start(session_id: &str, bytes: &[u8]) -> String {
    format!("{}-{:016x}", session_part(session_id), xxh64(bytes, 0))
}

pub fn session_part(session_id: &str) -> String {
    format!("{:016x}", xxh64(session_id.as_bytes(), 0))
}
