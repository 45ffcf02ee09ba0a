//! The profile and its advice, on invented Claude Code logs whose figures are worked out by hand.
#![cfg(not(target_arch = "wasm32"))]

mod activity;
mod advice;
mod attribution;
mod cache;
#[allow(dead_code)]
#[path = "../claude/logs.rs"]
mod logs;
mod output;
mod programs;
mod properties;
mod replay;
mod skills;
#[path = "../support/mod.rs"]
mod support;
mod time;

use logs::*;
use serde_json::{Value, json};
use sidetrace::Library;
use sidetrace::model::{Agent, Profile, WhatIf};

/// $5 in, $25 out, $0.50 read, and $6.25 or for an hour $10 written, per million tokens.
const OPUS: &str = "claude-opus-5";

/// Writes a log whose token counts agree with its text, at four characters a token.
struct Chat {
    log: Log,
    /// What the last request held, and what has entered since.
    cached: u64,
    pending: u64,
    is_hour: bool,
    model: &'static str,
}

impl Chat {
    fn new(log: Log, start_tokens: u64) -> Self {
        Chat { log: log.prompt("Go."), cached: 0, pending: start_tokens, is_hour: false, model: OPUS }
    }

    fn edit(self, edit: impl FnOnce(Log) -> Log) -> Self {
        Chat { log: edit(self.log), ..self }
    }

    /// Adds records that take this many tokens.
    fn add(self, tokens: u64, edit: impl FnOnce(Log) -> Log) -> Self {
        Chat { pending: self.pending + tokens, ..self.edit(edit) }
    }

    /// The next request finds nothing in the cache.
    fn cold(self) -> Self {
        Chat { cached: 0, pending: self.cached + self.pending, ..self }
    }

    /// The next request finds this much of its start in the cache.
    fn sharing(self, tokens: u64) -> Self {
        Chat { cached: tokens, pending: self.cached + self.pending - tokens, ..self }
    }

    /// Loads these tools, of 500 tokens each.
    fn search(self, tools: &[&str]) -> Self {
        let id = self.next_id();
        let references = Vec::from_iter(tools.iter().map(|name| json!({"type": "tool_reference", "tool_name": name})));
        let result = json!([{"type": "tool_result", "tool_use_id": id, "content": references}]);
        self.respond(tool_use(&id, "ToolSearch", json!({}))).add(500 * tools.len() as u64, |log| log.user(result))
    }

    /// A request whose output is 100 tokens.
    fn respond(self, block: Value) -> Self {
        let (id, Chat { cached, pending, .. }) = (self.next_id(), &self);
        let stop = if block["type"] == "text" { "end_turn" } else { "tool_use" };
        let hour = json!({"cache_creation": {"ephemeral_1h_input_tokens": if self.is_hour { *pending } else { 0 }}});
        let log =
            self.log.clone().line(&id, block, [0, 100, *cached, *pending], Some(stop)).by(self.model).with_usage(hour);
        Chat { log, cached: cached + pending, pending: 100, ..self }
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.log.path, self.log.records.len())
    }

    fn reply(self) -> Self {
        self.respond(text("Done."))
    }

    fn call(self, name: &str, input: Value, result_tokens: u64) -> Self {
        let id = self.next_id();
        self.respond(tool_use(&id, name, input)).add(result_tokens, |log| log.result(&id, &words(result_tokens)))
    }

    fn read(self, path: &str, tokens: u64) -> Self {
        self.call("Read", json!({"file_path": path}), tokens)
    }

    /// The user comes back at this second.
    fn prompt_at(self, second: i64) -> Self {
        self.add(10, |log| log.at(second).prompt("On."))
    }

    fn agent(self) -> Agent {
        support::report(&[File::from(self.log)]).sessions.remove(0).agents.pop().unwrap()
    }
}

fn words(tokens: u64) -> String {
    "word".repeat(tokens as usize)
}

fn library(chats: impl IntoIterator<Item = Chat>) -> Library {
    let files: Vec<_> = chats.into_iter().map(|chat| File::from(chat.log)).collect();
    support::library(&files, 1 << 20)
}

fn profile(chats: impl IntoIterator<Item = Chat>) -> Profile {
    library(chats).profile(None, None)
}

fn try_what_if(library: &mut Library, changes: &[impl AsRef<str>]) -> Result<WhatIf, String> {
    library.what_if(&Vec::from_iter(changes.iter().map(|change| change.as_ref().to_owned())), None)
}

#[track_caller]
fn assert_usd(usd: f64, expected: f64) {
    assert!((usd - expected).abs() < 1e-9, "${usd} is not ${expected}");
}

/// For a skill's text, which shares its step with the tags around it.
#[track_caller]
fn assert_about_usd(usd: f64, expected: f64) {
    assert_near((usd * 1e9) as u64, (expected * 1e9) as u64);
}

#[track_caller]
fn assert_near(tokens: u64, expected: u64) {
    assert!(tokens.abs_diff(expected) <= expected / 20, "{tokens} is not within 5% of {expected}");
}
