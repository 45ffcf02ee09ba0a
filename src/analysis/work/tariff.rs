//! The price of a request at any size, so that a replay asks the table once and not for each request.

use crate::analysis::Prices;
use crate::analysis::prices::Rates;
use crate::analysis::providers::Lineage;
use crate::recording::Request;

/// Of one model, in one mode, on one date.
pub struct Tariff {
    pub lineage: Lineage,
    /// The largest that the model can be run with.
    pub window_tokens: Option<u64>,
    rates: Rates,
    /// The rates of a prompt above this size.
    long: Option<(f64, Rates)>,
    /// A request that it applies to, from which the same terms are found for another model.
    example: Request,
}

/// The tokens of one request, by the rate that they pay.
#[derive(Clone, Copy, Default)]
pub struct Tokens {
    pub input: f64,
    pub read: f64,
    pub written: f64,
    /// The part of `written` that lasts an hour.
    pub hour_share: f64,
    pub output: f64,
}

impl Tokens {
    pub fn prompt(&self) -> f64 {
        self.input + self.read + self.written
    }

    pub fn times(self, factor: f64) -> Self {
        Tokens { output: self.output * factor, ..self.with_prompt_times(factor) }
    }

    pub fn with_prompt_times(self, factor: f64) -> Self {
        Tokens { input: self.input * factor, read: self.read * factor, written: self.written * factor, ..self }
    }
}

impl Tariff {
    /// `None` for a model without a price.
    pub fn of(request: &Request, prices: &Prices) -> Option<Self> {
        let mut example = Request { context_tokens: Some(u64::MAX), branch: String::new(), ..request.clone() };
        let long = prices.long_context_tokens(&example).map(|tokens| tokens as f64).zip(prices.rates(&example));
        example.context_tokens = Some(0);
        let rates = prices.rates(&example)?;
        Some(Tariff {
            lineage: Lineage::of(&request.model),
            window_tokens: prices.largest_window(&request.model),
            rates,
            long,
            example,
        })
    }

    pub fn for_model(&self, model: &str, prices: &Prices) -> Option<Self> {
        Tariff::of(&Request { model: model.to_owned(), ..self.example.clone() }, prices)
    }

    pub fn model(&self) -> &str {
        &self.example.model
    }

    /// `rates` are the request's own.
    pub fn applies_to(&self, request: &Request, rates: &Rates) -> bool {
        let size = request.context_tokens.unwrap_or(request.usage.prompt_tokens());
        self.example.model == request.model
            && self.example.is_total == request.is_total
            && self.rates_at(size as f64) == rates
    }

    fn rates_at(&self, prompt_tokens: f64) -> &Rates {
        match &self.long {
            Some((above, rates)) if prompt_tokens.round() > *above => rates,
            _ => &self.rates,
        }
    }

    pub fn usd(&self, tokens: &Tokens) -> f64 {
        let rates = self.rates_at(tokens.prompt());
        let write_rate = rates.cache_write_5m + tokens.hour_share * (rates.cache_write_1h - rates.cache_write_5m);
        let millionths = tokens.input * rates.input
            + tokens.read * rates.cache_read
            + tokens.written * write_rate
            + tokens.output * rates.output;
        millionths / 1e6
    }
}
