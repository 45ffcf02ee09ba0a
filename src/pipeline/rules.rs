//! Settings, with what follows from them.

use crate::analysis::Prices;
use crate::model::Settings;
use crate::scan::hash;

pub struct Rules {
    pub settings: Settings,
    pub prices: Prices,
    /// The same for equal settings, to tell whether a summary still holds.
    pub id: u64,
}

impl Rules {
    pub fn new(settings: Settings) -> Self {
        let id = hash(&postcard::to_stdvec(&settings).unwrap_or_default(), 0);
        Rules { prices: Prices::new(&settings), settings, id }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Rules::new(Settings::default())
    }
}

#[cfg(not(feature = "threads"))]
impl Rules {
    /// How many sessions are worth working out side by side.
    pub const BATCH: usize = 1;

    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T, &Rules) -> R + Sync) -> Vec<R> {
        items.into_iter().map(|item| work(item, self)).collect()
    }
}

#[cfg(feature = "threads")]
impl Rules {
    /// How many sessions are worth working out side by side.
    pub const BATCH: usize = 64;

    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T, &Rules) -> R + Sync) -> Vec<R> {
        use rayon::prelude::*;
        if items.len() < 2 {
            return items.into_iter().map(|item| work(item, self)).collect();
        }
        // Prices remember what they have looked up, so each thread has its own.
        let settings = &self.settings;
        items.into_par_iter().map_init(|| Rules::new(settings.clone()), |rules, item| work(item, rules)).collect()
    }
}
