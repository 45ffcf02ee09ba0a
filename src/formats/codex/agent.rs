//! Makes an agent of a thread's own events. Its turns are its runs.

use super::calls::Calls;
use super::detail::{Detail, Fact};
use super::requests::Ledger;
use super::session::{AgentTypes, Mentions, Rollout, Thread};
use crate::assemble::add_unlogged_requests;
use crate::assemble::excerpt;
use crate::events::{Added, CompactionEvent, Event, Reporter, Stamp};
use crate::model::{AgentKind, MarkKind, SkillSource, Status, Timestamp};
use crate::recording::{LimitReading, Origin, RecordedAgent, Recording, RowKey, Size, WaitingFor};
use crate::scan::non_empty;

/// The first minor version that is known to log why a turn failed.
const LOGS_ERRORS_FROM: u32 = 147;

const UNANSWERED: &str = "The turn ended without an answer. This version of Codex logs no reason.";

struct Walk<'t, 'a> {
    reporter: Reporter<'a>,
    thread: &'t Thread<'a>,
    mentions: &'t Mentions<'t, 'a>,
    types: &'t AgentTypes<'a>,
    calls: Calls<'t, 'a>,
    turn: Option<Turn<'a>>,
    /// In old versions nothing marks a turn but its prompt.
    has_turn_events: bool,
    /// How many of `mentions.calls` were made before the latest turn.
    calls_served: usize,
    is_in_review: bool,
    instructions_row: Option<RowKey>,
    tool_chars: u64,
    result_limit: Option<u64>,
    /// Untagged text since anything else entered the context, each piece with its index among the inputs.
    untagged: Vec<(usize, Stamp<'a>)>,
    /// When a turn last began, or the model was last given something or wrote something.
    last_exchange: Option<Timestamp>,
}

#[derive(Default)]
struct Turn<'a> {
    started_at: Option<Timestamp>,
    /// The model was given something to do in it. `/compact` has a turn without.
    has_work: bool,
    /// The last thing in it is the model's reply.
    is_answered: bool,
    is_refused: bool,
    error: &'a str,
    compactions_before: usize,
}

pub fn build<'t, 'a>(
    agent: RecordedAgent,
    thread: &'t Thread<'a>,
    mentions: &'t Mentions<'t, 'a>,
    types: &'t AgentTypes<'a>,
    recording: &mut Recording,
) -> RecordedAgent {
    let is_turn_event = |fact: &Fact| matches!(fact.detail, Detail::TurnStart(_));
    let mut walk = Walk {
        reporter: Reporter::new(agent),
        thread,
        mentions,
        types,
        calls: Calls::default(),
        turn: None,
        has_turn_events: thread.rollouts.iter().flat_map(|rollout| &rollout.facts).any(is_turn_event),
        calls_served: 0,
        is_in_review: false,
        instructions_row: None,
        tool_chars: 0,
        result_limit: None,
        untagged: Vec::new(),
        last_exchange: None,
    };
    let mut ledger = Ledger::default();
    thread.rollouts.iter().for_each(|rollout| walk.rollout(rollout, &mut ledger));
    walk.abandon_turn();

    let Walk { mut reporter, calls, .. } = walk;
    calls.finish(&mut reporter);
    let builder = &mut reporter.builder;
    builder.was_active(thread.meta.created_at.filter(|_| builder.draft.started_at.is_none()));
    let mut agent = reporter.finish(&mut recording.tasks);
    agent.model = agent.model.take().or(non_empty(ledger.model));
    // The request that an interrupt cuts off logs no usage.
    let interrupts = agent.marks.iter().filter(|mark| mark.kind == MarkKind::Interrupt).count();
    add_unlogged_requests(&mut agent, ledger.unpaid + interrupts);
    if agent.kind == AgentKind::Main {
        recording.inherited_usage = ledger.inherited;
        // As in every format, the root has one run, however many turns it took.
        agent.runs.dedup_by(|later, first| {
            first.ended_at = later.ended_at;
            true
        });
    }
    agent.windows = ledger.windows;
    agent.limits.extend(ledger.readings);
    agent.limits.sort_by_key(|reading| reading.timestamp);
    agent.inherits_history = thread.rollouts.first().is_some_and(|first| first.own_start > 0 || first.has_base);
    agent
}

