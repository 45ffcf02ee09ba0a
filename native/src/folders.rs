//! Runs an engine's jobs on the folders that it was handed, without a turn of JavaScript for each.

use crate::caught;
use crate::jobs::{self, Read, State};
use rayon::Scope;
use sidetrace::engine::{Engine, FileToRead, Job, Linking, Outcome, Work};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// Of logs, for one thread to read before it links any.
const BATCH_BYTES: u64 = 16 << 20;

/// A folder's path as the engine has it, and its place on the disk.
#[derive(Clone)]
pub struct Root {
    pub path: String,
    pub place: String,
}

/// The thread that ends a job hands it to the engine itself, so that no other has to be woken.
struct Reading<'a> {
    /// With the number of jobs that are out.
    engine: Mutex<(&'a mut Engine, usize)>,
    roots: &'a [Root],
    is_last: bool,
    state: &'a State,
}

/// `is_last` says that no other files are about to be opened.
pub fn read_all(engine: &mut Engine, roots: &[Root], is_last: bool, state: &State) {
    let reading = Reading { engine: Mutex::new((engine, 0)), roots, is_last, state };
    rayon::in_place_scope(|scope| reading.go_on(Vec::new(), scope));
}

impl Reading<'_> {
    /// Ends some jobs, and starts those that are due. A thread takes its own first, so a group that is linked again, and
    /// whose job holds its digests, does not wait behind the others.
    fn go_on<'s>(&'s self, ended: Vec<(Job, Result<Outcome, String>)>, scope: &Scope<'s>) {
        // After a panic of the engine, the scope ends with that.
        let Ok(mut held) = self.engine.lock() else { return };
        let (engine, running) = &mut *held;
        for (job, outcome) in ended {
            *running -= 1;
            match outcome {
                Ok(outcome) => engine.finish_job(job.id, outcome),
                Err(_) => engine.return_job(job),
            }
        }
        let jobs = engine.take_jobs(self.is_last && *running == 0);
        *running += jobs.len();
        self.state.files_total.fetch_add(jobs.iter().map(|job| job.files.len() as u64).sum(), Relaxed);
        self.state.bytes_total.fetch_add(jobs.iter().map(bytes_of).sum(), Relaxed);
        for batch in batches(jobs) {
            scope.spawn(move |scope| {
                if !self.state.is_stopped.load(Relaxed) {
                    self.go_on(self.run(batch), scope);
                }
            });
        }
    }

    /// Reading streams through the processor's caches, so all of it comes first, and linking then has them to itself.
    fn run(&self, batch: Vec<Job>) -> Vec<(Job, Result<Outcome, String>)> {
        let linkings: Vec<_> = batch.iter().map(|job| caught(|| read(job, self.roots, self.state))).collect();
        let link = |linking: Result<Linking, String>| caught(|| Ok(linking?.outcome(None)));
        batch.into_iter().zip(linkings.into_iter().map(link)).collect()
    }
}

fn bytes_of(job: &Job) -> u64 {
    job.files.iter().filter_map(|file| file.size).sum()
}

/// They get smaller towards the end, so that the threads finish together.
fn batches(jobs: Vec<Job>) -> Vec<Vec<Job>> {
    // A job's order holds digests, which stand for about twenty times as much log.
    let weight = |job: &Job| bytes_of(job) + 20 * job.order.len() as u64;
    let mut left: u64 = jobs.iter().map(weight).sum();
    let (mut batches, mut room) = (Vec::<Vec<Job>>::new(), 0);
    for job in jobs {
        let bytes = weight(&job);
        match batches.last_mut() {
            Some(batch) if bytes <= room => batch.push(job),
            _ => {
                room = BATCH_BYTES.min(left / (4 * rayon::current_num_threads() as u64));
                batches.push(vec![job]);
            }
        }
        (left, room) = (left - bytes, room.saturating_sub(bytes));
    }
    batches
}

fn read(job: &Job, roots: &[Root], state: &State) -> Result<Linking, String> {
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
    Ok(linking)
}

impl Root {
    pub fn place_of(&self, path: &str) -> Option<String> {
        let below = path.strip_prefix(&self.path).filter(|below| below.is_empty() || below.starts_with('/'))?;
        Some(format!("{}{below}", self.place))
    }
}
