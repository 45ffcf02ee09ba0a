//! Which files belong together, and which groups of them have to be linked again.
//!
//! A group begins as the files that a walk found under one name. Linking it may show a tie to another, such as a child
//! thread's to its parent, and then the two become one.
#![allow(missing_docs, reason = "only the bindings see it")]

mod jobs;
mod ties;

pub use jobs::{FileToRead, Job, Terms};

use super::linking::Rest;
use super::reader::Resume;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, VecDeque};

/// How a file was when it was opened.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Stamp {
    pub size: f64,
    pub modified: f64,
    pub identity: Option<f64>,
}

/// A file that a walk found.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct OpenFile {
    pub path: String,
    pub format: usize,
    /// The walk's name for the files that seem to belong with it.
    pub group: String,
    /// Left out if it would not open.
    pub stamp: Option<Stamp>,
}

#[derive(Default)]
pub struct Groups {
    files: FxHashMap<String, File>,
    groups: Vec<Group>,
    by_name: FxHashMap<String, usize>,
    /// Those that may have to be linked, in the order that they came.
    due: VecDeque<usize>,
    ties: ties::TieIndex,
    running: FxHashMap<u32, jobs::Running>,
    held: jobs::Held,
    last_id: u32,
    /// Something has been linked that a kept library has not taken over.
    has_news: bool,
}

#[derive(Default)]
struct File {
    group: usize,
    /// The format that wanted it, and once it is read the one that recognised it.
    format: usize,
    stamp: Option<Stamp>,
    is_open: bool,
    /// Its group's sessions have what it holds at `stamp`, or soon will.
    is_read: bool,
    /// A kept library has what it held, so the sessions need no linking when it goes.
    is_kept: bool,
    /// Held for a while, in case its group is linked again.
    digest: Option<Vec<u8>>,
    resume: Option<Resume>,
}

#[derive(Default)]
struct Group {
    merged_into: Option<usize>,
    paths: BTreeSet<String>,
    /// One, or after a merge one for each of its parts.
    links: Vec<Link>,
    need: Need,
    jobs: usize,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Need {
    #[default]
    Nothing,
    /// Its parts are linked, but each without the other.
    Merge,
    Read,
}

/// What one linking gave.
#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub id: u32,
    /// How many it was made from.
    files: usize,
    pub sessions: Vec<String>,
    pub rest: Rest,
}

/// A group as a kept library's index has it.
#[derive(Serialize, Deserialize)]
pub struct IndexedGroup {
    /// Each with its format.
    files: Vec<(String, usize, Option<Stamp>)>,
    links: Vec<Link>,
}

impl Groups {
    /// Makes room for this many in all.
    pub fn reserve(&mut self, files: usize) {
        self.files.reserve(files.saturating_sub(self.files.len()));
    }

    /// Tells of a file that is new, has changed or is as it was.
    pub fn open(&mut self, OpenFile { path, format, group: name, stamp }: OpenFile) {
        let known = self.files.get(&path).map(|file| self.find(file.group));
        let named = self.by_name.get(&name).map(|&group| self.find(group));
        let group = match (known, named) {
            (Some(known), Some(named)) => self.merge(known, named),
            (Some(group), None) | (None, Some(group)) => group,
            (None, None) => {
                self.groups.push(Group::default());
                self.groups.len() - 1
            }
        };
        if named.is_none() {
            self.by_name.insert(name, group);
        }
        if known.is_none() {
            self.groups[group].paths.insert(path.clone());
        }
        let file = self.files.entry(path).or_insert_with(|| File { group, ..File::default() });
        file.is_open = true;
        if file.is_read && stamp.is_some() && stamp == file.stamp {
            return;
        }
        let has_grown =
            file.stamp.zip(stamp).is_some_and(|(old, new)| new.size > old.size && new.identity == old.identity);
        file.resume = file.resume.filter(|_| has_grown);
        (file.format, file.stamp, file.is_read) = (format, stamp, false);
        self.require(group, Need::Read);
    }

    /// The file is gone. Gives the links that are gone with it.
    pub fn close(&mut self, path: &str) -> Vec<Link> {
        self.drop_digest(path);
        let Some(file) = self.files.get_mut(path) else { return Vec::new() };
        file.is_open = false;
        if file.is_kept {
            return Vec::new();
        }
        let group = file.group;
        let group = self.find(group);
        self.files.remove(path);
        self.groups[group].paths.remove(path);
        if self.groups[group].paths.is_empty() {
            return std::mem::take(&mut self.groups[group].links);
        }
        self.require(group, Need::Read);
        Vec::new()
    }

