//! The totals that a process writes when it ends. Before 1.0.102 they are all that is logged of its usage. They run on
//! across resumes and into forks, so only what no earlier event has told is new.

use super::read::{Events, Fact};
use super::record::{Record, usage};
use crate::events::{Event, Purpose};
use crate::model::Usage;
use crate::scan::{Cursor, Damage, Json, Text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The usage of one model.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Total<'a> {
    /// Empty for main, and `None` for all agents together.
    pub agent: Option<&'a str>,
    pub model: &'a str,
    pub usage: Usage,
}

pub fn read<'w>(record: &Record<'w>, events: &mut Events<'w>) -> Vec<Total<'w>> {
    let mut lists = vec![(None, record.member("modelMetrics"))];
    Cursor::new(record.member("agentMetrics")).object(|json, agent| {
        let agent = if agent == b"main" { "" } else { own(agent, events) };
        lists.push((Some(agent), json.member(b"modelMetrics", Json::raw)));
    });
    let mut totals = Vec::new();
    for (agent, list) in lists {
        Cursor::new(list).object(|json, model| {
            let metrics = json.raw();
            let requests = Cursor::new(metrics).member(b"requests", |json| json.member(b"count", Json::count));
            match usage(Cursor::new(metrics).member(b"usage", Json::raw), requests.unwrap_or(0)) {
                Some(usage) => totals.push(Total { agent, model: own(model, events), usage }),
                None => events.note(Damage::BadNumber),
            }
        });
    }
    totals
}

/// A key lasts only as long as the call that it is given to.
fn own<'w>(key: &[u8], events: &Events<'w>) -> &'w str {
    events.texts.keep(&Text::new(key).decode())
}

/// A provider can report more cached tokens for a request than all its input. Copilot adds both up as they are, and so
/// that the sums here equal its own, the excess comes off the fresh input of the agent's earlier requests.
pub fn keep_the_sum_of_input(facts: &mut [Fact]) {
    let mut excesses = BTreeMap::<_, u64>::new();
    for fact in facts.iter_mut().rev() {
        let Event::Request(request) = &mut fact.event else { continue };
        let Some(input) = request.context_tokens.filter(|_| request.purpose != Purpose::Compaction) else { continue };
        let excess = excesses.entry((fact.stamp.agent, request.model)).or_default();
        *excess = excess.saturating_add(request.usage.prompt_tokens().saturating_sub(input));
        let taken = request.usage.input_tokens.min(*excess);
        request.usage.input_tokens -= taken;
        *excess -= taken;
    }
}

/// Usage by agent and model.
#[derive(Clone, Default)]
struct Sums<'a>(BTreeMap<(Option<&'a str>, &'a str), Usage>);

impl<'a> Sums<'a> {
    fn add(&mut self, total: &Total<'a>) {
        self.0.entry((total.agent, total.model)).or_default().add(&total.usage);
    }

    fn of(&self, is_wanted: impl Fn(Option<&str>, &str) -> bool) -> Usage {
        sum(self.0.iter().filter(|((agent, model), _)| is_wanted(*agent, model)).map(|(_, usage)| *usage))
    }
}

/// What the events so far have told.
#[derive(Default)]
pub struct Told<'a> {
    all: Sums<'a>,
    by_this_process: Sums<'a>,
    /// How often the model has answered in this process.
    answers: u64,
}

impl<'a> Told<'a> {
    pub fn begin_process(&mut self) {
        (self.by_this_process, self.answers) = Default::default();
    }

    pub fn add_answer(&mut self) {
        self.answers += 1;
    }

    pub fn add(&mut self, total: &Total<'a>) {
        self.all.add(total);
        self.by_this_process.add(total);
    }

    /// What the totals state beyond what was told.
    pub fn news(&mut self, totals: &[Total<'a>]) -> Vec<Total<'a>> {
        let of_models = || totals.iter().filter(|total| total.agent.is_none());
        let stated = sum(of_models().map(|total| total.usage));
        if self.began_afresh(stated) {
            self.all = self.by_this_process.clone();
        }
        // A model may go by two names, so nothing is new that the sum of all has no room for.
        let (mut room, mut news) = (minus(stated, self.all.of(|_, _| true)), Vec::new());
        for &Total { model, usage, .. } in of_models() {
            let mut left = take(&mut room, minus(usage, self.all.of(|_, other| other == model)));
            for total in totals.iter().filter(|total| total.agent.is_some() && total.model == model) {
                let told = self.all.of(|agent, other| (agent, other) == (total.agent, model));
                news.push(Total { usage: take(&mut left, minus(total.usage, told)), ..*total });
            }
            news.push(Total { agent: None, model, usage: left });
        }
        news.retain(|total| total.usage != Usage::default());
        news.iter().for_each(|total| self.add(total));
        news
    }

    /// Early versions count from nothing after a resume, and so does any whose last totals were lost. Such totals are
    /// less than the earlier ones, or count about as many requests as this process alone made.
    fn began_afresh(&self, stated: Usage) -> bool {
        let earlier = minus(self.all.of(|_, _| true), self.by_this_process.of(|_, _| true));
        let alone = stated.requests.abs_diff(self.answers);
        minus(earlier, stated) != Usage::default() || alone < stated.requests.abs_diff(self.answers + earlier.requests)
    }
}

fn sum(all: impl Iterator<Item = Usage>) -> Usage {
    let mut sum = Usage::default();
    all.for_each(|usage| sum.add(&usage));
    sum
}

fn minus(a: Usage, b: Usage) -> Usage {
    Usage {
        requests: a.requests.saturating_sub(b.requests),
        input_tokens: a.input_tokens.saturating_sub(b.input_tokens),
        output_tokens: a.output_tokens.saturating_sub(b.output_tokens),
        cache_read_input_tokens: a.cache_read_input_tokens.saturating_sub(b.cache_read_input_tokens),
        cache_creation_input_tokens: a.cache_creation_input_tokens.saturating_sub(b.cache_creation_input_tokens),
    }
}

/// As much of `wanted` as there is.
fn take(left: &mut Usage, wanted: Usage) -> Usage {
    let rest = minus(*left, wanted);
    minus(std::mem::replace(left, rest), rest)
}
