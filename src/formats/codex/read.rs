//! Turns each line of a rollout into events.

use super::detail::{CallDetail, Detail, Meta, TokenCount, TurnStart};
use super::injected::{self, Injected, between};
use super::record::{self, Body, Piece, Record, Tokens};
use super::results::{self, Verdict};
use super::tools::{self, Invocation};
use crate::assemble::EXCERPT_BYTES;
use crate::assemble::rows::{field, image, markdown, plain};
use crate::assemble::values::error_message;
use crate::events::{Added, CompactionEvent, Event, EventReader, Events, RequestEvent, Stamp};
use crate::model::{Part, SkillSource, Status, Timestamp};
use crate::recording::{Key, Outcome, Size};
use crate::scan::{Damage, Node, Text, hash, preview};

pub struct Rollouts;

impl EventReader for Rollouts {
    type Record<'a> = Record<'a>;
    type Detail<'a> = Detail<'a>;

    fn read<'w, 'a: 'w>(record: &'w Record<'a>, events: &mut Events<'w, Self>) {
        let (outer, kind) = record.kinds();
        if !record::is_known(outer) && outer != b"index" || outer == b"response_item" && !record::is_known_item(kind) {
            events.note(Damage::UnknownRecord);
        }
        if record.body.usage.is_some_and(|tokens| tokens.has_bad_number) {
            events.note(Damage::BadNumber);
        }
        Line { record, events }.read(outer, kind);
    }

    fn source<'a>(record: &Self::Record<'a>) -> &'a [u8] {
        record.raw
    }
}

struct Line<'e, 'w, 'a> {
    record: &'w Record<'a>,
    events: &'e mut Events<'w, Rollouts>,
}

