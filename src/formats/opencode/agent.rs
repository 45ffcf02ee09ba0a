//! Makes an agent of one of OpenCode's sessions.

use super::detail::{Detail, Dispatch, Fact, SessionInfo};
use crate::assemble::add_unlogged_requests;
use crate::events::{CompactionEvent, Event, Purpose, Reporter};
use crate::format::read_facts;
use crate::model::{AgentKind, Status, Timestamp, Usage};
use crate::recording::{Outcome, RecordedAgent};
use crate::scan::non_empty;

pub struct Conversation<'a> {
    pub path: &'a str,
    pub info: SessionInfo<'a>,
    /// What a fork copied from its original.
    inherited: Vec<Fact<'a>>,
    pub own: Vec<Fact<'a>>,
}

/// A call that started or resumed a subagent.
#[derive(Clone, Copy)]
pub struct Started<'a> {
    pub call_id: &'a str,
    pub agent_type: &'a str,
    pub time: Option<Timestamp>,
    pub dispatch: Dispatch<'a>,
    pub end: Option<(Outcome, &'a str, Option<Timestamp>)>,
}

impl<'a> Conversation<'a> {
    pub fn read(path: &'a str, facts: &'a [u8]) -> Self {
        let mut own: Vec<Fact> = read_facts(facts).collect();
        let info = session_info(facts).unwrap_or_default();
        // A fork's copies keep their times, so they are older than the session that holds them.
        let is_own = |fact: &Fact| matches!(fact.detail, Detail::Message { .. }) && fact.stamp.time >= info.created_at;
        let copied = own.iter().position(is_own).unwrap_or(own.len());
        let has_history = own[..copied].iter().any(|fact| matches!(fact.event, Event::Request(_)));
        let inherited = if has_history { own.drain(..copied).collect() } else { Vec::new() };
        Conversation { path, info, inherited, own }
    }

    pub fn inherited_usage(&self) -> Usage {
        let mut usage = Usage::default();
        for fact in &self.inherited {
            if let Event::Request(request) = &fact.event {
                usage.add(&request.usage);
            }
        }
        usage
    }

    /// The definition that it runs under.
    pub fn agent_type(&self) -> Option<String> {
        let of_message = |fact: &Fact| match fact.detail {
            Detail::Message { agent, .. } => non_empty(agent),
            _ => None,
        };
        non_empty(self.info.agent).or_else(|| self.own.iter().find_map(of_message))
    }

    pub fn dispatches(&self) -> Vec<Started<'a>> {
        let mut started = Vec::<Started>::new();
        // Where the calls of the latest message begin.
        let mut latest = 0;
        for Fact { stamp, event, detail, .. } in &self.own {
            match (event, *detail) {
                (_, Detail::Message { .. }) => latest = started.len(),
                (Event::Call(call), Detail::Dispatch(dispatch)) => {
                    started.push(Started {
                        call_id: call.id,
                        agent_type: call.subject,
                        time: stamp.time,
                        dispatch,
                        end: None,
                    });
                }
                (&Event::Result { call, outcome, error, .. }, _) => {
                    if let Some(dispatch) = started[latest..].iter_mut().find(|it| it.call_id == call) {
                        dispatch.end = Some((outcome, error, stamp.time));
                    }
                }
                _ => {}
            }
        }
        started
    }

    /// `starts` are the calls that began its runs, in order.
    pub fn report(&self, agent: RecordedAgent, starts: &[Started]) -> Reporter<'a> {
        let is_main = agent.kind == AgentKind::Main;
        let mut reporter = Reporter::new(RecordedAgent { inherits_history: !self.inherited.is_empty(), ..agent });
        reporter.begin_file(self.path, "");
        for fact in self.inherited.iter().filter(|fact| !matches!(fact.event, Event::Detail)) {
            reporter.leave_out(fact.stamp);
        }
        let mut starts = starts.iter().map(|start| start.call_id);
        reporter.builder.begin_run(starts.next().unwrap_or_default(), self.info.created_at);

        let (mut is_asked_automatically, mut model_asked_for, mut lost_responses) = (false, "", 0);
        for Fact { stamp, event, detail, .. } in &self.own {
            let agent = &mut reporter.builder.draft;
            match *detail {
                Detail::Message { model, .. } if model_asked_for.is_empty() => model_asked_for = model,
                Detail::CompactionAsked { is_automatic } => is_asked_automatically = is_automatic,
                Detail::UsageLost => lost_responses += 1,
                Detail::Cut => agent.has_unlogged_spend = true,
                _ => {}
            }
            match (event, *detail) {
                (_, Detail::Message { .. }) => reporter.end_response(),
                (_, Detail::Idle { status, error }) if agent.status != status => {
                    reporter.builder.end_run(status, error, stamp.time);
                }
                (Event::Prompt { .. }, _) if !is_main && agent.prompt.is_some() => {
                    reporter.builder.begin_run(starts.next().unwrap_or_default(), stamp.time);
                    reporter.add(*stamp, event);
                }
                (Event::Request(request), _) => {
                    if request.purpose == Purpose::Turn {
                        go_on(agent);
                    }
                    // Old releases charged reasoning twice, so OpenCode's own figure serves only for a model without a price.
                    let recorded = reporter.add_request(*stamp, request);
                    recorded.estimated_usd = recorded.logged_usd.take();
                }
                (Event::Prompt { .. } | Event::Call(_), _) => {
                    go_on(agent);
                    reporter.add(*stamp, event);
                }
                (Event::Compaction(compaction), _) => {
                    let is_automatic = compaction.is_automatic | std::mem::take(&mut is_asked_automatically);
                    reporter.add(*stamp, &Event::Compaction(CompactionEvent { is_automatic, ..*compaction }));
                }
                _ => reporter.add(*stamp, event),
            }
        }
        if reporter.builder.draft.requests.is_empty() {
            reporter.builder.draft.model = non_empty(model_asked_for);
        }
        add_unlogged_requests(&mut reporter.builder.draft, lost_responses);
        reporter
    }
}

/// Its latest run had not ended after all.
fn go_on(agent: &mut RecordedAgent) {
    (agent.status, agent.error) = (Status::Unfinished, None);
    if let Some(run) = agent.runs.last_mut() {
        run.ended_at = None;
    }
}

pub fn session_info(facts: &[u8]) -> Option<SessionInfo<'_>> {
    match read_facts::<Fact>(facts).next()?.detail {
        Detail::Session(info) if !info.id.is_empty() => Some(info),
        _ => None,
    }
}
