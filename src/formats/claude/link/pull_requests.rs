//! A session's pull requests, each once.

use super::log::Log;
use crate::recording::PullRequest;

/// Everybody works on these, so a pull request that was made from one does not have it to itself.
const SHARED_BRANCHES: [&str; 5] = ["", "main", "master", "develop", "trunk"];

/// A record that names a pull request, with the branch that its file was on.
pub struct Mention {
    pub pull_request: PullRequest,
    pub is_created: bool,
}

/// As its creation has it, or else its first link.
pub fn pull_requests(logs: &[&Log]) -> Vec<PullRequest> {
    let mut mentions: Vec<_> = logs.iter().flat_map(|log| &log.pull_requests).collect();
    mentions.sort_by_key(|mention| {
        let pull = &mention.pull_request;
        (pull.number, &pull.repository, !mention.is_created, pull.timestamp, &pull.branch)
    });
    mentions.dedup_by_key(|mention| (mention.pull_request.number, &mention.pull_request.repository));
    let settle = |Mention { pull_request, is_created }: &Mention| PullRequest {
        owns_branch: *is_created && !SHARED_BRANCHES.contains(&pull_request.branch.as_str()),
        ..pull_request.clone()
    };
    mentions.into_iter().map(settle).collect()
}
