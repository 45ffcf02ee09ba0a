//! Pi's sessions, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/agents.rs"]
#[allow(dead_code)]
mod agents;
#[path = "../conformance/mod.rs"]
mod conformance;
mod logs;
mod sessions;
mod subagents;
#[path = "../support/mod.rs"]
mod support;

use fastrand::Rng;
use logs::*;
use serde_json::json;
use sidetrace::model::{Report, Session};

conformance!(invented_drop);

fn invented_drop(random: &mut Rng) -> conformance::Files {
    let (mut log, mut files) = (Log::new("first", 0).system().prompt("Grind the rye."), Vec::new());
    let mut leaves = vec![log.leaf.clone()];
    for step in 1..random.i64(3..7) {
        let (id, tokens) = (format!("c{step}"), [random.u64(1..900), 20, 1000 * step as u64, random.u64(..900)]);
        let child = Log::new(&format!("child-{step}"), 1000 * step).prompt("Grind.").reply(tokens);
        log = match random.u32(..7) {
            0 => log.call(&id, "read", json!({"path": "skills/sieve/SKILL.md"}), tokens).result(&id, "Voilà."),
            1 => log.subagent(&id, json!({"messages": child.messages()})),
            2 => {
                let child = child.saved_as(format!("{FOLDER}/{}/{id}/run-0/session.jsonl", stem("first")));
                files.push(child.file());
                log.subagent(&id, json!({"sessionFile": child.path}))
            }
            3 => log.back_to(&leaves[random.usize(..leaves.len())]).prompt("Try again.").reply(tokens),
            4 => log.compaction(tokens).reply(tokens),
            5 => log.error("503 Busy").reply(tokens),
            _ => log.reply(tokens).prompt("Go on."),
        };
        leaves.push(log.leaf.clone());
    }
    files.extend([log.file(), log.fork("second").prompt("Now the wheat.").reply([5, 5, 0, 0]).file()]);
    files
}

fn report(logs: &[&Log]) -> Report {
    support::report(&logs.iter().map(|log| log.file()).collect::<Vec<_>>())
}

fn session(logs: &[&Log]) -> Session {
    let mut report = report(logs);
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}
