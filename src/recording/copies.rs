//! Takes out of a recording what belongs to another session, such as the history that a fork begins with.

use super::{Copied, Key, Origin, RecordedAgent, Recording, RowKey, Size, WaitingFor};
use crate::model::{AgentKind, Excerpt, MAIN, SkillSource, Status, Timestamp, Usage};
use crate::scan::preview;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

const TITLE_BYTES: usize = 100;

/// What the other sessions of a library mean for one recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settlement {
    /// The keys that another session owns, sorted.
    pub foreign: Vec<Key>,
    /// Requests for which another copy has a higher, and so later, count of output.
    pub outputs: Vec<(Key, u64)>,
    /// The sessions in which its teammates ran.
    pub teammates: Vec<(Key, String)>,
}

/// What was taken out of an agent.
#[derive(Default)]
pub struct Taken {
    pub usage: Usage,
    /// Each call's id and time.
    calls: Vec<(String, Option<Timestamp>)>,
    has_first_prompt: bool,
}

impl Settlement {
    pub fn is_empty(&self) -> bool {
        *self == Settlement::default()
    }
}

impl Recording {
    pub fn settle(&mut self, settlement: &Settlement) {
        let outputs: FxHashMap<_, _> = settlement.outputs.iter().copied().collect();
        for request in self.agents.iter_mut().flat_map(|agent| &mut agent.requests) {
            if let Some(&output) = request.key.and_then(|key| outputs.get(&key)).filter(|_| request.usage.requests > 0)
            {
                request.usage.output_tokens = request.usage.output_tokens.max(output);
            }
        }
        if !settlement.foreign.is_empty() {
            let is_foreign = |key: Key| settlement.foreign.binary_search(&key).is_ok();
            let taken = self.agents.iter_mut().map(|agent| agent.take_out_keys(&is_foreign)).collect();
            self.follow_up(taken);
        }
        for at in 0..self.agents.len() {
            let agent = &mut self.agents[at];
            let Some((_, session)) = settlement.teammates.iter().find(|(key, _)| agent.teammate_key == Some(*key))
            else {
                continue;
            };
            agent.own_session_id = Some(session.clone());
            if std::mem::take(&mut agent.is_partial) {
                self.withdraw_missing_transcript();
            }
        }
    }

    /// For a format that can tell a fork's history only beside the original, once that is gone.
    pub fn take_out_history(&mut self, requests: usize) {
        let mut taken: Vec<_> = self.agents.iter().map(|_| Taken::default()).collect();
        if let (Some(main), Some(taken)) = (self.agents.first_mut(), taken.first_mut()) {
            let is_copy: Vec<_> = (0..main.requests.len()).map(|at| at < requests).collect();
            *taken = main.take_out(&is_copy, &FxHashSet::default());
        }
        self.follow_up(taken);
    }

    /// Takes out what followed from the copied requests: the agents that they started, their tasks and their title.
    fn follow_up(&mut self, taken: Vec<Taken>) {
        let mut copied_calls: FxHashSet<_> = taken.iter().flat_map(|it| &it.calls).map(|(id, _)| id.clone()).collect();
        let answered = self.agents.iter().flat_map(|agent| &agent.calls).filter(|call| call.outcome.is_some());
        let answered: FxHashSet<_> = answered.map(|call| call.id.clone()).collect();
        let copied_times: FxHashSet<_> = taken.iter().flat_map(|it| &it.calls).filter_map(|(_, at)| *at).collect();
        self.tasks.retain(|task| task.updated_at.is_none_or(|at| !copied_times.contains(&at)));

        for (mut agent, taken) in std::mem::take(&mut self.agents).into_iter().zip(taken) {
            self.inherited_usage.add(&taken.usage);
            if agent.id == MAIN && taken.has_first_prompt && !self.has_logged_title {
                self.title = agent.opening().map(|text| preview(&text, TITLE_BYTES));
            }
            let calls = || agent.runs.iter().filter_map(|run| run.tool_use_id.as_ref());
            let is_started_elsewhere = calls().next().is_some() && calls().all(|call| copied_calls.contains(call));
            // A fork takes over the agents that were still running.
            let has_moved = taken.usage.requests > 0 && !calls().any(|call| answered.contains(call));
            let is_only_mentioned = agent.requests.is_empty() && (agent.is_partial || agent.sources.is_empty());
            if agent.id != MAIN && is_only_mentioned && (is_started_elsewhere || has_moved) {
                copied_calls.extend(agent.calls.drain(..).map(|call| call.id));
                if agent.is_partial {
                    self.withdraw_missing_transcript();
                }
            } else {
                self.agents.push(agent);
            }
        }
        self.arrange();
    }

