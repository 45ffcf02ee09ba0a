//! Shares the tokens that a request gained among what entered since the one before.

use super::output::{OutputPart, Response};
use super::sizes::{Sizes, is_output_short, most_tokens};
use super::steps::Step;
use crate::analysis::AgentDraft;
use crate::recording::{Action, Input, Origin, Request};

/// An input that is this much of its step is as good as measured.
const MEASURED_SHARE: f64 = 0.92;

/// Under this part of what its text should take, a step must have lost something.
const MIN_GROWTH_SHARE: f64 = 1.0 / 3.0;

/// Room for reminders and markup that are not logged.
const SLACK_TOKENS: f64 = 100.0;

#[derive(Clone, Copy)]
pub enum Part<'d> {
    Input(&'d Input),
    /// A part of the response before.
    Output(OutputPart),
    /// The system prompt, the tools, and whatever else a first request holds that the log does not show.
    System,
    /// The history that a fork began with.
    Inherited,
    /// Messages that a compaction kept beside its summary.
    Kept,
    Unexplained,
}

pub struct Share<'d> {
    pub part: Part<'d>,
    pub tokens: f64,
    pub is_estimate: bool,
}

/// What became of the tokens that the request before held.
#[derive(Clone, Copy)]
pub enum Change {
    None,
    /// Earlier thinking was dropped.
    LessOutput(f64),
    /// History was cleared or undone, and the log does not say which.
    LessHistory(f64),
    /// Another model counts the same text differently.
    Recounted(f64),
}

impl<'d> Share<'d> {
    pub fn estimate(part: Part<'d>, tokens: f64) -> Self {
        Share { part, tokens, is_estimate: true }
    }
}

fn estimates<'d>(step: &Step<'d>, sizes: &Sizes) -> Vec<Share<'d>> {
    step.inputs
        .iter()
        .map(|input| Share::estimate(Part::Input(input), sizes.tokens(&step.request.model, input)))
        .collect()
}

fn total(shares: &[Share]) -> f64 {
    shares.iter().map(|share| share.tokens).sum()
}

fn scale_to(shares: &mut [Share], tokens: f64) {
    let before = total(shares);
    shares.iter_mut().for_each(|share| share.tokens *= if before > 0.0 { tokens / before } else { 0.0 });
}

/// For a first request, or the first after a compaction. `bare_start` remembers the size of the first one's system part.
pub fn of_start<'d>(step: &Step<'d>, sizes: &Sizes, inherits: bool, bare_start: &mut Option<f64>) -> Vec<Share<'d>> {
    let (tokens, is_first) = (step.tokens as f64, step.previous.is_none());
    let system = sizes.prose_tokens(&step.request.model, step.system_chars);
    let mut shares = vec![Share::estimate(Part::System, system)];
    shares.extend(estimates(step, sizes));
    let inherits = inherits && is_first;
    // Some programs log their system prompt but not their tools, which must not be put down to the other texts.
    let is_all_logged = step.system_chars > 0 && !inherits && tokens <= sizes.margin() * total(&shares);
    if is_all_logged || tokens <= total(&shares) {
        scale_to(&mut shares, tokens);
    } else {
        let rest = tokens - total(&shares);
        let room = if inherits { 0.0 } else { bare_start.map_or(rest, |first| (first - system).clamp(0.0, rest)) };
        shares[0].tokens += room;
        shares.insert(
            1,
            Share::estimate(if is_first || step.is_rewind { Part::Inherited } else { Part::Kept }, rest - room),
        );
    }
    if is_first && !inherits {
        *bare_start = Some(shares[0].tokens);
    }
    shares.retain(|share| share.tokens > 0.0 || matches!(share.part, Part::Input(_)));
    shares
}

/// For any other request. `held_output` is how much of the agent's earlier output its context holds.
pub fn of_step<'d>(
    step: &Step<'d>,
    response: &Response,
    sizes: &Sizes,
    draft: &AgentDraft,
    held_output: f64,
) -> (Vec<Share<'d>>, Change) {
    let Measured { mut shares, output, left, change } = measure(step, response.request, sizes, held_output);
    let is_short = is_output_short(response.request);
    if let Some(tokens) = left {
        share_out(step, draft, sizes, &mut shares, tokens);
        let is_clean = !is_short && !step.has_new_tools;
        shares.iter_mut().for_each(|share| share.is_estimate = !is_clean || share.tokens < tokens * MEASURED_SHARE);
    }
    let of_part = |(part, tokens)| Share {
        part: Part::Output(part),
        tokens,
        is_estimate: is_short || !response.is_measured(part),
    };
    shares.splice(0..0, response.carried(output, sizes).into_iter().map(of_part));
    (shares, change)
}

