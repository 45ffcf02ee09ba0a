//! Every file's facts, and who owns a response or a message that several files hold.

use super::facts::{Copied, Detail, Fact};
use super::log::{Carrier, Entry, Lane, Log, Who};
use super::paths::{self, FileKind};
use super::{link, workers};
use crate::draft::SessionDraft;
use crate::format::Store;
use crate::model::{Diagnostic, Severity, Timestamp};
use crate::scan::hash;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Default)]
pub struct Files {
    files: FxHashMap<String, File>,
    /// The paths of each session, and of each agent's transcript and sidecars by their common stem.
    by_session: FxHashMap<String, Vec<String>>,
    by_stem: FxHashMap<String, Vec<String>>,
    holders: FxHashMap<u64, SmallVec<[Holder; 1]>>,
    changed: FxHashSet<String>,
    /// The files whose decoded facts are kept: those put since the last round of linking, and those of the round before.
    decoded: [Vec<String>; 2],
    decoded_bytes: usize,
}

/// Decoded facts take several times the room of their digest, so only this much is kept waiting for the link step.
const MAX_DECODED_BYTES: usize = 4 << 20;

type Decoded<'a> = Option<Log<'a>>;

self_cell::self_cell! {
    /// A path and its digest. Linking needs them decoded soon after `put` did, and decoding is most of either's time.
    struct Facts {
        owner: (String, Vec<u8>),
        #[covariant]
        dependent: Decoded,
    }
}

impl Facts {
    fn log(&self) -> Log<'_> {
        let (path, digest) = self.borrow_owner();
        self.borrow_dependent().clone().unwrap_or_else(|| Log::new(path, digest))
    }

    fn forget_decoded(&mut self) {
        self.with_dependent_mut(|_, log| *log = None);
    }
}

struct File {
    facts: Facts,
    sessions: Vec<String>,
    keys: Vec<u64>,
    is_log: bool,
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

impl Files {
    pub fn ownership(&self, key: u64, session: &str, who: Who) -> Ownership<'_> {
        let holders = self.holders.get(&key).map_or(&[][..], SmallVec::as_slice);
        let owner = holders.iter().min().map(|holder| &holder.lane);
        Ownership {
            is_mine: holders.len() < 2 || owner.is_some_and(|lane| lane.session == session && lane.who == who.key()),
            session: owner.map_or("", |lane| &lane.session),
            output_tokens: holders.iter().map(|holder| holder.output_tokens).max().unwrap_or(0),
        }
    }

    /// The session in which a teammate ran, if exactly one bears its name.
    pub fn teammate_session(&self, team: &str, name: &str) -> Option<&str> {
        let holders = self.holders.get(&teammate_key(team, name))?;
        let mut sessions =
            holders.iter().filter(|holder| holder.lane.class != Class::Lead).map(|holder| &holder.lane.session);
        let first = sessions.next()?;
        sessions.all(|session| session == first).then_some(first)
    }

