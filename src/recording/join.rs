//! Joins two recordings of one session, each of which has something that the other lacks: as when a session goes on
//! after some of its logs were deleted.

use super::{Key, Origin, RecordedAgent, RecordedFile, Recording};
use crate::model::{LineCounts, MAIN, Status, Usage, add_counts, earliest};
use rustc_hash::{FxHashMap, FxHashSet};

impl Recording {
    /// All of its tokens, to tell the fuller of two copies.
    pub fn tokens(&self) -> u64 {
        self.agents.iter().map(RecordedAgent::tokens).fold(0, add_counts)
    }

    /// `later` was made after `self`, from the logs that were left.
    pub fn join(mut self, mut later: Recording) -> Recording {
        self.follow_moved_files(&later.files);
        let pairs = pair_agents(&self.agents, &later.agents);
        let ids = later.agents.iter().zip(&pairs).filter_map(|(agent, at)| Some((&agent.id, &self.agents[(*at)?].id)));
        let ids: FxHashMap<_, _> = ids.map(|(new, old)| (new.clone(), old.clone())).collect();
        let holders = self.agents.iter().enumerate().flat_map(|(at, agent)| agent.keys().map(move |key| (key, at)));
        let holders: FxHashMap<_, _> = holders.collect();

        let mut renewed = FxHashSet::default();
        let mut notes = std::mem::take(&mut later.diagnostics);
        for (mut agent, pair) in std::mem::take(&mut later.agents).into_iter().zip(pairs) {
            // Its start was copied from an agent whose log is gone, so linking could not tell.
            agent.take_out_keys(&|key| holders.get(&key).is_some_and(|holder| Some(*holder) != pair));
            agent.parent_id = agent.parent_id.map(|id| ids.get(&id).cloned().unwrap_or(id));
            let Some(at) = pair else {
                renewed.insert(agent.id.clone());
                self.agents.push(agent);
                continue;
            };
            // A saved session stays as it was unless the logs have more.
            if self.saved.is_some() && agent.tokens() <= self.agents[at].tokens() {
                continue;
            }
            let old = std::mem::take(&mut self.agents[at]);
            let is_renewed;
            (self.agents[at], is_renewed) = old.join(agent);
            if is_renewed {
                renewed.insert(self.agents[at].id.clone());
            }
        }
        if self.saved.is_some() && renewed.is_empty() {
            return self;
        }
        self.saved = None;

        notes.retain(|note| !is_about_missing_logs(&note.kind) && !self.diagnostics.contains(note));
        self.diagnostics.extend(notes);
        self.join_files(std::mem::take(&mut later.files));
        self.join_descriptions(later, &renewed);
        self.arrange();
        self.recount_missing_transcripts();
        self
    }

    /// `output` is what the same run printed. The logs hold more, but may not say how it ended or what it cost.
    pub fn learn_from_output(&mut self, output: &Recording) {
        if output.inherited_usage == Usage::default() {
            self.logged_cost_usd = self.logged_cost_usd.or(output.logged_cost_usd);
        }
        let Some(told) = output.agents.iter().find(|agent| agent.id == MAIN) else { return };
        let Some(main) = self.agents.iter_mut().find(|agent| agent.id == MAIN) else { return };
        let last_request = main.requests.last().and_then(|request| request.timestamp);
        let was_resumed = told.ended_at.is_some() && last_request > told.ended_at;
        if told.status == Status::Failed && main.status == Status::Unfinished && !was_resumed {
            main.status = Status::Failed;
            main.error.clone_from(&told.error);
        }
    }

    /// `renewed` are the agents whose own log the later copy had.
    fn join_descriptions(&mut self, later: Recording, renewed: &FxHashSet<String>) {
        let has_main = renewed.contains(MAIN);
        let pick = |old: &mut Option<String>, new: Option<String>| {
            if new.is_some() && (has_main || old.is_none()) {
                *old = new;
            }
        };
        if later.has_logged_title || self.title.is_none() {
            self.has_logged_title |= later.has_logged_title;
            pick(&mut self.title, later.title);
        }
        pick(&mut self.winner_id, later.winner_id);
        self.project = self.project.take().or(later.project);
        self.branch = self.branch.take().or(later.branch);
        self.version = self.version.take().or(later.version);
        self.owner = self.owner.take().or(later.owner);
        self.logged_cost_usd = later.logged_cost_usd.filter(|_| has_main).or(self.logged_cost_usd);
        self.is_total_exact &= later.is_total_exact || renewed.is_empty();
        self.teammate_key = self.teammate_key.or(later.teammate_key);
        self.tasks.retain(|task| !renewed.contains(&task.agent_id));
        self.tasks.extend(later.tasks.into_iter().filter(|task| renewed.contains(&task.agent_id)));
        add_new(&mut self.votes, later.votes);
        add_new(&mut self.pull_requests, later.pull_requests);
        add_new(&mut self.skills_offered, later.skills_offered);
        add_new(&mut self.agent_types_offered, later.agent_types_offered);
        self.skills_offered.sort();
        self.agent_types_offered.sort();
    }

