//! Settings, with what follows from them.

use crate::analysis::Prices;
use crate::model::Settings;
use crate::scan::hash;
use std::cell::RefCell;
use std::rc::Rc;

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

    /// Prices remember what they have looked up, so each thread holds on to its own.
    pub fn of_this_thread(settings: &Settings) -> Rc<Rules> {
        thread_local! {
            static LATEST: RefCell<Rc<Rules>> = RefCell::default();
        }
        LATEST.with_borrow_mut(|latest| {
            if latest.settings != *settings {
                *latest = Rc::new(Rules::new(settings.clone()));
            }
            Rc::clone(latest)
        })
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

    pub fn stream<T: Copy + Sync, R: Send, Out>(
        &self,
        items: &[T],
        work: impl Fn(T, &Rules) -> R + Sync,
        take: impl FnOnce(&mut dyn Iterator<Item = R>) -> Out,
    ) -> Out {
        take(&mut items.iter().map(|&item| work(item, self)))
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
        let settings = &self.settings;
        items.into_par_iter().map(|item| work(item, &Rules::of_this_thread(settings))).collect()
    }

    /// Like `map`, but holds only a few results at a time, and makes the next ones while `take` is busy.
    pub fn stream<T: Copy + Send + Sync, R: Send, Out>(
        &self,
        items: &[T],
        work: impl Fn(T, &Rules) -> R + Sync,
        take: impl FnOnce(&mut dyn Iterator<Item = R>) -> Out,
    ) -> Out {
        let (sender, receiver) = std::sync::mpsc::sync_channel(Rules::BATCH);
        let (settings, work) = (&self.settings, &work);
        std::thread::scope(move |scope| {
            scope.spawn(move || {
                let rules = Rules::of_this_thread(settings);
                let mut results = items.chunks(Rules::BATCH).flat_map(|batch| rules.map(batch.to_vec(), work));
                // It fails if `take` has ended early.
                _ = results.try_for_each(|result| sender.send(result));
            });
            take(&mut items.iter().map(move |_| receiver.recv().expect("a session could not be worked out")))
        })
    }
}
