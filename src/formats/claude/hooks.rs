//! Hook payloads, the state that `sidetrace hook` keeps of them, and Jerry's file of the same purpose.
//!
//! A state file has one line per event, in the payload's own field names, so one reader serves both. Lines are only
//! appended, which is what lets many hooks write at once without a lock.

use super::facts::{Fact, Hook};
use super::pack::Pack;
use super::sidecars;
use crate::buffer::Buffer;
use crate::model::Timestamp;
use crate::scan::{Cursor, Json, Texts, hash};
use serde::Serialize;

const STATE_VERSION: u64 = 1;

/// The name of a session's state file. An id that is not plainly safe in a path is hashed.
pub fn state_file(session: &str) -> String {
    let is_plain = session.len() <= 64 && session.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain {
        format!("session-{session}.jsonl")
    } else {
        format!("session_{:016x}.jsonl", hash(session.as_bytes(), 0))
    }
}

/// The docs show ids both with and without the prefix of the file's name.
fn plain_id(id: &str) -> &str {
    id.strip_prefix("agent-").unwrap_or(id)
}

/// Gives the event's name too. `None` without a session, or for a state line of a later version.
pub fn read<'a>(mut payload: impl Json<'a> + Copy, texts: &'a Texts) -> Option<(&'a str, Hook<'a>)> {
    let window_tokens = { payload }.member(b"context_window", |json| json.member(b"context_window_size", Json::count));
    let [version, time, words @ ..] = payload.words([
        "schemaVersion",
        "timestamp",
        "hook_event_name",
        "session_id",
        "agent_id",
        "agent_type",
        "agent_transcript_path",
        "model",
    ]);
    let [event, session, agent, subagent_type, transcript_path, model] = words.map(|text| texts.start(text, 4096));
    let hook = Hook {
        session,
        agent: plain_id(agent),
        subagent_type,
        transcript_path,
        is_stop: event == "SubagentStop",
        at: Timestamp::parse(time.raw()),
        model,
        window_tokens: window_tokens.filter(|&tokens| tokens > 0),
    };
    (!session.is_empty() && version.count().is_none_or(|version| version <= STATE_VERSION)).then_some((event, hook))
}

pub fn facts<'a>(record: &'a [u8], texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    read(Cursor::new(record), texts).into_iter().for_each(|(_, hook)| emit(Fact::Hook(hook)));
}

/// A line to append, and the file to append it to.
#[derive(Debug, Serialize)]
pub struct StateLine {
    pub file: String,
    pub line: String,
}

/// What to keep of a payload: only the fields named here, so never a message's text.
pub fn state_line(payload: &str, now: Timestamp) -> Option<StateLine> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(rename = "schemaVersion")]
        version: u64,
        hook_event_name: &'a str,
        timestamp: Timestamp,
        session_id: &'a str,
        agent_id: &'a str,
        agent_type: &'a str,
        agent_transcript_path: &'a str,
        model: &'a str,
        context_window: Window,
    }
    #[derive(Serialize)]
    struct Window {
        context_window_size: Option<u64>,
    }

    let texts = Texts::default();
    let (event, hook) = read(sidecars::object(payload).ok()?, &texts)?;
    let is_about_agent = matches!(event, "SubagentStart" | "SubagentStop") && !hook.agent.is_empty();
    let line = Line {
        version: STATE_VERSION,
        hook_event_name: event,
        timestamp: now,
        session_id: hook.session,
        agent_id: hook.agent,
        agent_type: hook.subagent_type,
        agent_transcript_path: hook.transcript_path,
        model: hook.model,
        context_window: Window { context_window_size: hook.window_tokens },
    };
    let mut json = Vec::new();
    crate::export::write_json(&mut json, &line);
    let line = String::from_utf8(json).ok().filter(|_| is_about_agent)? + "\n";
    Some(StateLine { file: state_file(hook.session), line })
}

/// `subagent-lifecycle.json`, which lists the agents of every session that have stopped.
pub fn lifecycle(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let (texts, mut facts) = (Texts::default(), Buffer::default());
    sidecars::object(text)?.member(b"agents", |agents| {
        agents.object(|entry, id| {
            let [time, words @ ..] = entry.words(["completed_at", "session_id", "agent_type", "status", "model"]);
            let [session, subagent_type, status, model] = words.map(|text| texts.name(text));
            let (agent, at) = (plain_id(str::from_utf8(id).unwrap_or_default()), Timestamp::parse(time.raw()));
            if !agent.is_empty() {
                let hook = Hook {
                    session,
                    agent,
                    subagent_type,
                    is_stop: status == "completed",
                    at,
                    model,
                    ..Hook::default()
                };
                Fact::Hook(hook).pack(&mut facts);
            }
        });
    });
    Ok(facts.take())
}
