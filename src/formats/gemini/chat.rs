//! One agent's messages, each once. Removals are not replayed: they say what the model still sees, not what was spent.

use super::facts::{Fact, Kind, MessageFact};
use super::files::File;
use crate::format::read_facts;
use crate::model::{Timestamp, Usage};
use crate::recording::{RowKey, Source};
use rustc_hash::FxHashMap;

/// The turns that a compression keeps are written again at once.
const COPYING_MS: u64 = 2000;

#[derive(Default)]
pub struct Chat<'a> {
    /// Its own, in the order they were first written.
    pub messages: Vec<MessageFact<'a>>,
    pub summary: &'a str,
    /// Of the history that it was imported with.
    pub inherited: Usage,
    pub is_imported: bool,
    pub started_at: Option<Timestamp>,
    /// A selector lists the messages that the file's rows leave out.
    pub sources: Vec<Source>,
    pub cut_files: Vec<&'a str>,
    pub miscounted_files: Vec<&'a str>,
}

impl<'a> Chat<'a> {
    /// `files` are oldest first.
    pub fn read(files: &'a [File]) -> Self {
        let mut chat = Chat { started_at: files.first().and_then(|file| file.header.started_at), ..Chat::default() };
        // Each message's place among the chat's own, if it has one, and the file that it was first met in.
        let mut places = FxHashMap::<RowKey, (Option<usize>, usize)>::default();
        for (number, file) in files.iter().enumerate() {
            let (count_before, mut left_out, mut snapshot_at) = (chat.messages.len(), Vec::new(), None);
            for fact in read_facts(&file.facts) {
                match fact {
                    Fact::Summary(summary) => chat.summary = summary,
                    Fact::Rewritten => snapshot_at = None,
                    Fact::Cut => chat.cut_files.push(&file.path),
                    Fact::BadNumber => chat.miscounted_files.push(&file.path),
                    Fact::Message(message) => {
                        let key = message.key;
                        let (place, first_file) = match places.get(&key) {
                            Some(&(place, first_file)) => {
                                place
                                    .into_iter()
                                    .zip([*message])
                                    .for_each(|(at, later)| chat.messages[at].update(later));
                                (place, first_file)
                            }
                            None => *places.entry(key).or_insert((chat.add(*message, &mut snapshot_at), number)),
                        };
                        if place.is_none() || first_file != number {
                            left_out.push(key);
                        }
                    }
                    Fact::Header { .. } | Fact::Project(_) => {}
                }
            }
            if number == 0 || chat.messages.len() > count_before {
                left_out.sort();
                left_out.dedup();
                let selector = left_out.into_iter().fold("-".to_owned(), |list, key| list + &key.id() + " ");
                chat.sources.push(Source { path: file.path.clone(), selector });
            }
        }
        chat
    }

    /// Gives its place, unless it is imported or is a copy that a compression made.
    fn add(&mut self, message: MessageFact<'a>, snapshot_at: &mut Option<Option<Timestamp>>) -> Option<usize> {
        if message.time.is_some() && message.time < self.started_at {
            message.usage.iter().for_each(|(usage, _)| self.inherited.add(usage));
            self.is_imported = true;
            return None;
        }
        let is_soon = |at: Option<Timestamp>| message.time.zip(at).is_none_or(|(time, at)| time.since(at) < COPYING_MS);
        let is_note = matches!(message.kind, Kind::Note | Kind::Compressed | Kind::Cancelled | Kind::Error);
        if snapshot_at.is_some_and(is_soon) && !is_note && message.usage.is_none() && message.calls.is_empty() {
            return None;
        }
        *snapshot_at = (message.kind == Kind::Snapshot).then_some(message.time);
        self.messages.push(message);
        Some(self.messages.len() - 1)
    }
}

impl<'a> MessageFact<'a> {
    /// A rewritten history may fill a gap, but what was first recorded is what happened.
    fn update(&mut self, mut later: MessageFact<'a>) {
        if later.is_rewritten {
            self.usage = self.usage.or(later.usage);
        } else {
            self.usage = later.usage.or(self.usage);
            if !later.text.is_empty() {
                (self.text, self.size) = (later.text, later.size);
            }
        }
        if !later.model.is_empty() && later.usage.is_some() {
            self.model = later.model;
        }
        let known: FxHashMap<_, _> = self.calls.iter().enumerate().map(|(at, call)| (call.id, at)).collect();
        for call in later.calls.drain(..) {
            match known.get(call.id).map(|&at| &mut self.calls[at]) {
                Some(earlier) if earlier.end.is_none() || call.end.is_some() && !later.is_rewritten => *earlier = call,
                Some(_) => {}
                None => self.calls.push(call),
            }
        }
    }
}
