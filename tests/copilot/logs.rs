//! Writes invented events of Copilot CLI, one a second. Token counts are all input, output, and cache reads.

use serde_json::{Value, json};
use sidetrace::model::Timestamp;

/// $1 in, $5 out and $0.10 read per million tokens.
pub const HAIKU: &str = "claude-haiku-4.5";

#[derive(Clone)]
pub struct Log {
    id: String,
    events: Vec<Value>,
    /// Whose events follow. Empty for main.
    agent: String,
    second: i64,
}

pub fn usage([input, output, read]: [u64; 3]) -> Value {
    json!({"model": HAIKU, "inputTokens": input, "outputTokens": output, "cacheReadTokens": read})
}

fn metrics(requests: u64, tokens: [u64; 3]) -> Value {
    json!({HAIKU: {"requests": {"count": requests}, "usage": usage(tokens)}})
}

impl Log {
    pub fn new(id: &str, second: i64) -> Log {
        let start = json!({"sessionId": id, "copilotVersion": "1.0.102", "selectedModel": HAIKU,
            "context": {"cwd": "/srv/mill", "branch": "rye"}});
        Log { id: id.to_owned(), events: Vec::new(), agent: String::new(), second }.event("session.start", start)
    }

    /// A later session that begins with a copy of all of this one.
    pub fn fork(&self, id: &str) -> Log {
        let mut fork = Log::new(id, self.second + 100);
        fork.events.extend(self.events[1..].iter().cloned());
        fork.event("session.info", json!({"infoType": "fork", "message": "Forked from another."})).resume()
    }

    pub fn by(self, agent: &str) -> Log {
        Log { agent: agent.to_owned(), ..self }
    }

    pub fn event(mut self, kind: &str, data: Value) -> Log {
        self.second += 1;
        let time = Timestamp::from_millis(1_780_304_400_000 + self.second * 1000);
        let id = format!("{}-{}", self.id, self.second);
        let mut event = json!({"type": kind, "data": data, "id": id, "timestamp": time, "parentId": null});
        if !self.agent.is_empty() {
            event["agentId"] = json!(self.agent);
        }
        self.events.push(event);
        self
    }

    pub fn resume(self) -> Log {
        self.event("session.resume", json!({}))
    }

    pub fn system(self) -> Log {
        let content = "You help in a mill.<custom_instruction>Oil the gears.</custom_instruction>\
            <available_skills><skill><name>sieve</name></skill></available_skills>";
        self.event("system.message", json!({"content": content}))
    }

    pub fn prompt(self, text: &str) -> Log {
        self.event("user.message", json!({"content": text}))
    }

    /// What 1.0.102 logs before each response.
    pub fn paid(self, tokens: [u64; 3]) -> Log {
        let mut usage = usage(tokens);
        (usage["maxPromptTokens"], usage["toolTokenCount"]) = (json!(128_000), json!(100));
        self.event("session.usage_record", json!({"usage": usage}))
    }

    pub fn reply(self) -> Log {
        self.event("assistant.message", json!({"model": HAIKU, "content": "Done.", "toolRequests": []}))
    }

    pub fn call(self, id: &str, name: &str, arguments: Value) -> Log {
        let requests = json!([{"toolCallId": id, "name": name, "arguments": arguments}]);
        self.event("assistant.message", json!({"model": HAIKU, "content": "", "toolRequests": requests}))
            .event("tool.execution_start", json!({"toolCallId": id, "toolName": name, "arguments": arguments}))
    }

    pub fn result(self, id: &str, output: &str) -> Log {
        self.event("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": output}}))
    }

    /// Starts the agent `a` and then the call's id, whose events follow.
    pub fn dispatch(self, call: &str) -> Log {
        (self.call(call, "task", json!({"agent_type": "miller", "description": "Grind"})).by(&format!("a{call}")))
            .event("subagent.started", json!({"toolCallId": call, "agentName": "miller"}))
            .prompt("Grind.")
    }

    pub fn ended(self, is_cancelled: bool) -> Log {
        self.event("subagent.completed", json!({"cancelled": is_cancelled})).by("")
    }

    /// `agents` is empty in the oldest version.
    pub fn shutdown(self, requests: u64, tokens: [u64; 3], agents: &[(&str, u64, [u64; 3])]) -> Log {
        let of_agent = |&(id, requests, tokens): &(&str, _, _)| {
            (id.to_owned(), json!({"modelMetrics": metrics(requests, tokens)}))
        };
        let agents: serde_json::Map<_, _> = agents.iter().map(of_agent).collect();
        self.event("session.shutdown", json!({"modelMetrics": metrics(requests, tokens), "agentMetrics": agents}))
    }

    pub fn file(&self) -> (String, Vec<u8>) {
        let lines = self.events.iter().flat_map(|event| format!("{event}\n").into_bytes());
        (format!(".copilot/session-state/{}/events.jsonl", self.id), lines.collect())
    }
}
