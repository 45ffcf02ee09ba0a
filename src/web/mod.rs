//! Binds the engine to WebAssembly. The npm package puts its own API in front of this.
//!
//! A drop crosses the boundary like this: JavaScript lists a folder (`folder`), has [`call`] choose what to open, and
//! tells the [`engine::Engine`] on the main thread. That hands out jobs. In a worker a [`task::Task`] takes each file's
//! bytes, from a buffer or from a Blob (`blob`), and a [`task::Linking`] makes the recordings that go back.
//!
//! Values cross as JSON, typed by the generated `js/wasm/boundary.ts`.

mod blob;
mod disk;
mod engine;
mod folder;
mod memory;
mod task;
#[cfg(test)]
mod tests;

use wasm_bindgen::prelude::*;

fn thrown(message: String) -> JsError {
    JsError::new(&message)
}

#[wasm_bindgen]
pub fn call(call: &str, bytes: &[u8], disk: &disk::Disk) -> Result<String, JsError> {
    crate::engine::call(call, bytes, disk).map_err(thrown)
}
