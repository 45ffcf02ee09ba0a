//! Lists a whole folder of plain logs at once.

use crate::disk::{self, Opened};
use crate::folders::Root;
use crate::later::{Later, later};
use crate::thrown;
use napi::Result;
use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use rayon::prelude::*;
use serde::Serialize;
use sidetrace::engine::{Entry, Found, Glimpse, OpenFile, Place, Stamp, glimpse};
use std::fs::{self, DirEntry, Metadata};
use std::path::Path;

/// With a glimpse, it is only to be offered.
pub type Log = (OpenFile, Option<Glimpse>);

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
    let row = |(OpenFile { path, format, group, stamp }, _): Log| {
        stamp.map(|Stamp { size, modified, identity }| (path, format, group, size, modified, identity))
    };
    let rows = |files: Vec<_>| serde_json::to_string(&files.into_iter().filter_map(row).collect::<Vec<_>>());
    thrown(|| folder.logs(false).map(rows).transpose().map_err(|error| error.to_string()))
}

/// The logs of a folder, for an engine to take.
#[napi]
pub struct Listing {
    pub(crate) root: Root,
    pub(crate) logs: Vec<Log>,
}

/// Lists on other threads. The promise gives null if the folder is one for JavaScript's own walk.
#[napi]
pub fn list_logs(folder: Folder, has_glimpses: bool) -> AsyncTask<Later<Option<Listing>>> {
    later(move || {
        let logs = folder.logs(has_glimpses);
        Ok(logs.map(|logs| Listing { root: Root { path: folder.path, place: folder.place }, logs }))
    })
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
pub fn stamps_in(folder: String, ending: String) -> AsyncTask<Later<String>> {
    let stamp = move |entry: &DirEntry| {
        let name = entry.file_name().to_str()?.strip_suffix(&ending).filter(|name| !name.starts_with('.'))?.to_owned();
        let metadata = entry.metadata().ok()?;
        Some(Listed { name, size: metadata.len(), modified: disk::milliseconds(metadata.modified()) })
    };
    later(move || {
        let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
        serde_json::to_string(&entries.par_iter().filter_map(stamp).collect::<Vec<_>>())
            .map_err(|error| error.to_string())
    })
}

impl Folder {
    /// `None` if it holds a link, a folder that cannot be listed, or a name with one of the special endings.
    fn logs(&self, has_glimpses: bool) -> Option<Vec<Log>> {
        let place = Place { path: self.path.clone(), owner: self.owner.map(|owner| owner as usize), group: None };
        self.below(Path::new(&self.place), place, has_glimpses)
    }

    fn below(&self, on_disk: &Path, place: Place, has_glimpses: bool) -> Option<Vec<Log>> {
        let listed: Vec<DirEntry> = fs::read_dir(on_disk).ok()?.collect::<std::io::Result<_>>().ok()?;
        let entries: Vec<_> = listed.iter().map(|entry| self.plain(entry)).collect::<Option<_>>()?;
        let add = |mut logs: Vec<Log>, (index, found): (usize, Found)| {
            let entry = &listed[index];
            match found {
                Found::Folder(folder) => logs.extend(self.below(&entry.path(), folder, has_glimpses)?),
                Found::File { path, format, group } => {
                    logs.push(log(entry, OpenFile { path, format, group, stamp: None }, has_glimpses)?)
                }
            }
            Some(logs)
        };
        let join = |mut logs: Vec<Log>, more: Vec<Log>| {
            logs.extend(more);
            Some(logs)
        };
        let chosen = place.choose(&entries).into_par_iter();
        chosen.try_fold(Vec::new, add).try_reduce(Vec::new, join)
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

/// A file that is opened for its glimpse gives its stamp too.
fn log(entry: &DirEntry, mut file: OpenFile, has_glimpse: bool) -> Option<Log> {
    let open = || Opened::at(&entry.path()).inspect(|opened| file.stamp = Some(stamp(opened.metadata())));
    let glimpse = has_glimpse.then(|| glimpse(&file.path, file.format, open));
    if file.stamp.is_none() {
        file.stamp = Some(stamp(&entry.metadata().ok()?));
    }
    Some((file, glimpse))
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
