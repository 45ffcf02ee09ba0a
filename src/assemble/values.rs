//! Values that agent programs spell alike.

use super::rows::field;
use crate::model::{Part, Task, TaskStatus, Timestamp};
use crate::scan::{Node, Shape};

/// Each step of a plan, as an agent last wrote it.
pub type Steps<'a> = Vec<(&'a str, TaskStatus)>;

pub fn is_uuid(text: &str) -> bool {
    let fits = |group: &str, length| group.len() == length && group.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() == 36 && text.split('-').zip([8, 4, 4, 4, 12]).all(|(group, length)| fits(group, length))
}

pub fn task_status(word: &str) -> Option<TaskStatus> {
    match word {
        "pending" => Some(TaskStatus::Pending),
        "in_progress" => Some(TaskStatus::InProgress),
        "completed" => Some(TaskStatus::Completed),
        _ => None,
    }
}

pub fn tasks(agent_id: &str, steps: &Steps, updated_at: Option<Timestamp>) -> Vec<Task> {
    let task = |&(subject, status): &(&str, _)| Task {
        agent_id: agent_id.to_owned(),
        subject: subject.to_owned(),
        status,
        updated_at,
        ..Task::default()
    };
    steps.iter().map(task).collect()
}

/// An API's error is often logged as its JSON, in which only the message is worth showing.
pub fn error_message(error: &str) -> String {
    let json = error.trim_start_matches("[API Error: ");
    let json = json.starts_with('{').then(|| Node::from_cut_json(json)).flatten().unwrap_or_default();
    Some(json.first_text(&["error.message", "message", "detail"])).filter(|it| !it.is_empty()).unwrap_or(error).into()
}

/// Whether some JSON may have this key. Inside a string, its closing quote would have a backslash before it.
pub fn has_key(json: &str, key: &str) -> bool {
    let is_quoted = |at: usize| json[..at].ends_with('"') && json[at + key.len()..].starts_with('"');
    memchr::memmem::find_iter(json.as_bytes(), key).any(is_quoted)
}

/// As much of a file's first record as its start holds, past any comment or code fence before it.
pub fn first_record(start: &str) -> Node {
    start.find('{').and_then(|at| Node::from_cut_json(&start[at..])).unwrap_or_default()
}

/// A part for each of a call's arguments.
pub fn argument_parts(arguments: &Node) -> Vec<Part> {
    let text = |value: &Node| if value.shape() == Shape::String { value.text("") } else { value.source() }.to_owned();
    arguments.members().map(|(name, value)| field(name, text(value))).collect()
}
