//! Gemini CLI chats, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/agents.rs"]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod context;
mod counting;
mod drops;
mod generated;
mod logs;
mod stream;
mod subagents;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use logs::Chat;
use sidetrace::model::{Agent, Session};

conformance!(generated::files);

fn session<const N: usize>(files: [(String, Vec<u8>); N]) -> Session {
    let mut report = support::report(&files);
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}

fn main_of(chat: Chat) -> Agent {
    session([chat.file()]).agents.remove(0)
}
