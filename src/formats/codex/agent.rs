//! Reports one thread's own facts to the builder.

use super::calls::OpenCalls;
use super::facts::{Event, Fact, Injected};
use super::requests::Ledger;
use super::session::{AgentTypes, Mentions, Rollout, Thread};
use crate::assemble::values::{Steps, tasks};
use crate::assemble::{AgentBuilder, excerpt, skill_use};
use crate::model::{AgentKind, Compaction, MarkKind, SkillSource, Status, Timestamp};
use crate::recording::{Origin, RecordedAgent, RecordedSkill, Recording, RowKey, Size, Source, WaitingFor};
use crate::scan::non_empty;

/// The first minor version that is known to log why a turn failed.
const LOGS_ERRORS_FROM: u32 = 147;

const UNANSWERED: &str = "The turn ended without an answer. This version of Codex logs no reason.";

/// What text with the user's role is taken for until an event calls it a prompt.
const UNKNOWN_TEXT: &str = "context";

struct Reporter<'t, 'a> {
    builder: AgentBuilder,
    thread: &'t Thread<'a>,
    mentions: &'t Mentions<'t, 'a>,
    types: &'t AgentTypes<'a>,
    calls: OpenCalls<'t, 'a>,
    turn: Option<Turn<'a>>,
    /// In old versions nothing marks a turn but its prompt.
    has_turn_events: bool,
    /// How many of `mentions.calls` were made before the latest turn.
    calls_served: usize,
    is_in_review: bool,
    tool_chars: u64,
    /// When a turn last began, or the model was last given something or wrote something.
    last_exchange: Option<Timestamp>,
    plan: Option<(&'t Steps<'a>, Option<Timestamp>)>,
}

#[derive(Default)]
struct Turn<'a> {
    started_at: Option<Timestamp>,
    has_prompt: bool,
    /// The last thing in it is the model's reply.
    is_answered: bool,
    error: &'a str,
    compactions_before: usize,
}

pub fn build<'t, 'a>(
    agent: RecordedAgent,
    thread: &'t Thread<'a>,
    mentions: &'t Mentions<'t, 'a>,
    types: &'t AgentTypes<'a>,
    session: &mut Recording,
) -> RecordedAgent {
    let is_turn_event = |fact: &Fact| matches!(fact.event, Event::TurnStart { .. });
    let mut reporter = Reporter {
        builder: AgentBuilder::new(RecordedAgent { skills: Some(Vec::new()), ..agent }),
        thread,
        mentions,
        types,
        calls: OpenCalls::default(),
        turn: None,
        has_turn_events: thread.rollouts.iter().flat_map(|rollout| &rollout.facts).any(is_turn_event),
        calls_served: 0,
        is_in_review: false,
        tool_chars: 0,
        last_exchange: None,
        plan: None,
    };
    reporter.system_prompt(0, None);
    let mut ledger = Ledger::default();
    thread.rollouts.iter().for_each(|rollout| reporter.rollout(rollout, &mut ledger));
    reporter.abandon_turn();

    let Reporter { mut builder, calls, plan, .. } = reporter;
    calls.finish(&mut builder);
    builder.was_active(thread.meta.created_at.filter(|_| builder.draft.started_at.is_none()));
    let mut agent = builder.finish();
    agent.model = non_empty(agent.requests.last().map_or(ledger.model(), |request| &request.model));
    agent.has_unlogged_spend |= ledger.is_short;
    let failed_calls = agent.calls.iter().filter(|call| call.is_error());
    let failed_calls: String = failed_calls.map(|call| format!(" {}", call.id)).collect();
    agent.sources.iter_mut().for_each(|source| source.selector += &failed_calls);
    if agent.kind == AgentKind::Main {
        session.inherited_usage = ledger.inherited;
        // As in every format, the root has one run, however many turns it took.
        agent.runs.dedup_by(|later, first| {
            first.ended_at = later.ended_at;
            true
        });
    }
    session.tasks.extend(plan.into_iter().flat_map(|(steps, time)| tasks(&agent.id, steps, time)));
    agent.windows = ledger.windows;
    agent.inherits_history = thread.rollouts.first().is_some_and(|first| first.own_start > 0 || first.has_base);
    agent
}

impl<'t, 'a> Reporter<'t, 'a> {
    fn rollout(&mut self, rollout: &'t Rollout<'a>, ledger: &mut Ledger<'a>) {
        let Rollout { path, facts, own_start, has_base } = rollout;
        let first_line = if *own_start == 0 { 0 } else { facts.get(*own_start).map_or(u64::MAX, |fact| fact.line) };
        self.builder.draft.sources.push(Source { path: (*path).to_owned(), selector: first_line.to_string() });
        let mut responses = ledger.read(self.thread.id, facts, *own_start, *has_base).into_iter().peekable();
        for (at, fact) in facts.iter().enumerate().skip(*own_start) {
            if let Some((_, request)) = responses.next_if(|(first, _)| *first == at) {
                self.builder.request(request);
            }
            self.fact(fact);
        }
    }

