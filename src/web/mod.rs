//! The wasm exports. They are private to the npm package, which puts its own API in front of them.
//!
//! A call crosses the boundary like this: JavaScript lists a folder (`folder`), asks `choose` what to open, and sends
//! each file to a worker. There a `Task` takes its bytes, either written into `input` or pulled from a Blob (`blob`),
//! and gives a digest as bytes. The `Engine` on the main thread links digests into sessions.
//!
//! Structured values cross through serde-wasm-bindgen, typed by what `typescript` generates. Sessions, summaries and
//! rows cross as JSON, which JavaScript's own parser turns into objects sooner than so many calls would.

mod blob;
mod bytes;
mod engine;
mod figures;
mod folder;
mod keep;
mod live;
mod memory;
mod tail;
mod task;
#[cfg(test)]
mod tests;

use crate::format::{Entry, Folder};
use crate::model::Settings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = "
import type * as Model from '../../js/model.js'
import type * as Boundary from '../../js/wasm/boundary.js'";

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

fn read_settings(settings: JsValue) -> Result<Settings, JsValue> {
    // By way of a tree, because serde-wasm-bindgen asks an object only for known keys and would miss a misspelt one.
    let tree: serde_json::Value = from_js(settings)?;
    let settings: Settings = serde_path_to_error::deserialize(tree).map_err(JsError::from)?;
    settings.check().map_err(|reason| JsError::new(&reason))?;
    Ok(settings)
}

/// Which entries of a folder to open.
#[wasm_bindgen(unchecked_return_type = "Boundary.Choice[]")]
pub fn choose(
    path: &str,
    #[wasm_bindgen(unchecked_param_type = "Boundary.Entry[]")] listing: JsValue,
    owner: Option<usize>,
) -> Result<JsValue, JsValue> {
    to_js(&crate::formats::choose(&Folder { path, entries: &from_js::<Vec<Entry>>(listing)? }, owner))
}
