//! How full an agent's context got.

use super::Timestamp;

model! {
    /// The size of an agent's prompts against its window.
    pub struct Context {
        /// Its size now. 0 with `isLastUnknown` after a compaction that logged no size.
        pub last_tokens: u64,
        /// Nothing says how large it is since the last compaction.
        pub is_last_unknown: bool,
        /// The largest request.
        pub peak_tokens: u64,
        /// That of the model that made the largest request. Null if it is unknown.
        pub window_tokens: Option<u64>,
        /// Where the window comes from.
        pub window_source: Option<WindowSource>,
        /// Neither the user nor the logs state the window.
        pub is_window_assumed: bool,
        /// The size at which that model is assumed to be compacted automatically, if the logs show one.
        pub compacts_at_tokens: Option<u64>,
        /// One for each model that it used, in the order of their last requests.
        pub windows: Vec<ModelWindow>,
        /// The sizes are worked out from totals, because the log has none per request.
        pub is_estimate: bool,
        /// `lastTokens` against the window of the latest request's model.
        pub last_fill: Option<Fill>,
        /// `peakTokens` against the window.
        pub peak_fill: Option<Fill>,
        /// One sample per request.
        pub series: Vec<Sample>,
        /// Each time the history was replaced by a summary.
        pub compactions: Vec<Compaction>,
    }

    /// An agent's requests to one model, against that model's window.
    pub struct ModelWindow {
        /// As logged.
        pub model: String,
        /// Null if it is unknown.
        pub window_tokens: Option<u64>,
        /// Where the window comes from.
        pub window_source: Option<WindowSource>,
        /// The size at which the model is assumed to be compacted automatically.
        pub compacts_at_tokens: Option<u64>,
        /// The largest of the requests.
        pub peak_tokens: u64,
        /// The transcript row of its response.
        pub peak_row_id: Option<String>,
        /// `peakTokens` against the window.
        pub peak_fill: Option<Fill>,
    }

    /// Where a window size comes from.
    pub enum WindowSource {
        /// The user set it.
        Setting,
        /// A hook or the status line was told it.
        Hook,
        /// The transcript states it.
        Log,
        /// Assumed from the size at which the model was compacted automatically.
        Compaction,
        /// Assumed from a request larger than the model's usual window.
        LargerRequest,
        /// Assumed to equal the main agent's.
        MainAgent,
        /// Assumed from the built-in table of models.
        #[default]
        ModelTable,
        /// Assumed from an automatic compaction of the model in another session of the project, within a week.
        SharedCompaction,
    }

    /// A share of the window.
    #[derive(Copy)]
    pub struct Fill {
        /// Not clamped: over 100 means that the window is wrong.
        pub percent: f64,
        /// The tier it falls in.
        pub tier: Tier,
    }

    /// How worrying a fill is.
    pub enum Tier {
        /// Below every threshold.
        #[default]
        Nominal,
        /// From 55% by default.
        Low,
        /// From 70% by default.
        Warning,
        /// From 80% by default.
        Critical,
        /// From 88% by default.
        Emergency,
    }

    /// The size of one request's prompt.
    pub struct Sample {
        /// When.
        pub timestamp: Option<Timestamp>,
        /// Fresh and cached input together.
        pub tokens: u64,
    }

    /// How large an agent's context is now.
    pub struct CurrentContext {
        /// Null after a compaction that logged no size.
        pub tokens: Option<u64>,
        /// The model of the latest response.
        pub model: Option<String>,
        /// The agent's last activity.
        pub timestamp: Option<Timestamp>,
    }

    /// The history being replaced by a summary.
    pub struct Compaction {
        /// When.
        pub timestamp: Option<Timestamp>,
        /// The program did it because the window was full.
        pub is_automatic: bool,
        /// The size before.
        pub tokens_before: Option<u64>,
        /// The size after.
        pub tokens_after: Option<u64>,
        /// The transcript row that shows it.
        pub row_id: Option<String>,
    }
}

impl WindowSource {
    pub(crate) fn is_assumed(self) -> bool {
        self > WindowSource::Log
    }
}
