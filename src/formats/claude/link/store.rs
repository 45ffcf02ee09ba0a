//! Every file's facts, and which sessions a change to one touches.

use super::log::{AgentKey, Log};
use super::owners::Owners;
use super::session;
use crate::format::Store;
use crate::formats::claude::paths::{self, FileKind};
use crate::formats::claude::read::facts::Fact;
use crate::model::{Diagnostic, Severity};
use crate::recording::Recording;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Default)]
pub struct Files {
    files: FxHashMap<String, File>,
    /// The paths of each session, and of each agent's transcript and sidecars by their common stem.
    by_session: FxHashMap<String, Vec<String>>,
    by_stem: FxHashMap<String, Vec<String>>,
    pub owners: Owners,
    changed: FxHashSet<String>,
    /// The files whose decoded facts are kept until they are linked, and the size of their digests.
    decoded: Vec<String>,
    decoded_bytes: usize,
}

/// Decoded facts take several times the room of their digest, so only this much is kept waiting for the link step.
const MAX_DECODED_BYTES: usize = 4 << 20;

type Decoded<'a> = Option<Rc<Log<'a>>>;

self_cell::self_cell! {
    /// A path and its digest. Linking needs them decoded soon after `put` did, and decoding is most of either's time.
    struct Facts {
        owner: (String, Vec<u8>),
        #[covariant]
        dependent: Decoded,
    }
}

impl Facts {
    fn log(&self) -> Rc<Log<'_>> {
        let (path, digest) = self.borrow_owner();
        self.borrow_dependent().clone().unwrap_or_else(|| Rc::new(Log::new(path, digest)))
    }

    fn forget_decoded(&mut self) {
        self.with_dependent_mut(|_, log| *log = None);
    }
}

struct File {
    facts: Facts,
    /// Its session has not been linked since it was put.
    is_waiting: Cell<bool>,
    sessions: Vec<String>,
    keys: Vec<u64>,
    is_log: bool,
}

impl Files {
    /// A session's files with their sidecars, the longest first, so that of two copies the fuller leads.
    pub fn logs(&self, session: &str) -> Vec<Rc<Log<'_>>> {
        let members = self.by_session.get(session).into_iter().flatten();
        let sidecars = |path: &String| self.by_stem.get(paths::stem(path)).into_iter().flatten();
        let with_sidecars =
            members.flat_map(|path| sidecars(path).filter(|path| FileKind::of(path) == FileKind::Meta).chain([path]));
        let mut files: Vec<_> = with_sidecars.map(String::as_str).collect();
        files.sort();
        files.dedup();
        let mut logs: Vec<_> = files
            .into_iter()
            .map(|path| &self.files[path])
            .inspect(|file| file.is_waiting.set(false))
            .map(|file| file.facts.log())
            .collect();
        // By records and not by bytes, of which a digest has more the more goes it was read in.
        logs.sort_by_key(|log| std::cmp::Reverse(log.records));
        logs
    }

    /// A sidecar that was dropped loose belongs to whichever session its transcript does.
    fn mark_siblings(&mut self, path: &str) {
        for sibling in self.by_stem.get(paths::stem(path)).into_iter().flatten() {
            self.changed.extend(self.files.get(sibling).into_iter().flat_map(|file| file.sessions.iter().cloned()));
        }
    }
}

fn unlist(index: &mut FxHashMap<String, Vec<String>>, key: &str, path: &str) {
    index.get_mut(key).into_iter().for_each(|paths| paths.retain(|other| other != path));
}

impl Store for Files {
    fn put(&mut self, path: &str, digest: Vec<u8>) {
        let is_kept = self.decoded_bytes + digest.len() <= MAX_DECODED_BYTES;
        self.decoded_bytes += if is_kept { digest.len() } else { 0 };
        let mut facts = Facts::new((path.to_owned(), digest), |(path, digest)| Some(Rc::new(Log::new(path, digest))));
        let (Some(log), mut keys) = (facts.borrow_dependent(), Vec::new()) else { return };
        let hooked =
            log.facts.iter().filter_map(|fact| if let Fact::Hook(hook) = fact { Some(hook.session) } else { None });
        let sessions: FxHashSet<_> = hooked.chain([log.session]).filter(|session| !session.is_empty()).collect();
        let sessions: Vec<_> = sessions.into_iter().map(str::to_owned).collect();
        if !log.session.is_empty() {
            self.owners.claim(log, &mut keys);
        }
        for session in &sessions {
            self.by_session.entry(session.clone()).or_default().push(path.to_owned());
            self.changed.insert(session.clone());
        }
        if paths::agent_id(path).is_some() {
            self.mark_siblings(path);
            self.by_stem.entry(paths::stem(path).to_owned()).or_default().push(path.to_owned());
        }
        let is_log = !sessions.is_empty() || log.sections.iter().all(|section| section.entries.is_empty());
        if is_kept {
            self.decoded.push(path.to_owned());
        } else {
            facts.forget_decoded();
        }
        self.files.insert(
            path.to_owned(),
            File { facts, is_waiting: Cell::new(!sessions.is_empty()), sessions, keys, is_log },
        );
    }

    fn take(&mut self, path: &str) -> Vec<u8> {
        self.mark_siblings(path);
        let Some(file) = self.files.remove(path) else { return Vec::new() };
        self.owners.release(&file.keys, path);
        file.sessions.iter().for_each(|session| unlist(&mut self.by_session, session, path));
        unlist(&mut self.by_stem, paths::stem(path), path);
        self.changed.extend(file.sessions);
        file.facts.into_owner().1
    }

    fn facts(&self, path: &str) -> Option<&[u8]> {
        Some(&self.files.get(path)?.facts.borrow_owner().1)
    }

    fn claims(&self, session_id: &str) -> Vec<u64> {
        let keys = self.by_session.get(session_id).into_iter().flatten().flat_map(|path| &self.files[path].keys);
        let is_own = |key: &u64| self.owners.ownership(*key, session_id, AgentKey::Main).session == session_id;
        let mut keys: Vec<_> = keys.copied().filter(is_own).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn reserve(&mut self, session_id: &str, keys: &[u64]) {
        self.owners.reserve(session_id, keys);
    }

    fn take_changed(&mut self) -> Vec<String> {
        self.decoded_bytes = 0;
        self.decoded.retain(|path| {
            let Some(file) = self.files.get_mut(path) else { return false };
            if file.is_waiting.get() {
                self.decoded_bytes += file.facts.borrow_owner().1.len();
            } else {
                file.facts.forget_decoded();
            }
            file.is_waiting.get()
        });
        self.changed.drain().chain(self.owners.changed.drain()).collect()
    }

    fn link(&self, session_id: &str) -> Option<Recording> {
        self.by_session.contains_key(session_id).then(|| session::session(self, session_id))?
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let message = "Neither its records nor its folder name a session, so it is not counted.";
        let orphans = self.files.iter().filter(|(_, file)| !file.is_log);
        orphans.map(|(path, _)| Diagnostic::new("no-session", Severity::Error, Some(path), message)).collect()
    }
}
