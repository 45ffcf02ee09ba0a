//! The fast decoder: one pass over a line, building nothing.
//!
//! It stops at the line's end by itself, because a newline is a control byte inside a string and is not white space
//! to it outside one. So clean lines need no separate search for their ends.
//!
//! On every line that serde_json accepts it either gives the same fields or gives up, and [`super::reference`] takes
//! over. It also accepts three kinds of line that serde_json does not, none of which changes what a field means:
//! 1. A string holds invalid UTF-8 or a malformed escape.
//! 2. A number or literal is misspelled, such as `NaN` or `01`.
//! 3. Inside a skipped object or array, commas, colons or the kinds of bracket are wrong though the nesting balances.

use super::simd::{closing_quote, next_special};
use super::{Json, MAX_DEPTH, Shape, Text};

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

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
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

    /// Reads `"name":`. A name with an escape in it is left to the reference decoder.
    #[inline(always)]
    fn key(&mut self) -> Option<&'a [u8]> {
        if !self.eat(b'"') {
            return None;
        }
        let (start, end) = (self.at, next_special(self.bytes, self.at));
        if self.bytes.get(end) != Some(&b'"') {
            return None;
        }
        self.at = end + 1;
        self.eat(b':').then(|| &self.bytes[start..end])
    }

    fn scalar(&mut self) {
        let start = self.at;
        let mut at = start;
        while let Some(b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'+' | b'-' | b'.') = self.bytes.get(at) {
            at += 1;
        }
        self.at = at;
        if at == start {
            self.give_up(Stop::LooksWrong);
        }
    }

    /// At an opening bracket. Counts instead of recursing, so depth costs no stack.
    fn skip_nested(&mut self) {
        let (bytes, mut at, mut depth) = (self.bytes, self.at, self.depth);
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                b'"' => match string_end(bytes, at) {
                    Some(end) => at = end + 1,
                    None => break,
                },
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

/// Most strings are short and have no escape, so the cheaper search goes first.
#[inline(always)]
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let at = next_special(bytes, start);
    if bytes.get(at) == Some(&b'"') { Some(at) } else { closing_quote(bytes, at) }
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
    fn object(&mut self, mut field: impl FnMut(&mut Self, &[u8])) -> &'a [u8] {
        self.peek();
        let start = self.at;
        self.list(b'{', b'}', |cursor| match cursor.key() {
            Some(key) => field(cursor, key),
            None => cursor.give_up(Stop::LooksWrong),
        });
        &self.bytes[start..self.at]
    }

    #[inline(always)]
    fn array(&mut self, item: impl FnMut(&mut Self)) {
        self.list(b'[', b']', item);
    }

    #[inline(never)]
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

    #[inline(never)]
    fn text(&mut self) -> Text<'a> {
        if self.peek() == b'"' {
            return Text::new(self.string());
        }
        self.skip();
        Text::default()
    }
}
