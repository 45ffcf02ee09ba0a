//! Sums, prices and judgements. Sees only recordings and the model, never a log.

mod activity;
mod advice;
mod context;
mod counted;
mod draft;
mod findings;
pub mod limits;
mod overview;
mod prices;
mod profile;
mod providers;
mod replay;
mod selection;
mod shared_windows;
mod skill_names;
mod skill_work;
pub mod spend;
mod stand_ins;
mod time;
mod totals;
mod wording;
mod work;

pub use activity::error_without_text;
pub use context::{fill, last_context, window_of};
pub use counted::Counted;
pub use findings::renew_waste_findings;
pub use overview::{OverviewSum, overview};
pub use prices::{Prices, model_name};
pub use selection::Selection;
pub use shared_windows::{CompactionPoint, WindowClues, apply_compaction_points};
pub use skill_names::add_canonical_names;
pub use work::SessionWork;

use crate::model::{Agent, AgentKind, Session, Settings, Status};
use crate::recording::{LimitReading, PullRequest, Recording};
use draft::AgentDraft;

/// The session of an arranged recording. Its agents are in the same order.
pub fn analyse(recording: &Recording, settings: &Settings, prices: &Prices) -> Session {
    analyse_part(recording, &Counted::ALL, settings, prices).0
}

/// The same as far as a summary needs it. Profiles and times are worked out only where they can change the summary.
pub fn analyse_for_list(recording: &Recording, settings: &Settings, prices: &Prices) -> Session {
    analyse_as(recording, None, settings, prices).0
}

/// A session with only its agents' contexts, for applying points of compaction to.
pub fn analyse_contexts(recording: &Recording, settings: &Settings, prices: &Prices) -> Session {
    let mut drafts: Vec<_> = recording.agents.iter().map(AgentDraft::new).collect();
    context::add_contexts(&mut drafts, settings, prices);
    Session {
        id: recording.id.clone(),
        agents: drafts.into_iter().map(|draft| draft.agent).collect(),
        ..Session::default()
    }
}

/// A session with profiles of only the requests that count, and with the journal of each agent's.
fn analyse_part(
    recording: &Recording,
    counted: &Counted,
    settings: &Settings,
    prices: &Prices,
) -> (Session, Vec<profile::Journal>) {
    analyse_as(recording, Some(counted), settings, prices)
}

/// `profiled` are the requests to make profiles of. Without any, an agent gets one only for its waste, or for the
/// estimate of what its compactions cost.
fn analyse_as(
    recording: &Recording,
    profiled: Option<&Counted>,
    settings: &Settings,
    prices: &Prices,
) -> (Session, Vec<profile::Journal>) {
    if let Some(session) = crate::upgrade::session_of(recording, prices) {
        return (session, Vec::new());
    }
    let mut session = Session {
        id: recording.id.clone(),
        format: recording.format,
        title: recording.title.clone(),
        project: recording.project.clone(),
        branch: recording.branch.clone(),
        version: recording.version.clone(),
        inherited_usage: recording.inherited_usage,
        logged_cost_usd: recording.logged_cost_usd,
        skills_offered: recording.skills_offered.clone(),
        agent_types_offered: recording.agent_types_offered.clone(),
        tasks: recording.tasks.clone(),
        votes: recording.votes.clone(),
        winner_id: recording.winner_id.clone(),
        owner: recording.owner.clone(),
        pull_requests: recording.pull_requests.iter().map(PullRequest::label).collect(),
        has_limits: recording.agents.iter().flat_map(|agent| &agent.limits).any(LimitReading::may_state_window),
        ..Session::default()
    };
    let mut drafts: Vec<_> = recording.agents.iter().map(AgentDraft::new).collect();
    skill_names::add_canonical_names(drafts.iter_mut().map(|draft| &mut draft.agent), &session.skills_offered);
    context::add_contexts(&mut drafts, settings, prices);
    let may_have_waste = profiled.is_none() && findings::may_have_waste(recording, prices);
    for draft in &mut drafts {
        let is_suspect = may_have_waste && findings::agent_may_have_waste(draft, prices);
        draft.is_profiled = profiled.is_some() || is_suspect || !draft.compactions.is_empty();
        if profiled.is_some() {
            draft.add_tool_calls();
        }
        let costs_usd = totals::add_own_totals(draft, prices, &mut session.spend);
        if draft.is_profiled {
            let sent_at = time::add_time(draft);
            totals::add_requests(draft, &costs_usd, &sent_at);
        }
        if let Some(counted) = profiled.filter(|counted| !counted.is_all()) {
            totals::leave_out_uncounted(draft, counted);
        }
    }
    let journals = profile::add_profiles(&mut drafts, profiled, prices);
    totals::add_unlogged_compactions(&mut drafts, prices);
    let parents = recording.parents();
    if profiled.is_some() {
        skill_work::add_skill_work(&mut drafts, &parents, prices);
    }
    for draft in &mut drafts {
        totals::add_unlogged_requests(draft, prices);
        totals::add_long_totals(draft, prices);
    }
    totals::add_stated_excess(&mut drafts, recording, prices);
    totals::add_session_totals(&mut session, &mut drafts, &parents, recording.is_total_exact);
    session.findings = findings::findings(&drafts, session.cost.usd);
    session.agents = drafts.into_iter().map(|draft| draft.agent).collect();
    if recording.is_without_text {
        stand_ins::clear_stand_ins(&mut session);
    }
    (session, journals)
}

/// A helper's fate is the program's own business.
fn is_troubled(agent: &Agent) -> bool {
    matches!(agent.status, Status::Failed | Status::Interrupted) && agent.kind != AgentKind::Helper
}

/// What an agent is grouped under: its type, else its kind.
pub fn agent_type(agent: &Agent) -> &str {
    agent.subagent_type.as_deref().unwrap_or(match agent.kind {
        AgentKind::Main => "main",
        AgentKind::Subagent => "subagent",
        AgentKind::Teammate => "teammate",
        AgentKind::Helper => "helper",
        AgentKind::Peer => "peer",
        AgentKind::Unrecognised => "agent",
    })
}
