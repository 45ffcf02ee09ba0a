//! Adds an agent's loads up by source, and gives each call and skill its own figures.

use super::bill::Bill;
use super::growth::{Part, Share};
use super::journal::Journal;
use super::ledger::Load;
use super::output::{OutputPart, Response};
use super::sizes::Sizes;
use super::sources::{Source, Sources};
use super::steps::Step;
use crate::analysis::AgentDraft;
use crate::model::{Agent, AgentProfile, AgentProfileRow, CacheRebuild, Category, RebuildCause, add_counts};
use crate::recording::{Action, Input, Origin, Outcome, Request, RowKey};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Rows<'d> {
    draft: &'d AgentDraft<'d>,
    /// The request at hand is one of those that count. Any other costs nothing, and what it loads is not counted.
    pub is_counting: bool,
    pub journal: Journal,
    sources: Sources<'d>,
    indexes: FxHashMap<Source<'d>, usize>,
    totals: Totals,
    /// For each row, the size of the load that its `row_id` leads to.
    largest: Vec<u64>,
    /// One for each of the ledger's loads.
    owners: Vec<Owner>,
    /// The rows of the skills whose text the context holds.
    skills_held: FxHashSet<usize>,
    /// The uses of skills whose latest load came while the text was still held.
    reloading_uses: FxHashSet<usize>,
}

struct Owner {
    row: usize,
    /// The call whose result it is.
    call: Option<usize>,
    /// The call that it is, as the agent wrote it.
    written_call: Option<usize>,
    skill: Option<usize>,
    is_reload: bool,
}

/// What is to be written to the agent.
#[derive(Default)]
pub struct Totals {
    rows: Vec<AgentProfileRow>,
    /// For each call that has a result.
    results: Vec<Option<CallTotal>>,
    /// For each call: writing it, carrying it, and its share of reading the context again to be told its result.
    calls_usd: Vec<f64>,
    /// For each use of a skill: what it cost, and how much of that was for reloads.
    skills: Vec<(f64, f64)>,
}

#[derive(Clone, Copy)]
struct CallTotal {
    row: usize,
    tokens: u64,
    is_estimate: bool,
    usd: f64,
}

impl<'d> Rows<'d> {
    pub fn new(draft: &'d AgentDraft) -> Self {
        let skills = vec![(0.0, 0.0); draft.agent.skills.as_ref().map_or(0, Vec::len)];
        let calls = draft.calls.len();
        Rows {
            draft,
            is_counting: true,
            journal: Journal::default(),
            sources: Sources::new(draft),
            indexes: FxHashMap::default(),
            totals: Totals { rows: Vec::new(), results: vec![None; calls], calls_usd: vec![0.0; calls], skills },
            largest: Vec::new(),
            owners: Vec::new(),
            skills_held: FxHashSet::default(),
            reloading_uses: FxHashSet::default(),
        }
    }

    fn row(&mut self, source: Source<'d>) -> usize {
        *self.indexes.entry(source).or_insert_with(|| {
            self.totals.rows.push(source.empty_row());
            self.largest.push(0);
            self.totals.rows.len() - 1
        })
    }

