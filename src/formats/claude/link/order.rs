//! Puts one agent's records into the order in which they happened. Within a file that is nearly always the file's.

use super::log::{Entry, SectionOf};
use crate::formats::claude::read::facts::Fact;
use crate::recording::RowKey;
use rustc_hash::FxHashSet;

/// How far before its call a result is looked for.
const MAX_EARLY_RECORDS: usize = 200;

/// Each record once, with the index of its section.
pub fn in_order<'l, 'a>(sections: &[SectionOf<'l, 'a>], seen: &mut FxHashSet<RowKey>) -> Vec<(usize, &'l Entry<'a>)> {
    let mut timed = Vec::new();
    for (index, (_, section)) in sections.iter().enumerate() {
        seen.reserve(section.entries.len());
        // Clocks step back now and then, so a record counts as no earlier than those before it in its file.
        let mut latest = section.entries.iter().find_map(|entry| entry.header.at);
        for entry in &section.entries {
            latest = latest.max(entry.header.at);
            if seen.insert(entry.header.key) {
                timed.push((latest, index, entry));
            }
        }
    }
    timed.sort_by_key(|(latest, ..)| *latest);
    let mut records: Vec<_> = timed.into_iter().map(|(_, index, entry)| (index, entry)).collect();
    move_early_results(sections, &mut records);
    records
}

/// A quick tool's result, and what came with it, can be written a few lines before the call.
fn move_early_results(sections: &[SectionOf], records: &mut [(usize, &Entry)]) {
    let facts = |&(index, entry): &(usize, &Entry)| sections[index].0.facts_of(entry);
    let mut answered = FxHashSet::default();
    for at in 0..records.len() {
        let (_, call) = records[at];
        for fact in facts(&records[at]) {
            match *fact {
                Fact::Result(result) => _ = answered.insert(result.call),
                Fact::Call { id, .. } if answered.contains(id) => {
                    let answers = |record: &(usize, &Entry)| {
                        facts(record).iter().any(|fact| matches!(fact, Fact::Result(it) if it.call == id))
                    };
                    let Some(from) = (at.saturating_sub(MAX_EARLY_RECORDS)..at).find(|&at| answers(&records[at]))
                    else {
                        continue;
                    };
                    let is_later = |entry: &Entry| entry.response.is_none() && entry.header.at > call.header.at;
                    records[from..=at].sort_by_key(|record| answers(record) || is_later(record.1));
                }
                _ => {}
            }
        }
    }
}
