//! Skills that a hook put into the context, known by the front matter of their `SKILL.md`.

use super::facts::{Fact, Input, InputKind};
use crate::recording::Size;

/// Agent definitions and memory files have a name and a description too, but also one of these.
const OF_OTHER_FILES: [&str; 3] = ["tools", "type", "subagent_type"];
const MAX_NAME_BYTES: usize = 64;

/// Emits a hook's text: each skill in it by itself, and the rest under the hook's name.
pub fn hook_text(hook: &str, text: &str, size: Size, emit: &mut dyn FnMut(Fact)) {
    let skills = skills(text);
    let ends = skills.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let mut rest = size;
    for (&(start, name), end) in skills.iter().zip(ends) {
        let chars = text[start..end].chars().count() as u64;
        rest.chars = rest.chars.saturating_sub(chars);
        emit(Fact::InjectedSkill { skill: name, chars });
        emit(Fact::Input(Input { kind: InputKind::Skill, name, size: Size::text(chars) }));
    }
    emit(Fact::Input(Input { kind: InputKind::Hook, name: hook, size: rest }));
}

/// Where each begins, and its name. It is taken to last until the next.
fn skills(text: &str) -> Vec<(usize, &str)> {
    let is_fence = |at: &usize| text[at + 3..].starts_with(['\n', '\r']) && !text[..*at].ends_with('-');
    let fences: Vec<_> = text.match_indices("---").map(|(at, _)| at).filter(is_fence).collect();
    fences.windows(2).filter_map(|pair| Some((pair[0], skill_name(&text[pair[0] + 3..pair[1]])?))).collect()
}

fn skill_name(front_matter: &str) -> Option<&str> {
    let (mut name, mut has_description) = (None, false);
    for line in front_matter.lines().filter(|line| !line.is_empty() && !line.starts_with([' ', '\t', '-', '#'])) {
        match line.split_once(':')? {
            ("name", value) => name = Some(value.trim().trim_matches(['"', '\''])),
            ("description", _) => has_description = true,
            (key, _) if key.contains(' ') || OF_OTHER_FILES.contains(&key) => return None,
            _ => {}
        }
    }
    name.filter(|name| has_description && (1..=MAX_NAME_BYTES).contains(&name.len()))
}
