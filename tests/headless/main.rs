//! The output of `claude -p`, through the public API.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../conformance/mod.rs"]
mod conformance;
mod costs;
mod files;
mod logs;
mod runs;
#[path = "../support/mod.rs"]
mod support;
mod totals;

use fastrand::Rng;
use logs::*;
use serde_json::json;
use sidetrace::model::{Report, Session};

conformance!(invented_drop);

fn invented_drop(random: &mut Rng) -> conformance::Files {
    let file = |number| {
        let mut stream = Stream::of(&format!("run-{number}"), 0);
        for step in 1..random.u64(2..5) {
            let (id, tokens) = (format!("{number}{step}"), [random.u64(1..900), 2, 1000 * step, random.u64(..900)]);
            stream = match random.u32(..4) {
                0 => {
                    stream.call(&id, "Read", json!({"file_path": "skills/maps/SKILL.md"}), tokens).answer(&id, "Voilà.")
                }
                1 => stream.dispatch(&id, tokens).returned(&id, tokens),
                2 => stream.dispatch(&id, tokens).agent(&id).response(&id, text("Hm."), tokens).main(),
                _ => stream.dispatch(&id, tokens).notification(&id, "failed"),
            };
        }
        let main = [9000, 90, 9000, 9000];
        let stream = if random.bool() { stream.result(main, &[(SONNET, main), (HAIKU, main)]) } else { stream };
        match number {
            1 => ("out/result.json".to_owned(), format!("{:#}", json!(stream.events)).into_bytes()),
            _ => (format!("out/{number}.jsonl"), stream.lines().into_bytes()),
        }
    };
    (0..3).map(file).collect()
}

fn report(stream: &Stream) -> Report {
    support::report(&[("run.jsonl", stream.lines())])
}

fn session(stream: &Stream) -> Session {
    only_session(report(stream))
}

fn only_session(mut report: Report) -> Session {
    assert_eq!(report.sessions.len(), 1, "{:#?}", report.diagnostics);
    report.sessions.remove(0)
}

/// A line for each agent: its id, its status, and its input and output tokens.
fn outline(session: &Session) -> Vec<String> {
    let agents = session.agents.iter();
    agents.map(|it| format!("{} {:?} {} {}", it.id, it.status, it.usage.input_tokens, it.usage.output_tokens)).collect()
}
