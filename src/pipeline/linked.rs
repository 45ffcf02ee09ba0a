//! A session as the library holds it.

use super::reader::Head;
use super::summary::summarise;
use super::work::WorkCache;
use crate::analysis::{CompactionPoint, WindowClues};
use crate::model::{Diagnostic, Session, SessionSummary, Severity};
use crate::recording::{RecordedFile, Recording, Source};
use crate::scan::hash;
use serde::{Deserialize, Serialize};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

pub(crate) struct Linked {
    pub outline: Outline,
    pub recording: Option<Recording>,
    pub work: WorkCache,
    session: OnceCell<Box<Session>>,
    /// A kept session waits as its JSON until someone needs more than its outline.
    json: RefCell<Vec<u8>>,
}

/// All that a list, the totals and a transcript need of a session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub summary: SessionSummary,
    /// Those that it was made from.
    pub files: Vec<RecordedFile>,
    /// Where the transcripts are, by the agent's id.
    pub sources: BTreeMap<String, Vec<Source>>,
    /// What its format missed. Damage is in `files`.
    pub diagnostics: Vec<Diagnostic>,
    pub clues: WindowClues,
    /// Those that it has from its neighbours.
    pub points: Vec<CompactionPoint>,
}

impl Linked {
    /// Fills in the outline's summary and clues.
    pub fn new(mut session: Session, outline: Outline) -> Self {
        give_back_spare_room(&mut session);
        let outline =
            Outline { summary: summarise(&session, &outline.summary), clues: WindowClues::of(&session), ..outline };
        Linked {
            outline,
            recording: None,
            work: WorkCache::default(),
            session: Box::new(session).into(),
            json: RefCell::default(),
        }
    }

    pub fn into_parts(self) -> (Session, Outline) {
        self.session();
        (*self.session.into_inner().unwrap_or_default(), self.outline)
    }

    /// False while a kept library has only its outline.
    pub fn is_whole(&self) -> bool {
        self.session.get().is_some() || !self.json.borrow().is_empty()
    }

    pub fn session(&self) -> &Session {
        self.session.get_or_init(|| {
            let SessionSummary { id, is_kept_only, .. } = &self.outline.summary;
            // The JSON was checked against its hash, and this build has read or written it before.
            let session = serde_json::from_slice(&self.json.take()).unwrap_or_default();
            Box::new(Session { id: id.clone(), is_kept_only: *is_kept_only, ..session })
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.outline.files.iter().map(|file| file.path.as_str())
    }

    pub fn from_json(outline: Outline, json: Vec<u8>) -> Self {
        Linked { outline, recording: None, work: WorkCache::default(), session: OnceCell::new(), json: json.into() }
    }

    pub fn set_kept_only(&mut self, is_kept_only: bool) {
        self.outline.summary.is_kept_only = is_kept_only;
        if let Some(session) = self.session.get_mut() {
            session.is_kept_only = is_kept_only;
        }
    }
}

/// A list grows by doubling, from room for four, and a library holds several for each of its agents.
fn give_back_spare_room(session: &mut Session) {
    session.agents.shrink_to_fit();
    for agent in &mut session.agents {
        agent.runs.shrink_to_fit();
        agent.models.shrink_to_fit();
        agent.tools.shrink_to_fit();
        agent.tool_calls.shrink_to_fit();
        agent.profile.iter_mut().for_each(|profile| profile.rows.shrink_to_fit());
        agent.context.iter_mut().for_each(|context| context.series.shrink_to_fit());
    }
}

impl RecordedFile {
    pub fn of(head: &Head, facts: &[u8]) -> Self {
        let first_line = head.resume.and_then(|position| postcard::to_allocvec(&position.samples[0]).ok());
        let mut tally = head.settled.clone();
        tally.add(&head.unsettled);
        let failure =
            |(kind, message): &(String, String)| Diagnostic::new(kind, Severity::Error, Some(&head.path), message);
        RecordedFile {
            path: head.path.clone(),
            fingerprint: hash(first_line.as_deref().unwrap_or(facts), 0) as u32,
            lines: tally.lines,
            is_failed: head.failure.is_some(),
            diagnostics: head.failure.iter().map(failure).chain(tally.diagnostics(&head.path)).collect(),
        }
    }
}
