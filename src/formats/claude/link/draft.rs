//! Puts together what an agent's own records, its dispatches, its sidecar and the hooks say of it.

use super::activity::{Call, LastStep, excerpt};
use super::agents::{LoggedAgent, helper_type};
use super::dispatches::{Start, StartKind};
use super::skills::skill_use;
use crate::format::draft::{AgentDraft, Request, RowKey, WindowEvidence};
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{
    CallEnd, Dispatch, EXCERPT_BYTES, Hook, StatusNotice, TARGET_BYTES, window_in_name,
};
use crate::model::{Agent, AgentKind, Run, SkillSource, SkillUse, Status, Timestamp, ToolCall, WindowSource, earliest};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;

/// A hook's clock is read a moment before or after the transcript's last line is written.
const HOOK_SLACK_MS: u64 = 2000;

/// What others logged about one agent.
#[derive(Default)]
pub struct Mentions<'a> {
    pub starts: Vec<Start<'a>>,
    pub notices: Vec<(StatusNotice<'a>, Option<Timestamp>)>,
    pub hooks: Vec<Hook<'a>>,
}

/// How one run ended, by its parent's notice.
#[derive(Clone, Copy)]
struct End<'a> {
    status: Status,
    text: &'a str,
    at: Option<Timestamp>,
}

impl<'a> Mentions<'a> {
    /// The call that first started it, else the first that resumed it.
    pub fn first(&self) -> Option<&Start<'a>> {
        self.starts.iter().find(|start| !start.is_resume()).or(self.starts.first())
    }
}

fn first_of<'a>(candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    candidates.into_iter().find_map(non_empty)
}

/// Leaves the id, the parent and the workflow to the caller. `is_dispatch` tells the `Skill` calls that forked.
pub fn draft<'a>(
    agent: LoggedAgent<'a>,
    mentions: &Mentions<'a>,
    is_main: bool,
    is_dispatch: impl Fn(&str) -> bool,
) -> AgentDraft<'a> {
    let (activity, meta) = (&agent.activity, agent.meta);
    let dispatch = mentions.first().and_then(Start::dispatch);
    let asked = dispatch.copied().unwrap_or_default();
    let outcome = mentions.first().map(Start::outcome).unwrap_or_default();
    let hook = |field: fn(&Hook<'a>) -> &'a str| {
        mentions.hooks.iter().map(field).find(|it| !it.is_empty()).unwrap_or_default()
    };
    let helper = helper(&agent, mentions).filter(|_| !is_main);
    let kind = match () {
        _ if is_main => AgentKind::Main,
        _ if helper.is_some() => AgentKind::Helper,
        _ if agent.is_teammate || mentions.first().is_some_and(Start::is_teammate) => AgentKind::Teammate,
        _ => AgentKind::Subagent,
    };

    let mut requests: Vec<_> = activity.requests().collect();
    mark_unfinished_output(&mut requests, mentions);
    let logged_model =
        requests.iter().rfind(|request| request.context_tokens.is_some()).map_or("", |request| request.model);
    let given_models = [outcome.model, meta.model, hook(|hook| hook.model), asked.model];
    let default_type = if dispatch.is_some() { "general-purpose" } else { "" };
    let (runs, status, error) = runs(&agent, mentions, kind);
    let has_transcript = !activity.sources.is_empty();

    let mut skills: Vec<_> = forked_skill(&agent, mentions).filter(|_| !is_main).into_iter().collect();
    skills.extend(activity.loads.finish(&activity.calls, is_dispatch));
    let never_ran = matches!(outcome.ending, CallEnd::Failed | CallEnd::Stopped) && agent.ids.is_empty();
    let shown = Agent {
        kind,
        agent_ids: agent.ids.iter().map(|id| (*id).to_owned()).collect(),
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
        prompt: prompt(&agent, &asked),
        result: activity.last_reply.map(|(text, row)| excerpt(text, Some(row))),
        skills: Some(skills).filter(|skills| !skills.is_empty() || has_transcript && !agent.is_partial),
        tool_calls: activity.calls.iter().map(tool_call).collect(),
        is_partial: agent.is_partial || !has_transcript && !never_ran && kind != AgentKind::Helper,
        ..Agent::default()
    };

    let activity = agent.activity;
    let named = given_models.into_iter().filter_map(window_in_name);
    let mut windows: Vec<_> =
        named.map(|(model, tokens)| WindowEvidence { model, tokens, source: WindowSource::Log }).collect();
    windows.extend(activity.windows);
    windows.extend(mentions.hooks.iter().filter_map(|hook| {
        Some(WindowEvidence {
            model: without_window(hook.model),
            tokens: hook.window_tokens?,
            source: WindowSource::Hook,
        })
    }));
    let shown = Agent { marks: activity.marks, ..shown };
    AgentDraft {
        agent: shown,
        requests,
        compactions: activity.compactions,
        windows,
        sources: activity.sources,
        ..AgentDraft::default()
    }
}

