//! The changes that can be replayed, as a user writes them.

use super::near::nearest;
use crate::analysis::providers::{FIVE_MINUTES_MS, HOUR_MS};
use crate::analysis::wording::either;

/// A context cannot be kept smaller than its start and a summary.
const MIN_COMPACT_TOKENS: f64 = 10_000.0;

/// Each kind of change, with an example of it.
const EXAMPLES: [&str; 16] = [
    "cache=5m",
    "subagent-cache=1h",
    "model=ID",
    "subagent-model=ID",
    "compact-at=120k",
    "tools=first",
    "tools=upfront",
    "file:NAME=25%",
    "tool:NAME=25%",
    "skill:NAME=25%",
    "hook:NAME=25%",
    "agent:TYPE=50%",
    "reminder:NAME=50%",
    "output:NAME=50%",
    "start=80%",
    "thinking=50%",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Cache {
        whose: Whose,
        lifetime_ms: u64,
    },
    Model {
        whose: Whose,
        model: String,
    },
    CompactAt {
        tokens: f64,
    },
    Tools(ToolLoading),
    /// `keep` is the share of it that is left.
    Shrink {
        what: Shrunk,
        name: String,
        keep: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whose {
    Main,
    Subagents,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolLoading {
    /// No tool is deferred.
    Upfront,
    /// One search at the start loads all that the context will load.
    First,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shrunk {
    File,
    Tool,
    Skill,
    Hook,
    Agent,
    Reminder,
    Output,
    Start,
    Thinking,
}

impl Shrunk {
    const NAMED: [Shrunk; 7] =
        [Shrunk::File, Shrunk::Tool, Shrunk::Skill, Shrunk::Hook, Shrunk::Agent, Shrunk::Reminder, Shrunk::Output];

    pub fn word(self) -> &'static str {
        match self {
            Shrunk::File => "file",
            Shrunk::Tool => "tool",
            Shrunk::Skill => "skill",
            Shrunk::Hook => "hook",
            Shrunk::Agent => "agent",
            Shrunk::Reminder => "reminder",
            Shrunk::Output => "output",
            Shrunk::Start => "start",
            Shrunk::Thinking => "thinking",
        }
    }

    /// What stands before the `=` of a change.
    pub fn key(self, name: &str) -> String {
        if name.is_empty() { self.word().to_owned() } else { format!("{}:{name}", self.word()) }
    }
}

impl Change {
    /// The error is a sentence for the user.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (key, value) = text.rsplit_once('=').unwrap_or((text, ""));
        let (word, name) = key.split_once(':').unwrap_or((key, ""));
        let (word, name, value) = (word.trim().to_lowercase(), name.trim(), value.trim());
        let wrong = |expected: &str| format!("The change \"{text}\" needs {expected}.");
        let whose = if word.starts_with("subagent-") { Whose::Subagents } else { Whose::Main };
        let shrink = |what: Shrunk| {
            let example = format!("what is left of it, from 0% to 100%, as in {}=25%", what.key(name));
            Ok(Change::Shrink { what, name: name.to_owned(), keep: share(value).ok_or_else(|| wrong(&example))? })
        };
        if let Some(what) = Shrunk::NAMED.into_iter().find(|what| what.word() == word) {
            return if name.is_empty() { Err(wrong(&format!("a name, as in {word}:NAME=25%"))) } else { shrink(what) };
        }
        match (word.as_str(), value.to_lowercase().as_str()) {
            _ if !name.is_empty() => Err(unknown(text, &word)),
            ("cache" | "subagent-cache", "5m") => Ok(Change::Cache { whose, lifetime_ms: FIVE_MINUTES_MS }),
            ("cache" | "subagent-cache", "1h") => Ok(Change::Cache { whose, lifetime_ms: HOUR_MS }),
            ("cache" | "subagent-cache", _) => Err(wrong(&format!("a lifetime: {word}=5m or {word}=1h"))),
            ("model" | "subagent-model", "") => Err(wrong(&format!("a model's id, as in {word}=claude-haiku-4-5"))),
            ("model" | "subagent-model", _) => Ok(Change::Model { whose, model: value.to_owned() }),
            ("compact-at", size) => match tokens(size) {
                Some(tokens) => Ok(Change::CompactAt { tokens }),
                None => Err(wrong("a size of at least 10,000 tokens, as in compact-at=120k")),
            },
            ("tools", "upfront") => Ok(Change::Tools(ToolLoading::Upfront)),
            ("tools", "first") => Ok(Change::Tools(ToolLoading::First)),
            ("tools", _) => Err(wrong("a way to load them: tools=first or tools=upfront")),
            ("start", _) => shrink(Shrunk::Start),
            ("thinking", _) => shrink(Shrunk::Thinking),
            _ => Err(unknown(text, &word)),
        }
    }

    /// Whether the two give different values to one thing.
    pub fn contradicts(&self, other: &Change) -> bool {
        let is_same_thing = match (self, other) {
            (Change::Cache { whose, .. }, Change::Cache { whose: other, .. })
            | (Change::Model { whose, .. }, Change::Model { whose: other, .. }) => whose == other,
            (Change::CompactAt { .. }, Change::CompactAt { .. }) | (Change::Tools(_), Change::Tools(_)) => true,
            (Change::Shrink { what, name, .. }, Change::Shrink { what: other, name: other_name, .. }) => {
                what == other && name == other_name
            }
            _ => false,
        };
        is_same_thing && self != other
    }
}

fn unknown(text: &str, word: &str) -> String {
    let word_of = |example: &'static str| example.split([':', '=']).next().unwrap_or(example);
    let near = nearest(word, EXAMPLES.map(word_of));
    let examples: Vec<_> = EXAMPLES.into_iter().filter(|it| near.is_empty() || near.contains(&word_of(it))).collect();
    format!("There is no change \"{text}\". Try {}.", either(&examples))
}

/// `25%` as 0.25.
fn share(text: &str) -> Option<f64> {
    let percent: f64 = text.strip_suffix('%')?.trim_end().replace(',', ".").parse().ok()?;
    (0.0..=100.0).contains(&percent).then_some(percent / 100.0)
}

/// `120k`, `0.5m`, `120000` or `120,000`.
fn tokens(text: &str) -> Option<f64> {
    let (number, unit) = match (text.strip_suffix('k'), text.strip_suffix('m')) {
        (Some(number), _) => (number.replace(',', "."), 1e3),
        (_, Some(number)) => (number.replace(',', "."), 1e6),
        _ => (text.replace([',', '_'], ""), 1.0),
    };
    let tokens = number.trim_end().parse::<f64>().ok()? * unit;
    (tokens.is_finite() && tokens >= MIN_COMPACT_TOKENS).then_some(tokens)
}
