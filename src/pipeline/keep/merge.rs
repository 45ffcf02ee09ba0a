//! Which of two copies of a session to keep, so that deleting logs never lowers a figure.
//!
//! The cache holds the digests of deleted files, so a newly linked session usually covers its kept copy. This matters
//! when the cache was lost or belonged to another build, when a file was cut short, and when two processes each wrote
//! a copy.

use crate::analysis;
use crate::model::{Agent, QuarterCost, Session};
use crate::pipeline::linked::{Linked, Outline};
use crate::recording::RecordedFile;
use rustc_hash::{FxHashMap, FxHashSet};

pub enum Choice {
    Kept,
    Fresh,
    /// Each has something that the other lacks.
    Both(Box<Linked>),
}

/// Whether one path is the other under another top folder, as `.claude/projects/a/b` and `backup/a/b` are.
pub fn is_same_place(a: &str, b: &str) -> bool {
    let shared = a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count();
    shared >= a.matches('/').count().min(b.matches('/').count()).max(1)
}

/// The files of one copy, to look up those of another.
struct Files<'a>(FxHashMap<&'a str, Vec<&'a RecordedFile>>);

impl<'a> Files<'a> {
    fn of(outline: &'a Outline) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for file in &outline.files {
            by_name.entry(crate::format::file_name(&file.path)).or_default().push(file);
        }
        Files(by_name)
    }

    /// Whether it has that file, with at least as much in it.
    fn cover(&self, file: &RecordedFile) -> bool {
        let extent = |file: &RecordedFile| (file.lines.read + file.lines.recovered, !file.is_failed);
        let mut namesakes = self.0.get(crate::format::file_name(&file.path)).into_iter().flatten();
        namesakes.any(|own| is_same_place(&own.path, &file.path) && extent(own) >= extent(file))
    }
}

/// Whether `fresh` was linked from all that `kept` was.
pub fn covers(fresh: &Outline, kept: &Outline) -> bool {
    let files = Files::of(fresh);
    kept.files.iter().all(|file| files.cover(file))
}

/// A file's path, fingerprint and number of lines.
pub type FileVersion = (String, u32, u64);

/// The files that tell whether a session is made of the same logs as another: its transcripts, or else its documents.
pub fn versions(outline: &Outline) -> impl Iterator<Item = FileVersion> {
    let has_lines = outline.files.iter().any(|file| file.lines.read > 0);
    let files = outline.files.iter().filter(move |file| file.lines.read > 0 || !has_lines);
    files.map(|file| (file.path.clone(), file.fingerprint, file.lines.read))
}

/// The files that the history accounts for.
#[derive(Default)]
pub struct Recorded {
    versions: FxHashSet<FileVersion>,
    /// Documents that go with a transcript, whatever they hold by now.
    sidecars: FxHashSet<String>,
}

impl Recorded {
    pub fn add(&mut self, outline: &Outline) {
        self.versions.extend(versions(outline));
        let (documents, transcripts): (Vec<_>, Vec<_>) = outline.files.iter().partition(|file| file.lines.read == 0);
        self.sidecars.extend(documents.iter().filter(|_| !transcripts.is_empty()).map(|file| file.path.clone()));
    }

    pub fn has_all_of(&self, outline: &Outline) -> bool {
        let has = |file: FileVersion| self.versions.contains(&file) || file.2 == 0 && self.sidecars.contains(&file.0);
        !outline.summary.is_saved && !outline.files.is_empty() && versions(outline).all(has)
    }
}

/// Whether the same logs now count history that they did not before, because the log that they copied it from is gone.
pub fn counts_inherited(fresh: &Linked, kept: &Linked) -> bool {
    fresh.outline.summary.usage != kept.outline.summary.usage
        && versions(&fresh.outline).eq(versions(&kept.outline))
        && fresh.session().inherited_usage.output_tokens < kept.session().inherited_usage.output_tokens
}

pub fn choose(kept: &Linked, fresh: &Linked) -> Choice {
    if !fresh.outline.summary.is_saved && covers(&fresh.outline, &kept.outline) {
        return Choice::Fresh;
    }
    let (old, new) = (kept.session(), fresh.session());
    let pairs = pair_agents(old, new);
    // An agent can also look fuller because the log that it copied its start from is gone. So one of its own files must
    // have grown, or be a document, whose growth does not show.
    let kept_files = Files::of(&kept.outline);
    let unchanged = fresh.outline.files.iter().filter(|file| file.lines.read > 0 && kept_files.cover(file));
    let unchanged: FxHashSet<_> = unchanged.map(|file| file.path.as_str()).collect();
    let may_have_grown = |agent: &Agent| match agent.files.as_slice() {
        [] => new.agents[0].files.iter().any(|path| !unchanged.contains(path.as_str())),
        paths => paths.iter().any(|path| !unchanged.contains(path.as_str())),
    };
    let is_fuller = |(agent, pair): &(&Agent, Option<usize>)| {
        may_have_grown(agent) && pair.is_none_or(|at| fullness(agent) > fullness(&old.agents[at]))
    };
    let fuller: Vec<_> = new.agents.iter().zip(pairs.iter().copied()).filter(is_fuller).collect();
    let as_full = (new.agents.iter().zip(&pairs))
        .filter(|(agent, pair)| pair.is_some_and(|at| fullness(agent) >= fullness(&old.agents[at])));
    // A copy with transcripts is worth more than an equal one without, such as one from a saved report.
    let gains_transcripts = !fresh.outline.summary.is_saved && kept.outline.files.iter().all(|it| it.lines.read == 0);
    match (as_full.count() == old.agents.len(), fuller.is_empty()) {
        (true, is_equal) if !is_equal || gains_transcripts => Choice::Fresh,
        (_, true) => Choice::Kept,
        _ => Choice::Both(Box::new(combine(kept, fresh, &fuller))),
    }
}

