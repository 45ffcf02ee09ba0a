//! Makes a session from its events and results, and says what the run's flags left out.

use super::Headless;
use super::costs;
use super::digest::{Content, Fact, Role};
use super::result::RunResult;
use super::rows::selector;
use super::totals::{Totals, is_same_model};
use super::transcripts::Transcripts;
use crate::assemble::{Linker, Plan, StoredFile, excerpt, unattributed};
use crate::format::read_facts;
use crate::model::{AgentKind, Diagnostic, Link, MAIN, Severity, Status, WindowSource, earliest};
use crate::recording::{LimitReading, RecordedAgent, RecordedFile, Recording, Source, WindowEvidence};
use crate::scan::non_empty;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// What Claude Code answers by itself to a prompt that it does not pass on.
const REFUSALS: [&str; 5] =
    ["Unknown skill", "Unknown command", "Unknown slash command", "blocked by hook", "stopped by hook"];

/// A session's facts from each of its files.
type Files<'a> = [&'a [Fact]];

pub struct Header {
    /// Runs may have been appended to one file.
    by_session: BTreeMap<String, Vec<Fact>>,
    is_cut: bool,
}

impl Linker for Headless {
    type Header = Header;
    /// Made when the session is first linked.
    type Layout = OnceCell<Transcripts>;

    fn header(_path: &str, facts: &[u8]) -> Header {
        let mut by_session = BTreeMap::<String, Vec<Fact>>::new();
        for mut fact in read_facts::<Fact>(facts) {
            by_session.entry(std::mem::take(&mut fact.session)).or_default().push(fact);
        }
        let is_cut = by_session.values().flatten().any(|fact| matches!(fact.content, Content::IsCut));
        // The prompt that opens a copy of a stream may bear an id that nothing else does.
        by_session.retain(|_, facts| facts.iter().any(|fact| is_work(fact) || is_result(fact)));
        Header { by_session, is_cut }
    }

    fn plan(files: &[&Rc<StoredFile<Header>>]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let mut sessions = BTreeMap::<&str, Vec<_>>::new();
        for &file in files {
            file.header.by_session.keys().for_each(|id| sessions.entry(id).or_default().push(Rc::clone(file)));
        }
        let plan = |(id, files): (&str, _)| Plan { session_id: id.to_owned(), files, layout: OnceCell::new() };
        let strays = files.iter().filter(|file| file.header.by_session.is_empty());
        (sessions.into_iter().map(plan).collect(), strays.filter_map(|file| cut_array(file)).collect())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        let files: Vec<_> = plan.files.iter().map(|file| file.header.by_session[&plan.session_id].as_slice()).collect();
        let transcripts = plan.layout.get_or_init(|| Transcripts::new(&files));
        let mut draft = from_transcripts(plan, transcripts, &files);
        let (totals, has_ended) = (Totals::new(results(&files)), has_ended(&files));
        end_main(&mut draft.agents[0], totals.finals.last().copied().filter(|_| has_ended));
        let is_result_alone = transcripts.speakers.is_empty() && has_ended;
        if is_result_alone {
            add_counted_subagents(&mut draft, &totals);
        }
        draft.diagnostics = diagnostics(plan, transcripts, &draft, has_ended, is_result_alone);
        add_totals(&mut draft, &totals, has_ended);
        if has_ended {
            fail_if_never_begun(&mut draft, &totals, &files);
        }
        draft
    }
}

fn is_work(fact: &Fact) -> bool {
    matches!(fact.content, Content::Init(_) | Content::Record { role: Role::Response, .. })
}

fn is_result(fact: &Fact) -> bool {
    matches!(fact.content, Content::Result(_))
}

