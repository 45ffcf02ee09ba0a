//! Copilot CLI's sessions, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/agents.rs"]
#[allow(dead_code)]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod logs;
mod sessions;
#[path = "../support/mod.rs"]
mod support;
mod totals;

use fastrand::Rng;
use logs::*;
use serde_json::json;
use sidetrace::model::Session;

conformance!(invented_drop);

fn invented_drop(random: &mut Rng) -> conformance::Files {
    let mut log = Log::new("first", 0).prompt("Grind the rye.").system();
    for step in 1..random.u64(3..7) {
        let (id, tokens) = (step.to_string(), [1000 * step + random.u64(1..900), 20, 1000 * step]);
        let summary = json!({"success": true, "summaryContent": "We milled.", "compactionTokensUsed": usage(tokens)});
        log = match random.u32(..5) {
            0 => log.paid(tokens).call(&id, "view", json!({"path": "skills/sieve/SKILL.md"})).result(&id, "Voilà."),
            1 => log.paid(tokens).dispatch(&id).paid(tokens).reply().ended(random.bool()).result(&id, "Ground."),
            2 => log.event("session.compaction_complete", summary).system().paid(tokens).reply(),
            3 => log.paid(tokens).reply().resume().prompt("Go on.").system(),
            _ => log.event("session.error", json!({"message": "400 Refused"})).prompt("Again.").paid(tokens).reply(),
        };
    }
    let old =
        Log::new("old", 0).prompt("Sweep.").dispatch("1").reply().ended(false).reply().shutdown(3, [900, 9, 0], &[]);
    vec![log.file(), log.fork("second").prompt("Now the wheat.").paid([5, 5, 0]).reply().file(), old.file()]
}

fn start() -> Log {
    Log::new("mill", 0).prompt("Grind the rye.").system()
}

fn session(log: &Log) -> Session {
    let mut report = support::report(&[log.file()]);
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}

/// A line for each agent: its id, its status, its requests and its fresh input.
fn outline(session: &Session) -> Vec<String> {
    let agents = session.agents.iter();
    agents.map(|it| format!("{} {:?} {} {}", it.id, it.status, it.usage.requests, it.usage.input_tokens)).collect()
}
