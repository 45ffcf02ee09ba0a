//! Sessions, worked out from recordings when they are asked for.

use super::library::Library;
use super::packed::Packed;
use super::rules::Rules;
use super::shelf::{Settled, settled_recording};
use super::work::WorkCache;
use crate::analysis::{self, CompactionPoint};
use crate::export::{Ids, recording_without_text};
use crate::model::{Session, Status};
use crate::recording::{RecordedAgent, Recording, Settlement};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A library that stays open remembers the sessions of this many bytes of packed recordings. They take about ten times
/// that room, and stand for about a gigabyte of logs.
const REMEMBERED_BYTES: usize = 20 << 20;
/// A larger library remembers none, since so small a part of it would save little time.
const MAX_LIBRARY_BYTES: usize = 4 * REMEMBERED_BYTES;

/// A recording, with its copies settled, and the session that it gives under the library's settings.
///
/// Their agents are in the same order.
pub(crate) struct Derived {
    pub recording: Recording,
    pub session: Session,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    WithText,
    /// As a shared page would have it, but under the real ids.
    WithoutText,
    Shared,
}

/// What has been worked out of one session. It goes when the session changes.
#[derive(Default)]
pub struct DerivedCache {
    /// With its text, and without.
    sessions: [OnceCell<Remembered>; 2],
    pub(super) work: WorkCache,
}

/// How many bytes the remembered sessions of a library stand for.
pub type RememberedBytes = Arc<AtomicUsize>;

struct Remembered {
    derived: Arc<Derived>,
    bytes: usize,
    total: RememberedBytes,
}

impl Drop for Remembered {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

impl Derived {
    pub fn into_session(self: Arc<Self>) -> Session {
        Arc::try_unwrap(self).map_or_else(|shared| shared.session.clone(), |own| own.session)
    }
}

/// All that deriving needs of a session, which another thread can be given.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    packed: &'a Packed,
    settlement: &'a Settlement,
    points: &'a [CompactionPoint],
    is_kept_only: bool,
    live: &'a FxHashSet<String>,
}

impl Source<'_> {
    pub fn recording(self, shown: Shown) -> Recording {
        hide(settled_recording(self.packed, self.settlement).unwrap_or_default(), shown)
    }

    pub fn derive(self, shown: Shown, rules: &Rules) -> Derived {
        let recording = self.recording(Shown::WithText);
        let is_live = |agent: &RecordedAgent| {
            agent.status == Status::Unfinished && agent.sources.iter().any(|source| self.live.contains(&source.path))
        };
        let live: Vec<_> = recording.agents.iter().map(is_live).collect();
        let recording = hide(recording, shown);
        let mut session = analysis::analyse(&recording, &rules.settings, &rules.prices);
        if !self.points.is_empty() {
            analysis::apply_compaction_points(&mut session, self.points, &rules.settings, &rules.prices);
        }
        if shown != Shown::Shared {
            session.is_kept_only = self.is_kept_only;
            session.agents.iter_mut().zip(live).for_each(|(agent, is_live)| agent.is_live = is_live);
        }
        Derived { recording, session }
    }
}

fn hide(recording: Recording, shown: Shown) -> Recording {
    match shown {
        Shown::WithText => recording,
        Shown::WithoutText => recording_without_text(&recording, Ids::Real),
        Shown::Shared => recording_without_text(&recording, Ids::Hidden),
    }
}

impl Shown {
    pub fn with_text(has_text: bool) -> Self {
        if has_text { Shown::WithText } else { Shown::WithoutText }
    }
}

impl Library {
    /// Some sessions or all, newest first. Each is made as it is reached, so hold on to no more of them than you need.
    pub(crate) fn each(&self, ids: Option<&[String]>, has_text: bool) -> impl ExactSizeIterator<Item = Arc<Derived>> {
        self.each_shown(ids, Shown::with_text(has_text))
    }

    pub(crate) fn each_shown(
        &self,
        ids: Option<&[String]>,
        shown: Shown,
    ) -> impl ExactSizeIterator<Item = Arc<Derived>> {
        in_batches(self.whole(ids), move |batch| {
            let known =
                |settled: &Settled| Some(Arc::clone(&settled.cache.sessions.get(shown as usize)?.get()?.derived));
            let sources: Vec<_> = batch.iter().map(|settled| (known(settled), self.source(settled))).collect();
            let all = self
                .rules
                .map(sources, |(known, source), rules| known.unwrap_or_else(|| Arc::new(source.derive(shown, rules))));
            batch.iter().zip(&all).for_each(|(settled, derived)| self.remember(settled, shown, derived));
            all
        })
    }

    /// The recordings alone, which spares the analysis.
    pub(crate) fn recordings(&self, ids: Option<&[String]>, shown: Shown) -> impl Iterator<Item = Recording> {
        in_batches(self.whole(ids), move |batch| {
            let sources = batch.iter().map(|settled| self.source(settled)).collect();
            self.rules.map(sources, |source, _| source.recording(shown))
        })
    }

    /// Without those that a kept library has only the summaries of so far.
    pub(super) fn whole(&self, ids: Option<&[String]>) -> Vec<&Settled> {
        self.chosen(ids).into_iter().filter(|settled| settled.packed.has_body()).collect()
    }

    pub(super) fn source<'a>(&'a self, settled: &'a Settled) -> Source<'a> {
        let Settled { packed, settlement, points, .. } = settled;
        Source { packed, settlement, points, is_kept_only: settled.summary().is_kept_only, live: &self.live }
    }

    /// The first to be asked for stay, so that going through a larger library does not push each out in turn.
    fn remember(&self, settled: &Settled, shown: Shown, derived: &Arc<Derived>) {
        let does_pay = self.is_lasting && self.packed_bytes <= MAX_LIBRARY_BYTES;
        let Some(slot) = settled.cache.sessions.get(shown as usize).filter(|_| does_pay) else { return };
        let (bytes, total) = (settled.packed.bytes(), Arc::clone(&self.remembered_bytes));
        if slot.get().is_none() && total.load(Relaxed) + bytes <= REMEMBERED_BYTES {
            total.fetch_add(bytes, Relaxed);
            _ = slot.set(Remembered { derived: Arc::clone(derived), bytes, total });
        }
    }
}

/// What `make` gives for each batch of the items, which is made only when it is reached.
fn in_batches<T, R>(items: Vec<T>, make: impl Fn(&[T]) -> Vec<R>) -> impl ExactSizeIterator<Item = R> {
    let mut ready = VecDeque::new();
    (0..items.len()).map(move |at| {
        if ready.is_empty() {
            ready.extend(make(&items[at..items.len().min(at + Rules::BATCH)]));
        }
        ready.pop_front().expect("a batch gives a result for each item")
    })
}
