//! Digests in, sessions out. A change to one file links again only the sessions that it touches.

use crate::analysis::{self, Prices};
use crate::export::{ExportFormat, ExportOptions, export};
use crate::format::draft::Source;
use crate::format::{Program, Store};
use crate::formats::{self, FORMATS, LogFile};
use crate::model::{Diagnostic, Report, SCHEMA_VERSION, Session, Settings, Severity, Status};
use crate::pipeline::reader::{Digest, Head, Resume};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{fmt, io};

/// The logs of one drop. What it gives does not depend on the order in which files are added.
pub struct Library {
    stores: Vec<Box<dyn Store>>,
    files: FxHashMap<String, Head>,
    sessions: FxHashMap<String, Linked>,
    /// Sessions to link again.
    stale: FxHashSet<String>,
    /// More files are about to be added.
    pub(crate) is_loading: bool,
    /// Files that are growing.
    live: FxHashSet<String>,
    notes: Vec<Diagnostic>,
    settings: Settings,
    prices: Prices,
}

struct Linked {
    session: Session,
    /// For each agent.
    sources: Vec<Vec<Source>>,
    paths: Vec<String>,
    diagnostics: Vec<Diagnostic>,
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
            sessions: FxHashMap::default(),
            stale: FxHashSet::default(),
            is_loading: false,
            live: FxHashSet::default(),
            notes: Vec::new(),
            settings: Settings::default(),
            prices: Prices::new(&Settings::default()),
        }
    }
}

impl Head {
    fn has_lost_records(&self) -> bool {
        self.failure.is_some() || self.settled.lines.reported + self.unsettled.lines.reported > 0
    }
}

impl Library {
    /// Replaces the settings.
    pub fn configure(&mut self, settings: Settings) -> Result<(), SettingsError> {
        settings.check().map_err(SettingsError)?;
        self.prices = Prices::new(&settings);
        self.settings = settings;
        self.stale.extend(self.sessions.keys().cloned());
        Ok(())
    }

