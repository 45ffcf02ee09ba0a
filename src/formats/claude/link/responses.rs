//! Joins the lines of each response into one request.

use super::log::{Entry, Location, Log};
use crate::assemble::AgentBuilder;
use crate::formats::claude::read::facts::{Fact, Response, Stop};
use crate::formats::claude::read::usage::Tokens;
use crate::model::{Timestamp, Usage};
use crate::recording::{Key, Request, RowKey, Tier};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::mem::take;

/// Output longer than this with under one token per 20 bytes cannot have its final count.
const LONG_OUTPUT_BYTES: u64 = 400;
const MAX_BYTES_PER_TOKEN: u64 = 20;

#[derive(Default)]
pub struct Responses<'a> {
    indexes: FxHashMap<u64, usize>,
    all: Vec<Joined<'a>>,
    key_of_id: FxHashMap<u64, u64>,
    /// A response was told from another with its id only by its counts.
    pub has_reused_ids: bool,
}

/// The lines of one response so far.
struct Joined<'a> {
    response: Response<'a>,
    at: Option<Timestamp>,
    row: RowKey,
    branch: &'a str,
    /// Its index among the builder's requests, once a line had counts.
    request: Option<usize>,
    /// The same for each [`Fact::Extra`].
    extras: Vec<(usize, Tokens)>,
}

fn usage(tokens: &Tokens, requests: u64) -> Usage {
    Usage {
        requests,
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        cache_read_input_tokens: tokens.cache_read,
        cache_creation_input_tokens: tokens.cache_write,
    }
}

fn larger(a: Tokens, b: Tokens) -> Tokens {
    Tokens {
        input: a.input.max(b.input),
        output: a.output.max(b.output),
        cache_read: a.cache_read.max(b.cache_read),
        cache_write: a.cache_write.max(b.cache_write),
        hour_cache_write: a.hour_cache_write.max(b.hour_cache_write),
    }
}

impl<'a> Responses<'a> {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn reserve(&mut self, responses: usize) {
        self.indexes.reserve(responses);
        self.all.reserve(responses);
    }

    /// The index of the request that this record is a line of.
    pub fn request_of(&self, entry: &Entry) -> Option<usize> {
        self.all[*self.indexes.get(&entry.response?)?].request
    }

    /// `output_anywhere` is the highest output count that any file has for it.
    pub fn add_line(
        &mut self,
        builder: &mut AgentBuilder,
        (log, entry): (&Log<'a>, &Entry<'a>),
        location: Location,
        output_anywhere: u64,
    ) {
        let (Some(key), Some(&line)) = (entry.response, log.response_of(entry)) else { return };
        if line.tokens.is_some() && !line.has_request_id && line.id != 0 {
            self.has_reused_ids |= *self.key_of_id.entry(line.id).or_insert(key) != key;
        }
        let index = *self.indexes.entry(key).or_insert_with(|| {
            let (at, row) = (entry.header.at, entry.header.key);
            self.all.push(Joined {
                response: Response::default(),
                at,
                row,
                branch: entry.branch,
                request: None,
                extras: Vec::new(),
            });
            self.all.len() - 1
        });
        let Joined { response, at, row, branch, request, extras } = &mut self.all[index];
        join(response, line, output_anywhere);
        let Some(tokens) = response.tokens else { return };

        let is_side = location == Location::SideFile;
        // A side file does not say where its calls were made.
        let before = builder.draft.requests.last().filter(|_| is_side && branch.is_empty());
        let branch = before.map_or(Cow::Borrowed(*branch), |before| Cow::Owned(before.branch.clone()));
        let paid = |tokens: &Tokens, requests| Request {
            key: Some(Key(key)),
            copied: entry.header.copy,
            timestamp: *at,
            usage: usage(tokens, requests),
            hour_cache_tokens: tokens.hour_cache_write,
            is_regional: response.is_regional,
            row: Some(*row).filter(|_| !is_side),
            ..Request::default()
        };
        let is_implausible =
            response.output_bytes > LONG_OUTPUT_BYTES && tokens.output < response.output_bytes / MAX_BYTES_PER_TOKEN;
        let index = *request.get_or_insert_with(|| builder.request(Request::default()));
        let latest = Request {
            ended_at: entry.header.at.filter(|_| entry.header.at > *at),
            web_searches: response.web_searches,
            tier: if response.is_fast { Tier::Fast } else { Tier::Standard },
            is_unfinished: response.stop == Stop::Pending || response.stop == Stop::Unknown && is_implausible,
            context_tokens: Some(response.context_tokens).filter(|&tokens| tokens > 0 && !is_side),
            output_chars: response.output_chars,
            thinking_chars: response.thinking_chars,
            // A count of 0 beside thinking is one that was never filled in.
            thinking_tokens: response.thinking_tokens.filter(|&tokens| tokens > 0 || response.thinking_chars == 0),
            is_compaction: response.is_compaction,
            ..paid(&tokens, 1)
        };
        replace(&mut builder.draft.requests[index], latest, response.model, &branch);
        let of_line = log.facts_of(entry).iter().filter_map(|fact| match *fact {
            Fact::Extra { model, tokens, is_compaction } => Some((model, tokens, is_compaction)),
            _ => None,
        });
        for (place, (model, tokens, is_compaction)) in of_line.enumerate() {
            if place == extras.len() {
                extras.push((builder.request(Request::default()), tokens));
            }
            let (index, known) = &mut extras[place];
            *known = larger(*known, tokens);
            replace(&mut builder.draft.requests[*index], Request { is_compaction, ..paid(known, 0) }, model, &branch);
        }
    }
}

/// Keeps the strings' memory, since a response has several lines and each replaces its request.
fn replace(request: &mut Request, latest: Request, model: &str, branch: &str) {
    *request = Request { model: take(&mut request.model), branch: take(&mut request.branch), ..latest };
    model.clone_into(&mut request.model);
    branch.clone_into(&mut request.branch);
}

/// Output grows from line to line, so it is the highest seen. Input does not, but some gateways open with an estimate of
/// it, and then the line with the stop reason is final.
fn join<'a>(response: &mut Response<'a>, line: Response<'a>, output_anywhere: u64) {
    let is_final = line.stop >= Stop::Other || response.stop < Stop::Other;
    if let Some(tokens) = line.tokens {
        let known = response.tokens.unwrap_or_default();
        let is_better = tokens.prompt() > 0 && (is_final || known.prompt() == 0);
        let input = if is_better { tokens } else { known };
        // Not every line splits the cache write by its lifetime.
        let hour_cache_write = tokens.hour_cache_write.max(known.hour_cache_write).min(input.cache_write);
        response.tokens =
            Some(Tokens { output: tokens.output.max(known.output).max(output_anywhere), hour_cache_write, ..input });
        if is_better {
            response.context_tokens = line.context_tokens;
        }
    }
    // A response can fall back to another model after its first line.
    if response.model.is_empty() || is_final && !line.model.is_empty() {
        response.model = line.model;
    }
    response.web_searches = response.web_searches.max(line.web_searches);
    response.is_fast |= line.is_fast;
    response.is_regional |= line.is_regional;
    response.is_compaction |= line.is_compaction;
    response.stop = response.stop.max(line.stop);
    response.output_bytes += line.output_bytes;
    response.output_chars += line.output_chars;
    response.thinking_chars += line.thinking_chars;
    response.thinking_tokens = response.thinking_tokens.max(line.thinking_tokens);
}
