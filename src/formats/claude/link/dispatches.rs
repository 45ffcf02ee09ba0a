//! Ties each call that started or resumed an agent to that agent, by the best evidence there is.

use super::agents::{LoggedAgent, helper_type};
use super::log::Log;
use crate::formats::claude::read::facts::{CallEnd, CallResult, Detail, Dispatch, Fact};
use crate::model::{Link, Timestamp};
use rustc_hash::FxHashMap;

/// A call that sets an agent to work.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// The agent that made the call.
    pub caller: usize,
    pub call: &'a str,
    pub at: Option<Timestamp>,
    pub kind: StartKind<'a>,
    pub result: Option<(CallResult<'a>, Option<Timestamp>)>,
    /// The agent it started, and the evidence.
    pub link: Option<(usize, Link)>,
}

#[derive(Clone, Copy)]
pub enum StartKind<'a> {
    Dispatch(Dispatch<'a>),
    /// Starts an agent only if the skill is one that forks.
    Skill {
        name: &'a str,
        args: &'a str,
    },
    /// Resumes an agent only if that had stopped.
    Message {
        to: &'a str,
    },
}

impl<'a> Start<'a> {
    pub fn dispatch(&self) -> Option<&Dispatch<'a>> {
        if let StartKind::Dispatch(dispatch) = &self.kind { Some(dispatch) } else { None }
    }

    pub fn outcome(&self) -> CallResult<'a> {
        self.result.map(|(result, _)| result).unwrap_or_default()
    }

    pub fn is_resume(&self) -> bool {
        matches!(self.kind, StartKind::Message { .. })
            || self.dispatch().is_some_and(|dispatch| !dispatch.resume.is_empty())
    }

    /// The team and the name that it gave.
    pub fn teammate(&self) -> Option<(&'a str, &'a str)> {
        self.outcome().teammate().or(self.dispatch().map(|dispatch| (dispatch.team, dispatch.name)))
    }

    pub fn is_teammate(&self) -> bool {
        let is_named = self.dispatch().is_some_and(|dispatch| !dispatch.team.is_empty() && !dispatch.name.is_empty());
        self.outcome().ending == CallEnd::Teammate || is_named && self.result.is_none()
    }
}

struct Linker<'w, 'a> {
    agents: &'w mut Vec<LoggedAgent<'a>>,
    starts: Vec<Start<'a>>,
    by_id: FxHashMap<&'a str, usize>,
    by_call: FxHashMap<&'a str, usize>,
    /// Whether each agent has its dispatch.
    is_started: Vec<bool>,
}

/// The calls that started an agent, in time order. A dispatch whose agent left no file gets a new, empty agent.
pub fn link<'a>(agents: &mut Vec<LoggedAgent<'a>>, logs: &[&Log<'a>]) -> Vec<Start<'a>> {
    let starts = starts(agents);
    let mut linker = Linker {
        by_id: agents.iter().enumerate().flat_map(|(at, agent)| agent.ids.iter().map(move |id| (*id, at))).collect(),
        by_call: starts.iter().enumerate().map(|(at, start)| (start.call, at)).collect(),
        is_started: vec![false; agents.len()],
        agents,
        starts,
    };
    linker.by_call.remove("");
    linker.by_ids(logs);
    linker.by_names();
    linker.by_prompts();
    linker.without_files();
    linker.messages();
    linker.starts.into_iter().filter(|start| start.link.is_some()).collect()
}

fn starts<'a>(agents: &[LoggedAgent<'a>]) -> Vec<Start<'a>> {
    let mut starts = Vec::new();
    for (caller, agent) in agents.iter().enumerate() {
        for call in &agent.activity.calls {
            let kind = match call.details.first() {
                Some(&Detail::Dispatch(dispatch)) => StartKind::Dispatch(dispatch),
                Some(&Detail::Skill { name, args }) => StartKind::Skill { name, args },
                Some(&Detail::Message { to }) => StartKind::Message { to },
                _ => continue,
            };
            // A fork's file opens with a copy of the call that started it.
            if agent.meta.call.is_empty() || agent.meta.call != call.id {
                starts.push(Start { caller, call: call.id, at: call.at, kind, result: call.result, link: None });
            }
        }
    }
    starts.sort_by_key(|start| start.at);
    starts
}

