//! A library that outlasts its logs. This decides what to store and what it means; the host does the IO.
//!
//! The history has a `record` for each session, which every later release opens. The `index` has the summaries and the
//! stamps of the files, for this build alone, so that a list needs neither the records nor the logs.

mod index;
pub mod record;
mod restore;
mod save;

pub use restore::ListedRecord;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub use save::Change;

use super::library::Library;
use super::packed::Packed;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Keeper {
    /// By the id of their session.
    records: FxHashMap<String, Records>,
    /// The sessions that are known from the index alone, by the names of their records.
    awaited: FxHashMap<String, Arc<Packed>>,
    history: History,
    /// The names of records that could not be read.
    damaged: Vec<String>,
    pending: save::Pending,
}

/// How much is known of what is stored.
#[derive(Clone, Copy, Default, PartialEq)]
enum History {
    #[default]
    Unseen,
    /// It has the records that the index names and no others, and none has been written since.
    Listed,
    Read,
}

/// What is stored of one session.
#[derive(Default)]
struct Records {
    /// More than one if two processes each wrote their own.
    names: Vec<String>,
    /// The copy that its one record is known to hold, and that record's size.
    stored: Option<(Arc<Packed>, usize)>,
}

impl Keeper {
    /// `unique` is random, and goes into the names of records.
    pub fn new(library: &mut Library, unique: String) -> Self {
        library.roots.get_or_insert_default();
        Keeper { pending: save::Pending::new(unique), ..Keeper::default() }
    }

    /// Whether the library cannot be brought up to date until the records have been read.
    pub fn needs_history(&self, library: &Library) -> bool {
        self.history == History::Unseen || self.history == History::Listed && library.shelf.lacks_history()
    }

    /// Takes over what a refreshed library has, unless more is about to come. A session that is only half read may
    /// look like another, which must not be kept.
    pub fn take_over(&mut self, library: &mut Library) {
        if library.is_loading || !library.groups.is_idle() || self.needs_history(library) {
            return;
        }
        if library.groups.note_kept() {
            self.pending.has_index = true;
        }
        for (id, packed) in library.shelf.keep_all() {
            self.pending.add(id, packed);
        }
    }
}
