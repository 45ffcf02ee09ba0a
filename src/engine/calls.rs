//! What a host can ask without a library.

use super::read_settings;
use crate::format::{Entry, Folder, Handout};
use crate::formats::claude::live::statusline::{self, Disk, Environment};
use crate::formats::claude::live::{state, tail};
use crate::model::{Settings, Timestamp};
use crate::scan::{LineSample, document_text};
use crate::{export, formats};
use serde::Deserialize;
use serde_json::{Value, to_string};

/// `now` is in milliseconds since 1970.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    /// Which entries of a folder to open.
    Choose {
        path: String,
        entries: Vec<Entry>,
        owner: Option<usize>,
    },
    /// With a file's start: whether `serve` may hand it out, or the text to hand out in its place.
    Handout {
        path: String,
        format: usize,
    },
    /// With a file's bytes: its text, in whichever encoding it was saved.
    DocumentText {},
    /// With the bytes that are now at its place: whether they are the ones that were read there.
    IsUnchanged {
        sample: LineSample,
    },
    NameWithoutText {
        name: String,
    },
    NoLogsMessage {},
    /// The sizes of a transcript's ends to try in turn.
    TailSizes {},
    /// With an end of a transcript. Null if that does not tell.
    CurrentContext {
        is_whole: bool,
    },
    /// Null for a payload that says nothing new about a subagent.
    HookStateLine {
        payload: String,
        state_folder: String,
        now: i64,
    },
    HookGate {
        payload: String,
        #[cfg_attr(test, ts(type = "unknown"))]
        settings: Value,
        now: i64,
    },
    StatusLine {
        payload: String,
        #[cfg_attr(test, ts(type = "unknown"))]
        settings: Value,
        state_folder: String,
        now: i64,
    },
}

/// `call` is the JSON of a `Call`, and the answer is JSON too. Only the hook and the status line use the disk.
pub fn call(call: &str, bytes: &[u8], disk: &dyn Disk) -> Result<String, String> {
    let time = |now| Timestamp::from_millis(now).unwrap_or_default();
    let answer = match serde_json::from_str(call).map_err(|error| error.to_string())? {
        Call::Choose { path, entries, owner } => {
            to_string(&formats::choose(&Folder { path: &path, entries: &entries }, owner))
        }
        Call::Handout { path, format } => match formats::handout(&path, bytes, format) {
            Handout::Nothing => to_string(&false),
            Handout::Whole => to_string(&true),
            Handout::Extract(extract) => to_string(&String::from_utf8_lossy(&extract)),
        },
        Call::DocumentText {} => to_string(&document_text(bytes)),
        Call::IsUnchanged { sample } => to_string(&sample.matches(bytes)),
        Call::NameWithoutText { name } => to_string(&export::name_without_text(&name)),
        Call::NoLogsMessage {} => to_string(&crate::pipeline::totals::no_logs().message),
        Call::TailSizes {} => to_string(&tail::sizes().collect::<Vec<_>>()),
        Call::CurrentContext { is_whole } => to_string(&tail::current(&tail::activity(&tail::facts(bytes, is_whole)))),
        Call::HookStateLine { payload, state_folder, now } => {
            let settings = &Settings::default();
            let environment = Environment { disk, state_folder: &state_folder, now: time(now), settings };
            to_string(&state::state_line(&payload, &environment))
        }
        Call::HookGate { payload, settings, now } => {
            let environment =
                Environment { disk, state_folder: "", now: time(now), settings: &read_settings(settings)? };
            to_string(&statusline::gate(&payload, &environment))
        }
        Call::StatusLine { payload, settings, state_folder, now } => {
            let settings = &read_settings(settings)?;
            let environment = Environment { disk, state_folder: &state_folder, now: time(now), settings };
            to_string(&statusline::status_line(&payload, &environment).unwrap_or_default())
        }
    };
    answer.map_err(|error| error.to_string())
}
