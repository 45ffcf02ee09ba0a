//! Finds text, in any case, in the rows of all the agents of a file at once.

use super::TranscriptFile;
use super::drafts::{Collector, Drafts};
use super::prefilter::Prefilter;
use super::rows::{Rows, boundary, texts};
use crate::format::rows::{Role, RowDraft};
use crate::formats::FORMATS;
use crate::model::{RowKind, SearchHit};
use memchr::memmem;
use rustc_hash::FxHashSet;

const SNIPPET_BYTES: usize = 60;

/// More than this of a file is not held back in the hope that it has no match.
const MAX_HELD_BYTES: usize = 64 << 20;

/// Streams a file into the rows that hold a text, each row once.
pub struct Search {
    drafts: Drafts<Matches>,
    /// `None` once the file may hold the text.
    prefilter: Option<Prefilter>,
    /// The chunks so far, while it cannot.
    held: Vec<Vec<u8>>,
    held_bytes: usize,
}

impl Search {
    /// Looks in all that a transcript shows, its labels too.
    pub fn new(file: &TranscriptFile, text: &str) -> Self {
        let agent = |id: &String| AgentMatches { id: id.clone(), ..AgentMatches::default() };
        let matches = Matches {
            session_id: file.session_id.clone(),
            query: fold_case(text),
            agents: file.agent_ids.iter().map(agent).collect(),
        };
        Search { drafts: Drafts::new(file.clone(), matches), prefilter: None, held: Vec::new(), held_bytes: 0 }
    }

    /// Makes no rows of a file whose bytes cannot spell the text, which is several times faster. A word that is only
    /// in a label of sidetrace's own, such as "preloaded", may be missed.
    pub fn with_prefilter(file: &TranscriptFile, text: &str) -> Self {
        let prefilter = Prefilter::new(&fold_case(text)).filter(|_| !FORMATS[file.format].splits_text());
        Search { prefilter, ..Search::new(file, text) }
    }

    /// Takes the next bytes.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.held_bytes = self.held_bytes.saturating_add(chunk.len());
        if self.held_bytes <= MAX_HELD_BYTES && self.prefilter.as_mut().is_some_and(|filter| !filter.may_match(chunk)) {
            return self.held.push(chunk.to_vec());
        }
        self.prefilter = None;
        self.held.drain(..).for_each(|earlier| self.drafts.feed(&earlier));
        self.drafts.feed(chunk);
    }

    /// After the last chunk. The hits come agent by agent.
    pub fn finish(self) -> Vec<SearchHit> {
        self.drafts.finish().0.agents.into_iter().flat_map(|agent| agent.hits).collect()
    }
}

#[derive(Default)]
struct Matches {
    session_id: String,
    /// With its case folded.
    query: String,
    /// For each selector.
    agents: Vec<AgentMatches>,
}

#[derive(Default)]
struct AgentMatches {
    id: String,
    rows: Rows,
    matched: FxHashSet<usize>,
    hits: Vec<SearchHit>,
}

impl Collector for Matches {
    fn add(&mut self, draft: RowDraft) {
        let AgentMatches { id, rows, matched, hits } = &mut self.agents[draft.selector];
        let Some(at) = rows.add(&draft).filter(|at| !matched.contains(at)) else { return };
        let joined = (draft.role == Role::Fragment).then(|| rows.joined_text());
        let mut haystacks = joined.into_iter().chain(texts(&draft.parts)).chain(draft.label.as_deref());
        if let Some(hit) = haystacks.find_map(|text| find(text, &self.query)) {
            let row = rows.row(at);
            matched.insert(at);
            hits.push(SearchHit {
                session_id: self.session_id.clone(),
                agent_id: id.clone(),
                row_id: row.id.clone(),
                kind: row.kind,
                tool: row.label.clone().filter(|_| row.kind == RowKind::Tool),
                timestamp: row.timestamp,
                ..hit
            });
        }
    }
}

/// Lower case that keeps every character's length, so that an index into it is one into the original.
fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}

fn find(text: &str, query: &str) -> Option<SearchHit> {
    // No other letter folds to an ASCII one, and folding only those is far quicker.
    let folded = if query.is_ascii() { text.to_ascii_lowercase() } else { fold_case(text) };
    let start = memmem::find(folded.as_bytes(), query.as_bytes()).filter(|_| !query.is_empty())?;
    let end = start + query.len();
    let one_line = |text: &str| text.replace(['\n', '\r', '\t'], " ");
    Some(SearchHit {
        before: one_line(&text[boundary(text, start.saturating_sub(SNIPPET_BYTES))..start]),
        text: one_line(&text[start..end]),
        after: one_line(&text[end..boundary(text, end + SNIPPET_BYTES)]),
        ..SearchHit::default()
    })
}
