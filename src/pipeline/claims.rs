//! What a recording holds that other sessions may hold too, and how good its right to each is.

use crate::model::{AgentKind, Timestamp};
use crate::recording::{Copied, Key, RecordedAgent, Recording};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Claims {
    /// Each key once.
    pub keys: Vec<Claim>,
    holders: Vec<Holder>,
    /// The teammate that this session is.
    pub teammate: Option<Key>,
    /// The teammates that it started and has no transcript of.
    pub absent_teammates: Vec<Key>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Claim {
    #[serde(with = "postcard::fixint::le")]
    pub key: u64,
    pub output_tokens: u32,
    holder: u32,
}

/// An agent's right to what it holds. Of several, the least has the best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Holder {
    /// False for a session that an earlier release counted, and that has no requests to take out.
    can_yield: bool,
    /// It is known from its parent's notes, which do not see it to its end. A copy that does saw it through.
    is_cut_short: bool,
    copied: Copied,
    role: Role,
    /// An unmarked copy of a session begins no earlier than the original, and usually goes on for longer.
    span: (Option<Timestamp>, Option<Timestamp>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Role {
    #[default]
    Main,
    Agent,
    /// Forks and helpers begin with their parent's history.
    Fork,
    /// Known only from what its parent logged.
    Mentioned,
}

impl Claims {
    pub fn of(recording: &Recording) -> Self {
        let absent_teammates = recording.agents.iter().filter_map(|agent| agent.teammate_key).collect();
        let mut claims = Claims { teammate: recording.teammate_key, absent_teammates, ..Claims::default() };
        for key in &recording.owned_keys {
            claims.add(*key, 0, Holder::default());
        }
        let mut answered = FxHashSet::default();
        if recording.agents.iter().any(|agent| agent.is_partial) {
            let calls = recording.agents.iter().flat_map(|agent| &agent.calls);
            answered.extend(calls.filter(|call| call.outcome.is_some()).map(|call| &call.id));
        }
        for agent in &recording.agents {
            let role = role_of(agent);
            let last_call = agent.runs.last().and_then(|run| run.tool_use_id.as_ref());
            // What a parent notes is the same in every copy, so the transcript around it tells the original.
            let dated = if role == Role::Mentioned { &recording.agents[0] } else { agent };
            let holder = Holder {
                can_yield: true,
                is_cut_short: role == Role::Mentioned && last_call.is_some_and(|call| !answered.contains(call)),
                copied: Copied::No,
                role,
                span: (dated.started_at, dated.ended_at),
            };
            for request in &agent.requests {
                let output_tokens = if request.usage.requests > 0 { request.usage.output_tokens } else { 0 };
                if let Some(key) = request.key {
                    claims.add(key, output_tokens, Holder { copied: request.copied, ..holder });
                }
            }
            for message in &agent.messages {
                claims.add(message.key, 0, Holder { copied: message.copied, ..holder });
            }
        }
        let Claims { keys, holders, .. } = &mut claims;
        keys.sort_unstable_by_key(|it| (it.key, holders[it.holder as usize], u32::MAX - it.output_tokens));
        keys.dedup_by_key(|claim| claim.key);
        keys.shrink_to_fit();
        claims
    }

    fn add(&mut self, key: Key, output_tokens: u64, holder: Holder) {
        if self.holders.last() != Some(&holder) {
            self.holders.push(holder);
        }
        let output_tokens = u32::try_from(output_tokens).unwrap_or(u32::MAX);
        self.keys.push(Claim { key: key.0, output_tokens, holder: self.holders.len() as u32 - 1 });
    }

    pub fn find(&self, key: u64) -> Option<&Claim> {
        self.keys.binary_search_by_key(&key, |claim| claim.key).ok().map(|at| &self.keys[at])
    }

    pub fn holder(&self, claim: &Claim) -> Holder {
        self.holders[claim.holder as usize]
    }

    /// From its first moment to its last, copies included.
    pub fn span(&self) -> (Option<Timestamp>, Option<Timestamp>) {
        let spans = || self.holders.iter().map(|holder| holder.span);
        (spans().filter_map(|span| span.0).min(), spans().filter_map(|span| span.1).max())
    }
}

fn role_of(agent: &RecordedAgent) -> Role {
    match agent.kind {
        AgentKind::Main => Role::Main,
        _ if agent.is_partial => Role::Mentioned,
        AgentKind::Helper => Role::Fork,
        _ if agent.inherits_history => Role::Fork,
        _ => Role::Agent,
    }
}
