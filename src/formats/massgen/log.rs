//! One `log_*` folder, put together from the best copy of each of its files.

use super::documents::Document;
use super::file::File;
use super::local_time::LocalTime;
use super::paths::{FileKind, home, parent};
use crate::model::{Diagnostic, Severity, Timestamp};
use std::rc::Rc;

/// Every time zone is a whole number of these from UTC.
const ZONE_STEP_MS: i64 = 15 * 60_000;
const MAX_OFFSET_MS: i64 = 14 * 3_600_000;

#[derive(Default)]
pub struct Log {
    /// The folder's name, or a hash if nothing gives it.
    pub name: String,
    /// The id of the subagent that wrote it.
    pub subagent: String,
    /// In order.
    pub attempts: Vec<Attempt>,
    /// With the copies that are not used.
    pub files: Vec<Rc<File>>,
}

#[derive(Default)]
pub struct Attempt {
    /// The numbers of its turn and of itself.
    position: (u32, u32),
    events: Option<Rc<File>>,
    status: Option<Rc<File>>,
    metadata: Option<Rc<File>>,
}

fn usable(file: &Option<Rc<File>>) -> Option<&File> {
    file.as_deref().filter(|file| file.document().is_usable)
}

impl Attempt {
    pub fn is_retry(&self) -> bool {
        self.position.1 > 1
    }

    pub fn events(&self) -> Option<&File> {
        usable(&self.events)
    }

    pub fn status(&self) -> Option<&Document> {
        usable(&self.status).map(|file| file.document())
    }

    pub fn metadata(&self) -> Option<&Document> {
        usable(&self.metadata).map(|file| file.document())
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        [&self.events, &self.status, &self.metadata].into_iter().filter_map(Option::as_deref)
    }
}

impl Log {
    pub fn add(&mut self, position: (u32, u32), file: &Rc<File>) {
        let at = self.attempts.partition_point(|attempt| attempt.position < position);
        if self.attempts.get(at).is_none_or(|attempt| attempt.position != position) {
            self.attempts.insert(at, Attempt { position, ..Attempt::default() });
        }
        let attempt = &mut self.attempts[at];
        let best = match file.header.kind {
            FileKind::Events => &mut attempt.events,
            FileKind::Status => &mut attempt.status,
            _ => &mut attempt.metadata,
        };
        if best.as_ref().is_none_or(|best| file.is_better_than(best)) {
            *best = Some(Rc::clone(file));
        }
        self.files.push(Rc::clone(file));
    }

    /// The files that are used, in order.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.attempts.iter().flat_map(Attempt::files).map(|file| file.document())
    }

    /// The first text that any of its files has for a field.
    pub fn text<'a>(&'a self, field: fn(&'a Document) -> &'a str) -> &'a str {
        self.documents().map(field).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn is_usable(&self) -> bool {
        self.documents().any(|document| document.is_usable)
    }

    /// For a subagent's log: the name of its parent's workspace.
    pub fn parent_workspace(&self) -> &str {
        home(self.text(|document| &document.metadata.working_directory))
    }

    pub fn started_at(&self) -> Option<LocalTime> {
        self.documents().filter_map(|document| document.written_at).min().or(LocalTime::in_name(&self.name, "log_"))
    }

    pub fn ended_at(&self) -> Option<LocalTime> {
        let offset = self.offset();
        let end = |file: &File| {
            file.header.last_event_at.or_else(|| Some(LocalTime(file.document().status.updated_at?.millis() + offset?)))
        };
        self.attempts.iter().flat_map(Attempt::files).filter_map(end).max().max(self.started_at())
    }

    /// How far the local times in its files are ahead of UTC. Only `status.json` has true instants, so its start is
    /// compared with the nearest thing that has a local time.
    pub fn offset(&self) -> Option<i64> {
        let started_at = |attempt: &Attempt| attempt.status()?.status.started_at.map(Timestamp::millis);
        let of_events = |attempt: &Attempt| Some(attempt.events()?.document().written_at?.0 - started_at(attempt)?);
        let first_event_at = self.attempts.iter().find_map(|attempt| attempt.events()?.document().written_at);
        let of_log = || Some(first_event_at.or(self.started_at())?.0 - self.attempts.iter().find_map(started_at)?);
        let gap = self.attempts.iter().find_map(of_events).or_else(of_log)?;
        Some((gap + ZONE_STEP_MS / 2).div_euclid(ZONE_STEP_MS) * ZONE_STEP_MS).filter(|gap| gap.abs() <= MAX_OFFSET_MS)
    }

    /// Whether some attempt's tokens are in no status that could be read whole.
    pub fn lacks_tokens(&self) -> bool {
        let is_whole = |attempt: &Attempt| attempt.status().is_some_and(|status| status.problem.is_empty());
        let needs_status = |at: usize| self.attempts[at].status.is_some() || self.lacks_status(at);
        (0..self.attempts.len()).any(|at| needs_status(at) && !is_whole(&self.attempts[at]))
    }

    /// A resumed session writes its events under `turn_1` and its status under the true turn.
    fn lacks_status(&self, at: usize) -> bool {
        let is_in_next = self.attempts.get(at + 1).is_some_and(|next| next.events.is_none() && next.status.is_some());
        self.attempts[at].status.is_none() && self.attempts[at].events().is_some() && !is_in_next
    }

    pub fn missing_files(&self, out: &mut Vec<Diagnostic>) {
        let has = |kind| self.files.iter().any(|file| file.header.kind == kind);
        let mut note = |attempt: &Attempt, name: &str, severity, loss: &str| {
            let folder = attempt.files().next().map_or("", |file| parent(&file.path));
            let path = format!("{folder}/{name}");
            let message = format!("There is no {name}, so {loss}.");
            out.push(Diagnostic::new("missing-file", severity, Some(path.trim_start_matches('/')), message));
        };
        for (at, attempt) in self.attempts.iter().enumerate() {
            if self.lacks_status(at) {
                note(attempt, "status.json", Severity::Warning, "the tokens and cost of its agents are unknown");
            }
        }
        let Some(first) = self.attempts.first() else { return };
        if !has(FileKind::Events) {
            let loss = "transcripts, tools and skills are unknown. MassGen writes it from 0.1.46 on";
            note(first, "events.jsonl", Severity::Warning, loss);
        }
        if !has(FileKind::Metadata) {
            note(first, "execution_metadata.yaml", Severity::Warning, "the models are unknown");
        }
    }
}
