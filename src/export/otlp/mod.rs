//! OpenTelemetry traces: one for each session, with a span for each agent, request and tool call.
//!
//! Attributes follow the GenAI conventions where those have one, and start with `sidetrace.` where not. Tokens are on
//! the requests alone, so that a receiver's sums count them once.

mod wire;

use super::{Sessions, json_name, names};
use crate::analysis::agent_type;
use crate::model::{Agent, RequestEntry, Session, Status, Timestamp, ToolCall};
use crate::scan::hash;
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use wire::{Attributes, Event, Lines, Span};

/// The usual limit of an OpenTelemetry SDK.
const MAX_EVENTS: usize = 128;

/// A part of a model's name, and the conventions' name for its maker.
const PROVIDERS: [(&str, &str); 8] = [
    ("claude", "anthropic"),
    ("gpt", "openai"),
    ("codex", "openai"),
    ("gemini", "gcp.gemini"),
    ("grok", "x_ai"),
    ("deepseek", "deepseek"),
    ("mistral", "mistral_ai"),
    ("kimi", "moonshot_ai"),
];

pub fn traces<'a>(sessions: impl Sessions<'a>, out: &mut dyn Write) -> io::Result<()> {
    for session in sessions {
        let resource = Attributes::default()
            .with("service.name", json_name(&session.format))
            .with("service.version", &session.version);
        let mut lines = Lines::new(&resource, out)?;
        let trace = Trace::new(&session);
        session.agents.iter().try_for_each(|agent| trace.write_agent(agent, &mut lines))?;
        lines.end_line()?;
    }
    Ok(())
}

struct Trace<'a> {
    session: &'a Session,
    id: String,
    seed: u64,
    /// The span of each call that may have started an agent, by the caller's id and the call's.
    dispatches: FxHashMap<(&'a str, &'a str), String>,
}

/// Hashes an id as output without text has it, so that spans get the same ids with text and without.
fn hash_id(id: &str, seed: u64) -> u64 {
    hash(names::id(id).as_bytes(), seed)
}

/// All zeros would mean no span.
fn span_id(key: u64) -> String {
    format!("{:016x}", key.max(1))
}

fn after(start: Option<Timestamp>, duration_ms: Option<u64>) -> Option<Timestamp> {
    Timestamp::from_millis(start?.millis().saturating_add_unsigned(duration_ms?))
}

impl<'a> Trace<'a> {
    fn new(session: &'a Session) -> Self {
        let seed = hash_id(&session.id, 0);
        let id = span_id(seed) + &span_id(hash_id(&session.id, seed));
        let mut trace = Trace { session, id, seed, dispatches: FxHashMap::default() };
        trace.dispatches.extend(session.agents.iter().filter_map(dispatch_of).map(|call| (call, String::new())));
        for agent in &session.agents {
            for (call, id) in agent.tool_calls.iter().zip(trace.call_ids(agent)) {
                trace.dispatches.entry((&agent.id, &call.id)).and_modify(|span| *span = id);
            }
        }
        trace.dispatches.retain(|_, span| !span.is_empty());
        trace
    }

    fn agent_id(&self, agent_id: &str) -> String {
        span_id(hash_id(agent_id, self.seed))
    }

