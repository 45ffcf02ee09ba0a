//! Agents and skill uses as tables for a spreadsheet.

use super::{Sessions, json_name};
use crate::analysis::agent_type;
use crate::model::{Agent, Category, Session, SkillUse};
use std::io::{self, Write};

/// Excel takes a file for UTF-8 only if it starts with this.
const BYTE_ORDER_MARK: char = '\u{feff}';

type Column<T> = (&'static str, fn(&Session, &Agent, &T) -> String);

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Rounded to a millionth, and never with an exponent.
fn decimal(value: f64) -> String {
    let millionths = (value * 1e6).round() as u64;
    format!("{}.{:06}", millionths / 1_000_000, millionths % 1_000_000)
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

/// Empty for an agent that has no profile.
fn spent_on(agent: &Agent, category: Category) -> String {
    or_empty(agent.profile.as_ref().map(|profile| decimal(profile.usd.get(&category).copied().unwrap_or(0.0))))
}

/// Scripts may count on their order, so a new column goes at the end.
const AGENT_COLUMNS: &[Column<()>] = &[
    ("session_id", |session, _, _| session.id.clone()),
    ("project", |session, _, _| or_empty(session.project.as_ref())),
    ("agent_id", |_, agent, _| agent.id.clone()),
    ("parent_id", |_, agent, _| or_empty(agent.parent_id.as_ref())),
    ("kind", |_, agent, _| json_name(&agent.kind)),
    ("type", |_, agent, _| agent_type(agent).to_owned()),
    ("name", |_, agent, _| or_empty(agent.name.as_ref())),
    ("description", |_, agent, _| or_empty(agent.description.as_ref())),
    ("model", |_, agent, _| or_empty(agent.model.as_ref())),
    ("status", |_, agent, _| json_name(&agent.status)),
    ("error", |_, agent, _| or_empty(agent.error.as_ref())),
    ("started_at", |_, agent, _| or_empty(agent.started_at)),
    ("ended_at", |_, agent, _| or_empty(agent.ended_at)),
    ("duration_ms", |_, agent, _| or_empty(agent.duration_ms)),
    ("runs", |_, agent, _| agent.runs.len().to_string()),
    ("requests", |_, agent, _| {
        or_empty(Some(agent.usage.requests).filter(|&count| count > 0 || agent.models.is_empty()))
    }),
    ("input_tokens", |_, agent, _| agent.usage.input_tokens.to_string()),
    ("output_tokens", |_, agent, _| agent.usage.output_tokens.to_string()),
    ("cache_read_tokens", |_, agent, _| agent.usage.cache_read_input_tokens.to_string()),
    ("cache_write_tokens", |_, agent, _| agent.usage.cache_creation_input_tokens.to_string()),
    ("cost_usd", |_, agent, _| decimal(agent.cost.usd)),
    ("cost_is_lower_bound", |_, agent, _| agent.cost.is_lower_bound.to_string()),
    ("unpriced_models", |_, agent, _| agent.cost.unpriced_models.join(" ")),
    ("subtree_cost_usd", |_, agent, _| decimal(agent.subtree_cost.usd)),
    ("peak_context_tokens", |_, agent, _| or_empty(agent.context.as_ref().map(|context| context.peak_tokens))),
    ("window_tokens", |_, agent, _| or_empty(agent.context.as_ref().and_then(|context| context.window_tokens))),
    ("window_source", |_, agent, _| {
        or_empty(agent.context.as_ref().and_then(|it| it.window_source.as_ref()).map(json_name))
    }),
    ("tool_calls", |_, agent, _| agent.tool_calls.len().to_string()),
    ("skill_uses", |_, agent, _| {
        or_empty(agent.skills.as_ref().map(|all| all.iter().filter(|skill| skill.ok).count()))
    }),
    ("missing_cost_usd_estimate", |_, agent, _| or_empty(agent.cost.missing_usd.map(decimal))),
    ("working_ms", |_, agent, _| or_empty(agent.working_ms)),
    ("model_ms", |_, agent, _| or_empty(agent.time.map(|time| time.model_ms))),
    ("tools_ms", |_, agent, _| or_empty(agent.time.map(|time| time.tools_ms))),
    ("agents_ms", |_, agent, _| or_empty(agent.time.map(|time| time.agents_ms))),
    ("user_ms", |_, agent, _| or_empty(agent.time.map(|time| time.user_ms))),
    ("compacting_ms", |_, agent, _| or_empty(agent.time.map(|time| time.compacting_ms))),
    ("cache_rebuilds", |_, agent, _| or_empty(agent.profile.as_ref().map(|_| agent.cache_rebuilds.len()))),
    ("start_usd", |_, agent, _| spent_on(agent, Category::Start)),
    ("prompt_usd", |_, agent, _| spent_on(agent, Category::Prompt)),
    ("output_usd", |_, agent, _| spent_on(agent, Category::Output)),
    ("tool_usd", |_, agent, _| spent_on(agent, Category::Tool)),
    ("agent_usd", |_, agent, _| spent_on(agent, Category::Agent)),
    ("skill_usd", |_, agent, _| spent_on(agent, Category::Skill)),
    ("instruction_usd", |_, agent, _| spent_on(agent, Category::Instruction)),
    ("summary_usd", |_, agent, _| spent_on(agent, Category::Summary)),
    ("rebuild_usd", |_, agent, _| spent_on(agent, Category::Rebuild)),
    ("unexplained_usd", |_, agent, _| spent_on(agent, Category::Unexplained)),
];

const SKILL_COLUMNS: &[Column<SkillUse>] = &[
    ("session_id", |session, _, _| session.id.clone()),
    ("agent_id", |_, agent, _| agent.id.clone()),
    ("agent_type", |_, agent, _| agent_type(agent).to_owned()),
    ("skill", |_, _, skill| skill.skill.clone()),
    ("source", |_, _, skill| json_name(&skill.source)),
    ("ok", |_, _, skill| skill.ok.to_string()),
    ("args", |_, _, skill| or_empty(skill.args.as_ref())),
    ("timestamp", |_, _, skill| or_empty(skill.timestamp)),
    ("size_chars", |_, _, skill| or_empty(skill.size_chars)),
    ("carry_usd_estimate", |_, _, skill| or_empty(skill.carry_usd.map(decimal))),
    ("canonical_name", |_, _, skill| skill.canonical_name.clone()),
    ("loads", |_, _, skill| skill.loads.to_string()),
    ("reload_usd_estimate", |_, _, skill| or_empty(skill.reload_usd.map(decimal))),
];

pub fn agents<'a>(sessions: impl Sessions<'a>, out: &mut impl Write) -> io::Result<()> {
    table(sessions, AGENT_COLUMNS, |_| &[()], out)
}

pub fn skills<'a>(sessions: impl Sessions<'a>, out: &mut impl Write) -> io::Result<()> {
    table(sessions, SKILL_COLUMNS, |agent| agent.skills.as_deref().unwrap_or_default(), out)
}

