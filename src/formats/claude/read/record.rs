//! The fields of a transcript line that anything here reads. All else is skipped unbuilt.
//!
//! Keys come in any order and `type` is often last, so one shape serves every type of record. Fields that few records
//! have are kept as source and read later.

use crate::format::draft::{RowKey, Size};
use crate::model::Timestamp;
use crate::scan::{Cursor, Json, Likeness, Shape, Text, hash};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq)]
pub struct Record<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    pub parent_uuid: Text<'a>,
    pub logical_parent_uuid: Text<'a>,
    pub timestamp: Option<Timestamp>,
    pub session_id: Text<'a>,
    pub agent_id: Text<'a>,
    pub is_sidechain: Option<bool>,
    pub cwd: Text<'a>,
    pub branch: Text<'a>,
    pub version: Text<'a>,
    pub team_name: Text<'a>,
    pub agent_name: Text<'a>,
    pub request_id: Text<'a>,
    pub request_session_id: Text<'a>,
    pub session_kind: Text<'a>,
    pub requested_model: Text<'a>,
    pub attribution_skill: Text<'a>,
    pub attribution_agent: Text<'a>,
    pub source_tool_use_id: Text<'a>,
    pub parent_tool_use_id: Text<'a>,
    pub origin: Text<'a>,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error: bool,
    pub is_forked: bool,
    pub was_stopped: bool,
    pub was_denied: bool,
    pub is_hook: bool,
    /// The text of a system or queue record, or a title.
    pub content: Text<'a>,
    pub message: Message<'a>,
    pub result_fields: ToolUseResult<'a>,
    pub attachment: Attachment<'a>,
    /// The attachment as the model was given it.
    pub rendered: &'a [u8],
    /// A progress record's `data`: an agent's id, and one of its records.
    pub progress_agent_id: Text<'a>,
    pub progress: Option<Box<Record<'a>>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Message<'a> {
    pub id: Text<'a>,
    pub role: Text<'a>,
    pub model: Text<'a>,
    /// `None` if the field is absent, and empty if it is null.
    pub stop_reason: Option<Text<'a>>,
    pub usage: Option<LoggedUsage<'a>>,
    pub blocks: Vec<Block<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct LoggedUsage<'a> {
    pub tokens: Tokens,
    pub web_searches: u64,
    pub is_fast: bool,
    pub is_regional: bool,
    pub has_bad_number: bool,
    /// These three are set on an entry of `iterations`.
    pub kind: Text<'a>,
    pub model: Text<'a>,
    pub iterations: Vec<LoggedUsage<'a>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that lasts an hour.
    pub hour_cache_write: u64,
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

/// `toolUseResult`.
#[derive(Debug, Default, PartialEq)]
pub struct ToolUseResult<'a> {
    pub status: Text<'a>,
    pub agent_id: Text<'a>,
    pub resumed_agent_id: Text<'a>,
    pub run_id: Text<'a>,
    pub workflow_name: Text<'a>,
    pub model: Text<'a>,
    pub is_background: bool,
    pub output_tokens: Option<u64>,
    pub total_tokens: Option<u64>,
    pub task: &'a [u8],
}

#[derive(Debug, Default, PartialEq)]
pub struct Attachment<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
}

impl<'a> Record<'a> {
    pub fn read(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.fill(json, true);
        record
    }

