//! The hook and the status line.

use super::{from_js, read_settings, to_js};
use crate::format::Entry;
use crate::live::state;
use crate::live::statusline::{self, Environment, FileEnd};
use crate::model::{Settings, Timestamp};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const DISK: &str = "
/** Synchronous file access that gives nothing in place of an error. */
export interface Disk {
  list(folder: string): Boundary.Entry[]
  end(path: string, bytes: number): { bytes: Uint8Array; isWhole: boolean; modified: number } | undefined
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Disk")]
    pub type Disk;

    #[wasm_bindgen(method)]
    fn list(this: &Disk, folder: &str) -> JsValue;

    #[wasm_bindgen(method)]
    fn end(this: &Disk, path: &str, bytes: f64) -> Option<End>;

    type End;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &End) -> Vec<u8>;

    #[wasm_bindgen(method, getter, js_name = isWhole)]
    fn is_whole(this: &End) -> bool;

    #[wasm_bindgen(method, getter)]
    fn modified(this: &End) -> f64;
}

impl statusline::Disk for Disk {
    fn list(&self, folder: &str) -> Vec<Entry> {
        from_js(Disk::list(self, folder)).unwrap_or_default()
    }

    fn end(&self, path: &str, bytes: u64) -> Option<FileEnd> {
        let end = Disk::end(self, path, bytes as f64)?;
        Some(FileEnd {
            bytes: end.bytes(),
            is_whole: end.is_whole(),
            modified: Timestamp::from_millis(end.modified() as i64),
        })
    }
}

fn now() -> Timestamp {
    Timestamp::from_millis(js_sys::Date::now() as i64).unwrap_or_default()
}

/// Null for a payload that says nothing new about a subagent.
#[wasm_bindgen(js_name = hookStateLine, unchecked_return_type = "Boundary.StateLine | null")]
pub fn hook_state_line(payload: &str, disk: &Disk, state_folder: &str) -> Result<JsValue, JsValue> {
    to_js(&state::state_line(payload, &Environment { disk, state_folder, now: now(), settings: &Settings::default() }))
}

#[wasm_bindgen(js_name = hookGate)]
pub fn hook_gate(
    payload: &str,
    disk: &Disk,
    #[wasm_bindgen(unchecked_param_type = "Model.Settings")] settings: JsValue,
) -> Result<Option<String>, JsValue> {
    Ok(statusline::gate(
        payload,
        &Environment { disk, state_folder: "", now: now(), settings: &read_settings(settings)? },
    ))
}

#[wasm_bindgen(js_name = statusLine, unchecked_return_type = "Boundary.StatusLine")]
pub fn status_line(
    payload: &str,
    disk: &Disk,
    #[wasm_bindgen(unchecked_param_type = "Model.Settings")] settings: JsValue,
    state_folder: &str,
) -> Result<JsValue, JsValue> {
    let environment = Environment { disk, state_folder, now: now(), settings: &read_settings(settings)? };
    to_js(&statusline::status_line(payload, &environment).unwrap_or_default())
}
