//! What a session's results state together, and the part of it that no response in the stream accounts for.

use super::result::{Basis, Counts, ModelTotal, RunResult};
use crate::model::{Timestamp, Usage};
use crate::recording::{RecordedAgent, Request};

/// What all of a session's results state together.
pub struct Totals<'a> {
    results: Vec<&'a RunResult>,
    /// The results that no later one includes.
    pub finals: Vec<&'a RunResult>,
    /// The session's own spend, one for each model.
    pub models: Vec<ModelTotal>,
    /// What the totals held when its first process began: the spend of the session that it resumed or forked.
    inherited: Vec<ModelTotal>,
}

impl<'a> Totals<'a> {
    /// `results` are in the order that they were written.
    pub fn new(results: Vec<&'a RunResult>) -> Self {
        let (mut finals, mut inherited, mut models) = (Vec::<&RunResult>::new(), Vec::new(), Vec::new());
        for &result in &results {
            let goes_on = finals.pop_if(|earlier| result.includes(earlier)).is_some();
            let earlier = result.earlier().filter(|_| !goes_on && !result.is_later);
            earlier.into_iter().flatten().for_each(|total| total.add_to(&mut inherited));
            finals.push(result);
        }
        finals.iter().flat_map(|result| &result.models).for_each(|total| total.clone().add_to(&mut models));
        let models = models.iter().map(|total| total.minus(&inherited)).collect();
        Totals { results, finals, models, inherited }
    }

    /// As stated, with what was inherited.
    pub fn usd(&self) -> Option<f64> {
        self.finals.iter().filter_map(|result| result.usd).reduce(|a, b| a + b)
    }

    /// The stated cost of the session's own spend, without what is only a guess.
    pub fn priced_usd(&self) -> Option<f64> {
        let guessed = self.models.iter().filter(|total| total.basis == Basis::Guess);
        let inherited = self.inherited.iter().filter(|total| !total.counts.is_zero());
        let others: Option<f64> = guessed.chain(inherited).map(|total| total.usd).sum();
        Some(self.usd()? - others?).filter(|&usd| usd > 1e-9)
    }

    pub fn inherited_usage(&self) -> Usage {
        Counts::of_models(&self.inherited).usage()
    }

    pub fn was_served_fast(&self) -> bool {
        self.results.iter().any(|result| result.was_served_fast)
    }

    pub fn was_fast_mode_on(&self) -> bool {
        self.results.iter().any(|result| result.is_fast_mode_on)
    }

    fn main(&self) -> Counts {
        Counts::sum(self.results.iter().filter_map(|result| result.main))
    }

    /// A process that crashed writes a result with less than it logged, often with zeros.
    pub fn states_main(&self, main: &RecordedAgent) -> bool {
        self.results.iter().all(|result| result.main.is_some()) && self.main().covers(Counts::logged([main]))
    }

    pub fn states_session(&self, agents: &[RecordedAgent]) -> bool {
        self.finals.iter().all(|result| !result.models.is_empty() || result.usd == Some(0.0))
            && Counts::of_models(&self.models).covers(Counts::logged(agents))
    }

    /// What the results state beyond the requests of `agents`: main's part, and the rest. Main is the first of them.
    pub fn remainders(&self, agents: &[RecordedAgent], main_model: &str, end: Option<Timestamp>) -> [Vec<Request>; 2] {
        let mut left = Unclaimed(self.models.iter().map(|total| (total.model.as_str(), total.counts)).collect());
        let requests = || agents.iter().flat_map(|agent| &agent.requests);
        for request in requests() {
            left.claim(&request.model, Counts::of(request));
        }
        let missing = self.main().minus(Counts::logged(&agents[..1]));
        // A result by itself does not say which model is main's.
        let fits = left.0.iter().filter(|(_, counts)| counts.covers(missing)).min_by_key(|(_, it)| it.minus(missing).0);
        let main_model = fits.filter(|_| main_model.is_empty()).map_or(main_model, |(model, _)| model);
        let of_main = left.claim(main_model, missing);

        let to_request = |(model, counts): (&str, Counts)| {
            let (usage, [.., hour, searches]) = (counts.usage(), counts.0);
            let like = requests().rfind(|request| is_same_model(model, &request.model));
            Request {
                model: like.map_or(model, |request| &request.model).to_owned(),
                timestamp: end,
                usage,
                hour_cache_tokens: hour.min(usage.cache_creation_input_tokens),
                web_searches: searches,
                tier: like.map(|request| request.tier).unwrap_or_default(),
                is_regional: self.results.iter().any(|result| result.is_regional),
                is_total: true,
                ..Request::default()
            }
        };
        [of_main, left.0]
            .map(|parts| parts.into_iter().filter(|(_, counts)| !counts.is_zero()).map(to_request).collect())
    }
}

/// A result names a model as it was asked for, which on a cloud may be with a prefix and a suffix.
pub fn is_same_model(stated: &str, logged: &str) -> bool {
    stated == logged || !logged.is_empty() && !stated.is_empty() && (stated.contains(logged) || logged.contains(stated))
}

/// What is left of each model's total.
struct Unclaimed<'a>(Vec<(&'a str, Counts)>);

impl<'a> Unclaimed<'a> {
    /// Takes from the model's own total first and then from the others, so that a model under two names counts once.
    /// Gives the parts that it took. What no total held is added to the first.
    fn claim(&mut self, model: &'a str, mut wanted: Counts) -> Vec<(&'a str, Counts)> {
        let mut totals: Vec<_> = self.0.iter_mut().collect();
        totals.sort_by_key(|(stated, _)| (*stated != model, !is_same_model(stated, model)));
        let mut parts = Vec::new();
        for (stated, left) in totals {
            let taken = wanted.zip(*left, u64::min);
            (wanted, *left) = (wanted.minus(taken), left.minus(taken));
            parts.push((*stated, taken));
        }
        match parts.first_mut() {
            Some((_, first)) => *first = Counts::sum([*first, wanted]),
            None => parts.push((model, wanted)),
        }
        parts
    }
}
