//! An agent while the analysis fills it in.

use crate::model::{Agent, Cost, SkillUse, ToolCall};
use crate::recording::{RecordedAgent, RecordedCall, RecordedSkill};
use std::ops::Deref;

/// What was recorded of an agent, which it derefs to, beside what has been worked out so far.
pub struct AgentDraft<'r> {
    recorded: &'r RecordedAgent,
    pub agent: Agent,
    /// A list of sessions needs the profiles of only a few agents.
    pub is_profiled: bool,
}

impl Deref for AgentDraft<'_> {
    type Target = RecordedAgent;

    fn deref(&self) -> &RecordedAgent {
        self.recorded
    }
}

impl<'r> AgentDraft<'r> {
    pub fn new(recorded: &'r RecordedAgent) -> Self {
        let agent = Agent {
            id: recorded.id.clone(),
            parent_id: recorded.parent_id.clone(),
            linked_by: recorded.linked_by,
            kind: recorded.kind,
            agent_ids: recorded.agent_ids.clone(),
            name: recorded.name.clone(),
            subagent_type: recorded.subagent_type.clone(),
            description: recorded.description.clone(),
            model: recorded.model.clone(),
            workflow: recorded.workflow.clone(),
            own_session_id: recorded.own_session_id.clone(),
            status: recorded.status,
            error: recorded.error.clone(),
            runs: recorded.runs.clone(),
            started_at: recorded.started_at,
            ended_at: recorded.ended_at,
            prompt: recorded.prompt.clone(),
            result: recorded.result.clone(),
            skills: recorded.skills.as_ref().map(|skills| skills.iter().map(skill_use).collect()),
            cost: Cost { is_lower_bound: recorded.has_unlogged_spend, ..Cost::default() },
            marks: recorded.marks.clone(),
            is_partial: recorded.is_partial,
            ..Agent::default()
        };
        AgentDraft { recorded, agent, is_profiled: true }
    }

    /// A list of sessions has no use for them.
    pub fn add_tool_calls(&mut self) {
        self.agent.tool_calls = self.recorded.calls.iter().map(tool_call).collect();
    }

    /// The recorded agent, for reading while `agent` is written.
    pub fn recorded(&self) -> &'r RecordedAgent {
        self.recorded
    }
}

fn skill_use(skill: &RecordedSkill) -> SkillUse {
    SkillUse {
        skill: skill.skill.clone(),
        source: skill.source,
        loads: skill.loads,
        reloads: skill.reloads.clone(),
        ok: skill.ok,
        args: skill.args.clone(),
        timestamp: skill.timestamp,
        tool_use_id: skill.tool_use_id.clone(),
        row_id: skill.row_id.clone(),
        size_chars: skill.size_chars,
        ..SkillUse::default()
    }
}

fn tool_call(call: &RecordedCall) -> ToolCall {
    ToolCall {
        id: call.id.clone(),
        name: call.name.clone(),
        target: call.target.clone(),
        started_at: call.started_at,
        duration_ms: call.duration_ms,
        is_error: call.is_error(),
        error: call.error.clone(),
        ..ToolCall::default()
    }
}