fn fullness(agent: &Agent) -> impl Ord {
    let usage = &agent.usage;
    (usage.prompt_tokens() + usage.output_tokens, agent.tool_calls.len(), !agent.is_partial, agent.ended_at)
}

/// For each agent of `new`, its place in `old`. An agent's id can depend on which other logs are there.
fn pair_agents(old: &Session, new: &Session) -> Vec<Option<usize>> {
    fn names(agent: &Agent) -> impl Iterator<Item = &String> {
        [&agent.id].into_iter().chain(&agent.agent_ids)
    }
    let mut places = FxHashMap::default();
    let mut by_call = FxHashMap::default();
    let call = |agent: &Agent| agent.runs.first().and_then(|run| run.tool_use_id.clone());
    for (at, agent) in old.agents.iter().enumerate() {
        places.extend(names(agent).map(|name| (name, at)));
        by_call.extend(call(agent).map(|call| (call, at)));
    }
    let place = |agent: &Agent| {
        // One call can start several agents, so it identifies only one that is known by nothing else.
        let by_dispatch = || by_call.get(&call(agent)?).filter(|&&at| agent.is_partial || old.agents[at].is_partial);
        names(agent).find_map(|name| places.get(name)).or_else(by_dispatch).copied()
    };
    new.agents.iter().map(place).collect()
}

/// The kept copy with the `fuller` agents of the fresh one, each with the place of the agent that it replaces.
fn combine(kept: &Linked, fresh: &Linked, fuller: &[(&Agent, Option<usize>)]) -> Linked {
    let (old, new) = (kept.session(), fresh.session());
    let takes_main = fuller.iter().any(|(_, pair)| *pair == Some(0));
    let mut session = Session { agents: old.agents.clone(), ..if takes_main { new.clone() } else { old.clone() } };
    let mut ids = FxHashMap::default();
    for &(agent, pair) in fuller {
        let Some(at) = pair else {
            ids.insert(&agent.id, &agent.id);
            session.agents.push(agent.clone());
            continue;
        };
        let Agent { id, parent_id, linked_by, .. } = &old.agents[at];
        ids.insert(&agent.id, id);
        session.agents[at] =
            Agent { id: id.clone(), parent_id: parent_id.clone(), linked_by: *linked_by, ..agent.clone() };
    }
    let replaced: FxHashSet<_> = ids.values().copied().collect();
    session.findings = old.findings.iter().filter(|finding| !replaced.contains(&finding.agent_id)).cloned().collect();
    for finding in &new.findings {
        let renamed = |id: &&String| crate::model::Finding { agent_id: (*id).clone(), ..finding.clone() };
        session.findings.extend(ids.get(&finding.agent_id).map(renamed));
    }
    session.findings.sort_by_key(|finding| (finding.severity, finding.kind));
    let mut session = analysis::add_up_again(session);
    session.spend = joined_spend(&old.spend, &new.spend, session.cost.usd - old.cost.usd);

    let fresh_files = Files::of(&fresh.outline);
    let mut outline = kept.outline.clone();
    outline.files.retain(|file| !fresh_files.cover(file));
    let remaining = Files::of(&outline);
    let added: Vec<_> = fresh.outline.files.iter().filter(|file| !remaining.cover(file)).cloned().collect();
    outline.files.extend(added);
    outline.summary.is_saved = true;
    Linked::new(session, outline)
}

/// Spend is not recorded by agent, so what was added is spread like the fresh copy's since the kept one ended.
fn joined_spend(old: &[QuarterCost], new: &[QuarterCost], added_usd: f64) -> Vec<QuarterCost> {
    let start = new.partition_point(|spend| old.last().is_some_and(|last| spend.started_at < last.started_at));
    let later = &new[start.min(new.len().saturating_sub(1))..];
    let later_usd: f64 = later.iter().map(|spend| spend.usd).sum();
    let mut joined = old.to_vec();
    for spend in later.iter().filter(|_| added_usd > 0.0 && later_usd > 0.0) {
        let at = joined.binary_search_by_key(&spend.started_at, |spend| spend.started_at).unwrap_or_else(|at| {
            joined.insert(at, QuarterCost { usd: 0.0, ..spend.clone() });
            at
        });
        joined[at].usd += added_usd * spend.usd / later_usd;
    }
    joined
}
