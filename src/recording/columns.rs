//! How the long lists of a recording are written as JSON: a list for each field, in place of an object for each item.
//!
//! Three requests to one model are `{"model":["m"],"timestamp":[1,2,3]}`. A column ends where it only repeats its last
//! value, and one that has nothing but defaults is left out. So a field that is added later costs nothing until it is
//! used, and an earlier release passes over it. A binary format gets the plain list.

use super::{Action, Copied, Key, LocalReset, Origin, Outcome, RowKey, Size, Tier};
use crate::model::{MAX_COUNT, Timestamp, Usage};
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

/// An item of such a list. `listed!` implements it.
pub trait Listed: Clone + Default + Serialize + DeserializeOwned {
    /// Gives the length of the longest column.
    fn write_columns<M: SerializeMap>(items: &[&Self], out: &mut M) -> Result<usize, M::Error>;

    /// False if it has no field of this name, and so has not taken the value.
    fn read_column<'de, M: MapAccess<'de>>(name: &str, items: &mut Vec<Self>, input: &mut M) -> Result<bool, M::Error>;
}

/// A value in a column.
pub trait Cell: Clone + Default + PartialEq {
    type Stored: Serialize + DeserializeOwned;

    fn store(&self) -> Self::Stored;
    fn restore(stored: Self::Stored) -> Self;
}

/// For types that are stored as serde writes them.
macro_rules! plain_cells {
    ($($type:ty),* $(,)?) => {
        $(impl Cell for $type {
            type Stored = Self;

            fn store(&self) -> Self {
                Clone::clone(self)
            }

            fn restore(stored: Self) -> Self {
                stored
            }
        })*
    };
}

plain_cells!(String, usize, u32, f64, Action, Copied, Key, LocalReset, Origin, Outcome, RowKey, Tier);

impl<T: Cell> Cell for Option<T> {
    type Stored = Option<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(T::store)
    }

    fn restore(stored: Self::Stored) -> Self {
        stored.map(T::restore)
    }
}

impl<T: Cell> Cell for Vec<T> {
    type Stored = Vec<T::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(T::store).collect()
    }

    fn restore(stored: Self::Stored) -> Self {
        stored.into_iter().map(T::restore).collect()
    }
}

impl Cell for bool {
    type Stored = u8;

    fn store(&self) -> u8 {
        u8::from(*self)
    }

    fn restore(stored: u8) -> Self {
        stored != 0
    }
}

/// JavaScript would round a larger number, so a hash is written in hexadecimal.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Number {
    Count(u64),
    Hash(Key),
}

impl Cell for u64 {
    type Stored = Number;

    fn store(&self) -> Number {
        if *self <= MAX_COUNT { Number::Count(*self) } else { Number::Hash(Key(*self)) }
    }

    fn restore(stored: Number) -> Self {
        match stored {
            Number::Count(count) => count.min(MAX_COUNT),
            Number::Hash(Key(hash)) => hash,
        }
    }
}

impl Cell for Timestamp {
    type Stored = i64;

    fn store(&self) -> i64 {
        self.millis()
    }

    fn restore(millis: i64) -> Self {
        Timestamp::from_millis(millis).unwrap_or_default()
    }
}

impl Cell for Usage {
    type Stored = [u64; 5];

    fn store(&self) -> [u64; 5] {
        let Usage { requests, input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } =
            *self;
        [requests, input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens]
    }

    fn restore(stored: [u64; 5]) -> Self {
        let [requests, input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens] =
            stored.map(|count| count.min(MAX_COUNT));
        Usage { requests, input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens }
    }
}

impl Cell for Size {
    type Stored = (u64, u32);

    fn store(&self) -> (u64, u32) {
        let Size { chars, images } = *self;
        (chars, images)
    }

    fn restore((chars, images): (u64, u32)) -> Self {
        Size { chars: chars.min(MAX_COUNT), images }
    }
}

