//! What each maker of models promises of its prompt cache, and how its models count text.

use super::model_name;
pub use crate::format::Maker;

pub const FIVE_MINUTES_MS: u64 = 5 * 60 * 1000;
pub const HOUR_MS: u64 = 60 * 60 * 1000;

/// The most by which two tokenizers are known to differ on the same text.
pub const TOKENIZER_SPREAD: f64 = 1.35;

/// What a model's id tells of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lineage {
    pub maker: Maker,
    /// `[4, 7]` for `claude-opus-4-7`.
    pub version: [u32; 2],
    /// A shorter prompt is not cached.
    pub min_cached_tokens: f64,
}

impl Lineage {
    pub fn of(model: &str) -> Self {
        let name = model_name(model);
        let maker = match name.split('-').next() {
            Some("claude") => Maker::Anthropic,
            Some("gpt" | "codex" | "o1" | "o3" | "o4") => Maker::OpenAi,
            Some("gemini") => Maker::Google,
            _ => Maker::Other,
        };
        let mut numbers = name.split('-').filter_map(|word| word.parse().ok());
        let version = [numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)];
        let min_cached_tokens = match (maker, name.as_str()) {
            (_, "claude-opus-4-5" | "claude-opus-4-6" | "claude-haiku-4-5") => 4096.0,
            (Maker::Anthropic, _) => 512.0,
            _ => 1024.0,
        };
        Lineage { maker, version, min_cached_tokens }
    }

    /// The pause from which a miss can be put down to expiry. `is_hour` says that the entry was written for an hour.
    pub fn cache_lifetime_ms(self, is_hour: bool) -> u64 {
        match self.maker {
            _ if is_hour => HOUR_MS,
            Maker::OpenAi if self.version >= [5, 6] => HOUR_MS / 2,
            Maker::Anthropic | Maker::OpenAi => FIVE_MINUTES_MS,
            // No lifetime is stated, and none is known to keep an entry for more than a day.
            Maker::Google | Maker::Other => 24 * HOUR_MS,
        }
    }

    /// The fewest and the most tokens that `other` may count for one of this model's.
    pub fn tokens_in(self, other: Lineage) -> [f64; 2] {
        // Claude's tokenizer changed with 4.7, and the newer one counts more.
        let is_newer = |it: Lineage| it.version >= [4, 7];
        match (self.maker, other.maker) {
            (Maker::Anthropic, Maker::Anthropic) => match (is_newer(self), is_newer(other)) {
                (false, true) => [1.0, TOKENIZER_SPREAD],
                (true, false) => [1.0 / TOKENIZER_SPREAD, 1.0],
                _ => [1.0, 1.0],
            },
            (Maker::OpenAi | Maker::Google, maker) if maker == self.maker && self.version[0] == other.version[0] => {
                [1.0, 1.0]
            }
            _ => [1.0 / TOKENIZER_SPREAD, TOKENIZER_SPREAD],
        }
    }
}
