//! Sorts rollouts into threads, and threads into sessions.

use super::detail::{Detail, Fact, Meta, TurnStart};
use super::{INDEX, history, session, thread_of_path};
use crate::assemble::{Linker, Plan, StoredFile};
use crate::format::{LabelFor, Linked, file_name, read_facts};
use crate::model::{Diagnostic, Severity, Timestamp};
use crate::recording::Recording;
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Far more than Codex allows agents to nest. It also ends a walk that goes in a circle.
const MAX_ANCESTORS: usize = 64;

pub struct Threads;

pub type File = Rc<StoredFile<Header>>;

#[derive(Default)]
pub struct Header {
    /// Empty for the index, and for a file without a record.
    thread: String,
    created_at: Option<Timestamp>,
    root: String,
    parent: String,
    pub forked_from: String,
    is_review: bool,
    is_imported: bool,
    /// The hashes of their ids.
    pub turns: FxHashSet<u64>,
    titles: Vec<(String, String)>,
}

pub struct Layout {
    pub title: Option<String>,
    pub threads: Vec<ThreadFiles>,
}

pub struct ThreadFiles {
    pub id: String,
    /// Empty for the root.
    pub parent: String,
    /// Oldest first. Undoing turns begins another.
    pub files: Vec<File>,
    /// Those of the threads that it was forked from.
    pub ancestors: Vec<File>,
    /// Shorter copies of its files.
    pub spare_files: Vec<File>,
}

impl Linker for Threads {
    type Header = Header;
    type Layout = Layout;

    fn header(path: &str, facts: &[u8]) -> Header {
        let (mut header, mut helper) = (Header::default(), None);
        let (mut has_imported_turn, mut has_own_turn) = (false, false);
        for Fact { detail, .. } in read_facts(facts) {
            match detail {
                Detail::Meta(meta) if helper.is_none() => {
                    let Meta { id, root, parent, forked_from, .. } = *meta;
                    [header.thread, header.root, header.parent, header.forked_from] =
                        [id, root, parent, forked_from].map(str::to_owned);
                    (header.created_at, helper) = (meta.created_at, Some(meta.helper));
                }
                // Some versions mark a fork only by the line that begins the copy.
                Detail::Meta(copied)
                    if header.forked_from.is_empty() && header.turns.is_empty() && copied.id != header.thread =>
                {
                    header.forked_from = copied.id.to_owned();
                }
                Detail::Echo { reviewed } if helper == Some("guardian") && header.parent.is_empty() => {
                    header.parent = reviewed.to_owned();
                }
                Detail::TurnStart(TurnStart { id, .. }) => {
                    if history::is_imported(id) {
                        has_imported_turn = true
                    } else {
                        has_own_turn = true
                    }
                    header.turns.insert(hash(id.as_bytes(), 0));
                }
                Detail::Title { thread, title } => header.titles.push((thread.to_owned(), title.to_owned())),
                _ => {}
            }
        }
        (header.is_review, header.is_imported) = (helper == Some("review"), has_imported_turn && !has_own_turn);
        if header.thread.is_empty() && !facts.is_empty() && !is_index(path) {
            header.thread = thread_of_path(path).to_owned();
        }
        header
    }

    fn relate(file: &StoredFile<Header>, linked: &mut Linked) {
        let Header { thread, root, parent, forked_from, is_review, turns, titles, .. } = &file.header;
        linked.ties.share(thread);
        [root, parent, forked_from].into_iter().for_each(|id| linked.ties.need(id));
        // An old review names no parent, but the parent logs the review's turn as one of its own.
        for turn in turns.iter().map(|turn| format!("turn {turn:x}")) {
            if !is_review {
                linked.ties.offer(&turn);
            } else if parent.is_empty() {
                linked.ties.need(&turn);
            }
        }
        if is_index(&file.path) {
            linked.labels.extend(titles.iter().map(|(thread, title)| (LabelFor::Title(thread.clone()), title.clone())));
        }
    }

