//! JSON strings that are decoded only when, and only as far as, someone needs them.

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
        let mut end = bytes.min(self.0.len());
        while self.0.get(end).is_some_and(|byte| byte & 0xc0 == 0x80) {
            end += 1;
        }
        if memchr::memchr(b'\\', &self.0[..end]).is_none()
            && let Ok(text) = str::from_utf8(&self.0[..end])
        {
            return (Cow::Borrowed(text), false);
        }
        let (decoded, mut is_repaired) = unescape(self.0, end);
        let text = String::from_utf8(decoded).unwrap_or_else(|error| {
            is_repaired = true;
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        });
        (Cow::Owned(text), is_repaired)
    }

    /// The last `bytes` bytes or so of the source. The cut may fall inside an escape, so use it only to search in.
    pub fn end(self, bytes: usize) -> Self {
        Text(&self.0[self.0.len().saturating_sub(bytes)..])
    }

    /// The start of the string on one line, for a list.
    #[allow(dead_code)]
    pub fn preview(self, bytes: usize) -> String {
        preview(&self.decode_start(bytes * 2).0, bytes)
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

    /// About the first `bytes` bytes.
    pub fn start<'a>(&'a self, text: Text<'a>, bytes: usize) -> &'a str {
        if text.is_empty() {
            return "";
        }
        match text.decode_start(bytes) {
            (Cow::Borrowed(text), _) => text,
            (Cow::Owned(text), was_repaired) => {
                self.was_repaired.set(self.was_repaired.get() | was_repaired);
                self.arena.alloc_str(&text)
            }
        }
    }

    pub fn whole<'a>(&'a self, text: Text<'a>) -> &'a str {
        self.start(text, usize::MAX)
    }

    /// Frees the text, and tells whether any of it was not valid Unicode.
    pub fn reset(&mut self) -> bool {
        self.arena.reset();
        self.was_repaired.take()
    }
}

/// Decodes until `wanted` bytes are out and a character ends.
fn unescape(mut rest: &[u8], wanted: usize) -> (Vec<u8>, bool) {
    let (mut out, mut is_repaired) = (Vec::with_capacity(wanted + 8), false);
    while out.len() < wanted && !rest.is_empty() {
        let mut room = (wanted - out.len()).min(rest.len());
        while rest.get(room).is_some_and(|byte| byte & 0xc0 == 0x80) {
            room += 1;
        }
        let plain = memchr::memchr(b'\\', &rest[..room]).unwrap_or(room);
        out.extend_from_slice(&rest[..plain]);
        rest = &rest[plain..];
        if plain < room {
            let (character, length) = escape(rest);
            is_repaired |= character.is_none();
            out.extend_from_slice(character.unwrap_or('\u{fffd}').encode_utf8(&mut [0; 4]).as_bytes());
            rest = &rest[length..];
        }
    }
    (out, is_repaired)
}

/// The character of the escape at the start, if it has one, and the escape's length.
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
    out
}

/// `None` for an empty string.
pub fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
