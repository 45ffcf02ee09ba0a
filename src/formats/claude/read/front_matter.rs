//! Skills that a hook put into the context, known by the front matter of their `SKILL.md`.

use super::facts::{Fact, Input, InputKind};
use super::hook_events;
use crate::recording::Size;

/// Agent definitions and memory files have a name and a description too, but also one of these.
const OF_OTHER_FILES: [&str; 3] = ["tools", "type", "subagent_type"];
const MAX_NAME_BYTES: usize = 64;

/// How far before a skill's front matter the words that introduce it are looked for.
const INTRODUCTION_BYTES: usize = 300;

/// Emits a hook's text, after each part of it that reads like a skill.
pub fn hook_text(hook: &str, text: &str, size: Size, emit: &mut dyn FnMut(Fact)) {
    let skills = skills(text);
    let ends = skills.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    for (&(start, skill), end) in skills.iter().zip(ends) {
        let before = String::from_utf8_lossy(&text.as_bytes()[start.saturating_sub(INTRODUCTION_BYTES)..start]);
        let is_introduced = before.contains(skill) && before.to_ascii_lowercase().contains("skill");
        emit(Fact::InjectedSkill { skill, chars: text[start..end].chars().count() as u64, is_introduced });
    }
    emit(Fact::Input(Input { kind: InputKind::Hook, name: hook_events::shown_name(hook), size }));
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
