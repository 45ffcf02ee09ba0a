//! An agent's requests, one by one.

use super::Usage;

model! {
    /// Lists of one length, with an entry for each request. They are columns because a library has very many.
    /// An entry may also be a part of a request, or a total that the log does not break down.
    pub struct Requests {
        /// An index into the agent's `models`.
        pub model: Vec<usize>,
        /// When it was sent, in milliseconds since 1970.
        pub started_at_ms: Vec<Option<i64>>,
        /// Until the last of its response was logged.
        pub duration_ms: Vec<u64>,
        /// Fresh input.
        pub input_tokens: Vec<u64>,
        /// Output.
        pub output_tokens: Vec<u64>,
        /// Input served from the prompt cache.
        pub cache_read_input_tokens: Vec<u64>,
        /// Input written to the prompt cache.
        pub cache_creation_input_tokens: Vec<u64>,
        /// US dollars.
        pub usd: Vec<f64>,
    }
}

/// One entry of [`Requests`].
pub(crate) struct RequestEntry {
    pub model: usize,
    pub started_at_ms: Option<i64>,
    pub duration_ms: u64,
    /// Its `requests` is not kept.
    pub usage: Usage,
    pub usd: f64,
}

impl Requests {
    pub(crate) fn with_capacity(entries: usize) -> Self {
        Requests {
            model: Vec::with_capacity(entries),
            started_at_ms: Vec::with_capacity(entries),
            duration_ms: Vec::with_capacity(entries),
            input_tokens: Vec::with_capacity(entries),
            output_tokens: Vec::with_capacity(entries),
            cache_read_input_tokens: Vec::with_capacity(entries),
            cache_creation_input_tokens: Vec::with_capacity(entries),
            usd: Vec::with_capacity(entries),
        }
    }

    pub(crate) fn push(&mut self, entry: RequestEntry) {
        self.model.push(entry.model);
        self.started_at_ms.push(entry.started_at_ms);
        self.duration_ms.push(entry.duration_ms);
        self.input_tokens.push(entry.usage.input_tokens);
        self.output_tokens.push(entry.usage.output_tokens);
        self.cache_read_input_tokens.push(entry.usage.cache_read_input_tokens);
        self.cache_creation_input_tokens.push(entry.usage.cache_creation_input_tokens);
        self.usd.push(entry.usd);
    }

    /// Ends with the shortest column, since a saved report may have been edited.
    pub(crate) fn entries(&self) -> impl Iterator<Item = RequestEntry> {
        (0..).map_while(|at| {
            let usage = Usage {
                requests: 0,
                input_tokens: *self.input_tokens.get(at)?,
                output_tokens: *self.output_tokens.get(at)?,
                cache_read_input_tokens: *self.cache_read_input_tokens.get(at)?,
                cache_creation_input_tokens: *self.cache_creation_input_tokens.get(at)?,
            };
            Some(RequestEntry {
                model: *self.model.get(at)?,
                started_at_ms: *self.started_at_ms.get(at)?,
                duration_ms: *self.duration_ms.get(at)?,
                usage,
                usd: *self.usd.get(at)?,
            })
        })
    }
}
