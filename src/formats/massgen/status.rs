//! `status.json`: how far an attempt got, and what each agent spent. Its times are true instants.

use super::paths::names;
use super::{LINE_BYTES, excerpt};
use crate::model::Timestamp;
use crate::scan::Node;
use crate::scan::preview;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct StatusFile {
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub finish_reason: String,
    pub finish_details: String,
    pub winner: String,
    pub final_answer: String,
    pub agents: Vec<AgentStatus>,
}

#[derive(Serialize, Deserialize)]
pub struct AgentStatus {
    pub id: String,
    /// The name of its workspace folder.
    pub workspace: String,
    pub error: String,
    pub voted_for: String,
    pub vote_reason: String,
    pub tokens: Tokens,
    pub rounds: Vec<Round>,
}

#[derive(Serialize, Deserialize)]
pub struct Round {
    pub outcome: String,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub tokens: Tokens,
    pub tool_calls: u64,
    /// 0 for a model that MassGen does not know.
    pub window: u64,
}

/// As logged: whether `input` holds `cached`, and `output` holds `reasoning`, depends on the backend.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    pub reasoning: u64,
    pub usd: f64,
}

impl Tokens {
    pub fn read(node: Option<&Node>) -> Tokens {
        node.map_or_else(Tokens::default, |node| Tokens {
            input: node.count("input_tokens"),
            cached: node.count("cached_input_tokens"),
            output: node.count("output_tokens"),
            reasoning: node.count("reasoning_tokens"),
            usd: node.number("estimated_cost").unwrap_or_default(),
        })
    }

    pub fn is_zero(self) -> bool {
        self == Tokens::default()
    }
}

fn instant(node: &Node, path: &str) -> Option<Timestamp> {
    Timestamp::from_millis(node.millis(path)?)
}

pub fn read(root: &Node) -> StatusFile {
    let agents = root.each("agents").filter(|(id, _)| !id.is_empty());
    StatusFile {
        started_at: instant(root, "meta.start_time"),
        updated_at: instant(root, "meta.last_updated"),
        finish_reason: root.text("finish_reason").to_owned(),
        finish_details: preview(root.text("finish_reason_details"), LINE_BYTES),
        winner: root.text("results.winner").to_owned(),
        final_answer: excerpt(root.text("results.final_answer_preview")),
        agents: agents.map(|(id, agent)| read_agent(&id, &agent)).collect(),
    }
}

fn read_agent(id: &str, agent: &Node) -> AgentStatus {
    let read_round = |round: Node| Round {
        outcome: round.text("outcome").to_owned(),
        started_at: instant(&round, "start_time"),
        ended_at: instant(&round, "end_time"),
        tokens: Tokens::read(Some(&round)),
        tool_calls: round.count("tool_calls_count"),
        window: round.count("context_window_size"),
    };
    let is_round = |round: &Node| round.get("outcome").or(round.get("input_tokens")).is_some();
    let state = Some(agent.text("status")).filter(|state| matches!(*state, "error" | "timeout"));
    let error = Some(agent.first_text(&["error.message", "error"])).filter(|error| !error.is_empty()).or(state);
    AgentStatus {
        id: id.to_owned(),
        workspace: names(agent.text("workspace_paths.workspace")).next().unwrap_or_default().to_owned(),
        error: preview(error.unwrap_or_default(), LINE_BYTES),
        voted_for: agent.text("vote_cast.voted_for_agent").to_owned(),
        vote_reason: preview(agent.text("vote_cast.reason_preview"), LINE_BYTES),
        tokens: Tokens::read(agent.get("token_usage")),
        rounds: agent.items("round_history").filter(is_round).map(read_round).collect(),
    }
}
