//! The files that the hook and the status line look at, by way of JavaScript.

use crate::engine::{self, Entry, FileEnd};
use crate::model::Timestamp;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "unknown")]
    pub type Disk;

    /// Gives JSON.
    #[wasm_bindgen(method)]
    fn list(this: &Disk, folder: &str) -> String;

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

impl engine::Disk for Disk {
    fn list(&self, folder: &str) -> Vec<Entry> {
        serde_json::from_str(&Disk::list(self, folder)).unwrap_or_default()
    }

    fn end(&self, path: &str, bytes: u64) -> Option<FileEnd> {
        let end = Disk::end(self, path, bytes as f64)?;
        let modified = Timestamp::from_millis(end.modified() as i64);
        Some(FileEnd { bytes: end.bytes(), is_whole: end.is_whole(), modified })
    }
}
