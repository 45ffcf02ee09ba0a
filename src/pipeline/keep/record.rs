//! How a session is stored in the history. Every later release reads this, so it changes only with its version.
//!
//! A record is two lines of JSON: a [`Header`], then the session as a saved report has it.

use crate::model::{Diagnostic, Session};
use crate::pipeline::linked::{Linked, Outline};
use crate::recording::RecordedFile;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use xxhash_rust::xxh64::xxh64;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header<'a> {
    version: u32,
    files: Cow<'a, [RecordedFile]>,
    diagnostics: Cow<'a, [Diagnostic]>,
    /// The keys of what it owns that other logs may repeat, in hexadecimal with spaces between them.
    claims: Cow<'a, str>,
}

pub struct Record {
    header: Header<'static>,
    session_json: Vec<u8>,
}

pub enum RecordError {
    Newer(u32),
    Damaged,
}

impl Record {
    pub fn encode(linked: &Linked, claims: &str) -> Vec<u8> {
        let Outline { files, diagnostics, summary, .. } = &linked.outline;
        let header =
            Header { version: VERSION, files: files.into(), diagnostics: diagnostics.into(), claims: claims.into() };
        // Neither of these is a fact about the session's past.
        let mut session = Cow::Borrowed(linked.session());
        if summary.is_live || summary.is_kept_only {
            let session = session.to_mut();
            session.is_kept_only = false;
            session.agents.iter_mut().for_each(|agent| agent.is_live = false);
        }
        // Writing to memory cannot fail.
        let mut bytes = serde_json::to_vec(&header).unwrap_or_default();
        bytes.push(b'\n');
        let _ = crate::export::write_session(&session, &mut bytes);
        bytes.push(b'\n');
        bytes
    }

    /// Reads only the header.
    pub fn decode(mut bytes: Vec<u8>) -> Result<Record, RecordError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let end = memchr::memchr(b'\n', &bytes).ok_or(RecordError::Damaged)?;
        let first_line = crate::scan::document_text(&bytes[..end]).into_bytes();
        match serde_json::from_slice(&first_line) {
            Ok(Versioned { version }) if version > VERSION => return Err(RecordError::Newer(version)),
            _ => bytes.drain(..end),
        };
        Ok(Record { header: serde_json::from_slice(&first_line).or(Err(RecordError::Damaged))?, session_json: bytes })
    }

    /// The session and its claims. With the outline that the index has for it, the session need not be read yet.
    pub fn open(self, outline: Option<Outline>) -> Result<(Linked, String), RecordError> {
        let Header { files, diagnostics, claims, .. } = self.header;
        let linked = match outline {
            Some(outline) => Linked::from_json(outline, self.session_json),
            None => {
                let session: Session = serde_json::from_slice(&self.session_json).or(Err(RecordError::Damaged))?;
                let mut outline =
                    Outline { files: files.into(), diagnostics: diagnostics.into(), ..Outline::default() };
                outline.summary.is_saved = true;
                Linked::new(crate::upgrade::reopen(session), outline)
            }
        };
        Ok((linked, claims.into()))
    }
}

pub fn encode_claims(mut keys: Vec<u64>) -> String {
    keys.sort_unstable();
    keys.dedup();
    keys.iter().map(|key| format!("{key:x}")).collect::<Vec<_>>().join(" ")
}

pub fn decode_claims(claims: &str) -> Vec<u64> {
    claims.split(' ').filter_map(|key| u64::from_str_radix(key, 16).ok()).collect()
}

/// A record's name starts with the hashes of its session's id and of its bytes. The rest makes it unique.
pub fn name_start(session_id: &str, bytes: &[u8]) -> String {
    format!("{}-{:016x}", session_part(session_id), xxh64(bytes, 0))
}

pub fn session_part(session_id: &str) -> String {
    format!("{:016x}", xxh64(session_id.as_bytes(), 0))
}
