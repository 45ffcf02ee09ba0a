//! JSON strings that are decoded only when, and only as far as, someone needs them.

use super::simd::{STRIDE, WIDTH, ascii, next_special, plain_ascii, plain_length, simple_chars};
use crate::model::MAX_COUNT;
use bumpalo::Bump;
use std::borrow::Cow;
use std::cell::Cell;

/// The source of a JSON string, between its quotes. Empty also stands for absent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    pub fn new(raw: &'a [u8]) -> Self {
        Text(raw)
    }

    pub fn raw(self) -> &'a [u8] {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }

    pub fn number(self) -> Option<f64> {
        serde_json::from_slice(self.0).ok()
    }

    /// A number of things: never negative, and capped where JavaScript stops being exact.
    #[inline]
    pub fn count(self) -> Option<u64> {
        if (1..16).contains(&self.0.len()) && self.0.iter().all(u8::is_ascii_digit) {
            return Some(self.0.iter().fold(0, |count, digit| count * 10 + u64::from(digit - b'0')));
        }
        self.number().filter(|number| *number >= 0.0).map(|number| (number as u64).min(MAX_COUNT))
    }

    /// The whole string. What is not valid Unicode becomes U+FFFD.
    pub fn decode(self) -> Cow<'a, str> {
        self.decode_start(usize::MAX).0
    }

    /// At least the first `bytes` bytes of the string, and whether any of it had to be replaced.
    pub fn decode_start(self, bytes: usize) -> (Cow<'a, str>, bool) {
        if let Some(text) = self.plain_start(bytes) {
            return (Cow::Borrowed(text), false);
        }
        let mut buffer = vec![0; self.room_for(bytes)];
        let (text, is_repaired) = unescape(self.0, &mut buffer);
        (Cow::Owned(text.into_owned()), is_repaired)
    }

    #[inline]
    fn plain_start(self, bytes: usize) -> Option<&'a str> {
        plain_ascii(&self.0[..bytes.min(self.0.len())])
    }

    fn room_for(self, bytes: usize) -> usize {
        bytes.min(self.0.len()) + WIDTH
    }

    /// How many characters the string has, without decoding it.
    pub fn chars(self) -> u64 {
        let (mut rest, mut count) = (self.0, 0);
        while !rest.is_empty() {
            let (length, chars) = match rest.first_chunk() {
                Some(stride) => simple_chars(stride),
                None => {
                    let mut padded = [b' '; STRIDE + 1];
                    padded[..rest.len()].copy_from_slice(rest);
                    let (length, chars) = simple_chars(&padded);
                    (length.min(rest.len()), chars - length.saturating_sub(rest.len()))
                }
            };
            (rest, count) = (&rest[length..], count + chars as u64);
            while length < STRIDE && rest.first() == Some(&b'\\') {
                (rest, count) = (&rest[escape(rest).1..], count + 1);
            }
        }
        count
    }

    /// The start of the string on one line, for a list.
    pub fn preview(self, bytes: usize) -> String {
        preview(&self.decode_start(bytes * 2).0, bytes)
    }

    /// The last `bytes` bytes or so of the source. The cut may fall inside an escape, so use it only to search in.
    pub fn end(self, bytes: usize) -> Self {
        Text(&self.0[self.0.len().saturating_sub(bytes)..])
    }
}

/// Holds the decoded text of one record, so that its facts can borrow all their strings alike.
#[derive(Default)]
pub struct Texts {
    arena: Bump,
    was_repaired: Cell<bool>,
}

impl Texts {
    /// An id or a name. The cap keeps a hostile log from filling the memory.
    pub fn name<'a>(&'a self, text: Text<'a>) -> &'a str {
        self.start(text, 1024)
    }

    /// For a name that is decoded only when it changes. To report its repair would depend on where reading resumed.
    pub fn quiet_name<'a>(&'a self, text: Text<'a>) -> &'a str {
        let was_repaired = self.was_repaired.get();
        let name = self.name(text);
        self.was_repaired.set(was_repaired);
        name
    }

    /// About the first `bytes` bytes.
    #[inline]
    pub fn start<'a>(&'a self, text: Text<'a>, bytes: usize) -> &'a str {
        if text.is_empty() { "" } else { self.decoded(text, bytes) }
    }

    #[inline(never)]
    fn decoded<'a>(&'a self, text: Text<'a>, bytes: usize) -> &'a str {
        text.plain_start(bytes).unwrap_or_else(|| {
            let (text, was_repaired) = unescape(text.0, self.arena.alloc_slice_fill_copy(text.room_for(bytes), 0));
            self.was_repaired.set(self.was_repaired.get() | was_repaired);
            match text {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => self.arena.alloc_str(&text),
            }
        })
    }

