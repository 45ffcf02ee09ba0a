//! Which names may be shown without text.
//!
//! A model can call a tool or a skill by any string, and a gateway names a model by a path or an account's resource.
//! So a name is kept only if it plainly is one.

use crate::analysis::{Prices, model_name};
use crate::formats::is_generated_id;
use crate::model::{MAIN, SkillSource};
use crate::recording::{RecordedAgent, Recording, is_stand_in, stand_in};
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};

/// The longest that an MCP tool's name may be.
const MAX_BYTES: usize = 128;

/// A date has eight digits. An account's number has more.
const MAX_DIGITS: usize = 8;

/// A longer word with a digit in it is an id or a key.
const MAX_MIXED_BYTES: usize = 15;

/// From Thai on, most scripts put no spaces between words, so a sentence would pass for a name.
const FIRST_UNSPACED: char = '\u{e00}';

/// The public makers and hosts that gateways put before a model, as in `anthropic/claude-opus-5`.
const VENDORS: &str = "anthropic azure bedrock cohere deepseek deepseek-ai gemini google groq meta-llama minimax \
    mistralai models moonshotai ollama openai openrouter qwen vertex_ai x-ai xai z-ai zai-org";

/// After a dot, these end the name of a file or of a host.
const ENDINGS: &str = "bin c com cpp csv dev doc docx env gguf go html internal io java js json jsonl key local log \
    md net org pdf pem py rb rs safetensors sh sql toml ts tsx txt xlsx xml yaml yml";

/// The name itself, or its stand-in.
pub fn name(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { stand_in(name) }
}

/// A model that has a public name keeps it after its stand-in, so that it still has its price and its window.
pub fn model(id: &str) -> String {
    if is_plain(id) {
        return id.to_owned();
    }
    let (account, last_part) = id.rsplit_once('/').unwrap_or((id, id));
    let public_names = [last_part.to_owned(), model_name(id)];
    match public_names.iter().find(|name| is_plain(name) && Prices::is_listed(name)) {
        Some(public_name) => format!("{}/{public_name}", stand_in(account)),
        // By the name that the user's own prices and windows are found under.
        None => stand_in(&model_name(id)),
    }
}

