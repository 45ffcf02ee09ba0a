//! The arguments of a call, where a log has them as a JSON object.

use super::rows::field;
use crate::model::Part;
use crate::recording::{Action, Size};
use crate::scan::{Cursor, Json, Shape, Text, hash};

/// Deeper values count by their source, which keeps the stack small.
const MAX_DEPTH: usize = 8;

/// The text in a value, whatever its spacing and escapes, less the members of it that are `left_out`.
pub fn size_of(source: &[u8], left_out: &[&str]) -> Size {
    fn add(json: &mut Cursor, size: &mut Size, left_out: &[&str], depth: usize) {
        match json.shape() {
            Shape::String => size.chars += json.text().chars(),
            Shape::Array if depth < MAX_DEPTH => json.array(|item| add(item, size, left_out, depth + 1)),
            Shape::Object if depth < MAX_DEPTH => {
                json.object(|json, key| match key {
                    _ if left_out.iter().any(|name| name.as_bytes() == key) => json.skip(),
                    b"source" | b"base64" if json.shape() == Shape::Object || key == b"base64" => {
                        size.images += 1;
                        json.skip();
                    }
                    _ => add(json, size, left_out, depth + 1),
                });
            }
            _ => size.chars += json.raw().iter().filter(|byte| byte.is_ascii_alphanumeric()).count() as u64,
        }
    }
    let mut size = Size::default();
    if !source.is_empty() {
        add(&mut Cursor::new(source), &mut size, left_out, 0);
    }
    size
}

/// The order of the members does not count, nor the label that the model gives a command.
pub fn input_hash(arguments: &[u8], action: Action) -> u64 {
    let mut sum = 1u64;
    Cursor::new(arguments).object(|json, key| match (key, json.raw()) {
        (b"description", _) if action == Action::Command => {}
        (key, value) => sum = sum.wrapping_add(hash(value, hash(key, 0))),
    });
    sum
}

/// A part for each argument. `edit` names the two that hold a text and its replacement, which make one part, whether
/// they stand by themselves or in a list called `edits`.
pub fn parts(arguments: &[u8], edit: [&str; 2]) -> Vec<Part> {
    let edit_in = |source: &[u8]| {
        let [before, after] = Cursor::new(source).words(edit).map(|text| text.decode().into_owned());
        (before != after).then_some(Part::Edit { before, after })
    };
    let (mut parts, mut edits) = (Vec::new(), Vec::from_iter(edit_in(arguments)));
    Cursor::new(arguments).object(|json, key| {
        let (source, edits_before) = (json.raw(), edits.len());
        if key == b"edits" {
            Cursor::new(source).array(|item| edits.extend(edit_in(item.raw())));
        }
        if edits.len() == edits_before && edit.iter().all(|name| name.as_bytes() != key) {
            let is_text = source.starts_with(b"\"");
            let text = if is_text { Cursor::new(source).text().decode() } else { String::from_utf8_lossy(source) };
            parts.push(field(Text::new(key).decode(), text));
        }
    });
    parts.extend(edits);
    parts
}
