//! The list of formats, and which of them gets each entry of a folder.

use crate::format::{Folder, Format, Want};
use serde::Serialize;

/// An entry goes to the first one that wants it.
pub static FORMATS: &[&dyn Format] = &[&crate::saved::Saved, &crate::claude::Claude];

/// Folders that are large and never hold logs.
const SKIPPED: [&str; 7] = ["node_modules", ".git", ".hg", ".venv", "venv", "__pycache__", "__MACOSX"];

/// A file to open or a folder to walk into.
#[derive(Debug, Serialize)]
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
        let (id, want) = wants.iter().map(|(id, wants)| (*id, &wants[index])).find(|(_, want)| **want != Want::No)?;
        let group = if let Want::InGroup(group) = want { Some(group.clone()) } else { None };
        Some(Choice { index, format: if entry.is_folder { owner } else { Some(id) }, group })
    };
    (0..folder.entries.len()).filter_map(choose_entry).collect()
}
