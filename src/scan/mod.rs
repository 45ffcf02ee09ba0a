//! Chunks of bytes in, records out. Knows JSON lines and how they get damaged, and no log format.

mod cursor;
mod damage;
mod encoding;
mod gzip;
mod json;
mod lines;
mod position;
mod reference;
mod repair;
mod simd;
mod sink;
mod text;
mod tree;
mod yaml;
mod zstd;

pub use cursor::Cursor;
pub use damage::{Damage, Tally};
pub use encoding::{Decoder, document_text};
pub use gzip::Gunzip;
use json::Member;
pub use json::{Json, Shape};
pub use lines::Lines;
pub use position::LineSample;
pub use position::{Place, Position};
pub use reference::Reference;
pub use repair::Likeness;
#[cfg(any(test, feature = "fuzzing"))]
pub use repair::without_needless_escapes;
pub use simd::equal;
pub use sink::{Fields, Records, Sink};
pub use text::{Text, Texts, lent_preview, non_empty, preview};
pub use tree::Node;
pub use zstd::Unzstd;

/// A longer line is skipped, which bounds the memory that one file can take.
pub const MAX_LINE_BYTES: usize = 256 << 20;

pub const MAX_DEPTH: usize = 1024;

/// A hash that is the same in every worker and on every platform.
pub fn hash(bytes: &[u8], seed: u64) -> u64 {
    xxhash_rust::xxh64::xxh64(bytes, seed)
}
