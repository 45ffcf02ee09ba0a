//! Makes one agent of its entries. Every request in the tree was paid for, but each held only its ancestors.

use super::read::{Detail, Fact};
use super::system::SystemPrompt;
use super::tools::Child;
use crate::analysis::Prices;
use crate::assemble::excerpt;
use crate::events::{Added, CompactionEvent, Event, Purpose, Reporter, RequestEvent, Stamp};
use crate::model::{Link, Run, Status, Timestamp, earliest};
use crate::recording::{Key, Origin, RecordedAgent, Size};
use crate::scan::non_empty;
use rustc_hash::{FxHashMap, FxHashSet};

/// The default of `compaction.reserveTokens`.
const RESERVED_TOKENS: u64 = 16_384;

#[derive(Default)]
pub struct History<'f, 'a> {
    pub id: &'a str,
    pub cwd: &'a str,
    /// What a fork copied, with its usage. It counts in the session that it was copied from.
    pub inherited: &'f [Fact<'a>],
    pub facts: Vec<&'f Fact<'a>>,
}

impl<'f, 'a> History<'f, 'a> {
    pub fn new(facts: &'f [Fact<'a>]) -> Self {
        let header = facts.iter().find_map(|fact| match fact.detail {
            Detail::Header { id, cwd, has_parent } => Some((id, cwd, fact.stamp.time.filter(|_| has_parent))),
            _ => None,
        });
        let (id, cwd, forked_at) = header.unwrap_or_default();
        // A copy keeps its time, so it is older than the header.
        let is_own = |fact: &Fact| matches!(fact.detail, Detail::Entry { .. }) && fact.stamp.time >= forked_at;
        let first_own = if forked_at.is_some() { facts.iter().position(is_own).unwrap_or(facts.len()) } else { 0 };
        let (inherited, own) = facts.split_at(first_own);
        History { id, cwd, inherited, facts: own.iter().collect() }
    }

    /// The latest name that the session itself was given.
    pub fn title(&self) -> &'a str {
        let mut titles =
            self.facts.iter().filter_map(|it| if let Detail::Title(title) = it.detail { Some(title) } else { None });
        titles.next_back().unwrap_or_default()
    }
}

/// How things stood after an entry, on its own branch.
#[derive(Clone, Copy, Default)]
struct Node<'a> {
    model: &'a str,
    /// The latest request among its ancestors, by its index among the agent's.
    request: Option<usize>,
}

struct Walk<'a> {
    reporter: Reporter<'a>,
    system: SystemPrompt,
    nodes: FxHashMap<u64, Node<'a>>,
    /// The latest entry, which is not yet among the nodes.
    leaf: (u64, Node<'a>),
    paid: FxHashSet<Key>,
    /// The sessions of its subagents are there, and count what its tools report of them.
    has_child_files: bool,
}

/// `name` is the agent in the stamps of its events.
pub fn of_history(history: &History, path: &str, name: &str, has_child_files: bool) -> RecordedAgent {
    let mut walk = Walk {
        reporter: Reporter::new(RecordedAgent::default()),
        system: SystemPrompt::default(),
        nodes: FxHashMap::default(),
        leaf: Default::default(),
        paid: FxHashSet::default(),
        has_child_files,
    };
    let has_messages = history.facts.iter().any(|fact| !matches!(fact.event, Event::Detail | Event::Request(_)));
    if has_messages || name.is_empty() {
        walk.reporter.begin_file(path, name);
    }
    if let Some(last) = history.inherited.last() {
        walk.reporter.leave_out_lines(0..last.line + 1);
    }
    for fact in history.inherited.iter().filter(|fact| fact.stamp.agent.is_empty()) {
        walk.note(fact);
    }
    for (at, fact) in history.facts.iter().enumerate() {
        walk.note(fact);
        walk.add(fact, &history.facts[at + 1..]);
    }
    let model = walk.leaf.1.model;
    let mut agent = walk.reporter.finish(&mut Vec::new());
    agent.model = agent.model.or(non_empty(model));
    agent.inherits_history = history.inherited.iter().any(|fact| matches!(fact.event, Event::Prompt { .. }));
    agent.is_partial = !has_messages && !name.is_empty();
    agent
}

