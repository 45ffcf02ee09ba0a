//! Files and tool results that take much of the context.

use super::{Cases, Scope, median};
use crate::analysis::wording::{count, file_name, times, tokens};
use crate::model::{Advice, Category, RowSubject};
use std::collections::BTreeMap;

/// A file or a result is large from this size on.
const LARGE_TOKENS: u64 = 5000;

/// A file is read again and again from this many attempts to read all of it.
const MIN_READS: u64 = 3;

#[derive(Default)]
struct File<'a> {
    /// One for each read of it, whole or not.
    reads: Cases<'a>,
    /// `None` in output without text.
    path: Option<&'a str>,
    whole: u64,
    too_large: u64,
}

pub fn large_files(scope: &Scope) -> Vec<Advice> {
    let mut files = BTreeMap::<&str, File>::new();
    for &by in &scope.agents {
        let is_read = |row: &&crate::model::AgentProfileRow| row.whole_reads + row.too_large_reads > 0;
        for (row, path) in by.rows().iter().filter(is_read).filter_map(|row| Some((row, row.target_key()?))) {
            let file = files.entry(path).or_default();
            file.path = row.target.as_deref();
            file.whole += row.whole_reads;
            file.too_large += row.too_large_reads;
        }
        for call in &by.agent.tool_calls {
            let row = call.profile_row.and_then(|at| by.rows().get(at)).filter(is_read);
            if let Some(file) = row.and_then(|row| files.get_mut(row.target_key()?)) {
                file.reads.0.push(by.case(
                    Some(&call.id),
                    call.result_tokens.unwrap_or(0),
                    call.carry_usd.unwrap_or(0.0),
                ));
            }
        }
    }
    let advise = |File { reads, path, whole, too_large }| {
        let largest = reads.0.iter().map(|read| read.tokens).max()?;
        if whole + too_large < MIN_READS || largest < LARGE_TOKENS || reads.usd() < scope.min_usd {
            return None;
        }
        let mut message = format!(
            "{} was read {}{}, at up to {} a time.",
            path.map_or("One file", file_name),
            times(reads.len()),
            reads.in_sessions(),
            tokens(largest)
        );
        message += &match (whole, too_large) {
            (_, 0) => format!(" {} of those took the whole file.", crate::analysis::wording::number(whole)),
            (0, _) => format!(" {} failed as too large.", count(too_large, "read")),
            _ => format!(" {} took the whole file, and {too_large} failed as too large.", count(whole, "read")),
        };
        let fix = "Split the file, or move what is seldom needed out of it. If a prompt or an instruction file says to read it, have that name the part to read or search for.";
        Some(reads.advice("large-file", path, message, fix.to_owned()))
    };
    files.into_values().filter_map(advise).collect()
}

pub fn large_results(scope: &Scope) -> Vec<Advice> {
    let mut by_source = BTreeMap::<_, Cases>::new();
    for &by in &scope.agents {
        for call in by.agent.tool_calls.iter().filter(|call| call.result_tokens >= Some(LARGE_TOKENS)) {
            let row = call.profile_row.and_then(|at| by.rows().get(at));
            let is_result = |category| matches!(category, Category::Tool | Category::Agent);
            let Some(row) = row.filter(|row| is_result(row.category) && row.subject != RowSubject::File) else {
                continue;
            };
            let source = (
                row.category,
                row.name.as_deref().unwrap_or(&call.name),
                row.target.as_deref(),
                row.subject,
                row.server.is_some(),
                row.target_key(),
            );
            let case = by.case(Some(&call.id), call.result_tokens.unwrap_or(0), call.carry_usd.unwrap_or(0.0));
            by_source.entry(source).or_default().0.push(case);
        }
    }
    let advise = |((category, name, program, subject, is_mcp, _), cases): ((_, &str, Option<&str>, _, _, _), Cases)| {
        let usual = median(cases.0.iter().map(|case| case.tokens))?;
        // One large result is chance, unless it is very large.
        if cases.len() == 1 && usual < 2 * LARGE_TOKENS {
            return None;
        }
        let (who, noun) = match (category, program) {
            (Category::Agent, _) => (format!("{name} agents"), "report"),
            (_, Some(program)) => (format!("{program} ({name})"), "result"),
            _ => (name.to_owned(), "result"),
        };
        let size = match cases.len() {
            1 => format!("a {noun} of {}", tokens(usual)),
            many => format!(
                "{} of over {}{}, {} in all",
                count(many, noun),
                tokens(LARGE_TOKENS),
                cases.in_sessions(),
                tokens(cases.tokens())
            ),
        };
        let message = format!("{who} gave {size}, which later requests carried.");
        let fix = match (category, subject, scope.remedies.command_output_setting) {
            (Category::Agent, ..) => "Ask that agent for a short report, with the details in a file.".to_owned(),
            (_, RowSubject::Command, setting) => {
                let cap = setting.map(|setting| format!(" The setting {setting} caps what any command gives the model."));
                format!("Have it print less: a quiet flag, a filter, or its output in a file to search.{}", cap.unwrap_or_default())
            }
            _ if is_mcp => "Ask for less with the tool's own filter or limit, or call it in a subagent that reports only the answer.".to_owned(),
            _ => "Narrow the call, or make it in a subagent that reports only the answer.".to_owned(),
        };
        Some(cases.advice("large-results", Some(program.unwrap_or(name)), message, fix))
    };
    by_source.into_iter().filter_map(advise).collect()
}
