//! Streams a Blob in chunks.

use js_sys::{ArrayBuffer, Uint8Array};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamDefaultReader, ReadableStreamReadResult};

const CHUNK_BYTES: u32 = 1 << 20;

thread_local! {
    /// Buffers of finished reads. A fresh one costs more in page faults than the read that fills it.
    static SPARE: RefCell<Vec<ArrayBuffer>> = const { RefCell::new(Vec::new()) };
}

/// Hands each chunk to `take`, which must be done with it when it returns.
pub async fn stream(blob: &Blob, take: &mut dyn FnMut(&Uint8Array)) -> Result<(), JsValue> {
    // Setting up a stream costs more than reading a small file at once.
    if blob.size() <= f64::from(CHUNK_BYTES / 4) {
        take(&Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?));
        return Ok(());
    }
    let stream = blob.stream();
    // Reading into a buffer of our own is the fastest way, but Safari has it only from 26.4.
    let Ok(reader) = ReadableStreamByobReader::new(&stream) else {
        let reader = ReadableStreamDefaultReader::new(&stream)?;
        while let (false, Some(chunk)) = step(reader.read()).await? {
            take(&chunk);
        }
        return Ok(());
    };
    let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_else(|| ArrayBuffer::new(CHUNK_BYTES));
    while let (is_done, Some(chunk)) = step(reader.read_with_array_buffer_view(&Uint8Array::new(&buffer))).await? {
        take(&chunk);
        buffer = chunk.buffer();
        if is_done {
            SPARE.with_borrow_mut(|spare| spare.push(buffer));
            break;
        }
    }
    Ok(())
}

async fn step(read: js_sys::Promise) -> Result<(bool, Option<Uint8Array>), JsValue> {
    let result: ReadableStreamReadResult = JsFuture::from(read).await?.unchecked_into();
    let value = result.get_value();
    Ok((result.get_done().unwrap_or(false), (!value.is_undefined()).then(|| value.unchecked_into())))
}
