//! Writes invented sessions of Pi, one entry a second. Token counts are input, output, cache reads and cache writes.

use serde_json::{Value, json};
use sidetrace::model::Timestamp;

/// $1 in, $5 out, $0.10 read and $1.25 written per million tokens.
pub const HAIKU: &str = "claude-haiku-4-5";
pub const FOLDER: &str = ".pi/agent/sessions/--srv-mill--";
const START_MS: i64 = 1_780_304_400_000;

#[derive(Clone)]
pub struct Log {
    pub path: String,
    entries: Vec<Value>,
    /// The entry that the next one hangs under.
    pub leaf: Value,
    second: i64,
}

fn millis(second: i64) -> i64 {
    START_MS + second * 1000
}

pub fn stem(id: &str) -> String {
    format!("2026-06-01T09-00-00-000Z_{id}")
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn usage([input, output, read, write]: [u64; 4]) -> Value {
    json!({"input": input, "output": output, "cacheRead": read, "cacheWrite": write, "cost": {"total": 0}})
}

impl Log {
    pub fn new(id: &str, second: i64) -> Log {
        let header = json!({"type": "session", "version": 3, "id": id, "cwd": "/srv/mill",
            "timestamp": Timestamp::from_millis(millis(second))});
        Log { path: format!("{FOLDER}/{}.jsonl", stem(id)), entries: vec![header], leaf: Value::Null, second }
    }

    /// A later session that begins with a copy of all of this one.
    pub fn fork(&self, id: &str) -> Log {
        let mut fork = Log::new(id, self.second + 100).with("/parentSession", json!(self.path));
        fork.entries.extend(self.entries[1..].iter().cloned());
        Log { leaf: self.leaf.clone(), ..fork }
    }

    pub fn saved_as(self, path: String) -> Log {
        Log { path, ..self }
    }

    pub fn back_to(self, leaf: &Value) -> Log {
        Log { leaf: leaf.clone(), ..self }
    }

    /// Sets a field of the last entry.
    pub fn with(mut self, pointer: &str, value: Value) -> Log {
        let last = self.entries.last_mut().unwrap();
        *pointer.split('/').skip(1).fold(last, |inner, key| &mut inner[key]) = value;
        self
    }

    pub fn entry(mut self, entry: Value) -> Log {
        self.second += 1;
        self.entries.push(entry);
        let (id, time) = (json!(format!("{:08x}", self.second)), Timestamp::from_millis(millis(self.second)));
        let parent = std::mem::replace(&mut self.leaf, id.clone());
        self.with("/id", id).with("/parentId", parent).with("/timestamp", json!(time))
    }

    pub fn message(self, message: Value) -> Log {
        let time = millis(self.second + 1);
        self.entry(json!({"type": "message", "message": message})).with("/message/timestamp", json!(time))
    }

    pub fn system(self) -> Log {
        let sections = json!({"preamble": "You help in a mill.",
            "project_context": "<project_instructions path=\"/srv/mill/AGENTS.md\">\nOil the gears.\n</project_instructions>",
            "skills": "<available_skills><skill><name>sieve</name></skill><skill><name>weigh</name></skill></available_skills>"});
        self.message(json!({"role": "system", "content": "", "sections": sections, "toolsAdded": [{"name": "read"}]}))
    }

    pub fn prompt(self, prompt: &str) -> Log {
        self.message(json!({"role": "user", "content": [text(prompt)]}))
    }

    pub fn response(self, content: Value, tokens: [u64; 4], stop_reason: &str) -> Log {
        let id = format!("msg_{}", self.second);
        self.message(json!({"role": "assistant", "content": content, "model": HAIKU, "usage": usage(tokens),
            "stopReason": stop_reason, "responseId": id}))
    }

    pub fn reply(self, tokens: [u64; 4]) -> Log {
        self.response(json!([text("Done.")]), tokens, "stop")
    }

    pub fn error(self, error: &str) -> Log {
        self.response(json!([]), [0; 4], "error").with("/message/errorMessage", json!(error))
    }

    pub fn call(self, id: &str, name: &str, arguments: Value, tokens: [u64; 4]) -> Log {
        self.response(json!([{"type": "toolCall", "id": id, "name": name, "arguments": arguments}]), tokens, "toolUse")
    }

    pub fn result(self, id: &str, output: &str) -> Log {
        self.message(json!({"role": "toolResult", "toolCallId": id, "toolName": "tool", "content": [text(output)]}))
    }

    /// A call of `subagent` for 100 tokens in and 10 out, with this item in its result.
    pub fn subagent(self, id: &str, mut item: Value) -> Log {
        (item["agent"], item["task"]) = (json!("miller"), json!("Grind."));
        (self.call(id, "subagent", json!({"agent": "miller", "task": "Grind."}), [100, 10, 0, 0]).result(id, "Ground."))
            .with("/message/details", json!({"results": [item]}))
    }

    pub fn compaction(self, tokens: [u64; 4]) -> Log {
        self.entry(json!({"type": "compaction", "summary": "We milled.", "tokensBefore": 9000, "usage": usage(tokens)}))
    }

    /// As another session's result holds them.
    pub fn messages(&self) -> Value {
        self.entries.iter().filter_map(|entry| entry.get("message").cloned()).collect()
    }

    pub fn file(&self) -> (String, Vec<u8>) {
        (self.path.clone(), self.entries.iter().flat_map(|entry| format!("{entry}\n").into_bytes()).collect())
    }
}
