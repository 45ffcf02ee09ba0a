//! A document as a tree, in which whatever is missing or has another shape reads as empty.
//!
//! serde_json checks the whole text once. After that a value is taken apart only when it is asked about, and a list
//! one item at a time, so that a large part of a document costs no memory beyond its text.

use super::{Shape, Text};
use crate::model::MAX_COUNT;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// One value. A path such as `meta.question` leads to a value below it, and the empty path to itself.
#[derive(Clone, Default)]
pub struct Node {
    document: Rc<str>,
    range: Range<usize>,
    members: OnceCell<Box<[(String, Node)]>>,
    unescaped: OnceCell<Box<str>>,
}

impl Node {
    /// `None` unless all of `source` is one JSON value.
    pub fn from_json(source: &str) -> Option<Node> {
        Node::from_strict_json(source).or_else(|| Node::from_strict_json(&quote_non_numbers(source)?))
    }

    fn from_strict_json(source: &str) -> Option<Node> {
        let value = serde_json::from_str::<&RawValue>(source).ok()?.get();
        Some(Node {
            document: value.into(),
            range: 0..value.len(),
            members: OnceCell::new(),
            unescaped: OnceCell::new(),
        })
    }

    /// JSON that was cut off, up to its last whole value.
    pub fn from_cut_json(source: &str) -> Option<Node> {
        Node::from_json(&close_brackets(source))
    }

    /// The value as JSON.
    pub fn source(&self) -> &str {
        &self.document[self.range.clone()]
    }

    pub fn shape(&self) -> Shape {
        Shape::of(self.source().as_bytes())
    }

    /// A member of an object. Unlike a path, the key may hold dots.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    pub fn at(&self, path: &str) -> Option<&Node> {
        path.split_terminator('.').try_fold(self, Node::get)
    }

    /// The keys and values of an object.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Node)> {
        let members = (self.shape() == Shape::Object).then(|| self.members.get_or_init(|| self.each("").collect()));
        members.into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }

    /// The members of the object at a path, or the items of the list there with empty keys.
    pub fn each(&self, path: &str) -> impl Iterator<Item = (String, Node)> + use<'_> {
        let parent = self.at(path).filter(|node| matches!(node.shape(), Shape::Object | Shape::Array));
        let mut offset = parent.map_or(0, |parent| parent.range.start + 1);
        std::iter::from_fn(move || {
            let parent = parent?;
            let key = match parent.shape() {
                Shape::Object => parent.next_value(&mut offset)?.text("").to_owned(),
                _ => String::new(),
            };
            Some((key, parent.next_value(&mut offset)?))
        })
    }

    /// As [`Node::each`], without the keys.
    pub fn items(&self, path: &str) -> impl Iterator<Item = Node> + use<'_> {
        self.each(path).map(|(_, node)| node)
    }

    /// The key or value inside this one that follows `offset`, which moves past it.
    fn next_value(&self, offset: &mut usize) -> Option<Node> {
        let rest = self.document[*offset..self.range.end].trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let length = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?.get().len();
        let start = self.range.end - rest.len();
        *offset = start + length;
        let document = Rc::clone(&self.document);
        Some(Node { document, range: start..*offset, members: OnceCell::new(), unescaped: OnceCell::new() })
    }

    /// A string's content, or a number or a flag as it is written. Empty for null, an object and a list.
    pub fn text(&self, path: &str) -> &str {
        let Some(node) = self.at(path) else { return "" };
        let source = node.source();
        match node.shape() {
            Shape::String => {
                let inside = &source[1..source.len() - 1];
                let unescape = || Text::new(inside.as_bytes()).decode().into();
                if inside.contains('\\') { node.unescaped.get_or_init(unescape) } else { inside }
            }
            Shape::Scalar if source != "null" => source,
            _ => "",
        }
    }

    /// The first of these paths that has a text.
    pub fn first_text(&self, paths: &[&str]) -> &str {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// Never negative, and small enough to add up.
    pub fn number(&self, path: &str) -> Option<f64> {
        Text::new(self.text(path).as_bytes()).number().filter(|number| (0.0..=MAX_COUNT as f64).contains(number))
    }

    /// Something is there, and it cannot be a count.
    pub fn is_bad_number(&self, path: &str) -> bool {
        !self.text(path).is_empty() && self.number(path).is_none()
    }

    pub fn count(&self, path: &str) -> u64 {
        self.number(path).unwrap_or_default() as u64
    }

    /// Seconds, as milliseconds.
    pub fn millis(&self, path: &str) -> Option<i64> {
        self.number(path).filter(|seconds| *seconds < 1e12).map(|seconds| (seconds * 1000.0) as i64)
    }
}

