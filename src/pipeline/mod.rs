//! From files to sessions: a reader makes a digest of each file, and a library links the digests.

pub(crate) mod library;
pub(crate) mod reader;
