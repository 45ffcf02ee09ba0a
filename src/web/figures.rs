//! What the engine gives of its sessions, with their text or without. Where ids are left out, all are meant.

use super::engine::Engine;
use super::{from_js, to_js};
use crate::export::{self, ExportOptions};
use crate::model::{Session, SessionSummary, Timestamp};
use crate::pipeline::linked::Linked;
use crate::pipeline::summary::summarise;
use crate::{analysis, formats};
use js_sys::{Function, Uint8Array};
use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use wasm_bindgen::prelude::*;

const PIECE_BYTES: usize = 256 << 10;

#[wasm_bindgen(typescript_custom_section)]
const WRITE: &str = "export type Write = (piece: Uint8Array<ArrayBuffer>) => void";

#[wasm_bindgen]
impl Engine {
    /// Newest first.
    #[wasm_bindgen(js_name = sessionIds)]
    pub fn session_ids(&self) -> Vec<String> {
        self.library.chosen(None).into_iter().map(|linked| linked.outline.summary.id.clone()).collect()
    }

    /// As JSON.
    #[wasm_bindgen(js_name = writeSummaries)]
    pub fn write_summaries(
        &self,
        ids: Vec<String>,
        has_text: bool,
        #[wasm_bindgen(unchecked_param_type = "Write")] write: &Function,
    ) -> Result<(), JsValue> {
        let chosen = self.library.chosen(Some(&ids)).into_iter().filter(|linked| has_text || linked.is_whole());
        let summaries: Vec<_> = chosen.map(|linked| summary(linked, has_text)).collect();
        in_pieces(write, |out| Ok(serde_json::to_writer(out, &summaries)?))
    }

    /// As JSON, which is `null` if there is no such session.
    #[wasm_bindgen(js_name = writeSession)]
    pub fn write_session(
        &self,
        id: &str,
        has_text: bool,
        #[wasm_bindgen(unchecked_param_type = "Write")] write: &Function,
    ) -> Result<(), JsValue> {
        let session = self.library.session(id).map(|session| shown(session, has_text));
        in_pieces(write, |out| match session {
            Some(session) => export::write_session(&session, out),
            None => out.write_all(b"null"),
        })
    }

    #[wasm_bindgen(js_name = writeExport)]
    pub fn write_export(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] format: JsValue,
        ids: Option<Vec<String>>,
        has_text: bool,
        #[wasm_bindgen(unchecked_param_type = "Write")] write: &Function,
    ) -> Result<(), JsValue> {
        let (format, options) = (from_js(format)?, ExportOptions::with_text(has_text));
        let (totals, sessions) = (self.library.totals(ids.as_deref()), self.library.sessions(ids.as_deref()));
        in_pieces(write, |out| export::export(format, &totals, &sessions, options, out))
    }

    /// A report without its sessions.
    #[wasm_bindgen(unchecked_return_type = "Model.Report")]
    pub fn totals(&self, ids: Option<Vec<String>>, has_text: bool) -> Result<JsValue, JsValue> {
        let totals = self.library.totals(ids.as_deref());
        to_js(&if has_text { totals } else { export::summary_without_text(&totals) })
    }

    /// `day_of` takes milliseconds since 1970.
    #[wasm_bindgen(unchecked_return_type = "Model.Overview")]
    pub fn overview(&self, ids: Option<Vec<String>>, has_text: bool, day_of: &Function) -> Result<JsValue, JsValue> {
        let mut day_of = |time: Timestamp| {
            let day = day_of.call1(&JsValue::NULL, &(time.millis() as f64).into());
            day.ok().and_then(|day| day.as_string()).unwrap_or_default()
        };
        to_js(&self.with_sessions(ids, has_text, |sessions| analysis::overview(sessions, &mut day_of)))
    }

    #[wasm_bindgen(unchecked_return_type = "Model.Profile")]
    pub fn profile(
        &self,
        ids: Option<Vec<String>>,
        has_text: bool,
        agent_id: Option<String>,
    ) -> Result<JsValue, JsValue> {
        to_js(&self.with_sessions(ids, has_text, |sessions| {
            analysis::profile(sessions, agent_id.as_deref(), formats::remedies)
        }))
    }

    fn with_sessions<T>(&self, ids: Option<Vec<String>>, has_text: bool, add_up: impl FnOnce(&[&Session]) -> T) -> T {
        let sessions = self.library.sessions(ids.as_deref());
        let sessions: Vec<_> = sessions.into_iter().map(|session| shown(session, has_text)).collect();
        add_up(&sessions.iter().map(Cow::as_ref).collect::<Vec<_>>())
    }
}

#[wasm_bindgen(js_name = nameWithoutText)]
pub fn name_without_text(name: &str) -> String {
    export::name_without_text(name)
}

fn shown(session: &Session, has_text: bool) -> Cow<'_, Session> {
    if has_text { Cow::Borrowed(session) } else { Cow::Owned(export::session_without_text_with_ids(session)) }
}

fn summary(linked: &Linked, has_text: bool) -> Cow<'_, SessionSummary> {
    let summary = &linked.outline.summary;
    if has_text { Cow::Borrowed(summary) } else { Cow::Owned(summarise(&shown(linked.session(), false), summary)) }
}

/// Hands what is written to a JavaScript function, so that no buffer has to hold it all. Throws what that throws.
fn in_pieces(write: &Function, produce: impl FnOnce(&mut BufWriter<Pieces>) -> io::Result<()>) -> Result<(), JsValue> {
    let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces { write, thrown: None });
    let result = produce(&mut out).and_then(|()| out.flush());
    let (pieces, _) = out.into_parts();
    result.map_err(|error| pieces.thrown.unwrap_or_else(|| JsError::from(error).into()))
}

struct Pieces<'a> {
    write: &'a Function,
    thrown: Option<JsValue>,
}

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.thrown = self.write.call1(&JsValue::NULL, &Uint8Array::from(bytes)).err();
        if self.thrown.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