    fn fill(&mut self, json: &mut impl Json<'a>, is_top: bool) {
        self.raw = json.object(|json, key| match key {
            b"type" => self.kind = json.text(),
            b"subtype" => self.subtype = json.text(),
            b"uuid" => self.uuid = json.text(),
            b"parentUuid" => self.parent_uuid = json.text(),
            b"logicalParentUuid" => self.logical_parent_uuid = json.text(),
            b"timestamp" => self.timestamp = read_time(json),
            b"sessionId" => self.session_id = json.text(),
            b"agentId" => self.agent_id = json.word(),
            b"isSidechain" => self.is_sidechain = Some(json.flag()),
            b"cwd" => self.cwd = json.text(),
            b"gitBranch" => self.branch = json.text(),
            b"version" => self.version = json.text(),
            b"teamName" => self.team_name = json.text(),
            b"agentName" => self.agent_name = json.text(),
            b"requestId" => self.request_id = json.text(),
            b"requestSessionId" => self.request_session_id = json.text(),
            b"sessionKind" => self.session_kind = json.text(),
            b"requestedModel" => self.requested_model = json.text(),
            b"attributionSkill" => self.attribution_skill = json.text(),
            b"attributionAgent" => self.attribution_agent = json.text(),
            b"sourceToolUseID" => self.source_tool_use_id = json.text(),
            b"parentToolUseID" => self.parent_tool_use_id = json.text(),
            b"origin" => self.origin = json.member(b"kind", Json::text),
            b"isMeta" => self.is_meta = json.flag(),
            b"isCompactSummary" => self.is_compact_summary = json.flag(),
            b"isApiErrorMessage" => self.is_api_error = json.flag(),
            b"forkedFrom" => self.is_forked = !matches!(json.raw(), b"null" | b"false"),
            b"toolCallEnded" => self.was_stopped = json.text().raw().starts_with(b"stopped"),
            b"toolDenialKind" => self.was_denied = !json.text().is_empty(),
            b"rendered" => self.rendered = Some(json.raw()).filter(|raw| *raw != b"null").unwrap_or_default(),
            b"hook_event_name" => self.is_hook = !json.text().is_empty(),
            b"content" | b"summary" | b"aiTitle" | b"customTitle" => self.content = json.text().or(self.content),
            b"message" => self.message.fill(json),
            b"toolUseResult" | b"tool_use_result" => self.result_fields.fill(json),
            b"attachment" => {
                let kind = &mut self.attachment.kind;
                self.attachment.raw =
                    json.object(|json, key| if key == b"type" { *kind = json.text() } else { json.skip() });
            }
            b"data" if is_top => self.fill_progress(json),
            _ => json.skip(),
        });
    }

    fn fill_progress(&mut self, json: &mut impl Json<'a>) {
        json.object(|json, key| match key {
            b"agentId" => self.progress_agent_id = json.word(),
            b"message" => self.progress.insert(Box::default()).fill(json, false),
            _ => json.skip(),
        });
    }

    /// `type`, or the message's role where that field was lost.
    pub fn kind(&self) -> &'a [u8] {
        self.kind.or(self.message.role).raw()
    }

    /// An unknown version is not taken for a late one.
    pub fn is_at_least(&self, wanted: [u32; 3]) -> bool {
        let mut parts = self.version.raw().split(|byte| !byte.is_ascii_digit());
        let number = |digits| str::from_utf8(digits).ok()?.parse().ok();
        wanted.map(|_| parts.next().and_then(number).unwrap_or(0)) >= wanted
    }

    pub fn uuid_hash(&self) -> u64 {
        id_hash(self.uuid)
    }

    /// A compaction breaks the chain of parents, and names the old one apart.
    pub fn parent_hash(&self) -> u64 {
        id_hash(self.parent_uuid.or(self.logical_parent_uuid))
    }

    /// The same for a record and its replays. A uuid alone is not enough, since some logs reuse one.
    pub fn key(&self, uuid_hash: u64, line: u64) -> RowKey {
        if uuid_hash == 0 {
            return RowKey(hash(self.raw, line));
        }
        let first = self.message.blocks.first();
        let id = first.map(|block| block.id).unwrap_or_default().or(self.message.id);
        let time = self.timestamp.map_or(0, |time| time.millis() as u64);
        RowKey(hash(id.raw(), uuid_hash ^ time ^ first.map_or(0, |block| (block.kind.raw().len() as u64) << 56)))
    }

    /// A progress record holds an agent's messages in its `data`: one as `message`, and others in a list.
    pub fn may_be_nested(&self, before: &str) -> bool {
        let before = before.trim_ascii_end();
        let is_place = before.strip_suffix(':').is_none_or(|key| key.trim_ascii_end().ends_with("\"message\""));
        is_place && self.is_sidechain != Some(false) && before.contains("\"data\"")
    }

    pub fn likeness(&self) -> Likeness {
        match self.kind.raw() {
            b"" | b"text" | b"message" | b"tool_use" | b"tool_result" => Likeness::No,
            _ if !self.session_id.is_empty() => Likeness::Certain,
            b"summary" | b"file-history-snapshot" | b"fork-context-ref" => Likeness::Certain,
            // Progress records nest such messages.
            b"user" | b"assistant" | b"system" | b"progress" | b"attachment" => Likeness::Possible,
            _ => Likeness::No,
        }
    }
}

