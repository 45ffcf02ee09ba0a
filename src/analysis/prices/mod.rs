//! What a request costs, by its own model and date, and which windows a model has.

mod name;
mod table;

pub use name::model_name;
pub use table::Rates;

use crate::model::{Cost, Price, Settings};
use crate::recording::Request;
use name::{dated_name, is_from_cloud, is_regional, without_mode};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use table::{Model, TABLE};

/// Inference that is kept to one region adds a tenth to every token.
const REGIONAL_FACTOR: f64 = 1.1;

/// The built-in table with the user's prices over it. Cheap to make: the table is read when it is first asked.
#[derive(Default)]
pub struct Prices {
    /// By `model_name`.
    from_user: FxHashMap<String, Rates>,
    /// By ids as they are logged, of which there are few.
    found: RefCell<FxHashMap<String, Found>>,
}

/// What is known of one id.
#[derive(Clone, Copy)]
struct Found {
    model: Option<&'static Model>,
    from_user: Option<Rates>,
    /// The id names a regional endpoint, and the price is not the user's own.
    is_regional: bool,
}

impl Rates {
    fn from_user(price: &Price) -> Self {
        let or = |rate: Option<f64>, factor: f64| rate.unwrap_or(price.input * factor);
        Rates {
            input: price.input,
            output: price.output,
            cache_read: or(price.cache_read, 0.1),
            cache_write_5m: or(price.cache_write_5m, 1.25),
            cache_write_1h: or(price.cache_write_1h, 2.0),
        }
    }

    fn times(self, factor: f64) -> Self {
        Rates {
            input: self.input * factor,
            output: self.output * factor,
            cache_read: self.cache_read * factor,
            cache_write_5m: self.cache_write_5m * factor,
            cache_write_1h: self.cache_write_1h * factor,
        }
    }

    /// The request's cache write, in dollars.
    pub fn cache_write_usd(&self, request: &Request) -> f64 {
        let short = request.usage.cache_creation_input_tokens.saturating_sub(request.hour_cache_tokens);
        (short as f64 * self.cache_write_5m + request.hour_cache_tokens as f64 * self.cache_write_1h) / 1e6
    }
}

pub fn shown_name(id: &str) -> &str {
    if id.is_empty() { "unknown" } else { id }
}

impl Prices {
    pub fn new(settings: &Settings) -> Self {
        let from_user = settings.prices.iter().flatten().map(|(id, price)| (model_name(id), Rates::from_user(price)));
        Prices { from_user: from_user.collect(), ..Prices::default() }
    }

    fn find(&self, id: &str) -> Found {
        if let Some(found) = self.found.borrow().get(id) {
            return *found;
        }
        let (model, from_user) = self.look_up(shown_name(id));
        let found = Found { model, from_user, is_regional: from_user.is_none() && is_regional(id) };
        self.found.borrow_mut().insert(id.to_owned(), found);
        found
    }

    /// A mode is taken off only if the id is unknown with it: `kimi-k2-thinking` is not `kimi-k2`.
    fn look_up(&self, id: &str) -> (Option<&'static Model>, Option<Rates>) {
        let (mut id, mut from_user) = (id.to_owned(), None);
        loop {
            let name = model_name(&id);
            from_user = from_user.or(self.from_user.get(&name).copied());
            let model = TABLE.model(&dated_name(&id)).or_else(|| TABLE.model(&name));
            match without_mode(&name) {
                Some(shorter) if model.is_none() => id = shorter.to_owned(),
                _ => return (model, from_user),
            }
        }
    }

    pub fn date(&self) -> &str {
        &TABLE.date
    }

    /// The window that the model has when nothing says otherwise.
    pub fn window(&self, id: &str) -> Option<u64> {
        let model = self.find(id).model?;
        model.cloud_window.filter(|_| is_from_cloud(id) && !id.ends_with("[1m]")).or(model.window)
    }

    /// The smallest window that this model can be run with and that holds this many tokens.
    pub fn smallest_window(&self, id: &str, tokens: u64) -> Option<u64> {
        let model = self.find(id).model?;
        model.other_windows.iter().copied().chain(model.window).filter(|&window| window >= tokens).min()
    }

    pub fn rates(&self, request: &Request) -> Option<Rates> {
        let Found { model, from_user, is_regional } = self.find(&request.model);
        let fast_factor = model.and_then(|model| model.fast_factor).filter(|_| request.is_fast).unwrap_or(1.0);
        let rates = from_user.or_else(|| model?.rates(request))?.times(fast_factor);
        Some(if is_regional || request.is_regional { rates.times(REGIONAL_FACTOR) } else { rates })
    }

    pub fn cost(&self, request: &Request) -> Cost {
        let (usage, Found { model, from_user, .. }) = (&request.usage, self.find(&request.model));
        let priced = |usd, is_short| Cost { usd, is_lower_bound: request.is_unfinished || is_short, ..Cost::default() };
        if let Some(usd) = request.logged_usd.filter(|_| from_user.is_none()) {
            return priced(usd, false);
        }
        let Some(rates) = self.rates(request) else {
            let is_spend = usage.prompt_tokens() + usage.output_tokens > 0;
            let unpriced_models = is_spend.then(|| shown_name(&request.model).to_owned()).into_iter().collect();
            return Cost { unpriced_models, ..priced(0.0, is_spend) };
        };
        let millionths = usage.input_tokens as f64 * rates.input
            + usage.output_tokens as f64 * rates.output
            + usage.cache_read_input_tokens as f64 * rates.cache_read;
        let usd_per_search = model.and_then(|model| model.searches_per_thousand).map(|usd| usd / 1e3);
        let searches_usd = request.web_searches as f64 * usd_per_search.unwrap_or(0.0);
        let lacks_fast = request.is_fast && model.is_none_or(|model| model.fast_factor.is_none());
        let lacks_searches = request.web_searches > 0 && usd_per_search.is_none();
        priced(millionths / 1e6 + rates.cache_write_usd(request) + searches_usd, lacks_fast || lacks_searches)
    }
}
