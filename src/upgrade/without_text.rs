//! The allow-list for a session that an earlier release stored. Such a session never gains a field.
#![allow(clippy::needless_update, reason = "the model may gain a field, which must then be left out")]

use crate::export::names::{self, Names};
use crate::export::without_text::{cost, keep};
use crate::model::*;
use crate::recording::{RecordedAgent, Recording, target_id, target_stand_in};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// `bare` is the session's recording without text, which already has all that the two share.
pub fn without_text(session: &Session, bare: &Recording, names: &Names) -> Session {
    let hidden = hidden_names(session, names);
    let finding = |finding: &Finding| {
        let hide = |message: String, (_, logged): &(_, &str)| message.replace(logged, &names.name(logged));
        keep!(Finding from finding: kind, severity, timestamp, is_window_assumed;
            agent_id: names.id(&finding.agent_id),
            message: hidden.iter().fold(finding.message.clone(), hide),
        )
    };
    let shared = keep!(Session from bare: id, project, branch, version, skills_offered, tasks, votes, winner_id);
    Session {
        format: session.format,
        started_at: session.started_at,
        ended_at: session.ended_at,
        agents: session.agents.iter().zip(&bare.agents).map(|(it, bare)| agent(it, bare, names)).collect(),
        usage: session.usage,
        cost: cost(&session.cost),
        models: models(&session.models),
        spend: session.spend.clone(),
        inherited_usage: session.inherited_usage,
        logged_cost_usd: session.logged_cost_usd,
        findings: session.findings.iter().map(finding).collect(),
        ..shared
    }
}

/// Those that a finding's message may hold, the longest first.
fn hidden_names<'a>(session: &'a Session, names: &Names) -> BTreeSet<(Reverse<usize>, &'a str)> {
    let mut logged = Vec::new();
    for agent in &session.agents {
        logged.extend(&agent.subagent_type);
        logged.extend(agent.tools.iter().map(|tool| &tool.name));
        logged.extend(agent.tool_calls.iter().map(|call| &call.name));
        logged.extend(agent.skills.iter().flatten().flat_map(|skill| [&skill.skill, &skill.canonical_name]));
    }
    let hidden = logged.into_iter().filter(|name| names.name(name) != **name);
    hidden.map(|name| (Reverse(name.len()), name.as_str())).collect()
}

/// They stay in place, since requests refer to them by index.
fn models(models: &[ModelUsage]) -> Vec<ModelUsage> {
    let part = |it: &ModelUsage| keep!(ModelUsage from it: usage; model: names::model(&it.model), cost: cost(&it.cost));
    models.iter().map(part).collect()
}

fn agent(agent: &Agent, bare: &RecordedAgent, names: &Names) -> Agent {
    let skill = |skill: &SkillUse| {
        keep!(SkillUse from skill: source, ok, timestamp, size_chars, carry_usd, loads, reload_usd;
            skill: names.name(&skill.skill),
            canonical_name: names.name(&skill.canonical_name),
            tool_use_id: names.maybe_id(&skill.tool_use_id),
        )
    };
    let tool = |it: &ToolTotal| keep!(ToolTotal from it: calls, errors, duration_ms; name: names.name(&it.name));
    let call = |call: &ToolCall| {
        keep!(ToolCall from call: started_at, duration_ms, is_error, result_tokens, is_estimate, carry_usd, profile_row;
            id: names.id(&call.id),
            name: names.name(&call.name),
        )
    };
    let rebuild = |it: &CacheRebuild| keep!(CacheRebuild from it: cause, extra_usd, tokens, pause_ms, timestamp);
    let requests = &agent.requests;
    keep!(Agent from bare: id, parent_id, linked_by, kind, agent_ids, name, subagent_type, model, workflow,
            own_session_id, status, runs, started_at, ended_at, marks, is_partial;
        troubled_descendants: agent.troubled_descendants,
        duration_ms: agent.duration_ms,
        working_ms: agent.working_ms,
        time: agent.time,
        skills: agent.skills.as_ref().map(|skills| skills.iter().map(skill).collect()),
        usage: agent.usage,
        cost: cost(&agent.cost),
        subtree_usage: agent.subtree_usage,
        subtree_cost: cost(&agent.subtree_cost),
        models: models(&agent.models),
        context: agent.context.as_ref().map(context),
        profile: agent.profile.as_ref().map(|it| profile(it, names)),
        cache_rebuilds: agent.cache_rebuilds.iter().map(rebuild).collect(),
        requests: keep!(Requests from requests: model, started_at_ms, duration_ms, input_tokens, output_tokens,
            cache_read_input_tokens, cache_creation_input_tokens, usd),
        tools: agent.tools.iter().map(tool).collect(),
        tool_calls: agent.tool_calls.iter().map(call).collect(),
    )
}

fn context(context: &Context) -> Context {
    let compaction = |it: &Compaction| keep!(Compaction from it: timestamp, is_automatic, tokens_before, tokens_after);
    let window = |it: &ModelWindow| {
        keep!(ModelWindow from it: window_tokens, window_source, compacts_at_tokens, peak_tokens, peak_fill;
            model: names::model(&it.model),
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
fn profile(profile: &AgentProfile, names: &Names) -> AgentProfile {
    let id_of = |target: &str| target_id(&target_stand_in(target)).map(str::to_owned);
    let row = |row: &AgentProfileRow| {
        keep!(AgentProfileRow from row: category, subject, loads, tokens, estimated_tokens, peak_tokens, usd,
                whole_reads, too_large_reads;
            name: names.maybe_name(&row.name),
            server: names.maybe_name(&row.server),
            target_id: row.target.as_deref().and_then(id_of).or(row.target_id.clone()),
        )
    };
    keep!(AgentProfile from profile: peak_tokens, usd, stack, token_classes, cached_start_tokens, cache_lifetimes;
        rows: profile.rows.iter().map(row).collect(),
    )
}
