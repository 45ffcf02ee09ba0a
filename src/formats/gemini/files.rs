//! Sorts chat files into sessions.

use super::detail::{Detail, Fact};
use super::{PROJECT_ROOT, session, stem};
use crate::assemble::values::is_uuid;
use crate::assemble::{Linker, Plan, StoredFile};
use crate::events::Event;
use crate::format::{LabelFor, Linked, file_name, read_facts, without_suffix};
use crate::model::{Diagnostic, Timestamp};
use crate::recording::Recording;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Chats;

pub type File = Rc<StoredFile<Header>>;

#[derive(Default)]
pub struct Header {
    session: String,
    pub started_at: Option<Timestamp>,
    is_subagent: bool,
    has_messages: bool,
    /// The agents that its own calls started.
    agents: Vec<String>,
    pub project: String,
}

#[derive(Default)]
pub struct Layout {
    /// A resume can leave several.
    pub mains: Vec<File>,
    /// By the agent's id.
    pub subagents: BTreeMap<String, Vec<File>>,
}

impl Linker for Chats {
    type Header = Header;
    type Layout = Layout;

    fn header(path: &str, facts: &[u8]) -> Header {
        let (mut header, mut stated_kind, mut completes_task) = (Header::default(), None, false);
        for Fact { stamp, event, detail, .. } in read_facts(facts) {
            match detail {
                Detail::Header { session, started_at, is_subagent } if header.session.is_empty() => {
                    (header.session, header.started_at, stated_kind) = (session.to_owned(), started_at, is_subagent);
                }
                Detail::Project(project) if header.project.is_empty() => header.project = project.to_owned(),
                Detail::Message(_) => header.has_messages = true,
                Detail::Call { agent_id, .. } => {
                    completes_task |= matches!(event, Event::Call(call) if call.name == "complete_task");
                    if !agent_id.is_empty() && stamp.time >= header.started_at {
                        header.agents.push(agent_id.to_owned());
                    }
                }
                _ => {}
            }
        }
        header.is_subagent = stated_kind.unwrap_or(completes_task || session_folder(path).is_some());
        if header.session.is_empty() && header.has_messages {
            header.session = stem(path).unwrap_or(file_name(path)).to_owned();
        }
        header
    }

    fn relate(file: &StoredFile<Header>, linked: &mut Linked) {
        let Header { session, is_subagent, agents, project, .. } = &file.header;
        if let Some(folder) = without_suffix(&file.path, PROJECT_ROOT).filter(|_| !project.is_empty()) {
            linked.labels.push((LabelFor::Project(format!("{folder}chats/")), project.clone()));
        }
        if *is_subagent {
            linked.ties.need(session);
        }
        linked.ties.offer(session);
        agents.iter().for_each(|agent| linked.ties.offer(agent));
    }

    fn plan(files: &[&File]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let mut chats: Vec<_> = files.iter().copied().filter(|file| !file.header.session.is_empty()).collect();
        // Resuming a `.json` leaves a `.jsonl` that holds all of it and more.
        chats.sort_by_key(|file| (file.header.started_at, without_suffix(&file.path, ".json").is_some()));
        let mains = || chats.iter().map(|file| &file.header).filter(|header| !header.is_subagent);
        let sessions: FxHashSet<_> = mains().map(|main| main.session.as_str()).collect();
        let parents: FxHashMap<_, _> = mains()
            .rev()
            .flat_map(|main| main.agents.iter().map(|agent| (agent.as_str(), main.session.as_str())))
            .collect();

        let mut layouts = BTreeMap::<&str, Layout>::new();
        for &file in &chats {
            let (own, name) = (file.header.session.as_str(), stem(&file.path).unwrap_or(&file.path));
            let (session, agent) = match session_folder(&file.path) {
                _ if !file.header.is_subagent => (own, None),
                // Before 0.37 it has its main's id, and lies among the mains.
                _ if sessions.contains(own) || name.starts_with("session-") => (own, Some(name)),
                Some(folder) => (folder, Some(own)),
                None => (parents.get(own).copied().unwrap_or(own), Some(own)),
            };
            let layout = layouts.entry(session).or_default();
            agent
                .map_or(&mut layout.mains, |id| layout.subagents.entry(id.to_owned()).or_default())
                .push(Rc::clone(file));
        }
        let plan = |(id, layout): (&str, Layout)| {
            let files = layout.chats().cloned().collect();
            Plan { session_id: id.to_owned(), files, layout }
        };
        (layouts.into_iter().map(plan).collect(), Vec::new())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        session::link(&plan.session_id, &plan.layout)
    }
}

impl Layout {
    pub fn chats(&self) -> impl Iterator<Item = &File> {
        self.mains.iter().chain(self.subagents.values().flatten())
    }
}

/// The session whose folder of subagents holds this file.
fn session_folder(path: &str) -> Option<&str> {
    let mut folders = path.rsplit('/').skip(1);
    folders.next().filter(|&folder| folder != "chats" && (is_uuid(folder) || folders.next() == Some("chats")))
}
