//! Requests that wrote the prompt cache again.

use super::steps::Step;
use crate::analysis::AgentDraft;
use crate::analysis::providers::Lineage;
use crate::model::{CacheRebuild, RebuildCause};
use crate::recording::{Action, Origin, RowKey};

/// Writing the last message or two again is routine. From this size on it counts, or from half of what was cached.
const MIN_REWRITTEN_TOKENS: u64 = 2000;

/// `None` unless the request read clearly less than the one before had cached. Leaves `extra_usd` to the caller.
pub fn rebuild(step: &Step, draft: &AgentDraft, held_tokens: f64, pause_ms: Option<u64>) -> Option<CacheRebuild> {
    let (_, previous) = step.previous.filter(|_| !step.is_start)?;
    let cached = previous.usage.cache_read_input_tokens + previous.usage.cache_creation_input_tokens;
    let cached = cached.min(held_tokens.round() as u64);
    let tokens = cached.checked_sub(step.request.usage.cache_read_input_tokens)?;
    if tokens < MIN_REWRITTEN_TOKENS && 2 * tokens <= cached {
        return None;
    }
    let follows = |action| {
        step.inputs.iter().any(|it| matches!(it.origin, Origin::Result(Some(at)) if draft.calls[at].action == action))
    };
    let lifetime_ms = Lineage::of(&step.request.model).cache_lifetime_ms(step.is_cached_for_an_hour);
    let cause = match () {
        _ if step.has_new_model() => RebuildCause::Model,
        // Whatever else changed in the pause, the cache was gone.
        _ if pause_ms > Some(lifetime_ms) => RebuildCause::Expiry,
        _ if step.has_new_tools || follows(Action::LoadTools) => RebuildCause::Tools,
        _ if follows(Action::Skill) => RebuildCause::Skill,
        _ => RebuildCause::Unknown,
    };
    let (timestamp, row_id) = (step.request.timestamp, step.request.row.map(RowKey::id));
    Some(CacheRebuild { cause, tokens, pause_ms, timestamp, row_id, ..CacheRebuild::default() })
}
