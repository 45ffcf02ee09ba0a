//! The work on one file, which a worker does.

mod zstd;

use super::engine::Engine;
use super::memory::make_room;
use super::{blob, from_js, to_js};
use crate::formats::LogFile;
use crate::pipeline::reader::{Reader, Resume};
use crate::scan::{Damage, LineSample};
use crate::transcript::{BodyReader, RowReader, Search};
use js_sys::{Function, Uint8Array};
use std::cell::RefCell;
use std::ops::Range;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

const WHOLE_FILE: Range<u64> = 0..u64::MAX;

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
    Digest(Reader),
    Rows(RowReader),
    Body(BodyReader),
    Search(Search),
}

/// Takes the bytes of one file from `offset` to `end`.
#[wasm_bindgen]
pub struct Task {
    work: Work,
    range: Range<u64>,
}

#[wasm_bindgen]
impl Task {
    /// Gives a digest for [`Engine::add`].
    pub fn digest(
        path: String,
        format: usize,
        #[wasm_bindgen(unchecked_param_type = "Boundary.Resume | null")] resume: JsValue,
    ) -> Result<Task, JsValue> {
        let (file, resume) = (LogFile { path, format }, from_js::<Option<Resume>>(resume)?);
        let reader = resume.map_or_else(|| Reader::new(&file), |resume| Reader::resume(&file, resume));
        Ok(Task { work: Work::Digest(reader), range: resume.map_or(0, |resume| resume.offset())..u64::MAX })
    }

    /// Takes no bytes, and gives a digest that says that the file is an archive.
    pub fn archive(path: String, format: usize) -> Task {
        let mut reader = Reader::new(&LogFile { path, format });
        reader.pass_over(Damage::Archive);
        Task { work: Work::Digest(reader), range: 0..0 }
    }

    /// Gives the JSON of a `Listing`.
    pub fn rows(
        #[wasm_bindgen(unchecked_param_type = "Boundary.TranscriptFile")] file: JsValue,
    ) -> Result<Task, JsValue> {
        Ok(Task { work: Work::Rows(RowReader::new(&from_js(file)?)), range: WHOLE_FILE })
    }

    /// Gives the JSON of a `RowBody`, or null if the row is no longer there.
    pub fn body(
        #[wasm_bindgen(unchecked_param_type = "Boundary.TranscriptFile")] file: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Boundary.RowPlace")] place: JsValue,
    ) -> Result<Task, JsValue> {
        let reader = BodyReader::new(&from_js(file)?, &from_js(place)?);
        Ok(Task { range: reader.range(), work: Work::Body(reader) })
    }

    /// Gives the JSON of a list of `SearchHit`.
    pub fn search(
        #[wasm_bindgen(unchecked_param_type = "Boundary.TranscriptFile")] file: JsValue,
        text: &str,
        has_prefilter: bool,
    ) -> Result<Task, JsValue> {
        let start = if has_prefilter { Search::with_prefilter } else { Search::new };
        Ok(Task { work: Work::Search(start(&from_js(file)?, text)), range: WHOLE_FILE })
    }

    /// The next byte that it needs.
    #[wasm_bindgen(getter)]
    pub fn offset(&self) -> f64 {
        self.range.start as f64
    }

    /// The first byte that it does not need. It may lie beyond the file.
    #[wasm_bindgen(getter)]
    pub fn end(&self) -> f64 {
        self.range.end as f64
    }

    #[wasm_bindgen(js_name = feedInput)]
    pub fn feed_input(&mut self, bytes: usize) {
        make_room();
        self.range.start += bytes as u64;
        INPUT.with_borrow(|input| match &mut self.work {
            Work::Digest(reader) => reader.feed(&input[..bytes]),
            Work::Rows(reader) => reader.feed(&input[..bytes]),
            Work::Body(reader) => reader.feed(&input[..bytes]),
            Work::Search(search) => search.feed(&input[..bytes]),
        });
    }

    pub fn feed(&mut self, chunk: &Uint8Array) {
        let bytes = chunk.length() as usize;
        input(bytes);
        INPUT.with_borrow_mut(|input| chunk.copy_to(&mut input[..bytes]));
        self.feed_input(bytes);
    }

    /// Feeds what it needs of a Blob, and tells `on_bytes` the size of each chunk.
    #[wasm_bindgen(js_name = feedBlob)]
    pub async fn feed_blob(&mut self, blob: Blob, on_bytes: Function) -> Result<(), JsValue> {
        let is_whole = self.range == WHOLE_FILE;
        let part =
            if is_whole { blob } else { blob.slice_with_f64_and_f64(self.offset(), self.end().min(blob.size()))? };
        blob::stream(&part, &mut |chunk| {
            self.feed(chunk);
            let _ = on_bytes.call1(&JsValue::NULL, &chunk.length().into());
        })
        .await
    }

    /// With a reason, a digest notes that the rest of the file could not be read.
    pub fn finish(self, failure: Option<String>) -> Result<Vec<u8>, JsError> {
        Ok(match (self.work, failure) {
            (Work::Digest(reader), None) => reader.finish().encode(),
            (Work::Digest(reader), Some(reason)) => reader.fail(&reason).encode(),
            (Work::Rows(reader), _) => serde_json::to_vec(&reader.finish())?,
            (Work::Body(reader), _) => serde_json::to_vec(&reader.finish())?,
            (Work::Search(search), _) => serde_json::to_vec(&search.finish())?,
        })
    }
}

/// Whether the bytes now at a sample's place are the ones that were read there.
#[wasm_bindgen(js_name = isUnchanged)]
pub fn is_unchanged(
    #[wasm_bindgen(unchecked_param_type = "Boundary.LineSample")] sample: JsValue,
    bytes: &[u8],
) -> Result<bool, JsValue> {
    Ok(from_js::<LineSample>(sample)?.matches(bytes))
}

#[wasm_bindgen]
impl Engine {
    /// Null if there is no such session or agent.
    #[wasm_bindgen(js_name = transcriptFiles, unchecked_return_type = "Boundary.TranscriptFile[] | null")]
    pub fn transcript_files(&self, session_id: &str, agent_id: Option<String>) -> Result<JsValue, JsValue> {
        to_js(&self.library.transcript_files(session_id, agent_id.as_deref()))
    }
}
