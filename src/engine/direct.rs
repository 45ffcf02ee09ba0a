//! The orders that come once for every file, without JSON, for a binding that lists and reads files itself.

use super::{Engine, Glimpse, Job, OpenFile, Opener, Outcome};

impl Engine {
    /// A file with a glimpse is only offered. If all that it could tell is a compaction, `opener` lets it be searched for
    /// one before it is read.
    pub fn open(&mut self, files: Vec<(OpenFile, Option<Glimpse>)>, opener: Opener) {
        self.library.candidates.openers.push(opener);
        self.library.groups.reserve(files.iter().filter(|(_, glimpse)| glimpse.is_none()).count());
        for (file, glimpse) in files {
            match glimpse {
                Some(glimpse) => self.library.candidates.offer(file, glimpse),
                None => self.library.open(file),
            }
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
