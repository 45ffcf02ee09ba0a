//! What a session's context holds before any work.

use super::{Cases, Scope, Wording};
use crate::analysis::replay::Shrunk;
use crate::analysis::selection::{Case, Chosen};
use crate::analysis::totals::median;
use crate::analysis::wording::{count, file_name, list, tokens};
use crate::analysis::work::{Source, Start};
use crate::model::{Advice, AgentKind, Category, RowSubject};
use std::collections::{BTreeMap, BTreeSet};

/// What a user adds to the program's own prompt is large from this size on.
const LARGE_TOKENS: u64 = 5000;

/// A part is named from this share of the cost on.
const MIN_PART_SHARE: f64 = 0.1;

const MAX_PARTS: usize = 3;

/// A part of the start that the log names and the user can cut.
#[derive(Default)]
struct Part<'a> {
    label: &'a str,
    fix: String,
    is_removed: bool,
    /// None for a file in output without text.
    change: Option<String>,
    /// One for each agent that began with it.
    cases: Cases<'a>,
}

fn median_tokens(sizes: impl Iterator<Item = u64>) -> Option<u64> {
    median(sizes.map(|tokens| tokens as f64)).map(|tokens| tokens as u64)
}

pub fn large_start(scope: &Scope) -> Vec<Advice> {
    let mut advice: Vec<Advice> = Vec::new();
    for piece in scope.by_program().filter_map(|agents| of_program(scope, &agents)) {
        // Two programs can begin with one file, and a plan has room for it once.
        let key = |change: &String| change.rsplit_once('=').map(|(key, _)| key.to_owned());
        let mut earlier = advice.iter().flat_map(|piece| &piece.changes).map(key);
        if !earlier.any(|earlier| piece.changes.iter().any(|change| key(change) == earlier)) {
            advice.push(piece);
        }
    }
    advice
}

fn of_program<'a>(scope: &Scope, agents: &[Chosen<'a>]) -> Option<Advice> {
    let mains = agents.iter().filter(|by| by.agent.kind == AgentKind::Main);
    let starts: Vec<_> = mains.filter_map(|&by| Some((by, by.agent.start?))).collect();
    let size = median_tokens(starts.iter().map(|(_, start)| start.tokens))?;
    let began = match starts.len() as u64 {
        1 => format!("The session began with about {}", tokens(size)),
        many => format!("{} began with a median of {}", count(many, "session"), tokens(size)),
    } + " that every request carried";

    let of_parts = |by: Chosen<'a>| {
        let parts = by.agent.sources.iter().filter(|source| part_of(by, source).is_some());
        parts.fold(0u64, |sum, source| sum.saturating_add(source.row.tokens / source.row.loads.max(1)))
    };
    let named = median_tokens(starts.iter().map(|(by, _)| of_parts(*by)))?;
    // Some programs' own prompt is just what sessions share in the cache, so the rest is the user's, named or not.
    let cached = starts.iter().map(|(_, start)| start).filter(|start| (1..start.tokens).contains(&start.cached_tokens));
    let shared =
        median_tokens(cached.map(|start| start.cached_tokens)).filter(|_| agents[0].remedies.shares_own_prompt);
    let is_all_named = agents.iter().flat_map(|by| &by.agent.sources).any(is_instruction_file);
    match shared.filter(|&shared| !is_all_named && size.saturating_sub(shared) > named.saturating_mul(2)) {
        Some(shared) if size - shared >= LARGE_TOKENS => unnamed(scope, &starts, shared, &began, size - shared),
        None if named >= LARGE_TOKENS => named_parts(scope, agents, &began),
        _ => None,
    }
}

fn is_instruction_file(source: &Source) -> bool {
    source.row.category == Category::Start && source.row.subject == RowSubject::InstructionFile
}

/// Its label, the kind of change that cuts it, and its name in that change. Hooks have advice of their own.
fn part_of<'a>(by: Chosen<'a>, source: &'a Source) -> Option<(&'a str, Shrunk, &'a str)> {
    let row = &source.row;
    if is_instruction_file(source) {
        let label = row.target.as_deref().map_or("the instruction files", file_name);
        return Some((label, Shrunk::File, row.target_key().map_or("", file_name)));
    }
    let name = row.name.as_deref().filter(|_| row.category == Category::Start)?;
    by.remedies.start_parts.iter().find(|part| part.name == name).map(|part| (part.label, Shrunk::Reminder, name))
}

