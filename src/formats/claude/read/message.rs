//! The message inside a record, and the blocks of its content.

use super::usage::LoggedUsage;
use crate::recording::Size;
use crate::scan::{Json, Shape, Text};
use std::ops::Deref;

#[derive(Debug, Default, PartialEq)]
pub struct Message<'a> {
    pub id: Text<'a>,
    pub role: Text<'a>,
    pub model: Text<'a>,
    /// `None` if the field is absent, and empty if it is null.
    pub stop_reason: Option<Text<'a>>,
    pub usage: Option<LoggedUsage<'a>>,
    pub blocks: Blocks<'a>,
}

/// Nearly every message has one block, which so needs no allocation. A `SmallVec` would pin the lifetime.
#[derive(Debug, PartialEq)]
pub enum Blocks<'a> {
    One(Block<'a>),
    Other(Vec<Block<'a>>),
}

#[derive(Debug, Default, PartialEq)]
pub struct Block<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
    /// Text, thinking, or the first text of a result.
    pub text: Text<'a>,
    /// The last text of a result.
    pub last_text: Text<'a>,
    /// What a result holds besides `text`.
    pub other_parts: Size,
    /// Of a call, or of the call that a result answers.
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub is_error: bool,
    pub input: &'a [u8],
    /// The argument that best says what a call is about.
    pub target: Text<'a>,
    pub is_target_path: bool,
}

impl<'a> Message<'a> {
    /// Claude Code wrote it in the model's place. Go and PowerShell escape the brackets when they save a log again.
    pub fn is_synthetic(&self) -> bool {
        matches!(self.model.raw(), [b'<' | b'\\', ..]) && self.model.decode() == "<synthetic>"
    }

    pub fn fill(&mut self, json: &mut impl Json<'a>) {
        json.members(|member, key| match key {
            b"id" => self.id = member.value(key).word(),
            b"role" => self.role = member.value(key).text(),
            b"model" => self.model = member.value(key).text(),
            b"stop_reason" => self.stop_reason = Some(member.value(key).text()),
            b"usage" => self.fill_usage(member.value(key)),
            b"content" => self.fill_content(member.value(key)),
            _ => member.value(key).skip(),
        });
    }

    fn fill_usage(&mut self, json: &mut impl Json<'a>) {
        match json.shape() {
            Shape::Object => self.usage.insert(LoggedUsage::default()).fill(json, true),
            _ => json.skip(),
        }
    }

    fn fill_content(&mut self, json: &mut impl Json<'a>) {
        match json.shape() {
            Shape::String => {
                *self.blocks.add() = Block { kind: Text::new(b"text"), text: json.text(), ..Block::default() }
            }
            _ => json.array(|json| self.blocks.add().fill(json)),
        }
    }
}

impl<'a> Blocks<'a> {
    /// Gives an empty one to fill where it lies, because moving a block is a call out of the wasm.
    fn add(&mut self) -> &mut Block<'a> {
        match self {
            Blocks::Other(all) if all.is_empty() => *self = Blocks::One(Block::default()),
            Blocks::Other(all) => all.push(Block::default()),
            Blocks::One(first) => *self = Blocks::Other(vec![std::mem::take(first), Block::default()]),
        }
        match self {
            Blocks::One(only) => only,
            Blocks::Other(all) => all.last_mut().expect("one has just been added"),
        }
    }
}

impl Default for Blocks<'_> {
    fn default() -> Self {
        Blocks::Other(Vec::new())
    }
}

impl<'a> Deref for Blocks<'a> {
    type Target = [Block<'a>];

    fn deref(&self) -> &[Block<'a>] {
        match self {
            Blocks::One(only) => std::slice::from_ref(only),
            Blocks::Other(all) => all,
        }
    }
}

impl<'a> Block<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>) {
        self.raw = json.members(|member, key| match key {
            b"type" => self.kind = member.value(key).text(),
            b"text" | b"thinking" => self.text = member.value(key).text(),
            b"id" | b"tool_use_id" => self.id = member.value(key).word(),
            b"name" => self.name = member.value(key).text(),
            b"is_error" => self.is_error = member.value(key).flag(),
            b"input" => self.fill_input(member.value(key)),
            b"content" => self.fill_content(member.value(key)),
            _ => member.value(key).skip(),
        });
    }

    fn fill_content(&mut self, json: &mut impl Json<'a>) {
        if json.shape() == Shape::String {
            self.text = json.text();
            self.last_text = self.text;
            return;
        }
        json.array(|json| {
            let [kind, text] = json.words(["type", "text"]);
            self.other_parts.images += u32::from(text.is_empty() && kind.raw() != b"text");
            self.other_parts.chars += if self.text.is_empty() { 0 } else { text.chars() };
            self.last_text = text.or(self.last_text);
            self.text = self.text.or(self.last_text);
        });
    }

    fn fill_input(&mut self, json: &mut impl Json<'a>) {
        let mut best = u8::MAX;
        self.input = json.object(|json, key| {
            let rank = match key {
                b"skill" => 0,
                b"command" => 1,
                b"file_path" => 2,
                b"notebook_path" => 3,
                b"pattern" => 4,
                b"url" => 5,
                b"query" => 6,
                b"path" => 7,
                b"subject" => 8,
                b"description" => 9,
                b"summary" => 10,
                _ => return json.skip(),
            };
            let text = json.text();
            if rank < best && !text.is_empty() {
                (best, self.target, self.is_target_path) = (rank, text, key.ends_with(b"path"));
            }
        });
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind.raw(), b"tool_use" | b"server_tool_use")
    }

    /// A server's own tools answer inside the assistant's message, as `web_search_tool_result` and the like.
    pub fn is_result(&self) -> bool {
        self.kind.raw().ends_with(b"tool_result")
    }

    /// Of a text or a result.
    pub fn size(&self) -> Size {
        let is_picture = matches!(self.kind.raw(), b"image" | b"document");
        let Size { chars, images } = self.other_parts;
        Size { chars: chars + self.text.chars(), images: images + u32::from(is_picture) }
    }

    pub fn is_thinking(&self) -> bool {
        matches!(self.kind.raw(), b"thinking" | b"redacted_thinking")
    }

    pub fn is_text(&self) -> bool {
        self.kind.raw() == b"text" && !self.text.is_empty()
    }
}
