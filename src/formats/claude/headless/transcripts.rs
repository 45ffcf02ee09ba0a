//! Hands a session's events to Claude Code's format, as the transcripts and sidecars of the same run.

use super::digest::{Content, Fact, Role, Started};
use crate::format::{FileFacts, read_facts, write_fact};
use crate::formats::claude::link::files;
use crate::formats::claude::read::facts::{Fact as RecordFact, Header, Meta, Response, StatusNotice, Stop};
use crate::model::MAIN;
use crate::recording::{Recording, RowKey};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

/// The files hold one session, whose true id need not be fit for a path.
const SESSION: &str = "run";

#[derive(Default)]
pub struct Transcripts {
    files: Vec<FileFacts>,
    /// What the events call each agent, by its id.
    pub authors: FxHashMap<String, IndexSet<String>>,
    /// The agents, main among them, that have a response among the events.
    pub speakers: FxHashSet<String>,
    /// Some agent's last response is known only from the result of its dispatch.
    pub lacks_last_response: bool,
}

impl Transcripts {
    /// `files` has the session's facts from each of its files.
    pub fn new(files: &[&[Fact]]) -> Self {
        let mut transcripts = Transcripts::default();
        let starts = || {
            files.iter().copied().flatten().filter_map(|fact| match &fact.content {
                Content::Started(start) => Some(start),
                _ => None,
            })
        };
        let by_call: FxHashMap<_, _> = starts().map(|start| (&*start.call, &*start.agent)).collect();
        let mut sidecars = IndexMap::new();
        for Started { agent, call, parent, subagent_type, description } in starts() {
            // A later call resumes the agent.
            let meta = Meta { call, parent, subagent_type, description, ..Meta::default() };
            let known = sidecars.entry(agent.as_str()).or_insert(meta);
            *known = if known.call == call && known.subagent_type.is_empty() { meta } else { *known };
        }
        for (at, facts) in files.iter().copied().enumerate() {
            for fact in facts {
                if let Content::Record { author: call, .. } = &fact.content
                    && !call.is_empty()
                    && !by_call.contains_key(call.as_str())
                {
                    sidecars.entry(call).or_insert(Meta { call, ..Meta::default() });
                }
            }
            let transcript = transcripts.transcript(facts, &by_call);
            transcripts.files.push(FileFacts { path: format!("{at}.jsonl"), facts: transcript });
        }
        for (agent, meta) in sidecars {
            let mut sidecar = Vec::new();
            write_fact(&mut sidecar, &RecordFact::Meta(meta));
            transcripts
                .files
                .push(FileFacts { path: format!("{SESSION}/subagents/agent-{agent}.meta.json"), facts: sidecar });
        }
        transcripts
    }

    pub fn link(&self) -> Option<Recording> {
        files::link(&self.files).recordings.into_iter().find(|recording| recording.id == SESSION)
    }

    /// Which of the files a path in what `link` gives stands for.
    pub fn file_index(path: &str) -> Option<usize> {
        path.strip_suffix(".jsonl")?.parse().ok()
    }

    fn transcript(&mut self, facts: &[Fact], by_call: &FxHashMap<&str, &str>) -> Vec<u8> {
        let (final_outputs, mut out) = (final_outputs(facts), Vec::new());
        let mut write = |fact: RecordFact| write_fact(&mut out, &fact);
        let author = |agent| RecordFact::Author { session: SESSION, agent, is_sidechain: Some(!agent.is_empty()) };
        let mut latest = FxHashMap::<&str, Response>::default();
        for Fact { event_id, timestamp, content, .. } in facts {
            let of_main = match content {
                Content::Record { author: name, role, facts } => {
                    let agent = by_call.get(name.as_str()).copied().unwrap_or(name);
                    self.note_author(agent, name, *role);
                    write(author(agent));
                    let mut is_repeated = false;
                    for fact in read_facts(facts) {
                        match fact {
                            RecordFact::Author { .. } => {}
                            RecordFact::ReplyText(_) if is_repeated => {}
                            RecordFact::Response(response) if *role == Role::LastResponse => {
                                let logged =
                                    latest.get(agent).filter(|it| it.context_tokens == response.context_tokens);
                                (is_repeated, self.lacks_last_response) =
                                    (logged.is_some(), self.lacks_last_response || logged.is_none());
                                write(RecordFact::Response(last_response(response, logged, latest.get(agent))));
                            }
                            RecordFact::Response(response) => {
                                latest.insert(agent, response);
                                write(RecordFact::Response(finalised(response, final_outputs.get(&response.id))));
                            }
                            fact => write(fact),
                        }
                    }
                    continue;
                }
                Content::Ended { task, call, status, reason } => Some(RecordFact::StatusNotice(StatusNotice {
                    agent: task,
                    call,
                    status: *status,
                    text: reason,
                    ..StatusNotice::default()
                })),
                Content::Result(_) => Some(RecordFact::TurnEnd),
                Content::Init(_) => None,
                _ => continue,
            };
            self.note_author("", "", Role::Other);
            write(author(""));
            write(RecordFact::Record(Header { key: RowKey(*event_id), at: *timestamp, ..Header::default() }));
            of_main.into_iter().for_each(&mut write);
        }
        out
    }

    fn note_author(&mut self, agent: &str, name: &str, role: Role) {
        let id = if agent.is_empty() { MAIN } else { agent };
        self.authors.entry(id.to_owned()).or_default().insert(name.to_owned());
        if role == Role::Response {
            self.speakers.insert(id.to_owned());
        }
    }
}

/// By the hashed id of the response.
fn final_outputs(facts: &[Fact]) -> FxHashMap<u64, u64> {
    let (mut outputs, mut open) = (FxHashMap::default(), None);
    for fact in facts {
        match fact.content {
            Content::ResponseStart(id) => open = Some(id),
            Content::FinalOutput(tokens) => outputs.extend(open.take().map(|id| (id, tokens))),
            _ => {}
        }
    }
    outputs
}

/// An event has the output count that its response opened with, unless it has a stop reason.
fn finalised<'a>(mut response: Response<'a>, final_output: Option<&u64>) -> Response<'a> {
    match (&mut response.tokens, final_output) {
        (Some(tokens), Some(&output)) => (tokens.output, response.stop) = (output, response.stop.max(Stop::Other)),
        _ => response.stop = response.stop.max(Stop::Pending),
    }
    response.thinking_tokens = response.thinking_tokens.filter(|&tokens| tokens > 0);
    response
}

/// If the stream has `logged` it too, this becomes one more line of that response, with nothing but the final counts.
fn last_response<'a>(last: Response<'a>, logged: Option<&Response<'a>>, before: Option<&Response<'a>>) -> Response<'a> {
    match logged {
        Some(logged) => Response {
            tokens: last.tokens,
            stop: last.stop,
            output_bytes: 0,
            output_chars: 0,
            thinking_chars: 0,
            thinking_tokens: last.thinking_tokens,
            ..*logged
        },
        // Older versions do not name the model in the result.
        None => Response { model: before.filter(|_| last.model.is_empty()).map_or(last.model, |it| it.model), ..last },
    }
}