/// Gives its length.
pub fn write_column<T, C: Cell, M: SerializeMap>(
    name: &str,
    items: &[&T],
    field: fn(&T) -> &C,
    out: &mut M,
) -> Result<usize, M::Error> {
    let Some(last) = items.last().map(|item| field(item)) else { return Ok(0) };
    let length = match items.iter().rposition(|item| field(item) != last) {
        Some(other) => other + 2,
        None if *last == C::default() => return Ok(0),
        None => 1,
    };
    out.serialize_entry(name, &items[..length].iter().map(|item| field(item).store()).collect::<Vec<_>>())?;
    Ok(length)
}

pub fn read_column<'de, T: Listed, C: Cell, M: MapAccess<'de>>(
    items: &mut Vec<T>,
    field: fn(&mut T) -> &mut C,
    input: &mut M,
) -> Result<(), M::Error> {
    let column: Vec<C::Stored> = input.next_value()?;
    lengthen(items, column.len());
    let (mut values, mut value) = (column.into_iter(), C::default());
    for item in items {
        if let Some(stored) = values.next() {
            value = C::restore(stored);
        }
        field(item).clone_from(&value);
    }
    Ok(())
}

/// The columns that were read before go on with their last values.
fn lengthen<T: Listed>(items: &mut Vec<T>, length: usize) {
    if length > items.len() {
        items.resize(length, items.last().cloned().unwrap_or_default());
    }
}

struct Table<'a, T>(Vec<&'a T>);

impl<T: Listed> Serialize for Table<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut columns = out.serialize_map(None)?;
        // The longest column tells how many items there are.
        if T::write_columns(&self.0, &mut columns)? < self.0.len() {
            columns.serialize_entry("items", &vec![0; self.0.len()])?;
        }
        columns.end()
    }
}

struct Items<T>(Vec<T>);

impl<'de, T: Listed> Deserialize<'de> for Items<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Columns(PhantomData))
    }
}

struct Columns<T>(PhantomData<T>);

impl<'de, T: Listed> Visitor<'de> for Columns<T> {
    type Value = Items<T>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list for each field")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut input: M) -> Result<Items<T>, M::Error> {
        let mut items = Vec::new();
        while let Some(name) = input.next_key::<String>()? {
            if !T::read_column(&name, &mut items, &mut input)? {
                lengthen(&mut items, input.next_value::<Vec<IgnoredAny>>()?.len());
            }
        }
        Ok(Items(items))
    }
}

pub fn serialize<T: Listed, S: Serializer>(items: &[T], out: S) -> Result<S::Ok, S::Error> {
    if out.is_human_readable() { Table(items.iter().collect()).serialize(out) } else { items.serialize(out) }
}

pub fn deserialize<'de, T: Listed, D: Deserializer<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    if input.is_human_readable() { Ok(Items::deserialize(input)?.0) } else { Vec::deserialize(input) }
}

/// For a list in which each item has a number: the numbers, then the columns.
pub mod numbered {
    use super::*;

    pub fn serialize<T: Listed, S: Serializer>(items: &[(usize, T)], out: S) -> Result<S::Ok, S::Error> {
        if !out.is_human_readable() {
            return items.serialize(out);
        }
        let (numbers, items): (Vec<usize>, _) = items.iter().map(|(number, item)| (number, item)).unzip();
        (numbers, Table(items)).serialize(out)
    }

    pub fn deserialize<'de, T: Listed, D: Deserializer<'de>>(input: D) -> Result<Vec<(usize, T)>, D::Error> {
        if !input.is_human_readable() {
            return Vec::deserialize(input);
        }
        let (numbers, Items(items)) = <(Vec<usize>, Items<T>)>::deserialize(input)?;
        if numbers.len() != items.len() {
            return Err(de::Error::custom("its lists differ in length"));
        }
        Ok(numbers.into_iter().zip(items).collect())
    }
}
