//! The fields of a transcript line that anything here reads. All else is skipped unbuilt.
//!
//! Keys come in any order and `type` is often last, so one shape serves every type of record. Fields that few records
//! have are kept as source and read later.

use super::message::Message;
use crate::model::Timestamp;
use crate::recording::RowKey;
use crate::scan::{Fields, Json, Likeness, Text, hash};

#[derive(Debug, Default, PartialEq)]
pub struct Record<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    pub parent_uuid: Text<'a>,
    pub logical_parent_uuid: Text<'a>,
    /// As source, since many records add nothing that needs their time.
    pub time: &'a [u8],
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
    pub git_operation: &'a [u8],
}

#[derive(Debug, Default, PartialEq)]
pub struct Attachment<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        record.fill(json, true);
        record
    }

    fn likeness(&self) -> Likeness {
        match self.kind.raw() {
            b"" | b"text" | b"message" | b"tool_use" | b"tool_result" => Likeness::No,
            _ if !self.session_id.is_empty() => Likeness::Certain,
            b"summary" | b"file-history-snapshot" | b"fork-context-ref" => Likeness::Certain,
            // Progress records nest such messages.
            b"user" | b"assistant" | b"system" | b"progress" | b"attachment" => Likeness::Possible,
            _ => Likeness::No,
        }
    }

    /// A progress record holds an agent's messages in its `data`: one as `message`, and others in a list.
    fn may_be_nested(&self, before: &str) -> bool {
        let before = before.trim_ascii_end();
        let is_place = before.strip_suffix(':').is_none_or(|key| key.trim_ascii_end().ends_with("\"message\""));
        is_place && self.is_sidechain != Some(false) && before.contains("\"data\"")
    }
}

impl<'a> Record<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>, is_top: bool) {
        self.raw = json.members(|member, key| match key {
            b"type" => self.kind = member.value(key).text(),
            b"subtype" => self.subtype = member.value(key).text(),
            b"uuid" => self.uuid = member.value(key).text(),
            b"parentUuid" => self.parent_uuid = member.value(key).text(),
            b"logicalParentUuid" => self.logical_parent_uuid = member.value(key).text(),
            b"timestamp" => self.time = member.value(key).raw(),
            b"sessionId" => self.session_id = member.value(key).text(),
            b"agentId" => self.agent_id = member.value(key).word(),
            b"isSidechain" => self.is_sidechain = Some(member.value(key).flag()),
            b"cwd" => self.cwd = member.value(key).text(),
            b"gitBranch" => self.branch = member.value(key).text(),
            b"version" => self.version = member.value(key).text(),
            b"teamName" => self.team_name = member.value(key).text(),
            b"agentName" => self.agent_name = member.value(key).text(),
            b"requestId" => self.request_id = member.value(key).text(),
            b"requestSessionId" => self.request_session_id = member.value(key).text(),
            b"sessionKind" => self.session_kind = member.value(key).text(),
            b"requestedModel" => self.requested_model = member.value(key).text(),
            b"attributionSkill" => self.attribution_skill = member.value(key).text(),
            b"attributionAgent" => self.attribution_agent = member.value(key).text(),
            b"sourceToolUseID" => self.source_tool_use_id = member.value(key).text(),
            b"parentToolUseID" => self.parent_tool_use_id = member.value(key).text(),
            b"origin" => self.origin = member.value(key).member(b"kind", Json::text),
            b"isMeta" => self.is_meta = member.value(key).flag(),
            b"isCompactSummary" => self.is_compact_summary = member.value(key).flag(),
            b"isApiErrorMessage" => self.is_api_error = member.value(key).flag(),
            b"forkedFrom" => self.is_forked = !matches!(member.value(key).raw(), b"null" | b"false"),
            b"toolCallEnded" => self.was_stopped = member.value(key).text().raw().starts_with(b"stopped"),
            b"toolDenialKind" => self.was_denied = !member.value(key).text().is_empty(),
            b"rendered" => {
                self.rendered = Some(member.value(key).raw()).filter(|raw| *raw != b"null").unwrap_or_default()
            }
            b"hook_event_name" => self.is_hook = !member.value(key).text().is_empty(),
            b"content" | b"summary" | b"aiTitle" | b"customTitle" => {
                self.content = member.value(key).text().or(self.content)
            }
            b"message" => self.message.fill(member.value(key)),
            b"toolUseResult" | b"tool_use_result" => self.result_fields.fill(member.value(key)),
            b"attachment" => self.attachment.fill(member.value(key)),
            b"data" if is_top => self.fill_progress(member.value(key)),
            _ => member.value(key).skip(),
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

    pub fn timestamp(&self) -> Option<Timestamp> {
        if let [b'"', text @ .., b'"'] = self.time {
            return Timestamp::parse(text);
        }
        // An exporter may write seconds or milliseconds since 1970.
        let time = Text::new(self.time).number()?;
        Timestamp::from_millis(if time < 1e11 { time * 1e3 } else { time } as i64)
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
    /// It takes the record's own hash and time, which most callers need too.
    pub fn key(&self, uuid_hash: u64, timestamp: Option<Timestamp>, line: u64) -> RowKey {
        if uuid_hash == 0 {
            return RowKey(hash(self.raw, line));
        }
        let first = self.message.blocks.first();
        let id = first.map(|block| block.id).unwrap_or_default().or(self.message.id);
        let time = timestamp.map_or(0, |time| time.millis() as u64);
        RowKey(hash(id.raw(), uuid_hash ^ time ^ first.map_or(0, |block| (block.kind.raw().len() as u64) << 56)))
    }
}

/// 0 for none.
pub fn id_hash(id: Text) -> u64 {
    if id.is_empty() { 0 } else { hash(id.raw(), 0) }
}

impl<'a> Attachment<'a> {
    fn fill(&mut self, json: &mut impl Json<'a>) {
        self.raw = json.object(|json, key| if key == b"type" { self.kind = json.text() } else { json.skip() });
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
            b"gitOperation" => self.git_operation = json.raw(),
            _ => json.skip(),
        });
    }
}
