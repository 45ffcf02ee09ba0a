//! Sorts files into sessions. Pi has no subagents of its own, and each extension that adds them keeps them in its way:
//! inside the result of the call, in sessions of their own, or both.

use super::agent::{self, History};
use super::read::{Detail, Fact};
use super::tools::Child;
use super::{Pi, id_in_name};
use crate::assemble::{EXCERPT_BYTES, Linker, Plan, StoredFile};
use crate::events::{Event, Purpose};
use crate::format::{Linked, file_name, read_facts};
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity};
use crate::recording::{RecordedAgent, RecordedFile, Recording};
use crate::scan::{non_empty, preview};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

const TITLE_BYTES: usize = 100;

type File = Rc<StoredFile<Header>>;

pub struct Header {
    id: String,
    has_messages: bool,
    /// What another file may know it by.
    signs: Vec<Sign>,
    /// The signs of the subagents that its results tell of.
    children: Vec<Sign>,
}

/// A name by which one file can tell of another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sign(String);

impl Sign {
    /// The end of a path, which stays when the logs are moved.
    fn of_path(path: &str) -> Self {
        let mut parts: Vec<_> = path.rsplit(['/', '\\']).take(3).collect();
        if id_in_name(parts[0]).is_some() {
            parts.truncate(1);
        }
        parts.reverse();
        Sign(parts.join("/"))
    }

    fn of_first_request(facts: &[&Fact]) -> Option<Self> {
        let key = facts.iter().find_map(|fact| match &fact.event {
            Event::Request(request) if request.purpose == Purpose::Turn => request.key,
            _ => None,
        });
        key.map(|key| Sign(format!("request {:x}", key.0)))
    }
}

/// One file's facts, by whose they are.
struct Log<'f, 'a> {
    own: History<'f, 'a>,
    children: IndexMap<&'a str, Mention<'f, 'a>>,
}

/// What a caller's file holds of a subagent.
struct Mention<'f, 'a> {
    child: &'f Child<'a>,
    /// The facts of its call and of its result.
    first: &'f Fact<'a>,
    last: &'f Fact<'a>,
    facts: Vec<&'f Fact<'a>>,
}

impl<'f, 'a> Log<'f, 'a> {
    fn new(facts: &'f [Fact<'a>]) -> Self {
        let mut own = History::new(facts);
        let (mut children, mut answered) = (IndexMap::<_, Mention>::new(), FxHashSet::default());
        for fact in std::mem::take(&mut own.facts) {
            if let Event::Result { call, .. } = fact.event {
                answered.insert(call);
            }
            if let Detail::Child(child) = &fact.detail {
                let mention =
                    children.entry(child.id).or_insert(Mention { child, first: fact, last: fact, facts: vec![] });
                (mention.child, mention.last) = (child, fact);
            } else if fact.stamp.agent.is_empty() {
                own.facts.push(fact);
            } else if let Some(mention) = children.get_mut(fact.stamp.agent) {
                mention.facts.push(fact);
            }
        }
        // One that was asked for, and that the result does not tell of, never ran or runs in the background.
        children.retain(|_, mention| mention.child.is_result || !answered.contains(mention.child.call));
        Log { own, children }
    }
}

impl Mention<'_, '_> {
    fn signs(&self) -> impl Iterator<Item = Sign> {
        let path = Some(self.child.file).filter(|path| !path.is_empty()).map(Sign::of_path);
        path.into_iter().chain(Sign::of_first_request(&self.facts))
    }
}

impl Linker for Pi {
    type Header = Header;
    type Layout = ();

    fn header(path: &str, facts: &[u8]) -> Header {
        let facts: Vec<Fact> = read_facts(facts).collect();
        let Log { own, children } = Log::new(&facts);
        Header {
            id: non_empty(own.id).unwrap_or_else(|| id_in_name(file_name(path)).unwrap_or(path).to_owned()),
            has_messages: facts.iter().any(|fact| !matches!(fact.event, Event::Detail)),
            signs: [Sign::of_path(path)].into_iter().chain(Sign::of_first_request(&own.facts)).collect(),
            children: children.values().flat_map(Mention::signs).collect(),
        }
    }

    fn relate(file: &StoredFile<Header>, linked: &mut Linked) {
        let Header { id, signs, children, .. } = &file.header;
        linked.ties.share(id);
        signs.iter().for_each(|sign| linked.ties.offer(&sign.0));
        children.iter().for_each(|sign| linked.ties.need(&sign.0));
        folder_owners(&file.path).for_each(|owner| linked.ties.need(owner));
    }

