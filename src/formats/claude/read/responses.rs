//! The facts in what a model gave back: its usage, its text and its calls.

use super::facts::{Fact, Response, Stop, window_in_name};
use super::message::Block;
use super::record::{Record, id_hash};
use super::usage::LoggedUsage;
use super::user_text::excerpt_of;
use super::{calls, failures, limits};
use crate::assemble::arguments::size_of;
use crate::scan::{Cursor, Json, Text, Texts};
use smallvec::SmallVec;

/// From this version on, a whole response always has a stop reason.
const LOGS_STOP_REASON: [u32; 3] = [2, 1, 63];

pub fn assistant<'a>(record: &Record<'a>, is_agent: bool, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let message = &record.message;
    if message.is_synthetic() || record.is_api_error {
        let text = message.blocks.first().map_or("", |block| excerpt_of(texts, block.text));
        if record.is_api_error || text.starts_with("API Error") || failures::is_error(text) {
            emit(Fact::ApiError { text, is_final: true });
            if let Some(refusal) = limits::refusal(record.raw, text) {
                emit(Fact::Refusal(Box::new(refusal)));
            }
        }
        return;
    }
    let stop = match message.stop_reason.map(Text::raw) {
        Some(b"end_turn" | b"stop_sequence") => Stop::EndTurn,
        Some(b"") if record.is_at_least(LOGS_STOP_REASON) => Stop::Pending,
        Some(b"") | None => Stop::Unknown,
        Some(_) => Stop::Other,
    };
    let output_bytes = message.blocks.iter().map(|block| (block.text.raw().len() + block.input.len()) as u64).sum();
    let written = |block: &Block| match block.is_thinking() {
        // Thinking is often logged without its text, and must still be known to be there.
        true => block.text.chars().max(1),
        false if block.is_result() => 0,
        false => block.text.chars() + size_of(block.input, &[]).chars,
    };
    let blocks: SmallVec<[_; 4]> = message.blocks.iter().map(|block| (block, written(block))).collect();
    let response = Response {
        model: texts.name(message.model),
        stop,
        output_bytes,
        output_chars: blocks.iter().map(|(_, chars)| chars).sum(),
        thinking_chars: blocks.iter().filter(|(block, _)| block.is_thinking()).map(|(_, chars)| chars).sum(),
        ..Response::default()
    };
    emit_response(response, message.id, record.request_id, message.usage.as_ref(), texts, emit);
    emit_window(record.requested_model, texts, emit);
    if is_agent && record.attribution_agent.is_empty() && !record.attribution_skill.is_empty() {
        emit(Fact::UnderSkill(texts.name(record.attribution_skill)));
    }
    for (block, chars) in blocks {
        if block.is_call() {
            calls::call(block, chars, texts, emit);
        } else if block.is_result() {
            calls::result(record, block, texts, emit);
        } else if block.is_text() {
            emit(Fact::ReplyText(excerpt_of(texts, block.text)));
        }
    }
}

fn emit_response<'a>(
    mut response: Response<'a>,
    id: Text,
    request_id: Text,
    usage: Option<&LoggedUsage<'a>>,
    texts: &'a Texts,
    emit: &mut dyn FnMut(Fact),
) {
    response.id = id_hash(id.or(request_id));
    response.has_request_id = !request_id.is_empty();
    let Some(usage) = usage else { return emit(Fact::Response(response)) };
    let LoggedUsage { tokens, thinking_tokens, web_searches, is_fast, is_regional, .. } = *usage;
    let context_tokens = usage.context_tokens();
    response.model =
        usage.fallback_model().filter(|model| !model.is_empty()).map_or(response.model, |model| texts.name(model));
    emit(Fact::Response(Response {
        tokens: Some(tokens),
        thinking_tokens,
        context_tokens,
        web_searches,
        is_fast,
        is_regional,
        ..response
    }));
    for extra in usage.extras() {
        let is_compaction = extra.kind.raw() == b"compaction";
        emit(Fact::Extra {
            model: if is_compaction && extra.model.is_empty() { response.model } else { texts.name(extra.model) },
            tokens: extra.tokens,
            is_compaction,
        });
    }
}

pub fn emit_window(model: Text, texts: &Texts, emit: &mut dyn FnMut(Fact)) {
    if model.raw().ends_with(b"]")
        && let Some((model, tokens)) = window_in_name(texts.name(model))
    {
        emit(Fact::Window { model, tokens });
    }
}

pub fn model_call<'a>(mut attachment: Cursor<'a>, texts: &'a Texts, emit: &mut dyn FnMut(Fact)) {
    let is_compaction = { attachment }.member(b"source", Json::text).raw() == b"compact";
    attachment.object(|json, key| match (key, json.raw()) {
        (b"sent", sent) => {
            let mut owner = None;
            let runs = Cursor::new(sent).member(b"from", |from| from.member(b"runs", Json::raw));
            Cursor::new(runs).array(|run| owner = owner.or(Some(run.member(b"agentId", Json::text))));
            let model = Cursor::new(sent).member(b"model", Json::text);
            emit(Fact::SideCall { owner: texts.name(owner.unwrap_or_default()), model: texts.name(model) });
        }
        (b"came", came) => {
            let mut usage = LoggedUsage::default();
            Cursor::new(came).member(b"usage", |json| usage.fill(json, true));
            let request_id = Cursor::new(came).member(b"requestId", Json::text);
            let response = Response { stop: Stop::Other, is_compaction, ..Response::default() };
            let usage = (usage.tokens.prompt() > 0).then_some(&usage);
            emit_response(response, Text::default(), request_id, usage, texts, emit);
        }
        _ => {}
    });
}
