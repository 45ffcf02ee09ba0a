//! What a worker does: read a file, unpack one, and link a group of them.

use super::memory::make_room;
use super::{blob, thrown};
use crate::{Digest, engine};
use js_sys::{Function, Uint8Array};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

thread_local! {
    /// Reused, since fresh memory costs more than the copy into it.
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[wasm_bindgen]
pub struct Task(engine::Task);

#[wasm_bindgen]
impl Task {
    #[wasm_bindgen(constructor)]
    pub fn new(work: &str) -> Result<Task, JsError> {
        engine::Task::from_json(work).map(Task).map_err(thrown)
    }

    #[wasm_bindgen(getter)]
    pub fn offset(&self) -> f64 {
        self.0.range.start as f64
    }

    #[wasm_bindgen(getter)]
    pub fn end(&self) -> f64 {
        self.0.range.end as f64
    }

    pub fn feed(&mut self, chunk: &Uint8Array) {
        make_room();
        let bytes = chunk.length() as usize;
        INPUT.with_borrow_mut(|input| {
            input.resize(input.len().max(bytes), 0);
            chunk.copy_to(&mut input[..bytes]);
            self.0.feed(&input[..bytes]);
        });
    }

    /// Feeds what it needs of a Blob, and tells `on_bytes` the size of each chunk.
    #[wasm_bindgen(js_name = feedBlob)]
    pub async fn feed_blob(&mut self, blob: Blob, on_bytes: Function) -> Result<(), JsValue> {
        let is_whole = self.offset() == 0.0 && self.end() >= blob.size();
        let part =
            if is_whole { blob } else { blob.slice_with_f64_and_f64(self.offset(), self.end().min(blob.size()))? };
        blob::stream(&part, &mut |chunk| {
            self.feed(chunk);
            let _ = on_bytes.call1(&JsValue::NULL, &chunk.length().into());
        })
        .await
    }

    pub fn finish(self, failure: Option<String>) -> Vec<u8> {
        self.0.finish(failure.as_deref())
    }
}

#[wasm_bindgen]
pub struct Linking(engine::Linking);

#[wasm_bindgen]
impl Linking {
    #[wasm_bindgen(constructor)]
    pub fn new(order: &[u8]) -> Result<Linking, JsError> {
        Ok(Linking(engine::Linking::new(order)?))
    }

    pub fn add(&mut self, digest: Vec<u8>) -> Result<(), JsError> {
        make_room();
        self.0.add(Digest::decode(digest)?);
        Ok(())
    }

    pub fn finish(self, failure: Option<String>) -> Vec<u8> {
        self.0.finish(failure.as_deref())
    }
}

#[wasm_bindgen]
pub struct Unpacker(engine::Unpacker);

#[wasm_bindgen]
impl Unpacker {
    #[wasm_bindgen(constructor)]
    pub fn new(is_gzip: bool) -> Unpacker {
        Unpacker(engine::Unpacker::new(is_gzip))
    }

    pub fn push(&mut self, packed: &[u8]) {
        self.0.push(packed);
    }

    pub fn pull(&mut self, is_last: bool) -> Result<Option<Vec<u8>>, JsError> {
        self.0.pull(is_last).map_err(thrown)
    }
}
