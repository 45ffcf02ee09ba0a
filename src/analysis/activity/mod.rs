//! What an agent did that the cost of a source does not show. It is small, so it can be held for every agent of a
//! library, and added up over any selection of them.

mod cause;
mod failures;
mod skills;
mod slow;

pub use cause::{error_without_text, is_pending};

use crate::model::{Agent, Profile};
use crate::recording::{RecordedAgent, RecordedCall};
use failures::Failure;
use skills::SkillUses;
use slow::Waits;

#[derive(Clone, Default)]
pub struct Activity {
    failures: Vec<Failure>,
    waits: Waits,
    skills: Vec<SkillUses>,
}

/// An agent's activity, with where it is.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub session_id: &'a str,
    pub agent_id: &'a str,
    pub activity: &'a Activity,
}

/// Says of each of an agent's requests whether it is chosen.
#[derive(Clone, Copy)]
struct Counted<'a>(&'a [bool]);

impl Counted<'_> {
    fn is_all(self) -> bool {
        self.0.iter().all(|&is_counted| is_counted)
    }

    fn has(self, request: usize) -> bool {
        self.0.get(request).or(self.0.last()).copied().unwrap_or(true)
    }

    fn has_call(self, call: &RecordedCall) -> bool {
        self.has(call.request.unwrap_or(0))
    }
}

impl Activity {
    /// `is_counted` has an entry for each request. A call counts if its request does.
    pub fn of(recorded: &RecordedAgent, agent: &Agent, skills_offered: &[String], is_counted: &[bool]) -> Self {
        let counted = Counted(is_counted);
        Activity {
            failures: failures::of(recorded, agent, counted),
            waits: Waits::of(recorded, agent, counted),
            skills: skills::of(agent, skills_offered, counted),
        }
    }
}

/// Sets `failures`, `slowest` and `skills`, gives a skill one row, and adds the advice on failures after the rest.
pub fn add_activity(profile: &mut Profile, agents: &[Located]) {
    let (failures, advice) = failures::repeated(agents, profile.cost.usd);
    profile.failures = failures;
    profile.advice.extend(advice);
    profile.slowest = slow::slowest(agents);
    skills::add_skills(profile, agents);
}
