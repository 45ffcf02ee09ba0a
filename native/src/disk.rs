//! The files of the machine.

use sidetrace::engine::{self, Entry, FileEnd};
use sidetrace::model::Timestamp;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub struct Disk;

impl engine::Disk for Disk {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let entry = |entry: fs::DirEntry| Entry {
            name: entry.file_name().to_string_lossy().into_owned(),
            is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
        };
        fs::read_dir(folder).into_iter().flatten().flatten().map(entry).collect()
    }

    fn end(&self, path: &str, bytes: u64) -> Option<FileEnd> {
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let length = bytes.min(metadata.len());
        Some(FileEnd {
            bytes: read_range(&File::open(path).ok()?, metadata.len() - length, length).ok()?,
            is_whole: length == metadata.len(),
            modified: Timestamp::from_millis(milliseconds(metadata.modified()) as i64),
        })
    }
}

pub struct Opened(File, Metadata);

impl Opened {
    pub fn at(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let metadata = file.metadata().ok()?;
        Some(Opened(file, metadata))
    }

    pub fn metadata(&self) -> &Metadata {
        &self.1
    }
}

impl engine::Glimpsed for Opened {
    fn size(&self) -> u64 {
        self.1.len()
    }

    fn times(&self) -> (f64, f64) {
        (milliseconds(self.1.created()), milliseconds(self.1.modified()))
    }

    fn read(&mut self, offset: u64, length: u64) -> Option<Vec<u8>> {
        read_range(&self.0, offset, length).ok()
    }
}

fn read_range(file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    fill(file, offset, &mut bytes)?;
    Ok(bytes)
}

/// In one call to the system, since a glimpse is little else.
#[cfg(unix)]
fn fill(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn fill(mut file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

/// Worked out as Node does it, so that a file has the same stamp whichever of the two looked at it.
pub fn milliseconds(time: io::Result<SystemTime>) -> f64 {
    let since = time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    since.as_secs() as f64 * 1e3 + f64::from(since.subsec_nanos()) / 1e6
}

/// The cause alone, in the words that Node uses.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}
