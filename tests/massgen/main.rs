//! MassGen logs, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../conformance/mod.rs"]
mod conformance;
mod counting;
mod damage;
mod drops;
mod generated;
mod logs;
mod runs;
mod subagents;
#[path = "../support/mod.rs"]
mod support;

use logs::Files;
use sidetrace::model::{Agent, Report, Session};

conformance!(generated::files);

fn report(files: &Files) -> Report {
    support::report(files)
}

fn session(files: &Files) -> Session {
    let mut report = report(files);
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}

/// The first agent at a path of names, such as `a/soil/inner`.
fn agent<'a>(session: &'a Session, path: &str) -> &'a Agent {
    path.split('/').fold(&session.agents[0], |parent, name| {
        let is_it =
            |agent: &&Agent| agent.parent_id.as_ref() == Some(&parent.id) && agent.name.as_deref() == Some(name);
        session.agents.iter().find(is_it).unwrap_or_else(|| panic!("no {path} in {:#?}", tree(session)))
    })
}

/// A line for each agent: its path, its status and its own input tokens.
fn tree(session: &Session) -> Vec<String> {
    fn path(session: &Session, agent: &Agent) -> String {
        let name = agent.name.as_deref().unwrap_or(if agent.parent_id.is_none() { "main" } else { "?" });
        match session.agents[1..].iter().find(|other| Some(&other.id) == agent.parent_id.as_ref()) {
            Some(parent) => format!("{}/{name}", path(session, parent)),
            None => name.to_owned(),
        }
    }
    let line = |agent: &Agent| format!("{} {:?} {}", path(session, agent), agent.status, agent.usage.input_tokens);
    session.agents.iter().map(line).collect()
}

fn diagnostic_kinds(files: &Files) -> Vec<String> {
    report(files).diagnostics.into_iter().map(|diagnostic| diagnostic.kind).collect()
}
