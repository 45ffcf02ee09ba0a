//! Runs jobs on plain files, as a worker of the package would, on rayon's threads.

use crate::caught;
use crate::jobs::{self, Read, State};
use crate::later::{Later, later};
use napi::bindgen_prelude::{AsyncTask, Uint8Array};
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

/// What was read, and why not more.
#[napi(object)]
pub struct JobResult {
    pub bytes: Option<Uint8Array>,
    pub error: Option<String>,
}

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
    pub fn start(&self, jobs: String, buffers: Vec<Uint8Array>) -> AsyncTask<Later<Vec<JobResult>>> {
        let buffers: Vec<_> = buffers.iter().map(|buffer| buffer.to_vec()).collect();
        let (mut buffers, state) = (buffers.into_iter(), Arc::clone(&self.0));
        later(move || {
            let jobs: Vec<Job> = serde_json::from_str(&jobs).map_err(|error| error.to_string())?;
            let jobs: Vec<_> =
                jobs.into_iter().map(|job| (buffers.by_ref().take(job.buffers).collect(), job)).collect();
            let failed = |error| JobResult { bytes: None, error: Some(error) };
            let run = |(buffers, job)| caught(|| run(job, buffers, &state)).unwrap_or_else(failed);
            Ok(jobs.into_par_iter().map(run).collect())
        })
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

fn run(job: Job, buffers: Vec<Vec<u8>>, state: &State) -> Result<JobResult, String> {
    let mut buffers = buffers.into_iter();
    let Some(order) = buffers.next() else {
        let (task, error) = jobs::read(job.reads.into_iter().next().ok_or("there is nothing to read")?, state);
        return Ok(JobResult { bytes: Some(task.finish(error.as_deref()).into()), error });
    };
    let mut linking = Linking::new(&order).map_err(|error| error.to_string())?;
    for digest in buffers {
        linking.add(Digest::decode(digest).map_err(|error| error.to_string())?);
    }
    jobs::read_into(&mut linking, job.reads, state)?;
    Ok(JobResult { bytes: Some(linking.finish(job.failure.as_deref()).into()), error: None })
}
