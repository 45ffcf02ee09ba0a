//! Which skills an agent loaded, and how.

use super::activity::DetailedCall;
use crate::assemble::skill_use;
use crate::formats::claude::read::facts::{CallEnd, Detail, Fact};
use crate::model::{SkillSource, Timestamp};
use crate::recording::{RecordedSkill, RowKey};
use crate::scan::non_empty;
use rustc_hash::FxHashMap;

/// Follows the records around a skill's load, since only their order tells what a command or a body is.
#[derive(Default)]
pub struct SkillLoads<'a> {
    /// Typed and preloaded.
    uses: Vec<RecordedSkill>,
    injected: Vec<RecordedSkill>,
    state: State<'a>,
    last_call: &'a str,
    /// The size of the text that each `Skill` call loaded.
    sizes: FxHashMap<&'a str, u64>,
    /// The index among `uses` of the first that the latest prompt brought.
    turn_start: usize,
    /// `Skill` calls that name a skill typed in the same turn, each with the index of that use.
    echoes: FxHashMap<&'a str, usize>,
    skill_calls: FxHashMap<&'a str, &'a str>,
    /// The skill whose text the latest record holds.
    pub text_of: Option<String>,
    has_begun: bool,
    /// The text that the transcript opens with in place of a prompt: its skill's folder, its size and its row.
    pub opening: Option<(&'a str, u64, RowKey)>,
    pub under_skill: &'a str,
}

#[derive(Default)]
enum State<'a> {
    #[default]
    Idle,
    /// A command was typed. Output would make it a built-in, and a body a skill.
    Typed { skill: Box<RecordedSkill>, is_prompt: bool },
    /// A typed skill has loaded. One prompt can name several.
    Loaded,
    /// A `Skill` call has been answered, and its text comes next.
    Called(&'a str),
}

/// One of them may lack its plugin's prefix.
fn is_same_skill(a: &str, b: &str) -> bool {
    let is_short_for = |short, long: &str| long.split_once(':').is_some_and(|(_, name)| name == short);
    a == b || is_short_for(a, b) || is_short_for(b, a)
}

impl<'a> SkillLoads<'a> {
    pub fn add(&mut self, fact: &Fact<'a>, row: RowKey, at: Option<Timestamp>) {
        let logged = |skill, source, args, chars: u64| RecordedSkill {
            row_id: Some(row.id()),
            size_chars: Some(chars).filter(|&chars| chars > 0),
            ..skill_use(skill, source, args, at)
        };
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        self.state = match (std::mem::take(&mut self.state), fact) {
            (State::Typed { .. }, Fact::CommandOutput) => State::Idle,
            (State::Typed { skill, is_prompt }, &Fact::AddedText { call: "", folder, chars })
                if is_prompt || !folder.is_empty() =>
            {
                self.text_of = Some(skill.skill.clone());
                self.uses.push(RecordedSkill { size_chars: Some(chars), ..*skill });
                State::Loaded
            }
            (State::Typed { skill, is_prompt }, _) => {
                if is_prompt {
                    self.uses.push(*skill);
                }
                return self.add(fact, row, at);
            }
            (State::Loaded, &Fact::AddedText { call: "", folder, chars }) if !folder.is_empty() => {
                self.text_of = non_empty(folder);
                self.uses.push(logged(folder, SkillSource::Typed, "", chars));
                State::Loaded
            }
            // Early versions announce a called skill just as they do a typed one.
            (State::Called(call), Fact::Command { is_prompt: true, name, .. })
                if self.skill_calls.get(call) == Some(name) =>
            {
                State::Called(call)
            }
            (State::Called(call), &Fact::AddedText { call: "", chars, .. })
            | (_, &Fact::AddedText { call, chars, .. })
                if !call.is_empty() =>
            {
                self.text_of = self.skill_calls.get(call).copied().and_then(non_empty);
                // A typed skill that brought no text leaves it to the model to load.
                match self.echoes.get(call).map(|&typed| &mut self.uses[typed].size_chars) {
                    Some(size @ None) => *size = Some(chars),
                    _ => {
                        self.echoes.remove(call);
                        *self.sizes.entry(call).or_default() += chars;
                    }
                }
                State::Idle
            }
            (state, &Fact::AddedText { folder, chars, .. }) => {
                self.opening = self.opening.or(is_first.then_some((folder, chars, row)));
                state
            }
            (_, Fact::Prompt(_)) => {
                self.turn_start = self.uses.len();
                State::Idle
            }
            (_, &Fact::Command { name, args, is_prompt, call: "" }) => {
                self.turn_start = self.uses.len();
                State::Typed { skill: Box::new(logged(name, SkillSource::Typed, args, 0)), is_prompt }
            }
            (state, &Fact::Preload { skill, chars }) => {
                self.text_of = non_empty(skill);
                self.uses.push(logged(skill, SkillSource::Preloaded, "", chars));
                state
            }
            (state, &Fact::Call { id, .. }) => {
                self.last_call = id;
                state
            }
            (_, &Fact::Detail(Detail::Skill { name, .. })) => {
                self.skill_calls.insert(self.last_call, name);
                let is_same = |it: &RecordedSkill| it.source == SkillSource::Typed && is_same_skill(&it.skill, name);
                let typed = self.uses[self.turn_start..].iter().position(is_same);
                self.echoes.extend(typed.map(|at| (self.last_call, self.turn_start + at)));
                State::Idle
            }
            (_, Fact::Result(result))
                if result.ending == CallEnd::Done && self.skill_calls.contains_key(result.call) =>
            {
                State::Called(result.call)
            }
            (state, &Fact::UnderSkill(skill)) => {
                self.under_skill = if self.under_skill.is_empty() { skill } else { self.under_skill };
                state
            }
            (state @ State::Called(_), Fact::Result(_)) => state,
            _ => State::Idle,
        };
    }

    pub fn add_injected(&mut self, skill: &str, chars: u64, row: RowKey, at: Option<Timestamp>) {
        let skill = skill_use(skill, SkillSource::Injected, "", at);
        self.injected.push(RecordedSkill { size_chars: Some(chars), row_id: Some(row.id()), ..skill });
    }

    /// They turned out to be a part of a copied history.
    pub fn forget_injected(&mut self) {
        self.injected.clear();
    }

    /// The typed, preloaded and injected uses.
    pub fn without_calls(&self) -> impl Iterator<Item = &RecordedSkill> {
        let pending = if let State::Typed { skill, is_prompt: true } = &self.state { Some(&**skill) } else { None };
        self.injected.iter().chain(&self.uses).chain(pending)
    }

    /// The use that a call is, unless it only carries out a typed command.
    pub fn of_call(&self, call: &DetailedCall) -> Option<RecordedSkill> {
        let &Detail::Skill { name, args } = call.details.first()? else { return None };
        let (tool_use_id, size_chars) = (non_empty(call.id), self.sizes.get(call.id).copied());
        let skill = RecordedSkill { tool_use_id, size_chars, ..skill_use(name, SkillSource::Invoked, args, call.at) };
        let has_failed = call.result.is_some_and(|(result, _)| result.ending != CallEnd::Done);
        (has_failed || !self.echoes.contains_key(call.id)).then_some(skill)
    }
}
