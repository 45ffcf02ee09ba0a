//! Makes one agent of its events.

use super::{Added, CallEvent, CompactionEvent, Event, Purpose, RequestEvent, Stamp};
use crate::assemble::values::{Steps, tasks};
use crate::assemble::{AgentBuilder, Call, CallResult, EXCERPT_BYTES, skill_use};
use crate::model::{Compaction, MarkKind, SkillSource, Status, Task, Timestamp};
use crate::recording::{Action, Origin, Outcome, RecordedAgent, RecordedSkill, Request, RowKey, Size, Source, Tier};
use crate::scan::{non_empty, preview};
use std::collections::BTreeMap;
use std::ops::Range;

/// Takes an agent's own events in the order they happened, each once. Deciding which those are is the format's job.
pub struct Reporter<'a> {
    /// For what no event says, such as the start of a run or a window.
    pub builder: AgentBuilder,
    /// How well the row of the latest request stands for it. `None` once its output has ended.
    response: Option<ShownBy>,
    last_row: Option<RowKey>,
    plan: Option<(Steps<'a>, Option<Timestamp>)>,
    /// For each corrected call, by its index: whether its own result read as an error.
    corrected: BTreeMap<usize, bool>,
}

/// What a request may be shown by, the best last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum ShownBy {
    RowBefore,
    Thought,
    Call,
    Reply,
}

impl<'a> Reporter<'a> {
    pub fn new(agent: RecordedAgent) -> Self {
        Reporter {
            builder: AgentBuilder::new(agent),
            response: None,
            last_row: None,
            plan: None,
            corrected: BTreeMap::new(),
        }
    }

    /// Adds a file to the agent's transcript. `agent` is the one in the stamps of its events.
    pub fn begin_file(&mut self, path: &str, agent: &str) {
        let draft = &mut self.builder.draft;
        draft.sources.push(Source { path: path.to_owned(), selector: agent.to_owned(), ..Source::default() });
        draft.skills.get_or_insert_default();
    }

    /// Keeps lines of the latest file out of the transcript, such as the history that a fork copied.
    pub fn leave_out_lines(&mut self, lines: Range<u64>) {
        let fit = |line| u32::try_from(line).unwrap_or(u32::MAX);
        if let Some(source) = self.builder.draft.sources.last_mut().filter(|_| !lines.is_empty()) {
            source.filter.skipped_lines.push(fit(lines.start)..fit(lines.end));
        }
    }

    /// Keeps one event of the latest file out of the transcript.
    pub fn leave_out(&mut self, stamp: Stamp) {
        if let Some(source) = self.builder.draft.sources.last_mut() {
            source.filter.skipped_rows.push(stamp.row.id());
        }
    }

    pub fn add(&mut self, stamp: Stamp, event: &Event<'a>) {
        let (time, row) = (stamp.time, event.needs_row().then_some(stamp.row));
        match *event {
            Event::Detail | Event::Note { .. } => return,
            Event::Request(ref request) => _ = self.add_request(stamp, request),
            Event::Prompt { text, size, .. } => self.builder.prompt(text, size, time, row),
            Event::Reply { text, chars } => {
                self.add_output(stamp, chars, ShownBy::Reply);
                if !text.is_empty() {
                    self.builder.reply(text, row);
                }
            }
            Event::Thought { chars } => self.add_output(stamp, chars, ShownBy::Thought),
            Event::Call(ref call) => _ = self.add_call(stamp, call),
            Event::Result { call, name, outcome, error, size } => {
                self.builder.result(CallResult { call_id: call, name, outcome, error, size, timestamp: time });
                // The provider runs some calls within a response, and those give nothing back.
                if size == Size::default() {
                    return self.builder.was_active(time);
                }
            }
            Event::Added { kind, size } => self.add_text(kind, size, time, row),
            Event::Compaction(compaction) => self.add_compaction(compaction, stamp),
            Event::Error { message } => self.builder.mark(MarkKind::ApiError, message, time, row),
            Event::End { status, error } => {
                match status {
                    Status::Failed => self.builder.mark(MarkKind::ApiError, error, time, row),
                    Status::Interrupted => self.builder.mark(MarkKind::Interrupt, "", time, row),
                    _ => {}
                }
                self.builder.end_run(status, error, time);
            }
        }
        if event.is_input() {
            self.end_response();
        }
        // A result's row is its call's, which may have another key.
        if !matches!(event, Event::Result { .. }) {
            self.last_row = row.or(self.last_row);
        }
        self.builder.was_active(time);
    }

