//! The tail reader.

use super::to_js;
use crate::formats::claude::live::tail;
use wasm_bindgen::prelude::*;

/// The sizes of the ends to try in turn.
#[wasm_bindgen(js_name = tailSizes)]
pub fn tail_sizes() -> Vec<f64> {
    tail::sizes().map(|size| size as f64).collect()
}

/// Null if this end of a transcript does not tell.
#[wasm_bindgen(js_name = currentContext, unchecked_return_type = "Model.CurrentContext | null")]
pub fn current_context(end: &[u8], is_whole: bool) -> Result<JsValue, JsValue> {
    to_js(&tail::current(&tail::activity(&tail::facts(end, is_whole))))
}
