//! Transcripts and search. A library keeps no message bodies, so both are made by reading a file again.
//!
//! [`Library::transcript_files`] says which files to read. Feed one to a [`RowReader`] for its rows, to a
//! [`BodyReader`] for all of one row, or to a [`Search`].
//!
//! ```
//! use sidetrace::transcript::{RowReader, Search};
//!
//! let log = br#"{"type":"user","sessionId":"s1","uuid":"u1","message":{"content":"Fix the throttle"}}"#;
//! let mut library = sidetrace::Library::default();
//! let mut reader = sidetrace::Reader::new(&sidetrace::select(&["shop/s1.jsonl"])[0]);
//! reader.feed(log);
//! library.add(reader.finish());
//! library.report();
//!
//! let file = &library.transcript_files("s1", Some("main")).unwrap()[0];
//! let mut rows = RowReader::new(file);
//! rows.feed(log);
//! assert_eq!(rows.finish().rows[0].preview, "Fix the throttle");
//!
//! let mut search = Search::new(file, "THROTTLE");
//! search.feed(log);
//! assert_eq!(search.finish()[0].before, "Fix the ");
//! ```

mod body;
mod drafts;
mod prefilter;
mod rows;
mod search;

pub use body::BodyReader;
pub use rows::{Listing, RowPlace, RowReader};
pub use search::Search;

use crate::Library;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A file that holds transcripts, and the agents that are wanted from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TranscriptFile {
    path: String,
    format: usize,
    session_id: String,
    /// Each tells the format which records are meant.
    selectors: Vec<String>,
    /// For each selector.
    agent_ids: Vec<String>,
}

impl TranscriptFile {
    /// As it was given to [`crate::select`].
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Library {
    /// The files of one agent's transcript in order, or those of all agents of a session, each file once.
    ///
    /// `None` if the last report had no such session or agent.
    pub fn transcript_files(&self, session_id: &str, agent_id: Option<&str>) -> Option<Vec<TranscriptFile>> {
        let agents = self.session(session_id)?.agents.iter();
        let agents: Vec<_> = agents.filter(|agent| agent_id.is_none_or(|wanted| wanted == agent.id)).collect();
        let (mut files, mut indexes) = (Vec::new(), FxHashMap::default());
        for agent in &agents {
            for (format, source) in self.sources(session_id, &agent.id).unwrap_or_default() {
                let index = *indexes.entry(&source.path).or_insert(files.len());
                if index == files.len() {
                    let (path, session_id) = (source.path.clone(), session_id.to_owned());
                    files.push(TranscriptFile { path, format, session_id, selectors: vec![], agent_ids: vec![] });
                }
                files[index].selectors.push(source.selector.clone());
                files[index].agent_ids.push(agent.id.clone());
            }
        }
        (agent_id.is_none() || !agents.is_empty()).then_some(files)
    }
}
