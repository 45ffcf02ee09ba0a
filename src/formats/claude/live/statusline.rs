//! Claude Code's status line and its Stop hook: how full each agent of one session is right now.
//!
//! Both run on every turn, so only the end of each transcript is read. Whatever cannot be read is left out.

use super::{state, tail};
use crate::analysis::{Prices, fill, model_name, window_of};
use crate::format::read_facts;
use crate::format::{Entry, without_suffix};
use crate::formats::claude::link::activity::Activity;
use crate::formats::claude::link::agents::helper_type;
use crate::formats::claude::link::draft::status_with_hooks;
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{Fact, Hook, window_in_name};
use crate::formats::claude::read::sidecars;
use crate::model::{CurrentContext, Fill, Settings, Status, Tier, Timestamp, WindowSource, add_counts};
use crate::recording::WindowEvidence;
use crate::scan::{Json, Reference, Texts, document_text, non_empty};
use bumpalo::Bump;
use serde::Serialize;
use std::collections::BTreeMap;

/// A killed agent leaves no mark, so one that has been silent for this long is no longer called running.
const RUNNING_WITHIN_MS: u64 = 15 * 60 * 1000;
const MAX_SMALL_FILE_BYTES: u64 = 4 << 20;
/// So much of the window before automatic compaction is an emergency, whatever the tiers say.
const PERCENT_BEFORE_COMPACTION: u64 = 5;

/// The files of the machine, supplied by the caller.
pub trait Disk {
    /// Empty if it cannot be listed.
    fn list(&self, folder: &str) -> Vec<Entry>;

    /// At most the last `bytes` bytes.
    fn end(&self, path: &str, bytes: u64) -> Option<FileEnd>;
}

pub struct FileEnd {
    pub bytes: Vec<u8>,
    pub is_whole: bool,
    pub modified: Option<Timestamp>,
}

/// What the status line and the gate need from outside, since the crate has no IO and no clock.
pub struct Environment<'a> {
    pub disk: &'a dyn Disk,
    pub state_folder: &'a str,
    pub now: Timestamp,
    pub settings: &'a Settings,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct StatusLine {
    main: Gauge,
    /// The fullest first.
    agents: Vec<AgentLine>,
    counts: AgentCounts,
    totals: AgentTotals,
}

impl Environment<'_> {
    /// The facts of what the hook has recorded in a session.
    pub fn hook_facts(&self, session: &str) -> Vec<u8> {
        let path = format!("{}/{}", self.state_folder, state::state_file(session));
        self.disk.end(&path, MAX_SMALL_FILE_BYTES).map(|end| tail::facts(&end.bytes, end.is_whole)).unwrap_or_default()
    }
}

pub fn hooks_in(facts: &[u8]) -> impl Iterator<Item = Hook<'_>> {
    read_facts(facts).filter_map(|fact| if let Fact::Hook(hook) = fact { Some(hook) } else { None })
}

/// Claude Code compacts a 200k window at 83.5%, so the usual emergency tier alone would never be reached.
fn is_near_compaction(tokens: u64, window: u64, settings: &Settings) -> bool {
    let reserve = settings.compaction_reserve();
    // The usual reserve says nothing about a window so small that it would take most of it.
    let applies = reserve < if settings.compaction_reserve_tokens.is_some() { window } else { window / 2 };
    applies && tokens >= (window - reserve).saturating_sub(window / 100 * PERCENT_BEFORE_COMPACTION)
}

