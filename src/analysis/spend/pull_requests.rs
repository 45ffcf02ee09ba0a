//! Which pull request a request was made for.

use super::Charge;
use crate::recording::{PullRequest, Recording};
use rustc_hash::FxHashMap;

/// The pull requests that have a branch of their own, by project. Every session on that branch worked for them.
#[derive(Default)]
pub struct PullRequests(FxHashMap<String, Vec<PullRequest>>);

impl PullRequests {
    pub fn add(&mut self, recording: &Recording) {
        if let Some(project) = &recording.project {
            let with_branch = recording.pull_requests.iter().filter(|pull| pull.owns_branch);
            self.0.entry(project.clone()).or_default().extend(with_branch.cloned());
        }
    }

    /// Of those on its branch, the next one to be linked, or else the last: work leads up to a pull request, and a
    /// branch's name may be used again.
    pub fn of<'a>(&'a self, recording: &'a Recording, charge: &Charge) -> Option<&'a PullRequest> {
        let of_project = recording.project.as_ref().and_then(|project| self.0.get(project));
        // A detached head, as in a rebase, is not the same place twice.
        let branch = match charge.branch() {
            None if recording.branch.is_some() => return None,
            branch => branch.unwrap_or_default(),
        };
        let on_branch = recording.pull_requests.iter().chain(of_project.into_iter().flatten());
        let on_branch = on_branch.filter(|pull| pull.branch == branch);
        let order = |pull: &&PullRequest| (pull.timestamp, pull.number);
        let next = on_branch.clone().filter(|pull| pull.timestamp >= charge.time).min_by_key(order);
        next.or_else(|| on_branch.max_by_key(order))
    }
}

impl PullRequest {
    /// Such as `acme/shop#12`.
    pub fn label(&self) -> String {
        format!("{}#{}", self.repository, self.number)
    }
}
