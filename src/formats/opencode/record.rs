//! The wanted fields of a session, a message and a part. Versions 1 and 2 name many of them differently.

use crate::model::Timestamp;
use crate::scan::{Fields, Json, Likeness, Shape, Text};

/// A line of a stored session, or a whole export.
#[derive(Default)]
pub struct Record<'a> {
    pub raw: &'a [u8],
    pub session: Option<Session<'a>>,
    pub messages: Vec<Message<'a>>,
    pub is_end: bool,
}

#[derive(Default)]
pub struct Session<'a> {
    pub id: Text<'a>,
    pub parent_id: Text<'a>,
    pub title: Text<'a>,
    pub directory: Text<'a>,
    pub version: Text<'a>,
    pub agent: Text<'a>,
    pub times: Times,
}

#[derive(Default)]
pub struct Message<'a> {
    pub raw: &'a [u8],
    pub id: Text<'a>,
    /// Its role in version 1, and its type in version 2.
    pub kind: Text<'a>,
    pub is_version_1: bool,
    pub agent: Text<'a>,
    pub model: Text<'a>,
    pub provider: Text<'a>,
    pub times: Times,
    pub tokens: Tokens<'a>,
    pub usd: Option<f64>,
    pub finish: Text<'a>,
    pub error: Failure<'a>,
    /// In version 1, it is the summary of a compaction.
    pub is_summary: bool,
    /// The rest is version 2's. `text` is also a compaction's summary, and a shell command's output.
    pub text: Text<'a>,
    pub name: Text<'a>,
    pub status: Text<'a>,
    pub reason: Text<'a>,
    /// The name and the text of each.
    pub skills: Vec<[Text<'a>; 2]>,
    /// For a subagent's report: its session and its type.
    pub sender: [Text<'a>; 2],
    pub parts: Vec<Part<'a>>,
}

#[derive(Default)]
pub struct Part<'a> {
    pub kind: Text<'a>,
    pub text: Text<'a>,
    pub times: Times,
    /// The program wrote it in the user's name.
    pub is_synthetic: bool,
    /// It was shown to the user, and not sent.
    pub is_ignored: bool,
    pub is_automatic: bool,
    pub call_id: Text<'a>,
    /// The tool, the file, or the command that started a subagent.
    pub name: Text<'a>,
    pub status: Text<'a>,
    pub input: &'a [u8],
    /// The texts and the files that a tool gave back.
    pub output: Vec<Part<'a>>,
    pub error: Failure<'a>,
    pub exit_code: Text<'a>,
    pub child_id: Text<'a>,
    pub media_type: Text<'a>,
    /// A file's address, which may be a `data:` one, or its base64.
    pub data: Text<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    pub start: Option<Timestamp>,
    /// When a response was all there, or when a tool began to run.
    pub middle: Option<Timestamp>,
    pub end: Option<Timestamp>,
}

#[derive(Default)]
pub struct Tokens<'a> {
    pub total: Text<'a>,
    pub input: Text<'a>,
    pub output: Text<'a>,
    pub reasoning: Text<'a>,
    pub cache_read: Text<'a>,
    pub cache_write: Text<'a>,
}

#[derive(Default)]
pub struct Failure<'a> {
    pub kind: Text<'a>,
    pub message: Text<'a>,
}

/// A tool's result holds parts, and a stored part is wrapped once. No more than that is followed.
const MAX_NESTING: usize = 3;

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let (mut record, mut message) = (Record::default(), Message::default());
        record.raw = json.object(|json, key| match key {
            b"opencodeSession" => record.session = Some(Session::decode(json)),
            b"opencodeEnd" => record.is_end = !json.raw().is_empty(),
            _ => message.read(json, key),
        });
        if !message.id.is_empty() {
            record.messages.push(Message { raw: record.raw, ..message });
        }
        record
    }

    fn likeness(&self) -> Likeness {
        let is_message = self.messages.iter().any(|message| message.id.raw().starts_with(b"msg_"));
        if self.session.is_some() || self.is_end || is_message { Likeness::Certain } else { Likeness::No }
    }
}

impl<'a> Record<'a> {
    pub fn of_export(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.raw = json.object(|json, key| match key {
            b"info" => record.session = Some(Session::decode(json)),
            b"messages" => json.array(|json| {
                let mut message = Message::default();
                message.raw = json.object(|json, key| message.read(json, key));
                record.messages.push(message);
            }),
            _ => json.skip(),
        });
        record
    }
}

impl<'a> Session<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut session = Session::default();
        json.object(|json, key| match key {
            b"id" => session.id = json.text(),
            b"parentID" => session.parent_id = json.text(),
            b"title" => session.title = json.text(),
            b"directory" => session.directory = json.text(),
            b"location" => session.directory = json.member(b"directory", Json::text),
            b"version" => session.version = json.text(),
            b"agent" => session.agent = json.text(),
            b"time" => session.times = Times::decode(json),
            _ => json.skip(),
        });
        session
    }
}

