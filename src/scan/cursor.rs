//! The fast decoder: one pass over a line, building nothing.
//!
//! It stops at the line's end by itself, because a newline is a control byte inside a string and is not white space
//! to it outside one. So clean lines need no separate search for their ends.
//!
//! On every line that serde_json accepts it either gives the same fields or gives up, and [`super::reference`] takes
//! over. It also accepts three kinds of line that serde_json does not, none of which changes what a field means:
//! 1. A string holds invalid UTF-8 or a malformed escape.
//! 2. A number is misspelled, such as `01`, `1e` or `NaN`.
//! 3. Inside a skipped object or array, what lies between its strings is wrong, though the nesting balances.

use super::simd::{SHORT, next_special, short_length, string_end};
use super::{Json, MAX_DEPTH, Member, Shape, Text};

/// A key's quotes and its colon.
const KEY_MARKS: usize = 3;
const KEY_WINDOW: usize = SHORT + KEY_MARKS;

/// Why the fast decoder gave up on a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    LooksWrong,
    TooDeep,
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: usize,
    stop: Option<Stop>,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, at: 0, depth: 0, stop: None }
    }

    /// After a value was consumed: the length of its line with the newline, if nothing else is on it.
    pub fn finish(mut self) -> Result<usize, Stop> {
        self.peek();
        match (self.stop, self.bytes.get(self.at)) {
            (Some(stop), _) => Err(stop),
            (None, Some(b'\n')) => Ok(self.at + 1),
            (None, None) => Ok(self.at),
            (None, Some(_)) => Err(Stop::LooksWrong),
        }
    }

    /// Jumps to the end, where every later call finds nothing, so callers need no error handling.
    #[cold]
    fn give_up(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
        self.at = self.bytes.len();
    }

    /// The next byte that is not a space, or 0 at the end.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        match self.bytes.get(self.at) {
            Some(&byte) if byte > b' ' => byte,
            _ => self.peek_after_spaces(),
        }
    }

    #[inline(never)]
    fn peek_after_spaces(&mut self) -> u8 {
        while let Some(b' ' | b'\t' | b'\r') = self.bytes.get(self.at) {
            self.at += 1;
        }
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    /// As a branch, the processor goes on to the next byte without waiting for this one.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    /// At an opening quote.
    #[inline(always)]
    fn string(&mut self) -> &'a [u8] {
        let start = self.at + 1;
        match string_end(self.bytes, start) {
            Some(end) => {
                self.at = end + 1;
                &self.bytes[start..end]
            }
            None => {
                self.give_up(Stop::LooksWrong);
                &[]
            }
        }
    }

    /// Looks at `"name":` without passing it. The usual one, short and without spaces, takes a single bounds check.
    #[inline(always)]
    fn key(&mut self) -> Option<&'a [u8]> {
        if let Some(window @ [b'"', rest @ ..]) = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk::<KEY_WINDOW>)
        {
            let length = short_length(rest);
            if rest[length] == b'"' && rest[length + 1] == b':' {
                return Some(&window[1..=length]);
            }
        }
        self.unusual_key()
    }

    /// Stays at the opening quote of a name that has an escape.
    #[inline(never)]
    fn unusual_key(&mut self) -> Option<&'a [u8]> {
        if self.peek() != b'"' {
            return None;
        }
        let (start, end) = (self.at + 1, next_special(self.bytes, self.at + 1));
        if self.bytes.get(end) != Some(&b'"') {
            return None;
        }
        self.at = end + 1;
        if !self.eat(b':') {
            self.give_up(Stop::LooksWrong);
            return None;
        }
        self.before_key(end - start);
        Some(&self.bytes[start..end])
    }

    /// Goes back by as much as `pass_key` will go on.
    fn before_key(&mut self, length: usize) {
        self.at = self.at.wrapping_sub(length + KEY_MARKS);
    }

    /// Its line is left to the reference decoder, since values may be escaped too. A part of a line that is read later
    /// has no other decoder, so reading goes on.
    #[cold]
    #[inline(never)]
    fn escaped_key(&mut self) -> Option<Box<str>> {
        self.stop.get_or_insert(Stop::LooksWrong);
        let name = (self.peek() == b'"').then(|| Box::<str>::from(self.text().decode())).filter(|_| self.eat(b':'));
        match &name {
            Some(name) => self.before_key(name.len()),
            None => self.give_up(Stop::LooksWrong),
        }
        name
    }

    #[inline(always)]
    fn scalar(&mut self) {
        match self.bytes[self.at..] {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => self.at += 4,
            [b'f', b'a', b'l', b's', b'e', ..] => self.at += 5,
            [b'-', b'I', ..] => {
                self.at += 1;
                self.not_a_number();
            }
            [b'0'..=b'9' | b'-', ..] => {
                while self.bytes.get(self.at).is_some_and(|&byte| is_in_number(byte)) {
                    self.at += 1;
                }
            }
            _ => self.not_a_number(),
        }
    }

    /// Python writes these, and one in a rewritten log should cost its field and not its record.
    #[cold]
    fn not_a_number(&mut self) {
        match ["NaN", "Infinity"].iter().find(|word| self.bytes[self.at..].starts_with(word.as_bytes())) {
            Some(word) => self.at += word.len(),
            None => self.give_up(Stop::LooksWrong),
        }
    }

    /// At an opening bracket. Counts instead of recursing, so depth costs no stack.
    #[inline(never)]
    fn skip_nested(&mut self) {
        let (bytes, mut at, mut depth) = (self.bytes, self.at, self.depth);
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            if byte == b'"' {
                let Some(end) = string_end(bytes, at) else { break };
                // Nearly always a comma or a colon follows, which saves a turn of the loop.
                at = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b',' | b':')));
                continue;
            }
            match byte {
                b'{' | b'[' if depth == MAX_DEPTH => return self.give_up(Stop::TooDeep),
                b'{' | b'[' => depth += 1,
                b'}' | b']' => {
                    depth -= 1;
                    if depth == self.depth {
                        self.at = at;
                        return;
                    }
                }
                b'\n' | b'\\' | 0 => break,
                _ => {}
            }
        }
        self.give_up(Stop::LooksWrong);
    }

    /// Walks the comma-separated inside of a bracket, or skips a value of another shape.
    #[inline(always)]
    fn list(&mut self, open: u8, close: u8, mut element: impl FnMut(&mut Self)) {
        if !self.eat(open) {
            return self.skip();
        }
        if self.eat(close) {
            return;
        }
        self.depth += 1;
        loop {
            element(self);
            if !self.eat(b',') {
                break;
            }
        }
        self.depth -= 1;
        if !self.eat(close) {
            self.give_up(Stop::LooksWrong);
        }
    }
}

