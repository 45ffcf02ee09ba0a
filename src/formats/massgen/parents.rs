//! Finds the run that a subagent's folder belongs to. From 0.1.54 only a symlink says so, which a browser cannot see.

use super::log::Log;
use super::paths::{ancestors, base, log_folder, parent};
use crate::scan::hash;
use rustc_hash::FxHashMap;

/// A subagent's files may be dated a little before the event that announces it.
pub const CLOCK_SLACK_MS: i64 = 2000;

/// How long after its parent's last sign of life a subagent that the parent names may start.
const LAUNCH_MS: i64 = 3_600_000;

/// What a run and a subagent have in common, strongest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Clue {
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
    /// The local times at which a subagent that matches can have started.
    from: i64,
    until: i64,
    session: usize,
}

#[derive(Default)]
pub struct Parents(FxHashMap<u64, Vec<Mention>>);

impl Parents {
    pub fn add(&mut self, log: &Log, session: usize) {
        let (start, end) = (log.started_at().unwrap_or(0), log.ended_at().unwrap_or(i64::MAX / 2));
        let mut add = |clue: Clue, name: &str, from, until| {
            if !name.is_empty() || clue == Clue::Base || clue == Clue::Folder {
                self.0.entry(hash(name.as_bytes(), clue as u64)).or_default().push(Mention { from, until, session });
            }
        };
        for file in &log.files {
            add(Clue::Folder, log_folder(parent(&file.path)), 0, i64::MAX);
            add(Clue::Base, base(&file.path), start, end + CLOCK_SLACK_MS);
        }
        for document in log.documents() {
            for agent in &document.status.agents {
                add(Clue::Home, &agent.workspace, start, end + LAUNCH_MS);
            }
            for news in &document.news {
                add(Clue::Home, &news.log_home, 0, i64::MAX);
                add(Clue::Home, &news.workspace, start, end + LAUNCH_MS);
                add(Clue::Id, &news.id, news.time.unwrap_or(start), end + LAUNCH_MS);
            }
        }
    }

    /// Names are used again by later runs, so the last mention before the subagent started counts.
    fn latest(&self, clue: Clue, name: &str, time: Option<i64>) -> Option<(Clue, usize)> {
        let fits = |mention: &&Mention| {
            time.map_or(clue != Clue::Base, |time| (mention.from - CLOCK_SLACK_MS..=mention.until).contains(&time))
        };
        let mentions = self.0.get(&hash(name.as_bytes(), clue as u64))?.iter().filter(fits);
        let latest = mentions.max_by_key(|mention| (time >= Some(mention.from), mention.from))?;
        Some((clue, latest.session))
    }

    /// The session of the subagent in `folder`, which started at the local `time`.
    pub fn find(&self, folder: &str, id: &str, homes: &[&str], time: Option<i64>) -> Option<(Clue, usize)> {
        // The top of the drop is a run's folder only for what lies in a turn or an attempt.
        let holds = |above: &&str| !above.is_empty() || folder.starts_with("turn_") || folder.starts_with("attempt_");
        (ancestors(folder).filter(holds).find_map(|above| self.latest(Clue::Folder, above, None)))
            .or_else(|| homes.iter().find_map(|home| self.latest(Clue::Home, home, time)))
            .or_else(|| self.latest(Clue::Id, id, time))
            .or_else(|| self.latest(Clue::Base, base(folder), time))
    }
}
