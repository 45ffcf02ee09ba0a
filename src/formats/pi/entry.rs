//! The fields of a line that are read. An entry and the message in it share few keys, so one shape holds both.

use crate::model::{Timestamp, Usage};
use crate::recording::Size;
use crate::scan::{Fields, Json, Likeness, Shape, Text};

#[derive(Default)]
pub struct Entry<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
    pub role: Text<'a>,
    pub id: Text<'a>,
    pub parent_id: Text<'a>,
    /// When the entry was written. A message inside another's result has only the two below.
    written_at: Option<Timestamp>,
    pub began_at: Option<Timestamp>,
    duration_ms: u64,
    pub cwd: Text<'a>,
    pub parent_session: Text<'a>,
    /// The session's name, or a summary.
    pub text: Text<'a>,
    pub content: Vec<Block<'a>>,
    pub model: Text<'a>,
    pub response_id: Text<'a>,
    pub usage: Option<Spent>,
    pub stop_reason: Text<'a>,
    pub error: Text<'a>,
    pub call_id: Text<'a>,
    pub tool_name: Text<'a>,
    pub is_error: bool,
    pub tokens_before: Option<u64>,
    pub command: Text<'a>,
    pub output: Text<'a>,
    pub is_out_of_context: bool,
    /// These are kept as source, since few entries have them.
    pub details: &'a [u8],
    pub nested_calls: &'a [u8],
    pub system_message: &'a [u8],
}

#[derive(Default)]
pub struct Block<'a> {
    pub kind: Text<'a>,
    /// Text, thinking, or a picture in base64.
    pub text: Text<'a>,
    pub media_type: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub arguments: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub usage: Usage,
    pub hour_cache_tokens: u64,
    pub thinking_tokens: Option<u64>,
    pub usd: Option<f64>,
    /// `usd` is what the provider charged, and not Pi's estimate.
    pub is_billed: bool,
    pub has_bad_number: bool,
}

impl<'a> Fields<'a> for Entry<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut entry = Entry::default();
        entry.raw = entry.fill(json, true);
        entry
    }

    fn likeness(&self) -> Likeness {
        if self.kind.is_empty() || self.written_at.is_none() { Likeness::No } else { Likeness::Certain }
    }
}

impl<'a> Entry<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>, is_top: bool) -> &'a [u8] {
        json.object(|json, key| match key {
            b"type" if is_top => self.kind = json.text(),
            b"id" if is_top => self.id = json.word(),
            b"message" if is_top => _ = self.fill(json, false),
            b"parentId" => self.parent_id = json.word(),
            b"role" => self.role = json.text(),
            b"timestamp" if json.shape() == Shape::String => self.written_at = Timestamp::parse(json.text().raw()),
            b"timestamp" => self.began_at = json.number().and_then(|millis| Timestamp::from_millis(millis as i64)),
            b"durationMs" => self.duration_ms = json.count().unwrap_or(0),
            b"cwd" => self.cwd = json.text(),
            b"parentSession" | b"branchedFrom" => self.parent_session = json.text(),
            b"name" | b"summary" => self.text = json.text(),
            b"content" if json.shape() == Shape::String => {
                self.content.push(Block { kind: Text::new(b"text"), text: json.text(), ..Block::default() });
            }
            b"content" => json.array(|json| self.content.push(Block::decode(json))),
            b"model" | b"modelId" => self.model = self.model.or(json.text()),
            // What answered, where a router chose.
            b"responseModel" => self.model = json.text().or(self.model),
            b"responseId" => self.response_id = json.text(),
            b"usage" => self.usage = Some(Spent::decode(json)),
            b"stopReason" => self.stop_reason = json.text(),
            b"errorMessage" => self.error = json.text(),
            b"toolCallId" => self.call_id = json.word(),
            b"toolName" => self.tool_name = json.text(),
            b"isError" => self.is_error = json.flag(),
            b"tokensBefore" => self.tokens_before = json.count(),
            b"command" => self.command = json.text(),
            b"output" => self.output = json.text(),
            b"excludeFromContext" => self.is_out_of_context = json.flag(),
            b"details" => self.details = json.raw(),
            b"nestedCalls" => self.nested_calls = json.raw(),
            b"systemMessage" => self.system_message = json.raw(),
            _ => json.skip(),
        })
    }

    /// When it was whole. A response's own time is that of its request.
    pub fn time(&self) -> Option<Timestamp> {
        let length = if self.role.raw() == b"assistant" { self.duration_ms as i64 } else { 0 };
        self.written_at.or_else(|| Timestamp::from_millis(self.began_at?.millis() + length))
    }

    pub fn first_text(&self) -> Text<'a> {
        self.content.iter().find(|block| block.kind.raw() == b"text").map(|block| block.text).unwrap_or_default()
    }

    pub fn size(&self) -> Size {
        let (pictures, texts): (Vec<_>, Vec<_>) = self.content.iter().partition(|block| block.is_picture());
        Size { chars: texts.iter().map(|block| block.text.chars()).sum(), images: pictures.len() as u32 }
    }
}

impl<'a> Block<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut block = Block::default();
        json.object(|json, key| match key {
            b"type" => block.kind = json.text(),
            b"text" | b"thinking" | b"data" => block.text = json.text(),
            b"mimeType" => block.media_type = json.text(),
            b"id" => block.id = json.word(),
            b"name" => block.name = json.text(),
            b"arguments" => block.arguments = json.raw(),
            _ => json.skip(),
        });
        block
    }

    pub fn is_picture(&self) -> bool {
        self.kind.raw() == b"image"
    }
}

impl Spent {
    pub fn decode<'a, J: Json<'a>>(json: &mut J) -> Self {
        let (mut spent, mut has_bad_number) = (Spent::default(), false);
        let mut count = |json: &mut J| {
            let word = json.word();
            has_bad_number |= !word.is_empty() && word.count().is_none();
            word.count().unwrap_or(0)
        };
        json.object(|json, key| match key {
            b"input" => spent.usage.input_tokens = count(json),
            b"output" => spent.usage.output_tokens = count(json),
            b"cacheRead" => spent.usage.cache_read_input_tokens = count(json),
            b"cacheWrite" => spent.usage.cache_creation_input_tokens = count(json),
            b"cacheWrite1h" => spent.hour_cache_tokens = count(json),
            b"reasoning" => spent.thinking_tokens = json.count(),
            b"cost" if json.shape() == Shape::Object => {
                let [total, is_billed] = json.words(["total", "totalFromProvider"]);
                (spent.usd, spent.is_billed) = (total.number(), is_billed.raw() == b"true");
            }
            b"cost" => spent.usd = json.number(),
            _ => json.skip(),
        });
        // Pi logs 0 for a model that it has no price for.
        Spent { usd: spent.usd.filter(|&usd| usd > 0.0), has_bad_number, ..spent }
    }
}
