//! One agent's requests, in order, each as it would have been.
//!
//! A request's new size is the new size of the one before, plus what is left of all that entered between them.
//! `cache` then finds how much of that it reads, and `compacting` where the context starts again.

mod cache;
mod compacting;

use super::Guess;
use super::assumptions::Notes;
use super::change::ToolLoading;
use super::compactions::Forgotten;
use super::setup::{Setup, definitions};
use crate::analysis::profile::LoadKind;
use crate::analysis::providers::{HOUR_MS, Maker};
use crate::analysis::work::{Entry, Requests, Role, Tariff, Tokens};
use crate::model::RebuildCause;

/// The output of a request that only searches for tools.
const SEARCH_TOKENS: f64 = 100.0;

pub struct Walk<'s, 'r, 'a> {
    setup: &'s Setup<'r, 'a>,
    requests: &'a Requests,
    guess: Guess,
    saving_usd: f64,
    notes: Notes,

    /// The prompt of the request before, as it was logged and as it is now.
    logged_tokens: f64,
    tokens: f64,
    /// The same for the first request of the context.
    logged_head: f64,
    head: f64,
    /// What a compaction cannot take away: the first request, without a fork's history.
    base: f64,
    /// The system prompt and the tools, as they were logged.
    system_tokens: f64,
    /// The tools that `tools=upfront` adds to them.
    upfront_tokens: f64,
    /// How much less of its own output the context holds.
    cut_output: f64,

    /// The request before, as it was logged, and the last one that is still sent.
    previous: Option<&'a Entry>,
    last_sent: Option<&'a Entry>,
    /// What a request that is no longer sent would have read. The next cannot read more.
    unsent_read: Option<f64>,

    /// The size above which the context is compacted, and what that leaves above `base`, once they are not as logged.
    limit: Option<f64>,
    left_tokens: Option<f64>,
    /// Requests that wrote a summary, until it is known whether their compaction stays.
    summaries: Vec<&'a Entry>,
    forgotten: Forgotten,
}

/// What entered in one step.
#[derive(Default)]
struct Growth {
    logged: f64,
    now: f64,
    /// How much less the step's request writes.
    cut_written: f64,
    /// How much less there is of what a logged compaction took away before any request held it.
    cut_unsent: f64,
    inherited: f64,
    read_again: f64,
}

impl<'s, 'r, 'a> Walk<'s, 'r, 'a> {
    /// What the agent saves, and what had to be assumed.
    pub fn through(setup: &'s Setup<'r, 'a>, guess: Guess) -> (f64, Notes) {
        let requests = &setup.by.agent.requests;
        let mut walk = Walk {
            setup,
            requests,
            guess,
            saving_usd: 0.0,
            notes: Notes::default(),
            logged_tokens: 0.0,
            tokens: 0.0,
            logged_head: 0.0,
            head: 0.0,
            base: 0.0,
            system_tokens: 0.0,
            upfront_tokens: 0.0,
            cut_output: 0.0,
            previous: None,
            last_sent: None,
            unsent_read: None,
            limit: setup.compact_at,
            left_tokens: None,
            summaries: Vec::new(),
            forgotten: Forgotten::default(),
        };
        walk.notes.may_inherit = setup.may_inherit;
        if setup.tools == Some(ToolLoading::Upfront) {
            let (count, tokens) = setup.unloaded_tools(guess);
            walk.upfront_tokens = definitions(&requests.loads) + tokens;
            walk.notes.unloaded_tools = count as u64;
        }
        for (at, entry) in requests.entries.iter().enumerate() {
            match entry.role {
                Role::Summary => walk.summaries.push(entry),
                Role::Aside => walk.replace(entry, entry.tokens()),
                _ => walk.step(entry, &requests.entries[at + 1..]),
            }
        }
        walk.keep_summaries();
        (walk.saving_usd, walk.notes)
    }

