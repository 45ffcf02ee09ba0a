//! The wanted fields of a line. Keys come in any order, so one shape serves every type of record.

use super::limits::Limits;
use crate::model::{Timestamp, Usage};
use crate::recording::{RowKey, Size};
use crate::scan::{Fields, Json, Likeness, Node, Shape, Text, hash};
use smallvec::SmallVec;
use std::cell::OnceCell;

#[derive(Default)]
pub struct Record<'a> {
    pub raw: &'a [u8],
    time: Text<'a>,
    /// Many lines give no fact, and others several.
    parsed_time: OnceCell<Option<Timestamp>>,
    pub ordinal: Option<u64>,
    /// The line's own `type`.
    pub outer: Text<'a>,
    /// Until September 2025 items stood bare, and their fields are read as if they were the payload.
    pub has_payload: bool,
    pub body: Body<'a>,
    /// Of `item_completed`.
    pub item: Option<Box<Body<'a>>>,
}

#[derive(Default)]
pub struct Body<'a> {
    kind: Text<'a>,
    pub id: Text<'a>,
    pub call_id: Text<'a>,
    pub turn_id: Text<'a>,
    pub thread_id: Text<'a>,
    pub response_id: Text<'a>,
    pub name: Text<'a>,
    pub namespace: Text<'a>,
    pub role: Text<'a>,
    pub author: Text<'a>,
    pub status: Text<'a>,
    pub model: Text<'a>,
    pub service_tier: Text<'a>,
    /// The one text of an event.
    pub message: Text<'a>,
    /// A call's arguments: the source of a string or of an object.
    pub input: &'a [u8],
    /// The content of a message, a result or a thought.
    pub pieces: SmallVec<[Piece<'a>; 2]>,
    /// The source of a list of tool definitions.
    pub tools: &'a [u8],
    pub instructions: Text<'a>,
    /// How many characters of a result the model is given: of this one, or of those of a turn.
    pub result_limit: Option<u64>,
    pub started_at: Option<u64>,
    pub limits: Option<Box<Limits<'a>>>,
    pub exit_code: Text<'a>,
    /// A patch or an MCP call says that it failed.
    pub is_failure: bool,
    /// What an MCP call gave back first, or why it could not be made.
    pub mcp_text: Text<'a>,
    pub usage: Option<Tokens>,
    pub running_total: Option<Tokens>,
    pub window: Option<u64>,
    /// The sources of members that few records have, for [`Body::rare`].
    rare: SmallVec<[(&'static str, &'a [u8]); 4]>,
}

/// How Codex reckons the length of a number of tokens.
const BYTES_PER_TOKEN: u64 = 4;

const RARE: [&str; 17] = [
    "agent_thread_id",
    "cli_version",
    "codex_error_info",
    "command",
    "cwd",
    "error",
    "forked_from_id",
    "git",
    "history_base",
    "kind",
    "parent_thread_id",
    "session_id",
    "source",
    "stderr",
    "subagent_history_start_ordinal",
    "timestamp",
    "trigger_turn",
];

#[derive(Clone, Copy, Default)]
pub struct Piece<'a> {
    pub text: Text<'a>,
    /// A `data:` URL.
    pub image: Text<'a>,
    /// In base 64.
    pub encrypted: Text<'a>,
}

/// As logged: `input` includes both kinds of cached tokens, and `output` includes reasoning.
#[derive(Clone, Copy, Default)]
pub struct Tokens {
    pub input: u64,
    cached: u64,
    cache_write: u64,
    output: u64,
    pub reasoning: Option<u64>,
    pub total: u64,
    pub has_bad_number: bool,
}

pub fn is_known(outer: &[u8]) -> bool {
    matches!(
        outer,
        b"session_meta"
            | b"turn_context"
            | b"response_item"
            | b"event_msg"
            | b"token_usage_record"
            | b"compacted"
            | b"world_state"
            | b"inter_agent_communication"
            | b"inter_agent_communication_metadata"
            | b"security_risk_score"
            | b"retained_context"
            | b"realtime_item"
            | b"dynamic_tools_updated"
    )
}

