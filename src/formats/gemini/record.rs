//! The wanted fields of a line, or of a whole older chat, which is a header with its messages inside.

use crate::model::{Timestamp, Usage};
use crate::recording::{RowKey, Size};
use crate::scan::{Fields, Json, Likeness, Node, Reference, Shape, Text, hash};
use memchr::memmem;

const HOOK_START: &[u8] = b"<hook_context>";
const HOOK_END: &[u8] = b"</hook_context>";

#[derive(Default)]
pub struct Record<'a> {
    pub session_id: Text<'a>,
    pub started_at: Text<'a>,
    pub kind: Text<'a>,
    pub summary: Text<'a>,
    pub directory: Text<'a>,
    pub message: Message<'a>,
    /// Those of a whole chat, or of a history that was written again.
    pub messages: Vec<Message<'a>>,
    /// It is a `$set`, a `$patch` or a `$rewindTo`.
    pub is_change: bool,
    /// It changes what the model sees, and nothing that was spent.
    pub rewrites_history: bool,
}

#[derive(Default)]
pub struct Message<'a> {
    pub raw: &'a [u8],
    pub id: Text<'a>,
    time: Text<'a>,
    pub kind: Text<'a>,
    pub model: Text<'a>,
    /// `input`, `cached`, `tool`, `output` and `thoughts`.
    tokens: [Text<'a>; 5],
    pub content: Content<'a>,
    /// What the user typed, where the model was given something else.
    pub typed: Content<'a>,
    /// The subject and the description of each.
    pub thoughts: Vec<[Text<'a>; 2]>,
    pub calls: Vec<ToolCall<'a>>,
}

#[derive(Default)]
pub struct Content<'a> {
    pub texts: Vec<Text<'a>>,
    /// What hooks added, which is not among `texts`.
    pub hooks: Vec<Text<'a>>,
    /// The media type and the data of each.
    pub files: Vec<[Text<'a>; 2]>,
    /// What tools gave back.
    pub outputs: Vec<Text<'a>>,
    pub error: Text<'a>,
    /// The skill of an `activate_skill` part.
    pub activated_skill: Text<'a>,
}

#[derive(Default)]
pub struct ToolCall<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub status: Text<'a>,
    /// Of its latest status.
    pub time: Text<'a>,
    pub arguments: &'a [u8],
    pub result: Content<'a>,
    pub agent_id: Text<'a>,
    /// From `resultDisplay`, which for a subagent is its progress.
    pub shown: Text<'a>,
    pub agent_name: Text<'a>,
    pub agent_state: Text<'a>,
    pub end_reason: Text<'a>,
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.message.raw = json.object(|json, key| match key {
            b"$set" => {
                json.object(|json, key| record.read_header(json, key));
                (record.is_change, record.rewrites_history) = (true, !record.messages.is_empty());
            }
            b"$patch" | b"$rewindTo" => {
                json.skip();
                (record.is_change, record.rewrites_history) = (true, true);
            }
            b"sessionId" | b"startTime" | b"kind" | b"summary" | b"directories" | b"messages" => {
                record.read_header(json, key);
            }
            _ => record.message.read(json, key),
        });
        record
    }

    fn likeness(&self) -> Likeness {
        if self.is_change || self.is_header() {
            Likeness::Certain
        } else if self.all_messages().any(|message| !message.time.is_empty()) {
            // A `$set` holds messages too.
            Likeness::Possible
        } else {
            Likeness::No
        }
    }
}

impl<'a> Record<'a> {
    /// Calls `take` with a whole chat. If that is cut short, it gets what is whole, and `true`.
    pub fn of_document<T>(text: &str, take: impl FnOnce(&Record, bool) -> T) -> Option<T> {
        if let Some(mut json) = Reference::new(text) {
            return Some(take(&Record::decode(&mut json), false));
        }
        let start = Node::from_cut_json(text)?;
        Some(take(&Record::decode(&mut Reference::new(start.source())?), true))
    }

    fn read_header(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"sessionId" => self.session_id = json.word(),
            b"startTime" => self.started_at = json.text(),
            b"kind" => self.kind = json.text(),
            b"summary" => self.summary = json.text(),
            b"directories" => json.array(|json| self.directory = self.directory.or(json.text())),
            b"messages" => json.array(|json| {
                let mut message = Message::default();
                message.raw = json.object(|json, key| message.read(json, key));
                self.messages.push(message);
            }),
            _ => json.skip(),
        }
    }

    pub fn is_header(&self) -> bool {
        !self.is_change && !self.session_id.is_empty()
    }

    pub fn all_messages(&self) -> impl Iterator<Item = &Message<'a>> {
        self.messages.iter().chain([&self.message]).filter(|it| !it.id.is_empty() && !it.kind.is_empty())
    }
}

