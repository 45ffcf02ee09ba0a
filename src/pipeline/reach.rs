//! Which other logs can change the figures of some sessions, so that a host reads those too.

use super::library::Library;
use crate::analysis::model_name;
use crate::model::{Timestamp, earliest};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Reach {
    /// Logs that were written during one of these.
    pub periods: Vec<Period>,
    /// Logs that have one of these in their path, or as their session.
    pub names: FxHashSet<String>,
    /// A session has no times, so any log might.
    pub is_unbounded: bool,
}

/// In milliseconds since 1970.
pub struct Period {
    pub from: f64,
    pub to: f64,
    /// Only this project's logs.
    pub project: Option<String>,
}

impl Library {
    pub(super) fn reach(&self, ids: &[String]) -> Reach {
        let mut reach = Reach::default();
        let chosen: FxHashSet<_> = ids.iter().collect();
        let unknown_models: FxHashSet<_> =
            ids.iter().filter_map(|id| self.shelf.get(id)).flat_map(|it| it.listed.clues.unknown_models()).collect();
        let mut reached = FxHashSet::default();
        for settled in self.shelf.all() {
            let (summary, clues) = (settled.summary(), &settled.listed.clues);
            let is_chosen = chosen.contains(&summary.id);
            // A neighbour's compaction may turn out to be a copy of another's, or to follow another of its models.
            let has_unknown_model = || summary.models.iter().any(|model| unknown_models.contains(&model_name(model)));
            let may_tell_window = clues.has_points() && has_unknown_model();
            if !is_chosen && !may_tell_window {
                continue;
            }
            reached.insert(&summary.id);
            // Copies keep their times, so two sessions that share a request overlap. So do an agent and its parent.
            let (first, last) = settled.packed.outline.claims.span();
            let span = earliest(first, summary.started_at).zip(last.max(summary.ended_at));
            reach.periods.extend(span.map(|span| Period::new(span, None)));
            reach.is_unbounded |= span.is_none() && is_chosen;
            if let Some(span) = clues.neighbourhood().filter(|_| is_chosen) {
                reach.periods.push(Period::new(span, clues.project()));
            }
        }
        let links = self.groups.links().into_iter().filter(|link| link.sessions.iter().any(|id| reached.contains(id)));
        reach.names = links.flat_map(|link| link.rest.ties.needs.clone()).collect();
        // A neighbour's compaction tells a window only beside the rest of its session, which may be in other files.
        reach.names.extend(self.shelf.all().map(|settled| settled.summary().id.clone()));
        reach.periods = joined(reach.periods);
        reach
    }
}

/// A wide choice has a period for each of very many sessions, and most of them touch.
fn joined(mut periods: Vec<Period>) -> Vec<Period> {
    periods.sort_by(|a, b| a.project.cmp(&b.project).then(a.from.total_cmp(&b.from)));
    periods.dedup_by(|later, earlier| {
        let touches = later.project == earlier.project && later.from <= earlier.to;
        if touches {
            earlier.to = earlier.to.max(later.to);
        }
        touches
    });
    periods
}

impl Period {
    fn new((from, to): (Timestamp, Timestamp), project: Option<&str>) -> Self {
        Period { from: from.millis() as f64, to: to.millis() as f64, project: project.map(str::to_owned) }
    }
}
