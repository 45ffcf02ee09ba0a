//! A recording with only its structure, its numbers, and what is plainly a name. All output without text is made of these.
//!
//! This is an allow-list: each value is built from nothing, field by field, so a field that the recording gains later is
//! left out until it is named here. Applying it twice changes nothing more.
#![allow(clippy::needless_update, reason = "a type may gain a field, which must then be left out")]

use super::names::{self, Ids, Names};
use crate::analysis::error_without_text;
use crate::model::{
    AgentKind, Compaction, Cost, Diagnostic, Mark, Report, Run, Settings, SkillReload, Task, Vote, Workflow,
};
use crate::recording::*;
use rustc_hash::FxHashMap;

/// Builds a value from the fields that may be copied as they are, and those that are given. The rest stay empty.
macro_rules! keep {
    ($type:ident from $from:ident: $($copied:ident),* $(; $($field:ident: $value:expr),* $(,)?)?) => {
        $type { $($copied: Clone::clone(&$from.$copied),)* $($($field: $value,)*)? ..Default::default() }
    };
}
pub(crate) use keep;

/// A report's totals and notes.
pub fn summary(report: &Report) -> Report {
    keep!(Report from report: schema_version, usage, is_incomplete, lines, prices_date;
        cost: cost(&report.cost),
        diagnostics: report.diagnostics.iter().map(diagnostic).collect(),
    )
}

/// The user's prices and windows, under the names that their models have without text.
pub fn settings(settings: &Settings) -> Settings {
    keep!(Settings from settings: window_tokens, tiers;
        prices: settings.prices.as_ref().map(|all| all.iter().map(|(id, price)| (names::model(id), *price)).collect()),
        windows: settings.windows.as_ref().map(|all| all.iter().map(|(id, size)| (names::model(id), *size)).collect()),
    )
}

pub fn cost(cost: &Cost) -> Cost {
    keep!(Cost from cost: usd, is_lower_bound, missing_usd;
        unpriced_models: sorted(cost.unpriced_models.iter().map(|model| names::model(model))),
    )
}

pub fn recording(recording: &Recording, ids: Ids) -> Recording {
    let names = Names::of(recording, ids);
    let mut agents: Vec<_> = recording.agents.iter().map(|it| agent(it, &names)).collect();
    number_agents(&mut agents);
    let task = |task: &Task| keep!(Task from task: status, updated_at; agent_id: names.id(&task.agent_id));
    let vote = |vote: &Vote| {
        keep!(Vote from vote: timestamp, turn, is_winning;
            voter_id: names.id(&vote.voter_id),
            target_id: names.id(&vote.target_id),
        )
    };
    let pull_request = |it: &PullRequest| {
        keep!(PullRequest from it: number, timestamp, owns_branch;
            repository: stand_in_as("repository", &it.repository),
            branch: branch(&it.branch),
        )
    };
    let file = |file: &RecordedFile| {
        keep!(RecordedFile from file: lines, is_failed, is_shared;
            path: target_stand_in(&file.path),
            diagnostics: file.diagnostics.iter().map(diagnostic).collect(),
        )
    };
    let mut bare = keep!(Recording from recording: format, owner, inherited_usage, logged_cost_usd, is_total_exact,
            owned_keys, teammate_key;
        id: names.id(&recording.id),
        project: recording.project.as_deref().map(|project| stand_in_as("project", project)),
        branch: recording.branch.as_deref().map(branch),
        version: recording.version.as_deref().map(names::name),
        agents: agents,
        skills_offered: sorted(recording.skills_offered.iter().map(|it| names::name(it))),
        agent_types_offered: sorted(recording.agent_types_offered.iter().map(|it| names::name(it))),
        tasks: recording.tasks.iter().map(task).collect(),
        votes: recording.votes.iter().map(vote).collect(),
        winner_id: names.maybe_id(&recording.winner_id),
        pull_requests: recording.pull_requests.iter().map(pull_request).collect(),
        files: recording.files.iter().map(file).collect(),
        diagnostics: recording.diagnostics.iter().map(diagnostic).collect(),
        is_without_text: true,
    );
    bare.saved = recording.saved.as_deref().map(|saved| crate::upgrade::without_text(saved, &bare, &names).into());
    bare
}

/// A message may quote a path, so it is made anew from the kind.
fn diagnostic(note: &Diagnostic) -> Diagnostic {
    let kind = names::name(&note.kind);
    keep!(Diagnostic from note: severity, count;
        message: format!("When the logs were read: {}.", kind.replace('-', " ")),
        kind: kind,
        session_id: note.session_id.as_deref().map(names::id),
    )
}

fn branch(name: &str) -> String {
    stand_in_as("branch", name)
}

/// In a list that was sorted, the place of a stand-in would tell how its name begins.
fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

/// Without their names and tasks, agents of one type would all read alike.
fn number_agents(agents: &mut [RecordedAgent]) {
    let mut by_type = FxHashMap::<String, Vec<&mut RecordedAgent>>::default();
    for agent in agents.iter_mut().filter(|agent| agent.kind != AgentKind::Main) {
        let label = agent.subagent_type.clone().unwrap_or_else(|| super::json_name(&agent.kind));
        by_type.entry(label).or_default().push(agent);
    }
    for (label, alike) in by_type.into_iter().filter(|(_, alike)| alike.len() > 1) {
        for (agent, number) in alike.into_iter().zip(1..) {
            agent.name = Some(format!("{label} {number}"));
        }
    }
}

