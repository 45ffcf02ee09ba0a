//! Which files to read for a transcript.

use super::library::Library;
use crate::transcript::TranscriptFile;
use rustc_hash::FxHashMap;

impl Library {
    /// The files of one agent's transcript in order, or those of all agents of a session, each file once.
    ///
    /// `None` if the last report had no such session or agent.
    pub fn transcript_files(&self, session_id: &str, agent_id: Option<&str>) -> Option<Vec<TranscriptFile>> {
        let recording = self.shelf.get(session_id)?.recording()?;
        let agents = recording.agents.iter();
        let agents: Vec<_> = agents.filter(|agent| agent_id.is_none_or(|wanted| wanted == agent.id)).collect();
        let (mut files, mut indexes) = (Vec::new(), FxHashMap::default());
        for agent in &agents {
            // One that is not open is named all the same, so that a host can say what is missing.
            for source in &agent.sources {
                let format = self.groups.format_for(&source.path, session_id);
                let (is_open, format) = (format.is_some(), format.unwrap_or_default());
                let index = *indexes.entry(&source.path).or_insert(files.len());
                if index == files.len() {
                    let (path, session_id) = (source.path.clone(), session_id.to_owned());
                    files.push(TranscriptFile { path, format, is_open, session_id, ..TranscriptFile::default() });
                }
                files[index].selectors.push(source.selector.clone());
                files[index].filters.push(source.filter.clone());
                files[index].agent_ids.push(agent.id.clone());
            }
        }
        (agent_id.is_none() || !agents.is_empty()).then_some(files)
    }
}