    /// Call it once for each load of the ledger, in the same order.
    pub fn add(&mut self, share: &Share<'d>, step: &Step<'d>) -> Category {
        let source = self.sources.of_part(share.part, step.is_start);
        let row = self.row(source);
        let tokens = if self.is_counting { add_counts(0, share.tokens.round() as u64) } else { 0 };
        self.journal.add_load(row, share, self.draft);
        let mut owner = Owner { row, call: None, written_call: None, skill: None, is_reload: false };
        // A request's output is counted, and placed, when it is written.
        let is_output = matches!(share.part, Part::Output(_));
        let (mut key, mut is_load) = (None, !is_output);
        if let Part::Output(OutputPart::Call(call)) = share.part {
            owner.written_call = Some(call);
        }
        if let Part::Input(input) = share.part {
            (key, owner.skill) = (input.row, self.sources.skill_of(input));
            owner.call = self.add_result(input, row, tokens, share.is_estimate);
            if source.category == Category::Skill {
                (is_load, owner.is_reload) = self.add_skill_text(&owner, step);
            }
        }
        let total = &mut self.totals.rows[row];
        total.loads += u64::from(is_load && self.is_counting);
        total.tokens = add_counts(total.tokens, tokens);
        total.estimated_tokens = add_counts(total.estimated_tokens, if share.is_estimate { tokens } else { 0 });
        if !is_output && tokens > self.largest[row] {
            self.largest[row] = tokens;
            total.row_id = owner.call.map(|call| self.draft.calls[call].id.clone()).or(key.map(RowKey::id));
        }
        self.owners.push(owner);
        source.category
    }

    /// Whether it is a load of its own, and whether an earlier load was still in the context.
    fn add_skill_text(&mut self, owner: &Owner, step: &Step) -> (bool, bool) {
        if let Some(call) = owner.call.map(|call| &self.draft.calls[call]) {
            let of_use = owner.skill.zip(self.draft.agent.skills.as_ref()).map(|(at, skills)| (at, &skills[at]));
            if let Some((at, _)) = of_use.filter(|(_, skill)| skill.tool_use_id.as_ref() != Some(&call.id)) {
                // A later page of the skill's file.
                return (false, self.reloading_uses.contains(&at));
            }
            // A call may only announce the text that follows it.
            if call.is_error() || step.inputs.iter().any(|other| matches!(other.origin, Origin::Skill(_))) {
                return (false, false);
            }
        }
        let is_reload = !self.skills_held.insert(owner.row);
        self.reloading_uses.extend(owner.skill.filter(|_| is_reload));
        (true, is_reload)
    }

    /// `held_usd` is what the step's request paid for all that came before its results.
    pub fn add_round_trip(&mut self, step: &Step, held_usd: f64) {
        let calls = || {
            step.inputs.iter().filter_map(|input| match input.origin {
                Origin::Result(call) => call,
                _ => None,
            })
        };
        let share = held_usd / calls().count() as f64;
        calls().for_each(|call| self.totals.calls_usd[call] += share);
    }

    /// An input that no request held. It cost nothing, but a result still has a size.
    pub fn add_unsent(&mut self, input: &'d Input, tokens: f64) {
        if matches!(input.origin, Origin::Result(Some(_))) {
            let row = self.row(self.sources.of_part(Part::Input(input), false));
            self.add_result(input, row, tokens.round() as u64, true);
            self.journal.add_unsent(row, input, tokens, self.draft);
        }
    }

    fn add_result(&mut self, input: &Input, row: usize, tokens: u64, is_estimate: bool) -> Option<usize> {
        let Origin::Result(Some(call)) = input.origin else { return None };
        let (about, total) = (&self.draft.calls[call], &mut self.totals.rows[row]);
        if self.is_counting {
            total.whole_reads += u64::from(about.action == Action::Read && about.outcome == Some(Outcome::Done));
            total.too_large_reads += u64::from(about.outcome == Some(Outcome::TooLarge));
        }
        self.totals.results[call] = Some(CallTotal { row, tokens, is_estimate, usd: 0.0 });
        Some(call)
    }

    /// After a compaction, loading a skill again is no waste.
    pub fn forget_context(&mut self) {
        self.skills_held.clear();
    }

    /// For dollars that put nothing in the context.
    pub fn pay(&mut self, category: Category, name: Option<&'d str>, usd: f64) {
        if usd > 0.0 {
            let row = self.row(Source::named(category, name));
            self.totals.rows[row].usd += usd;
        }
    }