impl<'a> Walk<'a> {
    /// Follows the tree, the model and the system prompt, which a fork goes on with.
    fn note(&mut self, fact: &Fact<'a>) {
        match fact.detail {
            Detail::Entry { id, parent } if id != 0 => {
                let (last, now) = self.leaf;
                self.nodes.insert(last, if last == 0 { Node::default() } else { now });
                // An entry whose parent was lost goes on from the one before it.
                let next = self.nodes.get(&parent).copied().unwrap_or(now);
                if next.request != now.request {
                    self.reporter.builder.input(Origin::Rewind(next.request), Size::default(), fact.stamp.time, None);
                }
                self.leaf = (id, next);
            }
            Detail::Model(model) if !model.is_empty() => self.leaf.1.model = model,
            Detail::System { ref parts, is_whole } => {
                let has_new_tools = self.system.apply(parts, is_whole);
                if has_new_tools && !self.reporter.builder.draft.requests.is_empty() {
                    self.reporter.builder.tools_changed();
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, fact: &Fact<'a>, later: &[&Fact<'a>]) {
        match (&fact.event, &fact.detail) {
            (Event::Request(request), &Detail::Paid { estimated_usd, tool }) => {
                let is_counted_elsewhere = self.has_child_files && is_about_agents(tool);
                if !is_counted_elsewhere && request.key.is_none_or(|key| self.paid.insert(key)) {
                    self.add_request(fact.stamp, request, estimated_usd);
                }
            }
            (Event::Added { kind: Added::SystemPrompt, .. }, _) => {
                self.reporter.add(fact.stamp, &Event::Added { kind: Added::SystemPrompt, size: self.system.size() });
            }
            (&Event::End { status: Status::Failed, error }, _) if is_retried(later) => {
                self.reporter.add(fact.stamp, &Event::Error { message: error });
            }
            (&Event::Compaction(compaction), _) => {
                let is_automatic = self.is_automatic(compaction.tokens_before);
                self.reporter.add(fact.stamp, &Event::Compaction(CompactionEvent { is_automatic, ..compaction }));
            }
            (Event::Prompt { .. } | Event::Call(_), _) => {
                if self.reporter.builder.draft.runs.is_empty() {
                    self.reporter.builder.begin_run("", fact.stamp.time);
                }
                self.reporter.builder.go_on();
                self.reporter.add(fact.stamp, &fact.event);
            }
            (event, _) => self.reporter.add(fact.stamp, event),
        }
    }

    /// The log does not say. But nobody asks for a compaction in the middle of a turn, and Pi compacts by itself near
    /// the end of the window.
    fn is_automatic(&self, tokens_before: Option<u64>) -> bool {
        let window = Prices::default().window(self.leaf.1.model);
        let is_full = tokens_before.zip(window).is_some_and(|(tokens, window)| tokens + RESERVED_TOKENS > window);
        is_full || self.reporter.builder.draft.status == Status::Unfinished
    }

    fn add_request(&mut self, stamp: Stamp, request: &RequestEvent<'a>, estimated_usd: Option<f64>) {
        // A summary names no model, and is written by that of its branch.
        let is_summary = request.purpose == Purpose::Compaction && request.model.is_empty();
        let model = if is_summary { self.leaf.1.model } else { request.model };
        self.reporter.add_request(stamp, &RequestEvent { model, ..request.clone() }).estimated_usd = estimated_usd;
        if request.purpose == Purpose::Turn {
            self.leaf.1.request = self.reporter.builder.draft.requests.len().checked_sub(1);
        }
    }
}

/// The tools by which extensions start subagents or wait for them.
fn is_about_agents(tool: &str) -> bool {
    tool.contains("subagent") || tool.ends_with("wait") || tool == "Agent"
}

/// Pi went on by itself, with no new prompt.
fn is_retried(later: &[&Fact]) -> bool {
    let is_step = |event: &&Event| matches!(event, Event::Prompt { .. } | Event::Request(_) | Event::End { .. });
    later.iter().map(|fact| &fact.event).find(is_step).is_some_and(|next| !matches!(next, Event::Prompt { .. }))
}

/// Adds what the caller's file says of a subagent.
pub fn add_dispatch(
    agent: &mut RecordedAgent,
    child: &Child,
    called_at: Option<Timestamp>,
    answered_at: Option<Timestamp>,
) {
    agent.agent_ids.insert(0, child.id.to_owned());
    agent.linked_by = Some(if child.is_result { Link::Result } else { Link::Dispatch });
    agent.subagent_type = non_empty(child.agent_type);
    agent.description = non_empty(&excerpt(child.task, None).text);
    agent.prompt = agent.prompt.take().or(Some(excerpt(child.task, None)));
    if let Some(status) = child.status {
        agent.status = status;
        agent.error = non_empty(child.error).or(agent.error.take()).filter(|_| status == Status::Failed);
    } else if agent.is_partial && child.is_result {
        agent.status = Status::Completed;
    }
    // The steps of a chain wait for one another, so a subagent's own times say more than its call's.
    if agent.is_partial {
        agent.started_at = earliest(agent.started_at, called_at);
        agent.ended_at = answered_at;
        agent.runs.clear();
    }
    if agent.runs.is_empty() {
        let ended_at = agent.ended_at.filter(|_| child.is_result);
        agent.runs.push(Run { tool_use_id: None, started_at: agent.started_at, ended_at });
    }
    agent.runs[0].tool_use_id = non_empty(child.call);
}