    fn join_files(&mut self, later: Vec<RecordedFile>) {
        for file in later {
            let is_same = |old: &RecordedFile| {
                let is_rewritten_document = old.lines.read == 0 && file.fingerprint != 0;
                old.path == file.path && (old.fingerprint == file.fingerprint || is_rewritten_document)
            };
            match self.files.iter().position(is_same) {
                Some(at) if file.extent() >= self.files[at].extent() => self.files[at] = file,
                None if file.fingerprint != 0 => self.files.push(file),
                _ => {}
            }
        }
    }

    /// The same logs may now be in another folder, or opened from another level.
    fn follow_moved_files(&mut self, later: &[RecordedFile]) {
        let now: FxHashMap<_, _> = later.iter().filter_map(|file| Some((file.identity()?, &file.path))).collect();
        let is_there: FxHashSet<_> = later.iter().map(|file| &file.path).collect();
        let mut moves = FxHashMap::default();
        for file in self.files.iter_mut().filter(|file| !is_there.contains(&file.path)) {
            if let Some(&path) = file.identity().and_then(|identity| now.get(&identity)) {
                moves.insert(std::mem::replace(&mut file.path, path.clone()), path);
            }
        }
        for source in self.agents.iter_mut().flat_map(|agent| &mut agent.sources) {
            if let Some(&path) = moves.get(&source.path) {
                source.path.clone_from(path);
            }
        }
    }

    /// The earlier copy's notes stay only as far as agents still lack their logs.
    fn recount_missing_transcripts(&mut self) {
        if self.agents.first().is_some_and(|main| !main.is_partial) {
            self.diagnostics.retain(|note| note.kind != "missing-main");
        }
        let noted = self.diagnostics.iter().filter(|note| note.kind == "missing-transcript").map(|note| note.count);
        let partial = self.agents.iter().filter(|agent| agent.is_partial).count() as u64;
        for _ in partial..noted.sum::<u64>().min(self.agents.len() as u64) {
            self.withdraw_missing_transcript();
        }
    }
}

