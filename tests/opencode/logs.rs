//! Invented OpenCode sessions, as exports and as the package presents stored ones.

use serde_json::{Value, json};

const START_MS: u64 = 1_796_000_000_000;

pub fn id(number: u64) -> String {
    format!("ses_{number:012x}InventedInvent")
}

#[derive(Clone)]
pub struct Chat {
    pub info: Value,
    /// Each message's own fields, and its parts.
    pub messages: Vec<(Value, Vec<Value>)>,
    is_version_2: bool,
    now: u64,
}

impl Chat {
    /// It is created `number` seconds after the first.
    pub fn new(number: u64, is_version_2: bool) -> Self {
        let now = START_MS + 1000 * number;
        let info =
            json!({"id": id(number), "title": "Mend the nets", "directory": "/work/harbour", "time": {"created": now}});
        Chat { info, messages: Vec::new(), is_version_2, now }
    }

    pub fn child_of(mut self, parent: u64, agent: &str) -> Self {
        (self.info["parentID"], self.info["agent"]) = (json!(id(parent)), json!(agent));
        self
    }

    /// Its copies get new ids.
    pub fn fork(&self, number: u64) -> Self {
        Chat { messages: self.messages.clone(), ..Chat::new(number, self.is_version_2) }
    }

    pub fn message(mut self, kind: &str, mut fields: Value, parts: Vec<Value>) -> Self {
        self.now += 100;
        fields[if self.is_version_2 { "type" } else { "role" }] = json!(kind);
        fields["time"] = json!({"created": self.now, "completed": self.now + 90});
        self.messages.push((fields, parts));
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        match self.is_version_2 {
            true => self.message("user", json!({"text": text}), vec![]),
            false => self.message("user", json!({}), vec![json!({"type": "text", "text": text})]),
        }
    }

    /// The tokens are input, output, reasoning, cache read and cache write.
    pub fn response(self, finish: &str, tokens: [u64; 5], parts: Vec<Value>) -> Self {
        let [input, output, reasoning, read, write] = tokens;
        let mut fields = json!({"finish": finish, "cost": 0.5});
        fields["tokens"] =
            json!({"input": input, "output": output, "reasoning": reasoning, "cache": {"read": read, "write": write}});
        if self.is_version_2 {
            fields["model"] = json!({"id": "gpt-5.5", "providerID": "openai"});
        } else {
            (fields["modelID"], fields["providerID"]) = (json!("gpt-5.5"), json!("openai"));
            fields["tokens"]["total"] = json!(tokens.iter().sum::<u64>());
        }
        self.message("assistant", fields, parts)
    }

    pub fn reply(self, text: &str, tokens: [u64; 5]) -> Self {
        self.response("stop", tokens, vec![json!({"type": "text", "text": text})])
    }

    /// Changes the latest message.
    pub fn with(mut self, change: impl FnOnce(&mut Value, &mut Vec<Value>)) -> Self {
        let (fields, parts) = self.messages.last_mut().unwrap();
        change(fields, parts);
        self
    }

    pub fn call(self, name: &str, input: Value, output: &str, metadata: Value) -> Self {
        let (id, from, to) = (format!("call_at{}x", self.now), self.now + 120, self.now + 180);
        let mut state = json!({"status": "completed", "input": input, "metadata": metadata});
        let part = if self.is_version_2 {
            state["content"] = json!([{"type": "text", "text": output}]);
            json!({"type": "tool", "id": id, "name": name, "state": state, "time": {"created": from, "completed": to}})
        } else {
            (state["output"], state["time"]) = (json!(output), json!({"start": from, "end": to}));
            json!({"type": "tool", "callID": id, "tool": name, "state": state})
        };
        let input_tokens = 1000 + 400 * self.messages.len() as u64;
        self.response("tool-calls", [input_tokens, 20, 0, 0, 0], vec![part])
    }

    pub fn dispatch(self, child: u64, agent: &str) -> Self {
        match self.is_version_2 {
            true => self.call(
                "subagent",
                json!({"agent": agent, "description": "Mend"}),
                "Done.",
                json!({"sessionID": id(child)}),
            ),
            false => self.call(
                "task",
                json!({"subagent_type": agent, "description": "Mend"}),
                "Done.",
                json!({"sessionId": id(child)}),
            ),
        }
    }

    pub fn compact(self, is_automatic: bool) -> Self {
        let tokens = [3000, 70, 0, 0, 0];
        if !self.is_version_2 {
            let asked = self.message("user", json!({}), vec![json!({"type": "compaction", "auto": is_automatic})]);
            return asked.reply("So far.", tokens).with(|fields, _| fields["summary"] = json!(true));
        }
        self.response("", tokens, vec![]).with(|fields, _| {
            (fields["type"], fields["summary"]) = (json!("compaction"), json!("So far."));
            fields["reason"] = json!(if is_automatic { "auto" } else { "manual" });
        })
    }

    fn own_id(&self) -> &str {
        self.info["id"].as_str().unwrap()
    }

    fn records(&self) -> impl Iterator<Item = Value> {
        self.messages.iter().enumerate().map(|(at, (fields, parts))| {
            json!({"id": format!("msg_{at}{}", &self.own_id()[4..]), "info": fields, "parts": parts})
        })
    }

    pub fn stored(&self) -> (String, Vec<u8>) {
        let lines = [json!({"opencodeSession": self.info})].into_iter().chain(self.records());
        let text: String = lines.map(|line| format!("{line}\n")).collect();
        (format!("opencode/opencode.db/{}/{}.jsonl", id(0), self.own_id()), text.into_bytes())
    }

    pub fn export(&self) -> (String, Vec<u8>) {
        let message = |record: Value| {
            let mut info = record["info"].clone();
            info["id"] = record["id"].clone();
            if !self.is_version_2 {
                return json!({"info": info, "parts": record["parts"]});
            }
            info["content"] = record["parts"].clone();
            info
        };
        let export = json!({"info": self.info, "messages": self.records().map(message).collect::<Vec<_>>()});
        (format!("exports/{}.json", self.own_id()), format!("{export:#}").into_bytes())
    }
}
