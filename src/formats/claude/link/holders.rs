//! Who owns a response or a message that several files hold.

use super::log::{Carrier, Entry, Lane, Log, Who};
use super::workers;
use crate::formats::claude::read::facts::{Copied, Detail, Fact};
use crate::model::Timestamp;
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Default)]
pub struct Holders {
    by_key: FxHashMap<u64, Copies>,
    /// Sessions for which an answer has changed.
    pub changed: FxHashSet<String>,
}

#[derive(Default)]
struct Copies {
    /// The owner is first, so that asking costs the same however many copies there are.
    holders: SmallVec<[Holder; 1]>,
    output_tokens: u64,
}

/// A lane that holds a copy of something. The least one owns it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    copy: Copied,
    lane: Rc<LaneRank>,
    output_tokens: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LaneRank {
    class: Class,
    /// An unmarked copy of a session begins no earlier than the original, and usually goes on for longer.
    span: (Option<Timestamp>, Option<Timestamp>),
    session: String,
    who: u64,
    path: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Main,
    Agent,
    /// Forks and helpers begin with their parent's history.
    Heir,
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

pub fn class(log: &Log, lane: &Lane) -> Class {
    match (lane.carrier, lane.who) {
        (Carrier::Progress, _) => Class::Progress,
        (_, Who::Main) => Class::Main,
        (_, Who::Agent(id)) if log.is_fork || workers::helper_type(id).is_some() => Class::Heir,
        _ => Class::Agent,
    }
}

/// The name under which a record can be found in other files: its response, or its own if it matters when copied.
pub fn shared_key<'a>(log: &Log<'a>, entry: &Entry) -> Option<u64> {
    let of_fact = |fact: &Fact<'a>| match *fact {
        Fact::Prompt(prompt) => Some(prompt.text),
        Fact::Command { name: text, .. } | Fact::Preload { skill: text, .. } | Fact::Interrupt(text) => Some(text),
        Fact::ApiError { text, .. } | Fact::Body { folder: text, .. } => Some(text),
        Fact::Compaction { .. } => Some(""),
        _ => None,
    };
    let text = || log.facts_of(entry).iter().find_map(of_fact);
    entry.response.or_else(|| text().map(|text| hash(text.as_bytes(), entry.header.key.0)))
}

fn teammate_key(team: &str, name: &str) -> u64 {
    hash(name.as_bytes(), hash(team.as_bytes(), 1))
}

impl Holders {
    pub fn ownership(&self, key: u64, session: &str, who: Who) -> Ownership<'_> {
        let copies = self.by_key.get(&key);
        let holders = copies.map_or(&[][..], |copies| &copies.holders);
        let owner = holders.first().map(|holder| &holder.lane);
        Ownership {
            is_mine: holders.len() < 2 || owner.is_some_and(|lane| lane.who == who.key() && lane.session == session),
            session: owner.map_or("", |lane| &lane.session),
            output_tokens: copies.map_or(0, |copies| copies.output_tokens),
        }
    }

    /// The session in which a teammate ran, if exactly one bears its name.
    pub fn teammate_session(&self, team: &str, name: &str) -> Option<&str> {
        let holders = &self.by_key.get(&teammate_key(team, name))?.holders;
        let mut sessions =
            holders.iter().filter(|holder| holder.lane.class != Class::Lead).map(|holder| &holder.lane.session);
        let first = sessions.next()?;
        sessions.all(|session| session == first).then_some(first)
    }

    /// Adds the keys that it holds to `keys`.
    pub fn hold_lane(&mut self, log: &Log, lane: &Lane, keys: &mut Vec<u64>) {
        let times = || lane.entries.iter().filter(|entry| entry.header.uuid != 0).filter_map(|entry| entry.header.at);
        let span = (times().next(), times().max());
        let rank = |class| {
            let (session, path) = (log.session.to_owned(), log.path.to_owned());
            Rc::new(LaneRank { class, span, session, who: lane.who.key(), path })
        };
        let own = rank(class(log, lane));
        let holder = |lane, copy, output_tokens| Holder { copy, lane, output_tokens };
        if lane.who == Who::Main && !log.origin.teammate.is_empty() {
            self.hold(
                teammate_key(log.origin.team, log.origin.teammate),
                holder(own.clone(), Copied::No, 0),
                true,
                keys,
            );
        }
        for entry in &lane.entries {
            if let Some(key) = shared_key(log, entry) {
                let output =
                    log.response_of(entry).and_then(|response| response.tokens).map_or(0, |tokens| tokens.output);
                self.hold(key, holder(own.clone(), entry.header.copy, output), false, keys);
            }
            for fact in log.facts_of(entry) {
                let teammate = match fact {
                    Fact::Detail(Detail::Dispatch(it)) if !it.team.is_empty() => Some((it.team, it.name)),
                    Fact::Result(result) => result.teammate(),
                    _ => None,
                };
                if let Some((team, name)) = teammate {
                    self.hold(teammate_key(team, name), holder(rank(Class::Lead), Copied::No, 0), true, keys);
                }
            }
        }
    }

    /// A teammate's name concerns every holder, whoever owns it.
    fn hold(&mut self, key: u64, holder: Holder, is_teammate: bool, keys: &mut Vec<u64>) {
        let Copies { holders, output_tokens } = self.by_key.entry(key).or_default();
        let last = holders.len().saturating_sub(1);
        // The lane's own entry, from an earlier line of the same response, is where the push below left it.
        let own =
            [last, 0].into_iter().find(|&at| holders.get(at).is_some_and(|it| Rc::ptr_eq(&it.lane, &holder.lane)));
        let takes_over = own.is_none() && holders.first().is_some_and(|owner| holder < *owner);
        if holders.len() > usize::from(own.is_some())
            && (is_teammate || takes_over || holder.output_tokens > *output_tokens)
        {
            mark_sessions(&mut self.changed, holders);
        }
        *output_tokens = holder.output_tokens.max(*output_tokens);
        if let Some(own) = own {
            holders[own].output_tokens = holders[own].output_tokens.max(holder.output_tokens);
            return;
        }
        let at = holders.len();
        holders.push(holder);
        holders.swap(if takes_over { 0 } else { at }, at);
        keys.push(key);
    }

    /// Forgets what one file held.
    pub fn release(&mut self, keys: &[u64], path: &str) {
        for key in keys {
            let Some(Copies { holders, output_tokens }) = self.by_key.get_mut(key) else { continue };
            holders.retain(|holder| holder.lane.path != path);
            mark_sessions(&mut self.changed, holders);
            *output_tokens = holders.iter().map(|holder| holder.output_tokens).max().unwrap_or(0);
            match (0..holders.len()).min_by_key(|&at| &holders[at]) {
                Some(owner) => holders.swap(0, owner),
                None => _ = self.by_key.remove(key),
            }
        }
    }
}

fn mark_sessions(changed: &mut FxHashSet<String>, holders: &[Holder]) {
    for holder in holders {
        if !changed.contains(&holder.lane.session) {
            changed.insert(holder.lane.session.clone());
        }
    }
}
