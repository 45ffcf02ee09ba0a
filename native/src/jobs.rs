//! Reads plain files.

use crate::disk;
use rayon::prelude::*;
use serde::Deserialize;
use sidetrace::Digest;
use sidetrace::engine::{Linking, Task, Work};
use std::cell::RefCell;
use std::fs::File;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 256 << 10;

/// A smaller group is read by the thread that links it, which then has its facts in its own cache.
const SHARED_BYTES: u64 = 8 << 20;

thread_local! {
    static CHUNK: RefCell<Vec<u8>> = RefCell::new(vec![0; CHUNK_BYTES]);
}

#[derive(Deserialize)]
pub struct Read {
    pub work: Work,
    /// Its place on the disk.
    pub path: String,
    pub size: u64,
}

/// What the threads of a run share with JavaScript.
#[derive(Default)]
pub struct State {
    pub is_stopped: AtomicBool,
    pub bytes_read: AtomicU64,
    pub bytes_total: AtomicU64,
    pub files_read: AtomicU64,
    pub files_total: AtomicU64,
}

pub fn read_into(linking: &mut Linking, reads: Vec<Read>, state: &State) -> Result<(), String> {
    let digest = |file| match read(file, state) {
        (task, None) => task.into_digest().ok_or_else(|| "it gives no digest".to_owned()),
        (_, Some(error)) => Err(error),
    };
    let is_small = reads.iter().map(|read| read.size).sum::<u64>() < SHARED_BYTES;
    let files_together = if is_small { usize::MAX } else { 1 };
    for digest in reads.into_par_iter().with_min_len(files_together).map(digest).collect::<Result<Vec<Digest>, _>>()? {
        linking.add(digest);
    }
    Ok(())
}

/// Gives what was read, and why not more.
pub fn read(Read { mut work, path, size }: Read, state: &State) -> (Task, Option<String>) {
    let mut file = match File::open(path) {
        Ok(file) => file,
        Err(error) => return (Task::new(work), Some(disk::reason(&error))),
    };
    work.check_resume(&mut file);
    let mut task = Task::new(work);
    let goes_on = |count: usize| {
        state.bytes_read.fetch_add(count as u64, Relaxed);
        !state.is_stopped.load(Relaxed)
    };
    let result = CHUNK.with_borrow_mut(|chunk| task.feed_from(&mut file, size, chunk, goes_on));
    state.files_read.fetch_add(1, Relaxed);
    (task, result.err().map(|error| disk::reason(&error)))
}
