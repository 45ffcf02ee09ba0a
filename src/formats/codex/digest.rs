//! Turns each line into facts, without looking at any other line.

use super::facts::{CallFact, Command, Event, Fact, Injected, Meta};
use super::injected::{self, between};
use super::record::{self, Body, Record, Tokens};
use super::tools::{self, Invocation, Verdict};
use crate::assemble::EXCERPT_BYTES;
use crate::assemble::skill_reads::{skill_of_path, skills_of_command};
use crate::assemble::values::error_message;
use crate::format::{LineDigester, write_fact};
use crate::model::{Status, Timestamp};
use crate::recording::{Action, Outcome, Size};
use crate::scan::{Damage, Node, Place, Sink, Tally, Text, Texts, hash, preview};

#[derive(Default)]
pub struct FactWriter {
    facts: Vec<u8>,
    texts: Texts,
}

/// Writes the facts of one record.
struct Line<'w, 'a> {
    record: &'w Record<'a>,
    number: u64,
    facts: &'w mut Vec<u8>,
    texts: &'w Texts,
}

impl Sink for FactWriter {
    type Record<'a> = Record<'a>;

    fn accept(&mut self, record: &Record, place: Place, tally: &mut Tally) {
        let (outer, kind) = record.kinds();
        if !record::is_known(outer) && outer != b"index" || outer == b"response_item" && !record::is_known_item(kind) {
            tally.note(Damage::UnknownRecord, place.line);
        }
        if record.body.usage.is_some_and(|tokens| tokens.has_bad_number) {
            tally.note(Damage::BadNumber, place.line);
        }
        Line { record, number: place.line, facts: &mut self.facts, texts: &self.texts }.digest();
        if self.texts.reset() {
            tally.note(Damage::BadText, place.line);
        }
    }
}

impl LineDigester for FactWriter {
    fn take_facts(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.facts)
    }
}

