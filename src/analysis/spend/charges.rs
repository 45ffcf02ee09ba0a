//! A session as a flat list of what was paid for. The list adds up to the session, doubts included.

use crate::analysis::agent_type;
use crate::model::{Agent, Cost, Session, Timestamp, Usage};
use crate::recording::{Recording, Request};

/// One request with its price, and all that it can be chosen or grouped by.
pub struct Charge<'a> {
    pub agent: &'a Agent,
    /// The place of `agent` in its session, which is also its place in the recording.
    pub agent_index: usize,
    /// Its place among the agent's requests.
    pub index: usize,
    /// `None` in a report from before recordings, and for an agent whose requests are all missing.
    pub request: Option<&'a Request>,
    pub time: Option<Timestamp>,
    pub model: Option<&'a str>,
    pub usage: Usage,
    pub cost: Cost,
}

impl<'a> Charge<'a> {
    pub fn blank(agent: &'a Agent, agent_index: usize) -> Self {
        let (usage, cost) = Default::default();
        Charge { agent, agent_index, index: 0, request: None, time: None, model: None, usage, cost }
    }

    pub fn branch(&self) -> Option<&'a str> {
        self.request.map(|request| request.branch.as_str()).filter(|branch| !branch.is_empty())
    }

    pub fn sent_at(&self) -> Option<Timestamp> {
        self.agent.requests.started_at_ms.get(self.index).copied().flatten().and_then(Timestamp::from_millis)
    }

    pub fn agent_type(&self) -> &'a str {
        agent_type(self.agent)
    }

    /// It stands only for spend that is missing from the logs.
    pub fn is_empty(&self) -> bool {
        self.usage == Usage::default() && self.cost.usd == 0.0
    }
}

/// `session` is the whole of `recording`, priced.
pub fn charges<'a>(recording: &'a Recording, session: &'a Session) -> Vec<Charge<'a>> {
    let (mut all, mut missing) = (Vec::new(), Vec::new());
    for (agent_index, agent) in session.agents.iter().enumerate() {
        let requests = recording.agents.get(agent_index).map_or(&[][..], |recorded| &recorded.requests);
        let time = agent.started_at.or(session.started_at);
        let blank = |index| Charge { index, request: requests.get(index), time, ..Charge::blank(agent, agent_index) };
        let mut own = if agent.requests.usd.is_empty() { by_model(agent, blank) } else { by_request(agent, blank) };
        if session.cost.is_lower_bound && agent.cost.is_lower_bound {
            if own.is_empty() {
                missing.push(Charge { cost: agent.cost.clone(), ..blank(0) });
            }
            share_doubt(agent, &mut own);
        }
        all.append(&mut own);
    }
    // An agent whose log is missing worked on the day and the branch of the request that came last before it.
    for absent in missing {
        let distance = |charge: &&mut Charge| match charge.time.zip(absent.time) {
            Some((time, start)) => (time > start, time.millis().abs_diff(start.millis())),
            None => (true, u64::MAX),
        };
        match all.iter_mut().min_by_key(distance) {
            Some(nearest) => nearest.cost.add(&absent.cost),
            None => all.push(absent),
        }
    }
    // A damaged line may have been anybody's.
    if session.cost.is_lower_bound && !all.iter().any(|charge| charge.cost.is_lower_bound) {
        all.iter_mut().for_each(|charge| charge.cost.is_lower_bound = true);
    }
    all
}

fn by_request<'a>(agent: &'a Agent, blank: impl Fn(usize) -> Charge<'a>) -> Vec<Charge<'a>> {
    let mut uncounted = agent.usage.requests;
    let mut own = Vec::new();
    for (index, entry) in agent.requests.entries().enumerate() {
        let (mut charge, served) = (blank(index), agent.models.get(entry.model));
        let logged_at = match charge.request {
            Some(request) => request.timestamp,
            None => {
                entry.started_at_ms.and_then(|at| Timestamp::from_millis(at.saturating_add_unsigned(entry.duration_ms)))
            }
        };
        charge.time = logged_at.or(charge.time);
        charge.model = served.map(|served| served.model.as_str());
        // An earlier release did not save which entries are only a part of a request.
        let requests = charge.request.map_or(uncounted.min(1), |request| request.usage.requests);
        uncounted = uncounted.saturating_sub(requests);
        charge.usage = Usage { requests, ..entry.usage };
        charge.cost.usd = entry.usd;
        if let Some(served) = served.filter(|_| entry.usd == 0.0) {
            charge.cost.unpriced_models.clone_from(&served.cost.unpriced_models);
        }
        own.push(charge);
    }
    if let Some(last) = own.last_mut() {
        last.usage.requests += uncounted;
    }
    own
}

/// The earliest reports have only an agent's totals.
fn by_model<'a>(agent: &'a Agent, blank: impl Fn(usize) -> Charge<'a>) -> Vec<Charge<'a>> {
    (agent.models.iter().enumerate())
        .map(|(index, served)| Charge {
            model: Some(&served.model),
            usage: served.usage,
            cost: Cost { missing_usd: None, ..served.cost.clone() },
            ..blank(index)
        })
        .collect()
}

/// What an agent is known to have spent beyond its log falls to its unfinished responses if they are the only cause,
/// and otherwise to all its requests alike.
fn share_doubt(agent: &Agent, own: &mut [Charge]) {
    let is_unfinished = |charge: &Charge| charge.request.is_some_and(|request| request.is_unfinished);
    let is_compacted = agent.context.as_ref().is_some_and(|context| !context.compactions.is_empty());
    let is_placed = !agent.is_partial && !is_compacted && own.iter().any(is_unfinished);
    let mut doubtful: Vec<_> = own.iter_mut().filter(|charge| !is_placed || is_unfinished(charge)).collect();
    let share = agent.cost.missing_usd.map(|usd| usd / doubtful.len() as f64);
    for charge in &mut doubtful {
        (charge.cost.is_lower_bound, charge.cost.missing_usd) = (true, share);
    }
}
