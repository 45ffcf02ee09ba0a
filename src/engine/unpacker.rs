//! Unpacks a compressed log as it arrives.

use crate::scan::{Gunzip, Unzstd};

pub enum Unpacker {
    Gzip(Box<Gunzip>),
    Zstd(Box<Unzstd>),
}

impl Unpacker {
    pub fn new(is_gzip: bool) -> Self {
        if is_gzip { Unpacker::Gzip(Box::default()) } else { Unpacker::Zstd(Box::default()) }
    }

    pub fn push(&mut self, packed: &[u8]) {
        match self {
            Unpacker::Gzip(gzip) => gzip.push(packed),
            Unpacker::Zstd(zstd) => zstd.push(packed),
        }
    }

    /// The next unpacked bytes, or none until more is pushed. `is_last` says that no more will be.
    pub fn pull(&mut self, is_last: bool) -> Result<Option<Vec<u8>>, String> {
        match self {
            Unpacker::Gzip(gzip) => gzip.pull(is_last).map_err(|error| error.to_string()),
            Unpacker::Zstd(zstd) => zstd.pull(is_last),
        }
    }
}
