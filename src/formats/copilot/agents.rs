//! Sorts the interleaved events of a session's agents, and ties each subagent to its call.

use super::read::{Detail, Fact};
use crate::assemble::EXCERPT_BYTES;
use crate::events::{Added, CallEvent, Event, Purpose, Reporter, RequestEvent, Stamp};
use crate::model::{AgentKind, Link, MAIN, SkillSource, Status, Task, Timestamp, Usage, WindowSource};
use crate::recording::{Action, Origin, RecordedAgent, Request, RowKey, Size, WaitingFor, WindowEvidence};
use crate::scan::{non_empty, preview};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The tools' definitions are logged by their tokens alone, and a system prompt is measured in characters.
const CHARS_PER_TOKEN: u64 = 4;

pub struct Agents<'p, 'a> {
    path: &'p str,
    copied_lines: Range<u64>,
    /// By the id in their events. Main's is empty, and comes first.
    all: IndexMap<&'a str, Agent<'a>>,
    /// Who made each call, and what it is about.
    calls: FxHashMap<&'a str, (&'a str, &'a str)>,
    /// What began each subagent, even in a copied history.
    starts: FxHashMap<&'a str, Start<'a>>,
    /// For each subagent, the latest call that wrote to it.
    wakers: FxHashMap<&'a str, &'a str>,
    main_model: &'a str,
    branch: &'a str,
}

#[derive(Clone, Copy)]
struct Start<'a> {
    call: &'a str,
    agent_type: &'a str,
    name: &'a str,
    parent: &'a str,
    is_copy: bool,
}

struct Agent<'a> {
    reporter: Reporter<'a>,
    model: &'a str,
    /// The system prompt as last logged, and the tokens of the tools in the latest request.
    system: Option<(Stamp<'a>, Size)>,
    tool_tokens: u64,
    is_system_new: bool,
    /// The instructions and lists that its context holds. Each system prompt repeats them.
    held: FxHashSet<RowKey>,
    skill_chars: FxHashMap<&'a str, u64>,
    compacting_since: Option<Timestamp>,
    asked_at: Option<Timestamp>,
    was_told_ended: bool,
}

impl<'p, 'a> Agents<'p, 'a> {
    pub fn new(path: &'p str, copied_lines: Range<u64>) -> Self {
        let (all, calls, starts, wakers) = Default::default();
        let mut agents = Agents { path, copied_lines, all, calls, starts, wakers, main_model: "", branch: "" };
        agents.agent("");
        agents
    }

