//! One orchestration, the session's own or a subagent's: its peers, what they did, and who won.

mod events;
mod status;

use super::event::CallIds;
use super::log::Log;
use super::metadata::AgentConfig;
use super::subagent_info::SubagentInfo;
use super::tools::SubagentTool;
use super::usage::{Total, add_requests};
use crate::assemble::AgentBuilder;
use crate::model::{AgentKind, Excerpt, Link, MarkKind, Run, Status, Timestamp, Vote, earliest};
use crate::recording::{RecordedAgent, Request, RowKey};
use crate::scan::{hash, non_empty};
use rustc_hash::FxHashMap;

/// The first member stands for the orchestration itself, and has the empty name.
const ROOT: usize = 0;

#[derive(Default)]
struct Member<'a> {
    builder: AgentBuilder,
    /// The number of the root's run that its own last run belongs to.
    run: usize,
    /// In that run it has voted, or has declared its part done.
    is_done: bool,
    /// In that run it has stopped as blocked, for this reason.
    blocked_by: Option<String>,
    backend: &'a str,
    model: &'a str,
    totals: Vec<Total<'a>>,
    call_ids: CallIds,
}

/// A call that deals with subagents, or its result.
pub struct SubagentEvent {
    /// Empty for MassGen itself.
    pub peer: String,
    pub tool: SubagentTool,
    pub is_result: bool,
    pub is_error: bool,
    pub call_id: String,
    pub key: RowKey,
    pub time: Option<Timestamp>,
    pub subagents: Vec<SubagentInfo>,
}

pub struct Orchestration<'a> {
    members: Vec<Member<'a>>,
    positions: FxHashMap<String, usize>,
    votes: Vec<Vote>,
    pub subagent_events: Vec<SubagentEvent>,
    /// Of the latest attempt of each turn.
    winners: Vec<Option<usize>>,
    /// The next run to begin is another attempt at the latest turn.
    is_retry: bool,
    is_presenting: bool,
    /// A peer has done something in the latest attempt.
    is_under_way: bool,
}

/// Agent ids stay in a shared report, where names do not.
pub fn agent_id(parent_id: &str, name: &str) -> String {
    format!("{:x}", hash(name.as_bytes(), hash(parent_id.as_bytes(), 0)))
}

pub fn excerpt_of(text: &str, row: Option<RowKey>) -> Option<Excerpt> {
    non_empty(text).map(|text| Excerpt { text, row_id: row.map(RowKey::id) })
}

impl<'a> Orchestration<'a> {
    /// `offset` is the time zone to assume for a log that does not show its own.
    pub fn read(id: &str, logs: &[&'a Log], offset: i64) -> Self {
        let mut root = Member::default();
        root.builder.draft.id = id.to_owned();
        let mut orchestration = Orchestration {
            members: vec![root],
            positions: FxHashMap::default(),
            votes: Vec::new(),
            subagent_events: Vec::new(),
            winners: Vec::new(),
            is_retry: false,
            is_presenting: false,
            is_under_way: false,
        };
        for log in logs {
            orchestration.read_log(log, log.offset().unwrap_or(offset));
        }
        orchestration
    }

    pub fn root(&mut self) -> &mut RecordedAgent {
        self.agent(ROOT)
    }

    fn agent(&mut self, at: usize) -> &mut RecordedAgent {
        &mut self.members[at].builder.draft
    }

    pub fn peer_id(&self, name: &str) -> Option<&str> {
        self.positions.get(name).map(|&at| self.members[at].builder.draft.id.as_str())
    }

    pub fn winner_id(&self) -> Option<String> {
        self.winner_of(self.winners.len() as u64).cloned()
    }

    fn winner_of(&self, turn: u64) -> Option<&String> {
        let winner = (*self.winners.get((turn as usize).checked_sub(1)?)?)?;
        Some(&self.members[winner].builder.draft.id)
    }

    pub fn votes(&self) -> impl Iterator<Item = Vote> {
        let judge =
            |vote: &Vote| Vote { is_winning: self.winner_of(vote.turn) == Some(&vote.target_id), ..vote.clone() };
        self.votes.iter().map(judge)
    }

    pub fn has_tokens(&self) -> bool {
        self.members.iter().flat_map(|member| &member.totals).any(|total| !total.is_empty())
    }

    /// The model of its peers, if they all have the same.
    pub fn model(&self) -> &'a str {
        let mut models = self.members[1..].iter().map(|member| member.model);
        models.next().filter(|first| models.all(|model| model == *first)).unwrap_or_default()
    }

