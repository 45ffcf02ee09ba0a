//! Takes one agent's events in time order. Pairs calls with results, infers skill reads and cuts excerpts.

use super::EXCERPT_BYTES;
use super::skill_pages::join_pages;
use super::skill_reads::skill_of_path;
use crate::model::{Compaction, Excerpt, Mark, MarkKind, Run, SkillReload, SkillSource, Status, Timestamp, earliest};
use crate::recording::{
    Action, Input, Origin, Outcome, RecordedAgent, RecordedCall, RecordedSkill, Request, RowKey, Size, WaitingFor,
};
use crate::scan::{hash, non_empty, preview};
use rustc_hash::{FxHashMap, FxHashSet};

/// `draft` is open for what only the format knows: identity, status, sources and windows.
#[derive(Default)]
pub struct AgentBuilder {
    pub draft: RecordedAgent,
    /// By the hash of their ids.
    call_indexes: FxHashMap<u64, usize>,
    /// Results that were logged before their calls, each with its index among the inputs.
    early_results: FxHashMap<u64, (EarlyResult, usize)>,
    /// Each with the index of the call that loaded it, if one did.
    skills: Vec<(RecordedSkill, Option<usize>)>,
    /// Where each preloaded or injected skill is in `skills`.
    preloads: FxHashMap<(String, SkillSource), usize>,
    edited_skills: FxHashSet<String>,
}

/// A call of a tool. An empty string stands for what is absent.
#[derive(Clone, Copy, Default)]
pub struct Call<'e> {
    pub id: &'e str,
    pub name: &'e str,
    /// As it is to be shown: a file's path, or the start of a command or a query.
    pub target: &'e str,
    pub action: Action,
    /// For a command its [`super::program_of`], for a dispatch the agent's type, for a skill its name.
    pub subject: &'e str,
    /// The MCP server, where the name is not `mcp__server__tool`.
    pub server: &'e str,
    /// Of the whole input, without what only describes the call. It tells one call from another.
    pub input_hash: u64,
    /// The length of the whole input. 0 if unknown.
    pub input_chars: u64,
    pub timestamp: Option<Timestamp>,
}

#[derive(Clone, Copy, Default)]
pub struct CallResult<'e> {
    pub call_id: &'e str,
    /// The tool, if the result names it. Then it counts as a call even if the call itself was lost.
    pub name: &'e str,
    pub outcome: Outcome,
    /// As it is to be shown.
    pub error: &'e str,
    /// What the model was given, which may be less than the log holds.
    pub size: Size,
    pub timestamp: Option<Timestamp>,
}

struct EarlyResult {
    call_id: String,
    name: String,
    outcome: Outcome,
    error: String,
}

pub fn excerpt(text: &str, row: Option<RowKey>) -> Excerpt {
    Excerpt { text: preview(text, EXCERPT_BYTES), row_id: row.map(RowKey::id) }
}

pub fn skill_use(skill: &str, source: SkillSource, args: &str, timestamp: Option<Timestamp>) -> RecordedSkill {
    let (skill, args) = (skill.to_owned(), non_empty(args));
    RecordedSkill { skill, source, loads: 1, ok: true, args, timestamp, ..RecordedSkill::default() }
}

fn key(call_id: &str) -> u64 {
    hash(call_id.as_bytes(), 0)
}

impl AgentBuilder {
    pub fn new(agent: RecordedAgent) -> Self {
        AgentBuilder { draft: agent, ..AgentBuilder::default() }
    }

    /// Makes room for about this many more, since growing the lists copies them.
    pub fn reserve(&mut self, requests: usize, calls: usize, inputs: usize) {
        self.draft.requests.reserve(requests);
        self.draft.calls.reserve(calls);
        self.call_indexes.reserve(calls);
        self.draft.inputs.reserve(inputs);
    }

    /// Report it before the calls that it made. Gives its index in `draft.requests`, where later lines may add to it.
    pub fn request(&mut self, request: Request) -> usize {
        self.draft.requests.push(request);
        self.draft.requests.len() - 1
    }