fn named_parts(scope: &Scope, agents: &[Chosen], began: &str) -> Option<Advice> {
    let mut parts = BTreeMap::<_, Part>::new();
    for &by in agents {
        for source in &by.agent.sources {
            let Some((label, what, name)) = part_of(by, source) else { continue };
            let part = parts.entry(name).or_insert_with(|| {
                let known = by.remedies.start_parts.iter().find(|part| part.name == name);
                let shorten =
                    || format!("Move what is seldom needed out of {label}, into files that are read on demand.");
                let fix = known.map_or_else(shorten, |part| part.fix.to_owned());
                let is_removed = known.is_some_and(|part| part.is_removed);
                let left = if is_removed { 0 } else { 50 };
                let change = (!name.is_empty()).then(|| format!("{}={left}%", what.key(name)));
                Part { label, fix, is_removed, change, ..Part::default() }
            });
            let row = &source.row;
            part.cases.0.push(Case { label: Some(label), tokens: row.tokens / row.loads.max(1), ..by.case_of(row) });
        }
    }
    let mut parts: Vec<_> = parts.into_values().collect();
    let all_usd: f64 = parts.iter().map(|part| part.cases.usd()).sum();
    parts.retain(|part| part.cases.usd() >= MIN_PART_SHARE * all_usd);
    parts.sort_by(|a, b| b.cases.usd().total_cmp(&a.cases.usd()));
    parts.truncate(MAX_PARTS);

    let sized = |part: &Part| {
        let sizes = part.cases.0.iter().map(|case| case.tokens);
        let [least, most] = [sizes.clone().min(), sizes.max()].map(|size| tokens(size.unwrap_or(0)));
        format!("{} ({}{most})", part.label, if least == most { "" } else { "up to " })
    };
    let mut fixes: Vec<_> = parts.iter().map(|part| part.fix.as_str()).collect();
    fixes.dedup();
    let verb = if parts.iter().all(|part| part.is_removed) { "Drop" } else { "Shorten" };
    let others = parts.iter().flat_map(|part| part.cases.agents()).filter(|by| by.agent.kind != AgentKind::Main);
    let besides = match BTreeSet::from_iter(others.map(|by| (&by.session.id, &by.agent.id))).len() as u64 {
        0 => String::new(),
        others => format!(" {} also began with some of that.", count(others, "other agent")),
    };
    let wording = Wording {
        title: format!("{verb} {}", list(&Vec::from_iter(parts.iter().map(|part| part.label)))),
        message: format!("{began}, including {}.{besides}", list(&Vec::from_iter(parts.iter().map(sized)))),
        fix: fixes.join(" "),
    };
    let changes = parts.iter().filter_map(|part| part.change.clone()).collect();
    scope.advise("large-start", parts.into_iter().flat_map(|part| part.cases.0).collect(), changes, wording)
}

fn unnamed(scope: &Scope, starts: &[(Chosen, Start)], shared: u64, began: &str, own: u64) -> Option<Advice> {
    let larger = starts.iter().filter(|(_, start)| start.tokens > shared);
    let cases: Cases = larger
        .map(|(by, start)| {
            let own = start.tokens - shared;
            by.case(None, own, start.usd * own as f64 / start.tokens as f64)
        })
        .collect();
    // The change is for every agent's start, so it takes the share that halving only these parts would.
    let all_usd: f64 = scope.agents.iter().filter_map(|by| by.agent.start).map(|start| start.usd).sum();
    if cases.usd() < scope.min_usd {
        return None;
    }
    let percent = (100.0 - 50.0 * cases.usd() / all_usd).round().min(99.0);
    let instructions = starts[0].0.remedies.instruction_file.unwrap_or("the instruction files");
    let wording = Wording {
        title: "Shorten the starting prompt".to_owned(),
        message: format!(
            "{began}, including {} beyond the prompt that sessions share. These logs do not name its parts. \
             Halving it leaves {percent}% of the start.",
            tokens(own)
        ),
        fix: format!("Shorten {instructions}, and turn off skills, agents and MCP servers that you do not use."),
    };
    scope.advise("large-start", cases, vec![format!("start={percent}%")], wording)
}
