//! Questions about a file's bytes that need no library.

use crate::format::Handout;
use crate::scan::{Gunzip, document_text};
use wasm_bindgen::prelude::*;

/// A file as text, in whichever encoding it was saved.
#[wasm_bindgen(js_name = documentText)]
pub fn text_of(bytes: &[u8]) -> String {
    document_text(bytes)
}

/// Whether `serve` may hand a file out, or the bytes to hand out in its place.
#[wasm_bindgen(unchecked_return_type = "boolean | Uint8Array")]
pub fn handout(path: &str, start: &[u8], wanted_by: usize) -> JsValue {
    match crate::formats::handout(path, start, wanted_by) {
        Handout::Nothing => JsValue::FALSE,
        Handout::Whole => JsValue::TRUE,
        Handout::Extract(bytes) => js_sys::Uint8Array::from(&bytes[..]).into(),
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Gzip(Gunzip);

#[wasm_bindgen]
impl Gzip {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Gzip {
        Gzip::default()
    }

    pub fn push(&mut self, packed: &[u8]) {
        self.0.push(packed);
    }

    pub fn pull(&mut self, is_last: bool) -> Result<Option<Vec<u8>>, JsError> {
        Ok(self.0.pull(is_last)?)
    }
}