/// How full one agent's context is.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Gauge {
    context_tokens: Option<u64>,
    window_tokens: Option<u64>,
    window_source: Option<WindowSource>,
    is_window_assumed: bool,
    percent: Option<f64>,
    tier: Option<Tier>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct AgentLine {
    id: String,
    #[serde(rename = "type")]
    subagent_type: Option<String>,
    model: Option<String>,
    status: Status,
    is_live: bool,
    #[serde(flatten)]
    gauge: Gauge,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct AgentCounts {
    total: u64,
    running: u64,
    done: u64,
    /// Among those that are done.
    failed: u64,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct AgentTotals {
    context_tokens: u64,
}

impl Gauge {
    fn new(tokens: Option<u64>, window: Option<(u64, WindowSource)>, settings: &Settings) -> Self {
        let gauge = Gauge {
            context_tokens: tokens,
            window_tokens: window.map(|(tokens, _)| tokens),
            window_source: window.map(|(_, source)| source),
            is_window_assumed: window.is_some_and(|(_, source)| source.is_assumed()),
            ..Gauge::default()
        };
        gauge.with_fill(tokens.zip(window).map(|(tokens, (window, _))| fill(tokens, window, settings)), settings)
    }

    fn with_fill(self, fill: Option<Fill>, settings: &Settings) -> Self {
        let Some(Fill { percent, tier }) = fill else { return self };
        let is_near = self.window_tokens.is_some_and(|window| {
            let tokens = self.context_tokens.unwrap_or((percent * window as f64 / 100.0) as u64);
            is_near_compaction(tokens, window, settings)
        });
        Gauge { percent: Some(percent), tier: Some(if is_near { Tier::Emergency } else { tier }), ..self }
    }
}

/// What Claude Code says of the main agent.
struct Payload<'a> {
    session: &'a str,
    transcript: &'a str,
    model: &'a str,
    window: Option<u64>,
    tokens: Option<u64>,
    percent: Option<f64>,
}

impl<'a> Payload<'a> {
    fn read(mut json: Reference<'a>, texts: &'a Texts) -> Self {
        let [session, transcript, model] = json.words(["session_id", "transcript_path", "model"]);
        let model = model.or(json.member(b"model", |model| model.member(b"id", Json::text)));
        let [window, percent] =
            json.member(b"context_window", |it| it.words(["context_window_size", "used_percentage"]));
        let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let counts = json.member(b"context_window", |it| it.member(b"current_usage", |usage| usage.words(names)));
        Payload {
            session: texts.name(session),
            transcript: texts.whole(transcript),
            model: texts.name(model),
            window: window.count().filter(|&tokens| tokens > 0),
            tokens: counts.into_iter().filter_map(|count| count.count()).reduce(add_counts),
            percent: percent.number().filter(|percent| *percent >= 0.0),
        }
    }

    fn gauge(&self, tokens: Option<u64>, settings: &Settings) -> Gauge {
        let gauge = Gauge::new(tokens, self.window.map(|tokens| (tokens, WindowSource::Hook)), settings);
        match self.percent.filter(|_| gauge.percent.is_none()) {
            Some(percent) => gauge.with_fill(Some(fill((percent * 100.0) as u64, 10_000, settings)), settings),
            None => gauge,
        }
    }
}

/// The end of a transcript, from as far back as it takes to find its context.
#[derive(Default)]
struct TranscriptEnd<'a> {
    activity: Activity<'a>,
    current: CurrentContext,
    modified: Option<Timestamp>,
}

impl<'a> TranscriptEnd<'a> {
    /// `arena` holds the facts that the activity borrows.
    fn read(disk: &dyn Disk, path: &str, arena: &'a Bump) -> Option<Self> {
        for size in tail::sizes() {
            let FileEnd { bytes, is_whole, modified } = disk.end(path, size)?;
            let activity = tail::activity(arena.alloc_slice_copy(&tail::facts(&bytes, is_whole)));
            let current = tail::current(&activity);
            if is_whole || current.is_some() {
                return Some(TranscriptEnd { activity, current: current.unwrap_or_default(), modified });
            }
        }
        None
    }
}

/// Transcripts by agent id, those of workflow runs included.
fn list_agents(disk: &dyn Disk, transcript: &str) -> BTreeMap<String, String> {
    let mut agents = BTreeMap::new();
    let mut folders: Vec<_> =
        without_suffix(transcript, ".jsonl").map(|session| (format!("{session}/subagents"), 0)).into_iter().collect();
    while let Some((folder, depth)) = folders.pop() {
        for Entry { name, is_folder } in disk.list(&folder) {
            let path = format!("{folder}/{name}");
            match without_suffix(&name, ".jsonl").and(paths::agent_id(&name)) {
                _ if is_folder && depth < 2 => folders.push((path, depth + 1)),
                Some(id) if !is_folder => _ = agents.insert(id.to_owned(), path),
                _ => {}
            }
        }
    }
    agents
}

/// `None` if the input is not a JSON object.
pub fn status_line(input: &str, environment: &Environment) -> Option<StatusLine> {
    let texts = Texts::default();
    let payload = Payload::read(sidecars::object(input).ok()?, &texts);
    let facts = environment.hook_facts(payload.session);
    let hooks: Vec<_> = hooks_in(&facts).collect();

    let mut transcripts = list_agents(environment.disk, payload.transcript);
    for hook in
        hooks.iter().filter(|hook| !hook.transcript_path.is_empty() && hook.transcript_path != payload.transcript)
    {
        transcripts.entry(hook.agent.to_owned()).or_insert_with(|| hook.transcript_path.to_owned());
    }

    let prices = Prices::default();
    let mut line = StatusLine { main: payload.gauge(payload.tokens, environment.settings), ..StatusLine::default() };
    for (id, path) in transcripts.into_iter().filter(|(id, _)| helper_type(id).is_none()) {
        let hooks: Vec<_> = hooks.iter().copied().filter(|hook| hook.agent == id).collect();
        let Some(agent) = agent_line(id, &path, &hooks, &payload, environment, &prices) else { continue };
        line.counts.total += 1;
        line.counts.running += u64::from(agent.is_live);
        line.counts.done += u64::from(agent.status != Status::Unfinished);
        line.counts.failed += u64::from(agent.status == Status::Failed);
        line.totals.context_tokens = add_counts(line.totals.context_tokens, agent.gauge.context_tokens.unwrap_or(0));
        line.agents.push(agent);
    }
    let fullness = |agent: &AgentLine| agent.gauge.percent.unwrap_or(-1.0);
    line.agents.sort_by(|a, b| fullness(b).total_cmp(&fullness(a)));
    Some(line)
}

