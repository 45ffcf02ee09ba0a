//! Contexts that filled up, and what filled them.

use super::Found;
use crate::analysis::wording::{percent, times};
use crate::model::{Agent, AgentKind, AgentProfileRow, Category, Context, FindingKind, Severity, Tier, WindowSource};

/// Main fills up and is compacted in any long session, so that is one note. A subagent was given one task to fit.
pub fn context(found: &mut Found, agent: &Agent) {
    let Some(context) = &agent.context else { return };
    let is_main = agent.kind == AgentKind::Main;
    let automatic = context.compactions.iter().find(|compaction| compaction.is_automatic);
    let filler = Filler::of(agent, context);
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
            finding.detail.clone_from(&filler.largest.target);
            finding.row_id = filler.largest.row_id.clone().or(first.row_id.clone());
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
    let tokens = fullest.map_or(context.peak_tokens, |(_, window)| window.peak_tokens);
    let timestamp = context.series.iter().find(|sample| sample.tokens == tokens).and_then(|sample| sample.timestamp);
    let finding = found.add(agent, FindingKind::ContextFull, weight, what + filled_by);
    finding.at(filler.as_ref().and_then(|filler| filler.largest.row_id.clone()), timestamp);
    finding.detail = filler.and_then(|filler| filler.largest.target.clone());
    finding.severity = if is_wrong { Severity::Warning } else { Severity::Info };
    finding.is_window_assumed = is_window_assumed;
}

/// What held the most of an agent's largest request.
struct Filler<'a> {
    /// Reads on from a finding's message. It holds no target, since a shared page keeps it.
    text: String,
    largest: &'a AgentProfileRow,
}

impl<'a> Filler<'a> {
    fn of(agent: &'a Agent, context: &Context) -> Option<Self> {
        // A tool's results are told apart by the tool, and all else only by its category.
        let group =
            |row: &'a AgentProfileRow| (row.category, row.name.as_deref().filter(|_| row.category == Category::Tool));
        let mut rows: Vec<_> = agent.profile.as_ref()?.rows.iter().collect();
        rows.sort_by_key(|row| group(row));
        let tokens = |rows: &[&AgentProfileRow]| rows.iter().map(|row| row.peak_tokens).sum::<u64>();
        let rows = rows.chunk_by(|a, b| group(a) == group(b)).max_by_key(|rows| tokens(rows))?;
        let what = match group(rows[0]) {
            (Category::Tool, Some(tool)) => &format!("results of {tool}"),
            (Category::Tool, None) => "tool results",
            (Category::Start, _) => "its starting prompt",
            (Category::Prompt, _) => "prompts",
            (Category::Output, _) => "its own output",
            (Category::Agent, _) => "agents' reports",
            (Category::Skill, _) => "skills",
            (Category::Instruction, _) => "instructions and reminders",
            (Category::Summary, _) => "the summary of a compaction",
            _ => return None,
        };
        let share = percent(tokens(rows) as f64 / context.peak_tokens.max(1) as f64);
        let largest = rows.iter().max_by_key(|row| row.peak_tokens)?;
        Some(Filler { text: format!("; {share} of its peak was {what}"), largest })
    }
}
