//! Runs an engine's jobs on the folders that it was handed, without a turn of JavaScript for each.

use crate::caught;
use crate::jobs::{self, Read, State};
use rayon::Scope;
use sidetrace::engine::{Engine, FileToRead, Job, Linking, Outcome, Work};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// A folder's path as the engine has it, and its place on the disk.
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
    rayon::in_place_scope(|scope| reading.go_on(None, scope));
}

impl Reading<'_> {
    /// Ends a job, and starts those that are due. A thread takes its own first, so a group that is linked again, and
    /// whose job holds its digests, does not wait behind the others.
    fn go_on<'s>(&'s self, ended: Option<(Job, Result<Outcome, String>)>, scope: &Scope<'s>) {
        // After a panic of the engine, the scope ends with that.
        let Ok(mut held) = self.engine.lock() else { return };
        let (engine, running) = &mut *held;
        if let Some((job, outcome)) = ended {
            *running -= 1;
            match outcome {
                Ok(outcome) => engine.finish_job(job.id, outcome),
                Err(_) => engine.return_job(job),
            }
        }
        for job in engine.take_jobs(self.is_last && *running == 0) {
            *running += 1;
            self.state.files_total.fetch_add(job.files.len() as u64, Relaxed);
            self.state.bytes_total.fetch_add(job.files.iter().filter_map(|file| file.size).sum(), Relaxed);
            scope.spawn(move |scope| {
                if !self.state.is_stopped.load(Relaxed) {
                    let outcome = caught(|| run(&job, self.roots, self.state));
                    self.go_on(Some((job, outcome)), scope);
                }
            });
        }
    }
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
