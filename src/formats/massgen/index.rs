//! Sorts files into logs, and logs into sessions.
//!
//! A subagent's log is copied into every snapshot of its parent's workspace. Copies are known by the subagent's id and
//! the name of the `log_*` folder that they were written in.

use super::Massgen;
use super::file::File;
use super::local_time::LocalTime;
use super::log::Log;
use super::parents::{Evidence, Parents};
use super::paths::{FileKind, ancestors, attempt_folder, home, is_log_name, locate, log_folder, parent};
use crate::assemble::Plan;
use crate::format::file_name;
use crate::scan::hash;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A session gets its id this many seconds after its first log gets its name, at most.
const SESSION_DELAY_S: i64 = 10;

pub type SessionFiles = Plan<Massgen>;

/// What the files of one session are.
#[derive(Default)]
pub struct SessionLogs {
    /// In order. None for a subagent that came without its parent.
    pub runs: Vec<Log>,
    /// The logs of its subagents, in order.
    pub children: Vec<Log>,
    /// What the parent wrote about its subagents.
    pub parent_files: Vec<Rc<File>>,
}

#[derive(Default)]
struct Index {
    /// By id.
    sessions: IndexMap<String, SessionFiles>,
    /// Files that belong to no session.
    strays: Vec<Rc<File>>,
}

/// One copy of a subagent's folder.
#[derive(Default)]
struct SubagentFolder<'a> {
    parent_files: Vec<&'a Rc<File>>,
    logs: Vec<usize>,
}

/// By path.
type SubagentFolders<'a> = IndexMap<&'a str, SubagentFolder<'a>>;

fn key(text: &str) -> u64 {
    hash(text.as_bytes(), 0)
}

/// `files` are in the order of their paths. Also gives the files that belong to no session.
pub fn sort_into_sessions(files: &[&Rc<File>]) -> (Vec<SessionFiles>, Vec<Rc<File>>) {
    let mut folders = SubagentFolders::new();
    for &file in files.iter().filter(|file| !file.header.kind.is_of_attempt()) {
        folders.entry(parent(&file.path)).or_default().parent_files.push(file);
    }
    let (runs, children) = gather_logs(files, &mut folders);
    let mut index = Index::default();
    let parents = index.add_runs(runs);
    index.add_subagents(children, &folders, &parents);
    (index.sessions.into_values().collect(), index.strays)
}

impl Index {
    fn session(&mut self, id: &str) -> usize {
        let entry = self.sessions.entry(id.to_owned());
        let at = entry.index();
        entry.or_insert_with(|| Plan { session_id: id.to_owned(), files: Vec::new(), layout: SessionLogs::default() });
        at
    }

    /// A resumed run names its session. The first one does not, but was named at about the same second.
    fn add_runs(&mut self, runs: Vec<Log>) -> Parents {
        let resumed = |log: &Log| log.text(|document| &document.metadata.session_id).to_owned();
        let mut firsts: FxHashMap<LocalTime, usize> = FxHashMap::default();
        for (at, log) in runs.iter().enumerate().filter(|(_, log)| log.is_usable()) {
            // One that was resumed in its own folder names itself, but not in its first turn.
            let is_first = log.attempts[0].metadata().is_none_or(|first| first.metadata.session_id.is_empty());
            firsts.extend(LocalTime::in_name(&log.name, "log_").filter(|_| is_first).map(|time| (time, at)));
        }
        let session_id = |log: &Log| {
            let resumed = resumed(log);
            let Some(time) = LocalTime::in_name(&resumed, "session_") else {
                return if resumed.is_empty() { log.name.clone() } else { format!("session_{:x}", key(&resumed)) };
            };
            let first = (0..=SESSION_DELAY_S).find_map(|delay| firsts.get(&time.plus(-delay * 1000)));
            first.map_or(resumed, |&at| runs[at].name.clone())
        };
        let ids: Vec<_> = runs.iter().map(session_id).collect();
        let mut parents = Parents::default();
        for (log, id) in runs.into_iter().zip(ids) {
            if log.is_usable() {
                let at = self.session(&id);
                parents.add(&log, at);
                let plan = &mut self.sessions[at];
                add_log(&mut plan.layout.runs, &mut plan.files, log);
            } else {
                self.strays.extend(log.files);
            }
        }
        parents
    }