fn table<'a, T>(
    sessions: impl Sessions<'a>,
    columns: &[Column<T>],
    rows_of: fn(&Agent) -> &[T],
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, "{BYTE_ORDER_MARK}")?;
    write_row(out, columns.iter().map(|(name, _)| (*name).to_owned()))?;
    for session in sessions {
        for agent in &session.agents {
            for row in rows_of(agent) {
                write_row(out, columns.iter().map(|(_, cell)| cell(&session, agent, row)))?;
            }
        }
    }
    Ok(())
}

pub(super) fn write_row(out: &mut impl Write, cells: impl Iterator<Item = String>) -> io::Result<()> {
    let quoted = |cell: String| match cell.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell,
    };
    write!(out, "{}\r\n", cells.map(|cell| quoted(inert(&printable(&cell)))).collect::<Vec<_>>().join(","))
}

/// A terminal acts on control characters when the file is printed, and some readers stop at a NUL. Tabs and line breaks
/// are text, and the quotes take care of them.
fn printable(cell: &str) -> String {
    let cell = cell.replace("\r\n", "\n").replace('\r', "\n");
    cell.replace(|character: char| character.is_control() && !matches!(character, '\t' | '\n'), "\u{fffd}")
}

/// Puts an apostrophe before whatever could start a formula. A spreadsheet set to split at semicolons does not honour
/// these quotes, so that holds after a semicolon, a tab or a line break too. No number here is negative.
fn inert(cell: &str) -> String {
    let (mut safe, mut is_at_start) = (String::with_capacity(cell.len()), true);
    for character in cell.chars() {
        if is_at_start && matches!(character, '=' | '+' | '-' | '@' | '＝' | '＋' | '－' | '＠')
            || safe.is_empty() && matches!(character, '\t' | '\r')
        {
            safe.push('\'');
        }
        safe.push(character);
        is_at_start = matches!(character, ';' | '\t' | '\r' | '\n')
            || is_at_start && (character.is_whitespace() || character == '"');
    }
    safe
}
