//! Calls that wait for their results. A script can run several commands, each of which fails or succeeds alone.

use super::facts::{CallFact, Command, Event};
use crate::assemble::{AgentBuilder, Call, CallResult, skill_use};
use crate::model::{SkillSource, Timestamp};
use crate::recording::{Action, Outcome, RecordedSkill};

/// A result follows its call closely. Calls that never get one must not make each later result slower.
const MAX_OPEN: usize = 256;

#[derive(Default)]
pub struct OpenCalls<'t, 'a>(Vec<OpenCall<'t, 'a>>);

struct OpenCall<'t, 'a> {
    fact: &'t CallFact<'a>,
    index: usize,
    time: Option<Timestamp>,
    /// The commands that are known to have ended, and whether each succeeded.
    ended: Vec<(&'t Command<'a>, bool)>,
    failure: Option<(Outcome, &'a str)>,
}

impl<'t, 'a> OpenCalls<'t, 'a> {
    pub fn call(&mut self, builder: &mut AgentBuilder, fact: &'t CallFact<'a>, time: Option<Timestamp>) {
        let CallFact { id, name, target, action, subject, input_hash, .. } = *fact;
        let call = Call { id, name, target, action, subject, input_hash, timestamp: time, ..Call::default() };
        let Some(index) = builder.call(call) else { return };
        fact.edited_skills.iter().for_each(|skill| builder.edits_skill(skill));
        if action == Action::Skill {
            let skill = skill_use(subject, SkillSource::Invoked, "", time);
            builder.skill(RecordedSkill { tool_use_id: Some(id.to_owned()), ..skill });
        }
        if fact.is_hosted {
            builder.result(CallResult { call_id: id, timestamp: time, ..CallResult::default() });
            return;
        }
        if self.0.len() == MAX_OPEN {
            self.0.remove(0).report_skills(builder, Outcome::Done);
        }
        self.0.push(OpenCall { fact, index, time, ended: Vec::new(), failure: None });
    }

    /// It belongs to the call with its id, else to the script that spells it out, else to the latest open script.
    pub fn step(&mut self, id: &str, command: &'t Command<'a>, outcome: Outcome, error: &'a str) {
        let find = |is_it: &dyn Fn(&CallFact) -> bool| self.0.iter().rposition(|open| is_it(open.fact));
        let at = find(&|call| call.id == id)
            .or_else(|| find(&|call| call.name == "exec" && call.commands.iter().any(|it| it.hash == command.hash)))
            .or_else(|| find(&|call| matches!(call.name, "exec" | "wait")));
        let Some(open) = at.map(|at| &mut self.0[at]) else { return };
        open.ended.push((command, outcome == Outcome::Done));
        open.failure = open.failure.or((outcome != Outcome::Done).then_some((outcome, error)));
    }

    pub fn result(&mut self, builder: &mut AgentBuilder, result: &Event, timestamp: Option<Timestamp>) {
        let Event::Result { call, mut outcome, mut error, size, ref commands_ok } = *result else { return };
        if let Some(mut open) = self.0.iter().position(|open| open.fact.id == call).map(|at| self.0.remove(at)) {
            (outcome, error) = open.failure.filter(|_| outcome == Outcome::Done).unwrap_or((outcome, error));
            if open.ended.is_empty() && commands_ok.len() == open.fact.commands.len() {
                open.ended = open.fact.commands.iter().zip(commands_ok.iter().copied()).collect();
            }
            open.report_skills(builder, outcome);
        }
        builder.result(CallResult { call_id: call, outcome, error, size, timestamp, ..CallResult::default() });
    }

    pub fn finish(self, builder: &mut AgentBuilder) {
        self.0.into_iter().for_each(|open| open.report_skills(builder, Outcome::Done));
    }
}

impl OpenCall<'_, '_> {
    fn report_skills(self, builder: &mut AgentBuilder, outcome: Outcome) {
        let spelled_out = self.fact.commands.iter().map(|command| (command, false));
        let mut reported = Vec::new();
        for (command, has_succeeded) in self.ended.into_iter().chain(spelled_out) {
            for &skill in &command.skills {
                if reported.contains(&skill) {
                    continue;
                }
                reported.push(skill);
                if has_succeeded && outcome != Outcome::Done {
                    // Tied to the call, it would fail with it.
                    let read = skill_use(skill, SkillSource::Read, "", self.time);
                    builder.skill(RecordedSkill { row_id: Some(self.fact.id.to_owned()), ..read });
                } else {
                    builder.reads_skill(self.index, skill);
                }
            }
        }
    }
}
