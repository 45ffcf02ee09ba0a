//! What the events say about an orchestration.

use super::{Member, Orchestration, SubagentEvent, excerpt_of};
use crate::assemble::{Call, CallResult, program_of};
use crate::format::read_facts;
use crate::formats::massgen::LINE_BYTES;
use crate::formats::massgen::digest::{EventKind, Fact};
use crate::formats::massgen::event::CallIds;
use crate::formats::massgen::file::File;
use crate::formats::massgen::rows::selector;
use crate::formats::massgen::tools::SubagentTool;
use crate::model::{MarkKind, Status, Timestamp};
use crate::recording::{Action, Outcome, Size, Source};
use crate::scan::preview;
use rustc_hash::FxHashSet;

impl Orchestration<'_> {
    pub(super) fn read_events(&mut self, file: &File, offset: i64) {
        let mut seen = FxHashSet::default();
        let is_new = |fact: &Fact| fact.kind == EventKind::Activity || seen.insert(fact.key.0);
        let facts: Vec<Fact> = read_facts(&file.facts).filter(is_new).collect();
        self.add_sources(&facts, &file.path, offset);
        self.begin();
        for fact in facts {
            self.read_fact(fact, offset);
        }
    }

    fn add_sources(&mut self, facts: &[Fact], path: &str, offset: i64) {
        self.members.iter_mut().for_each(|member| member.call_ids = CallIds::default());
        let mut is_present = vec![true];
        for fact in facts {
            let at = self.member(&fact.agent);
            is_present.resize(self.members.len(), false);
            is_present[at] = true;
            let member = &mut self.members[at];
            if fact.kind == EventKind::Call && member.builder.call_index(&CallIds::nth(&fact.id, 1)).is_some() {
                member.call_ids = CallIds::with_suffix(format!("@{}", member.builder.draft.sources.len() + 1));
            }
        }
        for (member, _) in self.members.iter_mut().zip(is_present).filter(|(_, is_present)| *is_present) {
            let name = member.builder.draft.name.as_deref().unwrap_or_default();
            let selector = selector(offset, member.call_ids.suffix(), name);
            member.builder.draft.sources.push(Source { path: path.to_owned(), selector, ..Source::default() });
            member.builder.draft.skills.get_or_insert_default();
        }
    }

    fn read_fact(&mut self, fact: Fact, offset: i64) {
        // One file goes on across the turns of an interactive session.
        let is_over = self.root().status == Status::Completed;
        if fact.kind == EventKind::Begin && self.is_under_way || fact.kind == EventKind::FirstRound && is_over {
            self.begin();
        }
        let at = self.member(&fact.agent);
        let time = fact.time.and_then(|time| time.to_utc(offset));
        let row = Some(fact.key);
        self.touch(at, time);
        match fact.kind {
            EventKind::Activity | EventKind::Begin | EventKind::FirstRound => {}
            EventKind::Call => self.start_call(at, fact, time),
            EventKind::Result => self.end_call(at, fact, time),
            EventKind::Answer => {
                self.mark(at, MarkKind::Answer, time, &fact.text, row);
                self.agent(at).result = excerpt_of(&fact.text, row);
            }
            EventKind::Vote => self.vote(at, &fact.id, &fact.text, time, row),
            EventKind::Stop => {
                self.mark(at, MarkKind::Stop, time, &fact.text, row);
                let member = &mut self.members[at];
                member.is_done = !fact.is_error;
                member.blocked_by =
                    fact.is_error.then(|| preview(&format!("It is blocked. {}", fact.text), LINE_BYTES));
                let agent = self.agent(at);
                agent.result = agent.result.take().or(excerpt_of(&fact.text, row));
            }
            EventKind::Restart => {
                self.mark(at, MarkKind::Restart, time, &fact.text, row);
                (self.members[at].is_done, self.members[at].blocked_by) = (false, None);
            }
            EventKind::Error => self.mark(at, MarkKind::ApiError, time, &fact.text, row),
            EventKind::Presenting | EventKind::Winner => {
                self.is_presenting |= fact.kind == EventKind::Presenting;
                self.win(at, time, row);
            }
            EventKind::FinalAnswer => {
                self.agent(at).result = excerpt_of(&fact.text, row);
                self.root().result = excerpt_of(&fact.text, row);
            }
            EventKind::End => {
                self.is_presenting = false;
                self.win(at, time, None);
                if let Some(answer) = self.agent(at).result.clone() {
                    self.root().result = Some(answer);
                }
                if self.root().status == Status::Unfinished {
                    self.end(Status::Completed, "");
                }
            }
            EventKind::Timeout => {
                self.end(Status::Failed, if fact.text.is_empty() { "It ran out of time." } else { &fact.text });
                let picked = self.member(&fact.id);
                self.win(picked, time, None);
            }
            // The event's agent is only where the terminal UI shows it.
            EventKind::Launch | EventKind::Return => {
                let call_id = fact.subagents.first().map(|info| info.id.clone()).unwrap_or_default();
                self.add_subagent_event(SubagentTool::Spawn, call_id, Fact { agent: String::new(), ..fact }, time);
            }
        }
    }

    fn start_call(&mut self, at: usize, fact: Fact, timestamp: Option<Timestamp>) {
        let Member { builder, call_ids, .. } = &mut self.members[at];
        let Fact { action, input_hash, chars: input_chars, .. } = fact;
        let (id, name, target) = (&call_ids.start(&fact.id), &fact.tool_name, &fact.text);
        let subject = if action == Action::Command { program_of(target) } else { "" };
        if let Some(call) = builder.call(Call {
            id,
            name,
            target,
            action,
            subject,
            input_hash,
            input_chars,
            timestamp,
            ..Call::default()
        }) {
            fact.skills.iter().for_each(|skill| builder.reads_skill(call, skill));
        }
        if let Some(tool) = SubagentTool::of(name) {
            self.add_subagent_event(tool, id.clone(), fact, timestamp);
        }
    }

    fn end_call(&mut self, at: usize, fact: Fact, timestamp: Option<Timestamp>) {
        let Member { builder, call_ids, .. } = &mut self.members[at];
        let (call_id, name) = (&call_ids.latest(&fact.id), &fact.tool_name);
        let outcome = if fact.is_error { Outcome::Failed } else { Outcome::Done };
        builder.result(CallResult {
            call_id,
            name,
            outcome,
            error: &fact.text,
            size: Size::text(fact.chars),
            timestamp,
        });
        if let Some(tool) = SubagentTool::of(name) {
            self.add_subagent_event(tool, call_id.clone(), fact, timestamp);
        }
    }

    fn add_subagent_event(&mut self, tool: SubagentTool, call_id: String, fact: Fact, time: Option<Timestamp>) {
        let Fact { kind, key, agent: peer, is_error, subagents, .. } = fact;
        let is_result = matches!(kind, EventKind::Result | EventKind::Return);
        self.subagent_events.push(SubagentEvent { peer, tool, is_result, is_error, call_id, key, time, subagents });
    }
}