/// The session as Claude Code's format makes it, with the true id and paths, and with what its start states.
fn from_transcripts<'a>(plan: &'a Plan<Headless>, transcripts: &'a Transcripts, files: &Files) -> Recording {
    let Transcripts { authors, speakers, .. } = transcripts;
    let mut draft = transcripts.link().unwrap_or_default();
    if draft.agents.is_empty() {
        let main = RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, ..RecordedAgent::default() };
        draft.agents.push(main);
    }
    draft.id.clone_from(&plan.session_id);
    draft.files = plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect();
    for agent in &mut draft.agents {
        let selector = selector(&plan.session_id, authors.get(&agent.id).into_iter().flatten());
        let true_source = |source: &Source| {
            let path = plan.files.get(Transcripts::file_index(&source.path)?)?.path.clone();
            Some(Source { path, selector: selector.clone(), ..Source::default() })
        };
        agent.sources = agent.sources.iter().filter_map(true_source).collect();
        // An agent that no event names was given the id of its call.
        agent.agent_ids.retain(|id| agent.runs.iter().all(|run| run.tool_use_id.as_ref() != Some(id)));
        agent.linked_by = agent.linked_by.map(|link| if link == Link::Sidecar { Link::Progress } else { link });
        if !speakers.contains(&agent.id) {
            agent.skills = agent.skills.take().filter(|skills| !skills.is_empty());
            // Its last response is all there is, and nothing tells what that held.
            agent.inherits_history = agent.id != MAIN && !agent.sources.is_empty();
            agent.is_partial |= agent.inherits_history;
        }
    }
    for fact in files.iter().copied().flatten() {
        if let Content::Init(init) = &fact.content {
            draft.project = draft.project.take().or(non_empty(&init.directory));
            draft.version = draft.version.take().or(non_empty(&init.version));
            draft.skills_offered.extend(init.skills.iter().filter_map(|skill| non_empty(skill)));
            draft.agent_types_offered.extend(init.agent_types.iter().filter_map(|name| non_empty(name)));
            let main = &mut draft.agents[0];
            main.started_at = earliest(main.started_at, fact.timestamp);
            main.runs.iter_mut().take(1).for_each(|run| run.started_at = main.started_at);
            main.model = main.model.take().or(init.model.split('[').next().and_then(non_empty));
        }
    }
    draft.agents[0].limits.extend(limit_readings(files));
    for offered in [&mut draft.skills_offered, &mut draft.agent_types_offered] {
        offered.sort();
        offered.dedup();
    }
    draft
}

/// Each once, though a stream may be there twice.
fn limit_readings(files: &Files) -> Vec<LimitReading> {
    let (mut seen, mut readings) = (FxHashSet::default(), Vec::new());
    for Fact { event_id, timestamp, content, .. } in files.iter().copied().flatten() {
        if let Content::Limits(logged) = content
            && seen.insert(event_id)
        {
            readings.extend(logged.iter().map(|reading| LimitReading { timestamp: *timestamp, ..reading.clone() }));
        }
    }
    readings
}

fn results_in(facts: &[Fact]) -> impl Iterator<Item = (u64, &RunResult)> {
    facts
        .iter()
        .filter_map(|fact| if let Content::Result(it) = &fact.content { Some((fact.event_id, it)) } else { None })
}

/// In the order that they were written, each once. Files that have no times are ordered by their running cost.
fn results<'a>(files: &Files<'a>) -> Vec<&'a RunResult> {
    let has_times = files.iter().all(|facts| facts.iter().any(|fact| fact.timestamp.is_some()));
    let start = |facts: &[Fact]| facts.iter().find_map(|fact| fact.timestamp).filter(|_| has_times);
    let cost = |facts| results_in(facts).next().map_or(0.0, |(_, result)| result.usd());
    let mut files = files.to_vec();
    files.sort_by(|a, b| start(a).cmp(&start(b)).then(cost(a).total_cmp(&cost(b))));
    let mut seen = FxHashSet::default();
    files.into_iter().flat_map(results_in).filter(|(id, _)| seen.insert(*id)).map(|(_, result)| result).collect()
}

/// Whether a result follows every start and every response, in one copy of a file at least.
fn has_ended(files: &Files) -> bool {
    let (mut settled, mut open) = (FxHashSet::default(), Vec::new());
    for facts in files {
        let (before, after) = facts.split_at(facts.iter().rposition(is_result).map_or(0, |at| at + 1));
        settled.extend(before.iter().map(|fact| fact.event_id));
        open.extend(after.iter().filter(|fact| is_work(fact)));
    }
    !settled.is_empty() && open.iter().all(|fact| settled.contains(&fact.event_id))
}

fn end_main(main: &mut RecordedAgent, result: Option<&RunResult>) {
    match result {
        Some(RunResult { status: Status::Completed, text, .. }) => {
            (main.status, main.error) = (Status::Completed, None);
            main.result = main.result.take().or((!text.is_empty()).then(|| excerpt(text, None)));
        }
        Some(RunResult { status, text, .. }) => (main.status, main.error) = (*status, non_empty(text)),
        None if main.status == Status::Completed => main.status = Status::Unfinished,
        None => {}
    }
    if let Some(run) = main.runs.last_mut() {
        run.ended_at = main.ended_at.filter(|_| main.status != Status::Unfinished);
    }
}

/// A run whose prompt never reached the model still reports success. A command that only prints, such as `/usage`, has
/// done its work.
fn fail_if_never_begun(draft: &mut Recording, totals: &Totals, files: &Files) {
    let has_spent = draft.agents.iter().any(|agent| !agent.requests.is_empty());
    let Some(last) = totals.finals.last().filter(|last| last.did_nothing && last.status == Status::Completed) else {
        return;
    };
    let logged = files.iter().copied().flatten().rev().find_map(|fact| match &fact.content {
        Content::CommandError(error) => Some(error.as_str()),
        _ => None,
    });
    let refused = Some(last.text.as_str()).filter(|text| REFUSALS.iter().any(|refusal| text.contains(refusal)));
    let silent = last.text.is_empty().then_some("The run ended without calling the model.");
    if let Some(error) = logged.or(refused).or(silent).filter(|_| !has_spent) {
        (draft.agents[0].status, draft.agents[0].error) = (Status::Failed, non_empty(error));
    }
}