impl<'t, 'a> Walk<'t, 'a> {
    fn rollout(&mut self, rollout: &'t Rollout<'a>, ledger: &mut Ledger<'a>) {
        let (copied, own) = rollout.facts.split_at(rollout.own_start);
        self.reporter.begin_file(rollout.path, "");
        if let Some(first) = copied.first() {
            // The first line is the file's own, whatever follows it.
            let is_meta = matches!(first.detail, Detail::Meta(_));
            if is_meta {
                self.instructions(first);
            }
            self.reporter
                .leave_out_lines(first.line + u64::from(is_meta)..own.first().map_or(u64::MAX, |fact| fact.line));
        }
        let mut responses = ledger.read(self.thread.id, rollout).into_iter().peekable();
        for (at, fact) in (rollout.own_start..).zip(own) {
            match responses.next_if(|response| response.start == at).map(|response| response.request) {
                Some(Some(request)) => {
                    self.reporter.add_request(fact.stamp, &request).branch = rollout.branch.to_owned()
                }
                Some(None) => self.reporter.end_response(),
                None => {}
            }
            self.fact(fact);
        }
    }

    fn fact(&mut self, fact: &'t Fact<'a>) {
        let Fact { stamp, ref event, ref detail, .. } = *fact;
        match (event, detail) {
            (_, Detail::Meta(_)) => return self.instructions(fact),
            (Event::Added { kind: Added::SystemPrompt, size }, _) => return self.tools(stamp, size.chars),
            (&Event::End { status, error }, _) => return self.end_turn(status, error, fact),
            (Event::Detail, _) => return self.detail(detail, stamp.time),
            (Event::Request(_), _) => self.reporter.builder.was_active(stamp.time),
            (Event::Prompt { .. }, Detail::Echo { .. }) if self.is_in_review => self.reporter.leave_out(stamp),
            (Event::Prompt { text, .. }, Detail::Echo { .. }) => self.echo(text, stamp),
            (Event::Prompt { .. }, Detail::ReviewStart) => {
                self.is_in_review = true;
                self.reporter.end_response();
                return self.reporter.add(stamp, event);
            }
            (Event::Prompt { .. }, _) => {
                self.begin_work(stamp.time);
                self.reporter.add(stamp, event);
            }
            (&Event::Added { kind, size }, _) => self.added(kind, size, detail, stamp),
            (&Event::Reply { chars, .. }, _) if self.is_in_review => {
                self.reporter.add(stamp, event);
                self.reporter.builder.input(
                    Origin::Agent(String::new()),
                    Size::text(chars),
                    stamp.time,
                    Some(stamp.row),
                );
            }
            (Event::Call(call), Detail::Call(detail)) => {
                self.change_turn(|turn| turn.has_work = true);
                self.calls.call(&mut self.reporter, stamp, call, detail);
            }
            (Event::Result { .. }, &Detail::Hosted { is_web_search }) => {
                if let Some(request) = self.reporter.response() {
                    request.web_searches += u64::from(is_web_search);
                }
                self.reporter.add(stamp, event);
                return self.calls.result(&mut self.reporter, event, &Default::default());
            }
            (&Event::Result { call, name, outcome, error, mut size }, Detail::Result(detail)) => {
                // The log has all of a result, of which the model was given only the two ends.
                size.chars = size.chars.min(detail.limit.or(self.result_limit).unwrap_or(u64::MAX));
                self.reporter.add(stamp, &Event::Result { call, name, outcome, error, size });
                self.calls.result(&mut self.reporter, event, detail);
            }
            (&Event::Compaction(compaction), _) => return self.compaction(compaction, stamp),
            (&Event::Error { message }, _) => {
                self.reporter.add(stamp, event);
                self.change_turn(|turn| turn.error = message);
                self.refusal(fact);
            }
            _ => self.reporter.add(stamp, event),
        }
        if event.is_input() || event.output_chars().is_some() {
            self.last_exchange = stamp.time;
            self.change_turn(|turn| turn.is_answered = matches!(event, Event::Reply { .. }));
        }
    }