/// The bytes that are in no string, with their offsets.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    text.bytes().enumerate().filter(move |(_, byte)| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if is_in_string => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ => return !is_in_string,
        }
        false
    })
}

/// Python writes these words, and one should cost its field and not its document. `None` if the text has none.
fn quote_non_numbers(text: &str) -> Option<String> {
    let (mut quoted, mut copied) = (String::new(), 0);
    for (at, _) in outside_strings(text).filter(|(_, byte)| matches!(byte, b'N' | b'I' | b'-')) {
        let word = ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| text[at..].starts_with(word));
        if let Some(word) = word.filter(|_| at >= copied) {
            quoted.extend([&text[copied..at], "\"", word, "\""]);
            copied = at + word.len();
        }
    }
    (copied > 0).then(|| quoted + &text[copied..])
}

/// Drops what follows the last whole value, and closes the brackets that are open there.
fn close_brackets(text: &str) -> String {
    let (mut closers, mut end, mut open_at_end) = (Vec::new(), 0, 0);
    for (at, byte) in outside_strings(text) {
        match byte {
            b'{' => closers.push('}'),
            b'[' => closers.push(']'),
            b',' => (end, open_at_end) = (at, closers.len()),
            b'}' | b']' => {
                closers.pop();
                (end, open_at_end) = (at + 1, closers.len());
                if closers.is_empty() {
                    break;
                }
            }
            _ => {}
        }
    }
    text[..end].to_owned() + &closers[..open_at_end].iter().rev().collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_is_there_and_nothing_for_the_rest() {
        let source =
            r#" { "a" : {"b":"x\ty\ud800", "n": "12", "no":null}, "l\u0069st": [ 1 , {"k":true},"]" ], "a": 2 } "#;
        let root = Node::from_json(source).unwrap();
        assert_eq!((root.text("a.b"), root.count("a.n")), ("x\ty\u{fffd}", 12));
        assert_eq!(["a", "a.no", "a.b.c", "list", "list.k", "missing"].map(|path| root.text(path)), [""; 6]);
        let items: Vec<_> = root.items("list").map(|item| item.first_text(&["k", ""]).to_owned()).collect();
        assert_eq!(items, ["1", "true", "]"]);
        assert_eq!(root.each("a").map(|(key, _)| key).collect::<Vec<_>>(), ["b", "n", "no"]);
        assert_eq!((root.items("a.b").count(), Node::default().items("").count()), (0, 0));
    }

    #[test]
    fn keeps_the_whole_values_of_a_cut_document() {
        let source = r#"{"a":[1,{"b":"},"}],"c":"cut he"#;
        assert!(Node::from_json(source).is_none());
        assert_eq!(Node::from_cut_json(source).unwrap().source(), r#"{"a":[1,{"b":"},"}]}"#);
    }

    #[test]
    fn a_word_that_python_writes_for_a_number_costs_only_its_field() {
        let root = Node::from_json(r#"{"a":NaN,"b":-Infinity,"c":Infinity,"d":"é \" NaN","e":7}"#).unwrap();
        assert_eq!(["a", "b", "c", "e", "f"].map(|path| root.is_bad_number(path)), [true, true, true, false, false]);
        assert_eq!((root.text("d"), root.count("e")), ("é \" NaN", 7));
    }

    #[test]
    fn nesting_does_not_use_the_stack() {
        let source = format!(r#"{{"deep":{}{},"after":1}}"#, "[".repeat(200_000), "]".repeat(200_000));
        assert_eq!(Node::from_json(&source).unwrap().count("after"), 1);
    }
}