pub fn is_known_item(kind: &[u8]) -> bool {
    let is_read = matches!(kind, b"message" | b"agent_message" | b"reasoning" | b"additional_tools");
    let is_bookkeeping = matches!(kind, b"configuration_update" | b"ghost_snapshot") || kind.ends_with(b"compaction");
    is_read || is_bookkeeping || kind.ends_with(b"_call") || kind.ends_with(b"_output")
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.raw = json.object(|json, key| match key {
            b"type" => record.outer = json.text(),
            b"timestamp" => record.time = json.text(),
            b"ordinal" => record.ordinal = json.count(),
            b"payload" => {
                record.has_payload = true;
                json.object(|json, key| match key {
                    b"item" => {
                        let item = record.item.insert(Box::default());
                        json.object(|json, key| item.read(json, key));
                    }
                    _ => record.body.read(json, key),
                });
            }
            _ => record.body.read(json, key),
        });
        record
    }

    fn likeness(&self) -> Likeness {
        let is_title = !self.body.id.is_empty() && self.kinds() == (b"index", b"");
        if self.has_payload && is_known(self.outer.raw()) || is_title { Likeness::Certain } else { Likeness::No }
    }
}

impl<'a> Record<'a> {
    /// The line's type and its payload's, or the names that a bare line would have today.
    pub fn kinds(&self) -> (&'a [u8], &'a [u8]) {
        match self.outer.raw() {
            outer if self.has_payload => (outer, self.body.kind()),
            b"" if !self.body.message.is_empty() => (b"index", b""),
            b"" if !self.body.id.is_empty() && !self.time.is_empty() => (b"session_meta", b""),
            b"" => (b"world_state", b""),
            kind @ (b"message" | b"reasoning" | b"function_call" | b"function_call_output" | b"local_shell_call") => {
                (b"response_item", kind)
            }
            other => (other, b""),
        }
    }

    pub fn time(&self) -> Option<Timestamp> {
        *self.parsed_time.get_or_init(|| Timestamp::parse(self.time.raw()))
    }

    /// Names the row of one piece of the record.
    pub fn key(&self, piece: usize, line: u64) -> RowKey {
        let body = self.item.as_deref().unwrap_or(&self.body);
        let text = body.pieces.get(piece).map_or(body.message, |piece| piece.text).decode_start(64).0;
        let start = &text.as_bytes()[..text.len().min(64)];
        let seed = piece as u64 + if self.time.is_empty() { line << 16 } else { 0 };
        let time = self.time().unwrap_or_default().millis().to_le_bytes();
        let parts = [&time, self.outer.raw(), body.kind(), body.id.raw(), body.call_id.raw(), start];
        RowKey(parts.iter().fold(seed, |seed, part| hash(part, seed)))
    }
}

