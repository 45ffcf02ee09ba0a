//! The wasm exports. They are private to the npm package, which puts its own API in front of them.
//!
//! A call crosses the boundary like this: JavaScript lists a folder (`folder`), asks `choose` what to open, and sends
//! each file to a worker. There a `Task` takes its bytes, either written into `input` or pulled from a Blob (`blob`),
//! and gives a digest as bytes. The `Engine` on the main thread links digests and hands sessions over as JSON text,
//! which measures no slower than building objects and can be written out without ever becoming any.

mod blob;
mod engine;
mod folder;
mod live;
mod memory;
mod task;
#[cfg(test)]
mod tests;

use crate::format::{Entry, Folder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

/// A listing comes as one string, with a NUL after each name and a `/` before that for a folder.
fn entries(names: &str) -> Vec<Entry> {
    let entry = |name: &str| Entry { name: name.trim_end_matches('/').to_owned(), is_folder: name.ends_with('/') };
    names.split_terminator('\0').map(entry).collect()
}

/// Which entries of a folder to open.
#[wasm_bindgen]
pub fn choose(path: &str, names: &str, owner: Option<usize>) -> Result<JsValue, JsValue> {
    to_js(&crate::formats::choose(&Folder { path, entries: &entries(names) }, owner))
}
