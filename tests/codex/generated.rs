//! Random drops for the conformance suite.

use crate::agents::{self, Files};
use crate::logs::{Rollout, id};
use fastrand::Rng;
use serde_json::json;

fn work(mut log: Rollout, random: &mut Rng) -> Rollout {
    log = log.turn("Bake the rye 🍞");
    for _ in 0..random.usize(..4) {
        let call = format!("call_{}", random.u32(..));
        log = match random.u32(..5) {
            0 => log.skill("kneading"),
            1 => log.shell(&call, "cat skills/ovens/SKILL.md", random.i32(0..2), "Preheat.\n"),
            2 => log.uses(&call, "update_plan", json!({"plan": [{"step": "Mix", "status": "pending"}]}), "Done".into()),
            3 => log.line("compacted", json!({"message": ""})),
            _ => log.shell(&call, "ls", random.i32(0..2), &"loaf\n".repeat(random.usize(..40))),
        };
    }
    let input = random.u64(1000..90_000);
    match random.u32(..5) {
        0 => log.abort(),
        1 => log.end(json!({"error": {"message": "Overloaded"}})),
        _ => log.answer("Baked.", [input, random.u64(..input), random.u64(1..900)]),
    }
}

pub fn files(random: &mut Rng) -> Files {
    let is_new = random.bool();
    let mut main = work(Rollout::start(0, is_new), random).turn("Share the work");
    let mut others = Vec::new();
    for start in [1000, 2000].into_iter().take(random.usize(..3)) {
        main = main.at(start - 10).spawn(&format!("call_{start}"), &format!("baker{start}"), start);
        let child = Rollout::start(start, is_new).child_of(0, &format!("baker{start}"));
        others.push(work(if random.bool() { child.copying(&main) } else { child }, random));
    }
    main = main.answer("Shared.", [2000, 1000, 20]);
    if random.bool() {
        others.push(work(Rollout::start(5000, is_new).copying(&main), random));
    }
    let index = format!("{}\n", json!({"id": id(0), "thread_name": "Rye"}));
    let index = random.bool().then(|| (".codex/session_index.jsonl".to_owned(), index.into_bytes()));
    [main].iter().chain(&others).map(Rollout::file).chain(index).collect()
}

#[test]
fn every_link_into_a_transcript_arrives() {
    (0..40).for_each(|seed| agents::assert_rows_match_the_report(&files(&mut Rng::with_seed(seed))));
}
