//! What the folders of a drop have to do with each other. Only their content tells, so these ties are wide.

use super::file::File;
use super::paths::{attempt_folder, locate, log_folder};
use crate::format::{Linked, Ties};

/// Offered by all, and needed by what may belong to any run.
const ANY_RUN: &str = "a MassGen run";

pub fn add_file(file: &File, ties: &mut Ties) {
    ties.offer(ANY_RUN);
    let folder = attempt_folder(&file.path);
    let is_subagent = |name: &str| matches!(name, "subagents" | "subagent_logs" | "full_logs" | "live_logs");
    let is_of_named_run =
        file.header.kind.is_of_attempt() && locate(folder).0.is_some() && !folder.split('/').any(is_subagent);
    let is_resumed = !file.document().metadata.session_id.is_empty();
    if is_of_named_run && !is_resumed {
        ties.share(&format!("MassGen's log in {}", log_folder(folder)));
    } else {
        ties.need(ANY_RUN);
    }
}

/// Files that make no session by themselves may complete another copy of their log.
pub fn add(linked: &mut Linked) {
    if linked.recordings.is_empty() {
        linked.ties.need(ANY_RUN);
    }
}
