//! A report with only its structure, its numbers, and what is plainly a name.
//!
//! This is an allow-list: each value is built from nothing, field by field, so a field that the model gains later is
//! left out until it is named here. Applying it twice changes nothing more.
#![allow(clippy::needless_update, reason = "a type may gain a field, which must then be left out")]

use super::names::{folder_names, is_plain, name, stand_in};
use crate::analysis::agent_type;
use crate::formats::is_generated_id;
use crate::model::*;
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;

pub fn summary(report: &Report) -> Report {
    Report {
        schema_version: report.schema_version,
        usage: report.usage,
        cost: cost(&report.cost),
        diagnostics: report.diagnostics.iter().map(diagnostic).collect(),
        is_incomplete: report.is_incomplete,
        lines: report.lines,
        prices_date: report.prices_date.clone(),
        ..Report::default()
    }
}

pub fn session(session: &Session) -> Session {
    Redaction::new(session, id).session(session)
}

/// For a page that hides its text: it finds its way by the ids, and never shows them.
pub fn session_with_ids(session: &Session) -> Session {
    let mut hidden = Redaction::new(session, str::to_owned).session(session);
    hidden.is_kept_only = session.is_kept_only;
    hidden.agents.iter_mut().zip(&session.agents).for_each(|(hidden, agent)| hidden.is_live = agent.is_live);
    hidden
}

/// A generated id stays. One that could spell a name, as a file's or a named agent's can, is replaced by its hash.
pub fn id(id: &str) -> String {
    let is_hexadecimal = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-' | b'_' | b'.'));
    if id == MAIN || is_hexadecimal || is_generated_id(id) {
        return id.to_owned();
    }
    format!("{:016x}", hash(id.as_bytes(), 0))
}

/// A message may quote a path, so it is made anew from the kind.
fn diagnostic(note: &Diagnostic) -> Diagnostic {
    let message = format!("When the logs were read: {}.", note.kind.replace('-', " "));
    let bare = Diagnostic::new(&note.kind, note.severity, None, message);
    Diagnostic { session_id: note.session_id.as_deref().map(id), count: note.count, ..bare }
}

/// For a list that is kept sorted, where the place of a stand-in would tell how the name begins.
fn sorted_names(names: &[String]) -> Vec<String> {
    let mut names: Vec<_> = names.iter().map(|it| name(it)).collect();
    names.sort();
    names
}

fn cost(cost: &Cost) -> Cost {
    let Cost { usd, is_lower_bound, missing_usd, .. } = *cost;
    Cost { usd, is_lower_bound, missing_usd, unpriced_models: sorted_names(&cost.unpriced_models) }
}

/// They stay in place, since requests refer to them by index.
fn models(models: &[ModelUsage]) -> Vec<ModelUsage> {
    models.iter().map(|it| ModelUsage { model: name(&it.model), usage: it.usage, cost: cost(&it.cost) }).collect()
}

/// Without their names and tasks, agents of one type would all read alike.
fn number_agents(agents: &mut [Agent]) {
    let mut by_type = FxHashMap::<String, Vec<&mut Agent>>::default();
    agents.iter_mut().for_each(|agent| by_type.entry(agent_type(agent).to_owned()).or_default().push(agent));
    for (label, alike) in by_type.into_iter().filter(|(_, alike)| alike.len() > 1) {
        alike.into_iter().zip(1..).for_each(|(agent, number)| agent.name = Some(format!("{label} {number}")));
    }
}

/// Builds a value from the fields that may be copied as they are, and those that are given. The rest stay empty.
macro_rules! keep {
    ($type:ident from $from:ident: $($copied:ident),* $(; $($field:ident: $value:expr),* $(,)?)?) => {
        $type { $($copied: Clone::clone(&$from.$copied),)* $($($field: $value,)*)? ..Default::default() }
    };
}

/// Of one session.
struct Redaction {
    id: fn(&str) -> String,
    folder_names: FxHashSet<String>,
    /// The longest first. A finding's message may hold any of them.
    hidden_names: RefCell<BTreeSet<(Reverse<usize>, String)>>,
}

impl Redaction {
    fn new(session: &Session, id: fn(&str) -> String) -> Self {
        Redaction { id, folder_names: folder_names(session), hidden_names: RefCell::default() }
    }

    fn name(&self, logged: &str) -> String {
        if logged.is_empty() || is_plain(logged) && !self.folder_names.contains(logged) {
            return logged.to_owned();
        }
        self.hidden_names.borrow_mut().insert((Reverse(logged.len()), logged.to_owned()));
        stand_in(logged)
    }

    fn maybe_name(&self, logged: &Option<String>) -> Option<String> {
        logged.as_deref().map(|logged| self.name(logged))
    }

    fn maybe_id(&self, id: &Option<String>) -> Option<String> {
        id.as_deref().map(self.id)
    }

    fn session(&self, session: &Session) -> Session {
        let mut agents: Vec<_> = session.agents.iter().map(|agent| self.agent(agent)).collect();
        number_agents(&mut agents);
        let task = |task: &Task| keep!(Task from task: status, updated_at; agent_id: (self.id)(&task.agent_id));
        let vote = |vote: &Vote| {
            keep!(Vote from vote: timestamp, turn, is_winning;
                voter_id: (self.id)(&vote.voter_id),
                target_id: (self.id)(&vote.target_id),
            )
        };
        keep!(Session from session: format, started_at, ended_at, usage, spend, inherited_usage, logged_cost_usd, owner, has_limits;
            id: (self.id)(&session.id),
            version: session.version.as_deref().map(name),
            agents: agents,
            cost: cost(&session.cost),
            models: models(&session.models),
            skills_offered: sorted_names(&session.skills_offered),
            agent_types_offered: sorted_names(&session.agent_types_offered),
            tasks: session.tasks.iter().map(task).collect(),
            findings: session.findings.iter().map(|finding| self.finding(finding)).collect(),
            votes: session.votes.iter().map(vote).collect(),
            winner_id: self.maybe_id(&session.winner_id),
        )
    }

