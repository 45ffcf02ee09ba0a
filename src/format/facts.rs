//! Facts as bytes. Only the build that wrote them reads them, so a format is free to change its facts.

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

/// Appends one fact.
pub fn write_fact(facts: &mut Vec<u8>, fact: &impl Serialize) {
    postcard::serialize_with_flavor(fact, Appended(facts)).expect("plain data, written to memory");
}

/// For what passes between threads, or is stored for this build alone.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_fact(&mut bytes, value);
    bytes
}

/// The facts of a digest, borrowing their text from it.
pub fn read_facts<'a, T: Deserialize<'a>>(facts: &'a [u8]) -> impl Iterator<Item = T> {
    let mut source = postcard::Deserializer::from_bytes(facts);
    std::iter::from_fn(move || T::deserialize(&mut source).ok())
}

struct Appended<'a>(&'a mut Vec<u8>);

impl Flavor for Appended<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    /// Most fields are a small number or an empty text, for which a call to copy memory is slow.
    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [] => {}
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
