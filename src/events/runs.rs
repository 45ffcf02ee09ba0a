//! Links what a program prints when it runs without a terminal, as in CI: one agent's events, and totals at the end.

use super::{Event, Fact, Reporter, RequestEvent, Stamp};
use crate::assemble::{AgentBuilder, EXCERPT_BYTES, Linker, Plan, StoredFile, excerpt};
use crate::format::{file_name, read_facts};
use crate::model::{AgentKind, Diagnostic, Link, LogFormat, MAIN, Severity, Status, Usage};
use crate::recording::{RecordedAgent, RecordedFile, Recording};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

const TITLE_BYTES: usize = 80;

/// What is particular to one program's output.
pub trait PrintedRuns {
    const FORMAT: LogFormat;
    /// A resumed run's totals include those of the runs before it, and leave out its subagents.
    const HAS_THREAD_TOTALS: bool;
    /// Says what the output lacks, and where to find that.
    const NOTE: &str;
}

#[derive(Default, Serialize, Deserialize)]
pub enum RunDetail<'a> {
    #[default]
    None,
    /// Begins a run. `model` is for totals that name none.
    Start {
        session: &'a str,
        model: &'a str,
    },
    /// With a reply that goes on from the one before.
    Piece,
    /// With a call that is printed again, under this name, when it ends.
    Begun(&'a str),
    Ended(&'a str),
    /// A call started an agent.
    Spawn {
        agent: &'a str,
        call: &'a str,
        task: &'a str,
    },
    AgentEnd {
        agent: &'a str,
        status: Status,
        text: &'a str,
    },
}

type RunFact<'a> = Fact<'a, RunDetail<'a>>;

pub struct Runs<P>(PhantomData<P>);

/// A file may hold several, of one session or of many.
pub struct Run {
    session: String,
    /// Within the file's facts.
    bytes: Range<usize>,
    lines: Range<u64>,
    /// Puts a session's runs in order: by time, or where there is none by the running total.
    order: (i64, u64),
}

type File = Rc<StoredFile<Vec<Run>>>;

impl<P: PrintedRuns> Linker for Runs<P> {
    type Header = Vec<Run>;
    /// Each run by its file and its index there.
    type Layout = Vec<(File, usize)>;

    fn header(path: &str, facts: &[u8]) -> Vec<Run> {
        let (mut runs, mut rest) = (Vec::<Run>::new(), facts);
        while let Ok((fact, after)) = postcard::take_from_bytes::<RunFact>(rest) {
            let session = match fact.detail {
                RunDetail::Start { session, .. } if !session.is_empty() => Some(session),
                _ => runs.is_empty().then(|| file_name(path)),
            };
            if let Some(session) = session {
                if let Some(last) = runs.last_mut() {
                    last.lines.end = fact.line;
                }
                let (start, time) = (facts.len() - rest.len(), fact.stamp.time.unwrap_or_default().millis());
                let first_line = if runs.is_empty() { 0 } else { fact.line };
                runs.push(Run {
                    session: session.to_owned(),
                    bytes: start..start,
                    lines: first_line..u64::MAX,
                    order: (time, u64::MAX),
                });
            }
            rest = after;
            if let Some(run) = runs.last_mut() {
                run.bytes.end = facts.len() - rest.len();
                if let Event::Request(total) = fact.event {
                    run.order.1 = total.usage.prompt_tokens();
                }
            }
        }
        runs
    }

    fn plan(files: &[&File]) -> (Vec<Plan<Self>>, Vec<Diagnostic>) {
        let mut plans = BTreeMap::<&str, Plan<Self>>::new();
        for &file in files {
            for (at, run) in file.header.iter().enumerate() {
                let new = || Plan { session_id: run.session.clone(), files: Vec::new(), layout: Vec::new() };
                let plan = plans.entry(&run.session).or_insert_with(new);
                if plan.files.last().is_none_or(|last| !Rc::ptr_eq(last, file)) {
                    plan.files.push(Rc::clone(file));
                }
                plan.layout.push((Rc::clone(file), at));
            }
        }
        (plans.into_values().collect(), Vec::new())
    }

    fn link(plan: &Plan<Self>) -> Recording {
        let mut recording = Recording {
            id: plan.session_id.clone(),
            format: P::FORMAT,
            files: plan.files.iter().map(|file| RecordedFile::at(&file.path)).collect(),
            diagnostics: vec![Diagnostic::new("totals-only", Severity::Info, None, P::NOTE)],
            ..Recording::default()
        };
        let main = RecordedAgent { id: MAIN.to_owned(), kind: AgentKind::Main, ..RecordedAgent::default() };
        let mut session = Session { main: Reporter::new(main), subagents: BTreeMap::new(), counted: Usage::default() };
        for (file, run) in distinct_runs(&plan.layout) {
            session.main.begin_file(&file.path, "");
            session.main.leave_out_lines(0..run.lines.start);
            session.main.leave_out_lines(run.lines.end..u64::MAX);
            session.add_run::<P>(read_facts(&file.facts[run.bytes.clone()]).collect());
        }
        let mut main = session.main.finish(&mut recording.tasks);
        main.has_unlogged_spend |= P::HAS_THREAD_TOTALS && !session.subagents.is_empty();
        let first_words = main.prompt.as_ref().or(main.result.as_ref());
        recording.title = first_words.and_then(|it| non_empty(&preview(&it.text, TITLE_BYTES)));
        recording.agents.push(main);
        recording.agents.extend(session.subagents.into_values().map(AgentBuilder::finish));
        recording
    }
}

/// In order, without those that are a copy of another or of its start.
fn distinct_runs(layout: &[(File, usize)]) -> Vec<(&File, &Run)> {
    let mut runs: Vec<_> = layout.iter().map(|(file, at)| (file, &file.header[*at])).collect();
    fn facts<'f>(&(file, run): &(&'f File, &Run)) -> &'f [u8] {
        &file.facts[run.bytes.clone()]
    }
    runs.sort_by(|a, b| facts(b).cmp(facts(a)));
    runs.dedup_by(|shorter, longer| facts(longer).starts_with(facts(shorter)));
    runs.sort_by_key(|(_, run)| run.order);
    runs
}

