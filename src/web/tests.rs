//! Runs in a real browser, on real directory handles and entries.

use super::engine::Engine;
use super::folder::{list_folder, open_file};
use super::task::Task;
use super::{blob, choose, to_js};
use js_sys::{Array, Function, JSON, Reflect};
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

fn plain(value: &JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(value).unwrap())).unwrap()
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
fn chooses_only_projects_in_the_home_folder() {
    let names = [("settings.json", false), ("history.jsonl", false), ("projects", true), ("todos", true)];
    let listing = names.map(|(name, is_folder)| json!({ "name": name, "isFolder": is_folder }));
    let choices = choose(".claude", to_js(&listing).unwrap(), None).unwrap();
    assert_eq!(plain(&choices), json!([{ "index": 2, "format": null, "group": null }]));
}

#[wasm_bindgen_test]
async fn a_growing_blob_becomes_a_session_with_only_its_new_bytes_read() {
    let mut engine = Engine::new();
    let mut text: String = (0..200).map(|id| response(id, &"long ".repeat(1000))).collect();
    for (requests, skipped) in [(200, 0), (201, text.len())] {
        let mut task =
            Task::digest("shop/s1.jsonl".into(), claude(), engine.resume("shop/s1.jsonl".into()).unwrap()).unwrap();
        assert_eq!(task.offset(), skipped as f64);
        task.feed_blob(blob_of(text.as_bytes()), Function::new_no_args("")).await.unwrap();
        engine.add(task.finish(None).unwrap()).unwrap();
        assert_eq!(engine.link(f64::INFINITY), ["s1"]);
        let report = engine.library.report();
        assert_eq!((report.usage.requests, report.usage.output_tokens), (requests, 3 * requests));
        assert_eq!(report.lines.read, requests);
        text += &response(200, "more");
    }
}

#[wasm_bindgen_test]
fn a_body_is_given_only_while_its_record_is_still_there() {
    let line = response(1, "Hello");
    let run = |mut task: Task, line: &str| -> Value {
        task.feed(&line.as_bytes().into());
        serde_json::from_slice(&task.finish(None).unwrap()).unwrap()
    };
    let mut engine = Engine::new();
    let mut digest = Task::digest("shop/s1.jsonl".into(), claude(), JsValue::NULL).unwrap();
    digest.feed(&line.as_bytes().into());
    engine.add(digest.finish(None).unwrap()).unwrap();
    engine.link(f64::INFINITY);
    let file = Array::from(&engine.transcript_files("s1", None).unwrap()).get(0);
    let place = to_js(&run(Task::rows(file.clone()).unwrap(), &line)["places"][0]).unwrap();
    let body = |line: &str| run(Task::body(file.clone(), place.clone()).unwrap(), line);
    assert_eq!(body(&line)["parts"], json!([{ "type": "markdown", "text": "Hello" }]));
    assert_eq!(body(&response(2, "Other")), Value::Null);
}
