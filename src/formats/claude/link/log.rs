//! One file's facts, sorted into the agents whose records they are.

use super::pull_requests::Mention;
use crate::assemble::values::is_uuid;
use crate::format::{file_name, read_facts};
use crate::formats::claude::paths::{self, FileKind};
use crate::formats::claude::read::facts::{Fact, Header, Origin, Response, Stop};
use crate::recording::Copied;
use crate::recording::PullRequest;
use crate::scan::{equal, hash};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::ops::Range;

/// The `agentId` of records in the side file of compaction calls.
const SIDE_FILE_AGENT: &str = "model-calls";

/// Guesses on the low side, so that the lists of a digest seldom have to grow, which copies them.
const USUAL_FACT_BYTES: usize = 80;
const USUAL_RECORD_BYTES: usize = 110;

pub struct Log<'a> {
    pub path: &'a str,
    /// Empty if nothing says.
    pub session: &'a str,
    pub origin: Origin<'a>,
    pub is_fork: bool,
    /// How many it holds, over all its sections.
    pub records: usize,
    pub facts: Vec<Fact<'a>>,
    pub sections: Vec<Section<'a>>,
    /// The hashes of the skills' names.
    offered: OnceCell<FxHashSet<u64>>,
    pub pull_requests: Vec<Mention>,
}

pub type SectionOf<'l, 'a> = (&'l Log<'a>, &'l Section<'a>);

/// One agent's records in one file.
pub struct Section<'a> {
    pub agent_key: AgentKey<'a>,
    pub location: Location,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AgentKey<'a> {
    Main,
    Agent(&'a str),
    /// An agent of 1.0, known by the key of its first record.
    Inline(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// The agent's own file.
    OwnFile,
    /// Among the records of others.
    SharedFile,
    /// Requests made for it outside its transcript.
    SideFile,
    /// Copies in its parent's progress records.
    Progress,
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub header: Header<'a>,
    /// Names the response that this record is a line of.
    pub response: Option<u64>,
    /// Empty for none.
    pub branch: &'a str,
    facts: Range<usize>,
    author: Author<'a>,
}

#[derive(Clone, Copy, Default)]
struct Author<'a> {
    session: &'a str,
    agent: &'a str,
    is_sidechain: Option<bool>,
}

/// Assigns inline records to agents by their parents, since parallel agents interleave.
#[derive(Default)]
pub struct Chains {
    roots: FxHashMap<u64, u64>,
    latest: Option<u64>,
}

impl Chains {
    /// The key of the first record of this record's chain. One whose parent was lost joins the latest chain.
    pub fn root(&mut self, key: u64, uuid: u64, parent: u64) -> u64 {
        let root = if parent == 0 { None } else { self.roots.get(&parent).copied().or(self.latest) }.unwrap_or(key);
        self.roots.insert(uuid, root);
        self.latest = Some(root);
        root
    }
}

impl AgentKey<'_> {
    pub fn key(self) -> u64 {
        match self {
            AgentKey::Main => 0,
            AgentKey::Agent(id) => hash(id.as_bytes(), 0),
            AgentKey::Inline(key) => key,
        }
    }
}

impl<'a> Log<'a> {
    pub fn new(path: &'a str, digest: &'a [u8]) -> Self {
        let facts = Vec::with_capacity(digest.len() / USUAL_FACT_BYTES);
        let mut log = Log {
            path,
            session: "",
            origin: Origin::default(),
            is_fork: false,
            records: 0,
            facts,
            sections: Vec::new(),
            offered: OnceCell::new(),
            pull_requests: Vec::new(),
        };
        let mut entries = log.read(digest);
        log.records = entries.len();
        let own_agent = log.own_agent(&entries);
        log.session = log.session_id(&entries, own_agent);
        log.name_responses(&mut entries);
        log.sort_into_sections(entries, own_agent);
        log
    }

    pub fn facts_of(&self, entry: &Entry) -> &[Fact<'a>] {
        &self.facts[entry.facts.clone()]
    }

