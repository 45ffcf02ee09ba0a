//! Files in, sessions out. A change to one file links again only the group that it is in.

use super::candidates::Candidates;
use super::derived::RememberedBytes;
use super::groups::{Groups, Job, Link, OpenFile, Terms};
use super::linking::{Linking, Outcome};
use super::packed::{Body, Packed};
use super::reader::{Digest, Resume};
use super::rules::Rules;
use super::shelf::{Settled, Shelf, Surroundings};
use crate::analysis;
use crate::export::{ExportFormat, ExportOptions};
use crate::formats::LogFile;
use crate::model::{Diagnostic, Profile, Report, SessionSummary, Settings, Severity};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::sync::Arc;
use std::{fmt, io};

/// How many bytes of digests a library holds when it can have files read again. They stand for twenty times as much log.
const DIGEST_BUDGET: usize = 16 << 20;

/// The logs of one drop. What it gives does not depend on the order in which files are added.
#[derive(Default)]
pub struct Library {
    pub(crate) groups: Groups,
    pub(super) shelf: Shelf,
    pub(crate) candidates: Candidates,
    pub(crate) rules: Rules,
    /// More files are about to be opened.
    pub(crate) is_loading: bool,
    /// It will be asked again and again, so it pays to remember the sessions that were worked out.
    pub(crate) is_lasting: bool,
    /// Files that are growing.
    pub(super) live: FxHashSet<String>,
    /// The folders and files that have been listed in full. `None` unless the library is kept.
    pub(super) roots: Option<Vec<String>>,
    /// On input that could not be opened at all.
    pub(super) notes: Vec<Diagnostic>,
    pub(super) has_new_labels: bool,
    pub(super) needs_review: bool,
    pub(super) remembered_bytes: RememberedBytes,
    /// Of all recordings, when reading last came to rest.
    pub(super) packed_bytes: usize,
}

/// A setting that makes no sense.
#[derive(Debug)]
pub struct SettingsError(String);

impl fmt::Display for SettingsError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for SettingsError {}

impl Library {
    /// Replaces the settings.
    pub fn configure(&mut self, settings: Settings) -> Result<(), SettingsError> {
        settings.check().map_err(SettingsError)?;
        if settings != self.rules.settings {
            self.rules = Rules::new(settings);
            self.shelf.note_new_rules();
        }
        Ok(())
    }

    /// Adds a file, replaces it, or extends it if the digest comes from [`crate::Reader::resume`].
    pub fn add(&mut self, digest: Digest) {
        self.groups.add_digest(digest);
        self.needs_review = true;
    }

    /// Forgets a file.
    pub fn remove(&mut self, path: &str) {
        let links = self.groups.close(path);
        self.withdraw(links);
        self.needs_review = true;
    }

    /// Where to go on when this file has grown. `None` if it has to be read whole.
    pub fn resume(&self, file: &LogFile) -> Option<Resume> {
        self.groups.resume(&file.path)
    }

    /// Every session, with totals and diagnostics.
    pub fn report(&mut self) -> Report {
        self.link_all();
        let sessions = self.each(None, true).map(|derived| derived.into_session()).collect();
        Report { sessions, ..self.totals(None) }
    }

    /// What a list shows of every session, newest first.
    pub fn summaries(&mut self) -> Vec<SessionSummary> {
        self.link_all();
        self.chosen(None).into_iter().map(|settled| settled.summary().clone()).collect()
    }

    /// What the cost of some sessions, or of all, went on, and what to change. With an id, only that agent of theirs.
    pub fn profile(&mut self, session_ids: Option<&[String]>, agent_id: Option<&str>) -> Profile {
        self.link_all();
        let work = self.chosen_work(session_ids);
        analysis::Selection::new(work.iter().map(AsRef::as_ref), agent_id).profile(&self.rules.prices)
    }

    /// What some sessions, or all, would have cost with all these changes, such as `cache=5m`. The error is a sentence
    /// on a change that is malformed or names nothing in those sessions.
    pub fn what_if(
        &mut self,
        changes: &[String],
        session_ids: Option<&[String]>,
    ) -> Result<crate::model::WhatIf, String> {
        self.link_all();
        let work = self.chosen_work(session_ids);
        analysis::Selection::new(work.iter().map(AsRef::as_ref), None).what_if(changes, true, &self.rules.prices)
    }

    /// Writes some sessions, or all, as a file to save. It makes many small writes, so `out` should be buffered.
    pub fn export(
        &mut self,
        format: ExportFormat,
        session_ids: Option<&[String]>,
        options: ExportOptions,
        mut out: impl io::Write,
    ) -> io::Result<()> {
        self.link_all();
        self.write_export(format, session_ids, &options, &mut out)
    }

    /// On this thread, from the digests that were added. A host that reads files for a library takes jobs instead.
    pub(super) fn link_all(&mut self) {
        while !self.groups.is_idle() {
            for job in self.take_jobs(true) {
                let linking = Linking::new(&job.order).expect("this build has just made the bytes");
                self.put_outcome(job.id, linking.outcome(None));
            }
        }
        self.refresh(&mut || true);
        self.shelf.changed.clear();
    }

