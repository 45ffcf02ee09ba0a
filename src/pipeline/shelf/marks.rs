//! What a summary says of a session's logs: whether they are open, growing, gone, or only not opened this time.

use super::join::is_same_place;
use super::{Settled, Shelf};
use crate::format::file_name;
use crate::pipeline::groups::Groups;
use crate::pipeline::packed::Outline;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{LazyCell, OnceCell};

/// The files around a library.
pub struct Surroundings<'a> {
    pub groups: &'a Groups,
    /// Those that are growing.
    pub live: &'a FxHashSet<String>,
    /// The folders and files that have been listed in full. `None` unless the library is kept, and done loading.
    pub roots: Option<&'a [String]>,
}

impl Shelf {
    /// For the sessions in `changed`, or for all.
    pub fn review(&mut self, around: &Surroundings, is_for_all: bool) {
        let groups = around.groups;
        let open_sessions =
            LazyCell::new(|| groups.open_links(|_| true).flat_map(|it| &it.sessions).collect::<FxHashSet<_>>());
        let open_folders = LazyCell::new(|| folders_by_name(groups.open_paths()));
        let places: Vec<_> = match is_for_all {
            true => (0..self.entries.len()).collect(),
            false => self.changed.iter().map(|id| self.by_id[id]).collect(),
        };
        let open_homes = OnceCell::new();
        for at in places {
            let is_elsewhere = around.roots.is_some()
                && self.entries[at].settled.as_deref().is_some_and(|settled| {
                    !has_open_log(&settled.packed.outline, groups)
                        && is_another_persons(settled, open_homes.get_or_init(|| self.open_homes(groups)))
                });
            let Some(Settled { packed, listed, cache, .. }) = self.entries[at].settled.as_deref_mut() else { continue };
            let (outline, summary) = (&packed.outline, &mut listed.summary);
            let before = (summary.has_transcripts, summary.is_live, summary.is_kept_only, summary.is_not_opened);
            summary.has_transcripts = has_open_log(outline, groups);
            let unfinished = outline.transcripts.iter().filter(|transcript| transcript.is_unfinished);
            summary.is_live = unfinished.map(|it| &outline.files[it.file].path).any(|path| around.live.contains(path));

            if let Some(roots) = around.roots {
                let had_transcripts = !outline.transcripts.is_empty() && !outline.is_report;
                let is_there = summary.has_transcripts || !had_transcripts && open_sessions.contains(&outline.id);
                let is_gone = || summary.is_kept_only || !is_elsewhere && was_looked_for(outline, roots, &open_folders);
                summary.is_kept_only = !is_there && is_gone();
                summary.is_not_opened = !is_there && !summary.is_kept_only;
            }
            if before != (summary.has_transcripts, summary.is_live, summary.is_kept_only, summary.is_not_opened) {
                *cache = Default::default();
                if is_for_all {
                    self.changed.push(outline.id.clone());
                }
            }
        }
    }

    fn open_homes(&self, groups: &Groups) -> Vec<Home> {
        let mut homes = Vec::new();
        let open = self.all().filter(|settled| has_open_log(&settled.packed.outline, groups));
        for home in open.filter_map(Home::of) {
            if !homes.contains(&home) {
                homes.push(home);
            }
        }
        homes
    }

    /// The agents of these sessions may have begun or ceased to run, though another of each still does.
    pub fn note_live_change(&mut self, id: &str) {
        if let Some(settled) = self.by_id.get(id).and_then(|&at| self.entries[at].settled.as_mut()) {
            settled.cache = Default::default();
            self.changed.push(id.to_owned());
        }
    }
}

/// A file that is still open may hold another session by now.
fn has_open_log(outline: &Outline, groups: &Groups) -> bool {
    outline.transcript_paths().any(|path| groups.format_for(path, &outline.id).is_some())
}

/// Whose work a top folder holds. A browser tells only the folder's name, and everybody's is called `.claude`.
#[derive(PartialEq)]
struct Home {
    top_folder: String,
    /// The `kim` of `/home/kim/shop` or `C:\Users\kim\shop`.
    user: String,
}

impl Home {
    fn of(settled: &Settled) -> Option<Home> {
        let mut folders = settled.summary().project.as_deref()?.split(['/', '\\']);
        folders.find(|folder| matches!(*folder, "home" | "Users"))?;
        let top_folder = settled.packed.outline.transcript_paths().next()?.split('/').next()?;
        Some(Home { top_folder: top_folder.to_owned(), user: folders.next()?.to_owned() })
    }
}

/// Whether the folder that is open in the place of a session's own holds only the work of other users.
fn is_another_persons(settled: &Settled, open: &[Home]) -> bool {
    let Some(own) = Home::of(settled) else { return false };
    let has_namesake = open.iter().any(|home| home.top_folder == own.top_folder);
    let mut in_its_place = open.iter().filter(|home| !has_namesake || home.top_folder == own.top_folder);
    !open.is_empty() && in_its_place.all(|home| home.user != own.user)
}

fn folder_of(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}

fn folders_by_name<'a>(paths: impl Iterator<Item = &'a str>) -> FxHashMap<&'a str, FxHashSet<&'a str>> {
    let mut folders = FxHashMap::<_, FxHashSet<_>>::default();
    for folder in paths.filter_map(folder_of) {
        folders.entry(file_name(folder)).or_default().insert(folder);
    }
    folders
}

/// Whether the place of its logs has been listed, under the same top folder or from another level.
fn was_looked_for(outline: &Outline, roots: &[String], open_folders: &FxHashMap<&str, FxHashSet<&str>>) -> bool {
    let Some(path) = outline.files.iter().map(|file| &file.path).min_by_key(|path| path.len()) else { return false };
    let is_below = |root: &String| path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let is_open = |folder: &str| {
        let mut namesakes = open_folders.get(file_name(folder)).into_iter().flatten();
        namesakes.any(|other| {
            other.ends_with(folder) || folder.ends_with(other) || folder.contains('/') && is_same_place(other, folder)
        })
    };
    roots.iter().any(is_below) || folder_of(path).is_some_and(is_open)
}
