//! Turns records into facts, one line at a time and with no memory that a later read would miss.

use super::facts::{Fact, Header, Origin, StatusNotice, end_status};
use super::record::{Record, id_hash};
use super::record_types::is_record_type;
use super::responses::{assistant, emit_window, model_call};
use super::user_text::{self, UserText, excerpt_of};
use super::{attachments, calls, hooks, notices, pull_requests, system_prompt};
use crate::format::{LineDigester, write_fact};
use crate::model::Status;
use crate::recording::{Copied, Size};
use crate::scan::{Cursor, Damage, Json, Place, Sink, Tally, Text, Texts, equal};

/// Few files have less, and growing to this size would take eight copies.
const FIRST_FACTS_BYTES: usize = 2 << 10;

#[derive(Default)]
pub struct FactWriter {
    out: Out,
    texts: Texts,
}

#[derive(Default)]
struct Out {
    facts: Vec<u8>,
    /// The last `Author` written, as source.
    author: Option<(Vec<u8>, Vec<u8>, Option<bool>)>,
    /// The last `Branch` written, as source.
    branch: Option<Vec<u8>>,
    has_origin: bool,
    has_teammate: bool,
}

impl Sink for FactWriter {
    type Record<'a> = Record<'a>;

    fn accept(&mut self, record: &Record, place: Place, tally: &mut Tally) {
        if !self.out.record(record, place.line, &self.texts) {
            tally.note(Damage::UnknownRecord, place.line);
        }
        if record.message.usage.as_ref().is_some_and(|usage| usage.has_bad_number) {
            tally.note(Damage::BadNumber, place.line);
        }
        if self.texts.reset() {
            tally.note(Damage::BadText, place.line);
        }
    }
}

impl LineDigester for FactWriter {
    fn take_facts(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.out.facts)
    }
}

impl Out {
    fn write(&mut self, fact: &Fact) {
        if self.facts.is_empty() {
            self.facts.reserve(FIRST_FACTS_BYTES);
        }
        write_fact(&mut self.facts, fact);
    }

    /// False for a record of an unknown type.
    fn record<'a>(&mut self, record: &Record<'a>, line: u64, texts: &'a Texts) -> bool {
        let is_agent = record.is_sidechain == Some(true) || !record.agent_id.is_empty();
        match record.kind() {
            _ if record.is_hook => hooks::facts(record.raw, texts, &mut |fact| self.write(&fact)),
            b"user" | b"assistant" | b"system" | b"attachment" | b"queue-operation" | b"progress" => {
                // Any record of an agent may be a link in its chain of parents. Others matter only for their facts.
                let mut has_header = is_agent || matches!(record.kind(), b"user" | b"assistant");
                if has_header {
                    self.begin(record, record, None, line, texts);
                }
                message(record, is_agent, texts, &mut |fact| {
                    if !std::mem::replace(&mut has_header, true) {
                        self.begin(record, record, None, line, texts);
                    }
                    self.write(&fact);
                });
                if !record.progress_agent_id.is_empty() && record.kind() == b"progress" {
                    let via = (texts.name(record.progress_agent_id), texts.name(record.parent_tool_use_id));
                    let nested = record.progress.as_deref().filter(|nested| nested.kind() != b"progress");
                    self.begin(record, nested.unwrap_or(record), Some(via), line, texts);
                    nested.into_iter().for_each(|nested| message(nested, true, texts, &mut |fact| self.write(&fact)));
                }
            }
            kind => return bookkeeping(kind, record, texts, &mut |fact| self.write(&fact)),
        }
        true
    }

    /// `inner` is `record` itself, or the record nested in it.
    fn begin<'a>(
        &mut self,
        record: &Record<'a>,
        inner: &Record,
        via: Option<(&str, &str)>,
        line: u64,
        texts: &'a Texts,
    ) {
        let (session, agent, is_sidechain) = (record.session_id, record.agent_id, record.is_sidechain);
        if self
            .author
            .as_ref()
            .is_none_or(|last| !equal(&last.0, session.raw()) || !equal(&last.1, agent.raw()) || last.2 != is_sidechain)
        {
            self.author = Some((session.raw().to_vec(), agent.raw().to_vec(), is_sidechain));
            self.write(&Fact::Author {
                session: texts.quiet_name(session),
                agent: texts.quiet_name(agent),
                is_sidechain,
            });
        }
        // A record that says nothing of where it was made, such as a queue's, does not leave the branch.
        let says_where = !record.cwd.or(record.branch).is_empty();
        if says_where && self.branch.as_ref().is_none_or(|last| !equal(last, record.branch.raw())) {
            self.branch = Some(record.branch.raw().to_vec());
            let is_detached = record.branch.raw() == b"HEAD";
            self.write(&Fact::Branch(if is_detached { "" } else { texts.quiet_name(record.branch) }));
        }
        let is_teammate = !record.agent_name.is_empty() && !record.team_name.is_empty();
        if !self.has_origin && !record.cwd.or(record.version).is_empty() || !self.has_teammate && is_teammate {
            self.has_origin |= !record.cwd.is_empty();
            self.has_teammate |= is_teammate;
            let [cwd, branch, version, team, teammate] =
                [record.cwd, record.branch, record.version, record.team_name, record.agent_name]
                    .map(|text| texts.quiet_name(text));
            self.write(&Fact::Origin(Origin { cwd, branch, version, team, teammate }));
        }
        let copy = match () {
            _ if record.is_forked => Copied::Forked,
            _ if record.session_kind.raw() == b"bg" => Copied::Perhaps,
            _ => Copied::No,
        };
        let (uuid, at) = (inner.uuid_hash(), inner.timestamp());
        self.write(&Fact::Record(Header {
            key: inner.key(uuid, at, line),
            uuid,
            parent: if is_sidechain == Some(false) { 0 } else { inner.parent_hash() },
            at: at.or_else(|| record.timestamp()),
            copy,
            first_session: id_hash(record.request_session_id),
            via,
        }));
    }
}