impl<'w, 'a: 'w> Line<'_, 'w, 'a> {
    fn stamp(&self, piece: usize) -> Stamp<'static> {
        Stamp::new(self.record.time(), self.record.key(piece, self.events.line()))
    }

    fn add(&mut self, event: Event, detail: Detail, body: impl FnOnce() -> Vec<Part>) {
        self.events.add_with(self.stamp(0), event, detail, body);
    }

    fn detail(&mut self, detail: Detail) {
        self.events.add_detail(self.record.time(), detail);
    }

    fn read(&mut self, outer: &[u8], kind: &'a [u8]) {
        let body = &self.record.body;
        match (outer, kind) {
            (b"inter_agent_communication", _) | (b"response_item", b"agent_message") => self.mail(body),
            (b"response_item", _) => self.response_item(kind, body),
            (b"session_meta", _) => self.meta(body),
            (b"index", _) | (b"event_msg", b"thread_name_updated") => {
                let (thread, title) = (self.events.name(body.id.or(body.thread_id)), self.events.name(body.message));
                self.detail(Detail::Title { thread, title });
            }
            (b"turn_context", _) | (b"event_msg", b"thread_settings_applied") => {
                // Settings that name no tier put the standard one back. A turn's context leaves it as it is.
                let states_tier = !body.service_tier.is_empty() || outer == b"event_msg";
                let tier = states_tier.then(|| self.events.name(body.service_tier));
                self.detail(Detail::Settings {
                    model: self.events.name(body.model),
                    tier,
                    result_limit: body.result_limit,
                });
            }
            (b"event_msg", _) => self.event(self.record.item.as_deref().unwrap_or(body)),
            (b"token_usage_record", _) => self.usage_record(body),
            (b"dynamic_tools_updated", _) => self.detail(Detail::ToolsChanged),
            (b"compacted", _) => {
                let response = (!body.response_id.is_empty()).then(|| Key(hash(body.response_id.raw(), 0)));
                let summary = Size { chars: body.message.raw().len() as u64, images: body.message.is_empty().into() };
                let compaction = Event::Compaction(CompactionEvent { summary, ..CompactionEvent::default() });
                self.add(compaction, Detail::WrittenBy(response), || {
                    vec![if body.message.is_empty() {
                        plain("The summary is encrypted.")
                    } else {
                        markdown(body.message.decode())
                    }]
                });
            }
            _ => {}
        }
    }

    fn meta(&mut self, body: &Body<'a>) {
        let names = ["source", "timestamp", "session_id", "parent_thread_id", "forked_from_id", "cwd", "git"];
        let [source, created_at, root, parent, forked_from, project, git] = names.map(|name| body.rare(name));
        let [version, ordinal] = ["cli_version", "subagent_history_start_ordinal"].map(|name| body.rare(name));
        let spawn = source.at("subagent.thread_spawn").cloned().unwrap_or_default();
        let instruction_chars = body.instructions.raw().len() as u64;
        let meta = Meta {
            id: self.events.name(body.id),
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
            instruction_chars,
        };
        let event = Event::Added { kind: Added::SystemPrompt, size: Size::text(instruction_chars) };
        self.add(event, Detail::Meta(Box::new(meta)), || parts(&[Piece::of_text(body.instructions)], |it| plain(it)));
    }

    fn usage_record(&mut self, body: &Body<'a>) {
        let Some(tokens) = body.usage else { return };
        let key = (!body.response_id.is_empty()).then(|| Key(hash(body.response_id.raw(), 0)));
        let (model, usage, thinking_tokens) = (self.events.name(body.model), tokens.usage(), tokens.reasoning);
        let request = RequestEvent { key, model, usage, thinking_tokens, ..RequestEvent::default() };
        let stamp = Stamp { time: self.record.time(), ..Stamp::default() };
        let thread = Detail::Thread(self.events.name(body.thread_id));
        self.events.add_with(stamp, Event::Request(Box::new(request)), thread, Vec::new);
    }

    /// An event, or the item of an `item_completed`: a file has one spelling or the other.
    fn event(&mut self, body: &Body<'a>) {
        match body.kind() {
            b"token_count" => self.detail(Detail::TokenCount(Box::new(TokenCount {
                usage: body.usage.map(Tokens::usage).unwrap_or_default(),
                thinking_tokens: body.usage.and_then(|last| last.reasoning),
                running_total: body.usage.map(|last| body.running_total.unwrap_or(last).fingerprint()),
                size_estimate: body.usage.map_or(0, |last| last.total),
                window: body.window,
                limits: body.limits.as_deref().copied().unwrap_or_default(),
            }))),
            b"task_started" | b"turn_started" => {
                let (id, ordinal) = (self.events.name(body.turn_id), self.record.ordinal);
                self.detail(Detail::TurnStart(TurnStart {
                    id,
                    ordinal,
                    started_at: body.started_at,
                    window: body.window,
                }));
            }
            b"task_complete" | b"turn_complete" => self.turn_end(body),
            b"turn_aborted" => self.add(Event::End { status: Status::Interrupted, error: "" }, Detail::None, Vec::new),
            b"error" => {
                let message = &error_message(self.events.start(body.message));
                let ending =
                    Detail::Ending { has_answer: false, is_refusal: is_refusal(&body.rare("codex_error_info")) };
                self.add(Event::Error { message }, ending, || vec![plain(error_message(&body.message.decode()))]);
            }
            b"user_message" | b"UserMessage" => {
                let mut texts = body.pieces.iter().map(|piece| piece.text).chain([body.message]);
                let reviewed = texts.find_map(injected::reviewed_thread).unwrap_or_default();
                let text = self.events.start(injected::request(body.first_text()));
                self.add(Event::Prompt { text, size: body.size(), label: "" }, Detail::Echo { reviewed }, || {
                    prompt(body)
                });
            }
            b"entered_review_mode" | b"EnteredReviewMode" => {
                let event =
                    Event::Prompt { text: self.events.start(body.message), size: Size::default(), label: "review" };
                self.add(event, Detail::ReviewStart, || prose(body));
            }
            b"thread_rolled_back" => {
                self.add(Event::Note { label: "undo" }, Detail::None, || vec![plain("The latest turns were undone.")]);
            }
            b"sub_agent_activity" | b"SubAgentActivity" => {
                let (kind, agent) = (body.rare("kind"), body.rare("agent_thread_id"));
                if let kind @ ("started" | "interacted") = kind.text("") {
                    let (call, agent, is_spawn) = (self.events.name(body.id), agent.text(""), kind == "started");
                    self.detail(Detail::Dispatch { call, agent, is_spawn });
                }
            }
            kind if results::is_step(kind) => {
                let Verdict { outcome, error, .. } = results::step_verdict(body);
                let text = tools::command_text(&body.rare("command"));
                let (id, error) = (self.events.name(body.call_id.or(body.id)), &preview(&error, EXCERPT_BYTES));
                self.detail(Detail::Step { id, command: tools::command(&text), outcome, error });
            }
            _ => {}
        }
    }

    fn turn_end(&mut self, body: &Body<'a>) {
        let logged = body.rare("error");
        let error = &error_message(logged.first_text(&["message", "", "codex_error_info"]));
        let status = if error.is_empty() { Status::Completed } else { Status::Failed };
        let (has_answer, is_refusal) =
            (!body.message.is_empty(), logged.get("codex_error_info").is_some_and(is_refusal));
        self.add(Event::End { status, error }, Detail::Ending { has_answer, is_refusal }, || {
            if error.is_empty() && !has_answer { vec![plain("The turn ended without a message.")] } else { Vec::new() }
        });
    }

    fn response_item(&mut self, kind: &'a [u8], body: &Body<'a>) {
        match kind {
            b"message" if body.role.raw() == b"assistant" => {
                let reply = Event::Reply { text: self.events.start(body.first_text()), chars: body.size().chars };
                self.add(reply, Detail::None, || prose(body));
            }
            b"message" => (0..body.pieces.len()).for_each(|index| self.message_piece(body, index)),
            b"reasoning" => {
                let chars = body.size().chars;
                // Most thoughts are only encrypted, and have no row to name.
                let stamp =
                    if chars == 0 { Stamp { time: self.record.time(), ..Stamp::default() } } else { self.stamp(0) };
                self.events.add(stamp, Event::Thought { chars }, || prose(body));
            }
            b"additional_tools" => {
                let event = Event::Added { kind: Added::SystemPrompt, size: body.size() };
                self.add(event, Detail::None, || vec![field("tools", String::from_utf8_lossy(body.tools))]);
            }
            _ if kind.ends_with(b"_call") => self.call(kind, body),
            _ if kind.ends_with(b"_output") => self.result(body),
            _ => {}
        }
    }

    /// Of a message that has the role of the user or the developer.
    fn message_piece(&mut self, body: &Body<'a>, index: usize) {
        let (piece, texts) = (body.pieces[index], self.events.texts);
        let start = texts.start(piece.text, injected::START_BYTES);
        let (stamp, size) = (self.stamp(index), piece.size());
        let injected = injected::classify(start, body.role.raw() == b"user");
        let path;
        let (kind, detail) = match injected {
            // Before there were events, nothing else told a prompt.
            Injected::Untagged if !self.record.has_payload => {
                let prompt = Event::Prompt { text: start, size, label: "" };
                return self.events.add(stamp, prompt, || parts(&[piece], |text| markdown(text)));
            }
            Injected::Untagged => (Added::Reminder("context"), Detail::Untagged),
            Injected::Skill(name) => (
                Added::Skill { name, source: Some(SkillSource::Typed), args: "", chars: piece.text.chars() },
                Detail::None,
            ),
            Injected::Instructions(folder) => {
                path = if folder.is_empty() { "AGENTS.md".to_owned() } else { format!("{folder}/AGENTS.md") };
                (Added::InstructionFile(&path), Detail::SkillsOffered(injected::skills_offered(piece.text, texts)))
            }
            Injected::Report(agent) => (Added::Report { sender: "", agent_type: "" }, Detail::Sender(agent)),
            Injected::Hook => (Added::Hook(""), Detail::None),
            Injected::Goal(tag) => {
                (Added::Reminder(tag), Detail::Goal(self.events.start(injected::objective(piece.text))))
            }
            Injected::Reminder(tag @ "skills_instructions") => {
                (Added::Reminder(tag), Detail::SkillsOffered(injected::skills_offered(piece.text, texts)))
            }
            Injected::Reminder(tag) => (Added::Reminder(tag), Detail::None),
        };
        self.events.add_with(stamp, Event::Added { kind, size }, detail, || parts(&[piece], |text| plain(text)));
        if let Injected::Report(agent) = injected {
            let notice = Node::from_json(between(texts.whole(piece.text), ">", "</subagent_notification>"));
            if let Some(state) = notice.as_ref().and_then(|notice| notice.get("status")) {
                self.agent_end(agent, state);
            }
        }
    }

    /// A task, an answer or any other message between agents.
    fn mail(&mut self, body: &Body<'a>) {
        let (kind, text) = injected::mail(body, self.events.texts.start(body.first_text(), 4 * EXCERPT_BYTES));
        let (sender, size) = (self.events.name(body.author), body.size());
        let (event, detail) = match kind {
            "NEW_TASK" => (Event::Prompt { text, size, label: sender }, Detail::None),
            _ => (Event::Added { kind: Added::Report { sender, agent_type: "" }, size }, Detail::Sender(sender)),
        };
        self.add(event, detail, || match injected::mail(body, &body.first_text().decode()).1 {
            "" => vec![plain("The message is encrypted.")],
            text => vec![markdown(text)],
        });
        if kind == "FINAL_ANSWER" {
            let error = text.strip_prefix("Agent errored: ").map(error_message);
            let status = if error.is_some() { Status::Failed } else { Status::Completed };
            self.detail(Detail::AgentEnd { agent: sender, status, text: error.as_deref().unwrap_or(text) });
        }
    }

    fn agent_end(&mut self, agent: &str, state: &Node) {
        if let Some((status, text)) = injected::agent_end(state) {
            let text = if status == Status::Failed { &error_message(text) } else { text };
            self.detail(Detail::AgentEnd { agent, status, text: &preview(text, EXCERPT_BYTES) });
        }
    }

    fn call(&mut self, kind: &'a [u8], body: &Body<'a>) {
        let call = Invocation::of(kind, body);
        // A hosted call may have no id.
        let made_up_id;
        let mut id = self.events.name(body.call_id.or(body.id));
        if id.is_empty() {
            made_up_id = self.stamp(0).row.id();
            id = &made_up_id;
        }
        let (stamp, target) = (Stamp::of_call(self.record.time(), id), call.target());
        let event = Event::Call(Box::new(call.event(id, &target, body.input.len() as u64)));
        let commands = call.commands.iter().map(|text| tools::command(text)).collect();
        self.events.add_with(stamp, event, Detail::Call(CallDetail { commands, poll: call.poll }), || call.parts());

        if matches!(kind, b"web_search_call" | b"image_generation_call") {
            let result = Event::Result { call: id, name: "", outcome: Outcome::Done, error: "", size: Size::default() };
            let is_web_search = kind == b"web_search_call" && call.arguments().text("type") == "search";
            self.events.add_with(stamp, result, Detail::Hosted { is_web_search }, Vec::new);
        } else if call.name == "send_input" {
            let agent = call.arguments().first_text(&["target", "id"]);
            self.detail(Detail::Dispatch { call: id, agent, is_spawn: false });
        }
    }

    fn result(&mut self, body: &Body<'a>) {
        let Verdict { outcome, error, mut detail } = results::verdict(body);
        detail.limit = body.result_limit;
        let call = self.events.name(body.call_id);
        let event = Event::Result { call, name: "", outcome, error: &error, size: body.size() };
        let stamp = Stamp::of_call(self.record.time(), call);
        self.events.add_with(stamp, event, Detail::Result(detail), || parts(&body.pieces, printed));

        let text = body.first_text();
        let is_about_agents = |key: &&str| text.raw().get(3..).is_some_and(|rest| rest.starts_with(key.as_bytes()));
        if outcome == Outcome::Done && ["agent_id", "task_name", "nickname", "status"].iter().any(is_about_agents) {
            let result = Node::from_json(self.events.texts.whole(text)).unwrap_or_default();
            let agent = result.first_text(&["agent_id", "task_name"]);
            if !agent.is_empty() {
                self.detail(Detail::Dispatch { call, agent, is_spawn: true });
            }
            result.each("status").for_each(|(agent, state)| self.agent_end(&agent, &state));
        }
    }
}

