//! Who owns a response or a message that several files hold.

use super::agents;
use super::log::{AgentKey, Entry, Location, Log, Section, SectionOf};
use crate::formats::claude::read::facts::{Detail, Fact};
use crate::model::Timestamp;
use crate::recording::Copied;
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Default)]
pub struct Owners {
    by_key: FxHashMap<u64, Copies>,
    /// What belongs to a session whatever the files say, because its own are gone.
    reserved: FxHashMap<u64, Rc<str>>,
    /// Sessions for which an answer has changed.
    pub changed: FxHashSet<String>,
}

/// The first and the last time.
type Span = (Option<Timestamp>, Option<Timestamp>);

#[derive(Default)]
struct Copies {
    /// The owner is first, so that asking costs the same however many copies there are.
    claims: SmallVec<[Claim; 1]>,
    output_tokens: u64,
}

/// A section that holds a copy of something. The least one owns it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// Progress records of an agent whose end this file does not hold. A copy that holds it saw the agent through.
    is_cut_short: bool,
    copy: Copied,
    section: Rc<SectionRank>,
    output_tokens: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SectionRank {
    precedence: Precedence,
    /// An unmarked copy of a session begins no earlier than the original, and usually goes on for longer.
    span: Span,
    session: String,
    agent_key: u64,
    path: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Main,
    Agent,
    /// Forks and helpers begin with their parent's history.
    Fork,
    Progress,
    /// Holds a teammate's name in order to hear of its session, and owns nothing.
    Lead,
}

pub struct Ownership<'a> {
    pub is_mine: bool,
    pub session: &'a str,
    /// The highest count in any copy.
    pub output_tokens: u64,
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
/// A kept library stores these, so the way they are made must not change.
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

fn span(section: &Section) -> Span {
    let times = || section.entries.iter().filter(|entry| entry.header.uuid != 0).filter_map(|entry| entry.header.at);
    (times().next(), times().max())
}

fn teammate_key(team: &str, name: &str) -> u64 {
    hash(name.as_bytes(), hash(team.as_bytes(), 1))
}