    /// Gives its index among the agent's calls, or `None` if a call with its id was reported before.
    pub fn call(&mut self, call: Call) -> Option<usize> {
        let (index, key) = (self.draft.calls.len(), key(call.id));
        if !call.id.is_empty() && *self.call_indexes.entry(key).or_insert(index) != index {
            return None;
        }
        let named_server = || call.name.strip_prefix("mcp__")?.split_once("__").map(|(server, _)| server);
        self.draft.calls.push(RecordedCall {
            id: call.id.to_owned(),
            name: call.name.to_owned(),
            target: non_empty(call.target),
            started_at: call.timestamp,
            action: call.action,
            subject: call.subject.to_owned(),
            server: named_server().filter(|_| call.server.is_empty()).unwrap_or(call.server).to_owned(),
            input_hash: call.input_hash,
            input_chars: call.input_chars,
            request: self.draft.requests.len().checked_sub(1),
            ..RecordedCall::default()
        });
        match (call.action, skill_of_path(call.target)) {
            (Action::Read | Action::ReadPart, Some(skill)) => self.reads_skill(index, skill),
            (Action::Edit, Some(skill)) => self.edits_skill(skill),
            _ => {}
        }
        if let Some((early, at)) = self.early_results.remove(&key) {
            // It entered the context after the request that made the call, so it moves there.
            let input = &mut self.draft.inputs[at].1;
            let (size, timestamp) = (std::mem::take(&mut input.size), input.timestamp);
            self.answer(index, early.outcome, &early.error, size, timestamp);
            self.input(Origin::Result(Some(index)), size, timestamp, None);
        }
        Some(index)
    }

    pub fn call_index(&self, call_id: &str) -> Option<usize> {
        self.call_indexes.get(&key(call_id)).copied()
    }

    /// Gives the index of the call that it answers. `None` if that was answered before, or is still to come.
    pub fn result(&mut self, result: CallResult) -> Option<usize> {
        let CallResult { call_id, name, outcome, error, size, timestamp } = result;
        let index = self.call_index(call_id);
        match index {
            Some(index) if self.draft.calls[index].outcome.is_some() => return None,
            Some(index) => self.answer(index, outcome, error, size, timestamp),
            None if self.early_results.contains_key(&key(call_id)) => return None,
            None => {
                let (call_id, name, error) = (call_id.to_owned(), name.to_owned(), error.to_owned());
                let early = EarlyResult { call_id, name, outcome, error };
                self.early_results.insert(key(&early.call_id), (early, self.draft.inputs.len()));
            }
        }
        self.input(Origin::Result(index), size, timestamp, None);
        index
    }

    fn answer(&mut self, index: usize, outcome: Outcome, error: &str, size: Size, timestamp: Option<Timestamp>) {
        let call = &mut self.draft.calls[index];
        call.duration_ms = Some(timestamp.zip(call.started_at).map_or(0, |(end, start)| end.since(start)));
        call.outcome = Some(outcome);
        call.error = non_empty(error);
        call.result_chars = size.chars;
    }

    /// Text that entered the context and is no call's result.
    pub fn input(&mut self, origin: Origin, size: Size, timestamp: Option<Timestamp>, row: Option<RowKey>) {
        self.draft.inputs.push((self.draft.requests.len(), Input { origin, size, timestamp, row }));
    }

    /// A message from the user or the parent. The first is the agent's prompt.
    pub fn prompt(&mut self, text: &str, size: Size, timestamp: Option<Timestamp>, row: Option<RowKey>) {
        if self.draft.prompt.is_none() && !text.is_empty() {
            self.draft.prompt = Some(excerpt(text, row));
        }
        self.input(Origin::Prompt, size, timestamp, row);
    }

    /// Something that the agent said. The last is its result.
    pub fn reply(&mut self, text: &str, row: Option<RowKey>) {
        self.draft.result = Some(excerpt(text, row));
        self.draft.replied_in = self.draft.requests.len().checked_sub(1);
    }

    /// A use of a skill. Report its text too, as an [`Origin::Skill`]. With a `tool_use_id` of this agent's, it
    /// fails if that call does. A preload or an injection that comes again stays one use.
    pub fn skill(&mut self, skill: RecordedSkill) {
        if matches!(skill.source, SkillSource::Preloaded | SkillSource::Injected) {
            let first = *self.preloads.entry((skill.skill.clone(), skill.source)).or_insert(self.skills.len());
            if let Some((first, _)) = self.skills.get_mut(first) {
                first.loads += 1;
                first.reloads.push(SkillReload { timestamp: skill.timestamp, row_id: skill.row_id });
                return;
            }
        }
        let call = skill.tool_use_id.as_deref().and_then(|id| self.call_index(id));
        self.skills.push((skill, call));
    }

    /// For a command that prints a skill, or a call that reads several files. A call whose target is a `SKILL.md`
    /// needs no word.
    pub fn reads_skill(&mut self, call: usize, skill: &str) {
        let RecordedCall { id, started_at, .. } = &self.draft.calls[call];
        let mut of_call = self.skills.iter().rev().take_while(|(_, other)| *other == Some(call));
        if !of_call.any(|(read, _)| read.skill == skill) {
            let read = skill_use(skill, SkillSource::Read, "", *started_at);
            self.skills.push((RecordedSkill { tool_use_id: non_empty(id), ..read }, Some(call)));
        }
    }

    /// Reading a skill in order to change it is not using it.
    pub fn edits_skill(&mut self, skill: &str) {
        self.edited_skills.insert(skill.to_owned());
    }