    /// As [`Reporter::add`], for a format that has more to say of the request.
    pub fn add_request(&mut self, stamp: Stamp, event: &RequestEvent) -> &mut Request {
        let context_tokens = event.context_tokens.unwrap_or(event.usage.prompt_tokens());
        let index = self.builder.request(Request {
            key: event.key,
            model: event.model.to_owned(),
            timestamp: stamp.time,
            usage: event.usage,
            thinking_tokens: event.thinking_tokens,
            hour_cache_tokens: event.hour_cache_tokens,
            tier: Tier::named(event.tier),
            logged_usd: event.logged_usd,
            context_tokens: (event.purpose == Purpose::Turn && context_tokens > 0).then_some(context_tokens),
            is_compaction: event.purpose == Purpose::Compaction,
            is_total: event.purpose == Purpose::Total,
            row: self.last_row,
            ..Request::default()
        });
        self.response = Some(ShownBy::RowBefore);
        self.builder.was_active(stamp.time);
        &mut self.builder.draft.requests[index]
    }

    /// The request whose output is being reported.
    pub fn response(&mut self) -> Option<&mut Request> {
        self.response.and(self.builder.draft.requests.last_mut())
    }

    /// Output from here on belongs to no request, until another is added.
    pub fn end_response(&mut self) {
        self.response = None;
    }

    /// For an event that has a row, and that the format has told the builder of in its own way.
    pub fn saw_row(&mut self, stamp: Stamp) {
        self.last_row = Some(stamp.row);
        self.builder.was_active(stamp.time);
    }

    fn add_output(&mut self, stamp: Stamp, chars: u64, shown: ShownBy) {
        let has_row = chars > 0 || shown == ShownBy::Call;
        let is_better = has_row && self.response.is_some_and(|so_far| so_far < shown);
        let Some(request) = self.response() else { return };
        // Thinking that is only encrypted, and that the log does not count, must still be known to be there.
        let chars = chars.max(u64::from(shown == ShownBy::Thought && request.thinking_tokens.is_none()));
        request.output_chars += chars;
        request.thinking_chars += if shown == ShownBy::Thought { chars } else { 0 };
        request.ended_at = stamp.time.filter(|&time| Some(time) > request.timestamp).or(request.ended_at);
        if is_better {
            request.row = Some(stamp.row);
            self.response = Some(shown);
        }
    }

    /// As [`Reporter::add`]. Gives its index among the agent's calls, unless a call with its id was added before.
    pub fn add_call(&mut self, stamp: Stamp, event: &CallEvent<'a>) -> Option<usize> {
        let CallEvent { id, name, target, action, subject, server, input_hash, input_chars, .. } = *event;
        let timestamp = stamp.time;
        let call = Call { id, name, target, action, subject, server, input_hash, input_chars, timestamp };
        let index = self.builder.call(call)?;
        self.add_output(stamp, input_chars, ShownBy::Call);
        self.saw_row(stamp);
        if self.response.is_none() {
            self.builder.draft.calls[index].request = None;
        }
        event.skills_read.iter().for_each(|skill| self.builder.reads_skill(index, skill));
        event.skills_edited.iter().for_each(|skill| self.builder.edits_skill(skill));
        if action == Action::Skill {
            let skill = skill_use(subject, SkillSource::Invoked, "", timestamp);
            self.builder.skill(RecordedSkill { tool_use_id: non_empty(id), ..skill });
        }
        if let Some(steps) = &event.plan {
            self.plan = Some((steps.clone(), timestamp));
        }
        Some(index)
    }