    /// A session's files with their sidecars, the longest first, so that of two copies the fuller leads.
    #[inline(never)]
    pub fn logs(&self, session: &str) -> Vec<Log<'_>> {
        let members = self.by_session.get(session).into_iter().flatten();
        let sidecars = |path: &String| self.by_stem.get(paths::stem(path)).into_iter().flatten();
        let with_sidecars =
            members.flat_map(|path| sidecars(path).filter(|path| FileKind::of(path) == FileKind::Meta).chain([path]));
        let mut files: Vec<_> = with_sidecars.map(String::as_str).collect();
        crate::sort::by(&mut files, Ord::cmp);
        files.dedup();
        let mut logs: Vec<_> = files.into_iter().map(|path| self.files[path].facts.log()).collect();
        // By records and not by bytes, of which a digest has more the more goes it was read in.
        crate::sort::by_key(&mut logs, |log| usize::MAX - log.records);
        logs
    }

    fn hold(&mut self, key: u64, holder: Holder, keys: &mut Vec<u64>) {
        let holders = self.holders.entry(key).or_default();
        if let Some(own) = holders.last_mut().filter(|last| Rc::ptr_eq(&last.lane, &holder.lane)) {
            own.copy = own.copy.max(holder.copy);
            own.output_tokens = own.output_tokens.max(holder.output_tokens);
            return;
        }
        mark_sessions(&mut self.changed, holders);
        holders.push(holder);
        keys.push(key);
    }

    fn hold_lane(&mut self, log: &Log, lane: &Lane, keys: &mut Vec<u64>) {
        let times = || lane.entries.iter().filter(|entry| entry.header.uuid != 0).filter_map(|entry| entry.header.at);
        let span = (times().next(), times().max());
        let rank = |class| {
            let (session, path) = (log.session.to_owned(), log.path.to_owned());
            Rc::new(LaneRank { class, span, session, who: lane.who.key(), path })
        };
        let own = rank(class(log, lane));
        let holder = |lane, copy, output_tokens| Holder { copy, lane, output_tokens };
        if lane.who == Who::Main && !log.origin.teammate.is_empty() {
            self.hold(teammate_key(log.origin.team, log.origin.teammate), holder(own.clone(), Copied::No, 0), keys);
        }
        for entry in &lane.entries {
            if let Some(key) = shared_key(log, entry) {
                let output =
                    log.response_of(entry).and_then(|response| response.tokens).map_or(0, |tokens| tokens.output);
                self.hold(key, holder(own.clone(), entry.header.copy, output), keys);
            }
            for fact in log.facts_of(entry) {
                let teammate = match fact {
                    Fact::Detail(Detail::Dispatch(it)) if !it.team.is_empty() => Some((it.team, it.name)),
                    Fact::Result(result) => result.teammate(),
                    _ => None,
                };
                if let Some((team, name)) = teammate {
                    self.hold(teammate_key(team, name), holder(rank(Class::Lead), Copied::No, 0), keys);
                }
            }
        }
    }

    /// A sidecar that was dropped loose belongs to whichever session its transcript does.
    fn mark_siblings(&mut self, path: &str) {
        for sibling in self.by_stem.get(paths::stem(path)).into_iter().flatten() {
            self.changed.extend(self.files.get(sibling).into_iter().flat_map(|file| file.sessions.iter().cloned()));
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

fn unlist(index: &mut FxHashMap<String, Vec<String>>, key: &str, path: &str) {
    index.get_mut(key).into_iter().for_each(|paths| paths.retain(|other| other != path));
}

impl Store for Files {
    fn put(&mut self, path: &str, digest: Vec<u8>) {
        self.decoded_bytes += digest.len();
        let mut facts = Facts::new((path.to_owned(), digest), |(path, digest)| Some(Log::new(path, digest)));
        let (Some(log), mut keys) = (facts.borrow_dependent(), Vec::new()) else { return };
        let hooked =
            log.facts.iter().filter_map(|fact| if let Fact::Hook(hook) = fact { Some(hook.session) } else { None });
        let sessions: FxHashSet<_> = hooked.chain([log.session]).filter(|session| !session.is_empty()).collect();
        let sessions: Vec<_> = sessions.into_iter().map(str::to_owned).collect();
        if !log.session.is_empty() {
            log.lanes.iter().for_each(|lane| self.hold_lane(log, lane, &mut keys));
        }
        for session in &sessions {
            self.by_session.entry(session.clone()).or_default().push(path.to_owned());
            self.changed.insert(session.clone());
        }
        if paths::agent_id(path).is_some() {
            self.mark_siblings(path);
            self.by_stem.entry(paths::stem(path).to_owned()).or_default().push(path.to_owned());
        }
        let is_log = !sessions.is_empty() || log.lanes.iter().all(|lane| lane.entries.is_empty());
        if self.decoded_bytes > MAX_DECODED_BYTES {
            facts.forget_decoded();
        } else {
            self.decoded[0].push(path.to_owned());
        }
        self.files.insert(path.to_owned(), File { facts, sessions, keys, is_log });
    }

    fn take(&mut self, path: &str) -> Vec<u8> {
        self.mark_siblings(path);
        let Some(file) = self.files.remove(path) else { return Vec::new() };
        for key in &file.keys {
            let Some(holders) = self.holders.get_mut(key) else { continue };
            holders.retain(|holder| holder.lane.path != path);
            mark_sessions(&mut self.changed, holders);
            if holders.is_empty() {
                self.holders.remove(key);
            }
        }
        file.sessions.iter().for_each(|session| unlist(&mut self.by_session, session, path));
        unlist(&mut self.by_stem, paths::stem(path), path);
        self.changed.extend(file.sessions);
        file.facts.into_owner().1
    }

    fn take_changed(&mut self) -> Vec<String> {
        if !self.changed.is_empty() {
            self.decoded.swap(0, 1);
            self.decoded_bytes = 0;
            for path in self.decoded[0].drain(..) {
                self.files.get_mut(&path).into_iter().for_each(|file| file.facts.forget_decoded());
            }
        }
        self.changed.drain().collect()
    }

    fn link(&self, session_id: &str) -> Option<SessionDraft<'_>> {
        link::session(self, session_id)
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let message = "Neither its records nor its folder name a session, so it is not counted.";
        let orphans = self.files.iter().filter(|(_, file)| !file.is_log);
        orphans.map(|(path, _)| Diagnostic::new("no-session", Severity::Error, Some(path), message)).collect()
    }
}
