//! What each agent's context and cost went on. docs/profile.md has the method.
//!
//! `steps` lists what entered between two requests, `sizes` learns how many tokens a length of text is, and `growth`
//! shares each step's measured tokens among what entered. The `ledger` then charges every request to what it held,
//! `output` splits each response, `cache` accounts for rebuilds, and `rows` adds it all up by source. The `journal`
//! keeps what each step came to, for a replay. `missing` estimates the output that the log leaves out.

mod bill;
mod cache;
mod growth;
mod journal;
mod ledger;
mod missing;
mod output;
mod rows;
mod sizes;
mod sources;
mod steps;

pub use journal::{Journal, JournalStep, Load, LoadKind};

use super::{Counted, Prices};
use crate::analysis::AgentDraft;
use crate::model::{AgentProfile, CacheRebuild, Category, Timestamp, TokenClasses};
use bill::Bill;
use growth::{Change, Part, Share};
use ledger::{CARRIED, Ledger};
use output::{OutputPart, Response};
use rows::Rows;
use sizes::Sizes;
use steps::Step;

/// Needs each agent's context and totals. Gives a journal for each agent. One that is not profiled still gets
/// the estimate of its missing output. With no `profiled` requests it is for a list, which needs only what was loaded and
/// rebuilt.
pub fn add_profiles(drafts: &mut [AgentDraft], profiled: Option<&Counted>, prices: &Prices) -> Vec<Journal> {
    let counted = profiled.unwrap_or(&Counted::ALL);
    let has_work = |draft: &AgentDraft| {
        draft.agent.context.is_some() && (draft.is_profiled || missing::has_unfinished(draft, counted))
    };
    let mut journals = Vec::from_iter(drafts.iter().map(|_| Journal::default()));
    if !drafts.iter().any(has_work) {
        return journals;
    }
    let all_steps: Vec<_> = drafts.iter().map(|draft| steps::steps(draft.recorded())).collect();
    let mut sizes = Sizes::learn(all_steps.iter().flat_map(|(steps, _)| steps));
    if drafts.iter().any(|draft| draft.is_profiled) {
        sizes.learn_written(drafts);
    }
    for ((draft, journal), (steps, unsent)) in drafts.iter_mut().zip(&mut journals).zip(all_steps) {
        if !has_work(draft) {
            continue;
        }
        draft.agent.cost.missing_usd = missing::has_unfinished(draft, counted)
            .then(|| missing::output_usd(draft, &steps, &sizes, counted, prices));
        if !draft.is_profiled {
            continue;
        }
        let mut walk = Walk::new(draft, &steps, counted, profiled.is_none());
        steps.iter().for_each(|step| walk.step(step, &sizes, prices));
        let last_model = steps.last().map_or("", |step| &step.request.model);
        for input in unsent.into_iter().filter(|_| !walk.is_estimate) {
            walk.rows.add_unsent(input, sizes.tokens(last_model, input));
        }
        walk.add_side_requests(prices);

        let Walk { mut ledger, mut rows, stack, token_classes, rebuilds, cached_start_tokens, .. } = walk;
        *journal = std::mem::take(&mut rows.journal);
        ledger.clear();
        let totals = rows.add_up(&ledger.loads);
        let agent = &mut draft.agent;
        let mut profile = AgentProfile { token_classes, cached_start_tokens, ..AgentProfile::default() };
        let peak_at =
            agent.context.as_ref().and_then(|it| it.series.iter().position(|sample| sample.tokens == it.peak_tokens));
        for (category, tokens) in CARRIED.into_iter().zip(stack).filter(|(_, tokens)| tokens.iter().any(|&it| it > 0)) {
            profile.peak_tokens.extend(peak_at.map(|at| (category, tokens[at])).filter(|(_, tokens)| *tokens > 0));
            profile.stack.insert(category, tokens);
        }
        totals.write(agent, &mut profile);
        (agent.profile, agent.cache_rebuilds) = (Some(profile), rebuilds);
    }
    journals
}

/// One pass over an agent's requests.
struct Walk<'d> {
    draft: &'d AgentDraft<'d>,
    counted: &'d Counted,
    is_for_list: bool,
    /// The log has only totals, so nothing can be placed.
    is_estimate: bool,
    peak_index: Option<usize>,
    /// One for each of its requests.
    responses: Vec<Response<'d>>,
    ledger: Ledger,
    /// For each request, how many loads there were once it had been sent.
    loads_after: Vec<usize>,
    rows: Rows<'d>,
    stack: [Vec<u64>; CARRIED.len()],
    token_classes: TokenClasses,
    rebuilds: Vec<CacheRebuild>,
    /// The part of the first request that no record accounts for.
    bare_start_tokens: Option<f64>,
    cached_start_tokens: Option<u64>,
}

impl<'d> Walk<'d> {
    fn new(draft: &'d AgentDraft, steps: &[Step], counted: &'d Counted, is_for_list: bool) -> Self {
        Walk {
            draft,
            counted,
            is_for_list,
            is_estimate: draft.agent.context.as_ref().is_some_and(|context| context.is_estimate),
            peak_index: steps.iter().rev().max_by_key(|step| step.tokens).map(|step| step.index),
            responses: output::responses(draft),
            ledger: Ledger::default(),
            loads_after: vec![0; draft.requests.len()],
            rows: Rows::new(draft),
            stack: Default::default(),
            token_classes: TokenClasses::default(),
            rebuilds: Vec::new(),
            bare_start_tokens: None,
            cached_start_tokens: None,
        }
    }