/// How much of the response before it a step holds.
pub fn output_tokens(step: &Step, previous: &Request, sizes: &Sizes) -> f64 {
    measure(step, previous, sizes, 0.0).output
}

/// A step's growth, split between the response before it and its inputs.
struct Measured<'d> {
    /// The inputs, as estimated from their text.
    shares: Vec<Share<'d>>,
    output: f64,
    /// The tokens that are left for the inputs, unless the growth does not measure them.
    left: Option<f64>,
    change: Change,
}

fn measure<'d>(step: &Step<'d>, previous: &Request, sizes: &Sizes, held_output: f64) -> Measured<'d> {
    let growth = step.tokens as f64 - previous.context_tokens.unwrap_or(0) as f64;
    let mut shares = estimates(step, sizes);
    let added_chars = step.system_chars.saturating_sub(step.earlier_system_chars);
    if added_chars > 0 && step.earlier_system_chars > 0 {
        shares.push(Share::estimate(Part::System, sizes.prose_tokens(&step.request.model, added_chars)));
    }
    let (expected, logged_output) = (total(&shares), previous.usage.output_tokens as f64);
    let mut output = sizes.output_tokens(previous);

    if step.has_new_model() || growth - logged_output < expected * MIN_GROWTH_SHARE {
        let change = shortfall(step, previous, &mut shares, &mut output, growth, held_output);
        return Measured { shares, output, left: None, change };
    }
    if is_output_short(previous) {
        // Its text may leave out thinking, so it takes whatever the inputs cannot be.
        let by_length = growth * output / (output + expected);
        let least = growth - step.inputs.iter().map(|input| most_tokens(input)).sum::<f64>();
        let is_too_much = least > by_length;
        output = if is_too_much { growth - expected } else { by_length }.clamp(logged_output, growth);
    }
    Measured { shares, output, left: Some(growth - output), change: Change::None }
}

/// Gives the measured tokens to the inputs, as far as their text can hold them.
fn share_out<'d>(step: &Step<'d>, draft: &AgentDraft, sizes: &Sizes, shares: &mut Vec<Share<'d>>, tokens: f64) {
    // What a picture or a loaded tool takes does not show in the length of the result.
    let is_opaque = |share: &Share| match share.part {
        Part::Input(Input { origin: Origin::Result(Some(call)), .. })
            if draft.calls[*call].action == Action::LoadTools =>
        {
            true
        }
        Part::Input(input) => input.size.images > 0,
        _ => false,
    };
    let text_tokens = |share: &Share| match share.part {
        Part::Input(input) => sizes.text_tokens(&step.request.model, input),
        _ => share.tokens,
    };
    let (text, opaque) =
        (shares.iter().map(text_tokens).sum::<f64>(), shares.iter().filter(|it| is_opaque(it)).count());
    let most = step.inputs.iter().map(|input| most_tokens(input)).sum::<f64>() + SLACK_TOKENS;
    if opaque > 0 && tokens > text {
        for share in shares {
            share.tokens = text_tokens(share) + if is_opaque(share) { (tokens - text) / opaque as f64 } else { 0.0 };
        }
    } else if tokens > text && (tokens > most || shares.is_empty()) {
        shares.push(Share::estimate(if step.has_new_tools { Part::System } else { Part::Unexplained }, tokens - text));
    } else {
        scale_to(shares, tokens);
    }
}

/// The growth does not measure the inputs, so they keep their estimates and the difference is found elsewhere.
fn shortfall(
    step: &Step,
    previous: &Request,
    shares: &mut [Share],
    output: &mut f64,
    growth: f64,
    held_output: f64,
) -> Change {
    let cached = previous.usage.cache_read_input_tokens + previous.usage.cache_creation_input_tokens;
    let is_history_whole = !step.has_new_model() && cached > 0 && step.request.usage.cache_read_input_tokens >= cached;
    // Nothing before the last response can have gone, or nothing at all need have.
    let room = if is_history_whole && growth >= 0.0 { growth } else { step.tokens as f64 };
    if total(shares) > room {
        scale_to(shares, room);
    }
    *output = output.min(room - total(shares)).max(0.0);
    let mut lost = total(shares) + *output - growth;
    if lost < 0.0 && !step.has_new_model() {
        *output -= lost;
        lost = 0.0;
    }
    // Thinking is dropped at a new prompt, and by a new model.
    let may_drop_thinking = step.has_new_model() || step.inputs.iter().any(|input| input.origin == Origin::Prompt);
    match lost {
        0.0 => Change::None,
        _ if (0.0..=*output).contains(&lost) => {
            *output -= lost;
            Change::None
        }
        _ if may_drop_thinking && (0.0..=held_output).contains(&lost) => Change::LessOutput(lost),
        _ if step.has_new_model() => Change::Recounted(-lost),
        _ => Change::LessHistory(lost),
    }
}
