//! Which requests of one session count.

use std::collections::BTreeMap;

/// Under a range of time, a branch or the window of a limit, only some of a session's requests count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counted(Option<BTreeMap<String, Vec<bool>>>);

impl Counted {
    pub const ALL: Counted = Counted(None);

    /// Only these, each given as its agent's id and its index among that agent's requests.
    pub fn only<'a>(requests: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let mut by_agent = BTreeMap::<&str, Vec<bool>>::new();
        for (agent_id, index) in requests {
            let counts = by_agent.entry(agent_id).or_default();
            counts.resize(counts.len().max(index + 1), false);
            counts[index] = true;
        }
        Counted(Some(by_agent.into_iter().map(|(id, counts)| (id.to_owned(), counts)).collect()))
    }

    pub fn is_all(&self) -> bool {
        self.0.is_none()
    }

    pub fn has(&self, agent_id: &str, index: usize) -> bool {
        self.0
            .as_ref()
            .is_none_or(|by_agent| by_agent.get(agent_id).and_then(|counts| counts.get(index)) == Some(&true))
    }
}
