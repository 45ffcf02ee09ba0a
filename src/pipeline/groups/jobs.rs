//! Hands out the groups that have to be linked, and holds some digests so that a second linking need not read again.

use super::{Groups, Link, Need, OpenFile};
use crate::model::Settings;
use crate::pipeline::linking::{Order, Reading, Rest};
use crate::pipeline::reader::{Digest, Resume};
use serde::Serialize;
use serde_bytes::{ByteBuf, Bytes};
use std::collections::VecDeque;

/// A group to link.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "LinkJob"))]
pub struct Job {
    pub id: u32,
    pub files: Vec<FileToRead>,
    /// For [`crate::pipeline::linking::Linking::new`].
    #[serde(skip)]
    pub order: Vec<u8>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileToRead {
    pub path: String,
    pub format: usize,
    pub resume: Option<Resume>,
    /// When it was opened.
    #[serde(skip)]
    pub size: Option<u64>,
}

/// What every linking is told.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub settings: &'a Settings,
    pub is_lasting: bool,
}

pub struct Running {
    group: usize,
    /// The links that its own is to replace.
    replaces: Vec<u32>,
    paths: Vec<String>,
}

#[derive(Default)]
pub struct Held {
    /// Groups with the link that they then had, oldest first.
    order: VecDeque<(usize, u32)>,
    bytes: usize,
    /// Merged groups that wait for more of their parts.
    waiting: Vec<usize>,
}

impl Groups {
    /// Until `is_last`, more files are to come, so a group that may yet gain some waits.
    pub fn take_jobs(&mut self, terms: Terms, is_last: bool, budget: usize) -> Vec<Job> {
        // Only waiting groups can hold the digests over their budget. Linking each as it doubles keeps the sum linear.
        let is_crowded = self.held.bytes > budget.saturating_mul(2);
        if is_last || is_crowded {
            self.due.extend(self.held.waiting.drain(..));
        }
        let mut jobs = Vec::new();
        for at in std::mem::take(&mut self.due) {
            let group = &self.groups[at];
            if group.need == Need::Nothing || group.jobs > 0 {
                continue;
            }
            let is_all_open = group.paths.iter().all(|path| self.files[path].is_open);
            let is_ripe = group.need == Need::Read || is_crowded && self.has_doubled(at);
            if is_last || is_all_open && is_ripe {
                jobs.extend(self.start(at, terms));
            } else {
                self.held.waiting.push(at);
            }
        }
        jobs
    }

    /// Whether a merged group has twice the files of the largest of its parts.
    fn has_doubled(&self, at: usize) -> bool {
        let group = &self.groups[at];
        group.paths.len() >= 2 * group.links.iter().map(|link| link.files).max().unwrap_or(0)
    }

    fn start(&mut self, at: usize, Terms { settings, is_lasting }: Terms) -> Option<Job> {
        let group = &mut self.groups[at];
        group.need = Need::Nothing;
        if !group.paths.iter().any(|path| self.files[path].is_open) {
            return None;
        }
        // The new link will not have what a closed file held, so that file must be read again if it comes back.
        group.paths.retain(|path| self.files[path].is_open || self.files.remove(path).is_none());
        group.jobs += 1;

        let mut files = Vec::new();
        for path in &group.paths {
            let Some(file) = self.files.get_mut(path) else { continue };
            if !std::mem::replace(&mut file.is_read, true) || file.digest.is_none() {
                let resume = file.resume.take().filter(|_| file.digest.is_some());
                let size = file.stamp.map(|stamp| stamp.size as u64);
                files.push(FileToRead { path: path.clone(), format: file.format, resume, size });
            }
        }
        let digests = group.paths.iter().filter_map(|path| self.files[path].digest.as_deref()).map(Bytes::new);
        let order = Order { settings: settings.clone(), is_lasting, digests: digests.collect() };
        let order = postcard::to_stdvec(&order).expect("an order is plain data, written to memory");

        self.last_id += 1;
        let replaces = group.links.iter().map(|link| link.id).collect();
        let paths = files.iter().map(|file| file.path.clone()).collect();
        self.running.insert(self.last_id, Running { group: at, replaces, paths });
        Some(Job { id: self.last_id, files, order })
    }

