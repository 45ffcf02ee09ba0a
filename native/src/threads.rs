//! Runs jobs on plain files, as a worker of the package would, on rayon's threads.

use crate::caught;
use crate::jobs::{self, Read, State};
use napi::bindgen_prelude::{AsyncTask, Uint8Array};
use napi::{Env, Error, Result};
use napi_derive::napi;
use rayon::prelude::*;
use serde::Deserialize;
use sidetrace::Digest;
use sidetrace::engine::Linking;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A job of js/workers/jobs.ts.
#[derive(Deserialize)]
struct Job {
    reads: Vec<Read>,
    /// For a group: how many of the batch's buffers are its own. The first is its order, and the rest are digests.
    buffers: usize,
    failure: Option<String>,
}

#[napi(object)]
pub struct JobResult {
    pub bytes: Option<Uint8Array>,
    pub error: Option<String>,
}

/// What was read, and why not more.
type Done = (Option<Vec<u8>>, Option<String>);

#[napi(object)]
pub struct Counts {
    pub files_read: f64,
    pub files_total: f64,
    pub bytes_read: f64,
    pub bytes_total: f64,
}

/// Some work on the threads, which JavaScript can watch and stop.
#[napi]
#[derive(Default)]
pub struct Run(pub(crate) Arc<State>);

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
    pub fn counts(&self) -> Counts {
        let State { files_read, files_total, bytes_read, bytes_total, .. } = &*self.0;
        let [files_read, files_total, bytes_read, bytes_total] =
            [files_read, files_total, bytes_read, bytes_total].map(|count| count.load(Relaxed) as f64);
        Counts { files_read, files_total, bytes_read, bytes_total }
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
        let (task, error) = jobs::read(job.reads.into_iter().next().ok_or("there is nothing to read")?, state);
        return Ok((Some(task.finish(error.as_deref())), error));
    };
    let mut linking = Linking::new(&order).map_err(|error| error.to_string())?;
    for digest in buffers {
        linking.add(Digest::decode(digest).map_err(|error| error.to_string())?);
    }
    jobs::read_into(&mut linking, job.reads, state)?;
    Ok((Some(linking.finish(job.failure.as_deref())), None))
}
