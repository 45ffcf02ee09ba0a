//! What a status file adds to an orchestration's events, or says in their place.

use super::{Orchestration, ROOT, excerpt_of};
use crate::formats::massgen::documents::Document;
use crate::formats::massgen::paths::locate;
use crate::formats::massgen::status::{AgentStatus, StatusFile};
use crate::formats::massgen::usage::Total;
use crate::model::{MarkKind, Status};
use crate::scan::non_empty;

impl<'a> Orchestration<'a> {
    /// `own_runs` is how many turns the events in its own folder hold.
    pub(super) fn read_status(&mut self, document: &'a Document, own_runs: usize) {
        let status = &document.status;
        let (start, update) = (status.started_at, status.updated_at);
        let last_run = self.root().runs.last().cloned().unwrap_or_default();
        let has_events = own_runs > 0 || start.is_some() && start <= last_run.ended_at;
        if !has_events {
            self.begin();
            self.touch(ROOT, start);
            self.touch(ROOT, update);
        }
        let is_latest = !has_events || own_runs == 1 || update >= last_run.started_at;
        let log_name = locate(&document.log_dir).0.unwrap_or_default();
        for agent in &status.agents {
            let at = self.member(&agent.id);
            if !has_events {
                self.read_history(at, agent, status);
            }
            if is_latest {
                self.agent(at).error = non_empty(&agent.error);
            }
            let member = &mut self.members[at];
            let total = Total { status, agent, log_name, model: member.model, backend: member.backend };
            member.totals.pop_if(|earlier| total.includes(earlier));
            member.totals.push(total);
        }
        if is_latest {
            self.read_outcome(status);
            // The status is still written while every peer waits and logs nothing.
            if self.root().status == Status::Unfinished {
                self.touch(ROOT, update);
            }
        }
    }

    /// Without events, the rounds are all there is for a timeline.
    fn read_history(&mut self, at: usize, agent: &AgentStatus, status: &StatusFile) {
        let mut voted_at = status.updated_at;
        self.touch(at, status.started_at);
        for round in agent.rounds.iter().filter(|round| round.ended_at >= status.started_at) {
            let end = round.ended_at;
            self.touch(at, end);
            match round.outcome.as_str() {
                "answer" => self.mark(at, MarkKind::Answer, end, "", None),
                "restarted" if !round.tokens.is_zero() => self.mark(at, MarkKind::Restart, end, "", None),
                "vote" => voted_at = round.ended_at,
                _ => {}
            }
        }
        if agent.rounds.is_empty() {
            self.touch(at, status.updated_at);
        }
        if !agent.voted_for.is_empty() {
            self.vote(at, &agent.voted_for, &agent.vote_reason, voted_at, None);
        }
    }

    fn read_outcome(&mut self, status: &StatusFile) {
        let winner = self.member(&status.winner);
        self.win(winner, status.updated_at, None);
        if self.root().result.is_none() {
            self.root().result = excerpt_of(&status.final_answer, None);
        }
        // The file says "completed" as soon as the winner begins to present, and "error" as soon as any agent has
        // one. A run that skips the presentation stays "in_progress" for good, so the events have the last word.
        let mut rounds = status.agents.iter().flat_map(|agent| &agent.rounds);
        let is_presenting = self.is_presenting && !rounds.any(|round| round.outcome == "presentation");
        let have_all_failed = status.agents.iter().all(|agent| !agent.error.is_empty());
        let details = if status.finish_details.is_empty() { &status.finish_reason } else { &status.finish_details };
        match status.finish_reason.as_str() {
            "timeout" => self.end(Status::Failed, details),
            _ if self.root().status != Status::Unfinished || is_presenting => {}
            "error" if have_all_failed => self.end(Status::Failed, details),
            "completed" => self.end(Status::Completed, ""),
            "" if winner != ROOT => self.end(Status::Completed, ""),
            _ => {}
        }
    }
}
