//! Invented MassGen logs. Times are seconds after 10:00 local time, in a zone five and a half hours ahead of UTC.

use serde_json::{Value, json};

pub type Files = Vec<(String, String)>;

pub const KEY: &str = "FAKE-KEY-planted-in-test";
pub const LOG: &str = ".massgen/massgen_logs/log_20260301_100000_000001";
pub const ATTEMPT: &str = ".massgen/massgen_logs/log_20260301_100000_000001/turn_1/attempt_1";
pub const SUBAGENT_LOGS: &str = ".massgen/subagent_logs/sa_00c0ffee/subagents";

/// 2026-03-01T04:30:00Z.
const EPOCH: u32 = 1_772_339_400;

pub fn local(second: u32) -> String {
    format!("2026-03-01T{:02}:{:02}:{:02}", 10 + second / 3600, second / 60 % 60, second % 60)
}

pub fn log_name(second: u32) -> String {
    format!("log_20260301_{}_000001", local(second)[11..].replace(':', ""))
}

/// Where a peer's subagent works.
pub fn workspace(peer: &str, id: &str) -> String {
    format!(".massgen/workspaces/of_{peer}/subagents/{id}")
}

pub fn round(start: u32, end: u32, outcome: &str, input: u64, tool_calls: u64) -> Value {
    json!({"outcome": outcome, "start_time": EPOCH + start, "end_time": EPOCH + end, "input_tokens": input,
        "output_tokens": 10, "estimated_cost": input as f64 / 1e6, "tool_calls_count": tool_calls,
        "context_window_size": 100_000, "context_usage_pct": input as f64 / 1000.0})
}

/// An entry of a blocking spawn's result.
pub fn returned(peer: &str, id: &str, status: &str) -> Value {
    json!({"subagent_id": id, "status": status, "workspace": format!("/srv/mill/{}/workspace", workspace(peer, id)),
        "execution_time_seconds": 30, "token_usage": {"input_tokens": 700, "output_tokens": 7, "estimated_cost": 0.5},
        "log_path": format!("/srv/mill/{SUBAGENT_LOGS}/{id}/full_logs/events.jsonl")})
}

/// The three files of an attempt.
#[derive(Clone)]
pub struct Attempt {
    start: u32,
    pub events: String,
    pub status: Value,
    pub metadata: String,
}

impl Attempt {
    /// Each peer has used the given input tokens, 100 output tokens and a dollar per million.
    pub fn new(start: u32, peers: &[(&str, u64)]) -> Self {
        let log_dir = format!(".massgen/massgen_logs/{}/turn_1/attempt_1", log_name(start));
        let meta = json!({"start_time": EPOCH + start, "log_dir": log_dir, "question": "Plan a mill."});
        let mut status = json!({"finish_reason": "in_progress", "meta": meta, "agents": {}});
        let mut metadata = format!("query: Plan a mill.\ntimestamp: '{}'\nconfig:\n  agents:\n", local(start));
        for &(id, input) in peers {
            status["agents"][id] = json!({"workspace_paths": {"workspace": format!("/srv/mill/.massgen/workspaces/of_{id}")},
                "token_usage": {"input_tokens": input, "output_tokens": 100, "estimated_cost": input as f64 / 1e6}});
            metadata += &format!(
                "  - backend:\n      api_key: {KEY}\n      model: model-{id}\n      type: openai\n    id: {id}\n"
            );
        }
        metadata += "cli_args:\n  session_id: null\nmassgen_version: 0.1.97\nworking_directory: /srv/mill\n";
        let begun = Attempt { start, events: String::new(), status, metadata }.begin(start);
        peers.iter().fold(begun, |attempt, (id, _)| attempt.event(start, "round_start", id, json!({})))
    }

    /// The log of a subagent with one peer, which answers ten seconds after it starts.
    pub fn child(start: u32, peer: &str, id: &str, input: u64) -> Self {
        let mut child = Attempt::new(start, &[("inner", input)])
            .tool(start + 1, "inner", "c1", "write_file", json!({"path": "a.md"}), "Written.")
            .event(start + 9, "answer_submitted", "inner", json!({"content": format!("From {id}.")}))
            .event(start + 10, "answer_locked", "inner", json!({}));
        child.metadata = child.metadata.replace("/srv/mill", &format!("/srv/mill/{}/workspace", workspace(peer, id)));
        child
    }

    pub fn begin(self, at: u32) -> Self {
        self.event(at, "system_status", "", json!({"message": "Initializing coordination..."}))
    }

    pub fn event(mut self, at: u32, event_type: &str, agent: &str, data: Value) -> Self {
        let timestamp = format!("{}.000{:03}", local(at), self.events.lines().count());
        let agent = Some(agent).filter(|agent| !agent.is_empty());
        let rest = json!({"agent_id": agent, "round_number": 0, "data": data}).to_string();
        self.events += &format!("{{\"timestamp\": \"{timestamp}\", \"event_type\": \"{event_type}\", {}\n", &rest[1..]);
        self.status["meta"]["last_updated"] = json!(EPOCH + at);
        self
    }

