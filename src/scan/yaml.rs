//! YAML as a [`Node`], by way of JSON in which every scalar but null is a string.

use super::Node;
use std::collections::BTreeMap;
use std::ops::Range;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// Aliases of aliases grow without bound, so those that would add more than this read as null.
const MAX_ALIAS_BYTES: usize = 8 << 20;

impl Node {
    /// The first document, as far as it can be read, and the line at which it cannot.
    ///
    /// Tags are passed over. The parser's own message is dropped, because it may quote the file.
    pub fn from_yaml(source: &str) -> (Node, Option<usize>) {
        let mut parser = Parser::new_from_str(source);
        let mut writer = JsonWriter::default();
        let mut bad_line = None;
        while writer.json.is_empty() || !writer.open.is_empty() {
            let event = match bad_line {
                Some(_) => Event::StreamEnd,
                None => parser.next_token().map(|(event, _)| event).unwrap_or_else(|error| {
                    bad_line = Some(error.marker().line());
                    Event::StreamEnd
                }),
            };
            writer.write(event);
        }
        (Node::from_json(&writer.json).unwrap_or_default(), bad_line)
    }
}

#[derive(Default)]
struct JsonWriter {
    json: String,
    open: Vec<Collection>,
    /// By id, which is the order in which they begin.
    anchors: BTreeMap<usize, Range<usize>>,
    alias_bytes: usize,
}

/// A map or a list whose end has not come yet.
struct Collection {
    is_map: bool,
    anchor: usize,
    start: usize,
    /// A map's keys count too.
    values: usize,
}

impl Collection {
    fn expects_key(&self) -> bool {
        self.is_map && self.values.is_multiple_of(2)
    }
}

impl JsonWriter {
    fn write(&mut self, event: Event) {
        match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                let is_map = matches!(event, Event::MappingStart(..));
                let start = self.begin_value();
                self.open.push(Collection { is_map, anchor, start, values: 0 });
                self.json.push(if is_map { '{' } else { '[' });
            }
            Event::MappingEnd | Event::SequenceEnd | Event::StreamEnd => match self.open.pop() {
                Some(closed) => {
                    let lacks_value = closed.is_map && !closed.expects_key();
                    self.json.push_str(if lacks_value { ":null" } else { "" });
                    self.json.push(if closed.is_map { '}' } else { ']' });
                    self.end_value(closed.start, closed.anchor);
                }
                None => self.json.push_str("null"),
            },
            Event::Scalar(text, style, anchor, _) => {
                let is_null = style == TScalarStyle::Plain && (text == "null" || text == "~");
                let start = self.begin_value();
                self.json.push_str(&serde_json::Value::from((!is_null).then_some(text)).to_string());
                self.end_value(start, anchor);
            }
            Event::Alias(anchor) => {
                let start = self.begin_value();
                match self.anchors.get(&anchor).filter(|range| self.alias_bytes + range.len() <= MAX_ALIAS_BYTES) {
                    Some(range) => self.json.extend_from_within(range.clone()),
                    None => self.json.push_str("null"),
                }
                self.alias_bytes += self.json.len() - start;
                self.end_value(start, 0);
            }
            _ => {}
        }
    }

    fn begin_value(&mut self) -> usize {
        if let Some(parent) = self.open.last().filter(|parent| parent.values > 0) {
            self.json.push(if parent.is_map && !parent.expects_key() { ':' } else { ',' });
        }
        self.json.len()
    }

    fn end_value(&mut self, start: usize, anchor: usize) {
        let Some(parent) = self.open.last_mut() else { return };
        // Only a string can be a key in JSON. Whatever was anchored inside another kind of key goes with it.
        if parent.expects_key() && !self.json[start..].starts_with('"') {
            while self.anchors.last_key_value().is_some_and(|(_, range)| range.start >= start) {
                self.anchors.pop_last();
            }
            self.json.replace_range(start.., "\"\"");
        } else if anchor != 0 {
            self.anchors.insert(anchor, start..self.json.len());
        }
        parent.values += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_aliases_odd_keys_and_the_start_of_a_damaged_file() {
        let (root, bad_line) = Node::from_yaml("a: &x {n: 1, no: ~}\n? [k]\n: v\nb: [*x, 'null']\nc: \"cut");
        assert_eq!(root.source(), r#"{"a":{"n":"1","no":null},"":"v","b":[{"n":"1","no":null},"null"],"c":null}"#);
        assert_eq!(bad_line, Some(5));
        assert_eq!(Node::from_yaml("").0.source(), "null");
    }

    #[test]
    fn aliases_of_aliases_stay_small() {
        let levels: String = (1..60).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
        let (root, _) = Node::from_yaml(&format!("k0: &a0 word\n{levels}last: here"));
        assert!(root.source().len() < 2 * MAX_ALIAS_BYTES);
        assert_eq!(root.text("last"), "here");
    }
}
