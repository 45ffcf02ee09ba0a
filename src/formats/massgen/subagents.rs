//! Matches the calls that spawned subagents with the logs and other files that they left.
//!
//! An id does not name a subagent: two peers both get `subagent_0`, and one peer may use an id again. Evidence goes to
//! the last subagent with its id that the same peer started before it.

use super::file::File;
use super::fill;
use super::index::SessionLogs;
use super::log::Log;
use super::orchestration::{Orchestration, SubagentEvent};
use super::parents::CLOCK_SLACK_MS;
use super::paths::{FileKind, parent};
use super::status::Tokens;
use super::subagent_info::SubagentInfo;
use super::tools::SubagentTool;
use crate::format::file_name;
use crate::model::{Link, Status, Timestamp};
use crate::scan::{hash, non_empty};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Subagent<'a> {
    /// Empty while the call that left the choice to MassGen is open.
    pub name: String,
    /// Tells it from others of the same name.
    pub key: u64,
    /// Empty if unknown, or if MassGen started it.
    pub peer: String,
    pub link: Option<Link>,
    pub subagent_type: String,
    pub task: String,
    pub answer: String,
    /// The spawn and each continuation. Never empty.
    pub runs: Vec<SubagentRun>,
    pub logs: Vec<&'a Log>,
    /// Its parent's files are there, and would show its end.
    pub has_conversation: bool,
    /// The spawning call was refused, and nothing shows that it ran all the same.
    is_refused: bool,
}

/// A spawn or a continuation, as the parent saw it.
#[derive(Default)]
pub struct SubagentRun {
    pub call_id: Option<String>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// The call has not returned.
    pub is_awaited: bool,
    /// How it ended, according to its parent.
    pub status: Status,
    pub error: String,
    pub tokens: Tokens,
}

impl SubagentRun {
    fn new(call_id: &str, started_at: Option<Timestamp>) -> Self {
        SubagentRun { call_id: non_empty(call_id), started_at, ..SubagentRun::default() }
    }
}

impl Subagent<'_> {
    fn started_at(&self) -> Option<Timestamp> {
        self.runs[0].started_at
    }

    fn last_run(&mut self) -> &mut SubagentRun {
        let last = self.runs.len() - 1;
        &mut self.runs[last]
    }

    fn is_waited_for_by(&self, result: &SubagentEvent) -> bool {
        let is_call = |run: &SubagentRun| run.is_awaited && run.call_id.as_ref() == Some(&result.call_id);
        self.peer == result.peer && self.runs.last().is_some_and(is_call)
    }

    /// Takes in what was written at `time`. The first report of its end counts.
    fn update(&mut self, info: &SubagentInfo, time: Option<Timestamp>) {
        fill(&mut self.subagent_type, &info.subagent_type);
        if info.task.len() > self.task.len() && info.task.starts_with(self.task.trim_end_matches(['.', '…'])) {
            self.task.clone_from(&info.task);
        }
        let run = self.last_run();
        let is_stale = time.zip(run.started_at).is_some_and(|(time, start)| is_well_before(time, start));
        if info.status == Status::Unfinished || is_stale {
            return;
        }
        if run.status == Status::Unfinished {
            let end = info.duration_ms.zip(run.started_at).map(|(duration, start)| start.millis() + duration);
            (run.status, run.ended_at) = (info.status, end.and_then(Timestamp::from_millis).or(time));
        }
        if run.status == info.status {
            fill(&mut run.error, &info.error);
            run.tokens = if run.tokens.is_zero() { info.tokens } else { run.tokens };
            fill(&mut self.answer, &info.answer);
        }
    }
}

fn is_well_before(time: Timestamp, other: Timestamp) -> bool {
    time.millis() + CLOCK_SLACK_MS < other.millis()
}

struct Matcher<'a, 't> {
    subagents: Vec<Subagent<'a>>,
    orchestration: &'t Orchestration<'a>,
    peers_by_workspace: FxHashMap<&'t str, &'t str>,
    offset: i64,
}