impl<'a> Body<'a> {
    fn read(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"type" => self.kind = json.text(),
            b"id" | b"event_id" => self.id = json.word(),
            b"call_id" => self.call_id = json.word(),
            b"turn_id" => self.turn_id = json.word(),
            b"thread_id" => self.thread_id = json.text(),
            b"response_id" | b"compaction_response_id" => self.response_id = json.text(),
            b"name" => self.name = json.text(),
            b"namespace" => self.namespace = json.text(),
            b"role" => self.role = json.text(),
            b"author" => self.author = json.text(),
            b"status" => self.status = json.text(),
            b"model" => self.model = json.text(),
            b"service_tier" => self.service_tier = json.text(),
            b"thread_settings" => [self.model, self.service_tier] = json.words(["model", "service_tier"]),
            b"message" | b"last_agent_message" | b"thread_name" | b"user_facing_hint" | b"aggregated_output" => {
                self.message = json.text();
            }
            b"arguments" | b"input" | b"action" => self.input = json.raw(),
            b"content" | b"output" | b"summary" => self.read_pieces(json),
            b"images" => json.array(|json| self.pieces.push(Piece { image: json.text(), ..Piece::default() })),
            b"tools" => self.tools = json.raw(),
            b"base_instructions" => self.instructions = json.member(b"text", Json::text),
            b"metadata" => {
                let tokens = json.member(b"fallback_token_limit_override", Json::count);
                self.result_limit = tokens.map(|tokens| tokens * BYTES_PER_TOKEN).or(self.result_limit);
            }
            b"truncation_policy" => {
                let [mode, limit] = json.words(["mode", "limit"]);
                let unit = if mode.raw() == b"bytes" { 1 } else { BYTES_PER_TOKEN };
                // Codex allows a fifth more than the policy, for what wraps the output.
                self.result_limit = limit.count().map(|limit| limit * unit * 6 / 5);
            }
            b"started_at" => self.started_at = json.count(),
            b"rate_limits" => self.limits = Some(Box::new(Limits::read(json))),
            b"exit_code" => self.exit_code = json.word(),
            b"success" => self.is_failure |= json.word().raw() == b"false",
            b"result" => self.read_mcp_result(json),
            // Large or in every line, and never wanted.
            b"encrypted_content" | b"internal_chat_message_metadata_passthrough" => json.skip(),
            b"usage" | b"last_token_usage" => self.usage = Tokens::read(json),
            b"total_token_usage" => self.running_total = Tokens::read(json),
            b"model_context_window" => self.window = json.count(),
            b"info" => {
                json.object(|json, key| match key {
                    b"last_token_usage" => self.usage = Tokens::read(json),
                    b"total_token_usage" => self.running_total = Tokens::read(json),
                    b"model_context_window" => self.window = json.count(),
                    _ => json.skip(),
                });
            }
            _ => match RARE.iter().find(|name| name.as_bytes() == key) {
                Some(name) => self.rare.push((name, json.raw())),
                None => json.skip(),
            },
        }
    }

    fn read_pieces(&mut self, json: &mut impl Json<'a>) {
        match json.shape() {
            Shape::String => self.pieces.push(Piece::of_text(json.text())),
            Shape::Object => self.pieces.push(Piece::of_text(json.member(b"content", Json::text))),
            _ => json.array(|json| {
                let [text, image, encrypted] = json.words(["text", "image_url", "encrypted_content"]);
                self.pieces.push(Piece { text, image, encrypted });
            }),
        }
    }

    fn read_mcp_result(&mut self, json: &mut impl Json<'a>) {
        json.object(|json, key| match key {
            b"Ok" => _ = json.object(|json, key| self.read_mcp_member(json, key)),
            b"Err" => (self.is_failure, self.mcp_text) = (true, json.text()),
            _ => self.read_mcp_member(json, key),
        });
    }

    fn read_mcp_member(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"isError" => self.is_failure |= json.flag(),
            b"content" => json.array(|json| self.mcp_text = self.mcp_text.or(json.member(b"text", Json::text))),
            _ => json.skip(),
        }
    }

    pub fn kind(&self) -> &'a [u8] {
        self.kind.raw()
    }

    /// One of the [`RARE`] members. Empty if the record lacks it.
    pub fn rare(&self, name: &str) -> Node {
        let source = self.rare.iter().find(|(key, _)| *key == name).map(|(_, source)| source);
        source.and_then(|source| Node::from_json(&String::from_utf8_lossy(source))).unwrap_or_default()
    }

    pub fn first_text(&self) -> Text<'a> {
        self.pieces.iter().fold(self.message, |first, piece| first.or(piece.text))
    }

    pub fn size(&self) -> Size {
        let chars = self.pieces.iter().map(|piece| piece.size().chars).sum::<u64>() + self.tools.len() as u64;
        Size { chars, images: self.pieces.iter().map(|piece| piece.size().images).sum() }
    }
}

impl<'a> Piece<'a> {
    pub fn of_text(text: Text<'a>) -> Self {
        Piece { text, ..Piece::default() }
    }

    pub fn size(&self) -> Size {
        let chars = self.text.raw().len() + self.encrypted.raw().len() / 4 * 3;
        Size { chars: chars as u64, images: (!self.image.is_empty()).into() }
    }
}

impl Tokens {
    pub fn read<'a>(json: &mut impl Json<'a>) -> Option<Self> {
        let words = json.words([
            "input_tokens",
            "cached_input_tokens",
            "cache_write_input_tokens",
            "output_tokens",
            "reasoning_output_tokens",
            "total_tokens",
        ]);
        let counts = words.map(|word| if word.is_empty() { Some(0) } else { word.count() });
        let [input, cached, cache_write, output, reasoning, total] = counts.map(Option::unwrap_or_default);
        let (reasoning, has_bad_number) = ((!words[4].is_empty()).then_some(reasoning), counts.contains(&None));
        let tokens = Tokens { input, cached, cache_write, output, reasoning, total, has_bad_number };
        words.iter().any(|word| !word.is_empty()).then_some(tokens)
    }

    pub fn usage(self) -> Usage {
        Usage {
            requests: 1,
            input_tokens: self.input.saturating_sub(self.cached + self.cache_write),
            output_tokens: self.output,
            cache_read_input_tokens: self.cached,
            cache_creation_input_tokens: self.cache_write,
        }
    }

    /// Equal for equal counts.
    pub fn fingerprint(self) -> u64 {
        [self.input, self.cached, self.output, self.total]
            .iter()
            .fold(0, |seed, count| hash(&count.to_le_bytes(), seed))
    }
}