fn message<'a>(record: &Record<'a>, is_agent: bool, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    match record.kind() {
        b"assistant" => assistant(record, is_agent, texts, emit),
        b"user" => {
            for block in record.message.blocks.iter().filter(|block| block.is_result()) {
                calls::result(record, block, texts, emit);
            }
            user_text::facts(record, is_agent, texts, emit);
            if let Some(creation) = pull_requests::creation(record, texts) {
                emit(creation);
            }
        }
        b"system" => system(record, texts, emit),
        b"attachment" => {
            attachment(record, texts, emit);
            attachments::inputs(record, texts, emit);
        }
        b"queue-operation" => queued(record, record.content, texts, emit),
        _ => {}
    }
}

fn system<'a>(record: &Record<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let mut source = Cursor::new(record.raw);
    match record.subtype.raw() {
        b"compact_boundary" => {
            let [trigger, before, after, duration] = source.member(b"compactMetadata", |metadata| {
                metadata.words(["trigger", "preTokens", "postTokens", "durationMs"])
            });
            emit(Fact::Compaction {
                is_automatic: trigger.raw() == b"auto",
                before: before.count(),
                after: after.count(),
                duration_ms: duration.count(),
            });
        }
        b"turn_duration" | b"stop_hook_summary" => emit(Fact::TurnEnd),
        b"api_error" => emit(Fact::ApiError { text: excerpt_of(texts, retry_reason(record)), is_final: false }),
        b"local_command" => {
            let text = texts.whole(record.content);
            match UserText::of(record, record.content) {
                UserText::Command => user_text::command(text, None, "", false, emit),
                _ => user_text::command_output(text, texts, emit),
            }
            user_text::input(
                UserText::of(record, record.content),
                record.content,
                Size::text(record.content.chars()),
                texts,
                emit,
            );
            let [model, size] = source.member(b"contextUsage", |usage| usage.words(["model", "raw_max_tokens"]));
            if let Some(tokens) = size.count().filter(|&tokens| tokens > 0) {
                emit(Fact::Window { model: texts.name(model), tokens });
            }
        }
        _ => {}
    }
}