    /// All of a request's cost but its prompt's.
    pub fn pay_rest(&mut self, bill: &Bill, response: &Response, sizes: &Sizes, is_estimate: bool) {
        if is_estimate {
            return self.pay(Category::Unexplained, None, bill.classes.output + bill.classes.other);
        }
        let request = response.request;
        for (part, tokens) in response.billed(sizes) {
            let usd = bill.classes.output * tokens / request.usage.output_tokens.max(1) as f64;
            self.add_written(request, part, tokens, usd);
        }
        match request.web_searches {
            0 => self.pay(Category::Unexplained, None, bill.classes.other),
            _ => self.pay(Category::Tool, Some("web-search-fees"), bill.classes.other),
        }
    }

    fn add_written(&mut self, request: &Request, part: OutputPart, tokens: f64, usd: f64) {
        let row = self.row(self.sources.of_part(Part::Output(part), false));
        self.journal.add_written(row, tokens);
        if !self.is_counting {
            return;
        }
        let total = &mut self.totals.rows[row];
        total.loads += 1;
        total.usd += usd;
        let call = if let OutputPart::Call(call) = part { Some(call) } else { None };
        if let Some(call) = call {
            self.totals.calls_usd[call] += usd;
        }
        if total.row_id.is_none() || tokens as u64 > self.largest[row] {
            self.largest[row] = tokens as u64;
            total.row_id = call.map(|call| self.draft.calls[call].id.clone()).or(request.row.map(RowKey::id));
        }
    }

    pub fn add_rebuild(&mut self, rebuild: &CacheRebuild) {
        let cause = match rebuild.cause {
            RebuildCause::Expiry => "expiry",
            RebuildCause::Tools => "tools",
            RebuildCause::Model => "model",
            RebuildCause::Skill => "skill",
            _ => "unknown",
        };
        let row = self.row(Source::named(Category::Rebuild, Some(cause)));
        let total = &mut self.totals.rows[row];
        total.loads += 1;
        total.usd += rebuild.extra_usd;
        if rebuild.tokens > self.largest[row] {
            (self.largest[row], total.row_id) = (rebuild.tokens, rebuild.row_id.clone());
        }
    }

    pub fn add_up(mut self, loads: &[Load]) -> Totals {
        for (owner, load) in self.owners.iter().zip(loads) {
            let row = &mut self.totals.rows[owner.row];
            row.usd += load.usd;
            row.peak_tokens = add_counts(row.peak_tokens, load.peak_tokens.round() as u64);
            if let Some(result) = owner.call.and_then(|call| self.totals.results[call].as_mut()) {
                result.usd = load.usd;
            }
            if let Some(call) = owner.written_call {
                self.totals.calls_usd[call] += load.usd;
            }
            if let Some((usd, reload_usd)) = owner.skill.map(|skill| &mut self.totals.skills[skill]) {
                *usd += load.usd;
                *reload_usd += if owner.is_reload { load.usd } else { 0.0 };
            }
        }
        self.totals
    }
}

impl Totals {
    pub fn write(self, agent: &mut Agent, profile: &mut AgentProfile) {
        let is_priced = agent.cost.unpriced_models.is_empty();
        for ((call, total), own_usd) in agent.tool_calls.iter_mut().zip(self.results).zip(self.calls_usd) {
            if let Some(CallTotal { row, tokens, is_estimate, usd }) = total {
                (call.result_tokens, call.is_estimate) = (Some(tokens), is_estimate);
                (call.carry_usd, call.profile_row) = ((is_priced || usd > 0.0).then_some(usd), Some(row));
                call.failure_usd = call.carry_usd.filter(|_| call.is_error).map(|usd| usd + own_usd);
            }
        }
        for (skill, (usd, reload_usd)) in agent.skills.iter_mut().flatten().zip(self.skills) {
            (skill.carry_usd, skill.reload_usd) =
                ((usd > 0.0).then_some(usd), (reload_usd > 0.0).then_some(reload_usd));
        }
        for row in self.rows.iter().filter(|row| row.usd > 0.0) {
            *profile.usd.entry(row.category).or_default() += row.usd;
        }
        profile.rows = self.rows;
    }
}
