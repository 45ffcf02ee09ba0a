//! What one agent did, gathered from its sections with every copy and replay left out.

use super::log::{AgentKey, Entry, Location, Log, Section};
use super::owners::{Owners, Precedence, precedence, shared_key};
use super::skills::SkillLoads;
use crate::format::draft::{Request, RowKey, Source, WindowEvidence};
use crate::formats::claude::read::facts::{
    CallResult, Copied, Detail, EXCERPT_BYTES, Fact, Prompt, Response, StatusNotice, Stop,
};
use crate::formats::claude::read::record::Tokens;
use crate::model::{Compaction, Excerpt, Mark, MarkKind, Timestamp, Usage, WindowSource, earliest};
use crate::scan::{non_empty, preview};
use rustc_hash::{FxHashMap, FxHashSet};

/// Output longer than this with under one token per 20 bytes cannot have its final count.
const LONG_OUTPUT_BYTES: u64 = 400;
const MAX_BYTES_PER_TOKEN: u64 = 20;

#[derive(Default)]
pub struct Activity<'a> {
    pub responses: Vec<WholeResponse<'a>>,
    pub calls: Vec<Call<'a>>,
    pub loads: SkillLoads<'a>,
    pub compactions: Vec<(usize, Compaction)>,
    pub windows: Vec<WindowEvidence<'a>>,
    pub marks: Vec<Mark>,
    pub notices: Vec<(StatusNotice<'a>, Option<Timestamp>)>,
    pub prompts: Vec<(Prompt<'a>, RowKey, Option<Timestamp>)>,
    pub last_reply: Option<(&'a str, RowKey)>,
    pub last_step: LastStep<'a>,
    /// The first and last time of each period of work: a file, or what follows a wake-up.
    pub periods: Vec<(Option<Timestamp>, Option<Timestamp>)>,
    pub sources: Vec<Source>,
    /// What it holds of other sessions' spend.
    pub inherited: Usage,
    /// A response was told from another with its id only by its counts.
    pub has_reused_ids: bool,
    /// How many `requests` would give.
    request_count: usize,
    seen: FxHashSet<u64>,
    inherited_responses: FxHashSet<u64>,
    response_at: FxHashMap<u64, usize>,
    call_at: FxHashMap<&'a str, usize>,
    key_of_id: FxHashMap<u64, u64>,
}

/// The lines of one response.
pub struct WholeResponse<'a> {
    response: Response<'a>,
    extras: Vec<(&'a str, Tokens)>,
    at: Option<Timestamp>,
    row: RowKey,
    is_side: bool,
}

pub struct Call<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub target: &'a str,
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

pub fn excerpt(text: &str, row: Option<RowKey>) -> Excerpt {
    Excerpt { text: preview(text, EXCERPT_BYTES), row_id: row.map(RowKey::id) }
}

fn usage(tokens: &Tokens, requests: u64) -> Usage {
    Usage {
        requests,
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        cache_read_input_tokens: tokens.cache_read,
        cache_creation_input_tokens: tokens.cache_write,
    }
}

fn larger(a: Tokens, b: Tokens) -> Tokens {
    Tokens {
        input: a.input.max(b.input),
        output: a.output.max(b.output),
        cache_read: a.cache_read.max(b.cache_read),
        cache_write: a.cache_write.max(b.cache_write),
        hour_cache_write: a.hour_cache_write.max(b.hour_cache_write),
    }
}

impl<'a> Activity<'a> {
    pub fn add_section(&mut self, owners: &Owners, log: &Log<'a>, section: &Section<'a>) {
        let precedence = precedence(log, section);
        let ownership = |key| owners.ownership(key, log.session, section.agent_key);
        // A message counts as another's only in a section that is known to hold copies.
        let has_copies = precedence == Precedence::Fork
            || section.entries.iter().any(|entry| {
                entry.header.copy > Copied::Perhaps || entry.response.is_some_and(|key| !ownership(key).is_mine)
            });
        self.seen.reserve(section.entries.len());
        let mut is_new_section = true;
        for entry in &section.entries {
            if !self.seen.insert(entry.header.key.0) {
                continue;
            }
            let shared = entry.response.or_else(|| has_copies.then(|| shared_key(log, entry)).flatten()).map(ownership);
            let is_marked = entry.header.copy == Copied::Forked && section.agent_key != AgentKey::Main;
            if is_marked || shared.as_ref().is_some_and(|shared| !shared.is_mine) {
                if let (Some(key), Some(shared)) = (entry.response, shared)
                    && let Some(tokens) = log.response_of(entry).and_then(|response| response.tokens)
                    && shared.session != log.session
                    && self.inherited_responses.insert(key)
                {
                    self.inherited.add(&usage(&Tokens { output: shared.output_tokens, ..tokens }, 1));
                }
                continue;
            }
            if let Some(key) = entry.response {
                self.add_response(key, log, entry, shared.map_or(0, |shared| shared.output_tokens), section.location);
            }
            if section.location != Location::SideFile && self.add_entry(log, entry, is_new_section) && is_new_section {
                is_new_section = false;
                self.sources.push(Source {
                    path: log.path.to_owned(),
                    selector: crate::formats::claude::rows::selector(section),
                });
            }
        }
    }

    /// Output grows from line to line, so each count is the highest seen.
    fn add_response(&mut self, key: u64, log: &Log<'a>, entry: &Entry, output_anywhere: u64, location: Location) {
        let Some(&line) = log.response_of(entry) else { return };
        let at = *self.response_at.entry(key).or_insert_with(|| {
            let (at, row, is_side) = (entry.header.at, entry.header.key, location == Location::SideFile);
            self.responses.push(WholeResponse {
                response: Response { tokens: None, output_bytes: 0, ..line },
                extras: Vec::new(),
                at,
                row,
                is_side,
            });
            self.responses.len() - 1
        });
        let WholeResponse { response, extras, .. } = &mut self.responses[at];
        if let Some(tokens) = line.tokens {
            let tokens = Tokens { output: tokens.output.max(output_anywhere), ..tokens };
            self.request_count += usize::from(response.tokens.is_none());
            response.tokens = Some(larger(tokens, response.tokens.unwrap_or_default()));
            if line.context_tokens > 0 {
                response.context_tokens = line.context_tokens;
            }
            if !line.has_request_id && line.id != 0 {
                self.has_reused_ids |= *self.key_of_id.entry(line.id).or_insert(key) != key;
            }
        }
        if response.model.is_empty() {
            response.model = line.model;
        }
        response.web_searches = response.web_searches.max(line.web_searches);
        response.is_fast |= line.is_fast;
        response.is_regional |= line.is_regional;
        response.stop = response.stop.max(line.stop);
        response.output_bytes += line.output_bytes;
        let of_line = log.facts_of(entry).iter().filter_map(|fact| match *fact {
            Fact::Extra { model, tokens } => Some((model, tokens)),
            _ => None,
        });
        for (index, (model, tokens)) in of_line.enumerate() {
            match extras.get_mut(index) {
                Some((_, known)) => *known = larger(*known, tokens),
                None => {
                    extras.push((model, tokens));
                    self.request_count += 1;
                }
            }
        }
    }

    /// Whether the record shows the agent at work, as against bookkeeping.
    fn add_entry(&mut self, log: &Log<'a>, entry: &Entry, is_new_section: bool) -> bool {
        let (row, at) = (entry.header.key, entry.header.at);
        let mark = |kind, text: &str| Mark {
            kind,
            timestamp: at,
            text: non_empty(&preview(text, EXCERPT_BYTES)),
            row_id: Some(row.id()),
        };
        let (mut is_work, mut is_wake_up, mut is_new_call) = (false, is_new_section, false);
        for fact in log.facts_of(entry) {
            match *fact {
                Fact::ReplyText(text) => self.last_reply = Some((text, row)),
                Fact::Call { id, name, target } => {
                    let index = self.calls.len();
                    is_new_call = id.is_empty() || *self.call_at.entry(id).or_insert(index) == index;
                    if !is_new_call {
                        continue;
                    }
                    self.calls.push(Call { id, name, target, at, details: Vec::new(), result: None });
                }
                Fact::Detail(_) if !is_new_call => continue,
                Fact::Detail(detail) => self.calls.last_mut().into_iter().for_each(|call| call.details.push(detail)),
                Fact::Result(result) => match self.call_at.get(result.call).map(|&index| &mut self.calls[index].result)
                {
                    Some(slot @ None) => *slot = Some((result, at)),
                    _ => continue,
                },
                Fact::Prompt(prompt) => {
                    is_wake_up |=
                        matches!(self.last_step, LastStep::Ended | LastStep::HandedBack | LastStep::Failed(_));
                    self.prompts.push((prompt, row, at));
                }
                Fact::ApiError { text, .. } => self.marks.push(mark(MarkKind::ApiError, text)),
                Fact::Interrupt(text) => self.marks.push(mark(MarkKind::Interrupt, text)),
                Fact::Compaction { is_automatic, before, after } => {
                    let row_id = Some(row.id());
                    let compaction =
                        Compaction { timestamp: at, is_automatic, tokens_before: before, tokens_after: after, row_id };
                    self.compactions.push((self.request_count, compaction));
                }
                Fact::StatusNotice(notice) => {
                    self.notices.push((notice, at));
                    continue;
                }
                Fact::Window { model, tokens } => {
                    if self.windows.last().is_none_or(|last| (last.model, last.tokens) != (model, tokens)) {
                        self.windows.push(WindowEvidence { model, tokens, source: WindowSource::Log });
                    }
                    continue;
                }
                Fact::TurnEnd => {
                    self.last_step = self.last_step.after(fact);
                    continue;
                }
                // With no command before it, it is a copy, and would date a forked session too early.
                Fact::CommandOutput if self.periods.is_empty() => continue,
                Fact::Response(_) | Fact::Command { .. } | Fact::CommandOutput | Fact::Preload { .. } => {}
                Fact::AddedText { .. } | Fact::UnderSkill(_) => {}
                _ => continue,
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

    pub fn started_at(&self) -> Option<Timestamp> {
        self.periods.iter().filter_map(|period| period.0).min()
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        self.periods.iter().filter_map(|period| period.1).max()
    }

    pub fn requests(&self) -> impl Iterator<Item = Request<'a>> {
        self.responses.iter().filter_map(|merged| Some((merged, merged.response.tokens?))).flat_map(
            |(merged, tokens)| {
                let response = &merged.response;
                let request = |model, tokens: &Tokens, requests| Request {
                    model,
                    timestamp: merged.at,
                    usage: usage(tokens, requests),
                    hour_cache_tokens: tokens.hour_cache_write,
                    is_regional: response.is_regional,
                    row: Some(merged.row).filter(|_| !merged.is_side),
                    ..Request::default()
                };
                let is_implausible = response.output_bytes > LONG_OUTPUT_BYTES
                    && tokens.output < response.output_bytes / MAX_BYTES_PER_TOKEN;
                let own = Request {
                    web_searches: response.web_searches,
                    is_fast: response.is_fast,
                    is_unfinished: response.stop == Stop::Pending || response.stop == Stop::Unknown && is_implausible,
                    context_tokens: Some(response.context_tokens).filter(|&tokens| tokens > 0 && !merged.is_side),
                    ..request(response.model, &tokens, 1)
                };
                [own].into_iter().chain(merged.extras.iter().map(move |(model, tokens)| request(model, tokens, 0)))
            },
        )
    }
}
