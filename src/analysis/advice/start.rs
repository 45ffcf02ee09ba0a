//! What a session's context holds before any work.

use super::{Cases, Scope, costliest};
use crate::analysis::selection::Chosen;
use crate::analysis::totals::median;
use crate::analysis::wording::{dollars, file_name, short_list, tokens};
use crate::model::{Advice, AgentKind, AgentProfileRow, Category, RowSubject, add_counts};
use std::collections::BTreeMap;

/// What a project adds to the program's own prompt is large from this size on.
const LARGE_TOKENS: u64 = 5000;

/// A part is named from this share of the cost on.
const MIN_PART_SHARE: f64 = 0.1;

struct Start<'a> {
    by: Chosen<'a>,
    tokens: u64,
    cached_tokens: u64,
    usd: f64,
}

impl<'a> Start<'a> {
    fn of(by: Chosen<'a>) -> Option<Self> {
        let profile = by.agent.profile.as_ref().filter(|_| by.agent.kind == AgentKind::Main)?;
        let (tokens, usd) = (*profile.stack.get(&Category::Start)?.first()?, *profile.usd.get(&Category::Start)?);
        (tokens > 0).then_some(Start { by, tokens, usd, cached_tokens: profile.cached_start_tokens? })
    }

    fn named_parts(&self) -> impl Iterator<Item = &'a AgentProfileRow> + use<'a> {
        self.by.rows().iter().filter(|row| row.category == Category::Start && row.name.is_some())
    }

    /// The program's own prompt and tools are not the user's to cut. Sessions share those in the cache, so what a
    /// first request finds there measures them. Where none found any, only the parts that the log names count.
    fn own_tokens(&self, shared: Option<u64>) -> u64 {
        let named = || self.named_parts().map(|row| row.tokens / row.loads.max(1)).fold(0, add_counts).min(self.tokens);
        shared.map_or_else(named, |shared| self.tokens.saturating_sub(shared))
    }
}

fn median_tokens(sizes: impl Iterator<Item = u64>) -> Option<u64> {
    median(sizes.map(|tokens| tokens as f64)).map(|tokens| tokens as u64)
}

pub fn large_start(scope: &Scope) -> Option<Advice> {
    let starts: Vec<_> = scope.agents.iter().filter_map(|&by| Start::of(by)).collect();
    let shared =
        median_tokens(starts.iter().filter(|it| (1..it.tokens).contains(&it.cached_tokens)).map(|it| it.cached_tokens));
    let own = median_tokens(starts.iter().map(|start| start.own_tokens(shared))).filter(|&own| own >= LARGE_TOKENS)?;
    let cases: Cases = (starts.iter().map(|start| (start, start.own_tokens(shared))))
        .filter(|(_, own)| *own > 0)
        .map(|(start, own)| start.by.case(None, own, start.usd * own as f64 / start.tokens as f64))
        .collect();

    let known = |name: &str| scope.remedies.start_parts.iter().find(|part| part.name == name);
    let (mut by_part, mut fixes) = (BTreeMap::<&str, f64>::new(), BTreeMap::new());
    for row in starts.iter().flat_map(Start::named_parts) {
        let name = row.name.as_deref().unwrap_or_default();
        let (label, fix) = match (row.subject, known(name), row.target.as_deref().map(file_name)) {
            (RowSubject::Hook, ..) => ("hooks' text", "Have your start-up hooks print less."),
            (_, Some(part), _) => (part.label, part.fix),
            (RowSubject::InstructionFile, _, file) => (file.unwrap_or("instruction files"), ""),
            _ => continue,
        };
        *by_part.entry(label).or_default() += row.usd;
        fixes.insert(label, fix);
    }
    by_part.retain(|_, usd| *usd >= MIN_PART_SHARE * cases.usd());
    let is_mostly_named = 2.0 * by_part.values().sum::<f64>() >= cases.usd();
    let parts = costliest(by_part);

    let size = tokens(median_tokens(starts.iter().map(|start| start.tokens))?);
    let who = if starts.len() == 1 { "The session".to_owned() } else { format!("{} sessions", starts.len()) };
    let beyond =
        if shared.is_some() { "beyond the prompt that sessions share" } else { "of listings, hooks and instructions" };
    let mut message =
        format!("{who} began with about {size} that every request carried, including {} {beyond}.", tokens(own));
    if is_mostly_named {
        message += &format!(" The logs put most of that down to {}.", short_list(&parts));
    }
    let instructions = scope.remedies.instruction_file.unwrap_or("the instruction files");
    let fix = match parts.first().map(|part| fixes[part]) {
        Some(fix) if is_mostly_named && !fix.is_empty() => fix.to_owned(),
        _ => format!("Shorten {instructions}, and turn off skills, agents and MCP servers that you do not use."),
    };
    let per_thousand = dollars(starts.iter().map(|start| start.usd * 1000.0 / start.tokens as f64).sum());
    Some(cases.advice(
        "large-start",
        None,
        message,
        format!("{fix} Each 1,000 tokens fewer would have saved {per_thousand}."),
    ))
}
