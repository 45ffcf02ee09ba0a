//! The work on one file, which a worker does.

use super::memory::make_room;
use super::{blob, from_js, to_js};
use crate::export::write_json;
use crate::formats::LogFile;
use crate::model::RowBody;
use crate::pipeline::reader::{Reader, Resume};
use crate::scan::Sample;
use crate::transcript::{Piece, RowReader, add_piece};
use js_sys::{Function, Uint8Array};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The address of a buffer of at least this size, for a file to be read straight into. [`Task::feed_input`] takes it.
#[wasm_bindgen]
pub fn input(bytes: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        input.resize(input.len().max(bytes), 0);
        input.as_mut_ptr()
    })
}

enum Work {
    Digest(Box<Reader>),
    Rows(Box<RowReader>),
}

/// Takes the bytes of one file from `offset` on.
#[wasm_bindgen]
pub struct Task {
    work: Work,
    offset: u64,
}

#[wasm_bindgen]
impl Task {
    /// Gives a digest for [`super::engine::Engine::add`].
    pub fn digest(path: String, format: usize, resume: JsValue) -> Result<Task, JsValue> {
        let (file, resume) = (LogFile { path, format }, from_js::<Option<Resume>>(resume)?);
        let reader = resume.map_or_else(|| Reader::new(&file), |resume| Reader::resume(&file, resume));
        Ok(Task { work: Work::Digest(Box::new(reader)), offset: resume.map_or(0, |resume| resume.offset()) })
    }

    /// Gives the JSON of a transcript's rows or, with a query, of the ones that match.
    pub fn rows(format: usize, selector: &str, query: Option<String>) -> Task {
        Task { work: Work::Rows(Box::new(RowReader::new(format, selector, query.as_deref()))), offset: 0 }
    }

    /// The next byte that it needs, so that a read that failed can go on from there.
    #[wasm_bindgen(getter)]
    pub fn offset(&self) -> f64 {
        self.offset as f64
    }

    #[wasm_bindgen(js_name = feedInput)]
    pub fn feed_input(&mut self, bytes: usize) {
        make_room();
        self.offset += bytes as u64;
        INPUT.with_borrow(|input| match &mut self.work {
            Work::Digest(reader) => reader.feed(&input[..bytes]),
            Work::Rows(reader) => reader.feed(&input[..bytes]),
        });
    }

    pub fn feed(&mut self, chunk: &Uint8Array) {
        let bytes = chunk.length() as usize;
        input(bytes);
        INPUT.with_borrow_mut(|input| chunk.copy_to(&mut input[..bytes]));
        self.feed_input(bytes);
    }

    /// Feeds the rest of a Blob, and tells `on_bytes` the size of each chunk.
    #[wasm_bindgen(js_name = feedBlob)]
    pub async fn feed_blob(&mut self, blob: Blob, on_bytes: Function) -> Result<(), JsValue> {
        let rest = if self.offset == 0 { blob } else { blob.slice_with_f64(self.offset())? };
        blob::stream(&rest, &mut |chunk| {
            self.feed(chunk);
            let _ = on_bytes.call1(&JsValue::NULL, &chunk.length().into());
        })
        .await
    }

    /// With a reason, a digest notes that the rest of the file could not be read.
    pub fn finish(self, failure: Option<String>) -> Vec<u8> {
        match (self.work, failure) {
            (Work::Digest(reader), None) => reader.finish().into_bytes(),
            (Work::Digest(reader), Some(reason)) => reader.fail(&reason).into_bytes(),
            (Work::Rows(reader), _) => {
                let mut json = Vec::new();
                write_json(&mut json, &reader.finish());
                json
            }
        }
    }
}

/// Whether the bytes now at a sample's place are the ones that were read there.
#[wasm_bindgen(js_name = isUnchanged)]
pub fn is_unchanged(sample: JsValue, bytes: &[u8]) -> Result<bool, JsValue> {
    Ok(from_js::<Sample>(sample)?.matches(bytes))
}

/// A row's body from its pieces and the bytes now at each one's place. Null if any is no longer what it was.
#[wasm_bindgen(js_name = rowBody)]
pub fn row_body(format: usize, pieces: JsValue, sources: Vec<Uint8Array>) -> Result<JsValue, JsValue> {
    let mut body = RowBody::default();
    let pieces: Vec<Piece> = from_js(pieces)?;
    let is_whole =
        pieces.iter().zip(sources).all(|(piece, bytes)| add_piece(&mut body, format, piece, &bytes.to_vec()));
    to_js(&is_whole.then_some(body))
}
