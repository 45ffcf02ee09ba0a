//! Puts together what an agent's own records, its dispatches, its sidecar and the hooks say of it.

use super::activity::Activity;
use super::agents::{LoggedAgent, helper_type};
use super::dispatches::{Start, StartKind};
use super::runs::runs;
pub use super::runs::status_with_hooks;
use crate::assemble::{EXCERPT_BYTES, excerpt, skill_use};
use crate::formats::claude::paths;
use crate::formats::claude::read::facts::{CallEnd, Detail, Dispatch, Hook, StatusNotice, window_in_name};
use crate::model::{AgentKind, Excerpt, SkillSource, Timestamp, WindowSource, earliest};
use crate::recording::{Action, Origin, RecordedAgent, RecordedSkill, Request, RowKey, WindowEvidence};
use crate::scan::{non_empty, preview};
use rustc_hash::FxHashMap;

/// What others logged about one agent.
#[derive(Default)]
pub struct Mentions<'a> {
    pub starts: Vec<Start<'a>>,
    pub notices: Vec<(StatusNotice<'a>, Option<Timestamp>)>,
    pub hooks: Vec<Hook<'a>>,
}

/// The types of a session's agents, under which their reports are listed.
#[derive(Default)]
pub struct Relatives<'a> {
    /// By id and by name.
    pub types: FxHashMap<&'a str, &'a str>,
    /// By the call that started them.
    pub started_types: FxHashMap<&'a str, &'a str>,
}

impl<'a> Mentions<'a> {
    /// The call that first started it, else the first that resumed it.
    pub fn first(&self) -> Option<&Start<'a>> {
        self.starts.iter().find(|start| !start.is_resume()).or(self.starts.first())
    }

    fn dispatch(&self) -> Option<Dispatch<'a>> {
        self.first()?.dispatch().copied()
    }

    fn in_hooks(&self, field: fn(&Hook<'a>) -> &'a str) -> &'a str {
        first_of(self.hooks.iter().map(field))
    }
}

fn first_of<'a>(candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    candidates.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn name<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions<'a>) -> &'a str {
    first_of([agent.meta.name, mentions.dispatch().unwrap_or_default().name])
}

pub fn subagent_type<'a>(agent: &LoggedAgent<'a>, mentions: &Mentions<'a>) -> &'a str {
    let asked = mentions.dispatch().map(|dispatch| dispatch.subagent_type);
    let in_hooks = mentions.in_hooks(|hook| hook.subagent_type);
    first_of([asked.unwrap_or(""), agent.meta.subagent_type, in_hooks, asked.map_or("", |_| "general-purpose")])
}

