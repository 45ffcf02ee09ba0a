//! What a compaction costs and leaves, for those that a replay adds or moves.

use crate::analysis::profile::{Load, LoadKind};
use crate::analysis::selection::Chosen;
use crate::analysis::totals::median;
use crate::analysis::work::{AgentWork, Role};
use crate::model::LogFormat;
use rustc_hash::FxHashMap;

/// How one program compacts.
#[derive(Clone, Copy)]
pub struct Habits {
    /// The output of the request that writes the summary.
    pub summary_tokens: f64,
    /// How far above the agent's first request the context starts again.
    pub left_tokens: f64,
}

impl Default for Habits {
    /// The medians of 54 compactions in public logs of Claude Code.
    fn default() -> Self {
        Habits { summary_tokens: 4000.0, left_tokens: 7600.0 }
    }
}

impl Habits {
    /// From the compactions in the chosen logs, for the programs that have any.
    pub fn by_program(agents: &[Chosen]) -> FxHashMap<LogFormat, Habits> {
        let mut samples = FxHashMap::<LogFormat, (Vec<f64>, Vec<f64>)>::default();
        for by in agents.iter().filter(|by| !by.agent.is_fork) {
            let (summaries, left) = samples.entry(by.session.format).or_default();
            let mut first_tokens = 0.0;
            for entry in &by.agent.requests.entries {
                match entry.role {
                    Role::First => first_tokens = entry.tokens().prompt(),
                    Role::Restart | Role::ForcedRestart => left.push(entry.tokens().prompt() - first_tokens),
                    Role::Summary => summaries.push(entry.tokens().output),
                    Role::Next | Role::Aside => {}
                }
            }
        }
        let usual = |tokens: Vec<f64>| median(tokens.into_iter().filter(|&tokens| tokens > 0.0));
        let habits = |(summaries, left)| Habits {
            summary_tokens: usual(summaries).unwrap_or(Habits::default().summary_tokens),
            left_tokens: usual(left).unwrap_or(Habits::default().left_tokens),
        };
        samples.into_iter().map(|(format, samples)| (format, habits(samples))).collect()
    }
}

/// The files that an added compaction took away, which the agent may have to read again before it works on them.
#[derive(Default)]
pub struct Forgotten {
    /// The largest read of each file, by its first source.
    held: FxHashMap<u32, f64>,
    lost: FxHashMap<u32, f64>,
}

impl Forgotten {
    /// Gives the tokens that must be read again before this load, whose size is now `tokens`.
    pub fn before(&mut self, load: &Load, tokens: f64, agent: &AgentWork) -> f64 {
        let Some(file) = agent.sources[load.row as usize].file else { return 0.0 };
        let is_read = matches!(load.kind, LoadKind::WholeFile | LoadKind::PartOfFile);
        let lost = self.lost.remove(&file).unwrap_or(0.0);
        let again = if is_read { 0.0 } else { lost };
        let held = self.held.entry(file).or_default();
        *held = held.max(if is_read { tokens } else { again });
        again
    }

    pub fn lose_all(&mut self) {
        self.lost.extend(self.held.drain());
    }
}
