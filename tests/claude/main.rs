//! Claude Code logs, through the public API. Every fixture is invented, and every expected figure worked out by hand.
#![cfg(not(target_arch = "wasm32"))]

/// A drop of logs and other files.
macro_rules! files {
    ($($file:expr),* $(,)?) => { Vec::from([$(crate::logs::File::from($file)),*]) };
}

mod added;
#[path = "../support/agents.rs"]
#[allow(dead_code)]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod context;
mod damage;
mod drops;
mod failures;
mod findings;
mod gateways;
mod generated;
mod inputs;
mod limits;
mod links;
mod logs;
mod order;
mod overview;
mod prices;
mod properties;
mod sessions;
mod skills;
mod status;
#[path = "../support/mod.rs"]
mod support;
mod teams;
mod tokens;

use logs::File;
use sidetrace::model::{Agent, Report, Session, Timestamp, Usage};
use support::{agent, diagnostics, report};

fn only_session(mut report: Report) -> Session {
    assert_eq!(report.sessions.len(), 1, "{:?}", report.diagnostics);
    report.sessions.remove(0)
}

fn session(files: &[File]) -> Session {
    only_session(report(files))
}

fn session_named<'a>(report: &'a Report, id: &str) -> &'a Session {
    report.sessions.iter().find(|session| session.id == id).unwrap_or_else(|| panic!("no session {id}"))
}

fn main_agent(log: logs::Log) -> Agent {
    session(&files![log]).agents.remove(0)
}

/// Requests, input, output, cache reads and cache writes.
fn counts(usage: &Usage) -> [u64; 5] {
    let Usage { requests, input_tokens, output_tokens, .. } = *usage;
    [requests, input_tokens, output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
}

/// `id<parent:evidence` for each agent but main.
fn tree(session: &Session) -> Vec<String> {
    let link = |agent: &Agent| agent.linked_by.map_or("Unlinked".to_owned(), |link| format!("{link:?}"));
    let describe = |agent: &Agent| format!("{}<{}:{}", agent.id, agent.parent_id.as_ref().unwrap(), link(agent));
    session.agents[1..].iter().map(describe).collect()
}

/// `Source:name` for each use, with `!` after one that failed.
fn skills(agent: &Agent) -> Vec<String> {
    let uses = agent.skills.as_ref().expect("skills are known").iter();
    uses.map(|it| format!("{:?}:{}{}", it.source, it.skill, if it.ok { "" } else { "!" })).collect()
}

fn run_calls(agent: &Agent) -> Vec<&str> {
    agent.runs.iter().map(|run| run.tool_use_id.as_deref().unwrap_or("")).collect()
}

/// Since the start of every fixture.
fn second(time: Option<Timestamp>) -> Option<i64> {
    time.map(|time| (time.millis() - logs::START_MS) / 1000)
}

#[track_caller]
fn assert_usd(usd: f64, expected: f64) {
    assert!((usd - expected).abs() < 1e-9, "${usd} is not ${expected}");
}

const NOTHING: [&str; 0] = [];
