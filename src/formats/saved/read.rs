//! The text of a report or a page, as recordings.

use crate::model::{Cost, Diagnostic, LineCounts, Report, SCHEMA_VERSION, Session, Usage};
use crate::recording::{Recording, stored};
use crate::scan::{Json, Reference};
use crate::upgrade;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The facts of one file.
#[derive(Serialize, Deserialize)]
pub struct SavedReport {
    /// Its sessions have only their ids.
    pub report: Report,
    /// One for each of its sessions.
    pub recordings: Vec<Recording>,
}

/// A report with its large parts unread. Its sessions are needed only where a recording is missing.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Parts<'a> {
    #[serde(borrow)]
    sessions: Vec<&'a RawValue>,
    #[serde(borrow)]
    recordings: Vec<&'a RawValue>,
    usage: Usage,
    cost: Cost,
    diagnostics: Vec<Diagnostic>,
    is_incomplete: bool,
    lines: LineCounts,
    prices_date: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    id: String,
}

impl SavedReport {
    /// The reason for a failure is fit to show.
    pub fn read(json: &str) -> Result<Self, String> {
        check_version(json)?;
        let damaged = |error: serde_json::Error| format!("This saved report is damaged: {error}.");
        let Parts { sessions, recordings, usage, cost, diagnostics, is_incomplete, lines, prices_date } =
            serde_json::from_str(json).map_err(damaged)?;
        // One that is damaged, or of a later version, leaves its session's own figures to fall back on.
        let readable = recordings.iter().filter_map(|json| stored::read(json.get().as_bytes()).ok());
        let mut by_id: FxHashMap<_, _> = readable.map(|recording| (recording.id.clone(), recording)).collect();
        let mut notes = FxHashMap::<_, Vec<_>>::default();
        for note in &diagnostics {
            notes.entry(note.session_id.as_deref()).or_default().push(note.clone());
        }

        // The sessions say what the report holds, so one that a script took out of them is gone.
        let mut recordings = Vec::with_capacity(sessions.len());
        for session in sessions {
            let Named { id } = serde_json::from_str(session.get()).map_err(damaged)?;
            let recording = match by_id.remove(&id) {
                Some(recording) => recording,
                None => upgrade::recording_of(serde_json::from_str(session.get()).map_err(damaged)?),
            };
            // The report has each session's notes together with those on its files.
            let diagnostics = notes.get(&Some(id.as_str())).cloned().unwrap_or_default();
            let mut recording = Recording { diagnostics, ..recording };
            recording.files.iter_mut().for_each(|file| file.diagnostics.clear());
            recordings.push(recording);
        }
        recordings.sort_by(|a, b| a.id.cmp(&b.id));
        let sessions = recordings.iter().map(|it| Session { id: it.id.clone(), ..Session::default() }).collect();
        let schema_version = SCHEMA_VERSION;
        let report = Report { schema_version, sessions, usage, cost, diagnostics, is_incomplete, lines, prices_date };
        Ok(SavedReport { report, recordings })
    }
}

fn check_version(json: &str) -> Result<(), String> {
    let mut source = Reference::new(json).ok_or("This saved report is cut short or is not JSON.")?;
    match source.member(b"schemaVersion", Json::count) {
        None | Some(0) => Err("It has no schemaVersion, so it is not a sidetrace report.".to_owned()),
        Some(version) if version > SCHEMA_VERSION.into() => Err(format!(
            "It was saved by a newer sidetrace (schema version {version}; this one reads up to {SCHEMA_VERSION}). Update sidetrace to open it."
        )),
        Some(_) => Ok(()),
    }
}
