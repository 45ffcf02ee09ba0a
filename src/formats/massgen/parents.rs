//! Finds the run that a subagent's folder belongs to. From 0.1.54 only a symlink says so, which a browser cannot see.

use super::local_time::LocalTime;
use super::log::Log;
use super::paths::{ancestors, base, log_folder, parent};
use rustc_hash::FxHashMap;

/// A subagent's files may be dated a little before the event that announces it.
pub const CLOCK_SLACK_MS: i64 = 2000;

/// How long after its parent's last sign of life a subagent that the parent names may start.
const LAUNCH_MS: i64 = 3_600_000;

/// What a run and a subagent have in common, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash)]
pub enum Evidence {
    /// The subagent lies in the run's folder.
    Folder,
    /// An `sa_*` folder or a workspace.
    Home,
    /// The run started a subagent with this id.
    Id,
    /// They share a `.massgen` folder, and the run was going on.
    Base,
}

struct Mention {
    /// The times at which a subagent that matches can have started.
    from: LocalTime,
    until: LocalTime,
    session: usize,
}

#[derive(Default)]
pub struct Parents(FxHashMap<(Evidence, String), Vec<Mention>>);

impl Parents {
    pub fn add(&mut self, log: &Log, session: usize) {
        let (start, end) = (log.started_at().unwrap_or_default(), log.ended_at().unwrap_or(LocalTime::MAX));
        let mut add = |evidence: Evidence, name: &str, from, until| {
            if !name.is_empty() || evidence == Evidence::Base || evidence == Evidence::Folder {
                self.0.entry((evidence, name.to_owned())).or_default().push(Mention { from, until, session });
            }
        };
        for file in &log.files {
            add(Evidence::Folder, log_folder(parent(&file.path)), LocalTime(0), LocalTime::MAX);
            add(Evidence::Base, base(&file.path), start, end.plus(CLOCK_SLACK_MS));
        }
        for document in log.documents() {
            for agent in &document.status.agents {
                add(Evidence::Home, &agent.workspace, start, end.plus(LAUNCH_MS));
            }
            for info in &document.subagents {
                add(Evidence::Home, &info.log_home, LocalTime(0), LocalTime::MAX);
                add(Evidence::Home, &info.workspace, start, end.plus(LAUNCH_MS));
                add(Evidence::Id, &info.id, info.time.unwrap_or(start), end.plus(LAUNCH_MS));
            }
        }
    }

    /// Names are used again by later runs, so the last mention before the subagent started counts.
    fn latest(&self, evidence: Evidence, name: &str, time: Option<LocalTime>) -> Option<(Evidence, usize)> {
        let fits = |mention: &&Mention| {
            time.map_or(evidence != Evidence::Base, |time| {
                (mention.from.plus(-CLOCK_SLACK_MS)..=mention.until).contains(&time)
            })
        };
        let mentions = self.0.get(&(evidence, name.to_owned()))?.iter().filter(fits);
        let latest = mentions.max_by_key(|mention| (time >= Some(mention.from), mention.from))?;
        Some((evidence, latest.session))
    }

    /// The session of the subagent in `folder`, which started at `time`.
    pub fn find(&self, folder: &str, id: &str, homes: &[&str], time: Option<LocalTime>) -> Option<(Evidence, usize)> {
        // The top of the drop is a run's folder only for what lies in a turn or an attempt.
        let holds = |above: &&str| !above.is_empty() || folder.starts_with("turn_") || folder.starts_with("attempt_");
        (ancestors(folder).filter(holds).find_map(|above| self.latest(Evidence::Folder, above, None)))
            .or_else(|| homes.iter().find_map(|home| self.latest(Evidence::Home, home, time)))
            .or_else(|| self.latest(Evidence::Id, id, time))
            .or_else(|| self.latest(Evidence::Base, base(folder), time))
    }
}