    fn add_subagents(&mut self, logs: Vec<Log>, folders: &SubagentFolders, parents: &Parents) {
        let claims: Vec<_> = folders.iter().map(|(path, folder)| folder.find_parent(path, &logs, parents)).collect();
        // All copies of a log go where the best evidence about any of them points.
        let mut owners: Vec<Option<(Evidence, usize)>> = vec![None; logs.len()];
        for (folder, claim) in folders.values().zip(&claims) {
            for &log in &folder.logs {
                if claim.is_some() && (owners[log].is_none() || *claim < owners[log]) {
                    owners[log] = *claim;
                }
            }
        }
        let mut sessions: Vec<_> = owners.iter().map(|owner| owner.map(|(_, session)| session)).collect();
        for ((path, folder), claim) in folders.iter().zip(claims) {
            let known = folder.logs.iter().find_map(|&log| sessions[log]).or(claim.map(|(_, session)| session));
            let session = known.or_else(|| folder.own_session_id(path, &logs).map(|id| self.session(&id)));
            for &log in &folder.logs {
                sessions[log] = sessions[log].or(session);
            }
            let parent_files = folder.parent_files.iter().map(|&file| Rc::clone(file));
            match session.map(|at| &mut self.sessions[at]) {
                Some(plan) => {
                    plan.files.extend(parent_files.clone());
                    plan.layout.parent_files.extend(parent_files);
                }
                None => self.strays.extend(parent_files),
            }
        }
        for (log, session) in logs.into_iter().zip(sessions) {
            match session.map(|at| &mut self.sessions[at]) {
                Some(plan) => add_log(&mut plan.layout.children, &mut plan.files, log),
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
    fn started_at(&self, logs: &[Log]) -> Option<LocalTime> {
        let of_parent =
            self.parent_files.iter().flat_map(|file| &file.document().subagents).filter_map(|info| info.time);
        of_parent.chain(self.logs.iter().filter_map(|&log| logs[log].started_at())).min()
    }

    fn find_parent(&self, path: &str, logs: &[Log], parents: &Parents) -> Option<(Evidence, usize)> {
        let mut homes = vec![home(path)];
        homes.extend(
            self.parent_files.iter().flat_map(|file| &file.document().subagents).map(|info| info.workspace.as_str()),
        );
        homes.extend(self.logs.iter().map(|&log| logs[log].parent_workspace()));
        parents.find(path, file_name(path), &homes, self.started_at(logs))
    }

    /// The id of the session that it makes by itself, if it has anything to show.
    fn own_session_id(&self, path: &str, logs: &[Log]) -> Option<String> {
        let has_task = self
            .parent_files
            .iter()
            .any(|file| file.header.kind == FileKind::Conversation && file.document().is_usable);
        let log = self.logs.iter().map(|&log| &logs[log]).find(|log| log.is_usable());
        let seed = log.map_or_else(|| self.started_at(logs).unwrap_or_default().0 as u64, |log| key(&log.name));
        (has_task || log.is_some()).then(|| format!("log_{:x}", hash(file_name(path).as_bytes(), seed)))
    }
}

/// The folder of the subagent whose attempt this is.
fn subagent_folder<'a>(attempt: &'a str, folders: &SubagentFolders) -> Option<&'a str> {
    ancestors(attempt).find_map(|path| match file_name(path) {
        "full_logs" | "live_logs" => Some(parent(path)),
        ".massgen" if file_name(parent(path)) == "workspace" => Some(parent(parent(path)))
            .filter(|folder| file_name(parent(folder)) == "subagents" || folders.contains_key(folder)),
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
    fn fingerprints(&self) -> impl Iterator<Item = u64> {
        let seed = key(self.subagent.map_or("/", file_name));
        let prints = self.files.iter().map(|file| file.document().fingerprint).filter(|print| *print != 0);
        prints.map(move |print| print ^ seed).chain([key(log_folder(self.path))])
    }
}

/// The logs of runs, and those of subagents.
fn gather_logs<'a>(files: &[&'a Rc<File>], folders: &mut SubagentFolders<'a>) -> (Vec<Log>, Vec<Log>) {
    let mut attempts = IndexMap::<&str, AttemptFolder>::new();
    for &file in files.iter().filter(|file| file.header.kind.is_of_attempt()) {
        let attempt = attempts.entry(attempt_folder(&file.path)).or_default();
        attempt.path = attempt_folder(&file.path);
        attempt.files.push(file);
    }

    // A copy whose path has lost the log's name gets it from a file that states it, or else from another copy.
    let mut named: FxHashMap<u64, usize> = FxHashMap::default();
    for (at, attempt) in attempts.values_mut().enumerate() {
        attempt.subagent = subagent_folder(attempt.path, folders);
        let beside = attempt.subagent.and_then(|folder| folders.get(folder));
        let parent_files = beside.map_or(&[][..], |folder| &folder.parent_files);
        let stated = attempt.files.iter().chain(parent_files).map(|file| file.document().log_dir.as_str());
        let original = [attempt.path].into_iter().chain(stated).find(|path| locate(path).0.is_some());
        attempt.original = original.unwrap_or(attempt.path);
        if original.is_some() {
            named.extend(attempt.fingerprints().map(|print| (print, at)));
        }
    }

    let (mut runs, mut children) = (IndexMap::<_, Log>::new(), IndexMap::new());
    for (at, attempt) in attempts.values().enumerate() {
        let (name, position) = locate(attempt.original);
        let mut name = name.map(str::to_owned).unwrap_or_default();
        if name.is_empty() {
            let twin = &attempts[attempt.fingerprints().find_map(|print| named.get(&print).copied()).unwrap_or(at)];
            let unnamed = || format!("log_{:x}", twin.fingerprints().next().unwrap_or_default());
            name = locate(twin.original).0.map_or_else(unnamed, str::to_owned);
            if !is_log_name(&name) {
                named.entry(key(log_folder(attempt.path))).or_insert(at);
            }
        }
        let id = attempt.subagent.map_or("", file_name);
        let logs = if attempt.subagent.is_some() { &mut children } else { &mut runs };
        let entry = logs.entry((id, name.clone()));
        let (log_at, log) = (entry.index(), entry.or_default());
        (log.name, log.subagent) = (name, id.to_owned());
        attempt.files.iter().for_each(|file| log.add(position, file));
        if let Some(path) = attempt.subagent {
            folders.entry(path).or_default().logs.push(log_at);
        }
    }
    (runs.into_values().collect(), children.into_values().collect())
}