    fn step(&mut self, step: &Step<'d>, sizes: &Sizes, prices: &Prices) {
        let bill = self.bill(step.index, prices);
        self.rows.is_counting = self.counted.has(&self.draft.id, step.index);
        let (shares, change) = self.shares(step, sizes);
        let new_tokens: f64 = shares.iter().map(|share| share.tokens).sum();
        let pause_ms = step.previous.and_then(|(before, _)| self.pause(before, step.index));
        let rebuild = cache::rebuild(step, self.draft, self.ledger.tokens(), pause_ms).filter(|_| !self.is_estimate);
        let charge = bill.charge(self.ledger.tokens(), new_tokens, rebuild.as_ref().map_or(0, |it| it.tokens));
        self.ledger.carry(charge.held_usd);
        self.rows.add_round_trip(step, charge.held_usd);
        // The system prompt comes first, so it is what a cache that other sessions share has served.
        let mut read_tokens = charge.new_read_tokens;
        for share in &shares {
            let read = share.tokens.min(read_tokens);
            read_tokens -= read;
            let usd = read * charge.read_rate + (share.tokens - read) * charge.fresh_rate;
            let category = self.rows.add(share, step);
            let is_thinking = matches!(share.part, Part::Output(OutputPart::Thinking));
            self.ledger.load(category, is_thinking, share.tokens, usd);
        }
        self.loads_after[step.index] = self.ledger.loads.len();
        if !self.is_for_list {
            self.rows.pay(Category::Unexplained, None, charge.unplaced_usd);
            self.rows.pay_rest(&bill, &self.responses[step.index], sizes, self.is_estimate);
            self.note_held(step);
            if !self.is_estimate {
                let compacted_tokens = step.compacted.iter().map(|it| sizes.tokens(&step.request.model, it)).sum();
                self.rows.journal.end_step(step, rebuild.as_ref().map(|it| it.cause), change, compacted_tokens);
            }
        }
        if let Some(mut rebuild) = rebuild.filter(|_| self.rows.is_counting) {
            rebuild.extra_usd = charge.rebuild_usd;
            self.rows.add_rebuild(&rebuild);
            self.rebuilds.push(rebuild);
        }
    }

    /// What the step's request held of each category.
    fn note_held(&mut self, step: &Step) {
        let held = self.ledger.whole_tokens(step.tokens);
        self.stack.iter_mut().zip(held).for_each(|(column, tokens)| column.push(tokens));
        if self.stack[0].len() == 1 && !self.draft.inherits_history && !self.is_estimate {
            self.cached_start_tokens = Some(held[0].min(step.request.usage.cache_read_input_tokens));
        }
        if self.peak_index == Some(step.index) {
            self.ledger.note_peak();
        }
    }

    /// What entered in this step, and what became of the rest. The ledger is left holding the rest of the request.
    fn shares(&mut self, step: &Step<'d>, sizes: &Sizes) -> (Vec<Share<'d>>, Change) {
        if self.is_estimate {
            self.ledger.clear();
            return (vec![Share::estimate(Part::Unexplained, step.tokens as f64)], Change::None);
        }
        for input in &step.compacted {
            self.rows.add_unsent(input, sizes.tokens(&step.request.model, input));
        }
        let Some((before, _)) = step.previous.filter(|_| !step.is_start) else {
            self.ledger.clear();
            self.rows.forget_context();
            return (
                growth::of_start(step, sizes, self.draft.inherits_history, &mut self.bare_start_tokens),
                Change::None,
            );
        };
        if step.is_rewind {
            self.ledger.keep_first(self.loads_after[before]);
            self.rows.forget_context();
        }
        let (shares, change) =
            growth::of_step(step, &self.responses[before], sizes, self.draft, self.ledger.tokens_of(Category::Output));
        self.ledger.resize(change);
        (shares, change)
    }

    fn bill(&mut self, index: usize, prices: &Prices) -> Bill {
        let bill = Bill::of(&self.draft.requests[index], self.draft.agent.requests.usd[index], prices);
        self.token_classes.add(&bill.classes);
        bill
    }

    fn pause(&self, before: usize, after: usize) -> Option<u64> {
        let sent_at = |index: usize| self.draft.agent.requests.started_at_ms[index].and_then(Timestamp::from_millis);
        Some(sent_at(after)?.since(sent_at(before)?))
    }

    /// Requests that show nothing of the agent's context: a compaction's, an advisor's, or a mere total.
    fn add_side_requests(&mut self, prices: &Prices) {
        for (index, request) in self.draft.requests.iter().enumerate().filter(|(_, it)| it.context_tokens.is_none()) {
            let output_usd = self.bill(index, prices).classes.output;
            // A total that follows real requests holds the output that they left unfinalised.
            let output_usd = if request.is_total && !self.is_estimate { output_usd } else { 0.0 };
            self.rows.pay(Category::Output, None, output_usd);
            let category = if request.is_compaction { Category::Summary } else { Category::Unexplained };
            self.rows.pay(category, None, self.draft.agent.requests.usd[index] - output_usd);
        }
    }
}
