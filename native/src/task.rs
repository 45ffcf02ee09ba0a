//! Reading, unpacking and linking, for content that only JavaScript can get at, such as a zip's.

use crate::thrown;
use napi::Result;
use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;
use sidetrace::{Digest, engine};

const FINISHED: &str = "it has been finished";

#[napi]
pub struct Task(Option<engine::Task>);

#[napi]
impl Task {
    #[napi(constructor)]
    pub fn new(work: String) -> Result<Self> {
        thrown(|| engine::Task::from_json(&work).map(|task| Task(Some(task))))
    }

    #[napi(getter)]
    pub fn offset(&self) -> f64 {
        self.0.as_ref().map_or(0.0, |task| task.range.start as f64)
    }

    #[napi(getter)]
    pub fn end(&self) -> f64 {
        self.0.as_ref().map_or(0.0, |task| task.range.end as f64)
    }

    #[napi]
    pub fn feed(&mut self, chunk: &[u8]) -> Result<()> {
        thrown(|| {
            self.0.as_mut().ok_or(FINISHED)?.feed(chunk);
            Ok(())
        })
    }

    #[napi]
    pub fn finish(&mut self, failure: Option<String>) -> Result<Uint8Array> {
        thrown(|| Ok(self.0.take().ok_or(FINISHED)?.finish(failure.as_deref()).into()))
    }
}

#[napi]
pub struct Linking(Option<engine::Linking>);

#[napi]
impl Linking {
    #[napi(constructor)]
    pub fn new(order: &[u8]) -> Result<Self> {
        thrown(|| engine::Linking::new(order).map(|linking| Linking(Some(linking))).map_err(|error| error.to_string()))
    }

    #[napi]
    pub fn add(&mut self, digest: &[u8]) -> Result<()> {
        thrown(|| {
            let digest = Digest::decode(digest.to_vec()).map_err(|error| error.to_string())?;
            self.0.as_mut().ok_or(FINISHED)?.add(digest);
            Ok(())
        })
    }

    #[napi]
    pub fn finish(&mut self, failure: Option<String>) -> Result<Uint8Array> {
        thrown(|| Ok(self.0.take().ok_or(FINISHED)?.finish(failure.as_deref()).into()))
    }
}

#[napi]
pub struct Unpacker(engine::Unpacker);

#[napi]
impl Unpacker {
    #[napi(constructor)]
    pub fn new(is_gzip: bool) -> Self {
        Unpacker(engine::Unpacker::new(is_gzip))
    }

    #[napi]
    pub fn push(&mut self, packed: &[u8]) {
        self.0.push(packed);
    }

    #[napi]
    pub fn pull(&mut self, is_last: bool) -> Result<Option<Uint8Array>> {
        thrown(|| Ok(self.0.pull(is_last)?.map(Uint8Array::from)))
    }
}