    /// Adds a file, replaces it, or extends it if the digest comes from [`crate::Reader::resume`].
    pub fn add(&mut self, digest: Digest) {
        let Digest { mut head, mut facts } = digest;
        if let Some((old, mut old_facts)) = self.take(&head.path).filter(|_| head.is_continued) {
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
        self.link(&mut |_| true);
        let sessions = self.sessions(None);
        Report { sessions: sessions.iter().copied().cloned().collect(), ..self.totals(&sessions, true) }
    }

    /// Writes some sessions, or all, as a file to save. It makes many small writes, so `out` should be buffered.
    pub fn export(
        &mut self,
        format: ExportFormat,
        session_ids: Option<&[String]>,
        options: ExportOptions,
        out: impl io::Write,
    ) -> io::Result<()> {
        self.link(&mut |_| true);
        self.write_export(format, session_ids, options, out)
    }

    /// Of the sessions as they were last linked.
    pub(crate) fn write_export(
        &self,
        format: ExportFormat,
        session_ids: Option<&[String]>,
        options: ExportOptions,
        out: impl io::Write,
    ) -> io::Result<()> {
        let sessions = self.sessions(session_ids);
        export(format, &self.totals(&sessions, session_ids.is_none()), &sessions, options, out)
    }

    /// Links stale sessions while `goes_on`, which is told each one's id. True if none is left.
    pub(crate) fn link(&mut self, goes_on: &mut dyn FnMut(&str) -> bool) -> bool {
        let due = self.stores.iter_mut().filter(|store| !(self.is_loading && store.wants_to_wait()));
        self.stale.extend(due.flat_map(|store| store.take_changed()));
        let mut stale: Vec<_> = std::mem::take(&mut self.stale).into_iter().collect();
        while let Some(id) = stale.pop() {
            match self.link_session(&id) {
                Some(linked) => self.sessions.insert(id.clone(), linked),
                None => self.sessions.remove(&id),
            };
            if !goes_on(&id) {
                break;
            }
        }
        self.stale.extend(stale);
        self.stale.is_empty()
    }

    fn link_session(&self, id: &str) -> Option<Linked> {
        // From the back, so that a session's logs go before a saved report of it.
        let mut draft = self.stores.iter().rev().find_map(|store| store.link(id))?;
        let is_damaged = |path: &str| self.files.get(path).is_some_and(Head::has_lost_records);
        for draft in &mut draft.agents {
            let mut paths = draft.sources.iter().map(|source| source.path.as_str());
            draft.agent.cost.is_lower_bound |= paths.clone().any(is_damaged);
            draft.agent.is_live =
                draft.agent.status == Status::Unfinished && paths.any(|path| self.live.contains(path));
        }
        let paths = draft.paths.iter().map(|path| (*path).to_owned()).collect();
        let mut diagnostics = std::mem::take(&mut draft.diagnostics);
        // That a file could not be read explains whatever else a format misses in it.
        diagnostics.retain(|note| {
            note.path.as_ref().and_then(|path| self.files.get(path)).is_none_or(|file| file.failure.is_none())
        });
        let (session, sources) = analysis::analyse(draft, &self.settings, &self.prices);
        Some(Linked { session, sources, paths, diagnostics })
    }

    /// Newest first.
    pub(crate) fn sessions(&self, ids: Option<&[String]>) -> Vec<&Session> {
        let mut sessions: Vec<_> = match ids {
            Some(ids) => ids.iter().filter_map(|id| self.session(id)).collect(),
            None => self.sessions.values().map(|linked| &linked.session).collect(),
        };
        sessions.sort_by(|a, b| b.ended_at.cmp(&a.ended_at).then_with(|| a.id.cmp(&b.id)));
        sessions.dedup_by(|a, b| a.id == b.id);
        sessions
    }

    pub(crate) fn session(&self, id: &str) -> Option<&Session> {
        self.sessions.get(id).map(|linked| &linked.session)
    }

    /// The files of an agent's transcript, each with its format.
    pub(crate) fn sources(&self, session_id: &str, agent_id: &str) -> Option<Vec<(usize, &Source)>> {
        let linked = self.sessions.get(session_id)?;
        let sources = linked.sources.get(linked.session.agents.iter().position(|agent| agent.id == agent_id)?)?;
        Some(sources.iter().filter_map(|source| Some((self.files.get(&source.path)?.format, source))).collect())
    }

    /// A report on `sessions` without the sessions themselves. `is_all` adds what belongs to none of them.
    pub(crate) fn totals(&self, sessions: &[&Session], is_all: bool) -> Report {
        let prices_date = self.prices.date().to_owned();
        let mut report = Report { schema_version: SCHEMA_VERSION, prices_date, ..Report::default() };
        let mut owners = FxHashMap::default();
        let mut notes: Vec<_> =
            self.stores.iter().flat_map(|store| store.diagnostics()).chain(self.notes.clone()).collect();
        for linked in sessions.iter().filter_map(|session| self.sessions.get(&session.id)) {
            let Session { id, usage, cost, .. } = &linked.session;
            report.usage.add(usage);
            report.cost.add(cost);
            owners.extend(linked.paths.iter().map(|path| (path.as_str(), id)));
            notes.extend(
                linked.diagnostics.iter().map(|note| Diagnostic { session_id: Some(id.clone()), ..note.clone() }),
            );
        }
        for (path, head) in &self.files {
            let session_id = owners.get(path.as_str()).copied();
            if is_all || session_id.is_some() {
                report.lines.add(&head.settled.lines);
                report.lines.add(&head.unsettled.lines);
                report.cost.is_lower_bound |= head.has_lost_records();
                notes.extend(file_notes(head).map(|note| Diagnostic { session_id: session_id.cloned(), ..note }));
            }
        }
        if !is_all {
            let ids: FxHashSet<_> = sessions.iter().map(|session| session.id.as_str()).collect();
            notes.retain(|note| note.session_id.as_deref().is_some_and(|id| ids.contains(id)));
        } else if sessions.is_empty() {
            notes.push(no_logs());
        }
        report.cost.is_lower_bound |= is_all && !self.notes.is_empty();
        report.is_incomplete = notes.iter().any(|note| note.severity == Severity::Error);
        report.diagnostics = merged(notes);
        self.stores.iter().for_each(|store| store.amend(&mut report));
        report
    }
}

/// What only the page and the package need.
#[cfg(target_arch = "wasm32")]
impl Library {
    /// Notes a folder that could not be listed, or with no reason that it now can.
    pub(crate) fn note_folder(&mut self, path: &str, reason: Option<&str>) {
        self.notes.retain(|note| note.path.as_deref() != Some(path));
        let message = reason.map(|reason| format!("It could not be opened: {reason}"));
        self.notes
            .extend(message.map(|message| Diagnostic::new("unreadable-folder", Severity::Error, Some(path), message)));
    }

    pub(crate) fn set_live(&mut self, paths: Vec<String>) {
        let live: FxHashSet<_> = paths.into_iter().collect();
        let changed: FxHashSet<_> = live.symmetric_difference(&self.live).collect();
        if !changed.is_empty() {
            let touched =
                self.sessions.iter().filter(|(_, linked)| linked.paths.iter().any(|path| changed.contains(path)));
            self.stale.extend(touched.map(|(id, _)| id.clone()));
        }
        self.live = live;
    }
}

fn no_logs() -> Diagnostic {
    let list = |word: fn(&Program) -> &str| {
        let mut words: Vec<_> = formats::programs().map(word).collect();
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last.to_owned() } else { format!("{} or {last}", words.join(", ")) }
    };
    let (names, folders) = (list(|program| program.name), list(|program| program.folder));
    let message = format!("No {names} logs were found. Use the {folders} folder, or a folder inside it.");
    Diagnostic::new("no-logs", Severity::Warning, None, message)
}

fn file_notes(head: &Head) -> impl Iterator<Item = Diagnostic> {
    let mut tally = head.settled.clone();
    tally.add(&head.unsettled);
    let failure =
        head.failure.iter().map(|(kind, message)| Diagnostic::new(kind, Severity::Error, Some(&head.path), message));
    failure.chain(tally.diagnostics(&head.path).collect::<Vec<_>>())
}

/// Sorted, the worst first, with equal ones counted.
fn merged(mut notes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    fn key(note: &Diagnostic) -> impl Ord {
        (note.severity, &note.path, note.line, &note.kind, &note.session_id, &note.message)
    }
    notes.sort_by(|a, b| key(a).cmp(&key(b)));
    notes.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        first.count = first.count.saturating_add(if is_same { later.count } else { 0 });
        is_same
    });
    notes
}
