//! Splits a response into its thinking, its text and each of its calls. Logs count only the whole, or the thinking too.

use super::sizes::{Sizes, is_output_short};
use crate::recording::{RecordedAgent, Request};
use smallvec::SmallVec;

/// The markup around a call, with the tool's name, as a length of text.
const CALL_FRAMING_CHARS: u64 = 120;

/// If all the logged text explains less of a response than this, its thinking was left out or summarised.
const MIN_SHOWN_SHARE: f64 = 0.8;

#[derive(Clone, Copy, PartialEq)]
pub enum OutputPart {
    Thinking,
    Text,
    /// The index of the call.
    Call(usize),
}

/// Each with its size.
type Parts = SmallVec<[(OutputPart, f64); 3]>;

/// What one request wrote.
pub struct Response<'r> {
    pub request: &'r Request,
    /// The length of its text and of each call.
    visible: Parts,
}

/// One for each of the agent's requests.
pub fn responses(agent: &RecordedAgent) -> Vec<Response<'_>> {
    let mut all: Vec<_> = agent.requests.iter().map(|request| Response { request, visible: Parts::new() }).collect();
    let mut text_chars: Vec<_> =
        agent.requests.iter().map(|request| request.output_chars.saturating_sub(request.thinking_chars)).collect();
    for (index, call) in agent.calls.iter().enumerate() {
        let Some(at) = call.request.filter(|&at| at < all.len()) else { continue };
        all[at].visible.push((OutputPart::Call(index), call.input_chars as f64 + CALL_FRAMING_CHARS as f64));
        text_chars[at] = text_chars[at].saturating_sub(call.input_chars);
    }
    for (response, chars) in all.iter_mut().zip(text_chars) {
        if chars > 0 || response.visible.is_empty() && !response.has_thinking() {
            response.visible.insert(0, (OutputPart::Text, chars.max(1) as f64));
        }
    }
    all
}

impl<'r> Response<'r> {
    fn has_thinking(&self) -> bool {
        self.request.thinking_tokens.map_or(self.request.thinking_chars > 0, |tokens| tokens > 0)
    }

    fn visible_chars(&self) -> f64 {
        self.visible.iter().map(|(_, chars)| chars).sum()
    }

    /// The model, the length and the tokens of a response that shows all that it was billed for.
    pub fn lesson(&self) -> Option<(&'r str, f64, f64)> {
        let Request { model, usage, is_total, .. } = self.request;
        let is_whole = !self.has_thinking() && !is_total && !is_output_short(self.request);
        is_whole.then(|| (model.as_str(), self.visible_chars(), usage.output_tokens as f64))
    }

    /// The parts of its billed output. They add up to it.
    pub fn billed(&self, sizes: &Sizes) -> Parts {
        let tokens = self.request.usage.output_tokens as f64;
        self.parts(tokens, self.thinking_tokens(tokens, sizes))
    }

    /// The parts of the `tokens` that the next request holds of it. What is missing is thinking first, since that is
    /// what programs drop.
    pub fn carried(&self, tokens: f64, sizes: &Sizes) -> Parts {
        let whole = tokens.max(self.request.usage.output_tokens as f64);
        self.parts(tokens, (self.thinking_tokens(whole, sizes) - (whole - tokens)).max(0.0))
    }

    /// Whether a part's size is logged, and not worked out from its length.
    pub fn is_measured(&self, part: OutputPart) -> bool {
        let is_thinking_known = !self.has_thinking() || self.request.thinking_tokens.is_some();
        self.visible.is_empty() || is_thinking_known && (part == OutputPart::Thinking || self.visible.len() == 1)
    }

    fn thinking_tokens(&self, whole: f64, sizes: &Sizes) -> f64 {
        if self.visible.is_empty() {
            return whole;
        }
        if let Some(tokens) = self.request.thinking_tokens {
            return whole.min(tokens as f64);
        }
        let (thinking, visible) = (self.request.thinking_chars as f64, self.visible_chars());
        let tokens_of = |chars| sizes.written_tokens(&self.request.model, chars);
        if thinking > 0.0 && tokens_of(thinking + visible) < MIN_SHOWN_SHARE * whole {
            whole - tokens_of(visible)
        } else {
            whole * thinking / (thinking + visible)
        }
    }

    fn parts(&self, tokens: f64, thinking: f64) -> Parts {
        let per_char = (tokens - thinking) / self.visible_chars();
        let visible = self.visible.iter().map(|&(part, chars)| (part, chars * per_char));
        self.has_thinking().then_some((OutputPart::Thinking, thinking)).into_iter().chain(visible).collect()
    }
}
