//! Chunks of bytes in, records out. Knows JSON lines and how they get damaged, and no log format.

mod cursor;
mod damage;
#[cfg(any(test, feature = "fuzzing"))]
pub mod equivalence;
mod json;
mod lines;
mod position;
mod reference;
mod repair;
mod simd;
mod sink;
mod text;

pub use cursor::Cursor;
pub use damage::{Damage, Tally};
pub use json::{Json, Shape};
pub use lines::Lines;
#[cfg(target_arch = "wasm32")]
pub use position::Witness;
pub use position::{Place, Position};
pub use reference::Reference;
pub use repair::Likeness;
pub use simd::{ascii, equal, next_special};
pub use sink::{Records, Sink};
pub use text::{Text, Texts, non_empty, preview};

/// A longer line is skipped, which bounds the memory that one file can take.
pub const MAX_LINE_BYTES: usize = 256 << 20;

const MAX_DEPTH: usize = 1024;

/// A hash that is the same in every worker and on every platform.
pub fn hash(bytes: &[u8], seed: u64) -> u64 {
    xxhash_rust::xxh64::xxh64(bytes, seed)
}

/// A whole file as text, in whichever encoding it was saved.
pub fn document_text(bytes: &[u8]) -> String {
    let (encoding, mark) = position::Encoding::detect(bytes);
    encoding.decode(&bytes[mark..])
}
