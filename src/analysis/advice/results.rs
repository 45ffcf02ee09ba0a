//! Files and tool results that take much of the context.

use super::{Cases, Scope};
use crate::analysis::selection::{Case, Chosen};
use crate::analysis::wording::{count, dollars, file_name, list, short_list, times, tokens};
use crate::model::{Advice, AgentProfileRow, Category, RowSubject, add_counts};
use std::collections::BTreeMap;

/// A file or a result is large from this size on.
const LARGE_TOKENS: u64 = 5000;

/// A file is read again and again from this many attempts to read all of it.
const MIN_READS: u64 = 3;

#[derive(Default)]
struct File<'a> {
    /// `None` in output without text.
    path: Option<&'a str>,
    /// One for each read of it, whole or not.
    reads: Cases<'a>,
    whole: u64,
    too_large: u64,
}

/// Each call that has a result, with its row.
fn results<'a>(by: Chosen<'a>) -> impl Iterator<Item = (&'a AgentProfileRow, Case<'a>)> {
    by.agent.tool_calls.iter().filter_map(move |call| {
        let case = by.case(Some(&call.id), call.result_tokens?, call.carry_usd.unwrap_or(0.0));
        Some((by.rows().get(call.profile_row?)?, case))
    })
}

pub fn large_files(scope: &Scope) -> Option<Advice> {
    let mut files = BTreeMap::<_, File>::new();
    for row in scope.agents.iter().flat_map(|by| by.rows()).filter(|row| row.whole_reads > 0 || row.too_large_reads > 0)
    {
        let Some(target) = row.target_key() else { continue };
        let file = files.entry((target, &row.name)).or_default();
        file.path = row.target.as_deref();
        (file.whole, file.too_large) =
            (add_counts(file.whole, row.whole_reads), add_counts(file.too_large, row.too_large_reads));
    }
    for (row, case) in scope.agents.iter().flat_map(|&by| results(by)) {
        if let Some(file) = row.target_key().and_then(|target| files.get_mut(&(target, &row.name))) {
            file.reads.0.push(case);
        }
    }
    let is_large = |file: &File| file.too_large > 0 || file.reads.0.iter().any(|read| read.tokens >= LARGE_TOKENS);
    let is_costly = |file: &File| file.whole + file.too_large >= MIN_READS && file.reads.usd() >= scope.min_usd;
    let mut files: Vec<_> = files.into_values().filter(|file| is_large(file) && is_costly(file)).collect();
    files.sort_by(|a, b| b.reads.usd().total_cmp(&a.reads.usd()));

    let subject = files.first()?.path;
    let with_cost = |file: &File| Some(format!("{} ({})", file_name(file.path?), dollars(file.reads.usd())));
    let (who, it) = match (files.iter().map(with_cost).collect::<Option<Vec<_>>>(), files.len()) {
        (_, 1) => (format!("{} was", subject.map_or("One file", file_name)), "the file"),
        (Some(names), _) => (format!("{} were", short_list(&names)), "these files"),
        (None, many) => (format!("{many} files were"), "these files"),
    };
    let sum = |count: fn(&File) -> u64| files.iter().map(count).fold(0, add_counts);
    let (whole, too_large) = (sum(|file| file.whole), sum(|file| file.too_large));
    let reads: Cases = files.into_iter().flat_map(|file| file.reads.0).collect();
    let largest = tokens(reads.0.iter().map(|read| read.tokens).max()?);
    let outcomes = [(whole, "took the whole file"), (too_large, "failed as too large")];
    let outcomes: Vec<_> =
        outcomes.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{} {what}", count(*n, "read"))).collect();
    let message = if whole == reads.len() {
        format!("{who} read whole {}{}, at up to {largest} a time.", times(whole), reads.in_sessions())
    } else {
        format!(
            "{who} read {}{}, at up to {largest} a time. {}.",
            times(reads.len()),
            reads.in_sessions(),
            list(&outcomes)
        )
    };
    let fix = format!(
        "Split {it}, or move out what is seldom needed. Where a prompt or an instruction file asks for the read, \
         have it name the part to read or to search for."
    );
    Some(reads.advice("large-file", subject, message, fix))
}

pub fn large_results(scope: &Scope) -> Vec<Advice> {
    let mut by_source = BTreeMap::<_, (&AgentProfileRow, Cases)>::new();
    for (row, case) in scope.agents.iter().flat_map(|&by| results(by)).filter(|(_, case)| case.tokens >= LARGE_TOKENS) {
        if matches!(row.category, Category::Tool | Category::Agent) && row.subject != RowSubject::File {
            by_source
                .entry((row.category, &row.name, row.target_key()))
                .or_insert((row, Cases::default()))
                .1
                .0
                .push(case);
        }
    }
    by_source.into_values().filter_map(|(row, cases)| on_results(row, cases, scope)).collect()
}

fn on_results(row: &AgentProfileRow, cases: Cases, scope: &Scope) -> Option<Advice> {
    // One large result is chance, unless it is very large.
    if cases.len() == 1 && cases.tokens() < 2 * LARGE_TOKENS {
        return None;
    }
    let (name, program) = (row.name.as_deref(), row.target.as_deref());
    let (who, noun) = match (row.category, name, program) {
        (Category::Agent, Some(name), _) => (format!("{name} agents"), "report"),
        (Category::Agent, None, _) => ("Agents".to_owned(), "report"),
        (_, _, Some(program)) => (format!("The command {program}"), "result"),
        _ => (name?.to_owned(), "result"),
    };
    let (least, all) = (tokens(LARGE_TOKENS), tokens(cases.tokens()));
    let size = match cases.len() {
        1 => format!("a {noun} of {all}"),
        many => format!("{} of over {least}{}, {all} in all", count(many, noun), cases.in_sessions()),
    };
    let fix = match (row.category, row.subject) {
        (Category::Agent, _) => "Ask for a short report, with the details in a file.".to_owned(),
        (_, RowSubject::Command) => {
            let cap = |setting| format!(" The setting {setting} caps what any command gives the model.");
            let cap = scope.remedies.command_output_setting.map(cap).unwrap_or_default();
            format!("Have it print less: a quiet flag, a filter, or its output in a file to search.{cap}")
        }
        _ => "Ask for less with the tool's own filter or limit, or call it in a subagent that reports only the answer."
            .to_owned(),
    };
    Some(cases.advice(
        "large-results",
        program.or(name),
        format!("{who} gave {size}, which later requests carried."),
        fix,
    ))
}