    pub fn call(self, at: u32, agent: &str, id: &str, tool: &str, args: Value) -> Self {
        self.event(
            at,
            "tool_start",
            agent,
            json!({"tool_id": id, "tool_name": format!("mcp__x__{tool}"), "args": args}),
        )
    }

    /// Like MassGen, it logs success whatever the result says.
    pub fn result(self, at: u32, agent: &str, id: &str, tool: &str, result: impl ToString) -> Self {
        let data = json!({"tool_id": id, "tool_name": format!("mcp__x__{tool}"), "result": result.to_string(),
            "status": "success", "is_error": false});
        self.event(at, "tool_complete", agent, data)
    }

    pub fn tool(self, at: u32, agent: &str, id: &str, tool: &str, args: Value, result: impl ToString) -> Self {
        self.call(at, agent, id, tool, args).result(at + 1, agent, id, tool, result)
    }

    pub fn open_spawn(self, at: u32, peer: &str, id: &str) -> Self {
        let tasks = json!({"tasks": [{"task": format!("Study {id}."), "subagent_id": id}]});
        self.call(at, peer, &format!("spawn{at}"), "spawn_subagents", tasks)
    }

    /// A blocking spawn that returns after 30 seconds.
    pub fn spawn(self, at: u32, peer: &str, id: &str, status: &str) -> Self {
        let result = json!({"success": status == "completed", "results": [returned(peer, id, status)]});
        self.open_spawn(at, peer, id).result(at + 30, peer, &format!("spawn{at}"), "spawn_subagents", result)
    }

    pub fn won_by(mut self, at: u32, winner: &str) -> Self {
        (self.status["finish_reason"], self.status["results"]) = (json!("completed"), json!({"winner": winner}));
        self.event(at, "final_presentation_start", winner, json!({}))
            .event(at + 1, "final_answer", winner, json!({"content": "Build it by the river."}))
            .event(at + 1, "answer_locked", winner, json!({}))
    }

    pub fn with(mut self, agent: &str, field: &str, value: Value) -> Self {
        self.status["agents"][agent][field] = value;
        self
    }

    pub fn files(&self, folder: &str) -> Files {
        let status = serde_json::to_string_pretty(&self.status).unwrap();
        [("events.jsonl", &self.events), ("status.json", &status), ("execution_metadata.yaml", &self.metadata)]
            .map(|(name, text)| (format!("{folder}/{name}"), text.clone()))
            .into()
    }

    /// In a `log_*` folder of its own, below `folder`.
    pub fn in_project(&self, folder: &str) -> Files {
        self.files(&format!("{folder}.massgen/massgen_logs/{}/turn_1/attempt_1", log_name(self.start)))
    }

    /// Where a subagent writes it, or in a copy of that folder.
    pub fn in_workspace(&self, subagent_folder: &str) -> Files {
        self.in_project(&format!("{subagent_folder}/workspace/"))
    }

    /// Where it is put when the subagent has ended.
    pub fn in_full_logs(&self, id: &str) -> Files {
        self.files(&format!("{SUBAGENT_LOGS}/{id}/full_logs"))
    }
}

pub fn file(path: &str, text: impl ToString) -> Files {
    vec![(path.to_owned(), text.to_string())]
}

pub fn conversation(id: &str, at: u32, task: &str) -> Files {
    let messages = json!([{"timestamp": local(at), "role": "user", "content": task}]);
    file(&format!("{SUBAGENT_LOGS}/{id}/conversation.json"), messages)
}

/// A finished run in the layout of 0.1.97: `a` spawns `soil`, whose log is also in two copies of the workspace.
pub fn finished_run() -> Files {
    let run = Attempt::new(0, &[("a", 5000), ("b", 3000)])
        .event(2, "text", "b", json!({"content": "Let me "}))
        .event(3, "text", "b", json!({"content": "think."}))
        .spawn(10, "a", "soil", "completed")
        .event(45, "answer_submitted", "a", json!({"content": "By the river."}))
        .event(46, "agent_restart", "b", json!({"restart_reason": "new answer"}))
        .event(50, "vote", "b", json!({"target_id": "a", "reason": "It has water."}))
        .won_by(60, "a");
    let soil = Attempt::child(12, "a", "soil", 700);
    [
        run.files(ATTEMPT),
        soil.in_full_logs("soil"),
        conversation("soil", 10, "Study soil."),
        soil.in_workspace(&format!("{ATTEMPT}/a/20260301_100045_000001/workspace/subagents/soil")),
        soil.in_workspace(&format!("{ATTEMPT}/final/a/workspace/subagents/soil")),
    ]
    .concat()
}

/// What is seen when only `folder` is dropped.
pub fn dropped(files: &Files, folder: &str) -> Files {
    let name = folder.rsplit('/').next().unwrap();
    let inside =
        |(path, text): &(String, String)| Some((format!("{name}{}", path.strip_prefix(folder)?), text.clone()));
    files.iter().filter_map(inside).collect()
}

pub fn without(files: &Files, part: &str) -> Files {
    files.iter().filter(|(path, _)| !path.contains(part)).cloned().collect()
}
