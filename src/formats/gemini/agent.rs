//! Makes an agent of a chat's messages.

use super::chat::{Call, Chat, Message};
use super::detail::Kind;
use crate::assemble::{EXCERPT_BYTES, excerpt, skill_use};
use crate::events::{Added, CompactionEvent, Event, Reporter, Stamp};
use crate::model::{AgentKind, Excerpt, MarkKind, SkillSource, Status, WindowSource};
use crate::recording::{Action, Origin, Outcome, RecordedAgent, RecordedSkill, WindowEvidence};
use crate::scan::{non_empty, preview};

/// The window is not logged. These are what the program itself assumes.
const WINDOW: u64 = 1_048_576;
const GEMMA_4_WINDOW: u64 = 256_000;

/// Gives the reporter unfinished, since a subagent's dispatch has more to say.
pub fn report<'a>(agent: RecordedAgent, chat: &Chat<'a>) -> Reporter<'a> {
    let is_main = agent.kind == AgentKind::Main;
    let has_unlogged_spend = !chat.cut_files.is_empty();
    let mut reporter = Reporter::new(RecordedAgent { inherits_history: chat.is_imported, has_unlogged_spend, ..agent });
    for (path, left_out) in &chat.files {
        reporter.begin_file(path, "");
        left_out.iter().for_each(|&stamp| reporter.leave_out(stamp));
    }
    if !chat.files.is_empty() {
        reporter.builder.begin_run("", chat.started_at.or(chat.messages.first().and_then(|first| first.stamp.time)));
    }
    // All its turns are one run, which ends as the last of them does.
    let mut ending = None;
    for (at, message) in chat.messages.iter().enumerate() {
        let (stamp, before, after) = (message.stamp, &chat.messages[..at], &chat.messages[at + 1..]);
        match message.about.kind {
            // A subagent cannot be resumed, so this is the program telling it to finish.
            Kind::Prompt if !is_main && reporter.builder.draft.prompt.is_some() => {
                reporter.add(stamp, &Event::Added { kind: Added::Reminder("final_warning"), size: message.about.size });
            }
            Kind::Prompt | Kind::Nudge => {
                typed_skill(&mut reporter, message, before);
                add_events(&mut reporter, message);
                ending = None;
            }
            Kind::Response => {
                let typed = typed_call(message, after).map(|call| call.event.id);
                let calls: Vec<_> = message.calls.iter().filter(|call| Some(call.event.id) != typed).collect();
                response(&mut reporter, message, &calls);
                if message.request.is_some() || !calls.is_empty() || !message.text().is_empty() {
                    let is_done =
                        if is_main { calls.is_empty() } else { calls.iter().any(|call| completes_task(call)) };
                    ending = is_done.then_some((Status::Completed, ""));
                }
            }
            Kind::Snapshot => {
                let is_empty_note = |next: &Message| next.about.kind == Kind::Note && next.about.size.chars == 0;
                let (summary, is_automatic) = (message.about.size, !after.first().is_some_and(is_empty_note));
                reporter
                    .add(stamp, &Event::Compaction(CompactionEvent { summary, is_automatic, ..Default::default() }));
            }
            // Older versions leave only this note.
            Kind::Compressed if before.last().is_none_or(|last| last.about.kind != Kind::Snapshot) => {
                reporter.add(stamp, &Event::Compaction(CompactionEvent { is_automatic: true, ..Default::default() }));
            }
            Kind::Error => {
                add_events(&mut reporter, message);
                // A mistyped command is an error too, and ends no turn.
                ending = ending.or(Some((Status::Failed, message.text())));
            }
            Kind::Cancelled => {
                reporter.builder.mark(MarkKind::Interrupt, "", stamp.time, Some(stamp.row));
                reporter.builder.was_active(stamp.time);
                ending = Some((Status::Interrupted, ""));
            }
            Kind::Added => add_events(&mut reporter, message),
            Kind::Results | Kind::Padding | Kind::Compressed | Kind::Note => {}
        }
    }
    if let Some((status, error)) = ending {
        reporter.builder.end_run(status, error, None);
    }
    reporter
}