struct Session<'a> {
    main: Reporter<'a>,
    subagents: BTreeMap<&'a str, AgentBuilder>,
    /// The latest running total.
    counted: Usage,
}

impl<'a> Session<'a> {
    fn add_run<P: PrintedRuns>(&mut self, facts: Vec<RunFact<'a>>) {
        let ended =
            facts.iter().filter_map(|fact| if let RunDetail::Ended(name) = fact.detail { Some(name) } else { None });
        let ended: FxHashSet<_> = ended.collect();
        let draft = &mut self.main.builder.draft;
        // As in every format, the root has one run, however often it was resumed.
        let started_at = draft.runs.pop().and_then(|run| run.started_at).or(facts.first().and_then(|it| it.stamp.time));
        self.main.builder.begin_run("", started_at);
        let (mut model, mut has_totals, mut reply) = ("", false, None);
        for RunFact { stamp, event, detail, .. } in facts {
            match (&event, detail) {
                (_, RunDetail::Start { model: stated, .. }) => model = stated,
                (_, RunDetail::Begun(name)) if ended.contains(name) => self.main.leave_out(stamp),
                (_, RunDetail::Spawn { agent, call, task }) => self.spawn(agent, call, task),
                (_, RunDetail::AgentEnd { agent, status, text }) => self.end_agent(agent, status, text),
                (Event::Request(total), _) => {
                    let usage = if P::HAS_THREAD_TOTALS { self.since_counted(total.usage) } else { total.usage };
                    let model = if total.model.is_empty() { model } else { total.model };
                    let thinking_tokens = total.thinking_tokens.filter(|_| usage == total.usage);
                    self.main.add_request(stamp, &RequestEvent { model, usage, thinking_tokens, ..(**total).clone() });
                    self.main.end_response();
                    has_totals = true;
                }
                (Event::Reply { text, .. }, RunDetail::Piece) => {
                    let (first, joined) = reply.get_or_insert((stamp, String::new()));
                    if joined.len() < 2 * EXCERPT_BYTES {
                        joined.push_str(text);
                        self.main.builder.reply(joined, Some(first.row));
                    }
                    self.main.saw_row(Stamp { row: first.row, ..stamp });
                }
                _ => {
                    // A result joins the row of its call, and so does not part the pieces around it.
                    if !matches!(event, Event::Result { .. }) {
                        reply = None;
                    }
                    self.main.add(stamp, &event);
                }
            }
        }
        let main = &mut self.main.builder.draft;
        // A later running total makes up for one that is missing.
        main.has_unlogged_spend = !has_totals || main.has_unlogged_spend && !P::HAS_THREAD_TOTALS;
        if !model.is_empty() && main.requests.iter().any(|request| request.model == model) {
            main.model = non_empty(model);
        }
    }

    fn since_counted(&mut self, total: Usage) -> Usage {
        let before = std::mem::replace(&mut self.counted, total);
        Usage {
            requests: 0,
            input_tokens: total.input_tokens.saturating_sub(before.input_tokens),
            output_tokens: total.output_tokens.saturating_sub(before.output_tokens),
            cache_read_input_tokens: total.cache_read_input_tokens.saturating_sub(before.cache_read_input_tokens),
            cache_creation_input_tokens: total
                .cache_creation_input_tokens
                .saturating_sub(before.cache_creation_input_tokens),
        }
    }

    fn spawn(&mut self, agent: &'a str, call: &str, task: &str) {
        let mut builder = AgentBuilder::new(RecordedAgent {
            id: agent.to_owned(),
            parent_id: Some(MAIN.to_owned()),
            linked_by: Some(Link::Dispatch),
            agent_ids: vec![agent.to_owned()],
            description: non_empty(&preview(task, TITLE_BYTES)),
            is_partial: true,
            ..RecordedAgent::default()
        });
        builder.begin_run(call, None);
        if agent != MAIN {
            self.subagents.insert(agent, builder);
        }
    }

    fn end_agent(&mut self, agent: &str, status: Status, text: &str) {
        // Closing an agent that has finished changes nothing.
        let is_news = |it: &&mut AgentBuilder| status != Status::Interrupted || it.draft.status == Status::Unfinished;
        if let Some(builder) = self.subagents.get_mut(agent).filter(is_news) {
            builder.end_run(status, if status == Status::Failed { text } else { "" }, None);
            builder.draft.result = (status == Status::Completed && !text.is_empty()).then(|| excerpt(text, None));
        }
    }
}
