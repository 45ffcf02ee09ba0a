//! Runs jobs on plain files, as a worker of the package would, on rayon's threads.

use crate::{caught, disk};
use napi::bindgen_prelude::{AsyncTask, Uint8Array};
use napi::{Env, Error, Result};
use napi_derive::napi;
use rayon::prelude::*;
use serde::Deserialize;
use sidetrace::Digest;
use sidetrace::engine::{Linking, Task, Work};
use std::cell::RefCell;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Small enough to stay in the processor's cache between the read and the scan.
const CHUNK_BYTES: usize = 256 << 10;

thread_local! {
    static CHUNK: RefCell<Vec<u8>> = RefCell::new(vec![0; CHUNK_BYTES]);
}

/// A job of js/workers/jobs.ts.
#[derive(Deserialize)]
struct Job {
    reads: Vec<Read>,
    /// For a group: how many of the batch's buffers are its own. The first is its order, and the rest are digests.
    buffers: usize,
    failure: Option<String>,
}

#[derive(Deserialize)]
struct Read {
    work: Work,
    path: String,
    size: u64,
}

#[napi(object)]
pub struct JobResult {
    pub bytes: Option<Uint8Array>,
    pub error: Option<String>,
}

/// What was read, and why not more.
type Done = (Option<Vec<u8>>, Option<String>);

#[derive(Default)]
struct State {
    is_stopped: AtomicBool,
    bytes_read: AtomicU64,
}

/// A batch of jobs.
#[napi]
#[derive(Default)]
pub struct Run(Arc<State>);

#[napi]
impl Run {
    #[napi(constructor)]
    pub fn new() -> Self {
        Run::default()
    }

    #[napi]
    pub fn start(&self, jobs: String, buffers: Vec<Uint8Array>) -> AsyncTask<Batch> {
        let buffers = buffers.iter().map(|buffer| buffer.to_vec()).collect();
        AsyncTask::new(Batch { jobs, buffers, state: Arc::clone(&self.0) })
    }

    #[napi(getter)]
    pub fn bytes_read(&self) -> f64 {
        self.0.bytes_read.load(Relaxed) as f64
    }

    #[napi]
    pub fn stop(&self) {
        self.0.is_stopped.store(true, Relaxed);
    }
}

pub struct Batch {
    jobs: String,
    buffers: Vec<Vec<u8>>,
    state: Arc<State>,
}

impl napi::Task for Batch {
    type Output = Vec<Done>;
    type JsValue = Vec<JobResult>;

    fn compute(&mut self) -> Result<Vec<Done>> {
        let jobs: Vec<Job> = serde_json::from_str(&self.jobs).map_err(|error| Error::from_reason(error.to_string()))?;
        let mut buffers = std::mem::take(&mut self.buffers).into_iter();
        let jobs: Vec<_> = jobs.into_iter().map(|job| (buffers.by_ref().take(job.buffers).collect(), job)).collect();
        let run =
            |(buffers, job)| caught(|| run(job, buffers, &self.state)).unwrap_or_else(|error| (None, Some(error)));
        Ok(jobs.into_par_iter().map(run).collect())
    }

    fn resolve(&mut self, _env: Env, done: Vec<Done>) -> Result<Vec<JobResult>> {
        Ok(done.into_iter().map(|(bytes, error)| JobResult { bytes: bytes.map(Uint8Array::from), error }).collect())
    }
}

fn run(job: Job, buffers: Vec<Vec<u8>>, state: &State) -> std::result::Result<Done, String> {
    let mut buffers = buffers.into_iter();
    let Some(order) = buffers.next() else {
        let (task, error) = read(job.reads.into_iter().next().ok_or("there is nothing to read")?, state);
        return Ok((Some(task.finish(error.as_deref())), error));
    };
    let mut linking = Linking::new(&order).map_err(|error| error.to_string())?;
    for digest in buffers {
        linking.add(Digest::decode(digest).map_err(|error| error.to_string())?);
    }
    let digest = |file| match read(file, state) {
        (task, None) => task.into_digest().ok_or_else(|| "it gives no digest".to_owned()),
        (_, Some(error)) => Err(error),
    };
    let digests: std::result::Result<Vec<_>, _> = job.reads.into_par_iter().map(digest).collect();
    digests?.into_iter().for_each(|digest| linking.add(digest));
    Ok((Some(linking.finish(job.failure.as_deref())), None))
}

fn read(Read { mut work, path, size }: Read, state: &State) -> (Task, Option<String>) {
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
    (task, result.err().map(|error| disk::reason(&error)))
}
