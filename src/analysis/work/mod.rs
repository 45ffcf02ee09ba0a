//! What a profile, its advice and a replay need of one session. It is small enough to keep for a whole library, so
//! that another selection or another change does not work any session out again.

mod requests;
mod tariff;

pub use requests::{Entry, Requests, Role};
pub use tariff::{Tariff, Tokens};

use super::activity::Activity;
use super::profile::{Journal, LoadKind};
use super::{Counted, Prices, agent_type, analyse_part};
use crate::format::Remedies;
use crate::model::{
    Agent, AgentKind, AgentProfileRow, CacheRebuild, Category, Cost, LogFormat, RowSubject, Session, Settings,
    SkillSource, SkillUse, Timestamp, TokenClasses,
};
use crate::recording::{Action, RecordedAgent, Recording};
use rustc_hash::FxHashMap;

pub struct SessionWork {
    pub id: String,
    pub format: LogFormat,
    pub remedies: Remedies,
    pub version: Option<String>,
    pub project: Option<String>,
    pub cost: Cost,
    /// It was saved without a profile.
    pub is_unprofiled: bool,
    pub agents: Vec<AgentWork>,
}

#[derive(Default)]
pub struct AgentWork {
    pub id: String,
    pub kind: AgentKind,
    pub agent_type: String,
    /// Some of its requests count, or all that the session has do.
    pub is_counted: bool,
    /// It began with another agent's history.
    pub is_fork: bool,
    pub cost: Cost,
    pub token_classes: TokenClasses,
    pub peak_tokens: u64,
    pub window_tokens: Option<u64>,
    /// They add up to `cost`.
    pub sources: Vec<Source>,
    pub rebuilds: Vec<CacheRebuild>,
    /// The uses of skills that were loaded again while they were still in the context.
    pub reloaded_skills: Vec<SkillUse>,
    pub start: Option<Start>,
    /// When each request was answered that had another list of tools than the one before.
    pub tool_changes: Vec<Timestamp>,
    /// How many of its calls searched for tools.
    pub searches: u64,
    /// How many tools were on offer but not loaded at first. 0 if the log does not say.
    pub deferred_tools: u32,
    /// The tools that its searches loaded, as far as the log names them.
    pub loaded_tools: Vec<String>,
    pub requests: Requests,
    pub activity: Activity,
}

/// A row of an agent's profile.
#[derive(Default)]
pub struct Source {
    pub row: AgentProfileRow,
    pub results: Vec<CallResult>,
    /// The index of the agent's first source about the same file, if it is about one.
    pub file: Option<u32>,
    /// The largest load of all of the file.
    pub whole_tokens: f32,
    /// It holds a file's text, and not only word that the file was changed.
    pub is_read: bool,
    /// It is a skill that only hooks put into the context.
    pub is_injected: bool,
}

pub struct CallResult {
    pub call_id: Box<str>,
    pub timestamp: Option<Timestamp>,
    pub tokens: u64,
    pub usd: f64,
}

/// The `start` of an agent's first request.
#[derive(Clone, Copy)]
pub struct Start {
    pub tokens: u64,
    /// The part that other sessions had cached.
    pub cached_tokens: u64,
    /// In all of the agent's requests.
    pub usd: f64,
}

impl SessionWork {
    /// Of only the requests that count.
    pub fn of(
        recording: &Recording,
        counted: &Counted,
        remedies: Remedies,
        settings: &Settings,
        prices: &Prices,
    ) -> Self {
        let (session, journals) = analyse_part(recording, counted, settings, prices);
        SessionWork::of_session(recording, session, journals, counted, remedies, prices)
    }

    /// Of a session that has no requests to replay.
    pub fn of_figures(session: Session, remedies: Remedies, prices: &Prices) -> Self {
        SessionWork::of_session(&Recording::default(), session, Vec::new(), &Counted::ALL, remedies, prices)
    }

    /// `part` has the costs of the requests that count, with their share of the session's doubts.
    pub fn take_costs_from(&mut self, part: &Session) {
        self.cost.clone_from(&part.cost);
        let costs = FxHashMap::from_iter(part.agents.iter().map(|agent| (&agent.id, &agent.cost)));
        for agent in &mut self.agents {
            agent.cost = costs.get(&agent.id).map_or_else(Cost::default, |&cost| cost.clone());
        }
    }

    fn of_session(
        recording: &Recording,
        mut session: Session,
        journals: Vec<Journal>,
        counted: &Counted,
        remedies: Remedies,
        prices: &Prices,
    ) -> Self {
        let is_unprofiled = session.agents.iter().any(|agent| agent.context.is_some() && agent.profile.is_none());
        // A session from an old report may have no recorded agents.
        let (unrecorded, mut journals) = (RecordedAgent::default(), journals.into_iter());
        let mut agents = Vec::with_capacity(session.agents.len());
        for (at, agent) in session.agents.iter_mut().enumerate() {
            let recorded = recording.agents.get(at).unwrap_or(&unrecorded);
            let is_counted = Vec::from_iter((0..recorded.requests.len()).map(|index| counted.has(&agent.id, index)));
            let mut work = AgentWork {
                is_counted: counted.is_all() || is_counted.contains(&true),
                is_fork: recorded.inherits_history,
                activity: Activity::of(recorded, agent, &session.skills_offered, &is_counted),
                ..AgentWork::of(agent)
            };
            work.add_tools(recorded, &is_counted);
            work.add_requests(Requests::of(recorded, agent, journals.next().unwrap_or_default(), &is_counted, prices));
            agents.push(work);
        }
        let Session { id, format, version, project, cost, .. } = session;
        SessionWork { id, format, remedies, version, project, cost, is_unprofiled, agents }
    }
}

