//! A session of a recording without text. Its stand-ins have told calls and files apart, and are nothing to read.

use crate::model::Session;
use crate::recording::target_id;

pub fn clear_stand_ins(session: &mut Session) {
    for agent in &mut session.agents {
        agent.files.clear();
        for call in &mut agent.tool_calls {
            (call.target, call.error) = (None, None);
        }
        for row in agent.profile.iter_mut().flat_map(|profile| &mut profile.rows) {
            row.target_id = row.target.take().as_deref().and_then(target_id).map(str::to_owned);
            row.row_id = None;
        }
    }
    for finding in &mut session.findings {
        (finding.detail, finding.row_id, finding.row_agent_id) = (None, None, None);
    }
}
