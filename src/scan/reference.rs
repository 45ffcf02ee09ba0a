//! The reference decoder: serde_json finds every member and element. It takes over when a line looks wrong to the
//! fast one, and the tests hold the two equal.
//!
//! Values stay raw because `serde_json::Value` refuses a whole record for a lone surrogate or for deep nesting in a
//! field that nobody reads.

use super::{Json, Member, Shape, Text};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// One JSON value that serde_json has accepted.
#[derive(Clone, Copy)]
pub struct Reference<'a>(&'a str);

impl<'a> Reference<'a> {
    pub fn new(source: &'a str) -> Option<Self> {
        serde_json::from_str::<&RawValue>(source).ok().map(|value| Reference(value.get()))
    }
}

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn members(source: &str) -> Vec<(&RawValue, &RawValue)> {
    serde_json::Deserializer::from_str(source).deserialize_map(Members).unwrap_or_default()
}

fn elements(source: &str) -> Vec<&RawValue> {
    serde_json::from_str(source).unwrap_or_default()
}

impl<'a> Json<'a> for Reference<'a> {
    fn shape(&mut self) -> Shape {
        Shape::of(self.0.as_bytes())
    }

    fn members(&mut self, mut take: impl FnMut(Member<Self>, &[u8])) -> &'a [u8] {
        for (key, value) in members(self.0) {
            take(Member(&mut Reference(value.get())), Reference(key.get()).text().decode().as_bytes());
        }
        self.raw()
    }

    fn array(&mut self, mut item: impl FnMut(&mut Self)) {
        for value in elements(self.0) {
            item(&mut Reference(value.get()));
        }
    }

    fn raw(&mut self) -> &'a [u8] {
        self.0.as_bytes()
    }

    fn text(&mut self) -> Text<'a> {
        match self.0.as_bytes() {
            [b'"', inside @ .., b'"'] => Text::new(inside),
            _ => Text::default(),
        }
    }
}
