//! Writes the model as JSON.
//!
//! serde_json's writer took a fifth of the CLI's main thread: it scans every key for escapes, and each piece that it
//! appends is a slow call in wasm. The tests hold this one's output equal to serde_json's.

use crate::buffer::Buffer;
use crate::scan::next_special;
use serde::ser::{self, Impossible, Serialize};
use std::fmt::Error;

pub fn write(out: &mut Buffer, value: &(impl Serialize + ?Sized)) {
    // Only the kinds of enum variant that the model does not have can fail.
    let _ = value.serialize(&mut Writer(out));
}

struct Writer<'a>(&'a mut Buffer);

impl Writer<'_> {
    #[inline(never)]
    fn separate(&mut self) {
        if !self.is_at_start() {
            self.0.push(b',');
        }
    }

    #[inline(always)]
    fn is_at_start(&self) -> bool {
        matches!(self.0.bytes().last(), Some(b'[' | b'{'))
    }

    /// The name of a field never needs an escape.
    #[inline(never)]
    fn key(&mut self, name: &'static str) {
        let (opening, length) = if self.is_at_start() { (*b"\" ", 1) } else { (*b",\"", 2) };
        self.0.fill(|room| {
            *room = opening;
            length
        });
        self.0.extend(name.as_bytes());
        self.0.fill(|room| {
            *room = *b"\":";
            2
        });
    }

    #[inline(never)]
    fn raw(&mut self, text: &[u8]) -> Result<(), Error> {
        self.0.extend(text);
        Ok(())
    }

    fn open(&mut self, bracket: u8) -> Result<&mut Self, Error> {
        self.0.push(bracket);
        Ok(self)
    }
}

macro_rules! widen {
    ($($method:ident($narrow:ty) => $wide:ident;)*) => {
        $(fn $method(self, value: $narrow) -> Result<(), Error> {
            self.$wide(value.into())
        })*
    };
}

impl ser::Serializer for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeStructVariant = Impossible<(), Error>;

    widen! {
        serialize_i8(i8) => serialize_i64;
        serialize_i16(i16) => serialize_i64;
        serialize_i32(i32) => serialize_i64;
        serialize_u8(u8) => serialize_u64;
        serialize_u16(u16) => serialize_u64;
        serialize_u32(u32) => serialize_u64;
        serialize_f32(f32) => serialize_f64;
    }

    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.raw(if value { b"true" } else { b"false" })
    }

    fn serialize_i64(self, value: i64) -> Result<(), Error> {
        self.raw(if value < 0 { b"-" } else { b"" })?;
        self.serialize_u64(value.unsigned_abs())
    }

    #[inline(never)]
    fn serialize_u64(self, value: u64) -> Result<(), Error> {
        self.raw(itoa::Buffer::new().format(value).as_bytes())
    }

    #[inline(never)]
    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        if value.is_finite() {
            self.raw(zmij::Buffer::new().format_finite(value).as_bytes())
        } else {
            self.raw(b"null")
        }
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline(never)]
    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.0.push(b'"');
        let mut rest = value.as_bytes();
        loop {
            let (plain, special) = rest.split_at(next_special(rest, 0));
            self.0.extend(plain);
            let [byte, after @ ..] = special else { break };
            match b"\"\\\n\r\t\x08\x0c".iter().position(|short| short == byte) {
                Some(at) => self.0.extend(&[b'\\', b"\"\\nrtbf"[at]]),
                None => self.0.extend(format!("\\u{byte:04x}").as_bytes()),
            }
            rest = after;
        }
        self.0.push(b'"');
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.raw(b"null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<(), Error> {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<(), Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Result<(), Error> {
        Err(Error)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(b'[')
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.open(b'[')
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Impossible<(), Error>, Error> {
        Err(Error)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Impossible<(), Error>, Error> {
        Err(Error)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(b'{')
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Error> {
        self.open(b'{')
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Impossible<(), Error>, Error> {
        Err(Error)
    }
}

macro_rules! list {
    ($($kind:ident),*) => {
        $(impl ser::$kind for &mut Writer<'_> {
            type Ok = ();
            type Error = Error;

            fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.separate();
                value.serialize(&mut **self)
            }

            fn end(self) -> Result<(), Error> {
                self.raw(b"]")
            }
        })*
    };
}

list!(SerializeSeq, SerializeTuple);

impl ser::SerializeMap for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.separate();
        key.serialize(&mut **self)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.0.push(b':');
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<(), Error> {
        self.raw(b"}")
    }
}

impl ser::SerializeStruct for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        self.key(name);
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<(), Error> {
        self.raw(b"}")
    }
}

#[cfg(test)]
mod tests {
    use crate::model::*;

    #[test]
    fn writes_what_serde_json_does() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let character =
                |random: &mut fastrand::Rng| if random.bool() { random.char('\0'..='~') } else { random.char(..) };
            let text: String = (0..random.usize(..70)).map(|_| character(&mut random)).collect();
            let cost = Cost {
                usd: f64::from_bits(random.u64(..)),
                is_lower_bound: random.bool(),
                unpriced_models: vec![text.clone(); 2],
            };
            let agent = Agent {
                id: text.clone(),
                cost,
                duration_ms: Some(random.u64(..)),
                started_at: Timestamp::from_millis(5),
                ..Agent::default()
            };
            let map = std::collections::BTreeMap::from([(text, random.i64(..)), ("[".to_owned(), 0)]);
            let value = (
                Session { agents: vec![agent; 2], ..Session::default() },
                map,
                Part::Plain { label: None, text: "{".into() },
            );
            let mut written = Vec::new();
            crate::export::write_json(&mut written, &value);
            assert_eq!(String::from_utf8(written).unwrap(), serde_json::to_string(&value).unwrap());
        }
    }
}
