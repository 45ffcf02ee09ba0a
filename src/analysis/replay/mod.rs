//! What the same work would have cost under some changes. docs/what-if.md has the method.
//!
//! `change` reads the changes, `setup` finds what they mean for one agent, and `walk` goes through that agent's requests
//! and adds up what each would have saved. Nothing but differences is added up, so no change saves exactly nothing.

mod assumptions;
mod change;
mod check;
mod compactions;
mod models;
mod names;
mod near;
mod peers;
mod setup;
mod walk;

pub use change::{Change, Shrunk, Whose};
pub use models::{cheaper_model, models_on_offer};
pub use names::{change_for, endings, ends_with_path, is_about};
pub use setup::{is_for, takes_model_of};

use super::Prices;
use super::selection::{Chosen, Selection};
use super::totals::median;
use crate::model::{ChangeSaving, LogFormat, WhatIf};
use assumptions::Notes;
use compactions::Habits;
use peers::{PeerKey, Peers};
use rustc_hash::FxHashMap;
use setup::Setup;
use std::cell::OnceCell;
use walk::Walk;

/// Which end of the range a walk is for, where the logs leave something open.
#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Low,
    Likely,
    High,
}

impl Guess {
    fn pick<T>(self, [low, likely, high]: [T; 3]) -> T {
        match self {
            Guess::Low => low,
            Guess::Likely => likely,
            Guess::High => high,
        }
    }
}

/// What some changes save together.
#[derive(Default)]
pub struct Saving<'a> {
    pub usd: f64,
    pub range_usd: [f64; 2],
    /// Of each agent that they touch.
    pub by_agent: Vec<(Chosen<'a>, f64)>,
    notes: Notes,
}

/// Replays one selection. What it learns of the selection is worked out once, when a change first needs it.
pub struct Replayer<'a> {
    selection: &'a Selection<'a>,
    prices: &'a Prices,
    peers: OnceCell<FxHashMap<PeerKey<'a>, Peers<'a>>>,
    habits: OnceCell<FxHashMap<LogFormat, Habits>>,
    file_tokens: OnceCell<FxHashMap<&'a str, f64>>,
    tool_tokens: OnceCell<Option<f64>>,
}

impl<'a> Replayer<'a> {
    pub fn new(selection: &'a Selection<'a>, prices: &'a Prices) -> Self {
        Replayer {
            selection,
            prices,
            peers: OnceCell::new(),
            habits: OnceCell::new(),
            file_tokens: OnceCell::new(),
            tool_tokens: OnceCell::new(),
        }
    }

    pub fn saving(&self, changes: &[Change]) -> Saving<'a> {
        let mut saving = Saving::default();
        let [mut low, mut high] = [0.0; 2];
        for &by in self.selection.agents.iter().filter(|by| by.agent.can_be_replayed()) {
            let Some(setup) = Setup::of(by, changes, self) else { continue };
            let (usd, notes) = Walk::through(&setup, Guess::Likely);
            let at = |guess| if notes.is_open() { Walk::through(&setup, guess).0 } else { usd };
            low += at(Guess::Low);
            high += at(Guess::High);
            saving.usd += usd;
            saving.by_agent.push((by, usd));
            saving.notes.add(notes);
        }
        // Taking away a compaction that was never logged is credited, which a very short log could not bear.
        let [low, usd, high] = [low, saving.usd, high].map(|usd| usd.min(self.selection.cost.usd));
        Saving { usd, range_usd: [low.min(high).min(usd), low.max(high).max(usd)], ..saving }
    }

    /// The error is a sentence for the user.
    pub fn what_if(&self, texts: &[String], lists_each: bool) -> Result<WhatIf, String> {
        let changes = check::read(texts, self.selection, self.prices)?;
        let together = self.saving(&changes);
        let alone = |(text, change): (&String, &Change)| ChangeSaving {
            change: text.clone(),
            saving_usd: if changes.len() == 1 { together.usd } else { self.saving(std::slice::from_ref(change)).usd },
        };
        let logged_usd = self.selection.cost.usd;
        Ok(WhatIf {
            changes: texts.to_vec(),
            logged_usd,
            usd: logged_usd - together.usd,
            saving_usd: together.usd,
            saving_range_usd: together.range_usd,
            each: if lists_each { texts.iter().zip(&changes).map(alone).collect() } else { Vec::new() },
            assumptions: assumptions::assumptions(&changes, &together.notes, self.selection),
        })
    }

    fn peers_of(&self, by: Chosen<'a>) -> &Peers<'a> {
        &self.peers.get_or_init(|| Peers::by_type(self.selection.everyone()))[&peers::key_of(by)]
    }

    fn habits_of(&self, by: Chosen) -> Habits {
        let habits = self.habits.get_or_init(|| Habits::by_program(&self.selection.agents));
        habits.get(&by.session.format).copied().unwrap_or_default()
    }

    /// The size of a file, if it was ever read whole.
    fn file_tokens(&self, path: &str) -> Option<f64> {
        let sizes = self.file_tokens.get_or_init(|| {
            let mut sizes = FxHashMap::<&str, f64>::default();
            let sources = self.selection.agents.iter().flat_map(|by| &by.agent.sources);
            for source in sources.filter(|source| source.whole_tokens > 0.0) {
                let size = sizes.entry(source.row.target_key().unwrap_or_default()).or_default();
                *size = size.max(source.whole_tokens.into());
            }
            sizes
        });
        sizes.get(path).copied()
    }

    /// The usual size of a tool's definition, from those that were loaded.
    fn tool_tokens(&self) -> Option<f64> {
        *self.tool_tokens.get_or_init(|| {
            let agents = self.selection.agents.iter().map(|by| by.agent).filter(|it| !it.loaded_tools.is_empty());
            median(agents.map(|it| setup::definitions(&it.requests.loads) / it.loaded_tools.len() as f64))
        })
    }
}