fn is_about_missing_logs(kind: &str) -> bool {
    kind.starts_with("missing-") || ["empty-transcript", "unknown-time-zone", "bad-file"].contains(&kind)
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// For each agent of `new`, its place in `old`. An agent's id can depend on which other logs are there.
fn pair_agents(old: &[RecordedAgent], new: &[RecordedAgent]) -> Vec<Option<usize>> {
    fn names(agent: &RecordedAgent) -> impl Iterator<Item = &String> {
        [&agent.id].into_iter().chain(&agent.agent_ids)
    }
    fn first_call(agent: &RecordedAgent) -> Option<&String> {
        agent.runs.first()?.tool_use_id.as_ref()
    }
    let mut by_name = FxHashMap::default();
    let mut by_call = FxHashMap::default();
    for (at, agent) in old.iter().enumerate() {
        by_name.extend(names(agent).map(|name| (name, at)));
        by_call.extend(first_call(agent).map(|call| (call, at)));
    }
    let place = |agent: &RecordedAgent| {
        // One call can start several agents, so it identifies only one that is known by nothing else.
        let lacks_log = |agent: &RecordedAgent| agent.is_partial || agent.requests.is_empty();
        let by_dispatch = || by_call.get(first_call(agent)?).filter(|&&at| lacks_log(agent) || lacks_log(&old[at]));
        names(agent).find_map(|name| by_name.get(name)).or_else(by_dispatch).copied()
    };
    new.iter().map(place).collect()
}

impl RecordedFile {
    /// The same wherever the file lies and however it has grown. `None` for one that is empty or holds other sessions too.
    pub fn identity(&self) -> Option<u64> {
        let is_own = self.fingerprint != 0 && !self.is_shared;
        let name = self.path.rsplit('/').next().unwrap_or_default();
        is_own.then(|| crate::scan::hash(name.as_bytes(), self.fingerprint.into()))
    }

    /// How much of it was read, to compare two readings of one file.
    pub fn extent(&self) -> (u64, bool, u64) {
        let LineCounts { read, recovered, reported, pending, .. } = self.lines;
        (read.saturating_add(recovered), !self.is_failed, reported.saturating_add(pending))
    }
}

impl RecordedAgent {
    fn tokens(&self) -> u64 {
        let tokens = self.requests.iter().map(|it| add_counts(it.usage.prompt_tokens(), it.usage.output_tokens));
        tokens.fold(0, add_counts)
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        self.requests.iter().filter_map(|request| request.key)
    }

    fn fullness(&self) -> impl Ord + use<> {
        (self.tokens(), self.calls.len(), self.inputs.len(), !self.is_partial)
    }

    /// Also tells whether the later copy had the agent's own log.
    fn join(self, mut later: RecordedAgent) -> (RecordedAgent, bool) {
        let (old_keys, new_keys): (FxHashSet<_>, FxHashSet<_>) = (self.keys().collect(), later.keys().collect());
        if !old_keys.is_subset(&new_keys) && !new_keys.is_subset(&old_keys) {
            later.take_out_keys(&|key| old_keys.contains(&key));
            return (self.append(later), true);
        }
        if later.fullness() >= self.fullness() {
            (later.with_mentions_in(self, false), true)
        } else {
            (self.with_mentions_in(later, true), false)
        }
    }

    /// What an agent's parent and its sidecar say of it may be only in the copy that lacks its own log.
    fn with_mentions_in(mut self, other: RecordedAgent, is_other_later: bool) -> RecordedAgent {
        if !is_other_later && !other.is_partial {
            self.id = other.id;
        }
        let has_dispatch = |agent: &RecordedAgent| agent.runs.iter().any(|run| run.tool_use_id.is_some());
        let is_better_linked = other.linked_by.is_some_and(|link| self.linked_by.is_none_or(|own| link < own));
        if is_better_linked {
            (self.parent_id, self.linked_by, self.kind) = (other.parent_id, other.linked_by, other.kind);
        }
        let other_has_dispatch = other.runs.iter().any(|run| run.tool_use_id.is_some());
        if is_better_linked || other_has_dispatch && !has_dispatch(&self) {
            self.subagent_type = other.subagent_type.clone().or(self.subagent_type);
        }
        self.name = self.name.or(other.name);
        self.subagent_type = self.subagent_type.or(other.subagent_type);
        self.description = self.description.or(other.description);
        self.workflow = self.workflow.or(other.workflow);
        self.prompt = self.prompt.or(other.prompt);

        // Its parent hears of its end, and may resume it.
        let knows_more = other.ended_at >= self.ended_at && other.status != Status::Unfinished;
        let is_news = is_other_later && (self.status == Status::Unfinished || other.runs.len() > self.runs.len());
        if other_has_dispatch && knows_more && (is_news || !is_other_later) {
            (self.runs, self.status, self.error) = (other.runs, other.status, other.error);
            self.ended_at = other.ended_at;
        } else if let (Some(own), Some(first)) = (self.runs.first_mut(), other.runs.first()) {
            own.tool_use_id = own.tool_use_id.take().or(first.tool_use_id.clone());
            own.started_at = earliest(own.started_at, first.started_at);
        }
        self.started_at = earliest(self.started_at, other.started_at);
        self
    }

    /// For an agent with several files, of which the earlier are gone.
    fn append(mut self, later: RecordedAgent) -> RecordedAgent {
        let (requests, calls) = (self.requests.len(), self.calls.len());
        let known_rows: FxHashSet<_> = self.inputs.iter().filter_map(|(_, input)| input.row).collect();
        for (before, mut input) in later.inputs {
            if let Origin::Result(Some(call)) = &mut input.origin {
                *call += calls;
            } else if input.row.is_some_and(|row| known_rows.contains(&row)) {
                continue;
            }
            self.inputs.push((before + requests, input));
        }
        for mut call in later.calls {
            call.request = call.request.map(|at| at + requests);
            self.calls.push(call);
        }
        for mut reading in later.limits {
            reading.request = reading.request.map(|at| at + requests);
            self.limits.push(reading);
        }
        self.requests.extend(later.requests);
        self.compactions.extend(later.compactions.into_iter().map(|(before, it)| (before + requests, it)));
        self.tool_changes.extend(later.tool_changes.into_iter().map(|before| before + requests));
        if let Some(skills) = later.skills {
            add_new(self.skills.get_or_insert_default(), skills);
        }
        add_new(&mut self.agent_ids, later.agent_ids);
        add_new(&mut self.marks, later.marks);
        add_new(&mut self.messages, later.messages);
        add_new(&mut self.waits, later.waits);
        add_new(&mut self.windows, later.windows);
        add_new(&mut self.sources, later.sources);
        for run in later.runs {
            match self.runs.last_mut() {
                Some(last) if self.id == MAIN || run.started_at <= last.started_at => last.ended_at = run.ended_at,
                _ => self.runs.push(run),
            }
        }
        if later.result.is_some() {
            (self.result, self.replied_in) = (later.result, later.replied_in.map(|at| at + requests));
        }
        (self.status, self.error) = (later.status, later.error);
        self.model = later.model.or(self.model);
        self.ended_at = self.ended_at.max(later.ended_at);
        self.has_unlogged_spend |= later.has_unlogged_spend;
        self.is_total_exact = false;
        self
    }
}
