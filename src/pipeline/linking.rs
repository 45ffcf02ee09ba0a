//! Links the digests of one group of files into recordings. It needs nothing of a library, so it runs on any thread.

use super::listed::Listed;
use super::packed::{Outline, pack};
use super::reader::{Digest, DigestError, Resume};
use super::rules::Rules;
use crate::format::{FileFacts, LabelFor, Ties};
use crate::formats::FORMATS;
use crate::model::{Diagnostic, Report, Settings};
use crate::recording::{RecordedFile, Recording};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use std::collections::BTreeMap;

/// What a library hands to a linking besides the files to read.
#[derive(Serialize, Deserialize)]
pub struct Order<'a> {
    pub settings: Settings,
    /// Its files may grow, so their digests are worth having back.
    pub is_lasting: bool,
    /// The digests that it still holds of the group.
    #[serde(borrow)]
    pub digests: Vec<&'a Bytes>,
}

/// What a linking hands back.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub(super) rules_id: u64,
    pub(super) readings: Vec<Reading>,
    pub(super) sessions: Vec<(Outline, ByteBuf, Listed)>,
    pub(super) rest: Rest,
}

/// A file that was read for this linking.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub path: String,
    /// The one that recognised it.
    pub format: usize,
    pub resume: Option<Resume>,
    pub is_failed: bool,
    /// `None` if the group is not likely to be linked again.
    pub digest: Option<ByteBuf>,
}

/// What a group's files say besides their sessions.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rest {
    /// Those that belong to no session.
    pub loose_files: Vec<RecordedFile>,
    pub notes: Vec<Diagnostic>,
    pub ties: Ties,
    pub labels: Vec<(LabelFor, String)>,
    pub reports: Vec<Report>,
}

/// Takes the digests of a group, then gives its recordings as bytes.
pub struct Linking {
    settings: Settings,
    is_lasting: bool,
    digests: BTreeMap<String, Digest>,
    read: Vec<String>,
}

impl Linking {
    /// `order` is what the library's job came with.
    pub fn new(order: &[u8]) -> Result<Self, DigestError> {
        let Order { settings, is_lasting, digests } = postcard::from_bytes(order).map_err(|_| DigestError::Damaged)?;
        let mut linking = Linking { settings, is_lasting, digests: BTreeMap::new(), read: Vec::new() };
        for bytes in digests {
            let digest = Digest::decode(bytes.to_vec())?;
            linking.digests.insert(digest.head.path.clone(), digest);
        }
        Ok(linking)
    }

    /// Adds a file, or extends it if the digest comes from [`crate::Reader::resume`].
    pub fn add(&mut self, digest: Digest) {
        let path = digest.head.path.clone();
        let digest = digest.after(self.digests.remove(&path));
        self.read.push(path.clone());
        self.digests.insert(path, digest);
    }

    /// The outcome as bytes, for a library that is in another memory.
    pub fn finish(self, failure: Option<&str>) -> Vec<u8> {
        postcard::to_stdvec(&self.outcome(failure)).expect("an outcome is plain data, written to memory")
    }