    /// Gives the links that the new one replaces, or `None` if all of the group's files have gone meanwhile.
    pub fn finish_job(
        &mut self,
        id: u32,
        readings: Vec<Reading>,
        sessions: Vec<String>,
        rest: Rest,
    ) -> Option<Vec<Link>> {
        let (at, Running { replaces, .. }) = self.end_job(id)?;
        if self.groups[at].paths.is_empty() {
            return None;
        }
        readings.into_iter().for_each(|reading| self.hold(reading));
        self.has_news = true;
        self.held.order.push_back((at, id));
        self.add_ties(at, &rest.ties);

        let files = self.groups[at].paths.len();
        let at = self.find(at);
        let links = &mut self.groups[at].links;
        let replaced = links.extract_if(.., |link| replaces.contains(&link.id)).collect();
        links.push(Link { id, files, sessions, rest });
        Some(replaced)
    }

    /// The group stays as it was, and its files are read when they are next opened.
    pub fn abandon_job(&mut self, id: u32) {
        for path in self.end_job(id).into_iter().flat_map(|(_, running)| running.paths) {
            self.files.entry(path).and_modify(|file| file.is_read = false);
        }
    }

    fn end_job(&mut self, id: u32) -> Option<(usize, Running)> {
        let running = self.running.remove(&id)?;
        let at = self.find(running.group);
        self.groups[at].jobs -= 1;
        if self.groups[at].need != Need::Nothing {
            self.due.push_back(at);
        }
        Some((at, running))
    }

    /// Whether every group is linked as it is.
    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.due.is_empty() && self.held.waiting.is_empty()
    }

    /// For a caller that reads files itself: takes a digest in place of a stamp.
    pub fn add_digest(&mut self, digest: Digest) {
        let head = &digest.head;
        let earlier = self.files.get(&head.path).filter(|_| head.is_continued).and_then(|file| file.digest.clone());
        self.open(OpenFile { path: head.path.clone(), format: head.format, group: head.group.clone(), stamp: None });
        self.files.entry(head.path.clone()).and_modify(|file| file.is_read = true);
        self.hold(Reading::of(&digest.after(earlier.and_then(|bytes| Digest::decode(bytes).ok())), true));
    }

    pub fn resume(&self, path: &str) -> Option<Resume> {
        self.files.get(path)?.resume
    }

    fn hold(&mut self, Reading { path, format, resume, is_failed, digest }: Reading) {
        self.drop_digest(&path);
        let Some(file) = self.files.get_mut(&path).filter(|file| file.is_open) else { return };
        self.held.bytes += digest.as_ref().map_or(0, |digest| digest.len());
        (file.digest, file.resume) = (digest.map(ByteBuf::into_vec), resume);
        if file.is_read {
            file.format = format;
        }
        if is_failed {
            file.stamp = None;
        }
    }

    pub(super) fn drop_digest(&mut self, path: &str) {
        let digest = self.files.get_mut(path).and_then(|file| file.digest.take());
        self.held.bytes -= digest.map_or(0, |digest| digest.len());
    }

    /// Lets go of the digests that were linked longest ago. The latest stay whatever their size, for following.
    pub fn trim_digests(&mut self, budget: usize) {
        while self.held.bytes > budget && self.held.order.len() > 1 {
            let Some((at, link)) = self.held.order.pop_front() else { break };
            let group = &self.groups[at];
            // Any other is to be linked again, or has been, and then it has a later place in the line.
            if group.need == Need::Nothing && group.jobs == 0 && group.links.iter().any(|it| it.id == link) {
                group.paths.clone().iter().for_each(|path| self.drop_digest(path));
            }
        }
    }
}