fn agent(agent: &RecordedAgent, names: &Names) -> RecordedAgent {
    let run = |run: &Run| keep!(Run from run: started_at, ended_at; tool_use_id: names.maybe_id(&run.tool_use_id));
    let workflow = |it: &Workflow| Workflow { run_id: names.id(&it.run_id), ..Workflow::default() };
    let skill = |skill: &RecordedSkill| {
        keep!(RecordedSkill from skill: source, loads, ok, timestamp, size_chars;
            skill: names.name(&skill.skill),
            reloads: skill.reloads.iter().map(|reload| keep!(SkillReload from reload: timestamp)).collect(),
            tool_use_id: names.maybe_id(&skill.tool_use_id),
        )
    };
    let input = |(after, input): &(usize, Input)| {
        (*after, keep!(Input from input: size, timestamp; origin: origin(&input.origin, names)))
    };
    let compaction = |(after, it): &(usize, Compaction)| {
        (*after, keep!(Compaction from it: timestamp, is_automatic, tokens_before, tokens_after))
    };
    let window = |it: &WindowEvidence| keep!(WindowEvidence from it: tokens, source; model: names::model(&it.model));
    let limit = |it: &LimitReading| {
        keep!(LimitReading from it: timestamp, minutes, resets_at, percent, is_refusal, request, is_of_model_family;
            local_reset: it.local_reset.as_ref().map(local_reset),
            limit: names::name(&it.limit),
        )
    };
    keep!(RecordedAgent from agent: linked_by, kind, status, started_at, ended_at, is_partial, has_unlogged_spend,
            inherits_history, is_total_exact, tool_changes, waits, deferred_tools, teammate_key;
        id: names.id(&agent.id),
        parent_id: names.maybe_id(&agent.parent_id),
        agent_ids: agent.agent_ids.iter().map(|own| names::id(own)).collect(),
        subagent_type: names.maybe_name(&agent.subagent_type),
        model: agent.model.as_deref().map(names::model),
        workflow: agent.workflow.as_ref().map(workflow),
        own_session_id: names.maybe_id(&agent.own_session_id),
        runs: agent.runs.iter().map(run).collect(),
        skills: agent.skills.as_ref().map(|skills| skills.iter().map(skill).collect()),
        marks: agent.marks.iter().map(|mark| keep!(Mark from mark: kind, timestamp)).collect(),
        requests: agent.requests.iter().map(request).collect(),
        unlogged_requests: agent.unlogged_requests.iter().map(request).collect(),
        calls: calls(&agent.calls, names),
        inputs: agent.inputs.iter().map(input).collect(),
        compactions: agent.compactions.iter().map(compaction).collect(),
        windows: agent.windows.iter().map(window).collect(),
        limits: agent.limits.iter().map(limit).collect(),
        // That it has a transcript, and not where.
        sources: agent.sources.first().map(|_| Source::default()).into_iter().collect(),
    )
}

/// A zone's name has a few words, as `America/Argentina/Buenos_Aires` does.
fn local_reset(reset: &LocalReset) -> LocalReset {
    let is_zone =
        reset.zone.len() <= 40 && reset.zone.chars().all(|it| it.is_ascii_alphanumeric() || "/_+-".contains(it));
    keep!(LocalReset from reset: month_and_day, minute_of_day; zone: if is_zone { reset.zone.clone() } else { String::new() })
}

fn request(request: &Request) -> Request {
    keep!(Request from request: timestamp, ended_at, usage, hour_cache_tokens, web_searches, tier, is_regional,
            logged_usd, estimated_usd, is_unfinished, context_tokens, output_chars, is_total, is_compaction, key, copied,
            thinking_chars, thinking_tokens;
        model: names::model(&request.model),
        branch: branch(&request.branch),
    )
}

/// The hash of a command would let anyone try passwords against it. It matters only which of an agent's calls are alike,
/// so their inputs are numbered.
fn calls(calls: &[RecordedCall], names: &Names) -> Vec<RecordedCall> {
    let mut numbers = FxHashMap::default();
    let mut bare = Vec::with_capacity(calls.len());
    for call in calls {
        let unknown_input = call.input_hash == 0 && call.target.is_none();
        let likeness = (call.input_hash, &call.target, call.error.as_ref().filter(|_| unknown_input));
        let next_number = numbers.len() as u64 + 1;
        let is_about_file = matches!(call.action, Action::Read | Action::ReadPart | Action::Edit);
        let subject = match call.action {
            Action::Agent | Action::Skill | Action::Other => names.name(&call.subject),
            _ => target_stand_in(&call.subject),
        };
        bare.push(keep!(RecordedCall from call: started_at, duration_ms, outcome, action, input_chars, result_chars,
                request;
            id: names.id(&call.id),
            name: names.name(&call.name),
            target: call.target.as_deref().filter(|_| is_about_file).map(target_stand_in),
            error: error_without_text(call),
            subject: subject,
            server: names.name(&call.server),
            input_hash: *numbers.entry(likeness).or_insert(next_number),
            loaded_tools: call.loaded_tools.iter().map(|tool| names.name(tool)).collect(),
            read_skill: names.name(&call.read_skill),
        ));
    }
    bare
}

fn origin(origin: &Origin, names: &Names) -> Origin {
    match origin {
        Origin::SystemPrompt
        | Origin::Prompt
        | Origin::Result(_)
        | Origin::JobNotice
        | Origin::Compaction
        | Origin::Rewind(_)
        | Origin::Summary => origin.clone(),
        Origin::Agent(agent_type) => Origin::Agent(names.name(agent_type)),
        Origin::Skill(skill) => Origin::Skill(names.name(skill)),
        Origin::Hook(hook) => Origin::Hook(names.name(hook)),
        Origin::Reminder(kind) => Origin::Reminder(names.name(kind)),
        Origin::InstructionFile(path) => Origin::InstructionFile(target_stand_in(path)),
        Origin::AttachedFile(path) => Origin::AttachedFile(target_stand_in(path)),
    }
}
