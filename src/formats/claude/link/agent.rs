//! Puts together what an agent's own records, its dispatches, its sidecar and the hooks say of it.

use super::activity::{Call, Tail, excerpt};
use super::dispatches::{How, Start};
use super::skills::skill_use;
use super::workers::{Worker, helper_type};
use crate::format::draft::{AgentDraft, Request, RowKey, WindowEvidence};
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{Dispatch, EXCERPT_BYTES, Ending, Hook, TARGET_BYTES, Word, window_in_name};
use crate::model::{Agent, AgentKind, Run, SkillSource, SkillUse, Status, Timestamp, ToolCall, WindowSource, earliest};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;

/// A hook's clock is read a moment before or after the transcript's last line is written.
const HOOK_SLACK_MS: u64 = 2000;

/// What others logged about one worker.
#[derive(Default)]
pub struct Reports<'a> {
    pub starts: Vec<Start<'a>>,
    pub words: Vec<(Word<'a>, Option<Timestamp>)>,
    pub hooks: Vec<Hook<'a>>,
}

/// How one run ended, by its parent's word.
#[derive(Clone, Copy)]
struct End<'a> {
    status: Status,
    text: &'a str,
    at: Option<Timestamp>,
}

impl<'a> Reports<'a> {
    /// The call that first started it, else the first that resumed it.
    pub fn first(&self) -> Option<&Start<'a>> {
        self.starts.iter().find(|start| !start.is_resume()).or(self.starts.first())
    }
}

fn first_of<'a>(candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    candidates.into_iter().find_map(non_empty)
}

/// Leaves the id, the parent and the workflow to the caller. `is_dispatch` tells the `Skill` calls that forked.
#[inline(never)]
pub fn draft<'a>(
    worker: Worker<'a>,
    reports: &Reports<'a>,
    is_main: bool,
    is_dispatch: impl Fn(&str) -> bool,
) -> AgentDraft<'a> {
    let (activity, meta) = (&worker.activity, worker.meta);
    let dispatch = reports.first().and_then(Start::dispatch);
    let asked = dispatch.copied().unwrap_or_default();
    let outcome = reports.first().map(Start::outcome).unwrap_or_default();
    let hook =
        |field: fn(&Hook<'a>) -> &'a str| reports.hooks.iter().map(field).find(|it| !it.is_empty()).unwrap_or_default();
    let helper = helper(&worker, reports).filter(|_| !is_main);
    let kind = match () {
        _ if is_main => AgentKind::Main,
        _ if helper.is_some() => AgentKind::Helper,
        _ if worker.is_teammate || reports.first().is_some_and(Start::is_teammate) => AgentKind::Teammate,
        _ => AgentKind::Subagent,
    };

    let mut requests: Vec<_> = activity.requests().collect();
    mark_unfinished_output(&mut requests, reports);
    let logged_model =
        requests.iter().rfind(|request| request.context_tokens.is_some()).map_or("", |request| request.model);
    let given_models = [outcome.model, meta.model, hook(|hook| hook.model), asked.model];
    let default_type = if dispatch.is_some() { "general-purpose" } else { "" };
    let (runs, status, error) = runs(&worker, reports, kind);
    let has_transcript = !activity.sources.is_empty();

    let mut skills: Vec<_> = forked_skill(&worker, reports).filter(|_| !is_main).into_iter().collect();
    skills.extend(activity.loads.finish(&activity.calls, is_dispatch));
    let never_ran = matches!(outcome.ending, Ending::Failed | Ending::Stopped) && worker.ids.is_empty();
    let agent = Agent {
        kind,
        agent_ids: worker.ids.iter().map(|id| (*id).to_owned()).collect(),
        name: first_of([meta.name, asked.name]),
        subagent_type: first_of([
            helper.unwrap_or(""),
            asked.subagent_type,
            meta.subagent_type,
            hook(|hook| hook.subagent_type),
            default_type,
        ]),
        description: first_of([asked.description, meta.description]),
        model: first_of(
            [logged_model].into_iter().chain(given_models.map(without_window)).filter(|model| *model != "inherit"),
        ),
        status,
        error: non_empty(&preview(error, EXCERPT_BYTES)),
        started_at: earliest(activity.started_at(), runs.first().and_then(|run| run.started_at)),
        ended_at: runs
            .iter()
            .flat_map(|run| [run.started_at, run.ended_at])
            .chain([activity.ended_at()])
            .max()
            .flatten(),
        runs,
        prompt: prompt(&worker, &asked),
        result: activity.said.map(|(text, row)| excerpt(text, Some(row))),
        skills: Some(skills).filter(|skills| !skills.is_empty() || has_transcript && !worker.is_partial),
        tool_calls: activity.calls.iter().map(tool_call).collect(),
        is_partial: worker.is_partial || !has_transcript && !never_ran && kind != AgentKind::Helper,
        ..Agent::default()
    };

    let activity = worker.activity;
    let named = given_models.into_iter().filter_map(window_in_name);
    let mut windows: Vec<_> =
        named.map(|(model, tokens)| WindowEvidence { model, tokens, source: WindowSource::Log }).collect();
    windows.extend(activity.windows);
    windows.extend(reports.hooks.iter().filter_map(|hook| {
        Some(WindowEvidence {
            model: without_window(hook.model),
            tokens: hook.window_tokens?,
            source: WindowSource::Hook,
        })
    }));
    let agent = Agent { marks: activity.marks, ..agent };
    AgentDraft { agent, requests, compactions: activity.compactions, windows, sources: activity.sources }
}

