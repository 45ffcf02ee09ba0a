//! Random drops for the conformance suite.

use crate::agents::{self, Files};
use crate::logs::*;
use fastrand::Rng;
use serde_json::json;

fn work(mut chat: Chat, random: &mut Rng) -> Chat {
    for _ in 0..random.usize(..3) {
        let id = format!("c{}", random.u32(..));
        let output = format!("Output: {}\nExit Code: {}", "🍞".repeat(random.usize(..40)), random.u32(..2));
        chat = chat.calls(&[match random.u32(..3) {
            0 => activation(&id, "kneading"),
            1 => call(&id, "read_file", json!({"file_path": "skills/ovens/SKILL.md"}), "success", "Preheat."),
            _ => call(&id, "run_shell_command", json!({"command": "make"}), "success", &output),
        }]);
    }
    chat
}

pub fn files(random: &mut Rng) -> Files {
    let mut main = work(Chat::main(0).prompt("Bake the rye"), random);
    let mut files = vec![(".gemini/tmp/bakery/.project_root".to_owned(), b"/work/bakery".to_vec())];
    for start in [1000, 2000].into_iter().take(random.usize(..3)) {
        main = main.at(start - 2).calls(&[dispatch(start, "Proof", ["GOAL", "MAX_TURNS"][random.usize(..2)])]);
        let child = work(Chat::subagent(start, "Proof"), random).complete();
        files.push(if random.bool() { child.file() } else { child.document() });
    }
    let input = random.u64(1000..300_000);
    main = main.reply("Baked.", [input, random.u64(..input), 40, random.u64(..500)]);
    if random.bool() {
        main = work(main.compress(random.bool(), "").prompt("Go on"), random).note("error", "[API Error: 503]");
    }
    files.push(main.file());
    files
}

#[test]
fn every_link_into_a_transcript_arrives() {
    (0..40).for_each(|seed| agents::assert_rows_match_the_report(&files(&mut Rng::with_seed(seed))));
}
