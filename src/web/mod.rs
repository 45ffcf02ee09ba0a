//! The wasm exports. They are private to the npm package, which puts its own API in front of them.
//!
//! A call crosses the boundary like this: JavaScript lists a folder (`folder`), asks `choose` what to open, and sends
//! each file to a worker. There a `Task` takes its bytes, either written into `input` or pulled from a Blob (`blob`),
//! and gives a digest as bytes. The `Engine` on the main thread links digests and hands sessions over as JSON text,
//! which measures no slower than building objects and can be written out without ever becoming any.
//!
//! With `--cfg live_only` only `live` is exported. The status line and the hook load that smaller module, because most
//! of their time is V8 setting the wasm up.

#[cfg(not(live_only))]
mod blob;
#[cfg(not(live_only))]
mod engine;
#[cfg(not(live_only))]
mod folder;
mod live;
#[cfg(not(live_only))]
mod memory;
#[cfg(not(live_only))]
mod tail;
#[cfg(not(live_only))]
mod task;
#[cfg(test)]
mod tests;

use crate::export::write_json;
use crate::format::{Entry, Folder};
use crate::model::Settings;
use js_sys::JSON;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    let mut json = Vec::new();
    write_json(&mut json, value);
    JSON::parse(&String::from_utf8_lossy(&json))
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    let json = if value.is_null() { None } else { JSON::stringify(&value)?.as_string() };
    Ok(serde_json::from_slice(json.as_deref().unwrap_or("null").as_bytes()).map_err(JsError::from)?)
}

/// Most callers have none, and then V8 need not compile the decoder.
fn read_settings(json: &str) -> Result<Settings, JsValue> {
    if json == "{}" { Ok(Settings::default()) } else { decode_settings(json) }
}

#[inline(never)]
fn decode_settings(json: &str) -> Result<Settings, JsValue> {
    let settings: Settings =
        serde_json::from_slice(json.as_bytes()).map_err(|error| JsError::new(&error.to_string()))?;
    settings.check().map_err(|reason| JsError::new(&reason))?;
    Ok(settings)
}

/// A listing comes as one string, with a NUL after each name and a `/` before that for a folder.
fn entries(names: &str) -> Vec<Entry> {
    let entry = |name: &str| Entry { name: name.trim_end_matches('/').to_owned(), is_folder: name.ends_with('/') };
    names.split_terminator('\0').map(entry).collect()
}

/// Which entries of a folder to open.
#[cfg_attr(not(live_only), wasm_bindgen)]
pub fn choose(path: &str, names: &str, owner: Option<usize>) -> Result<JsValue, JsValue> {
    to_js(&crate::formats::choose(&Folder { path, entries: &entries(names) }, owner))
}