    fn agent(&mut self, id: &'a str) -> &mut Agent<'a> {
        if !self.all.contains_key(id) {
            let mut reporter = Reporter::new(self.identity(id));
            reporter.begin_file(self.path, id);
            reporter.leave_out_lines(self.copied_lines.clone());
            let agent = Agent {
                reporter,
                model: "",
                system: None,
                tool_tokens: 0,
                is_system_new: false,
                held: FxHashSet::default(),
                skill_chars: FxHashMap::default(),
                compacting_since: None,
                asked_at: None,
                was_told_ended: false,
            };
            self.all.insert(id, agent);
        }
        &mut self.all[id]
    }

    fn identity(&self, id: &str) -> RecordedAgent {
        if id.is_empty() {
            let inherits_history = !self.copied_lines.is_empty();
            return RecordedAgent {
                id: MAIN.to_owned(),
                kind: AgentKind::Main,
                inherits_history,
                ..RecordedAgent::default()
            };
        }
        let agent = RecordedAgent {
            id: id.to_owned(),
            agent_ids: vec![id.to_owned()],
            parent_id: Some(MAIN.to_owned()),
            ..RecordedAgent::default()
        };
        let Some(&Start { call, agent_type, name, parent, is_copy }) = self.starts.get(id) else { return agent };
        let (caller, description) = self.calls.get(call).copied().unwrap_or((parent, ""));
        RecordedAgent {
            parent_id: non_empty(caller).or(agent.parent_id),
            linked_by: Some(Link::Result),
            subagent_type: non_empty(agent_type),
            name: non_empty(name).filter(|_| name != agent_type),
            description: non_empty(&preview(description, EXCERPT_BYTES)),
            inherits_history: is_copy,
            ..agent
        }
    }

    /// Takes every fact, those that a fork copied too.
    pub fn note(&mut self, fact: &Fact<'a>, is_own: bool) {
        let id = fact.stamp.agent;
        if let Event::Call(call) = &fact.event {
            self.calls.entry(call.id).or_insert((id, call.target));
        }
        match (&fact.detail, &fact.event) {
            (&Detail::Directory { branch, .. }, _) => self.branch = branch,
            (&Detail::Model(model), _) if id.is_empty() && !model.is_empty() => self.main_model = model,
            (&Detail::Subagent { call, agent_type, name, parent }, _) => {
                self.starts.insert(id, Start { call, agent_type, name, parent, is_copy: !is_own });
            }
            (&Detail::About(agent), Event::Call(call)) if call.name == "write_agent" => {
                _ = self.wakers.insert(agent, call.id)
            }
            _ => {}
        }
    }

    /// Takes the session's own facts. `later` are those after it.
    pub fn add(&mut self, fact: &Fact<'a>, later: &[Fact<'a>]) {
        let (stamp, id) = (fact.stamp, fact.stamp.agent);
        // On exit, agents that only a copied history holds are marked as cancelled too.
        if matches!(fact.detail, Detail::SubagentEnded { .. }) && !self.all.contains_key(id) {
            return;
        }
        let (main_model, branch, waker) = (self.main_model, self.branch, self.wakers.get(id).copied());
        let about = if let Detail::About(other) = fact.detail { self.starts.get(other).copied() } else { None };
        let agent = self.agent(id);
        match fact.event {
            Event::Detail => agent.add_detail(stamp, &fact.detail),
            Event::Request(ref request) => {
                agent.add_request(stamp, request, &fact.detail, main_model).branch = branch.to_owned()
            }
            Event::Prompt { .. } => {
                let draft = &agent.reporter.builder.draft;
                let is_woken = !id.is_empty() && draft.status != Status::Unfinished;
                if draft.runs.is_empty() || is_woken {
                    agent.reporter.builder.begin_run(waker.unwrap_or_default(), stamp.time);
                }
                agent.reporter.builder.go_on();
                agent.reporter.add(stamp, &fact.event);
            }
            Event::Call(ref call) => agent.add_call(stamp, call, about, matches!(fact.detail, Detail::Running)),
            Event::Added { kind, size } => agent.add_text(stamp, kind, size, later),
            Event::Compaction(compaction) => {
                agent.held.clear();
                // The agent works on during an automatic one.
                let since = agent.compacting_since.take().filter(|_| !compaction.is_automatic);
                agent.reporter.builder.wait(WaitingFor::Compaction, since, stamp.time);
                agent.reporter.add(stamp, &fact.event);
            }
            // Escape between turns stops nothing.
            Event::End { status: Status::Interrupted, .. }
                if agent.reporter.builder.draft.status != Status::Unfinished => {}
            _ => agent.reporter.add(stamp, &fact.event),
        }
    }

    pub fn total(&self, model: &str, usage: Usage) -> Request {
        Request { model: model.to_owned(), usage, branch: self.branch.to_owned(), is_total: true, ..Request::default() }
    }

    /// It is dated by the agent's last work, since a process may stay open for days after that.
    pub fn add_total(&mut self, id: &'a str, model: &str, usage: Usage, stamp: Stamp) {
        let total = self.total(model, usage);
        let reporter = &mut self.agent(id).reporter;
        reporter.end_response();
        reporter.builder.request(Request { timestamp: reporter.builder.draft.ended_at.or(stamp.time), ..total });
    }

    pub fn lacks_spend(&mut self, id: &'a str) {
        self.agent(id).reporter.builder.draft.has_unlogged_spend = true;
    }

    /// Main comes first.
    pub fn finish(self, tasks: &mut Vec<Task>) -> Vec<RecordedAgent> {
        let finish = |Agent { reporter, model, skill_chars, .. }| {
            let mut agent = reporter.finish(tasks);
            agent.model = non_empty(model).filter(|model| model != "auto").or(agent.model);
            // The result of the call only says that the skill was loaded.
            for skill in agent.skills.iter_mut().flatten().filter(|skill| skill.source == SkillSource::Invoked) {
                skill.size_chars = skill_chars.get(skill.skill.as_str()).copied().filter(|_| skill.ok);
            }
            agent
        };
        self.all.into_values().map(finish).collect()
    }
}

