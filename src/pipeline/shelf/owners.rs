//! Which session owns a request or a message that several hold.

use super::Entry;
use crate::pipeline::claims::{Claim, Claims, Holder};
use crate::recording::{Key, Settlement};
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, hash_map};

#[derive(Default)]
pub struct Owners {
    /// Nearly every key has one holder, and this is all that is kept of those.
    holders: FxHashMap<u64, u32>,
    contests: FxHashMap<u64, Contest>,
    teammates: FxHashMap<Key, Teammate>,
}

struct Contest {
    /// The owner is first, so that asking costs the same however many copies there are.
    rivals: Vec<Rival>,
    /// The highest count in any copy.
    output_tokens: u32,
}

#[derive(Clone, Copy)]
struct Rival {
    entry: usize,
    holder: Holder,
    output_tokens: u32,
}

#[derive(Default)]
struct Teammate {
    /// The entries that bear its name, and those that started it.
    sessions: Vec<usize>,
    leads: Vec<usize>,
}

fn claims_of(entry: &Entry) -> Option<&Claims> {
    entry.counted.as_ref().map(|packed| &packed.outline.claims)
}

impl Rival {
    fn new(entry: usize, claims: &Claims, claim: &Claim) -> Self {
        Rival { entry, holder: claims.holder(claim), output_tokens: claim.output_tokens }
    }

    /// The least owns the key. The id breaks a tie, so that the order in which sessions came does not.
    fn rank<'e>(&self, entries: &'e [Entry]) -> (Holder, &'e str) {
        (self.holder, &entries[self.entry].id)
    }
}

impl Owners {
    pub fn reserve(&mut self, keys: usize) {
        self.holders.reserve(keys);
    }

    /// Adds to `due` only the entries whose settlement changes, which keeps many forks of one history linear.
    pub fn claim(&mut self, at: usize, entries: &[Entry], due: &mut BTreeSet<usize>) {
        let Some(claims) = claims_of(&entries[at]) else { return };
        for claim in &claims.keys {
            let first = match self.holders.entry(claim.key) {
                hash_map::Entry::Occupied(first) => *first.get() as usize,
                hash_map::Entry::Vacant(free) => {
                    free.insert(at as u32);
                    continue;
                }
            };
            let contest = self.contests.entry(claim.key).or_insert_with(|| {
                let rival = claims_of(&entries[first]).and_then(|it| Some(Rival::new(first, it, it.find(claim.key)?)));
                Contest { output_tokens: rival.map_or(0, |it| it.output_tokens), rivals: rival.into_iter().collect() }
            });
            contest.add(Rival::new(at, claims, claim), entries, due);
        }
        if let Some(teammate) = claims.teammate.map(|key| self.teammates.entry(key).or_default()) {
            teammate.sessions.push(at);
            due.extend(&teammate.leads);
        }
        for key in &claims.absent_teammates {
            self.teammates.entry(*key).or_default().leads.push(at);
        }
    }

    pub fn release(&mut self, at: usize, claims: &Claims, entries: &[Entry], due: &mut BTreeSet<usize>) {
        for Claim { key, .. } in &claims.keys {
            let Some(contest) = self.contests.get_mut(key) else {
                self.holders.remove(key);
                continue;
            };
            contest.remove(at, entries, due);
            match contest.rivals[..] {
                [] => _ = self.holders.remove(key),
                [owner, ..] => _ = self.holders.insert(*key, owner.entry as u32),
            }
            if contest.rivals.len() < 2 {
                self.contests.remove(key);
            }
        }
        if let Some(teammate) = claims.teammate.and_then(|key| self.teammates.get_mut(&key)) {
            teammate.sessions.retain(|&other| other != at);
            due.extend(&teammate.leads);
        }
        for key in &claims.absent_teammates {
            self.teammates.entry(*key).or_default().leads.retain(|&other| other != at);
        }
    }

    pub fn settlement(&self, at: usize, entries: &[Entry]) -> Settlement {
        let mut settlement = Settlement::default();
        let Some(claims) = claims_of(&entries[at]) else { return settlement };
        for claim in claims.keys.iter().filter(|_| !self.contests.is_empty()) {
            let Some(contest) = self.contests.get(&claim.key) else { continue };
            if contest.rivals[0].entry != at {
                settlement.foreign.push(Key(claim.key));
            }
            if contest.output_tokens > claim.output_tokens {
                settlement.outputs.push((Key(claim.key), contest.output_tokens.into()));
            }
        }
        for key in &claims.absent_teammates {
            // A name that several sessions bear tells nothing.
            if let Some([session]) = self.teammates.get(key).map(|teammate| &teammate.sessions[..]) {
                settlement.teammates.push((*key, entries[*session].id.clone()));
            }
        }
        settlement
    }
}

impl Contest {
    fn add(&mut self, rival: Rival, entries: &[Entry], due: &mut BTreeSet<usize>) {
        if rival.output_tokens > self.output_tokens {
            self.output_tokens = rival.output_tokens;
            due.extend(self.rivals.iter().map(|it| it.entry));
        }
        let last = self.rivals.len();
        self.rivals.push(rival);
        if rival.rank(entries) < self.rivals[0].rank(entries) {
            due.insert(self.rivals[0].entry);
            self.rivals.swap(0, last);
        }
    }

    fn remove(&mut self, at: usize, entries: &[Entry], due: &mut BTreeSet<usize>) {
        self.rivals.retain(|rival| rival.entry != at);
        let output_tokens = self.rivals.iter().map(|rival| rival.output_tokens).max().unwrap_or(0);
        if std::mem::replace(&mut self.output_tokens, output_tokens) != output_tokens {
            due.extend(self.rivals.iter().map(|it| it.entry));
        }
        if let Some(owner) = (0..self.rivals.len()).min_by_key(|&place| self.rivals[place].rank(entries)) {
            self.rivals.swap(0, owner);
            due.insert(self.rivals[0].entry);
        }
    }
}