/// A result by itself counts its subagents, so at least a failure among them shows.
fn add_counted_subagents(draft: &mut Recording, totals: &Totals) {
    for ((subagent_type, status), number) in totals.finals.iter().flat_map(|result| &result.subagents).zip(1..) {
        let agent = RecordedAgent {
            id: number.to_string(),
            parent_id: Some(MAIN.to_owned()),
            linked_by: Some(Link::Result),
            subagent_type: non_empty(subagent_type),
            status: *status,
            is_partial: true,
            ..RecordedAgent::default()
        };
        draft.agents.push(agent);
    }
}

fn add_totals(draft: &mut Recording, totals: &Totals, has_ended: bool) {
    let end = draft.agents.iter().filter_map(|draft| draft.ended_at).max();
    let main_model = draft.agents[0].requests.last().map_or("", |request| &request.model);
    let [of_main, rest] = totals.remainders(&draft.agents, main_model, end);
    draft.is_total_exact = has_ended && totals.states_session(&draft.agents);
    let main = &mut draft.agents[0];
    main.is_total_exact = has_ended && totals.states_main(main);
    main.model = main.model.take().or(of_main.first().and_then(|request| non_empty(&request.model)));
    main.requests.extend(of_main);
    main.has_unlogged_spend |= !has_ended;
    draft.logged_cost_usd = totals.usd();
    for agent in &mut draft.agents {
        for total in totals.models.iter().filter(|total| total.window_tokens > 0) {
            let used = agent.requests.iter().find(|request| is_same_model(&total.model, &request.model));
            let (tokens, source) = (total.window_tokens, WindowSource::Log);
            agent.windows.extend(used.map(|request| WindowEvidence::new(&request.model, tokens, source)));
        }
    }
    if !rest.is_empty() {
        draft.agents.push(unattributed(rest, "Spend that the result ties to no agent"));
    }
    draft.inherited_usage.add(&totals.inherited_usage());
    if costs::settle(&mut draft.agents, totals, draft.is_total_exact) {
        let message = "The cost is the one that the result states, because sidetrace's prices give another or none.";
        let path = draft.files.first().map(|file| file.path.as_str());
        draft.diagnostics.push(Diagnostic::new("stated-cost", Severity::Info, path, message));
    }
    draft.is_total_exact &= !draft.agents.iter().any(costs::lacks_a_rate);
    draft.agents[0].is_total_exact &= !costs::lacks_a_rate(&draft.agents[0]);
}

fn cut_array(file: &StoredFile<Header>) -> Option<Diagnostic> {
    let message = "The array of events is cut short or damaged; the whole events at its start were read.";
    file.header.is_cut.then(|| Diagnostic::new("bad-file", Severity::Error, Some(&file.path), message))
}

fn diagnostics(
    plan: &Plan<Headless>,
    transcripts: &Transcripts,
    draft: &Recording,
    has_ended: bool,
    is_result_alone: bool,
) -> Vec<Diagnostic> {
    let (main, subagents) = (&draft.agents[0], &draft.agents[1..]);
    let is_unfinished = |agent: &RecordedAgent| agent.requests.iter().any(|request| request.is_unfinished);
    let lacks_messages = transcripts.lacks_last_response || subagents.iter().any(|it| it.is_partial);
    let notes = [
        (
            !has_ended,
            "missing-result",
            Severity::Warning,
            "The output ends without a result: the run is still going or was killed, so its totals are lower bounds.",
        ),
        (
            is_result_alone,
            "result-only",
            Severity::Info,
            "A result holds only totals. --output-format stream-json --verbose also logs requests, tool calls and skills.",
        ),
        (
            lacks_messages && !is_result_alone,
            "missing-subagent-messages",
            Severity::Info,
            "The output leaves out a foreground subagent's text, and all messages and skills of a nested one. \
             --forward-subagent-text logs them.",
        ),
        (
            is_unfinished(main),
            "missing-main-output",
            Severity::Info,
            "Main's output tokens are not logged for each response. --include-partial-messages logs them.",
        ),
        (
            subagents.iter().any(is_unfinished),
            "missing-subagent-output",
            Severity::Info,
            "No flag logs a subagent's final output tokens, so its cost is a lower bound, and the rest of the run's \
             total is under \"unattributed\". The run's transcripts, in ~/.claude/projects, have more.",
        ),
    ];
    let path = plan.files.first().map(|file| file.path.as_str());
    let notes = notes.into_iter().filter(|(applies, ..)| *applies);
    (notes.map(|(_, kind, severity, message)| Diagnostic::new(kind, severity, path, message)))
        .chain(plan.files.iter().filter_map(|file| cut_array(file)))
        .collect()
}
