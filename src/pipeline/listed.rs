//! All that a list and the totals need of a session.

use super::rules::Rules;
use super::summary::{count_findings, fullest_agent, summarise};
use crate::analysis::{self, CompactionPoint, WindowClues, apply_compaction_points};
use crate::model::{Diagnostic, SessionSummary, Severity};
use crate::recording::Recording;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub summary: SessionSummary,
    /// What its format missed.
    pub diagnostics: Vec<Diagnostic>,
    pub clues: WindowClues,
}

impl Listed {
    /// Without any points of compaction from its neighbours.
    pub fn of(recording: &Recording, rules: &Rules) -> Self {
        let session = analysis::analyse_for_list(recording, &rules.settings, &rules.prices);
        Listed {
            summary: summarise(&session, &SessionSummary::default()),
            diagnostics: recording.diagnostics.clone(),
            clues: WindowClues::of(&session),
        }
    }

    /// Points change only how full the agents were, and the warnings on that. So the rest is not worked out again.
    pub fn replace_points(
        &mut self,
        recording: &Recording,
        old: &[CompactionPoint],
        new: &[CompactionPoint],
        rules: &Rules,
    ) {
        if old == new {
            return;
        }
        let Rules { settings, prices, .. } = rules;
        let mut contexts = analysis::analyse_contexts(recording, settings, prices);
        apply_compaction_points(&mut contexts, old, settings, prices);
        self.summary.warnings -= count_findings(&contexts, Severity::Warning);
        apply_compaction_points(&mut contexts, new, settings, prices);
        self.summary.warnings += count_findings(&contexts, Severity::Warning);
        self.summary.fullest = fullest_agent(&contexts);
    }
}
