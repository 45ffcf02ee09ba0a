//! Flat tables for a database. Each row has a key that is the same in every export, so that exports may overlap.

use super::csv::write_row;
use super::json_name;
use crate::analysis::agent_type;
use crate::analysis::spend::{Charge, PullRequests, charges};
use crate::model::{Agent, Cost, Session, SkillUse, ToolCall, Usage};
use crate::recording::{PullRequest, Recording, Request};
use crate::scan::hash;
use serde::Deserialize;
use std::io::{self, Write};

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Sessions,
    Agents,
    Requests,
    Calls,
    Skills,
}

/// Each cell with the name of its column. Scripts may count on their order, so a new column goes at the end.
type Row = Vec<(&'static str, String)>;

/// Writes one table, a session at a time.
pub struct TableWriter<'a> {
    pub table: Table,
    /// For the sessions that have none.
    pub owner: Option<&'a str>,
    pub pull_requests: &'a PullRequests,
}

/// What the rows of one session share.
struct Rows<'a> {
    recording: &'a Recording,
    session: &'a Session,
    owner: Option<&'a str>,
}

impl TableWriter<'_> {
    pub fn write_header(&self, mut out: &mut dyn Write) -> io::Result<()> {
        let (recording, session, agent) = Default::default();
        let rows = Rows { recording: &recording, session: &session, owner: None };
        let blank = match self.table {
            Table::Sessions => rows.session(),
            Table::Agents => rows.agent(&agent),
            Table::Requests => rows.request(&Charge::blank(&agent, 0), None),
            Table::Calls => rows.call(&agent, 0, &ToolCall::default(), None),
            Table::Skills => rows.skill(&agent, 0, &SkillUse::default()),
        };
        write_row(&mut out, blank.into_iter().map(|(name, _)| name.to_owned()))
    }

    pub fn write(&self, recording: &Recording, session: &Session, mut out: &mut dyn Write) -> io::Result<()> {
        let rows = Rows { recording, session, owner: recording.owner.as_deref().or(self.owner) };
        let mut write = |row: Row| write_row(&mut out, row.into_iter().map(|(_, cell)| cell));
        match self.table {
            Table::Sessions => write(rows.session())?,
            Table::Agents => session.agents.iter().try_for_each(|agent| write(rows.agent(agent)))?,
            Table::Requests => {
                for charge in charges(recording, session).iter().filter(|charge| !charge.is_empty()) {
                    write(rows.request(charge, self.pull_requests.of(recording, charge)))?;
                }
            }
            Table::Calls => {
                for (agent, recorded) in session.agents.iter().zip(&recording.agents) {
                    for (index, call) in agent.tool_calls.iter().enumerate() {
                        let request = recorded.calls.get(index).and_then(|call| call.request);
                        let key = request.map(|at| rows.request_key(agent, at, recorded.requests.get(at)));
                        write(rows.call(agent, index, call, key))?;
                    }
                }
            }
            Table::Skills => {
                for agent in &session.agents {
                    for (index, skill) in agent.skills.iter().flatten().enumerate() {
                        write(rows.skill(agent, index, skill))?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Rows<'_> {
    fn session(&self) -> Row {
        let session = self.session;
        let mut row = vec![
            ("session_id", session.id.clone()),
            ("program", json_name(&session.format)),
            ("version", cell(session.version.as_ref())),
            ("owner", cell(self.owner)),
            ("project", cell(session.project.as_ref())),
            ("first_branch", cell(session.branch.as_ref())),
            ("title", cell(session.title.as_ref())),
            ("started_at", cell(session.started_at)),
            ("ended_at", cell(session.ended_at)),
            ("agents", session.agents.len().to_string()),
        ];
        row.extend(figures(&session.usage, &session.cost));
        row
    }

    fn agent(&self, agent: &Agent) -> Row {
        let mut row = vec![
            ("session_id", self.session.id.clone()),
            ("agent_id", agent.id.clone()),
            ("parent_id", cell(agent.parent_id.as_ref())),
            ("kind", json_name(&agent.kind)),
            ("agent_type", agent_type(agent).to_owned()),
            ("description", cell(agent.description.as_ref())),
            ("model", cell(agent.model.as_ref())),
            ("status", json_name(&agent.status)),
            ("started_at", cell(agent.started_at)),
            ("ended_at", cell(agent.ended_at)),
            ("working_ms", cell(agent.working_ms)),
            ("peak_context_tokens", cell(agent.context.as_ref().map(|context| context.peak_tokens))),
        ];
        row.extend(figures(&agent.usage, &agent.cost));
        row
    }

    fn request(&self, charge: &Charge, pull_request: Option<&PullRequest>) -> Row {
        let mut row = vec![
            ("request_key", self.request_key(charge.agent, charge.index, charge.request)),
            ("session_id", self.session.id.clone()),
            ("agent_id", charge.agent.id.clone()),
            ("time", cell(charge.time)),
            ("program", json_name(&self.session.format)),
            ("owner", cell(self.owner)),
            ("project", cell(self.recording.project.as_ref())),
            ("branch", cell(charge.branch())),
            ("pr", cell(pull_request.map(PullRequest::label))),
            ("agent_type", charge.agent_type().to_owned()),
            ("model", cell(charge.model)),
            ("context_tokens", cell(charge.request.and_then(|request| request.context_tokens))),
        ];
        row.extend(figures(&charge.usage, &charge.cost));
        row
    }

    fn call(&self, agent: &Agent, index: usize, call: &ToolCall, request_key: Option<String>) -> Row {
        // A fork copies a call together with its request.
        let key = match &request_key {
            Some(request_key) if !call.id.is_empty() => hash(format!("{request_key} {}", call.id).as_bytes(), 0),
            _ => self.place_hash(agent, index),
        };
        vec![
            ("call_key", format!("c{key:016x}")),
            ("request_key", cell(request_key)),
            ("session_id", self.session.id.clone()),
            ("agent_id", agent.id.clone()),
            ("tool", call.name.clone()),
            ("target", cell(call.target.as_ref())),
            ("started_at", cell(call.started_at)),
            ("duration_ms", cell(call.duration_ms)),
            ("is_error", call.is_error.to_string()),
            ("error", cell(call.error.as_ref())),
            ("result_tokens", cell(call.result_tokens)),
            ("carry_usd_estimate", cell(call.carry_usd.map(dollars))),
        ]
    }

    fn skill(&self, agent: &Agent, index: usize, skill: &SkillUse) -> Row {
        vec![
            ("skill_key", format!("s{:016x}", self.place_hash(agent, index))),
            ("session_id", self.session.id.clone()),
            ("agent_id", agent.id.clone()),
            ("agent_type", agent_type(agent).to_owned()),
            ("skill", skill.canonical_name.clone()),
            ("source", json_name(&skill.source)),
            ("ok", skill.ok.to_string()),
            ("time", cell(skill.timestamp)),
            ("loads", skill.loads.to_string()),
            ("size_chars", cell(skill.size_chars)),
            ("carry_usd_estimate", cell(skill.carry_usd.map(dollars))),
        ]
    }

    /// The letter keeps a database from taking a key for a number.
    fn request_key(&self, agent: &Agent, index: usize, request: Option<&Request>) -> String {
        let shared = request.and_then(|request| request.key);
        format!("r{:016x}", shared.map_or_else(|| self.place_hash(agent, index), |key| key.0))
    }

    /// For what has no key of its own. Logs only grow, so its place among the agent's stays the same.
    fn place_hash(&self, agent: &Agent, index: usize) -> u64 {
        hash(format!("{} {} {index}", self.session.id, agent.id).as_bytes(), 0)
    }
}

fn figures(usage: &Usage, cost: &Cost) -> [(&'static str, String); 7] {
    let is_unpriced = !cost.unpriced_models.is_empty();
    [
        ("requests", usage.requests.to_string()),
        ("input_tokens", usage.input_tokens.to_string()),
        ("output_tokens", usage.output_tokens.to_string()),
        ("cache_read_tokens", usage.cache_read_input_tokens.to_string()),
        ("cache_write_tokens", usage.cache_creation_input_tokens.to_string()),
        ("cost_usd", cell(Some(cost.usd).filter(|&usd| usd > 0.0 || !is_unpriced).map(dollars))),
        ("cost_is_lower_bound", (cost.is_lower_bound || is_unpriced).to_string()),
    ]
}

/// With enough places that a sum of millions of rows is right to the cent, and always with a point, so that a database
/// does not take the column for whole numbers.
fn dollars(usd: f64) -> String {
    format!("{usd:.12}")
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