    fn plan(files: &[&File]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let mut files: Vec<_> = files.iter().copied().filter(|file| file.header.has_messages).collect();
        // Of two copies of a session, the longer is the later.
        files.sort_by_key(|file| (&file.header.id, Reverse(file.facts.len())));
        let callers: FxHashMap<_, _> =
            files.iter().flat_map(|file| file.header.children.iter().map(|sign| (sign, &*file.header.id))).collect();
        let mut parents = FxHashMap::default();
        for file in &files {
            let by_sign = || file.header.signs.iter().find_map(|sign| callers.get(sign).copied());
            if let Some(parent) = folder_owners(&file.path).last().or_else(by_sign) {
                parents.entry(&*file.header.id).or_insert(parent);
            }
        }
        let mut sessions = BTreeMap::<&str, Vec<File>>::new();
        for file in &files {
            let ancestors = std::iter::successors(Some(&*file.header.id), |id| parents.get(id).copied());
            // A walk that is longer than there are links has met a cycle.
            let root = ancestors.take(parents.len() + 1).find(|id| !parents.contains_key(id));
            sessions.entry(root.unwrap_or(&file.header.id)).or_default().push(Rc::clone(file));
        }
        let plan = |(id, files): (&str, _)| Plan { session_id: id.to_owned(), files, layout: () };
        (sessions.into_iter().map(plan).collect(), Vec::new())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        let mut files: Vec<_> = plan.files.iter().collect();
        files.dedup_by_key(|file| &file.header.id);
        let facts: Vec<Vec<Fact>> = files.iter().map(|file| read_facts(&file.facts).collect()).collect();
        let logs: Vec<_> = facts.iter().map(|facts| Log::new(facts)).collect();
        let mut recording = Recording {
            id: plan.session_id.clone(),
            format: LogFormat::Pi,
            files: plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect(),
            ..Recording::default()
        };
        add_agents(&mut recording, &files, &logs);
        match files.iter().position(|file| file.header.id == plan.session_id) {
            Some(main) => describe(&mut recording, &logs[main].own),
            None => add_missing_main(&mut recording, &logs[0].own),
        }
        recording
    }
}

/// The sessions whose folders hold this file, the nearest first.
fn folder_owners(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1).filter_map(id_in_name)
}

fn add_agents(recording: &mut Recording, files: &[&File], logs: &[Log]) {
    let is_main = |at: usize| files[at].header.id == recording.id;
    let by_sign: FxHashMap<_, _> = (0..files.len())
        .filter(|&at| !is_main(at))
        .flat_map(|at| files[at].header.signs.iter().map(move |sign| (sign, at)))
        .collect();
    let file_of = |mention: &Mention| mention.signs().find_map(|sign| by_sign.get(&sign).copied());
    let mentions = || logs.iter().enumerate().flat_map(|(at, log)| log.children.values().map(move |it| (at, it)));

    // A file's agent goes by the first call that tells of it.
    let mut ids: Vec<_> = (0..files.len()).map(|at| is_main(at).then_some(MAIN)).collect();
    for (_, mention) in mentions() {
        if let Some(at) = file_of(mention) {
            ids[at].get_or_insert(mention.child.id);
        }
    }
    let id_of = |at: usize| ids[at].unwrap_or(&files[at].header.id).to_owned();
    let has_child_files = files.len() > 1;
    let mut agents = Vec::new();
    for (at, log) in logs.iter().enumerate() {
        let mut agent = agent::of_history(&log.own, &files[at].path, "", has_child_files);
        agent.id = id_of(at);
        if is_main(at) {
            agent.kind = AgentKind::Main;
        } else {
            let owner = folder_owners(&files[at].path).find_map(|id| files.iter().position(|it| it.header.id == id));
            agent.parent_id = Some(owner.map_or(MAIN.to_owned(), id_of));
            agent.linked_by = Some(Link::Folder);
            agent.agent_ids = vec![files[at].header.id.clone()];
            agent.description = non_empty(&preview(log.own.title(), EXCERPT_BYTES));
        }
        agents.push(agent);
    }
    for (at, mention) in mentions() {
        let Mention { child, first, last, facts } = mention;
        let place = file_of(mention).unwrap_or_else(|| {
            let history = History { facts: facts.clone(), ..History::default() };
            let agent = agent::of_history(&history, &files[at].path, child.id, has_child_files);
            agents.push(RecordedAgent { id: child.id.to_owned(), ..agent });
            agents.len() - 1
        });
        if agents[place].id == child.id {
            agents[place].parent_id = Some(non_empty(child.caller).unwrap_or_else(|| id_of(at)));
            agent::add_dispatch(&mut agents[place], child, first.stamp.time, last.stamp.time);
        }
    }
    if agents.iter().any(|agent| agent.is_partial) {
        let message = "A subagent's messages are missing, so its usage may not be fully counted. They are logged when its \
                       call ends, or in a folder beside the session's file.";
        recording.diagnostics.push(Diagnostic::new("missing-transcript", Severity::Warning, None, message));
    }
    recording.agents = agents;
}

fn describe(recording: &mut Recording, main: &History) {
    let prompt = recording.agents.iter().find(|agent| agent.id == MAIN).and_then(|agent| agent.prompt.as_ref());
    recording.title =
        non_empty(&preview(main.title(), EXCERPT_BYTES)).or(prompt.map(|it| preview(&it.text, TITLE_BYTES)));
    recording.project = non_empty(main.cwd);
    for fact in main.inherited.iter().chain(main.facts.iter().copied()) {
        if let Detail::Offered(skills) = &fact.detail {
            recording.skills_offered.extend(skills.iter().filter_map(|skill| non_empty(skill)));
        }
    }
    recording.skills_offered.sort();
    recording.skills_offered.dedup();
    for fact in main.inherited {
        if let Event::Request(request) = &fact.event {
            recording.inherited_usage.add(&request.usage);
        }
    }
}

fn add_missing_main(recording: &mut Recording, child: &History) {
    recording.project = non_empty(child.cwd);
    let main =
        RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, is_partial: true, ..RecordedAgent::default() };
    recording.agents.push(main);
    let message = "The session's own file is missing. It lies beside the folder of its subagents, and has that name.";
    recording.diagnostics.push(Diagnostic::new("missing-main", Severity::Warning, None, message));
}
