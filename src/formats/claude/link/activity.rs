//! Reports one agent's records to the builder, with every copy and replay left out.

use super::log::{AgentKey, Entry, Location, Log, SectionOf};
use super::owners::{Owners, Precedence, precedence, shared_key};
use super::responses::{Responses, usage};
use super::skills::SkillLoads;
use crate::assemble::{self, AgentBuilder, EXCERPT_BYTES};
use crate::format::draft::{Origin, RowKey, Size, Source, WaitingFor, WindowEvidence};
use crate::formats::claude::read::facts::{
    CallResult, Copied, Detail, Fact, Input, InputKind, Prompt, Response, StatusNotice, Stop,
};
use crate::formats::claude::read::record::Tokens;
use crate::formats::claude::rows;
use crate::model::{Compaction, MarkKind, Timestamp, Usage, WindowSource, earliest};
use crate::scan::preview;
use rustc_hash::FxHashSet;

/// The name that a team's lead sends under.
const LEAD: &str = "team-lead";

/// The builder, and what linking needs to know besides.
#[derive(Default)]
pub struct Activity<'a> {
    pub builder: AgentBuilder<'a>,
    pub responses: Responses<'a>,
    pub calls: Vec<DetailedCall<'a>>,
    pub loads: SkillLoads<'a>,
    pub windows: Vec<WindowEvidence<'a>>,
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
    /// What it holds of other sessions' spend.
    pub inherited: Usage,
    seen_records: FxHashSet<RowKey>,
    inherited_responses: FxHashSet<u64>,
    /// The latest response was another's, and so are the results that follow it.
    is_in_copy: bool,
    tools_hash: Option<u64>,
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

