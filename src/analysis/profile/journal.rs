//! What the walk over an agent's requests found at each step, kept so that they can be replayed under a change.

use super::growth::{Change, Part, Share};
use super::steps::Step;
use crate::model::RebuildCause;
use crate::recording::{Action, Input, Origin, Outcome, RecordedAgent};

#[derive(Default)]
pub struct Journal {
    pub steps: Vec<JournalStep>,
    pub loads: Vec<Load>,
}

pub struct JournalStep {
    /// Among all of the agent's requests.
    pub index: usize,
    /// It is the first request, or the first after a compaction.
    pub is_start: bool,
    pub has_new_tools: bool,
    pub is_cached_for_an_hour: bool,
    pub rebuild: Option<RebuildCause>,
    /// Earlier thinking was dropped from the context.
    pub drops_output: bool,
    /// What a compaction took away before any request held it.
    pub compacted_tokens: f64,
    /// Its loads are those from the end of the step before to here.
    pub loads_end: usize,
}

/// Tokens of one of the agent's profile rows.
#[derive(Clone, Copy)]
pub struct Load {
    pub row: u32,
    pub tokens: f32,
    pub kind: LoadKind,
    /// No request held it, because a compaction or the end came first.
    pub is_unsent: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LoadKind {
    /// The system prompt and the tools.
    System,
    /// The history that a fork began with.
    Inherited,
    /// All of a file.
    WholeFile,
    /// Some lines of a file.
    PartOfFile,
    /// The definitions that a search for tools loaded.
    Tools,
    /// Output of the request before, which is carried from now on.
    Output,
    /// Output of this request, as it was billed. It is not in this request's prompt.
    Written,
    Other,
}

impl Journal {
    pub fn add_load(&mut self, row: usize, share: &Share, agent: &RecordedAgent) {
        self.loads.push(Load {
            row: row as u32,
            tokens: share.tokens as f32,
            kind: kind_of(share.part, agent),
            is_unsent: false,
        });
    }

    pub fn add_unsent(&mut self, row: usize, input: &Input, tokens: f64, agent: &RecordedAgent) {
        let kind = kind_of(Part::Input(input), agent);
        self.loads.push(Load { row: row as u32, tokens: tokens as f32, kind, is_unsent: true });
    }

    pub fn add_written(&mut self, row: usize, tokens: f64) {
        self.loads.push(Load { row: row as u32, tokens: tokens as f32, kind: LoadKind::Written, is_unsent: false });
    }

    /// After all of its loads.
    pub fn end_step(&mut self, step: &Step, rebuild: Option<RebuildCause>, change: Change, compacted_tokens: f64) {
        self.steps.push(JournalStep {
            index: step.index,
            is_start: step.is_start,
            has_new_tools: step.has_new_tools,
            is_cached_for_an_hour: step.is_cached_for_an_hour,
            rebuild,
            drops_output: matches!(change, Change::LessOutput(_)),
            compacted_tokens,
            loads_end: self.loads.len(),
        });
    }
}

fn kind_of(part: Part, agent: &RecordedAgent) -> LoadKind {
    let input = match part {
        Part::Input(input) => input,
        Part::System => return LoadKind::System,
        Part::Inherited => return LoadKind::Inherited,
        Part::Kept | Part::Unexplained => return LoadKind::Other,
        Part::Output(_) => return LoadKind::Output,
    };
    match input.origin {
        Origin::InstructionFile(_) | Origin::AttachedFile(_) => LoadKind::WholeFile,
        Origin::Result(Some(call)) if agent.calls[call].outcome == Some(Outcome::Done) => {
            match agent.calls[call].action {
                Action::Read => LoadKind::WholeFile,
                Action::ReadPart => LoadKind::PartOfFile,
                Action::LoadTools => LoadKind::Tools,
                _ => LoadKind::Other,
            }
        }
        _ => LoadKind::Other,
    }
}