    fn detail(&mut self, detail: &'t Detail<'a>, time: Option<Timestamp>) {
        let draft = &mut self.reporter.builder.draft;
        match *detail {
            Detail::Title { .. } => return,
            Detail::Settings { result_limit, .. } => return self.result_limit = result_limit.or(self.result_limit),
            Detail::ToolsChanged if !draft.requests.is_empty() => self.reporter.builder.tools_changed(),
            Detail::TurnStart(_) => self.begin_turn(time),
            Detail::TokenCount(ref count) if count.running_total.is_none() => return,
            Detail::TokenCount(ref count) if count.usage.prompt_tokens() == 0 => {
                if let Some((_, last)) = draft.compactions.last_mut().filter(|(at, _)| *at == draft.requests.len()) {
                    last.tokens_after.get_or_insert(count.size_estimate);
                }
            }
            Detail::Step { id, ref command, outcome, error } if !self.is_in_review => {
                self.calls.step(&mut self.reporter, id, command, outcome, error);
            }
            _ => {}
        }
        self.reporter.builder.was_active(time);
    }

    fn change_turn(&mut self, change: impl FnOnce(&mut Turn<'a>)) {
        if let Some(turn) = &mut self.turn {
            change(turn);
        }
    }

    fn begin_work(&mut self, time: Option<Timestamp>) {
        if !self.has_turn_events {
            self.begin_turn(time);
        }
        self.change_turn(|turn| turn.has_work = true);
    }

    fn begin_turn(&mut self, time: Option<Timestamp>) {
        self.abandon_turn();
        let builder = &mut self.reporter.builder;
        let RecordedAgent { runs, ended_at, .. } = &mut builder.draft;
        if let Some(run) = runs.last_mut() {
            run.ended_at = run.ended_at.or(*ended_at);
        }
        let due = self.mentions.calls[self.calls_served..].iter().take_while(|(at, _)| time.is_none() || *at <= time);
        let (count, call) = due.fold((0, ""), |(count, _), (_, call)| (count + 1, *call));
        self.calls_served += count;
        builder.begin_run(call, time);
        self.last_exchange = time;
        self.turn =
            Some(Turn { started_at: time, compactions_before: builder.draft.compactions.len(), ..Turn::default() });
    }

    fn end_turn(&mut self, mut status: Status, mut error: &'a str, fact: &Fact) {
        let is_review = std::mem::take(&mut self.is_in_review);
        // Closing an agent that has finished logs an abort, and changes nothing.
        if self.turn.is_none() && status == Status::Interrupted {
            return;
        }
        self.refusal(fact);
        let turn = self.turn.take().unwrap_or_default();
        let has_answer = matches!(fact.detail, Detail::Ending { has_answer: true, .. }) || turn.is_answered;
        if status == Status::Completed && !has_answer && !is_review {
            error = self.why_unanswered(&turn);
            status = if error.is_empty() { status } else { Status::Failed };
        }
        let (builder, Stamp { time, row, .. }) = (&mut self.reporter.builder, fact.stamp);
        match status {
            Status::Failed if turn.error.is_empty() => builder.mark(MarkKind::ApiError, error, time, Some(row)),
            Status::Interrupted => builder.mark(MarkKind::Interrupt, "", time, Some(row)),
            _ => {}
        }
        if turn.started_at.is_some() {
            for (_, compaction) in builder.draft.compactions.iter_mut().skip(turn.compactions_before) {
                compaction.is_automatic = turn.has_work;
            }
        }
        builder.end_run(status, error, time);
    }

    /// Empty if nothing says that the turn failed.
    fn why_unanswered(&self, turn: &Turn<'a>) -> &'a str {
        let minor = self.thread.meta.version.strip_prefix("0.").and_then(|rest| rest.split('.').next()?.parse().ok());
        let hides_errors = minor.is_some_and(|minor: u32| minor < LOGS_ERRORS_FROM);
        let told = self.told_end(turn).filter(|(status, _)| *status == Status::Failed).map_or("", |(_, text)| text);
        let guess = if hides_errors && turn.has_work { UNANSWERED } else { "" };
        [turn.error, told, guess].into_iter().find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// For a turn whose end is not logged.
    fn abandon_turn(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        let answered = (turn.is_answered && !self.has_turn_events).then_some((Status::Completed, ""));
        // Word that it completed may be about the turn before, and arrive late.
        if let Some((status, error)) = self.told_end(&turn).filter(|it| it.0 != Status::Completed).or(answered) {
            self.reporter.builder.end_run(status, error, None);
        }
    }

    /// The first word that its parent had of this turn's end.
    fn told_end(&self, turn: &Turn) -> Option<(Status, &'a str)> {
        let ends = &self.mentions.ends;
        let end = ends.get(ends.partition_point(|(time, ..)| *time < turn.started_at))?;
        let next_call = self.mentions.calls.get(self.calls_served);
        next_call.is_none_or(|(time, _)| end.0 <= *time).then_some((end.1, end.2))
    }

    /// One refusal may be logged both as an error and as the turn's end.
    fn refusal(&mut self, fact: &Fact) {
        let is_known = self.turn.as_ref().is_some_and(|turn| turn.is_refused);
        if matches!(fact.detail, Detail::Ending { is_refusal: true, .. }) && !is_known {
            self.change_turn(|turn| turn.is_refused = true);
            let (timestamp, row) = (fact.stamp.time, Some(fact.stamp.row));
            let refusal = LimitReading { timestamp, row, is_refusal: true, ..LimitReading::default() };
            self.reporter.builder.draft.limits.push(refusal);
        }
    }

    /// The untagged text just before it was the prompt, and is shown only once.
    fn echo(&mut self, text: &str, stamp: Stamp) {
        self.begin_work(stamp.time);
        let mut end = self.reporter.builder.draft.inputs.len();
        while let Some((at, piece)) = self.untagged.pop().filter(|(at, _)| at + 1 == end) {
            let input = &mut self.reporter.builder.draft.inputs[at].1;
            (input.origin, input.row, end) = (Origin::Prompt, Some(stamp.row), at);
            self.reporter.leave_out(piece);
        }
        self.untagged.clear();
        self.set_prompt(text, stamp);
        self.reporter.saw_row(stamp);
    }

    fn set_prompt(&mut self, text: &str, stamp: Stamp) {
        if !text.trim().is_empty() {
            self.reporter.builder.draft.prompt.get_or_insert_with(|| excerpt(text, Some(stamp.row)));
        }
    }

    fn added(&mut self, mut kind: Added<'a>, size: Size, detail: &Detail<'a>, stamp: Stamp<'a>) {
        match (&mut kind, detail) {
            (_, Detail::Untagged) => self.untagged.push((self.reporter.builder.draft.inputs.len(), stamp)),
            (_, Detail::Goal(objective)) => {
                self.change_turn(|turn| turn.has_work = true);
                self.set_prompt(objective, stamp);
            }
            // New versions repeat the base instructions as a message.
            (Added::Reminder(_), _) if size.chars == self.thread.meta.instruction_chars => {
                self.reporter.builder.was_active(stamp.time);
                return self.reporter.leave_out(stamp);
            }
            (Added::Report { agent_type, .. }, Detail::Sender(agent)) => {
                *agent_type = self.types.get(agent).copied().unwrap_or_default();
            }
            // An agent gets one because its task names it, as if its definition did.
            (Added::Skill { source, .. }, _) if self.reporter.builder.draft.kind != AgentKind::Main => {
                *source = Some(SkillSource::Preloaded);
            }
            _ => {}
        }
        self.reporter.add(stamp, &Event::Added { kind, size });
    }

    /// Each of a thread's files begins with the same ones.
    fn instructions(&mut self, meta: &Fact<'a>) {
        match self.instructions_row {
            Some(row) if row == meta.stamp.row => {}
            Some(_) => self.reporter.leave_out(meta.stamp),
            None => {
                self.instructions_row = Some(meta.stamp.row);
                // A thread may be opened long before its first turn.
                if self.thread.meta.instruction_chars > 0 {
                    self.reporter.add(Stamp { time: None, ..meta.stamp }, &meta.event);
                }
            }
        }
    }

    fn tools(&mut self, stamp: Stamp, chars: u64) {
        let builder = &mut self.reporter.builder;
        if std::mem::replace(&mut self.tool_chars, chars) != chars && !builder.draft.requests.is_empty() {
            builder.tools_changed();
        }
        let size = Size::text(self.thread.meta.instruction_chars + chars);
        self.reporter.add(stamp, &Event::Added { kind: Added::SystemPrompt, size });
    }

    fn compaction(&mut self, compaction: CompactionEvent, stamp: Stamp) {
        let is_automatic = self.turn.as_ref().is_some_and(|turn| turn.has_work && !turn.is_answered);
        self.reporter.builder.wait(
            WaitingFor::Compaction,
            self.last_exchange.filter(|_| self.has_turn_events),
            stamp.time,
        );
        self.reporter.add(stamp, &Event::Compaction(CompactionEvent { is_automatic, ..compaction }));
    }
}
