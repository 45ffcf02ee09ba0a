//! What in a session deserves a look. The thresholds are set so that a healthy run has nothing.

use super::{Prices, agent_type, is_troubled};
use crate::format::draft::{AgentDraft, RowKey};
use crate::model::{Agent, AgentKind, Finding, FindingKind, MarkKind, Severity, SkillUse, Status, Tier, Timestamp};
use rustc_hash::FxHashMap;

/// Failures of one call in a row, or loads of one skill by one agent.
const REPEATS: u64 = 3;

/// A cache rebuild counts from this much, if it is also this share of the session.
const REBUILD_USD: f64 = 0.25;
const REBUILD_SHARE: f64 = 0.05;

/// An agent or a type takes most of the cost from this share on, in a session of this cost and this many agents.
const DOMINANT_SHARE: f64 = 0.5;
const DOMINANT_SESSION_USD: f64 = 1.0;
const DOMINANT_AMONG: usize = 3;

/// Each with a weight that ranks it among those of its kind.
#[derive(Default)]
struct Found(Vec<(Finding, f64)>);

impl Found {
    fn add(&mut self, agent: &Agent, kind: FindingKind, weight: f64, message: String) -> &mut Finding {
        let severity = match kind {
            FindingKind::Failed => Severity::Error,
            FindingKind::CostShare | FindingKind::SkillRepeated => Severity::Info,
            _ => Severity::Warning,
        };
        let at = self.0.len();
        self.0.push((Finding { kind, severity, agent_id: agent.id.clone(), message, ..Finding::default() }, weight));
        &mut self.0[at].0
    }
}

impl Finding {
    fn at(&mut self, row_id: Option<String>, timestamp: Option<Timestamp>) -> &mut Self {
        (self.row_id, self.timestamp) = (row_id, timestamp);
        self
    }
}

pub fn findings(drafts: &[AgentDraft], session_usd: f64, prices: &Prices) -> Vec<Finding> {
    let mut found = Found::default();
    for draft in drafts.iter().filter(|draft| draft.agent.kind != AgentKind::Helper) {
        ending(&mut found, &draft.agent);
        context(&mut found, draft);
        tool_loops(&mut found, &draft.agent);
        skills(&mut found, &draft.agent);
        cache_rebuilds(&mut found, draft, session_usd, prices);
    }
    cost_share(&mut found, drafts, session_usd);
    found.0.sort_by(|(a, a_weight), (b, b_weight)| {
        (a.severity, a.kind).cmp(&(b.severity, b.kind)).then(b_weight.total_cmp(a_weight))
    });
    found.0.into_iter().map(|(finding, _)| finding).collect()
}

fn times(count: u64) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}

/// Rounded down, so that 79.6% is not shown as the 80% at which a tier begins.
fn percent(share: f64) -> u64 {
    (share * 100.0 + 1e-9) as u64
}

fn ending(found: &mut Found, agent: &Agent) {
    // Main is interrupted whenever its user presses Escape and leaves. A peer is when its parent ends, which has a
    // finding of its own.
    let is_routine = matches!(agent.kind, AgentKind::Main | AgentKind::Peer) && agent.status == Status::Interrupted;
    if !is_troubled(agent) || is_routine {
        return;
    }
    let last_call = agent.tool_calls.last();
    let cause = if agent.status == Status::Failed { MarkKind::ApiError } else { MarkKind::Interrupt };
    let mark = agent
        .marks
        .last()
        .filter(|mark| mark.kind == cause && last_call.is_none_or(|call| call.started_at <= mark.timestamp));
    let has_run = !agent.files.is_empty() || agent.is_partial || agent.subtree_usage.prompt_tokens() > 0;
    let (kind, message) = match agent.status {
        Status::Failed if mark.is_some() => (FindingKind::Failed, "failed on an API error"),
        Status::Failed if !has_run => (FindingKind::Failed, "failed to start"),
        Status::Failed => (FindingKind::Failed, "failed"),
        _ => (FindingKind::Interrupted, "was interrupted"),
    };
    let row = mark.and_then(|mark| mark.row_id.clone()).or(last_call.map(|call| call.id.clone()));
    found.add(agent, kind, agent.subtree_cost.usd, message.to_owned()).at(row, agent.ended_at).detail =
        agent.error.clone();
}

fn context(found: &mut Found, draft: &AgentDraft) {
    let agent = &draft.agent;
    let Some(context) = &agent.context else { return };
    if let Some(fill) = context.peak_fill.filter(|fill| fill.tier >= Tier::Critical) {
        let peak = draft.requests.iter().find(|request| request.context_tokens == Some(context.peak_tokens));
        let about = if context.is_estimate { "an estimated " } else { "" };
        let message = format!("reached {about}{}% of its context", fill.percent as u64);
        let finding = found.add(agent, FindingKind::ContextFull, fill.percent, message);
        finding.at(peak.and_then(|peak| peak.row).map(RowKey::id), peak.and_then(|peak| peak.timestamp));
        finding.is_window_assumed = context.is_window_assumed;
    }
    if let Some(first) = context.compactions.iter().find(|it| it.is_automatic).or(context.compactions.first()) {
        let count = context.compactions.len() as u64;
        let message = format!("was compacted {}{}", times(count), if first.is_automatic { "" } else { ", on request" });
        let finding =
            found.add(agent, FindingKind::Compacted, count as f64, message).at(first.row_id.clone(), first.timestamp);
        finding.severity = if first.is_automatic { Severity::Warning } else { Severity::Info };
    }
}

