//! A response's token counts, and the passes that they are made of.

use crate::scan::{Cursor, Json, Text};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq)]
pub struct LoggedUsage<'a> {
    pub tokens: Tokens,
    pub thinking_tokens: Option<u64>,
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
        json.members(|member, key| match key {
            b"input_tokens" => self.tokens.input = count(member.value(key)),
            b"output_tokens" => self.tokens.output = count(member.value(key)),
            b"cache_read_input_tokens" => self.tokens.cache_read = count(member.value(key)),
            b"cache_creation_input_tokens" => self.tokens.cache_write = count(member.value(key)),
            b"cache_creation" => {
                member.value(key).members(|member, key| match key {
                    b"ephemeral_5m_input_tokens" => short_cache_write = count(member.value(key)),
                    b"ephemeral_1h_input_tokens" => self.tokens.hour_cache_write = count(member.value(key)),
                    _ => member.value(key).skip(),
                });
            }
            b"server_tool_use" => self.web_searches = member.value(key).member(b"web_search_requests", &mut count),
            b"output_tokens_details" => {
                self.thinking_tokens = member.value(key).member(b"thinking_tokens", Json::count)
            }
            b"speed" => self.is_fast = member.value(key).text().raw() == b"fast",
            b"inference_geo" => self.is_regional = member.value(key).text().raw() == b"us",
            b"type" => self.kind = member.value(key).text(),
            b"model" => self.model = member.value(key).text(),
            b"iterations" if is_top => member.value(key).array(|json| {
                let mut iteration = LoggedUsage::default();
                iteration.fill(json, false);
                self.iterations.push(iteration);
            }),
            _ => member.value(key).skip(),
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
