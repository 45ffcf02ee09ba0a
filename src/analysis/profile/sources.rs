//! Which row of the profile something that entered the context belongs to.

use super::growth::Part;
use crate::analysis::AgentDraft;
use crate::model::{AgentProfileRow, Category, RowSubject, SkillUse};
use crate::recording::{Action, Input, Origin};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Source<'d> {
    pub category: Category,
    name: Option<&'d str>,
    target: Option<&'d str>,
    subject: RowSubject,
    server: Option<&'d str>,
}

pub struct Sources<'d> {
    draft: &'d AgentDraft<'d>,
    skills: &'d [SkillUse],
    /// Indexes into `skills`. Those of one name are in time order.
    skills_by_name: FxHashMap<&'d str, Vec<usize>>,
    skills_by_call: FxHashMap<&'d str, usize>,
}

fn some(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

impl<'d> Source<'d> {
    pub fn named(category: Category, name: Option<&'d str>) -> Self {
        Source { category, name, ..Source::default() }
    }

    pub fn empty_row(self) -> AgentProfileRow {
        let Source { category, subject, .. } = self;
        let [name, target, server] = [self.name, self.target, self.server].map(|text| text.map(str::to_owned));
        AgentProfileRow { category, name, target, subject, server, ..AgentProfileRow::default() }
    }
}

impl<'d> Sources<'d> {
    pub fn new(draft: &'d AgentDraft) -> Self {
        let skills = draft.agent.skills.as_deref().unwrap_or_default();
        let (mut skills_by_name, mut skills_by_call) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (at, skill) in skills.iter().enumerate() {
            skills_by_call.extend(skill.tool_use_id.as_deref().map(|id| (id, at)));
            if skill.ok {
                skills_by_name.entry(skill.skill.as_str()).or_default().push(at);
            }
            if skill.ok && skill.canonical_name != skill.skill {
                skills_by_name.entry(skill.canonical_name.as_str()).or_default().push(at);
            }
        }
        Sources { draft, skills, skills_by_name, skills_by_call }
    }

    /// The use of a skill that this is the text of: the latest by then.
    pub fn skill_of(&self, input: &Input) -> Option<usize> {
        match &input.origin {
            Origin::Skill(name) => {
                let uses = self.skills_by_name.get(name.as_str())?;
                let by_then = uses.partition_point(|&at| self.skills[at].timestamp <= input.timestamp);
                Some(uses[by_then.saturating_sub(1)])
            }
            Origin::Result(Some(call)) => {
                let about = &self.draft.calls[*call];
                let at = *self.skills_by_call.get(self.draft.agent.tool_calls[*call].id.as_str())?;
                (self.skills[at].ok && (about.action == Action::Skill || !about.read_skill.is_empty())).then_some(at)
            }
            _ => None,
        }
    }

    pub fn of_part(&self, part: Part<'d>, is_start: bool) -> Source<'d> {
        match part {
            Part::Input(input) => self.of_input(input, is_start),
            Part::Output => Source::named(Category::Output, None),
            Part::System => Source::named(Category::Start, None),
            Part::Inherited => Source::named(Category::Start, Some("inherited-history")),
            Part::Kept => Source::named(Category::Summary, None),
            Part::Unexplained => Source::named(Category::Unexplained, None),
        }
    }

    fn of_input(&self, input: &'d Input, is_start: bool) -> Source<'d> {
        if let Some(skill) = self.skill_of(input) {
            return Source::named(Category::Skill, Some(&self.skills[skill].canonical_name));
        }
        let added = if is_start { Category::Start } else { Category::Instruction };
        let file =
            |name, path: &'d str, subject| Source { target: some(path), subject, ..Source::named(added, Some(name)) };
        match &input.origin {
            Origin::Prompt => Source::named(Category::Prompt, None),
            Origin::Result(None) => Source::named(Category::Tool, None),
            Origin::Result(Some(call)) => self.of_result(*call),
            Origin::JobNotice => Source::named(Category::Tool, Some("background-job")),
            Origin::Agent(agent_type) => Source::named(Category::Agent, some(agent_type)),
            Origin::Skill(name) => Source::named(Category::Skill, some(name)),
            Origin::Hook(name) => {
                Source { subject: RowSubject::Hook, ..Source::named(added, some(name).or(Some("hook"))) }
            }
            Origin::InstructionFile(path) => file("instruction-file", path, RowSubject::InstructionFile),
            Origin::AttachedFile(path) => file("attached-file", path, RowSubject::File),
            Origin::Reminder(name) => Source::named(added, some(name).or(Some("reminder"))),
            Origin::Summary | Origin::Compaction => Source::named(Category::Summary, None),
            Origin::SystemPrompt => Source::named(Category::Start, None),
        }
    }

    fn of_result(&self, index: usize) -> Source<'d> {
        let (call, about) = (&self.draft.agent.tool_calls[index], &self.draft.calls[index]);
        let tool = Source { server: some(&about.server), ..Source::named(Category::Tool, some(&call.name)) };
        match about.action {
            Action::Agent => Source::named(Category::Agent, some(&about.subject)),
            Action::Skill => Source::named(Category::Skill, some(&about.subject)),
            Action::Read | Action::ReadPart | Action::Edit => {
                Source { target: call.target.as_deref(), subject: RowSubject::File, ..tool }
            }
            Action::Command => Source { target: some(&about.subject), subject: RowSubject::Command, ..tool },
            Action::Other | Action::LoadTools | Action::AskUser => tool,
        }
    }
}
