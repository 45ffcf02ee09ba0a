//! Matches the calls that spawned subagents with the logs and notes that they left.
//!
//! An id does not name a subagent: two peers both get `subagent_0`, and one peer may use an id again. Evidence goes to
//! the last subagent with its id that the same peer started before it.

use super::file::File;
use super::fill;
use super::index::Plan;
use super::log::Log;
use super::news::News;
use super::parents::CLOCK_SLACK_MS;
use super::paths::{FileKind, parent};
use super::status::Tokens;
use super::team::{Dealing, Team};
use super::tools::SubagentTool;
use crate::format::file_name;
use crate::model::{Link, Run, Status, Timestamp};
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
    pub stints: Vec<Stint>,
    pub logs: Vec<&'a Log>,
    /// Its parent's files are there, and would show its end.
    pub has_conversation: bool,
    /// The spawning call was refused, and nothing shows that it ran all the same.
    is_refused: bool,
}

#[derive(Default)]
pub struct Stint {
    pub run: Run,
    /// The call has not returned.
    pub is_awaited: bool,
    /// How it ended, according to its parent.
    pub status: Status,
    pub error: String,
    pub tokens: Tokens,
}

impl Subagent<'_> {
    fn started_at(&self) -> Option<Timestamp> {
        self.stints[0].run.started_at
    }

    fn stint(&mut self) -> &mut Stint {
        let last = self.stints.len() - 1;
        &mut self.stints[last]
    }

    fn is_waited_for_by(&self, result: &Dealing) -> bool {
        let is_call = |stint: &Stint| stint.is_awaited && stint.run.tool_use_id.as_ref() == Some(&result.call_id);
        self.peer == result.peer && self.stints.last().is_some_and(is_call)
    }

    /// Takes in what was written at `time`. The first word of its end counts.
    fn learn(&mut self, news: &News, time: Option<Timestamp>) {
        fill(&mut self.subagent_type, &news.subagent_type);
        if news.task.len() > self.task.len() && news.task.starts_with(self.task.trim_end_matches(['.', '…'])) {
            self.task.clone_from(&news.task);
        }
        let stint = self.stint();
        let is_stale = time.zip(stint.run.started_at).is_some_and(|(time, start)| is_well_before(time, start));
        if news.status == Status::Unfinished || is_stale {
            return;
        }
        if stint.status == Status::Unfinished {
            let end = news.duration_ms.zip(stint.run.started_at).map(|(duration, start)| start.millis() + duration);
            (stint.status, stint.run.ended_at) = (news.status, end.and_then(Timestamp::from_millis).or(time));
        }
        if stint.status == news.status {
            fill(&mut stint.error, &news.error);
            stint.tokens = if stint.tokens.is_zero() { news.tokens } else { stint.tokens };
            fill(&mut self.answer, &news.answer);
        }
    }
}

fn is_well_before(time: Timestamp, other: Timestamp) -> bool {
    time.millis() + CLOCK_SLACK_MS < other.millis()
}

struct Matcher<'a, 't> {
    subagents: Vec<Subagent<'a>>,
    team: &'t Team<'a>,
    peers_by_workspace: FxHashMap<&'t str, &'t str>,
    offset: i64,
}

/// The subagents of a session, given the session's own team and time zone.
pub fn find_all<'a>(plan: &'a Plan, team: &Team<'a>, offset: i64) -> Vec<Subagent<'a>> {
    let mut matcher = Matcher { subagents: Vec::new(), team, peers_by_workspace: FxHashMap::default(), offset };
    let agents = plan.runs.iter().flat_map(Log::documents).flat_map(|document| &document.status.agents);
    let noted = plan.notes.iter().flat_map(|note| &note.document.news);
    let workspaces = (agents.map(|agent| (&*agent.workspace, &*agent.id)))
        .chain(noted.map(|news| (&*news.workspace, &*news.parent)))
        .filter(|(workspace, peer)| !workspace.is_empty() && !peer.is_empty());
    matcher.peers_by_workspace.extend(workspaces);

    for dealing in &team.dealings {
        matcher.read_dealing(dealing);
    }
    let notes = |kind| plan.notes.iter().filter(move |note| note.kind == kind);
    for note in notes(FileKind::Conversation) {
        note.document.news.iter().for_each(|news| matcher.name_by_task(file_name(parent(&note.path)), &news.task));
    }
    for log in &plan.children {
        matcher.name_by_task(&log.subagent, log.text(|document| &document.question));
    }
    notes(FileKind::Sidecar).for_each(|note| matcher.read_note(note));
    plan.children.iter().for_each(|log| matcher.read_log(log));
    // From the surest source of a subagent's end to the least sure.
    for kind in [FileKind::Registry, FileKind::Subprocess, FileKind::Conversation] {
        notes(kind).for_each(|note| matcher.read_note(note));
    }
    matcher.subagents.retain(|subagent| !subagent.is_refused);
    matcher.subagents
}