impl<'a> Agent<'a> {
    fn add_detail(&mut self, stamp: Stamp, detail: &Detail<'a>) {
        let builder = &mut self.reporter.builder;
        match *detail {
            Detail::Model(model) if !model.is_empty() => self.model = model,
            Detail::Subagent { call, .. } => builder.begin_run(call, stamp.time),
            Detail::Answered => {
                // Without a usage record, nothing else shows the model's time.
                builder.wait(WaitingFor::Model, builder.draft.ended_at, stamp.time);
                builder.go_on();
            }
            // On exit, some versions mark agents as cancelled that had long finished.
            Detail::SubagentEnded { status, error } => {
                if !self.was_told_ended || builder.draft.status == Status::Unfinished {
                    builder.end_run(status, error, stamp.time);
                }
                self.was_told_ended = true;
            }
            Detail::CompactionBegan => self.compacting_since = stamp.time,
            Detail::Permission { is_asked: true } => self.asked_at = self.asked_at.or(stamp.time),
            Detail::Permission { is_asked: false } => builder.wait(WaitingFor::User, self.asked_at.take(), stamp.time),
            _ => {}
        }
    }

    fn add_request(
        &mut self,
        stamp: Stamp,
        event: &RequestEvent<'a>,
        detail: &Detail,
        main_model: &str,
    ) -> &mut Request {
        if let (Purpose::Turn, &Detail::Recorded { duration_ms, window_tokens, tool_tokens }) = (event.purpose, detail)
        {
            let builder = &mut self.reporter.builder;
            let earlier_tokens = std::mem::replace(&mut self.tool_tokens, tool_tokens);
            if earlier_tokens != tool_tokens && earlier_tokens > 0 && event.model == self.model {
                builder.tools_changed();
            }
            let is_new = std::mem::take(&mut self.is_system_new) || earlier_tokens != tool_tokens;
            if let Some((logged, size)) = self.system.filter(|_| is_new) {
                let size = Size::text(size.chars + CHARS_PER_TOKEN.saturating_mul(tool_tokens).min(u32::MAX.into()));
                builder.input(Origin::SystemPrompt, size, logged.time, Some(logged.row));
            }
            // A subagent on another model is logged with main's window.
            let is_own_window = window_tokens > 0 && (stamp.agent.is_empty() || event.model == main_model);
            let window = WindowEvidence::new(event.model, window_tokens, WindowSource::Log);
            if is_own_window && builder.draft.windows.last() != Some(&window) {
                builder.draft.windows.push(window);
            }
            let sent_at =
                stamp.time.and_then(|end| Timestamp::from_millis(end.millis().checked_sub_unsigned(duration_ms)?));
            builder.wait(WaitingFor::Model, sent_at, stamp.time);
        }
        let model = if event.model.is_empty() { self.model } else { event.model };
        self.reporter.add_request(stamp, &RequestEvent { model, ..event.clone() })
    }

    fn add_call(&mut self, stamp: Stamp, call: &CallEvent<'a>, about: Option<Start<'a>>, is_running: bool) {
        match self.reporter.builder.call_index(call.id) {
            Some(index) if is_running => self.reporter.builder.draft.calls[index].started_at = stamp.time,
            Some(_) => {}
            None => {
                let subject =
                    about.filter(|_| call.action == Action::Agent).map_or(call.subject, |start| start.agent_type);
                self.reporter.add_call(stamp, &CallEvent { subject, ..call.clone() });
            }
        }
    }

    fn add_text(&mut self, stamp: Stamp<'a>, kind: Added<'a>, size: Size, later: &[Fact<'a>]) {
        let kind = match kind {
            // It is reported with the next request, which gives the size of the tools.
            Added::SystemPrompt => {
                (self.system, self.is_system_new) = (Some((stamp, size)), true);
                return;
            }
            Added::InstructionFile(_) | Added::Reminder("skill_listing") if !self.held.insert(stamp.row) => return,
            Added::Skill { name, source, chars, .. } => {
                self.skill_chars.insert(name, chars);
                let args = if source == Some(SkillSource::Typed) { typed_arguments(name, later) } else { "" };
                Added::Skill { name, source, args, chars }
            }
            kind => kind,
        };
        self.reporter.add(stamp, &Event::Added { kind, size });
    }
}

/// `/name args` is logged just after the skill that it loads.
fn typed_arguments<'a>(skill: &str, later: &[Fact<'a>]) -> &'a str {
    let typed =
        later.iter().find_map(|fact| if let Event::Prompt { text, .. } = fact.event { Some(text) } else { None });
    typed.and_then(|text| text.strip_prefix('/')?.strip_prefix(skill)?.strip_prefix(' ')).unwrap_or_default()
}
