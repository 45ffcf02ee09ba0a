//! Which skills an agent loaded, and how.

use super::activity::Call;
use crate::format::draft::RowKey;
use crate::formats::claude::read::facts::{CallEnd, Detail, Fact};
use crate::model::{SkillSource, SkillUse, Timestamp};
use crate::scan::non_empty;
use rustc_hash::{FxHashMap, FxHashSet};

/// Follows the records around a skill's load, since only their order tells what a command or a body is.
#[derive(Default)]
pub struct SkillLoads<'a> {
    /// Typed and preloaded.
    uses: Vec<SkillUse>,
    state: State<'a>,
    last_call: &'a str,
    /// The size of the text that each `Skill` call loaded.
    sizes: FxHashMap<&'a str, u64>,
    /// `Skill` calls that only carry out a typed command.
    echoes: FxHashSet<&'a str>,
    skill_calls: FxHashMap<&'a str, &'a str>,
    preloaded: FxHashSet<&'a str>,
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
    Typed { skill: SkillUse, is_prompt: bool },
    /// A typed skill has loaded. One prompt can name several.
    Loaded,
    /// A typed skill brought no text, so the model may load it with a call.
    Awaited(String),
    /// A `Skill` call has been answered, and its text comes next.
    Called(&'a str),
}

pub fn skill_use(skill: &str, source: SkillSource, args: &str, timestamp: Option<Timestamp>) -> SkillUse {
    SkillUse { skill: skill.to_owned(), source, ok: true, args: non_empty(args), timestamp, ..SkillUse::default() }
}

impl<'a> SkillLoads<'a> {
    pub fn add(&mut self, fact: &Fact<'a>, row: RowKey, at: Option<Timestamp>) {
        let logged = |skill, source, args, chars: u64| SkillUse {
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
                self.uses.push(SkillUse { size_chars: Some(chars), ..skill });
                State::Loaded
            }
            (State::Typed { skill, is_prompt }, _) => {
                if is_prompt {
                    self.state = State::Awaited(skill.skill.clone());
                    self.uses.push(skill);
                }
                return self.add(fact, row, at);
            }
            (State::Loaded, &Fact::AddedText { call: "", folder, chars }) if !folder.is_empty() => {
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
                *self.sizes.entry(call).or_default() += chars;
                State::Idle
            }
            (state, &Fact::AddedText { folder, chars, .. }) => {
                self.opening = self.opening.or(is_first.then_some((folder, chars, row)));
                state
            }
            (_, &Fact::Command { name, args, is_prompt, call: "" }) => {
                State::Typed { skill: logged(name, SkillSource::Typed, args, 0), is_prompt }
            }
            (state, &Fact::Preload { skill, chars }) => {
                // A resume puts them in again.
                if self.preloaded.insert(skill) {
                    self.uses.push(logged(skill, SkillSource::Preloaded, "", chars));
                }
                state
            }
            (state, &Fact::Call { id, .. }) => {
                self.last_call = id;
                state
            }
            (state, &Fact::Detail(Detail::Skill { name, .. })) => {
                self.skill_calls.insert(self.last_call, name);
                if matches!(state, State::Awaited(typed) if typed == name) {
                    self.echoes.insert(self.last_call);
                }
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
            (state @ State::Awaited(_), Fact::Response(_) | Fact::ReplyText(_)) => state,
            (state @ State::Called(_), Fact::Result(_)) => state,
            _ => State::Idle,
        };
    }

    /// Every use in time order. A call that `is_dispatch` ran its skill as an agent, where it is listed instead.
    pub fn finish(&self, calls: &[Call], is_dispatch: impl Fn(&str) -> bool) -> Vec<SkillUse> {
        let mut uses = self.uses.clone();
        if let State::Typed { skill, is_prompt: true } = &self.state {
            uses.push(skill.clone());
        }
        let details = || calls.iter().flat_map(|call| call.details.iter().map(move |detail| (call, *detail)));
        let edited: FxHashSet<_> = details()
            .filter_map(|(_, detail)| if let Detail::EditsSkill(skill) = detail { Some(skill) } else { None })
            .collect();
        for (call, detail) in details() {
            let skill = match detail {
                Detail::Skill { name, args } if !self.echoes.contains(call.id) && !is_dispatch(call.id) => {
                    skill_use(name, SkillSource::Invoked, args, call.at)
                }
                // Reading a skill in order to change it is not using it.
                Detail::ReadsSkill(skill) if !edited.contains(skill) => {
                    skill_use(skill, SkillSource::Read, "", call.at)
                }
                _ => continue,
            };
            let has_failed =
                call.result.is_some_and(|(result, _)| matches!(result.ending, CallEnd::Failed | CallEnd::Stopped));
            let (tool_use_id, size_chars) = (non_empty(call.id), self.sizes.get(call.id).copied());
            uses.push(SkillUse { ok: !has_failed, row_id: tool_use_id.clone(), tool_use_id, size_chars, ..skill });
        }
        uses.sort_by_key(|skill| skill.timestamp);
        uses
    }
}