    /// The logs' own ids may repeat or be empty.
    fn call_ids(&self, agent: &'a Agent) -> impl Iterator<Item = String> + use<'a> {
        let (seed, mut counts) = (hash(b"call", hash_id(&agent.id, self.seed)), FxHashMap::<&str, u64>::default());
        agent.tool_calls.iter().map(move |call| {
            let count = counts.entry(&call.id).and_modify(|count| *count += 1).or_default();
            span_id(hash(&count.to_le_bytes(), hash_id(&call.id, seed)))
        })
    }

    fn write_agent(&self, agent: &'a Agent, lines: &mut Lines) -> io::Result<()> {
        let own = self.agent_span(agent);
        lines.write(&own)?;
        let below = |span_id, span| Span { span_id, parent_span_id: own.span_id.clone(), ..span };

        // A report that an earlier release saved has only the sums by model.
        let sums = agent.models.iter().enumerate().filter(|_| agent.requests.model.is_empty());
        let (started_at_ms, duration_ms) = (agent.started_at.map(Timestamp::millis), agent.duration_ms.unwrap_or(0));
        let sums = sums.map(|(model, it)| RequestEntry {
            model,
            started_at_ms,
            duration_ms,
            usage: it.usage,
            usd: it.cost.usd,
        });
        let seed = hash(b"request", hash_id(&agent.id, self.seed));
        for (request, number) in agent.requests.entries().chain(sums).zip(0u64..) {
            lines.write(&below(span_id(hash(&number.to_le_bytes(), seed)), self.request_span(agent, &request)))?;
        }

        let loads = agent.skills.iter().flatten();
        let skills: FxHashMap<_, _> = loads.filter_map(|it| Some((it.tool_use_id.as_ref()?, &it.skill))).collect();
        for (call, id) in agent.tool_calls.iter().zip(self.call_ids(agent)) {
            lines.write(&below(id, self.call_span(agent, call, skills.get(&call.id).copied())))?;
        }
        Ok(())
    }

    /// What every span has. One whose time is unknown is put at the nearest that is known.
    fn span(&self, operation: &str, subject: &str, agent: &Agent, times: [Option<Timestamp>; 2]) -> Span<'_> {
        let [start, end] = times;
        let known = start.or(end);
        let start = known.or(agent.started_at).or(self.session.started_at).unwrap_or_default();
        Span {
            trace_id: &self.id,
            name: format!("{operation} {subject}"),
            kind: wire::KIND_INTERNAL,
            start_time_unix_nano: start,
            end_time_unix_nano: end.unwrap_or(start).max(start),
            attributes: Attributes::default()
                .with("gen_ai.operation.name", operation)
                .with("gen_ai.conversation.id", &self.session.id)
                .with("gen_ai.agent.name", agent_type(agent))
                .with("sidetrace.is_time_unknown", known.is_none().then_some(true)),
            ..Span::default()
        }
    }

    fn agent_span(&self, agent: &'a Agent) -> Span<'_> {
        // The root stands for the session, in which background agents may outlast it.
        let root = agent.parent_id.is_none().then_some(self.session);
        let times = root.map_or([agent.started_at, agent.ended_at], |session| [session.started_at, session.ended_at]);
        let span = self.span("invoke_agent", agent_type(agent), agent, times);
        let skills = |ok: bool| {
            let uses = agent.skills.as_ref()?.iter().filter(|skill| skill.ok == ok);
            let mut names: Vec<_> = uses.map(|skill| skill.skill.as_str()).collect();
            names.sort();
            names.dedup();
            Some(names)
        };
        let (context, has_failed) = (agent.context.as_ref(), agent.status == Status::Failed);
        let attributes = (span.attributes)
            .with("gen_ai.provider.name", agent.model.as_deref().map(provider))
            .with("gen_ai.request.model", &agent.model)
            .with("gen_ai.agent.description", &agent.description)
            .with("error.type", has_failed.then_some("agent_failed"))
            .with("sidetrace.agent.id", &agent.id)
            .with("sidetrace.agent.name", &agent.name)
            .with("sidetrace.agent.kind", json_name(&agent.kind))
            .with("sidetrace.agent.status", json_name(&agent.status))
            .with("sidetrace.agent.requests", Some(agent.usage.requests).filter(|&count| count > 0))
            .with("sidetrace.agent.runs", agent.runs.len() as u64)
            .with("sidetrace.agent.skills", skills(true))
            .with("sidetrace.agent.failed_skills", skills(false).filter(|names| !names.is_empty()))
            .with("sidetrace.agent.cost_usd", agent.cost.usd)
            .with("sidetrace.agent.is_cost_lower_bound", agent.cost.is_lower_bound)
            .with("sidetrace.agent.peak_context_tokens", context.map(|context| context.peak_tokens))
            .with("sidetrace.agent.window_tokens", context.and_then(|context| context.window_tokens))
            .with("sidetrace.agent.prompt", agent.prompt.as_ref().map(|prompt| &prompt.text))
            .with("sidetrace.agent.result", agent.result.as_ref().map(|result| &result.text))
            .with("sidetrace.session.cost_usd", root.map(|session| session.cost.usd))
            .with("sidetrace.session.is_cost_lower_bound", root.map(|session| session.cost.is_lower_bound))
            .with("sidetrace.session.title", root.map(|session| &session.title))
            .with("sidetrace.session.project", root.map(|session| &session.project))
            .with("sidetrace.session.branch", root.map(|session| &session.branch));
        let dispatch = dispatch_of(agent).and_then(|call| self.dispatches.get(&call).cloned());
        let mut events = events(agent);
        Span {
            span_id: self.agent_id(&agent.id),
            parent_span_id: dispatch.or(agent.parent_id.as_ref().map(|id| self.agent_id(id))).unwrap_or_default(),
            attributes,
            events: events.by_ref().take(MAX_EVENTS).collect(),
            dropped_events_count: Some(events.count()).filter(|&count| count > 0),
            status: has_failed.then_some(wire::Status { code: wire::STATUS_ERROR, message: agent.error.as_deref() }),
            ..span
        }
    }

    fn request_span(&self, agent: &Agent, request: &RequestEntry) -> Span<'_> {
        let (model, usage) = (agent.models.get(request.model).map_or("unknown", |it| &it.model), request.usage);
        let start = request.started_at_ms.and_then(Timestamp::from_millis);
        let span = self.span("chat", model, agent, [start, after(start, Some(request.duration_ms))]);
        let is_priced = agent.cost.unpriced_models.iter().all(|unpriced| unpriced != model);
        let attributes = (span.attributes)
            .with("gen_ai.provider.name", provider(model))
            .with("gen_ai.request.model", model)
            .with("gen_ai.response.model", model)
            .with("gen_ai.usage.input_tokens", usage.prompt_tokens())
            .with("gen_ai.usage.output_tokens", usage.output_tokens)
            .with("gen_ai.usage.cache_read.input_tokens", usage.cache_read_input_tokens)
            .with("gen_ai.usage.cache_write.input_tokens", usage.cache_creation_input_tokens)
            // The earlier name of the same count, which many receivers still look for.
            .with("gen_ai.usage.cache_creation.input_tokens", usage.cache_creation_input_tokens)
            .with("sidetrace.cost_usd", is_priced.then_some(request.usd));
        Span { kind: wire::KIND_CLIENT, attributes, ..span }
    }

