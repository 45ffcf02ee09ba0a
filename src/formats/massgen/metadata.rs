//! `execution_metadata.yaml`. It holds the whole configuration, API keys included.
//!
//! The fields named here, with `query` and `timestamp`, are the allow-list: nothing else of it is kept or
//! served.

use super::{LINE_BYTES, PATH_BYTES};
use crate::scan::Node;
use crate::scan::preview;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Aliases make a long list of large things cheap to write, so what is taken from one is bounded.
const MAX_ITEMS: usize = 256;

#[derive(Default, Serialize, Deserialize)]
pub struct Metadata {
    /// The session that this run resumes.
    pub session_id: String,
    pub version: String,
    pub branch: String,
    pub working_directory: String,
    /// Set if the program ended abnormally. The error beside it is not read, since it can quote the configuration.
    pub failure_stage: String,
    pub skills: Vec<String>,
    pub agents: Vec<AgentConfig>,
}

#[derive(Serialize, Deserialize)]
pub struct AgentConfig {
    /// Empty if MassGen chose it.
    pub id: String,
    pub backend: String,
    pub model: String,
}

pub fn read(root: &Node) -> Metadata {
    let word = |node: &Node, path| preview(node.text(path), LINE_BYTES);
    let agents = root.items("config.agents").chain(root.at("config.agent").cloned());
    let read_agent = |agent: Node| AgentConfig {
        id: word(&agent, "id"),
        backend: word(&agent, "backend.type"),
        model: word(&agent, "backend.model"),
    };
    let skills = (root.items("config.orchestrator.coordination.massgen_skills"))
        .chain(root.items("config.orchestrator.coordination.enabled_skill_names"));
    Metadata {
        session_id: word(root, "cli_args.session_id"),
        version: word(root, "massgen_version"),
        branch: word(root, "git.branch"),
        working_directory: preview(root.text("working_directory"), PATH_BYTES),
        failure_stage: word(root, "cli_args.failure_stage"),
        skills: skills.take(MAX_ITEMS).map(|skill| word(&skill, "")).collect(),
        agents: agents.take(MAX_ITEMS).map(read_agent).collect(),
    }
}

/// A file that reads like this one, and holds nothing else of it. It is JSON, which is YAML too.
pub fn extract(yaml: &str) -> String {
    let (root, _) = Node::from_yaml(yaml.trim_end_matches('\0'));
    let Metadata { session_id, version, branch, working_directory, failure_stage, skills, agents } = read(&root);
    let agent =
        |AgentConfig { id, backend, model }| json!({ "id": id, "backend": { "type": backend, "model": model } });
    let extract = json!({
        "query": root.text("query"),
        "timestamp": root.text("timestamp"),
        "massgen_version": version,
        "working_directory": working_directory,
        "git": { "branch": branch },
        "cli_args": { "session_id": session_id, "failure_stage": failure_stage },
        "config": {
            "agents": agents.into_iter().map(agent).collect::<Vec<_>>(),
            "orchestrator": { "coordination": { "massgen_skills": skills } },
        },
    });
    format!("{extract:#}")
}