impl<'w, 'a: 'w> Line<'w, 'a> {
    fn write(&mut self, event: Event) {
        write_fact(self.facts, &Fact { line: self.number, time: self.record.time(), event });
    }

    fn name(&self, text: Text<'a>) -> &'w str {
        self.texts.name(text)
    }

    /// Enough for an excerpt, once its white space is folded.
    fn start(&self, text: Text<'a>) -> &'w str {
        self.texts.start(text, 2 * EXCERPT_BYTES)
    }

    fn digest(&mut self) {
        let (record, number) = (self.record, self.number);
        let (body, row) = (&record.body, || record.key(0, number));
        match record.kinds() {
            (b"session_meta", _) => self.meta(body),
            (b"index", _) | (b"event_msg", b"thread_name_updated") => {
                self.write(Event::Title {
                    thread: self.name(body.id.or(body.thread_id)),
                    title: self.name(body.message),
                });
            }
            (b"turn_context", _) | (b"event_msg", b"thread_settings_applied") => {
                let states_tier = !body.service_tier.is_empty() || !body.kind().is_empty();
                let is_fast = states_tier.then(|| matches!(body.service_tier.raw(), b"priority" | b"fast"));
                self.write(Event::Model { model: self.name(body.model), is_fast });
            }
            (b"token_usage_record", _) => {
                let Some(usage) = body.usage.map(Tokens::usage) else { return };
                let response = if body.response_id.is_empty() { row().0 } else { hash(body.response_id.raw(), 0) };
                let (thread, model) = (self.name(body.thread_id), self.name(body.model));
                self.write(Event::UsageRecord { response, thread, model, usage });
            }
            (b"compacted", _) => {
                let response = (!body.response_id.is_empty()).then(|| hash(body.response_id.raw(), 0));
                let summary = Size { chars: body.message.raw().len() as u64, images: body.message.is_empty().into() };
                self.write(Event::Compaction { response, summary, row: row() });
            }
            (b"inter_agent_communication", _) | (b"response_item", b"agent_message") => self.mail(body),
            (b"response_item", kind) => self.response_item(kind, body),
            (b"event_msg", _) => self.event(record.item.as_deref().unwrap_or(body)),
            _ => {}
        }
    }

    fn meta(&mut self, body: &Body<'a>) {
        let names = ["source", "timestamp", "session_id", "parent_thread_id", "forked_from_id", "cwd", "git"];
        let [source, created_at, root, parent, forked_from, project, git] = names.map(|name| body.rare(name));
        let [version, ordinal] = ["cli_version", "subagent_history_start_ordinal"].map(|name| body.rare(name));
        let spawn = source.at("subagent.thread_spawn").cloned().unwrap_or_default();
        self.write(Event::Meta(Box::new(Meta {
            id: self.name(body.id),
            created_at: Timestamp::parse(created_at.text("").as_bytes()).or(self.record.time()),
            root: root.text(""),
            parent: spawn.get("parent_thread_id").unwrap_or(&parent).text(""),
            forked_from: forked_from.text(""),
            has_base: body.rare("history_base").members().next().is_some(),
            first_own_ordinal: ordinal.number("").map(|ordinal| ordinal as u64),
            is_spawned: spawn.members().next().is_some(),
            helper: source.first_text(&["subagent", "subagent.other", "internal"]),
            nickname: spawn.text("agent_nickname"),
            role: spawn.first_text(&["agent_role", "agent_type"]),
            agent_path: spawn.text("agent_path"),
            project: project.text(""),
            branch: git.text("branch"),
            version: version.text(""),
            instruction_chars: body.definition_chars,
        })));
    }

    /// An event, or the item of an `item_completed`: a file has one spelling or the other.
    fn event(&mut self, body: &Body<'a>) {
        let (record, number) = (self.record, self.number);
        let row = || record.key(0, number);
        match body.kind() {
            b"task_started" | b"turn_started" => {
                let (id, ordinal, window) = (self.name(body.turn_id), record.ordinal, body.window);
                self.write(Event::TurnStart { id, ordinal, window });
            }
            b"task_complete" | b"turn_complete" => {
                let error = error_message(body.rare("error").first_text(&["message", "", "codex_error_info"]));
                let status = if error.is_empty() { Status::Completed } else { Status::Failed };
                let (error, has_answer) = (&preview(&error, EXCERPT_BYTES), !body.message.is_empty());
                self.write(Event::TurnEnd { status, error, has_answer, row: row() });
            }
            b"turn_aborted" => {
                self.write(Event::TurnEnd { status: Status::Interrupted, error: "", has_answer: false, row: row() });
            }
            b"error" => {
                let message = &error_message(self.start(body.message));
                self.write(Event::ApiError { message, row: row() });
            }
            b"token_count" => {
                let Some(last) = body.usage else { return };
                let running_total = body.running_total.unwrap_or(last).fingerprint();
                let (usage, size_estimate, window) = (last.usage(), last.total, body.window);
                self.write(Event::TokenCount { usage, running_total, size_estimate, window });
            }
            b"user_message" | b"UserMessage" => {
                let reviewed =
                    body.pieces.iter().map(|piece| piece.text).chain([body.message]).find_map(reviewed_thread);
                let (text, reviewed) = (self.start(body.first_text()), reviewed.unwrap_or_default());
                self.write(Event::Prompt { text, reviewed, row: row() });
            }
            b"entered_review_mode" | b"EnteredReviewMode" => {
                self.write(Event::ReviewStart { subject: self.start(body.message), row: row() });
            }
            b"sub_agent_activity" | b"SubAgentActivity" => {
                let (kind, agent) = (body.rare("kind"), body.rare("agent_thread_id"));
                if let kind @ ("started" | "interacted") = kind.text("") {
                    let (call, agent, is_spawn) = (self.name(body.id), agent.text(""), kind == "started");
                    self.write(Event::Dispatch { call, agent, is_spawn });
                }
            }
            kind if tools::is_step(kind) => {
                let Verdict { outcome, error, .. } = tools::step_verdict(body);
                let text = tools::command_text(&body.rare("command"));
                let (id, error) = (self.name(body.call_id.or(body.id)), &preview(&error, EXCERPT_BYTES));
                self.write(Event::Step { id, command: command(&text), outcome, error });
            }
            _ => {}
        }
    }

    fn response_item(&mut self, kind: &[u8], body: &Body<'a>) {
        match kind {
            b"message" if body.role.raw() == b"assistant" => {
                let (text, row) = (self.start(body.first_text()), self.record.key(0, self.number));
                self.write(Event::Reply { text, chars: body.size().chars, row });
            }
            b"message" => self.message(body),
            b"reasoning" => self.write(Event::Thought { chars: body.size().chars }),
            b"additional_tools" => self.write(Event::ToolDefinitions { chars: body.definition_chars }),
            _ if kind.ends_with(b"_call") => self.call(kind, body),
            _ if kind.ends_with(b"_output") => self.result(body),
            _ => {}
        }
    }

    fn message(&mut self, body: &Body<'a>) {
        for (index, piece) in body.pieces.iter().enumerate() {
            let start = self.texts.start(piece.text, injected::START_BYTES);
            let kind = injected::classify(start, piece.text, body.role.raw() == b"user");
            let row = self.record.key(index, self.number);
            self.write(Event::Text { kind, size: piece.size(), row });
            match kind {
                Injected::Reminder("skills_instructions") | Injected::Instructions(_) => {
                    self.write(Event::SkillsOffered(injected::skills_offered(self.texts.whole(piece.text))));
                }
                Injected::Report(agent) => {
                    let notice =
                        Node::from_json(between(self.texts.whole(piece.text), ">", "</subagent_notification>"));
                    notice.iter().filter_map(|it| it.get("status")).for_each(|state| self.agent_end(agent, state));
                }
                // Before there were events, nothing else told a prompt.
                Injected::Unknown if !self.record.has_payload => {
                    self.write(Event::Prompt { text: start, reviewed: "", row });
                }
                _ => {}
            }
        }
    }

    fn mail(&mut self, body: &Body<'a>) {
        let (kind, text) = injected::mail(body, self.texts.start(body.first_text(), 4 * EXCERPT_BYTES));
        let (sender, row) = (self.name(body.author), self.record.key(0, self.number));
        self.write(Event::Mail { sender, is_task: kind == "NEW_TASK", text, size: body.size(), row });
        if kind == "FINAL_ANSWER" {
            let error = text.strip_prefix("Agent errored: ").map(error_message);
            let status = if error.is_some() { Status::Failed } else { Status::Completed };
            self.write(Event::AgentEnd { agent: sender, status, text: error.as_deref().unwrap_or(text) });
        }
    }

    fn agent_end(&mut self, agent: &str, state: &Node) {
        if let Some((status, text)) = injected::agent_end(state) {
            let text = if status == Status::Failed { &error_message(text) } else { text };
            self.write(Event::AgentEnd { agent, status, text: &preview(text, EXCERPT_BYTES) });
        }
    }

    fn call(&mut self, kind: &[u8], body: &Body<'a>) {
        let call = Invocation::of(kind, body);
        let (id, (action, subject)) = (tools::call_id(self.record, self.number), call.action());
        let target = if action == Action::Edit { call.target() } else { preview(&call.target(), EXCERPT_BYTES) };
        // A command is the same call however long it may wait and whatever reason is given for it.
        let input = if call.name == "exec" || call.commands.is_empty() { &call.source } else { &call.commands[0] };
        self.write(Event::Call(Box::new(CallFact {
            id: &id,
            name: &call.name,
            target: &target,
            action,
            subject,
            input_hash: hash(input.as_bytes(), hash(call.arguments.text("workdir").as_bytes(), 0)),
            chars: body.input.len() as u64,
            is_hosted: tools::is_hosted(kind),
            is_web_search: kind == b"web_search_call" && call.arguments.text("type") == "search",
            commands: call.commands.iter().map(|text| command(text)).collect(),
            edited_skills: call.patched_files.iter().filter_map(|path| skill_of_path(path)).collect(),
            plan: call.plan.as_ref().map(|plan| plan.iter().map(|(step, status)| (step.as_str(), *status)).collect()),
        })));
        if call.name == "send_input" {
            self.write(Event::Dispatch {
                call: &id,
                agent: call.arguments.first_text(&["target", "id"]),
                is_spawn: false,
            });
        }
    }

    fn result(&mut self, body: &Body<'a>) {
        let Verdict { outcome, error, commands_ok } = tools::verdict(body);
        let (call, error) = (self.name(body.call_id), &preview(&error, EXCERPT_BYTES));
        self.write(Event::Result { call, outcome, error, size: body.size(), commands_ok });

        let text = body.first_text();
        let is_about_agents = |key: &&str| text.raw().get(3..).is_some_and(|rest| rest.starts_with(key.as_bytes()));
        if outcome == Outcome::Done && ["agent_id", "task_name", "nickname", "status"].iter().any(is_about_agents) {
            let result = Node::from_json(self.texts.whole(text)).unwrap_or_default();
            let agent = result.first_text(&["agent_id", "task_name"]);
            if !agent.is_empty() {
                self.write(Event::Dispatch { call, agent, is_spawn: true });
            }
            result.each("status").for_each(|(agent, state)| self.agent_end(&agent, &state));
        }
    }
}

fn command(text: &str) -> Command<'_> {
    let skills =
        if text.contains("SKILL.md") || text.contains("openskills") { skills_of_command(text) } else { vec![] };
    Command { hash: hash(text.as_bytes(), 0), skills }
}

/// An old guardian names the thread that it checks only in its prompt.
fn reviewed_thread(text: Text<'_>) -> Option<&str> {
    const BEFORE: &[u8] = b"Reviewed Codex session id: ";
    let rest = &text.raw()[memchr::memmem::rfind(text.raw(), BEFORE)? + BEFORE.len()..];
    str::from_utf8(rest.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'-').next()?).ok()
}