    fn step(&mut self, entry: &'a Entry, later: &[Entry]) {
        let logged = entry.tokens();
        let mut growth = self.growth(entry);
        let (mut size, mut read);
        let output_before = self.previous.map_or(0.0, |previous| previous.tokens().output);
        let pending = (output_before + f64::from(entry.compacted_tokens) - growth.cut_unsent).max(1.0);
        if entry.role.is_start() && !self.puts_off_compaction(entry, pending) {
            size = (logged.prompt() - growth.logged + growth.now).max(0.0) + self.upfront_tokens;
            self.start_context(entry, size, &growth);
            read = self.read_of_start(entry);
        } else {
            if entry.role.is_start() {
                growth.now = pending;
                (self.logged_head, size) = (logged.prompt(), self.tokens + growth.now);
            } else {
                size = self.resized(entry, logged.prompt() - self.logged_tokens - growth.logged) + growth.now;
            }
            read = self.read_of_next(entry, size);
            if growth.read_again > 0.0 {
                self.add_request(entry, self.tokens, read.min(self.tokens), SEARCH_TOKENS);
            }
            if let Some(left) = self.compact(entry, size, read, growth.now) {
                (size, read) = (left, self.shared_tokens());
            }
        }
        read = read.min(self.unsent_read.take().unwrap_or(read)).min(size);
        if entry.role.is_start() && self.setup.tools == Some(ToolLoading::First) {
            (size, read) = self.search_first(entry, later, size, read);
        }

        if entry.is_search && self.setup.tools.is_some() {
            self.take_away(entry);
            self.unsent_read = Some(read);
        } else {
            let output = (logged.output - growth.cut_written).max(0.0);
            let input_share = if growth.logged > 0.0 { (growth.now / growth.logged).min(1.0) } else { 1.0 };
            let tokens = self.split(entry, size, read, logged.input * input_share, output);
            self.replace(entry, tokens);
            self.last_sent = Some(entry);
        }
        (self.logged_tokens, self.tokens, self.previous) = (logged.prompt(), size, Some(entry));
    }

    fn growth(&mut self, entry: &Entry) -> Growth {
        let mut growth = Growth::default();
        let has_no_searches = self.setup.tools.is_some();
        let follows_search = has_no_searches && self.previous.is_some_and(|previous| previous.is_search);
        let reads_again = self.guess == Guess::Low && self.setup.compact_at.is_some();
        for load in self.requests.loads_of(entry) {
            let logged = f64::from(load.tokens);
            let (mut now, is_open) = self.setup.tokens_of(load, self.guess);
            self.notes.partial_reads += u64::from(is_open && entry.is_counted);
            self.notes.has_partial_reads |= is_open;
            match load.kind {
                _ if load.is_unsent => {
                    growth.cut_unsent += logged - now;
                    continue;
                }
                LoadKind::Written => {
                    growth.cut_written += logged - now;
                    continue;
                }
                LoadKind::Tools if has_no_searches => now = 0.0,
                LoadKind::Output if follows_search => now = 0.0,
                LoadKind::Output => self.cut_output += logged - now,
                LoadKind::System if entry.role == Role::First => self.system_tokens = logged,
                LoadKind::Inherited => growth.inherited = logged,
                _ => {}
            }
            if reads_again {
                growth.read_again += self.forgotten.before(load, now, self.setup.by.agent);
            }
            growth.logged += logged;
            growth.now += now;
        }
        growth.now += growth.read_again;
        growth
    }

    fn start_context(&mut self, entry: &Entry, size: f64, growth: &Growth) {
        self.keep_summaries();
        if entry.role == Role::First {
            self.base = (size - growth.inherited).max(0.0);
        }
        (self.logged_head, self.head, self.cut_output) = (entry.tokens().prompt(), size, 0.0);
        (self.limit, self.unsent_read) = (self.setup.compact_at, None);
        self.forgotten = Forgotten::default();
    }

    /// The request before, after the logged one gained or lost `change` of what it already held.
    fn resized(&mut self, entry: &Entry, change: f64) -> f64 {
        if entry.drops_output {
            // What was never written cannot be dropped.
            let gone = self.cut_output.min(-change).max(0.0);
            self.cut_output -= gone;
            return (self.tokens + change + gone).max(self.tokens.min(self.head + change)).max(0.0);
        }
        let share = if self.logged_tokens > 0.0 { self.tokens / self.logged_tokens } else { 1.0 };
        (self.tokens + change * share).max(0.0)
    }