    pub(crate) fn has_sessions(&self) -> bool {
        self.shelf.all().next().is_some()
    }

    /// Some sessions or all, newest first.
    pub(crate) fn chosen(&self, ids: Option<&[String]>) -> Vec<&Settled> {
        let mut chosen: Vec<_> = match ids {
            Some(ids) => ids.iter().filter_map(|id| self.shelf.get(id)).collect(),
            None => self.shelf.all().collect(),
        };
        chosen.sort_by_key(|settled| (Reverse(settled.summary().ended_at), &settled.summary().id));
        chosen.dedup_by_key(|settled| &settled.summary().id);
        chosen
    }
}

/// For a host that reads files and links them on other threads.
impl Library {
    pub(crate) fn open(&mut self, file: OpenFile) {
        self.groups.open(file);
        self.needs_review = true;
    }

    /// `is_last` says that no more files are about to be opened.
    pub(crate) fn take_jobs(&mut self, is_last: bool) -> Vec<Job> {
        let terms = Terms { settings: &self.rules.settings, is_lasting: self.is_lasting };
        self.groups.take_jobs(terms, is_last, DIGEST_BUDGET)
    }

    pub(crate) fn finish_job(&mut self, id: u32, outcome: Outcome) {
        self.put_outcome(id, outcome);
        self.groups.trim_digests(DIGEST_BUDGET);
    }

    pub(crate) fn abandon_job(&mut self, id: u32) {
        self.groups.abandon_job(id);
    }

    fn put_outcome(&mut self, id: u32, Outcome { rules_id, readings, sessions, rest }: Outcome) {
        let mut ids: Vec<_> = sessions.iter().map(|(outline, ..)| outline.id.clone()).collect();
        ids.sort_unstable();
        self.has_new_labels |= !rest.labels.is_empty();
        let Some(replaced) = self.groups.finish_job(id, readings, ids, rest) else { return };
        self.withdraw(replaced);
        for (outline, body, listed) in sessions {
            let packed = Packed::of(outline, Some(Body::Postcard(body.into_vec())));
            self.shelf.add_fresh(id, Settled::new(Arc::new(packed), listed, rules_id));
        }
        self.needs_review = true;
    }

    fn withdraw(&mut self, links: Vec<Link>) {
        for link in links {
            self.has_new_labels |= !link.rest.labels.is_empty();
            link.sessions.iter().for_each(|session| self.shelf.remove_fresh(link.id, session));
        }
    }

    /// Brings the sessions up to date with what has been linked, while `goes_on`. True if nothing is left to do.
    pub(crate) fn refresh(&mut self, goes_on: &mut dyn FnMut() -> bool) -> bool {
        if std::mem::take(&mut self.has_new_labels) {
            let labels = self.groups.links().into_iter().flat_map(|link| link.rest.labels.clone()).collect();
            self.shelf.set_labels(labels);
        }
        let is_done = self.shelf.refresh(&self.rules, self.is_loading, goes_on);
        let is_still = !self.is_loading && self.groups.is_idle();
        let roots = self.roots.as_deref().filter(|_| is_still);
        let is_for_all = is_done && is_still && std::mem::take(&mut self.needs_review);
        if is_for_all {
            self.packed_bytes = self.shelf.all().map(|settled| settled.packed.bytes()).sum();
        }
        self.shelf.review(&Surroundings { groups: &self.groups, live: &self.live, roots }, is_for_all);
        is_done
    }

    /// The part of [`Library::refresh`] that needs no other thread, for a host whose threads are all busy reading.
    pub(crate) fn index(&mut self) {
        self.shelf.take_in(&self.rules);
    }

    /// The ids of the sessions that have changed, come or gone since the last call.
    pub(crate) fn take_changed(&mut self) -> Vec<String> {
        std::mem::take(&mut self.shelf.changed)
    }

    pub(crate) fn set_live(&mut self, paths: Vec<String>) {
        let live: FxHashSet<_> = paths.into_iter().collect();
        for path in live.symmetric_difference(&self.live) {
            let sessions = self.groups.links_of(path).iter().flat_map(|link| &link.sessions);
            sessions.for_each(|id| self.shelf.note_live_change(id));
        }
        self.live = live;
    }

    /// These folders and files have been listed in full, so a kept log that was not found in them is gone.
    pub(crate) fn note_roots(&mut self, roots: Vec<String>) {
        self.roots.iter_mut().for_each(|known| known.extend_from_slice(&roots));
        self.needs_review = true;
    }

    /// Whether any of these files is a log or a report of some session.
    pub(crate) fn has_session_in(&self, paths: &[String]) -> bool {
        paths.iter().flat_map(|path| self.groups.links_of(path)).any(|link| !link.sessions.is_empty())
    }

    /// Notes input that could not be opened, or with no message that it now can.
    pub(crate) fn note(&mut self, kind: &str, path: &str, message: Option<String>) {
        self.notes.retain(|note| note.path.as_deref() != Some(path));
        self.notes.extend(message.map(|message| Diagnostic::new(kind, Severity::Error, Some(path), message)));
    }
}
