//! Runs in a real browser, on real directory handles and entries.

use super::blob;
use super::engine::Engine;
use super::folder::{list_folder, open_file};
use super::task::{Linking, Task};
use js_sys::{Array, Function, Reflect};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::Blob;

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen(inline_js = r#"
    export async function handleWith(count) {
        const root = await navigator.storage.getDirectory()
        const folder = await root.getDirectoryHandle(crypto.randomUUID(), { create: true })
        for (let at = 0; at < count; at++) await append(await folder.getFileHandle(`${at}.jsonl`, { create: true }), '{}\n')
        return folder
    }
    export async function append(file, text) {
        const writer = await file.createWritable({ keepExistingData: true })
        await writer.write({ type: 'write', position: (await file.getFile()).size, data: text })
        await writer.close()
    }
    export async function entryWith(count) {
        const { root } = await new Promise((done, failed) => webkitRequestFileSystem(0, 1e6, done, failed))
        const make = (parent, how, name) => new Promise((done, failed) => parent[how](name, { create: true }, done, failed))
        const folder = await make(root, 'getDirectory', crypto.randomUUID())
        for (let at = 0; at < count; at++) await make(folder, 'getFile', `${at}.jsonl`)
        return folder
    }
    export const removeEntry = (entry) => new Promise((done, failed) => entry.removeRecursively(done, failed))
    export const blobOf = (bytes) => new Blob([bytes])
    export function withoutByob(blob) {
        const stream = blob.stream().pipeThrough(new TransformStream())
        return Object.assign(blob, { stream: () => stream })
    }
"#)]
extern "C" {
    #[wasm_bindgen(js_name = handleWith)]
    async fn handle_with(count: u32) -> JsValue;
    async fn append(file: &JsValue, text: &str);
    #[wasm_bindgen(js_name = entryWith)]
    async fn entry_with(count: u32) -> JsValue;
    #[wasm_bindgen(js_name = removeEntry)]
    async fn remove_entry(entry: &JsValue);
    #[wasm_bindgen(js_name = blobOf)]
    fn blob_of(bytes: &[u8]) -> Blob;
    #[wasm_bindgen(js_name = withoutByob)]
    fn without_byob(blob: Blob) -> Blob;
}

fn names(children: &Array) -> std::collections::BTreeSet<String> {
    children.iter().map(|child| Reflect::get(&child, &"name".into()).unwrap().as_string().unwrap()).collect()
}

fn response(id: usize, text: &str) -> String {
    let usage = json!({ "input_tokens": 10, "output_tokens": 3 });
    let message = json!({ "id": format!("m{id}"), "content": [{ "type": "text", "text": text }], "usage": usage });
    format!("{}\n", json!({ "type": "assistant", "sessionId": "s1", "uuid": format!("u{id}"), "message": message }))
}

fn claude() -> usize {
    crate::select(&["shop/s1.jsonl"])[0].format
}

#[wasm_bindgen_test]
async fn lists_all_of_a_large_folder_through_both_apis() {
    let expected = (0..250).map(|at| format!("{at}.jsonl")).collect();
    for folder in [handle_with(250).await, entry_with(250).await] {
        let children = list_folder(folder).await.unwrap();
        assert_eq!(names(&children), expected);
        assert!(open_file(children.get(0)).await.unwrap().name().ends_with(".jsonl"));
    }
}

#[wasm_bindgen_test]
async fn a_folder_that_is_gone_is_an_error() {
    let folder = entry_with(1).await;
    let file = list_folder(folder.clone()).await.unwrap().get(0);
    remove_entry(&folder).await;
    assert!(list_folder(folder).await.is_err());
    assert!(open_file(file).await.is_err());
}

#[wasm_bindgen_test]
async fn opening_a_file_again_shows_what_was_appended() {
    let file = list_folder(handle_with(1).await).await.unwrap().get(0);
    assert_eq!(open_file(file.clone()).await.unwrap().size(), 3.0);
    append(&file, "{}\n").await;
    assert_eq!(open_file(file).await.unwrap().size(), 6.0);
}

#[wasm_bindgen_test]
async fn streams_a_blob_in_bounded_chunks_with_either_reader() {
    let bytes: Vec<_> = (0..5_000_000_u32).map(|at| (at % 251) as u8).collect();
    for source in [blob_of(&bytes), without_byob(blob_of(&bytes))] {
        let mut chunks = Vec::new();
        blob::stream(&source, &mut |chunk| chunks.push(chunk.to_vec())).await.unwrap();
        assert!(chunks.len() > 1 && chunks.concat() == bytes);
    }
}

#[wasm_bindgen_test]
async fn a_task_takes_only_the_part_of_a_blob_that_it_needs() {
    let digest =
        |resume: &Value| json!({ "kind": "digest", "path": "shop/s1.jsonl", "format": claude(), "resume": resume });
    let order = |engine: &mut Engine, order: Value, bytes: &[u8]| -> Value {
        engine.order(&order.to_string(), bytes).unwrap().parse().unwrap()
    };
    let mut engine = Engine::new();
    // Only a library that stays open holds on to digests.
    order(&mut engine, json!({ "stayOpen": {} }), &[]);
    let mut text: String = (0..200).map(|id| response(id, &"long ".repeat(1000))).collect();
    for skipped in [0, text.len()] {
        let stamp = json!({ "size": text.len(), "modified": 0 });
        let file = json!({ "path": "shop/s1.jsonl", "format": claude(), "group": "s1", "stamp": stamp });
        order(&mut engine, json!({ "open": { "files": [file] } }), &[]);
        let job = &order(&mut engine, json!({ "takeJobs": { "isLast": true } }), &[])[0];
        let mut task = Task::new(&digest(&job["files"][0]["resume"]).to_string()).unwrap();
        assert_eq!(task.offset(), skipped as f64);
        task.feed_blob(blob_of(text.as_bytes()), Function::new_no_args("")).await.unwrap();
        assert_eq!(task.offset(), text.len() as f64);

        let mut linking = Linking::new(&engine.take_bytes()).unwrap();
        linking.add(task.finish(None)).unwrap();
        order(&mut engine, json!({ "finishJob": { "id": job["id"] } }), &linking.finish(None));
        assert_eq!(engine.refresh(f64::INFINITY).parse::<Value>().unwrap()["ids"][0], "s1");
        text += &response(200, "more");
    }
}