    fn fact(&mut self, &Fact { time, ref event, .. }: &'t Fact<'a>) {
        match *event {
            Event::Meta(_) | Event::Title { .. } | Event::Model { .. } => return,
            Event::TurnStart { .. } => self.begin_turn(time),
            Event::TurnEnd { status, error, has_answer, row } => {
                return self.end_turn(status, error, has_answer, time, row);
            }
            Event::ApiError { message, row } => {
                self.builder.mark(MarkKind::ApiError, message, time, Some(row));
                self.turn.iter_mut().for_each(|turn| turn.error = message);
            }
            Event::ReviewStart { subject, row } => {
                self.is_in_review = true;
                self.builder.prompt(subject, Size::default(), time, Some(row));
            }
            Event::Prompt { .. } | Event::Step { .. } if self.is_in_review => {}
            Event::Prompt { text, row, .. } => self.prompt(text, time, row),
            Event::Mail { is_task: true, text, size, row, .. } => {
                self.builder.prompt(text, size, time, Some(row));
                self.turn.iter_mut().for_each(|turn| turn.has_prompt = true);
            }
            Event::Mail { sender, size, row, .. } => self.text(Injected::Report(sender), size, time, row),
            Event::Text { kind, size, row } => self.text(kind, size, time, row),
            Event::ToolDefinitions { chars } => self.system_prompt(chars, time),
            Event::Compaction { summary, row, .. } => self.compaction(summary, time, row),
            Event::TokenCount { usage, size_estimate, .. } if usage.prompt_tokens() == 0 => {
                let draft = &mut self.builder.draft;
                if let Some((_, last)) = draft.compactions.last_mut().filter(|(at, _)| *at == draft.requests.len()) {
                    last.tokens_after.get_or_insert(size_estimate);
                }
            }
            Event::Reply { text, chars, row } => {
                self.builder.reply(text, Some(row));
                if self.is_in_review {
                    self.text(Injected::Report(""), Size::text(chars), time, row);
                }
            }
            Event::Call(ref call) => {
                self.calls.call(&mut self.builder, call, time);
                self.plan = call.plan.as_ref().map(|steps| (steps, time)).or(self.plan);
            }
            Event::Step { id, ref command, outcome, error } => self.calls.step(id, command, outcome, error),
            Event::Result { .. } => self.calls.result(&mut self.builder, event, time),
            _ => {}
        }
        if event.is_input() || event.output_chars().is_some() {
            self.last_exchange = time;
            self.turn.iter_mut().for_each(|turn| turn.is_answered = matches!(event, Event::Reply { .. }));
        }
        self.builder.was_active(time);
    }

    fn begin_turn(&mut self, time: Option<Timestamp>) {
        self.abandon_turn();
        let RecordedAgent { runs, ended_at, .. } = &mut self.builder.draft;
        runs.last_mut().into_iter().for_each(|run| run.ended_at = run.ended_at.or(*ended_at));
        let due = self.mentions.calls[self.calls_served..].iter().take_while(|(at, _)| time.is_none() || *at <= time);
        let (count, call) = due.fold((0, ""), |(count, _), (_, call)| (count + 1, *call));
        self.calls_served += count;
        self.builder.begin_run(call, time);
        self.last_exchange = time;
        let compactions_before = self.builder.draft.compactions.len();
        self.turn = Some(Turn { started_at: time, compactions_before, ..Turn::default() });
    }

    fn end_turn(&mut self, mut status: Status, error: &'a str, has_answer: bool, time: Option<Timestamp>, row: RowKey) {
        let is_review = std::mem::take(&mut self.is_in_review);
        // Closing an agent that has finished logs an abort, and changes nothing.
        if self.turn.is_none() && status == Status::Interrupted {
            return;
        }
        let turn = self.turn.take().unwrap_or_default();
        let minor = self.thread.meta.version.strip_prefix("0.").and_then(|rest| rest.split('.').next()?.parse().ok());
        let hides_errors = minor.is_some_and(|minor: u32| minor < LOGS_ERRORS_FROM);
        let is_unanswered = status == Status::Completed && !has_answer && !turn.is_answered && !is_review;
        let mut error = error;
        if is_unanswered {
            let told =
                self.told_end(&turn).filter(|(status, _)| *status == Status::Failed).map_or("", |(_, text)| text);
            let guess = if hides_errors && turn.has_prompt { UNANSWERED } else { "" };
            error = [turn.error, told, guess].into_iter().find(|text| !text.is_empty()).unwrap_or_default();
            status = if error.is_empty() { status } else { Status::Failed };
        }
        match status {
            Status::Failed if turn.error.is_empty() => self.builder.mark(MarkKind::ApiError, error, time, Some(row)),
            Status::Interrupted => {
                self.builder.mark(MarkKind::Interrupt, "", time, Some(row));
                // The request that was under way logs no usage.
                self.builder.draft.has_unlogged_spend = true;
            }
            _ => {}
        }
        // `/compact` has a turn to itself.
        let compactions = self.builder.draft.compactions.iter_mut().skip(turn.compactions_before);
        compactions.filter(|_| turn.started_at.is_some()).for_each(|(_, it)| it.is_automatic = turn.has_prompt);
        self.builder.end_run(status, error, time);
    }

