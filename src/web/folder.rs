//! Lists folders and opens files through either of the browser's two APIs: handles, and the entries of a drop.

use js_sys::{Array, Function, IteratorNext, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileSystemDirectoryEntry, FileSystemDirectoryHandle, FileSystemFileEntry, FileSystemFileHandle};

/// Told apart by a property, because Chromium does not expose the entries' classes.
fn is_handle(node: &JsValue) -> bool {
    js_sys::Reflect::has(node, &"kind".into()).unwrap_or(false)
}

/// Awaits an API that takes a success and an error callback.
async fn called_back(mut call: impl FnMut(&Function, &Function) -> Result<(), JsValue>) -> Result<JsValue, JsValue> {
    let promise = Promise::new(&mut |resolve, reject| {
        if let Err(error) = call(&resolve, &reject) {
            let _ = reject.call1(&JsValue::NULL, &error);
        }
    });
    JsFuture::from(promise).await
}

/// The handles in a directory handle, or the entries in a directory entry.
#[wasm_bindgen(js_name = listFolder)]
pub async fn list_folder(folder: JsValue) -> Result<Array, JsValue> {
    let children = Array::new();
    if is_handle(&folder) {
        let values = folder.unchecked_into::<FileSystemDirectoryHandle>().values();
        loop {
            let step: IteratorNext = JsFuture::from(values.next()?).await?.unchecked_into();
            if step.done() {
                return Ok(children);
            }
            children.push(&step.value());
        }
    }
    // Chromium gives at most 100 entries a call, and only an empty batch marks the end.
    let reader = folder.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
    loop {
        let batch = called_back(|done, failed| reader.read_entries_with_callback_and_callback(done, failed)).await?;
        let batch: Array = batch.unchecked_into();
        if batch.length() == 0 {
            return Ok(children);
        }
        batch.iter().for_each(|entry| _ = children.push(&entry));
    }
}

/// The file as it is now. A `File` cannot be read any more once the file on disk has changed.
#[wasm_bindgen(js_name = openFile)]
pub async fn open_file(file: JsValue) -> Result<File, JsValue> {
    let opened = if is_handle(&file) {
        JsFuture::from(file.unchecked_into::<FileSystemFileHandle>().get_file()).await?
    } else {
        let entry: FileSystemFileEntry = file.unchecked_into();
        called_back(|done, failed| {
            entry.file_with_callback_and_callback(done, failed);
            Ok(())
        })
        .await?
    };
    Ok(JsValue::unchecked_into(opened))
}
