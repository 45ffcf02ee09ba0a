//! Reports one chat to the builder.

use super::chat::Chat;
use super::facts::{CallFact, Kind, MessageFact};
use crate::assemble::{AgentBuilder, Call, CallResult, EXCERPT_BYTES, excerpt, skill_use, values};
use crate::model::{AgentKind, Compaction, Excerpt, MarkKind, SkillSource, Status, Task, WindowSource};
use crate::recording::{Action, Origin, Outcome, RecordedAgent, RecordedSkill, Request, WindowEvidence};
use crate::scan::{non_empty, preview};

/// The window is not logged. These are what the program itself assumes.
const WINDOW: u64 = 1_048_576;
const GEMMA_4_WINDOW: u64 = 256_000;

/// Gives the builder unfinished, since a subagent's dispatch has more to say.
pub fn report<'a>(agent: RecordedAgent, chat: &Chat<'a>, tasks: &mut Vec<Task>) -> AgentBuilder {
    let is_main = agent.kind == AgentKind::Main;
    let mut builder = AgentBuilder::new(RecordedAgent { skills: (!chat.sources.is_empty()).then(Vec::new), ..agent });
    (builder.draft.sources, builder.draft.inherits_history) = (chat.sources.clone(), chat.is_imported);
    if !chat.sources.is_empty() {
        builder.begin_run("", chat.started_at.or(chat.messages.first().and_then(|first| first.time)));
    }
    let (mut ending, mut todos) = (None, None);
    for (at, message) in chat.messages.iter().enumerate() {
        let MessageFact { time, text, size, .. } = *message;
        let (row, (before, after)) = (Some(message.key), (&chat.messages[..at], &chat.messages[at + 1..]));
        match message.kind {
            Kind::SessionContext => builder.input(Origin::Reminder("session_context".to_owned()), size, time, row),
            // A subagent cannot be resumed, so this is the program telling it to finish.
            Kind::Prompt if !is_main && builder.draft.prompt.is_some() => {
                builder.input(Origin::Reminder("final_warning".to_owned()), size, time, row);
            }
            Kind::Prompt => {
                typed_skill(&mut builder, message, before);
                builder.prompt(text, size, time, row);
                ending = None;
            }
            Kind::Response => {
                let typed = typed_call(message, after);
                let calls: Vec<_> =
                    message.calls.iter().filter(|call| Some(call.id) != typed.map(|it| it.id)).collect();
                response(&mut builder, message, &calls);
                todos = calls.iter().rev().find_map(|call| Some((call.todos.as_ref()?, time))).or(todos);
                let has_completed = calls.iter().any(|call| call.name == "complete_task" && has_succeeded(call));
                if message.usage.is_some() || !calls.is_empty() || !text.is_empty() {
                    let is_done = if is_main { calls.is_empty() } else { has_completed };
                    ending = is_done.then_some((Status::Completed, ""));
                }
            }
            Kind::Snapshot => {
                let is_asked_for = after.first().is_some_and(|next| next.kind == Kind::Note && next.text.is_empty());
                compaction(&mut builder, message, !is_asked_for);
                builder.input(Origin::Summary, size, time, row);
            }
            // Older versions leave only this note.
            Kind::Compressed if before.last().is_none_or(|last| last.kind != Kind::Snapshot) => {
                compaction(&mut builder, message, true);
            }
            Kind::Error => {
                builder.mark(MarkKind::ApiError, text, time, row);
                // A mistyped command is an error too, and ends no turn.
                ending = ending.or(Some((Status::Failed, text)));
            }
            Kind::Cancelled => {
                builder.mark(MarkKind::Interrupt, "", time, row);
                ending = Some((Status::Interrupted, ""));
            }
            Kind::Results | Kind::Padding | Kind::Compressed | Kind::Note => continue,
        }
        builder.was_active(time);
    }
    if let Some((status, error)) = ending {
        builder.end_run(status, error, None);
    }
    let agent = &mut builder.draft;
    agent.model = agent.requests.last().and_then(|request| non_empty(&request.model));
    agent.has_unlogged_spend |= !chat.cut_files.is_empty();
    tasks.extend(todos.into_iter().flat_map(|(steps, time)| values::tasks(&agent.id, steps, time)));
    builder
}

fn has_succeeded(call: &CallFact) -> bool {
    call.end.is_some_and(|end| end.outcome == Outcome::Done)
}

