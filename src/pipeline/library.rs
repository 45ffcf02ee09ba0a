//! Digests in, sessions out. A change to one file links again only the sessions that it touches.

use super::linked::{Linked, Outline};
use super::reader::{Digest, Head, Resume};
use super::windows::WindowsDue;
use crate::analysis::{self, Prices};
use crate::export::{ExportFormat, ExportOptions};
use crate::format::Store;
use crate::formats::{FORMATS, LogFile};
use crate::model::{Diagnostic, Profile, Report, Session, SessionSummary, Settings, Status};
use crate::recording::RecordedFile;
use crate::recording::Source;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{fmt, io};

/// The logs of one drop. What it gives does not depend on the order in which files are added.
pub struct Library {
    pub(super) stores: Vec<Box<dyn Store>>,
    pub(super) files: FxHashMap<String, Head>,
    /// Those of `files` that a kept library knows from an earlier time, and that cannot be opened now.
    pub(crate) closed: FxHashSet<String>,
    pub(super) sessions: FxHashMap<String, Linked>,
    /// Sessions to link again.
    pub(super) stale: FxHashSet<String>,
    pub(super) windows_due: WindowsDue,
    /// More files are about to be added.
    pub(crate) is_loading: bool,
    /// Files that are growing.
    live: FxHashSet<String>,
    /// On input that could not be opened at all.
    pub(super) notes: Vec<Diagnostic>,
    /// What the stores would say, while a kept library has not filled them.
    pub(super) kept_store_notes: Option<Vec<Diagnostic>>,
    pub(super) settings: Settings,
    pub(super) prices: Prices,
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

impl Default for Library {
    fn default() -> Self {
        Library {
            stores: FORMATS.iter().map(|format| format.store()).collect(),
            files: FxHashMap::default(),
            closed: FxHashSet::default(),
            sessions: FxHashMap::default(),
            stale: FxHashSet::default(),
            windows_due: WindowsDue::default(),
            is_loading: false,
            live: FxHashSet::default(),
            notes: Vec::new(),
            kept_store_notes: None,
            settings: Settings::default(),
            prices: Prices::new(&Settings::default()),
        }
    }
}

impl Library {
    /// Replaces the settings.
    pub fn configure(&mut self, settings: Settings) -> Result<(), SettingsError> {
        settings.check().map_err(SettingsError)?;
        if settings != self.settings {
            self.prices = Prices::new(&settings);
            self.settings = settings;
            self.stale.extend(self.sessions.keys().cloned());
        }
        Ok(())
    }

    /// Adds a file, replaces it, or extends it if the digest comes from [`crate::Reader::resume`].
    pub fn add(&mut self, digest: Digest) {
        let Digest { mut head, mut facts } = digest;
        let is_continued = std::mem::take(&mut head.is_continued);
        if let Some((old, mut old_facts)) = self.take(&head.path).filter(|_| is_continued) {
            old_facts.truncate(old.settled_bytes);
            old_facts.extend(facts);
            facts = old_facts;
            head.settled_bytes += old.settled_bytes;
            let later = std::mem::replace(&mut head.settled, old.settled);
            head.settled.add(&later);
        }
        self.stores[head.format].put(&head.path, facts);
        self.files.insert(head.path.clone(), head);
    }

    /// Forgets a file.
    pub fn remove(&mut self, path: &str) {
        self.take(path);
    }

    fn take(&mut self, path: &str) -> Option<(Head, Vec<u8>)> {
        let head = self.files.remove(path)?;
        self.closed.remove(path);
        let facts = self.stores[head.format].take(path);
        Some((head, facts))
    }

    /// Where to go on when this file has grown. `None` if it has to be read whole.
    pub fn resume(&self, file: &LogFile) -> Option<Resume> {
        let head = self.files.get(&file.path)?;
        // Until its first line is whole, a file may yet turn out to be of another format.
        head.resume.filter(|position| position.lines > 0).map(|position| Resume { position, format: head.format })
    }