fn without_window(model: &str) -> &str {
    model.split('[').next().unwrap_or(model)
}

fn helper(agent: &LoggedAgent, mentions: &Mentions) -> Option<&'static str> {
    let activity = &agent.activity;
    let is_warm_up = match activity.prompts.first() {
        Some((prompt, ..)) => prompt.text == "Warmup",
        // In 2.0 some have no prompt, only the reply.
        None => {
            let is_flat = agent.path.is_some_and(|path| !paths::is_in_subagents(path));
            is_flat && activity.responses.len() == 1 && activity.calls.is_empty() && activity.loads.opening.is_none()
        }
    };
    let is_unasked = mentions.starts.is_empty() && agent.meta.subagent_type.is_empty();
    agent.ids.first().and_then(|id| helper_type(id)).or((is_warm_up && is_unasked).then_some("warm-up"))
}

fn prompt(agent: &LoggedAgent, asked: &Dispatch) -> Option<crate::model::Excerpt> {
    let own = agent.activity.prompts.first();
    let text = [asked.prompt, own.map_or("", |(prompt, ..)| prompt.text)].into_iter().find(|text| !text.is_empty())?;
    Some(excerpt(text, own.map(|(_, row, _)| *row)))
}

fn forked_skill(agent: &LoggedAgent, mentions: &Mentions) -> Option<SkillUse> {
    let skill = match mentions.first().map(|start| (start, start.kind)) {
        Some((start, StartKind::Skill { name, args })) => {
            SkillUse { tool_use_id: non_empty(start.call), ..skill_use(name, SkillSource::Forked, args, start.at) }
        }
        Some((start, _)) if !start.is_resume() => return None,
        _ => skill_use(agent.forked_skill()?, SkillSource::Forked, "", agent.activity.started_at()),
    };
    let opening = agent.activity.loads.opening;
    Some(SkillUse {
        size_chars: opening.map(|(_, chars, _)| chars),
        row_id: opening.map(|(.., row)| RowKey::id(row)),
        ..skill
    })
}

fn tool_call(call: &Call) -> ToolCall {
    let result = call.result.map(|(result, _)| result).unwrap_or_default();
    ToolCall {
        id: call.id.to_owned(),
        name: call.name.to_owned(),
        target: Some(preview(call.target, TARGET_BYTES)).filter(|target| !target.is_empty()),
        started_at: call.at,
        duration_ms: call.result.map(|(_, ended)| ended.zip(call.at).map_or(0, |(end, start)| end.since(start))),
        is_error: matches!(result.ending, CallEnd::Failed | CallEnd::Stopped),
        error: (!result.error.is_empty()).then(|| preview(result.error, EXCERPT_BYTES)),
    }
}

/// A dispatch's result holds the final output count of the run's last response, which the transcript often lacks.
fn mark_unfinished_output(requests: &mut [Request], mentions: &Mentions) {
    let mut own: Vec<_> = requests.iter_mut().filter(|request| request.context_tokens.is_some()).collect();
    for (result, ended) in mentions.starts.iter().filter_map(|start| start.result) {
        let before_end = own.partition_point(|request| ended.is_none() || request.timestamp <= ended);
        if let Some(last) = own[..before_end].last_mut() {
            last.is_unfinished |= result.output_tokens > last.usage.output_tokens;
        }
    }
}