    /// A kept library has taken over all that the files say. False if it had before.
    pub fn note_kept(&mut self) -> bool {
        if self.has_news {
            self.files.values_mut().for_each(|file| file.is_kept = true);
        }
        std::mem::take(&mut self.has_news)
    }

    pub fn is_kept(&self) -> bool {
        !self.has_news && self.is_idle()
    }

    /// What was read is lost, so every file has to be read again.
    pub fn forget_readings(&mut self) {
        self.files.values_mut().for_each(|file| (file.is_read, file.resume) = (false, None));
        let open: Vec<_> = self.files.values().filter(|file| file.is_open).map(|file| self.find(file.group)).collect();
        open.into_iter().for_each(|group| self.require(group, Need::Read));
    }

    /// The format of a file that is open, if linking it gave this session.
    pub fn format_for(&self, path: &str, session_id: &str) -> Option<usize> {
        let file = self.files.get(path).filter(|file| file.is_open)?;
        let mut links = self.groups[self.find(file.group)].links.iter();
        links.any(|link| link.has_session(session_id)).then_some(file.format)
    }

    pub fn is_open(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_open)
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, file)| file.is_open).map(|(path, _)| path.as_str())
    }

    /// Those of the group that a file is in.
    pub fn links_of(&self, path: &str) -> &[Link] {
        self.files.get(path).map_or(&[], |file| &self.groups[self.find(file.group)].links)
    }

    /// Oldest first.
    pub fn links(&self) -> Vec<&Link> {
        let mut links: Vec<_> = self.groups.iter().flat_map(|group| &group.links).collect();
        links.sort_by_key(|link| link.id);
        links
    }

    /// Those that are wanted, of groups with a file that is open.
    pub fn open_links(&self, is_wanted: fn(&Link) -> bool) -> impl Iterator<Item = &Link> {
        let is_open = |group: &&Group| group.paths.iter().any(|path| self.is_open(path));
        let groups = self.groups.iter().filter(move |group| group.links.iter().any(is_wanted)).filter(is_open);
        groups.flat_map(|group| &group.links).filter(move |link| is_wanted(link))
    }

    pub fn index(&self) -> Vec<IndexedGroup> {
        let indexed = |group: &Group| {
            let file = |path: &String| {
                let file = &self.files[path];
                (path.clone(), file.format, file.stamp.filter(|_| file.is_read && group.need == Need::Nothing))
            };
            IndexedGroup { files: group.paths.iter().map(file).collect(), links: group.links.clone() }
        };
        self.groups.iter().filter(|group| !group.paths.is_empty()).map(indexed).collect()
    }

    /// Its files are closed until a walk finds them.
    pub fn restore(&mut self, indexed: Vec<IndexedGroup>) {
        self.files.reserve(indexed.iter().map(|group| group.files.len()).sum());
        for IndexedGroup { files, links } in indexed {
            let group = self.groups.len();
            let paths = files.iter().map(|(path, ..)| path.clone()).collect();
            for (path, format, stamp) in files {
                self.files.insert(path, File { group, format, stamp, is_read: true, is_kept: true, ..File::default() });
            }
            self.last_id = links.iter().map(|link| link.id).fold(self.last_id, u32::max);
            self.groups.push(Group { paths, links, ..Group::default() });
            self.ties.postpone(group);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    fn require(&mut self, group: usize, need: Need) {
        if self.groups[group].need < need {
            self.groups[group].need = need;
            self.due.push_back(group);
        }
    }

    /// The group that this one has become a part of.
    fn find(&self, mut group: usize) -> usize {
        while let Some(next) = self.groups[group].merged_into {
            group = next;
        }
        group
    }

    fn merge(&mut self, a: usize, b: usize) -> usize {
        let (a, b) = (self.find(a), self.find(b));
        if a == b {
            return a;
        }
        // The smaller goes into the larger, which keeps `find` short.
        let (into, from) = if self.groups[a].paths.len() >= self.groups[b].paths.len() { (a, b) } else { (b, a) };
        let emptied = Group { merged_into: Some(into), ..Group::default() };
        let Group { paths, links, need, jobs, .. } = std::mem::replace(&mut self.groups[from], emptied);
        let group = &mut self.groups[into];
        group.paths.extend(paths);
        group.links.extend(links);
        group.jobs += jobs;
        self.require(into, if need == Need::Read { Need::Read } else { Need::Merge });
        into
    }
}

impl Link {
    /// Its sessions are sorted.
    pub fn has_session(&self, id: &str) -> bool {
        self.sessions.binary_search_by(|session| session.as_str().cmp(id)).is_ok()
    }
}