impl<'a> Message<'a> {
    fn read(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"info" => _ = json.object(|json, key| self.read_info(json, key)),
            _ => self.read_info(json, key),
        }
    }

    fn read_info(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"id" => self.id = json.text(),
            b"type" => self.kind = json.text().or(self.kind),
            b"role" => (self.kind, self.is_version_1) = (json.text(), true),
            b"agent" => self.agent = json.text(),
            b"modelID" => self.model = json.text(),
            b"providerID" => self.provider = json.text(),
            b"model" => {
                let [id, model_id, provider] = json.words(["id", "modelID", "providerID"]);
                (self.model, self.provider) = (id.or(model_id), provider);
            }
            b"time" => self.times = Times::decode(json),
            b"tokens" => self.tokens = Tokens::decode(json),
            b"cost" => self.usd = json.number(),
            b"finish" => self.finish = json.text(),
            b"error" => self.error = Failure::decode(json),
            b"summary" if json.shape() == Shape::String => self.text = json.text(),
            b"summary" => self.is_summary = json.flag(),
            b"output" if json.shape() == Shape::Object => self.text = json.member(b"output", Json::text),
            b"text" | b"output" => self.text = json.text(),
            b"name" | b"command" => self.name = json.text(),
            b"status" | b"outcome" => self.status = json.text(),
            b"reason" => self.reason = json.text(),
            b"skills" => json.array(|json| {
                let [id, name, text] = json.words(["id", "name", "text"]);
                self.skills.push([id.or(name), text]);
            }),
            b"metadata" => self.sender = json.words(["childID", "agent"]),
            b"files" => json.array(|json| self.parts.push(Part { kind: Text::new(b"file"), ..Part::decode(json, 0) })),
            b"parts" | b"content" => json.array(|json| self.parts.push(Part::decode(json, 0))),
            _ => json.skip(),
        }
    }
}

impl<'a> Part<'a> {
    fn decode(json: &mut impl Json<'a>, depth: usize) -> Self {
        let mut part = Part::default();
        json.object(|json, key| part.read(json, key, depth));
        part
    }

    fn read(&mut self, json: &mut impl Json<'a>, key: &[u8], depth: usize) {
        match key {
            _ if depth > MAX_NESTING => json.skip(),
            b"data" | b"state" if json.shape() == Shape::Object => {
                json.object(|json, key| self.read(json, key, depth + 1));
            }
            b"type" => self.kind = json.text().or(self.kind),
            b"text" | b"prompt" => self.text = json.text(),
            b"time" => self.times = Times::decode(json),
            b"synthetic" => self.is_synthetic = json.flag(),
            b"ignored" => self.is_ignored = json.flag(),
            b"auto" => self.is_automatic = json.flag(),
            b"callID" => self.call_id = json.text(),
            b"id" => self.call_id = self.call_id.or(json.text()),
            b"tool" | b"name" | b"filename" | b"command" => self.name = json.text(),
            b"status" => self.status = json.text(),
            b"input" => self.input = json.raw(),
            b"output" => self.output.push(Part { kind: Text::new(b"text"), text: json.text(), ..Part::default() }),
            b"content" | b"attachments" => json.array(|json| self.output.push(Part::decode(json, depth + 1))),
            b"error" => self.error = Failure::decode(json),
            b"metadata" => {
                let [exit_code, in_version_1, in_version_2] = json.words(["exit", "sessionId", "sessionID"]);
                self.exit_code = exit_code.or(self.exit_code);
                self.child_id = in_version_1.or(in_version_2).or(self.child_id);
            }
            b"mime" => self.media_type = json.text(),
            b"url" | b"uri" | b"data" => self.data = json.text(),
            _ => json.skip(),
        }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.raw() == kind.as_bytes()
    }
}

impl Times {
    fn decode<'a>(json: &mut impl Json<'a>) -> Self {
        let [created, start, streamed, ran, completed, end] =
            json.words(["created", "start", "streamed", "ran", "completed", "end"]);
        let time = |text: Text| Timestamp::from_millis(text.count().filter(|&millis| millis > 0)? as i64);
        Times { start: time(created.or(start)), middle: time(streamed.or(ran)), end: time(completed.or(end)) }
    }
}

impl<'a> Tokens<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut tokens = Tokens::default();
        json.object(|json, key| match key {
            b"total" => tokens.total = json.word(),
            b"input" => tokens.input = json.word(),
            b"output" => tokens.output = json.word(),
            b"reasoning" => tokens.reasoning = json.word(),
            b"cache" => [tokens.cache_read, tokens.cache_write] = json.words(["read", "write"]),
            _ => json.skip(),
        });
        tokens
    }

    pub fn has_bad_number(&self) -> bool {
        let all = [self.input, self.output, self.reasoning, self.cache_read, self.cache_write];
        all.iter().any(|text| !text.is_empty() && text.count().is_none())
    }
}

impl<'a> Failure<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        if json.shape() != Shape::Object {
            return Failure { message: json.text(), ..Failure::default() };
        }
        let mut failure = Failure::default();
        json.object(|json, key| match key {
            b"name" | b"type" => failure.kind = json.text(),
            b"message" => failure.message = json.text(),
            b"data" => failure.message = json.member(b"message", Json::text).or(failure.message),
            _ => json.skip(),
        });
        failure
    }

    pub fn is_abort(&self) -> bool {
        matches!(self.kind.raw(), b"MessageAbortedError" | b"aborted")
    }

    /// Empty if there was none.
    pub fn text(&self) -> Text<'a> {
        self.message.or(self.kind)
    }
}
