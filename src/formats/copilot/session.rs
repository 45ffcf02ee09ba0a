//! Makes a session of its events and its title.

use super::agents::Agents;
use super::read::{Detail, Fact};
use super::totals::{self, Told, Total};
use super::{Copilot, EVENTS, is_workspace};
use crate::assemble::{EXCERPT_BYTES, Linker, Plan, StoredFile, unattributed};
use crate::events::{Event, Purpose};
use crate::format::{file_name, read_facts, without_suffix};
use crate::model::{Diagnostic, LogFormat, Severity};
use crate::recording::{RecordedAgent, RecordedFile, Recording, Request};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const TITLE_BYTES: usize = 100;

/// A fork's start is written anew, and the events that it copies keep their times. One that is older than the start by
/// more than this is a copy.
const COPY_AGE_MS: u64 = 5000;

impl Linker for Copilot {
    /// The session's id. `None` for a file that holds no message.
    type Header = Option<String>;
    type Layout = ();

    fn header(path: &str, facts: &[u8]) -> Option<String> {
        read_facts::<Fact>(facts).find(|fact| !matches!(fact.event, Event::Detail | Event::Note { .. }))?;
        let logged = match read_facts::<Fact>(facts).next()?.detail {
            Detail::Start { id, .. } => non_empty(id),
            _ => None,
        };
        let named = path.strip_suffix(EVENTS).and_then(|it| it.strip_suffix('/')).or(without_suffix(path, ".jsonl"));
        logged.or(non_empty(file_name(named.unwrap_or(path))))
    }

    fn plan(files: &[&Rc<StoredFile<Option<String>>>]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let folder = |path: &str| path[..path.len() - file_name(path).len()].to_owned();
        let workspaces: FxHashMap<_, _> =
            files.iter().filter(|file| is_workspace(&file.path)).map(|&file| (folder(&file.path), file)).collect();
        let mut sessions = BTreeMap::<&str, Vec<_>>::new();
        for &file in files {
            let Some(id) = &file.header else { continue };
            let workspace = workspaces.get(&folder(&file.path)).filter(|_| file_name(&file.path) == EVENTS);
            sessions.entry(id).or_default().extend([file].into_iter().chain(workspace.copied()).cloned());
        }
        let plan = |(id, files): (&str, _)| Plan { session_id: id.to_owned(), files, layout: () };
        (sessions.into_iter().map(plan).collect(), Vec::new())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        let (workspaces, logs): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| is_workspace(&file.path));
        let copies = logs.iter().map(|file| (file.path.as_str(), read_facts(&file.facts).collect::<Vec<Fact>>()));
        // Of several copies, the one that ends last is the latest. A rewind may have made it the shortest.
        let latest = copies.max_by_key(|(_, facts)| (facts.last().and_then(|last| last.stamp.time), facts.len()));
        let (path, mut facts) = latest.unwrap_or_default();
        totals::keep_the_sum_of_input(&mut facts);
        let mut recording = Recording {
            id: plan.session_id.clone(),
            format: LogFormat::Copilot,
            files: plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect(),
            ..Recording::default()
        };
        let inherited = inherited(&facts);
        add_agents(&mut recording, path, &facts, inherited);
        let titles = workspaces.iter().flat_map(|file| read_facts::<Fact>(&file.facts));
        describe(&mut recording, facts.iter().cloned().chain(titles));
        recording
    }
}

/// How many of the facts a fork copied. A rewind can delete the note that marks their end, and then their age tells.
fn inherited(facts: &[Fact]) -> usize {
    let marked = facts.iter().rposition(|fact| matches!(fact.detail, Detail::Forked)).unwrap_or(0);
    let Some(start) = facts.first().filter(|first| matches!(first.detail, Detail::Start { .. })) else { return marked };
    let age = |fact: &Fact| start.stamp.time.zip(fact.stamp.time).map_or(0, |(start, time)| start.since(time));
    let after_start = facts.partition_point(|fact| fact.line == start.line);
    let is_copy = facts.get(after_start).is_some_and(|second| age(second) > COPY_AGE_MS);
    let older =
        if is_copy { after_start + facts[after_start..].iter().take_while(|fact| age(fact) > 0).count() } else { 0 };
    marked.max(older)
}

/// Whose usage a process has not logged by itself, and must state in its totals.
#[derive(Default)]
struct Process<'a> {
    has_records: bool,
    answered: BTreeSet<&'a str>,
}

