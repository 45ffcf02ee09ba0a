//! One event, and the transcript records that it stands for.

use crate::formats::claude::read::record::Record;
use crate::scan::{Cursor, Fields, Json, Likeness, Text, hash};

pub struct Event<'a> {
    /// Its `agent_id` is the agent's own id or, where the event has none, that of the call that started the agent.
    pub record: Record<'a>,
    /// The call that started the agent. Empty for main.
    pub parent_call: Text<'a>,
    tool_use_result: &'a [u8],
}

impl<'a> Fields<'a> for Event<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut event = Event { record: Record::decode(json), parent_call: Text::default(), tool_use_result: &[] };
        let Event { record, parent_call, tool_use_result } = &mut event;
        let mut agent_id = Text::default();
        Cursor::new(record.raw).object(|json, key| match key {
            b"session_id" => record.session_id = json.text(),
            b"agent_id" => agent_id = json.word(),
            b"parent_tool_use_id" => *parent_call = json.text(),
            b"request_id" => record.request_id = json.text(),
            b"tool_use_result" => *tool_use_result = json.raw(),
            b"isSynthetic" => record.is_meta |= json.flag(),
            b"is_api_error_message" => record.is_api_error |= json.flag(),
            b"written_at" | b"_audit_timestamp" if record.timestamp().is_none() => record.time = json.raw(),
            _ => json.skip(),
        });
        record.agent_id = agent_id.or(*parent_call);
        record.is_sidechain = Some(!record.agent_id.is_empty());
        event
    }

    fn likeness(&self) -> Likeness {
        if self.record.kind.is_empty() || self.record.session_id.is_empty() { Likeness::No } else { Likeness::Certain }
    }
}

impl<'a> Event<'a> {
    /// The same in every copy of the file.
    pub fn id(&self) -> u64 {
        hash(if self.record.uuid.is_empty() { self.record.raw } else { self.record.uuid.raw() }, 0)
    }

    /// Hands on its record as a transcript has it, if a transcript has one.
    pub fn with_record(&self, take: impl FnOnce(&Record)) {
        let mut source = Cursor::new(self.record.raw);
        match (self.record.kind(), self.record.subtype.raw()) {
            (b"assistant" | b"user", _) => take(&self.record),
            (b"system", b"compact_boundary") => {
                let [trigger, before, after] =
                    source.member(b"compact_metadata", |json| json.words(["trigger", "pre_tokens", "post_tokens"]));
                let metadata = serde_json::json!({
                    "trigger": trigger.decode(), "preTokens": before.count(), "postTokens": after.count()
                });
                let line = format!(r#"{{"type":"system","subtype":"compact_boundary","compactMetadata":{metadata}}}"#);
                take(&self.stamp(&line, self.record.agent_id));
            }
            (b"system", b"api_retry") => {
                let [error, status] = source.words(["error", "error_status"]).map(Text::decode);
                let content = format!("{status} {error}");
                let line = serde_json::json!({"type": "system", "subtype": "api_error", "content": content.trim()});
                take(&self.stamp(&line.to_string(), self.record.agent_id));
            }
            _ => {}
        }
    }

    /// The id of the call that it answers, and of the agent that the call ran.
    pub fn dispatch(&self) -> Option<(Text<'a>, Text<'a>)> {
        let result = self.record.message.blocks.iter().find(|block| block.is_result())?;
        let agent = Cursor::new(self.tool_use_result).member(b"agentId", Json::word);
        (!agent.is_empty()).then_some((result.id, agent))
    }

    /// The result of a dispatch holds the agent's last response, with its final counts. The stream may not.
    pub fn with_last_response(&self, take: impl FnOnce(&Record)) {
        let Some((call, agent)) = self.dispatch() else { return };
        let field = |name: &[u8]| {
            let source = Cursor::new(self.tool_use_result).member(name, Json::raw);
            String::from_utf8_lossy(if source.is_empty() { b"null" } else { source })
        };
        let (model, usage, content) = (field(b"resolvedModel"), field(b"usage"), field(b"content"));
        if usage.starts_with('{') {
            let id = String::from_utf8_lossy(call.raw());
            let message = format!(r#""id":"{id}","model":{model},"usage":{usage},"content":{content}"#);
            let line = format!(r#"{{"type":"assistant","message":{{{message},"stop_reason":"end_turn"}}}}"#);
            take(&self.stamp(&line, agent));
        }
    }

    /// A record that was made of this event.
    fn stamp<'l>(&'l self, line: &'l str, agent_id: Text<'l>) -> Record<'l> {
        let Record { uuid, time, session_id, .. } = self.record;
        let is_sidechain = Some(!agent_id.is_empty());
        Record { uuid, time, session_id, agent_id, is_sidechain, ..Record::decode(&mut Cursor::new(line.as_bytes())) }
    }
}