/// The error of a retried request is the client's exception as it was thrown, wrapped to varying depth.
pub fn retry_reason<'a>(record: &Record<'a>) -> Text<'a> {
    let (mut source, mut reason) = (record.raw, record.content);
    for _ in 0..4 {
        let [error, cause] = [b"error", b"cause"].map(|name| Cursor::new(source).member(name, Json::raw));
        source = if error.starts_with(b"{") { error } else { cause };
        let [message, code, status] = Cursor::new(source).words(["message", "code", "status"]);
        reason = message.or(code).or(reason).or(status);
    }
    reason
}

fn attachment<'a>(record: &Record<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let source = || Cursor::new(record.attachment.raw);
    match record.attachment.kind.raw() {
        b"queued_command" => queued(record, user_text::queued_prompt(record), texts, emit),
        b"model" => emit_window(source().member(b"identity", |json| json.member(b"modelId", Json::text)), texts, emit),
        b"skill_listing" => {
            let mut names = 0;
            source().member(b"names", |list| {
                list.array(|name| {
                    names += 1;
                    emit(Fact::Offered(texts.name(name.text())));
                });
            });
            if names == 0 {
                // Before 2.1.149 there is only the text: "- name: description" on each line.
                let listing = texts.whole(source().member(b"content", Json::text));
                let entries = listing.lines().filter_map(|line| line.strip_prefix("- "));
                let names = entries.map(|entry| entry.split_once(": ").unwrap_or((entry, "")));
                let mut names: Vec<_> = names.filter(|(name, _)| !name.contains(' ')).collect();
                // A description may have a list of its own, whose words are no names.
                if source().member(b"skillCount", Json::count).is_some_and(|count| count < names.len() as u64) {
                    names.retain(|(_, description)| !description.is_empty());
                }
                names.into_iter().for_each(|(name, _)| emit(Fact::Offered(name)));
            }
        }
        b"agent_listing_delta" => source()
            .member(b"addedTypes", |list| list.array(|name| emit(Fact::AgentTypeOffered(texts.name(name.text()))))),
        b"deferred_tools_delta" => {
            source().member(b"addedNames", |list| list.array(|name| emit(Fact::DeferredTool(id_hash(name.text())))))
        }
        b"max_turns_reached" => emit(Fact::TurnLimit),
        b"model_call" => model_call(source(), texts, emit),
        _ => {}
    }
}

fn queued<'a>(record: &Record<'a>, text: Text<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    match UserText::of(record, text) {
        UserText::Notification => notices::notifications(texts.whole(text), emit),
        UserText::Teammate => notices::teammate_notices(texts.whole(text), emit),
        _ => {}
    }
}

/// Records that stand outside the conversation. False for an unknown type.
fn bookkeeping<'a>(kind: &[u8], record: &Record<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) -> bool {
    let mut source = Cursor::new(record.raw);
    let title = |rank, leaf| Fact::Title { rank, text: excerpt_of(texts, record.content), leaf };
    match kind {
        b"summary" => emit(title(1, id_hash(source.member(b"leafUuid", Json::text)))),
        b"ai-title" => emit(title(2, 0)),
        b"custom-title" => emit(title(3, 0)),
        b"cost-state" => {
            source.member(b"totalCostUSD", Json::number).into_iter().for_each(|usd| emit(Fact::LoggedCost(usd)))
        }
        b"api-request-shape" => emit(system_prompt::fact(record)),
        b"fork-context-ref" => emit(Fact::Fork),
        b"pr-link" => {
            if let Some(link) = pull_requests::link(record, texts) {
                emit(link);
            }
        }
        // A workflow's journal.
        b"result" | b"failed" | b"error" | b"killed" | b"stopped" | b"cancelled" | b"aborted" => {
            let (agent, status) = (texts.name(record.agent_id), end_status(kind).unwrap_or(Status::Completed));
            let text = excerpt_of(texts, source.member(b"error", Json::text));
            emit(Fact::StatusNotice(StatusNotice { agent, status, text, ..StatusNotice::default() }));
        }
        b"launched" | b"started" | b"skipped" => {}
        _ => return is_record_type(kind),
    }
    true
}
