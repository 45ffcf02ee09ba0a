//! Runs an engine's jobs on the folders that it was handed, without a turn of JavaScript for each.

use crate::caught;
use crate::jobs::{self, Read, State};
use sidetrace::engine::{Engine, FileToRead, Job, Linking, Outcome, Work};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

/// For each thread. Enough to keep it busy while the engine's own thread waits for a processor.
const JOBS_AHEAD: usize = 32;

/// A folder's path as the engine has it, and its place on the disk.
pub struct Root {
    pub path: String,
    pub place: String,
}

/// `is_last` says that no other files are about to be opened.
pub fn read_all(engine: &mut Engine, roots: &[Root], is_last: bool, state: &State) {
    let (sender, outcomes) = mpsc::channel();
    let (mut waiting, mut running) = (VecDeque::new(), 0);
    rayon::in_place_scope(|scope| {
        while !state.is_stopped.load(Relaxed) {
            // A group that is linked again goes first, since its job holds its digests.
            for job in engine.take_jobs(is_last && running == 0 && waiting.is_empty()).into_iter().rev() {
                state.files_total.fetch_add(job.files.len() as u64, Relaxed);
                state.bytes_total.fetch_add(job.files.iter().filter_map(|file| file.size).sum(), Relaxed);
                waiting.push_front(job);
            }
            let room = JOBS_AHEAD * rayon::current_num_threads() - running;
            for job in waiting.drain(..room.min(waiting.len())) {
                let sender = sender.clone();
                scope.spawn(move |_| _ = sender.send((caught(|| run(&job, roots, state)), job)));
                running += 1;
            }
            let Some(first) = (running > 0).then(|| outcomes.recv().ok()).flatten() else { break };
            for (outcome, job) in [first].into_iter().chain(outcomes.try_iter()) {
                running -= 1;
                match outcome {
                    Ok(outcome) => engine.finish_job(job.id, outcome),
                    Err(_) => engine.return_job(job),
                }
            }
        }
    });
}

fn run(job: &Job, roots: &[Root], state: &State) -> Result<Outcome, String> {
    let read = |FileToRead { path, format, resume, size }: &FileToRead| {
        let place = roots.iter().find_map(|root| root.place_of(path))?;
        Some(Read {
            work: Work::Digest { path: path.clone(), format: *format, resume: *resume },
            path: place,
            size: (*size)?,
        })
    };
    let reads = job.files.iter().map(read).collect::<Option<_>>().ok_or("a file is in another folder")?;
    let mut linking = Linking::new(&job.order).map_err(|error| error.to_string())?;
    jobs::read_into(&mut linking, reads, state)?;
    Ok(linking.outcome(None))
}

impl Root {
    pub fn place_of(&self, path: &str) -> Option<String> {
        let below = path.strip_prefix(&self.path).filter(|below| below.is_empty() || below.starts_with('/'))?;
        Some(format!("{}{below}", self.place))
    }
}