fn runs<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions<'a>, kind: AgentKind) -> (Vec<Run>, Status, &'a str) {
    let activity = &agent.activity;
    let run = |call, started_at, ended_at| Run { tool_use_id: non_empty(call), started_at, ended_at };
    let from_calls = !mentions.starts.is_empty() && (kind != AgentKind::Teammate || activity.periods.is_empty());
    let mut runs: Vec<_> = match kind {
        _ if from_calls => mentions.starts.iter().map(|start| run(start.call, start.at, None)).collect(),
        AgentKind::Main => activity.periods.first().map(|_| run("", activity.started_at(), None)).into_iter().collect(),
        _ => activity.periods.iter().map(|&(first, last)| run("", first, last)).collect(),
    };
    if let Some(first) = runs.first_mut().filter(|_| !from_calls) {
        first.tool_use_id = non_empty(mentions.first().map_or(agent.meta.call, |start| start.call));
    }

    let mut ends = vec![None; runs.len().max(1)];
    let mut run_of_call = FxHashMap::<&str, usize>::default();
    if from_calls {
        run_of_call.extend(mentions.starts.iter().map(|start| start.call).zip(0..));
        ends.iter_mut().zip(&mentions.starts).for_each(|(end, start)| *end = end_in_result(start));
    }
    for &(notice, at) in &mentions.notices {
        let by_call = run_of_call.get(notice.call).copied().filter(|_| !notice.call.is_empty());
        let by_time = runs.partition_point(|run| at.is_none() || run.started_at <= at).saturating_sub(1);
        let end: &mut Option<End> = &mut ends[by_call.unwrap_or(by_time)];
        // The same news comes by several routes, and the first has the true time.
        let known = end.filter(|end| end.status == notice.status);
        let text = known.map(|end| end.text).filter(|text| !text.is_empty()).unwrap_or(notice.text);
        *end = Some(End { status: notice.status, text, at: known.and_then(|end| end.at).or(at) });
    }

    // A resume that was refused ends before the run that it could not join.
    let last_end = ends.last().copied().flatten().map(|last| {
        ends.iter()
            .flatten()
            .fold(last, |latest, end| if latest.at.is_some() && end.at > latest.at { *end } else { latest })
    });
    let (own_status, own_error) = status_of_last_step(agent, mentions, kind);
    let (status, error) = match last_end {
        Some(End { status: Status::Completed, .. }) => (Status::Completed, ""),
        Some(end) if end.status == own_status && (end.text.is_empty() || end.status == Status::Failed) => {
            (own_status, own_error)
        }
        Some(end) => (end.status, end.text),
        None => (own_status, own_error),
    };
    let work_ends: Vec<_> = activity.periods.iter().map(|period| period.1).collect();
    for at in 0..runs.len() {
        let next_start = runs.get(at + 1).and_then(|next| next.started_at);
        let before_next = &work_ends[..work_ends.partition_point(|&end| next_start.is_none() || end <= next_start)];
        let is_open = at + 1 == runs.len() && status == Status::Unfinished;
        let run = &mut runs[at];
        let by_notice = ends[at].and_then(|end| end.at).filter(|_| from_calls);
        let by_activity =
            || before_next.last().copied().flatten().filter(|&end| Some(end) >= run.started_at).or(next_start);
        run.ended_at = by_notice.or(run.ended_at).or_else(by_activity).filter(|_| !is_open);
    }
    (runs, status, error)
}

fn end_in_result<'a>(start: &Start<'a>) -> Option<End<'a>> {
    let (result, at) = start.result?;
    let status = match result.ending {
        CallEnd::Done if !matches!(start.kind, StartKind::Message { .. }) => Status::Completed,
        CallEnd::Failed => Status::Failed,
        CallEnd::Stopped => Status::Interrupted,
        _ => return None,
    };
    Some(End { status, text: result.error, at })
}

fn status_of_last_step<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions, kind: AgentKind) -> (Status, &'a str) {
    let ended_at = agent.activity.ended_at();
    // Its file has not caught up with a resume yet.
    if mentions.starts.len() > 1
        && ended_at.is_some()
        && mentions.starts.last().is_some_and(|start| start.at > ended_at)
    {
        return (Status::Unfinished, "");
    }
    match agent.activity.last_step {
        LastStep::Text if matches!(kind, AgentKind::Main | AgentKind::Helper) => (Status::Completed, ""),
        last_step => status_with_hooks(last_step, ended_at, &mentions.hooks),
    }
}

/// No stop hook fires for an agent that fails, so a hook only settles what the transcript leaves open.
pub fn status_with_hooks<'a>(
    last_step: LastStep<'a>,
    ended_at: Option<Timestamp>,
    hooks: &[Hook],
) -> (Status, &'a str) {
    let has_stopped = hooks.iter().max_by_key(|hook| hook.at).is_some_and(|hook| {
        let is_latest =
            hook.at.map_or(last_step == LastStep::Text, |at| ended_at.is_none_or(|end| end.since(at) <= HOOK_SLACK_MS));
        hook.is_stop && is_latest
    });
    match last_step {
        LastStep::Ended | LastStep::HandedBack => (Status::Completed, ""),
        LastStep::Failed(text) => (Status::Failed, text),
        LastStep::Interrupted(text) => (Status::Interrupted, text),
        LastStep::Open | LastStep::Text => (if has_stopped { Status::Completed } else { Status::Unfinished }, ""),
    }
}