    /// After the agents, which is where its names come from.
    fn finding(&self, finding: &Finding) -> Finding {
        let hide = |message: String, (_, logged): &(_, String)| match message.contains(logged) {
            true => message.replace(logged, &stand_in(logged)),
            false => message,
        };
        keep!(Finding from finding: kind, severity, timestamp, is_window_assumed;
            agent_id: (self.id)(&finding.agent_id),
            message: self.hidden_names.borrow().iter().fold(finding.message.clone(), hide),
        )
    }

    fn agent(&self, agent: &Agent) -> Agent {
        let run = |run: &Run| keep!(Run from run: started_at, ended_at; tool_use_id: self.maybe_id(&run.tool_use_id));
        let workflow = |it: &Workflow| Workflow { run_id: (self.id)(&it.run_id), ..Workflow::default() };
        let tool = |it: &ToolTotal| keep!(ToolTotal from it: calls, errors, duration_ms; name: self.name(&it.name));
        let call = |call: &ToolCall| {
            keep!(ToolCall from call: started_at, duration_ms, is_error, result_tokens, is_estimate, carry_usd, failure_usd, profile_row;
                id: (self.id)(&call.id),
                name: self.name(&call.name),
            )
        };
        let rebuild = |it: &CacheRebuild| keep!(CacheRebuild from it: cause, extra_usd, tokens, pause_ms, timestamp);
        let requests = &agent.requests;
        keep!(Agent from agent: linked_by, kind, status, troubled_descendants, started_at, ended_at, duration_ms,
                working_ms, time, usage, subtree_usage, is_partial;
            id: (self.id)(&agent.id),
            parent_id: self.maybe_id(&agent.parent_id),
            agent_ids: agent.agent_ids.iter().map(|own| id(own)).collect(),
            subagent_type: self.maybe_name(&agent.subagent_type),
            model: self.maybe_name(&agent.model),
            workflow: agent.workflow.as_ref().map(workflow),
            own_session_id: self.maybe_id(&agent.own_session_id),
            runs: agent.runs.iter().map(run).collect(),
            skills: agent.skills.as_ref().map(|skills| skills.iter().map(|skill| self.skill(skill)).collect()),
            cost: cost(&agent.cost),
            subtree_cost: cost(&agent.subtree_cost),
            models: models(&agent.models),
            context: agent.context.as_ref().map(|context| self.context(context)),
            profile: agent.profile.as_ref().map(|profile| self.profile(profile)),
            cache_rebuilds: agent.cache_rebuilds.iter().map(rebuild).collect(),
            requests: keep!(Requests from requests: model, started_at_ms, duration_ms, input_tokens, output_tokens,
                cache_read_input_tokens, cache_creation_input_tokens, usd),
            tools: agent.tools.iter().map(tool).collect(),
            tool_calls: agent.tool_calls.iter().map(call).collect(),
            marks: agent.marks.iter().map(|mark| keep!(Mark from mark: kind, timestamp)).collect(),
        )
    }

    fn skill(&self, skill: &SkillUse) -> SkillUse {
        keep!(SkillUse from skill: source, ok, timestamp, size_chars, carry_usd, loads, reload_usd, work;
            skill: self.name(&skill.skill),
            canonical_name: self.name(&skill.canonical_name),
            tool_use_id: self.maybe_id(&skill.tool_use_id),
        )
    }

    fn context(&self, context: &Context) -> Context {
        let compaction =
            |it: &Compaction| keep!(Compaction from it: timestamp, is_automatic, tokens_before, tokens_after);
        let window = |it: &ModelWindow| {
            keep!(ModelWindow from it: window_tokens, window_source, compacts_at_tokens, peak_tokens, peak_fill;
                model: self.name(&it.model),
            )
        };
        keep!(Context from context: last_tokens, is_last_unknown, peak_tokens, window_tokens, window_source,
                is_window_assumed, is_estimate, last_fill, peak_fill, compacts_at_tokens;
            windows: context.windows.iter().map(window).collect(),
            series: context.series.iter().map(|sample| keep!(Sample from sample: timestamp, tokens)).collect(),
            compactions: context.compactions.iter().map(compaction).collect(),
        )
    }

    /// Its rows stay in place, since calls refer to them by index.
    fn profile(&self, profile: &AgentProfile) -> AgentProfile {
        let target_id = |target: &String| format!("{:08x}", hash(target.as_bytes(), 0) >> 32);
        let row = |row: &AgentProfileRow| {
            keep!(AgentProfileRow from row: category, subject, loads, tokens, estimated_tokens, peak_tokens, usd,
                    whole_reads, too_large_reads;
                name: self.maybe_name(&row.name),
                server: self.maybe_name(&row.server),
                target_id: row.target.as_ref().map(target_id).or(row.target_id.clone()),
            )
        };
        keep!(AgentProfile from profile: peak_tokens, usd, stack, token_classes, cached_start_tokens, cache_lifetimes;
            rows: profile.rows.iter().map(row).collect(),
        )
    }
}