impl Owners {
    pub fn ownership(&self, key: u64, session: &str, agent_key: AgentKey) -> Ownership<'_> {
        let copies = self.by_key.get(&key);
        let claims = copies.map_or(&[][..], |copies| &copies.claims);
        let reserved = self.reserved.get(&key).map(|session| &**session);
        let owner = match reserved {
            Some(reserved) if reserved == session => {
                claims.iter().filter(|claim| claim.section.session == session).min()
            }
            Some(_) => None,
            None => claims.first(),
        };
        let owner = owner.map(|claim| &claim.section);
        Ownership {
            is_mine: claims.len() < 2 && reserved.is_none()
                || owner.is_some_and(|section| section.agent_key == agent_key.key() && section.session == session),
            session: reserved.or(owner.map(|section| &*section.session)).unwrap_or_default(),
            output_tokens: copies.map_or(0, |copies| copies.output_tokens),
        }
    }

    pub fn reserve(&mut self, session: &str, keys: &[u64]) {
        let session = Rc::<str>::from(session);
        for key in keys {
            // The least id wins a tie, so that the order of the calls does not matter.
            let owner = self.reserved.entry(*key).or_insert_with(|| session.clone());
            *owner = session.clone().min(owner.clone());
            self.by_key.get(key).into_iter().for_each(|copies| mark_sessions(&mut self.changed, &copies.claims));
        }
    }

    /// The session in which a teammate ran, if exactly one bears its name.
    pub fn teammate_session(&self, team: &str, name: &str) -> Option<&str> {
        let claims = &self.by_key.get(&teammate_key(team, name))?.claims;
        let mut sessions = claims
            .iter()
            .filter(|claim| claim.section.precedence != Precedence::Lead)
            .map(|claim| &claim.section.session);
        let first = sessions.next()?;
        sessions.all(|session| session == first).then_some(first)
    }

    /// Adds the keys that it holds to `keys`.
    pub fn claim(&mut self, log: &Log, keys: &mut Vec<u64>) {
        let mut answered = FxHashSet::default();
        if log.sections.iter().any(|section| section.location == Location::Progress) {
            answered.extend(
                log.facts.iter().filter_map(|fact| if let Fact::Result(it) = fact { Some(it.call) } else { None }),
            );
        }
        let main_span = log.sections.iter().find(|section| section.agent_key == AgentKey::Main).map(span);
        for section in &log.sections {
            let call = section.entries.last().and_then(|entry| entry.header.via).map(|(_, call)| call);
            // Progress records are the same in every copy, so the transcript around them tells the original.
            let span = main_span.filter(|_| call.is_some()).unwrap_or_else(|| span(section));
            self.claim_section((log, section), span, call.is_some_and(|call| !answered.contains(call)), keys);
        }
    }

    fn claim_section(&mut self, (log, section): SectionOf, span: Span, is_cut_short: bool, keys: &mut Vec<u64>) {
        let rank = |precedence| {
            let (session, path) = (log.session.to_owned(), log.path.to_owned());
            Rc::new(SectionRank { precedence, span, session, agent_key: section.agent_key.key(), path })
        };
        let own = rank(precedence(log, section));
        let claim = |section, copy, output_tokens| Claim { is_cut_short, copy, section, output_tokens };
        if section.agent_key == AgentKey::Main && !log.origin.teammate.is_empty() {
            self.add(teammate_key(log.origin.team, log.origin.teammate), claim(own.clone(), Copied::No, 0), true, keys);
        }
        for entry in &section.entries {
            if let Some(key) = shared_key(log, entry) {
                let output =
                    log.response_of(entry).and_then(|response| response.tokens).map_or(0, |tokens| tokens.output);
                self.add(key, claim(own.clone(), entry.header.copy, output), false, keys);
            }
            for fact in log.facts_of(entry) {
                let teammate = match fact {
                    Fact::Detail(Detail::Dispatch(it)) if !it.team.is_empty() => Some((it.team, it.name)),
                    Fact::Result(result) => result.teammate(),
                    _ => None,
                };
                if let Some((team, name)) = teammate {
                    self.add(teammate_key(team, name), claim(rank(Precedence::Lead), Copied::No, 0), false, keys);
                }
            }
        }
    }

    /// Marks only the sessions whose answer changes, which keeps many forks of one history linear. A teammate's own
    /// session concerns every one that names it.
    fn add(&mut self, key: u64, claim: Claim, is_teammate: bool, keys: &mut Vec<u64>) {
        let Copies { claims, output_tokens } = self.by_key.entry(key).or_default();
        let last = claims.len().saturating_sub(1);
        // The section's own entry, from an earlier line of the same response, is where the push below left it.
        let own =
            [last, 0].into_iter().find(|&at| claims.get(at).is_some_and(|it| Rc::ptr_eq(&it.section, &claim.section)));
        let takes_over = own.is_none() && claims.first().is_some_and(|owner| claim < *owner);
        if is_teammate || claim.output_tokens > *output_tokens {
            mark_sessions(&mut self.changed, claims);
        } else if takes_over {
            mark_sessions(&mut self.changed, &claims[..1]);
        }
        *output_tokens = claim.output_tokens.max(*output_tokens);
        if let Some(own) = own {
            claims[own].output_tokens = claims[own].output_tokens.max(claim.output_tokens);
            return;
        }
        let at = claims.len();
        claims.push(claim);
        claims.swap(if takes_over { 0 } else { at }, at);
        keys.push(key);
    }

    /// Forgets what one file held.
    pub fn release(&mut self, keys: &[u64], path: &str) {
        for key in keys {
            let Some(Copies { claims, output_tokens }) = self.by_key.get_mut(key) else { continue };
            claims.retain(|claim| claim.section.path != path);
            mark_sessions(&mut self.changed, claims);
            *output_tokens = claims.iter().map(|claim| claim.output_tokens).max().unwrap_or(0);
            match (0..claims.len()).min_by_key(|&at| &claims[at]) {
                Some(owner) => claims.swap(0, owner),
                None => _ = self.by_key.remove(key),
            }
        }
    }
}

fn mark_sessions(changed: &mut FxHashSet<String>, claims: &[Claim]) {
    for claim in claims {
        if !changed.contains(&claim.section.session) {
            changed.insert(claim.section.session.clone());
        }
    }
}