    /// Sends one search before the first request of a context, if the context loads any tools. Gives the size of that
    /// first request, and what it reads.
    fn search_first(&mut self, entry: &'a Entry, later: &[Entry], size: f64, read: f64) -> (f64, f64) {
        let context = || later.iter().take_while(|entry| !entry.role.is_start());
        let tools: f64 = context().map(|entry| definitions(self.requests.loads_of(entry))).sum();
        if tools == 0.0 {
            return (size, read);
        }
        self.add_request(entry, size, read, SEARCH_TOKENS);
        self.last_sent = Some(entry);
        // A version that lost its cache to a search loses it to this one too, while there is little in it.
        let lost = context().find(|entry| entry.rebuild == Some(RebuildCause::Tools) && !entry.has_new_tools);
        (size + SEARCH_TOKENS + tools, lost.map_or(size, |entry| entry.tokens().read.min(size)))
    }

    fn logged_tariff(&self, entry: &Entry) -> &'a Tariff {
        &self.requests.tariffs[entry.tariff as usize]
    }

    fn has_new_models(&self) -> bool {
        !self.setup.tariffs.is_empty() && (!self.setup.may_inherit || self.guess == Guess::High)
    }

    fn new_tariff(&self, entry: &Entry) -> Option<&'s Tariff> {
        self.setup.tariffs.get(entry.tariff as usize)?.as_ref().filter(|_| self.has_new_models())
    }

    /// Puts what a prompt does not read into the classes that the logged request paid for.
    fn split(&self, entry: &Entry, size: f64, mut read: f64, input: f64, output: f64) -> Tokens {
        let (logged, was) = (entry.tokens(), self.logged_tariff(entry).lineage);
        let now = self.new_tariff(entry).map_or(was, |tariff| tariff.lineage);
        let is_too_short = |tokens: f64, before: f64| tokens < now.min_cached_tokens && before >= was.min_cached_tokens;
        if is_too_short(read, logged.read) {
            read = 0.0;
        }
        let pays_for_writes = logged.written > 0.0 || was.maker == Maker::Anthropic && logged.read > 0.0;
        let input = match () {
            _ if is_too_short(size, logged.prompt()) => size - read,
            _ if pays_for_writes => input.min(size - read),
            _ if now.maker == Maker::Anthropic && was.maker != Maker::Anthropic => 0.0,
            _ => size - read,
        };
        let hour_share = match self.chosen_lifetime_ms(entry) {
            Some(lifetime_ms) => f64::from(lifetime_ms == HOUR_MS),
            None if logged.written > 0.0 => logged.hour_share,
            None => f64::from(u64::from(entry.lifetime_ms) == HOUR_MS),
        };
        Tokens { input, read, written: size - read - input, hour_share, output }
    }

    /// What these tokens cost on the model that the request now has.
    fn usd(&mut self, entry: &Entry, tokens: Tokens) -> f64 {
        let logged = self.logged_tariff(entry);
        let Some(tariff) = self.new_tariff(entry) else { return logged.usd(&tokens) * f64::from(entry.price_factor) };
        let [fewest, most] = logged.lineage.tokens_in(tariff.lineage);
        self.notes.has_other_tokenizer |= fewest < most;
        if entry.is_counted && tariff.window_tokens.is_some_and(|window| tokens.prompt() > window as f64) {
            self.notes.requests_over_window += 1;
        }
        tariff.usd(&tokens.times(self.guess.pick([most, 1.0, fewest])))
    }

    fn save(&mut self, entry: &Entry, usd: f64) {
        if entry.is_counted {
            self.saving_usd += usd;
        }
    }

    fn take_away(&mut self, entry: &Entry) {
        self.save(entry, self.logged_tariff(entry).usd(&entry.tokens()) * f64::from(entry.price_factor));
    }

    fn replace(&mut self, entry: &Entry, tokens: Tokens) {
        let logged_usd = self.logged_tariff(entry).usd(&entry.tokens()) * f64::from(entry.price_factor);
        let usd = self.usd(entry, tokens);
        self.save(entry, logged_usd - usd);
    }

    /// Pays for a request that was not logged, just before `entry`.
    fn add_request(&mut self, entry: &Entry, size: f64, read: f64, output: f64) {
        let usd = self.usd(entry, self.split(entry, size, read, 0.0, output));
        self.save(entry, -usd);
    }
}
