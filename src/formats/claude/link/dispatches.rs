//! Ties each call that started or resumed an agent to that agent, by the best evidence there is.

use super::log::Log;
use super::workers::{Worker, helper_type};
use crate::formats::claude::read::facts::{CallResult, Detail, Dispatch, Ending, Fact};
use crate::model::{Link, Timestamp};
use crate::sort;
use rustc_hash::FxHashMap;

/// A call that sets an agent to work.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// The worker that made the call.
    pub caller: usize,
    pub call: &'a str,
    pub at: Option<Timestamp>,
    pub how: How<'a>,
    pub result: Option<(CallResult<'a>, Option<Timestamp>)>,
    /// The worker it started, and the evidence.
    pub link: Option<(usize, Link)>,
}

#[derive(Clone, Copy)]
pub enum How<'a> {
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
        if let How::Dispatch(dispatch) = &self.how { Some(dispatch) } else { None }
    }

    pub fn outcome(&self) -> CallResult<'a> {
        self.result.map(|(result, _)| result).unwrap_or_default()
    }

    pub fn is_resume(&self) -> bool {
        matches!(self.how, How::Message { .. }) || self.dispatch().is_some_and(|dispatch| !dispatch.resume.is_empty())
    }

    /// The team and the name that it gave.
    pub fn teammate(&self) -> Option<(&'a str, &'a str)> {
        self.outcome().teammate().or(self.dispatch().map(|dispatch| (dispatch.team, dispatch.name)))
    }

    pub fn is_teammate(&self) -> bool {
        let is_named = self.dispatch().is_some_and(|dispatch| !dispatch.team.is_empty() && !dispatch.name.is_empty());
        self.outcome().ending == Ending::Teammate || is_named && self.result.is_none()
    }
}

struct Linker<'w, 'a> {
    workers: &'w mut Vec<Worker<'a>>,
    starts: Vec<Start<'a>>,
    by_id: FxHashMap<&'a str, usize>,
    by_call: FxHashMap<&'a str, usize>,
    /// Whether each worker has its dispatch.
    is_started: Vec<bool>,
}

/// The calls that started an agent, in time order. A dispatch whose agent left no file gets a new, empty worker.
#[inline(never)]
pub fn link<'a>(workers: &mut Vec<Worker<'a>>, logs: &[&Log<'a>]) -> Vec<Start<'a>> {
    let starts = starts(workers);
    let mut linker = Linker {
        by_id: workers.iter().enumerate().flat_map(|(at, worker)| worker.ids.iter().map(move |id| (*id, at))).collect(),
        by_call: starts.iter().enumerate().map(|(at, start)| (start.call, at)).collect(),
        is_started: vec![false; workers.len()],
        workers,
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

#[inline(never)]
fn starts<'a>(workers: &[Worker<'a>]) -> Vec<Start<'a>> {
    let mut starts = Vec::new();
    for (caller, worker) in workers.iter().enumerate() {
        for call in &worker.activity.calls {
            let how = match call.details.first() {
                Some(&Detail::Dispatch(dispatch)) => How::Dispatch(dispatch),
                Some(&Detail::Skill { name, args }) => How::Skill { name, args },
                Some(&Detail::Message { to }) => How::Message { to },
                _ => continue,
            };
            // A fork's file opens with a copy of the call that started it.
            if worker.meta.call.is_empty() || worker.meta.call != call.id {
                starts.push(Start { caller, call: call.id, at: call.at, how, result: call.result, link: None });
            }
        }
    }
    sort::by_key(&mut starts, |start| start.at);
    starts
}

