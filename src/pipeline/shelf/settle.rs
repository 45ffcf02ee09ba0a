//! The last step in bringing a session up to date: its figures, once the other sessions have had their say.

use super::{Settled, Shelf, settled_recording};
use crate::analysis::CompactionPoint;
use crate::pipeline::listed::Listed;
use crate::pipeline::packed::Packed;
use crate::pipeline::rules::Rules;
use crate::recording::Settlement;
use std::sync::Arc;

pub struct Unsettled {
    packed: Arc<Packed>,
    settlement: Settlement,
    points: Vec<CompactionPoint>,
    /// Its figures under other points, with those.
    earlier: Option<(Listed, Vec<CompactionPoint>)>,
}

impl Unsettled {
    /// `None` while a kept library has only its index.
    fn settle(self, rules: &Rules) -> Option<Settled> {
        let Unsettled { packed, settlement, points, earlier } = self;
        let recording = settled_recording(&packed, &settlement)?;
        let (mut listed, earlier_points) = earlier.unwrap_or_else(|| (Listed::of(&recording, rules), Vec::new()));
        listed.replace_points(&recording, &earlier_points, &points, rules);
        Some(Settled { settlement, points, ..Settled::new(packed, listed, rules.id) })
    }
}

impl Shelf {
    /// As many as are worth working out side by side. False if none is due.
    pub(super) fn settle_some(&mut self, rules: &Rules) -> bool {
        if self.due.settle.is_empty() {
            return false;
        }
        let mut work = Vec::new();
        while let Some(at) = (work.len() < Rules::BATCH).then(|| self.due.settle.pop_first()).flatten() {
            work.extend(self.settle_at_once(at, rules).map(|unsettled| (at, unsettled)));
        }
        for (at, settled) in rules.map(work, |(at, unsettled), rules| (at, unsettled.settle(rules))) {
            match settled {
                Some(settled) => self.show(at, Some(Box::new(settled))),
                None => _ = self.due.history.insert(at),
            }
        }
        true
    }

    /// Settles an entry whose figures are at hand. Of any other it gives what they have to be worked out from.
    pub(super) fn settle_at_once(&mut self, at: usize, rules: &Rules) -> Option<Unsettled> {
        self.complete_indexes();
        let proposed = self.entries[at].proposed.take();
        let entry = &self.entries[at];
        let Some(packed) = entry.counted.clone() else {
            self.show(at, None);
            return None;
        };
        let settlement = self.owners.settlement(at, &self.entries);
        let is_current = |settled: &&Settled| {
            Arc::ptr_eq(&settled.packed, &packed) && (&settled.settlement, settled.rules_id) == (&settlement, rules.id)
        };
        let shown = entry.settled.as_deref().filter(is_current);
        let earlier = shown.or(proposed.as_deref().filter(is_current));
        if earlier.is_none_or(|earlier| earlier.points != entry.points) {
            let earlier = earlier.map(|earlier| (earlier.listed.clone(), earlier.points.clone()));
            return Some(Unsettled { packed, settlement, points: entry.points.clone(), earlier });
        }
        if shown.is_none() {
            self.show(at, proposed);
        }
        None
    }

    fn show(&mut self, at: usize, mut settled: Option<Box<Settled>>) {
        let entry = &mut self.entries[at];
        if entry.settled.is_none() && settled.is_none() {
            return;
        }
        if let Some(Settled { packed, listed, .. }) = settled.as_deref_mut() {
            listed.summary.is_saved = packed.outline.is_report || packed.outline.is_upgraded;
            listed.summary.is_kept_only = entry.settled.as_ref().is_some_and(|it| it.summary().is_kept_only);
        }
        self.due.windows.note(at, entry.settled.as_deref(), settled.as_deref());
        entry.settled = settled;
        self.changed.push(entry.id.clone());
    }
}
