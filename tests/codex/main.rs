//! Codex CLI rollouts, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/agents.rs"]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod context;
mod counting;
mod drops;
mod exec;
mod generated;
mod logs;
mod slow_commands;
mod subagents;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use logs::Rollout;
use sidetrace::model::{Agent, Report, Session};

conformance!(generated::files);

fn files<const N: usize>(rollouts: [Rollout; N]) -> agents::Files {
    rollouts.iter().map(Rollout::file).collect()
}

fn report<const N: usize>(rollouts: [Rollout; N]) -> Report {
    support::report(&files(rollouts))
}

fn session<const N: usize>(rollouts: [Rollout; N]) -> Session {
    let mut report = report(rollouts);
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}

fn main_of(rollout: Rollout) -> Agent {
    session([rollout]).agents.remove(0)
}
