//! Writes invented chats. One is named by the second in which it starts, and each message takes one more.

use serde_json::{Value, json};

pub const CHATS: &str = ".gemini/tmp/bakery/chats";

#[derive(Clone)]
pub struct Chat {
    pub lines: Vec<Value>,
    /// Without its ending.
    pub path: String,
    second: u64,
}

pub fn id(second: u64) -> String {
    format!("{second:08x}-0000-4000-8000-000000000000")
}

fn time(second: u64) -> String {
    format!("2026-12-01T{:02}:{:02}:{:02}.000Z", second / 3600, second / 60 % 60, second % 60)
}

pub fn with(mut value: Value, fields: Value) -> Value {
    value.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    value
}

pub fn call(id: &str, name: &str, arguments: Value, status: &str, output: &str) -> Value {
    let response = if status == "success" { json!({"output": output}) } else { json!({"error": output}) };
    let result =
        (status != "scheduled").then(|| json!([{"functionResponse": {"id": id, "name": name, "response": response}}]));
    json!({"id": id, "name": name, "args": arguments, "status": status, "result": result})
}

pub fn activation(id: &str, skill: &str) -> Value {
    call(id, "activate_skill", json!({"name": skill}), "success", "<activated_skill>Knead.</activated_skill>")
}

/// One that ran to its end, for this reason.
pub fn dispatch(agent: u64, task: &str, reason: &str) -> Value {
    let output = format!("Subagent 'baker' finished.\nTermination Reason: {reason}\nResult:\nEnded by {reason}.");
    let call =
        call(&format!("c{agent}"), "invoke_agent", json!({"agent_name": "baker", "prompt": task}), "success", &output);
    let shown =
        json!({"isSubagentProgress": true, "agentName": "baker", "state": "completed", "terminateReason": reason});
    with(call, json!({"agentId": id(agent), "resultDisplay": shown}))
}

impl Chat {
    pub fn main(second: u64) -> Self {
        let header = json!({"sessionId": id(second), "projectHash": "0f", "startTime": time(second), "kind": "main"});
        Chat { lines: vec![header], path: format!("{CHATS}/session-2026-12-01T00-00-{second:08x}"), second }
    }

    pub fn subagent(second: u64, task: &str) -> Self {
        let chat = Chat { path: format!("{CHATS}/{}/{}", id(0), id(second)), ..Chat::main(second) };
        chat.with_header(json!({"kind": "subagent"})).prompt(task)
    }

    pub fn with_header(mut self, fields: Value) -> Self {
        self.lines[0] = with(self.lines[0].take(), fields);
        self
    }

    pub fn at(self, second: u64) -> Self {
        Chat { second, ..self }
    }

    pub fn line(mut self, line: Value) -> Self {
        self.lines.push(line);
        self
    }

    pub fn message(mut self, kind: &str, fields: Value) -> Self {
        self.second += 1;
        let id = format!("m-{}-{}", self.second, Value::from(self.lines.clone()).to_string().len());
        let message = json!({"id": id, "timestamp": time(self.second), "type": kind});
        self.line(with(message, fields))
    }

    pub fn note(self, kind: &str, text: &str) -> Self {
        self.message(kind, json!({"content": text}))
    }

    pub fn prompt(self, text: &str) -> Self {
        self.message("user", json!({"content": [{"text": text}]}))
    }

    /// Input, cached input, output and thoughts, as logged.
    pub fn reply(self, text: &str, [input, cached, output, thoughts]: [u64; 4]) -> Self {
        let tokens = json!({"input": input, "cached": cached, "output": output, "thoughts": thoughts, "tool": 0});
        self.message("gemini", json!({"content": text, "tokens": tokens, "model": "gemini-3.1-pro-preview"}))
    }

    /// Writes the latest message again with these calls, which end five seconds later.
    pub fn attach(mut self, calls: &[Value]) -> Self {
        let message = self.lines.last().unwrap().clone();
        self.second += 5;
        let calls: Vec<_> =
            calls.iter().map(|call| with(call.clone(), json!({"timestamp": time(self.second)}))).collect();
        self.line(with(message, json!({"toolCalls": calls})))
    }

    /// A response as it is written three times, and the message that repeats its results.
    pub fn calls(self, calls: &[Value]) -> Self {
        let waiting =
            |call: &Value| json!({"id": call["id"], "name": call["name"], "args": call["args"], "status": "scheduled"});
        let chat =
            self.reply("", [1000, 0, 10, 0]).attach(&calls.iter().map(waiting).collect::<Vec<_>>()).attach(calls);
        let results: Vec<_> = calls.iter().filter_map(|call| call["result"].get(0)).collect();
        if results.is_empty() { chat } else { chat.message("user", json!({"content": results})) }
    }

    pub fn complete(self) -> Self {
        self.calls(&[call("end", "complete_task", json!({"result": "Proofed."}), "success", "Submitted.")])
    }

    /// The summary and a copy of the latest prompt, as lines or as one history.
    pub fn compress(self, is_one_line: bool, note: &str) -> Self {
        let (second, count) = (self.second, self.lines.len());
        let chat = self.prompt("<state_snapshot>Rye so far.</state_snapshot>").at(second).note("gemini", "Got it.");
        let mut chat = chat.at(second).prompt("A kept prompt");
        let last = match is_one_line {
            true => json!({"$set": {"messages": chat.lines.split_off(count)}}),
            false => json!({"$patch": {"removeIds": [chat.lines[1]["id"]]}}),
        };
        chat.line(last).at(second).note("info", note)
    }

    /// The latest version of each.
    pub fn messages(&self) -> Vec<Value> {
        let mut messages: Vec<_> = self.lines.iter().rev().filter(|line| line["id"].is_string()).cloned().collect();
        messages.dedup_by(|a, b| a["id"] == b["id"]);
        messages.into_iter().rev().collect()
    }

    pub fn file(&self) -> (String, Vec<u8>) {
        (format!("{}.jsonl", self.path), self.lines.iter().flat_map(|line| format!("{line}\n").into_bytes()).collect())
    }

    /// As it was written before 0.39.
    pub fn document(&self) -> (String, Vec<u8>) {
        let header = format!("{:#}", self.lines[0]);
        let text =
            format!("{},\n\"messages\": {:#}\n}}", header.trim_end_matches(['}', '\n']), Value::from(self.messages()));
        (format!("{}.json", self.path), text.into_bytes())
    }
}