impl<'a, 't> Matcher<'a, 't> {
    fn add(&mut self, name: &str, peer: &str, seed: u64, run: Run) -> &mut Subagent<'a> {
        let (name, peer, at) = (name.to_owned(), peer.to_owned(), self.subagents.len());
        let (key, stints) = (hash(peer.as_bytes(), seed), vec![Stint { run, ..Stint::default() }]);
        self.subagents.push(Subagent { name, key, peer, stints, ..Subagent::default() });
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
            let subagent = self.add(name, peer, hash(name.as_bytes(), 0), Run { started_at: time, ..Run::default() });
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
        if subagent.stints[0].run.tool_use_id.is_none() && time.is_some() && time < subagent.started_at() {
            subagent.stints[0].run.started_at = time;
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
        name.filter(|name| self.team.peer_id(name).is_some()).unwrap_or_default()
    }

    fn read_dealing(&mut self, dealing: &'t Dealing) {
        let run = || Run { tool_use_id: non_empty(&dealing.call_id), started_at: dealing.time, ended_at: None };
        match (dealing.tool, dealing.is_result) {
            (SubagentTool::Spawn, false) => {
                for (news, seed) in dealing.news.iter().zip(0..) {
                    let subagent = self.add(&news.id, &dealing.peer, dealing.key.0 ^ seed, run());
                    (subagent.link, subagent.stint().is_awaited) = (Some(Link::Dispatch), true);
                    subagent.learn(news, None);
                }
            }
            (SubagentTool::Spawn, true) => {
                for (news, seed) in dealing.news.iter().zip(0..) {
                    let asked = |name: &str| {
                        self.subagents.iter().position(|other| other.name == name && other.is_waited_for_by(dealing))
                    };
                    let subagent = match asked(&news.id).or_else(|| asked("")) {
                        Some(at) => &mut self.subagents[at],
                        None => {
                            self.add(&news.id, &dealing.peer, dealing.key.0 ^ seed, Run { started_at: None, ..run() })
                        }
                    };
                    fill(&mut subagent.name, &news.id);
                    (subagent.link, subagent.stint().is_awaited) = (Some(Link::Result), false);
                    subagent.learn(news, dealing.time);
                    if !news.workspace.is_empty() {
                        self.peers_by_workspace.insert(&news.workspace, &dealing.peer);
                    }
                }
                for subagent in self.subagents.iter_mut().filter(|subagent| subagent.is_waited_for_by(dealing)) {
                    (subagent.is_refused, subagent.stint().is_awaited) = (dealing.is_error, false);
                }
            }
            (SubagentTool::Continue, false) => {
                if let Some(subagent) = dealing.news.first().and_then(|news| self.addressed(news, dealing)) {
                    subagent.stints.push(Stint { run: run(), is_awaited: true, ..Stint::default() });
                }
            }
            (SubagentTool::Continue, true) => {
                let is_it = |subagent: &&mut Subagent| subagent.stints.len() > 1 && subagent.is_waited_for_by(dealing);
                let Some(subagent) = self.subagents.iter_mut().find(is_it) else { return };
                subagent.stint().is_awaited = false;
                // A continuation that was refused says nothing about the subagent.
                match dealing.news.first().filter(|news| !dealing.is_error || news.duration_ms > Some(0)) {
                    Some(news) => {
                        subagent.answer.clear();
                        subagent.learn(news, dealing.time);
                    }
                    None if dealing.is_error => _ = subagent.stints.pop(),
                    None => {}
                }
            }
            (SubagentTool::Cancel | SubagentTool::Other, _) => {
                for news in &dealing.news {
                    if let Some(subagent) = self.addressed(news, dealing) {
                        subagent.learn(news, dealing.time);
                    }
                }
            }
        }
    }

    /// The subagent that a call is about. A peer can reach the subagents of the others, too.
    fn addressed(&mut self, news: &News, dealing: &Dealing) -> Option<&mut Subagent<'a>> {
        let owner = self.peer(&news.parent, &news.workspace);
        let at = (self.find(&news.id, if owner.is_empty() { &dealing.peer } else { owner }, None))
            .or_else(|| self.find(&news.id, owner, None))?;
        Some(&mut self.subagents[at])
    }

    fn read_log(&mut self, log: &'a Log) {
        // The name of a log is cut to the second, so it could come before the call.
        let start = log.documents().find_map(|document| document.written_at).or(log.started_at().map(|at| at + 999));
        let time = start.and_then(|time| Timestamp::from_millis(time - log.offset().unwrap_or(self.offset)));
        let subagent = self.find_or_add(&log.subagent, self.peer("", log.parent_workspace()), time);
        subagent.logs.push(log);
    }

    fn read_note(&mut self, note: &File) {
        for news in &note.document.news {
            let time = news.time.and_then(|time| Timestamp::from_millis(time - self.offset));
            let peer = self.peer(&news.parent, &news.workspace);
            if note.kind == FileKind::Registry {
                // A registry may be a copy from an earlier session, so it only adds to what is known.
                if let Some(at) = self.find(&news.id, peer, time) {
                    self.subagents[at].learn(news, time);
                }
                continue;
            }
            let subagent = self.find_or_add(file_name(parent(&note.path)), peer, time);
            subagent.has_conversation |= note.kind == FileKind::Conversation;
            subagent.learn(news, time);
        }
    }
}
