//! Spend by request: which requests count, how they are grouped, and the usage limits that they drew on.

use super::{Cost, LogFormat, Timestamp, Usage};

model! {
    /// What requests can be grouped by.
    pub enum SpendKey {
        /// As in `2026-03-01`.
        #[default]
        Day,
        /// The day of its Monday.
        Week,
        /// As in `2026-03`.
        Month,
        /// The session's working directory.
        Project,
        /// The git branch at the time of the request.
        Branch,
        /// The pull request, as in `acme/shop#12`.
        Pr,
        /// The model that served it.
        Model,
        /// The program that logged it.
        Program,
        /// The agent's type, else its kind.
        AgentType,
        /// The label of the report that it came in.
        Owner,
    }

    /// The requests that have the same value for each key.
    pub struct SpendGroup {
        /// One for each key, and null for none.
        pub values: Vec<Option<String>>,
        /// Their tokens.
        pub usage: Usage,
        /// Their cost.
        pub cost: Cost,
        /// How many sessions made them.
        pub sessions: u64,
    }

    /// Requests, grouped.
    pub struct SpendGroups {
        /// They add up to `usage` and `cost`.
        pub groups: Vec<SpendGroup>,
        /// The tokens of all.
        pub usage: Usage,
        /// The cost of all.
        pub cost: Cost,
    }

    /// Tokens and their cost.
    pub struct Amount {
        /// The tokens.
        pub usage: Usage,
        /// Their cost.
        pub cost: Cost,
    }

    /// A session that a filter lets through.
    pub struct SessionPart {
        /// The session.
        pub session_id: String,
        /// The requests that count. Null if all do.
        pub part: Option<Amount>,
    }

    /// Which requests count. A request must meet all that is given.
    pub struct RequestFilter {
        /// Made at or after this, in milliseconds since 1970.
        pub since_ms: Option<i64>,
        /// Made before this.
        pub before_ms: Option<i64>,
        /// It has these values. Days, weeks and months are given as a range instead.
        pub values: Vec<(SpendKey, Option<String>)>,
        /// It is in the first of these windows. The rest are the other windows, which may have a better claim.
        pub windows: Vec<LimitPeriod>,
    }

    /// What tells one window of a usage limit from another.
    pub struct LimitPeriod {
        /// The program that logged it.
        pub format: LogFormat,
        /// Whose limit it is, in a team's reports.
        pub owner: Option<String>,
        /// The name of a model's own limit. Null for the general one.
        pub limit: Option<String>,
        /// Its length: 300 for five hours, and 10080 for a week.
        pub minutes: u64,
        /// When it ends. Readings differ by seconds, and this is the latest.
        pub resets_at: Timestamp,
        /// The earliest of them.
        pub earliest_reset_at: Timestamp,
        /// It holds only the requests to models that have `limit` in their name.
        pub is_of_model_family: bool,
        /// Its program logs a reading with each response, which says what window that response is in.
        pub is_read_by_request: bool,
    }

    /// One window of a usage limit, and the requests in it.
    pub struct LimitWindow {
        /// Short, and the same while the logs grow.
        pub id: String,
        /// Which limit, and when.
        #[serde(flatten)]
        pub period: LimitPeriod,
        /// When it began.
        pub started_at: Timestamp,
        /// The highest reading. Null where the logs state none.
        pub peak_percent: Option<f64>,
        /// It reached 100%, or a request was refused.
        pub is_reached: bool,
        /// When that was first logged.
        pub reached_at: Option<Timestamp>,
        /// From the first refusal until a request was served again, or else until the reset. Null if none was refused.
        pub locked_out_ms: Option<u64>,
        /// How many requests it holds.
        pub requests: u64,
        /// Their tokens.
        pub usage: Usage,
        /// Their cost.
        pub cost: Cost,
        /// The sessions that made them, the costliest first.
        pub session_ids: Vec<String>,
        /// The sessions that were refused because of it.
        pub refused_session_ids: Vec<String>,
    }
}
