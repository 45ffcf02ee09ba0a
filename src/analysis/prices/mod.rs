//! What a request costs, by its own model and date, and which windows a model has.

mod name;
mod table;

pub use name::model_name;
pub use table::Rates;

use crate::model::{Cost, Price, Settings};
use crate::recording::{Request, Tier, stand_in};
use name::{dated_name, is_from_cloud, is_regional, without_mode, without_tier};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use table::{Model, TABLE};

/// Inference that is kept to one region adds a tenth to every token.
const REGIONAL_FACTOR: f64 = 1.1;

/// No listed model is cheaper than this in the flex tier, so it gives a lower bound for one that is not listed.
const LEAST_FLEX_FACTOR: f64 = 0.5;

/// The built-in table with the user's prices over it. Cheap to make: the table is read when it is first asked.
#[derive(Default)]
pub struct Prices {
    /// By `model_name`.
    from_user: FxHashMap<String, Rates>,
    /// By ids as they are logged, of which there are few.
    found: RefCell<FxHashMap<String, Found>>,
}

/// What is known of one id.
#[derive(Clone, Copy, Default)]
struct Found {
    model: Option<&'static Model>,
    from_user: Option<Rates>,
    /// The id names a regional endpoint, and the price is not the user's own.
    is_regional: bool,
    /// The tier that the id itself names.
    tier: Option<Tier>,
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
        let mut prices = Prices::default();
        for (id, price) in settings.prices.iter().flatten() {
            // A recording without text has the model under its stand-in.
            for name in [stand_in(&model_name(id)), model_name(id)] {
                prices.from_user.insert(name, Rates::from_user(price));
            }
        }
        prices
    }

    /// Whether the user has given any.
    pub fn has_own(&self) -> bool {
        !self.from_user.is_empty()
    }

    /// Whether the built-in table has the model.
    pub fn is_listed(id: &str) -> bool {
        Prices::default().look_up(id).model.is_some()
    }

    fn find(&self, id: &str) -> Found {
        if let Some(found) = self.found.borrow().get(id) {
            return *found;
        }
        let found = self.look_up(shown_name(id));
        let found = Found { is_regional: found.from_user.is_none() && is_regional(id), ..found };
        self.found.borrow_mut().insert(id.to_owned(), found);
        found
    }

    /// A mode is taken off only if the id is unknown with it: `kimi-k2-thinking` is not `kimi-k2`.
    fn look_up(&self, id: &str) -> Found {
        let (mut id, mut found) = (id.to_owned(), Found::default());
        let mut is_tier_in_price = false;
        loop {
            let name = model_name(&id);
            found.from_user = found.from_user.or(self.from_user.get(&name).copied());
            found.model = TABLE.model(&dated_name(&id)).or_else(|| TABLE.model(&name));
            if found.model.is_some() {
                break;
            } else if let Some(shorter) = without_mode(&name) {
                id = shorter.to_owned();
            } else if let Some((shorter, tier)) = without_tier(&name).filter(|_| found.tier.is_none()) {
                is_tier_in_price = found.from_user.is_some();
                (id, found.tier) = (shorter.to_owned(), Some(tier));
            } else {
                break;
            }
        }
        match found.tier {
            Some(_) if is_tier_in_price => Found { tier: Some(Tier::Standard), ..found },
            // Elsewhere `-fast` is a smaller and cheaper model, as `grok-4-fast` is.
            Some(tier) if found.model.and_then(|model| model.factor(tier, None)).is_none() => Found::default(),
            _ => found,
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

    pub fn largest_window(&self, id: &str) -> Option<u64> {
        let model = self.find(id).model?;
        model.other_windows.iter().copied().chain(model.window).max()
    }

    /// Those of the built-in table.
    pub fn model_ids(&self) -> impl Iterator<Item = &'static str> + use<> {
        TABLE.ids()
    }

    /// The size above which the request would pay long-context rates.
    pub fn long_context_tokens(&self, request: &Request) -> Option<u64> {
        self.find(&request.model).model?.long_context_tokens(request)
    }

    pub fn rates(&self, request: &Request) -> Option<Rates> {
        self.find(&request.model).rates(request)
    }

    /// Its tier or its searches have no price, so it cost more than its tokens at these rates.
    pub fn lacks_a_rate(&self, request: &Request) -> bool {
        self.find(&request.model).lacks_a_rate(request)
    }

    pub fn cost(&self, request: &Request) -> Cost {
        let (usage, found) = (&request.usage, self.find(&request.model));
        let priced = |usd, is_short| Cost { usd, is_lower_bound: request.is_unfinished || is_short, ..Cost::default() };
        let rates = found.rates(request);
        if let Some(usd) = found.logged_usd(request).or(request.estimated_usd.filter(|_| rates.is_none())) {
            return priced(usd, false);
        }
        let Some(rates) = rates else {
            let is_spend = usage.prompt_tokens() + usage.output_tokens > 0;
            let unpriced_models = is_spend.then(|| shown_name(&request.model).to_owned()).into_iter().collect();
            return Cost { unpriced_models, ..priced(0.0, is_spend) };
        };
        let millionths = usage.input_tokens as f64 * rates.input
            + usage.output_tokens as f64 * rates.output
            + usage.cache_read_input_tokens as f64 * rates.cache_read;
        let searches_usd = request.web_searches as f64 * found.usd_per_search().unwrap_or(0.0);
        priced(millionths / 1e6 + rates.cache_write_usd(request) + searches_usd, found.lacks_a_rate(request))
    }
}

impl Found {
    /// How many times the usual rates the request's tier costs, if that is known.
    fn tier_factor(&self, request: &Request) -> Option<f64> {
        match self.tier.unwrap_or(request.tier) {
            Tier::Standard => Some(1.0),
            tier => self.model?.factor(tier, request.timestamp),
        }
    }

    fn rates(&self, request: &Request) -> Option<Rates> {
        let least_factor = if request.tier == Tier::Flex { LEAST_FLEX_FACTOR } else { 1.0 };
        let usual = self.from_user.or_else(|| self.model?.rates(request))?;
        let rates = usual.times(self.tier_factor(request).unwrap_or(least_factor));
        Some(if self.is_regional || request.is_regional { rates.times(REGIONAL_FACTOR) } else { rates })
    }

    fn usd_per_search(&self) -> Option<f64> {
        Some(self.model?.searches_per_thousand? / 1e3)
    }

    fn logged_usd(&self, request: &Request) -> Option<f64> {
        request.logged_usd.filter(|_| self.from_user.is_none())
    }

    fn lacks_a_rate(&self, request: &Request) -> bool {
        let lacks_searches = request.web_searches > 0 && self.usd_per_search().is_none();
        (lacks_searches || self.tier_factor(request).is_none()) && self.logged_usd(request).is_none()
    }
}