    /// With the reason why an earlier try failed, it links nothing and notes that of every file.
    pub fn outcome(mut self, failure: Option<&str>) -> Outcome {
        for (digest, reason) in self.digests.values_mut().zip(failure.into_iter().cycle()) {
            digest.facts.clear();
            digest.head.resume = None;
            digest.head.failure = Some(("unreadable-file".to_owned(), format!("The file could not be read: {reason}")));
        }
        let reading = |digest: &Digest| Reading::of(digest, self.is_lasting || FORMATS[digest.head.format].has_ties());
        let readings = self.read.iter().map(|path| reading(&self.digests[path])).collect();
        let mut files = BTreeMap::new();
        let mut facts_by_format: Vec<Vec<_>> = FORMATS.iter().map(|_| Vec::new()).collect();
        for (path, Digest { head, facts }) in self.digests {
            files.insert(path.clone(), head.file());
            facts_by_format[head.format].push(FileFacts { path, facts });
        }

        let mut rest = Rest::default();
        let mut recordings = Vec::<(Recording, bool)>::new();
        let mut logged = FxHashSet::default();
        // From the back, since of two formats that have a session, the later one's is shown.
        for (format, facts) in FORMATS.iter().zip(facts_by_format).rev().filter(|(_, facts)| !facts.is_empty()) {
            let linked = format.link(facts);
            let is_report = !linked.reports.is_empty();
            for recording in linked.recordings {
                if is_report || logged.insert(recording.id.clone()) {
                    recordings.push((recording, is_report));
                } else if let Some((shown, _)) = recordings.iter_mut().find(|(shown, _)| shown.id == recording.id) {
                    shown.learn_from_output(&recording);
                }
            }
            rest.notes.extend(linked.notes);
            rest.ties.offers.extend(linked.ties.offers);
            rest.ties.needs.extend(linked.ties.needs);
            rest.labels.extend(linked.labels);
            rest.reports.extend(linked.reports);
        }
        logged.iter().for_each(|id| rest.ties.share(id));
        rest.ties.offers.sort_unstable();
        rest.ties.offers.dedup();
        rest.ties.needs.sort_unstable();
        rest.ties.needs.dedup();

        let mut uses = FxHashMap::<String, usize>::default();
        for (recording, _) in recordings.iter().filter(|(_, is_report)| !is_report) {
            recording.files.iter().for_each(|file| *uses.entry(file.path.clone()).or_default() += 1);
        }
        let rules = Rules::of_this_thread(&self.settings);
        let mut sessions = Vec::with_capacity(recordings.len());
        for (mut recording, is_report) in recordings {
            if !is_report {
                add_files(&mut recording, &files, &uses);
                recording.arrange();
            }
            let listed = Listed::of(&recording, &rules);
            sessions.push((Outline::of(&recording, is_report), ByteBuf::from(pack(&recording)), listed));
        }
        rest.loose_files = files.into_values().filter(|file| !uses.contains_key(&file.path)).collect();
        Outcome { rules_id: rules.id, readings, sessions, rest }
    }
}

/// Fills in what became of each file that a format named. `uses` counts the sessions that name each.
fn add_files(recording: &mut Recording, files: &BTreeMap<String, RecordedFile>, uses: &FxHashMap<String, usize>) {
    let known = recording.files.iter().filter_map(|file| files.get(&file.path));
    recording.files = known.map(|file| RecordedFile { is_shared: uses[&file.path] > 1, ..file.clone() }).collect();
    let is_damaged = |path: &String| files.get(path).is_some_and(RecordedFile::has_lost_records);
    for agent in &mut recording.agents {
        agent.has_unlogged_spend |= agent.sources.iter().any(|source| is_damaged(&source.path));
    }
    // A stated total makes up for a lost line, but a count that is no number may be one of its own.
    if recording.files.iter().flat_map(|file| &file.diagnostics).any(|note| note.kind == "bad-number") {
        recording.is_total_exact = false;
        recording.agents.iter_mut().for_each(|agent| agent.is_total_exact = false);
    }
    // That a file could not be read explains whatever else a format misses in it.
    let is_failed = |path: &String| files.get(path).is_some_and(|file| file.is_failed);
    recording.diagnostics.retain(|note| !note.path.as_ref().is_some_and(is_failed));
}

impl Reading {
    pub fn of(digest: &Digest, is_held: bool) -> Self {
        let head = &digest.head;
        // Until its first line is whole, a file may yet turn out to be of another format.
        let position = head.resume.filter(|position| position.lines > 0);
        Reading {
            path: head.path.clone(),
            format: head.format,
            resume: position.map(|position| Resume { position, format: head.format }),
            is_failed: head.failure.is_some(),
            digest: is_held.then(|| ByteBuf::from(digest.clone().encode())),
        }
    }
}
