//! What agents of one type share in the cache: their tools and their system prompt.

use crate::analysis::providers::FIVE_MINUTES_MS;
use crate::analysis::selection::Chosen;
use crate::analysis::totals::median;
use crate::analysis::work::{Entry, Role};
use crate::model::LogFormat;
use rustc_hash::FxHashMap;

/// All agents of one program and type in the chosen sessions.
#[derive(Default)]
pub struct Peers<'a> {
    by_model: FxHashMap<&'a str, Activity>,
    of_any_model: Activity,
    /// The usual size of what their first requests found in the cache.
    pub shared_tokens: Option<f64>,
    /// How often a first request found it there when none of them can have kept it, from 0 to 1. Other sessions did,
    /// such as other people's with the same version of the program.
    pub outside_share: f64,
}

/// Stretches in which an agent never paused for five minutes: from its first response to its last request.
#[derive(Default)]
struct Activity(Vec<(i64, i64)>);

impl Activity {
    /// Sorts them by their starts, and gives each the latest end so far.
    fn index(&mut self) {
        self.0.sort_unstable();
        let mut latest = i64::MIN;
        for (_, to) in &mut self.0 {
            latest = latest.max(*to);
            *to = latest;
        }
    }

    fn is_warm(&self, at_ms: i64, lifetime_ms: u64) -> bool {
        let begun = self.0.partition_point(|(from, _)| *from < at_ms);
        self.0[..begun].last().is_some_and(|(_, to)| at_ms - to <= lifetime_ms as i64)
    }
}

pub type PeerKey<'a> = (LogFormat, &'a str);

pub fn key_of<'a>(by: Chosen<'a>) -> PeerKey<'a> {
    (by.session.format, &by.agent.agent_type)
}

impl<'a> Peers<'a> {
    pub fn by_type(agents: impl Iterator<Item = Chosen<'a>>) -> FxHashMap<PeerKey<'a>, Self> {
        let mut groups = FxHashMap::<_, Vec<Chosen>>::default();
        agents.for_each(|by| groups.entry(key_of(by)).or_default().push(by));
        groups.into_iter().map(|(key, agents)| (key, Peers::of(&agents))).collect()
    }

    fn of(agents: &[Chosen<'a>]) -> Self {
        let mut peers = Peers::default();
        agents.iter().for_each(|&by| peers.add(by));
        peers.of_any_model.index();
        peers.by_model.values_mut().for_each(Activity::index);

        let (mut reads, mut alone, mut helped) = (Vec::new(), 0.0, 0.0);
        for requests in agents.iter().filter(|by| !by.agent.is_fork).map(|by| &by.agent.requests) {
            let Some(first) = requests.steps().next().filter(|entry| entry.role == Role::First) else { continue };
            let (read, model) = (first.tokens().read, requests.tariffs[first.tariff as usize].model());
            reads.extend(Some(read).filter(|&read| read > 0.0));
            if !peers.is_warm(first, Some(model), first.lifetime_ms.into()) {
                alone += 1.0;
                helped += f64::from(read > 0.0);
            }
        }
        // One more start that found nothing keeps a single case from counting as a rule.
        peers.outside_share = helped / (alone + 1.0);
        peers.shared_tokens = median(reads.into_iter());
        peers
    }

    fn add(&mut self, by: Chosen<'a>) {
        let requests = &by.agent.requests;
        let mut dated = requests.steps().filter_map(|entry| Some((entry, entry.sent_at_ms?))).peekable();
        while let Some((first, from)) = dated.next() {
            let mut to = from;
            while let Some((_, at)) =
                dated.next_if(|(entry, at)| entry.tariff == first.tariff && at.abs_diff(to) <= FIVE_MINUTES_MS)
            {
                to = at;
            }
            let stretch = (from + i64::from(first.wait_ms), to);
            self.of_any_model.0.push(stretch);
            self.by_model.entry(requests.tariffs[first.tariff as usize].model()).or_default().0.push(stretch);
        }
    }

    /// Whether one of them had used the shared part within the lifetime. Without a model, all are on the same one.
    pub fn is_warm(&self, entry: &Entry, model: Option<&str>, lifetime_ms: u64) -> bool {
        let activity = match model {
            Some(model) => self.by_model.get(model),
            None => Some(&self.of_any_model),
        };
        activity.zip(entry.sent_at_ms).is_some_and(|(activity, at_ms)| activity.is_warm(at_ms, lifetime_ms))
    }
}
