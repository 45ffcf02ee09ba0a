//! What a parent wrote down about one subagent: in a tool's arguments or result, an event or a file.

use super::local_time::LocalTime;
use super::paths::home;
use super::status::Tokens;
use super::{LINE_BYTES, excerpt};
use crate::model::Status;
use crate::scan::Node;
use crate::scan::preview;
use serde::{Deserialize, Serialize};

/// Each text is empty where the source does not give it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SubagentInfo {
    pub id: String,
    pub subagent_type: String,
    /// The agent that started it.
    pub parent: String,
    /// The name of that agent's workspace.
    pub workspace: String,
    /// The `sa_*` folder that holds its logs.
    pub log_home: String,
    pub time: Option<LocalTime>,
    pub duration_ms: Option<i64>,
    pub task: String,
    pub status: Status,
    pub answer: String,
    pub error: String,
    pub tokens: Tokens,
}

impl SubagentInfo {
    /// All sources use much the same field names.
    pub fn read(entry: &Node) -> SubagentInfo {
        // A listing puts the details of a finished subagent one level down.
        let end = entry.get("result").filter(|result| result.get("status").is_some()).unwrap_or(entry);
        let (status, why) = match entry.text("status") {
            "completed" | "success" => (Status::Completed, ""),
            "error" | "failed" => (Status::Failed, ""),
            "timeout" | "partial" | "completed_but_timeout" => (Status::Failed, "It ran out of time."),
            "cancelled" | "canceled" => (Status::Interrupted, "It was cancelled."),
            _ => (Status::Unfinished, ""),
        };
        let error = Some(end.text("error")).filter(|error| !error.is_empty()).unwrap_or(why);
        SubagentInfo {
            id: entry.text("subagent_id").to_owned(),
            subagent_type: preview(entry.text("subagent_type"), LINE_BYTES),
            parent: entry.first_text(&["source_agent", "parent_agent_id"]).to_owned(),
            workspace: home(entry.first_text(&["workspace", "workspace_path", "subprocess_log_dir"])).to_owned(),
            log_home: home(end.first_text(&["log_path", "status_file"])).to_owned(),
            time: LocalTime::parse(entry.first_text(&["started_at", "created_at", "timestamp"]).as_bytes()),
            duration_ms: end.millis("execution_time_seconds"),
            task: excerpt(entry.text("task")),
            status,
            answer: excerpt(end.first_text(&["answer", "answer_preview"])),
            error: preview(error, LINE_BYTES),
            tokens: Tokens::read(end.get("token_usage")),
        }
    }

    /// The entries of a result or a registry.
    pub fn read_all(root: &Node) -> Vec<SubagentInfo> {
        let is_entry = |entry: &Node| entry.get("subagent_id").or(entry.get("status")).is_some();
        let entries = root.items("results").chain(root.items("subagents")).filter(is_entry);
        let time = LocalTime::parse(root.text("started_at").as_bytes());
        let all = entries.chain(root.get("subagent_id").map(|_| root.clone())).map(|entry| SubagentInfo::read(&entry));
        all.map(|info| SubagentInfo { time: info.time.or(time), ..info }).collect()
    }
}
