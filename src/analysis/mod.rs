//! Sums, prices and judgements. Sees only drafts and the model, never a log.

mod advice;
mod context;
mod findings;
mod overview;
mod prices;
mod profile;
mod selection;
mod shared_windows;
mod skill_names;
mod time;
mod totals;
mod tree;
mod wording;

pub use context::{fill, last_context, window_of};
pub use overview::overview;
pub use prices::{Prices, model_name};
pub use selection::profile;
pub use shared_windows::{CompactionPoint, WindowClues, apply_compaction_points};

use crate::format::draft::{AgentDraft, SessionDraft, Source};
use crate::model::{Agent, AgentKind, Session, Settings, Status};

/// The finished session, and the sources of each of its agents.
pub fn analyse(draft: SessionDraft, settings: &Settings, prices: &Prices) -> (Session, Vec<Vec<Source>>) {
    let SessionDraft { mut session, agents, is_final, is_total_exact, .. } = draft;
    if is_final {
        let session = reopen(session);
        let sources = vec![Vec::new(); session.agents.len()];
        return (session, sources);
    }
    let (mut drafts, parents) = tree::arrange(agents);
    skill_names::add_canonical_names(&mut drafts, &session.skills_offered);
    context::add_contexts(&mut drafts, settings, prices);
    for draft in &mut drafts {
        let sent_at = time::add_time(draft);
        totals::add_own_totals(draft, &sent_at, prices, &mut session.spend);
    }
    profile::add_profiles(&mut drafts, prices);
    totals::add_unlogged_compactions(&mut drafts, prices);
    totals::add_session_totals(&mut session, &mut drafts, &parents, is_total_exact);
    session.findings = findings::findings(&drafts, session.cost.usd);
    let sources;
    (session.agents, sources) = drafts.into_iter().map(|draft| (draft.agent, draft.sources)).unzip();
    (session, sources)
}

/// A session that was saved, made safe to show: its agents are one tree, and none is running.
pub fn reopen(mut session: Session) -> Session {
    let (drafts, _) = saved_drafts(&mut session);
    Session { agents: drafts.into_iter().map(|draft| draft.agent).collect(), ..session }
}

/// The same for one whose agents were replaced, so that its sums are made afresh from theirs.
pub fn add_up_again(mut session: Session) -> Session {
    let (mut drafts, parents) = saved_drafts(&mut session);
    (session.usage, session.cost, session.models, session.started_at, session.ended_at) = Default::default();
    drafts.iter_mut().for_each(|draft| draft.agent.troubled_descendants = 0);
    totals::add_session_totals(&mut session, &mut drafts, &parents, false);
    Session { agents: drafts.into_iter().map(|draft| draft.agent).collect(), ..session }
}

/// Also fills in what an earlier release did not save, where the rest of the session tells it.
fn saved_drafts(session: &mut Session) -> (Vec<AgentDraft<'static>>, Vec<usize>) {
    let draft = |mut agent: Agent| {
        agent.is_live = false;
        agent.working_ms = agent.working_ms.or(agent.duration_ms);
        agent.skills.iter_mut().flatten().for_each(|skill| skill.loads = skill.loads.max(1));
        AgentDraft { agent, ..AgentDraft::default() }
    };
    // With several turns, the last winner says nothing of the earlier votes.
    if session.agents.first().is_some_and(|main| main.runs.len() <= 1) {
        for vote in session.votes.iter_mut().filter(|vote| vote.turn == 0) {
            vote.is_winning = session.winner_id.as_ref() == Some(&vote.target_id);
        }
    }
    let (mut drafts, parents) = tree::arrange(session.agents.drain(..).map(draft).collect());
    skill_names::add_canonical_names(&mut drafts, &session.skills_offered);
    (drafts, parents)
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
        AgentKind::Unlisted(kind) => kind.as_str(),
    })
}