impl<'a> Message<'a> {
    fn read(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"id" => self.id = json.word(),
            b"timestamp" => self.time = json.text(),
            b"type" => self.kind = json.text(),
            b"model" => self.model = json.text(),
            b"tokens" => self.tokens = json.words(["input", "cached", "tool", "output", "thoughts"]),
            b"content" => self.content.read(json),
            b"displayContent" => self.typed.read(json),
            b"thoughts" => json.array(|json| self.thoughts.push(json.words(["subject", "description"]))),
            b"toolCalls" => json.array(|json| self.calls.push(ToolCall::read(json))),
            _ => json.skip(),
        }
    }

    pub fn time(&self) -> Option<Timestamp> {
        Timestamp::parse(self.time.raw())
    }

    pub fn key(&self) -> RowKey {
        RowKey(hash(self.id.raw(), 0))
    }

    /// With the size of the context. `input` includes `cached`, and `output` leaves out `thoughts`.
    pub fn usage(&self) -> Option<(Usage, u64)> {
        let [input, cached, tool, output, thoughts] = self.tokens.map(|word| word.count().unwrap_or(0));
        let usage = Usage {
            requests: 1,
            input_tokens: input.saturating_sub(cached) + tool,
            output_tokens: output + thoughts,
            cache_read_input_tokens: cached,
            cache_creation_input_tokens: 0,
        };
        self.tokens.iter().any(|word| !word.is_empty()).then_some((usage, input))
    }

    pub fn thinking_tokens(&self) -> Option<u64> {
        let [.., thoughts] = self.tokens;
        thoughts.count()
    }

    pub fn has_bad_number(&self) -> bool {
        self.tokens.iter().any(|word| !word.is_empty() && word.count().is_none())
    }
}

impl<'a> Content<'a> {
    /// A string, a part or a list of either.
    fn read(&mut self, json: &mut impl Json<'a>) {
        if json.shape() == Shape::Array { json.array(|json| self.read_part(json)) } else { self.read_part(json) }
    }

    fn read_part(&mut self, json: &mut impl Json<'a>) {
        let (mut text, mut is_thought) = (Text::default(), false);
        if json.shape() == Shape::String {
            text = json.text();
        } else {
            json.object(|json, key| match key {
                b"text" => text = json.text(),
                b"thought" => is_thought = json.flag(),
                b"inlineData" => self.files.push(json.words(["mimeType", "data"])),
                b"functionCall" => {
                    let (mut tool, mut skill) = Default::default();
                    json.object(|json, key| match key {
                        b"name" => tool = json.text(),
                        b"args" => skill = json.member(b"name", Json::text),
                        _ => json.skip(),
                    });
                    if Text::raw(tool) == b"activate_skill" {
                        self.activated_skill = skill;
                    }
                }
                b"functionResponse" => {
                    json.object(|json, key| match key {
                        b"response" => {
                            let [output, content, error] = json.words(["output", "content", "error"]);
                            self.outputs.push(output.or(content).or(error));
                            self.error = self.error.or(error);
                        }
                        b"parts" => json.array(|json| {
                            self.files.push(json.member(b"inlineData", |json| json.words(["mimeType", "data"])));
                        }),
                        _ => json.skip(),
                    });
                }
                _ => json.skip(),
            });
        }
        // A headless run puts it before the prompt, in the same text.
        if text.raw().starts_with(HOOK_START) {
            let end = memmem::find(text.raw(), HOOK_END).map_or(text.raw().len(), |at| at + HOOK_END.len());
            let (hook, rest) = text.raw().split_at(end);
            self.hooks.push(Text::new(hook));
            text = Text::new(rest.strip_prefix(br"\n\n").unwrap_or(rest));
        }
        // Thoughts are also in the message's own list.
        if !text.is_empty() && !is_thought {
            self.texts.push(text);
        }
    }

    pub fn first_text(&self) -> Text<'a> {
        self.outputs.iter().chain(&self.texts).next().copied().unwrap_or_default()
    }

    /// The last text of a prompt, but for the files that `@path` put after it.
    pub fn request(&self) -> Text<'a> {
        let begins_files = |text: &&Text| text.raw().starts_with(br"\n--- Content from referenced files ---");
        self.texts.iter().take_while(|text| !begins_files(text)).last().copied().unwrap_or_default()
    }

    pub fn size(&self) -> Size {
        let chars = self.texts.iter().chain(&self.outputs).map(|text| text.raw().len() as u64).sum();
        Size { chars, images: self.files.len() as u32 }
    }
}

impl<'a> ToolCall<'a> {
    fn read(json: &mut impl Json<'a>) -> Self {
        let mut call = ToolCall::default();
        json.object(|json, key| match key {
            b"id" => call.id = json.word(),
            b"name" => call.name = json.text(),
            b"status" => call.status = json.text(),
            b"timestamp" => call.time = json.text(),
            b"args" => call.arguments = json.raw(),
            b"result" => call.result.read(json),
            b"agentId" => call.agent_id = json.word(),
            b"resultDisplay" if json.shape() == Shape::String => call.shown = json.text(),
            b"resultDisplay" => {
                [call.agent_name, call.agent_state, call.end_reason] =
                    json.words(["agentName", "state", "terminateReason"]);
            }
            _ => json.skip(),
        });
        call
    }
}