/// A generated id stays. One that could spell a name, as a file's or a named agent's can, is replaced by its hash.
pub fn id(id: &str) -> String {
    let is_hexadecimal = id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-' | b'_' | b'.'));
    if id == MAIN || is_hexadecimal || is_generated_id(id) {
        return id.to_owned();
    }
    format!("{:016x}", hash(id.as_bytes(), 0))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ids {
    /// For a page that hides its text: it finds its way by the ids, and shows only what [`id`] makes of them.
    Real,
    Hidden,
}

/// The names and ids of one recording.
pub struct Names {
    ids: Ids,
    doubtful_skills: FxHashSet<String>,
}

impl Names {
    pub fn of(recording: &Recording, ids: Ids) -> Self {
        let unvetted = recording.agents.iter().filter(|_| !recording.is_without_text);
        let is_offered = |skill: &str| {
            recording.skills_offered.iter().any(|offer| offer == skill || offer.rsplit(':').next() == Some(skill))
        };
        let doubtful = unvetted.flat_map(inferred_skills).filter(|skill| !is_offered(skill));
        Names { ids, doubtful_skills: doubtful.map(str::to_owned).collect() }
    }

    pub fn name(&self, logged: &str) -> String {
        if self.doubtful_skills.contains(logged) { stand_in(logged) } else { name(logged) }
    }

    pub fn maybe_name(&self, logged: &Option<String>) -> Option<String> {
        logged.as_deref().map(|logged| self.name(logged))
    }

    pub fn id(&self, logged: &str) -> String {
        if self.ids == Ids::Real { logged.to_owned() } else { id(logged) }
    }

    pub fn maybe_id(&self, logged: &Option<String>) -> Option<String> {
        logged.as_deref().map(|logged| self.id(logged))
    }
}

/// A skill that was read is named after its file's folder, which may as well be a client's repository. One that a hook
/// printed is named by its front matter, which any document can have.
fn inferred_skills(agent: &RecordedAgent) -> Vec<&str> {
    let skills = agent.skills.as_deref().unwrap_or_default();
    let mut targets = FxHashMap::default();
    if skills.iter().any(|skill| skill.source == SkillSource::Read) {
        targets.extend(agent.calls.iter().filter_map(|call| Some((&call.id, call.target.as_deref()?))));
    }
    let is_elsewhere = |target: &&str| !["skills/", "skills\\", "openskills"].iter().any(|it| target.contains(it));
    let inferred = skills.iter().filter(|skill| match skill.source {
        SkillSource::Read => skill.tool_use_id.as_ref().and_then(|call| targets.get(call)).is_some_and(is_elsewhere),
        source => source == SkillSource::Injected,
    });
    inferred.map(|skill| skill.skill.as_str()).collect()
}

fn is_plain(name: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let (vendors, rest) = name.rsplit_once('/').unwrap_or(("openai", name));
    // `claude-opus-4@20250514` and `claude-opus-4-6[1m]`.
    let rest = rest.strip_suffix("[1m]").unwrap_or(rest);
    let rest = rest.split_once('@').filter(|(_, date)| is_date(date)).map_or(rest, |(model, _)| model);
    let mut words = rest.split(['-', '_', '.', ':']);
    name.is_empty()
        || name.len() <= MAX_BYTES
            && vendors.split('/').all(|vendor| is_in(VENDORS, vendor) || is_stand_in(vendor))
            && rest.starts_with(|first: char| first.is_alphanumeric() || first == '_')
            // A fine-tuned model bears its owner's name.
            && !rest.starts_with("ft:")
            && rest.rsplit_once('.').is_none_or(|(_, ending)| !is_in(ENDINGS, ending))
            && !is_address(rest)
            && words.all(is_word)
}

fn is_date(text: &str) -> bool {
    text.len() == MAX_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as `10.0.0.7:8080`.
fn is_address(text: &str) -> bool {
    text.split(['.', ':']).take_while(|part| part.parse::<u8>().is_ok()).count() >= 4
}

fn is_word(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_end_of_uuid = word.len() == 12 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.chars().all(|letter| letter.is_alphanumeric() && letter < FIRST_UNSPACED)
        && digits <= MAX_DIGITS
        && (digits == 0 || word.len() <= MAX_MIXED_BYTES)
        && !is_end_of_uuid
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_plainly_a_name() {
        for plain in [
            "Read",
            "mcp__plugin_shop_stock__list_tables",
            "superpowers:test-driven-development",
            "speckit.plan",
            "révision",
            "PreToolUse:Bash",
            "claude-haiku-4-5-20251001",
            "claude-opus-4-6[1m]",
            "claude-opus-4@20250514",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "openrouter/anthropic/claude-sonnet-4.5",
            "2.1.358",
        ] {
            assert_eq!(name(plain), plain);
        }
    }

    #[test]
    fn a_model_behind_an_account_keeps_only_its_public_name() {
        let public_name = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";
        let hidden = model(&format!("arn:aws:bedrock:us-east-1:123456789012:inference-profile/{public_name}"));
        assert!(hidden.split_once('/').is_some_and(|(account, rest)| is_stand_in(account) && rest == public_name));
        assert_eq!(model(&hidden), hidden);
        assert!(is_stand_in(&model("accounts/acme/models/payroll")));
    }

    #[test]
    fn replaces_the_rest_with_a_plain_name_of_its_own() {
        let private = [
            "/home/kim/acme/SKILL.md",
            "acme/skills",
            r"C:\Users\kim\q",
            "~kim",
            ".env",
            "salaries.xlsx",
            "deploy --token abc",
            "Bash(cat notes)",
            "reviewer for the Acme merger",
            "kim@acme.example",
            "合併の審査をする担当者",
            "accounts/acme/models/x",
            "arn:aws:bedrock:us-east-1:123456789012:profile",
            "ft:gpt-4o:acme:support:9a",
            "mcp__0a1b2c3d-4e5f-4a6b-8c7d-abcdef0a1b2c__search",
            "sk-live-a8Fk2mQx9ZpL4vNt7",
            "llm.acme.internal",
            "10.0.0.7:8080",
            "https://acme.example/v1",
        ];
        let mut stand_ins = private.map(name).to_vec();
        for (stand_in, private) in stand_ins.iter().zip(private) {
            assert!(stand_in.starts_with("hidden-") && name(stand_in) == *stand_in, "{private}");
        }
        stand_ins.sort();
        stand_ins.dedup();
        assert_eq!(stand_ins.len(), private.len());
    }
}