/// How the transcript ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LastStep<'a> {
    #[default]
    Open,
    /// On text, in a version that seldom logs why a response stopped.
    Text,
    Ended,
    HandedBack,
    Failed(&'a str),
    Interrupted(&'a str),
}

impl<'a> LastStep<'a> {
    pub fn after(self, fact: &Fact<'a>) -> Self {
        match *fact {
            Fact::Response(Response { stop: Stop::EndTurn, .. }) => Self::Ended,
            Fact::Response(Response { stop: Stop::Unknown, .. }) => Self::Text,
            Fact::Call { name: "SubagentHandback", .. } => Self::HandedBack,
            Fact::Result(result) if self == Self::HandedBack && result.error.is_empty() => self,
            Fact::Response(_) | Fact::Call { .. } | Fact::Result(_) | Fact::Prompt(_) => Self::Open,
            Fact::TurnEnd if self == Self::Text => Self::Ended,
            Fact::ApiError { text, is_final: true } => Self::Failed(text),
            Fact::Interrupt(text) => Self::Interrupted(text),
            _ => self,
        }
    }
}

impl<'a> Activity<'a> {
    /// Takes the sections that bear one id.
    pub fn add_sections(&mut self, owners: &Owners, sections: &[SectionOf<'_, 'a>]) {
        for &(log, section) in sections {
            let ownership = |key| owners.ownership(key, log.session, section.agent_key);
            // A message counts as another's only in a section that is known to hold copies.
            let has_copies = precedence(log, section) == Precedence::Fork
                || section.entries.iter().any(|entry| {
                    entry.header.copy > Copied::Perhaps || entry.response.is_some_and(|key| !ownership(key).is_mine)
                });
            self.seen_records.reserve(section.entries.len());
            let mut is_new_section = true;
            for entry in &section.entries {
                if !self.seen_records.insert(entry.header.key) {
                    continue;
                }
                let shared =
                    entry.response.or_else(|| has_copies.then(|| shared_key(log, entry)).flatten()).map(ownership);
                let output_anywhere = shared.as_ref().map_or(0, |shared| shared.output_tokens);
                let is_marked = entry.header.copy == Copied::Forked && section.agent_key != AgentKey::Main;
                if is_marked || shared.as_ref().is_some_and(|shared| !shared.is_mine) {
                    let is_other_session = shared.is_some_and(|shared| shared.session != log.session);
                    self.add_copy(log, entry, is_other_session, output_anywhere);
                    continue;
                }
                self.is_in_copy &= entry.response.is_none();
                self.responses.add_line(&mut self.builder, (log, entry), section.location, output_anywhere);
                if section.location != Location::SideFile
                    && self.add_entry(log, entry, is_new_section)
                    && is_new_section
                {
                    is_new_section = false;
                    self.sources.push(Source { path: log.path.to_owned(), selector: rows::selector(section) });
                }
            }
            self.builder.draft.inherits_history |= log.is_fork;
        }
    }

    fn add_copy(&mut self, log: &Log, entry: &Entry, is_other_session: bool, output: u64) {
        let Some(key) = entry.response else { return };
        self.is_in_copy = true;
        let draft = &mut self.builder.draft;
        if draft.requests.is_empty() {
            // What came before a copied response is a part of the copied history.
            draft.inherits_history = true;
            draft
                .inputs
                .iter_mut()
                .filter(|(_, it)| it.origin != Origin::SystemPrompt)
                .for_each(|(_, it)| it.size = Size::default());
        }
        if let Some(tokens) = log.response_of(entry).and_then(|response| response.tokens)
            && is_other_session
            && self.inherited_responses.insert(key)
        {
            self.inherited.add(&usage(&Tokens { output, ..tokens }, 1));
        }
    }

    /// Whether the record shows the agent at work, as against bookkeeping.
    fn add_entry(&mut self, log: &Log<'a>, entry: &Entry, is_new_section: bool) -> bool {
        let (row, at) = (entry.header.key, entry.header.at);
        let (mut is_work, mut is_wake_up, mut call) = (false, is_new_section, None);
        self.loads.text_of = None;
        for fact in log.facts_of(entry) {
            match *fact {
                Fact::ReplyText(text) => self.last_reply = Some((text, row)),
                Fact::Call { id, name, target, action, subject, input_hash } => {
                    let logged =
                        assemble::Call { id, name, target, action, subject, input_hash, timestamp: at, server: "" };
                    call = self.builder.call(logged).map(|index| (index, id));
                    if call.is_none() {
                        continue;
                    }
                }
                Fact::Detail(detail) => {
                    let Some((index, id)) = call else { continue };
                    self.add_detail(index, id, at, detail);
                }
                Fact::Result(result) if self.add_result(result, at) => {}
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
                Fact::AddedText { .. } | Fact::UnderSkill(_) => {}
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
            Fact::Input(input) => self.add_input(input, row, at),
            Fact::SystemPrompt { chars, tools_hash } => {
                if self.tools_hash.replace(tools_hash).is_some_and(|before| before != tools_hash) {
                    self.builder.tools_changed();
                }
                self.builder.input(Origin::SystemPrompt, Size::text(chars), at, None);
            }
            Fact::StatusNotice(notice) => self.notices.push((notice, at)),
            Fact::Window { model, tokens }
                if self.windows.last().is_none_or(|last| (last.model, last.tokens) != (model, tokens)) =>
            {
                self.windows.push(WindowEvidence { model, tokens, source: WindowSource::Log });
            }
            Fact::TurnEnd => self.last_step = self.last_step.after(fact),
            _ => {}
        }
    }

    fn add_detail(&mut self, index: usize, id: &'a str, at: Option<Timestamp>, detail: Detail<'a>) {
        match (detail, self.calls.last_mut()) {
            (Detail::ReadsSkill(skill), _) => self.builder.reads_skill(index, skill),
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
        let error = &preview(result.error, EXCERPT_BYTES);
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
            // Until the sender turns out to be an agent, it is a shell job or a workflow.
            InputKind::Notification => Origin::Reminder("task_notification".to_owned()),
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
        if self.loads.opening.is_some_and(|(.., opening)| opening == row) {
            self.opening_input.get_or_insert(index);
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
