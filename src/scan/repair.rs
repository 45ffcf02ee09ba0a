//! Finds the whole records in a damaged line.

use serde::de::IgnoredAny;

/// serde_json notices a record that begins inside a cut string within this many bytes of its brace.
const ERROR_LAG: usize = 16;

/// How sure a format is that an object is a record of its own and not a part of one.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Likeness {
    No,
    /// Records look like this, but so do some of their parts.
    Possible,
    Certain,
}

#[derive(Debug, Default)]
pub struct Salvage<'a> {
    pub records: Vec<&'a str>,
    /// Some of the line belongs to no whole record.
    pub has_rest: bool,
}

/// Judges an object, given the unfinished record in which it stands where a value was due, if any.
type Judge<'j> = &'j dyn Fn(&str, &str) -> Likeness;

/// `is_ended` is false for a last line that may still be growing.
pub fn salvage<'a>(line: &'a str, is_ended: bool, likeness: Judge) -> Salvage<'a> {
    let mut found = Salvage::default();
    for piece in line.split('\0') {
        salvage_piece(piece, is_ended, likeness, &mut found);
    }
    found
}

fn salvage_piece<'a>(mut rest: &'a str, is_ended: bool, likeness: Judge, found: &mut Salvage<'a>) {
    let mut follows_damage = found.has_rest;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '\u{feff}']);
        if rest.is_empty() {
            return;
        }
        let search_from = match object_length(rest) {
            Ok(length) => {
                let (object, after) = rest.split_at(length);
                let is_nested = after.trim_ascii_start().starts_with([',', '}', ']']);
                let needed = if is_nested { Likeness::Certain } else { Likeness::Possible };
                if !follows_damage && !is_nested || !(follows_damage && is_nested) && likeness(object, "") >= needed {
                    found.records.push(object);
                    (rest, follows_damage) = (after, false);
                    continue;
                }
                length
            }
            Err(Some(error_at)) => error_at.saturating_sub(ERROR_LAG).max(1),
            Err(None) => {
                // A cut just where a value was due makes the next record read as that value.
                let is_record =
                    |(before, object): &(&str, &str)| is_ended && likeness(object, before) == Likeness::Certain;
                found.records.extend(object_at_end(rest).filter(is_record).map(|(_, object)| object));
                rest.len()
            }
        };
        found.has_rest = true;
        follows_damage = true;
        rest = next_object(rest, search_from);
    }
}

/// The length of the object at the start, else where it goes wrong, else `None` if it is only unfinished.
fn object_length(source: &str) -> Result<usize, Option<usize>> {
    if !source.starts_with('{') {
        return Err(Some(0));
    }
    let mut values = serde_json::Deserializer::from_str(source).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => Err(Some(error.column())),
        _ => Err(None),
    }
}

/// The rest from the first `{"` at or after `from`.
fn next_object(source: &str, from: usize) -> &str {
    let bytes = source.as_bytes();
    let opens_object = |&at: &usize| bytes[at] == b'{' && bytes[at + 1..].trim_ascii_start().starts_with(b"\"");
    (from..bytes.len()).find(opens_object).map_or("", |at| &source[at..])
}

/// An unfinished value, split before the object that closes exactly at its end.
fn object_at_end(source: &str) -> Option<(&str, &str)> {
    let source = source.trim_ascii_end();
    let (mut open, mut in_string, mut is_escaped) = (Vec::new(), false, false);
    for (at, byte) in source.bytes().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'{' if !in_string => open.push(at),
            b'}' if !in_string => {
                let start = open.pop()?;
                if at + 1 == source.len() {
                    return Some(source.split_at(start));
                }
            }
            _ => {}
        }
    }
    None
}

/// A record with plain characters in place of the `\u` escapes that it does not need.
///
/// Keys and ids are compared as they are spelled, and the fast decoder, which reads some fields again, takes no key
/// with an escape.
pub fn without_needless_escapes(record: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(record.len()), record);
    while let Some(at) = rest.find('\\') {
        let code = rest.get(at + 1..at + 6).and_then(|escape| u32::from_str_radix(escape.strip_prefix('u')?, 16).ok());
        let character = code.and_then(char::from_u32).filter(|&it| it >= ' ' && it != '"' && it != '\\');
        let Some((kept, after)) = rest.split_at_checked(if character.is_some() { at } else { at + 2 }) else { break };
        plain.push_str(kept);
        plain.extend(character);
        rest = &after[if character.is_some() { 6 } else { 0 }..];
    }
    plain + rest
}
