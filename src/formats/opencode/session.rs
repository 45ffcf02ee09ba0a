//! Links a session of OpenCode's and those below it, which are its subagents.

use super::agent::{Conversation, Started, session_info};
use super::detail::Detail;
use crate::assemble::{AgentBuilder, Linker, Plan, StoredFile};
use crate::format::Linked;
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity, Status};
use crate::recording::{Outcome, RecordedAgent, RecordedFile, Recording};
use crate::scan::{Damage, non_empty, preview};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

const DESCRIPTION_BYTES: usize = 80;

/// Until a title is generated, a session has this and the time.
const UNTITLED: &str = "New session - ";

pub struct Sessions;

pub struct Header {
    id: String,
    parent_id: String,
}

impl Linker for Sessions {
    type Header = Option<Header>;
    type Layout = ();

    fn header(_path: &str, facts: &[u8]) -> Option<Header> {
        session_info(facts).map(|info| Header { id: info.id.to_owned(), parent_id: info.parent_id.to_owned() })
    }

    fn relate(file: &StoredFile<Option<Header>>, linked: &mut Linked) {
        if let Some(Header { id, parent_id }) = &file.header {
            linked.ties.share(id);
            linked.ties.need(parent_id);
        }
    }

    fn plan(files: &[&Rc<StoredFile<Option<Header>>>]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let headers = || files.iter().filter_map(|&file| Some((file.header.as_ref()?, file)));
        let with_parent = headers().filter(|(header, _)| !header.parent_id.is_empty());
        let parents: FxHashMap<_, _> = with_parent.map(|(header, _)| (&*header.id, &*header.parent_id)).collect();
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for (header, file) in headers() {
            families.entry(root_of(&header.id, &parents)).or_default().push(Rc::clone(file));
        }
        let plan = |(id, files): (&str, _)| Plan { session_id: id.to_owned(), files, layout: () };
        let message = "It does not begin with its session's id, so its messages were not counted.";
        let nameless = files.iter().filter(|file| file.header.is_none() && !file.facts.is_empty());
        let note = |file: &&Rc<StoredFile<_>>| Diagnostic::new("bad-file", Severity::Error, Some(&file.path), message);
        (families.into_iter().map(plan).collect(), nameless.map(note).collect())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        // Of a session that is both stored and exported, the copy that has got furthest.
        let mut by_id = BTreeMap::<&str, Conversation>::new();
        for file in &plan.files {
            let copy = Conversation::read(&file.path, &file.facts);
            if by_id.get(copy.info.id).is_none_or(|other| other.own.len() < copy.own.len()) {
                by_id.insert(copy.info.id, copy);
            }
        }
        let mut recording = Recording {
            id: plan.session_id.clone(),
            format: LogFormat::Opencode,
            files: plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect(),
            ..Recording::default()
        };
        add_main(&mut recording, &by_id);
        add_subagents(&mut recording, &by_id);
        add_notes(&mut recording, &by_id);
        recording
    }
}

/// The topmost ancestor, which may itself be missing. Sessions whose parents form a loop go by the first of their ids.
fn root_of<'a>(mut id: &'a str, parents: &FxHashMap<&'a str, &'a str>) -> &'a str {
    let mut line = Vec::new();
    let mut seen = FxHashSet::default();
    while let Some(&parent) = parents.get(id) {
        if !seen.insert(id) {
            return line.into_iter().skip_while(|&other| other != id).min().unwrap_or(id);
        }
        line.push(id);
        id = parent;
    }
    id
}

type Conversations<'a> = BTreeMap<&'a str, Conversation<'a>>;

fn add_main(recording: &mut Recording, all: &Conversations) {
    let mut main = RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, ..RecordedAgent::default() };
    let own = all.get(recording.id.as_str());
    if let Some(Conversation { info, .. }) = own.or(all.values().next()) {
        (recording.project, recording.version) = (non_empty(info.directory), non_empty(info.version));
    }
    match own {
        Some(own) => {
            main = own.report(main, &[]).finish(&mut recording.tasks);
            let title = Some(own.info.title).filter(|title| !title.is_empty() && !title.starts_with(UNTITLED));
            let prompt = main.prompt.as_ref().map(|prompt| prompt.text.as_str());
            recording.title = title.or(prompt).map(|text| preview(text, DESCRIPTION_BYTES));
            recording.inherited_usage = own.inherited_usage();
        }
        None => main.is_partial = true,
    }
    recording.agents.push(main);
}

