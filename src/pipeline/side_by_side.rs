//! Work on many sessions, shared among threads where the build has them. Each thread has its own [`Rules`].

use super::rules::Rules;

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
        let mut make_all = Some(move || {
            let rules = Rules::of_this_thread(settings);
            let mut results = items.chunks(Rules::BATCH).flat_map(|batch| rules.map(batch.to_vec(), work));
            // It fails if `take` has ended early.
            _ = results.try_for_each(|result| sender.send(result));
        });
        std::thread::scope(move |scope| {
            take(&mut items.iter().map(move |_| {
                // Not sooner, or a report would hold a huge session and its recording at once.
                if let Some(make_all) = make_all.take() {
                    scope.spawn(make_all);
                }
                receiver.recv().expect("a session could not be worked out")
            }))
        })
    }
}
