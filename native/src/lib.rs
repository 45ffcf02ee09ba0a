//! Binds the engine to Node, with the same names as `src/web` binds it to WebAssembly.
//!
//! It adds only IO, on rayon's threads: `walk` lists folders, `jobs` reads files, `threads` does that for JavaScript's
//! pool, and `folders` for an engine that has been handed whole folders.

mod disk;
pub mod engine;
mod folders;
mod jobs;
pub mod later;
pub mod task;
pub mod threads;
pub mod walk;

use napi_derive::napi;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// The system's allocator took a sixth of a listing's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns a panic into a message, so that it cannot end the process. JavaScript knows one by its first word.
fn caught<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|_| {})));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(format!("panic in sidetrace: {}", message.unwrap_or("no message")))
    })
}

fn thrown<T>(work: impl FnOnce() -> Result<T, String>) -> napi::Result<T> {
    caught(work).map_err(napi::Error::from_reason)
}

#[napi]
pub fn call(call: String, bytes: &[u8]) -> napi::Result<String> {
    thrown(|| sidetrace::engine::call(&call, bytes, &disk::Disk))
}
