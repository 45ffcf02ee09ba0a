//! A small document as a tree, from JSON or YAML. Whatever is missing or has another shape reads as empty.

use crate::model::MAX_COUNT;
use crate::scan::{Json, Reference, Shape, Text};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// Freeing a tree recurses, so what lies deeper than this, and an alias of anything higher, reads as empty.
const MAX_YAML_DEPTH: usize = 32;

#[derive(Default)]
pub struct Node {
    /// A scalar's text, or the source of JSON that was not taken apart. Empty for null.
    pub text: String,
    /// The items of a list have empty keys.
    children: Vec<(String, Rc<Node>)>,
    height: usize,
}

impl Node {
    /// Takes JSON apart to a depth.
    pub fn from_json(source: &str, depth: usize) -> Option<Node> {
        Reference::new(source).map(|mut json| Node::read(&mut json, depth))
    }

    fn read(json: &mut Reference, depth: usize) -> Node {
        let mut node = Node::default();
        let mut add = |json: &mut Reference, key: &[u8]| {
            node.children.push((String::from_utf8_lossy(key).into_owned(), Rc::new(Node::read(json, depth - 1))));
        };
        match json.shape() {
            Shape::String | Shape::Scalar => node.text = json.word().decode().into_owned(),
            _ if depth == 0 => node.text = String::from_utf8_lossy(json.raw()).into_owned(),
            Shape::Object => _ = json.object(add),
            Shape::Array => json.array(|json| add(json, b"")),
        }
        node
    }

    /// The first document, as far as it can be read, and the line at which it cannot.
    ///
    /// An alias shares its anchor's node and is never expanded. Tags are passed over. The parser's own message is
    /// dropped, because it may quote the file.
    pub fn from_yaml(source: &str) -> (Rc<Node>, Option<usize>) {
        let mut parser = Parser::new_from_str(source);
        let mut anchors: FxHashMap<usize, Rc<Node>> = FxHashMap::default();
        let mut open: Vec<OpenNode> = Vec::new();
        let mut bad_line = None;
        loop {
            let event = if bad_line.is_some() {
                Event::MappingEnd
            } else {
                parser.next_token().map(|(event, _)| event).unwrap_or_else(|error| {
                    bad_line = Some(error.marker().line());
                    Event::MappingEnd
                })
            };
            let (node, anchor) = match event {
                Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                    let is_map = matches!(event, Event::MappingStart(..));
                    open.push(OpenNode { is_map, anchor, ..OpenNode::default() });
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd | Event::StreamEnd => {
                    let closed = open.pop().unwrap_or_default();
                    (Rc::new(closed.node), closed.anchor)
                }
                Event::Scalar(text, TScalarStyle::Plain, anchor, _) if text == "null" || text == "~" => {
                    (Rc::default(), anchor)
                }
                Event::Scalar(text, _, anchor, _) => (Rc::new(Node { text, ..Node::default() }), anchor),
                Event::Alias(anchor) => (anchors.get(&anchor).cloned().unwrap_or_default(), 0),
                _ => continue,
            };
            if anchor != 0 && node.height <= MAX_YAML_DEPTH {
                anchors.insert(anchor, Rc::clone(&node));
            }
            let node = if open.len() > MAX_YAML_DEPTH { Rc::default() } else { node };
            match open.last_mut() {
                Some(parent) => parent.add(node),
                None => return (node, bad_line),
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    /// The node at a path such as `meta.question`.
    pub fn at(&self, path: &str) -> Option<&Node> {
        path.split('.').try_fold(self, Node::get)
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.children.iter().map(|(key, node)| (key.as_str(), &**node))
    }

    /// The keys and children of the node at a path.
    pub fn each(&self, path: &str) -> impl Iterator<Item = (&str, &Node)> {
        self.at(path).map_or(&[][..], |node| &node.children).iter().map(|(key, node)| (key.as_str(), &**node))
    }

    pub fn text(&self, path: &str) -> &str {
        self.at(path).map_or("", |node| &node.text)
    }

    /// The first of these paths that has a text.
    pub fn first_text(&self, paths: &[&str]) -> &str {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// Never negative, and small enough to add up.
    pub fn number(&self, path: &str) -> Option<f64> {
        Text::new(self.text(path).as_bytes()).number().filter(|number| (0.0..=MAX_COUNT as f64).contains(number))
    }

    pub fn count(&self, path: &str) -> u64 {
        self.number(path).unwrap_or_default() as u64
    }

    /// Seconds, as milliseconds.
    pub fn millis(&self, path: &str) -> Option<i64> {
        self.number(path).filter(|seconds| *seconds < 1e12).map(|seconds| (seconds * 1000.0) as i64)
    }
}

/// A YAML collection whose end has not come yet.
#[derive(Default)]
struct OpenNode {
    node: Node,
    is_map: bool,
    anchor: usize,
    key: Option<String>,
}

impl OpenNode {
    fn add(&mut self, child: Rc<Node>) {
        let key = self.key.take();
        if self.is_map && key.is_none() {
            // No wanted key is long, and an alias could repeat a long one without end.
            self.key = Some(if child.text.len() <= 64 { child.text.clone() } else { String::new() });
        } else {
            self.node.height = self.node.height.max(child.height + 1);
            self.node.children.push((key.unwrap_or_default(), child));
        }
    }
}
