//! The list of formats, and which of them gets each entry of a folder.

pub mod claude;
mod codex;
mod copilot;
mod gemini;
mod massgen;
mod opencode;
mod pi;
mod saved;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub mod typescript;

use crate::format::{Entry, Folder, Format, Handout, Program, Recognition, Remedies, START_BYTES, Want};
use crate::model::LogFormat;
use crate::scan::document_text;
use serde::Serialize;
use std::collections::BTreeMap;

/// An entry is opened for the first one that wants it. Of two that have a session, the later one's is shown.
pub static FORMATS: &[&dyn Format] = &[
    &saved::Saved,
    &massgen::Massgen,
    &opencode::Opencode,
    &pi::Pi,
    &copilot::Copilot,
    &gemini::stream::GeminiStream,
    &gemini::Gemini,
    &codex::exec::CodexExec,
    &codex::Codex,
    &claude::headless::Headless,
    &claude::Claude,
];

/// The programs whose logs can be read, the most used first.
pub fn programs() -> impl Iterator<Item = &'static Program> {
    FORMATS.iter().rev().filter_map(|format| format.program())
}

/// What advice may tell a user of this program to change.
pub fn remedies(program: LogFormat) -> Remedies {
    let is_its = |format: &&&dyn Format| format.program().is_some_and(|it| LogFormat::from_id(it.id) == program);
    let named =
        |format: &&dyn Format| Remedies { program: format.program().map_or("", |it| it.name), ..format.remedies() };
    FORMATS.iter().find(is_its).map_or(Remedies { program: "another program", ..Remedies::default() }, named)
}

/// The index of the format with this id.
pub fn by_id(id: &str) -> Option<usize> {
    FORMATS.iter().position(|format| format.id() == id)
}

/// Whether any program generates ids of this shape.
pub fn is_generated_id(id: &str) -> bool {
    FORMATS.iter().any(|format| format.is_generated_id(id))
}

/// The format that reads a file: the surest, and of several the one that wanted it. `None` if it is no log.
pub fn recognise(path: &str, start: &str, wanted_by: usize) -> Option<(usize, Recognition)> {
    // The usual case, in which no other could win. Asking them all takes as long as reading a small file.
    if FORMATS[wanted_by].recognises(path, start) == Recognition::ByContent {
        return Some((wanted_by, Recognition::ByContent));
    }
    let answers = FORMATS.iter().enumerate().map(|(at, format)| (format.recognises(path, start), at == wanted_by, at));
    let (recognition, _, at) = answers.max()?;
    let least = if FORMATS[wanted_by].only_guesses(path) { Recognition::ByContent } else { Recognition::ByPath };
    (recognition >= least).then_some((at, recognition))
}

/// Whether a file in a folder is what a run leaves when it crashes before its first record: nothing, or only an error.
/// `text` is all of it.
pub fn is_crashed_run(path: &str, text: &str, wanted_by: usize) -> bool {
    let is_unknown = |text| recognise(path, text, wanted_by).is_none();
    let has_record = text.lines().any(|line| line.starts_with(['{', '['])) && text.contains(['}', ']']);
    let is_error = text.trim_start_matches(['{', ' ', '\r', '\n']).starts_with("\"error\"");
    (!has_record || is_error)
        && path.contains('/')
        && FORMATS[wanted_by].may_be_output(path)
        // An empty file could become any log, so a word stands in for it, to ask whether its name is known.
        && is_unknown(if text.trim().is_empty() { "error" } else { text })
}

/// What `serve` may hand out of a file. `bytes` are all of it, or a long start.
pub fn handout(path: &str, bytes: &[u8], wanted_by: usize) -> Handout {
    let text = document_text(bytes);
    // A file with secrets may quote a log, which must not make it another format's.
    if let extract @ Handout::Extract(_) = FORMATS[wanted_by].handout(path, &text) {
        return extract;
    }
    let start = document_text(&bytes[..bytes.len().min(START_BYTES)]);
    recognise(path, &start, wanted_by).map_or(Handout::Nothing, |(format, _)| FORMATS[format].handout(path, &text))
}

/// Folders that are large and never hold logs.
const SKIPPED: [&str; 7] = ["node_modules", ".git", ".hg", ".venv", "venv", "__pycache__", "__MACOSX"];

/// A file to open or a folder to walk into.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    /// Of the entry.
    pub index: usize,
    /// For a file, the format that reads it. For a folder, its owner if it has one.
    pub format: Option<usize>,
    pub group: Option<String>,
}

