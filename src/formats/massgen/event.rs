//! One line of `events.jsonl`.

use super::local_time::LocalTime;
use crate::recording::RowKey;
use crate::scan::{Fields, Json, Likeness, Node, Text, hash};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Event<'a> {
    pub raw: &'a [u8],
    timestamp: Text<'a>,
    pub event_type: Text<'a>,
    /// Empty for the orchestration's own events.
    pub agent: Text<'a>,
    pub round: Option<u64>,
    data: &'a [u8],
    /// The content, summary, message, reason or error.
    pub text: Text<'a>,
    /// Whom a vote is for, or who was picked when time ran out.
    pub target: Text<'a>,
    pub tool_id: Text<'a>,
    pub tool_name: Text<'a>,
    pub args: &'a [u8],
    pub result: &'a [u8],
    /// A call failed, or an agent stopped because it is blocked.
    pub is_error: bool,
}

impl<'a> Fields<'a> for Event<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut event = Event::default();
        event.raw = json.object(|json, key| match key {
            b"timestamp" => event.timestamp = json.text(),
            b"event_type" => event.event_type = json.text(),
            b"agent_id" => event.agent = json.word(),
            b"round_number" => event.round = json.count(),
            b"data" => event.data = json.object(|json, key| event.decode_data(json, key)),
            _ => json.skip(),
        });
        event
    }

    fn likeness(&self) -> Likeness {
        if self.event_type.is_empty() || self.timestamp.is_empty() { Likeness::No } else { Likeness::Certain }
    }
}

impl<'a> Event<'a> {
    fn decode_data(&mut self, json: &mut impl Json<'a>, key: &[u8]) {
        match key {
            b"content" | b"summary" | b"message" | b"reason" | b"restart_reason" | b"timeout_reason" | b"error" => {
                self.text = self.text.or(json.text());
            }
            b"target_id" | b"selected_agent" => self.target = json.word(),
            b"tool_id" | b"call_id" => self.tool_id = json.word(),
            b"tool_name" => self.tool_name = json.text(),
            b"args" => self.args = json.raw(),
            b"result" => self.result = json.raw(),
            b"is_error" => self.is_error |= json.flag(),
            b"status" => self.is_error |= matches!(json.text().raw(), b"error" | b"failed" | b"blocked"),
            _ => json.skip(),
        }
    }

    /// Events have no id, but their times are in microseconds.
    pub fn key(&self) -> RowKey {
        let fields = [self.timestamp, self.event_type, self.agent, self.tool_id, self.text];
        RowKey(fields.iter().fold(0, |seed, field| hash(field.raw(), seed)))
    }

    pub fn time(&self) -> Option<LocalTime> {
        LocalTime::parse(self.timestamp.raw())
    }

    pub fn data(&self) -> Node {
        tree(self.data)
    }
}

pub fn tree(json: &[u8]) -> Node {
    Node::from_json(&String::from_utf8_lossy(json)).unwrap_or_default()
}

/// Makes the ids of one agent's calls unique: some backends number them afresh in every response.
#[derive(Default)]
pub struct CallIds {
    uses: FxHashMap<String, usize>,
    /// Sets one file's ids apart from those of the agent's earlier files.
    suffix: String,
}

impl CallIds {
    pub fn with_suffix(suffix: String) -> Self {
        CallIds { suffix, ..CallIds::default() }
    }

    pub fn suffix(&self) -> &str {
        &self.suffix
    }

    pub fn start(&mut self, id: &str) -> String {
        *self.uses.entry(id.to_owned()).or_default() += 1;
        self.latest(id)
    }

    pub fn latest(&self, id: &str) -> String {
        Self::nth(id, self.uses.get(id).copied().unwrap_or(1)) + &self.suffix
    }

    /// The id of the `n`th call that was logged with `id`, from 1.
    pub fn nth(id: &str, n: usize) -> String {
        if n > 1 || id.is_empty() { format!("{id}#{n}") } else { id.to_owned() }
    }
}