    /// Says how a call really ended, where another record than its result tells. Its row follows suit.
    pub fn correct_call(&mut self, index: usize, outcome: Outcome, error: &str) {
        let call = &mut self.builder.draft.calls[index];
        self.corrected.entry(index).or_insert(call.is_error());
        (call.outcome, call.error) = (Some(outcome), non_empty(error));
    }

    fn add_text(&mut self, kind: Added, size: Size, time: Option<Timestamp>, row: Option<RowKey>) {
        let origin = match kind {
            Added::SystemPrompt => Origin::SystemPrompt,
            Added::Skill { name, source, args, chars } => {
                if let Some(source) = source {
                    let skill = skill_use(name, source, &preview(args, EXCERPT_BYTES), time);
                    self.builder.skill(RecordedSkill { row_id: row.map(RowKey::id), size_chars: Some(chars), ..skill });
                }
                Origin::Skill(name.to_owned())
            }
            Added::InstructionFile(path) => Origin::InstructionFile(path.to_owned()),
            Added::AttachedFile(path) => Origin::AttachedFile(path.to_owned()),
            Added::Report { agent_type, .. } => Origin::Agent(agent_type.to_owned()),
            Added::Hook(name) => Origin::Hook(name.to_owned()),
            Added::JobNotice => Origin::JobNotice,
            Added::Reminder(word) => Origin::Reminder(word.to_owned()),
        };
        self.builder.input(origin, size, time, row);
    }

    fn add_compaction(&mut self, event: CompactionEvent, Stamp { time, row, .. }: Stamp) {
        let requests = &mut self.builder.draft.requests;
        if let Some(writer) = requests.last_mut().filter(|last| last.is_compaction && last.output_chars == 0) {
            writer.row = Some(row);
        }
        let tokens_before = event.tokens_before.or_else(|| requests.iter().rev().find_map(|it| it.context_tokens));
        let CompactionEvent { summary, is_automatic, tokens_after, .. } = event;
        let row_id = Some(row.id());
        self.builder.compaction(Compaction {
            timestamp: time,
            is_automatic,
            tokens_before,
            tokens_after,
            row_id,
            ..Compaction::default()
        });
        if summary != Size::default() {
            self.builder.input(Origin::Summary, summary, time, Some(row));
        }
    }

    /// Adds the agent's last plan to `session_tasks`.
    pub fn finish(self, session_tasks: &mut Vec<Task>) -> RecordedAgent {
        let mut agent = self.builder.finish();
        let last_model = agent.requests.last().and_then(|request| non_empty(&request.model));
        agent.model = agent.model.or(last_model);
        size_invoked_skills(&mut agent);
        let corrected = self.corrected.iter().map(|(&index, &was_error)| (&agent.calls[index], was_error));
        let misjudged = corrected.filter(|(call, was_error)| call.is_error() != *was_error);
        let mut misjudged: Vec<_> = misjudged.map(|(call, _)| call.id.clone()).collect();
        misjudged.sort();
        for Source { filter, .. } in &mut agent.sources {
            filter.misjudged_calls.clone_from(&misjudged);
            filter.skipped_rows.sort();
            filter.skipped_rows.dedup();
        }
        if let Some((steps, time)) = &self.plan {
            session_tasks.extend(tasks(&agent.id, steps, *time));
        }
        agent
    }
}

/// A skill's text is the result of the call that loaded it.
fn size_invoked_skills(agent: &mut RecordedAgent) {
    let loads = agent.calls.iter().filter(|call| call.action == Action::Skill && call.outcome == Some(Outcome::Done));
    let sizes: BTreeMap<_, _> = loads.map(|call| (&call.id, call.result_chars)).collect();
    for skill in agent.skills.iter_mut().flatten() {
        skill.size_chars = skill.size_chars.or_else(|| sizes.get(skill.tool_use_id.as_ref()?).copied());
    }
}