/// The subagents of a session, given the session's own orchestration and time zone.
pub fn find_all<'a>(logs: &'a SessionLogs, orchestration: &Orchestration<'a>, offset: i64) -> Vec<Subagent<'a>> {
    let mut matcher =
        Matcher { subagents: Vec::new(), orchestration, peers_by_workspace: FxHashMap::default(), offset };
    let agents = logs.runs.iter().flat_map(Log::documents).flat_map(|document| &document.status.agents);
    let noted = logs.parent_files.iter().flat_map(|file| &file.document().subagents);
    let workspaces = (agents.map(|agent| (&*agent.workspace, &*agent.id)))
        .chain(noted.map(|info| (&*info.workspace, &*info.parent)))
        .filter(|(workspace, peer)| !workspace.is_empty() && !peer.is_empty());
    matcher.peers_by_workspace.extend(workspaces);

    for event in &orchestration.subagent_events {
        matcher.read_event(event);
    }
    let parent_files = |kind| logs.parent_files.iter().filter(move |file| file.header.kind == kind);
    for file in parent_files(FileKind::Conversation) {
        file.document()
            .subagents
            .iter()
            .for_each(|info| matcher.name_by_task(file_name(parent(&file.path)), &info.task));
    }
    for log in &logs.children {
        matcher.name_by_task(&log.subagent, log.text(|document| &document.question));
    }
    parent_files(FileKind::Sidecar).for_each(|file| matcher.read_parent_file(file));
    logs.children.iter().for_each(|log| matcher.read_log(log));
    // From the surest source of a subagent's end to the least sure.
    for kind in [FileKind::Registry, FileKind::Subprocess, FileKind::Conversation] {
        parent_files(kind).for_each(|file| matcher.read_parent_file(file));
    }
    matcher.subagents.retain(|subagent| !subagent.is_refused);
    matcher.subagents
}

