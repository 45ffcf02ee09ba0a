//! What stands for text in a recording without it. A stand-in is the same on every machine, so what was grouped by the
//! text is grouped by it, and the stand-in of a stand-in is itself.

use crate::scan::hash;

const HIDDEN: &str = "hidden";

/// It has too few digits to find an account's number by trying them all.
pub fn stand_in(name: &str) -> String {
    stand_in_as(HIDDEN, name)
}

/// Such as `branch-3fa2c1`.
pub fn stand_in_as(kind: &str, text: &str) -> String {
    with_digits(kind, 6, text)
}

/// For a file's path, a command's program or an error. There are many more of those, so it is longer.
pub fn target_stand_in(text: &str) -> String {
    with_digits(HIDDEN, 8, text)
}

/// The digits of a target's stand-in. `None` for any other text.
pub fn target_id(text: &str) -> Option<&str> {
    digits_of(HIDDEN, 8, text)
}

pub fn is_stand_in(name: &str) -> bool {
    digits_of(HIDDEN, 6, name).is_some()
}

fn with_digits(kind: &str, count: usize, text: &str) -> String {
    if text.is_empty() || digits_of(kind, count, text).is_some() {
        return text.to_owned();
    }
    format!("{kind}-{:0count$x}", hash(text.as_bytes(), 0) >> (64 - 4 * count))
}

fn digits_of<'a>(kind: &str, count: usize, text: &'a str) -> Option<&'a str> {
    let digits = text.strip_prefix(kind)?.strip_prefix('-')?;
    let is_hexadecimal = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (digits.len() == count && is_hexadecimal).then_some(digits)
}