    /// One of the agents that it was noted for lacks nothing after all.
    pub(super) fn withdraw_missing_transcript(&mut self) {
        if let Some(at) = self.diagnostics.iter().rposition(|note| note.kind == "missing-transcript") {
            match self.diagnostics[at].count {
                0 | 1 => _ = self.diagnostics.remove(at),
                _ => self.diagnostics[at].count -= 1,
            }
        }
    }
}

impl RecordedAgent {
    pub fn take_out_keys(&mut self, is_foreign: &dyn Fn(Key) -> bool) -> Taken {
        let is_copy: Vec<_> = self.requests.iter().map(|request| request.key.is_some_and(is_foreign)).collect();
        // Two sessions can begin with the same words, so a message is a copy only beside other signs of one.
        let has_copies = is_copy.contains(&true)
            || self.inherits_history
            || self.messages.iter().any(|message| message.copied > Copied::Perhaps);
        let copied_messages = self.messages.iter().filter(|message| has_copies && is_foreign(message.key));
        let rows: FxHashSet<_> = copied_messages.map(|message| message.row).collect();
        if rows.is_empty() && !is_copy.contains(&true) { Taken::default() } else { self.take_out(&is_copy, &rows) }
    }

    /// `is_copy` has an entry for each request, and `rows` are those of the copied messages.
    fn take_out(&mut self, is_copy: &[bool], rows: &FxHashSet<RowKey>) -> Taken {
        let mut taken = Taken::default();
        let is_copied = |request: Option<usize>| request.and_then(|at| is_copy.get(at)) == Some(&true);
        let own_before = places_left(is_copy.iter().copied());
        let moved = |before: usize| own_before[before.min(is_copy.len())];
        let history = is_copy.iter().take_while(|is_copy| **is_copy).count();
        let row_ids: FxHashSet<_> = rows.iter().map(|row| row.id()).collect();
        let is_copied_row = |id: &Option<String>| id.as_ref().is_some_and(|id| row_ids.contains(id));
        // Where messages have no keys, as in a report without text, those before the last copied request are copies.
        let history_end = self.requests[..history].last().and_then(|it| it.ended_at.or(it.timestamp));
        let history_end = history_end.filter(|_| self.messages.is_empty() && rows.is_empty());
        let is_early = |at: Option<Timestamp>| at.zip(history_end).is_some_and(|(at, end)| at <= end);

        let mut copied_until = None;
        for (request, &is_copy) in std::mem::take(&mut self.requests).into_iter().zip(is_copy) {
            if !is_copy {
                self.requests.push(request);
                continue;
            }
            copied_until = copied_until.max(request.ended_at).max(request.timestamp);
            if request.usage.requests > 0 {
                taken.usage.add(&request.usage);
            }
        }
        let is_copied_call: Vec<_> = self.calls.iter().map(|call| is_copied(call.request)).collect();
        let calls_before = places_left(is_copied_call.iter().copied());
        for (mut call, &is_copy) in std::mem::take(&mut self.calls).into_iter().zip(&is_copied_call) {
            if is_copy {
                taken.calls.push((call.id, call.started_at));
            } else {
                call.request = call.request.map(moved);
                self.calls.push(call);
            }
        }

        let is_in_history = |before: usize| before < history;
        let mut gone_compactions = Vec::new();
        self.compactions.retain_mut(|(before, compaction)| {
            if is_copied_row(&compaction.row_id) || is_in_history(*before) {
                gone_compactions.push(compaction.timestamp);
                return false;
            }
            *before = moved(*before);
            true
        });
        self.waits.retain(|(what, _, end)| *what != WaitingFor::Compaction || !gone_compactions.contains(&Some(*end)));
        self.inputs.retain_mut(|(before, input)| {
            let is_gone = match &mut input.origin {
                Origin::Result(Some(call)) => {
                    let is_gone = is_copied_call.get(*call) != Some(&false);
                    *call = calls_before[(*call).min(is_copied_call.len())];
                    is_gone
                }
                Origin::Result(None) => is_copied(before.checked_sub(1)),
                Origin::Compaction => gone_compactions.contains(&input.timestamp),
                Origin::Prompt if is_in_history(*before) && history_end.is_some() => true,
                _ => input.row.is_some_and(|row| rows.contains(&row)),
            };
            if is_in_history(*before) && input.origin != Origin::SystemPrompt {
                input.size = Size::default();
            }
            *before = moved(*before);
            !is_gone
        });
        self.tool_changes.iter_mut().for_each(|before| *before = moved(*before));
        self.limits.retain(|reading| !is_copied(reading.request) && reading.row.is_none_or(|row| !rows.contains(&row)));
        self.limits.iter_mut().for_each(|reading| reading.request = reading.request.map(moved));
        self.marks.retain(|mark| !is_copied_row(&mark.row_id) && !is_early(mark.timestamp));
        self.messages.retain(|message| !rows.contains(&message.row));
        self.inherits_history |= history > 0;

        let copied_calls: FxHashSet<_> = taken.calls.iter().map(|(id, _)| id).collect();
        if let Some(skills) = &mut self.skills {
            let opening_row = skills.iter().position(|skill| is_copied_row(&skill.row_id));
            taken.has_first_prompt = opening_row == Some(0);
            skills.retain(|skill| {
                let is_of_copy = skill.tool_use_id.as_ref().is_some_and(|call| copied_calls.contains(call));
                let is_of_message = match skill.source {
                    SkillSource::Typed | SkillSource::Preloaded => {
                        is_copied_row(&skill.row_id) || is_early(skill.timestamp)
                    }
                    _ => false,
                };
                skill.source == SkillSource::Forked || !is_of_copy && !is_of_message
            });
        }
        if history > 0 {
            self.recount_injected_skills();
        }
        if self.prompt.as_ref().is_some_and(|prompt| is_copied_row(&prompt.row_id)) {
            taken.has_first_prompt = true;
            self.take_next_prompt();
        }
        if is_copied(self.replied_in) {
            self.result = None;
        }
        self.replied_in = self.replied_in.filter(|_| self.result.is_some()).map(moved);
        self.narrow_times(copied_until);
        taken
    }