fn add_subagents(recording: &mut Recording, all: &Conversations) {
    let root_id = recording.id.clone();
    let subagent = |id: &str, parent_id: &str| RecordedAgent {
        id: id.to_owned(),
        parent_id: Some(if parent_id == root_id { MAIN } else { parent_id }.to_owned()),
        agent_ids: vec![id.to_owned()],
        ..RecordedAgent::default()
    };
    // By the child that they name, each with its caller. Those that name none are by their caller.
    let (mut named, mut unnamed) = (BTreeMap::<_, (&str, Vec<_>)>::new(), FxHashMap::<_, Vec<_>>::default());
    for (&id, conversation) in all {
        for started in conversation.dispatches() {
            match started.dispatch.child_id {
                "" => unnamed.entry(id).or_default().push(started),
                child_id => named.entry(child_id).or_insert((id, Vec::new())).1.push(started),
            }
        }
    }

    let mut children: Vec<_> = all.values().filter(|child| child.info.id != root_id).collect();
    children.sort_by_key(|child| child.info.created_at);
    for child in children {
        let (mut starts, mut link) = (named.remove(child.info.id).unwrap_or_default().1, Link::Result);
        if starts.first().is_none_or(|first| first.dispatch.is_resume) {
            let waiting = unnamed.entry(child.info.parent_id).or_default();
            let found = waiting.iter().rposition(|started| has_started(started, child)).map(|at| waiting.remove(at));
            link = if found.is_some() { Link::Prompt } else { Link::Sidecar };
            starts.splice(..0, found);
        }
        let first = starts.first();
        let title = child.info.title.split(" (@").next().unwrap_or_default();
        let agent = RecordedAgent {
            linked_by: Some(link),
            subagent_type: child.agent_type().or_else(|| non_empty(first?.agent_type)),
            description: non_empty(&preview(first.map_or(title, |it| it.dispatch.description), DESCRIPTION_BYTES)),
            ..subagent(child.info.id, child.info.parent_id)
        };
        recording.inherited_usage.add(&child.inherited_usage());
        recording.agents.push(child.report(agent, &starts).finish(&mut recording.tasks));
    }

    // A fork can resume a subagent of its original, which is counted there.
    for (id, (caller, starts)) in named {
        if id != root_id && !starts[0].dispatch.is_resume {
            recording.agents.push(missing_agent(subagent(id, caller), &starts));
        }
    }
}

/// A child's title begins with its call's description.
fn has_started(started: &Started, child: &Conversation) -> bool {
    let created_at = child.info.created_at;
    let is_during = started.time <= created_at && started.end.is_none_or(|(.., ended_at)| created_at <= ended_at);
    is_during && child.info.title.starts_with(started.dispatch.description)
}

fn missing_agent(agent: RecordedAgent, starts: &[Started]) -> RecordedAgent {
    let mut builder = AgentBuilder::new(RecordedAgent {
        linked_by: Some(Link::Dispatch),
        subagent_type: non_empty(starts[0].agent_type),
        description: non_empty(&preview(starts[0].dispatch.description, DESCRIPTION_BYTES)),
        is_partial: true,
        ..agent
    });
    for started in starts {
        builder.begin_run(started.call_id, started.time);
        match started.end {
            Some((Outcome::Done, _, time)) if !started.dispatch.is_background => {
                builder.end_run(Status::Completed, "", time)
            }
            Some((Outcome::NotRun, _, time)) => builder.end_run(Status::Interrupted, "", time),
            Some((Outcome::Failed, error, time)) => builder.end_run(Status::Failed, error, time),
            _ => {}
        }
    }
    builder.finish()
}

fn add_notes(recording: &mut Recording, all: &Conversations) {
    let count = recording.agents.iter().filter(|agent| agent.is_partial).count() as u64;
    if count > 0 {
        let message = "An agent's own session is missing. An export holds one session, so export each subagent's too, \
                       or use OpenCode's folder.";
        let note = Diagnostic::new("missing-transcript", Severity::Warning, None, message);
        recording.diagnostics.push(Diagnostic { count, ..note });
    }
    for Conversation { path, own, .. } in all.values() {
        for fact in own {
            let message = "The file is cut short or damaged; the messages before that place were read.";
            match fact.detail {
                Detail::Cut => {
                    recording.diagnostics.push(Diagnostic::new("cut-record", Severity::Error, Some(path), message))
                }
                Detail::BadNumber => recording.diagnostics.push(Damage::BadNumber.diagnostic(path)),
                _ => {}
            }
        }
    }
}