fn agent_line(
    id: String,
    path: &str,
    hooks: &[Hook],
    main: &Payload,
    environment: &Environment,
    prices: &Prices,
) -> Option<AgentLine> {
    let arena = Bump::new();
    let TranscriptEnd { activity, current, modified } =
        TranscriptEnd::read(environment.disk, path, &arena).filter(|end| !end.activity.sources.is_empty())?;
    let sidecar = environment.disk.end(&format!("{}.meta.json", paths::stem(path)), MAX_SMALL_FILE_BYTES);
    let sidecar = sidecar.and_then(|end| sidecars::meta(path, &document_text(&end.bytes)).ok()).unwrap_or_default();
    let meta = read_facts(&sidecar)
        .find_map(|fact| if let Fact::Meta(meta) = fact { Some(meta) } else { None })
        .unwrap_or_default();

    let mut evidence = activity.windows.clone();
    let stated = |(model, tokens), source| WindowEvidence::new(model, tokens, source);
    evidence.extend(window_in_name(meta.model).map(|window| stated(window, WindowSource::Log)));
    evidence.extend(hooks.iter().filter_map(|hook| Some(stated(("", hook.window_tokens?), WindowSource::Hook))));
    let (model, tokens) = (current.model.as_deref().unwrap_or(meta.model), current.tokens.unwrap_or(0));
    let own = window_of(model, tokens, &evidence, environment.settings, prices);
    // For main's own model, the window that main really has is a better guess than the table's.
    let is_guess = own.is_none_or(|(_, source)| source.is_assumed() && model_name(model) == model_name(main.model));
    let of_main = main.window.filter(|&window| is_guess && (window >= tokens || own.is_none()));
    let window = of_main.map(|tokens| (tokens, WindowSource::MainAgent)).or(own);

    let (status, _) = status_with_hooks(activity.last_step, activity.ended_at(), hooks);
    Some(AgentLine {
        id,
        subagent_type: hooks.iter().map(|hook| hook.subagent_type).chain([meta.subagent_type]).find_map(non_empty),
        model: non_empty(model),
        status,
        is_live: status == Status::Unfinished
            && modified.is_some_and(|time| environment.now.since(time) < RUNNING_WITHIN_MS),
        gauge: Gauge::new(current.tokens, window, environment.settings),
    })
}

/// The reason to block a Stop event, if main is at the emergency tier.
pub fn gate(input: &str, environment: &Environment) -> Option<String> {
    let (mut json, texts) = (sidecars::object(input).ok()?, Texts::default());
    // Blocking again while Claude Code is already going on because of a block would never let it stop.
    if json.member(b"hook_event_name", Json::text).raw() != b"Stop" || json.member(b"stop_hook_active", Json::flag) {
        return None;
    }
    let payload = Payload::read(json, &texts);
    let arena = Bump::new();
    let TranscriptEnd { activity, current, .. } =
        TranscriptEnd::read(environment.disk, payload.transcript, &arena).unwrap_or_default();
    let tokens = payload.tokens.or(current.tokens);

    let mut evidence = activity.windows.clone();
    evidence.extend(payload.window.map(|tokens| WindowEvidence::new("", tokens, WindowSource::Hook)));
    let model = current.model.as_deref().unwrap_or(payload.model);
    let window = window_of(model, 0, &evidence, environment.settings, &Prices::default());
    // A request that the assumed window cannot hold disproves it.
    let window = window.filter(|(size, source)| !source.is_assumed() || tokens <= Some(*size));
    let gauge =
        Some(Gauge::new(tokens, window, environment.settings)).filter(|gauge| gauge.tier == Some(Tier::Emergency))?;
    Some(format!(
        "The context is {}% full ({} of {}{} tokens). Write down the state of the work and the next steps now, then tell the user to run /compact or start a new session.",
        gauge.percent? as u64,
        tokens?,
        if gauge.is_window_assumed { "an assumed " } else { "" },
        gauge.window_tokens?,
    ))
}