fn is_refusal(error_info: &Node) -> bool {
    error_info.text("") == "usage_limit_exceeded"
}

fn parts(pieces: &[Piece], of_text: fn(&str) -> Part) -> Vec<Part> {
    let part = |piece: &Piece| {
        if !piece.text.is_empty() {
            return Some(of_text(&piece.text.decode()));
        }
        let url = piece.image.decode();
        let (media_type, base64) = url.strip_prefix("data:")?.split_once(";base64,")?;
        image(media_type, base64)
    };
    pieces.iter().filter_map(part).collect()
}

fn prose(body: &Body) -> Vec<Part> {
    parts(&[&[Piece::of_text(body.message)], &body.pieces[..]].concat(), |text| markdown(text))
}

/// What the user typed comes first, since a row shows its start.
fn prompt(body: &Body) -> Vec<Part> {
    let (mut parts, whole) = (prose(body), body.first_text());
    let request = injected::request(whole);
    if request != whole {
        let before = Text::new(&whole.raw()[..whole.raw().len() - request.raw().len()]);
        parts.retain(|part| *part != markdown(whole.decode()));
        parts.splice(..0, [markdown(request.decode()), field("sent before it", before.decode())]);
    }
    parts
}

/// A command's output is often wrapped in JSON, where its lines cannot be read.
fn printed(text: &str) -> Part {
    let json = text.starts_with('{').then(|| Node::from_json(text)).flatten().unwrap_or_default();
    match (json.get("output"), json.first_text(&["exit_code", "metadata.exit_code"])) {
        (Some(output), code) if !code.is_empty() => field(format!("exit code {code}"), output.text("")),
        _ => plain(text),
    }
}