    /// For a turn whose end is not logged.
    fn abandon_turn(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        let answered = (turn.is_answered && !self.has_turn_events).then_some((Status::Completed, ""));
        // Word that it completed may be about the turn before, and arrive late.
        if let Some((status, error)) = self.told_end(&turn).filter(|it| it.0 != Status::Completed).or(answered) {
            self.builder.end_run(status, error, None);
        }
    }

    /// The first word that its parent had of this turn's end.
    fn told_end(&self, turn: &Turn) -> Option<(Status, &'a str)> {
        let ends = &self.mentions.ends;
        let end = ends.get(ends.partition_point(|(time, ..)| *time < turn.started_at))?;
        let next_call = self.mentions.calls.get(self.calls_served);
        next_call.is_none_or(|(time, _)| end.0 <= *time).then_some((end.1, end.2))
    }

    fn prompt(&mut self, text: &str, time: Option<Timestamp>, row: RowKey) {
        if !self.has_turn_events {
            self.begin_turn(time);
        }
        self.turn.iter_mut().for_each(|turn| turn.has_prompt = true);
        let draft = &mut self.builder.draft;
        let is_unknown = |origin: &Origin| matches!(origin, Origin::Reminder(word) if word == UNKNOWN_TEXT);
        for (_, input) in draft.inputs.iter_mut().rev().take_while(|(_, input)| is_unknown(&input.origin)) {
            (input.origin, input.row) = (Origin::Prompt, Some(row));
        }
        if !text.is_empty() {
            draft.prompt.get_or_insert_with(|| excerpt(text, Some(row)));
        }
    }

    fn text(&mut self, kind: Injected, size: Size, time: Option<Timestamp>, row: RowKey) {
        let origin = match kind {
            Injected::Unknown => {
                return self.builder.input(Origin::Reminder(UNKNOWN_TEXT.to_owned()), size, time, None);
            }
            // New versions repeat the base instructions as a message.
            Injected::Reminder(_) if size.chars == self.thread.meta.instruction_chars => return,
            Injected::Reminder(tag) => Origin::Reminder(tag.to_owned()),
            Injected::Instructions("") => Origin::InstructionFile("AGENTS.md".to_owned()),
            Injected::Instructions(folder) => Origin::InstructionFile(format!("{folder}/AGENTS.md")),
            Injected::Report(agent) => Origin::Agent(self.types.get(agent).copied().unwrap_or_default().to_owned()),
            Injected::Hook => Origin::Hook(String::new()),
            Injected::Skill { name, chars } => {
                // An agent gets one because its task names it, as if its definition did.
                let is_main = self.builder.draft.kind == AgentKind::Main;
                let skill =
                    skill_use(name, if is_main { SkillSource::Typed } else { SkillSource::Preloaded }, "", time);
                self.builder.skill(RecordedSkill { row_id: Some(row.id()), size_chars: Some(chars), ..skill });
                Origin::Skill(name.to_owned())
            }
        };
        self.builder.input(origin, size, time, Some(row));
    }

    fn system_prompt(&mut self, tool_chars: u64, time: Option<Timestamp>) {
        if std::mem::replace(&mut self.tool_chars, tool_chars) != tool_chars && !self.builder.draft.requests.is_empty()
        {
            self.builder.tools_changed();
        }
        let chars = self.thread.meta.instruction_chars + tool_chars;
        if chars > 0 {
            self.builder.input(Origin::SystemPrompt, Size::text(chars), time, None);
        }
    }

    fn compaction(&mut self, summary: Size, timestamp: Option<Timestamp>, row: RowKey) {
        let tokens_before = self.builder.draft.requests.iter().rev().find_map(|request| request.context_tokens);
        let (is_automatic, row_id) =
            (self.turn.as_ref().is_some_and(|it| it.has_prompt && !it.is_answered), Some(row.id()));
        self.builder.wait(WaitingFor::Compaction, self.last_exchange.filter(|_| self.has_turn_events), timestamp);
        self.builder.compaction(Compaction { timestamp, is_automatic, tokens_before, row_id, ..Compaction::default() });
        self.builder.input(Origin::Summary, summary, timestamp, Some(row));
    }
}