impl<'a> Linker<'_, 'a> {
    fn tie(&mut self, start: usize, agent: usize, link: Link) {
        let start = &mut self.starts[start];
        if start.link.is_none() && start.caller != agent {
            start.link = Some((agent, link));
            self.is_started[agent] |= !start.is_resume();
        }
    }

    fn add_agent(&mut self, id: &'a str) -> usize {
        let at = self.agents.len();
        self.agents.push(LoggedAgent {
            ids: [id].into_iter().filter(|id| !id.is_empty()).collect(),
            ..LoggedAgent::default()
        });
        self.is_started.push(false);
        self.by_id.extend(self.agents[at].ids.iter().map(|id| (*id, at)));
        at
    }

    fn tie_id(&mut self, start: usize, id: &'a str, link: Link) {
        if !id.is_empty() && self.starts[start].link.is_none() {
            let agent = self.by_id.get(id).copied().unwrap_or_else(|| self.add_agent(id));
            self.tie(start, agent, link);
        }
    }

    /// A call that may start an agent, as against a message.
    fn opening(&self, call: &str) -> Option<usize> {
        self.by_call.get(call).copied().filter(|&at| !matches!(self.starts[at].kind, StartKind::Message { .. }))
    }

    fn by_ids(&mut self, logs: &[&Log<'a>]) {
        for agent in 0..self.agents.len() {
            if let Some(start) = self.opening(self.agents[agent].meta.call) {
                self.tie(start, agent, Link::Sidecar);
            }
        }
        for at in 0..self.starts.len() {
            self.tie_id(at, self.starts[at].outcome().agent, Link::Result);
        }
        for entry in logs.iter().flat_map(|log| &log.sections).flat_map(|section| &section.entries) {
            if let Some((start, agent)) = entry.header.via.and_then(|(agent, call)| Some((self.opening(call)?, agent)))
            {
                self.tie_id(start, agent, Link::Progress);
            }
        }
        for at in 0..self.starts.len() {
            let Some(&Dispatch { resume, .. }) = self.starts[at].dispatch() else { continue };
            // A report may end by quoting the id of an agent that another call started.
            let id = self.starts[at].outcome().agent_in_text;
            if id == resume || self.by_id.get(id).is_none_or(|&agent| !self.is_started[agent]) {
                self.tie_id(at, id, Link::ResultText);
            }
            self.tie_id(at, resume, Link::Result);
        }
        let notices: Vec<_> =
            self.agents.iter().flat_map(|agent| &agent.activity.notices).map(|(notice, _)| *notice).collect();
        for notice in notices {
            if let Some(&start) = self.by_call.get(notice.call) {
                self.tie_id(start, notice.agent, Link::Notification);
            }
        }
        for fact in logs.iter().flat_map(|log| &log.facts) {
            if let &Fact::ForkedSkill { agent: id, skill } = fact
                && let Some(&agent) = self.by_id.get(id)
            {
                self.agents[agent].meta.skill = skill;
                self.agents[agent].is_launched = true;
            }
        }
    }

    /// Gives each agent that has no dispatch a free one with the same key.
    fn match_up<K: std::hash::Hash + Eq>(
        &mut self,
        link: Link,
        key_of_start: impl Fn(&Start<'a>) -> Option<K>,
        key_of_agent: impl Fn(&LoggedAgent<'a>) -> Option<K>,
    ) {
        let mut free = FxHashMap::<K, Vec<usize>>::default();
        for (at, start) in self.starts.iter().enumerate().filter(|(_, start)| start.link.is_none()) {
            key_of_start(start).into_iter().for_each(|key| free.entry(key).or_default().push(at));
        }
        for agent in 1..self.agents.len() {
            let key = Some(&self.agents[agent]).filter(|_| !self.is_started[agent]).and_then(&key_of_agent);
            let Some(candidates) = key.and_then(|key| free.get_mut(&key)) else { continue };
            // Workers come in order of their start, so the earliest call that was still open is the one.
            let began = self.agents[agent].activity.started_at();
            let was_open = |start: &Start| match start.result {
                Some((result, ended)) if !matches!(result.ending, CallEnd::Launched | CallEnd::Teammate) => {
                    ended >= began
                }
                _ => true,
            };
            let others = || candidates.iter().enumerate().filter(|(_, at)| self.starts[**at].caller != agent);
            // An equal prompt outweighs the clocks. A skill's name does not, since the user may have typed it too.
            let by_prompt_alone = || others().next_back().filter(|(_, at)| self.starts[**at].dispatch().is_some());
            if let Some((place, _)) = others().find(|(_, at)| was_open(&self.starts[**at])).or_else(by_prompt_alone) {
                self.tie(candidates.remove(place), agent, link);
            }
        }
    }

    fn by_names(&mut self) {
        let of_start =
            |start: &Start<'a>| start.dispatch().filter(|_| start.is_teammate()).map(|it| (it.team, it.name));
        let of_agent = |agent: &LoggedAgent<'a>| Some(agent.meta).filter(|meta| meta.is_teammate);
        self.match_up(Link::Name, of_start, |agent| of_agent(agent).map(|meta| (meta.team, meta.name)));
        // A session with one team need not name it in the call.
        let without_team = |start: &Start<'a>| of_start(start).filter(|(team, _)| team.is_empty());
        self.match_up(Link::Name, without_team, |agent| of_agent(agent).map(|meta| ("", meta.name)));

        let plain = |skill: &'a str| ("", skill.rsplit(':').next().unwrap_or(skill));
        let open_skill = |start: &Start<'a>| match start.kind {
            StartKind::Skill { name, .. } if start.result.is_none_or(|(result, _)| result.ending != CallEnd::Done) => {
                Some(plain(name))
            }
            _ => None,
        };
        self.match_up(Link::Name, open_skill, |agent| agent.forked_skill().map(plain));
    }

    fn by_prompts(&mut self) {
        let of_agent = |agent: &LoggedAgent<'a>| {
            let is_free = agent.meta.call.is_empty() && agent.ids.iter().all(|id| helper_type(id).is_none());
            agent.activity.prompts.first().filter(|_| is_free).map(|(prompt, ..)| prompt.hash)
        };
        self.match_up(Link::Prompt, |start| start.dispatch().map(|dispatch| dispatch.prompt_hash), of_agent);
    }

    fn without_files(&mut self) {
        for at in 0..self.starts.len() {
            if self.starts[at].link.is_none() && self.starts[at].dispatch().is_some() {
                let agent = self.add_agent("");
                self.tie(at, agent, Link::Dispatch);
            }
        }
    }

    /// Resumes whose result does not name the agent.
    fn messages(&mut self) {
        let mut by_name = FxHashMap::default();
        for at in 0..self.starts.len() {
            let start = self.starts[at];
            match (start.kind, start.link) {
                (StartKind::Dispatch(dispatch), Some((agent, _)))
                    if !start.is_teammate() && !dispatch.name.is_empty() =>
                {
                    by_name.insert(dispatch.name, agent);
                }
                (StartKind::Message { to }, None) if start.outcome().ending == CallEnd::Resumed => {
                    if let Some(&agent) = self.by_id.get(to).or(by_name.get(to)) {
                        self.tie(at, agent, Link::Name);
                    }
                }
                _ => {}
            }
        }
    }
}

impl<'a> LoggedAgent<'a> {
    /// The skill that this agent is a run of. Such a transcript opens with the skill's text and not with a prompt.
    pub fn forked_skill(&self) -> Option<&'a str> {
        let loads = &self.activity.loads;
        let is_free =
            self.meta.call.is_empty() && !self.is_teammate && self.ids.iter().all(|id| helper_type(id).is_none());
        let opening =
            loads.opening.filter(|_| is_free).into_iter().flat_map(|(folder, ..)| [loads.under_skill, folder]);
        [self.meta.skill].into_iter().chain(opening).find(|name| !name.is_empty())
    }
}
