//! Facts as bytes. Only the build that wrote them reads them, so a format is free to change its facts.

use serde::{Deserialize, Serialize};

/// Appends one fact.
pub fn write_fact(facts: &mut Vec<u8>, fact: &impl Serialize) {
    postcard::to_io(fact, facts).expect("a fact is plain data, written to memory");
}

/// The facts of a digest, borrowing their text from it.
pub fn read_facts<'a, T: Deserialize<'a>>(facts: &'a [u8]) -> impl Iterator<Item = T> {
    let mut source = postcard::Deserializer::from_bytes(facts);
    std::iter::from_fn(move || T::deserialize(&mut source).ok())
}
