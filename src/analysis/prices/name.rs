//! The many spellings of a model's id.

/// A model's id without what a provider, a date or a window adds to it. What is left must match exactly, because
/// `claude-opus-5` is a prefix of `claude-opus-5-5` and costs more.
pub fn model_name(id: &str) -> String {
    let id = id.trim().to_ascii_lowercase();
    let mut name = id.split(['[', '@']).next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    if let Some((_, rest)) = name.split_once("anthropic.") {
        // Bedrock: us.anthropic.claude-opus-4-1-20250805-v1:0
        name = rest
            .rsplit_once("-v")
            .filter(|(_, end)| end.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(rest, |(name, _)| name);
    }
    let is_date = |end: &str| end == "latest" || end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once('-').filter(|(_, end)| is_date(end)).map_or(name, |(name, _)| name);
    if name.starts_with("claude-") {
        name.strip_suffix("-0").unwrap_or(name).replace('.', "-")
    } else {
        name.to_owned()
    }
}
