//! The engine's side of a kept library. [`Keeper`] says what each step means.

use super::engine::Engine;
use super::memory::make_room;
use super::{from_js, to_js};
use crate::Library;
use crate::pipeline::keep::Keeper;
use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
import type { Stamp } from '../../js/input/tree.js'
import type { Area } from '../../js/library/storage.js'";

#[wasm_bindgen]
impl Engine {
    /// `unique` is random, and goes into the names of records.
    #[wasm_bindgen(js_name = startKeeping)]
    pub fn start_keeping(&mut self, unique: String) {
        self.keeper = Some(Keeper::new(&self.library, unique));
    }

    #[wasm_bindgen(js_name = restoreIndex)]
    pub fn restore_index(&mut self, bytes: Vec<u8>) {
        self.keep(|keeper, library| keeper.restore_index(library, bytes));
    }

    #[wasm_bindgen(js_name = listHistory)]
    pub fn list_history(&mut self, names: Vec<String>) {
        self.keep(|keeper, _| keeper.list_history(&names));
    }

    /// Gives the session's id, and throws if a later release wrote the record.
    #[wasm_bindgen(js_name = restoreRecord)]
    pub fn restore_record(&mut self, name: String, bytes: Vec<u8>) -> Result<Option<String>, JsError> {
        let restored = self.keep(|keeper, library| Some(keeper.restore_record(library, name, bytes)));
        restored.unwrap_or(Ok(None)).map_err(|version| {
            JsError::new(&format!("a newer sidetrace wrote it (history version {version}). Update sidetrace"))
        })
    }

    /// Decodes a restored session now, so that the first figure over all of them does not take one long turn.
    #[wasm_bindgen(js_name = decodeSession)]
    pub fn decode_session(&self, id: &str) {
        self.library.session(id);
    }

    #[wasm_bindgen(js_name = finishHistory)]
    pub fn finish_history(&mut self) -> Vec<String> {
        self.keep(Keeper::finish_history)
    }

    #[wasm_bindgen(js_name = restoreDigest)]
    pub fn restore_digest(&mut self, name: String, bytes: Vec<u8>) {
        self.keep(|keeper, library| keeper.restore_digest(library, name, bytes));
    }

    #[wasm_bindgen(js_name = finishRestoring)]
    pub fn finish_restoring(&mut self) {
        self.keep(Keeper::finish_restoring);
    }

    #[wasm_bindgen(getter, js_name = isCurrent)]
    pub fn is_current(&self) -> bool {
        self.keeper.as_ref().is_none_or(Keeper::is_current)
    }

    /// How the file was when its kept digest was made.
    #[wasm_bindgen(js_name = keptStamp, unchecked_return_type = "Stamp | undefined")]
    pub fn kept_stamp(&self, path: &str) -> Result<JsValue, JsValue> {
        // `to_js` would give null for no identity, which is not what a stamp of JavaScript's own has.
        Ok(serde_wasm_bindgen::to_value(&self.keeper.as_ref().and_then(|keeper| keeper.stamp(path)))?)
    }

    /// The file is there, and is as its kept digest has it.
    pub fn reopen(&mut self, path: &str) {
        self.keep(|keeper, library| keeper.set_open(library, path, true));
    }

    /// For a file that was read before keeping began.
    #[wasm_bindgen(js_name = noteRead)]
    pub fn note_read(
        &mut self,
        path: String,
        #[wasm_bindgen(unchecked_param_type = "Stamp")] stamp: JsValue,
    ) -> Result<(), JsValue> {
        let stamp = from_js(stamp)?;
        self.keep(|keeper, library| keeper.note_read(library, path, stamp));
        Ok(())
    }

    #[wasm_bindgen(js_name = noteInput)]
    pub fn note_input(&mut self) {
        self.keep(|keeper, _| keeper.note_input());
    }

    /// `change` must not throw.
    #[wasm_bindgen(js_name = nextBatch)]
    pub fn next_batch(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "(area: Area, name: string, bytes?: Uint8Array) => void")]
        change: &Function,
    ) -> bool {
        self.keep(|keeper, library| {
            keeper.next_batch(library, &mut |area, name, bytes| {
                let (area, bytes) = (to_js(&area).unwrap_or_default(), bytes.map(Uint8Array::from));
                let _ = change.call3(&JsValue::NULL, &area, &name.into(), &bytes.into());
            })
        })
    }

    #[wasm_bindgen(js_name = undoBatch)]
    pub fn undo_batch(&mut self) {
        self.keep(|keeper, _| keeper.undo_batch());
    }

    fn keep<T: Default>(&mut self, step: impl FnOnce(&mut Keeper, &mut Library) -> T) -> T {
        make_room();
        self.keeper.as_mut().map(|keeper| step(keeper, &mut self.library)).unwrap_or_default()
    }
}