    /// A hook's skill is one use however often it is loaded, and some of its loads were in the history.
    fn recount_injected_skills(&mut self) {
        let Some(skills) = &mut self.skills else { return };
        skills.retain_mut(|skill| {
            if skill.source != SkillSource::Injected {
                return true;
            }
            let inputs = self.inputs.iter().map(|(_, input)| input);
            let loads = inputs.filter(|it| matches!(&it.origin, Origin::Skill(name) if *name == skill.skill));
            let loads: Vec<_> = loads.filter(|input| input.size.chars > 0).collect();
            skill.loads = skill.loads.min(loads.len() as u64);
            if let Some(first) = loads.first() {
                (skill.timestamp, skill.row_id) = (first.timestamp, first.row.map(RowKey::id));
            }
            skill.reloads.drain(..skill.reloads.len().saturating_sub(loads.len().saturating_sub(1)));
            !loads.is_empty()
        });
        skills.sort_by_key(|skill| (skill.source != SkillSource::Forked, skill.timestamp));
    }

    fn take_next_prompt(&mut self) {
        let next = self.messages.iter().find_map(|message| Some((message.prompt.clone()?, message.row.id())));
        match (&mut self.prompt, self.kind) {
            (prompt, AgentKind::Main) => *prompt = next.map(|(text, id)| Excerpt { text, row_id: Some(id) }),
            // A subagent's prompt is what it was dispatched with.
            (Some(prompt), _) => prompt.row_id = None,
            (None, _) => {}
        }
    }

    /// Without a dispatch to date it, an agent begins with its own first work.
    fn narrow_times(&mut self, copied_until: Option<Timestamp>) {
        if self.runs.iter().any(|run| run.tool_use_id.is_some()) {
            return;
        }
        let requests = self.requests.iter().flat_map(|request| [request.timestamp, request.ended_at]);
        let own: Vec<_> = requests.chain(self.messages.iter().map(|message| message.timestamp)).flatten().collect();
        if self.requests.is_empty() && self.messages.is_empty() {
            (self.started_at, self.ended_at, self.model) = (None, None, None);
            (self.status, self.error) = (Status::Unfinished, None);
            self.runs.clear();
            self.sources.clear();
            self.skills = self.skills.take().filter(|skills| !skills.is_empty());
            return;
        }
        let prompts = self.inputs.iter().filter(|(_, input)| input.origin == Origin::Prompt && input.size.chars > 0);
        let first = own.iter().copied().chain(prompts.filter_map(|(_, input)| input.timestamp)).min();
        self.started_at = first.max(self.started_at);
        if self.ended_at <= copied_until {
            self.ended_at = own.iter().copied().max();
        }
        self.runs.retain(|run| run.ended_at.is_none() || run.ended_at >= self.started_at);
        if let Some(run) = self.runs.first_mut() {
            run.started_at = run.started_at.max(self.started_at);
        }
    }

    /// The first thing that the user typed.
    fn opening(&self) -> Option<String> {
        let prompt = self.messages.iter().find_map(|message| Some((message.timestamp, message.prompt.clone()?)));
        let typed = self.skills.iter().flatten().find(|skill| skill.source == SkillSource::Typed);
        let command = typed.map(|it| (it.timestamp, format!("/{} {}", it.skill, it.args.as_deref().unwrap_or(""))));
        command.into_iter().chain(prompt).min_by_key(|(at, _)| *at).map(|(_, text)| text)
    }
}

/// For each place in a list, and for its end: how many items before it are not taken out.
fn places_left(is_taken: impl Iterator<Item = bool>) -> Vec<usize> {
    let mut places = vec![0];
    for is_taken in is_taken {
        places.push(places[places.len() - 1] + usize::from(!is_taken));
    }
    places
}
