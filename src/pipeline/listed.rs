//! All that a list and the totals need of a session.

use super::rules::Rules;
use super::summary::summarise;
use crate::analysis::{self, CompactionPoint, WindowClues, apply_compaction_points};
use crate::model::{Diagnostic, SessionSummary};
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
    /// `points` are those that it has from its neighbours.
    pub fn of(recording: &Recording, points: &[CompactionPoint], rules: &Rules) -> Self {
        let mut session = analysis::analyse_for_list(recording, &rules.settings, &rules.prices);
        if !points.is_empty() {
            apply_compaction_points(&mut session, points, &rules.settings, &rules.prices);
        }
        Listed {
            summary: summarise(&session, &SessionSummary::default()),
            diagnostics: recording.diagnostics.clone(),
            clues: WindowClues::of(&session),
        }
    }
}