/// 0 for none.
pub fn id_hash(id: Text) -> u64 {
    if id.is_empty() { 0 } else { hash(id.raw(), 0) }
}

fn read_time<'a>(json: &mut impl Json<'a>) -> Option<Timestamp> {
    if json.shape() == Shape::String {
        return Timestamp::parse(json.text().raw());
    }
    // An exporter may write seconds or milliseconds since 1970.
    json.number().and_then(|time| Timestamp::from_millis(if time < 1e11 { time * 1e3 } else { time } as i64))
}

impl<'a> Message<'a> {
    /// Claude Code wrote it in the model's place. Go and PowerShell escape the brackets when they save a log again.
    pub fn is_synthetic(&self) -> bool {
        matches!(self.model.raw(), [b'<' | b'\\', ..]) && self.model.decode() == "<synthetic>"
    }

    fn fill(&mut self, json: &mut impl Json<'a>) {
        json.object(|json, key| match key {
            b"id" => self.id = json.word(),
            b"role" => self.role = json.text(),
            b"model" => self.model = json.text(),
            b"stop_reason" => self.stop_reason = Some(json.text()),
            b"usage" if json.shape() == Shape::Object => self.usage.insert(LoggedUsage::default()).fill(json, true),
            b"content" if json.shape() == Shape::String => {
                self.blocks.push(Block { kind: Text::new(b"text"), text: json.text(), ..Block::default() });
            }
            b"content" => json.array(|json| {
                // Filled where it lies, because moving a block is a call out of the wasm.
                self.blocks.push(Block::default());
                self.blocks.last_mut().into_iter().for_each(|block| block.fill(json));
            }),
            _ => json.skip(),
        });
    }
}

