//! Which row of the profile something that entered the context belongs to.

use super::growth::Part;
use super::output::OutputPart;
use crate::analysis::AgentDraft;
use crate::analysis::skill_names::short_name;
use crate::model::{AgentProfileRow, Category, RowSubject, SkillUse, Timestamp};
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
        // Its text may be logged without the prefix that its call has.
        for (at, skill) in skills.iter().enumerate().filter(|(_, skill)| skill.ok) {
            skills_by_name.entry(short_name(&skill.skill)).or_insert_with(|| vec![at]);
        }
        Sources { draft, skills, skills_by_name, skills_by_call }
    }

    /// The use of a skill that this is the text of.
    pub fn skill_of(&self, input: &Input) -> Option<usize> {
        match &input.origin {
            Origin::Skill(name) => self.latest_use(name, input.timestamp),
            Origin::Result(Some(call)) => {
                let call = &self.draft.calls[*call];
                let Some(&at) = self.skills_by_call.get(call.id.as_str()) else {
                    // A later page of a skill's file is no use of its own.
                    return self.latest_use(some(&call.read_skill)?, call.started_at);
                };
                (self.skills[at].ok && (call.action == Action::Skill || !call.read_skill.is_empty())).then_some(at)
            }
            _ => None,
        }
    }

    fn latest_use(&self, name: &str, by: Option<Timestamp>) -> Option<usize> {
        let uses = self.skills_by_name.get(name).or_else(|| self.skills_by_name.get(short_name(name)))?;
        let by_then = uses.partition_point(|&at| self.skills[at].timestamp <= by);
        Some(uses[by_then.saturating_sub(1)])
    }

    fn of_skill(&self, name: &'d str) -> Source<'d> {
        let name = self.latest_use(name, None).map_or(name, |at| &self.skills[at].canonical_name);
        Source::named(Category::Skill, some(name))
    }

    pub fn of_part(&self, part: Part<'d>, is_start: bool) -> Source<'d> {
        match part {
            Part::Input(input) => self.of_input(input, is_start),
            Part::Output(OutputPart::Thinking) => Source::named(Category::Output, Some("thinking")),
            Part::Output(OutputPart::Text) => Source::named(Category::Output, Some("text")),
            Part::Output(OutputPart::Call(call)) => self.of_call(Category::Output, call),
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
            Origin::Skill(name) => self.of_skill(name),
            Origin::Hook(name) => {
                Source { subject: RowSubject::Hook, ..Source::named(added, some(name).or(Some("hook"))) }
            }
            Origin::InstructionFile(path) => file("instruction-file", path, RowSubject::InstructionFile),
            Origin::AttachedFile(path) => file("attached-file", path, RowSubject::File),
            Origin::Reminder(name) => Source::named(added, some(name).or(Some("reminder"))),
            Origin::Summary | Origin::Compaction | Origin::Rewind(_) => Source::named(Category::Summary, None),
            Origin::SystemPrompt => Source::named(Category::Start, None),
        }
    }

    fn of_result(&self, index: usize) -> Source<'d> {
        let call = &self.draft.calls[index];
        match call.action {
            Action::Agent => Source::named(Category::Agent, some(&call.subject)),
            Action::Skill => self.of_skill(&call.subject),
            _ => self.of_call(Category::Tool, index),
        }
    }

    /// By its tool, and then by its file or its program.
    fn of_call(&self, category: Category, index: usize) -> Source<'d> {
        let call = &self.draft.calls[index];
        let tool = Source { server: some(&call.server), ..Source::named(category, some(&call.name)) };
        match call.action {
            Action::Read | Action::ReadPart | Action::Edit => {
                Source { target: call.target.as_deref(), subject: RowSubject::File, ..tool }
            }
            Action::Command => Source { target: some(&call.subject), subject: RowSubject::Command, ..tool },
            // A script is named after the tool that it calls.
            Action::Other => Source { name: some(&call.subject).or(tool.name), ..tool },
            Action::Agent | Action::Skill | Action::LoadTools | Action::AskUser => tool,
        }
    }
}
