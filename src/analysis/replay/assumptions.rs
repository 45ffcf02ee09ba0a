//! What a replay had to take for granted, in the user's words.

use super::change::{Change, Shrunk, ToolLoading};
use super::check::{applies_to, program_names};
use super::names::is_about;
use crate::analysis::selection::Selection;
use crate::analysis::wording::{count, dollars, list, short_list};
use std::collections::BTreeSet;

/// What the walks met.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    pub has_partial_reads: bool,
    pub partial_reads: u64,
    /// The most that one agent had.
    pub unloaded_tools: u64,
    pub has_other_tokenizer: bool,
    pub may_inherit: bool,
    pub requests_over_window: u64,
    pub has_unknown_peers: bool,
    pub has_earlier_compactions: bool,
    /// A smaller context has put one off.
    pub has_later_compactions: bool,
    pub added_compactions: u64,
    pub removed_compactions: u64,
    /// Those of the removed ones whose request is not logged.
    pub unlogged_compactions: u64,
}

impl Notes {
    /// Whether another guess could give another saving.
    pub fn is_open(&self) -> bool {
        self.has_partial_reads
            || self.unloaded_tools > 0
            || self.has_other_tokenizer
            || self.may_inherit
            || self.has_unknown_peers
            || self.has_earlier_compactions
            || self.has_later_compactions
    }

    pub fn add(&mut self, other: Notes) {
        self.has_partial_reads |= other.has_partial_reads;
        self.partial_reads += other.partial_reads;
        self.unloaded_tools = self.unloaded_tools.max(other.unloaded_tools);
        self.has_other_tokenizer |= other.has_other_tokenizer;
        self.may_inherit |= other.may_inherit;
        self.requests_over_window += other.requests_over_window;
        self.has_unknown_peers |= other.has_unknown_peers;
        self.has_earlier_compactions |= other.has_earlier_compactions;
        self.has_later_compactions |= other.has_later_compactions;
        self.added_compactions += other.added_compactions;
        self.removed_compactions += other.removed_compactions;
        self.unlogged_compactions += other.unlogged_compactions;
    }
}

pub fn assumptions(changes: &[Change], notes: &Notes, selection: &Selection) -> Vec<String> {
    if changes.is_empty() {
        return Vec::new();
    }
    let mut all = vec!["The agents do the same work, with the same pauses, at API prices.".to_owned()];
    // In an order of their own, so that the order of the changes does not show.
    all.extend(changes.iter().flat_map(|change| of_change(change, selection)).collect::<BTreeSet<_>>());
    all.extend(of_notes(notes));
    all.extend(of_selection(selection));
    all
}

fn of_change(change: &Change, selection: &Selection) -> Vec<String> {
    let mut said = Vec::new();
    match change {
        Change::Model { .. } => {
            said.push("Another model is taken to need the same requests. Its quality is yours to judge.".to_owned());
        }
        Change::CompactAt { .. } => {
            said.push("A compaction loses detail, and work that is done again for that is not counted.".to_owned());
        }
        Change::Tools(ToolLoading::First) => {
            said.push("Each agent's first search loads just the tools that it went on to load.".to_owned());
        }
        Change::Shrink { what, name, .. } => {
            said.push("Nothing that is cut has to be fetched another way.".to_owned());
            let sources = selection.agents.iter().flat_map(|by| &by.agent.sources);
            let files = sources.filter(|source| *what == Shrunk::File && is_about(source, *what, name));
            let paths: BTreeSet<_> = files.filter_map(|source| source.row.target_key()).collect();
            if paths.len() > 1 {
                let files = count(paths.len() as u64, "file");
                said.push(format!("{name} stands for {files}: {}.", short_list(&Vec::from_iter(paths))));
            }
        }
        Change::Cache { .. } | Change::Tools(ToolLoading::Upfront) => {}
    }
    if matches!(change, Change::Cache { .. } | Change::Model { .. }) {
        let touched = program_names(selection.agents.iter().filter(|by| applies_to(change, **by)));
        let mut others = program_names(selection.agents.iter().filter(|by| by.agent.can_be_replayed()));
        others.retain(|name| !touched.contains(name));
        let what = if matches!(change, Change::Cache { .. }) { "The cache's lifetime" } else { "The model" };
        said.extend((!others.is_empty()).then(|| format!("{what} stays as logged for {}.", list(&others))));
    }
    said
}

fn of_notes(notes: &Notes) -> Vec<String> {
    let mut said = Vec::new();
    if notes.partial_reads > 0 {
        said.push(format!(
            "{} took only a part of a file. At the low end those stay as large as they were, and at the high end they \
             shrink with the file.",
            count(notes.partial_reads, "read")
        ));
    }
    if notes.unloaded_tools > 0 {
        said.push(format!(
            "The logs give no size for a tool that was never loaded, and an agent had up to {}. Each is taken to be as \
             large as a usual one, and from half to twice that for the range.",
            count(notes.unloaded_tools, "such tool")
        ));
    }
    if notes.has_other_tokenizer {
        said.push("The new model counts text differently, by up to 35%. The saving is for the same tokens, and the range allows for that.".to_owned());
    }
    if notes.may_inherit {
        said.push("The logs do not say which subagents took their model from main. None follows it, but at one end of the range all do that ran on main's.".to_owned());
    }
    if notes.requests_over_window > 0 {
        said.push(format!(
            "{} would not fit in the new model's window. They are priced as if they did; add compact-at to make them fit.",
            count(notes.requests_over_window, "request")
        ));
    }
    if notes.has_unknown_peers {
        said.push("Sessions that are not in these logs kept the system prompt in the cache. They are taken to do so as often as they did, and for the range from half as often to always.".to_owned());
    }
    match (notes.added_compactions, notes.removed_compactions) {
        (0, 0) => {}
        (added, 0) => said.push(format!("The replay adds {}.", count(added, "compaction"))),
        (added, removed) => said.push(format!(
            "Compactions move with the size of the context: {} in place of {removed} that were logged.",
            count(added, "compaction")
        )),
    }
    if notes.has_later_compactions {
        said.push("A context that is compacted later is large for longer, which can cost more than the cut saves. The range includes compacting at the logged moments.".to_owned());
    }
    if notes.has_earlier_compactions {
        said.push("An added compaction leaves as much as a usual one. At the low end a quarter of what it took away comes back, and each file is read again before it is changed.".to_owned());
    }
    let unlogged = notes.unlogged_compactions.saturating_sub(notes.added_compactions);
    if unlogged > 0 {
        said.push(format!(
            "The saving includes an estimate for {} whose cost the logs leave out.",
            count(unlogged, "compaction")
        ));
    }
    said
}

fn of_selection(selection: &Selection) -> Vec<String> {
    let mut said = Vec::new();
    let stuck = selection.agents.iter().filter(|by| !by.agent.can_be_replayed() && by.agent.cost.usd > 0.0);
    let (sessions, usd): (BTreeSet<_>, f64) =
        (stuck.clone().map(|by| &by.session.id).collect(), stuck.map(|by| by.agent.cost.usd).sum());
    if !sessions.is_empty() {
        said.push(format!(
            "{} in {} counts as logged: there are only totals for it, or it is from a report that has no requests to replay.",
            dollars(usd),
            count(sessions.len() as u64, "session")
        ));
    }
    if !selection.cost.unpriced_models.is_empty() {
        said.push(format!(
            "Requests to {} have no price and are left out.",
            short_list(&selection.cost.unpriced_models)
        ));
    } else if selection.cost.is_lower_bound {
        said.push("The logged cost is a lower bound, and what it leaves out is not replayed.".to_owned());
    }
    said
}
