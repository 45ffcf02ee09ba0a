//! Sorts files into logs, and logs into sessions.
//!
//! A subagent's log is copied into every snapshot of its parent's workspace. Copies are known by the subagent's id and
//! the name of the `log_*` folder that they were written in.

use super::file::File;
use super::log::Log;
use super::parents::{Clue, Parents};
use super::paths::{FileKind, ancestors, attempt_folder, home, is_log_name, locate, log_folder, parent, stamp};
use crate::format::file_name;
use crate::scan::hash;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A session gets its id this many seconds after its first log gets its name, at most.
const SESSION_DELAY_S: i64 = 10;

/// The files of one session.
#[derive(Default)]
pub struct Plan {
    pub id: String,
    /// In order. None for a subagent that came without its parent.
    pub runs: Vec<Log>,
    /// The logs of its subagents, in order.
    pub children: Vec<Log>,
    /// What the parent wrote about its subagents.
    pub notes: Vec<Rc<File>>,
    pub files: Vec<Rc<File>>,
}

#[derive(Default)]
pub struct Index {
    pub sessions: Vec<Plan>,
    positions: FxHashMap<u64, usize>,
    /// Files that belong to no session.
    pub strays: Vec<Rc<File>>,
}

/// One copy of a subagent's folder.
#[derive(Default)]
struct SubagentFolder<'a> {
    path: &'a str,
    notes: Vec<&'a Rc<File>>,
    logs: Vec<usize>,
}

/// A list whose items can be found by a key, and that keeps the order in which they came.
struct Keyed<T> {
    items: Vec<T>,
    positions: FxHashMap<u64, usize>,
}

impl<T: Default> Keyed<T> {
    fn new() -> Self {
        Keyed { items: Vec::new(), positions: FxHashMap::default() }
    }

    fn entry(&mut self, key: u64) -> (usize, &mut T) {
        let at = *self.positions.entry(key).or_insert(self.items.len());
        if at == self.items.len() {
            self.items.push(T::default());
        }
        (at, &mut self.items[at])
    }
}

fn key(text: &str) -> u64 {
    hash(text.as_bytes(), 0)
}

impl Index {
    /// `files` are in the order of their paths.
    pub fn new(files: Vec<&Rc<File>>) -> Index {
        let mut folders = Keyed::<SubagentFolder>::new();
        for &file in files.iter().filter(|file| !file.kind.is_of_attempt()) {
            let (_, folder) = folders.entry(key(parent(&file.path)));
            folder.path = parent(&file.path);
            folder.notes.push(file);
        }
        let (runs, children) = gather_logs(&files, &mut folders);
        let mut index = Index::default();
        let parents = index.add_runs(runs);
        index.add_subagents(children, &folders.items, &parents);
        index
    }

    pub fn plan(&self, session_id: &str) -> Option<&Plan> {
        self.positions.get(&key(session_id)).map(|&at| &self.sessions[at])
    }

    fn session(&mut self, id: &str) -> usize {
        let at = *self.positions.entry(key(id)).or_insert(self.sessions.len());
        if at == self.sessions.len() {
            self.sessions.push(Plan { id: id.to_owned(), ..Plan::default() });
        }
        at
    }

    /// A resumed run names its session. The first one does not, but was named at about the same second.
    fn add_runs(&mut self, runs: Vec<Log>) -> Parents {
        let resumed = |log: &Log| log.text(|document| &document.metadata.session_id).to_owned();
        let mut firsts: FxHashMap<u64, usize> = FxHashMap::default();
        for (at, log) in runs.iter().enumerate().filter(|(_, log)| log.is_usable()) {
            // One that was resumed in its own folder names itself, but not in its first turn.
            let is_first = log.attempts[0].metadata().is_none_or(|first| first.metadata.session_id.is_empty());
            firsts.extend(stamp(&log.name, "log_").filter(|_| is_first).map(|time| (time as u64, at)));
        }
        let session_id = |log: &Log| {
            let resumed = resumed(log);
            let Some(time) = stamp(&resumed, "session_") else {
                return if resumed.is_empty() { log.name.clone() } else { format!("session_{:x}", key(&resumed)) };
            };
            let first = (0..=SESSION_DELAY_S).find_map(|delay| firsts.get(&((time - delay * 1000) as u64)));
            first.map_or(resumed, |&at| runs[at].name.clone())
        };
        let ids: Vec<_> = runs.iter().map(session_id).collect();
        let mut parents = Parents::default();
        for (log, id) in runs.into_iter().zip(ids) {
            if log.is_usable() {
                let at = self.session(&id);
                parents.add(&log, at);
                let plan = &mut self.sessions[at];
                add_log(&mut plan.runs, &mut plan.files, log);
            } else {
                self.strays.extend(log.files);
            }
        }
        parents
    }

