//! One name for a skill that is logged both with and without its plugin's prefix.

use crate::model::Agent;
use rustc_hash::FxHashMap;

pub fn add_canonical_names<'a>(agents: impl Iterator<Item = &'a mut Agent>, offers: &[String]) {
    // `None` where several offers share a short name, or one has it as its whole name.
    let mut by_short_name = FxHashMap::<&str, Option<&str>>::default();
    for offer in offers {
        let short = offer.rsplit(':').next().unwrap_or(offer);
        let known = by_short_name.entry(short).or_insert(Some(offer));
        *known = known.filter(|known| known == offer);
    }
    let skills = agents.flat_map(|agent| agent.skills.iter_mut().flatten());
    for skill in skills.filter(|skill| skill.canonical_name.is_empty()) {
        skill.canonical_name =
            by_short_name.get(skill.skill.as_str()).copied().flatten().unwrap_or(&skill.skill).into();
    }
}