fn without_window(model: &str) -> &str {
    model.split('[').next().unwrap_or(model)
}

fn helper(worker: &Worker, reports: &Reports) -> Option<&'static str> {
    let activity = &worker.activity;
    let is_warm_up = match activity.prompts.first() {
        Some((prompt, ..)) => prompt.text == "Warmup",
        // In 2.0 some have no prompt, only the reply.
        None => {
            let is_flat = worker.path.is_some_and(|path| !paths::is_in_subagents(path));
            is_flat && activity.responses.len() == 1 && activity.calls.is_empty() && activity.loads.opening.is_none()
        }
    };
    let is_unasked = reports.starts.is_empty() && worker.meta.subagent_type.is_empty();
    worker.ids.first().and_then(|id| helper_type(id)).or((is_warm_up && is_unasked).then_some("warm-up"))
}

fn prompt(worker: &Worker, asked: &Dispatch) -> Option<crate::model::Excerpt> {
    let own = worker.activity.prompts.first();
    let text = [asked.prompt, own.map_or("", |(prompt, ..)| prompt.text)].into_iter().find(|text| !text.is_empty())?;
    Some(excerpt(text, own.map(|(_, row, _)| *row)))
}

fn forked_skill(worker: &Worker, reports: &Reports) -> Option<SkillUse> {
    let skill = match reports.first().map(|start| (start, start.how)) {
        Some((start, How::Skill { name, args })) => {
            SkillUse { tool_use_id: non_empty(start.call), ..skill_use(name, SkillSource::Forked, args, start.at) }
        }
        Some((start, _)) if !start.is_resume() => return None,
        _ => skill_use(worker.forked_skill()?, SkillSource::Forked, "", worker.activity.started_at()),
    };
    let opening = worker.activity.loads.opening;
    Some(SkillUse {
        size_chars: opening.map(|(_, chars, _)| chars),
        row_id: opening.map(|(.., row)| RowKey::id(row)),
        ..skill
    })
}

#[inline(never)]
fn tool_call(call: &Call) -> ToolCall {
    let result = call.result.map(|(result, _)| result).unwrap_or_default();
    ToolCall {
        id: call.id.to_owned(),
        name: call.name.to_owned(),
        target: Some(preview(call.target, TARGET_BYTES)).filter(|target| !target.is_empty()),
        started_at: call.at,
        duration_ms: call.result.map(|(_, ended)| ended.zip(call.at).map_or(0, |(end, start)| end.since(start))),
        is_error: matches!(result.ending, Ending::Failed | Ending::Stopped),
        error: (!result.error.is_empty()).then(|| preview(result.error, EXCERPT_BYTES)),
    }
}

/// A dispatch's result holds the final output count of the run's last response, which the transcript often lacks.
fn mark_unfinished_output(requests: &mut [Request], reports: &Reports) {
    let mut own: Vec<_> = requests.iter_mut().filter(|request| request.context_tokens.is_some()).collect();
    for (result, ended) in reports.starts.iter().filter_map(|start| start.result) {
        let before_end = own.partition_point(|request| ended.is_none() || request.timestamp <= ended);
        if let Some(last) = own[..before_end].last_mut() {
            last.is_unfinished |= result.output_tokens > last.usage.output_tokens;
        }
    }
}

