//! Transcripts and search. A library keeps no message bodies, so both are made by reading a file again.
//!
//! [`crate::Library::transcript_files`] says which files to read. Feed one to a [`RowReader`] for its rows, to a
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
pub(crate) use prefilter::Prefilter;
pub use rows::{Listing, RowPlace, RowReader};
pub use search::Search;

use crate::recording::RowFilter;
use serde::{Deserialize, Serialize};

/// A file that holds transcripts, and the agents that are wanted from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TranscriptFile {
    pub(crate) path: String,
    pub(crate) format: usize,
    /// False if it is gone or has not been opened, or holds another session by now.
    pub(crate) is_open: bool,
    pub(crate) session_id: String,
    /// Each tells the format which records are meant.
    pub(crate) selectors: Vec<String>,
    /// For each selector.
    pub(crate) agent_ids: Vec<String>,
    /// For each selector.
    pub(crate) filters: Vec<RowFilter>,
}

impl TranscriptFile {
    /// As it was given to [`crate::select`].
    pub fn path(&self) -> &str {
        &self.path
    }
}
