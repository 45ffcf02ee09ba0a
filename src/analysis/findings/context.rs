//! Contexts that filled up, and what filled them.

use super::Found;
use crate::analysis::wording::{percent, times};
use crate::model::{
    Agent, AgentKind, AgentProfileRow, Category, Context, FindingKind, ModelWindow, RowSubject, Severity, Tier,
    Timestamp, WindowSource,
};

/// Main fills up and is compacted in any long session, so that is one note. A subagent was given one task to fit.
pub fn context(found: &mut Found, agent: &Agent) {
    let Some(context) = &agent.context else { return };
    let is_main = agent.kind == AgentKind::Main;
    let automatic = context.compactions.iter().find(|compaction| compaction.is_automatic);
    let filler = Filler::of(agent, context);
    let largest_window = context.windows.iter().max_by_key(|window| window.peak_tokens);
    let filled_by = filler.as_ref().map_or("", |filler| &filler.text);

    if let Some(first) = automatic.or(context.compactions.first()) {
        let count = context.compactions.len() as u64;
        let rest = if automatic.is_none() {
            ", on request"
        } else if is_main {
            filled_by
        } else {
            ""
        };
        let finding =
            found.add(agent, FindingKind::Compacted, count as f64, format!("was compacted {}{rest}", times(count)));
        finding.at(first.row_id.clone(), first.timestamp).severity = Severity::Info;
        if let Some(filler) = filler.as_ref().filter(|_| is_main && automatic.is_some()) {
            finding.detail = filler.target.map(str::to_owned);
            if let (Some(row), timestamp) = peak_of(context, largest_window) {
                finding.at(Some(row), timestamp);
            }
        }
        if is_main {
            return;
        }
    }

    let fills = context.windows.iter().filter_map(|window| Some((window.peak_fill?, window)));
    let fullest = fills.max_by(|a, b| a.0.percent.total_cmp(&b.0.percent));
    let about = if context.is_estimate { "an estimated " } else { "" };
    let (what, weight, is_wrong, is_window_assumed) = match fullest {
        _ if automatic.is_some() => ("ran out of context".to_owned(), 100.0, true, false),
        Some((fill, window)) if fill.tier >= Tier::Critical => (
            format!("reached {about}{}% of its context", fill.percent as u64),
            fill.percent,
            !is_main && fill.tier >= Tier::Emergency,
            window.window_source.is_some_and(WindowSource::is_assumed),
        ),
        _ => return,
    };
    let (row, timestamp) = peak_of(context, fullest.map(|(_, window)| window).or(largest_window));
    let finding = found.add(agent, FindingKind::ContextFull, weight, what + filled_by);
    finding.at(row, timestamp).detail = filler.and_then(|filler| filler.target).map(str::to_owned);
    finding.severity = if is_wrong { Severity::Warning } else { Severity::Info };
    finding.is_window_assumed = is_window_assumed;
}

/// The row and the time of the largest request to a window's model.
fn peak_of(context: &Context, window: Option<&ModelWindow>) -> (Option<String>, Option<Timestamp>) {
    let Some(window) = window else { return (None, None) };
    let sample = context.series.iter().find(|sample| sample.tokens == window.peak_tokens);
    (window.peak_row_id.clone(), sample.and_then(|sample| sample.timestamp))
}

/// What held the most of an agent's largest request.
struct Filler<'a> {
    /// Reads on from a finding's message. It holds no target, since a shared page keeps it.
    text: String,
    /// The one file or program that the share in `text` is of.
    target: Option<&'a str>,
}

impl<'a> Filler<'a> {
    fn of(agent: &'a Agent, context: &Context) -> Option<Self> {
        let mut rows: Vec<_> = agent.profile.as_ref()?.rows.iter().collect();
        rows.sort_by_key(|row| group(row));
        let tokens = |rows: &[&AgentProfileRow]| rows.iter().map(|row| row.peak_tokens).sum::<u64>();
        let rows = rows.chunk_by(|a, b| group(a) == group(b)).max_by_key(|rows| tokens(rows))?;
        let text = |tokens: u64, what: &str| {
            format!("; {} of its peak was {what}", percent(tokens as f64 / context.peak_tokens.max(1) as f64))
        };
        let largest = *rows.iter().max_by_key(|row| row.peak_tokens)?;
        let is_most = 2 * largest.peak_tokens > tokens(rows);
        let what = match group(largest) {
            (Category::Tool, Some(tool)) if is_most && largest.target_key().is_some() => {
                let noun = if largest.subject == RowSubject::File { "file" } else { "program" };
                let text = text(largest.peak_tokens, &format!("results of {tool} for one {noun}"));
                return Some(Filler { text, target: largest.target.as_deref() });
            }
            (Category::Tool, Some(tool)) => &format!("results of {tool}"),
            (Category::Tool, None) => "tool results",
            (Category::Start, Some(_)) => "the history that it inherited",
            (Category::Start, None) => "its starting prompt",
            (Category::Prompt, _) => "prompts",
            (Category::Output, _) => "its own output",
            (Category::Agent, _) => "agents' reports",
            (Category::Skill, _) => "skills",
            (Category::Instruction, _) => "instructions and reminders",
            (Category::Summary, _) => "the summary of a compaction",
            _ => return None,
        };
        Some(Filler { text: text(tokens(rows), what), target: None })
    }
}

/// A tool's results are told apart by the tool, a fork's history from its prompt, and all else only by its category.
fn group(row: &AgentProfileRow) -> (Category, Option<&str>) {
    let name = row.name.as_deref();
    (row.category, name.filter(|&name| row.category == Category::Tool || name == "inherited-history"))
}
