//! Where a thread's own work begins. A fork's file starts with a copy of its parent's, under fresh timestamps.

use super::facts::{Event, Fact, Meta};
use super::threads::File;
use crate::assemble::values::is_uuid;
use crate::format::read_facts;
use crate::scan::hash;
use rustc_hash::FxHashSet;

/// A turn of another program's session, which that program's own logs account for.
pub fn is_imported(turn: &str) -> bool {
    turn.starts_with("external-import-turn-")
}

/// The index of the first fact that is not inherited.
pub fn own_start(facts: &[Fact], meta: &Meta, ancestors: &[File]) -> usize {
    let turns: Vec<_> = (facts.iter().enumerate())
        .filter_map(|(at, fact)| match fact.event {
            Event::TurnStart { id, ordinal, .. } if !id.is_empty() => Some((at, id, ordinal)),
            _ => None,
        })
        .collect();
    let is_copy = !meta.forked_from.is_empty() && !meta.has_base;
    if turns.is_empty() && is_copy {
        return after_copied_counts(facts, ancestors);
    }
    if !is_copy && !turns.first().is_some_and(|(_, id, _)| is_imported(id)) {
        return 0;
    }
    let first_own_ordinal = meta.first_own_ordinal.filter(|&first| turns.iter().any(|turn| turn.2 >= Some(first)));
    let is_inherited = |id: &str, ordinal: Option<u64>| {
        let key = hash(id.as_bytes(), 0);
        let is_earlier = match (time_of(id), time_of(meta.id), first_own_ordinal) {
            (Some(turn), Some(thread), _) => turn < thread,
            _ if !ancestors.is_empty() => false,
            (.., Some(first)) => ordinal < Some(first),
            _ => id < meta.id,
        };
        is_imported(id) || is_copy && (is_earlier || ancestors.iter().any(|file| file.header.turns.contains(&key)))
    };
    turns.iter().find(|(_, id, ordinal)| !is_inherited(id, *ordinal)).map_or(facts.len(), |(at, ..)| *at)
}

/// A version 7 UUID begins with the millisecond in which it was made.
fn time_of(id: &str) -> Option<&str> {
    (is_uuid(id) && id.as_bytes()[14] == b'7').then(|| &id[..13])
}

/// Without turns, the copy ends with the last of the leading counts that an ancestor has too.
fn after_copied_counts(facts: &[Fact], ancestors: &[File]) -> usize {
    let total_of = |fact: &Fact| match fact.event {
        Event::TokenCount { running_total, .. } => Some(running_total),
        _ => None,
    };
    let copied = ancestors.iter().flat_map(|file| read_facts(&file.facts));
    let copied: FxHashSet<_> = copied.filter_map(|fact| total_of(&fact)).collect();
    let mut counts: Vec<_> = facts.iter().enumerate().filter_map(|(at, fact)| Some((at, total_of(fact)?))).collect();
    // The last copied count is repeated after the fork's own prompt.
    counts.dedup_by_key(|(_, total)| *total);
    counts.iter().take_while(|(_, total)| copied.contains(total)).last().map_or(0, |(at, _)| at + 1)
}
