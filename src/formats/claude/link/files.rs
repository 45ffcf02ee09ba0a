//! Sorts files into sessions.

use super::log::Log;
use super::session;
use crate::format::{FileFacts, Linked};
use crate::formats::claude::paths::{self, FileKind};
use crate::formats::claude::read::facts::Fact;
use crate::model::{Diagnostic, Severity};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub fn link(files: &[FileFacts]) -> Linked {
    let logs: Vec<_> = files.iter().map(|file| Log::new(&file.path, &file.facts)).collect();
    // A sidecar that was dropped loose belongs to whichever session its transcript does.
    let mut sidecars = FxHashMap::<_, Vec<_>>::default();
    for (at, log) in logs.iter().enumerate().filter(|(_, log)| is_sidecar(log.path)) {
        sidecars.entry(paths::stem(log.path)).or_default().push(at);
    }
    let mut linked = Linked::default();
    let mut sessions = BTreeMap::<&str, BTreeSet<usize>>::new();
    for (at, log) in logs.iter().enumerate() {
        let ids = session_ids(log);
        if ids.is_empty() && log.sections.iter().any(|section| !section.entries.is_empty()) {
            let message = "Neither its records nor its folder name a session, so it is not counted.";
            linked.notes.push(Diagnostic::new("no-session", Severity::Error, Some(log.path), message));
        }
        for id in ids {
            let members = sessions.entry(id).or_default();
            members.insert(at);
            members.extend(sidecars.get(paths::stem(log.path)).into_iter().flatten());
        }
    }
    for (id, members) in sessions {
        let mut own: Vec<_> = members.into_iter().map(|at| &logs[at]).collect();
        // Of two copies the fuller leads. By records, since a digest has more bytes the more goes it was read in.
        own.sort_by_key(|log| (Reverse(log.records), log.path));
        // These files may hold only a hook's word of it.
        linked.ties.share(id);
        linked.recordings.extend(session::session(&own, id));
    }
    linked
}

fn is_sidecar(path: &str) -> bool {
    paths::agent_id(path).is_some() && FileKind::of(path) == FileKind::Meta
}

/// A file of hook payloads speaks of many sessions.
fn session_ids<'a>(log: &Log<'a>) -> BTreeSet<&'a str> {
    let hooked =
        log.facts.iter().filter_map(|fact| if let Fact::Hook(hook) = fact { Some(hook.session) } else { None });
    hooked.chain([log.session]).filter(|id| !id.is_empty()).collect()
}
