//! Tells whose a failure is. A script can run several commands, each of which fails or succeeds alone, and a slow
//! command ends only in the result of a later call that polls it.

use super::detail::{CallDetail, Command, Job, Poll, ResultDetail};
use super::results::EXIT_CODE;
use crate::assemble::skill_use;
use crate::events::{CallEvent, Event, Reporter, Stamp};
use crate::model::{SkillSource, Timestamp};
use crate::recording::{Action, Outcome, RecordedSkill};
use rustc_hash::FxHashMap;

/// A result follows its call closely. Calls that never get one must not make each later result slower.
const MAX_OPEN: usize = 256;

#[derive(Default)]
pub struct Calls<'t, 'a> {
    open: Vec<OpenCall<'t, 'a>>,
    /// The call that started each job.
    jobs: FxHashMap<Job, Starter<'t, 'a>>,
    /// The same for the commands of those calls that are not known to have ended, by their hashes.
    slow_commands: FxHashMap<u64, usize>,
}

#[derive(Clone, Copy)]
struct Starter<'t, 'a> {
    event: &'t CallEvent<'a>,
    index: usize,
}

struct OpenCall<'t, 'a> {
    event: &'t CallEvent<'a>,
    detail: &'t CallDetail<'a>,
    index: usize,
    time: Option<Timestamp>,
    /// If it polls a job.
    starter: Option<Starter<'t, 'a>>,
    /// The commands that are known to have ended, and whether each succeeded.
    ended: Vec<(&'t Command<'a>, bool)>,
    failure: Option<(Outcome, &'a str)>,
}

impl<'t, 'a> Calls<'t, 'a> {
    pub fn call(
        &mut self,
        reporter: &mut Reporter<'a>,
        stamp: Stamp,
        event: &'t CallEvent<'a>,
        detail: &'t CallDetail<'a>,
    ) {
        let starter = detail.poll.and_then(|poll| self.jobs.get(&poll.job)).copied();
        let index = match starter {
            Some(starter) => reporter.add_call(stamp, &as_poll_of(event, starter.event)),
            None => reporter.add_call(stamp, event),
        };
        let Some(index) = index else { return };
        if self.open.len() == MAX_OPEN {
            self.open.remove(0).report_skills(reporter, Outcome::Done);
        }
        self.open.push(OpenCall { event, detail, index, time: stamp.time, starter, ended: Vec::new(), failure: None });
    }

    /// It belongs to the call with its id, else to the script that spells it out, else to the latest open script.
    pub fn step(
        &mut self,
        reporter: &mut Reporter,
        id: &str,
        command: &'t Command<'a>,
        outcome: Outcome,
        error: &'a str,
    ) {
        let find = |is_it: &dyn Fn(&OpenCall) -> bool| self.open.iter().rposition(is_it);
        let spells_it_out = |open: &OpenCall| {
            open.event.name == "exec" && open.detail.commands.iter().any(|it| it.hash == command.hash)
        };
        let named = find(&|open| open.event.id == id).or_else(|| find(&spells_it_out));
        let slow = named.is_none().then(|| self.slow_commands.remove(&command.hash)).flatten();
        if let Some(starter) = slow {
            // Codex gives -1 to a process that it killed, such as a server that was left running.
            let is_stopped = self.open.iter().any(|open| open.is_stop_of(starter));
            if outcome != Outcome::Done && !is_stopped && !error.starts_with("Exit code -1") {
                reporter.correct_call(starter, outcome, error);
            }
            return;
        }
        let at = named.or_else(|| self.open.iter().rposition(|open| matches!(open.event.name, "exec" | "wait")));
        let Some(open) = at.map(|at| &mut self.open[at]) else { return };
        open.ended.push((command, outcome == Outcome::Done));
        open.failure = open.failure.or((outcome != Outcome::Done).then_some((outcome, error)));
    }

    /// After the result itself has been reported.
    pub fn result(&mut self, reporter: &mut Reporter, result: &Event<'a>, detail: &ResultDetail) {
        let Event::Result { call, mut outcome, mut error, .. } = *result else { return };
        let Some(at) = self.open.iter().position(|open| open.event.id == call) else { return };
        let mut open = self.open.remove(at);
        if let Some(failure) = open.failure.filter(|_| outcome == Outcome::Done) {
            (outcome, error) = failure;
            reporter.correct_call(open.index, outcome, error);
        }
        if let (Some(starter), Some(poll)) = (open.starter, open.detail.poll) {
            let is_script = matches!(poll.job, Job::Script(_));
            if outcome == Outcome::Failed && (is_script || error.starts_with(EXIT_CODE)) {
                reporter.correct_call(open.index, Outcome::Done, "");
                // An agent that stops a server or a watcher has met no failure.
                if !poll.is_stop {
                    reporter.correct_call(starter.index, outcome, error);
                }
            }
            // A script that polls need not print whether the job goes on.
            if open.event.name != "exec" {
                self.jobs.remove(&poll.job);
            }
        }
        self.remember_jobs(&open, &detail.running);
        if open.ended.is_empty() && detail.commands_ok.len() == open.detail.commands.len() {
            open.ended = open.detail.commands.iter().zip(detail.commands_ok.iter().copied()).collect();
        }
        open.report_skills(reporter, outcome);
    }

    fn remember_jobs(&mut self, call: &OpenCall<'t, 'a>, running: &[Job]) {
        if running.is_empty() {
            return;
        }
        let starter = call.starter.unwrap_or(Starter { event: call.event, index: call.index });
        self.jobs.extend(running.iter().map(|&job| (job, starter)));
        let has_ended = |command: &&Command| call.ended.iter().any(|(ended, _)| ended.hash == command.hash);
        let slow = call.detail.commands.iter().filter(|command| !has_ended(command));
        self.slow_commands.extend(slow.map(|command| (command.hash, call.index)));
    }

    pub fn finish(self, reporter: &mut Reporter) {
        self.open.into_iter().for_each(|open| open.report_skills(reporter, Outcome::Done));
    }
}

/// What a poll brings into the context is its job's output, so it is about whatever the job is about.
fn as_poll_of<'a>(poll: &CallEvent<'a>, job: &CallEvent<'a>) -> CallEvent<'a> {
    match job.action {
        // Waiting for a script that began with a patch changes no file again.
        Action::Edit => poll.clone(),
        action => CallEvent { action, subject: job.subject, server: job.server, target: job.target, ..poll.clone() },
    }
}

impl OpenCall<'_, '_> {
    fn is_stop_of(&self, call: usize) -> bool {
        matches!(self.detail.poll, Some(Poll { is_stop: true, .. })) && self.starter.is_some_and(|it| it.index == call)
    }

    fn report_skills(self, reporter: &mut Reporter, outcome: Outcome) {
        let spelled_out = self.detail.commands.iter().map(|command| (command, false));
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
                    reporter.builder.skill(RecordedSkill { row_id: Some(self.event.id.to_owned()), ..read });
                } else {
                    reporter.builder.reads_skill(self.index, skill);
                }
            }
        }
    }
}