impl<'a> LoggedUsage<'a> {
    pub fn fill<J: Json<'a>>(&mut self, json: &mut J, is_top: bool) {
        let mut short_cache_write = 0;
        let mut has_bad_number = false;
        let mut count = |json: &mut J| {
            json.digits().unwrap_or_else(|| {
                let count = unusual_count(json.raw());
                has_bad_number |= count.is_none();
                count.unwrap_or(0)
            })
        };
        json.object(|json, key| match key {
            b"input_tokens" => self.tokens.input = count(json),
            b"output_tokens" => self.tokens.output = count(json),
            b"cache_read_input_tokens" => self.tokens.cache_read = count(json),
            b"cache_creation_input_tokens" => self.tokens.cache_write = count(json),
            b"cache_creation" => {
                json.object(|json, key| match key {
                    b"ephemeral_5m_input_tokens" => short_cache_write = count(json),
                    b"ephemeral_1h_input_tokens" => self.tokens.hour_cache_write = count(json),
                    _ => json.skip(),
                });
            }
            b"server_tool_use" => self.web_searches = json.member(b"web_search_requests", &mut count),
            b"speed" => self.is_fast = json.text().raw() == b"fast",
            b"inference_geo" => self.is_regional = json.text().raw() == b"us",
            b"type" => self.kind = json.text(),
            b"model" => self.model = json.text(),
            b"iterations" if is_top => json.array(|json| {
                let mut iteration = LoggedUsage::default();
                iteration.fill(json, false);
                self.iterations.push(iteration);
            }),
            _ => json.skip(),
        });
        self.has_bad_number = has_bad_number;
        // Before 2.1.152 the total could be 0 beside a split that was not.
        if self.tokens.cache_write == 0 {
            self.tokens.cache_write = short_cache_write + self.tokens.hour_cache_write;
        }
        self.tokens.hour_cache_write = self.tokens.hour_cache_write.min(self.tokens.cache_write);
    }

    /// With several passes of the main model, the top level is their sum and only the last is the context.
    pub fn context_tokens(&self) -> u64 {
        self.passes().next_back().unwrap_or(self).tokens.prompt()
    }

    fn passes(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.iterations
            .iter()
            .filter(|pass| matches!(pass.kind.raw(), b"message" | b"fallback_message") && pass.tokens.prompt() > 0)
    }

    /// The model that took over after another declined.
    pub fn fallback_model(&self) -> Option<Text<'a>> {
        self.passes().next_back().filter(|pass| pass.kind.raw() == b"fallback_message").map(|pass| pass.model)
    }

    /// What was paid for besides the top level. An attempt that declined before any output is free.
    pub fn extras(&self) -> impl Iterator<Item = &Self> {
        let is_summed = self.tokens.output >= self.passes().map(|pass| pass.tokens.output).sum();
        let served_by = self.fallback_model().filter(|_| !is_summed);
        let declined = self
            .passes()
            .filter(move |pass| served_by.is_some_and(|model| model != pass.model) && pass.tokens.output > 0);
        self.iterations
            .iter()
            .filter(|pass| matches!(pass.kind.raw(), b"advisor_message" | b"compaction"))
            .chain(declined)
    }
}

/// `None` for a value that is neither a count, in any spelling, nor empty.
fn unusual_count(value: &[u8]) -> Option<u64> {
    if matches!(value, b"null" | b"\"\"") { Some(0) } else { Cursor::new(value).count() }
}

impl Tokens {
    pub fn prompt(&self) -> u64 {
        (self.input + self.cache_read + self.cache_write).min(crate::model::MAX_COUNT)
    }
}

impl<'a> Block<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>) {
        self.raw = json.object(|json, key| match key {
            b"type" => self.kind = json.text(),
            b"text" | b"thinking" => self.text = json.text(),
            b"id" | b"tool_use_id" => self.id = json.word(),
            b"name" => self.name = json.text(),
            b"is_error" => self.is_error = json.flag(),
            b"input" => self.fill_input(json),
            b"content" if json.shape() == Shape::String => {
                self.text = json.text();
                self.last_text = self.text;
            }
            b"content" => json.array(|json| {
                let [kind, text] = json.words(["type", "text"]);
                self.other_parts.images += u32::from(text.is_empty() && kind.raw() != b"text");
                self.other_parts.chars += if self.text.is_empty() { 0 } else { text.chars() };
                self.last_text = text.or(self.last_text);
                self.text = self.text.or(self.last_text);
            }),
            _ => json.skip(),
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

    pub fn is_text(&self) -> bool {
        self.kind.raw() == b"text" && !self.text.is_empty()
    }
}

impl<'a> ToolUseResult<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>) {
        json.object(|json, key| match key {
            b"status" => self.status = json.text(),
            b"agentId" => self.agent_id = json.word(),
            b"resumedAgentId" => self.resumed_agent_id = json.word(),
            b"runId" => self.run_id = json.text(),
            b"workflowName" => self.workflow_name = json.text(),
            b"resolvedModel" => self.model = json.text(),
            b"isAsync" | b"background" => self.is_background |= json.flag(),
            b"usage" => self.output_tokens = json.member(b"output_tokens", Json::count),
            b"totalTokens" => self.total_tokens = json.count(),
            b"task" => self.task = json.raw(),
            _ => json.skip(),
        });
    }
}
