//! Hook payloads, the state that `sidetrace hook` keeps of them, and the file in which Jerry, a Claude Code plugin
//! (geekatron/jerry), keeps the same.
//!
//! A state file has one line per event, in the payload's own field names, so one reader serves both.

use super::facts::{Fact, Hook};
use super::sidecars;
use crate::format::write_fact;
use crate::model::Timestamp;
use crate::scan::{Cursor, Json, Texts};

pub const STATE_VERSION: u64 = 1;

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

/// `subagent-lifecycle.json`, which lists the agents of every session that have stopped.
pub fn lifecycle(_path: &str, text: &str) -> Result<Vec<u8>, String> {
    let (texts, mut facts) = (Texts::default(), Vec::new());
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
                write_fact(&mut facts, &Fact::Hook(hook));
            }
        });
    });
    Ok(facts)
}
