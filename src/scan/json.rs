//! The way a format pulls its fields out of a record, whichever decoder is underneath.

use super::Text;

/// The shape of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Object,
    Array,
    String,
    /// A number, `true`, `false` or `null`.
    Scalar,
}

impl Shape {
    pub(super) fn of(source: &[u8]) -> Shape {
        match source.first() {
            Some(b'{') => Shape::Object,
            Some(b'[') => Shape::Array,
            Some(b'"') => Shape::String,
            _ => Shape::Scalar,
        }
    }
}

/// A position at the key of an object's member.
pub struct Member<'m, J>(pub(super) &'m mut J);

impl<'a, 'm, J: Json<'a>> Member<'m, J> {
    /// Takes the member's key. In an arm of a `match` on that, its length is a constant. So the processor can go on to the
    /// value that it foresees, without waiting for the search for the key's end.
    #[inline(always)]
    pub fn value(self, key: &[u8]) -> &'m mut J {
        self.0.pass_key(key.len());
        self.0
    }
}

/// A position at one JSON value. Each method but `shape` consumes that value.
///
/// Asking for the wrong shape skips the value and gives nothing, so a mistyped field loses only itself.
pub trait Json<'a>: Sized {
    fn shape(&mut self) -> Shape;

    /// Calls `take` with each member and its key. It must consume the member's value. Returns the source.
    fn members(&mut self, take: impl FnMut(Member<Self>, &[u8])) -> &'a [u8];

    /// Only for [`Member::value`].
    fn pass_key(&mut self, _length: usize) {}

    /// Calls `field` at each member's value. Simpler than `members`, and a tenth slower.
    #[inline(always)]
    fn object(&mut self, mut field: impl FnMut(&mut Self, &[u8])) -> &'a [u8] {
        self.members(|member, key| field(member.value(key), key))
    }

    /// Calls `item` at each element, which it must consume.
    fn array(&mut self, item: impl FnMut(&mut Self));

    /// The value's source.
    fn raw(&mut self) -> &'a [u8];

    /// A string. Empty for anything else.
    fn text(&mut self) -> Text<'a>;

    /// A shortcut for a plain whole number. Where it gives `None` it has consumed nothing.
    fn digits(&mut self) -> Option<u64> {
        None
    }

    #[inline(always)]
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
        matches!(self.word().raw(), b"true" | b"True" | b"TRUE")
    }

    fn number(&mut self) -> Option<f64> {
        self.word().number()
    }

    fn count(&mut self) -> Option<u64> {
        self.word().count()
    }

    /// Reads one member of an object and skips the rest.
    fn member<T: Default>(&mut self, name: &[u8], mut read: impl FnMut(&mut Self) -> T) -> T {
        let mut value = T::default();
        self.object(|json, key| if key == name { value = read(json) } else { json.skip() });
        value
    }

    /// The named members of an object as words, in the order asked for.
    fn words<const N: usize>(&mut self, names: [&str; N]) -> [Text<'a>; N] {
        let mut words = [Text::default(); N];
        fill_words(self, &names, &mut words);
        words
    }
}

fn fill_words<'a>(json: &mut impl Json<'a>, names: &[&str], words: &mut [Text<'a>]) {
    json.object(|json, key| match names.iter().position(|name| name.as_bytes() == key) {
        Some(at) => words[at] = json.word(),
        None => json.skip(),
    });
}