impl<'a> Linker<'_, 'a> {
    fn tie(&mut self, start: usize, worker: usize, link: Link) {
        let start = &mut self.starts[start];
        if start.link.is_none() && start.caller != worker {
            start.link = Some((worker, link));
            self.is_started[worker] |= !start.is_resume();
        }
    }

    fn add_worker(&mut self, id: &'a str) -> usize {
        let at = self.workers.len();
        self.workers.push(Worker { ids: [id].into_iter().filter(|id| !id.is_empty()).collect(), ..Worker::default() });
        self.is_started.push(false);
        self.by_id.extend(self.workers[at].ids.iter().map(|id| (*id, at)));
        at
    }

    fn tie_id(&mut self, start: usize, id: &'a str, link: Link) {
        if !id.is_empty() && self.starts[start].link.is_none() {
            let worker = self.by_id.get(id).copied().unwrap_or_else(|| self.add_worker(id));
            self.tie(start, worker, link);
        }
    }

    /// A call that may start an agent, as against a message.
    fn opening(&self, call: &str) -> Option<usize> {
        self.by_call.get(call).copied().filter(|&at| !matches!(self.starts[at].how, How::Message { .. }))
    }

    #[inline(never)]
    fn by_ids(&mut self, logs: &[&Log<'a>]) {
        for worker in 0..self.workers.len() {
            if let Some(start) = self.opening(self.workers[worker].meta.call) {
                self.tie(start, worker, Link::Sidecar);
            }
        }
        for at in 0..self.starts.len() {
            self.tie_id(at, self.starts[at].outcome().agent, Link::Result);
        }
        for entry in logs.iter().flat_map(|log| &log.lanes).flat_map(|lane| &lane.entries) {
            if let Some((start, agent)) = entry.header.via.and_then(|(agent, call)| Some((self.opening(call)?, agent)))
            {
                self.tie_id(start, agent, Link::Progress);
            }
        }
        for at in 0..self.starts.len() {
            let Some(&Dispatch { resume, .. }) = self.starts[at].dispatch() else { continue };
            // A report may end by quoting the id of an agent that another call started.
            let id = self.starts[at].outcome().agent_in_text;
            if id == resume || self.by_id.get(id).is_none_or(|&worker| !self.is_started[worker]) {
                self.tie_id(at, id, Link::ResultText);
            }
            self.tie_id(at, resume, Link::Result);
        }
        let words: Vec<_> =
            self.workers.iter().flat_map(|worker| &worker.activity.words).map(|(word, _)| *word).collect();
        for word in words {
            if let Some(&start) = self.by_call.get(word.call) {
                self.tie_id(start, word.agent, Link::Notification);
            }
        }
        for fact in logs.iter().flat_map(|log| &log.facts) {
            if let &Fact::ForkedSkill { agent, skill } = fact
                && let Some(&worker) = self.by_id.get(agent)
            {
                self.workers[worker].meta.skill = skill;
                self.workers[worker].is_launched = true;
            }
        }
    }

    /// Gives each worker that has no dispatch a free one with the same key.
    #[inline(never)]
    fn match_up<K: std::hash::Hash + Eq>(
        &mut self,
        link: Link,
        key_of_start: impl Fn(&Start<'a>) -> Option<K>,
        key_of_worker: impl Fn(&Worker<'a>) -> Option<K>,
    ) {
        let mut free = FxHashMap::<K, Vec<usize>>::default();
        for (at, start) in self.starts.iter().enumerate().filter(|(_, start)| start.link.is_none()) {
            key_of_start(start).into_iter().for_each(|key| free.entry(key).or_default().push(at));
        }
        for worker in 1..self.workers.len() {
            let key = Some(&self.workers[worker]).filter(|_| !self.is_started[worker]).and_then(&key_of_worker);
            let Some(candidates) = key.and_then(|key| free.get_mut(&key)) else { continue };
            // Workers come in order of their start, so the earliest call that was still open is the one.
            let began = self.workers[worker].activity.started_at();
            let was_open = |start: &Start| match start.result {
                Some((result, ended)) if !matches!(result.ending, Ending::Launched | Ending::Teammate) => {
                    ended >= began
                }
                _ => true,
            };
            let others = || candidates.iter().enumerate().filter(|(_, at)| self.starts[**at].caller != worker);
            // An equal prompt outweighs the clocks. A skill's name does not, since the user may have typed it too.
            let by_prompt_alone = || others().next_back().filter(|(_, at)| self.starts[**at].dispatch().is_some());
            if let Some((place, _)) = others().find(|(_, at)| was_open(&self.starts[**at])).or_else(by_prompt_alone) {
                self.tie(candidates.remove(place), worker, link);
            }
        }
    }

    fn by_names(&mut self) {
        let of_start =
            |start: &Start<'a>| start.dispatch().filter(|_| start.is_teammate()).map(|it| (it.team, it.name));
        let of_worker = |worker: &Worker<'a>| Some(worker.meta).filter(|meta| meta.is_teammate);
        self.match_up(Link::Name, of_start, |worker| of_worker(worker).map(|meta| (meta.team, meta.name)));
        // A session with one team need not name it in the call.
        let without_team = |start: &Start<'a>| of_start(start).filter(|(team, _)| team.is_empty());
        self.match_up(Link::Name, without_team, |worker| of_worker(worker).map(|meta| ("", meta.name)));

        let plain = |skill: &'a str| ("", skill.rsplit(':').next().unwrap_or(skill));
        let open_skill = |start: &Start<'a>| match start.how {
            How::Skill { name, .. } if start.result.is_none_or(|(result, _)| result.ending != Ending::Done) => {
                Some(plain(name))
            }
            _ => None,
        };
        self.match_up(Link::Name, open_skill, |worker| worker.forked_skill().map(plain));
    }

    fn by_prompts(&mut self) {
        let of_worker = |worker: &Worker<'a>| {
            let is_free = worker.meta.call.is_empty() && worker.ids.iter().all(|id| helper_type(id).is_none());
            worker.activity.prompts.first().filter(|_| is_free).map(|(prompt, ..)| prompt.hash)
        };
        self.match_up(Link::Prompt, |start| start.dispatch().map(|dispatch| dispatch.prompt_hash), of_worker);
    }

    fn without_files(&mut self) {
        for at in 0..self.starts.len() {
            if self.starts[at].link.is_none() && self.starts[at].dispatch().is_some() {
                let worker = self.add_worker("");
                self.tie(at, worker, Link::Dispatch);
            }
        }
    }

    /// Resumes whose result does not name the agent.
    #[inline(never)]
    fn messages(&mut self) {
        let mut by_name = FxHashMap::default();
        for at in 0..self.starts.len() {
            let start = self.starts[at];
            match (start.how, start.link) {
                (How::Dispatch(dispatch), Some((worker, _))) if !start.is_teammate() && !dispatch.name.is_empty() => {
                    by_name.insert(dispatch.name, worker);
                }
                (How::Message { to }, None) if start.outcome().ending == Ending::Resumed => {
                    if let Some(&worker) = self.by_id.get(to).or(by_name.get(to)) {
                        self.tie(at, worker, Link::Name);
                    }
                }
                _ => {}
            }
        }
    }
}

impl<'a> Worker<'a> {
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