fn response<'a>(builder: &mut AgentBuilder, message: &MessageFact<'a>, calls: &[&CallFact]) {
    let MessageFact { time: timestamp, model, text, .. } = *message;
    if let Some((usage, context_tokens)) = message.usage {
        let output_chars = message.size.chars + calls.iter().map(|call| call.input_chars).sum::<u64>();
        let (context_tokens, row) =
            (Some(context_tokens).filter(|&it| it > 0), (!text.is_empty()).then_some(message.key));
        builder.request(Request {
            model: model.to_owned(),
            timestamp,
            usage,
            context_tokens,
            output_chars,
            row,
            ..Request::default()
        });
        if builder.draft.windows.last().is_none_or(|last| last.model != model) {
            let tokens = if model.starts_with("gemma-4") { GEMMA_4_WINDOW } else { WINDOW };
            builder.draft.windows.push(WindowEvidence::new(model, tokens, WindowSource::ModelTable));
        }
    }
    if !text.is_empty() {
        builder.reply(text, Some(message.key));
    }
    for &fact in calls {
        let CallFact { id, name, server, target, action, subject, input_hash, input_chars, .. } = *fact;
        let Some(index) =
            builder.call(Call { id, name, target, action, subject, server, input_hash, input_chars, timestamp })
        else {
            continue;
        };
        fact.read_skills.iter().for_each(|skill| builder.reads_skill(index, skill));
        if action == Action::Skill {
            let size_chars = fact.end.filter(|_| has_succeeded(fact)).map(|end| end.size.chars);
            let skill = skill_use(subject, SkillSource::Invoked, "", timestamp);
            builder.skill(RecordedSkill { tool_use_id: non_empty(id), size_chars, ..skill });
        } else if name == "complete_task" && has_succeeded(fact) && !fact.task.0.is_empty() {
            builder.draft.result = Some(Excerpt { row_id: non_empty(id), ..excerpt(fact.task.0, None) });
        }
    }
    for (call, end) in calls.iter().filter_map(|call| Some((call, call.end?))) {
        let error = if end.outcome == Outcome::Done { "" } else { end.text };
        let (outcome, size, timestamp) = (end.outcome, end.size, end.time);
        builder.result(CallResult { call_id: call.id, name: call.name, outcome, error, size, timestamp });
        builder.was_active(timestamp);
    }
}

fn is_named(command: &str, skill: &str) -> bool {
    !skill.is_empty() && command.rsplit(':').next() == skill.rsplit(':').next()
}

/// The messages that typing `/name` leaves between the last response and the prompt.
fn is_between_turns(message: &&MessageFact) -> bool {
    message.kind != Kind::Prompt && message.usage.is_none() && message.calls.is_empty()
}

/// Typing `/name` adds a call to the response before, as if the model had made it.
fn typed_call<'m, 'a>(response: &'m MessageFact<'a>, after: &[MessageFact]) -> Option<&'m CallFact<'a>> {
    let call = response.calls.last().filter(|call| call.action == Action::Skill)?;
    let next = after.iter().find(|message| !is_between_turns(message))?;
    (next.kind == Kind::Prompt && is_named(next.skill, call.subject)).then_some(call)
}

fn typed_skill(builder: &mut AgentBuilder, prompt: &MessageFact, before: &[MessageFact]) {
    let (earlier, between) = before.split_at(before.len() - before.iter().rev().take_while(is_between_turns).count());
    let call = earlier.last().and_then(|response| typed_call(response, std::slice::from_ref(prompt)));
    // At the start of a chat there is no response to add it to.
    let repeated = between.iter().find(|message| is_named(prompt.skill, message.skill));
    let Some(name) = call.map(|call| call.subject).or(repeated.map(|message| message.skill)) else { return };
    let repeated_result = between.iter().rfind(|message| message.kind == Kind::Results).map(|message| message.size);
    let size = call.and_then(|call| Some(call.end?.size)).or(repeated_result).unwrap_or_default();
    let args = prompt.text.split_once(char::is_whitespace).map_or("", |(_, args)| args.trim());
    builder.skill(RecordedSkill {
        ok: call.is_none_or(has_succeeded),
        row_id: Some(prompt.key.id()),
        size_chars: Some(size.chars).filter(|&chars| chars > 0),
        ..skill_use(name, SkillSource::Typed, &preview(args, EXCERPT_BYTES), prompt.time)
    });
    builder.input(Origin::Skill(name.to_owned()), size, prompt.time, Some(prompt.key));
}

fn compaction(builder: &mut AgentBuilder, message: &MessageFact, is_automatic: bool) {
    let tokens_before = builder.draft.requests.last().and_then(|request| request.context_tokens);
    let (timestamp, row_id) = (message.time, Some(message.key.id()));
    builder.compaction(Compaction { timestamp, is_automatic, tokens_before, row_id, ..Compaction::default() });
}
