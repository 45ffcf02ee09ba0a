//! Invented output of `claude -p`. Token counts are input, output, cache reads and cache writes.

use serde_json::{Value, json};

pub const SESSION: &str = "11111111-2222-4333-8444-555555555555";
/// $3 in and $15 out per million tokens.
pub const SONNET: &str = "claude-sonnet-4-5";
/// $1 in and $5 out.
pub const HAIKU: &str = "claude-haiku-4-5";

#[derive(Clone)]
pub struct Stream {
    pub events: Vec<Value>,
    session: String,
    /// The fields that say whose events follow.
    author: Value,
    second: usize,
}

pub fn usage([input, output, read, write]: [u64; 4]) -> Value {
    json!({"input_tokens": input, "output_tokens": output, "cache_read_input_tokens": read,
        "cache_creation_input_tokens": write})
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

impl Stream {
    pub fn new() -> Self {
        Stream::of(SESSION, 0)
    }

    pub fn of(session: &str, second: usize) -> Self {
        let stream = Stream { events: Vec::new(), session: session.to_owned(), author: json!({}), second };
        stream.main().event(json!({"type": "system", "subtype": "init", "cwd": "/srv/mill", "model": SONNET,
            "claude_code_version": "2.1.358", "skills": ["maps"]}))
    }

    pub fn main(self) -> Self {
        Stream { author: json!({"parent_tool_use_id": null}), ..self }
    }

    /// The agent that `call` started, whose id is `a` and then the call's.
    pub fn agent(self, call: &str) -> Self {
        Stream { author: json!({"parent_tool_use_id": call, "agent_id": format!("a{call}")}), ..self }
    }

    pub fn event(mut self, fields: Value) -> Self {
        self.second += 1;
        let is_message = fields.get("message").or(fields.get("event")).is_some();
        let time = format!("2026-06-01T09:{:02}:{:02}.000Z", self.second / 60, self.second % 60);
        let mut event = json!({"session_id": self.session, "uuid": format!("{}-{}", self.session, self.second)});
        event[if is_message { "timestamp" } else { "written_at" }] = json!(time);
        self.events.push(event);
        let author = if is_message { self.author.clone() } else { json!({}) };
        self.with(author).with(fields)
    }

    /// Adds to the last event.
    pub fn with(mut self, fields: Value) -> Self {
        self.events.last_mut().unwrap().as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }

    pub fn without(mut self, field: &str) -> Self {
        self.events.iter_mut().for_each(|event| _ = event.as_object_mut().unwrap().remove(field));
        self
    }

    /// Main answers with Sonnet, and an agent with Haiku.
    pub fn response(self, id: &str, block: Value, tokens: [u64; 4]) -> Self {
        let model = if self.author["parent_tool_use_id"].is_null() { SONNET } else { HAIKU };
        let message =
            json!({"id": id, "model": model, "content": [block], "stop_reason": null, "usage": usage(tokens)});
        self.event(json!({"type": "assistant", "message": message, "request_id": format!("req_{id}")}))
    }

    pub fn call(self, id: &str, name: &str, input: Value, tokens: [u64; 4]) -> Self {
        self.response(&format!("m{id}"), json!({"type": "tool_use", "id": id, "name": name, "input": input}), tokens)
    }

    pub fn user(self, block: Value) -> Self {
        self.event(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
    }

    pub fn answer(self, call: &str, output: &str) -> Self {
        self.user(json!({"type": "tool_result", "tool_use_id": call, "content": output}))
    }

    pub fn dispatch(self, call: &str, tokens: [u64; 4]) -> Self {
        let parent = self.author["agent_id"].clone();
        self.call(call, "Agent", json!({"subagent_type": "miller", "description": "Grind", "prompt": "Go."}), tokens)
            .event(json!({"type": "system", "subtype": "task_started", "task_type": "local_agent",
                "task_id": format!("a{call}"), "tool_use_id": call, "subagent_type": "miller", "parent_task_id": parent}))
    }

    pub fn notification(self, call: &str, status: &str) -> Self {
        self.event(json!({"type": "system", "subtype": "task_notification", "task_id": format!("a{call}"),
            "tool_use_id": call, "status": status, "summary": "The stone broke."}))
    }

    /// The result of a foreground dispatch, with the agent's last response.
    pub fn returned(self, call: &str, tokens: [u64; 4]) -> Self {
        self.answer(call, "Ground.")
            .with(json!({"tool_use_result": {"status": "completed", "agentId": format!("a{call}"),
            "resolvedModel": HAIKU, "content": [text("Ground.")], "usage": usage(tokens)}}))
    }

    pub fn result(self, main: [u64; 4], models: &[(&str, [u64; 4])]) -> Self {
        let total = |&(model, [input, output, read, write]): &(&str, [u64; 4])| {
            let counts = json!({"inputTokens": input, "outputTokens": output, "cacheReadInputTokens": read,
                "cacheCreationInputTokens": write, "contextWindow": 500_000});
            (model.to_owned(), counts)
        };
        let usd = models.iter().map(|(_, tokens)| tokens[0] as f64 / 1e6).sum::<f64>();
        self.event(json!({"type": "result", "subtype": "success", "is_error": false, "duration_api_ms": 900,
            "result": "All ground.", "usage": usage(main), "total_cost_usd": usd,
            "modelUsage": models.iter().map(total).collect::<serde_json::Map<_, _>>()}))
    }

    pub fn lines(&self) -> String {
        self.events.iter().map(|event| format!("{event}\n")).collect()
    }
}

/// Main starts a foreground agent, which loads a skill. The agent's last response is only in the dispatch's result.
pub fn with_one_agent() -> Stream {
    (Stream::new().dispatch("1", [1000, 2, 0, 0]))
        .agent("1")
        .user(text("Go."))
        .call("s", "Skill", json!({"skill": "maps"}), [200, 3, 0, 0])
        .answer("s", "Launching skill: maps")
        .main()
        .returned("1", [300, 40, 0, 0])
        .response("m2", text("All ground."), [1100, 1, 0, 0])
        .result([2100, 90, 0, 0], &[(SONNET, [2100, 90, 0, 0]), (HAIKU, [500, 70, 0, 0])])
}
