//! The answers about totals, spend and limits, and the tables of requests.

use super::questions::DayOf;
use super::selection::{Selection, ids_where, pull_requests, summaries};
use crate::Library;
use crate::analysis::limits::{Readings, Windows, ZoneOffset};
use crate::analysis::spend::{Grouping, PullRequests, charges};
use crate::export::tables::{Table, TableWriter};
use crate::model::{Cost, LimitWindow, Report, SpendGroups, SpendKey, Usage};
use crate::pipeline::derived::Shown;
use rustc_hash::FxHashMap;
use std::io::{self, Write};

/// A report without its sessions.
pub fn totals(selection: &Selection, ids: Option<&[String]>) -> Report {
    if selection.is_everything() {
        return selection.library.totals(ids);
    }
    let parts = selection.parts(ids, true);
    let ids: Vec<_> = parts.iter().map(|part| part.session_id.clone()).collect();
    let wholes: FxHashMap<_, _> = summaries(selection.library, Some(&ids)).map(|whole| (&whole.id, whole)).collect();
    let mut totals = selection.library.totals(Some(&ids));
    // A line that was lost may have held a request of any time.
    let has_lost_spend = totals.cost.is_lower_bound && totals.is_incomplete;
    (totals.usage, totals.cost) = (Usage::default(), Cost { is_lower_bound: has_lost_spend, ..Cost::default() });
    for chosen in &parts {
        let whole = wholes[&chosen.session_id];
        let (usage, cost) = chosen.part.as_ref().map_or((&whole.usage, &whole.cost), |part| (&part.usage, &part.cost));
        totals.usage.add(usage);
        totals.cost.add(cost);
    }
    totals
}

pub fn spend(
    selection: &Selection,
    ids: Option<&[String]>,
    keys: &[SpendKey],
    has_text: bool,
    day_of: DayOf,
) -> SpendGroups {
    let library = selection.library;
    let pull_requests =
        if keys.contains(&SpendKey::Pr) { pull_requests(library, has_text) } else { PullRequests::default() };
    let mut grouping = Grouping::new(keys, &pull_requests, day_of);
    for selected in selection.each(ids, has_text) {
        grouping.add(&selected.derived.recording, &selected.charges());
    }
    grouping.finish()
}

/// Of all sessions, since they draw on the same limits.
pub fn limits(library: &Library, has_text: bool, zone_offset: &mut ZoneOffset) -> Vec<LimitWindow> {
    let mut readings = Readings::default();
    for derived in library.each(Some(&ids_where(library, |summary| summary.has_limits)), has_text) {
        readings.add(&derived.recording, zone_offset);
    }
    let mut windows = Windows::new(readings);
    let near = ids_where(library, |summary| windows.may_hold(summary));
    for derived in library.each(Some(&near), has_text) {
        windows.add(&derived.recording, &derived.session, &charges(&derived.recording, &derived.session));
    }
    windows.finish()
}

/// Like every export, it holds sessions whole.
pub fn write_table(
    library: &Library,
    ids: Option<&[String]>,
    table: Table,
    owner: Option<&str>,
    has_text: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let writer = TableWriter { table, owner, pull_requests: &pull_requests(library, has_text) };
    writer.write_header(out)?;
    for derived in library.each_shown(ids, if has_text { Shown::WithText } else { Shown::Shared }) {
        writer.write(&derived.recording, &derived.session, out)?;
    }
    Ok(())
}