    /// The root and then its peers, whose status follows from the root's.
    pub fn finish(mut self) -> Vec<RecordedAgent> {
        let root = self.root();
        let (status, last_run, prompt) = (root.status, root.runs.len(), root.prompt.clone());
        for member in &mut self.members[1..] {
            for total in &member.totals {
                add_requests(&mut member.builder.draft, total);
            }
            let agent = &mut member.builder.draft;
            (agent.model, agent.subagent_type) = (non_empty(member.model), non_empty(member.backend));
            agent.prompt.clone_from(&prompt);
            agent.status = match status {
                _ if agent.error.is_some() => Status::Failed,
                _ if (1..last_run).contains(&member.run) => Status::Completed,
                _ if member.blocked_by.is_some() && status != Status::Unfinished => {
                    agent.error = member.blocked_by.take();
                    Status::Interrupted
                }
                Status::Failed | Status::Interrupted if member.is_done => Status::Completed,
                Status::Failed => Status::Interrupted,
                status => status,
            };
            // The oldest status files have no tokens, and some backends report none.
            agent.is_partial |= agent.status == Status::Completed && member.totals.iter().all(Total::is_empty);
        }
        let close = |member: Member<'a>| {
            let mut draft = member.builder.finish();
            if let (Status::Unfinished, Some(run)) = (draft.status, draft.runs.last_mut()) {
                run.ended_at = None;
            }
            draft
        };
        self.members.into_iter().map(close).collect()
    }

    /// Pays for work that no peer's status accounts for.
    pub fn charge_root(&mut self, request: Request) {
        self.members[ROOT].builder.request(request);
    }

    fn member(&mut self, name: &str) -> usize {
        if name.is_empty() {
            return ROOT;
        }
        if let Some(&at) = self.positions.get(name) {
            return at;
        }
        let parent_id = self.root().id.clone();
        let mut member = Member::default();
        member.builder.draft = RecordedAgent {
            id: agent_id(&parent_id, name),
            parent_id: Some(parent_id),
            linked_by: Some(Link::Folder),
            kind: AgentKind::Peer,
            agent_ids: vec![name.to_owned()],
            name: Some(name.to_owned()),
            ..RecordedAgent::default()
        };
        self.positions.insert(name.to_owned(), self.members.len());
        self.members.push(member);
        self.members.len() - 1
    }

    fn read_log(&mut self, log: &'a Log, offset: i64) {
        // A restarted attempt may have no configuration of its own.
        let mut configs: &'a [AgentConfig] = &[];
        for attempt in &log.attempts {
            let metadata = attempt.metadata().map(|document| &document.metadata);
            configs = metadata.map(|metadata| &*metadata.agents).filter(|agents| !agents.is_empty()).unwrap_or(configs);
            for (position, config) in configs.iter().enumerate() {
                let listed = attempt.status().and_then(|document| document.status.agents.get(position));
                let name = listed.filter(|_| config.id.is_empty()).map_or(&config.id, |agent| &agent.id);
                if let at @ 1.. = self.member(name) {
                    (self.members[at].backend, self.members[at].model) = (&config.backend, &config.model);
                }
            }
            self.is_retry = attempt.is_retry();
            let runs_before = self.root().runs.len();
            if let Some(events) = attempt.events() {
                self.read_events(events, offset);
            }
            if let Some(status) = attempt.status() {
                let runs_added = self.root().runs.len() - runs_before;
                self.read_status(status, runs_added);
            }
            let stage = metadata.map_or("", |metadata| &metadata.failure_stage);
            if !stage.is_empty() && self.root().status == Status::Unfinished {
                let status = if stage.contains("interrupt") { Status::Interrupted } else { Status::Failed };
                self.end(status, &format!("MassGen stopped early: {}.", stage.replace('_', " ")));
            }
        }
        if self.root().prompt.is_none() {
            self.root().prompt = excerpt_of(log.text(|document| &document.question), None);
        }
        if self.root().started_at.is_none() {
            self.root().started_at = log.started_at().and_then(|time| time.to_utc(offset));
        }
        if log.lacks_tokens() {
            self.members.iter_mut().for_each(|member| member.builder.draft.is_partial = true);
        }
    }

    /// Starts a turn or an attempt. How the earlier ones ended no longer counts.
    fn begin(&mut self) {
        if std::mem::take(&mut self.is_retry) {
            self.winners.pop();
        }
        self.winners.push(None);
        (self.is_presenting, self.is_under_way) = (false, false);
        self.root().runs.push(Run::default());
        self.end(Status::Unfinished, "");
    }

    fn end(&mut self, status: Status, error: &str) {
        (self.root().status, self.root().error) = (status, non_empty(error));
    }

    /// Notes that a member, and so the whole orchestration, was at work.
    fn touch(&mut self, at: usize, time: Option<Timestamp>) {
        let run = self.root().runs.len();
        let member = &mut self.members[at];
        if at != ROOT && member.run != run {
            (member.run, member.is_done, member.builder.draft.error) = (run, false, None);
            member.blocked_by = None;
            member.builder.draft.runs.push(Run::default());
        }
        self.is_under_way |= at != ROOT;
        for at in [at, ROOT] {
            let agent = self.agent(at);
            (agent.started_at, agent.ended_at) = (earliest(agent.started_at, time), agent.ended_at.max(time));
            if let Some(run) = agent.runs.last_mut() {
                (run.started_at, run.ended_at) = (earliest(run.started_at, time), run.ended_at.max(time));
            }
        }
    }

    fn mark(&mut self, at: usize, kind: MarkKind, timestamp: Option<Timestamp>, text: &str, row: Option<RowKey>) {
        self.members[at].builder.mark(kind, text, timestamp, row);
    }

    fn vote(&mut self, at: usize, target: &str, reason: &str, timestamp: Option<Timestamp>, row: Option<RowKey>) {
        self.mark(at, MarkKind::Vote, timestamp, reason, row);
        self.members[at].is_done = true;
        if at != ROOT && !target.is_empty() {
            let target = self.member(target);
            let (voter_id, target_id) = (self.agent(at).id.clone(), self.agent(target).id.clone());
            let turn = self.winners.len() as u64;
            self.votes.push(Vote {
                voter_id,
                target_id,
                reason: non_empty(reason),
                timestamp,
                turn,
                ..Vote::default()
            });
        }
    }

    fn win(&mut self, at: usize, time: Option<Timestamp>, row: Option<RowKey>) {
        if at != ROOT && self.winners.last_mut().is_some_and(|winner| winner.replace(at) != Some(at)) {
            self.mark(at, MarkKind::Winner, time, "", row);
        }
    }
}