impl<'a, 't> Matcher<'a, 't> {
    fn add(&mut self, name: &str, peer: &str, seed: u64, run: SubagentRun) -> &mut Subagent<'a> {
        let (name, peer, at) = (name.to_owned(), peer.to_owned(), self.subagents.len());
        let (key, runs) = (hash(peer.as_bytes(), seed), vec![run]);
        self.subagents.push(Subagent { name, key, peer, runs, ..Subagent::default() });
        &mut self.subagents[at]
    }

    fn find(&self, name: &str, peer: &str, time: Option<Timestamp>) -> Option<usize> {
        let fits = |&at: &usize| {
            let subagent = &self.subagents[at];
            subagent.name == name && (subagent.peer == peer || subagent.peer.is_empty() || peer.is_empty())
        };
        let mut named = (0..self.subagents.len()).filter(fits);
        let had_started = |&at: &usize| time.is_none() || self.subagents[at].started_at() <= time;
        named.clone().rfind(had_started).or_else(|| named.next())
    }

    /// The subagent that left a file.
    fn find_or_add(&mut self, name: &str, peer: &str, time: Option<Timestamp>) -> &mut Subagent<'a> {
        let is_unnamed = |subagent: &Subagent| {
            subagent.name.is_empty() && !subagent.is_refused && (peer.is_empty() || subagent.peer == peer)
        };
        let unnamed = || self.subagents.iter().position(is_unnamed).filter(|_| name.starts_with("subagent_"));
        let Some(at) = self.find(name, peer, time).or_else(unnamed) else {
            let subagent = self.add(name, peer, hash(name.as_bytes(), 0), SubagentRun::new("", time));
            subagent.link = (!peer.is_empty()).then_some(Link::Folder);
            return subagent;
        };
        let subagent = &mut self.subagents[at];
        fill(&mut subagent.name, name);
        subagent.is_refused = false;
        match subagent.link {
            Some(Link::Dispatch) => subagent.link = Some(Link::Folder),
            None if !peer.is_empty() => (subagent.peer, subagent.link) = (peer.to_owned(), Some(Link::Folder)),
            _ => {}
        }
        if subagent.runs[0].call_id.is_none() && time.is_some() && time < subagent.started_at() {
            subagent.runs[0].started_at = time;
        }
        subagent
    }

    fn name_by_task(&mut self, name: &str, task: &str) {
        let is_it =
            |subagent: &&mut Subagent| subagent.name.is_empty() && !subagent.is_refused && subagent.task == task;
        let is_named = self.subagents.iter().any(|subagent| subagent.name == name && subagent.task == task);
        if !is_named && let Some(subagent) = self.subagents.iter_mut().find(is_it) {
            (subagent.name, subagent.link) = (name.to_owned(), Some(Link::Prompt));
        }
    }

    /// Subagents that MassGen starts name a parent that is no peer.
    fn peer<'p>(&self, parent: &'p str, workspace: &str) -> &'p str
    where
        't: 'p,
    {
        let name = Some(parent).filter(|name| !name.is_empty()).or(self.peers_by_workspace.get(workspace).copied());
        name.filter(|name| self.orchestration.peer_id(name).is_some()).unwrap_or_default()
    }

    fn read_event(&mut self, event: &'t SubagentEvent) {
        let run = || SubagentRun::new(&event.call_id, event.time);
        match (event.tool, event.is_result) {
            (SubagentTool::Spawn, false) => {
                for (info, seed) in event.subagents.iter().zip(0..) {
                    let subagent = self.add(&info.id, &event.peer, event.key.0 ^ seed, run());
                    (subagent.link, subagent.last_run().is_awaited) = (Some(Link::Dispatch), true);
                    subagent.update(info, None);
                }
            }
            (SubagentTool::Spawn, true) => {
                for (info, seed) in event.subagents.iter().zip(0..) {
                    let asked = |name: &str| {
                        self.subagents.iter().position(|other| other.name == name && other.is_waited_for_by(event))
                    };
                    let subagent = match asked(&info.id).or_else(|| asked("")) {
                        Some(at) => &mut self.subagents[at],
                        None => {
                            self.add(&info.id, &event.peer, event.key.0 ^ seed, SubagentRun::new(&event.call_id, None))
                        }
                    };
                    fill(&mut subagent.name, &info.id);
                    (subagent.link, subagent.last_run().is_awaited) = (Some(Link::Result), false);
                    subagent.update(info, event.time);
                    if !info.workspace.is_empty() {
                        self.peers_by_workspace.insert(&info.workspace, &event.peer);
                    }
                }
                for subagent in self.subagents.iter_mut().filter(|subagent| subagent.is_waited_for_by(event)) {
                    (subagent.is_refused, subagent.last_run().is_awaited) = (event.is_error, false);
                }
            }
            (SubagentTool::Continue, false) => {
                if let Some(subagent) = event.subagents.first().and_then(|info| self.addressed(info, event)) {
                    subagent.runs.push(SubagentRun { is_awaited: true, ..run() });
                }
            }
            (SubagentTool::Continue, true) => {
                let is_it = |subagent: &&mut Subagent| subagent.runs.len() > 1 && subagent.is_waited_for_by(event);
                let Some(subagent) = self.subagents.iter_mut().find(is_it) else { return };
                subagent.last_run().is_awaited = false;
                // A continuation that was refused says nothing about the subagent.
                match event.subagents.first().filter(|info| !event.is_error || info.duration_ms > Some(0)) {
                    Some(info) => {
                        subagent.answer.clear();
                        subagent.update(info, event.time);
                    }
                    None if event.is_error => _ = subagent.runs.pop(),
                    None => {}
                }
            }
            (SubagentTool::Cancel | SubagentTool::Other, _) => {
                for info in &event.subagents {
                    if let Some(subagent) = self.addressed(info, event) {
                        subagent.update(info, event.time);
                    }
                }
            }
        }
    }

    /// The subagent that a call is about. A peer can reach the subagents of the others, too.
    fn addressed(&mut self, info: &SubagentInfo, event: &SubagentEvent) -> Option<&mut Subagent<'a>> {
        let owner = self.peer(&info.parent, &info.workspace);
        let at = (self.find(&info.id, if owner.is_empty() { &event.peer } else { owner }, None))
            .or_else(|| self.find(&info.id, owner, None))?;
        Some(&mut self.subagents[at])
    }

    fn read_log(&mut self, log: &'a Log) {
        // The name of a log is cut to the second, so it could come before the call.
        let start =
            log.documents().find_map(|document| document.written_at).or(log.started_at().map(|at| at.plus(999)));
        let time = start.and_then(|time| time.to_utc(log.offset().unwrap_or(self.offset)));
        let subagent = self.find_or_add(&log.subagent, self.peer("", log.parent_workspace()), time);
        subagent.logs.push(log);
    }

    fn read_parent_file(&mut self, file: &File) {
        for info in &file.document().subagents {
            let time = info.time.and_then(|time| time.to_utc(self.offset));
            let peer = self.peer(&info.parent, &info.workspace);
            if file.header.kind == FileKind::Registry {
                // A registry may be a copy from an earlier session, so it only adds to what is known.
                if let Some(at) = self.find(&info.id, peer, time) {
                    self.subagents[at].update(info, time);
                }
                continue;
            }
            let subagent = self.find_or_add(file_name(parent(&file.path)), peer, time);
            subagent.has_conversation |= file.header.kind == FileKind::Conversation;
            subagent.update(info, time);
        }
    }
}
