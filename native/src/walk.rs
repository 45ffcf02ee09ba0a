//! Lists a whole folder of plain logs at once, and looks at the ends of files.

use crate::{disk, thrown};
use napi::Result;
use napi_derive::napi;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sidetrace::engine::{Entry, Found, Place, glimpse};
use std::fs::{self, DirEntry, File, Metadata};

/// Positional, since there are very many: its path below the top folder, format, group, size, time and inode.
#[derive(Serialize)]
struct Walked(String, usize, String, u64, f64, Option<f64>);

/// Gives the JSON of every log below `folder`, which is shown as `path`. Gives nothing if it meets what JavaScript's
/// own walk has to deal with: a link, a folder that cannot be listed, or a name with one of the `endings`.
#[napi]
pub fn walk(folder: String, path: String, endings: Vec<String>) -> Result<Option<String>> {
    thrown(|| {
        let walk = Walk { folder: &folder, top: path.len(), endings: &endings };
        let files = walk.below(Place { path, owner: None, group: None });
        files.map(|files| serde_json::to_string(&files).map_err(|error| error.to_string())).transpose()
    })
}

struct Walk<'a> {
    folder: &'a str,
    /// The length of the top folder's shown path.
    top: usize,
    endings: &'a [String],
}

impl Walk<'_> {
    fn below(&self, place: Place) -> Option<Vec<Walked>> {
        let listing = fs::read_dir(format!("{}{}", self.folder, &place.path[self.top..])).ok()?;
        let listed: Vec<DirEntry> = listing.collect::<std::io::Result<_>>().ok()?;
        let entries: Vec<_> = listed.iter().map(|entry| self.plain(entry)).collect::<Option<_>>()?;
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (index, found) in place.choose(&entries) {
            match found {
                Found::Folder(folder) => folders.push(folder),
                Found::File { path, format, group } => {
                    let metadata = listed[index].metadata().ok()?;
                    let modified = disk::milliseconds(metadata.modified());
                    let below = path[self.top..].to_owned();
                    files.push(Walked(below, format, group, metadata.len(), modified, inode(&metadata)));
                }
            }
        }
        let below: Vec<_> = folders.into_par_iter().map(|folder| self.below(folder)).collect::<Option<_>>()?;
        files.extend(below.into_iter().flatten());
        Some(files)
    }

    fn plain(&self, entry: &DirEntry) -> Option<Entry> {
        let (name, kind) = (entry.file_name().into_string().ok()?, entry.file_type().ok()?);
        let ends_with = |ending: &String| {
            name.len()
                .checked_sub(ending.len())
                .is_some_and(|at| name.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
        };
        let is_plain = (kind.is_dir() || kind.is_file()) && !self.endings.iter().any(ends_with);
        is_plain.then(|| Entry { name, is_folder: kind.is_dir() })
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> Option<f64> {
    Some(std::os::unix::fs::MetadataExt::ino(metadata) as f64)
}

#[cfg(not(unix))]
fn inode(_metadata: &Metadata) -> Option<f64> {
    None
}

/// Its place on the disk, its shown path and its format.
#[derive(Deserialize)]
struct ToGlimpse(String, String, usize);

/// Takes and gives JSON: a glimpse of each file.
#[napi]
pub fn glimpse_all(files: String) -> Result<String> {
    thrown(|| {
        let files: Vec<ToGlimpse> = serde_json::from_str(&files).map_err(|error| error.to_string())?;
        let look = |ToGlimpse(place, path, format): &ToGlimpse| glimpse(path, *format, || Opened::at(place));
        serde_json::to_string(&files.par_iter().map(look).collect::<Vec<_>>()).map_err(|error| error.to_string())
    })
}

struct Opened(File, Metadata);

impl Opened {
    fn at(path: &str) -> Option<Self> {
        let file = File::open(path).ok()?;
        let metadata = file.metadata().ok()?;
        Some(Opened(file, metadata))
    }
}

impl sidetrace::engine::Glimpsed for Opened {
    fn size(&self) -> u64 {
        self.1.len()
    }

    fn times(&self) -> (f64, f64) {
        (disk::milliseconds(self.1.created()), disk::milliseconds(self.1.modified()))
    }

    fn read(&mut self, offset: u64, length: u64) -> Option<Vec<u8>> {
        disk::read_range(&mut self.0, offset, length).ok()
    }
}
