//! Reads the logs of coding agents, and tells what the context, the money and the time went on, and what to change.
//!
//! The crate does no IO, so you hand it the bytes:
//!
//! 1. [`select`] picks the logs out of a list of paths.
//! 2. A [`Reader`] streams one of them into a [`Digest`]. Readers are independent, so they can run on any number of threads.
//! 3. A [`Library`] links the digests into sessions. It gives a [`model::Report`], summaries, a profile, what a change would
//!    have saved, and exports. [`transcript`] reads an agent's messages from its files again.
//!
//! Keeping a library, watching a folder, compressed files and OpenCode's database need IO, and are in the npm package only.
//!
//! ```
//! let line = concat!(
//!     r#"{"type":"assistant","sessionId":"s1","message":{"id":"m1","model":"claude-haiku-4-5","#,
//!     r#""usage":{"input_tokens":1000,"output_tokens":200}}}"#,
//! );
//!
//! let mut library = sidetrace::Library::default();
//! for file in sidetrace::select(&["shop/s1.jsonl", "shop/settings.json"]) {
//!     let mut reader = sidetrace::Reader::new(&file);
//!     reader.feed(line.as_bytes());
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

pub use export::{ExportFormat, ExportOptions};
pub use formats::{LogFile, select};
pub use pipeline::library::{Library, SettingsError};
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use pipeline::reader::equivalence;
pub use pipeline::reader::{Digest, DigestError, Reader, Resume};

// What the package's bindings need besides `engine`. None of it is promised.
#[doc(hidden)]
pub use {analysis::overview, format::Handout, formats::claude::live, formats::handout};
