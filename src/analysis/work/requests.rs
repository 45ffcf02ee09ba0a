//! An agent's requests, as the numbers that a replay needs.

use super::tariff::{Tariff, Tokens};
use crate::analysis::Prices;
use crate::analysis::profile::{Journal, JournalStep, Load};
use crate::model::{Agent, RebuildCause, Timestamp};
use crate::recording::{Action, RecordedAgent, Request};

/// Empty for an agent whose log has only totals.
#[derive(Default)]
pub struct Requests {
    /// Those that have a price, in order.
    pub entries: Vec<Entry>,
    pub loads: Vec<Load>,
    pub tariffs: Vec<Tariff>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    First,
    Next,
    /// The first after a compaction that the user asked for.
    Restart,
    /// The first after a compaction that the size of the context set off.
    ForcedRestart,
    /// It wrote a compaction's summary.
    Summary,
    /// It shows nothing of the context.
    Aside,
}

pub struct Entry {
    pub role: Role,
    pub tariff: u32,
    pub sent_at_ms: Option<i64>,
    /// Until its response began, from when other agents could read what it cached.
    pub wait_ms: u32,
    /// How long the entries that it could read last.
    pub lifetime_ms: u32,
    input: u32,
    read: u32,
    written: u32,
    hour_written: u32,
    output: u32,
    /// What it cost over what the table says: 1, unless the program logged its own cost.
    pub price_factor: f32,
    pub rebuild: Option<RebuildCause>,
    pub has_new_tools: bool,
    pub drops_output: bool,
    /// All that it did was search for tools.
    pub is_search: bool,
    pub is_counted: bool,
    /// What a compaction took away before any request held it.
    pub compacted_tokens: f32,
    loads: std::ops::Range<u32>,
}

impl Role {
    pub fn has_context(self) -> bool {
        !matches!(self, Role::Summary | Role::Aside)
    }

    pub fn is_start(self) -> bool {
        matches!(self, Role::First | Role::Restart | Role::ForcedRestart)
    }
}

impl Entry {
    pub fn tokens(&self) -> Tokens {
        let [input, read, written, output] = [self.input, self.read, self.written, self.output].map(f64::from);
        let hour_share = if self.written > 0 { f64::from(self.hour_written) / written } else { 0.0 };
        Tokens { input, read, written, hour_share, output }
    }
}

impl Requests {
    pub fn loads_of(&self, entry: &Entry) -> &[Load] {
        &self.loads[entry.loads.start as usize..entry.loads.end as usize]
    }

    /// Those that show the agent's context.
    pub fn steps(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.role.has_context())
    }

    /// Before each request that counts.
    pub fn pauses_ms(&self) -> impl Iterator<Item = u64> {
        let pairs = self.steps().zip(self.steps().skip(1)).filter(|(_, next)| next.is_counted);
        pairs.filter_map(|(before, next)| Some((next.sent_at_ms? - before.sent_at_ms?).max(0) as u64))
    }

    pub fn of(recorded: &RecordedAgent, agent: &Agent, journal: Journal, is_counted: &[bool], prices: &Prices) -> Self {
        if journal.steps.is_empty() {
            return Requests::default();
        }
        let mut requests = Requests { loads: journal.loads, ..Requests::default() };
        let searches = searches(recorded);
        let mut steps = journal.steps.iter().peekable();
        let (mut loads_end, mut has_begun) = (0, false);
        for (index, request) in recorded.requests.iter().enumerate() {
            let step = steps.next_if(|step| step.index == index);
            let loads_start = loads_end;
            loads_end = step.map_or(loads_end, |step| step.loads_end as u32);
            let Some(tariff) = requests.tariff_of(request, prices) else { continue };

            let role = role_of(request, step, has_begun, recorded);
            has_begun |= role.has_context();
            let is_hour = match step {
                Some(step) if role != Role::First => step.is_cached_for_an_hour,
                _ => request.hour_cache_tokens > 0,
            };
            let sent_at_ms = agent.requests.started_at_ms[index];
            let answered_at_ms = request.timestamp.map(Timestamp::millis);
            let usage = &request.usage;
            let mut entry = Entry {
                role,
                tariff: tariff as u32,
                sent_at_ms,
                wait_ms: answered_at_ms.zip(sent_at_ms).map_or(0, |(to, from)| small((to - from).max(0) as u64)),
                lifetime_ms: small(requests.tariffs[tariff].lineage.cache_lifetime_ms(is_hour)),
                input: small(usage.input_tokens),
                read: small(usage.cache_read_input_tokens),
                written: small(usage.cache_creation_input_tokens),
                hour_written: small(request.hour_cache_tokens.min(usage.cache_creation_input_tokens)),
                output: small(usage.output_tokens),
                price_factor: 1.0,
                rebuild: step.and_then(|step| step.rebuild),
                has_new_tools: step.is_some_and(|step| step.has_new_tools),
                drops_output: step.is_some_and(|step| step.drops_output),
                is_search: searches[index],
                is_counted: is_counted[index],
                compacted_tokens: step.map_or(0.0, |step| step.compacted_tokens as f32),
                loads: loads_start..loads_end,
            };
            let listed_usd = requests.tariffs[tariff].usd(&entry.tokens());
            if request.logged_usd.is_some() && entry.is_counted && listed_usd > 0.0 {
                entry.price_factor = (agent.requests.usd[index] / listed_usd) as f32;
            }
            requests.entries.push(entry);
        }
        requests.entries.shrink_to_fit();
        requests.loads.shrink_to_fit();
        requests
    }

    fn tariff_of(&mut self, request: &Request, prices: &Prices) -> Option<usize> {
        let rates = prices.rates(request)?;
        if let Some(known) = self.tariffs.iter().rposition(|tariff| tariff.applies_to(request, &rates)) {
            return Some(known);
        }
        self.tariffs.push(Tariff::of(request, prices)?);
        Some(self.tariffs.len() - 1)
    }
}

fn small(count: u64) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

fn role_of(request: &Request, step: Option<&JournalStep>, has_begun: bool, agent: &RecordedAgent) -> Role {
    match step {
        None if request.is_compaction => Role::Summary,
        None => Role::Aside,
        Some(_) if !has_begun => Role::First,
        Some(step) if step.is_start => {
            let earlier = agent.compactions.partition_point(|(after, _)| *after <= step.index);
            match agent.compactions[..earlier].last() {
                Some((_, compaction)) if compaction.is_automatic => Role::ForcedRestart,
                _ => Role::Restart,
            }
        }
        Some(_) => Role::Next,
    }
}

/// For each request, whether it made calls and all of them load tools.
fn searches(agent: &RecordedAgent) -> Vec<bool> {
    let mut is_search = vec![None; agent.requests.len()];
    for call in &agent.calls {
        if let Some(so_far) = call.request.and_then(|index| is_search.get_mut(index)) {
            *so_far = Some(so_far.unwrap_or(true) && call.action == Action::LoadTools);
        }
    }
    is_search.into_iter().map(|it| it == Some(true)).collect()
}
