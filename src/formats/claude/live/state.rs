//! The state that `sidetrace hook` keeps. Lines are only appended, which lets many hooks write at once without a lock.

use super::statusline::{Environment, hooks_in};
use crate::formats::claude::read::facts::Hook;
use crate::formats::claude::read::hooks::{STATE_VERSION, read};
use crate::formats::claude::read::sidecars;
use crate::model::Timestamp;
use crate::scan::{Texts, hash};
use serde::Serialize;

/// The name of a session's state file. An id that is not plainly safe in a path is hashed.
pub fn state_file(session: &str) -> String {
    let is_plain = session.len() <= 64 && session.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain {
        format!("session-{session}.jsonl")
    } else {
        format!("session_{:016x}.jsonl", hash(session.as_bytes(), 0))
    }
}

/// A line to append, and the file to append it to.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StateLine {
    pub file: String,
    pub line: String,
}

/// What to keep of a payload: only the fields named here, so never a message's text.
pub fn state_line(payload: &str, environment: &Environment) -> Option<StateLine> {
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
    let is_wanted = match event {
        _ if hook.agent.is_empty() => false,
        "SubagentStart" | "SubagentStop" => true,
        "PreToolUse" | "PostToolUse" => states_new_window(&hook, environment),
        _ => false,
    };
    let line = Line {
        version: STATE_VERSION,
        hook_event_name: event,
        timestamp: environment.now,
        session_id: hook.session,
        agent_id: hook.agent,
        agent_type: hook.subagent_type,
        agent_transcript_path: hook.transcript_path,
        model: hook.model,
        context_window: Window { context_window_size: hook.window_tokens },
    };
    let line = serde_json::to_string(&line).ok().filter(|_| is_wanted)? + "\n";
    Some(StateLine { file: state_file(hook.session), line })
}

/// A tool's hooks run on every call, and all that is wanted of them is a running agent's window.
fn states_new_window(hook: &Hook, environment: &Environment) -> bool {
    hook.window_tokens.is_some() && {
        let facts = environment.hook_facts(hook.session);
        let latest = hooks_in(&facts).filter(|known| known.agent == hook.agent && known.window_tokens.is_some()).last();
        latest.is_none_or(|known| known.window_tokens != hook.window_tokens)
    }
}
