//! One line of `events.jsonl`. What its `data` holds depends on its type, and is read once that is known.

use crate::model::{Timestamp, Usage};
use crate::scan::{Cursor, Fields, Json, Likeness, Text};

#[derive(Default)]
pub struct Record<'a> {
    pub raw: &'a [u8],
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub time: Option<Timestamp>,
    /// Empty for main.
    pub agent: Text<'a>,
    pub data: &'a [u8],
}

impl<'a> Fields<'a> for Record<'a> {
    fn decode(json: &mut impl Json<'a>) -> Self {
        let mut record = Record::default();
        let (mut parent_call, mut call) = (Text::default(), Text::default());
        record.raw = json.object(|json, key| match key {
            b"type" => record.kind = json.text(),
            b"id" => record.id = json.word(),
            b"timestamp" => record.time = Timestamp::parse(json.text().raw()),
            b"agentId" => record.agent = json.word(),
            b"data" => {
                record.data = json.object(|json, key| match key {
                    b"parentToolCallId" => parent_call = json.word(),
                    b"toolCallId" => call = json.word(),
                    _ => json.skip(),
                });
            }
            _ => json.skip(),
        });
        // Before there was an `agentId`, a subagent went by the call that started it.
        let is_about_agent = record.kind.raw().starts_with(b"subagent.");
        record.agent = record.agent.or(if is_about_agent { call } else { parent_call });
        record
    }

    fn likeness(&self) -> Likeness {
        let is_event = !self.kind.is_empty() && self.time.is_some() && !self.data.is_empty();
        if is_event { Likeness::Certain } else { Likeness::No }
    }
}

impl<'a> Record<'a> {
    pub fn words<const N: usize>(&self, names: [&str; N]) -> [Text<'a>; N] {
        Cursor::new(self.data).words(names)
    }

    /// The source of one member of `data`, and empty if there is none.
    pub fn member(&self, name: &str) -> &'a [u8] {
        Cursor::new(self.data).member(name.as_bytes(), Json::raw)
    }
}

/// Token counts, wherever they stand. `None` if one of them is not a number.
pub fn usage(source: &[u8], requests: u64) -> Option<Usage> {
    let names =
        ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "input", "output", "cachedInput"];
    let [input, output, read, write, old_input, old_output, old_read] = Cursor::new(source).words(names);
    let count = |word: Text| if word.is_empty() { Some(0) } else { word.count() };
    let (read, write) = (count(read.or(old_read))?, count(write)?);
    Some(Usage {
        requests,
        // Copilot counts cached input in.
        input_tokens: count(input.or(old_input))?.saturating_sub(read + write),
        output_tokens: count(output.or(old_output))?,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: write,
    })
}
