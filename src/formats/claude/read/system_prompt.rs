//! The system prompt and the tools, which an `api-request-shape` record holds.

use super::facts::Fact;
use super::record::Record;
use crate::assemble::arguments::size_of;
use crate::scan::{Cursor, Json, Text, hash};

/// Hands on the source of the prompt, with an empty name, and then of each tool. A deferred tool is named in the request
/// but is no part of the prompt.
pub fn each_part<'a>(record: &Record<'a>, mut take: impl FnMut(Text<'a>, &'a [u8])) {
    let mut read_part = |json: &mut Cursor<'a>, key: &[u8]| match key {
        b"system" => take(Text::default(), json.raw()),
        b"tools" => json.array(|tool| {
            let (mut name, mut is_deferred) = (Text::default(), false);
            let source = tool.object(|json, key| match key {
                b"name" => name = json.word(),
                b"defer_loading" => is_deferred = json.flag(),
                _ => json.skip(),
            });
            if !is_deferred {
                take(name, source);
            }
        }),
        _ => json.skip(),
    };
    Cursor::new(record.raw).member(b"shape", |shape| shape.object(&mut read_part));
}

pub fn fact(record: &Record) -> Fact<'static> {
    let (mut chars, mut tools_hash) = (0, 0);
    each_part(record, |name, source| {
        let length = size_of(source, if name.is_empty() { &[] } else { &["cache_control", "defer_loading"] }).chars;
        chars += length;
        if !name.is_empty() {
            tools_hash = hash(name.raw(), tools_hash ^ length);
        }
    });
    Fact::SystemPrompt { chars, tools_hash }
}