/// The longest run of failures of one call that no success of it breaks.
fn tool_loops(found: &mut Found, agent: &Agent) {
    if agent.tools.iter().all(|tool| tool.errors < REPEATS) {
        return;
    }
    let (mut runs, mut worst) = (FxHashMap::default(), None);
    for call in &agent.tool_calls {
        // Without a target, only the error tells one call from another.
        let (count, first) =
            runs.entry((&call.name, call.target.as_ref().or(call.error.as_ref()))).or_insert((0, call));
        (*count, *first) =
            if call.is_error { (*count + 1, if *count == 0 { call } else { *first }) } else { (0, call) };
        if worst.is_none_or(|(most, _)| *count > most) {
            worst = Some((*count, *first));
        }
    }
    if let Some((count, first)) = worst.filter(|(count, _)| *count >= REPEATS) {
        let message = format!("made the same failing {} call {}", first.name, times(count));
        let parts: Vec<_> = [&first.target, &first.error].into_iter().flatten().map(String::as_str).collect();
        let finding = found.add(agent, FindingKind::ToolLoop, count as f64, message);
        finding.at(Some(first.id.clone()), first.started_at).detail = crate::scan::non_empty(&parts.join(": "));
    }
}

fn skills(found: &mut Found, agent: &Agent) {
    let mut uses: Vec<&SkillUse> = agent.skills.iter().flatten().collect();
    uses.sort_by(|a, b| (&a.skill, a.ok).cmp(&(&b.skill, b.ok)));
    for same in uses.chunk_by(|a, b| (&a.skill, a.ok) == (&b.skill, b.ok)) {
        let (first, count) = (same[0], same.len() as u64);
        let (kind, message) = match first.ok {
            false => (FindingKind::SkillFailed, format!("could not load the skill {}", first.skill)),
            true if count >= REPEATS => {
                (FindingKind::SkillRepeated, format!("loaded the skill {} {}", first.skill, times(count)))
            }
            true => continue,
        };
        let call = first
            .tool_use_id
            .as_ref()
            .filter(|_| !first.ok)
            .and_then(|id| agent.tool_calls.iter().find(|call| call.id == *id));
        let finding = found.add(agent, kind, count as f64, message).at(first.row_id.clone(), first.timestamp);
        finding.detail = call.and_then(|call| call.error.clone());
    }
}

/// A request that writes to the cache most of what the one before had already sent, with no compaction between.
fn cache_rebuilds(found: &mut Found, draft: &AgentDraft, session_usd: f64, prices: &Prices) {
    let (mut count, mut total, mut worst, mut previous) = (0, 0.0, None, None);
    for (at, request) in draft.requests.iter().enumerate() {
        let Some(tokens) = request.context_tokens.filter(|_| request.usage.requests > 0) else { continue };
        let Some((previous_at, before)) = previous.replace((at, tokens)) else { continue };
        let written = request.usage.cache_creation_input_tokens;
        let rewritten = written.min(before.saturating_sub(request.usage.cache_read_input_tokens));
        let compactions_by = |at| draft.compactions.partition_point(|(after, _)| *after <= at);
        let is_compacted = || compactions_by(at) > compactions_by(previous_at);
        if let Some(rates) = (rewritten * 2 > before && !is_compacted()).then(|| prices.rates(request)).flatten() {
            let usd = rewritten as f64 * (rates.cache_write_usd(request) / written as f64 - rates.cache_read / 1e6);
            (count, total) = (count + 1, total + usd);
            worst = worst.filter(|(most, _)| *most >= usd).or(Some((usd, request)));
        }
    }
    if let Some((_, request)) = worst.filter(|_| total >= REBUILD_USD && total >= REBUILD_SHARE * session_usd) {
        let cents = (total * 100.0).round() as u64;
        let message =
            format!("rebuilt its prompt cache {}, for an extra ${}.{:02}", times(count), cents / 100, cents % 100);
        found
            .add(&draft.agent, FindingKind::CacheRebuild, total, message)
            .at(request.row.map(RowKey::id), request.timestamp);
    }
}

/// It is normal for main to cost the most, and for a session that has only one type of agent to spend on that type.
fn cost_share(found: &mut Found, drafts: &[AgentDraft], session_usd: f64) {
    let spenders: Vec<_> = drafts
        .iter()
        .map(|draft| &draft.agent)
        .filter(|it| it.kind != AgentKind::Helper && it.cost.usd > 0.0)
        .collect();
    if session_usd < DOMINANT_SESSION_USD || spenders.len() < DOMINANT_AMONG {
        return;
    }
    let (mut types, mut places) = (Vec::<(usize, f64, &Agent)>::new(), FxHashMap::default());
    for agent in spenders.into_iter().filter(|agent| agent.kind != AgentKind::Main) {
        let at = *places.entry(agent_type(agent)).or_insert(types.len());
        match types.get_mut(at) {
            Some((count, usd, top)) => {
                *count += 1;
                *usd += agent.cost.usd;
                *top = if agent.cost.usd > top.cost.usd { agent } else { *top };
            }
            None => types.push((1, agent.cost.usd, agent)),
        }
    }
    let is_most = |usd: f64| usd > DOMINANT_SHARE * session_usd;
    let Some(&(count, usd, top)) = types.iter().find(|(_, usd, _)| is_most(*usd)) else { return };
    let message = match count - 1 {
        _ if is_most(top.cost.usd) => format!("took {}% of the cost", percent(top.cost.usd / session_usd)),
        _ if types.len() == 1 => return,
        others => format!("and {others} more of its type took {}% of the cost", percent(usd / session_usd)),
    };
    let row = top.prompt.as_ref().and_then(|prompt| prompt.row_id.clone());
    found.add(top, FindingKind::CostShare, usd, message).at(row, top.started_at);
}
