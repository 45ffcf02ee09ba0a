//! Writes invented transcripts, one record a second.

use serde_json::{Value, json};
use sidetrace::model::Timestamp;

pub type File = (String, Vec<u8>);

pub const SESSION: &str = "11111111-1111-4111-8111-111111111111";
/// Sorts before `SESSION`, so that no tie broken by name favours the original.
pub const OTHER: &str = "00000000-0000-4000-8000-000000000000";
/// 2026-06-01T09:00:00Z.
pub const START_MS: i64 = 1_780_304_400_000;
/// $1 in, $5 out, $0.10 read and $1.25 written per million tokens; a window of 200k.
pub const HAIKU: &str = "claude-haiku-4-5-20251001";

#[derive(Clone)]
pub struct Log {
    pub path: String,
    pub records: Vec<Value>,
    /// The fields that every record has.
    envelope: Value,
    name: String,
    second: i64,
}

pub fn time(second: i64) -> Value {
    json!(Timestamp::from_millis(START_MS + second * 1000))
}

/// Input, output, cache reads and cache writes.
pub fn usage([input, output, read, write]: [u64; 4]) -> Value {
    json!({"input_tokens": input, "output_tokens": output,
        "cache_read_input_tokens": read, "cache_creation_input_tokens": write})
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn tool_use(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

pub fn notification(agent: &str, call: &str, status: &str) -> String {
    let call = if call.is_empty() { String::new() } else { format!("<tool-use-id>{call}</tool-use-id>\n") };
    format!(
        "<task-notification>\n<task-id>{agent}</task-id>\n{call}<status>{status}</status>\n\
         <summary>Agent {status}</summary>\n</task-notification>"
    )
}

/// A skill's text, of exactly this many characters.
pub fn skill_text(name: &str, chars: usize) -> String {
    format!("{:é<chars$}", format!("Base directory for this skill: /shop/.claude/skills/{name}\n\n"))
}

/// A file in the session's folder.
pub fn beside(path: &str, content: impl ToString) -> File {
    (format!("shop/{SESSION}/{path}"), content.to_string().into_bytes())
}

pub fn meta(agent: &str, fields: Value) -> File {
    beside(&format!("subagents/agent-{agent}.meta.json"), fields)
}

pub fn merge(into: &mut Value, patch: Value) {
    match (into, patch) {
        (Value::Object(into), Value::Object(patch)) => {
            patch.into_iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (into, patch) => *into = patch,
    }
}

impl From<Log> for File {
    fn from(log: Log) -> File {
        (log.path.clone(), log.text().into_bytes())
    }
}

impl Log {
    pub fn main() -> Log {
        Log::session(SESSION)
    }

    pub fn session(id: &str) -> Log {
        let envelope = json!({"sessionId": id, "isSidechain": false, "cwd": "/shop", "version": "2.1.200"});
        Log { path: format!("shop/{id}.jsonl"), records: Vec::new(), envelope, name: id.to_owned(), second: 0 }
    }

    pub fn agent(id: &str) -> Log {
        let log = Log::main().stamped(json!({"agentId": id, "isSidechain": true})).at(2);
        Log { path: format!("shop/{SESSION}/subagents/agent-{id}.jsonl"), name: id.to_owned(), ..log }
    }

    /// An agent of 1.0, whose records go into the main file.
    pub fn inline(name: &str) -> Log {
        Log { name: name.to_owned(), ..Log::main().stamped(json!({"isSidechain": true})).at(2) }
    }

    /// An agent that is asked, and answers for 100 tokens in and 20 out.
    pub fn worker(id: &str, prompt: &str) -> Log {
        Log::agent(id).prompt(prompt).reply(&format!("{id}-answer"), [100, 20, 0, 0])
    }

    pub fn saved_as(self, path: &str) -> Log {
        Log { path: path.to_owned(), ..self }
    }

    /// Sets the time of the next record.
    pub fn at(self, second: i64) -> Log {
        Log { second, ..self }
    }

    /// Sets fields on every later record.
    pub fn stamped(mut self, fields: Value) -> Log {
        merge(&mut self.envelope, fields);
        self
    }

    /// Sets fields on the last record.
    pub fn with(mut self, fields: Value) -> Log {
        merge(self.records.last_mut().unwrap(), fields);
        self
    }

    pub fn with_usage(self, fields: Value) -> Log {
        self.with(json!({"message": {"usage": fields}}))
    }

    pub fn by(self, model: &str) -> Log {
        self.with(json!({"message": {"model": model}}))
    }

    pub fn without(mut self, field: &str) -> Log {
        self.records.last_mut().unwrap().as_object_mut().unwrap().remove(field).unwrap();
        self
    }

    /// Appends a record as it is.
    pub fn bare(mut self, record: Value) -> Log {
        self.records.push(record);
        self
    }

    /// Appends copies of another log's records, with these fields changed.
    pub fn copying(self, other: &Log, fields: Value) -> Log {
        other.records.iter().fold(self, |log, record| log.bare(record.clone()).with(fields.clone()))
    }

    pub fn last_uuid(&self) -> Value {
        self.records.last().map_or(Value::Null, |record| record["uuid"].clone())
    }

    pub fn record(self, fields: Value) -> Log {
        let (uuid, second) = (format!("{}-{}", self.name, self.records.len()), self.second);
        let chain = json!({"uuid": uuid, "parentUuid": self.last_uuid(), "timestamp": time(second)});
        let envelope = self.envelope.clone();
        self.bare(envelope).with(chain).with(fields).at(second + 1)
    }

    pub fn user(self, content: Value) -> Log {
        self.record(json!({"type": "user", "message": {"role": "user", "content": content}}))
    }

    pub fn prompt(self, text: &str) -> Log {
        self.user(json!(text))
    }

    /// One line of a response.
    pub fn line(self, id: &str, block: Value, tokens: [u64; 4], stop_reason: Option<&str>) -> Log {
        self.record(json!({"type": "assistant", "requestId": format!("req_{id}"), "message": {
            "id": format!("msg_{id}"), "role": "assistant", "model": HAIKU, "content": [block],
            "stop_reason": stop_reason, "usage": usage(tokens)}}))
    }

    pub fn reply(self, id: &str, tokens: [u64; 4]) -> Log {
        self.line(id, text("Done."), tokens, Some("end_turn"))
    }

    /// A response of 10 tokens in and 1 out that calls a tool.
    pub fn call(self, id: &str, name: &str, input: Value) -> Log {
        self.line(id, tool_use(id, name, input), [10, 1, 0, 0], Some("tool_use"))
    }

    pub fn result(self, call: &str, output: &str) -> Log {
        self.user(json!([{"type": "tool_result", "tool_use_id": call, "content": [text(output)]}]))
    }

    pub fn error(self, call: &str, error: &str) -> Log {
        self.user(json!([{"type": "tool_result", "tool_use_id": call, "content": error, "is_error": true}]))
    }

    pub fn outcome(self, call: &str, fields: Value) -> Log {
        self.result(call, "OK").with(json!({"toolUseResult": fields}))
    }

    pub fn dispatch(self, call: &str, prompt: &str) -> Log {
        self.dispatch_with(call, json!({"prompt": prompt}))
    }

    pub fn dispatch_with(self, call: &str, fields: Value) -> Log {
        let mut input = json!({"subagent_type": "reviewer", "description": "Review the cart", "prompt": "Go."});
        merge(&mut input, fields);
        self.call(call, "Agent", input)
    }

    pub fn completed(self, call: &str, agent: &str) -> Log {
        self.outcome(call, json!({"status": "completed", "agentId": agent}))
    }

    pub fn launched(self, call: &str, agent: &str) -> Log {
        self.outcome(call, json!({"status": "async_launched", "isAsync": true, "agentId": agent}))
    }

    /// One progress record for each record of an agent.
    pub fn progress(self, call: &str, agent: &Log) -> Log {
        agent.records.iter().fold(self, |log, record| {
            let fields = ["type", "message", "uuid", "timestamp", "requestId"];
            let nested: serde_json::Map<_, _> =
                fields.iter().filter_map(|&key| Some((key.to_owned(), record.get(key)?.clone()))).collect();
            log.record(json!({"type": "progress", "parentToolUseID": call,
                "data": {"type": "agent_progress", "agentId": agent.name, "message": nested}}))
        })
    }

    pub fn api_error(self, error: &str) -> Log {
        let id = format!("{}-error-{}", self.name, self.records.len());
        self.line(&id, text(error), [0; 4], Some("stop_sequence"))
            .by("<synthetic>")
            .with(json!({"isApiErrorMessage": true}))
    }

    pub fn compaction(self, trigger: &str, before: u64, after: Option<u64>) -> Log {
        self.record(json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null,
            "compactMetadata": {"trigger": trigger, "preTokens": before, "postTokens": after}}))
            .prompt("This session is being continued.")
            .with(json!({"isCompactSummary": true}))
    }

    pub fn attachment(self, fields: Value) -> Log {
        self.record(json!({"type": "attachment", "attachment": fields}))
    }

    /// The call, its result and a text of 400 characters.
    pub fn skill(self, call: &str, name: &str) -> Log {
        self.call(call, "Skill", json!({"skill": name}))
            .result(call, &format!("Launching skill: {name}"))
            .user(json!([text(&skill_text(name, 400))]))
            .with(json!({"isMeta": true, "sourceToolUseID": call}))
    }

    pub fn preload(self, name: &str, chars: usize) -> Log {
        let tags = format!(
            "<command-message>{name}</command-message>\n<command-name>{name}</command-name>\n\
             <skill-format>true</skill-format>"
        );
        self.user(json!([text(&tags), text(&skill_text(name, chars))]))
    }

    /// `/name args`, without the text that follows it.
    pub fn command(self, name: &str, args: &str) -> Log {
        self.prompt(&format!(
            "<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n\
             <command-args>{args}</command-args>"
        ))
    }

    pub fn typed(self, name: &str, args: &str) -> Log {
        self.command(name, args).user(json!([text(&skill_text(name, 300))])).with(json!({"isMeta": true}))
    }

    pub fn lines(&self) -> Vec<String> {
        self.records.iter().map(Value::to_string).collect()
    }

    pub fn text(&self) -> String {
        self.lines().into_iter().map(|line| line + "\n").collect()
    }
}
