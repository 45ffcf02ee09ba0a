//! The orders that come once for every file, without JSON, for a binding that lists and reads files itself.

use super::{Engine, Glimpse, Job, OpenFile, Outcome};

impl Engine {
    /// With a glimpse, the file is only offered.
    pub fn open(&mut self, file: OpenFile, glimpse: Option<Glimpse>) {
        match glimpse {
            Some(glimpse) => self.library.candidates.offer(file, glimpse),
            None => self.library.open(file),
        }
    }

    pub fn take_jobs(&mut self, is_last: bool) -> Vec<Job> {
        self.library.take_jobs(is_last && self.returned.is_empty())
    }

    pub fn finish_job(&mut self, id: u32, outcome: Outcome) {
        self.library.finish_job(id, outcome);
        self.library.index();
    }

    /// Leaves a job to the host, which can try a file again and say why it failed.
    pub fn return_job(&mut self, job: Job) {
        self.returned.push(job);
    }
}
