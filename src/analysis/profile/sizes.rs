//! How many tokens a length of text is, learned from the steps of a session that measure one kind of text.

use super::output::responses;
use super::steps::Step;
use crate::analysis::AgentDraft;
use crate::recording::{Input, Origin, Request};
use rustc_hash::FxHashMap;

/// The markup around a message or a result, as a length of text.
const FRAMING_CHARS: u64 = 60;

/// Used only for a session that has no step to learn from.
const FALLBACK_CHARS_PER_TOKEN: f64 = 3.5;

/// Text can take this many times its estimate: at a learned rate, and at the constant one.
const LEARNED_MARGIN: f64 = 1.15;
const FALLBACK_MARGIN: f64 = 2.0;

/// What a screenshot takes. It only weighs an image against text in a step whose total is measured.
const IMAGE_TOKENS: f64 = 1500.0;

/// No text is denser or thinner than this, so a step that seems to be has lost or gained something unlogged.
const CHARS_PER_TOKEN: std::ops::RangeInclusive<f64> = 1.0..=8.0;

/// A smaller step says more about its framing than about its text.
const MIN_LESSON_TOKENS: f64 = 150.0;

/// A step teaches about one kind of text if this much of it is of that kind.
const MIN_LESSON_SHARE: f64 = 0.8;

/// How many tokens' worth of trust a wider ratio keeps against a narrower one.
const PRIOR_TOKENS: f64 = 300.0;

/// Code and data take more tokens for their length than prose does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Result,
    Prose,
    Output,
}

#[derive(Clone, Copy, Default)]
struct Lessons {
    chars: f64,
    tokens: f64,
}

#[derive(Default)]
pub struct Sizes<'r> {
    all: Lessons,
    /// Models differ in their tokenizers.
    by_model: FxHashMap<&'r str, [Lessons; 3]>,
    /// From the responses that show all that they were billed for.
    written: FxHashMap<&'r str, Lessons>,
}

/// Whether a response's logged output cannot be all of it.
pub fn is_output_short(request: &Request) -> bool {
    request.is_unfinished
        || request.output_chars as f64 > (request.usage.output_tokens + 5) as f64 * CHARS_PER_TOKEN.end()
}

fn chars(input: &Input) -> f64 {
    (input.size.chars + FRAMING_CHARS) as f64
}

fn kind(input: &Input) -> Kind {
    if matches!(input.origin, Origin::Result(_) | Origin::AttachedFile(_)) { Kind::Result } else { Kind::Prose }
}

/// The most tokens that an input can be.
pub fn most_tokens(input: &Input) -> f64 {
    if input.size.images > 0 { f64::INFINITY } else { chars(input) / CHARS_PER_TOKEN.start() }
}

impl Lessons {
    fn add(&mut self, chars: f64, tokens: f64) {
        self.chars += chars;
        self.tokens += tokens;
    }

    fn chars_per_token(self, wider: f64) -> f64 {
        (self.chars + PRIOR_TOKENS * wider) / (self.tokens + PRIOR_TOKENS)
    }
}

impl<'r> Sizes<'r> {
    pub fn learn<'s>(steps: impl Iterator<Item = &'s Step<'r>>) -> Self
    where
        'r: 's,
    {
        let mut sizes = Sizes::default();
        steps.for_each(|step| sizes.learn_from(step));
        sizes
    }

    /// What [`Sizes::written_tokens`] needs.
    pub fn learn_written(&mut self, drafts: &[AgentDraft<'r>]) {
        for response in drafts.iter().flat_map(|draft| responses(draft.recorded())) {
            let lesson = response.lesson().filter(|(_, chars, tokens)| CHARS_PER_TOKEN.contains(&(chars / tokens)));
            if let Some((model, chars, tokens)) = lesson {
                self.written.entry(model).or_default().add(chars, tokens);
            }
        }
    }

    fn learn_from(&mut self, step: &Step<'r>) {
        let Some((_, previous)) = step.previous else { return };
        let has_images = step.inputs.iter().any(|input| input.size.images > 0);
        if step.is_start || step.has_new_tools || step.has_new_model() || has_images {
            return;
        }
        let mut tokens = step.tokens as f64 - previous.context_tokens.unwrap_or(0) as f64;
        let mut by_kind = [0.0; 3];
        step.inputs.iter().for_each(|input| by_kind[kind(input) as usize] += chars(input));
        if is_output_short(previous) {
            by_kind[Kind::Output as usize] = (previous.output_chars + FRAMING_CHARS) as f64;
        } else {
            tokens -= previous.usage.output_tokens as f64;
        }
        let chars: f64 = by_kind.iter().sum();
        let main_kind = by_kind.iter().position(|&part| part >= MIN_LESSON_SHARE * chars);
        if let Some(kind) =
            main_kind.filter(|_| tokens >= MIN_LESSON_TOKENS && CHARS_PER_TOKEN.contains(&(chars / tokens)))
        {
            self.all.add(chars, tokens);
            self.by_model.entry(&previous.model).or_default()[kind].add(chars, tokens);
        }
    }

    fn chars_per_token(&self, model: &str, kind: Kind) -> f64 {
        let of_session =
            if self.all.tokens > 0.0 { self.all.chars / self.all.tokens } else { FALLBACK_CHARS_PER_TOKEN };
        let Some(kinds) = self.by_model.get(model) else { return of_session };
        let mut of_model = Lessons::default();
        kinds.iter().for_each(|lessons| of_model.add(lessons.chars, lessons.tokens));
        kinds[kind as usize].chars_per_token(of_model.chars / of_model.tokens)
    }

    /// How many times its estimate a text can take.
    pub fn margin(&self) -> f64 {
        if self.all.tokens > 0.0 { LEARNED_MARGIN } else { FALLBACK_MARGIN }
    }

    pub fn tokens(&self, model: &str, input: &Input) -> f64 {
        self.text_tokens(model, input) + f64::from(input.size.images) * IMAGE_TOKENS
    }

    pub fn text_tokens(&self, model: &str, input: &Input) -> f64 {
        chars(input) / self.chars_per_token(model, kind(input))
    }

    pub fn prose_tokens(&self, model: &str, chars: u64) -> f64 {
        chars as f64 / self.chars_per_token(model, Kind::Prose)
    }

    /// What a model is billed for writing this much.
    pub fn written_tokens(&self, model: &str, chars: f64) -> f64 {
        let lessons = self.written.get(model).copied().unwrap_or_default();
        chars / lessons.chars_per_token(self.chars_per_token(model, Kind::Output))
    }

    /// As logged, or from its text where that cannot be all.
    pub fn output_tokens(&self, request: &Request) -> f64 {
        let logged = request.usage.output_tokens as f64;
        let from_text =
            (request.output_chars + FRAMING_CHARS) as f64 / self.chars_per_token(&request.model, Kind::Output);
        if is_output_short(request) { logged.max(from_text) } else { logged }
    }
}