/// `owner` is what the folder's own [`Choice`] gave.
pub fn choose(folder: &Folder, owner: Option<usize>) -> Vec<Choice> {
    let owner = owner.or_else(|| FORMATS.iter().position(|format| format.owns(folder)));
    let wants: Vec<_> = (FORMATS.iter().enumerate())
        .filter(|(id, _)| owner.is_none_or(|owner| owner == *id))
        .map(|(id, format)| (id, format.wants(folder, owner.is_some())))
        .collect();
    let choose_entry = |index: usize| {
        let entry = &folder.entries[index];
        // macOS puts a `._` twin beside each file that it copies to another file system or into a zip.
        if entry.name.starts_with("._") || entry.is_folder && SKIPPED.contains(&entry.name.as_str()) {
            return None;
        }
        if wants.iter().any(|(_, wants)| wants[index] == Want::Never) {
            return None;
        }
        let wishes = wants.iter().map(|(id, wants)| (*id, &wants[index])).filter(|(_, want)| **want != Want::No);
        let (id, want) = wishes.min_by_key(|(_, want)| **want == Want::Guess)?;
        let group = match want {
            Want::InGroup(group) => Some(group.clone()),
            Want::Guess => Some(entry.name.clone()),
            _ => None,
        };
        Some(Choice { index, format: if entry.is_folder { owner } else { Some(id) }, group })
    };
    (0..folder.entries.len()).filter_map(choose_entry).collect()
}

/// A folder that a walk has reached.
#[allow(missing_docs, reason = "only the bindings see it")]
pub struct Place {
    pub path: String,
    pub owner: Option<usize>,
    /// All that is below a group's folder belongs to it.
    pub group: Option<String>,
}

#[allow(missing_docs, reason = "only the bindings see it")]
pub enum Found {
    Folder(Place),
    File { path: String, format: usize, group: String },
}

impl Place {
    /// What to open of its listing, each with its index.
    pub fn choose(&self, entries: &[Entry]) -> Vec<(usize, Found)> {
        let prefix: &str = &if self.path.is_empty() { String::new() } else { format!("{}/", self.path) };
        let found = |Choice { index, format, group }| {
            let Entry { name, is_folder } = &entries[index];
            let path = [prefix, name].concat();
            let group = self.group.clone().or_else(|| group.map(|name: String| [prefix, &name].concat()));
            match format {
                Some(format) if !is_folder => {
                    (index, Found::File { path, format, group: group.unwrap_or_else(|| prefix.to_owned()) })
                }
                owner => (index, Found::Folder(Place { path, owner, group })),
            }
        };
        choose(&Folder { path: &self.path, entries }, self.owner).into_iter().map(found).collect()
    }
}

/// A file that is worth reading.
#[derive(Clone, Debug, PartialEq)]
pub struct LogFile {
    pub(crate) path: String,
    pub(crate) format: usize,
    /// Names the files that seem to make up a session with it.
    pub(crate) group: String,
}

impl LogFile {
    /// As it was given to [`select`].
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its format and its group, as the engine is told them.
    #[doc(hidden)]
    pub fn place(&self) -> (usize, &str) {
        (self.format, &self.group)
    }
}

/// Picks the logs out of a list of files. Settings, credentials and the like are left out.
///
/// A path has `/` between its parts and starts with the name of the folder that the user chose. A bare name is a file
/// that the user chose by itself.
pub fn select(paths: &[impl AsRef<str>]) -> Vec<LogFile> {
    let mut files = Vec::new();
    let mut folders = vec![(
        Place { path: String::new(), owner: None, group: None },
        paths.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
    )];
    while let Some((place, below)) = folders.pop() {
        let mut children = BTreeMap::<(&str, bool), Vec<&str>>::new();
        for rest in below {
            let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
            children.entry((name, !rest.is_empty())).or_default().push(rest);
        }
        let (entries, mut below): (Vec<_>, Vec<_>) = children
            .into_iter()
            .map(|((name, is_folder), below)| (Entry { name: name.to_owned(), is_folder }, below))
            .unzip();
        for (index, found) in place.choose(&entries) {
            match found {
                Found::File { path, format, group } => files.push(LogFile { path, format, group }),
                Found::Folder(place) => folders.push((place, std::mem::take(&mut below[index]))),
            }
        }
    }
    files
}