    fn add_subagents(&mut self, logs: Vec<Log>, folders: &[SubagentFolder], parents: &Parents) {
        let claims: Vec<_> = folders.iter().map(|folder| folder.find_parent(&logs, parents)).collect();
        // All copies of a log go where the best evidence about any of them points.
        let mut owners: Vec<Option<(Clue, usize)>> = vec![None; logs.len()];
        for (folder, claim) in folders.iter().zip(&claims) {
            for &log in &folder.logs {
                if claim.is_some() && (owners[log].is_none() || *claim < owners[log]) {
                    owners[log] = *claim;
                }
            }
        }
        let mut sessions: Vec<_> = owners.iter().map(|owner| owner.map(|(_, session)| session)).collect();
        for (folder, claim) in folders.iter().zip(claims) {
            let known = folder.logs.iter().find_map(|&log| sessions[log]).or(claim.map(|(_, session)| session));
            let session = known.or_else(|| folder.own_session_id(&logs).map(|id| self.session(&id)));
            for &log in &folder.logs {
                sessions[log] = sessions[log].or(session);
            }
            let notes = folder.notes.iter().map(|&note| Rc::clone(note));
            match session.map(|at| &mut self.sessions[at]) {
                Some(plan) => {
                    plan.files.extend(notes.clone());
                    plan.notes.extend(notes);
                }
                None => self.strays.extend(notes),
            }
        }
        for (log, session) in logs.into_iter().zip(sessions) {
            match session.map(|at| &mut self.sessions[at]) {
                Some(plan) => add_log(&mut plan.children, &mut plan.files, log),
                None => self.strays.extend(log.files),
            }
        }
    }
}

fn add_log(logs: &mut Vec<Log>, files: &mut Vec<Rc<File>>, log: Log) {
    files.extend(log.files.iter().cloned());
    let started_at = log.started_at();
    logs.insert(logs.partition_point(|other| other.started_at() <= started_at), log);
}

impl SubagentFolder<'_> {
    /// Local.
    fn started_at(&self, logs: &[Log]) -> Option<i64> {
        let of_notes = self.notes.iter().flat_map(|note| &note.document.news).filter_map(|news| news.time);
        of_notes.chain(self.logs.iter().filter_map(|&log| logs[log].started_at())).min()
    }

    fn find_parent(&self, logs: &[Log], parents: &Parents) -> Option<(Clue, usize)> {
        let mut homes = vec![home(self.path)];
        homes.extend(self.notes.iter().flat_map(|note| &note.document.news).map(|news| news.workspace.as_str()));
        homes.extend(self.logs.iter().map(|&log| logs[log].parent_workspace()));
        parents.find(self.path, file_name(self.path), &homes, self.started_at(logs))
    }

    /// The id of the session that it makes by itself, if it has anything to show.
    fn own_session_id(&self, logs: &[Log]) -> Option<String> {
        let has_task = self.notes.iter().any(|note| note.kind == FileKind::Conversation && note.document.is_usable);
        let log = self.logs.iter().map(|&log| &logs[log]).find(|log| log.is_usable());
        let seed = log.map_or_else(|| self.started_at(logs).unwrap_or_default() as u64, |log| key(&log.name));
        (has_task || log.is_some()).then(|| format!("log_{:x}", hash(file_name(self.path).as_bytes(), seed)))
    }
}

