//! The many spellings of a model's id.
//!
//! Only what is known to leave the model the same is taken away. What is left must match exactly, because
//! `claude-opus-5` is a prefix of `claude-opus-5-5` and costs more.

use crate::recording::Tier;

/// What gateways add to an id to choose a mode or a route. The rates stay the same.
const MODES: [&str; 18] = [
    "thinking",
    "think",
    "nothinking",
    "reasoning",
    "minimal",
    "low",
    "medium",
    "high",
    "xhigh",
    "1m",
    "beta",
    "preview",
    "customtools",
    "online",
    "non",
    "nitro",
    "floor",
    "exacto",
];

/// As they stand before the model in a Bedrock id: `us.anthropic.claude-opus-4-1-20250805-v1:0`.
const BEDROCK_MAKERS: [&str; 7] = ["anthropic.", "openai.", "xai.", "moonshotai.", "zai.", "minimax.", "mistral."];

/// Prefixes that gateways give the models of Bedrock, Vertex and Foundry.
const CLOUD_PATHS: [&str; 5] = ["bedrock", "vertex", "publishers/", "foundry", "azure"];

/// An id without what a provider, a date or a window adds to it.
pub fn model_name(id: &str) -> String {
    let dated = dated_name(id);
    let is_date = |date: &str| date.starts_with("20") && date.replace('-', "").len() == 8 && is_numbers(date);
    let date = ["20260101".len(), "2026-01-01".len()]
        .into_iter()
        .filter_map(|length| dated.get(dated.len().checked_sub(length)?..))
        .find(|date| is_date(date));
    let name = dated.strip_suffix(date.unwrap_or("latest")).and_then(|name| name.strip_suffix('-')).unwrap_or(&dated);
    claude_name(name).unwrap_or_else(|| name.to_owned())
}

/// The same with its date, since a few dated versions have prices of their own.
pub fn dated_name(id: &str) -> String {
    let id = id.trim().to_ascii_lowercase();
    let name = id.split(['[', '@', '(']).next().unwrap_or_default().rsplit('/').next().unwrap_or_default().trim_end();
    let name = bedrock_parts(name).map_or(name, |(_, name)| {
        let revision = name.rsplit_once("-v").filter(|(_, revision)| is_numbers(&revision.replace(':', "")));
        revision.map_or(name, |(name, _)| name)
    });
    name.replace('.', "-")
}

/// `name` without its last word, if that names a mode or the day of a preview.
pub fn without_mode(name: &str) -> Option<&str> {
    let (rest, word) = name.rsplit_once(['-', ':'])?;
    (MODES.contains(&word) || is_numbers(word) && rest.contains("-preview")).then_some(rest)
}

/// `name` without its last word, and the tier that the word names, as in `claude-opus-5-fast`.
pub fn without_tier(name: &str) -> Option<(&str, Tier)> {
    let (rest, word) = name.rsplit_once(['-', ':'])?;
    Some((rest, Tier::named(word))).filter(|(_, tier)| !matches!(tier, Tier::Standard | Tier::Other))
}

/// Whether the id is Bedrock's, Vertex's or Foundry's.
pub fn is_from_cloud(id: &str) -> bool {
    let id = id.to_ascii_lowercase();
    id.contains('@') || bedrock_parts(&id).is_some() || CLOUD_PATHS.iter().any(|path| id.contains(path))
}

/// Bedrock charges more for every endpoint but its global one, except for Claude models before 4.5.
pub fn is_regional(id: &str) -> bool {
    let name = model_name(id);
    let version: Vec<u32> = name.split('-').filter_map(|word| word.parse().ok()).collect();
    let is_exempt = name.starts_with("claude-") && !version.is_empty() && version.as_slice() < [4, 5].as_slice();
    !is_exempt && bedrock_parts(&id.to_ascii_lowercase()).is_some_and(|(region, _)| !region.ends_with("global."))
}

/// What stands before and after the maker.
fn bedrock_parts(id: &str) -> Option<(&str, &str)> {
    BEDROCK_MAKERS.iter().filter(|maker| id.contains(**maker)).find_map(|maker| id.split_once(maker))
}

/// Puts the family before the version, which Anthropic and gateways write in either order.
fn claude_name(name: &str) -> Option<String> {
    let mut words: Vec<_> = name.strip_prefix("claude-")?.split(['-', ':']).collect();
    let family = words.iter().position(|word| !is_numbers(word))?;
    words[..=family].rotate_right(1);
    if words.last() == Some(&"0") {
        words.pop();
    }
    Some(format!("claude-{}", words.join("-")))
}

fn is_numbers(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}
