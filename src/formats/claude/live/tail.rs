//! An agent's current context, from the end of its transcript alone.

use crate::analysis::last_context;
use crate::format::LineDigester;
use crate::formats::claude::link::activity::Activity;
use crate::formats::claude::link::log::{AgentKey, Location, Log};
use crate::formats::claude::link::owners::Owners;
use crate::formats::claude::read::lines::FactWriter;
use crate::model::CurrentContext;
use crate::recording::RecordedAgent;
use crate::scan::{Lines, MAX_LINE_BYTES, Position, non_empty};

/// The sizes of the ends to try in turn. A closing report or a tool's result is often longer than the first.
pub fn sizes() -> impl Iterator<Item = u64> {
    (0..).map(|step| 8192 << (2 * step)).take_while(|&size| size < MAX_LINE_BYTES as u64).chain([MAX_LINE_BYTES as u64])
}

/// The facts in the end of a file. Unless that is the whole file, its first line is taken to be cut.
pub fn facts(end: &[u8], is_whole: bool) -> Vec<u8> {
    let start = if is_whole { 0 } else { memchr::memchr(b'\n', end).map_or(end.len(), |at| at + 1) };
    let (mut lines, mut digest) = (Lines::new(Position::default()), FactWriter::default());
    lines.feed(&end[start..], &mut digest);
    lines.finish(&mut digest);
    digest.take_facts()
}

/// The file's own agent: main if it has records there, since agents of 1.0 write into main's file.
pub fn activity(facts: &[u8]) -> Activity<'_> {
    let (log, mut activity) = (Log::new("", facts), Activity::default());
    let own = log.sections.iter().filter(|section| {
        section.location == Location::SharedFile && !matches!(section.agent_key, AgentKey::Inline(_))
    });
    let main = own.clone().find(|section| section.agent_key == AgentKey::Main);
    if let Some(section) = main.or(own.clone().next_back()) {
        activity.add_sections(&Owners::default(), &[(&log, section)]);
    }
    activity
}

/// `None` if these records hold neither a request nor a compaction.
pub fn current(activity: &Activity) -> Option<CurrentContext> {
    let RecordedAgent { requests, compactions, .. } = &activity.builder.draft;
    let last = requests.iter().rfind(|request| request.context_tokens.is_some());
    let tokens = last_context(requests, compactions)?;
    Some(CurrentContext {
        tokens,
        model: last.and_then(|request| non_empty(&request.model)),
        timestamp: activity.ended_at(),
    })
}
