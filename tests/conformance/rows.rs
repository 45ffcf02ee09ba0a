//! Follows each link from a report into its transcript.

use super::Files;
use crate::support;
use serde_json::Value;
use sidetrace::transcript::RowReader;
use std::collections::HashSet;

/// The links of agents, findings and the profile. One may name a row, or the call of a row.
pub fn assert_links_resolve(files: &Files) {
    let mut library = support::library(files, 1 << 20);
    let (report, mut links) = (library.report(), Vec::new());
    for session in &report.sessions {
        let mut rest = serde_json::to_value(session).unwrap();
        for agent in rest["agents"].take().as_array().unwrap() {
            add_links(agent, [&session.id, agent["id"].as_str().unwrap()], &mut links);
        }
        add_links(&rest, [&session.id, "main"], &mut links);
    }
    add_links(&serde_json::to_value(library.profile(None, None)).unwrap(), ["", "main"], &mut links);
    links.sort();
    for of_agent in links.chunk_by(|a, b| a[..2] == b[..2]) {
        let [session, agent, _] = &of_agent[0];
        let mut ids = HashSet::new();
        for file in library.transcript_files(session, Some(agent)).unwrap() {
            let mut reader = RowReader::new(&file);
            reader.feed(&files.iter().find(|(path, _)| path == file.path()).unwrap().1);
            ids.extend(reader.finish().rows.into_iter().flat_map(|row| row.tool_use_id.into_iter().chain([row.id])));
        }
        for [.., row] in of_agent {
            assert!(ids.contains(row), "{agent} of {session} has no row {row}");
        }
    }
}

/// A link is to the session and the agent that are named beside it, or else nearest above it.
fn add_links(value: &Value, [session, agent]: [&str; 2], links: &mut Vec<[String; 3]>) {
    let agent = ["rowAgentId", "agentId", "voterId"].iter().find_map(|key| value[key].as_str()).unwrap_or(agent);
    let session = value["sessionId"].as_str().unwrap_or(session);
    links.extend(value["rowId"].as_str().map(|row| [session, agent, row].map(str::to_owned)));
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    members.chain(value.as_array().into_iter().flatten()).for_each(|inner| add_links(inner, [session, agent], links));
}
