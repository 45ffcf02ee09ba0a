//! Names that are made from what a record holds, and so are the same in every copy of it.

use postcard::fixint;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Names something that several sessions may hold, so that it counts in only one. Keys are stored, so the way that a
/// format makes them never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(serialize_with = "write_hash", deserialize_with = "read_hash")] pub u64);

/// How sure a format is that a record is a copy. Of all that hold it, the session with the least doubt owns it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Copied {
    #[default]
    No,
    /// It has a trait of copies that some originals have too.
    Perhaps,
    /// It names another session as its own.
    FromSession,
    /// It is marked as the history of a fork.
    Forked,
}

/// Names a record by its content, so that the name survives CRLF, a repair or a second copy of the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowKey(#[serde(serialize_with = "write_hash", deserialize_with = "read_hash")] pub u64);

impl RowKey {
    /// The id of the record's first row.
    pub fn id(self) -> String {
        format!("{:x}", self.0)
    }
}

/// As hexadecimal text in JSON, where JavaScript would round a number of this size.
fn write_hash<S: Serializer>(hash: &u64, out: S) -> Result<S::Ok, S::Error> {
    if out.is_human_readable() { out.collect_str(&format_args!("{hash:x}")) } else { fixint::le::serialize(hash, out) }
}

fn read_hash<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
    if !input.is_human_readable() {
        return fixint::le::deserialize(input);
    }
    u64::from_str_radix(&String::deserialize(input)?, 16).map_err(de::Error::custom)
}
