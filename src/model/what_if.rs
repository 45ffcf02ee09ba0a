//! What the same work would have cost under some changes.

model! {
    /// Some sessions, replayed with some changes at once.
    pub struct WhatIf {
        /// As they were given.
        pub changes: Vec<String>,
        /// What was chosen, as logged.
        pub logged_usd: f64,
        /// The same work with all the changes. It equals `loggedUsd` with no change.
        pub usd: f64,
        /// `loggedUsd` less `usd`. Negative if the changes cost more.
        pub saving_usd: f64,
        /// The least and the most that is saved, from what the logs leave open. Both are `savingUsd` if that is nothing.
        pub saving_range_usd: [f64; 2],
        /// Each change alone. They do not add up to `savingUsd`.
        pub each: Vec<ChangeSaving>,
        /// Sentences on what the replay had to take for granted.
        pub assumptions: Vec<String>,
    }

    /// What one change saves alone.
    pub struct ChangeSaving {
        /// As it was given.
        pub change: String,
        /// Negative if it costs more.
        pub saving_usd: f64,
    }

    /// The changes of a profile's advice, replayed together. Those that may cost quality are left out.
    pub struct Plan {
        /// As `whatIf` takes them.
        pub changes: Vec<String>,
        /// What they save together, which is less than their sum.
        pub saving_usd: f64,
        /// The least and the most of that.
        pub saving_range_usd: [f64; 2],
    }
}
