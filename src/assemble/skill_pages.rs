//! A long skill is read in pages, which together are one use.

use crate::model::SkillSource;
use crate::recording::{Action, RecordedCall, RecordedSkill};
use rustc_hash::FxHashMap;

/// The latest reading of one skill.
struct Reading {
    /// Among the uses.
    index: usize,
    /// The hash of each page's call.
    pages: Vec<u64>,
}

/// Takes the uses in order, each with the index of its call, and folds each later page into the read that it goes on.
pub fn join_pages(uses: Vec<(RecordedSkill, Option<usize>)>, calls: &[RecordedCall]) -> Vec<RecordedSkill> {
    let (mut joined, mut readings) = (Vec::<RecordedSkill>::new(), FxHashMap::<String, Reading>::default());
    for (skill, call) in uses {
        if let Some(call) = call.map(|at| &calls[at]).filter(|_| skill.source == SkillSource::Read && skill.ok) {
            match readings.get_mut(&skill.skill) {
                Some(reading) if is_later_page(call, &skill.skill) && !reading.pages.contains(&call.input_hash) => {
                    reading.pages.push(call.input_hash);
                    let size = &mut joined[reading.index].size_chars;
                    *size = size.zip(skill.size_chars).map(|(so_far, page)| so_far.saturating_add(page));
                    continue;
                }
                // After the whole file, any part of it is read again.
                _ if call.action == Action::Read => _ = readings.remove(&skill.skill),
                _ => {
                    _ = readings
                        .insert(skill.skill.clone(), Reading { index: joined.len(), pages: vec![call.input_hash] })
                }
            }
        }
        joined.push(skill);
    }
    joined
}

fn is_later_page(call: &RecordedCall, skill: &str) -> bool {
    let command = call.target.as_deref().unwrap_or_default();
    // Only the start of a command is kept, so where the skill's name is cut off, its last step has to tell.
    let steps = || command.split([';', '&', '\n']);
    let step = steps().find(|step| step.contains(skill)).or(steps().next_back()).unwrap_or_default();
    match call.action {
        Action::Read => false,
        Action::ReadPart => true,
        _ => step.split_whitespace().any(starts_past_the_top),
    }
}

/// The `41,80p` of `sed`, the `+41` of `tail` or the `-Skip` of PowerShell.
fn starts_past_the_top(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'']);
    let first_line = word.strip_prefix('+').or(word.split_once(',').map(|(first, _)| first));
    first_line.and_then(|line| line.parse::<u64>().ok()).is_some_and(|line| line > 1) || word == "-Skip"
}
