//! A report with only its structure and numbers.
//!
//! This is an allow-list: each value is built from nothing, field by field, so a field that the model gains later is
//! left out until it is named here.

use crate::formats::is_generated_id;
use crate::model::*;
use crate::scan::hash;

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

/// A message may quote a path, so it is made anew from the kind.
fn diagnostic(note: &Diagnostic) -> Diagnostic {
    Diagnostic {
        session_id: note.session_id.as_deref().map(id),
        count: note.count,
        ..Diagnostic::new(
            &note.kind,
            note.severity,
            None,
            format!("When the logs were read: {}.", note.kind.replace('-', " ")),
        )
    }
}

/// A generated id stays. One that could spell a name, as a file's or a named agent's can, is replaced by its hash.
fn id(id: &str) -> String {
    let is_hexadecimal = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-' | b'_' | b'.'));
    if id == MAIN || is_hexadecimal || is_generated_id(id) {
        return id.to_owned();
    }
    format!("{:016x}", hash(id.as_bytes(), 0))
}

/// A model can be named by an account's resource path.
fn model(name: &str) -> String {
    if name.starts_with("arn:") || name.starts_with("projects/") || name.starts_with(['/', '~', '.']) {
        id(name)
    } else {
        name.to_owned()
    }
}

fn cost(cost: &Cost) -> Cost {
    let mut unpriced_models: Vec<_> = cost.unpriced_models.iter().map(|name| model(name)).collect();
    unpriced_models.sort();
    Cost { usd: cost.usd, is_lower_bound: cost.is_lower_bound, unpriced_models, ..Cost::default() }
}

fn models(models: &[ModelUsage]) -> Vec<ModelUsage> {
    models.iter().map(|it| ModelUsage { model: model(&it.model), usage: it.usage, cost: cost(&it.cost) }).collect()
}

pub fn session(session: &Session) -> Session {
    Session {
        id: id(&session.id),
        format: session.format,
        version: session.version.clone(),
        started_at: session.started_at,
        ended_at: session.ended_at,
        agents: session.agents.iter().map(agent).collect(),
        usage: session.usage,
        cost: cost(&session.cost),
        models: models(&session.models),
        spend: session.spend.iter().map(|it| Spend { started_at: it.started_at, usd: it.usd }).collect(),
        inherited_usage: session.inherited_usage,
        logged_cost_usd: session.logged_cost_usd,
        skills_offered: session.skills_offered.clone(),
        tasks: session.tasks.iter().map(task).collect(),
        findings: session.findings.iter().map(finding).collect(),
        votes: session.votes.iter().map(vote).collect(),
        winner_id: session.winner_id.as_deref().map(id),
        ..Session::default()
    }
}

fn task(task: &Task) -> Task {
    Task { agent_id: id(&task.agent_id), status: task.status, updated_at: task.updated_at, ..Task::default() }
}

fn vote(vote: &Vote) -> Vote {
    Vote { voter_id: id(&vote.voter_id), target_id: id(&vote.target_id), timestamp: vote.timestamp, ..Vote::default() }
}

fn finding(finding: &Finding) -> Finding {
    Finding {
        kind: finding.kind,
        severity: finding.severity,
        agent_id: id(&finding.agent_id),
        message: finding.message.clone(),
        timestamp: finding.timestamp,
        is_window_assumed: finding.is_window_assumed,
        ..Finding::default()
    }
}

fn agent(agent: &Agent) -> Agent {
    let run = |run: &Run| Run {
        tool_use_id: run.tool_use_id.as_deref().map(id),
        started_at: run.started_at,
        ended_at: run.ended_at,
    };
    let tool = |it: &ToolTotal| ToolTotal {
        name: it.name.clone(),
        calls: it.calls,
        errors: it.errors,
        duration_ms: it.duration_ms,
    };
    Agent {
        id: id(&agent.id),
        parent_id: agent.parent_id.as_deref().map(id),
        linked_by: agent.linked_by,
        kind: agent.kind,
        agent_ids: agent.agent_ids.iter().map(|own| id(own)).collect(),
        subagent_type: agent.subagent_type.clone(),
        model: agent.model.as_deref().map(model),
        workflow: agent
            .workflow
            .as_ref()
            .map(|workflow| Workflow { run_id: id(&workflow.run_id), ..Workflow::default() }),
        own_session_id: agent.own_session_id.as_deref().map(id),
        status: agent.status,
        troubled_descendants: agent.troubled_descendants,
        runs: agent.runs.iter().map(run).collect(),
        started_at: agent.started_at,
        ended_at: agent.ended_at,
        duration_ms: agent.duration_ms,
        skills: agent.skills.as_ref().map(|skills| skills.iter().map(skill).collect()),
        usage: agent.usage,
        cost: cost(&agent.cost),
        subtree_usage: agent.subtree_usage,
        subtree_cost: cost(&agent.subtree_cost),
        models: models(&agent.models),
        context: agent.context.as_ref().map(context),
        tools: agent.tools.iter().map(tool).collect(),
        tool_calls: agent.tool_calls.iter().map(call).collect(),
        marks: agent
            .marks
            .iter()
            .map(|mark| Mark { kind: mark.kind, timestamp: mark.timestamp, ..Mark::default() })
            .collect(),
        is_partial: agent.is_partial,
        ..Agent::default()
    }
}

fn skill(skill: &SkillUse) -> SkillUse {
    SkillUse {
        skill: skill.skill.clone(),
        source: skill.source,
        ok: skill.ok,
        timestamp: skill.timestamp,
        tool_use_id: skill.tool_use_id.as_deref().map(id),
        size_chars: skill.size_chars,
        carry_usd: skill.carry_usd,
        ..SkillUse::default()
    }
}

fn call(call: &ToolCall) -> ToolCall {
    let ToolCall { started_at, duration_ms, is_error, .. } = *call;
    ToolCall { id: id(&call.id), name: call.name.clone(), started_at, duration_ms, is_error, ..ToolCall::default() }
}

fn context(context: &Context) -> Context {
    let compaction = |it: &Compaction| {
        let Compaction { timestamp, is_automatic, tokens_before, tokens_after, .. } = *it;
        Compaction { timestamp, is_automatic, tokens_before, tokens_after, ..Compaction::default() }
    };
    Context {
        last_tokens: context.last_tokens,
        is_last_unknown: context.is_last_unknown,
        peak_tokens: context.peak_tokens,
        window_tokens: context.window_tokens,
        window_source: context.window_source,
        is_window_assumed: context.is_window_assumed,
        is_estimate: context.is_estimate,
        last_fill: context.last_fill,
        peak_fill: context.peak_fill,
        series: context.series.iter().map(|it| Sample { timestamp: it.timestamp, tokens: it.tokens }).collect(),
        compactions: context.compactions.iter().map(compaction).collect(),
        ..Context::default()
    }
}
