//! Each skill's uses, text and work, under one name.

use super::{Counted, Located};
use crate::analysis::selection::MAX_PLACES;
use crate::analysis::skill_names::{full_names, may_lack_prefix};
use crate::model::{Agent, Category, Profile, ProfileRow, SkillCost, SkillWork, Timestamp, add_counts};
use std::collections::BTreeMap;

/// One agent's uses of one skill.
#[derive(Clone)]
pub struct SkillUses {
    cost: SkillCost,
    may_lack_prefix: bool,
}

pub fn of(agent: &Agent, offers: &[String], counted: Counted) -> Vec<SkillUses> {
    let mut by_name = BTreeMap::<&str, SkillUses>::new();
    for skill in agent.skills.iter().flatten().filter(|skill| skill.ok) {
        let used_at = skill.timestamp.map(Timestamp::millis);
        let next_request = agent.requests.started_at_ms.partition_point(|sent_at| *sent_at < used_at);
        let uses = by_name.entry(&skill.canonical_name).or_insert_with(|| SkillUses {
            cost: SkillCost { skill: skill.canonical_name.clone(), ..SkillCost::default() },
            may_lack_prefix: true,
        });
        uses.may_lack_prefix &= may_lack_prefix(skill, offers);
        if counted.has(next_request) {
            uses.cost.uses += 1;
            uses.cost.work = SkillWork::sum(uses.cost.work, skill.work);
        }
    }
    by_name.into_values().collect()
}

pub fn add_skills(profile: &mut Profile, agents: &[Located]) {
    let all = || agents.iter().flat_map(|agent| &agent.activity.skills);
    let full = full_names(all().map(|uses| (uses.cost.skill.as_str(), uses.may_lack_prefix)));
    let mut by_name = BTreeMap::<&str, SkillCost>::new();
    for SkillUses { cost, .. } in all().filter(|uses| uses.cost.uses > 0) {
        let total = by_name.entry(full.get(cost.skill.as_str()).copied().unwrap_or(&cost.skill)).or_default();
        total.uses += cost.uses;
        total.work = SkillWork::sum(total.work, cost.work);
    }
    for (short, full) in &full {
        join_rows(&mut profile.rows, short, full);
    }
    for row in profile.rows.iter_mut().filter(|row| row.category == Category::Skill) {
        let total = by_name.get_mut(row.name.as_deref().unwrap_or_default());
        row.loads = total.as_ref().map_or(0, |total| total.uses);
        if let Some(total) = total {
            total.carry_usd += row.usd;
        }
    }
    profile.skills = by_name.into_iter().map(|(name, total)| SkillCost { skill: name.to_owned(), ..total }).collect();
    let usd = |skill: &SkillCost| skill.carry_usd.max(skill.work.and_then(|work| work.usd).unwrap_or(0.0));
    profile.skills.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
}

fn join_rows(rows: &mut Vec<ProfileRow>, short: &str, full: &str) {
    let is_of = |row: &ProfileRow, name: &str| row.category == Category::Skill && row.name.as_deref() == Some(name);
    let Some(at) = rows.iter().position(|row| is_of(row, short)) else { return };
    let other = rows.remove(at);
    match rows.iter_mut().find(|row| is_of(row, full)) {
        None => rows.push(ProfileRow { name: Some(full.to_owned()), ..other }),
        Some(row) => {
            row.tokens = add_counts(row.tokens, other.tokens);
            row.usd += other.usd;
            row.is_estimate |= other.is_estimate;
            row.places.extend(other.places);
            row.places.sort_by(|a, b| b.usd.total_cmp(&a.usd));
            row.places.truncate(MAX_PLACES);
        }
    }
    rows.sort_by(|a, b| b.usd.total_cmp(&a.usd));
}
