//! A point of compaction that one session shows, assumed for the sessions around it.
//!
//! The plan and the settings that decide it seldom change, so without this two equal sessions of one day would read
//! as 82% and 16% full only because one went on for longer.

use super::context::{COMPACTION_OVERSHOOT, add_fills};
use super::findings::renew_context_findings;
use super::prices::{Prices, model_name};
use crate::model::{ModelWindow, Session, Settings, Timestamp, WindowSource};
use serde::{Deserialize, Serialize};

const WEEK_MS: u64 = 7 * 24 * 60 * 60 * 1000;

/// The size at which a model was compacted automatically, and the window that was assumed from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompactionPoint {
    model: String,
    tokens: u64,
    window_tokens: u64,
}

/// What a session tells its neighbours about windows, and what it needs to be told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WindowClues {
    project: Option<String>,
    started_at: Option<Timestamp>,
    ended_at: Option<Timestamp>,
    points: Vec<CompactionPoint>,
    /// The models that it has no evidence on, each with its largest request.
    unknown: Vec<(String, u64)>,
}

fn has_no_evidence(window: &ModelWindow) -> bool {
    matches!(window.window_source, Some(WindowSource::ModelTable | WindowSource::SharedCompaction))
}

impl WindowClues {
    pub fn of(session: &Session) -> Self {
        let Session { started_at, ended_at, .. } = *session;
        let mut clues = WindowClues { project: session.project.clone(), started_at, ended_at, ..Self::default() };
        let windows = session.agents.iter().flat_map(|agent| &agent.context).flat_map(|context| &context.windows);
        for window in windows {
            let model = model_name(&window.model);
            if has_no_evidence(window) {
                clues.unknown.push((model, window.peak_tokens));
            } else if let (Some(WindowSource::Compaction), Some(tokens), Some(window_tokens)) =
                (window.window_source, window.compacts_at_tokens, window.window_tokens)
            {
                clues.points.push(CompactionPoint { model, tokens, window_tokens });
            }
        }
        clues.unknown.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        clues.unknown.dedup_by(|a, b| a.0 == b.0);
        clues.points.dedup();
        clues
    }

    pub fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    /// The time in which another session of its project may tell it something.
    pub fn neighbourhood(&self) -> Option<(Timestamp, Timestamp)> {
        let from = Timestamp::from_millis((self.started_at?.millis() - WEEK_MS as i64).max(0))?;
        let to = Timestamp::from_millis(self.ended_at?.millis() + WEEK_MS as i64)?;
        (self.project.is_some() && !self.unknown.is_empty()).then_some((from, to))
    }

    /// Those that it has no evidence on, by their [`model_name`].
    pub fn unknown_models(&self) -> impl Iterator<Item = &String> {
        self.unknown.iter().map(|(model, _)| model)
    }

    /// Whether it has anything to tell.
    pub fn has_points(&self) -> bool {
        !self.points.is_empty()
    }

    /// For each model that it has no evidence on, the point nearest in time that its own requests do not disprove.
    pub fn answers<'c>(&self, others: impl Iterator<Item = &'c WindowClues>) -> Vec<CompactionPoint> {
        let is_neighbour = |other: &&Self| self.project.is_some() && other.project == self.project;
        let near: Vec<_> = (others.filter(|other| other.has_points()).filter(is_neighbour))
            .filter_map(|other| Some((self.distance(other).filter(|&distance| distance <= WEEK_MS)?, &other.points)))
            .flat_map(|(distance, points)| points.iter().map(move |point| (distance, point)))
            .collect();
        let answer = |(model, peak): &(String, u64)| {
            let holds = |point: &CompactionPoint| {
                *peak <= point.window_tokens && *peak as f64 <= point.tokens as f64 * COMPACTION_OVERSHOOT
            };
            let fitting = near.iter().filter(|(_, point)| point.model == *model && holds(point));
            fitting
                .min_by_key(|(distance, point)| (*distance, point.tokens, point.window_tokens))
                .map(|it| it.1.clone())
        };
        self.unknown.iter().filter_map(answer).collect()
    }

    fn distance(&self, other: &WindowClues) -> Option<u64> {
        Some(self.started_at?.since(other.ended_at?).max(other.started_at?.since(self.ended_at?)))
    }
}

/// Replaces whichever points were applied before.
pub fn apply_compaction_points(
    session: &mut Session,
    points: &[CompactionPoint],
    settings: &Settings,
    prices: &Prices,
) {
    for context in session.agents.iter_mut().flat_map(|agent| &mut agent.context) {
        for window in context.windows.iter_mut().filter(|window| has_no_evidence(window)) {
            let model = model_name(&window.model);
            let point = points.iter().find(|point| point.model == model);
            window.compacts_at_tokens = point.map(|point| point.tokens);
            (window.window_tokens, window.window_source) = match point {
                Some(point) => (Some(point.window_tokens), Some(WindowSource::SharedCompaction)),
                None => (prices.window(&window.model), Some(WindowSource::ModelTable)),
            };
        }
        if !context.windows.is_empty() {
            add_fills(context, settings);
        }
    }
    renew_context_findings(session);
}