    /// Every session, with totals and diagnostics.
    pub fn report(&mut self) -> Report {
        self.link_all();
        Report { sessions: self.sessions(None).into_iter().cloned().collect(), ..self.totals(None) }
    }

    /// What a list shows of every session, newest first.
    pub fn summaries(&mut self) -> Vec<SessionSummary> {
        self.link_all();
        self.chosen(None).into_iter().map(|linked| linked.outline.summary.clone()).collect()
    }

    /// What the cost of some sessions, or of all, went on, and what to change. With an id, only that agent of theirs.
    pub fn profile(&mut self, session_ids: Option<&[String]>, agent_id: Option<&str>) -> Profile {
        self.link_all();
        let work = self.chosen_work(session_ids);
        analysis::Selection::new(work.iter().map(AsRef::as_ref), agent_id).profile(&self.prices)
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
        analysis::Selection::new(work.iter().map(AsRef::as_ref), None).what_if(changes, true, &self.prices)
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

    fn link_all(&mut self) {
        self.link(&mut Library::put_session, &mut |_| true);
    }

    /// Links stale sessions and hands each to `put`, while `goes_on`, which is told its id. True if none is left.
    pub(crate) fn link(
        &mut self,
        put: &mut dyn FnMut(&mut Library, &str, Option<Linked>),
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> bool {
        loop {
            let due = self.stores.iter_mut().filter(|store| !(self.is_loading && store.wants_to_wait()));
            self.stale.extend(due.flat_map(|store| store.take_changed()));
            // Putting a session can make others stale, so this goes on until none is.
            let mut stale: Vec<_> = std::mem::take(&mut self.stale).into_iter().collect();
            if stale.is_empty() {
                break;
            }
            while let Some(id) = stale.pop() {
                let linked = self.link_session(&id);
                self.windows_due.note(self.sessions.get(&id));
                put(self, &id, linked);
                self.windows_due.note(self.sessions.get(&id));
                if !goes_on(&id) {
                    self.stale.extend(stale);
                    return false;
                }
            }
        }
        if !self.is_loading {
            self.share_compaction_points().iter().for_each(|id| _ = goes_on(id));
        }
        true
    }

    pub(crate) fn put_session(&mut self, id: &str, linked: Option<Linked>) {
        match linked {
            Some(linked) => self.sessions.insert(id.to_owned(), linked),
            None => self.sessions.remove(id),
        };
    }

    fn link_session(&self, id: &str) -> Option<Linked> {
        // From the back, so that a session's logs go before a saved report of it.
        let mut recording = self.stores.iter().rev().find_map(|store| store.link(id))?;
        recording.files = recording.files.iter().filter_map(|file| self.file_totals(&file.path)).collect();
        let paths_where = |is_so: fn(&RecordedFile) -> bool| -> FxHashSet<_> {
            recording.files.iter().filter(|file| is_so(file)).map(|file| file.path.as_str()).collect()
        };
        let (damaged, failed) = (paths_where(RecordedFile::has_lost_records), paths_where(|file| file.is_failed));
        for agent in &mut recording.agents {
            agent.has_unlogged_spend |= agent.sources.iter().any(|source| damaged.contains(source.path.as_str()));
        }
        // That a file could not be read explains whatever else a format misses in it.
        recording.diagnostics.retain(|note| note.path.as_deref().is_none_or(|path| !failed.contains(path)));
        recording.arrange();

        let summary = SessionSummary { is_saved: recording.saved.is_some(), ..SessionSummary::default() };
        let mut session = analysis::analyse(&recording, &self.settings, &self.prices);
        for agent in &mut session.agents {
            agent.is_live = agent.status == Status::Unfinished && agent.files.iter().any(|it| self.live.contains(it));
        }
        let sources = recording.agents.iter().map(|agent| (agent.id.clone(), agent.sources.clone())).collect();
        let (files, diagnostics) = (recording.files.clone(), recording.diagnostics.clone());
        let mut linked = Linked::new(session, Outline { summary, files, sources, diagnostics, ..Outline::default() });
        linked.recording = Some(recording);
        linked.outline.summary.has_transcripts = self.has_transcripts(&linked);
        Some(linked)
    }

    pub(super) fn file_totals(&self, path: &str) -> Option<RecordedFile> {
        let head = self.files.get(path)?;
        Some(RecordedFile::of(head, self.stores[head.format].facts(path).unwrap_or_default()))
    }

    pub(super) fn is_open(&self, path: &str) -> bool {
        self.files.contains_key(path) && !self.closed.contains(path)
    }

    pub(super) fn has_transcripts(&self, linked: &Linked) -> bool {
        linked.outline.sources.values().flatten().any(|source| self.is_open(&source.path))
    }

    /// On files that belong to no session.
    pub(super) fn store_notes(&self) -> Vec<Diagnostic> {
        let now = || self.stores.iter().flat_map(|store| store.diagnostics()).collect();
        self.kept_store_notes.clone().unwrap_or_else(now)
    }

    /// Some sessions or all, as they were last linked, newest first.
    pub(crate) fn chosen(&self, ids: Option<&[String]>) -> Vec<&Linked> {
        let mut chosen: Vec<_> = match ids {
            Some(ids) => ids.iter().filter_map(|id| self.sessions.get(id)).collect(),
            None => self.sessions.values().collect(),
        };
        chosen.sort_by_key(|linked| (std::cmp::Reverse(linked.outline.summary.ended_at), &linked.outline.summary.id));
        chosen.dedup_by_key(|linked| &linked.outline.summary.id);
        chosen
    }

    pub(crate) fn sessions(&self, ids: Option<&[String]>) -> Vec<&Session> {
        self.chosen(ids).into_iter().filter(|linked| linked.is_whole()).map(Linked::session).collect()
    }

    pub(crate) fn session(&self, id: &str) -> Option<&Session> {
        self.sessions.get(id).filter(|linked| linked.is_whole()).map(Linked::session)
    }

    /// The files of an agent's transcript, each with its format.
    pub(crate) fn sources(&self, session_id: &str, agent_id: &str) -> Option<Vec<(usize, &Source)>> {
        let sources = self.sessions.get(session_id)?.outline.sources.get(agent_id)?;
        Some(sources.iter().filter_map(|source| Some((self.files.get(&source.path)?.format, source))).collect())
    }

    /// Notes input that could not be opened, or with no message that it now can.
    pub(crate) fn note(&mut self, kind: &str, path: &str, message: Option<String>) {
        self.notes.retain(|note| note.path.as_deref() != Some(path));
        let severity = crate::model::Severity::Error;
        self.notes.extend(message.map(|message| Diagnostic::new(kind, severity, Some(path), message)));
    }
}

/// What only the page and the package need.
#[cfg(target_arch = "wasm32")]
impl Library {
    pub(crate) fn has_session_in(&self, paths: &FxHashSet<&str>) -> bool {
        let mut reports = self.stores.iter().flat_map(|store| store.reports());
        self.sessions.values().flat_map(Linked::paths).any(|path| paths.contains(path))
            || reports.any(|(path, report)| paths.contains(path) && !report.sessions.is_empty())
    }

    pub(crate) fn set_live(&mut self, paths: Vec<String>) {
        let live: FxHashSet<_> = paths.into_iter().collect();
        let changed: FxHashSet<_> = live.symmetric_difference(&self.live).map(String::as_str).collect();
        if !changed.is_empty() {
            let touched = self.sessions.iter().filter(|(_, linked)| linked.paths().any(|path| changed.contains(path)));
            self.stale.extend(touched.map(|(id, _)| id.clone()));
        }
        self.live = live;
    }
}