impl Source {
    /// None of it lies in the requests that count.
    pub fn is_empty(&self) -> bool {
        self.row.loads == 0 && self.row.tokens == 0 && self.row.usd == 0.0
    }
}

impl AgentWork {
    /// Takes the profile and the rebuilds out of `agent`.
    fn of(agent: &mut Agent) -> Self {
        let skills = agent.skills.as_deref().unwrap_or_default();
        let mut work = AgentWork {
            id: agent.id.clone(),
            kind: agent.kind,
            agent_type: agent_type(agent).to_owned(),
            cost: agent.cost.clone(),
            peak_tokens: agent.context.as_ref().map_or(0, |context| context.peak_tokens),
            window_tokens: agent.context.as_ref().and_then(|context| context.window_tokens),
            reloaded_skills: skills.iter().filter(|skill| skill.reload_usd.is_some()).cloned().collect(),
            rebuilds: std::mem::take(&mut agent.cache_rebuilds),
            ..AgentWork::default()
        };
        let Some(profile) = agent.profile.take() else {
            work.token_classes.other = agent.cost.usd;
            let row = AgentProfileRow { usd: agent.cost.usd, ..AgentProfileRow::default() };
            work.sources.push(Source { row, ..Source::default() });
            return work;
        };
        work.token_classes = profile.token_classes;
        let first_tokens = profile.stack.get(&Category::Start).and_then(|tokens| tokens.first().copied());
        if let Some((tokens, cached_tokens)) = first_tokens.filter(|&it| it > 0).zip(profile.cached_start_tokens) {
            let usd = profile.usd.get(&Category::Start).copied().unwrap_or(0.0);
            work.start = Some(Start { tokens, cached_tokens, usd });
        }
        work.sources = sources(profile.rows, skills);
        for call in &agent.tool_calls {
            let source = call.profile_row.and_then(|at| work.sources.get_mut(at));
            if let Some((source, tokens)) = source.zip(call.result_tokens.filter(|&tokens| tokens > 0)) {
                let (call_id, usd) = (call.id.as_str().into(), call.carry_usd.unwrap_or(0.0));
                source.results.push(CallResult { call_id, timestamp: call.started_at, tokens, usd });
            }
        }
        work.sources.iter_mut().for_each(|source| source.results.shrink_to_fit());
        work
    }

    fn add_tools(&mut self, recorded: &RecordedAgent, is_counted: &[bool]) {
        for search in recorded.calls.iter().filter(|call| call.action == Action::LoadTools) {
            self.searches += u64::from(search.request.and_then(|index| is_counted.get(index)) != Some(&false));
            self.loaded_tools.extend(search.loaded_tools.iter().cloned());
        }
        self.loaded_tools.sort();
        self.loaded_tools.dedup();
        self.deferred_tools = recorded.deferred_tools;
        let next_in_context = |&at: &usize| recorded.requests.get(at..)?.iter().find(|it| it.context_tokens.is_some());
        self.tool_changes = recorded.tool_changes.iter().filter_map(|at| next_in_context(at)?.timestamp).collect();
    }

    fn add_requests(&mut self, requests: Requests) {
        for load in &requests.loads {
            let source = &mut self.sources[load.row as usize];
            source.is_read |= matches!(load.kind, LoadKind::WholeFile | LoadKind::PartOfFile);
            if load.kind == LoadKind::WholeFile {
                source.whole_tokens = source.whole_tokens.max(load.tokens);
            }
        }
        self.requests = requests;
    }

    pub fn can_be_replayed(&self) -> bool {
        !self.requests.entries.is_empty()
    }
}

fn sources(rows: Vec<AgentProfileRow>, skills: &[SkillUse]) -> Vec<Source> {
    let mut is_injected = FxHashMap::<&str, bool>::default();
    for skill in skills {
        *is_injected.entry(&skill.canonical_name).or_insert(true) &= skill.source == SkillSource::Injected;
    }
    let mut first_rows = FxHashMap::default();
    let mut files = Vec::with_capacity(rows.len());
    for (at, row) in rows.iter().enumerate() {
        let path = row.target_key().filter(|_| matches!(row.subject, RowSubject::File | RowSubject::InstructionFile));
        files.push(path.map(|path| *first_rows.entry(path).or_insert(at as u32)));
    }
    let source = |(row, file): (AgentProfileRow, _)| Source {
        is_injected: row.category == Category::Skill
            && is_injected.get(row.name.as_deref().unwrap_or("")) == Some(&true),
        is_read: row.whole_reads > 0,
        row,
        file,
        ..Source::default()
    };
    rows.into_iter().zip(files).map(source).collect()
}
