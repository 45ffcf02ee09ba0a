//! What a kept library stores only to be quick. It belongs to one build, and may be lost at any time.

use crate::analysis::CompactionPoint;
use crate::pipeline::groups::IndexedGroup;
use crate::pipeline::listed::Listed;
use crate::pipeline::packed::Outline;
use crate::pipeline::reader::BUILD;
use crate::recording::Settlement;
use crate::scan::hash;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The library as it was when everything was last stored, without its recordings.
#[derive(Serialize, Deserialize)]
pub struct Index<'a> {
    pub groups: Vec<IndexedGroup>,
    pub sessions: Vec<IndexedSession<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct IndexedSession<'a> {
    pub record_name: Cow<'a, str>,
    pub record_bytes: usize,
    pub outline: Cow<'a, Outline>,
    pub settlement: Cow<'a, Settlement>,
    pub points: Cow<'a, [CompactionPoint]>,
    pub rules_id: u64,
    pub listed: Cow<'a, Listed>,
}

impl Index<'_> {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = postcard::to_stdvec(self).expect("an index is plain data, written to memory");
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// `None` if it is damaged or from another build.
    pub fn decode(bytes: &[u8]) -> Option<Index<'static>> {
        let (body, _) = bytes.split_last_chunk().filter(|(body, sum)| checksum(body) == **sum)?;
        postcard::from_bytes(body).ok()
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    hash(bytes, hash(BUILD.as_bytes(), 0)).to_le_bytes()
}
