//! From files to sessions: a reader makes a digest of each file, and a library links the digests.

pub(crate) mod derived;
mod export;
pub mod keep;
pub(crate) mod library;
pub(crate) mod linked;
pub(crate) mod reader;
pub(crate) mod summary;
pub(crate) mod totals;
mod transcripts;
mod windows;
pub mod work;
