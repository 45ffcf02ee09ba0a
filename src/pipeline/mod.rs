//! From files to sessions.
//!
//! A `reader` makes a digest of each file, and `linking` makes recordings of a group's digests. A `library` tracks its
//! `groups` of files, and has the recordings on its `shelf`, from which sessions are `derived` when asked for.

pub mod candidates;
mod claims;
pub(crate) mod derived;
mod export;
pub(crate) mod glimpse;
pub(crate) mod groups;
pub(crate) mod keep;
pub(crate) mod library;
pub(crate) mod linking;
mod listed;
pub(crate) mod neighbours;
mod packed;
pub(crate) mod reach;
pub(crate) mod reader;
mod rules;
pub(crate) mod shelf;
mod side_by_side;
pub(crate) mod summary;
pub(crate) mod totals;
mod transcripts;
pub(crate) mod work;