#[inline(always)]
fn is_in_number(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E')
}

impl<'a> Json<'a> for Cursor<'a> {
    #[inline(always)]
    fn shape(&mut self) -> Shape {
        match self.peek() {
            b'{' => Shape::Object,
            b'[' => Shape::Array,
            b'"' => Shape::String,
            _ => Shape::Scalar,
        }
    }

    #[inline(always)]
    fn members(&mut self, mut take: impl FnMut(Member<Self>, &[u8])) -> &'a [u8] {
        self.peek();
        let start = self.at;
        let mut decoded = None;
        self.list(b'{', b'}', |cursor| {
            let key = cursor.key().or_else(|| Some(decoded.insert(cursor.escaped_key()?).as_bytes()));
            if let Some(key) = key {
                take(Member(cursor), key);
            }
        });
        &self.bytes[start..self.at]
    }

    #[inline(always)]
    fn pass_key(&mut self, length: usize) {
        self.at = self.at.wrapping_add(length + KEY_MARKS);
    }

    #[inline(always)]
    fn array(&mut self, item: impl FnMut(&mut Self)) {
        self.list(b'[', b']', item);
    }

    #[cfg_attr(target_arch = "wasm32", inline(never))]
    fn raw(&mut self) -> &'a [u8] {
        let first = self.peek();
        let start = self.at;
        match first {
            b'"' => _ = self.string(),
            b'{' | b'[' => self.skip_nested(),
            _ => self.scalar(),
        }
        &self.bytes[start..self.at]
    }

    /// Most numbers are a few digits, which are added up as they are passed.
    #[inline]
    fn digits(&mut self) -> Option<u64> {
        let window = self.bytes.get(self.at..)?.first_chunk::<16>()?;
        let (mut count, mut length) = (0, 0);
        while length < 15 && window[length].is_ascii_digit() {
            count = count * 10 + u64::from(window[length] - b'0');
            length += 1;
        }
        let is_whole = length > 0 && !is_in_number(window[length]);
        self.at += if is_whole { length } else { 0 };
        is_whole.then_some(count)
    }

    #[cfg_attr(target_arch = "wasm32", inline(never))]
    fn text(&mut self) -> Text<'a> {
        if self.peek() == b'"' {
            return Text::new(self.string());
        }
        self.skip();
        Text::default()
    }
}
