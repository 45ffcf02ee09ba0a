//! The sessions that a question is about, and which of their requests count.

use crate::Library;
use crate::analysis::Counted;
use crate::analysis::spend::{Charge, Filter, PullRequests, charges, cut};
use crate::model::{Amount, RequestFilter, Session, SessionPart, SessionSummary, SpendKey};
use crate::pipeline::derived::Derived;
use std::borrow::Cow;
use std::slice;
use std::sync::Arc;

/// A library under a filter of requests.
pub struct Selection<'a> {
    pub library: &'a Library,
    pub(super) wanted: &'a RequestFilter,
    pull_requests: PullRequests,
}

/// A session of which some requests count, or all.
pub(crate) struct Selected {
    /// The whole session.
    pub derived: Arc<Derived>,
    pub counted: Counted,
}

impl<'a> Selection<'a> {
    pub fn new(library: &'a Library, wanted: &'a RequestFilter) -> Self {
        let needs_pull_requests = wanted.values.iter().any(|(key, _)| *key == SpendKey::Pr);
        let pull_requests = if needs_pull_requests { pull_requests(library, true) } else { PullRequests::default() };
        Selection { library, wanted, pull_requests }
    }

    pub fn is_everything(&self) -> bool {
        *self.wanted == RequestFilter::default()
    }

    /// Those of `ids`, or of all, that have a part in it, newest first. A filter holds real names, with text or without.
    pub(crate) fn each(&self, ids: Option<&[String]>, has_text: bool) -> impl Iterator<Item = Selected> {
        self.candidates(ids).into_iter().filter_map(move |(summary, is_whole)| {
            if is_whole {
                return Some(Selected { derived: self.derived(summary, has_text)?, counted: Counted::ALL });
            }
            let real = self.derived(summary, true)?;
            let derived = if has_text { Arc::clone(&real) } else { self.derived(summary, false)? };
            let counted = match self.counted_charges(&real)? {
                (_, true) => Counted::ALL,
                (charges, false) => {
                    let agent_id = |charge: &Charge| Some(derived.session.agents.get(charge.agent_index)?.id.as_str());
                    Counted::only(charges.iter().filter_map(|charge| Some((agent_id(charge)?, charge.index))))
                }
            };
            Some(Selected { derived, counted })
        })
    }

    /// The same sessions, with what counts of each. One that lies well inside a range is not opened.
    pub fn parts(&self, ids: Option<&[String]>, has_text: bool) -> Vec<SessionPart> {
        let part_of = |(summary, is_whole): (&SessionSummary, bool)| {
            let session_id = summary.id.clone();
            if is_whole {
                return Some(SessionPart { session_id, part: None });
            }
            let selected = self.each(Some(slice::from_ref(&session_id)), has_text).next()?;
            Some(SessionPart { session_id, part: (!selected.counted.is_all()).then(|| selected.amount()) })
        };
        self.candidates(ids).into_iter().filter_map(part_of).collect()
    }

    /// The sessions that may have a part, each with whether all of it is sure to count.
    pub(super) fn candidates(&self, ids: Option<&[String]>) -> Vec<(&'a SessionSummary, bool)> {
        let verdicts = summaries(self.library, ids).map(|summary| (summary, self.filter().verdict(summary)));
        verdicts
            .filter(|(_, verdict)| *verdict != Some(false))
            .map(|(summary, verdict)| (summary, verdict.is_some()))
            .collect()
    }

    /// With whether they are all that the session has.
    fn counted_charges<'d>(&self, Derived { recording, session }: &'d Derived) -> Option<(Vec<Charge<'d>>, bool)> {
        let all = charges(recording, session);
        let number = all.len();
        let counted = self.filter().apply(recording, session, all)?;
        let is_all = counted.len() == number;
        Some((counted, is_all))
    }

    fn filter(&self) -> Filter<'_> {
        Filter { wanted: self.wanted, pull_requests: &self.pull_requests }
    }

    fn derived(&self, summary: &SessionSummary, has_text: bool) -> Option<Arc<Derived>> {
        self.library.each(Some(slice::from_ref(&summary.id)), has_text).next()
    }
}

impl Selected {
    /// Those that count.
    pub fn charges(&self) -> Vec<Charge<'_>> {
        let mut all = charges(&self.derived.recording, &self.derived.session);
        all.retain(|charge| self.counted.has(&charge.agent.id, charge.index));
        all
    }

    fn amount(&self) -> Amount {
        let mut amount = Amount::default();
        for charge in self.charges() {
            amount.usage.add(&charge.usage);
            amount.cost.add(&charge.cost);
        }
        amount
    }

    /// The session with the figures of the requests that count, and without a profile unless that is all of them.
    pub fn figures(&self) -> Cow<'_, Session> {
        let whole = &self.derived.session;
        if self.counted.is_all() { Cow::Borrowed(whole) } else { Cow::Owned(cut(whole, &self.charges())) }
    }
}

pub fn summaries<'a>(
    library: &'a Library,
    ids: Option<&[String]>,
) -> impl Iterator<Item = &'a SessionSummary> + use<'a> {
    library.chosen(ids).into_iter().map(|settled| settled.summary())
}

/// The ids of all sessions that pass a test.
pub fn ids_where(library: &Library, test: impl Fn(&SessionSummary) -> bool) -> Vec<String> {
    summaries(library, None).filter(|summary| test(summary)).map(|summary| summary.id.clone()).collect()
}

/// Of all sessions, whichever are chosen: one may have worked for a pull request that another opened.
pub fn pull_requests(library: &Library, has_text: bool) -> PullRequests {
    let mut found = PullRequests::default();
    let ids = ids_where(library, |summary| !summary.pull_requests.is_empty());
    library.each(Some(&ids), has_text).for_each(|derived| found.add(&derived.recording));
    found
}
