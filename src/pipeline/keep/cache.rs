//! What a kept library stores only to be quick. It belongs to one build, and any of it may be lost.

use crate::model::Diagnostic;
use crate::pipeline::linked::Outline;
use crate::pipeline::reader::{Digest, Head};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use xxhash_rust::xxh64::xxh64;

/// How a file was when it was read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: f64,
    pub modified: f64,
    pub identity: Option<f64>,
}

/// The library as it was when everything was last stored, without its facts and its sessions.
#[derive(Serialize, Deserialize)]
pub struct Index<'a> {
    /// As JSON.
    pub settings: String,
    /// Each with its format.
    pub files: Vec<(Cow<'a, Head>, usize, Stamp)>,
    /// By the name of the record.
    pub outlines: Vec<(Cow<'a, str>, Cow<'a, Outline>)>,
    pub store_notes: Vec<Diagnostic>,
}

impl Index<'_> {
    pub fn encode(&self) -> Vec<u8> {
        seal(Head::default(), Vec::new(), self)
    }

    pub fn decode(bytes: Vec<u8>) -> Option<Index<'static>> {
        Some(unseal(bytes)?.1)
    }
}

pub fn digest_name(path: &str) -> String {
    format!("{:016x}", xxh64(path.as_bytes(), 0))
}

/// A digest with a value behind its facts, so that the digest's checksum and build hold for both.
pub fn seal(head: Head, mut facts: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    let facts_length = facts.len() as u32;
    crate::format::write_fact(&mut facts, value);
    facts.extend(facts_length.to_le_bytes());
    Digest { head, facts }.encode()
}

/// `None` if it is damaged or from another build.
pub fn unseal<T: DeserializeOwned>(bytes: Vec<u8>) -> Option<(Digest, T)> {
    let mut digest = Digest::decode(bytes).ok()?;
    let facts_length = u32::from_le_bytes(*digest.facts.last_chunk()?) as usize;
    let value = postcard::from_bytes(digest.facts.get(facts_length..)?).ok()?;
    digest.facts.truncate(facts_length);
    Some((digest, value))
}