    fn plan(files: &[&File]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let (imported, logs): (Vec<&File>, _) = files.iter().partition(|file| file.header.is_imported);
        let threads = threads_of(logs);
        let mut titles = FxHashMap::default();
        for &file in files.iter().filter(|file| !is_index(&file.path)) {
            titles.extend(file.header.titles.iter().map(|(thread, title)| (thread.as_str(), (title, file))));
        }
        let roots: Vec<_> = threads.keys().map(|id| root_of(id, &threads).to_owned()).collect();

        let mut plans = BTreeMap::<_, Plan<Self>>::new();
        for (thread, root) in threads.into_values().zip(roots) {
            let plan = plans.entry(root).or_insert_with_key(|root| {
                let (title, file) = titles.get(root.as_str()).copied().unzip();
                let layout = Layout { title: title.cloned(), threads: Vec::new() };
                Plan { session_id: root.clone(), files: file.into_iter().cloned().collect(), layout }
            });
            plan.files.extend([&thread.files, &thread.ancestors, &thread.spare_files].into_iter().flatten().cloned());
            plan.layout.threads.push(thread);
        }
        let message = "Codex imported this session from another program, and it has no turn of its own.";
        let note = |file: &File| Diagnostic::new("imported-session", Severity::Info, Some(&file.path), message);
        (plans.into_values().collect(), imported.into_iter().map(note).collect())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        session::link(&plan.session_id, &plan.layout)
    }
}

fn is_index(path: &str) -> bool {
    file_name(path).eq_ignore_ascii_case(INDEX)
}

fn threads_of(mut logs: Vec<&File>) -> BTreeMap<&str, ThreadFiles> {
    logs.retain(|file| !file.header.thread.is_empty());
    logs.sort_by_key(|file| (file.header.created_at, Reverse(file.facts.len())));
    // An old review names no parent, but the parent logs the review's turn as one of its own.
    let orphans = logs.iter().filter(|file| file.header.is_review && file.header.parent.is_empty());
    let mut reviewed: FxHashMap<&u64, &str> =
        orphans.flat_map(|file| &file.header.turns).map(|turn| (turn, "")).collect();
    for Header { thread, turns, .. } in logs.iter().rev().map(|file| &file.header).filter(|it| !it.is_review) {
        turns.iter().for_each(|turn| _ = reviewed.entry(turn).and_modify(|parent| *parent = thread));
    }

    let mut threads = BTreeMap::<_, ThreadFiles>::new();
    for file in logs {
        let Header { thread: id, parent, turns, is_review, created_at, .. } = &file.header;
        let thread = threads.entry(id.as_str()).or_insert_with(|| {
            let by_turn = turns.iter().filter(|_| *is_review).filter_map(|turn| reviewed.get(turn).copied()).max();
            let parent = by_turn.filter(|_| parent.is_empty()).unwrap_or(parent).to_owned();
            ThreadFiles { id: id.clone(), parent, files: vec![], ancestors: vec![], spare_files: vec![] }
        });
        let is_copy = thread.files.last().is_some_and(|last| last.header.created_at == *created_at);
        if is_copy { thread.spare_files.push(Rc::clone(file)) } else { thread.files.push(Rc::clone(file)) }
    }

    let ancestors_of = |thread: &ThreadFiles| {
        let original = |thread: &&ThreadFiles| threads.get(thread.files[0].header.forked_from.as_str());
        let line = std::iter::successors(Some(thread), original).skip(1).take(MAX_ANCESTORS);
        line.take_while(|ancestor| ancestor.id != thread.id).flat_map(|ancestor| ancestor.files.clone()).collect()
    };
    let ancestors: Vec<Vec<File>> = threads.values().map(ancestors_of).collect();
    threads.values_mut().zip(ancestors).for_each(|(thread, ancestors)| thread.ancestors = ancestors);
    threads
}

/// The root may be missing from the drop. A thread whose parents go in a circle is its own.
fn root_of<'t>(id: &'t str, threads: &'t BTreeMap<&str, ThreadFiles>) -> &'t str {
    let mut at = id;
    for _ in 0..MAX_ANCESTORS {
        let Some(thread) = threads.get(at).filter(|thread| !thread.parent.is_empty()) else { return at };
        let stated = thread.files[0].header.root.as_str();
        let skips_parent = !threads.contains_key(thread.parent.as_str()) && !stated.is_empty() && stated != at;
        at = if skips_parent { stated } else { &thread.parent };
    }
    id
}
