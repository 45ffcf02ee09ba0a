//! Lists a whole folder of plain logs at once.

use crate::folders::Root;
use crate::{disk, thrown};
use napi::Result;
use napi_derive::napi;
use rayon::prelude::*;
use serde::Serialize;
use sidetrace::engine::{Entry, Found, OpenFile, Place, Stamp};
use std::fs::{self, DirEntry, Metadata};

/// A folder as JavaScript's own walk has reached it.
#[napi(object)]
pub struct Folder {
    /// On the disk.
    pub place: String,
    /// As the engine has it.
    pub path: String,
    pub owner: Option<u32>,
    /// Names with these endings are unpacked, or are databases, which is left to JavaScript.
    pub special_endings: Vec<String>,
}

/// Gives JSON: for every log its path, format, group, size, time and inode. Positional, since there are very many.
#[napi]
pub fn walk(folder: Folder) -> Result<Option<String>> {
    let row = |OpenFile { path, format, group, stamp }| {
        stamp.map(|Stamp { size, modified, identity }| (path, format, group, size, modified, identity))
    };
    let rows = |files: Vec<_>| serde_json::to_string(&files.into_iter().filter_map(row).collect::<Vec<_>>());
    thrown(|| folder.logs().map(rows).transpose().map_err(|error| error.to_string()))
}

#[derive(Serialize)]
struct Listed {
    /// Without its ending.
    name: String,
    size: u64,
    modified: f64,
}

/// Gives JSON: each file of a folder that has this ending, is not hidden, and is still there when it is looked at.
#[napi]
pub fn stamps_in(folder: String, ending: String) -> Result<String> {
    let stamp = |entry: &DirEntry| {
        let name = entry.file_name().to_str()?.strip_suffix(&ending).filter(|name| !name.starts_with('.'))?.to_owned();
        let metadata = entry.metadata().ok()?;
        Some(Listed { name, size: metadata.len(), modified: disk::milliseconds(metadata.modified()) })
    };
    thrown(|| {
        let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
        serde_json::to_string(&entries.par_iter().filter_map(stamp).collect::<Vec<_>>())
            .map_err(|error| error.to_string())
    })
}

impl Folder {
    pub fn root(&self) -> Root {
        Root { path: self.path.clone(), place: self.place.clone() }
    }

    /// `None` if it holds a link, a folder that cannot be listed, or a name with one of the special endings.
    pub fn logs(&self) -> Option<Vec<OpenFile>> {
        let owner = self.owner.map(|owner| owner as usize);
        self.below(&self.root(), Place { path: self.path.clone(), owner, group: None })
    }

    fn below(&self, root: &Root, place: Place) -> Option<Vec<OpenFile>> {
        let listing = fs::read_dir(root.place_of(&place.path)?).ok()?;
        let listed: Vec<DirEntry> = listing.collect::<std::io::Result<_>>().ok()?;
        let entries: Vec<_> = listed.iter().map(|entry| self.plain(entry)).collect::<Option<_>>()?;
        let logs = |(index, found): (usize, Found)| match found {
            Found::Folder(folder) => self.below(root, folder),
            Found::File { path, format, group } => {
                let stamp = Some(stamp(&listed[index].metadata().ok()?));
                Some(vec![OpenFile { path, format, group, stamp }])
            }
        };
        let below: Vec<_> = place.choose(&entries).into_par_iter().map(logs).collect::<Option<_>>()?;
        Some(below.into_iter().flatten().collect())
    }

    fn plain(&self, entry: &DirEntry) -> Option<Entry> {
        let (name, kind) = (entry.file_name().into_string().ok()?, entry.file_type().ok()?);
        let ends_with = |ending: &String| {
            name.len()
                .checked_sub(ending.len())
                .is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
        };
        let is_plain = (kind.is_dir() || kind.is_file()) && !self.special_endings.iter().any(ends_with);
        is_plain.then(|| Entry { name, is_folder: kind.is_dir() })
    }
}

fn stamp(metadata: &Metadata) -> Stamp {
    Stamp { size: metadata.len() as f64, modified: disk::milliseconds(metadata.modified()), identity: inode(metadata) }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> Option<f64> {
    Some(std::os::unix::fs::MetadataExt::ino(metadata) as f64)
}

#[cfg(not(unix))]
fn inode(_metadata: &Metadata) -> Option<f64> {
    None
}