/// The folder of the subagent whose attempt this is.
fn subagent_folder<'a>(attempt: &'a str, folders: &Keyed<SubagentFolder>) -> Option<&'a str> {
    ancestors(attempt).find_map(|path| match file_name(path) {
        "full_logs" | "live_logs" => Some(parent(path)),
        ".massgen" if file_name(parent(path)) == "workspace" => Some(parent(parent(path)))
            .filter(|folder| file_name(parent(folder)) == "subagents" || folders.positions.contains_key(&key(folder))),
        _ => None,
    })
}

/// One copy of an attempt's folder.
#[derive(Default)]
struct AttemptFolder<'a> {
    path: &'a str,
    files: Vec<&'a Rc<File>>,
    subagent: Option<&'a str>,
    /// The path of the original, as far as it is known.
    original: &'a str,
}

impl AttemptFolder<'_> {
    /// What it has in common with the other copies of itself, and with the other attempts in its folder.
    fn marks(&self) -> impl Iterator<Item = u64> {
        let seed = key(self.subagent.map_or("/", file_name));
        let prints = self.files.iter().map(|file| file.document.fingerprint).filter(|print| *print != 0);
        prints.map(move |print| print ^ seed).chain([key(log_folder(self.path))])
    }
}

/// The logs of runs, and those of subagents.
fn gather_logs<'a>(files: &[&'a Rc<File>], folders: &mut Keyed<SubagentFolder<'a>>) -> (Vec<Log>, Vec<Log>) {
    let mut attempts = Keyed::<AttemptFolder>::new();
    for &file in files.iter().filter(|file| file.kind.is_of_attempt()) {
        let (_, attempt) = attempts.entry(key(attempt_folder(&file.path)));
        attempt.path = attempt_folder(&file.path);
        attempt.files.push(file);
    }

    // A copy whose path has lost the log's name gets it from a file that states it, or else from another copy.
    let mut named: FxHashMap<u64, usize> = FxHashMap::default();
    for (at, attempt) in attempts.items.iter_mut().enumerate() {
        attempt.subagent = subagent_folder(attempt.path, folders);
        let beside = attempt.subagent.and_then(|folder| folders.positions.get(&key(folder)));
        let notes = beside.map_or(&[][..], |&at| &folders.items[at].notes);
        let stated = attempt.files.iter().chain(notes).map(|file| file.document.log_dir.as_str());
        let original = [attempt.path].into_iter().chain(stated).find(|path| locate(path).0.is_some());
        attempt.original = original.unwrap_or(attempt.path);
        if original.is_some() {
            named.extend(attempt.marks().map(|mark| (mark, at)));
        }
    }

    let (mut runs, mut children) = (Keyed::<Log>::new(), Keyed::<Log>::new());
    for (at, attempt) in attempts.items.iter().enumerate() {
        let (name, position) = locate(attempt.original);
        let mut name = name.map(str::to_owned).unwrap_or_default();
        if name.is_empty() {
            let twin = &attempts.items[attempt.marks().find_map(|mark| named.get(&mark).copied()).unwrap_or(at)];
            let unnamed = || format!("log_{:x}", twin.marks().next().unwrap_or_default());
            name = locate(twin.original).0.map_or_else(unnamed, str::to_owned);
            if !is_log_name(&name) {
                named.entry(key(log_folder(attempt.path))).or_insert(at);
            }
        }
        let id = attempt.subagent.map_or("", file_name);
        let logs = if attempt.subagent.is_some() { &mut children } else { &mut runs };
        let (log_at, log) = logs.entry(hash(id.as_bytes(), key(&name)));
        (log.name, log.subagent) = (name, id.to_owned());
        attempt.files.iter().for_each(|file| log.add(position, file));
        if let Some(path) = attempt.subagent {
            let (_, folder) = folders.entry(key(path));
            folder.path = path;
            folder.logs.push(log_at);
        }
    }
    (runs.items, children.items)
}
