//! Opens only the logs that a question about a few sessions needs, so that its answer is that of reading them all.
//!
//! A glimpse of a file's two ends tells when it was written and in which project. The groups that may hold a wanted
//! session are opened first, then whatever may change those sessions, until nothing more is called for.

use super::glimpse::Glimpse;
use super::groups::OpenFile;
use super::library::Library;
use super::neighbours::{Opener, may_have_compaction};
use super::reach::{Period, Reach};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use std::collections::BTreeSet;

/// Records are not quite in order, and an agent may warm up a little before its session begins.
const SLACK_MS: f64 = 10.0 * 60_000.0;
const UUID_LENGTH: usize = 36;

/// What is known of the wanted sessions beforehand. Times are in milliseconds since 1970.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    last: Option<usize>,
    since: Option<f64>,
    until: Option<f64>,
    id_starts: Option<Vec<String>>,
    projects: Option<Vec<String>>,
}

/// The groups that have been offered and not opened, by their names.
#[derive(Default)]
pub struct Candidates {
    groups: IndexMap<String, Offered, FxBuildHasher>,
    rounds: u32,
    pub openers: Vec<Opener>,
}

#[derive(Default)]
struct Offered {
    files: Vec<OpenFile>,
    /// A file of it has to be read to tell anything.
    is_unknown: bool,
    /// Its first moment and its last.
    span: Option<(f64, f64)>,
    projects: Vec<Option<String>>,
    sessions: Vec<String>,
    /// It has been searched for a compaction, and has none.
    has_no_compaction: bool,
}

impl Candidates {
    pub fn offer(&mut self, file: OpenFile, glimpse: Glimpse) {
        let group = self.groups.entry(file.group.clone()).or_default();
        group.files.push(file);
        match glimpse {
            Glimpse::Unknown => group.is_unknown = true,
            Glimpse::Undated => {}
            Glimpse::Dated { first, last, project, session } => {
                let (from, to) = group.span.unwrap_or((first, last));
                group.span = Some((from.min(first), to.max(last)));
                group.projects.push(project);
                group.sessions.extend(session);
            }
        }
    }

    pub fn projects(&self) -> BTreeSet<&String> {
        self.groups.values().flat_map(|group| &group.projects).flatten().collect()
    }

    /// Those that may hold a wanted session, newest first, each with its place and its end.
    fn wanted(&self, wanted: &Wanted) -> Vec<(usize, f64)> {
        let all = self.groups.iter().enumerate().filter(|(_, (name, group))| group.may_be_wanted(name, wanted));
        let mut found: Vec<_> = all.filter_map(|(at, (_, group))| Some((at, group.span?.1))).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }

    fn places(&self, is_chosen: impl Fn(&str, &Offered) -> bool) -> impl Iterator<Item = usize> {
        self.groups.iter().enumerate().filter(move |(_, (name, group))| is_chosen(name, group)).map(|(at, _)| at)
    }
}

impl Offered {
    fn overlaps(&self, from: f64, to: f64) -> bool {
        self.span.is_some_and(|(first, last)| last + SLACK_MS >= from && first - SLACK_MS <= to)
    }

    fn may_be_in(&self, is_wanted: impl Fn(&String) -> bool) -> bool {
        self.projects.iter().any(|project| project.as_ref().is_none_or(&is_wanted))
    }

    fn may_be_wanted(&self, name: &str, wanted: &Wanted) -> bool {
        let has_id = |start: &String| name.contains(start) || self.sessions.iter().any(|id| id.starts_with(start));
        self.overlaps(wanted.since.unwrap_or(f64::MIN), wanted.until.unwrap_or(f64::MAX))
            && wanted.projects.as_ref().is_none_or(|projects| self.may_be_in(|own| projects.contains(own)))
            && wanted.id_starts.as_ref().is_none_or(|starts| starts.iter().any(has_id))
    }

    fn is_neighbour(&self, reach: &Reach) -> bool {
        let is_in = |period: &Period| period.project.as_ref().is_some_and(|it| self.may_be_in(|own| own == it));
        reach.periods.iter().any(|period| self.overlaps(period.from, period.to) && is_in(period))
    }

    fn is_reached(&self, name: &str, reach: &Reach) -> bool {
        let mut periods = reach.periods.iter().filter(|period| period.project.is_none());
        let is_during = periods.any(|period| self.overlaps(period.from, period.to));
        let file_ids = name.split(['/', '.']).filter_map(|part| part.get(part.len().checked_sub(UUID_LENGTH)?..));
        is_during || self.sessions.iter().map(String::as_str).chain(file_ids).any(|id| reach.names.contains(id))
    }
}

impl Library {
    /// `chosen` are the wanted sessions among those read so far, newest first, or `None` if one that is named is not
    /// there. False if no more files are called for.
    pub(crate) fn open_candidates(&mut self, wanted: &Wanted, chosen: Option<&[String]>) -> bool {
        let mut places = self.next_candidates(wanted, chosen);
        // An empty answer says how many sessions there are.
        if places.is_empty() && chosen.is_none_or(<[_]>::is_empty) {
            places.extend(0..self.candidates.groups.len());
        }
        self.candidates.rounds += 1;
        for &at in places.iter().rev() {
            let files = self.candidates.groups.swap_remove_index(at).into_iter().flat_map(|(_, group)| group.files);
            files.for_each(|file| self.open(file));
        }
        !places.is_empty()
    }

    fn next_candidates(&mut self, wanted: &Wanted, chosen: Option<&[String]>) -> BTreeSet<usize> {
        let candidates = &self.candidates;
        let waiting = candidates.wanted(wanted).into_iter();
        if candidates.rounds == 0 {
            let unknown = candidates.places(|_, group| group.is_unknown || group.span.is_none());
            return waiting.take(wanted.last.unwrap_or(usize::MAX)).map(|(at, _)| at).chain(unknown).collect();
        }
        let Some((chosen, reach)) = chosen.map(|ids| (ids, self.reach(ids))).filter(|(_, it)| !it.is_unbounded) else {
            return (0..candidates.groups.len()).collect();
        };
        let last = wanted.last.unwrap_or(0);
        let oldest = chosen.get(last.saturating_sub(1)).and_then(|id| self.shelf.get(id)?.summary().ended_at);
        let mut places: BTreeSet<_> = match oldest {
            Some(oldest) => {
                waiting.filter(|(_, end)| end + SLACK_MS >= oldest.millis() as f64).map(|it| it.0).collect()
            }
            // Too few have been found, so each round takes twice as many.
            None => {
                waiting.take(last.saturating_mul(2usize.saturating_pow(candidates.rounds))).map(|it| it.0).collect()
            }
        };
        places.extend(candidates.places(|name, group| group.is_reached(name, &reach)));

        let neighbours = candidates.places(|_, group| !group.has_no_compaction && group.is_neighbour(&reach));
        let neighbours = neighbours.filter(|at| !places.contains(at)).collect();
        places.extend(self.with_compactions(neighbours));
        places
    }

    /// Those of some offered groups that may have a compaction.
    fn with_compactions(&mut self, mut places: Vec<usize>) -> Vec<usize> {
        let Candidates { groups, openers, .. } = &mut self.candidates;
        let search = |at: usize, _: &_| (at, groups[at].files.iter().any(|file| may_have_compaction(file, openers)));
        for (at, is_found) in self.rules.map(places.clone(), search) {
            groups[at].has_no_compaction = !is_found;
        }
        places.retain(|&at| !groups[at].has_no_compaction);
        places
    }
}
