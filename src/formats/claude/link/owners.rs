//! Which agent of a session owns a response or a message that several hold. Between sessions, the library decides.

use super::agents;
use super::log::{AgentKey, Entry, Location, Log, Section};
use crate::formats::claude::read::facts::Fact;
use crate::model::Timestamp;
use crate::recording::{Copied, Key};
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Owners(FxHashMap<u64, Copies>);

/// The first and the last time.
type Span = (Option<Timestamp>, Option<Timestamp>);

struct Copies {
    owner: Claim,
    output_tokens: u64,
}

/// A section that holds a copy of something. The least one owns it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// Progress records of an agent whose end this file does not hold. A copy that holds it saw the agent through.
    is_cut_short: bool,
    copy: Copied,
    precedence: Precedence,
    /// An unmarked copy begins no earlier than the original, and usually goes on for longer.
    span: Span,
    agent_key: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Main,
    Agent,
    /// Forks and helpers begin with their parent's history.
    Fork,
    Progress,
}

pub fn precedence(log: &Log, section: &Section) -> Precedence {
    match (section.location, section.agent_key) {
        (Location::Progress, _) => Precedence::Progress,
        (_, AgentKey::Main) => Precedence::Main,
        (_, AgentKey::Agent(id)) if log.is_fork || agents::helper_type(id).is_some() => Precedence::Fork,
        _ => Precedence::Agent,
    }
}

/// The name under which a record can be found in other files: its response, or its own if it matters when copied.
///
/// Recordings store these, so the way they are made must not change.
pub fn shared_key<'a>(log: &Log<'a>, entry: &Entry) -> Option<u64> {
    let of_fact = |fact: &Fact<'a>| match *fact {
        Fact::Prompt(prompt) => Some(prompt.text),
        Fact::Command { name: text, .. } | Fact::Preload { skill: text, .. } | Fact::Interrupt(text) => Some(text),
        Fact::ApiError { text, .. } | Fact::AddedText { folder: text, .. } => Some(text),
        Fact::Compaction { .. } => Some(""),
        _ => None,
    };
    let text = || log.facts_of(entry).iter().find_map(of_fact);
    entry.response.or_else(|| text().map(|text| hash(text.as_bytes(), entry.header.key.0)))
}

pub fn teammate_key(team: &str, name: &str) -> Key {
    Key(hash(name.as_bytes(), hash(team.as_bytes(), 1)))
}

fn span(section: &Section) -> Span {
    let times = || section.entries.iter().filter(|entry| entry.header.uuid != 0).filter_map(|entry| entry.header.at);
    (times().next(), times().max())
}

impl Owners {
    pub fn of(logs: &[&Log]) -> Self {
        let mut owners = Owners::default();
        // Most sessions are one agent in one file, which cannot hold another's copy.
        if logs.iter().flat_map(|log| &log.sections).count() > 1 {
            logs.iter().for_each(|log| owners.claim(log));
        }
        owners
    }

    pub fn is_own(&self, key: u64, agent_key: AgentKey) -> bool {
        self.0.get(&key).is_none_or(|copies| copies.owner.agent_key == agent_key.key())
    }

    /// The highest count in any copy, or 0 if there is only one.
    pub fn output_tokens(&self, key: u64) -> u64 {
        self.0.get(&key).map_or(0, |copies| copies.output_tokens)
    }

    fn claim(&mut self, log: &Log) {
        let mut answered = FxHashSet::default();
        if log.sections.iter().any(|section| section.location == Location::Progress) {
            answered.extend(
                log.facts.iter().filter_map(|fact| if let Fact::Result(it) = fact { Some(it.call) } else { None }),
            );
        }
        let main_span = log.sections.iter().find(|section| section.agent_key == AgentKey::Main).map(span);
        for section in &log.sections {
            let call = section.entries.last().and_then(|entry| entry.header.via).map(|(_, call)| call);
            let claim = Claim {
                is_cut_short: call.is_some_and(|call| !answered.contains(call)),
                copy: Copied::No,
                precedence: precedence(log, section),
                // Progress records are the same in every copy, so the transcript around them tells the original.
                span: main_span.filter(|_| call.is_some()).unwrap_or_else(|| span(section)),
                agent_key: section.agent_key.key(),
            };
            for entry in &section.entries {
                let Some(key) = shared_key(log, entry) else { continue };
                let output = log.response_of(entry).and_then(|response| response.tokens).map_or(0, |it| it.output);
                let claim = Claim { copy: entry.header.copy, ..claim };
                let copies = self.0.entry(key).or_insert(Copies { owner: claim, output_tokens: 0 });
                copies.owner = copies.owner.min(claim);
                copies.output_tokens = copies.output_tokens.max(output);
            }
        }
    }
}
