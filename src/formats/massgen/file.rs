//! A file in the store: its facts, and the little that is needed to tell which run it belongs to.

use super::digest::{EventKind, Fact};
use super::documents::Document;
use super::local_time::LocalTime;
use super::paths::FileKind;
use super::subagent_info::SubagentInfo;
use crate::assemble::StoredFile;
use crate::format::read_facts;

pub type File = StoredFile<Header>;

pub struct Header {
    pub kind: FileKind,
    /// For events, a summary: when they begin, and which subagents they name.
    pub document: Document,
    pub last_event_at: Option<LocalTime>,
    /// How many events did more than show activity.
    steps: usize,
}

impl Header {
    pub fn new(path: &str, facts: &[u8]) -> Self {
        let kind = FileKind::of(path).unwrap_or(FileKind::Events);
        let (mut document, mut last_event_at, mut steps) = (Document::default(), None, 0);
        if kind == FileKind::Events {
            for fact in read_facts::<Fact>(facts) {
                if !document.is_usable {
                    (document.is_usable, document.fingerprint) = (true, fact.key.0);
                }
                document.written_at = document.written_at.or(fact.time);
                last_event_at = last_event_at.max(fact.time);
                steps += usize::from(fact.kind != EventKind::Activity);
                let name = |info: SubagentInfo| {
                    let SubagentInfo { id, workspace, log_home, .. } = info;
                    SubagentInfo { id, workspace, log_home, time: fact.time, ..SubagentInfo::default() }
                };
                document.subagents.extend(fact.subagents.into_iter().map(name));
            }
            if !document.is_usable {
                document.problem = "The file holds no MassGen event.".to_owned();
            }
        } else {
            document = read_facts(facts).next().unwrap_or_default();
        }
        Header { kind, document, last_event_at, steps }
    }
}

impl File {
    pub fn document(&self) -> &Document {
        &self.header.document
    }

    /// Of two copies, the whole one is better, then the one that a finished subagent left, then the later one.
    /// Events that have lost lines are not whole, which shows only in their number.
    pub fn is_better_than(&self, other: &File) -> bool {
        let rank = |file: &File| {
            let Document { is_usable, problem, status, .. } = file.document();
            let is_final = file.path.contains("full_logs/");
            (*is_usable, problem.is_empty(), file.header.steps, file.header.last_event_at, is_final, status.updated_at)
        };
        rank(self) > rank(other)
    }
}