fn add_events<'a>(reporter: &mut Reporter<'a>, message: &Message<'a>) {
    message.events.iter().for_each(|(stamp, event)| reporter.add(*stamp, event));
}

fn has_succeeded(call: &Call) -> bool {
    call.end.is_some_and(|end| end.outcome == Outcome::Done)
}

fn completes_task(call: &Call) -> bool {
    call.event.name == "complete_task" && has_succeeded(call)
}

fn response<'a>(reporter: &mut Reporter<'a>, message: &Message<'a>, calls: &[&Call<'a>]) {
    reporter.builder.was_active(message.stamp.time);
    reporter.end_response();
    if let Some(request) = &message.request {
        reporter.add_request(message.stamp, request);
        let windows = &mut reporter.builder.draft.windows;
        if windows.last().is_none_or(|last| last.model != request.model) {
            let tokens = if request.model.starts_with("gemma-4") { GEMMA_4_WINDOW } else { WINDOW };
            windows.push(WindowEvidence::new(request.model, tokens, WindowSource::ModelTable));
        }
    }
    add_events(reporter, message);
    for call in calls {
        reporter.add_call(Stamp { time: message.stamp.time, ..call.stamp }, &call.event);
        if completes_task(call) && !call.task.0.is_empty() {
            reporter.builder.draft.result =
                Some(Excerpt { row_id: non_empty(call.event.id), ..excerpt(call.task.0, None) });
        }
    }
    for (call, end) in calls.iter().filter_map(|call| Some((call, call.end?))) {
        let error = if end.outcome == Outcome::Done { "" } else { end.text };
        let result =
            Event::Result { call: call.event.id, name: call.event.name, outcome: end.outcome, error, size: end.size };
        reporter.add(Stamp { time: end.time, ..call.stamp }, &result);
    }
}

fn is_named(command: &str, skill: &str) -> bool {
    !skill.is_empty() && command.rsplit(':').next() == skill.rsplit(':').next()
}

/// The messages that typing `/name` leaves between the last response and the prompt.
fn is_between_turns(message: &&Message) -> bool {
    message.about.kind != Kind::Prompt && message.request.is_none() && message.calls.is_empty()
}

/// Typing `/name` adds a call to the response before, as if the model had made it.
fn typed_call<'m, 'a>(response: &'m Message<'a>, after: &[Message]) -> Option<&'m Call<'a>> {
    let call = response.calls.last().filter(|call| call.event.action == Action::Skill)?;
    let next = after.iter().find(|message| !is_between_turns(message))?;
    (next.about.kind == Kind::Prompt && is_named(next.about.skill, call.event.subject)).then_some(call)
}

fn typed_skill(reporter: &mut Reporter, prompt: &Message, before: &[Message]) {
    let (earlier, between) = before.split_at(before.len() - before.iter().rev().take_while(is_between_turns).count());
    let call = earlier.last().and_then(|response| typed_call(response, std::slice::from_ref(prompt)));
    // At the start of a chat there is no response to add it to.
    let repeated = between.iter().map(|message| message.about.skill).find(|skill| is_named(prompt.about.skill, skill));
    let Some(name) = call.map(|call| call.event.subject).or(repeated) else { return };
    let repeated_result = between.iter().rfind(|message| message.about.kind == Kind::Results);
    let size =
        call.and_then(|call| Some(call.end?.size)).or(repeated_result.map(|it| it.about.size)).unwrap_or_default();
    let args = prompt.text().split_once(char::is_whitespace).map_or("", |(_, args)| args.trim());
    let Stamp { time, row, .. } = prompt.stamp;
    reporter.builder.skill(RecordedSkill {
        ok: call.is_none_or(has_succeeded),
        row_id: Some(row.id()),
        size_chars: Some(size.chars).filter(|&chars| chars > 0),
        ..skill_use(name, SkillSource::Typed, &preview(args, EXCERPT_BYTES), time)
    });
    reporter.builder.input(Origin::Skill(name.to_owned()), size, time, Some(row));
}