    pub fn response_of(&self, entry: &Entry) -> Option<&Response<'a>> {
        self.facts_of(entry)
            .iter()
            .find_map(|fact| if let Fact::Response(response) = fact { Some(response) } else { None })
    }

    /// False if the file lists the skills on offer, and this is not among them, with or without its plugin's name.
    pub fn may_offer(&self, skill: &str) -> bool {
        let key = |name: &str| hash(name.as_bytes(), 0);
        let offered = self.offered.get_or_init(|| {
            let names =
                self.facts.iter().filter_map(|it| if let Fact::Offered(name) = *it { Some(name) } else { None });
            names.flat_map(|name| [name, name.rsplit(':').next().unwrap_or(name)]).map(key).collect()
        });
        offered.is_empty() || offered.contains(&key(skill))
    }

    /// Keeps the facts of records and of the file, and gives an entry for each record.
    fn read(&mut self, digest: &'a [u8]) -> Vec<Entry<'a>> {
        let (mut entries, mut author) =
            (Vec::<Entry>::with_capacity(digest.len() / USUAL_RECORD_BYTES), Author::default());
        let mut branch = None;
        for fact in read_facts(digest) {
            let at = self.facts.len();
            match fact {
                Fact::Author { session, agent, is_sidechain } => author = Author { session, agent, is_sidechain },
                Fact::Record(header) => {
                    entries.push(Entry { header, response: None, branch: branch.unwrap_or(""), facts: at..at, author });
                }
                Fact::Branch(name) => {
                    // A file may open with links, before any record has said where it is.
                    if branch.replace(name).is_none() {
                        self.pull_requests.iter_mut().for_each(|it| it.pull_request.branch = name.to_owned());
                    }
                }
                Fact::PullRequest { repository, number, is_created, at: timestamp } => {
                    let (repository, branch) = (repository.to_owned(), branch.unwrap_or("").to_owned());
                    let pull_request = PullRequest { repository, number, branch, timestamp, owns_branch: false };
                    self.pull_requests.push(Mention { pull_request, is_created });
                }
                Fact::Fork => self.is_fork = true,
                Fact::Origin(origin) => {
                    if self.origin.cwd.is_empty() {
                        self.origin = Origin { team: self.origin.team, teammate: self.origin.teammate, ..origin };
                    }
                    if self.origin.teammate.is_empty() && !origin.team.is_empty() {
                        (self.origin.team, self.origin.teammate) = (origin.team, origin.teammate);
                    }
                }
                _ => {
                    entries.last_mut().into_iter().for_each(|entry| entry.facts.end = at + 1);
                    self.facts.push(fact);
                }
            }
        }
        entries
    }

    /// The agent whose own file this is. A copy may have been renamed, so the records can overrule the name.
    fn own_agent(&self, entries: &[Entry<'a>]) -> Option<&'a str> {
        let named = paths::agent_id(self.path).filter(|_| FileKind::of(self.path) == FileKind::Lines)?;
        let is_main = |entry: &Entry| entry.author.is_sidechain == Some(false) && entry.author.agent.is_empty();
        if !entries.is_empty() && !paths::is_in_subagents(self.path) && entries.iter().all(is_main) {
            return None;
        }
        if entries.iter().any(|entry| entry.author.agent == named) {
            return Some(named);
        }
        most_common(entries, |author| author.agent).or(Some(named))
    }

    /// Never taken from the first line alone, which may bear the id of the session before.
    fn session_id(&self, entries: &[Entry<'a>], own_agent: Option<&str>) -> &'a str {
        let name = file_name(paths::stem(self.path));
        let is_empty_main = entries.is_empty() && is_uuid(name);
        let is_main = is_empty_main || own_agent.is_none() && entries.iter().any(|entry| entry.author.agent.is_empty());
        let from_path = if is_main { Some(name) } else { paths::session_folder(self.path) };
        let from_records = || most_common(entries, |author| author.session);
        from_path.filter(|id| is_uuid(id)).or_else(from_records).or(from_path).unwrap_or_default()
    }

    /// A response is its `message.id`. Some gateways drop the request id and reuse the other, so without a request id
    /// the input counts are a part of the name.
    fn name_responses(&self, entries: &mut [Entry<'a>]) {
        let with_counts = |response: &Response| {
            let tokens = response.tokens.unwrap_or_default();
            hash(
                [tokens.input, tokens.cache_read, tokens.cache_write].map(u64::to_le_bytes).as_flattened(),
                response.id,
            )
        };
        let responses = || entries.iter().filter_map(|entry| self.response_of(entry));
        let mut identified = FxHashSet::default();
        if responses().any(|response| !response.has_request_id) {
            identified.extend(responses().filter(|response| response.has_request_id).map(with_counts));
        }
        let session = hash(self.session.as_bytes(), 0);
        for entry in entries.iter_mut() {
            entry.response = self.response_of(entry).map(|response| match response.id {
                // With no id at all, an equal line in another agent's file is no sign of a copy.
                0 if entry.header.uuid == 0 => hash(file_name(self.path).as_bytes(), entry.header.key.0 ^ session),
                0 => entry.header.key.0,
                id if response.has_request_id || identified.contains(&with_counts(response)) => id,
                _ => with_counts(response),
            });
            let (header, logged) = (&mut entry.header, entry.author.session.as_bytes());
            let is_foreign = ![0, session].contains(&header.first_session)
                || !logged.is_empty() && !equal(logged, self.session.as_bytes());
            header.copy = header.copy.max(if is_foreign { Copied::FromSession } else { Copied::No });
        }
        self.join_estimates(entries);
    }

    /// Other gateways estimate the input until the last line. So a line with no stop reason belongs to the next one
    /// with its id, unless something was said in between.
    fn join_estimates(&self, entries: &mut [Entry<'a>]) {
        let mut next = None;
        for entry in entries.iter_mut().rev().filter(|entry| entry.header.via.is_none()) {
            if let Some(line) = self.response_of(entry) {
                let is_open = line.id != 0 && !line.has_request_id && line.stop < Stop::Other;
                if let Some((_, key)) = next.filter(|(id, _)| is_open && *id == (line.id, entry.author.agent)) {
                    entry.response = key;
                }
                next = Some(((line.id, entry.author.agent), entry.response));
            } else if self.facts_of(entry).iter().any(|fact| matches!(fact, Fact::Result(_) | Fact::Prompt(_))) {
                next = None;
            }
        }
    }

    fn sort_into_sections(&mut self, mut entries: Vec<Entry<'a>>, own_agent: Option<&'a str>) {
        let (mut chains, mut side_calls) = (Chains::default(), FxHashMap::default());
        let mut places = FxHashMap::default();
        let mut section_of = |sections: &mut Vec<Section<'a>>, agent_key, location| {
            *places.entry((agent_key, location)).or_insert_with(|| {
                sections.push(Section { agent_key, location, entries: Vec::new() });
                sections.len() - 1
            })
        };
        // An empty file is still an agent's.
        if let Some(id) = own_agent {
            section_of(&mut self.sections, AgentKey::Agent(id), Location::OwnFile);
        }
        // The first section is nearly always the largest, so its entries stay where they are.
        entries.retain(|entry| {
            let (Header { key, uuid, parent, via, .. }, author) = (entry.header, entry.author);
            let (agent_key, location) = match (via, own_agent) {
                (Some((agent, _)), _) => (AgentKey::Agent(agent), Location::Progress),
                _ if author.agent == SIDE_FILE_AGENT => {
                    let call = self.facts_of(entry).iter().find_map(|fact| match *fact {
                        Fact::SideCall { owner, model } => Some((owner, model)),
                        _ => None,
                    });
                    let root = chains.root(key.0, uuid, if call.is_some() { 0 } else { parent.max(1) });
                    let (owner, model) = *side_calls.entry(root).or_insert(call.unwrap_or_default());
                    for fact in &mut self.facts[entry.facts.clone()] {
                        if let Fact::Response(response) = fact {
                            response.model = model;
                        }
                    }
                    let is_main = ["", SIDE_FILE_AGENT].contains(&owner);
                    (if is_main { AgentKey::Main } else { AgentKey::Agent(owner) }, Location::SideFile)
                }
                (_, Some(id)) => (AgentKey::Agent(id), Location::OwnFile),
                _ if !author.agent.is_empty() => (AgentKey::Agent(author.agent), Location::SharedFile),
                _ if author.is_sidechain == Some(true) => {
                    (AgentKey::Inline(chains.root(key.0, uuid, parent)), Location::SharedFile)
                }
                _ => (AgentKey::Main, Location::SharedFile),
            };
            let is_first =
                self.sections.first().is_some_and(|first| (first.agent_key, first.location) == (agent_key, location));
            let at = if is_first { 0 } else { section_of(&mut self.sections, agent_key, location) };
            self.sections[at].entries.extend((at > 0).then(|| entry.clone()));
            at == 0
        });
        if let Some(first) = self.sections.first_mut() {
            first.entries = entries;
        }
    }
}

fn most_common<'a>(entries: &[Entry<'a>], field: fn(&Author<'a>) -> &'a str) -> Option<&'a str> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for run in entries.chunk_by(|a, b| equal(field(&a.author).as_bytes(), field(&b.author).as_bytes())) {
        *counts.entry(field(&run[0].author)).or_default() += run.len();
    }
    counts
        .into_iter()
        .filter(|(value, _)| !value.is_empty())
        .map(|(value, count)| (count, value))
        .max()
        .map(|(_, value)| value)
}