#[inline(never)]
fn runs<'a>(worker: &Worker<'a>, reports: &Reports<'a>, kind: AgentKind) -> (Vec<Run>, Status, &'a str) {
    let activity = &worker.activity;
    let run = |call, started_at, ended_at| Run { tool_use_id: non_empty(call), started_at, ended_at };
    let from_calls = !reports.starts.is_empty() && (kind != AgentKind::Teammate || activity.stretches.is_empty());
    let mut runs: Vec<_> = match kind {
        _ if from_calls => reports.starts.iter().map(|start| run(start.call, start.at, None)).collect(),
        AgentKind::Main => {
            activity.stretches.first().map(|_| run("", activity.started_at(), None)).into_iter().collect()
        }
        _ => activity.stretches.iter().map(|&(first, last)| run("", first, last)).collect(),
    };
    if let Some(first) = runs.first_mut().filter(|_| !from_calls) {
        first.tool_use_id = non_empty(reports.first().map_or(worker.meta.call, |start| start.call));
    }

    let mut ends = vec![None; runs.len().max(1)];
    let mut run_of_call = FxHashMap::<&str, usize>::default();
    if from_calls {
        run_of_call.extend(reports.starts.iter().map(|start| start.call).zip(0..));
        ends.iter_mut().zip(&reports.starts).for_each(|(end, start)| *end = end_in_result(start));
    }
    for &(word, at) in &reports.words {
        let by_call = run_of_call.get(word.call).copied().filter(|_| !word.call.is_empty());
        let by_time = runs.partition_point(|run| at.is_none() || run.started_at <= at).saturating_sub(1);
        let end: &mut Option<End> = &mut ends[by_call.unwrap_or(by_time)];
        // The same news comes by several carriers, and the first has the true time.
        let known = end.filter(|end| end.status == word.status);
        let text = known.map(|end| end.text).filter(|text| !text.is_empty()).unwrap_or(word.text);
        *end = Some(End { status: word.status, text, at: known.and_then(|end| end.at).or(at) });
    }

    // A resume that was refused ends before the run that it could not join.
    let last_end = ends.last().copied().flatten().map(|last| {
        ends.iter()
            .flatten()
            .fold(last, |latest, end| if latest.at.is_some() && end.at > latest.at { *end } else { latest })
    });
    let (own_status, own_error) = status_of_tail(worker, reports, kind);
    let (status, error) = match last_end {
        Some(End { status: Status::Completed, .. }) => (Status::Completed, ""),
        Some(end) if end.status == own_status && (end.text.is_empty() || end.status == Status::Failed) => {
            (own_status, own_error)
        }
        Some(end) => (end.status, end.text),
        None => (own_status, own_error),
    };
    let work_ends: Vec<_> = activity.stretches.iter().map(|stretch| stretch.1).collect();
    for at in 0..runs.len() {
        let next_start = runs.get(at + 1).and_then(|next| next.started_at);
        let before_next = &work_ends[..work_ends.partition_point(|&end| next_start.is_none() || end <= next_start)];
        let is_open = at + 1 == runs.len() && status == Status::Unfinished;
        let run = &mut runs[at];
        let by_word = ends[at].and_then(|end| end.at).filter(|_| from_calls);
        let by_activity =
            || before_next.last().copied().flatten().filter(|&end| Some(end) >= run.started_at).or(next_start);
        run.ended_at = by_word.or(run.ended_at).or_else(by_activity).filter(|_| !is_open);
    }
    (runs, status, error)
}

fn end_in_result<'a>(start: &Start<'a>) -> Option<End<'a>> {
    let (result, at) = start.result?;
    let status = match result.ending {
        Ending::Done if !matches!(start.how, How::Message { .. }) => Status::Completed,
        Ending::Failed => Status::Failed,
        Ending::Stopped => Status::Interrupted,
        _ => return None,
    };
    Some(End { status, text: result.error, at })
}

fn status_of_tail<'a>(worker: &Worker<'a>, reports: &Reports, kind: AgentKind) -> (Status, &'a str) {
    let ended_at = worker.activity.ended_at();
    // Its file has not caught up with a resume yet.
    if reports.starts.len() > 1 && ended_at.is_some() && reports.starts.last().is_some_and(|start| start.at > ended_at)
    {
        return (Status::Unfinished, "");
    }
    match worker.activity.tail {
        Tail::Said if matches!(kind, AgentKind::Main | AgentKind::Helper) => (Status::Completed, ""),
        tail => status_with_hooks(tail, ended_at, &reports.hooks),
    }
}

/// No stop hook fires for an agent that fails, so a hook only settles what the transcript leaves open.
pub fn status_with_hooks<'a>(tail: Tail<'a>, ended_at: Option<Timestamp>, hooks: &[Hook]) -> (Status, &'a str) {
    let has_stopped = hooks.iter().max_by_key(|hook| hook.at).is_some_and(|hook| {
        let is_latest =
            hook.at.map_or(tail == Tail::Said, |at| ended_at.is_none_or(|end| end.since(at) <= HOOK_SLACK_MS));
        hook.is_stop && is_latest
    });
    match tail {
        Tail::Ended | Tail::HandedBack => (Status::Completed, ""),
        Tail::Failed(text) => (Status::Failed, text),
        Tail::Interrupted(text) => (Status::Interrupted, text),
        Tail::Open | Tail::Said => (if has_stopped { Status::Completed } else { Status::Unfinished }, ""),
    }
}