    pub fn mark(&mut self, kind: MarkKind, text: &str, timestamp: Option<Timestamp>, row: Option<RowKey>) {
        let text = non_empty(&preview(text, EXCERPT_BYTES));
        self.draft.marks.push(Mark { kind, timestamp, text, row_id: row.map(RowKey::id) });
    }

    /// Report its summary after it, and the request that wrote the summary, if that is logged, as `is_compaction`.
    pub fn compaction(&mut self, compaction: Compaction) {
        self.input(Origin::Compaction, Size::default(), compaction.timestamp, None);
        self.draft.compactions.push((self.draft.requests.len(), compaction));
    }

    /// The tools on offer are not those of the request before.
    pub fn tools_changed(&mut self) {
        self.draft.tool_changes.push(self.draft.requests.len());
    }

    /// A wait that the log states, such as a compaction's duration.
    pub fn wait(&mut self, waiting_for: WaitingFor, from: Option<Timestamp>, to: Option<Timestamp>) {
        self.draft.waits.extend(from.zip(to).map(|(from, to)| (waiting_for, from, to)));
    }

    /// A dispatch or a resume. The agent is unfinished until `end_run`.
    pub fn begin_run(&mut self, call_id: &str, timestamp: Option<Timestamp>) {
        let agent = &mut self.draft;
        agent.runs.push(Run { tool_use_id: non_empty(call_id), started_at: timestamp, ended_at: None });
        (agent.status, agent.error) = (Status::Unfinished, None);
        self.was_active(timestamp);
    }

    /// The latest run had ended, and now takes another turn.
    pub fn go_on(&mut self) {
        (self.draft.status, self.draft.error) = (Status::Unfinished, None);
        if let Some(run) = self.draft.runs.last_mut() {
            run.ended_at = None;
        }
    }

    pub fn end_run(&mut self, status: Status, error: &str, timestamp: Option<Timestamp>) {
        self.was_active(timestamp);
        let agent = &mut self.draft;
        (agent.status, agent.error) = (status, non_empty(&preview(error, EXCERPT_BYTES)));
        if let Some(run) = agent.runs.last_mut() {
            run.ended_at = timestamp.or(agent.ended_at);
        }
    }

    /// Widens the agent's `started_at` and `ended_at` to this moment.
    pub fn was_active(&mut self, timestamp: Option<Timestamp>) {
        let agent = &mut self.draft;
        (agent.started_at, agent.ended_at) = (earliest(agent.started_at, timestamp), agent.ended_at.max(timestamp));
    }

    /// `agent.skills` stays `None` only if it used none and the format has not set it to an empty list, which says
    /// that there was a transcript to tell from.
    pub fn finish(mut self) -> RecordedAgent {
        self.add_lost_calls();
        self.add_skills();
        self.draft
    }

    fn add_lost_calls(&mut self) {
        let mut lost: Vec<_> = std::mem::take(&mut self.early_results).into_values().collect();
        lost.sort_by_key(|(_, at)| *at);
        for (early, at) in lost.into_iter().filter(|(early, _)| !early.name.is_empty()) {
            let Input { size, timestamp, .. } = self.draft.inputs[at].1;
            let call = Call { id: &early.call_id, name: &early.name, timestamp, ..Call::default() };
            if let Some(index) = self.call(call) {
                self.answer(index, early.outcome, &early.error, size, timestamp);
                self.draft.inputs[at].1.origin = Origin::Result(Some(index));
            }
        }
    }

    fn add_skills(&mut self) {
        let is_read = |skill: &RecordedSkill| skill.source == SkillSource::Read;
        self.skills.retain(|(skill, _)| !is_read(skill) || !self.edited_skills.contains(&skill.skill));
        for of_call in self.skills.chunk_by_mut(|(_, a), (_, b)| a == b) {
            let Some(call) = of_call[0].1.map(|index| &mut self.draft.calls[index]) else { continue };
            let is_alone = of_call.len() == 1;
            for (skill, _) in of_call {
                skill.ok &= call.outcome.is_none_or(|outcome| outcome == Outcome::Done);
                skill.row_id = skill.row_id.take().or(skill.tool_use_id.clone());
                // A result that holds several skills does not tell the size of each.
                if is_read(skill) && is_alone && call.outcome == Some(Outcome::Done) {
                    skill.size_chars = Some(call.result_chars).filter(|&chars| chars > 0);
                    call.read_skill = skill.skill.clone();
                }
            }
        }
        if !self.skills.is_empty() {
            self.skills.sort_by_key(|(skill, _)| skill.timestamp);
            let uses = join_pages(std::mem::take(&mut self.skills), &self.draft.calls);
            self.draft.skills.get_or_insert_default().extend(uses);
        }
    }
}
