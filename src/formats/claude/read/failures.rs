//! Failures that Claude Code reports only in words, under a status that says `completed`.

use memchr::memmem::Finder;
use std::sync::LazyLock;

/// A report that is longer is more than an error message.
pub const MAX_BYTES: usize = 1000;

/// How its message begins when a request failed for good.
const ERRORS: [&str; 8] = [
    "API Error:",
    "API Error (",
    "Agent terminated early",
    "Prompt is too long",
    "Request timed out",
    "Invalid API key",
    "Not logged in",
    "Context limit reached",
];

/// The same when the account has run out, apart from "You've hit your … limit".
const LIMITS: [&str; 4] = [
    "Claude AI usage limit reached",
    "Claude usage limit reached",
    "Credit balance is too low",
    "You're out of extra usage",
];

/// From a text's source, which spares decoding most results. A limit is known by that word, and an error by its start.
pub fn may_be_failure(source: &[u8]) -> bool {
    static SIGNS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["imit", "\\u"].map(Finder::new));
    let start = source.trim_ascii_start();
    start.starts_with(b"\\")
        || ERRORS.iter().chain(&LIMITS).any(|known| start.starts_with(known.as_bytes()))
        || SIGNS.iter().any(|sign| sign.find(source).is_some())
}

pub fn is_error(text: &str) -> bool {
    ERRORS.iter().any(|start| text.starts_with(start)) || is_usage_limit(text)
}

pub fn is_usage_limit(text: &str) -> bool {
    let is_limit = |words: &str| words.split(' ').take(4).any(|word| word.starts_with("limit"));
    let of_yours = ["You've hit your ", "You\u{2019}ve hit your ", "You've reached your "]
        .iter()
        .find_map(|it| text.strip_prefix(it));
    let is_reset_time = text.contains("imit reached")
        && text.split_once("imit reached").is_some_and(|(kind, rest)| kind.len() < 20 && rest.contains("resets"));
    LIMITS.iter().any(|start| text.starts_with(start)) || of_yours.is_some_and(is_limit) || is_reset_time
}

/// Whether the first line says "stopped at its 30-turn limit", after any description in quotes.
pub fn is_turn_limit(text: &str) -> bool {
    // Every result is asked, and this is several times quicker than the rest.
    if !text.contains("-turn limit") {
        return false;
    }
    let line = text.lines().next().unwrap_or_default();
    let verdict = line.rsplit('"').next().unwrap_or(line);
    let after_count = verdict.split_once("stopped at its ").map(|(_, rest)| rest.trim_start_matches(char::is_numeric));
    after_count.is_some_and(|rest| rest.starts_with("-turn limit"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_of_every_failure_may_be_one() {
        let others =
            ["You\u{2019}ve hit your limit", "5-hour limit reached, resets 3pm", "It stopped at its 9-turn limit"];
        for text in ERRORS.iter().chain(&LIMITS).chain(&others) {
            assert!(is_error(text) || is_turn_limit(text), "{text}");
            let escaped: String = text.chars().map(|letter| format!("\\u{:04x}", letter as u32)).collect();
            for source in [text.to_string(), format!("  {text}"), format!("\\n{text}"), escaped] {
                assert!(may_be_failure(source.as_bytes()), "{source}");
            }
        }
        assert!(!may_be_failure(br"All 12 tests pass.\nNo API Error: here"));
    }
}
