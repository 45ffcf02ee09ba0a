//! The way a format pulls its fields out of a record, whichever decoder is underneath.

use super::Text;
use crate::model::MAX_COUNT;

/// The shape of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Object,
    Array,
    String,
    /// A number, `true`, `false` or `null`.
    Scalar,
}

/// A position at one JSON value. Each method but `shape` consumes that value.
///
/// Asking for the wrong shape skips the value and gives nothing, so a mistyped field loses only itself.
pub trait Json<'a>: Sized {
    fn shape(&mut self) -> Shape;

    /// Calls `field` at each member's value, which it must consume. Returns the source.
    fn object(&mut self, field: impl FnMut(&mut Self, &[u8])) -> &'a [u8];

    /// Calls `item` at each element, which it must consume.
    fn array(&mut self, item: impl FnMut(&mut Self));

    /// The value's source.
    fn raw(&mut self) -> &'a [u8];

    /// A string. Empty for anything else.
    fn text(&mut self) -> Text<'a>;

    #[inline]
    fn skip(&mut self) {
        self.raw();
    }

    /// A string's content or a scalar's source. Tools that rewrite logs sometimes swap the two.
    #[inline]
    fn word(&mut self) -> Text<'a> {
        match self.shape() {
            Shape::Scalar => Some(self.raw()).filter(|raw| *raw != b"null").map(Text::new).unwrap_or_default(),
            _ => self.text(),
        }
    }

    fn flag(&mut self) -> bool {
        self.word().raw().eq_ignore_ascii_case(b"true")
    }

    fn number(&mut self) -> Option<f64> {
        parse_number(self.word().raw())
    }

    /// A number of things: never negative, and capped where JavaScript stops being exact.
    fn count(&mut self) -> Option<u64> {
        let digits = self.word().raw();
        if (1..16).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) {
            return Some(digits.iter().fold(0, |count, digit| count * 10 + u64::from(digit - b'0')));
        }
        parse_number(digits).filter(|number| *number >= 0.0).map(|number| (number as u64).min(MAX_COUNT))
    }

    /// Reads one member of an object and skips the rest.
    fn member<T: Default>(&mut self, name: &[u8], mut read: impl FnMut(&mut Self) -> T) -> T {
        let mut value = T::default();
        self.object(|json, key| if key == name { value = read(json) } else { json.skip() });
        value
    }
}

fn parse_number(source: &[u8]) -> Option<f64> {
    serde_json::from_slice(source).ok()
}
