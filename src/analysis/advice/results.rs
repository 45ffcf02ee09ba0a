//! Tools, programs and agents whose results take much of the context.

use super::{Cases, Scope, Wording, about, fixes};
use crate::analysis::replay::{Shrunk, is_about};
use crate::analysis::wording::{count, tokens};
use crate::analysis::work::Source;
use crate::model::{Advice, AgentProfileRow, Category, RowSubject};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// A result is large from this size on.
const LARGE_TOKENS: u64 = 5000;

pub fn large_results(scope: &Scope) -> Vec<Advice> {
    let rows = scope.agents.iter().flat_map(|by| &by.agent.sources).map(|source| &source.row);
    let shells = FxHashSet::from_iter(rows.filter(|row| row.subject == RowSubject::Command).map(|row| &row.name));
    let mut by_name = BTreeMap::<_, (&AgentProfileRow, Cases)>::new();
    for &by in scope.agents {
        for Source { row, results, .. } in &by.agent.sources {
            let name = match (row.category, row.subject) {
                // A program is the same whichever tool ran it.
                (Category::Tool, RowSubject::Command) => row.target_key(),
                // Advice to ask a shell for less would name nothing to change.
                (Category::Tool, RowSubject::Other) if shells.contains(&row.name) => None,
                (Category::Tool | Category::Agent, RowSubject::Other) => row.name.as_deref(),
                _ => None,
            };
            let Some(name) = name else { continue };
            for result in results.iter().filter(|result| result.tokens >= LARGE_TOKENS) {
                let (_, large) = by_name.entry((row.category, name)).or_insert((row, Cases::default()));
                large.0.push(by.case_of_result(result));
            }
        }
    }
    by_name.into_iter().filter_map(|((_, name), (row, large))| on_results(name, row, large, scope)).collect()
}

fn on_results(name: &str, row: &AgentProfileRow, large: Cases, scope: &Scope) -> Option<Advice> {
    // One large result is chance, unless it is very large.
    if large.usd() < scope.min_usd || large.len() == 1 && large.tokens() < 2 * LARGE_TOKENS {
        return None;
    }
    let is_command = row.subject == RowSubject::Command;
    let (title, who, noun) = match (row.category, row.target.as_deref()) {
        (Category::Agent, _) => (format!("Have {name} agents report less"), format!("{name} agents"), "report"),
        (_, Some(program)) => {
            (format!("Have {program} print less"), format!("Calls that began with the command {program}"), "result")
        }
        _ if row.target_id.is_some() => ("Have one command print less".to_owned(), "One command".to_owned(), "result"),
        _ => (format!("Ask {name} for less"), name.to_owned(), "result"),
    };
    let (least, all) = (tokens(LARGE_TOKENS), tokens(large.tokens()));
    let size = match large.len() {
        1 => format!("a {noun} of {all}"),
        many => format!("{} of over {least}{}, {all} in all", count(many, noun), large.in_sessions()),
    };
    let what = if row.category == Category::Agent { Shrunk::Agent } else { Shrunk::Tool };
    let sources = scope.agents.iter().flat_map(|by| &by.agent.sources);
    let usd: f64 = sources.filter(|source| is_about(source, what, name)).map(|source| source.row.usd).sum();
    // A change is for all of the results, so it takes the share that halving only the large ones would.
    let percent = (100.0 - 50.0 * large.usd() / usd).round().clamp(50.0, 99.0);
    let left = if percent > 50.0 {
        format!(" Halving only those leaves {percent}% of all that it gave.")
    } else {
        String::new()
    };
    let fix = match row.category {
        Category::Agent => "Ask for a short report, with the details in a file.".to_owned(),
        _ if is_command => {
            let cap = fixes(large.agents(), |by| {
                Some(format!(
                    "The setting {} caps what any command gives the model.",
                    by.remedies.command_output_setting?
                ))
            });
            format!("Ask in your instructions for a quiet flag, a filter, or the output in a file to search. {cap}")
        }
        _ => "Use the tool's own filter or limit, or call it in a subagent that reports only the answer.".to_owned(),
    };
    let message = format!("{who} gave {size}, which later requests carried.{left}");
    let wording = Wording { title, message, fix: fix.trim_end().to_owned() };
    let subject = row.target.as_deref().or(row.name.as_deref());
    scope.advise("large-results", large, vec![format!("{}={percent}%", what.key(name))], wording).map(about(subject))
}