/// Leaves the id, the parent and the workflow to the caller.
pub fn draft<'a>(
    mut agent: LoggedAgent<'a>,
    mentions: &Mentions<'a>,
    is_main: bool,
    relatives: &Relatives,
) -> RecordedAgent {
    let helper = helper(&agent, mentions).filter(|_| !is_main);
    let kind = match () {
        _ if is_main => AgentKind::Main,
        _ if helper.is_some() => AgentKind::Helper,
        _ if agent.is_teammate || mentions.first().is_some_and(Start::is_teammate) => AgentKind::Teammate,
        _ => AgentKind::Subagent,
    };
    let forked_skill = forked_skill(&agent, mentions).filter(|_| !is_main);
    add_calls_and_senders(&mut agent.activity, relatives);
    let mut draft = std::mem::take(&mut agent.activity.builder).finish();
    if let Some((skill, input)) = forked_skill.as_ref().zip(agent.activity.opening_input) {
        draft.inputs[input].1.origin = Origin::Skill(skill.skill.clone());
    }
    mark_unfinished_output(&mut draft.requests, mentions);
    draft.requests.iter_mut().for_each(|request| request.is_compaction |= helper == Some("compaction"));

    let (activity, meta) = (&agent.activity, agent.meta);
    let asked = mentions.dispatch().unwrap_or_default();
    let outcome = mentions.first().map(Start::outcome).unwrap_or_default();
    let last_request = draft.requests.iter().rfind(|request| request.context_tokens.is_some());
    let given_models = [outcome.model, meta.model, mentions.in_hooks(|hook| hook.model), asked.model];
    let models = last_request.map(|request| request.model.as_str()).into_iter().chain(given_models.map(without_window));
    let model = non_empty(first_of(models.filter(|model| *model != "inherit")));
    let (runs, status, error) = runs(&agent, mentions, kind);
    let run_times = runs.iter().flat_map(|run| [run.started_at, run.ended_at]);
    let has_transcript = !activity.sources.is_empty();
    let never_ran = matches!(outcome.ending, CallEnd::Failed | CallEnd::Stopped) && agent.ids.is_empty();
    let skills: Vec<_> = forked_skill.into_iter().chain(draft.skills.take().into_iter().flatten()).collect();
    draft = RecordedAgent {
        kind,
        agent_ids: agent.ids.iter().map(|id| (*id).to_owned()).collect(),
        name: non_empty(name(&agent, mentions)),
        subagent_type: non_empty(helper.unwrap_or(subagent_type(&agent, mentions))),
        description: non_empty(first_of([asked.description, meta.description])),
        model,
        status,
        error: non_empty(&preview(error, EXCERPT_BYTES)),
        started_at: earliest(activity.started_at(), runs.first().and_then(|run| run.started_at)),
        ended_at: run_times.chain([activity.ended_at()]).max().flatten(),
        runs,
        prompt: prompt(&agent, &asked),
        result: activity.last_reply.map(|(text, row)| excerpt(text, Some(row))),
        skills: Some(skills).filter(|skills| !skills.is_empty() || has_transcript && !agent.is_partial),
        is_partial: agent.is_partial || !has_transcript && !never_ran && kind != AgentKind::Helper,
        ..draft
    };

    let named = given_models.into_iter().filter_map(window_in_name);
    draft.windows.extend(named.map(|(model, tokens)| WindowEvidence::new(model, tokens, WindowSource::Log)));
    draft.windows.extend(agent.activity.windows);
    draft.windows.extend(mentions.hooks.iter().filter_map(|hook| {
        let (model, tokens) = (without_window(hook.model), hook.window_tokens?);
        Some(WindowEvidence::new(model, tokens, WindowSource::Hook))
    }));
    RecordedAgent { sources: agent.activity.sources, ..draft }
}

/// Tells the builder what only the whole session shows: which calls and messages concern an agent, and of what type.
fn add_calls_and_senders(activity: &mut Activity, relatives: &Relatives) {
    let Activity { builder, loads, calls, senders, .. } = activity;
    loads.without_calls().for_each(|skill| builder.skill(skill.clone()));
    for call in calls {
        let agent_type = match call.details.first() {
            Some(Detail::AwaitsTask(id)) => relatives.types.get(id),
            _ => relatives.started_types.get(call.id),
        };
        // A skill that ran as an agent is listed on that agent.
        if let Some(agent_type) = agent_type {
            let draft = &mut builder.draft.calls[call.index];
            (draft.action, draft.subject) = (Action::Agent, (*agent_type).to_owned());
        } else if let Some(skill) = loads.of_call(call) {
            builder.skill(skill);
        }
    }
    for (input, sender) in senders {
        if let Some(agent_type) = relatives.types.get(sender) {
            builder.draft.inputs[*input].1.origin = Origin::Agent((*agent_type).to_owned());
        }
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
            is_flat
                && activity.responses.count() == 1
                && activity.builder.draft.calls.is_empty()
                && activity.loads.opening.is_none()
        }
    };
    let is_unasked = mentions.starts.is_empty() && agent.meta.subagent_type.is_empty();
    agent.ids.first().and_then(|id| helper_type(id)).or((is_warm_up && is_unasked).then_some("warm-up"))
}

fn prompt(agent: &LoggedAgent, asked: &Dispatch) -> Option<Excerpt> {
    let own = agent.activity.prompts.first();
    let text = [asked.prompt, own.map_or("", |(prompt, ..)| prompt.text)].into_iter().find(|text| !text.is_empty())?;
    Some(excerpt(text, own.map(|(_, row, _)| *row)))
}

fn forked_skill(agent: &LoggedAgent, mentions: &Mentions) -> Option<RecordedSkill> {
    let skill = match mentions.first().map(|start| (start, start.kind)) {
        Some((start, StartKind::Skill { name, args })) => {
            RecordedSkill { tool_use_id: non_empty(start.call), ..skill_use(name, SkillSource::Forked, args, start.at) }
        }
        Some((start, _)) if !start.is_resume() => return None,
        _ => skill_use(agent.forked_skill()?, SkillSource::Forked, "", agent.activity.started_at()),
    };
    let opening = agent.activity.loads.opening;
    Some(RecordedSkill {
        size_chars: opening.map(|(_, chars, _)| chars),
        row_id: opening.map(|(.., row)| RowKey::id(row)),
        ..skill
    })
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
