//! The place for spend that a log states for a session, and for none of its agents.

use crate::model::{AgentKind, MAIN, Status};
use crate::recording::{RecordedAgent, Request};

const ID: &str = "unattributed";

pub fn unattributed(requests: Vec<Request>, description: &str) -> RecordedAgent {
    RecordedAgent {
        id: ID.to_owned(),
        parent_id: Some(MAIN.to_owned()),
        kind: AgentKind::Helper,
        subagent_type: Some(ID.to_owned()),
        description: Some(description.to_owned()),
        status: Status::Completed,
        requests,
        ..RecordedAgent::default()
    }
}