impl<'a> Process<'a> {
    fn take_unrecorded(&mut self) -> BTreeSet<&'a str> {
        let answered = std::mem::take(&mut self.answered);
        if self.has_records { BTreeSet::new() } else { answered }
    }
}

fn add_agents<'a>(recording: &mut Recording, path: &str, facts: &[Fact<'a>], inherited: usize) {
    let copied_lines = facts[..inherited].last().map(|last| 0..last.line + 1);
    let mut agents = Agents::new(path, copied_lines.unwrap_or_default());
    let (mut told, mut process) = (Told::default(), Process::default());
    let (mut lost, mut unsplit, mut shared, mut has_totals) = (BTreeSet::new(), BTreeSet::new(), Vec::new(), false);
    for (at, fact) in facts.iter().enumerate() {
        let is_own = at >= inherited;
        agents.note(fact, is_own);
        if is_own {
            agents.add(fact, &facts[at + 1..]);
        } else if let Event::Request(request) = &fact.event {
            recording.inherited_usage.add(&request.usage);
        }
        match (&fact.event, &fact.detail) {
            // A compaction is in no total.
            (Event::Request(request), _) if request.purpose != Purpose::Compaction => {
                told.add(&Total { agent: Some(fact.stamp.agent), model: request.model, usage: request.usage });
                process.has_records = true;
            }
            (_, Detail::Answered) => {
                told.add_answer();
                process.answered.extend(is_own.then_some(fact.stamp.agent));
            }
            (_, Detail::Rewound) if is_own => agents.lacks_spend(""),
            (_, Detail::Start { .. }) => {
                lost.extend(std::mem::take(&mut process).take_unrecorded());
                told.begin_process();
            }
            // Some versions leave the totals empty after a compaction.
            (_, Detail::Totals(totals)) if !totals.is_empty() => {
                let unrecorded = process.take_unrecorded();
                for Total { agent, model, usage } in told.news(totals) {
                    let only = if unrecorded.len() > 1 { None } else { unrecorded.first().copied().or(Some("")) };
                    has_totals |= is_own;
                    match agent.or(only) {
                        _ if !is_own => recording.inherited_usage.add(&usage),
                        Some(agent) => agents.add_total(agent, model, usage, fact.stamp),
                        None => {
                            unsplit.extend(&unrecorded);
                            shared.push(Request { timestamp: fact.stamp.time, ..agents.total(model, usage) });
                        }
                    }
                }
            }
            _ => {}
        }
    }
    lost.extend(process.take_unrecorded());
    lost.union(&unsplit).for_each(|agent| agents.lacks_spend(agent));
    recording.agents = agents.finish(&mut recording.tasks);
    if !shared.is_empty() {
        let is_logged = |agent: &RecordedAgent| {
            agent.requests.iter().filter(|it| it.is_compaction).count() >= agent.compactions.len()
        };
        recording.is_total_exact = lost.is_empty() && recording.agents.iter().all(is_logged);
        recording.agents.push(unattributed(shared, "Spend that the totals do not split by agent"));
    }
    let mut note = |kind, severity, message: &str| {
        recording.diagnostics.push(Diagnostic::new(kind, severity, Some(path), message))
    };
    if !lost.is_empty() {
        note("missing-usage", Severity::Warning, LOST);
    }
    if has_totals {
        note("totals-only", Severity::Info, TOTALS_ONLY);
    }
}

const LOST: &str = "This version of Copilot CLI logs usage only when it exits, and it is still running, was killed or left \
                    its totals empty. So the cost is a lower bound.";
const TOTALS_ONLY: &str = "This version of Copilot CLI logs only totals, so the size of its context and what the cost went \
                           on are unknown. Version 1.0.102 logs each request.";

fn describe<'a>(recording: &mut Recording, facts: impl Iterator<Item = Fact<'a>>) {
    let mut skills = BTreeSet::new();
    for fact in facts {
        match fact.detail {
            Detail::Start { version, .. } if recording.version.is_none() => recording.version = non_empty(version),
            Detail::Directory { cwd, branch } if recording.project.is_none() => {
                (recording.project, recording.branch) = (non_empty(cwd), non_empty(branch));
            }
            Detail::Title(title) if !title.is_empty() => recording.title = Some(preview(title, EXCERPT_BYTES)),
            Detail::Offered(names) => skills.extend(names),
            _ => {}
        }
    }
    recording.skills_offered = skills.into_iter().filter_map(non_empty).collect();
    let prompt = recording.agents[0].prompt.as_ref().map(|prompt| preview(&prompt.text, TITLE_BYTES));
    recording.title = recording.title.take().or(prompt);
}
