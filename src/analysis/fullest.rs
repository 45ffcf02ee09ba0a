//! The agent that a list of sessions or of agent types leads to.

use super::agent_type;
use crate::model::{Agent, FullestAgent, Session};

impl FullestAgent {
    /// `None` if no request of the agent is known.
    pub(crate) fn of(session_id: &str, agent: &Agent) -> Option<Self> {
        let context = agent.context.as_ref()?;
        Some(FullestAgent {
            session_id: session_id.to_owned(),
            agent_id: agent.id.clone(),
            agent_type: agent_type(agent).to_owned(),
            peak_tokens: context.peak_tokens,
            peak_fill: context.peak_fill,
            is_rough: context.is_estimate || (context.peak_fill.is_some() && context.is_window_assumed),
        })
    }

    pub(crate) fn in_session(session: &Session) -> Option<Self> {
        let percent = |agent: &FullestAgent| agent.peak_fill.as_ref().map_or(-1.0, |fill| fill.percent);
        let agents = session.agents.iter().filter_map(|agent| FullestAgent::of(&session.id, agent));
        agents.max_by(|a, b| percent(a).total_cmp(&percent(b)).then(a.peak_tokens.cmp(&b.peak_tokens)))
    }
}
