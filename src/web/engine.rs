//! The library, as JavaScript holds it.

use super::memory::make_room;
use super::{from_js, read_settings, to_js};
use crate::export::json_frame;
use crate::formats::LogFile;
use crate::model::Timestamp;
use crate::{Digest, ExportOptions, Library, overview};
use js_sys::{Date, Function, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    pub(super) library: Library,
    is_linked: bool,
    /// Reused, since growing a buffer costs more than filling it.
    json: Vec<u8>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Engine {
        Engine::default()
    }

    pub fn configure(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Model.Settings")] settings: JsValue,
    ) -> Result<(), JsValue> {
        Ok(self.library.configure(read_settings(settings)?).map_err(JsError::from)?)
    }

    pub fn add(&mut self, digest: Vec<u8>) -> Result<(), JsError> {
        make_room();
        self.library.add(Digest::decode(digest)?);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) {
        self.library.remove(path);
    }

    #[wasm_bindgen(js_name = noteFolder)]
    pub fn note_folder(&mut self, path: &str, reason: Option<String>) {
        self.library.note_folder(path, reason.as_deref());
    }

    /// While loading, `link` may leave the latest files for later.
    #[wasm_bindgen(js_name = setLoading)]
    pub fn set_loading(&mut self, is_loading: bool) {
        self.library.is_loading = is_loading;
    }

    #[wasm_bindgen(js_name = setLive)]
    pub fn set_live(&mut self, paths: Vec<String>) {
        self.library.set_live(paths);
    }

    #[wasm_bindgen(unchecked_return_type = "Boundary.Resume | null")]
    pub fn resume(&self, path: String) -> Result<JsValue, JsValue> {
        to_js(&self.library.resume(&LogFile { path, format: 0 }))
    }

    /// Links for about this long, and gives the ids of the sessions that changed or went away.
    pub fn link(&mut self, milliseconds: f64) -> Vec<String> {
        let (deadline, mut ids) = (Date::now() + milliseconds, Vec::new());
        self.is_linked = self.library.link(&mut |id| {
            make_room();
            ids.push(id.to_owned());
            Date::now() < deadline
        });
        ids
    }

    /// Whether the last `link` got through all there was.
    #[wasm_bindgen(getter, js_name = isLinked)]
    pub fn is_linked(&self) -> bool {
        self.is_linked
    }

    /// Newest first.
    #[wasm_bindgen(js_name = sessionIds)]
    pub fn session_ids(&self) -> Vec<String> {
        self.library.sessions(None).into_iter().map(|session| session.id.clone()).collect()
    }

    #[wasm_bindgen(js_name = sessionJson)]
    pub fn session_json(&mut self, id: &str) -> Option<Uint8Array> {
        self.json.clear();
        serde_json::to_writer(&mut self.json, self.library.session(id)?).ok()?;
        Some(self.json.as_slice().into())
    }

    /// The report's JSON before and after its sessions.
    #[wasm_bindgen(js_name = reportFrame)]
    pub fn report_frame(&self) -> Vec<Uint8Array> {
        let (head, tail) = json_frame(&self.library.totals(&self.library.sessions(None), true));
        vec![head.as_slice().into(), tail.as_slice().into()]
    }

    pub fn export(&self, format: JsValue, ids: Option<Vec<String>>, includes_text: bool) -> Result<Vec<u8>, JsValue> {
        let (options, mut out) = (ExportOptions::with_text(includes_text), Vec::new());
        self.library.write_export(from_js(format)?, ids.as_deref(), options, &mut out).map_err(JsError::from)?;
        Ok(out)
    }

    /// `day_of` takes milliseconds since 1970.
    #[wasm_bindgen(unchecked_return_type = "Model.Overview")]
    pub fn overview(&self, ids: Option<Vec<String>>, day_of: &Function) -> Result<JsValue, JsValue> {
        let mut day_of = |time: Timestamp| {
            let day = day_of.call1(&JsValue::NULL, &(time.millis() as f64).into());
            day.ok().and_then(|day| day.as_string()).unwrap_or_default()
        };
        to_js(&overview(&self.library.sessions(ids.as_deref()), &mut day_of))
    }
}
