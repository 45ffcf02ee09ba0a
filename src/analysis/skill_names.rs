//! One name for a skill that is logged both with and without its plugin's prefix.

use crate::model::{Agent, SkillSource, SkillUse};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub fn add_canonical_names<'a>(agents: impl Iterator<Item = &'a mut Agent>, offers: &[String]) {
    // `None` where several offers share a short name, or one has it as its whole name.
    let mut by_short_name = FxHashMap::<&str, Option<&str>>::default();
    for offer in offers {
        let known = by_short_name.entry(short_name(offer)).or_insert(Some(offer));
        *known = known.filter(|known| known == offer);
    }
    let skills = agents.flat_map(|agent| agent.skills.iter_mut().flatten());
    for skill in skills.filter(|skill| skill.canonical_name.is_empty()) {
        skill.canonical_name =
            by_short_name.get(skill.skill.as_str()).copied().flatten().unwrap_or(&skill.skill).into();
    }
}

/// Without its plugin's prefix.
pub fn short_name(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// A preload, a hook and a read name a skill by its folder. Only its session's offers can tell that this is all of it.
pub fn may_lack_prefix(skill: &SkillUse, offers: &[String]) -> bool {
    let is_by_folder = matches!(skill.source, SkillSource::Preloaded | SkillSource::Injected | SkillSource::Read);
    is_by_folder && !skill.canonical_name.contains(':') && !offers.contains(&skill.canonical_name)
}

/// Takes the names in use across sessions, each with whether it may lack a prefix. Gives the full name for each that
/// always may, and is short for exactly one of the others.
pub fn full_names<'n>(names: impl Iterator<Item = (&'n str, bool)>) -> BTreeMap<&'n str, &'n str> {
    let mut may_be_short = BTreeMap::new();
    for (name, may) in names {
        *may_be_short.entry(name).or_insert(true) &= may;
    }
    let mut candidates = BTreeMap::<_, Vec<_>>::new();
    for &name in may_be_short.keys().filter(|name| name.contains(':')) {
        candidates.entry(short_name(name)).or_default().push(name);
    }
    candidates.retain(|short, names| names.len() == 1 && may_be_short.get(short) == Some(&true));
    candidates.into_iter().map(|(short, names)| (short, names[0])).collect()
}