    fn call_span(&self, agent: &Agent, call: &'a ToolCall, skill: Option<&String>) -> Span<'_> {
        let span =
            self.span("execute_tool", &call.name, agent, [call.started_at, after(call.started_at, call.duration_ms)]);
        let attributes = (span.attributes)
            .with("gen_ai.tool.name", &call.name)
            .with("gen_ai.tool.call.id", &call.id)
            .with("gen_ai.skill.name", skill)
            .with("error.type", call.is_error.then_some("tool_error"))
            .with("sidetrace.tool.target", &call.target)
            .with("sidetrace.tool.result_tokens", call.result_tokens);
        let status = call.is_error.then_some(wire::Status { code: wire::STATUS_ERROR, message: call.error.as_deref() });
        Span { attributes, status, ..span }
    }
}

/// The ids of the agent and of the call that started this one.
fn dispatch_of(agent: &Agent) -> Option<(&str, &str)> {
    Some((agent.parent_id.as_deref()?, agent.runs.first()?.tool_use_id.as_deref()?))
}

fn provider(model: &str) -> &'static str {
    let model = model.to_ascii_lowercase();
    PROVIDERS.into_iter().find(|(part, _)| model.contains(part)).map_or("unknown", |(_, provider)| provider)
}

fn events(agent: &Agent) -> impl Iterator<Item = Event> {
    let compactions = agent.context.iter().flat_map(|context| &context.compactions).map(|it| {
        let sizes = Attributes::default().with("sidetrace.tokens_before", it.tokens_before);
        (it.timestamp, "compaction".to_owned(), sizes.with("sidetrace.tokens_after", it.tokens_after))
    });
    let marks = (agent.marks.iter())
        .map(|mark| (mark.timestamp, json_name(&mark.kind), Attributes::default().with("sidetrace.text", &mark.text)));
    (compactions.chain(marks))
        .filter_map(|(time, name, attributes)| Some(Event { time_unix_nano: time?, name, attributes }))
}
