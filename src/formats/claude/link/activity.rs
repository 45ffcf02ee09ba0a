//! Reports one agent's records to the builder, with every copy and replay left out.

use super::log::{AgentKey, Entry, Location, Log, SectionOf};
use super::order::in_order;
use super::owners::{Owners, Precedence, precedence, shared_key};
use super::responses::Responses;
use super::runs::LastStep;
use super::skills::SkillLoads;
use crate::assemble::{self, AgentBuilder, EXCERPT_BYTES};
use crate::formats::claude::read::facts::{CallResult, Detail, Fact, Header, Input, InputKind, Prompt, StatusNotice};
use crate::formats::claude::read::user_text::block_key;
use crate::formats::claude::rows;
use crate::model::{Compaction, MarkKind, Timestamp, WindowSource, earliest};
use crate::recording::{Copied, Key, LimitReading, Message, Origin, RowKey, Size, Source, WaitingFor, WindowEvidence};
use crate::scan::{lent_preview, preview};
use rustc_hash::FxHashSet;

/// The name that a team's lead sends under.
const LEAD: &str = "team-lead";

/// The builder, and what linking needs to know besides.
#[derive(Default)]
pub struct Activity<'a> {
    pub builder: AgentBuilder,
    pub responses: Responses<'a>,
    pub calls: Vec<DetailedCall<'a>>,
    pub loads: SkillLoads<'a>,
    pub windows: Vec<WindowEvidence>,
    pub notices: Vec<(StatusNotice<'a>, Option<Timestamp>)>,
    pub prompts: Vec<(Prompt<'a>, RowKey, Option<Timestamp>)>,
    /// For each of the builder's inputs that may be an agent's report: its index, and the sender's id or name.
    pub senders: Vec<(usize, &'a str)>,
    /// The index of the input that the transcript opens with in place of a prompt.
    pub opening_input: Option<usize>,
    pub last_reply: Option<(&'a str, RowKey)>,
    pub last_step: LastStep<'a>,
    /// The first and last time of each period of work: a file, or what follows a wake-up.
    pub periods: Vec<(Option<Timestamp>, Option<Timestamp>)>,
    pub sources: Vec<Source>,
    seen_records: FxHashSet<RowKey>,
    /// The latest response was another's, and so are the results that follow it.
    is_in_copy: bool,
    /// How many of the builder's inputs lie in a copied history.
    copied_inputs: usize,
    tools_hash: Option<u64>,
    deferred_tools: FxHashSet<u64>,
}

/// A call that concerns an agent, a skill or a task.
pub struct DetailedCall<'a> {
    /// Among all the agent's calls.
    pub index: usize,
    pub id: &'a str,
    pub at: Option<Timestamp>,
    pub details: Vec<Detail<'a>>,
    pub result: Option<(CallResult<'a>, Option<Timestamp>)>,
}

impl<'a> Activity<'a> {
    /// Takes the sections that bear one id.
    pub fn add_sections(&mut self, owners: &Owners, sections: &[SectionOf<'_, 'a>]) {
        // A message counts as another's only in a section that is known to hold copies.
        let has_copies = |&(log, section): &SectionOf| {
            let is_mine = |key| owners.is_own(key, section.agent_key);
            let is_copy =
                |entry: &Entry| entry.header.copy > Copied::Perhaps || entry.response.is_some_and(|key| !is_mine(key));
            precedence(log, section) == Precedence::Fork || section.entries.iter().any(is_copy)
        };
        let has_copies: Vec<_> = sections.iter().map(has_copies).collect();
        let mut has_work = vec![false; sections.len()];
        let periods_before = self.periods.len();
        let records = in_order(sections, &mut self.seen_records);
        self.reserve(sections, &records);
        for (index, entry) in records {
            let (log, section) = sections[index];
            let key = entry.response.or_else(|| has_copies[index].then(|| shared_key(log, entry)).flatten());
            let output_anywhere = key.map_or(0, |key| owners.output_tokens(key));
            let is_marked = entry.header.copy == Copied::Forked && section.agent_key != AgentKey::Main;
            self.builder.draft.inherits_history |= log.is_fork;
            if is_marked || key.is_some_and(|key| !owners.is_own(key, section.agent_key)) {
                self.add_copy(entry);
                continue;
            }
            self.is_in_copy &= entry.response.is_none();
            self.responses.add_line(&mut self.builder, (log, entry), section.location, output_anywhere);
            let is_work = section.location != Location::SideFile
                && self.add_entry(log, entry, self.periods.len() == periods_before);
            if is_work {
                self.add_message(log, entry, section.agent_key == AgentKey::Main);
            }
            if is_work && !std::mem::replace(&mut has_work[index], true) {
                self.sources.push(Source {
                    path: log.path.to_owned(),
                    selector: rows::selector(section),
                    ..Source::default()
                });
            }
        }
    }

    fn reserve(&mut self, sections: &[SectionOf], records: &[(usize, &Entry)]) {
        let (mut responses, mut calls, mut inputs, mut latest) = (0, 0, 0, None);
        for &(index, entry) in records {
            responses += usize::from(entry.response.is_some() && entry.response != latest);
            latest = entry.response.or(latest);
            for fact in sections[index].0.facts_of(entry) {
                calls += usize::from(matches!(fact, Fact::Call { .. }));
                inputs += usize::from(matches!(fact, Fact::Result(_) | Fact::Input(_)));
            }
        }
        self.responses.reserve(responses);
        self.builder.reserve(responses, calls, inputs);
    }

    fn add_copy(&mut self, entry: &Entry) {
        if entry.response.is_none() {
            return;
        }
        self.is_in_copy = true;
        let draft = &mut self.builder.draft;
        if draft.requests.is_empty() {
            // What came before a copied response is a part of the copied history.
            draft.inherits_history = true;
            let copied =
                draft.inputs[self.copied_inputs..].iter_mut().filter(|(_, it)| it.origin != Origin::SystemPrompt);
            copied.for_each(|(_, input)| input.size = Size::default());
            self.copied_inputs = draft.inputs.len();
            self.loads.forget_injected();
        }
    }

    /// For the library, which tells whether another session has it too.
    fn add_message(&mut self, log: &Log<'a>, entry: &Entry, is_main: bool) {
        let Some(key) = shared_key(log, entry).filter(|_| entry.response.is_none()) else { return };
        let Header { key: row, copy: copied, at: timestamp, .. } = entry.header;
        let prompt = self.prompts.last().filter(|(_, of, _)| is_main && *of == row);
        let prompt = prompt.map(|(prompt, ..)| preview(prompt.text, EXCERPT_BYTES));
        self.builder.draft.messages.push(Message { key: Key(key), row, copied, timestamp, prompt });
    }

    /// Whether the record shows the agent at work, as against bookkeeping.
    fn add_entry(&mut self, log: &Log<'a>, entry: &Entry, is_first: bool) -> bool {
        let (row, at) = (entry.header.key, entry.header.at);
        let (mut is_work, mut is_wake_up, mut call) = (false, is_first, None);
        // `skill_chars` is how much of a hook's text has been counted as skills.
        let (mut block_row, mut answered, mut skill_chars) = (row, None, 0);
        self.loads.text_of = None;
        for fact in log.facts_of(entry) {
            match *fact {
                Fact::ReplyText(text) => {
                    self.last_reply = Some((text, row));
                    self.builder.draft.replied_in = self.builder.draft.requests.len().checked_sub(1);
                }
                Fact::Call { id, name, target, action, subject, input_hash, input_chars } => {
                    let logged = assemble::Call {
                        id,
                        name,
                        target,
                        action,
                        subject,
                        input_hash,
                        input_chars,
                        timestamp: at,
                        ..Default::default()
                    };
                    call = self.builder.call(logged).map(|index| (index, id));
                    let Some((index, _)) = call else { continue };
                    self.builder.draft.calls[index].request = self.responses.request_of(entry);
                }
                Fact::Detail(detail) => {
                    let Some((index, id)) = call else { continue };
                    self.add_detail(index, id, at, detail);
                }
                Fact::Result(result) if self.add_result(result, at) => answered = self.builder.call_index(result.call),
                Fact::LoadedTool(tool) => {
                    if let Some(index) = answered {
                        self.builder.draft.calls[index].loaded_tools.push(tool.to_owned());
                    }
                    continue;
                }
                Fact::Block(number) => {
                    block_row = block_key(row, number);
                    continue;
                }
                Fact::InjectedSkill { skill, chars, is_introduced } => {
                    if is_introduced || log.may_offer(skill) {
                        self.loads.add_injected(skill, chars, block_row, at);
                        self.builder.input(Origin::Skill(skill.to_owned()), Size::text(chars), at, Some(block_row));
                        skill_chars += chars;
                    }
                    continue;
                }
                Fact::Input(mut input) => {
                    input.size.chars = input.size.chars.saturating_sub(std::mem::take(&mut skill_chars));
                    if self.loads.opening.is_some_and(|(.., opening)| opening == row) {
                        self.opening_input.get_or_insert(self.builder.draft.inputs.len());
                    }
                    self.add_input(input, block_row, at);
                    continue;
                }
                Fact::Prompt(prompt) => {
                    is_wake_up |=
                        matches!(self.last_step, LastStep::Ended | LastStep::HandedBack | LastStep::Failed(_));
                    self.prompts.push((prompt, row, at));
                }
                Fact::ApiError { text, .. } => self.builder.mark(MarkKind::ApiError, text, at, Some(row)),
                Fact::Interrupt(text) => self.builder.mark(MarkKind::Interrupt, text, at, Some(row)),
                Fact::Compaction { is_automatic, before: tokens_before, after: tokens_after, duration_ms } => {
                    let row_id = Some(row.id());
                    self.builder.compaction(Compaction {
                        timestamp: at,
                        is_automatic,
                        tokens_before,
                        tokens_after,
                        row_id,
                    });
                    let began =
                        at.zip(duration_ms).and_then(|(end, ms)| Timestamp::from_millis(end.millis() - ms as i64));
                    self.builder.wait(WaitingFor::Compaction, began, at);
                }
                // With no command before it, it is a copy, and would date a forked session too early.
                Fact::CommandOutput if self.periods.is_empty() => continue,
                Fact::Response(_) | Fact::Command { .. } | Fact::CommandOutput | Fact::Preload { .. } => {}
                Fact::AddedText { .. } | Fact::SkillAlreadyLoaded | Fact::UnderSkill(_) => {}
                _ => {
                    self.add_bookkeeping(fact, row, at);
                    continue;
                }
            }
            self.last_step = self.last_step.after(fact);
            self.loads.add(fact, row, at);
            is_work = true;
        }
        match self.periods.last_mut() {
            Some((first, last)) if is_work && !is_wake_up => (*first, *last) = (earliest(*first, at), at.max(*last)),
            _ if is_work => self.periods.push((at, at)),
            _ => {}
        }
        is_work
    }

    fn add_bookkeeping(&mut self, fact: &Fact<'a>, row: RowKey, at: Option<Timestamp>) {
        match *fact {
            Fact::DeferredTool(name) => {
                self.deferred_tools.insert(name);
                self.builder.draft.deferred_tools = self.deferred_tools.len() as u32;
            }
            Fact::SystemPrompt { chars, tools_hash } => {
                if self.tools_hash.replace(tools_hash).is_some_and(|before| before != tools_hash) {
                    self.builder.tools_changed();
                }
                self.builder.input(Origin::SystemPrompt, Size::text(chars), at, None);
            }
            Fact::Refusal(ref refusal) => {
                self.builder.draft.limits.push(LimitReading { timestamp: at, row: Some(row), ..*refusal.clone() });
            }
            Fact::StatusNotice(notice) => self.notices.push((notice, at)),
            Fact::Window { model, tokens }
                if self.windows.last().is_none_or(|last| (last.model.as_str(), last.tokens) != (model, tokens)) =>
            {
                self.windows.push(WindowEvidence::new(model, tokens, WindowSource::Log));
            }
            Fact::UsualWindow { model } => self.windows.retain(|it| ![model, ""].contains(&it.model.as_str())),
            Fact::TurnEnd | Fact::TurnLimit => self.last_step = self.last_step.after(fact),
            _ => {}
        }
    }

    fn add_detail(&mut self, index: usize, id: &'a str, at: Option<Timestamp>, detail: Detail<'a>) {
        match (detail, self.calls.last_mut()) {
            (Detail::ReadsSkill(skill), _) => self.builder.reads_skill(index, skill),
            (Detail::EndsOwnWork, _) => {}
            (_, Some(call)) if call.index == index => call.details.push(detail),
            _ => self.calls.push(DetailedCall { index, id, at, details: vec![detail], result: None }),
        }
    }

    /// Whether it answers a call of this agent's for the first time.
    fn add_result(&mut self, result: CallResult<'a>, timestamp: Option<Timestamp>) -> bool {
        let CallResult { call: call_id, outcome, size, .. } = result;
        if self.is_in_copy && self.builder.call_index(call_id).is_none() {
            return false;
        }
        let error = &lent_preview(result.error, EXCERPT_BYTES);
        let index = self.builder.result(assemble::CallResult { call_id, outcome, error, size, timestamp, name: "" });
        if let Some(place) = index.and_then(|index| self.calls.binary_search_by_key(&index, |call| call.index).ok()) {
            self.calls[place].result = Some((result, timestamp));
        }
        index.is_some()
    }

    fn add_input(&mut self, Input { kind, name, size }: Input<'a>, row: RowKey, at: Option<Timestamp>) {
        let index = self.builder.draft.inputs.len();
        let origin = match kind {
            InputKind::Prompt => Origin::Prompt,
            InputKind::Teammate if name == LEAD => Origin::Prompt,
            InputKind::Teammate => Origin::Agent(String::new()),
            // The first letter of a task's id tells its kind.
            InputKind::Notification if name.starts_with('a') => Origin::Agent(String::new()),
            InputKind::Notification if name.starts_with('w') => Origin::Agent("workflow".to_owned()),
            InputKind::Notification => Origin::JobNotice,
            InputKind::AddedText => match self.loads.text_of.clone() {
                Some(skill) => Origin::Skill(skill),
                None => Origin::Reminder("added_text".to_owned()),
            },
            InputKind::Skill => Origin::Skill(name.to_owned()),
            InputKind::Hook => Origin::Hook(name.to_owned()),
            InputKind::InstructionFile => Origin::InstructionFile(name.to_owned()),
            InputKind::AttachedFile => Origin::AttachedFile(name.to_owned()),
            InputKind::Reminder => Origin::Reminder(name.to_owned()),
            InputKind::Summary => Origin::Summary,
        };
        if matches!(kind, InputKind::Teammate | InputKind::Notification) {
            self.senders.push((index, name));
        }
        self.builder.input(origin, size, at, Some(row));
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        self.periods.iter().filter_map(|period| period.0).min()
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        self.periods.iter().filter_map(|period| period.1).max()
    }
}
