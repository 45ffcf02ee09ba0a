//! What a format implements to be handed records.

use super::cursor::{Cursor, Stop};
use super::repair::without_needless_escapes;
use super::{Json, Likeness, Place, Reference, Tally};

/// The wanted fields of a record, borrowed from its line.
pub trait Fields<'a> {
    /// Has no side effect, because the line may yet turn out to be damaged.
    fn decode(json: &mut impl Json<'a>) -> Self;

    /// Decides about an object that is found in a damaged line.
    fn likeness(&self) -> Likeness;

    /// Whether an object that looks like a record may rather be a part of the unfinished one `before` it.
    fn may_be_nested(&self, _before: &str) -> bool {
        false
    }
}

/// Takes the records of one file.
pub trait Sink {
    type Record<'a>: Fields<'a>;

    fn accept(&mut self, record: &Self::Record<'_>, place: Place, tally: &mut Tally);
}

/// A [`Sink`] without its record type, so that the line reader is compiled once for all formats.
pub trait Records {
    /// Takes the record on the first line of `bytes`, and gives that line's length.
    /// `place.length` is filled in if it is 0.
    fn take_fast(&mut self, bytes: &[u8], place: Place, tally: &mut Tally) -> Result<usize, Stop>;

    /// Takes a record that serde_json has accepted.
    fn take_checked(&mut self, record: &str, place: Place, tally: &mut Tally);

    fn likeness_of(&self, object: &str, before: &str) -> Likeness;
}

impl<S: Sink> Records for S {
    fn take_fast(&mut self, bytes: &[u8], mut place: Place, tally: &mut Tally) -> Result<usize, Stop> {
        let mut cursor = Cursor::new(bytes);
        if cursor.shape() != super::Shape::Object {
            return Err(Stop::LooksWrong);
        }
        let record = S::Record::decode(&mut cursor);
        let length = cursor.finish()?;
        if place.length == 0 {
            place.length = length as u64;
        }
        self.accept(&record, place, tally);
        Ok(length)
    }

    fn take_checked(&mut self, record: &str, place: Place, tally: &mut Tally) {
        if let Some(mut json) = Reference::new(&without_needless_escapes(record)) {
            self.accept(&S::Record::decode(&mut json), place, tally);
        }
    }

    fn likeness_of(&self, object: &str, before: &str) -> Likeness {
        let record = Reference::new(object).map(|mut json| S::Record::decode(&mut json));
        record.filter(|record| !record.may_be_nested(before)).map_or(Likeness::No, |record| record.likeness())
    }
}
