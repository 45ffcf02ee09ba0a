//! Which files of a folder may be reports. A report can have any name, and so can a file of secrets, so they are looked
//! for only in a folder that holds nothing else.

use super::is_page;
use crate::format::{Entry, Folder, Want, without_suffix};

/// Such as `team/kim/week-10.json`.
const MAX_DEPTH: usize = 3;

/// What people and their systems leave beside reports.
const BYSTANDERS: [&str; 7] = [".md", ".txt", ".csv", ".pdf", ".png", ".ini", "thumbs.db"];

/// A file whose name has one of these words is never opened on a guess.
const PRIVATE_WORDS: &str = "account accounts auth config credential credentials creds env key keys oauth password \
    passwords secret secrets settings token tokens";

/// These make it a project's or a program's folder.
const OTHER_FOLDERS_FILES: [&str; 4] = ["package.json", "tsconfig.json", "composer.json", "manifest.json"];

/// Where agent programs keep JSON of their own, in a copy of their folder under any name.
const PROGRAMS_FOLDERS: [&str; 10] =
    ["chats", "ide", "plugins", "projects", "statsig", "subagents", "tasks", "todos", "tool-results", "workflows"];

pub fn wants(folder: &Folder) -> Vec<Want> {
    let holds_reports = holds_only_reports(folder);
    let want = |Entry { name, is_folder }: &Entry| {
        if *is_folder {
            Want::No
        } else if folder.is_top() && is_page(name) {
            Want::InGroup(name.clone())
        } else if !folder.is_top() && holds_reports && may_be_report(name) {
            Want::Guess
        } else {
            Want::No
        }
    };
    folder.entries.iter().map(want).collect()
}

fn holds_only_reports(folder: &Folder) -> bool {
    let is_users_own = |part: &str| !part.starts_with('.') && !PROGRAMS_FOLDERS.contains(&part) && !is_private(part);
    let fits = |Entry { name, is_folder }: &Entry| {
        let is_bystander = name.starts_with('.') || BYSTANDERS.iter().any(|end| without_suffix(name, end).is_some());
        *is_folder || is_bystander || is_document(name) && !OTHER_FOLDERS_FILES.contains(&name.as_str())
    };
    folder.path.split('/').count() <= MAX_DEPTH
        && folder.path.split('/').all(is_users_own)
        && folder.entries.iter().all(fits)
}

fn is_document(name: &str) -> bool {
    is_page(name) || without_suffix(name, ".json").is_some()
}

fn may_be_report(name: &str) -> bool {
    is_document(name) && !name.starts_with('.') && !is_private(name)
}

fn is_private(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| PRIVATE_WORDS.split_whitespace().any(|private| private.eq_ignore_ascii_case(word)))
}