    pub fn whole<'a>(&'a self, text: Text<'a>) -> &'a str {
        self.start(text, usize::MAX)
    }

    /// For a text that does not lie in the record as it is, or that is lent for less long, as a key is.
    pub fn keep(&self, text: &str) -> &str {
        self.arena.alloc_str(text)
    }

    /// Frees the text, and tells whether any of it was not valid Unicode.
    pub fn reset(&mut self) -> bool {
        self.arena.reset();
        self.was_repaired.take()
    }
}

/// Decodes until all but the last block of `out` is full and a character ends. Also tells if anything was replaced.
///
/// Whole blocks are copied and then written over, because copying a few bytes is a slow call in wasm.
fn unescape<'o>(source: &[u8], out: &'o mut [u8]) -> (Cow<'o, str>, bool) {
    const NEVER_UTF8: u8 = 0xff;
    let (wanted, mut read, mut written) = (out.len() - WIDTH, 0, 0);
    while written < wanted {
        if let (Some(block), Some(room)) = (source[read..].first_chunk(), out[written..].first_chunk_mut()) {
            *room = *block;
            let plain = plain_length(block).min(wanted - written);
            (read, written) = (read + plain, written + plain);
            if plain == WIDTH || written == wanted {
                continue;
            }
        }
        let (length, bytes) = match source[read..] {
            [] => break,
            [b'\\', ..] => {
                let (character, length) = escape(&source[read..]);
                out[written] = character.map_or(NEVER_UTF8, |character| character as u8);
                let wide = character.filter(|character| !character.is_ascii());
                (length, wide.map_or(1, |character| character.encode_utf8(&mut out[written..]).len()))
            }
            [byte, ..] => {
                out[written] = byte;
                (1, 1)
            }
        };
        (read, written) = (read + length, written + bytes);
    }
    for &byte in source[read..].iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80) {
        out[written] = byte;
        written += 1;
    }
    if let Some(text) = ascii(&out[..written]) {
        return (Cow::Borrowed(text), false);
    }
    let text = str::from_utf8(&out[..written]).map_or_else(|_| String::from_utf8_lossy(&out[..written]), Cow::Borrowed);
    let is_repaired = matches!(text, Cow::Owned(_));
    (text, is_repaired)
}

/// The character of the escape at the start, if it has one, and the escape's length.
#[inline(always)]
fn escape(source: &[u8]) -> (Option<char>, usize) {
    let character = match source.get(1) {
        Some(b'n') => '\n',
        Some(b't') => '\t',
        Some(b'r') => '\r',
        Some(b'b') => '\u{8}',
        Some(b'f') => '\u{c}',
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
        _ => {
            let Some(first) = code_unit(source) else { return (None, 1) };
            return match char::decode_utf16([first].into_iter().chain(code_unit(&source[6..]))).next() {
                Some(Ok(character)) => (Some(character), 6 * character.len_utf16()),
                _ => (None, 6),
            };
        }
    };
    (Some(character), 2)
}

fn code_unit(source: &[u8]) -> Option<u16> {
    let digits = source.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)? as u16))
}

/// About the first `bytes` bytes of `text` with white space folded, ending in `…` if there was more.
pub fn preview(text: &str, bytes: usize) -> String {
    lent_preview(text, bytes).into_owned()
}

/// The same, without a copy where that would change nothing.
pub fn lent_preview(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes && is_folded(text.as_bytes()) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(bytes.min(text.len()) + 4);
    for word in text.split_ascii_whitespace() {
        if !out.is_empty() {
            out.push(' ');
        }
        let mut room = bytes.saturating_sub(out.len());
        if word.len() > room {
            while !word.is_char_boundary(room) {
                room -= 1;
            }
            out.push_str(&word[..room]);
            out.push('…');
            break;
        }
        out.push_str(word);
    }
    Cow::Owned(out)
}

/// Most paths and commands are, and copying them word by word is slow.
fn is_folded(text: &[u8]) -> bool {
    let is_lone = |at: usize| at > 0 && text.get(at + 1).is_some_and(|&next| next != b' ');
    next_special(text, 0) == text.len() && memchr::memchr_iter(b' ', text).all(is_lone)
}

/// `None` for an empty string.
pub fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_counted_wherever_escapes_fall() {
        let pieces = ["a", "u", "plain words ", "é", "日本", "🙂", r"\n", r#"\""#, r"\\", r"\u00e9", r"\ud83d\ude42"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let source: String = (0..random.usize(..90)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let decoded: String = serde_json::from_str(&format!("\"{source}\"")).unwrap();
            assert_eq!(Text::new(source.as_bytes()).chars(), decoded.chars().count() as u64, "{source}");
        }
    }
}
