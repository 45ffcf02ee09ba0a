//! Merges groups of which one needs what another offers.

use super::Groups;
use crate::format::Ties;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

#[derive(Default)]
pub struct TieIndex {
    by_name: FxHashMap<u64, Tie>,
    /// Groups from a kept library's index, whose ties matter only once another group is linked.
    postponed: Vec<usize>,
}

#[derive(Default)]
struct Tie {
    groups: SmallVec<[u32; 2]>,
    is_offered: bool,
    is_needed: bool,
}

impl TieIndex {
    pub fn postpone(&mut self, group: usize) {
        self.postponed.push(group);
    }
}

impl Groups {
    pub(super) fn add_ties(&mut self, group: usize, ties: &Ties) {
        for earlier in std::mem::take(&mut self.ties.postponed) {
            let links = &self.groups[self.find(earlier)].links;
            let all: Vec<_> = links.iter().map(|link| link.rest.ties.clone()).collect();
            all.iter().for_each(|ties| self.add_ties(earlier, ties));
        }
        ties.offers.iter().for_each(|&name| self.add_tie(group, name, true));
        ties.needs.iter().for_each(|name| self.add_tie(group, Ties::key(name), false));
    }

    fn add_tie(&mut self, group: usize, name: u64, is_offer: bool) {
        let tie = self.ties.by_name.entry(name).or_default();
        if tie.groups.last() != Some(&(group as u32)) {
            tie.groups.push(group as u32);
        }
        tie.is_offered |= is_offer;
        tie.is_needed |= !is_offer;
        if tie.is_offered && tie.is_needed && tie.groups.len() > 1 {
            for other in std::mem::replace(&mut tie.groups, smallvec![group as u32]) {
                if !self.groups[self.find(other as usize)].paths.is_empty() {
                    self.merge(group, other as usize);
                }
            }
        }
    }
}
