//! Writes invented rollouts. A thread is named by the second in which it starts, and each line takes one more.

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Rollout {
    pub id: String,
    pub lines: Vec<Value>,
    pub path: String,
    second: u64,
    /// It has usage records and items. Otherwise it has only counts and events.
    is_new: bool,
    total: u64,
    last_count: Value,
}

/// A version 7 UUID made in that second.
pub fn id(second: u64) -> String {
    format!("01a20000-{second:04x}-7000-8000-000000000000")
}

fn time(second: u64) -> String {
    format!("2026-12-01T{:02}:{:02}:{:02}.000Z", second / 3600, second / 60 % 60, second % 60)
}

impl Rollout {
    pub fn start(second: u64, is_new: bool) -> Self {
        let (id, version) = (id(second), if is_new { "0.177.3" } else { "0.128.0" });
        let meta = json!({"id": id, "timestamp": time(second), "cwd": "/work/bakery", "cli_version": version,
            "source": "cli", "git": {"branch": "rye"}, "base_instructions": {"text": "You are a coding agent."}});
        let path = format!(".codex/sessions/2026/12/01/rollout-2026-12-01T00-00-00-{id}.jsonl");
        let rollout = Rollout { id, lines: vec![], path, second, is_new, total: 0, last_count: Value::Null };
        rollout.line("session_meta", meta)
    }

    pub fn new(second: u64) -> Self {
        Self::start(second, true)
    }

    pub fn old(second: u64) -> Self {
        Self::start(second, false)
    }

    pub fn with_meta(mut self, fields: Value) -> Self {
        self.lines[0]["payload"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }

    pub fn child_of(self, parent: u64, role: &str) -> Self {
        let path = self.is_new.then(|| format!("/root/{role}_job"));
        let spawn =
            json!({"parent_thread_id": id(parent), "agent_nickname": "Rye", "agent_role": role, "agent_path": path});
        self.with_meta(json!({"source": {"subagent": {"thread_spawn": spawn}}}))
    }

    /// Copies all of the original, under fresh timestamps.
    pub fn copying(mut self, original: &Rollout) -> Self {
        self.lines.extend(original.lines.iter().cloned().map(|mut line| {
            line["timestamp"] = time(self.second).into();
            line
        }));
        (self.total, self.last_count) = (original.total, original.last_count.clone());
        self.with_meta(json!({"forked_from_id": original.id}))
    }

    pub fn continuing(mut self, original: &Rollout) -> Self {
        (self.total, self.last_count) = (original.total, original.last_count.clone());
        self.with_meta(
            json!({"history_base": {"thread_id": original.id, "end_ordinal_exclusive": original.lines.len()}}),
        )
    }

    pub fn at(self, second: u64) -> Self {
        Rollout { second, ..self }
    }

    pub fn line(mut self, kind: &str, payload: Value) -> Self {
        self.lines.push(
            json!({"timestamp": time(self.second), "ordinal": self.lines.len(), "type": kind, "payload": payload}),
        );
        self.second += 1;
        self
    }

    pub fn event(self, payload: Value) -> Self {
        self.line("event_msg", payload)
    }

    pub fn item(self, item: Value) -> Self {
        self.event(json!({"type": "item_completed", "item": item}))
    }

    pub fn message(self, role: &str, text: &str) -> Self {
        self.line(
            "response_item",
            json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}),
        )
    }

    pub fn begin(self, turn: &str) -> Self {
        self.event(json!({"type": "task_started", "turn_id": turn, "model_context_window": 258_400}))
            .line("turn_context", json!({"model": "gpt-5.5"}))
    }

    pub fn turn(self, prompt: &str) -> Self {
        let turn = id(self.second);
        self.begin(&turn).prompt(prompt)
    }

    pub fn prompt(self, text: &str) -> Self {
        let log = self.message("user", text);
        match log.is_new {
            true => log.item(json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]})),
            false => log.event(json!({"type": "user_message", "message": text})),
        }
    }

    pub fn skill(self, name: &str) -> Self {
        self.message(
            "user",
            &format!("<skill>\n<name>{name}</name>\n<path>/skills/{name}/SKILL.md</path>\nKnead.\n</skill>"),
        )
    }

    /// The latest count again, as old versions write it before each response.
    pub fn repeat_count(self) -> Self {
        let info = self.last_count.clone();
        self.event(json!({"type": "token_count", "info": info}))
    }

    pub fn usage_record(self, response: &str, usage: Value) -> Self {
        let record = json!({"thread_id": self.id, "response_id": response, "model": "gpt-5.5", "usage": usage});
        self.line("token_usage_record", record)
    }

    /// Input, cached input and output, as logged.
    pub fn paid(mut self, [input, cached, output]: [u64; 3]) -> Self {
        let usage = json!({"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output,
            "reasoning_output_tokens": output / 2, "total_tokens": input + output});
        self.total += input + output;
        self.last_count = json!({"last_token_usage": usage, "total_token_usage": {"total_tokens": self.total}});
        let response = format!("resp_{}_{}", self.id, self.second);
        if self.is_new { self.usage_record(&response, usage) } else { self.repeat_count() }.repeat_count()
    }

    pub fn call(self, id: &str, name: &str, input: Value) -> Self {
        let payload = match input {
            Value::String(_) => json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input}),
            _ => json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()}),
        };
        self.line("response_item", payload)
    }

    pub fn result(self, id: &str, output: Value) -> Self {
        let output = if output.is_object() { output.to_string().into() } else { output };
        self.line("response_item", json!({"type": "function_call_output", "call_id": id, "output": output}))
    }

    /// A response with one call, and its result.
    pub fn uses(self, id: &str, name: &str, input: Value, output: Value) -> Self {
        self.call(id, name, input).paid([1000, 0, 10]).result(id, output)
    }

    pub fn shell(self, id: &str, command: &str, code: i32, output: &str) -> Self {
        let output = format!("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}");
        self.uses(id, "exec_command", json!({"cmd": command}), output.into())
    }

    pub fn spawn(self, call: &str, role: &str, child: u64) -> Self {
        let log = self
            .call(call, "spawn_agent", json!({"agent_type": role, "message": "Proof the dough."}))
            .paid([1000, 0, 10]);
        match log.is_new {
            true => {
                log.activity(call, "started", child).result(call, json!({"task_name": format!("/root/{role}_job")}))
            }
            false => log.result(call, json!({"agent_id": id(child), "nickname": "Rye"})),
        }
    }

    pub fn activity(self, call: &str, kind: &str, child: u64) -> Self {
        self.item(json!({"type": "SubAgentActivity", "id": call, "kind": kind, "agent_thread_id": id(child)}))
    }

    pub fn end(self, fields: Value) -> Self {
        let mut payload = json!({"type": "task_complete", "last_agent_message": null});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.event(payload)
    }

    pub fn answer(self, text: &str, tokens: [u64; 3]) -> Self {
        self.message("assistant", text).paid(tokens).end(json!({"last_agent_message": text}))
    }

    pub fn abort(self) -> Self {
        self.event(json!({"type": "turn_aborted", "reason": "interrupted"}))
    }

    pub fn file(&self) -> (String, Vec<u8>) {
        (self.path.clone(), self.lines.iter().flat_map(|line| format!("{line}\n").into_bytes()).collect())
    }
}

pub fn script_output(header: &str, printed: &[&str]) -> Value {
    let header = format!("{header}\nWall time 0.1 seconds\nOutput:\n");
    [header.as_str()].iter().chain(printed).map(|text| json!({"type": "input_text", "text": text})).collect()
}
