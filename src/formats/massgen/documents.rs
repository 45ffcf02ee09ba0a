//! The files that are read whole. One that cannot be read still gives a digest, which says why: only the link step
//! knows whether another copy makes up for it.

use super::local_time::LocalTime;
use super::metadata::{self, Metadata};
use super::paths::FileKind;
use super::status::{self, StatusFile};
use super::subagent_info::SubagentInfo;
use super::{excerpt, fill};
use crate::format::write_fact;
use crate::model::Status;
use crate::scan::Node;
use crate::scan::hash;
use serde::{Deserialize, Serialize};

/// A subagent's question is its task after some instructions, which end in this.
const TASK_HEADING: &str = "**Your Task:**";

/// What one file says. Each kind of file fills in its own fields.
#[derive(Default, Serialize, Deserialize)]
pub struct Document {
    /// Why some or all of it could not be read.
    pub problem: String,
    /// Something of it was read.
    pub is_usable: bool,
    /// Equal in every copy of the file, however far it had got. 0 if unknown.
    pub fingerprint: u64,
    pub written_at: Option<LocalTime>,
    /// The attempt folder that it was written in, or that it points to.
    pub log_dir: String,
    pub question: String,
    pub status: StatusFile,
    pub metadata: Metadata,
    pub subagents: Vec<SubagentInfo>,
}

pub fn digest(path: &str, text: &str) -> Result<Vec<u8>, String> {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let mut document = match FileKind::of(path) {
        _ if text.trim().is_empty() => Document { problem: "The file is empty.".to_owned(), ..Document::default() },
        Some(FileKind::Metadata) => read_yaml(text),
        Some(kind) => read_json(kind, text),
        None => return Err("This is not one of MassGen's log files.".to_owned()),
    };
    if !document.is_usable {
        fill(&mut document.problem, "The file does not hold what MassGen writes under this name.");
    }
    let mut facts = Vec::new();
    write_fact(&mut facts, &document);
    Ok(facts)
}

/// Whether a JSON file holds what MassGen writes under its name.
pub fn is_own(kind: FileKind, text: &str) -> bool {
    let document = read_json(kind, text);
    // An empty registry is usable, but so would anything else be.
    document.is_usable && (kind != FileKind::Registry || !document.subagents.is_empty())
}

fn task(question: &str) -> String {
    let wrapped = question.split_once(TASK_HEADING).filter(|(before, _)| before.contains("Subagent Context"));
    excerpt(wrapped.map_or(question, |(_, task)| task))
}

fn read_yaml(text: &str) -> Document {
    let (root, bad_line) = Node::from_yaml(text);
    let (question, timestamp) = (root.text("query"), root.text("timestamp"));
    let metadata = metadata::read(&root);
    let is_usable = !question.is_empty() || !metadata.agents.is_empty() || !metadata.version.is_empty();
    let problem = match bad_line {
        Some(line) => format!("The YAML is cut short or damaged at line {line}; what comes before was read."),
        // Most prefixes of a YAML file are valid, and MassGen writes these two fields last.
        None if is_usable && metadata.version.is_empty() && metadata.working_directory.is_empty() => {
            "The file ends early; what it has was read.".to_owned()
        }
        None => String::new(),
    };
    Document {
        problem,
        is_usable,
        fingerprint: if timestamp.is_empty() { 0 } else { hash(timestamp.as_bytes(), 0) },
        written_at: LocalTime::parse(timestamp.as_bytes()),
        question: task(question),
        metadata,
        ..Document::default()
    }
}

fn read_json(kind: FileKind, text: &str) -> Document {
    let mut document = Document::default();
    let root = Node::from_json(text).or_else(|| {
        document.problem = "The JSON is cut short or damaged; the whole values at its start were read.".to_owned();
        Node::from_cut_json(text)
    });
    let Some(root) = root else {
        return Document { problem: "The file is not valid JSON.".to_owned(), ..document };
    };
    match kind {
        FileKind::Status => {
            document.status = status::read(&root);
            document.log_dir = root.text("meta.log_dir").to_owned();
            document.question = task(root.text("meta.question"));
        }
        FileKind::Conversation => document.subagents = root.items("").filter_map(|turn| read_message(&turn)).collect(),
        FileKind::Subprocess => {
            let info = SubagentInfo::read(&root);
            let status = if info.error.is_empty() { Status::Completed } else { Status::Failed };
            document.subagents.extend(root.get("subagent_id").map(|_| SubagentInfo { status, ..info }));
            document.log_dir = root.text("subprocess_log_dir").to_owned();
        }
        _ => document.subagents = SubagentInfo::read_all(&root),
    }
    let has_agents = root.get("meta").or(root.get("coordination")).is_some() && !document.status.agents.is_empty();
    document.is_usable = has_agents
        || document.status.started_at.is_some()
        || !document.subagents.is_empty()
        || kind == FileKind::Registry;
    document
}

fn read_message(message: &Node) -> Option<SubagentInfo> {
    let (info, text) = (SubagentInfo::read(message), excerpt(message.text("content")));
    match message.text("role") {
        _ if info.time.is_none() => None,
        "user" => Some(SubagentInfo { task: text, ..info }),
        "assistant" => Some(SubagentInfo { answer: text, status: Status::Completed, ..info }),
        _ => None,
    }
}
