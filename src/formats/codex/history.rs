//! Where a thread's own work begins. A fork's file starts with a copy of its parent's, under fresh timestamps.

use super::detail::{Detail, Fact, Meta, TurnStart};
use super::threads::File;
use crate::assemble::values::is_uuid;
use crate::format::read_facts;
use crate::model::Timestamp;
use crate::scan::hash;
use rustc_hash::FxHashSet;

/// A turn of another program's session, which that program's own logs account for.
pub fn is_imported(turn: &str) -> bool {
    turn.starts_with("external-import-turn-")
}

/// A copy is written in one go, while a turn that was really taken lasts longer than this.
const COPYING_MS: u64 = 250;

struct Turn<'a> {
    /// Among the facts.
    index: usize,
    logged_at: Option<Timestamp>,
    start: TurnStart<'a>,
}

/// The index of the first fact that is not inherited.
pub fn own_start(facts: &[Fact], meta: &Meta, ancestors: &[File]) -> usize {
    let turns: Vec<_> = (facts.iter().enumerate())
        .filter_map(|(index, fact)| match fact.detail {
            Detail::TurnStart(start) if !start.id.is_empty() => Some(Turn { index, logged_at: fact.stamp.time, start }),
            _ => None,
        })
        .collect();
    let is_copy = !meta.forked_from.is_empty() && !meta.has_base;
    if turns.is_empty() && is_copy {
        return after_copied_counts(facts, ancestors);
    }
    if !is_copy && !turns.first().is_some_and(|turn| is_imported(turn.start.id)) {
        return 0;
    }
    let first_own_ordinal =
        meta.first_own_ordinal.filter(|&first| turns.iter().any(|turn| turn.start.ordinal >= Some(first)));
    // Whatever comes before a turn that is older than the thread is older too.
    let last_older = turns.iter().rposition(|turn| is_older(&turn.start, meta) == Some(true));
    let is_copied = |at: usize| {
        let Turn { start, logged_at, .. } = &turns[at];
        let key = hash(start.id.as_bytes(), 0);
        if Some(at) <= last_older || ancestors.iter().any(|file| file.header.turns.contains(&key)) {
            return true;
        }
        match first_own_ordinal {
            _ if is_older(start, meta) == Some(false) || !ancestors.is_empty() => false,
            Some(first) => start.ordinal < Some(first),
            // A random id says nothing of when it was made.
            None if is_uuid(start.id) => {
                let next = turns.get(at + 1).and_then(|next| next.logged_at);
                next.zip(*logged_at).is_some_and(|(next, this)| next.since(this) < COPYING_MS)
            }
            None => start.id < meta.id,
        }
    };
    let is_own = |&at: &usize| !(is_imported(turns[at].start.id) || is_copy && is_copied(at));
    (0..turns.len()).find(is_own).map_or(facts.len(), |at| turns[at].index)
}

/// Whether a turn began before its thread did, if the log can tell.
fn is_older(turn: &TurnStart, thread: &Meta) -> Option<bool> {
    if let (Some(turn), Some(thread)) = (time_of(turn.id), time_of(thread.id)) {
        return Some(turn < thread);
    }
    let (turn, thread) = (turn.started_at? as i64, thread.created_at?.millis() / 1000);
    (turn != thread).then_some(turn < thread)
}

/// A version 7 UUID begins with the millisecond in which it was made.
fn time_of(id: &str) -> Option<&str> {
    (is_uuid(id) && id.as_bytes()[14] == b'7').then(|| &id[..13])
}

/// Without turns, the copy ends with the last of the leading counts that an ancestor has too.
fn after_copied_counts(facts: &[Fact], ancestors: &[File]) -> usize {
    let total_of = |fact: &Fact| match &fact.detail {
        Detail::TokenCount(count) => count.running_total,
        _ => None,
    };
    let copied = ancestors.iter().flat_map(|file| read_facts(&file.facts));
    let copied: FxHashSet<_> = copied.filter_map(|fact| total_of(&fact)).collect();
    let mut counts: Vec<_> = facts.iter().enumerate().filter_map(|(at, fact)| Some((at, total_of(fact)?))).collect();
    // The last copied count is repeated after the fork's own prompt.
    counts.dedup_by_key(|(_, total)| *total);
    counts.iter().take_while(|(_, total)| copied.contains(total)).last().map_or(0, |(at, _)| at + 1)
}
