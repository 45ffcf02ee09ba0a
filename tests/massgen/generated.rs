//! Seeded random runs, for the properties that every format has.

use crate::logs::*;
use fastrand::Rng;
use serde_json::json;

const PEERS: [&str; 2] = ["a", "b"];

pub fn files(random: &mut Rng) -> Vec<(String, Vec<u8>)> {
    let mut files: Files = (0..random.u32(1..3)).flat_map(|number| run(random, 1000 * number)).collect();
    if random.bool() {
        files.extend(file("saved/monday.jsonl", Attempt::new(5000, &[("a", 1)]).spawn(5010, "a", "x", "error").events));
    }
    files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
}

fn run(random: &mut Rng, start: u32) -> Files {
    let (mut run, mut files) = (Attempt::new(start, &PEERS.map(|peer| (peer, random.u64(1..9000)))), Vec::new());
    for at in (1..random.u32(2..6)).map(|step| start + 40 * step) {
        let (peer, id) = (PEERS[random.usize(..2)], format!("soil{at}"));
        run = match random.u32(..6) {
            0 => run.event(at, "text", peer, json!({"content": "Voilà "})),
            1 => run.tool(at, peer, "c1", "read_file", json!({"path": "skills/maps/SKILL.md"}), "Maps."),
            2 => run.event(at, "answer_submitted", peer, json!({"content": "By the river."})),
            3 => run.event(at, "vote", peer, json!({"target_id": "a", "reason": "It has water."})),
            4 => run.with(peer, "round_history", json!([round(start, at, "answer", random.u64(..9000), 1)])),
            _ => {
                let child = Attempt::child(at + 2, peer, &id, random.u64(1..900));
                files.extend(child.in_workspace(&workspace(peer, &id)));
                files.extend(conversation(&id, at, &format!("Study {id}.")));
                if random.bool() {
                    files.extend(child.in_full_logs(&id));
                    run.spawn(at, peer, &id, if random.bool() { "completed" } else { "timeout" })
                } else {
                    run.open_spawn(at, peer, &id)
                }
            }
        };
    }
    files.extend(if random.bool() { run.won_by(start + 300, "a") } else { run }.in_project(""));
    files
}
