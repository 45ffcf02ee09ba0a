//! What a report says besides its sessions: the sums, and what became of the files.

use super::library::Library;
use super::shelf::Settled;
use crate::format::Program;
use crate::formats;
use crate::model::{Diagnostic, LineCounts, Report, SCHEMA_VERSION, Severity};
use crate::recording::RecordedFile;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

impl Library {
    /// A report on some sessions, without the sessions themselves. On all, it has what belongs to none of them too.
    pub(crate) fn totals(&self, session_ids: Option<&[String]>) -> Report {
        let (chosen, is_all) = (self.chosen(session_ids), session_ids.is_none());
        let prices_date = self.rules.prices.date().to_owned();
        let mut report = Report { schema_version: SCHEMA_VERSION, prices_date, ..Report::default() };
        // Sessions can share a file. Two versions of one, as a kept library can have, are not the same file.
        let mut files = FxHashMap::default();
        files.reserve(chosen.iter().map(|settled| settled.packed.outline.files.len()).sum());
        for Settled { packed, listed, .. } in &chosen {
            let id = &listed.summary.id;
            report.usage.add(&listed.summary.usage);
            report.cost.add(&listed.summary.cost);
            report.diagnostics.extend(in_session(&listed.diagnostics, Some(id)));
            files.extend(packed.outline.files.iter().map(|file| ((file.path.as_str(), file.lines.read), (file, id))));
        }
        for (file, id) in files.values() {
            add_file(&mut report, file, Some(id));
        }
        if is_all {
            self.add_unowned(&mut report, &files.keys().map(|(path, _)| *path).collect());
        }
        report.diagnostics = merged(report.diagnostics);
        self.add_saved_reports(&mut report, &chosen, is_all);
        let names_cause = |note: &Diagnostic| CAUSES_OF_NO_LOGS.contains(&note.kind.as_str());
        if is_all && chosen.is_empty() && !report.diagnostics.iter().any(names_cause) {
            report.diagnostics.push(no_logs());
        }
        report.diagnostics = merged(report.diagnostics);
        report.is_incomplete |= report.diagnostics.iter().any(|note| note.severity == Severity::Error);
        report
    }

    fn add_unowned(&self, report: &mut Report, owned: &FxHashSet<&str>) {
        // Nothing can be done any more about a file that is gone.
        let is_open = |path: &str| self.groups.is_open(path);
        let links = self.groups.open_links(|link| !link.rest.loose_files.is_empty() || !link.rest.notes.is_empty());
        for rest in links.map(|link| &link.rest) {
            for file in rest.loose_files.iter().filter(|file| is_open(&file.path) && !owned.contains(&*file.path)) {
                add_file(report, file, None);
            }
            report
                .diagnostics
                .extend(rest.notes.iter().filter(|note| note.path.as_deref().is_none_or(is_open)).cloned());
        }
        report.diagnostics.extend(self.notes.iter().cloned());
        report.cost.is_lower_bound |= !self.notes.is_empty();
    }

    /// A saved report has its lines only as a sum, and may repeat logs or another report that are here too.
    fn add_saved_reports(&self, report: &mut Report, chosen: &[&Settled], is_all: bool) {
        let links = self.groups.open_links(|link| !link.rest.reports.is_empty());
        let mut saved_reports: Vec<_> = links.flat_map(|link| &link.rest.reports).collect();
        if saved_reports.is_empty() {
            return;
        }
        saved_reports.sort_by_key(|saved| Reverse((saved.sessions.len(), saved.lines.read)));
        let by_id: FxHashMap<_, _> =
            chosen.iter().map(|settled| (&settled.summary().id, &settled.packed.outline)).collect();
        let mut counted = FxHashSet::default();
        for saved in saved_reports {
            let shown: Vec<_> = saved.sessions.iter().filter_map(|session| by_id.get(&session.id)).collect();
            let added = shown.iter().filter(|it| it.is_report && counted.insert(&it.id)).count();
            if added == 0 && !(is_all && saved.sessions.is_empty()) {
                continue;
            }
            report.prices_date.clone_from(&saved.prices_date);
            if shown.len() == saved.sessions.len() {
                let files = shown.iter().flat_map(|outline| &outline.files);
                report.lines.add(&files.fold(saved.lines, |lines, file| without(lines, &file.lines)));
            }
            if is_all {
                let is_new = |note: &&Diagnostic| note.session_id.is_none() && !report.diagnostics.contains(note);
                let notes: Vec<_> = saved.diagnostics.iter().filter(is_new).cloned().collect();
                report.diagnostics.extend(notes.into_iter().filter(|note| note.kind != NO_LOGS));
                report.cost.is_lower_bound |= saved.cost.is_lower_bound;
                report.is_incomplete |= saved.is_incomplete;
            }
        }
    }
}

fn in_session<'a>(notes: &'a [Diagnostic], id: Option<&'a String>) -> impl Iterator<Item = Diagnostic> {
    notes.iter().map(move |note| Diagnostic { session_id: id.cloned(), ..note.clone() })
}

fn add_file(report: &mut Report, file: &RecordedFile, session_id: Option<&String>) {
    report.lines.add(&file.lines);
    report.cost.is_lower_bound |= file.has_lost_records();
    report.diagnostics.extend(in_session(&file.diagnostics, session_id));
}

fn without(all: LineCounts, part: &LineCounts) -> LineCounts {
    LineCounts {
        read: all.read.saturating_sub(part.read),
        recovered: all.recovered.saturating_sub(part.recovered),
        blank: all.blank.saturating_sub(part.blank),
        reported: all.reported.saturating_sub(part.reported),
        pending: all.pending.saturating_sub(part.pending),
    }
}

const NO_LOGS: &str = "no-logs";
/// With one of these, there may well be logs.
const CAUSES_OF_NO_LOGS: [&str; 3] = ["unreadable-file", "unreadable-folder", "unopened-archive"];

pub fn no_logs() -> Diagnostic {
    let names = alternatives(formats::programs().map(|program| program.name.to_owned()).collect());
    let usual_folder = |program: &Program| match program.home {
        Some(_) => format!("~/{}/{}", program.folder, program.logs),
        None => format!("a project's {}", program.folder),
    };
    let folders = alternatives(formats::programs().map(usual_folder).collect());
    let message = format!("No {names} logs were found. They are in {folders}.");
    Diagnostic::new(NO_LOGS, Severity::Warning, None, message)
}

/// "a, b or c"
fn alternatives(mut words: Vec<String>) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// Sorted, the worst first, with equal ones counted.
fn merged(mut notes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    fn key(note: &Diagnostic) -> impl Ord {
        (note.severity, &note.path, note.line, &note.kind, &note.session_id, &note.message)
    }
    notes.sort_by(|a, b| key(a).cmp(&key(b)));
    notes.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        first.count = first.count.saturating_add(if is_same { later.count } else { 0 });
        is_same
    });
    notes
}
