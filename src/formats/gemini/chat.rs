//! One agent's messages, each once. Removals are not replayed: they say what the model still sees, not what was spent.

use super::detail::{About, Detail, Fact, Kind};
use super::files::File;
use crate::events::{CallEvent, Event, RequestEvent, Stamp};
use crate::format::read_facts;
use crate::model::{Status, Timestamp, Usage};
use crate::recording::{Outcome, RowKey, Size};
use rustc_hash::FxHashMap;

/// The turns that a compression keeps are written again at once.
const COPYING_MS: u64 = 2000;

#[derive(Default)]
pub struct Chat<'a> {
    /// Its own, in the order they were first written.
    pub messages: Vec<Message<'a>>,
    pub summary: &'a str,
    /// Of the history that it was imported with.
    pub inherited: Usage,
    pub is_imported: bool,
    pub started_at: Option<Timestamp>,
    /// Those that add a message, each with the events that are imported, copied or in an earlier file.
    pub files: Vec<(&'a str, Vec<Stamp<'a>>)>,
    pub cut_files: Vec<&'a str>,
    pub miscounted_files: Vec<&'a str>,
}

pub struct Message<'a> {
    pub stamp: Stamp<'a>,
    pub about: About<'a>,
    pub request: Option<Box<RequestEvent<'a>>>,
    /// Its other events, but for calls and their results.
    pub events: Vec<(Stamp<'a>, Event<'a>)>,
    pub calls: Vec<Call<'a>>,
}

pub struct Call<'a> {
    pub stamp: Stamp<'a>,
    pub event: Box<CallEvent<'a>>,
    /// The start and the hash of the argument that would be a subagent's task.
    pub task: (&'a str, u64),
    pub agent_id: &'a str,
    pub end: Option<CallEnd<'a>>,
}

#[derive(Clone, Copy)]
pub struct CallEnd<'a> {
    pub time: Option<Timestamp>,
    pub outcome: Outcome,
    pub size: Size,
    /// Its error, or what a subagent reported.
    pub text: &'a str,
    /// For a dispatch whose agent ran.
    pub agent_status: Option<Status>,
}

/// Where a message was first met.
#[derive(Clone, Copy)]
struct Place {
    file: usize,
    /// Among the chat's own. `None` if it is imported, or is a copy that a compression made.
    index: Option<usize>,
}

/// Whether the turns that a compression kept may be what comes next.
#[derive(Clone, Copy)]
enum Copying {
    No,
    Since(Option<Timestamp>),
}

impl<'a> Chat<'a> {
    /// `files` are oldest first.
    pub fn read(files: &'a [File]) -> Self {
        let mut chat = Chat { started_at: files.first().and_then(|file| file.header.started_at), ..Chat::default() };
        let mut places = FxHashMap::<RowKey, Place>::default();
        for (number, file) in files.iter().enumerate() {
            let (count_before, mut left_out, mut copying) = (chat.messages.len(), Vec::new(), Copying::No);
            let mut facts = read_facts::<Fact>(&file.facts).peekable();
            while let Some(Fact { stamp, detail, .. }) = facts.next() {
                match detail {
                    Detail::Summary(summary) => chat.summary = summary,
                    Detail::Rewritten => copying = Copying::No,
                    Detail::Cut => chat.cut_files.push(&file.path),
                    Detail::BadNumber => chat.miscounted_files.push(&file.path),
                    Detail::Message(about) => {
                        let mut message =
                            Message { stamp, about, request: None, events: Vec::new(), calls: Vec::new() };
                        while let Some(fact) = facts.next_if(|fact| !matches!(fact.event, Event::Detail)) {
                            message.add(fact);
                        }
                        let known = places.get(&stamp.row).copied();
                        let place = known.unwrap_or_else(|| Place {
                            file: number,
                            index: chat.is_own(&message, &mut copying).then_some(chat.messages.len()),
                        });
                        places.insert(stamp.row, place);
                        if place.index.is_none() || place.file != number {
                            left_out.extend(message.events.iter().map(|(stamp, _)| *stamp));
                            left_out.extend(message.calls.iter().map(|call| call.stamp));
                        }
                        match place.index {
                            Some(index) if known.is_some() => chat.messages[index].update(message),
                            Some(_) => chat.messages.push(message),
                            None => {}
                        }
                    }
                    _ => {}
                }
            }
            if number == 0 || chat.messages.len() > count_before {
                chat.files.push((&file.path, left_out));
            }
        }
        chat
    }

    /// For a message that is met for the first time.
    fn is_own(&mut self, message: &Message, copying: &mut Copying) -> bool {
        let (time, kind) = (message.stamp.time, message.about.kind);
        if time.is_some() && time < self.started_at {
            if let Some(request) = &message.request {
                self.inherited.add(&request.usage);
            }
            self.is_imported = true;
            return false;
        }
        let is_soon = match *copying {
            Copying::No => false,
            Copying::Since(start) => time.zip(start).is_none_or(|(time, start)| time.since(start) < COPYING_MS),
        };
        let is_note = matches!(kind, Kind::Note | Kind::Compressed | Kind::Cancelled | Kind::Error);
        if is_soon && !is_note && message.request.is_none() && message.calls.is_empty() {
            return false;
        }
        *copying = if kind == Kind::Snapshot { Copying::Since(time) } else { Copying::No };
        true
    }
}

impl<'a> Message<'a> {
    fn add(&mut self, Fact { stamp, event, detail, .. }: Fact<'a>) {
        match (event, detail) {
            (Event::Request(request), _) => self.request = Some(request),
            (Event::Call(event), Detail::Call { task, agent_id }) => {
                self.calls.push(Call { stamp, event, task, agent_id, end: None })
            }
            (Event::Result { outcome, error, size, .. }, detail) => {
                let (agent_status, text) = match detail {
                    Detail::Report { status, text } => (Some(status), text),
                    _ => (None, error),
                };
                if let Some(call) = self.calls.last_mut() {
                    call.end = Some(CallEnd { time: stamp.time, outcome, size, text, agent_status });
                }
            }
            (event, _) => self.events.push((stamp, event)),
        }
    }

    /// The start of what it says.
    pub fn text(&self) -> &'a str {
        let text = |(_, event): &(_, Event<'a>)| match *event {
            Event::Prompt { text, .. } | Event::Reply { text, .. } | Event::Error { message: text } => Some(text),
            _ => None,
        };
        self.events.iter().find_map(text).unwrap_or_default()
    }

    /// A rewritten history may fill a gap, but what was first recorded is what happened.
    fn update(&mut self, later: Message<'a>) {
        let is_rewritten = later.about.is_rewritten;
        if !is_rewritten && !later.text().is_empty() {
            (self.events, self.about.size) = (later.events, later.about.size);
        }
        if let Some(mut request) = later.request {
            match &mut self.request {
                Some(first) if is_rewritten && first.model.is_empty() => first.model = request.model,
                Some(_) if is_rewritten => {}
                Some(first) => {
                    request.model = if request.model.is_empty() { first.model } else { request.model };
                    *first = request;
                }
                None => self.request = Some(request),
            }
        }
        let known: FxHashMap<_, _> = self.calls.iter().enumerate().map(|(at, call)| (call.event.id, at)).collect();
        for call in later.calls {
            match known.get(call.event.id).map(|&at| &mut self.calls[at]) {
                Some(earlier) if earlier.end.is_none() || call.end.is_some() && !is_rewritten => *earlier = call,
                Some(_) => {}
                None => self.calls.push(call),
            }
        }
    }
}
