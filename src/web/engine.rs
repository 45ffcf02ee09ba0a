//! The library, as JavaScript holds it.

use super::memory::make_room;
use super::{from_js, read_settings, to_js};
use crate::formats::LogFile;
use crate::pipeline::keep::Keeper;
use crate::{Digest, Library};
use js_sys::Date;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    pub(super) library: Library,
    pub(super) keeper: Option<Keeper>,
    is_linked: bool,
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

    pub fn add(&mut self, digest: Vec<u8>) -> Result<(), JsValue> {
        self.add_whole(digest, JsValue::UNDEFINED)
    }

    /// With the stamp of a file that was read to its end, a kept library can cache the digest.
    #[wasm_bindgen(js_name = addWhole)]
    pub fn add_whole(
        &mut self,
        digest: Vec<u8>,
        #[wasm_bindgen(unchecked_param_type = "Stamp | undefined")] stamp: JsValue,
    ) -> Result<(), JsValue> {
        make_room();
        let digest = Digest::decode(digest).map_err(JsError::from)?;
        match &mut self.keeper {
            Some(keeper) => keeper.add(&mut self.library, digest, from_js(stamp)?),
            None => self.library.add(digest),
        }
        Ok(())
    }

    /// The file is gone. A kept library holds on to what it said.
    pub fn remove(&mut self, path: &str) {
        match &mut self.keeper {
            Some(keeper) => keeper.set_open(&mut self.library, path, false),
            None => self.library.remove(path),
        }
    }

    /// As if the file had never been added.
    #[wasm_bindgen(js_name = takeBack)]
    pub fn take_back(&mut self, path: &str) {
        match &mut self.keeper {
            Some(keeper) => keeper.remove(&mut self.library, path),
            None => self.library.remove(path),
        }
    }

    /// Notes a folder that could not be listed, or with no reason that it now can.
    #[wasm_bindgen(js_name = noteFolder)]
    pub fn note_folder(&mut self, path: &str, reason: Option<String>) {
        self.library.note("unreadable-folder", path, reason.map(|reason| format!("It could not be opened: {reason}")));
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
        let mut goes_on = |id: &str| {
            make_room();
            ids.push(id.to_owned());
            Date::now() < deadline
        };
        self.is_linked = match &mut self.keeper {
            Some(keeper) => keeper.link(&mut self.library, &mut goes_on),
            None => self.library.link(&mut Library::put_session, &mut goes_on),
        };
        ids
    }

    /// Whether the last `link` got through all there was.
    #[wasm_bindgen(getter, js_name = isLinked)]
    pub fn is_linked(&self) -> bool {
        self.is_linked
    }

    /// Whether any of these files is a log or a report of some session.
    #[wasm_bindgen(js_name = hasSessionIn)]
    pub fn has_session_in(&self, paths: Vec<String>) -> bool {
        self.library.has_session_in(&paths.iter().map(String::as_str).collect())
    }

    /// The files that a kept library has, but that are not open.
    #[wasm_bindgen(js_name = closedPaths)]
    pub fn closed_paths(&self) -> Vec<String> {
        self.library.closed.iter().cloned().collect()
    }
}

#[wasm_bindgen(js_name = noLogsMessage)]
pub fn no_logs_message() -> String {
    crate::pipeline::totals::no_logs().message
}
