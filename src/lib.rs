//! Reads the logs of coding agents, and tells who started whom, which skills each agent used, what filled its context,
//! what it cost and what went wrong.
//!
//! The crate does no IO. [`select`] picks the logs out of a list of paths, a [`Reader`] streams each into a
//! [`Digest`], and a [`Library`] links the digests into a [`model::Report`]. Readers are independent of each other, so
//! they can run on any number of threads.
//!
//! ```
//! let line = br#"{"type":"assistant","sessionId":"s1","message":{"id":"m1","model":"claude-haiku-4-5",
//!     "usage":{"input_tokens":1000,"output_tokens":200}}}"#.map(|byte| if byte == b'\n' { b' ' } else { byte });
//!
//! let mut library = sidetrace::Library::default();
//! for file in sidetrace::select(&["shop/s1.jsonl", "shop/settings.json"]) {
//!     let mut reader = sidetrace::Reader::new(&file);
//!     reader.feed(&line);
//!     library.add(reader.finish());
//! }
//! let report = library.report();
//! assert_eq!(report.sessions[0].agents[0].usage.output_tokens, 200);
//! assert_eq!(report.cost.usd, 0.002);
//! ```

mod analysis;
mod assemble;
pub mod engine;
mod events;
mod export;
mod format;
mod formats;
pub mod model;
mod pipeline;
mod recording;
mod scan;
pub mod transcript;
mod upgrade;
#[cfg(target_arch = "wasm32")]
mod web;

pub use analysis::overview;
pub use export::{ExportFormat, ExportOptions};
// What the package's status line, hook and kept library are made of. It is no part of the public API.
#[doc(hidden)]
pub use formats::claude::live;
pub use formats::{LogFile, select};
pub use pipeline::library::{Library, SettingsError};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use pipeline::reader::equivalence;
pub use pipeline::reader::{Digest, DigestError, Reader, Resume};
#[doc(hidden)]
pub use {format::Handout, formats::handout};
